//! Gives back the values that only past queries brought, so that asking about ever new names takes bounded memory.
//!
//! Kept results may hold such values, so they all go too. That is put off until the values outweigh those results,
//! or until the two leave the next query less than half of its budget.

use super::Engine;
use crate::datalog::interner::Interner;

/// Fewer bytes are not worth a sweep.
const LEAST_SWEPT: usize = 2 << 20;

/// One query counts for no more bytes than this. If it computes many values, its results are worth keeping.
const MOST_COUNTED: usize = 16 << 10;

#[derive(Default)]
pub(super) struct Leftovers {
    /// The number and the bytes of the values that a fact, a rule or a prepared query may hold. Without it, all may.
    floor: Option<(usize, usize)>,
    /// The bytes that queries have added above the floor, and those of all values before the running one.
    counted: usize,
    before: usize,
}

impl Leftovers {
    /// Whatever gives an id to something that outlives a query must call this.
    pub fn keep_all(&mut self) {
        *self = Self::default();
    }

    pub fn start(&mut self, values: &Interner) {
        self.before = values.bytes();
        self.floor.get_or_insert((values.len(), self.before));
    }
}

impl Engine {
    /// Follows each query.
    pub(super) fn sweep(&mut self) {
        let Self { leftovers, calculator, evaluator, graph, .. } = self;
        let Some((len, bytes)) = leftovers.floor.filter(|_| evaluator.meter.is_none()) else { return };
        leftovers.counted += calculator.values.bytes().saturating_sub(leftovers.before).min(MOST_COUNTED);
        let least = LEAST_SWEPT.min(evaluator.budget.memory / 8);
        let (values, results) = (calculator.values.bytes(), evaluator.database.bytes());
        let is_crowded = values > bytes + least && values + results > evaluator.budget.memory / 2;
        if is_crowded || leftovers.counted > least.max(results).max(bytes / 4) {
            evaluator.drop_results(graph);
            calculator.values.truncate(len);
            *leftovers = Leftovers::default();
        }
    }
}
