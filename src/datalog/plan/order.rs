//! Orders the literals of a conjunction: greedily from each promising start, keeping the cheapest result.

use super::estimate::Estimate;
use super::forall::weigh_generators;
use super::fuse::bounds;
use super::{Setting, Source};
use crate::datalog::database::Database;
use crate::datalog::forecast::Forecasts;
use crate::datalog::graph::Graph;
use crate::datalog::rule::{Atom, Literal, Mode, Var, VarSet, comparisons, vars_of};

/// How many first literals are tried.
const STARTS: usize = 8;

/// An order that costs less than this is run in the time that trying other first literals would take.
const NOT_WORTH_PLANNING: f64 = 4000.0;

/// What it costs to sort a row into its group, where the first step does not give the groups for free.
const SORT_COST: f64 = 5.0;

/// Fewer rows than this are not worth a closer look.
pub(super) const LARGE: f64 = 64.0;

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
    /// Its `rows` count on the repeats being dropped before it.
    pub sorts: bool,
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

fn has_var(literal: &Literal<Source>, var: Var) -> bool {
    matches!(literal, Literal::Atom(atom) if vars_of(&atom.args).any(|own| own == var))
}

/// Whether `literal` is an atom without a key, whose rows the tests of `body` limit on both sides.
fn is_band(literal: &Literal<Source>, body: &[Literal<Source>], bound: &VarSet) -> bool {
    let Literal::Atom(Atom { source: Source::Node(_), args, .. }) = literal else { return false };
    if comparisons(body).nth(1).is_none() || vars_of(args).any(|var| bound.contains(var)) {
        return false;
    }
    let binds: Vec<Var> = vars_of(args).collect();
    let after: VarSet = bound.iter().chain(vars_of(args)).collect();
    let tests = comparisons(body).filter(|test| matches!(test.mode(&after), Some(Mode::Test)));
    bounds(tests, &binds).is_some_and(|bounds| bounds.is_band())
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
        let first = self.greedy(body, bound, (&shared, outputs), group, rows, None);
        if body.len() < 2 || (self.setting.hasty && first.cost < NOT_WORTH_PLANNING) {
            return first;
        }
        let starts = self.options(body, &(0..body.len()).collect::<Vec<_>>(), bound, &shared, rows);
        let starts = starts.into_iter().take(STARTS).skip(1);
        let others = starts.map(|(start, _)| self.greedy(body, bound, (&shared, outputs), group, rows, Some(start)));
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
        for (index, estimate) in options.iter_mut().filter(|(_, estimate)| estimate.fanout > LARGE) {
            if is_band(&body[*index], body, bound) {
                estimate.cost_per_row -= estimate.fanout - estimate.fanout.sqrt();
                estimate.fanout = estimate.fanout.sqrt();
            }
        }
        weigh_generators(&mut options, body);
        options.sort_by(|(_, a), (_, b)| a.rank().total_cmp(&b.rank()));
        options
    }

    pub(super) fn greedy(
        &mut self,
        body: &[Literal<Source>],
        bound: &VarSet,
        (shared, outputs): (&VarSet, &[Var]),
        mut group: Option<Var>,
        rows: f64,
        mut start: Option<usize>,
    ) -> Order {
        let (mut bound, mut waiting) = (bound.clone(), (0..body.len()).collect::<Vec<_>>());
        let mut order = Order { choices: Vec::new(), rows, cost: 0.0 };
        // For each atom, the most rows that there can be after it.
        let (mut most, mut sorts) = (vec![f64::INFINITY; body.len()], false);
        while !waiting.is_empty() {
            let mut options = self.options(body, &waiting, &bound, shared, order.rows);
            let at = start.take().and_then(|start| options.iter().position(|&(index, _)| index == start));
            let (literal, estimate) = options.remove(at.unwrap_or(0));
            let (rows, cost) = (order.rows, order.cost);
            order.rows = (rows * estimate.fanout).min(1e30);
            order.cost += estimate.setup + rows * estimate.cost_per_row;
            if most[literal] < order.rows {
                order.cost =
                    cost + estimate.setup + rows * (estimate.cost_per_row - estimate.fanout).max(1.0) + most[literal];
                order.rows = most[literal];
            }
            // A fanout assumes that each key is found. But binding some of an atom's variables early adds no solution.
            for (other, Estimate { fanout, .. }) in options {
                let mut is_covered = matches!(body[other], Literal::Atom(_));
                body[literal].visit_vars(&mut |var| {
                    is_covered &= bound.contains(var) || !shared.contains(var) || has_var(&body[other], var);
                });
                most[other] = if is_covered { most[other].min(rows * fanout) } else { f64::INFINITY };
            }
            body[literal].visit_vars(&mut |var| bound.insert(var));
            if group.take_if(|&mut var| bound.contains(var)).is_some() && !order.choices.is_empty() {
                order.cost += SORT_COST * order.rows;
            }
            waiting.retain(|&index| index != literal);
            order.choices.push(Choice { literal, rows, cost, estimate, sorts: std::mem::take(&mut sorts) });
            if order.rows > LARGE * LARGE && order.choices.len() > 1 && !waiting.is_empty() {
                let mut needed: VarSet = outputs.iter().copied().collect();
                waiting.iter().for_each(|&index| body[index].visit_vars(&mut |var| needed.insert(var)));
                let live = needed.iter().filter(|&var| bound.contains(var)).collect();
                if let Some(distinct) =
                    self.distinct(&body[literal], &live).filter(|rows| SORT_COST * rows < order.rows)
                {
                    order.cost += SORT_COST * order.rows;
                    (order.rows, sorts) = (distinct.max(1.0), true);
                }
            }
        }
        order
    }

    /// How many combinations `vars` can have, if `literal` is a stored atom that has them all.
    fn distinct(&mut self, literal: &Literal<Source>, vars: &VarSet) -> Option<f64> {
        let is_stored = matches!(literal, Literal::Atom(atom) if self.table(atom).is_some());
        let has_all = is_stored && vars.iter().all(|var| has_var(literal, var));
        Some(has_all.then(|| self.estimate(literal, &VarSet::default(), vars, 1.0))??.fanout)
    }
}
