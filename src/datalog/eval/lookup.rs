//! Searches an index for a whole block at once, before any row is expanded, so that the cache misses overlap.

use std::ops::Range;
use std::sync::Arc;

use super::Flow;
use super::block::{BLOCK_ROWS, Block};
use super::context::Context;
use crate::datalog::database::Table;
use crate::datalog::plan::{Lookup, Source};
use crate::datalog::rule::Term;
use crate::datalog::storage::{Run, Version};

pub(super) struct Search {
    lookup: Lookup,
    runs: Vec<Arc<Run>>,
    /// For each run in turn, the rows found for each row of the block.
    ranges: Vec<Range<u32>>,
    rows: usize,
}

impl Search {
    pub fn new(lookup: Lookup) -> Self {
        Self { lookup, runs: Vec::new(), ranges: Vec::new(), rows: 0 }
    }

    /// The first column after the key.
    pub fn key_len(&self) -> usize {
        self.lookup.key.len()
    }

    pub fn probe(&mut self, cx: &mut Context<'_>, block: &Block) -> Flow {
        let Lookup { source, order, key, demand: (columns, terms), .. } = &self.lookup;
        let (table, version) = match *source {
            Source::Local(table, version) => (table, version),
            Source::Node(node) if cx.database.is_complete(node) => (Table::whole(node), Version::All),
            Source::Node(node) => {
                let mut keys = Vec::new();
                block.append_rows(terms.iter().copied(), &mut keys);
                (cx.demand(node, columns, keys)?, Version::All)
            }
        };
        self.runs.clear();
        self.ranges.clear();
        self.rows = block.len;
        // A full block has others behind it, and a growing relation is searched again in each round.
        let is_few = block.len < BLOCK_ROWS / 2 && matches!(source, Source::Node(_));
        let keys = key.iter().map(|term| block.values(term));
        cx.database.update(table, |relation| match is_few.then(|| relation.sift(order, keys)).flatten() {
            Some(run) => self.runs.push(Arc::new(run)),
            None => relation.read(order, version, &mut self.runs),
        });
        for run in &self.runs {
            let start = self.ranges.len();
            // Leading constants are the same for every row, and are searched once.
            let fixed = key.iter().map_while(|term| term.constant()).enumerate();
            let (all, mut done) =
                fixed.fold((0..run.len() as u32, 0), |(rows, _), (at, id)| (run.narrow(rows, at, id), at + 1));
            if let Some(&Term::Var(var)) = key.first() {
                run.find_all(block.column(var).iter().copied(), &mut self.ranges);
                done = 1;
            } else {
                self.ranges.resize(start + block.len, all);
            }
            for (column, term) in key.iter().enumerate().skip(done) {
                let ranges = &mut self.ranges[start..];
                match *term {
                    Term::Var(var) => run.narrow_all(ranges, column, block.column(var).iter().copied()),
                    Term::Const(id) => run.narrow_all(ranges, column, std::iter::repeat(id)),
                }
            }
        }
        Ok(())
    }

    /// What was found for one row of the block, run by run.
    #[inline]
    pub fn found(&self, row: usize) -> impl Iterator<Item = (&Run, Range<usize>)> {
        self.runs.iter().enumerate().filter_map(move |(index, run)| {
            let rows = &self.ranges[index * self.rows + row];
            (rows.start < rows.end).then_some((&**run, rows.start as usize..rows.end as usize))
        })
    }

    /// Lets go of the runs, so that their relation can merge them without a copy.
    pub fn release(&mut self) {
        self.runs.clear();
    }
}
