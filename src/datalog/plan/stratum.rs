//! The rules of one fixpoint, and their semi-naive variants.

use super::Source;
use crate::datalog::database::Table;
use crate::datalog::graph::{Graph, NodeId};
use crate::datalog::rule::{Conjunction, Literal, Rule, map_atoms};
use crate::datalog::storage::Version;

/// A rule and the table that it adds to.
pub(crate) struct Derivation {
    pub rule: Rule<Source>,
    pub target: Table,
    /// The node whose rows these are, unless they only steer a demand.
    pub node: Option<NodeId>,
}

/// Tables that grow together.
#[derive(Default)]
pub(crate) struct Stratum {
    /// Each table, none of which exists yet, and its width.
    pub tables: Vec<(Table, usize)>,
    pub derivations: Vec<Derivation>,
}

/// `body` with every atom reading its node from outside the fixpoint.
pub(crate) fn from_below(body: &[Literal<NodeId>]) -> Conjunction<Source> {
    map_atoms(body, &mut |atom| atom.reading(Source::Node(atom.source)))
}

impl Stratum {
    /// The rules that complete `node` and those that are recursive with it.
    pub fn whole(graph: &Graph, node: NodeId) -> Self {
        let (number, mut stratum) = (graph.node(node).stratum, Self::default());
        let source = |node: NodeId| match graph.node(node).stratum == number {
            true => Source::Local(Table::whole(node), Version::All),
            false => Source::Node(node),
        };
        for &node in &graph.strata[number] {
            stratum.tables.push((Table::whole(node), graph.node(node).width()));
            for rule in &graph.node(node).rules {
                let body = map_atoms(&rule.body, &mut |atom| atom.reading(source(atom.source)));
                let rule = rule.rewritten(rule.head.clone(), body);
                stratum.derivations.push(Derivation { rule, target: Table::whole(node), node: Some(node) });
            }
        }
        stratum
    }

    /// The rules of a query, whose rows go to `node`.
    pub fn query(node: NodeId, rules: &[Rule<NodeId>]) -> Self {
        let target = Table::whole(node);
        let derivation = |rule: &Rule<NodeId>| Derivation {
            rule: rule.rewritten(rule.head.clone(), from_below(&rule.body)),
            target,
            node: None,
        };
        Self { tables: vec![(target, rules[0].head.len())], derivations: rules.iter().map(derivation).collect() }
    }

    /// Adds a table to those of `first`'s node, which are numbered from `first`.
    pub(super) fn add_table(&mut self, first: Table, width: usize) -> Table {
        let table = Table { slot: first.slot + self.tables.len(), ..first };
        self.tables.push((table, width));
        table
    }
}

impl Derivation {
    /// The bodies that together find every new solution, each with the table whose recent rows it starts from. One
    /// without a table runs once, before the first round.
    pub fn variants(&self) -> Vec<(Option<Table>, Conjunction<Source>)> {
        let body = &self.rule.body;
        let mut variants: Vec<_> = deltas(body).into_iter().map(|(table, body)| (Some(table), body)).collect();
        if !body.iter().any(|literal| growing(literal).is_some()) {
            variants.push((None, body.clone()));
        }
        variants
    }
}

fn growing(literal: &Literal<Source>) -> Option<Table> {
    match literal {
        Literal::Atom(atom) if let Source::Local(table, _) = atom.source => Some(table),
        _ => None,
    }
}

fn deltas(body: &Conjunction<Source>) -> Vec<(Table, Conjunction<Source>)> {
    let mut variants = Vec::new();
    // The atoms before the recent one read only stable rows, so that no combination is found twice.
    let mut earlier = body.clone();
    for (index, literal) in body.iter().enumerate() {
        match literal {
            Literal::Atom(atom) if let Some(table) = growing(literal) => {
                earlier[index] = Literal::Atom(atom.reading(Source::Local(table, Version::Recent)));
                variants.push((table, earlier.clone()));
                earlier[index] = Literal::Atom(atom.reading(Source::Local(table, Version::Stable)));
            }
            // A `forall` can come true only where its right side has a new solution. It is then tested in full.
            Literal::Forall { left, right, .. } => {
                let triggers = right.iter().flat_map(deltas);
                variants.extend(triggers.map(|(table, trigger)| (table, [&body[..], left, &trigger].concat())));
            }
            _ => {}
        }
    }
    variants
}
