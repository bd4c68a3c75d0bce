//! The two ways to evaluate a `forall`: as a test once its variables are bound, or as a generator of some of them.

use super::Source;
use super::estimate::Estimate;
use crate::datalog::rule::{Conjunction, Literal, Place, Term, Var, VarSet, body_vars, saturate};

/// `forall { A => B }` as "there is no solution of A without one of B".
pub(crate) fn as_test<S: Clone>(
    outer: &[Var],
    left: &Conjunction<S>,
    right: &[Conjunction<S>],
    place: Place,
) -> Conjunction<S> {
    let mut known = body_vars(left);
    known.extend(outer.iter().copied());
    let unmet = |body: &Conjunction<S>| Literal::Absent {
        outer: body_vars(body).iter().filter(|&var| known.contains(var)).collect(),
        body: body.clone(),
        place,
    };
    left.iter().cloned().chain(right.iter().map(unmet)).collect()
}

/// A `forall` whose unbound variables stand only on its right side, where each alternative binds all of them or none.
pub(super) struct Generator<'a> {
    pub outer: &'a [Var],
    /// Its left side, less the solutions that an alternative accepts whatever the unbound variables are.
    pub left: Conjunction<Source>,
    /// The alternatives that bind them.
    pub right: Vec<Conjunction<Source>>,
    /// The outer variables that are bound, and those that are not.
    pub inputs: Vec<Var>,
    pub binds: Vec<Var>,
    /// What has a value once the left side is solved.
    pub known: VarSet,
    pub place: Place,
}

impl<'a> Generator<'a> {
    pub fn new(literal: &'a Literal<Source>, bound: &VarSet) -> Option<Self> {
        let &Literal::Forall { ref outer, ref left, ref right, place } = literal else { return None };
        let (inputs, binds): (Vec<Var>, Vec<Var>) = outer.iter().partition(|&&var| bound.contains(var));
        let mentions = |body: &Conjunction<Source>| body_vars(body).iter().any(|var| binds.contains(&var));
        if binds.is_empty() || mentions(left) {
            return None;
        }
        let mut known = body_vars(left);
        known.extend(inputs.iter().copied());
        let finds = |body: &Conjunction<Source>| {
            let mut after = known.clone();
            saturate(body, &mut after).is_empty() && binds.iter().all(|&var| after.contains(var))
        };
        let (right, waivers): (Vec<_>, Vec<_>) = right.iter().cloned().partition(mentions);
        let usable = !right.is_empty() && right.iter().all(finds);
        usable.then(|| Self {
            outer,
            left: as_test(&inputs, left, &waivers, place),
            right,
            inputs,
            binds,
            known,
            place,
        })
    }
}

/// What is estimated of a generator.
#[derive(Clone, Copy)]
pub(super) struct Generation {
    /// One of the variables that it finds.
    pub var: Var,
    /// The share of rows that have no features.
    pub featureless: f64,
    /// Its posting lists are not stored yet, and may be vast.
    pub explosive: bool,
    /// It rules out so few values that it gives much of the cross product.
    pub weak: bool,
}

/// Corrects the estimates of the generators among `options` by what else could bind their variables.
pub(super) fn weigh_generators(options: &mut Vec<(usize, Estimate)>, body: &[Literal<Source>]) {
    let generators: Vec<(usize, Generation)> =
        options.iter().enumerate().filter_map(|(at, (_, estimate))| Some((at, estimate.generates?))).collect();
    let enumerated = |options: &[(usize, Estimate)], var: Var| {
        let binds = |index: usize| matches!(&body[index], Literal::Atom(atom) if atom.args.contains(&Term::Var(var)));
        options.iter().filter(|(index, _)| binds(*index)).map(|(_, atom)| atom.fanout).reduce(f64::min).unwrap_or(0.0)
    };
    let own: Vec<f64> = generators.iter().map(|&(at, _)| options[at].1.fanout).collect();
    for (&(at, Generation { var, featureless, .. }), &fanout) in generators.iter().zip(&own) {
        // A row without features falls to the other generators, or else tries every value.
        let all = enumerated(options, var);
        let others = generators.iter().zip(&own).filter(|((other_at, other), _)| *other_at != at && other.var == var);
        let fallback = others.map(|((_, other), own)| own + other.featureless * all).fold(0.9 * all, f64::min);
        let estimate = &mut options[at].1;
        let fanout = ((1.0 - featureless) * fanout + featureless * fallback).max(1.0);
        estimate.cost_per_row += fanout - estimate.fanout;
        estimate.fanout = fanout;
    }
    let has_safe = |var: Var| generators.iter().any(|(_, other)| other.var == var && !other.explosive);
    options.retain(|(_, estimate)| !estimate.generates.is_some_and(|own| own.explosive && has_safe(own.var)));
}
