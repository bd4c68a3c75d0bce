//! Computes nodes as they are needed, whole or for given keys, and keeps the results.
//!
//! Evaluation is re-entrant: an operator that reads a lower stratum asks for it here, and gets a finished table back.
//! A stratum is never asked for while it runs, since it is read only from higher ones.

use hashbrown::{HashMap, HashSet};

use super::budget::{Budget, Interrupter, Limit};
use super::fixpoint::Fixpoint;
use super::meter::Meter;
use super::pipeline::Pipeline;
use super::probe::{Ages, Prober};
use super::{Flow, Stop};
use crate::datalog::builtin::Calculator;
use crate::datalog::database::{Database, Demand, Table};
use crate::datalog::forecast::{Forecast, Forecasts};
use crate::datalog::graph::{Graph, NodeId};
use crate::datalog::interner::{Id, Interner};
use crate::datalog::plan::{Goal, Missing, Plan, Source, Stratum, plan};
use crate::datalog::rule::{Origin, Rule, atoms};
use crate::datalog::stack::with_room_for;
use crate::datalog::storage::{Collector, Run, sort_distinct};
use crate::diagnostic::Diagnostic;

/// Up to this many keys get the rewriting that is made for a few.
const FEW_KEYS: usize = 8;

/// Once the keys asked of a node take this share of its work, answering them one by one no longer pays.
const MANY_KEYS_SHARE: f64 = 0.25;

/// A few facts can give any number of rows, so for a node forecast to be this small, some keys are answered anyway.
const SMALL_ROWS: f64 = 1024.0;
const SOME_KEYS: usize = 64;

/// A query that stops short gives back the values that it made, if they take more than this share of the budget.
const WASTED_SHARE: usize = 64;

/// A collector has a bit for each value, and clearing new ones would be most of a small query's work.
const KEPT_COLLECTORS: usize = 4;

/// What evaluation keeps between queries.
#[derive(Default)]
pub(crate) struct Evaluator {
    pub database: Database,
    forecasts: Forecasts,
    /// The fixpoint behind each demand of a node, by its table of keys, ready to go on with more.
    suspended: HashMap<NodeId, Vec<(Table, Fixpoint)>>,
    pub budget: Budget,
    pub interrupter: Interrupter,
    /// How many rows the last query passed from one step to the next.
    pub bindings: u64,
    pub meter: Option<Meter>,
    collectors: Vec<Collector>,
}

impl Evaluator {
    /// Drops the results of `changed` and of every node that depends on one of them.
    pub fn invalidate(&mut self, graph: &Graph, changed: impl IntoIterator<Item = NodeId>) {
        let mut stale = vec![false; graph.len()];
        changed.into_iter().for_each(|node| stale[node.0] = true);
        for stratum in &graph.strata {
            if stratum.iter().any(|&node| stale[node.0] || graph.node(node).reads.iter().any(|read| stale[read.0])) {
                for &node in stratum {
                    stale[node.0] = true;
                    self.database.forget(node);
                    self.forecasts.forget(node);
                    self.suspended.remove(&node);
                }
            }
        }
    }

    pub fn drop_results(&mut self, graph: &Graph) {
        self.invalidate(graph, (0..graph.len()).map(NodeId));
    }

    /// The rows of a query's rules, sorted and end to end.
    pub fn answer(
        &mut self,
        graph: &Graph,
        calculator: &mut Calculator,
        rules: &[Rule<NodeId>],
    ) -> Result<Vec<Id>, Diagnostic> {
        let node = NodeId(graph.len());
        let outcome = self.probe(graph, calculator, |Prober(cx)| {
            Fixpoint::new(cx, Stratum::query(node, rules), false).run(cx).map_err(Stop::into_diagnostic)
        });
        let cells = outcome.map(|()| self.database.take(node));
        self.database.forget(node);
        cells
    }

