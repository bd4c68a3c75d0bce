//! Semi-naive evaluation of one stratum.

use std::sync::Arc;

use super::block::Block;
use super::budget::Limit;
use super::context::Context;
use super::lanes::Lanes;
use super::pipeline::Pipeline;
use super::{Flow, Stop};
use crate::datalog::database::Table;
use crate::datalog::interner::Id;
use crate::datalog::plan::{Derivation, Goal, Setting, Source, Stratum};
use crate::datalog::program::Type;
use crate::datalog::rule::{Conjunction, Literal, Term, vars_of};
use crate::datalog::storage::{Collector, Relation, Run, Version};

/// A variant that has run this often is planned again, with care.
const HASTY_RUNS: usize = 16;

/// One semi-naive variant of a rule.
struct Variant {
    derivation: Arc<Derivation>,
    delta: Option<Table>,
    body: Conjunction<Source>,
    /// The growing relations that the body joins.
    joined: Vec<(Table, Version)>,
    /// The best order depends on the sizes of those, so there is a plan for each order of magnitude.
    plans: Vec<((u32, u32), Runner)>,
    runs: usize,
}

enum Runner {
    Alone(Pipeline),
    Shared(Lanes),
}

pub(super) struct Fixpoint {
    tables: Vec<Table>,
    variants: Vec<Variant>,
    on_demand: bool,
    /// It is recursive and computes values, so it might never end.
    may_diverge: bool,
}

impl Fixpoint {
    /// Creates the stratum's tables.
    pub fn new(cx: &mut Context<'_>, stratum: Stratum, on_demand: bool) -> Self {
        stratum.tables.iter().for_each(|&(table, width)| cx.database.create(table.node, width));
        let tables: Vec<Table> = stratum.tables.iter().map(|&(table, _)| table).collect();
        // A demand's first table takes keys from outside, so reading it is no recursion.
        let recursive = |variant: &Variant| variant.delta.is_some_and(|delta| !on_demand || delta != tables[0]);
        let computes = |literal: &Literal<Source>| match literal {
            Literal::Compare(comparison) => comparison.computes(),
            other => matches!(other, Literal::Aggregate { .. }),
        };
        let variants = stratum.derivations.into_iter().map(Arc::new).flat_map(|derivation| {
            derivation.variants().into_iter().map(move |(delta, body)| {
                let joined = body.iter().filter_map(|literal| match literal {
                    Literal::Atom(atom) if let Source::Local(table, version) = atom.source => Some((table, version)),
                    _ => None,
                });
                Variant {
                    derivation: Arc::clone(&derivation),
                    delta,
                    joined: joined.collect(),
                    body,
                    plans: Vec::new(),
                    runs: 0,
                }
            })
        });
        let variants: Vec<Variant> = variants.collect();
        let may_diverge = variants.iter().any(|variant| recursive(variant) && variant.body.iter().any(computes));
        Self { tables, variants, on_demand, may_diverge }
    }

    /// The bytes of the longest statement that it runs.
    pub fn longest_text(&self) -> usize {
        self.variants.iter().map(|variant| variant.derivation.rule.origin.place.0.range().len()).max().unwrap_or(0)
    }

    /// Runs until no table grows. A demand can be run again after more keys are inserted.
    pub fn run(&mut self, cx: &mut Context<'_>) -> Flow {
        let mut collector = cx.collectors.pop().unwrap_or_default();
        for round in 0.. {
            for variant in self.variants.iter_mut().filter(|variant| variant.delta.is_some() == (round > 0)) {
                let flow = match variant.size_class(cx) {
                    None => continue,
                    Some(_) if self.may_diverge && round > cx.budget.rounds => Err(Stop::Exceeded(Limit::Rounds)),
                    Some(class) => cx.metered(&Arc::clone(&variant.derivation.rule.origin), |cx| {
                        variant.run(cx, class, &mut collector, self.on_demand, self.may_diverge)
                    }),
                };
                flow.map_err(|stop| cx.explain(stop, &variant.derivation.rule.origin))?;
            }
            let advance = |grew, &table| cx.database.update(table, Relation::advance) || grew;
            if !self.tables.iter().fold(false, advance) {
                break;
            }
        }
        cx.collectors.push(collector);
        Ok(())
    }
}

impl Variant {
    /// The magnitudes of the delta and of the other growing relations, or nothing if one is empty.
    fn size_class(&self, cx: &Context<'_>) -> Option<(u32, u32)> {
        self.joined.iter().try_fold((0, 0), |(delta, others), &(table, version)| {
            // All sizes below 16 are one class.
            let magnitude = (cx.database.get(table).len(version).checked_ilog2()? / 2).max(1);
            Some(if version == Version::Recent {
                (magnitude, others)
            } else {
                (delta, others * 17 % 65_521 + magnitude)
            })
        })
    }

    /// Whether a user would know the rule in it, and so wants to see its plans.
    fn is_written(&self, on_demand: bool) -> bool {
        let place = self.derivation.rule.origin.place.0;
        let is_made = matches!(&self.body[..], [Literal::Atom(atom)] if atom.place.0 == place && self.delta.is_some());
        self.derivation.node.is_some() || !(on_demand || is_made)
    }

