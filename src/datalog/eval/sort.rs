//! The operator that gathers rows to group them and to drop their repeats.

use super::Flow;
use super::block::{BLOCK_ROWS, Block};
use super::context::Context;
use super::pipeline::{Next, Operator};
use crate::datalog::interner::Id;
use crate::datalog::rule::{Term, Var};
use crate::datalog::storage::sort_distinct;

/// Sorting in batches bounds the memory. Downstream copes with each batch starting over.
const BATCH_CELLS: usize = 1 << 24;

/// Rows that are grouped already repeat only within their group, so a batch that fits in cache is enough.
const NEARLY_SORTED_BATCH_CELLS: usize = 1 << 16;

pub(super) struct Sort {
    vars: Vec<Var>,
    batch: usize,
    cells: Vec<Id>,
    /// Whether any row has come, which `cells` cannot say if there are no variables.
    pending: bool,
    block: Block,
}

impl Sort {
    pub fn new(vars: Vec<Var>, nearly: bool) -> Self {
        let batch = if nearly { NEARLY_SORTED_BATCH_CELLS } else { BATCH_CELLS };
        Self { vars, batch, cells: Vec::new(), pending: false, block: Block::default() }
    }
}

impl Operator for Sort {
    fn push(&mut self, cx: &mut Context<'_>, block: &Block, next: &mut Next<'_>) -> Flow {
        self.pending = true;
        block.append_rows(self.vars.iter().map(|&var| Term::Var(var)), &mut self.cells);
        if self.cells.len() >= self.batch { self.finish(cx, next) } else { Ok(()) }
    }

    fn finish(&mut self, cx: &mut Context<'_>, next: &mut Next<'_>) -> Flow {
        let width = self.vars.len();
        if !std::mem::take(&mut self.pending) {
            return Ok(());
        } else if width == 0 {
            return next.push(cx, &Block::UNIT);
        }
        sort_distinct(&mut self.cells, width);
        for cells in self.cells.chunks(BLOCK_ROWS * width) {
            self.block.len = cells.len() / width;
            self.block.fill_from_rows(&self.vars, cells);
            next.push(cx, &self.block)?;
        }
        self.reset();
        Ok(())
    }

    fn reset(&mut self) {
        self.cells.clear();
        self.cells.shrink_to(2 * NEARLY_SORTED_BATCH_CELLS);
        self.pending = false;
    }
}
