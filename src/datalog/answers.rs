//! A query's result, detached from the engine.

use std::fmt;
use std::ops::Index;
use std::sync::Arc;

use super::check::Heading;
use super::convert::{FromRow, FromValue};
use super::interner::{Id, Interner};
use super::query::Query;
use super::storage::sort_distinct;
use super::value::Value;
use crate::diagnostic::{Diagnostic, Diagnostics, listing};
use crate::source::{SourceFile, Span};

/// Below this many values for each cell, a table of all the engine's values costs less than searching.
const VALUES_PER_CELL: usize = 64;

/// Distinct rows in ascending order, so that the same input gives the same output however it was computed.
///
/// ```
/// let mut engine = toscalog::Engine::default();
/// engine.load_text("port(web, 80). port(db, 5432).")?;
/// let answers = engine.query("port(Host, Port)")?;
/// assert_eq!(answers.typed::<(&str, u16)>()?, [("db", 5432), ("web", 80)]);
/// assert_eq!(answers.column::<u16>("Port")?, [5432, 80]);
/// for row in answers.rows() {
///     let port: u16 = row.get("Port")?;
///     println!("{}:{port}", row[0]);
/// }
/// # Ok::<(), toscalog::Diagnostics>(())
/// ```
#[derive(Clone)]
pub struct Answers {
    headings: Arc<[Heading]>,
    /// Where the query is written.
    place: (Arc<SourceFile>, Span),
    /// Each value that occurs, ascending.
    values: Vec<Value>,
    /// The rows end to end, as places in `values`.
    cells: Vec<u32>,
    len: usize,
}

/// One answer. [`Self::get`] reads a column as a Rust type, and indexing gives its [`Value`].
#[derive(Clone, Copy)]
pub struct Row<'a> {
    answers: &'a Answers,
    cells: &'a [u32],
}

/// A column of a [`Row`]: its number from 0, or the name of its variable.
pub trait ColumnIndex: fmt::Display {
    /// Its number among `headings`, if it is one of them.
    fn position(&self, headings: &[Heading]) -> Option<usize>;
}

impl ColumnIndex for usize {
    fn position(&self, headings: &[Heading]) -> Option<usize> {
        (*self < headings.len()).then_some(*self)
    }
}

impl ColumnIndex for &str {
    fn position(&self, headings: &[Heading]) -> Option<usize> {
        headings.iter().position(|heading| heading.variable == *self)
    }
}

/// Numbers the distinct ids of `cells` from 0, puts those numbers in their places, and returns the ids.
fn renumber(cells: &mut [Id], ids: usize) -> Vec<Id> {
    let mut distinct = Vec::new();
    if cells.len() * VALUES_PER_CELL < ids {
        distinct.extend_from_slice(cells);
        sort_distinct(&mut distinct, 1);
        cells.iter_mut().for_each(|cell| *cell = distinct.partition_point(|id| id < cell) as u32);
    } else {
        let mut counts = vec![0_u32; ids];
        for cell in cells {
            let count = &mut counts[*cell as usize];
            if *count == 0 {
                distinct.push(*cell);
                *count = distinct.len() as u32;
            }
            *cell = *count - 1;
        }
    }
    distinct
}

impl Answers {
    pub(super) fn new(query: &Query, mut cells: Vec<Id>, interner: &Interner) -> Self {
        let (headings, place) = (Arc::clone(&query.headings), (Arc::clone(&query.file), query.span()));
        let width = headings.len();
        if width == 0 {
            return Self { headings, place, values: Vec::new(), len: cells.len(), cells: Vec::new() };
        }
        let ids = renumber(&mut cells, interner.len());
        let mut values: Vec<(Value, u32)> = ids.into_iter().map(|id| interner.value(id)).zip(0..).collect();
        values.sort_unstable();
        let mut ranks = vec![0_u32; values.len()];
        values.iter().zip(0..).for_each(|(&(_, number), rank)| ranks[number as usize] = rank);
        cells.iter_mut().for_each(|cell| *cell = ranks[*cell as usize]);
        sort_distinct(&mut cells, width);
        let values = values.into_iter().map(|(value, _)| value).collect();
        Self { headings, place, values, len: cells.len() / width, cells }
    }

