//! Lets a nested plan run once for each distinct binding of its inputs, for many bindings at a time.

use super::Flow;
use super::block::{BLOCK_ROWS, Block};
use super::context::Context;
use super::pipeline::{Pipeline, Sink};
use crate::datalog::interner::Id;
use crate::datalog::rule::Var;
use crate::datalog::storage::{KeyTable, sort_distinct};

/// Numbers the distinct bindings of some variables, and knows which have been solved for.
pub(super) struct Memo {
    vars: Vec<Var>,
    keys: KeyTable,
    solved: usize,
    key: Vec<Id>,
    seeds: Block,
}

impl Memo {
    pub fn new(vars: Vec<Var>) -> Self {
        Self { keys: KeyTable::new(vars.len()), vars, solved: 0, key: Vec::new(), seeds: Block::default() }
    }

    pub fn len(&self) -> usize {
        self.keys.len()
    }

    pub fn get(&self, number: u32) -> &[Id] {
        self.keys.get(number)
    }

    pub fn clear(&mut self) {
        self.keys.clear();
        self.solved = 0;
    }

    /// The number of the binding in one row.
    #[inline]
    pub fn number(&mut self, block: &Block, row: usize) -> u32 {
        self.key.clear();
        self.key.extend(self.vars.iter().map(|&var| block.column(var)[row]));
        self.keys.intern(&self.key)
    }

    /// Runs `plans` for the bindings that are new since the last call, each tagged with its number.
    pub fn solve(&mut self, cx: &mut Context<'_>, plans: &mut [Pipeline], sink: &mut Sink<'_>) -> Flow {
        while self.solved < self.keys.len() {
            let numbers = self.solved as u32..self.keys.len().min(self.solved + BLOCK_ROWS) as u32;
            self.seeds.len = numbers.len();
            self.seeds.fill(Var::TAG, numbers.clone());
            for (index, &var) in self.vars.iter().enumerate() {
                self.seeds.fill(var, numbers.clone().map(|number| self.keys.get(number)[index]));
            }
            plans.iter_mut().try_for_each(|plan| plan.run_nested(cx, &self.seeds, sink))?;
            self.solved = numbers.end as usize;
        }
        Ok(())
    }
}

/// The solutions of a nested plan, end to end. Repeats are dropped each time that they have doubled.
pub(super) struct Solutions {
    pub cells: Vec<Id>,
    width: usize,
    tidy_at: usize,
}

impl Solutions {
    pub fn new(width: usize) -> Self {
        Self { cells: Vec::new(), width, tidy_at: 1 << 22 }
    }

    /// To be called after adding to `cells`.
    pub fn grown(&mut self, cx: &Context<'_>) -> Flow {
        if self.cells.len() >= self.tidy_at {
            sort_distinct(&mut self.cells, self.width);
            self.tidy_at = self.tidy_at.max(2 * self.cells.len());
        }
        cx.check(size_of_val(&self.cells[..]))
    }

    pub fn into_sorted(mut self) -> Vec<Id> {
        sort_distinct(&mut self.cells, self.width);
        self.cells
    }
}

/// Takes from the front of sorted rows those whose first cell is `tag`.
pub(super) fn take_group<'a>(cells: &mut &'a [Id], width: usize, tag: usize) -> &'a [Id] {
    let rows = cells.chunks_exact(width).take_while(|row| row[0] as usize == tag).count();
    let (group, rest) = cells.split_at(rows * width);
    *cells = rest;
    group
}
