//! The dependency graph: which stored relations there are, and which are recursive together.
//!
//! A rule depends only on the rules whose heads can unify with its atoms. So the nodes are finer than predicates:
//!
//! - the *facts* of a predicate;
//! - a *part*, for the rules whose heads have one shape. It does not store the columns that are constant in it;
//! - a *view*, the union of the facts and parts that an atom unifies with, where it cannot read one directly. A view
//!   takes over the rules of a part that nothing else reads, which saves storing the rows twice.
//!
//! A node keeps its id when the program changes, so results are kept for each node whose definition stays the same.

mod pattern;
mod strata;

use std::sync::Arc;

use hashbrown::HashMap;

use self::pattern::{Pattern, is_contradictory};
use super::interner::Id;
use super::program::{Predicate, PredicateId, Program};
use super::rule::{
    Atom, Literal, Origin, Place, Rule, Spelling, Term, Var, atoms, comparisons, map_atoms_given, reads,
};
use super::storage::PADDING;
use crate::diagnostic::Diagnostic;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct NodeId(pub usize);

#[derive(Clone, PartialEq, Eq, Hash)]
enum Shape {
    Facts,
    Part(Pattern),
    View(Vec<NodeId>),
}

#[derive(Clone)]
pub(crate) struct Node {
    pub predicate_id: PredicateId,
    pub predicate: Arc<Predicate>,
    shape: Shape,
    /// The columns of the predicate that are stored.
    pub columns: Vec<usize>,
    pub rules: Vec<Rule<NodeId>>,
    /// The nodes that those rules read.
    pub reads: Vec<NodeId>,
    /// Its place in [`Graph::strata`].
    pub stratum: usize,
}

impl Node {
    pub fn is_facts(&self) -> bool {
        self.shape == Shape::Facts
    }

    fn has_member(&self, id: NodeId) -> bool {
        matches!(&self.shape, Shape::View(members) if members.contains(&id))
    }

    pub fn width(&self) -> usize {
        self.columns.len().max(1)
    }

    /// A stored row, with the constants that are not stored.
    pub fn whole_row<T: Copy + From<Id>>(&self, row: &[T]) -> impl Iterator<Item = T> {
        let mut stored = row.iter().copied();
        (0..self.predicate.arity).filter_map(move |column| match &self.shape {
            Shape::Part(pattern) => pattern.constant(column).map(T::from).or_else(|| stored.next()),
            _ => stored.next(),
        })
    }
}

impl Rule<NodeId> {
    /// The atom of a member, if this is the rule by which a view holds that member's rows. Nobody wrote such a rule.
    pub fn copied(&self) -> Option<&Atom<NodeId>> {
        match &self.body[..] {
            [Literal::Atom(atom)] if self.origin.spelling.first_uses.is_empty() => Some(atom),
            _ => None,
        }
    }
}

/// The rules of one part, with their whole heads, and the nodes through which the program reads it.
#[derive(Clone, Default)]
struct Part {
    rules: Vec<Rule<NodeId>>,
    read_through: Vec<NodeId>,
}

#[derive(Clone, Default)]
pub(crate) struct Graph {
    nodes: Vec<Node>,
    ids: HashMap<(PredicateId, Shape), NodeId>,
    /// For each predicate, its facts if it has any, and its parts.
    members: Vec<Vec<NodeId>>,
    parts: HashMap<NodeId, Part>,
    /// The strongly connected components, each after those that it reads.
    pub strata: Vec<Vec<NodeId>>,
}

/// The terms at `columns`, as a stored row has them.
pub(crate) fn stored(terms: &[Term], columns: &[usize]) -> Vec<Term> {
    if columns.is_empty() { vec![Term::Const(PADDING)] } else { columns.iter().map(|&column| terms[column]).collect() }
}

