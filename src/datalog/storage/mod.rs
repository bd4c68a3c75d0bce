//! Rows of ids in sorted runs. Nothing here knows what a rule is.

mod collector;
mod directory;
mod keys;
mod relation;
mod rows;
mod run;
mod sample;
mod sieve;

pub(crate) use collector::Collector;
pub(crate) use keys::KeyTable;
pub(crate) use relation::{Relation, Version};
pub(crate) use rows::sort_distinct;
pub(crate) use run::{Run, gallop};
pub(crate) use sample::{Measure, Sample};

use super::interner::Id;

/// A stored row has at least one column. A predicate without any stores this in its place.
pub(crate) const PADDING: Id = 0;
