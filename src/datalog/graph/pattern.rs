//! The shape of a head or an atom, as far as constants decide which rows it can have.

use crate::datalog::interner::Id;
use crate::datalog::rule::{Comparator, Comparison, Term, Var};

#[derive(Clone, PartialEq, Eq, Hash)]
enum Slot {
    Const(Id),
    /// `first` is the first column with this variable. `except` are the constants that the body says it is not.
    Var {
        first: usize,
        except: Vec<Id>,
    },
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Pattern(Vec<Slot>);

/// Whether one of `given` says `X = c` and another `X != c` or `X = d`, as multiplying out a `;` can bring about.
pub(super) fn is_contradictory(given: &[&Comparison]) -> bool {
    let refuted = |var: Var, id: Id| {
        given.iter().any(|other| {
            other.constant_for(var, Comparator::Unequal) == Some(id)
                || other.constant_for(var, Comparator::Equal).is_some_and(|other| other != id)
        })
    };
    given.iter().any(|comparison| {
        let var = [&comparison.left, &comparison.right].into_iter().find_map(|side| side.term()?.var());
        var.is_some_and(|var| comparison.constant_for(var, Comparator::Equal).is_some_and(|id| refuted(var, id)))
    })
}

impl Pattern {
    /// The shape of `args` where the `given` comparisons hold.
    pub fn new(args: &[Term], given: &[&Comparison]) -> Self {
        let except = |var: Var| given.iter().filter_map(|given| given.constant_for(var, Comparator::Unequal)).collect();
        let slot = |(column, arg): (usize, &Term)| match *arg {
            Term::Const(id) => Slot::Const(id),
            Term::Var(var) => {
                Slot::Var { first: args.iter().position(|other| other == arg).unwrap_or(column), except: except(var) }
            }
        };
        Self(args.iter().enumerate().map(slot).collect())
    }

    /// The columns that are not constant.
    pub fn open_columns(&self) -> Vec<usize> {
        (0..self.0.len()).filter(|&column| self.constant(column).is_none()).collect()
    }

    pub fn constant(&self, column: usize) -> Option<Id> {
        match self.0[column] {
            Slot::Const(id) => Some(id),
            Slot::Var { .. } => None,
        }
    }

    /// Whether `other` has each constant that this has.
    pub fn is_fixed_by(&self, other: &Pattern) -> bool {
        (0..self.0.len()).all(|column| self.constant(column).is_none_or(|id| other.constant(column) == Some(id)))
    }

    /// Whether some row has both shapes.
    pub fn unifies(&self, other: &Pattern) -> bool {
        let slots = || self.0.iter().enumerate().chain(other.0.iter().enumerate());
        // A column takes the constant of either side, and passes it on to the columns that share its variable.
        let mut values: Vec<Option<Id>> = (0..self.0.len()).map(|column| self.constant(column)).collect();
        loop {
            let before = values.clone();
            for (column, slot) in slots() {
                let known = match slot {
                    Slot::Const(id) => Some(*id),
                    Slot::Var { first, .. } => values[*first],
                };
                if known.zip(values[column]).is_some_and(|(a, b)| a != b) {
                    return false;
                }
                values[column] = values[column].or(known);
                if let Slot::Var { first, except } = slot {
                    values[*first] = values[column];
                    if values[column].is_some_and(|id| except.contains(&id)) {
                        return false;
                    }
                }
            }
            if values == before {
                return true;
            }
        }
    }
}