    /// Does `work` under one budget.
    pub fn probe<T>(
        &mut self,
        graph: &Graph,
        calculator: &mut Calculator,
        work: impl FnOnce(&mut Prober<'_, '_>) -> Result<T, Diagnostic>,
    ) -> Result<T, Diagnostic> {
        // Kept results must not use up the budget of a query that would fit on its own.
        if self.database.bytes() > self.budget.memory / 2 {
            self.drop_results(graph);
        }
        self.bindings = 0;
        self.database.fit(graph);
        let (budget, values, bytes) = (self.budget, calculator.values.len(), calculator.values.bytes());
        let mut cx = self.context(graph, calculator);
        let outcome = work(&mut Prober(&mut cx));
        // Otherwise a rule that diverged once would leave no memory for any later query.
        if outcome.is_err() && cx.calculator.values.bytes() - bytes > budget.memory / WASTED_SHARE {
            std::mem::take(&mut cx.ran).into_iter().for_each(|stratum| cx.forget_stratum(graph.strata[stratum][0]));
            cx.calculator.values.truncate(values);
        }
        self.collectors.truncate(KEPT_COLLECTORS);
        self.collectors.iter_mut().for_each(Collector::rest);
        outcome
    }

    fn context<'a>(&'a mut self, graph: &'a Graph, calculator: &'a mut Calculator) -> Context<'a> {
        let Self { database, forecasts, suspended, budget, interrupter, bindings, meter, collectors } = self;
        let (ran, trace) = Default::default();
        Context {
            graph,
            calculator,
            lent: None,
            database,
            forecasts,
            suspended,
            budget: *budget,
            interrupter,
            tuples: 0,
            bindings,
            meter,
            collectors,
            ran,
            trace,
        }
    }
}

/// What other threads may have of a query: some tables, the values to read, and a part each of the memory that is left.
pub(super) struct Fork<'a> {
    graph: &'a Graph,
    database: &'a Database,
    tables: &'a [Table],
    values: &'a Interner,
    budget: Budget,
    interrupter: &'a Interrupter,
}

impl Fork<'_> {
    /// Returns how many bindings the work took.
    pub fn run(&self, work: impl FnOnce(&mut Context<'_>) -> Flow) -> Flow<u64> {
        let (database, interrupter) = (self.database.snapshot(self.tables), self.interrupter.clone());
        let mut evaluator = Evaluator { database, budget: self.budget, interrupter, ..Evaluator::default() };
        work(&mut Context { lent: Some(self.values), ..evaluator.context(self.graph, &mut Calculator::default()) })?;
        Ok(evaluator.bindings)
    }
}

/// One query's view of the engine.
pub(super) struct Context<'a> {
    pub graph: &'a Graph,
    pub calculator: &'a mut Calculator,
    /// The values, on a thread whose own calculator has none.
    pub lent: Option<&'a Interner>,
    pub database: &'a mut Database,
    forecasts: &'a mut Forecasts,
    suspended: &'a mut HashMap<NodeId, Vec<(Table, Fixpoint)>>,
    pub budget: Budget,
    interrupter: &'a Interrupter,
    pub tuples: u64,
    pub bindings: &'a mut u64,
    pub meter: &'a mut Option<Meter>,
    /// Idle ones, whose bitsets are worth using again.
    pub collectors: &'a mut Vec<Collector>,
    /// The strata that have run, and so may hold values that this query made.
    ran: HashSet<usize>,
    /// A stratum that is being run again for a proof, and the order of its rows so far.
    pub trace: Option<(usize, Ages)>,
}

