//! Evaluates expressions, comparisons and folds for one row at a time.

use std::cmp::Ordering;

use hashbrown::HashMap;
use regex::Regex;

use super::args::{Args, Operand, Outcome, compare, order};
use super::{Body, Failure, check_length};
use crate::datalog::interner::{Datum, Id, Interner};
use crate::datalog::rule::{Comparator, Comparison, Expr, Fold, Term, Var};
use crate::datalog::value::{Value, check_finite};

/// Printing and comparing sets recurses.
const MAX_SET_DEPTH: u16 = 200;

/// The interned values, and what is needed to compute new ones.
#[derive(Default)]
pub(crate) struct Calculator {
    pub values: Interner,
    stack: Vec<Operand>,
    regexes: HashMap<String, Regex>,
}

#[inline]
fn compares(left: Operand, comparator: Comparator, right: Operand, values: &Interner) -> Result<bool, Failure> {
    let equal = || match (left, right) {
        (Operand::Interned(left), Operand::Interned(right)) => left == right,
        _ => left.get(values) == right.get(values),
    };
    let order = || compare(left.get(values), right.get(values), values);
    Ok(match comparator {
        Comparator::Equal => equal(),
        Comparator::Less => order()?.is_lt(),
        Comparator::AtMost => order()?.is_le(),
        Comparator::Greater => order()?.is_gt(),
        Comparator::AtLeast => order()?.is_ge(),
        Comparator::Unequal | Comparator::In => !equal(),
    })
}

impl Comparison {
    /// Its two sides, if it only compares values that are there, and so needs no [`Calculator`].
    pub fn plain_sides(&self) -> Option<[Term; 2]> {
        Some([self.left.term()?, self.right.term()?]).filter(|_| self.comparator != Comparator::In)
    }

    /// Whether it holds for these values of its [`Self::plain_sides`].
    #[inline]
    pub fn holds_for(&self, [left, right]: [Id; 2], values: &Interner) -> Result<bool, Failure> {
        compares(Operand::Interned(left), self.comparator, Operand::Interned(right), values)
    }
}

impl Calculator {
    /// The value of `expr`, where `row` gives the value of each variable.
    pub fn value(&mut self, expr: &Expr, row: &impl Fn(Var) -> Id) -> Result<Id, Failure> {
        Ok(match self.operand(expr, row)? {
            Operand::Interned(id) => id,
            Operand::Plain(datum) => self.values.intern(datum),
        })
    }

    /// Interns a value that comes from Rust, unless it is one that no rule could make.
    pub fn accept(&mut self, value: &Value) -> Result<Id, Failure> {
        let datum = match *value {
            Value::Bool(flag) => Datum::Bool(flag),
            Value::Int(int) => Datum::Int(int),
            Value::Float(float) => Datum::Float(check_finite(float)?),
            Value::Text(ref text) => Datum::Text(text),
            Value::Set(ref members) => {
                let members = members.iter().map(|member| self.accept(member)).collect::<Result<_, _>>()?;
                return self.set(members);
            }
        };
        Ok(self.values.intern(datum))
    }

    pub fn holds(&mut self, comparison: &Comparison, row: &impl Fn(Var) -> Id) -> Result<bool, Failure> {
        let Comparison { left, comparator, right, .. } = comparison;
        if *comparator == Comparator::In {
            let member = self.value(left, row)?;
            return Ok(self.members(right, row)?.binary_search(&member).is_ok());
        }
        let (left, right) = (self.operand(left, row)?, self.operand(right, row)?);
        compares(left, *comparator, right, &self.values)
    }

    /// How two values compare, if they do.
    #[inline]
    pub fn order(&self, left: Id, right: Id) -> Option<Ordering> {
        order(self.values.get(left), self.values.get(right))
    }

    /// The members of the set that `expr` gives.
    pub fn members(&mut self, expr: &Expr, row: &impl Fn(Var) -> Id) -> Result<&[Id], Failure> {
        match self.operand(expr, row)?.get(&self.values) {
            Datum::Set(members) => Ok(members),
            other => Err(format!("`in` needs a set, but got {}", self.values.describe(other))),
        }
    }

