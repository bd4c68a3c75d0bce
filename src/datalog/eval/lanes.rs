//! Runs one rule on several cores, each of which derives the rows of its own share of the head's first column.
//!
//! Only a plan of joins, sorts and plain comparisons over stored tables can be shared: it makes no value and asks for no
//! other node, so a lane needs nothing but a snapshot of those tables. All lanes do the steps before the first column
//! is bound, which the planner keeps few.

use rayon::prelude::{IntoParallelRefMutIterator, ParallelIterator};

use super::Flow;
use super::block::{Block, Output};
use super::context::Context;
use super::pipeline::{Next, Operator, Pipeline};
use crate::datalog::database::{Database, Table};
use crate::datalog::plan::{Action, Lookup, Plan, Source, Step};
use crate::datalog::rule::Var;
use crate::datalog::storage::{Collector, Run, Version};

/// With more lanes than this, the steps that they all do would take most of the time.
const MAX_LANES: usize = 4;

/// A rule that starts from fewer rows than this is done before another core could take it up.
const MIN_ROWS: usize = 1 << 11;

/// Neighbouring ids share a lane, so that its reads of sorted rows stay in sequence.
const STRIPE: u32 = 64;

pub(super) struct Lanes {
    lanes: Vec<(Pipeline, Collector)>,
    /// The tables that the plan reads, each with the order of its columns. It starts by scanning the first.
    reads: Vec<(Table, Version, Vec<usize>)>,
}

fn stored(Lookup { source, order, .. }: &Lookup, database: &Database) -> Option<(Table, Version, Vec<usize>)> {
    match *source {
        Source::Local(table, version) => Some((table, version, order.clone())),
        Source::Node(node) => database.is_complete(node).then(|| (Table::whole(node), Version::All, order.clone())),
    }
}

impl Lanes {
    /// Nothing if `plan` cannot be shared out by `var`, or if that would not pay.
    pub fn new(plan: &Plan, var: Var, repeated: bool, database: &Database) -> Option<Self> {
        // A search may find few rows in a large table, and sharing those in round after round would add up.
        if repeated && !matches!(&plan.first()?.action, Action::Join { lookup, .. } if lookup.key.is_empty()) {
            return None;
        }
        let mut reads = Vec::new();
        for Step { action, .. } in plan {
            match action {
                Action::Join { lookup, also, .. } => {
                    [lookup]
                        .into_iter()
                        .chain(also)
                        .try_for_each(|lookup| stored(lookup, database).map(|read| reads.push(read)))?;
                }
                Action::Exists { lookup, .. } => reads.push(stored(lookup, database)?),
                Action::Test(test) if test.plain_sides().is_some() => {}
                Action::Sort { .. } => {}
                _ => return None,
            }
        }
        let &(first, version, _) = reads.first()?;
        let count = Some(database.get(first).len(version))
            .filter(|&rows| rows >= MIN_ROWS)
            .map(|_| rayon::current_num_threads());
        let count = count.filter(|&threads| threads > 1)?.min(MAX_LANES) as u32;
        let (at, live) = plan.iter().enumerate().find_map(|(at, step)| match &step.action {
            Action::Join { binds, .. } if binds.contains(&var) => Some((at, [&step.keep[..], binds].concat())),
            _ => None,
        })?;
        let lane = |lane| {
            // A lane cannot tell whether a failed comparison is an error, and so gives up.
            let mut pipeline = Pipeline::new(plan.iter().map(|step| Step { rest: None, ..step.clone() }).collect());
            pipeline
                .insert(at + 1, Box::new(Share { var, lane, count, output: Output::new(live.clone(), Vec::new()) }));
            (pipeline, Collector::default())
        };
        Some(Self { lanes: (0..count).map(lane).collect(), reads })
    }

    /// Has each lane `derive` its runs, into a table of which it is given the known rows.
    pub fn run(
        &mut self,
        cx: &mut Context<'_>,
        target: Table,
        derive: impl Fn(&mut Context<'_>, &mut Pipeline, &mut Collector) -> Flow + Sync,
    ) -> Flow<Vec<Run>> {
        for (table, version, order) in &self.reads {
            cx.database.update(*table, |relation| relation.read(order, *version, &mut Vec::new()));
        }
        let tables: Vec<Table> = self.reads.iter().map(|&(table, ..)| table).chain([target]).collect();
        let fork = cx.fork(&tables, self.lanes.len());
        let work =
            self.lanes.par_iter_mut().map(|(pipeline, collector)| fork.run(|cx| derive(cx, pipeline, collector)));
        *cx.bindings += work.sum::<Flow<u64>>()?;
        Ok(self.lanes.iter_mut().flat_map(|(_, collector)| collector.take_runs()).collect())
    }
}

/// Keeps the rows of one lane.
struct Share {
    var: Var,
    lane: u32,
    count: u32,
    output: Output,
}

impl Operator for Share {
    fn push(&mut self, cx: &mut Context<'_>, block: &Block, next: &mut Next<'_>) -> Flow {
        let mut start = 0;
        for stripe in block.column(self.var).chunk_by(|a, b| a / STRIPE == b / STRIPE) {
            if stripe[0] / STRIPE % self.count == self.lane {
                self.output.select_all(start..start + stripe.len());
            }
            start += stripe.len();
        }
        self.output.flush(cx, block, next)
    }

    fn reset(&mut self) {
        self.output.clear();
    }
}
