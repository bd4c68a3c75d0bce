//! The operators for comparisons, assignments and set membership.

use super::block::{Block, Output};
use super::context::Context;
use super::pipeline::{Next, Operator};
use super::{Flow, Stop};
use crate::datalog::rule::{Comparison, Expr, Place};

pub(super) enum Compute {
    Test(Comparison, Output),
    Assign(Expr, Place, Output),
    Members(Expr, Place, Output),
}

impl Compute {
    fn output(&mut self) -> &mut Output {
        let (Compute::Test(_, output) | Compute::Assign(.., output) | Compute::Members(.., output)) = self;
        output
    }
}

impl Operator for Compute {
    fn push(&mut self, cx: &mut Context<'_>, block: &Block, next: &mut Next<'_>) -> Flow {
        if let Compute::Test(test, output) = self
            && let Some(sides) = test.plain_sides()
        {
            let values = cx.lent.unwrap_or(&cx.calculator.values);
            let sides = sides.each_ref().map(|term| block.values(term));
            for row in 0..block.len {
                let holds = test.holds_for(sides.map(|ids| ids[row.min(ids.len() - 1)]), values);
                if holds.map_err(|failure| Stop::suspected(failure, test.place))? {
                    output.select(row);
                }
            }
            return output.flush(cx, block, next);
        }
        for row in 0..block.len {
            let values = |var| block.column(var)[row];
            match self {
                Compute::Test(comparison, output) => {
                    let holds = cx.calculator.holds(comparison, &values);
                    if holds.map_err(|failure| Stop::suspected(failure, comparison.place))? {
                        output.select(row);
                    }
                }
                Compute::Assign(expr, place, output) => {
                    let value = cx.calculator.value(expr, &values);
                    output.push(row, &[value.map_err(|failure| Stop::suspected(failure, *place))?]);
                    // One block of long texts can be many times the budget.
                    cx.check(0)?;
                }
                Compute::Members(expr, place, output) => {
                    let members = cx.calculator.members(expr, &values);
                    let members = members.map_err(|failure| Stop::suspected(failure, *place))?;
                    output.push_rows(row, members, members.len(), 1, 0);
                    output.flush_if_full(cx, block, next)?;
                }
            }
        }
        self.output().flush(cx, block, next)
    }

    fn reset(&mut self) {
        self.output().clear();
    }
}
