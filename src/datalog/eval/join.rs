//! The operators that read a relation.

use std::ops::Range;

use super::Flow;
use super::block::{BLOCK_ROWS, Block, Output};
use super::context::Context;
use super::lookup::Search;
use super::pipeline::{Next, Operator};
use crate::datalog::interner::Id;
use crate::datalog::plan::Lookup;
use crate::datalog::storage::{Run, gallop};

/// Extends each row with what a lookup finds or, given several, with the one column that they all find.
pub(super) struct Join {
    searches: Vec<Search>,
    output: Output,
    common: Vec<Id>,
}

impl Join {
    pub fn new(lookup: Lookup, also: Vec<Lookup>, output: Output) -> Self {
        Self { searches: [lookup].into_iter().chain(also).map(Search::new).collect(), output, common: Vec::new() }
    }

    fn expand(&mut self, cx: &mut Context<'_>, block: &Block, next: &mut Next<'_>) -> Flow {
        let (search, output) = (&self.searches[0], &mut self.output);
        let (first, end) = (search.key_len(), search.key_len() + output.bound());
        for row in 0..block.len {
            for (run, Range { mut start, end: last }) in search.found(row) {
                let width = run.width();
                while start < last {
                    if end == width {
                        let rows = (last - start).min(BLOCK_ROWS);
                        output.push_rows(row, &run.cells()[start * width..], rows, width, first);
                        start += rows;
                    } else {
                        // Rows that differ only in columns which nobody reads count as one.
                        let values = &run.row(start)[first..end];
                        output.push(row, values);
                        start = gallop(start + 1..last, |index| run.row(index)[first..end].iter().eq(values));
                    }
                    output.flush_if_full(cx, block, next)?;
                }
            }
        }
        Ok(())
    }

    /// Each relation is one run. The shortest list of values is searched for in the others.
    fn intersect(&mut self, cx: &mut Context<'_>, block: &Block, next: &mut Next<'_>) -> Flow {
        let mut lists: Vec<(&Run, Range<usize>, usize)> = Vec::new();
        for row in 0..block.len {
            lists.clear();
            let found = self.searches.iter().map_while(|search| Some((search.found(row).next()?, search.key_len())));
            lists.extend(found.map(|((run, rows), column)| (run, rows, column)));
            if lists.len() < self.searches.len() {
                continue;
            }
            lists.sort_unstable_by_key(|(_, rows, _)| rows.len());
            let (run, rows, column) = lists[0].clone();
            self.common.clear();
            self.common.extend(rows.map(|index| run.cell(index, column)));
            self.common.dedup();
            for (run, Range { start, end }, column) in &mut lists[1..] {
                self.common.retain(|&id| {
                    *start = gallop(*start..*end, |index| run.cell(index, *column) < id);
                    start < end && run.cell(*start, *column) == id
                });
            }
            self.output.push_rows(row, &self.common, self.common.len(), 1, 0);
            self.output.flush_if_full(cx, block, next)?;
        }
        Ok(())
    }
}

impl Operator for Join {
    fn push(&mut self, cx: &mut Context<'_>, block: &Block, next: &mut Next<'_>) -> Flow {
        self.searches.iter_mut().try_for_each(|search| search.probe(cx, block))?;
        if self.searches.len() == 1 {
            self.expand(cx, block, next)?
        } else {
            self.intersect(cx, block, next)?
        };
        self.searches.iter_mut().for_each(Search::release);
        self.output.flush(cx, block, next)
    }

    fn reset(&mut self) {
        self.searches.iter_mut().for_each(Search::release);
        self.output.clear();
    }
}

/// Keeps the rows for which a lookup finds something, or those for which it does not.
pub(super) struct Exists {
    search: Search,
    wanted: bool,
    output: Output,
}

impl Exists {
    pub fn new(lookup: Lookup, wanted: bool, output: Output) -> Self {
        Self { search: Search::new(lookup), wanted, output }
    }
}

impl Operator for Exists {
    fn push(&mut self, cx: &mut Context<'_>, block: &Block, next: &mut Next<'_>) -> Flow {
        self.search.probe(cx, block)?;
        for row in (0..block.len).filter(|&row| self.search.found(row).next().is_some() == self.wanted) {
            self.output.select(row);
        }
        self.search.release();
        self.output.flush(cx, block, next)
    }

    fn reset(&mut self) {
        self.output.clear();
    }
}