    fn goal(&self, on_demand: bool) -> Goal {
        let rule = &self.derivation.rule;
        Goal {
            body: self.body.clone(),
            inputs: Vec::new(),
            outputs: vars_of(&rule.head).collect(),
            group: rule.head[0].var().filter(|_| rule.head.len() > 1),
            rows: 1.0,
            setting: Setting {
                on_demand,
                repeated: self.delta.is_some(),
                hasty: self.runs < HASTY_RUNS,
                spare_vars: rule.vars,
            },
        }
    }

    fn run(
        &mut self,
        cx: &mut Context<'_>,
        class: (u32, u32),
        collector: &mut Collector,
        on_demand: bool,
        count_repeats: bool,
    ) -> Flow {
        self.runs += 1;
        if self.runs == HASTY_RUNS {
            self.plans.clear();
        }
        let at = match self.plans.iter().rposition(|(other, _)| *other == class) {
            Some(at) => at,
            None => {
                let plan = cx.steps(&self.goal(on_demand))?;
                if let Some(meter) = cx.meter.as_mut().filter(|_| self.is_written(on_demand)) {
                    meter.reading(&self.derivation.rule.origin).plans.push(plan.clone());
                }
                let first = self.derivation.rule.head[0].var().filter(|_| !count_repeats);
                let lanes = first.and_then(|var| Lanes::new(&plan, var, self.delta.is_some(), cx.database));
                self.plans.push((class, lanes.map_or_else(|| Runner::Alone(Pipeline::new(plan)), Runner::Shared)));
                self.plans.len() - 1
            }
        };
        let (derivation, ids) = (&*self.derivation, cx.calculator.values.len());
        // The steps and places of a walk are no rows of a rule, and are no more than those that they lead to.
        let counts = on_demand || derivation.node.is_some() || derivation.target.slot == 0;
        match &mut self.plans[at].1 {
            Runner::Alone(pipeline) => collect(cx, derivation, pipeline, collector, 0, |cx, collector, rows| {
                cx.spend(if count_repeats { rows } else { 0 })?;
                collector.take_runs().try_for_each(|run| store(cx, derivation, run, counts && !count_repeats))
            }),
            Runner::Shared(lanes) => {
                let runs = lanes.run(cx, derivation.target, |cx, pipeline, collector| {
                    collect(cx, derivation, pipeline, collector, ids, |_, _, _| Ok(()))
                });
                if let Err(Stop::Suspected(_)) = runs {
                    self.plans[at].1 = Runner::Alone(cx.plan(&self.goal(on_demand))?);
                    return self.run(cx, class, collector, on_demand, count_repeats);
                }
                runs?.into_iter().try_for_each(|run| store(cx, derivation, run, counts))
            }
        }
    }
}

/// Runs `pipeline` into `collector`, and tells `took` of the rows of each block and at the end. `ids` is the number
/// of values, where `cx` does not have them.
fn collect(
    cx: &mut Context<'_>,
    derivation: &Derivation,
    pipeline: &mut Pipeline,
    collector: &mut Collector,
    ids: usize,
    took: impl Fn(&mut Context<'_>, &mut Collector, usize) -> Flow,
) -> Flow {
    let head = &derivation.rule.head[..];
    let mut constants: Vec<Vec<Id>> = Vec::new();
    collector.start(head.len(), cx.database.get(derivation.target).primary());
    pipeline.run(cx, &Block::UNIT, &mut |cx, block| {
        for (index, id) in head.iter().enumerate().filter_map(|(index, term)| Some((index, term.constant()?))) {
            constants.resize_with(head.len(), Vec::new);
            constants[index].resize(block.len, id);
        }
        let column = |index: usize| match head[index] {
            Term::Var(var) => block.column(var),
            Term::Const(_) => &constants[index][..],
        };
        collector.push(block.len, column, ids.max(cx.calculator.values.len()));
        cx.check(collector.bytes())?;
        took(cx, collector, block.len)
    })?;
    collector.finish();
    took(cx, collector, 0)
}

/// Holds new rows to their predicate's declaration, and makes them pending.
pub(super) fn store(cx: &mut Context<'_>, derivation: &Derivation, run: Run, count: bool) -> Flow {
    if let Some(node) = derivation.node.map(|node| cx.graph.node(node)) {
        let values = &cx.calculator.values;
        for (index, &column) in node.columns.iter().enumerate() {
            let kind = node.predicate.kind(column);
            let mut cells = run.cells().iter().skip(index).step_by(run.width());
            if kind != Type::Any
                && let Some(&id) = cells.find(|&&id| values.kind(id) != kind)
            {
                let span = derivation.rule.origin.place.0;
                return Err(node.predicate.contradiction(column, &values.describe(values.get(id)), span).into());
            }
        }
    }
    if let (Some(node), Some((stratum, ages))) = (derivation.node, &mut cx.trace)
        && cx.graph.node(node).stratum == *stratum
    {
        ages.record(node, &run);
    }
    if count {
        cx.spend(run.len())?;
    }
    cx.database.update(derivation.target, |relation| relation.insert(run));
    Ok(())
}
