//! Rewrites a stratum so that it derives only the rows for given keys: the magic-set transformation.
//!
//! Each rule is guarded by a table of the keys asked for, and each recursive atom gets a rule that asks for the keys
//! which it will need. The rewriting stops at the stratum's edge. An atom of a lower stratum asks for its keys while
//! the rule runs, and is answered in full before the rule goes on. So negation and aggregates never see a relation
//! that is unfinished, which they can when a whole program is rewritten at once.

use std::borrow::Cow;

use super::Source;
use super::closure::linear_rules;
use super::stratum::{Derivation, Stratum, from_below};
use crate::datalog::database::Table;
use crate::datalog::graph::{Graph, NodeId};
use crate::datalog::rule::{Atom, Conjunction, Literal, Rule, VarSet, atoms, vars_of};
use crate::datalog::storage::Version;

/// Wide recursive rules can be asked on very many combinations of columns.
const MAX_TABLES: usize = 256;

/// A node as asked for on some columns.
#[derive(Clone)]
struct Adorned {
    node: NodeId,
    columns: Vec<usize>,
    keys: Table,
    answers: Table,
}

struct Rewriter<'a> {
    graph: &'a Graph,
    first: Table,
    adorned: Vec<Adorned>,
    stratum: Stratum,
}

pub(super) fn local(table: Table) -> Source {
    Source::Local(table, Version::All)
}

impl Stratum {
    /// The rules that answer keys on `columns` of `node`, in tables from `first` on. The first takes the keys and the
    /// second has the answers. Nothing if the recursion would ask for every row anyway. A proof needs them to be
    /// derived `as_written`.
    pub fn demanded(graph: &Graph, node: NodeId, first: Table, columns: &[usize], as_written: bool) -> Option<Self> {
        let mut rewriter = Rewriter { graph, first, adorned: Vec::new(), stratum: Stratum::default() };
        rewriter.adorn(node, columns.to_vec())?;
        let mut done = 0;
        while let Some(adorned) = rewriter.adorned.get(done).cloned() {
            let rules =
                if as_written { Cow::from(&graph.node(adorned.node).rules) } else { linear_rules(graph, adorned.node) };
            rules.iter().try_for_each(|rule| rewriter.rewrite(rule, &adorned))?;
            done += 1;
        }
        Some(rewriter.stratum)
    }
}

/// What is known on the way to a recursive atom.
#[derive(Clone)]
struct Passage {
    /// The guard and the atoms that have passed bindings so far.
    before: Vec<Atom<Source>>,
    /// Atoms of lower strata that could. Tests are left out, which asks for more keys but never for too few.
    spare: Vec<Atom<Source>>,
}

impl Passage {
    fn bound(&self) -> VarSet {
        self.before.iter().flat_map(|atom| vars_of(&atom.args)).collect()
    }

    /// Brings in one spare atom that shares a variable with those before.
    fn extend(&mut self) -> bool {
        let bound = self.bound();
        let joined = self.spare.iter().position(|atom| vars_of(&atom.args).any(|var| bound.contains(var)));
        joined.map(|index| self.before.push(self.spare.remove(index))).is_some()
    }
}

impl Rewriter<'_> {
    fn adorn(&mut self, node: NodeId, columns: Vec<usize>) -> Option<Adorned> {
        if let Some(known) = self.adorned.iter().find(|known| known.node == node && known.columns == columns) {
            return Some(known.clone());
        }
        if columns.is_empty() || self.stratum.tables.len() >= MAX_TABLES {
            return None;
        }
        let keys = self.stratum.add_table(self.first, columns.len());
        let answers = self.stratum.add_table(self.first, self.graph.node(node).width());
        self.adorned.push(Adorned { node, columns, keys, answers });
        self.adorned.last().cloned()
    }

    fn is_recursive(&self, atom: &Atom<NodeId>) -> bool {
        self.graph.node(atom.source).stratum == self.graph.node(self.adorned[0].node).stratum
    }

    fn rewrite(&mut self, rule: &Rule<NodeId>, adorned: &Adorned) -> Option<()> {
        let head = Atom { source: (), args: rule.head.clone(), place: rule.origin.place };
        let guard = head.project(local(adorned.keys), &adorned.columns);
        let mut body = self.pass(rule, &rule.body, Passage { before: vec![guard.clone()], spare: Vec::new() })?;
        body.insert(0, Literal::Atom(guard));
        let rule = rule.rewritten(head.args, body);
        self.stratum.derivations.push(Derivation { rule, target: adorned.answers, node: Some(adorned.node) });
        Some(())
    }

    fn add_spares(&self, body: &[Literal<NodeId>], passage: &mut Passage) {
        passage.spare.extend(body.iter().filter_map(|literal| match literal {
            Literal::Atom(atom) if !self.is_recursive(atom) => Some(atom.reading(Source::Node(atom.source))),
            _ => None,
        }));
    }

    /// `body` with each recursive atom reading the answers to the keys that it asks for.
    fn pass(
        &mut self,
        rule: &Rule<NodeId>,
        body: &[Literal<NodeId>],
        mut passage: Passage,
    ) -> Option<Conjunction<Source>> {
        let mut rewritten = from_below(body);
        self.add_spares(body, &mut passage);
        let recursive = body.iter().enumerate().filter_map(|(index, literal)| match literal {
            Literal::Atom(atom) if self.is_recursive(atom) => Some((index, atom)),
            _ => None,
        });
        let mut waiting: Vec<_> = recursive.collect();
        while !waiting.is_empty() {
            let bound = passage.bound();
            let keyed = waiting.iter().map(|(_, atom)| atom.bound_columns(&bound)).enumerate();
            let (best, columns) = keyed.rev().max_by_key(|(_, columns)| columns.len())?;
            // More joins are worth it only while the atom is asked on fewer columns than the head.
            if columns.len() < passage.before[0].args.len() && passage.extend() {
                continue;
            }
            let (index, atom) = waiting.remove(best);
            let adorned = self.adorn(atom.source, columns)?;
            let keys = atom.project(local(adorned.keys), &adorned.columns);
            if keys != passage.before[0] {
                let rule = rule.rewritten(keys.args, passage.before.iter().cloned().map(Literal::Atom).collect());
                self.stratum.derivations.push(Derivation { rule, target: adorned.keys, node: None });
            }
            passage.before.push(atom.reading(local(adorned.answers)));
            rewritten[index] = Literal::Atom(atom.reading(local(adorned.answers)));
        }
        for (literal, slot) in body.iter().zip(&mut rewritten) {
            if let (Literal::Forall { left, right, .. }, Literal::Forall { right: slots, .. }) = (literal, slot)
                && right.iter().flat_map(|body| atoms(body)).any(|(atom, _)| self.is_recursive(atom))
            {
                let mut passage = passage.clone();
                self.add_spares(left, &mut passage);
                *slots = right.iter().map(|body| self.pass(rule, body, passage.clone())).collect::<Option<_>>()?;
            }
        }
        Some(rewritten)
    }
}
