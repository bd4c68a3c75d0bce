//! A query's result, detached from the engine.

use std::ops::Index;

use super::check::Heading;
use super::interner::{Id, Interner};
use super::storage::sort_distinct;
use super::value::Value;

/// Distinct rows in ascending order, so that the same input gives the same output however it was computed.
#[derive(Clone, Debug)]
pub struct Answers {
    headings: Vec<Heading>,
    /// Each value that occurs, ascending.
    values: Vec<Value>,
    /// The rows end to end, as places in `values`.
    cells: Vec<u32>,
    len: usize,
}

/// One answer. Index it by column.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    values: &'a [Value],
    cells: &'a [u32],
}

impl Answers {
    pub(super) fn new(headings: Vec<Heading>, mut cells: Vec<Id>, interner: &Interner) -> Self {
        let width = headings.len();
        if width == 0 {
            return Self { headings, values: Vec::new(), len: cells.len(), cells: Vec::new() };
        }
        let mut ranks = vec![0_u32; interner.len()];
        let first_sight = |&&id: &&Id| std::mem::replace(&mut ranks[id as usize], 1) == 0;
        let mut values: Vec<(Value, Id)> =
            cells.iter().filter(first_sight).map(|&id| (interner.value(id), id)).collect();
        values.sort_unstable();
        values.iter().zip(0..).for_each(|(&(_, id), rank)| ranks[id as usize] = rank);
        cells.iter_mut().for_each(|cell| *cell = ranks[*cell as usize]);
        sort_distinct(&mut cells, width);
        Self { headings, values: values.into_iter().map(|(value, _)| value).collect(), len: cells.len() / width, cells }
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
        (0..self.len).map(move |row| Row { values: &self.values, cells: &self.cells[row * width..][..width] })
    }

    /// Each value that occurs in some row, once. A writer can format these, and then go by [`Row::places`].
    pub fn values(&self) -> &[Value] {
        &self.values
    }
}

impl<'a> Row<'a> {
    /// The values, column by column.
    pub fn iter(self) -> impl ExactSizeIterator<Item = &'a Value> {
        self.places().map(|place| &self.values[place])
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
        &self.values[self.cells[column] as usize]
    }
}
