//! Records, on request, what each rule costs and how it is planned.

use std::sync::Arc;
use std::time::{Duration, Instant};

use indexmap::IndexMap;

use super::Flow;
use super::context::Context;
use crate::datalog::plan::Plan;
use crate::datalog::rule::Origin;
use crate::source::Span;

/// What was spent, less what lower rules spent meanwhile.
#[derive(Clone, Copy, Default)]
pub(crate) struct Spent {
    pub time: Duration,
    pub rows: u64,
    pub bindings: u64,
}

impl Spent {
    fn add(&mut self, Spent { time, rows, bindings }: Spent) {
        *self = Spent { time: self.time + time, rows: self.rows + rows, bindings: self.bindings + bindings };
    }

    fn less(self, Spent { time, rows, bindings }: Spent) -> Spent {
        Spent { time: self.time.saturating_sub(time), rows: self.rows - rows, bindings: self.bindings - bindings }
    }
}

pub(crate) struct Reading {
    pub origin: Arc<Origin>,
    pub spent: Spent,
    pub plans: Vec<Plan>,
    /// Its plans found the steps of a walk.
    pub walks: bool,
}

#[derive(Default)]
pub(crate) struct Meter {
    /// By the place of the rule as written.
    pub readings: IndexMap<Span, Reading>,
    total: Spent,
}

impl Meter {
    pub(super) fn reading(&mut self, origin: &Arc<Origin>) -> &mut Reading {
        let new = || Reading { origin: Arc::clone(origin), spent: Spent::default(), plans: Vec::new(), walks: false };
        self.readings.entry(origin.place.0).or_insert_with(new)
    }
}

impl Context<'_> {
    /// Does one run of the rule at `origin`, and charges it to that rule if there is a meter.
    #[inline]
    pub fn metered(&mut self, origin: &Arc<Origin>, run: impl FnOnce(&mut Self) -> Flow) -> Flow {
        let Some(charged) = self.meter.as_ref().map(|meter| meter.total) else { return run(self) };
        let (start, rows, bindings) = (Instant::now(), self.tuples, *self.bindings);
        let flow = run(self);
        let all = Spent { time: start.elapsed(), rows: self.tuples - rows, bindings: *self.bindings - bindings };
        if let Some(meter) = self.meter {
            let own = all.less(meter.total.less(charged));
            meter.total.add(own);
            meter.reading(origin).spent.add(own);
        }
        flow
    }
}
