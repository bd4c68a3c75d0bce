//! Runs plans: blocks of bindings flow through operators into relations, round after round, until nothing is new.

mod aggregate;
mod between;
mod block;
mod budget;
mod compute;
mod containment;
mod context;
mod fixpoint;
mod fused;
mod guard;
mod join;
mod lanes;
mod lookup;
mod memo;
mod meter;
mod pipeline;
mod probe;
mod sort;
mod walk;

pub use budget::{Budget, Interrupter};
pub(crate) use context::Evaluator;
pub(crate) use meter::{Meter, Reading};
pub(crate) use probe::{Ages, Binding, Probe, Prober};

use super::builtin::Failure;
use super::rule::Place;
use crate::diagnostic::Diagnostic;

/// Why evaluation stops short.
enum Stop {
    /// An expression has no value for some row, which the rest of the body may yet reject: see `guard`.
    Suspected(Box<(Failure, Place)>),
    /// An expression has no value for a row that the rest of the body accepts.
    Failed(Box<(Failure, Place)>),
    Exceeded(budget::Limit),
    /// Ready for the user.
    Final(Box<Diagnostic>),
    /// Whoever asked for solutions wants no more.
    Enough,
}

type Flow<T = ()> = Result<T, Stop>;

impl Stop {
    fn suspected(failure: Failure, place: Place) -> Self {
        Stop::Suspected(Box::new((failure, place)))
    }

    fn into_diagnostic(self) -> Diagnostic {
        match self {
            Stop::Final(diagnostic) => *diagnostic,
            _ => unreachable!("whatever stops a rule is explained there"),
        }
    }
}

impl From<Diagnostic> for Stop {
    fn from(diagnostic: Diagnostic) -> Self {
        Stop::Final(Box::new(diagnostic))
    }
}
