//! Lets a nested plan run once for each distinct binding of its inputs, for many bindings at a time.

use super::Flow;
use super::block::{BLOCK_ROWS, Block};
use super::context::Context;
use super::pipeline::{Pipeline, Sink};
use crate::datalog::interner::Id;
use crate::datalog::rule::{Term, Var};
use crate::datalog::storage::{KeyTable, sort_distinct};

/// Beyond this many bindings, a memo of results starts afresh.
const MAX_REMEMBERED: usize = 1 << 18;

/// Beyond this many, it no longer fits in cache, and must have saved this many steps for each to be kept.
const CACHED: usize = 1 << 12;
const STEPS_WORTH_A_MISS: u64 = 8;

/// Numbers the distinct bindings of some variables, and knows which have been solved for.
pub(super) struct Memo {
    vars: Vec<Var>,
    keys: KeyTable,
    solved: usize,
    /// How many rows were numbered, and how many bindings it took to solve for the distinct ones.
    asked: usize,
    work: u64,
    cells: Vec<Id>,
    seeds: Block,
}

impl Memo {
    pub fn new(vars: Vec<Var>) -> Self {
        Self {
            keys: KeyTable::new(vars.len()),
            vars,
            solved: 0,
            asked: 0,
            work: 0,
            cells: Vec::new(),
            seeds: Block::default(),
        }
    }

    pub fn len(&self) -> usize {
        self.keys.len()
    }

    pub fn get(&self, number: u32) -> &[Id] {
        self.keys.get(number)
    }

    pub fn clear(&mut self) {
        self.keys.clear();
        (self.solved, self.asked, self.work) = (0, 0, 0);
    }

    /// Whether solving again would cost less than remembering: the bindings seldom repeat, and each is little work.
    pub fn is_burden(&self) -> bool {
        let len = self.len();
        len > MAX_REMEMBERED || (len > CACHED && self.asked < 2 * len && self.work < STEPS_WORTH_A_MISS * len as u64)
    }

    /// The number of the binding in each row.
    pub fn numbers(&mut self, block: &Block) -> Vec<u32> {
        let width = self.vars.len();
        self.asked += block.len;
        self.cells.clear();
        block.append_rows(self.vars.iter().map(|&var| Term::Var(var)), &mut self.cells);
        let mut last: Option<(&[Id], u32)> = None;
        let number = |row: usize| {
            let key = &self.cells[row * width..][..width];
            let same = last.filter(|(other, _)| other.iter().zip(key).all(|(a, b)| a == b));
            last.insert((key, same.map_or_else(|| self.keys.intern(key), |(_, number)| number))).1
        };
        (0..block.len).map(number).collect()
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
            let before = *cx.bindings;
            plans.iter_mut().try_for_each(|plan| plan.run_nested(cx, &self.seeds, sink))?;
            self.work += *cx.bindings - before;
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
