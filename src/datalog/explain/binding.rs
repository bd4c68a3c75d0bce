//! Values for the variables of a rule.

use std::ops::ControlFlow;

use hashbrown::HashSet;

use crate::datalog::eval::Binding;
use crate::datalog::interner::{Id, Interner};
use crate::datalog::rule::{Comparator, Literal, Term, Var, comparisons};

pub(super) fn value_of(term: Term, binding: &Binding) -> Option<Id> {
    term.constant().or_else(|| binding[term.var()?.0])
}

pub(super) fn row_of(terms: &[Term], binding: &Binding) -> Vec<Id> {
    terms.iter().map(|&term| value_of(term, binding).expect("a solution binds every argument")).collect()
}

/// `binding`, extended so that `terms` have the given values, if they can have them.
pub(super) fn unify(
    terms: &[Term],
    mut binding: Binding,
    values: impl IntoIterator<Item = Option<Id>>,
) -> Option<Binding> {
    let mut given = terms.iter().zip(values).filter_map(|(&term, id)| Some((term, id?)));
    let fits = given.all(|(term, id)| match term {
        Term::Const(own) => own == id,
        Term::Var(var) => *binding[var.0].get_or_insert(id) == id,
    });
    fits.then_some(binding)
}

/// `given`, with the constant of each `X = c` in `body`. The atoms hold those constants already.
pub(super) fn with_constants<S>(body: &[Literal<S>], given: &Binding) -> Binding {
    let constant = |var| comparisons(body).find_map(|comparison| comparison.constant_for(Var(var), Comparator::Equal));
    given.iter().enumerate().map(|(var, id)| id.or_else(|| constant(var))).collect()
}

/// Distinct solutions, up to a limit.
pub(super) struct Sample {
    solutions: HashSet<Binding>,
    limit: usize,
    pub is_cut: bool,
}

impl Sample {
    pub fn new(limit: usize) -> Self {
        Self { solutions: HashSet::new(), limit, is_cut: false }
    }

    pub fn add(&mut self, solution: &Binding) -> ControlFlow<()> {
        if !self.solutions.contains(solution) {
            if self.solutions.len() == self.limit {
                self.is_cut = true;
                return ControlFlow::Break(());
            }
            self.solutions.insert(solution.clone());
        }
        ControlFlow::Continue(())
    }

    /// In the order of their values.
    pub fn sorted(self, values: &Interner) -> Vec<Binding> {
        let mut solutions: Vec<Binding> = self.solutions.into_iter().collect();
        solutions
            .sort_by_cached_key(|solution| solution.iter().flatten().map(|&id| values.value(id)).collect::<Vec<_>>());
        solutions
    }
}
