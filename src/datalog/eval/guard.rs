//! Decides whether a failed expression is an error.
//!
//! In `n(X), nonzero(X), Y = 10 / X` the planner may divide before it looks at `nonzero`. Since order never matters,
//! a failure counts only if the rest of the body has a solution for that row. This costs nothing until one occurs.

use super::block::Block;
use super::context::Context;
use super::pipeline::{Deferred, Next, Operator};
use super::{Flow, Stop};
use crate::datalog::plan::Goal;

pub(super) struct Guard {
    inner: Box<dyn Operator>,
    rest: Deferred,
}

impl Guard {
    pub fn new(inner: Box<dyn Operator>, rest: Goal) -> Self {
        Self { inner, rest: Deferred::new(rest) }
    }

    /// Rows that were passed on before the failure are passed on again, which a set does not notice.
    fn retry_each_row(&mut self, cx: &mut Context<'_>, block: &Block, next: &mut Next<'_>) -> Flow {
        let mut single = Block::default();
        self.inner.reset();
        for row in 0..block.len as u32 {
            single.gather(block, &self.rest.goal.inputs, &[row]);
            let failure = match self.inner.push(cx, &single, next) {
                Err(Stop::Suspected(failure)) => failure,
                flow => {
                    flow?;
                    continue;
                }
            };
            self.inner.reset();
            self.rest.get(cx)?.run(cx, &single, &mut |_, _| Err(Stop::Failed(failure.clone())))?;
        }
        Ok(())
    }
}

impl Operator for Guard {
    fn push(&mut self, cx: &mut Context<'_>, block: &Block, next: &mut Next<'_>) -> Flow {
        match self.inner.push(cx, block, next) {
            Err(Stop::Suspected(_)) => self.retry_each_row(cx, block, next),
            flow => flow,
        }
    }

    fn reset(&mut self) {
        self.inner.reset();
        self.rest.reset();
    }
}