impl Graph {
    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id.0]
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    /// A node of no graph and no query, for tables that are dropped at once.
    pub fn scratch(&self) -> NodeId {
        NodeId(self.len() + 1)
    }

    pub fn is_recursive(&self, id: NodeId) -> bool {
        self.strata[self.node(id).stratum].len() > 1 || self.node(id).reads.contains(&id)
    }

    /// The node for a predicate's facts.
    pub fn facts(&self, predicate: PredicateId) -> Option<NodeId> {
        self.ids.get(&(predicate, Shape::Facts)).copied()
    }

    /// Whether the predicate had no fact and no rule when this was built. Atoms read the node for its facts, so that
    /// the first of those need no new graph.
    pub fn is_bare(&self, predicate: PredicateId) -> bool {
        self.members.get(predicate.0).is_some_and(Vec::is_empty)
    }

    /// The graph of a changed program, and the nodes whose definitions are not what they were in this one.
    pub fn rebuilt(
        &self,
        program: &Program,
        has_facts: impl Fn(PredicateId) -> bool,
    ) -> Result<(Graph, Vec<NodeId>), Diagnostic> {
        let blank = |node: &Node| Node {
            predicate: Arc::clone(program.get(node.predicate_id)),
            shape: node.shape.clone(),
            columns: node.columns.clone(),
            rules: Vec::new(),
            reads: Vec::new(),
            ..*node
        };
        let mut graph =
            Graph { nodes: self.nodes.iter().map(blank).collect(), ids: self.ids.clone(), ..Graph::default() };
        graph.members = vec![Vec::new(); program.len()];
        for predicate in (0..program.len()).map(PredicateId).filter(|&predicate| has_facts(predicate)) {
            let facts = graph.intern(program, predicate, Shape::Facts);
            graph.members[predicate.0].push(facts);
        }
        let mut rules = Vec::new();
        for clause in &program.clauses {
            for rule in clause.rules.iter() {
                let head = Pattern::new(&rule.head, &comparisons(&rule.body).collect::<Vec<_>>());
                let part = graph.intern(program, clause.predicate, Shape::Part(head));
                if graph.parts.insert(part, Part::default()).is_none() {
                    graph.members[clause.predicate.0].push(part);
                }
                rules.push((part, rule));
            }
        }
        for (part, rule) in rules {
            let rule = graph.resolve(program, rule);
            graph.note_reads(&rule);
            graph.parts.entry(part).or_default().rules.push(rule);
        }
        (0..graph.len()).for_each(|id| graph.define(NodeId(id)));
        graph.stratify()?;
        let differs = |(id, (old, new)): (usize, (&Node, &Node))| {
            (old.rules != new.rules || old.predicate.columns != new.predicate.columns).then_some(NodeId(id))
        };
        let changed = self.nodes.iter().zip(&graph.nodes).enumerate().filter_map(differs).collect();
        Ok((graph, changed))
    }

    /// Resolves a query's rule. Views that only it reads are added above all else.
    pub fn resolve_query(&mut self, program: &Program, rule: &Rule<PredicateId>) -> Rule<NodeId> {
        let first_new = self.len();
        let mut rule = self.resolve(program, rule);
        rule.head = stored(&rule.head, &(0..rule.head.len()).collect::<Vec<_>>());
        for id in (first_new..self.len()).map(NodeId) {
            self.define(id);
            self.nodes[id.0].stratum = self.strata.len();
            self.strata.push(vec![id]);
        }
        rule
    }

    fn intern(&mut self, program: &Program, predicate_id: PredicateId, shape: Shape) -> NodeId {
        *self.ids.entry((predicate_id, shape)).or_insert_with_key(|(_, shape)| {
            let predicate = Arc::clone(program.get(predicate_id));
            let columns = match shape {
                Shape::Part(pattern) => pattern.open_columns(),
                _ => (0..predicate.arity).collect(),
            };
            let (shape, rules, reads) = (shape.clone(), Vec::new(), Vec::new());
            self.nodes.push(Node { predicate_id, predicate, shape, columns, rules, reads, stratum: 0 });
            NodeId(self.nodes.len() - 1)
        })
    }

    fn resolve(&mut self, program: &Program, rule: &Rule<PredicateId>) -> Rule<NodeId> {
        let body = map_atoms_given(&rule.body, &[], &mut |atom, given| {
            let pattern = Pattern::new(&atom.args, given);
            let head = |member: NodeId| match &self.node(member).shape {
                Shape::Part(head) => Some(head),
                _ => None,
            };
            let mut members = if is_contradictory(given) { Vec::new() } else { self.members[atom.source.0].clone() };
            members.retain(|&member| head(member).is_none_or(|head| head.unifies(&pattern)));
            let source = match members[..] {
                [] if self.is_bare(atom.source) => self.intern(program, atom.source, Shape::Facts),
                [only] if head(only).is_none_or(|head| head.is_fixed_by(&pattern)) => only,
                _ => self.intern(program, atom.source, Shape::View(members)),
            };
            Atom { source, args: stored(&atom.args, &self.node(source).columns), place: atom.place }
        });
        rule.rewritten(rule.head.clone(), body)
    }

    fn note_reads(&mut self, rule: &Rule<NodeId>) {
        for (atom, _) in atoms(&rule.body) {
            let members = match &self.nodes[atom.source.0].shape {
                Shape::View(members) => members,
                _ => std::slice::from_ref(&atom.source),
            };
            for member in members {
                self.parts.get_mut(member).into_iter().for_each(|part| part.read_through.push(atom.source));
            }
        }
    }

    fn define(&mut self, id: NodeId) {
        let node = self.node(id);
        let own_rules = |part: &Part| {
            let rules =
                part.rules.iter().map(|rule| rule.rewritten(stored(&rule.head, &node.columns), rule.body.clone()));
            rules.collect::<Vec<_>>()
        };
        let rules = match &node.shape {
            Shape::View(members) => {
                let rules = members.iter().flat_map(|member| match self.parts.get(member) {
                    Some(part) if part.read_through.iter().all(|&reader| reader == id) => own_rules(part),
                    _ => vec![self.copy_rule(*member)],
                });
                rules.collect()
            }
            _ => self.parts.get(&id).map(own_rules).unwrap_or_default(),
        };
        let mut reads: Vec<NodeId> = reads(&rules).collect();
        reads.sort_unstable();
        reads.dedup();
        (self.nodes[id.0].rules, self.nodes[id.0].reads) = (rules, reads);
    }

    /// The rule by which a view holds the rows of `member`.
    fn copy_rule(&self, member: NodeId) -> Rule<NodeId> {
        let Node { predicate, shape, columns, .. } = self.node(member);
        let term = |column: usize| match shape {
            Shape::Part(pattern) if let Some(id) = pattern.constant(column) => Term::Const(id),
            _ => Term::Var(Var(column + 1)),
        };
        let all: Vec<usize> = (0..predicate.arity).collect();
        let terms: Vec<Term> = all.iter().copied().map(term).collect();
        let place = Place(predicate.span);
        Rule {
            head: stored(&terms, &all),
            body: vec![Literal::Atom(Atom { source: member, args: stored(&terms, columns), place })],
            vars: predicate.arity + 1,
            origin: Arc::new(Origin { place, predicate: Some(predicate.name.clone()), spelling: Spelling::default() }),
        }
    }
}
