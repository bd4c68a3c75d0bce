//! A plan made runnable: a chain of operators, each of which pushes its blocks into the next.

use super::aggregate::{Absent, Aggregate};
use super::between::Between;
use super::block::{Block, Output};
use super::compute::Compute;
use super::containment::Contain;
use super::context::Context;
use super::fused::{Pair, Witness};
use super::guard::Guard;
use super::join::{Exists, Join};
use super::sort::Sort;
use super::{Flow, Stop};
use crate::datalog::plan::{Action, Goal, Plan, Step};

pub(super) type Sink<'a> = dyn FnMut(&mut Context<'_>, &Block) -> Flow + 'a;

pub(super) trait Operator: Send {
    fn push(&mut self, cx: &mut Context<'_>, block: &Block, next: &mut Next<'_>) -> Flow;

    /// Passes on whatever was held back. More blocks may follow.
    fn finish(&mut self, _: &mut Context<'_>, _: &mut Next<'_>) -> Flow {
        Ok(())
    }

    /// Drops all state, which a failure may have left half made.
    fn reset(&mut self);
}

/// Everything downstream of an operator.
pub(super) struct Next<'a> {
    operators: &'a mut [Box<dyn Operator>],
    pub sink: &'a mut Sink<'a>,
}

impl Next<'_> {
    pub fn push(&mut self, cx: &mut Context<'_>, block: &Block) -> Flow {
        cx.check(0)?;
        *cx.bindings += block.len as u64;
        match self.operators.split_first_mut() {
            Some((operator, operators)) => operator.push(cx, block, &mut Next { operators, sink: self.sink }),
            None => (self.sink)(cx, block),
        }
    }
}

pub(super) struct Pipeline(Vec<Box<dyn Operator>>);

impl Pipeline {
    pub fn new(plan: Plan) -> Self {
        Self(plan.into_iter().map(operator).collect())
    }

    pub fn insert(&mut self, at: usize, operator: Box<dyn Operator>) {
        self.0.insert(at, operator);
    }

    pub fn push(&mut self, cx: &mut Context<'_>, block: &Block, sink: &mut Sink<'_>) -> Flow {
        Next { operators: &mut self.0, sink }.push(cx, block)
    }

    pub fn finish(&mut self, cx: &mut Context<'_>, sink: &mut Sink<'_>) -> Flow {
        let mut rest = &mut self.0[..];
        while let Some((operator, operators)) = rest.split_first_mut() {
            operator.finish(cx, &mut Next { operators, sink })?;
            rest = operators;
        }
        Ok(())
    }

    /// Gives `sink` every solution for `block`.
    pub fn run(&mut self, cx: &mut Context<'_>, block: &Block, sink: &mut Sink<'_>) -> Flow {
        self.push(cx, block, sink)?;
        self.finish(cx, sink)
    }

    /// Runs the plan of a nested form. What fails within it is only suspected by the body around it.
    pub fn run_nested(&mut self, cx: &mut Context<'_>, block: &Block, sink: &mut Sink<'_>) -> Flow {
        self.run(cx, block, sink).map_err(|stop| match stop {
            Stop::Failed(failure) => Stop::Suspected(failure),
            other => other,
        })
    }

    pub fn reset(&mut self) {
        self.0.iter_mut().for_each(|operator| operator.reset());
    }
}

/// A goal that is seldom needed, and so is planned when its first row arrives.
pub(super) struct Deferred {
    pub goal: Goal,
    pub pipeline: Option<Pipeline>,
}

impl Deferred {
    pub fn new(goal: Goal) -> Self {
        Self { goal, pipeline: None }
    }

    pub fn get(&mut self, cx: &mut Context<'_>) -> Flow<&mut Pipeline> {
        Ok(match &mut self.pipeline {
            Some(pipeline) => pipeline,
            empty => empty.insert(cx.plan(&self.goal)?),
        })
    }

    pub fn reset(&mut self) {
        self.pipeline.iter_mut().for_each(Pipeline::reset);
    }
}

fn operator(Step { action, keep, rest }: Step) -> Box<dyn Operator> {
    let output = |binds: &[_]| Output::new(keep.clone(), binds.to_vec());
    let operator: Box<dyn Operator> = match action {
        Action::Join { lookup, binds, also } => Box::new(Join::new(lookup, also, output(&binds))),
        Action::Exists { lookup, wanted } => Box::new(Exists::new(lookup, wanted, output(&[]))),
        Action::Witness { lookup, binds, test } => Box::new(Witness::new(lookup, binds, test, output(&[]))),
        Action::Pair { lookup, binds, own, other } => {
            let output = output(&binds);
            Box::new(Pair::new(lookup, binds, [own, other], output))
        }
        Action::Between { lookup, binds, bounds } => {
            let output = output(&binds);
            Box::new(Between::new(lookup, binds, bounds, output))
        }
        Action::Test(comparison) => Box::new(Compute::Test(comparison, output(&[]))),
        Action::Assign(var, expr, place) => Box::new(Compute::Assign(expr, place, output(&[var]))),
        Action::Members(var, expr, place) => Box::new(Compute::Members(expr, place, output(&[var]))),
        Action::Sort { nearly } => Box::new(Sort::new(keep, nearly)),
        Action::Absent { inputs, plan, recursive } => Box::new(Absent::new(inputs, plan, recursive, output(&[]))),
        Action::Aggregate { inputs, head, plans, distinct } => {
            let output = output(&[head.result]);
            Box::new(Aggregate::new(inputs, head, plans, distinct, output))
        }
        Action::Contain(containment) => {
            let output = output(&containment.binds);
            Box::new(Contain::new(*containment, output))
        }
    };
    match rest {
        Some(rest) => Box::new(Guard::new(operator, rest)),
        None => operator,
    }
}
