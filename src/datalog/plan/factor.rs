//! A better rewriting for a few keys of a recursion that hands its answers up unchanged.
//!
//! Asked for `reaches(a, Z)` under `reaches(X, Z) :- depends(X, Y), reaches(Y, Z)`, magic sets answer every node
//! that `a` reaches, which is quadratic. It is enough to find the keys that each asked key leads to, its *context*,
//! and to credit their non-recursive answers to the key that was asked.

use super::closure::linear_rules;
use super::demand::local;
use super::stratum::{Derivation, Stratum, from_below};
use crate::datalog::database::Table;
use crate::datalog::graph::{Graph, NodeId};
use crate::datalog::rule::{Atom, Literal, Rule, Term, Var, VarSet, atoms, body_vars, saturate};

impl Stratum {
    /// Like [`Stratum::demanded`], if the node is recursive and every one of its rules has the shape for it.
    pub fn factored(graph: &Graph, first: Table, columns: &[usize]) -> Option<Self> {
        let (id, node) = (first.node, graph.node(first.node));
        if graph.strata[node.stratum].len() > 1 || !node.reads.contains(&id) {
            return None;
        }
        let mut stratum = Stratum::default();
        let keys = stratum.add_table(first, columns.len());
        let answers = stratum.add_table(first, node.width());
        let context = stratum.add_table(first, 2 * columns.len());
        for (index, rule) in linear_rules(graph, id).iter().enumerate() {
            let asked: Vec<Term> = (0..columns.len()).map(|offset| Term::Var(Var(rule.vars + offset))).collect();
            let leads_to = |terms: &[Term]| asked.iter().copied().chain(columns.iter().map(|&at| terms[at])).collect();
            let atom = |table, args| Literal::Atom(Atom { source: local(table), args, place: rule.origin.place });
            let mut derive = |target, node, head, body| {
                let rule = Rule { vars: rule.vars + asked.len(), ..rule.rewritten(head, body) };
                stratum.derivations.push(Derivation { rule, target, node });
            };
            if index == 0 {
                derive(context, None, asked.repeat(2), vec![atom(keys, asked.clone())]);
            }
            let guarded = |rest| [vec![atom(context, leads_to(&rule.head))], from_below(rest)].concat();
            if atoms(&rule.body).iter().any(|(atom, _)| atom.source == id) {
                let (call, rest) =
                    handed_up(rule, id, columns).filter(|(call, rest)| leads(&rule.head, rest, &call.args, columns))?;
                derive(context, None, leads_to(&call.args), guarded(&rest));
            } else {
                let mut head = rule.head.clone();
                columns.iter().zip(&asked).for_each(|(&column, &key)| head[column] = key);
                derive(answers, Some(id), head, guarded(&rule.body));
            }
        }
        Some(stratum)
    }
}

/// The rule's one recursive atom and the rest of its body, if the columns of that atom other than `columns` go to the
/// head untouched.
pub(super) fn handed_up<'a>(
    rule: &'a Rule<NodeId>,
    id: NodeId,
    columns: &[usize],
) -> Option<(&'a Atom<NodeId>, Vec<Literal<NodeId>>)> {
    let (index, call) = rule.body.iter().enumerate().find_map(|(index, literal)| match literal {
        Literal::Atom(atom) if atom.source == id => Some((index, atom)),
        _ => None,
    })?;
    let mut rest = rule.body.clone();
    rest.remove(index);
    let mut taken = body_vars(&rest);
    taken.extend(columns.iter().flat_map(|&column| [rule.head[column], call.args[column]]).filter_map(Term::var));
    for column in (0..rule.head.len()).filter(|column| !columns.contains(column)) {
        let var = rule.head[column].var().filter(|&var| call.args[column] == Term::Var(var) && !taken.contains(var))?;
        taken.insert(var);
    }
    atoms(&rest).iter().all(|(atom, _)| atom.source != id).then_some((call, rest))
}

/// Whether `rest` leads from the key of `head` to that of `call`. It also runs for keys that have no answers, so it
/// must not be able to fail or to invent values.
fn leads(head: &[Term], rest: &[Literal<NodeId>], call: &[Term], columns: &[usize]) -> bool {
    let mut bound: VarSet = columns.iter().filter_map(|&column| head[column].var()).collect();
    let is_harmless = !rest.iter().any(Literal::is_fallible);
    is_harmless && saturate(rest, &mut bound).is_empty() && columns.iter().all(|&column| bound.binds(call[column]))
}