impl Context<'_> {
    /// Whether to go on, for an operator that holds `extra` bytes of its own.
    #[inline]
    pub fn check(&self, extra: usize) -> Flow {
        if self.interrupter.is_set() {
            Err(Interrupter::error().into())
        } else if self.database.bytes() + self.calculator.values.bytes() + extra > self.budget.memory {
            Err(Stop::Exceeded(Limit::Memory))
        } else {
            Ok(())
        }
    }

    pub fn fork<'a>(&'a self, tables: &'a [Table], threads: usize) -> Fork<'a> {
        let left = self.budget.memory.saturating_sub(self.database.bytes() + self.calculator.values.bytes());
        let budget = Budget { memory: left / threads, ..self.budget };
        Fork {
            graph: self.graph,
            database: self.database,
            tables,
            values: &self.calculator.values,
            budget,
            interrupter: self.interrupter,
        }
    }

    pub fn spend(&mut self, tuples: usize) -> Flow {
        self.tuples += tuples as u64;
        if self.tuples > self.budget.tuples { Err(Stop::Exceeded(Limit::Tuples)) } else { Ok(()) }
    }

    /// Names the rule in which `stop` arose, unless a lower one has been named.
    pub fn explain(&self, stop: Stop, origin: &Origin) -> Stop {
        let named = |prefix: &str| match &origin.predicate {
            Some(name) => format!("{prefix}`{name}`"),
            None => "the query".to_owned(),
        };
        match stop {
            Stop::Final(_) | Stop::Enough => stop,
            Stop::Suspected(failure) | Stop::Failed(failure) => {
                let (failure, place) = *failure;
                let error = Diagnostic::error("evaluation", format!("{failure}, in {}", named("the rule for ")));
                error
                    .at(place.0)
                    .help("add a condition that rules such values out; it may stand anywhere in the body")
                    .into()
            }
            Stop::Exceeded(limit) => {
                let (amount, option) = self.budget.describe(limit);
                let error =
                    Diagnostic::error("budget", format!("{} is still growing at the budget of {amount}", named("")));
                let help =
                    format!("bound the rule with a comparison or, if it does end, raise the budget with `{option}`");
                error.at(origin.place.0).help(help).into()
            }
        }
    }

    pub fn plan(&mut self, goal: &Goal) -> Flow<Pipeline> {
        self.steps(goal).map(Pipeline::new)
    }

    pub fn steps(&mut self, goal: &Goal) -> Flow<Plan> {
        for (atom, _) in atoms(&goal.body) {
            if let Source::Node(node) = atom.source
                && self.graph.node(node).rules.is_empty()
            {
                self.complete(node)?;
            }
        }
        loop {
            match plan(goal, self.graph, self.database, self.forecasts) {
                Ok(plan) => return Ok(plan),
                Err(Missing { node, columns, key }) => self.demand(node, &columns, key)?,
            };
        }
    }

    pub fn forget_stratum(&mut self, node: NodeId) {
        for &node in &self.graph.strata[self.graph.node(node).stratum] {
            self.database.forget(node);
            self.suspended.remove(&node);
        }
    }

    /// Runs a fixpoint of `node`'s stratum. If it stops short, its half-made tables go.
    fn run(&mut self, node: NodeId, fixpoint: &mut Fixpoint) -> Flow {
        self.ran.insert(self.graph.node(node).stratum);
        with_room_for(fixpoint.longest_text(), || fixpoint.run(self)).inspect_err(|_| self.forget_stratum(node))
    }

    pub fn complete(&mut self, id: NodeId) -> Flow<Table> {
        if !self.database.is_complete(id) {
            let node = self.graph.node(id);
            self.forget_stratum(id);
            // A walk does not tell the order of its rows.
            let (stratum, walk) = Stratum::walked(self.graph, id).filter(|_| self.trace.is_none()).unzip();
            let mut fixpoint = Fixpoint::new(self, stratum.unwrap_or_else(|| Stratum::whole(self.graph, id)), false);
            if node.is_facts() {
                self.database.store_facts(id, node.predicate_id, node.predicate.arity());
            }
            self.run(id, &mut fixpoint)?;
            if let Some(walk) = walk {
                let origin = &walk.derivation.rule.origin;
                let flow = self.metered(origin, |cx| cx.walk(&walk)).map_err(|stop| self.explain(stop, origin));
                flow.inspect_err(|_| self.forget_stratum(id))?;
            }
            self.graph.strata[node.stratum].iter().for_each(|&member| self.database.mark_complete(member));
        }
        Ok(Table::whole(id))
    }

    /// A table with every row of `node` whose `columns` hold one of `keys`, which lie end to end. It may have others.
    pub fn demand(&mut self, node: NodeId, columns: &[usize], mut keys: Vec<Id>) -> Flow<Table> {
        let width = columns.len();
        if width == 0 || self.graph.node(node).columns.is_empty() {
            return self.complete(node);
        }
        sort_distinct(&mut keys, width);
        if let Some(table) = self.database.covering(node, columns, &keys) {
            return Ok(table);
        }
        let forecast = self.forecasts.get(node, self.graph, self.database);
        if !columns.iter().any(|&column| forecast.can_use(column)) {
            return self.complete(node);
        }
        let (share, small) = (share_of_work(forecast, columns, &keys), forecast.rows <= SMALL_ROWS);
        // Columns on which all the keys agree come from a constant of the query, and stay bound in any case.
        let agreed = (0..width).filter(|&index| keys.chunks_exact(width).all(|key| key[index] == keys[index]));
        let (agreed, key): (Vec<usize>, Vec<Id>) = agreed.map(|index| (columns[index], keys[index])).unzip();
        // A recursion may walk as far for each whole key as it does once for the constant. That is still less than a
        // product of which the constant leaves most.
        let walks = self.graph.is_recursive(node) && !forecast.explosive && keys.len() > SOME_KEYS * width;
        let saves_little = share > MANY_KEYS_SHARE * forecast.work_given(&agreed)
            || (walks && agreed.iter().any(|&column| forecast.can_use(column)));
        let earlier = self.database.demands(node);
        let spent = earlier.iter().map(|demand| demand.share).sum::<f64>() + share;
        let earlier = earlier.iter().filter(|demand| demand.columns == columns);
        let asked = earlier.map(|demand| demand.asked).sum::<usize>() + keys.len() / width;
        if keys.len() > width && (saves_little || spent > MANY_KEYS_SHARE) && (!small || asked > SOME_KEYS) {
            return self.demand(node, &agreed, key);
        }
        let Some((at, mut fixpoint)) = self.resume(node, columns, asked <= FEW_KEYS) else {
            return self.complete(node);
        };
        let Demand { keys: table, answers, .. } = self.database.demands(node)[at];
        let (cells, fresh) = (keys.len(), Run::from_sorted(self.database.get(table).lacking(keys), width));
        let demand = &mut self.database.demands(node)[at];
        demand.share += share * (fresh.len() * width) as f64 / cells as f64;
        demand.asked += fresh.len();
        self.database.update(table, |relation| relation.insert(fresh));
        self.run(node, &mut fixpoint)?;
        self.suspended.entry(node).or_default().push((table, fixpoint));
        Ok(answers)
    }

    /// The place among the node's demands of the one to use for these columns, and its fixpoint.
    fn resume(&mut self, node: NodeId, columns: &[usize], few: bool) -> Option<(usize, Fixpoint)> {
        let demands = self.database.demands(node);
        if let Some(at) = demands.iter().rposition(|demand| demand.columns == columns && (few || !demand.few)) {
            let suspended = self.suspended.get_mut(&node)?;
            let index = suspended.iter().position(|(keys, _)| *keys == demands[at].keys)?;
            return Some((at, suspended.swap_remove(index).1));
        }
        let keys = self.database.next_table(node);
        let factored = few.then(|| Stratum::factored(self.graph, keys, columns)).flatten();
        let few = factored.is_some();
        let stratum = factored.or_else(|| Stratum::demanded(self.graph, node, keys, columns, false))?;
        let demands = self.database.demands(node);
        demands.push(Demand {
            columns: columns.to_vec(),
            keys,
            answers: stratum.tables[1].0,
            asked: 0,
            share: 0.0,
            few,
        });
        Some((demands.len() - 1, Fixpoint::new(self, stratum, true)))
    }
}

/// The share of a node's work that these distinct keys take: by their number, or by the values in each column.
fn share_of_work(forecast: &Forecast, columns: &[usize], keys: &[Id]) -> f64 {
    let by_column = columns.iter().enumerate().map(|(index, &column)| {
        let mut values: Vec<Id> = keys[index..].iter().step_by(columns.len()).copied().collect();
        sort_distinct(&mut values, 1);
        (values.len() as f64 * forecast.work_given(&[column])).min(1.0)
    });
    by_column.product::<f64>().min((keys.len() / columns.len()) as f64 * forecast.work_given(columns))
}
