//! A checked query, and what a rule file asks to have done once it is loaded.

use std::sync::Arc;

use super::check::Heading;
use super::program::{Predicate, PredicateId};
use super::rule::{Atom, Literal, Origin, Place, Rule, Spelling, Term, Var};
use crate::diagnostic::Diagnostics;
use crate::source::Span;

/// A query that has passed the checks. It belongs to the engine that checked it.
#[derive(Clone)]
pub struct Query {
    pub(super) text: String,
    pub(super) rules: Vec<Rule<PredicateId>>,
    pub(super) headings: Vec<Heading>,
}

impl Query {
    /// The query as it was written or, for an `.output`, the predicate's name.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The variables that an answer shows.
    pub fn variables(&self) -> impl Iterator<Item = &str> {
        self.headings.iter().map(|heading| heading.variable.as_str())
    }

    /// Every row of a predicate.
    pub(super) fn whole(id: PredicateId, predicate: &Predicate, span: Span) -> Self {
        let head: Vec<Term> = (1..=predicate.arity).map(|number| Term::Var(Var(number))).collect();
        let body = vec![Literal::Atom(Atom { source: id, args: head.clone(), place: Place(span) })];
        let origin = Arc::new(Origin { place: Place(span), predicate: None, spelling: Spelling::default() });
        let heading = |index: usize| Heading {
            variable: predicate.columns().map_or_else(|| format!("C{}", index + 1), |all| all[index].name.clone()),
            column: None,
            kind: predicate.kind(index),
        };
        Self {
            text: predicate.name.clone(),
            rules: vec![Rule { head, body, vars: predicate.arity + 1, origin }],
            headings: (0..predicate.arity).map(heading).collect(),
        }
    }
}

/// Something that a rule file asks for.
#[derive(Clone)]
pub enum Action {
    /// A query, whose answers are to be shown.
    Query(Query),
    /// An `.output`, whose rows are to be written.
    Output(Query),
}

/// What is left to do after rule files are loaded.
#[derive(Clone, Default)]
pub struct Script {
    /// The queries and outputs, in the order written. None has been run.
    pub actions: Vec<Action>,
    /// What looked doubtful.
    pub warnings: Diagnostics,
    /// The files added no fact, rule or declaration.
    pub only_asks: bool,
}
