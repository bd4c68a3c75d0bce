//! The Datalog engine. It knows nothing of TOSCA.
//!
//! A text is parsed (`syntax`), checked into rules (`check`) and added to the `program`. The `graph` orders the rules
//! into strata. A query then has `eval` compute the nodes that it needs, by the steps that `plan` picks, into the
//! `database` of sorted runs (`storage`).

mod answers;
mod builtin;
mod check;
mod convert;
mod database;
mod dormant;
mod doubts;
mod engine;
mod eval;
mod explain;
mod fact_file;
mod fact_runs;
mod facts;
mod forecast;
mod graph;
mod interner;
mod load;
mod plan;
mod profile;
mod program;
mod query;
mod retract;
mod rule;
pub(crate) mod stack;
mod storage;
mod syntax;
mod value;
mod wake;

#[cfg(feature = "cli")]
pub(crate) use self::fact_file::guarded_cell;
pub use answers::{Answers, ColumnIndex, Row};
pub use check::Heading;
pub use convert::{FromRow, FromValue, IntoRow};
pub(crate) use dormant::ParsedFile;
pub use engine::Engine;
pub use eval::{Budget, Interrupter};
pub use explain::{Cause, Explanation, Fact, Inference, Obstacle, Premise, Proof};
pub use facts::Facts;
pub(crate) use facts::StatedFact;
pub use profile::RuleProfile;
pub use program::{Column, Predicate, Type};
pub use query::{Action, Query, Script};
#[cfg(feature = "cli")]
pub(crate) use syntax::tokens::{Token, TokenKind, tokens};
pub use value::{Scalar, Value};
