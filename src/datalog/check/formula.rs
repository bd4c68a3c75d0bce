//! Lowers a body to alternatives, each a conjunction of literals.

use super::{Body, Checked, Checker, safety};
use crate::datalog::interner::Datum;
use crate::datalog::program::{Predicate, PredicateId};
use crate::datalog::rule::{Atom, Comparator, Comparison, Expr, Literal, Place, Term, Var, VarSet, body_vars};
use crate::datalog::syntax::ast::{Call, Formula};
use crate::diagnostic::Diagnostic;
use crate::source::Span;

/// Each `;` multiplies the alternatives, and planning takes time that grows quickly with the other two.
const MAX_ALTERNATIVES: usize = 4096;
const MAX_LITERALS: usize = 512;
const MAX_NESTING: usize = 8;

fn too_complex(message: String, span: Span) -> Diagnostic {
    Diagnostic::error("too-complex", message).at(span).help("name a part of it with its own rule")
}

impl Checker<'_> {
    /// `span` is the statement or the nested form that holds `formula`.
    pub(super) fn formula(&mut self, formula: &Formula, span: Span) -> Checked<Vec<Body>> {
        let too_many = || too_complex(format!("this has more than {MAX_ALTERNATIVES} alternatives"), span);
        match formula {
            Formula::Or(parts) => parts.iter().try_fold(Vec::new(), |mut all, part| {
                all.extend(self.formula(part, span)?);
                if all.len() > MAX_ALTERNATIVES { Err(too_many()) } else { Ok(all) }
            }),
            Formula::And(parts) => parts.iter().try_fold(vec![Vec::new()], |all: Vec<Body>, part| {
                let more = self.formula(part, span)?;
                if all.len() * more.len() > MAX_ALTERNATIVES {
                    return Err(too_many());
                }
                let product = all.iter().flat_map(|left| more.iter().map(move |right| [&left[..], right].concat()));
                let product: Vec<Body> = product.collect();
                if product.iter().any(|body| body.len() > MAX_LITERALS) {
                    return Err(too_complex(format!("this has more than {MAX_LITERALS} conditions"), span));
                }
                Ok(product)
            }),
            Formula::Not(inner, span) => {
                let first_local = self.scope.len();
                let alternatives = self.nested(inner, *span)?;
                let absent =
                    |body| Literal::Absent { outer: outer([&body], &[], first_local), body, place: Place(*span) };
                Ok(vec![alternatives.into_iter().map(absent).collect()])
            }
            Formula::Forall(left, right, span) => {
                let first_local = self.scope.len();
                let mark = self.scope.enter(&[], Some(left));
                let lefts = self.nested(left, *span)?;
                let universal = first_local..self.scope.len();
                self.scope.enter(&[], Some(right));
                let right = self.nested(right, *span)?;
                self.scope.leave(mark);
                safety::check_universals(universal, &lefts, &right, &self.scope)?;
                let forall = |left| Literal::Forall {
                    outer: outer(right.iter().chain([&left]), &[], first_local),
                    left,
                    right: right.clone(),
                    place: Place(*span),
                };
                Ok(vec![lefts.into_iter().map(forall).collect()])
            }
            Formula::Holds(call) => {
                let mut body = Vec::new();
                let literal = self.holds(call, &mut body)?;
                body.push(literal);
                Ok(vec![body])
            }
            Formula::Compare(left, comparator, right) => {
                let (place, mut body) = (Place(left.span.to(right.span)), Vec::new());
                let (left, right) = (self.expression(left, &mut body)?, self.expression(right, &mut body)?);
                body.push(Literal::Compare(Comparison { left, comparator: *comparator, right, place }));
                Ok(vec![body])
            }
        }
    }

    pub(super) fn nested(&mut self, formula: &Formula, span: Span) -> Checked<Vec<Body>> {
        if self.nesting == MAX_NESTING {
            return Err(too_complex(format!("negations and braces are nested more than {MAX_NESTING} deep"), span));
        }
        self.nesting += 1;
        let alternatives = self.formula(formula, span);
        self.nesting -= 1;
        alternatives
    }

    /// An atom or, where no predicate has that name, a call of a function that must give `true`.
    fn holds(&mut self, call: &Call, body: &mut Body) -> Checked<Literal<PredicateId>> {
        let name = &call.name.text;
        if !self.functions.is_test(name) || self.program.resolve(name, self.namespace).is_some() {
            return Ok(Literal::Atom(self.atom(call, body)?));
        }
        let left = self.call(call, body)?;
        let right = Expr::Term(Term::Const(self.calculator.values.intern(Datum::Bool(true))));
        Ok(Literal::Compare(Comparison { left, comparator: Comparator::Equal, right, place: Place(call.span) }))
    }

    /// Literals that compute the atom's arguments are added to `body`.
    pub(super) fn atom(&mut self, call: &Call, body: &mut Body) -> Checked<Atom<PredicateId>> {
        let name = &call.name.text;
        let source = self.program.resolve(name, self.namespace).ok_or_else(|| {
            let error = self.program.unknown(name, self.namespace, call.name.span);
            match self.functions.get(name) {
                Some(_) => error.help(format!("`{name}` is a function: write `X = {name}(...)`")),
                None => {
                    let predicates = self.program.visible(self.namespace).map(Predicate::name);
                    let tests = self.functions.names().filter(|name| self.functions.is_test(name));
                    error.suggest(name, predicates.chain(tests))
                }
            }
        })?;
        let predicate = self.program.get(source);
        predicate.check_arity(call.args.len(), self.namespace, call.span)?;
        let args = call.args.iter().enumerate().map(|(column, arg)| match self.term(arg, body)? {
            Term::Const(id) if self.is_known(id) => {
                predicate.admit(column, id, &mut self.calculator.values, arg.span).map(Term::Const)
            }
            open => Ok(open),
        });
        Ok(Atom { source, args: args.collect::<Checked<_>>()?, place: Place(call.span) })
    }
}

/// The variables of `bodies` and `terms` that were declared before `first_local`.
pub(super) fn outer<'a>(bodies: impl IntoIterator<Item = &'a Body>, terms: &[Term], first_local: usize) -> Vec<Var> {
    let mut vars: VarSet = terms.iter().filter_map(|term| term.var()).collect();
    bodies.into_iter().for_each(|body| vars.extend(body_vars(body).iter()));
    vars.iter().filter(|var| var.0 < first_local).collect()
}
