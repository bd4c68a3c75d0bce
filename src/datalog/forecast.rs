//! Guesses at relations that have not been computed, by following each column down to the facts that fill it.
//!
//! The guesses order the joins of a rule that runs on demand, and say when demand no longer pays. They err on the side
//! of demand: asking needlessly costs a small factor, while completing needlessly can cost without bound.

use hashbrown::HashMap;

use super::database::Database;
use super::graph::{Graph, NodeId};
use super::interner::Id;
use super::rule::{Atom, Comparator, Literal, Rule, Term, Var, VarSet, vars_of};
use super::stack::with_room;
use super::storage::Sample;

/// A key that leaves more than this share of the work is not worth passing down.
const USELESS: f64 = 0.9;

/// How often the rules of a recursive stratum are gone over.
const PASSES: usize = 3;

/// A product with fewer rows than this on one side is harmless.
const LARGE: f64 = 64.0;

/// The share of a product's pairs that the tests of a rule let through.
const PASSING: f64 = 0.05;

/// What giving one column a value does.
#[derive(Clone, Copy)]
struct Binding {
    /// The share of the rows that remain.
    rows: f64,
    /// The share of the work that remains. It is 1 where the value is computed, and so cannot be searched for.
    work: f64,
    /// How many different values the column has.
    keys: f64,
}

#[derive(Clone)]
pub(crate) struct Forecast {
    pub rows: f64,
    /// The rows come from pairing off large relations that share no variable, so there may be vastly many.
    pub explosive: bool,
    columns: Vec<Binding>,
}

impl Forecast {
    fn empty(width: usize) -> Self {
        Self { rows: 0.0, explosive: false, columns: vec![Binding { rows: 0.5, work: 0.5, keys: 1.0 }; width] }
    }

    /// The rows for one key. Columns are seldom independent, so each further one counts for less.
    pub fn rows_given(&self, columns: &[usize]) -> f64 {
        let mut shares: Vec<f64> = columns.iter().map(|&column| self.columns[column].rows).collect();
        shares.sort_by(|a, b| b.total_cmp(a));
        self.rows * shares.into_iter().fold(1.0, |others: f64, share| share * others.sqrt())
    }

    /// The share of the work that one key takes.
    pub fn work_given(&self, columns: &[usize]) -> f64 {
        columns.iter().map(|&column| self.columns[column].work).product()
    }

    /// Whether a value for `column` saves work.
    pub fn can_use(&self, column: usize) -> bool {
        self.columns[column].work <= USELESS
    }
}

/// The forecasts made so far. Each depends on facts alone, so a plan does not depend on which queries came before.
#[derive(Default)]
pub(crate) struct Forecasts {
    nodes: HashMap<NodeId, Forecast>,
    samples: HashMap<NodeId, Sample>,
}

impl Forecasts {
    pub fn forget(&mut self, node: NodeId) {
        self.nodes.remove(&node);
        self.samples.remove(&node);
    }

    pub fn get(&mut self, node: NodeId, graph: &Graph, database: &Database) -> &Forecast {
        if !self.nodes.contains_key(&node) {
            with_room(|| self.make(node, graph, database));
        }
        &self.nodes[&node]
    }

    fn make(&mut self, node: NodeId, graph: &Graph, database: &Database) {
        if graph.node(node).is_facts() {
            let forecast = self.of_facts(node, &[], graph, database);
            self.nodes.insert(node, forecast);
            return;
        }
        let stratum = &graph.strata[graph.node(node).stratum];
        self.nodes.extend(stratum.iter().map(|&member| (member, Forecast::empty(graph.node(member).width()))));
        for _ in 0..if graph.is_recursive(node) { PASSES } else { 1 } {
            for &member in stratum {
                let forecast = self.of_rules(member, graph, database);
                self.nodes.insert(member, forecast);
            }
        }
    }

    fn of_facts(&mut self, id: NodeId, constants: &[(usize, Id)], graph: &Graph, database: &Database) -> Forecast {
        let node = graph.node(id);
        let Some(log) = database.facts(node.predicate_id) else { return Forecast::empty(node.width()) };
        if node.columns.is_empty() {
            return Forecast { rows: 1.0, ..Forecast::empty(1) };
        }
        let sample = self.samples.entry(id).or_insert_with(|| Sample::new(&[&log.cells], node.width()));
        let rows = sample.measure(constants, &[]).fanout;
        let binding = |column: usize| {
            let measure = sample.measure(constants, &[column]);
            let share = measure.fanout / rows.max(1.0);
            // One very common value must not hide that most keys are rare.
            Binding { rows: share, work: share.min(1.0 / measure.keys.max(2.0)), keys: measure.keys.max(1.0) }
        };
        Forecast { rows, explosive: false, columns: (0..node.width()).map(binding).collect() }
    }

