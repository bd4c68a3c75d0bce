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
    marked: Marked,
}

/// A list that is this many times longer than the others is searched, not read through.
const SEARCH_RATIO: usize = 16;

/// The values that one search found for several rows running, as a bitset. Sorted input makes that common.
#[derive(Default)]
struct Marked {
    /// The search, and its rows.
    list: Option<(usize, Range<usize>)>,
    ids: Vec<Id>,
    words: Vec<u64>,
}

impl Marked {
    fn set(&mut self, list: &List<'_>) {
        self.ids.drain(..).for_each(|id| self.words[id as usize / 64] = 0);
        self.ids.extend(list.values());
        let words = self.ids.last().map_or(0, |&most| most as usize / 64 + 1);
        self.words.resize(self.words.len().max(words), 0);
        self.ids.iter().for_each(|&id| self.words[id as usize / 64] |= 1 << (id % 64));
        self.list = Some((list.search, list.rows.clone()));
    }

    fn is(&self, list: &List<'_>) -> bool {
        self.list == Some((list.search, list.rows.clone()))
    }

    fn contains(&self, id: Id) -> bool {
        self.words.get(id as usize / 64).is_some_and(|word| word >> (id % 64) & 1 == 1)
    }
}

/// The ascending values that one search found for one row.
struct List<'a> {
    search: usize,
    run: &'a Run,
    rows: Range<usize>,
    column: usize,
}

impl List<'_> {
    fn values(&self) -> impl Iterator<Item = Id> {
        self.rows.clone().map(|row| self.run.cell(row, self.column))
    }

    /// Keeps those of the ascending `ids` that are in this list.
    fn filter(&self, ids: &mut Vec<Id>) {
        let Range { mut start, end } = self.rows;
        ids.retain(|&id| {
            start = gallop(start..end, |row| self.run.cell(row, self.column) < id);
            start < end && self.run.cell(start, self.column) == id
        });
    }
}

/// Extends each row with all that `search` has found for it.
pub(super) fn expand(
    cx: &mut Context<'_>,
    search: &Search,
    output: &mut Output,
    block: &Block,
    next: &mut Next<'_>,
) -> Flow {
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

impl Join {
    pub fn new(lookup: Lookup, also: Vec<Lookup>, output: Output) -> Self {
        Self {
            searches: [lookup].into_iter().chain(also).map(Search::new).collect(),
            output,
            common: Vec::new(),
            marked: Marked::default(),
        }
    }

    /// Each relation is one complete run. One short list is read through, and tested against the others.
    fn intersect(&mut self, cx: &mut Context<'_>, block: &Block, next: &mut Next<'_>) -> Flow {
        let list = |search: usize, row: usize| {
            let (run, rows) = self.searches[search].found(row).next()?;
            Some(List { search, run, rows, column: self.searches[search].key_len() })
        };
        // The runs may not be those of the last block.
        self.marked.list = None;
        let mut lists = Vec::new();
        for row in 0..block.len {
            lists.clear();
            lists.extend((0..self.searches.len()).map_while(|search| list(search, row)));
            if lists.len() < self.searches.len() {
                continue;
            }
            if !lists.iter().any(|list| self.marked.is(list)) {
                // Marking pays only if enough rows share the list.
                let lasts = |this: &&List<'_>| {
                    let later = row + 1 + this.rows.len() / SEARCH_RATIO.pow(2);
                    let shares = |other| list(this.search, other).is_some_and(|other| other.rows == this.rows);
                    later < block.len && (row + 1..=later).all(shares)
                };
                lists.iter().find(lasts).into_iter().for_each(|list| self.marked.set(list));
            }
            lists.sort_unstable_by_key(|list| list.rows.len() * if self.marked.is(list) { SEARCH_RATIO } else { 1 });
            self.common.clear();
            let marked = lists[1..].iter().position(|list| self.marked.is(list));
            match marked.map(|index| lists.remove(index + 1)) {
                Some(_) => self.common.extend(lists[0].values().filter(|&id| self.marked.contains(id))),
                None => self.common.extend(lists[0].values()),
            }
            self.common.dedup();
            lists[1..].iter().for_each(|list| list.filter(&mut self.common));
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
            expand(cx, &self.searches[0], &mut self.output, block, next)?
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