    /// Folds the first terms of a group's distinct tuples. `min` and `max` of nothing have no value.
    pub fn fold(&mut self, fold: Fold, terms: impl ExactSizeIterator<Item = Id>) -> Result<Option<Id>, Failure> {
        match fold {
            Fold::Count => Ok(Some(self.values.intern(Datum::Int(terms.len() as i64)))),
            Fold::Sum => self.sum(terms).map(Some),
            Fold::Min => self.extreme(terms, Ordering::Less),
            Fold::Max => self.extreme(terms, Ordering::Greater),
            Fold::Set => self.set(terms.collect()).map(Some),
        }
    }

    /// The result does not depend on the order of the terms: integers add up in 128 bits, and floats are sorted.
    fn sum(&mut self, terms: impl Iterator<Item = Id>) -> Result<Id, Failure> {
        let (mut ints, mut floats) = (0_i128, Vec::new());
        for term in terms {
            match self.values.get(term) {
                Datum::Int(int) => ints += i128::from(int),
                Datum::Float(float) => floats.push(float),
                other => return Err(format!("`sum` needs numbers, but got {}", self.values.describe(other))),
            }
        }
        floats.sort_unstable_by(f64::total_cmp);
        let total = if floats.is_empty() {
            i64::try_from(ints).ok().map(Datum::Int)
        } else {
            Some(floats.iter().sum::<f64>() + ints as f64).filter(|total| total.is_finite()).map(Datum::Float)
        };
        Ok(self.values.intern(total.ok_or("overflow in `sum`")?))
    }

    fn extreme(&self, mut terms: impl Iterator<Item = Id>, wanted: Ordering) -> Result<Option<Id>, Failure> {
        let Some(mut best) = terms.next() else { return Ok(None) };
        for term in terms {
            let datum = self.values.get(term);
            let order = compare(datum, self.values.get(best), &self.values)?;
            // Between 1 and 1.0 the integer wins, whichever came first.
            if order == wanted || (order.is_eq() && matches!(datum, Datum::Int(_))) {
                best = term;
            }
        }
        Ok(Some(best))
    }

    fn set(&mut self, members: Vec<Id>) -> Result<Id, Failure> {
        let set = self.values.intern_set(members);
        if self.values.depth(set) > MAX_SET_DEPTH {
            return Err(format!("sets are nested more than {MAX_SET_DEPTH} deep"));
        }
        Ok(set)
    }

    #[inline]
    fn operand(&mut self, expr: &Expr, row: &impl Fn(Var) -> Id) -> Result<Operand, Failure> {
        match *expr {
            Expr::Term(Term::Var(var)) => Ok(Operand::Interned(row(var))),
            Expr::Term(Term::Const(id)) => Ok(Operand::Interned(id)),
            _ => {
                let base = self.stack.len();
                let result = self.compute(expr, row, base);
                self.stack.truncate(base);
                result
            }
        }
    }

    fn compute(&mut self, expr: &Expr, row: &impl Fn(Var) -> Id, base: usize) -> Result<Operand, Failure> {
        let (function, args) = match expr {
            Expr::Call(function, args) => (function, args),
            Expr::Set(members) => {
                let members = members.iter().map(|member| self.value(member, row)).collect::<Result<_, _>>()?;
                return self.set(members).map(Operand::Interned);
            }
            Expr::Term(_) => return self.operand(expr, row),
        };
        for arg in args {
            let operand = self.operand(arg, row)?;
            self.stack.push(operand);
        }
        let (name, operands) = (function.name(), &self.stack[base..]);
        let mut args = Args { name, operands, values: &self.values, regexes: &mut self.regexes };
        let outcome = match &function.0.body {
            Body::Native(native) => native(&mut args)?,
            Body::Custom(custom) => {
                let values: Vec<Value> = (0..operands.len()).map(|index| args.value(index)).collect();
                Outcome::Operand(Operand::Interned(self.accept(&custom(&values)?)?))
            }
        };
        Ok(match outcome {
            Outcome::Operand(operand) => operand,
            Outcome::Text(text) => {
                check_length(name, text.len())?;
                Operand::Interned(self.values.intern(Datum::Text(&text)))
            }
            Outcome::Set(members) => Operand::Interned(self.set(members)?),
        })
    }
}