    fn of_atom(&mut self, atom: &Atom<NodeId>, graph: &Graph, database: &Database) -> Forecast {
        let constants = atom.constants();
        if graph.node(atom.source).is_facts() {
            return self.of_facts(atom.source, &constants, graph, database);
        }
        let whole = self.get(atom.source, graph, database);
        let columns: Vec<usize> = constants.into_iter().map(|(column, _)| column).collect();
        Forecast { rows: whole.rows_given(&columns), ..whole.clone() }
    }

    /// The rules' columns, each weighted by the rule's share of the rows.
    fn of_rules(&mut self, node: NodeId, graph: &Graph, database: &Database) -> Forecast {
        let mut rules = Vec::new();
        for rule in &graph.node(node).rules {
            let atoms = rule.body.iter().filter_map(|literal| match literal {
                Literal::Atom(atom) => Some((atom, self.of_atom(atom, graph, database))),
                _ => None,
            });
            let atoms: Vec<_> = atoms.collect();
            let (rows, is_product) = join_size(&atoms);
            rules.push((rule, atoms, rows, is_product));
        }
        let total: f64 = rules.iter().map(|&(_, _, rows, _)| rows).sum();
        if total == 0.0 {
            return Forecast::empty(graph.node(node).width());
        }
        let mut columns = vec![Binding { rows: 0.0, work: 0.0, keys: 0.0 }; graph.node(node).width()];
        let mut explosive_share = 0.0;
        for (rule, atoms, rows, is_product) in &rules {
            let share = rows / total;
            if *is_product || atoms.iter().any(|(_, forecast)| forecast.explosive) {
                explosive_share += share;
            }
            for (column, &term) in columns.iter_mut().zip(&rule.head) {
                let binding = match term {
                    Term::Const(_) => Binding { rows: share, work: share.min(0.5), keys: 1.0 },
                    Term::Var(var) => binding(var, rule, atoms, *rows),
                };
                column.keys += binding.keys.min(*rows);
                column.rows += share * binding.rows;
                // A product's work is in its pairs, so it shrinks with either side even if that is computed in full.
                column.work += share * if *is_product { binding.work.min(binding.rows) } else { binding.work };
            }
        }
        // A projection has no more rows than its columns have combinations, however often each is derived.
        let combinations: f64 = columns.iter().map(|column| column.keys.max(1.0)).product();
        let rows = total.min(combinations).min(1e15);
        for column in &mut columns {
            column.rows = column.rows.min(combinations / column.keys.max(1.0) / rows);
        }
        Forecast { rows, explosive: explosive_share > 0.25, columns }
    }
}

/// The rows of a rule with these atoms, and whether they come from a large product.
fn join_size(atoms: &[(&Atom<NodeId>, Forecast)]) -> (f64, bool) {
    if atoms.iter().any(|(_, forecast)| forecast.rows == 0.0) {
        return (0.0, false);
    }
    // Most joins follow keys, so atoms that are connected give about as many rows as the largest of them.
    let mut groups: Vec<(VarSet, f64)> = Vec::new();
    for (atom, forecast) in atoms {
        let (mut vars, mut rows): (VarSet, _) = (vars_of(&atom.args).collect(), forecast.rows);
        for (others, size) in groups.extract_if(.., |(others, _)| vars_of(&atom.args).any(|var| others.contains(var))) {
            vars.extend(others.iter());
            rows = rows.max(size);
        }
        groups.push((vars, rows));
    }
    let sizes = groups.iter().map(|&(_, rows)| rows.max(1.0));
    let is_product = sizes.clone().filter(|&rows| rows > LARGE).count() > 1;
    (if is_product { PASSING * sizes.product::<f64>() } else { sizes.fold(1.0, f64::max) }, is_product)
}

/// The best that the atoms of a rule make of a value for `var`.
fn binding(var: Var, rule: &Rule<NodeId>, atoms: &[(&Atom<NodeId>, Forecast)], rows: f64) -> Binding {
    let is_alias = |arg: Term| {
        rule.body.iter().any(|literal| match literal {
            Literal::Compare(equal) if equal.comparator == Comparator::Equal => {
                let sides = [equal.left.term(), equal.right.term()];
                sides.contains(&Some(arg)) && sides.contains(&Some(Term::Var(var)))
            }
            _ => false,
        })
    };
    let columns = atoms.iter().flat_map(|(atom, forecast)| atom.args.iter().zip(&forecast.columns));
    let uses = columns.filter(|&(&arg, _)| arg == Term::Var(var) || is_alias(arg)).map(|(_, &binding)| binding);
    uses.reduce(|a, b| Binding { rows: a.rows.max(b.rows), work: a.work.min(b.work), keys: a.keys.min(b.keys) })
        .unwrap_or(Binding { rows: 1.0 / rows.max(1.0).sqrt(), work: 1.0, keys: rows })
}
