//! Improves a join that is followed by a test, where trying every pair would be quadratic.

use std::cmp::Ordering;

use super::{Action, Bounds, Plan, Source, Step};
use crate::datalog::rule::{Aggregation, Comparator, Comparison, Expr, Fold, Var, vars_of};

/// `test` as the side that has only variables of `binds`, how that compares, and the side that has none of them.
pub(super) fn sides<'a>(test: &'a Comparison, binds: &[Var]) -> Option<(&'a Expr, Comparator, &'a Expr)> {
    let uses = |expr: &Expr, bound_here: bool| {
        let mut found = false;
        expr.visit_vars(&mut |var| found |= binds.contains(&var) == bound_here);
        found
    };
    let reversed = match test.comparator {
        Comparator::Unequal | Comparator::In => return None,
        Comparator::Equal => Comparator::Equal,
        Comparator::Less => Comparator::Greater,
        Comparator::AtMost => Comparator::AtLeast,
        Comparator::Greater => Comparator::Less,
        Comparator::AtLeast => Comparator::AtMost,
    };
    let orders = [(&test.left, test.comparator, &test.right), (&test.right, reversed, &test.left)];
    orders
        .into_iter()
        .find(|(own, _, other)| uses(own, true) && !uses(own, false) && !uses(other, true) && uses(other, false))
}

/// The limits that `tests` set to one expression of `binds`, if possible to one that they limit on both sides.
pub(super) fn bounds<'a>(tests: impl Iterator<Item = &'a Comparison>, binds: &[Var]) -> Option<Bounds> {
    let all: Vec<_> = tests.filter_map(|test| sides(test, binds)).filter(|side| side.1 != Comparator::Equal).collect();
    let of = |&(own, ..): &(&Expr, _, _)| {
        let limits = all.iter().filter(|side| side.0 == own).map(|&(_, comparator, limit)| (comparator, limit.clone()));
        Bounds { own: own.clone(), limits: limits.collect(), extreme: None }
    };
    all.iter().map(of).min_by_key(|bounds| !bounds.is_band())
}

impl Bounds {
    /// Whether there are limits on both sides.
    pub(super) fn is_band(&self) -> bool {
        let upper = self.limits.iter().filter(|limit| matches!(limit.0, Comparator::Less | Comparator::AtMost));
        (1..self.limits.len()).contains(&upper.count())
    }
}

/// Spares the plan of a `min` or a `max` the values within bounds that cannot win.
pub(super) fn fuse_extreme(plan: &mut Plan, head: &Aggregation) {
    if let [Step { action: Action::Between { bounds, .. }, .. }, tests @ ..] = &mut plan[..]
        && tests.len() == bounds.limits.len()
        && bounds.own.term() == Some(head.terms[0])
    {
        bounds.extreme = match head.fold {
            Fold::Min => Some(Ordering::Less),
            Fold::Max => Some(Ordering::Greater),
            _ => None,
        };
    }
}

pub(super) fn fuse(mut plan: Plan) -> Plan {
    for at in (1..plan.len()).rev() {
        let [join, Step { action: Action::Test(test), keep, rest }, later @ ..] = &mut plan[at - 1..] else { continue };
        let Action::Join { lookup, binds, also } = &join.action else { continue };
        let (lookup, binds) = (lookup.clone(), binds.clone());
        let is_product = matches!(lookup.source, Source::Node(_)) && vars_of(&lookup.key).next().is_none();
        if !also.is_empty() {
            continue;
        } else if is_product && let Some((own, Comparator::Equal, other)) = sides(test, &binds) {
            join.action = Action::Pair { lookup, binds, own: own.clone(), other: other.clone() };
        } else if !keep.iter().any(|var| binds.contains(var)) {
            let mut rest = rest.take();
            if let Some(rest) = &mut rest {
                rest.inputs.retain(|var| !binds.contains(var) && !vars_of(&lookup.key).any(|key| key == *var));
                rest.inputs.extend(vars_of(&lookup.key));
            }
            *join = Step { action: Action::Witness { lookup, binds, test: test.clone() }, keep: keep.clone(), rest };
            plan.remove(at);
        } else if is_product {
            let later =
                later.iter().map_while(|step| if let Action::Test(test) = &step.action { Some(test) } else { None });
            if let Some(bounds) = bounds([&*test].into_iter().chain(later), &binds) {
                join.action = Action::Between { lookup, binds, bounds };
            }
        }
    }
    plan
}
