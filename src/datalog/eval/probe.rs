//! Solves parts of rules for given values, which is all that an explanation needs of the evaluator.

use std::ops::ControlFlow;

use hashbrown::HashMap;
use indexmap::IndexMap;

use super::block::Block;
use super::context::Context;
use super::fixpoint::Fixpoint;
use super::pipeline::Pipeline;
use super::{Flow, Stop};
use crate::datalog::database::Database;
use crate::datalog::graph::NodeId;
use crate::datalog::interner::{Id, Interner};
use crate::datalog::plan::{Goal, Setting, Stratum, from_below};
use crate::datalog::rule::{Literal, Rule, Var};
use crate::datalog::storage::Run;
use crate::diagnostic::Diagnostic;

/// The value of each variable of a rule that has one so far.
pub(crate) type Binding = Vec<Option<Id>>;

/// A planned conjunction, for bindings that all have values for the same variables.
pub(crate) struct Probe {
    pipeline: Pipeline,
    inputs: Vec<Var>,
    outputs: Vec<Var>,
}

/// The order in which the rows of a recursion were first derived. Each row follows from rows that are older.
#[derive(Default)]
pub(crate) struct Ages {
    rows: HashMap<NodeId, IndexMap<Box<[Id]>, usize>>,
    clock: usize,
}

impl Ages {
    /// A number from 1 that is higher for later rows.
    pub fn of(&self, node: NodeId, row: &[Id]) -> Option<usize> {
        self.rows.get(&node)?.get(row).copied()
    }

    /// The rows of `node` that are older than `age`, youngest first.
    pub fn before(&self, node: NodeId, age: usize) -> impl Iterator<Item = &[Id]> {
        let older = self.rows.get(&node).map(|rows| &rows[..rows.partition_point(|_, &own| own < age)]);
        older.into_iter().flat_map(|rows| rows.keys().rev()).map(|row| &**row)
    }

    pub(super) fn record(&mut self, node: NodeId, run: &Run) {
        self.clock += 1;
        let rows = self.rows.entry(node).or_default();
        run.cells().chunks_exact(run.width()).for_each(|row| _ = rows.entry(row.into()).or_insert(self.clock));
    }
}

pub(crate) struct Prober<'a, 'cx>(pub(super) &'a mut Context<'cx>);

impl Prober<'_, '_> {
    pub fn values(&self) -> &Interner {
        &self.0.calculator.values
    }

    pub fn database(&self) -> &Database {
        self.0.database
    }

    /// Plans `body`, a part of `rule`, to find those of `wanted` that `binding` lacks. A plan that is
    /// `repeated` is worth new indexes.
    pub fn plan(
        &mut self,
        rule: &Rule<NodeId>,
        body: &[Literal<NodeId>],
        binding: &Binding,
        wanted: impl Iterator<Item = Var>,
        repeated: bool,
    ) -> Result<Probe, Diagnostic> {
        let inputs: Vec<Var> = (0..rule.vars).filter(|&var| binding[var].is_some()).map(Var).collect();
        let outputs: Vec<Var> = wanted.filter(|var| binding[var.0].is_none()).collect();
        let setting = Setting { on_demand: true, repeated, hasty: false, spare_vars: rule.vars };
        let body = from_below(body);
        let goal = Goal { body, inputs: inputs.clone(), outputs: outputs.clone(), group: None, rows: 1.0, setting };
        let pipeline = self.0.plan(&goal);
        Ok(Probe { pipeline: self.conclude(pipeline, rule)?, inputs, outputs })
    }

    /// Shows `visit` each solution that extends `binding`, until it has had enough. Solutions may repeat.
    pub fn solve(
        &mut self,
        rule: &Rule<NodeId>,
        probe: &mut Probe,
        binding: &Binding,
        mut visit: impl FnMut(&Binding) -> ControlFlow<()>,
    ) -> Result<(), Diagnostic> {
        let (mut start, mut solution) = (Block::UNIT, binding.clone());
        probe.inputs.iter().for_each(|&var| start.fill(var, binding[var.0].into_iter()));
        let flow = probe.pipeline.run(self.0, &start, &mut |_, block| {
            (0..block.len).try_for_each(|row| {
                probe.outputs.iter().for_each(|&var| solution[var.0] = Some(block.column(var)[row]));
                if visit(&solution).is_break() { Err(Stop::Enough) } else { Ok(()) }
            })
        });
        match flow.inspect_err(|_| probe.pipeline.reset()) {
            Err(Stop::Enough) => Ok(()),
            flow => self.conclude(flow, rule),
        }
    }

    /// Derives `rows` of a recursive `node` afresh, and adds to `ages` all that this takes.
    pub fn retrace(&mut self, node: NodeId, rows: Vec<Id>, ages: &mut Ages) -> Result<(), Diagnostic> {
        let (graph, cx) = (self.0.graph, &mut *self.0);
        cx.trace = Some((graph.node(node).stratum, std::mem::take(ages)));
        let (keys, width) = (cx.database.next_table(graph.scratch()), graph.node(node).columns.len());
        let flow = match Stratum::demanded(graph, node, keys, &(0..width).collect::<Vec<_>>(), true) {
            Some(stratum) => {
                let mut fixpoint = Fixpoint::new(cx, stratum, true);
                cx.database.update(keys, |relation| relation.insert(Run::from_unsorted(rows, width)));
                fixpoint.run(cx)
            }
            None => {
                cx.forget_stratum(node);
                cx.complete(node).map(drop)
            }
        };
        cx.database.forget(graph.scratch());
        *ages = cx.trace.take().unwrap_or_default().1;
        flow.map_err(Stop::into_diagnostic)
    }

    fn conclude<T>(&self, flow: Flow<T>, rule: &Rule<NodeId>) -> Result<T, Diagnostic> {
        flow.map_err(|stop| self.0.explain(stop, &rule.origin).into_diagnostic())
    }
}
