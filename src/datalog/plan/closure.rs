//! Better rewritings for recursions that follow paths.
//!
//! In `reaches(X, Z) :- reaches(X, Y), depends(Y, Z)` one column *moves*, and the others are carried along unread. So
//! the rows for each `X` are a search of one graph, which is the same for all of them. A fixpoint need only find that
//! graph's *steps*, and the *seeds* that the other rules give.

use std::borrow::Cow;

use super::demand::local;
use super::factor::handed_up;
use super::stratum::{Derivation, Stratum, from_below};
use crate::datalog::database::Table;
use crate::datalog::graph::{Graph, NodeId};
use crate::datalog::program::Type;
use crate::datalog::rule::{Atom, Literal, Rule, Term, Var, atoms};

/// The search that completes a node once its rewritten stratum has run.
pub(crate) struct Walk {
    pub moving: usize,
    pub seeds: Table,
    /// The values that the moving column takes, and the pairs of one and the next.
    pub places: Table,
    pub steps: Table,
    /// A recursive rule, to which the search is charged.
    pub derivation: Derivation,
}

fn reads(rule: &Rule<NodeId>, id: NodeId) -> bool {
    atoms(&rule.body).iter().any(|(atom, _)| atom.source == id)
}

/// The first atom of `r(X, Z) :- r(X, Y), r(Y, Z)`, if that is the rule.
fn transitive(rule: &Rule<NodeId>, id: NodeId) -> Option<&Atom<NodeId>> {
    let [Literal::Atom(one), Literal::Atom(other)] = &rule.body[..] else { return None };
    let &[from @ Term::Var(_), to @ Term::Var(_)] = &rule.head[..] else { return None };
    let chains = |[first, second]: &[&Atom<NodeId>; 2]| {
        matches!(first.args[..], [start, via @ Term::Var(_)]
            if start == from && second.args == [via, to] && via != from && via != to)
    };
    let is_own = one.source == id && other.source == id && from != to;
    [[one, other], [other, one]].into_iter().find(chains).filter(|_| is_own).map(|[first, _]| first)
}

/// The node's rules. If all that is recursive about it is to be transitive, each other rule extends a path instead,
/// which gives the same rows without finding a path once for each place at which it can be cut.
pub(super) fn linear_rules(graph: &Graph, id: NodeId) -> Cow<'_, [Rule<NodeId>]> {
    let node = graph.node(id);
    let path = node.rules.iter().find_map(|rule| transitive(rule, id));
    let Some(path) = path.filter(|_| graph.strata[node.stratum].len() == 1) else { return Cow::from(&node.rules) };
    let others = node.rules.iter().filter(|rule| transitive(rule, id).is_none());
    if others.clone().any(|rule| reads(rule, id)) {
        return Cow::from(&node.rules);
    }
    let extending = |rule: &Rule<NodeId>| {
        let from = Term::Var(Var(rule.vars));
        let path = Literal::Atom(Atom { args: vec![from, rule.head[0]], ..*path });
        Rule { vars: rule.vars + 1, ..rule.rewritten(vec![from, rule.head[1]], [&[path], &rule.body[..]].concat()) }
    };
    others.flat_map(|rule| [rule.clone(), extending(rule)]).collect()
}

impl Stratum {
    /// Like [`Stratum::whole`], if the node is recursive and every one of its rules has the shape for a walk.
    pub fn walked(graph: &Graph, id: NodeId) -> Option<(Self, Walk)> {
        let node = graph.node(id);
        if graph.strata[node.stratum].len() > 1 || !node.reads.contains(&id) || node.width() < 2 {
            return None;
        }
        let rules = linear_rules(graph, id);
        let (recursive, others): (Vec<_>, Vec<_>) = rules.iter().partition(|rule| reads(rule, id));
        let first = recursive.first()?;
        let moving = (0..node.width()).find(|&column| handed_up(first, id, &[column]).is_some())?;
        // A value that contradicts the declaration must be blamed on the right rule.
        let is_typed = node.predicate.kind(node.columns[moving]) != Type::Any;
        if is_typed && recursive.iter().any(|rule| rule.origin.place.0 != first.origin.place.0) {
            return None;
        }
        let (mut stratum, whole) = (Stratum::default(), Table::whole(id));
        let [_, seeds, places, steps] = [node.width(), node.width(), 1, 2].map(|width| stratum.add_table(whole, width));
        let derivation = |rule: &Rule<NodeId>, target, head, body| {
            let node = (target == seeds || target == whole).then_some(id);
            Derivation { rule: rule.rewritten(head, body), target, node }
        };
        for rule in others {
            stratum.derivations.push(derivation(rule, seeds, rule.head.clone(), from_below(&rule.body)));
        }
        for rule in &recursive {
            let (call, rest) = handed_up(rule, id, &[moving])?;
            let step = [call.args[moving], rule.head[moving]];
            // Steps that come from a join could be far more than the rows that they lead to.
            let has_step = |literal: &Literal<_>| matches!(literal, Literal::Atom(atom) if step.iter().all(|term| atom.args.contains(term)));
            if !rest.iter().any(has_step) {
                return None;
            }
            let body = [vec![Literal::Atom(call.project(local(places), &[moving]))], from_below(&rest)].concat();
            stratum.derivations.push(derivation(rule, steps, step.to_vec(), body));
        }
        for (table, width, column) in [(seeds, node.width(), moving), (steps, 2, 1)] {
            let args: Vec<Term> = (0..width).map(|offset| Term::Var(Var(first.vars + offset))).collect();
            let (head, atom) = (vec![args[column]], Atom { source: local(table), args, place: first.origin.place });
            let mut derivation = derivation(first, places, head, vec![Literal::Atom(atom)]);
            derivation.rule.vars += width;
            stratum.derivations.push(derivation);
        }
        let derivation = derivation(first, whole, Vec::new(), Vec::new());
        Some((stratum, Walk { moving, seeds, places, steps, derivation }))
    }
}
