//! Guesses what one literal does to a stream of rows, given what is bound.

use super::forall::{Generation, Generator};
use super::order::{Choice, LARGE, Order, Planner};
use super::{Missing, Source};
use crate::datalog::database::Table;
use crate::datalog::interner::Id;
use crate::datalog::rule::{Atom, Conjunction, Literal, Mode, Term, Var, VarSet, atoms, body_vars, saturate, vars_of};
use crate::datalog::storage::{Measure, Version};

/// What it costs to derive a row that is not stored yet.
const DERIVED_COST: f64 = 8.0;

/// A rule that runs on demand completes a product only as a last resort, however dear its keys are forecast to be.
const PRODUCT_RISK: f64 = 1e9;

/// From this many features for each row, most rows have a choice of which leads.
const SEVERAL: f64 = 1.5;

/// Costs are in units of one row passing through one step.
#[derive(Clone, Default)]
pub(super) struct Estimate {
    /// Rows out for each row in.
    pub fanout: f64,
    pub cost_per_row: f64,
    pub setup: f64,
    pub generates: Option<Generation>,
}

impl Estimate {
    fn new(fanout: f64, cost_per_row: f64) -> Self {
        Self { fanout, cost_per_row, ..Self::default() }
    }

    /// Filters come first, those that drop most for their cost in front, and then what expands least.
    pub fn rank(&self) -> f64 {
        if self.fanout < 1.0 { (self.fanout - 1.0) / self.cost_per_row } else { self.fanout - 1.0 }
    }
}

/// The columns of `atom` that hold constants, and those constants.
pub(super) fn constants(atom: &Atom<Source>) -> (Vec<usize>, Vec<Id>) {
    atom.constants().into_iter().unzip()
}

