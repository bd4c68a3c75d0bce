//! Improves a join that is followed by a test, where trying every pair would be quadratic.

use super::{Action, Plan, Source, Step};
use crate::datalog::rule::{Comparator, Comparison, Expr, Var, vars_of};

/// The side of an equation that has only variables of `binds`, and the side that has none.
fn sides(test: &Comparison, binds: &[Var]) -> Option<[Expr; 2]> {
    let uses = |expr: &Expr, bound_here: bool| {
        let mut found = false;
        expr.visit_vars(&mut |var| found |= binds.contains(&var) == bound_here);
        found
    };
    let splits = |[own, other]: &[&Expr; 2]| !uses(own, false) && !uses(other, true) && uses(other, false);
    let orders = [[&test.left, &test.right], [&test.right, &test.left]];
    Some(orders.into_iter().find(splits).filter(|_| test.comparator == Comparator::Equal)?.map(Expr::clone))
}

pub(super) fn fuse(mut plan: Plan) -> Plan {
    for at in (1..plan.len()).rev() {
        let [join, Step { action: Action::Test(test), keep, rest }] = &mut plan[at - 1..=at] else { continue };
        let Action::Join { lookup, binds, also } = &join.action else { continue };
        let (lookup, binds) = (lookup.clone(), binds.clone());
        let is_product = matches!(lookup.source, Source::Node(_)) && vars_of(&lookup.key).next().is_none();
        if !also.is_empty() {
            continue;
        } else if is_product && let Some([own, other]) = sides(test, &binds) {
            join.action = Action::Pair { lookup, binds, own, other };
        } else if !keep.iter().any(|var| binds.contains(var)) {
            let mut rest = rest.take();
            if let Some(rest) = &mut rest {
                rest.inputs.retain(|var| !binds.contains(var) && !vars_of(&lookup.key).any(|key| key == *var));
                rest.inputs.extend(vars_of(&lookup.key));
            }
            *join = Step { action: Action::Witness { lookup, binds, test: test.clone() }, keep: keep.clone(), rest };
            plan.remove(at);
        }
    }
    plan
}
