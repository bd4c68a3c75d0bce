//! Refuses a rule in which some variable gets no value, whatever the order of its literals.

use std::ops::Range;

use super::scope::Scope;
use super::{Body, Checked};
use crate::datalog::rule::{Literal, Term, Var, VarSet, body_vars, saturate, vars_of};
use crate::diagnostic::Diagnostic;

/// `branching` says that `body` is one of several alternatives.
pub(super) fn check(head: &[Term], body: &Body, scope: &Scope, branching: bool) -> Checked<()> {
    bind(head, body, VarSet::default(), scope, branching).map(drop)
}

/// Refuses a variable of a `forall`'s left side, numbered within `universal`, that the right side uses and an
/// alternative on the left lacks. For that alternative it would quietly turn existential.
pub(super) fn check_universals(universal: Range<usize>, lefts: &[Body], right: &[Body], scope: &Scope) -> Checked<()> {
    let lefts: Vec<VarSet> = lefts.iter().map(|left| body_vars(left)).collect();
    let lacking = |&var: &Var| universal.contains(&var.0) && lefts.iter().any(|left| !left.contains(var));
    match right.iter().find_map(|body| body_vars(body).iter().find(lacking)) {
        Some(var) => Err(unbound(var, scope).help(in_every_alternative(scope.name(var)))),
        None => Ok(()),
    }
}

fn unbound(var: Var, scope: &Scope) -> Diagnostic {
    let message = format!("variable `{}` is unbound: nothing gives it a value", scope.name(var));
    Diagnostic::error("unbound-variable", message).at(scope.first_use(var))
}

fn in_every_alternative(name: &str) -> String {
    format!("every alternative of a `;` must give `{name}` a value")
}

/// How to give `var` a value, which `body` does not.
fn advice(var: Var, body: &Body, scope: &Scope, branching: bool) -> String {
    let name = scope.name(var);
    let nested = body.iter().find(|literal| outer(literal).contains(&var));
    match nested {
        _ if name == "_" => "`_` can only stand for a column of an atom in a body".to_owned(),
        _ if body.is_empty() => format!("a word that starts with a capital is a variable; for text write `\"{name}\"`"),
        Some(Literal::Absent { body, .. }) if body.len() > 1 => {
            format!("`not` gives no values: use `{name}` in an atom outside it, or name the group with its own rule")
        }
        Some(Literal::Absent { .. }) => {
            format!("`not` gives no values: use `{name}` in an atom outside it, or write `_` for any value")
        }
        Some(_) => format!("`{name}` also stands outside the braces, so it must get its values from an atom there"),
        None if branching => in_every_alternative(name),
        None => format!("make `{name}` a whole argument of an atom in the body, or write `{name} = ...`"),
    }
}

/// The variables that a negation or braces take from the body around them.
fn outer<S>(literal: &Literal<S>) -> &[Var] {
    match literal {
        Literal::Absent { outer, .. } | Literal::Forall { outer, .. } | Literal::Aggregate { outer, .. } => outer,
        Literal::Atom(_) | Literal::Compare(_) => &[],
    }
}

/// All that is bound after `body`, unless it or `outputs` lack a variable.
fn bind(outputs: &[Term], body: &Body, mut bound: VarSet, scope: &Scope, branching: bool) -> Checked<VarSet> {
    let mut needed = Vec::new();
    for literal in saturate(body, &mut bound) {
        literal.visit_vars(&mut |var| needed.push(var));
    }
    // What is missing under `not` or in braces is likelier to be the slip than what waits for it.
    let needed = body.iter().flat_map(outer).copied().chain(needed.into_iter().rev()).chain(vars_of(outputs));
    if let Some(var) = needed.filter(|&var| !bound.contains(var)).min_by_key(|&var| scope.name(var).is_empty()) {
        return Err(unbound(var, scope).help(advice(var, body, scope, branching)));
    }
    let each = |outputs: &[Term], bodies: &[Body], bound: &VarSet| {
        bodies.iter().try_for_each(|body| bind(outputs, body, bound.clone(), scope, bodies.len() > 1).map(drop))
    };
    for literal in body {
        match literal {
            Literal::Atom(_) | Literal::Compare(_) => {}
            Literal::Absent { body, .. } => drop(bind(&[], body, bound.clone(), scope, false)?),
            Literal::Forall { left, right, .. } => each(&[], right, &bind(&[], left, bound.clone(), scope, false)?)?,
            Literal::Aggregate { head, body, .. } => each(&head.terms, body, &bound)?,
        }
    }
    Ok(bound)
}