impl Planner<'_> {
    /// The table that has the rows for `atom` already, if one does.
    pub(super) fn table(&self, atom: &Atom<Source>) -> Option<(Table, Version)> {
        match atom.source {
            Source::Local(table, version) => Some((table, version)),
            Source::Node(node) if self.database.is_complete(node) => Some((Table::whole(node), Version::All)),
            Source::Node(node) => {
                let (columns, key) = constants(atom);
                Some((self.database.covering(node, &columns, &key)?, Version::All))
            }
        }
    }

    /// Whether `atom` is known to have no row, now or later in this fixpoint.
    pub(super) fn is_void(&mut self, atom: &Atom<Source>) -> bool {
        let table = self.table(atom).filter(|_| matches!(atom.source, Source::Node(_)));
        table.is_some_and(|(table, _)| self.database.update(table, |relation| relation.lacks(&atom.constants())))
    }

    /// Nothing if `literal` cannot be evaluated yet. `shared` are the variables that matter outside it.
    pub(super) fn estimate(
        &mut self,
        literal: &Literal<Source>,
        bound: &VarSet,
        shared: &VarSet,
        rows: f64,
    ) -> Option<Estimate> {
        Some(match literal {
            Literal::Atom(atom) => self.estimate_atom(atom, bound, shared),
            Literal::Compare(comparison) => match comparison.mode(bound)? {
                Mode::Test => Estimate::new(0.5, if comparison.computes() { 3.0 } else { 0.5 }),
                Mode::Assign(..) => Estimate::new(1.0, 3.0),
                Mode::Members(..) => Estimate::new(4.0, 5.0),
            },
            Literal::Forall { .. } if !literal.is_ready(bound) => {
                self.estimate_containment(&Generator::new(literal, bound)?, rows)
            }
            _ if !literal.is_ready(bound) => return None,
            Literal::Absent { outer, body, .. } => Estimate::new(0.7, self.nested(body, outer, rows).cost_per_row),
            Literal::Forall { outer, left, .. } => {
                Estimate::new(0.3, 4.0 * self.nested(left, outer, rows).cost_per_row)
            }
            Literal::Aggregate { outer, body, .. } => {
                Estimate::new(1.0, body.iter().map(|body| 2.0 * self.nested(body, outer, rows).cost_per_row).sum())
            }
        })
    }

    fn estimate_atom(&mut self, atom: &Atom<Source>, bound: &VarSet, shared: &VarSet) -> Estimate {
        let columns = |test: &dyn Fn(Var) -> bool| -> Vec<usize> {
            (0..atom.args.len()).filter(|&column| atom.args[column].var().is_some_and(test)).collect()
        };
        let (joined, used) =
            (columns(&|var| bound.contains(var)), columns(&|var| bound.contains(var) || shared.contains(var)));
        let is_filter = joined.len() == used.len();
        let Some((table, version)) = self.table(atom) else {
            let Source::Node(node) = atom.source else { unreachable!("a local relation is always there") };
            let forecast = self.forecasts.get(node, self.graph, self.database);
            let found = forecast.rows_given(&atom.bound_columns(bound));
            let fanout = if is_filter { 0.6 } else { found.max(1.0) };
            let risk = if self.setting.on_demand && forecast.explosive { PRODUCT_RISK } else { 1.0 };
            return match joined.iter().any(|&column| forecast.can_use(column)) {
                true => Estimate::new(fanout, DERIVED_COST * (1.0 + found)),
                false => Estimate {
                    setup: DERIVED_COST * risk * forecast.rows_given(&constants(atom).0),
                    ..Estimate::new(fanout, 2.0 + fanout)
                },
            };
        };
        let fixed = atom.constants();
        let on_demand = self.setting.on_demand;
        let shares_index = self.setting.repeated && version != Version::Recent;
        self.database.update(table, |relation| {
            let Measure { fanout: mut found, keys } = relation.measure(version, &fixed, &joined);
            // Demanded keys are distinct, so a common one is not asked for more often than a rare one.
            if on_demand {
                found = (found * relation.measure(version, &fixed, &[]).fanout / keys.max(1.0)).sqrt().min(found);
            }
            let fanout = match used.len() + fixed.len() {
                _ if is_filter => 0.5 * found.min(1.0),
                all if all == atom.args.len() => found,
                _ if joined.is_empty() => relation.measure(version, &fixed, &used).keys,
                _ => found / relation.measure(version, &fixed, &used).fanout.max(1.0),
            };
            let indexed = shares_index || relation.is_indexed_on(&atom.bound_columns(bound));
            let setup = if indexed { 0.0 } else { 3.0 * relation.len(version) as f64 };
            Estimate { setup, ..Estimate::new(fanout, 2.0 + fanout) }
        })
    }

    /// Whether `bodies` read a node that is not stored yet and may be vast.
    pub(super) fn is_explosive(&mut self, bodies: &[Conjunction<Source>]) -> bool {
        bodies.iter().flat_map(|body| atoms(body)).any(|(atom, _)| match (atom.source, self.table(atom)) {
            (Source::Node(node), None) => self.forecasts.get(node, self.graph, self.database).explosive,
            _ => false,
        })
    }

    /// A node of `body` that should be measured before `order` is trusted.
    ///
    /// A forecast that is too hopeful is put right, as the plan has the node computed and is then made again. One
    /// that is too gloomy is not, and may lose to a cross product. So before a product is accepted, the nodes that
    /// cost little beside it are computed.
    pub(super) fn worth_measuring(
        &mut self,
        body: &[Literal<Source>],
        inputs: &VarSet,
        order: &Order,
    ) -> Option<Missing> {
        let mut bound = inputs.clone();
        let products = order.choices.iter().filter_map(|Choice { literal, rows, estimate, .. }| {
            let is_blind = match &body[*literal] {
                Literal::Atom(atom) => !vars_of(&atom.args).any(|var| bound.contains(var)),
                _ => estimate.generates.is_some(),
            };
            body[*literal].visit_vars(&mut |var| bound.insert(var));
            (is_blind && rows.min(estimate.fanout) > LARGE / 4.0).then_some(rows * estimate.fanout)
        });
        let pairs = products.reduce(f64::max)?;
        atoms(body).into_iter().find_map(|(atom, _)| {
            let (Source::Node(node), None) = (atom.source, self.table(atom)) else { return None };
            let (forecast, (columns, key)) = (self.forecasts.get(node, self.graph, self.database), constants(atom));
            let is_modest = !forecast.explosive && !self.graph.is_recursive(node);
            (is_modest && forecast.rows_given(&columns) < pairs).then_some(Missing { node, columns, key })
        })
    }

    /// What a nested conjunction does for each row around it.
    fn nested(&mut self, body: &Conjunction<Source>, inputs: &[Var], rows: f64) -> Estimate {
        let rows = rows.max(1.0);
        let order = self.greedy(
            body,
            &inputs.iter().copied().chain([Var::TAG]).collect(),
            (&body_vars(body), &[Var::TAG]),
            None,
            rows,
            None,
        );
        Estimate::new(order.rows / rows, 1.0 + order.cost / rows)
    }

    fn estimate_containment(&mut self, forall: &Generator<'_>, rows: f64) -> Estimate {
        let Generator { left, right, inputs, known, binds, .. } = forall;
        let features = self.nested(left, inputs, rows);
        let known: Vec<Var> = known.iter().collect();
        let candidates: f64 = right.iter().map(|body| self.nested(body, &known, rows * features.fanout).fanout).sum();
        let mut featureless = 0.5;
        if saturate(left, &mut VarSet::default()).is_empty() {
            let mut with_features = self.nested(left, &[], 1.0).fanout / features.fanout.max(1.0);
            if let [input] = inputs[..] {
                with_features = with_features.max(self.values_of(input, left).unwrap_or(0.0));
            }
            featureless = 1.0 - (with_features / rows.max(1.0)).min(1.0);
        }
        let (var, explosive) = (binds[0], self.is_explosive(right));
        let values: f64 = right.iter().map(|body| self.values_of(var, body).unwrap_or(f64::INFINITY)).sum();
        // The rarest of several features leaves far fewer candidates than a typical one: if there are many different
        // features, then not far more than if all were equally common.
        let mut left_over = candidates * 0.3_f64.powf(features.fanout.max(1.0) - 1.0).max(0.01);
        if features.fanout >= SEVERAL {
            let own = known.iter().filter(|var| !inputs.contains(var));
            let different = own.filter_map(|&var| self.values_of(var, left)).fold(1.0, f64::max);
            left_over = left_over.min((left_over * values / different).sqrt());
        }
        // Skew can make that pass the number of values that there are. Lists that are unknown get the benefit of the
        // doubt, since the alternative is a cross product.
        let fanout = 1.0 / (1.0 / (1.0 + left_over) + if explosive { 16.0 } else { 2.0 } / values);
        let generates = Some(Generation { var, featureless, explosive, weak: fanout > 0.3 * values });
        Estimate { generates, ..Estimate::new(fanout, features.cost_per_row + fanout) }
    }

    /// About how many values `body` has for `var`, if an atom has it.
    fn values_of(&mut self, var: Var, body: &Conjunction<Source>) -> Option<f64> {
        let values = body.iter().filter_map(|literal| {
            let Literal::Atom(atom) = literal else { return None };
            let column = atom.args.iter().position(|&arg| arg == Term::Var(var))?;
            Some(match (atom.source, self.table(atom)) {
                (Source::Node(node), None) => {
                    let forecast = self.forecasts.get(node, self.graph, self.database);
                    forecast.rows / forecast.rows_given(&[column]).max(1.0)
                }
                _ => self.estimate_atom(atom, &VarSet::default(), &[var].into_iter().collect()).fanout,
            })
        });
        values.reduce(f64::min).map(|values| values.max(1.0))
    }
}
