//! The two ways to evaluate a `forall`: as a test once its variables are bound, or as a generator of some of them.

use super::Source;
use crate::datalog::rule::{Conjunction, Literal, Var, VarSet, body_vars, saturate};

/// `forall { A => B }` as "there is no solution of A without one of B".
pub(super) fn as_test(outer: &[Var], left: &Conjunction<Source>, right: &[Conjunction<Source>]) -> Conjunction<Source> {
    let mut known = body_vars(left);
    known.extend(outer.iter().copied());
    let unmet = |body: &Conjunction<Source>| Literal::Absent {
        outer: body_vars(body).iter().filter(|&var| known.contains(var)).collect(),
        body: body.clone(),
    };
    left.iter().cloned().chain(right.iter().map(unmet)).collect()
}

/// A `forall` whose unbound variables stand only on its right side, where each alternative binds them.
pub(super) struct Generator<'a> {
    pub outer: &'a [Var],
    pub left: &'a Conjunction<Source>,
    pub right: &'a [Conjunction<Source>],
    /// The outer variables that are bound, and those that are not.
    pub inputs: Vec<Var>,
    pub binds: Vec<Var>,
    /// What has a value once the left side is solved.
    pub known: VarSet,
}

impl<'a> Generator<'a> {
    pub fn new(literal: &'a Literal<Source>, bound: &VarSet) -> Option<Self> {
        let Literal::Forall { outer, left, right } = literal else { return None };
        let (inputs, binds): (Vec<Var>, Vec<Var>) = outer.iter().partition(|&&var| bound.contains(var));
        let mut known = body_vars(left);
        if binds.is_empty() || binds.iter().any(|&var| known.contains(var)) {
            return None;
        }
        known.extend(inputs.iter().copied());
        let finds = |body: &Conjunction<Source>| {
            let mut after = known.clone();
            saturate(body, &mut after).is_empty() && binds.iter().all(|&var| after.contains(var))
        };
        right.iter().all(finds).then_some(Self { outer, left, right, inputs, binds, known })
    }
}
