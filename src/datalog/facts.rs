//! A batch of facts that a loader fills without touching the engine, so that files can be lowered in parallel.

use hashbrown::HashMap;

use super::interner::{Id, Interner};
use super::value::{Scalar, Value};
use crate::source::Span;

/// Rows in the order in which they were stated, each with the place that states it. Rows may repeat.
#[derive(Clone, Default)]
pub(crate) struct FactLog {
    pub cells: Vec<Id>,
    pub origins: Vec<Span>,
}

impl FactLog {
    pub fn push(&mut self, row: impl IntoIterator<Item = Id>, origin: Span) {
        self.cells.extend(row);
        self.origins.push(origin);
    }

    pub fn rows(&self, arity: usize) -> impl Iterator<Item = (&[Id], Span)> {
        let row = move |(index, &origin)| (&self.cells[index * arity..][..arity], origin);
        self.origins.iter().enumerate().map(row)
    }
}

/// Facts on their way into an engine, each with the place that states it.
#[derive(Default)]
pub struct Facts {
    pub(super) values: Interner,
    pub(super) tables: HashMap<(&'static str, usize), FactLog>,
}

impl Facts {
    /// Adds one row of `predicate`.
    pub fn add(&mut self, predicate: &'static str, row: &[Scalar<'_>], origin: Span) {
        let ids = row.iter().map(|&scalar| self.values.intern(scalar.into()));
        self.tables.entry((predicate, row.len())).or_default().push(ids, origin);
    }

    /// Every fact as its predicate, its values and its place, in no particular order.
    pub fn iter(&self) -> impl Iterator<Item = (&'static str, Vec<Value>, Span)> {
        self.tables.iter().flat_map(move |(&(predicate, arity), log)| {
            let values = |row: &[Id]| row.iter().map(|&id| self.values.value(id)).collect();
            log.rows(arity).map(move |(row, origin)| (predicate, values(row), origin))
        })
    }
}
