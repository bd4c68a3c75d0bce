//! A better rewriting for a few keys of a recursion that hands its answers up unchanged.
//!
//! Asked for `reaches(a, Z)` under `reaches(X, Z) :- depends(X, Y), reaches(Y, Z)`, magic sets answer every node
//! that `a` reaches, which is quadratic. It is enough to find the keys that each asked key leads to, its *context*,
//! and to credit their non-recursive answers to the key that was asked.

use super::demand::local;
use super::stratum::{Derivation, Stratum, from_below};
use crate::datalog::database::Table;
use crate::datalog::graph::{Graph, NodeId};
use crate::datalog::rule::{Atom, Literal, Rule, Term, Var, VarSet, atoms, body_vars, saturate, vars_of};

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
        for (index, rule) in node.rules.iter().enumerate() {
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
                let (call, rest) = tail_call(rule, id, columns)?;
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

/// The rule's one recursive atom and the rest of its body, if that atom's open columns go to the head untouched and
/// the rest leads from the head's key to the atom's.
fn tail_call<'a>(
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
    let key = |terms: &[Term]| columns.iter().map(|&column| terms[column]).collect::<Vec<_>>();
    let (head_key, call_key) = (key(&rule.head), key(&call.args));
    let mut bound: VarSet = vars_of(&head_key).collect();
    let mut taken = body_vars(&rest);
    taken.extend(bound.iter().chain(vars_of(&call_key)));
    for column in (0..rule.head.len()).filter(|column| !columns.contains(column)) {
        let var = rule.head[column].var().filter(|&var| call.args[column] == Term::Var(var) && !taken.contains(var))?;
        taken.insert(var);
    }
    // The rest also runs for keys that have no answers, so it must not be able to fail or to invent values.
    let harmless = !rest.iter().any(Literal::is_fallible) && atoms(&rest).iter().all(|(atom, _)| atom.source != id);
    let leads = saturate(&rest, &mut bound).is_empty() && call_key.iter().all(|&term| bound.binds(term));
    (harmless && leads).then_some((call, rest))
}
