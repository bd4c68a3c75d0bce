//! Says why a query holds, or why it does not.
//!
//! Evaluation keeps no provenance. An explanation is rebuilt on request, by solving the rules backwards from the fact.

mod binding;
mod obstacles;
mod proof;
mod wording;

use std::fmt;

pub(super) use self::obstacles::obstacles;
pub(super) use self::proof::prove;
pub(super) use self::wording::Wording;
use super::value::Value;
use crate::source::Span;

/// What [`Engine::explain`](super::Engine::explain) finds.
#[derive(Clone, Debug)]
pub enum Explanation {
    /// The query holds.
    Holds(Proof),
    /// It does not. There is an obstacle for each alternative of the query.
    Fails(Vec<Obstacle>),
}

/// A row of a predicate.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fact {
    /// The predicate's name.
    pub predicate: String,
    /// One value for each column.
    pub values: Vec<Value>,
}

/// Why the first answer of a query holds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Proof {
    /// The conditions of the query itself.
    pub premises: Vec<Premise>,
    /// Each step comes after all those that it rests on.
    pub steps: Vec<Inference>,
    /// How many answers the query has.
    pub answers: usize,
}

/// One fact of a [`Proof`], and what gives it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Inference {
    /// The fact.
    pub fact: Fact,
    /// Where the fact is stated, or the rule that gives it.
    pub span: Span,
    /// The conditions of that rule, in the order written. A stated fact has `None`.
    pub premises: Option<Vec<Premise>>,
}

/// A condition that holds. Texts are as written, with values in place of variables.
#[derive(Clone, Debug)]
pub enum Premise {
    /// An atom, by its place in [`Proof::steps`].
    Step(usize),
    /// A comparison or a negation.
    Test(String),
    /// A `forall` or an aggregate.
    Cases {
        /// The condition.
        text: String,
        /// For each solution of a `forall`'s left side, the premises of both sides. For each tuple that decides an
        /// aggregate, those of its body.
        cases: Vec<Vec<Premise>>,
        /// There are more cases than the 1,000 that are listed.
        is_cut: bool,
    },
}

/// The first condition of a rule that no values get past.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Obstacle {
    /// Where the condition is written.
    pub span: Span,
    /// The condition as written, with the values that were asked about in place of their variables.
    pub text: String,
    /// The first few combinations of values that got this far. For a `forall` they are counterexamples.
    pub reached: Vec<Vec<(String, Value)>>,
    /// There are more of those.
    pub is_cut: bool,
    /// Why the condition fails for the first of them.
    pub cause: Cause,
}

/// What lies behind an [`Obstacle`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Cause {
    /// A comparison is false, or `min` or `max` has nothing to fold.
    Untrue,
    /// The atom is not stated, and each rule that could give it has one of these obstacles.
    Missing(Vec<Obstacle>),
    /// The atom is missing, and lies too deep to be looked into.
    Skipped,
    /// The atom is missing, and another obstacle of this explanation says why.
    Repeated,
    /// A negation is false, since these facts hold.
    Present(Vec<Fact>),
    /// Each alternative on the right of a `forall` has one of these obstacles.
    Counterexample(Vec<Obstacle>),
}

/// The fact as a query would spell it.
impl fmt::Display for Fact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let values: Vec<String> = self.values.iter().map(|value| value.literal().to_string()).collect();
        write!(f, "{}({})", self.predicate, values.join(", "))
    }
}
