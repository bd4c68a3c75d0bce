//! What is stored for each node of the graph, and kept from one query to the next.
//!
//! A node is *complete*, with all its rows in one relation, or it has *demands*: the keys that were asked for on some
//! of its columns, and all its rows for those keys.

use super::facts::FactLog;
use super::graph::{Graph, NodeId};
use super::interner::Id;
use super::program::PredicateId;
use super::storage::{PADDING, Relation, Run};

/// A stored relation. Slot 0 of a complete node holds its rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Table {
    pub node: NodeId,
    pub slot: usize,
}

impl Table {
    pub fn whole(node: NodeId) -> Self {
        Self { node, slot: 0 }
    }
}

#[derive(Clone)]
pub(crate) struct Demand {
    pub columns: Vec<usize>,
    pub keys: Table,
    pub answers: Table,
    /// How many keys came from outside the node's own recursion.
    pub asked: usize,
    /// The share of the node's whole work that those were forecast to take.
    pub share: f64,
    /// Whether it was made for a few keys, by a rewriting that would cost too much for many.
    pub few: bool,
}

#[derive(Default)]
struct Stored {
    relations: Vec<Relation>,
    complete: bool,
    demands: Vec<Demand>,
}

#[derive(Default)]
pub(crate) struct Database {
    facts: Vec<FactLog>,
    nodes: Vec<Stored>,
    bytes: usize,
}

impl Database {
    pub fn facts(&self, predicate: PredicateId) -> Option<&FactLog> {
        self.facts.get(predicate.0).filter(|log| !log.origins.is_empty())
    }

    /// The caller must [`Self::forget`] the node of these facts if it changes them.
    pub fn facts_mut(&mut self, predicate: PredicateId) -> &mut FactLog {
        if self.facts.len() <= predicate.0 {
            self.facts.resize_with(predicate.0 + 1, FactLog::default);
        }
        &mut self.facts[predicate.0]
    }

    /// Makes room for the nodes of `graph` and for two more: the query's own, and [`Graph::scratch`].
    pub fn fit(&mut self, graph: &Graph) {
        self.nodes.resize_with(graph.len() + 2, Stored::default);
    }

    /// A database with just these tables, which counts no bytes.
    pub fn snapshot(&self, tables: &[Table]) -> Self {
        let mut copy = Self::default();
        copy.nodes.resize_with(tables.iter().map(|table| table.node.0 + 1).max().unwrap_or(0), Stored::default);
        for &Table { node, slot } in tables {
            let (own, stored) = (&mut copy.nodes[node.0], &self.nodes[node.0]);
            own.complete = stored.complete;
            own.relations.resize_with(stored.relations.len(), || Relation::new(1));
            own.relations[slot] = stored.relations[slot].snapshot();
        }
        copy
    }

    /// The bytes of all stored rows.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Drops all that is stored for `node`.
    pub fn forget(&mut self, node: NodeId) {
        if let Some(stored) = self.nodes.get_mut(node.0) {
            self.bytes -= stored.relations.iter().map(Relation::bytes).sum::<usize>();
            *stored = Stored::default();
        }
    }

    /// The table that [`Self::create`] makes next for `node`.
    pub fn next_table(&self, node: NodeId) -> Table {
        Table { node, slot: self.nodes[node.0].relations.len() }
    }

    pub fn create(&mut self, node: NodeId, width: usize) {
        self.nodes[node.0].relations.push(Relation::new(width));
    }

    pub fn get(&self, table: Table) -> &Relation {
        &self.nodes[table.node.0].relations[table.slot]
    }

    /// Changes a relation, and keeps count of its bytes.
    #[inline]
    pub fn update<T>(&mut self, table: Table, change: impl FnOnce(&mut Relation) -> T) -> T {
        let relation = &mut self.nodes[table.node.0].relations[table.slot];
        let before = relation.bytes();
        let result = change(relation);
        self.bytes = self.bytes + relation.bytes() - before;
        result
    }

    /// Sorts a predicate's facts into the one relation of their node.
    pub fn store_facts(&mut self, node: NodeId, predicate: PredicateId, arity: usize) {
        let cells = self.facts(predicate).map(|log| if arity == 0 { vec![PADDING] } else { log.cells.clone() });
        let run = Run::from_unsorted(cells.unwrap_or_default(), arity.max(1));
        self.update(Table::whole(node), |relation| relation.insert(run));
    }

    /// Takes the rows of a complete node out, sorted and end to end.
    pub fn take(&mut self, node: NodeId) -> Vec<Id> {
        let relation = self.update(Table::whole(node), |relation| std::mem::replace(relation, Relation::new(1)));
        self.forget(node);
        relation.into_cells()
    }

    pub fn is_complete(&self, node: NodeId) -> bool {
        self.nodes[node.0].complete
    }

    pub fn mark_complete(&mut self, node: NodeId) {
        self.update(Table::whole(node), Relation::compact);
        self.nodes[node.0].complete = true;
    }

    pub fn demands(&mut self, node: NodeId) -> &mut Vec<Demand> {
        &mut self.nodes[node.0].demands
    }

    /// A table that already has every row of `node` whose `columns` hold one of `keys`, which lie end to end.
    pub fn covering(&self, node: NodeId, columns: &[usize], keys: &[Id]) -> Option<Table> {
        let stored = &self.nodes[node.0];
        if stored.complete {
            return Some(Table::whole(node));
        }
        let covers = |demand: &&Demand| {
            let at = demand.columns.iter().map(|column| columns.iter().position(|other| other == column));
            let Some(at) = at.collect::<Option<Vec<usize>>>() else { return false };
            let has_all = |keys: &[Id]| {
                let narrowed = keys.chunks_exact(columns.len()).flat_map(|key| at.iter().map(|&index| key[index]));
                self.get(demand.keys).lacking(narrowed.collect()).is_empty()
            };
            // Where any key is new, one of the first mostly is.
            let (first, rest) = keys.split_at(keys.len().min(16 * columns.len()));
            has_all(first) && has_all(rest)
        };
        stored.demands.iter().find(covers).map(|demand| demand.answers)
    }
}
