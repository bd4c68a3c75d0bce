//! A batch of bindings, one column for each variable.

use std::ops::Range;

use super::Flow;
use super::context::Context;
use super::pipeline::Next;
use crate::datalog::interner::Id;
use crate::datalog::rule::{Term, Var};

/// Enough rows for the cache misses of their probes to overlap, and few enough to stay in cache.
pub(super) const BLOCK_ROWS: usize = 1024;

#[derive(Default)]
pub(super) struct Block {
    pub len: usize,
    /// By variable. Those of variables that are not live are stale or missing.
    columns: Vec<Vec<Id>>,
}

impl Block {
    /// The one row that binds nothing, which every rule starts from.
    pub const UNIT: Block = Block { len: 1, columns: Vec::new() };

    #[inline]
    pub fn column(&self, var: Var) -> &[Id] {
        &self.columns[var.0]
    }

    /// The column of a variable, or a constant once.
    #[inline]
    pub fn values<'a>(&'a self, term: &'a Term) -> &'a [Id] {
        match term {
            Term::Var(var) => &self.column(*var)[..self.len],
            Term::Const(id) => std::slice::from_ref(id),
        }
    }

    #[inline]
    pub fn column_mut(&mut self, var: Var) -> &mut Vec<Id> {
        if self.columns.len() <= var.0 {
            self.columns.resize_with(var.0 + 1, Vec::new);
        }
        &mut self.columns[var.0]
    }

    /// Replaces a column.
    pub fn fill(&mut self, var: Var, ids: impl Iterator<Item = Id>) {
        let column = self.column_mut(var);
        column.clear();
        column.extend(ids);
    }

    /// Replaces the columns of `vars` with those of `cells`, which holds rows end to end.
    pub fn fill_from_rows(&mut self, vars: &[Var], cells: &[Id]) {
        for (index, &var) in vars.iter().enumerate() {
            self.fill(var, cells.chunks_exact(vars.len()).map(|row| row[index]));
        }
    }

    /// Becomes the given rows of `from`, as far as `vars` go.
    pub fn gather(&mut self, from: &Block, vars: &[Var], rows: &[u32]) {
        self.len = rows.len();
        for &var in vars {
            let column = from.column(var);
            self.fill(var, rows.iter().map(|&row| column[row as usize]));
        }
    }

    /// Appends the values of `terms` in each row, end to end.
    pub fn append_rows(&self, terms: impl ExactSizeIterator<Item = Term>, cells: &mut Vec<Id>) {
        let (start, width) = (cells.len(), terms.len());
        cells.resize(start + self.len * width, 0);
        for (index, term) in terms.enumerate() {
            let slots = cells[start..].chunks_exact_mut(width).map(|row| &mut row[index]);
            match term {
                Term::Var(var) => slots.zip(self.column(var)).for_each(|(slot, &id)| *slot = id),
                Term::Const(id) => slots.for_each(|slot| *slot = id),
            }
        }
    }
}

/// The rows that an operator is about to pass on: for each, the incoming row that it extends, and its new values.
pub(super) struct Output {
    keep: Vec<Var>,
    binds: Vec<Var>,
    parents: Vec<u32>,
    block: Block,
}

impl Output {
    pub fn new(keep: Vec<Var>, binds: Vec<Var>) -> Self {
        Self { keep, binds, parents: Vec::new(), block: Block::default() }
    }

    pub fn bound(&self) -> usize {
        self.binds.len()
    }

    /// Passes on an incoming row that gets no new values.
    #[inline]
    pub fn select(&mut self, parent: usize) {
        self.parents.push(parent as u32);
    }

    pub fn select_all(&mut self, parents: Range<usize>) {
        self.parents.extend(parents.start as u32..parents.end as u32);
    }

    /// Extends `parent` with `values`.
    #[inline]
    pub fn push(&mut self, parent: usize, values: &[Id]) {
        self.select(parent);
        self.binds.iter().zip(values).for_each(|(&var, &id)| self.block.column_mut(var).push(id));
    }

    /// Extends `parent` once for each row of `cells`, with the cells of that row from `first` on.
    #[inline]
    pub fn push_rows(&mut self, parent: usize, cells: &[Id], rows: usize, width: usize, first: usize) {
        if rows == 1 {
            return self.push(parent, &cells[first..]);
        }
        self.parents.resize(self.parents.len() + rows, parent as u32);
        for (offset, &var) in self.binds.iter().enumerate() {
            let (column, index) = (self.block.column_mut(var), first + offset);
            match width {
                // With a fixed stride the copy is vectorised.
                1 => column.extend_from_slice(&cells[..rows]),
                2 if index == 0 => column.extend(cells.as_chunks::<2>().0[..rows].iter().map(|row| row[0])),
                2 => column.extend(cells.as_chunks::<2>().0[..rows].iter().map(|row| row[1])),
                _ => column.extend(cells[..rows * width].chunks_exact(width).map(|row| row[index])),
            }
        }
    }

    #[inline]
    pub fn flush_if_full(&mut self, cx: &mut Context<'_>, input: &Block, next: &mut Next<'_>) -> Flow {
        if self.parents.len() >= BLOCK_ROWS { self.flush(cx, input, next) } else { Ok(()) }
    }

    pub fn flush(&mut self, cx: &mut Context<'_>, input: &Block, next: &mut Next<'_>) -> Flow {
        if self.parents.is_empty() {
            return Ok(());
        }
        self.block.gather(input, &self.keep, &self.parents);
        let flow = next.push(cx, &self.block);
        self.clear();
        flow
    }

    pub fn clear(&mut self) {
        self.parents.clear();
        self.binds.iter().for_each(|&var| self.block.column_mut(var).clear());
    }
}
