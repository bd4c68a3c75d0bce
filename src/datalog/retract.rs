//! Works out what a statement given to `retract` names.

use super::builtin::{Calculator, Functions};
use super::check::Checker;
use super::interner::Id;
use super::program::{Clause, Namespace, PredicateId, Program};
use super::syntax::ast::{Call, Expr, ExprKind, Formula, Statement, StatementKind};
use crate::diagnostic::Diagnostic;

pub(super) enum Retraction {
    /// The facts that have these values. A missing one stands for any.
    Facts(PredicateId, Vec<Option<Id>>),
    Rule(Clause),
}

impl Retraction {
    pub fn new(
        Statement { kind, span }: &Statement,
        program: &Program,
        functions: &Functions,
        calculator: &mut Calculator,
    ) -> Result<Self, Diagnostic> {
        let checker = Checker::new(program, Namespace::User, functions, calculator);
        let facts = |(predicate, pattern)| Retraction::Facts(predicate, pattern);
        match kind {
            StatementKind::Fact(name, row) => {
                let args = row.iter().map(|&id| Expr { kind: ExprKind::Constant(id), span: *span }).collect();
                checker.pattern(&Call { name: name.clone(), args, span: *span }).map(facts)
            }
            StatementKind::Rule(head, Formula::And(body)) if body.is_empty() => checker.pattern(head).map(facts),
            StatementKind::Rule(head, body) => Ok(Retraction::Rule(checker.clause(head, body, *span)?.0)),
            _ => Err(Diagnostic::error("syntax", "only a fact or a rule can be retracted").at(*span)),
        }
    }
}
