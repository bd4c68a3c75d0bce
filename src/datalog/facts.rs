//! A batch of facts that a loader fills without touching the engine, so that files can be lowered in parallel.

use std::collections::BTreeMap;

use hashbrown::{HashMap, HashSet};
use indexmap::IndexMap;
use rayon::prelude::{IntoParallelIterator, ParallelIterator};

use super::interner::{Datum, Id, Interner};
use super::program::{Namespace, PredicateId, Program};
use super::value::{Scalar, Value, check_finite};
use crate::diagnostic::Diagnostic;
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

    /// Appends rows whose values were interned elsewhere. `ids` has the id here for each id there.
    pub fn append_as(&mut self, other: FactLog, ids: &[Id]) {
        self.cells.extend(other.cells.iter().map(|&cell| ids[cell as usize]));
        self.origins.extend(other.origins);
    }

    /// Removes the rows that pass the test, and returns how many distinct ones there were.
    pub fn remove(&mut self, arity: usize, test: impl Fn(&[Id]) -> bool) -> usize {
        let (mut kept, mut removed) = (0, HashSet::<Box<[Id]>>::new());
        for index in 0..self.origins.len() {
            let row = index * arity..(index + 1) * arity;
            if test(&self.cells[row.clone()]) {
                removed.insert(self.cells[row].into());
                continue;
            }
            if kept < index {
                self.cells.copy_within(row, kept * arity);
                self.origins[kept] = self.origins[index];
            }
            kept += 1;
        }
        self.cells.truncate(kept * arity);
        self.origins.truncate(kept);
        removed.len()
    }

    pub fn rows(&self, arity: usize) -> impl Iterator<Item = (&[Id], Span)> {
        let row = move |(index, &origin)| (&self.cells[index * arity..][..arity], origin);
        self.origins.iter().enumerate().map(row)
    }
}

/// Facts on their way into an engine, each with the place that states it.
///
/// This is for a reader of some file format, whose facts should point into its files. Other programs need only
/// [`Engine::insert`](super::Engine::insert).
#[derive(Default)]
pub struct Facts {
    values: Interner,
    tables: IndexMap<(&'static str, usize), FactLog, hashbrown::DefaultHashBuilder>,
    /// The place of each table by the address of its name, which is quicker to find than by the name.
    places: HashMap<(usize, usize, usize), usize>,
}

impl Facts {
    /// Adds one row of `predicate`.
    pub fn add(&mut self, predicate: &'static str, row: &[Scalar<'_>], origin: Span) {
        let ids = row.iter().map(|&scalar| self.values.intern(scalar.into()));
        self.tables.entry((predicate, row.len())).or_default().push(ids, origin);
    }

    /// The number by which [`Self::add_numbered`] knows a value. A loader that repeats values can keep it.
    pub(crate) fn number(&mut self, scalar: Scalar<'_>) -> Id {
        self.values.intern(scalar.into())
    }

    /// Like [`Self::add`], for values that this batch has numbered.
    pub(crate) fn add_numbered(&mut self, predicate: &'static str, row: &[Id], origin: Span) {
        let place = *self.places.entry((predicate.as_ptr().addr(), predicate.len(), row.len())).or_insert_with(|| {
            let entry = self.tables.entry((predicate, row.len()));
            let place = entry.index();
            entry.or_default();
            place
        });
        self.tables[place].push(row.iter().copied(), origin);
    }

    /// Checks each table against its declaration. A name means the library's predicate, if it has one.
    fn admit(mut self, program: &Program) -> Result<(Interner, Vec<(PredicateId, FactLog)>), Diagnostic> {
        let mut tables = Vec::with_capacity(self.tables.len());
        let unfit = (0..self.values.len() as Id).find_map(|id| match self.values.get(id) {
            Datum::Float(float) => Some((id, check_finite(float).err()?)),
            _ => None,
        });
        for ((name, arity), mut log) in self.tables {
            if let Some((id, cause)) = &unfit
                && let Some((_, span)) = log.rows(arity).find(|(row, _)| row.contains(id))
            {
                return Err(Diagnostic::error("type-mismatch", cause.clone()).at(span));
            }
            let span = log.origins[0];
            let id = program.own(name, Namespace::Library).or_else(|| program.own(name, Namespace::User));
            let id = id.ok_or_else(|| program.unknown(name, Namespace::Library, span))?;
            let predicate = program.get(id);
            predicate.check_arity(arity, predicate.namespace, span)?;
            predicate.admit_all(&mut log, &mut self.values)?;
            tables.push((id, log));
        }
        Ok((self.values, tables))
    }

    /// The rows of all `batches` by predicate, in order, and with their values in `values`. Only the interning is serial.
    pub(super) fn merge(
        batches: Vec<Facts>,
        program: &Program,
        values: &mut Interner,
    ) -> Result<BTreeMap<PredicateId, FactLog>, Diagnostic> {
        let admitted: Vec<_> = batches.into_par_iter().map(|batch| batch.admit(program)).collect();
        let admitted = admitted.into_iter().collect::<Result<Vec<_>, _>>()?;
        values.reserve(admitted.iter().map(|(own, _)| own));
        let (mut ids, mut parts) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
        for (batch, (own, tables)) in admitted.into_iter().enumerate() {
            ids.push(values.absorb(&own));
            tables.into_iter().for_each(|(id, log)| parts.entry(id).or_default().push((batch, log)));
        }
        let join = |(id, parts): (PredicateId, Vec<(usize, FactLog)>)| {
            let mut whole = FactLog {
                cells: Vec::with_capacity(parts.iter().map(|(_, log)| log.cells.len()).sum()),
                origins: Vec::with_capacity(parts.iter().map(|(_, log)| log.origins.len()).sum()),
            };
            parts.into_iter().for_each(|(batch, log)| whole.append_as(log, &ids[batch]));
            (id, whole)
        };
        Ok(parts.into_par_iter().map(join).collect())
    }

    /// Every fact as its predicate, its values and its place, in no particular order.
    pub fn iter(&self) -> impl Iterator<Item = (&'static str, Vec<Value>, Span)> {
        let values = |fact: StatedFact<'_>| (0..fact.row.len()).map(|column| fact.value(column)).collect();
        self.stated().map(move |fact| (fact.predicate, values(fact), fact.span))
    }

    /// The same, without copying a value.
    pub(crate) fn stated(&self) -> impl Iterator<Item = StatedFact<'_>> {
        self.tables.iter().flat_map(move |(&(predicate, arity), log)| {
            log.rows(arity).map(move |(row, span)| StatedFact { predicate, span, row, values: &self.values })
        })
    }

    /// A copy of the facts of the `wanted` predicates, to which none may be added.
    pub(crate) fn excerpt(&self, wanted: impl Fn(&str) -> bool) -> Self {
        let tables = self.tables.iter().filter(|((predicate, _), _)| wanted(predicate));
        let tables = tables.map(|(&key, log)| (key, log.clone())).collect();
        Self { values: self.values.frozen(), tables, ..Self::default() }
    }
}

/// One fact of a batch.
#[derive(Clone, Copy)]
pub(crate) struct StatedFact<'a> {
    pub predicate: &'static str,
    pub span: Span,
    row: &'a [Id],
    values: &'a Interner,
}

impl<'a> StatedFact<'a> {
    pub fn value(self, column: usize) -> Value {
        self.values.value(self.row[column])
    }

    /// The text in a column, or "".
    pub fn text(self, column: usize) -> &'a str {
        if let Datum::Text(text) = self.values.get(self.row[column]) { text } else { "" }
    }
}
