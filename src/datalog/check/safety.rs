//! Refuses a rule in which some variable gets no value, whatever the order of its literals.

use super::scope::Scope;
use super::{Body, Checked};
use crate::datalog::rule::{Literal, Term, Var, VarSet, saturate, vars_of};
use crate::diagnostic::Diagnostic;

/// `branching` says that `body` is one of several alternatives.
pub(super) fn check(head: &[Term], body: &Body, scope: &Scope, branching: bool) -> Checked<()> {
    let Err(unbound) = bind(head, body, VarSet::default(), scope) else { return Ok(()) };
    let name = scope.name(unbound);
    let help = match name {
        "_" => "`_` can only stand for a column of an atom in a body".to_owned(),
        _ if body.is_empty() => format!("a word that starts with a capital is a variable; for text write `\"{name}\"`"),
        _ if branching => format!("every alternative of a `;` must give `{name}` a value"),
        _ => format!("use `{name}` in an atom that is outside `not` and braces, or write `_` for any value"),
    };
    let error =
        Diagnostic::error("unbound-variable", format!("variable `{name}` is unbound: nothing gives it a value"));
    Err(error.at(scope.first_use(unbound)).help(help))
}

/// All that is bound after `body`, or a variable that it or `outputs` lacks.
fn bind(outputs: &[Term], body: &Body, mut bound: VarSet, scope: &Scope) -> Result<VarSet, Var> {
    let mut needed = Vec::new();
    for literal in saturate(body, &mut bound) {
        literal.visit_vars(&mut |var| needed.push(var));
    }
    // What is missing under `not` or in braces is likelier to be the slip than what waits for it.
    let grouped = body.iter().flat_map(|literal| match literal {
        Literal::Absent { outer, .. } | Literal::Forall { outer, .. } | Literal::Aggregate { outer, .. } => &outer[..],
        _ => &[],
    });
    let needed = grouped.copied().chain(needed.into_iter().rev()).chain(vars_of(outputs));
    if let Some(var) = needed.filter(|&var| !bound.contains(var)).min_by_key(|&var| scope.name(var).is_empty()) {
        return Err(var);
    }
    for literal in body {
        match literal {
            Literal::Atom(_) | Literal::Compare(_) => {}
            Literal::Absent { body, .. } => drop(bind(&[], body, bound.clone(), scope)?),
            Literal::Forall { left, right, .. } => {
                let after_left = bind(&[], left, bound.clone(), scope)?;
                right.iter().try_for_each(|body| bind(&[], body, after_left.clone(), scope).map(drop))?;
            }
            Literal::Aggregate { head, body, .. } => {
                body.iter().try_for_each(|body| bind(&head.terms, body, bound.clone(), scope).map(drop))?;
            }
        }
    }
    Ok(bound)
}
