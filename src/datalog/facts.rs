//! A batch of facts that a loader fills without touching the engine, so that files can be lowered in parallel.

use hashbrown::HashSet;
use indexmap::IndexMap;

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

    pub fn append(&mut self, mut other: FactLog) {
        if self.origins.is_empty() {
            *self = other;
        } else {
            self.cells.append(&mut other.cells);
            self.origins.append(&mut other.origins);
        }
    }

    /// Removes the rows that have each value in `pattern`, and returns how many distinct ones there were.
    pub fn remove(&mut self, pattern: &[Option<Id>]) -> usize {
        let (mut kept, mut removed) = (FactLog::default(), HashSet::new());
        for (row, origin) in self.rows(pattern.len()) {
            if row.iter().zip(pattern).all(|(id, wanted)| wanted.is_none_or(|wanted| wanted == *id)) {
                removed.insert(row);
            } else {
                kept.push(row.iter().copied(), origin);
            }
        }
        let count = removed.len();
        drop(removed);
        *self = kept;
        count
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
    pub(super) tables: IndexMap<(&'static str, usize), FactLog, hashbrown::DefaultHashBuilder>,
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