    /// The columns: one for each named variable, in the order written.
    pub fn headings(&self) -> &[Heading] {
        &self.headings
    }

    /// The number of rows. A query without variables has one empty row if it holds.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there is no row.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The rows, in ascending order.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = Row<'_>> {
        let width = self.headings.len();
        (0..self.len).map(move |row| Row { answers: self, cells: &self.cells[row * width..][..width] })
    }

    /// The rows as tuples, or as a type of yours that implements [`FromRow`].
    pub fn typed<'a, T: FromRow<'a>>(&'a self) -> Result<Vec<T>, Diagnostics> {
        self.rows().map(T::from_row).collect()
    }

    /// One column of each row, as a Rust type.
    pub fn column<'a, T: FromValue<'a>>(&'a self, column: impl ColumnIndex) -> Result<Vec<T>, Diagnostics> {
        let column = self.position(column)?;
        self.rows().map(|row| row.get(column)).collect()
    }

    fn position(&self, column: impl ColumnIndex) -> Result<usize, Diagnostics> {
        column.position(&self.headings).ok_or_else(|| {
            let error = Diagnostic::error("unknown-column", format!("the answers have no column `{column}`"));
            self.failure(error.help(self.shown()).suggest(&column.to_string(), self.variables()))
        })
    }

    fn variables(&self) -> impl Iterator<Item = &str> {
        self.headings.iter().map(|heading| heading.variable.as_str())
    }

    fn shown(&self) -> String {
        match &self.variables().collect::<Vec<_>>()[..] {
            [] => "the query shows no variable".to_owned(),
            variables => format!("the query shows {}", listing(variables)),
        }
    }

    fn failure(&self, error: Diagnostic) -> Diagnostics {
        Diagnostics::in_file(error, &self.place.0, self.place.1)
    }

    /// Each value that occurs in some row, once. A writer can format these, and then go by [`Row::places`].
    pub fn values(&self) -> &[Value] {
        &self.values
    }
}

impl<'a> Row<'a> {
    /// The values, column by column.
    pub fn iter(self) -> impl ExactSizeIterator<Item = &'a Value> {
        self.places().map(|place| &self.answers.values[place])
    }

    /// The value in a column, as a Rust type. A `&str` borrows from the answers.
    pub fn get<T: FromValue<'a>>(self, column: impl ColumnIndex) -> Result<T, Diagnostics> {
        let Self { answers, cells } = self;
        let column = answers.position(column)?;
        answers.values[cells[column] as usize].get().map_err(|cause| {
            let variable = &answers.headings[column].variable;
            answers.failure(Diagnostic::error("type-mismatch", format!("{cause}, in column `{variable}`")))
        })
    }

    pub(super) fn check_width(self, wanted: usize) -> Result<(), Diagnostics> {
        if self.cells.len() == wanted {
            return Ok(());
        }
        let message = format!("a tuple of {wanted} cannot hold a row of {}", self.cells.len());
        Err(self.answers.failure(Diagnostic::error("wrong-arity", message).help(self.answers.shown())))
    }

    /// The first `N` values, as text.
    pub(crate) fn texts<const N: usize>(self) -> [String; N] {
        std::array::from_fn(|column| self[column].to_string())
    }

    /// Where each of the row's values stands in [`Answers::values`].
    pub fn places(self) -> impl ExactSizeIterator<Item = usize> {
        self.cells.iter().map(|&cell| cell as usize)
    }
}

impl Index<usize> for Row<'_> {
    type Output = Value;

    fn index(&self, column: usize) -> &Value {
        &self.answers.values[self.cells[column] as usize]
    }
}

impl fmt::Debug for Answers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.rows()).finish()
    }
}

impl fmt::Debug for Row<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.answers.variables().zip(self.iter())).finish()
    }
}
