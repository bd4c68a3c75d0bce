//! Orders the literals of a conjunction: greedily from each promising start, keeping the cheapest result.

use super::estimate::Estimate;
use super::forall::weigh_generators;
use super::{Setting, Source};
use crate::datalog::database::Database;
use crate::datalog::forecast::Forecasts;
use crate::datalog::graph::Graph;
use crate::datalog::rule::{Literal, Var, VarSet};

/// How many first literals are tried.
const STARTS: usize = 8;

/// An order that costs less than this is run in the time that trying other first literals would take.
const NOT_WORTH_PLANNING: f64 = 4000.0;

/// What it costs to sort a row into its group, where the first step does not give the groups for free.
const SORT_COST: f64 = 5.0;

pub(super) struct Planner<'a> {
    pub graph: &'a Graph,
    pub database: &'a mut Database,
    pub forecasts: &'a mut Forecasts,
    pub setting: Setting,
}

pub(super) struct Choice {
    pub literal: usize,
    /// The rows that reach it, and the cost of all before it.
    pub rows: f64,
    pub cost: f64,
    pub estimate: Estimate,
}

pub(super) struct Order {
    pub choices: Vec<Choice>,
    pub rows: f64,
    pub cost: f64,
}

/// The variables that are outputs or stand in more than one literal.
fn shared_vars(body: &[Literal<Source>], outputs: &[Var]) -> VarSet {
    let (mut seen, mut shared): (VarSet, VarSet) = (VarSet::default(), outputs.iter().copied().collect());
    for literal in body {
        literal.visit_vars(&mut |var| if seen.contains(var) { shared.insert(var) } else { seen.insert(var) });
    }
    shared
}

impl Planner<'_> {
    pub(super) fn order(
        &mut self,
        body: &[Literal<Source>],
        bound: &VarSet,
        outputs: &[Var],
        group: Option<Var>,
        rows: f64,
    ) -> Order {
        let shared = shared_vars(body, outputs);
        let first = self.greedy(body, bound, &shared, group, rows, None);
        if body.len() < 2 || (self.setting.hasty && first.cost < NOT_WORTH_PLANNING) {
            return first;
        }
        let starts = self.options(body, &(0..body.len()).collect::<Vec<_>>(), bound, &shared, rows);
        let starts = starts.into_iter().take(STARTS).skip(1);
        let others = starts.map(|(start, _)| self.greedy(body, bound, &shared, group, rows, Some(start)));
        others.fold(first, |best, other| if other.cost < best.cost { other } else { best })
    }

    /// The literals among `waiting` that can go next, best first.
    fn options(
        &mut self,
        body: &[Literal<Source>],
        waiting: &[usize],
        bound: &VarSet,
        shared: &VarSet,
        rows: f64,
    ) -> Vec<(usize, Estimate)> {
        let estimate = |&index: &usize| Some((index, self.estimate(&body[index], bound, shared, rows)?));
        let mut options: Vec<_> = waiting.iter().filter_map(estimate).collect();
        weigh_generators(&mut options, body);
        options.sort_by(|(_, a), (_, b)| a.rank().total_cmp(&b.rank()));
        options
    }

    pub(super) fn greedy(
        &mut self,
        body: &[Literal<Source>],
        bound: &VarSet,
        shared: &VarSet,
        mut group: Option<Var>,
        rows: f64,
        mut start: Option<usize>,
    ) -> Order {
        let (mut bound, mut waiting) = (bound.clone(), (0..body.len()).collect::<Vec<_>>());
        let mut order = Order { choices: Vec::new(), rows, cost: 0.0 };
        while !waiting.is_empty() {
            let mut options = self.options(body, &waiting, &bound, shared, order.rows);
            let at = start.take().and_then(|start| options.iter().position(|&(index, _)| index == start));
            let (literal, estimate) = options.remove(at.unwrap_or(0));
            let (rows, cost) = (order.rows, order.cost);
            order.cost += estimate.setup + rows * estimate.cost_per_row;
            order.rows = (rows * estimate.fanout).min(1e30);
            body[literal].visit_vars(&mut |var| bound.insert(var));
            if group.take_if(|&mut var| bound.contains(var)).is_some() && !order.choices.is_empty() {
                order.cost += SORT_COST * order.rows;
            }
            waiting.retain(|&index| index != literal);
            order.choices.push(Choice { literal, rows, cost, estimate });
        }
        order
    }
}
