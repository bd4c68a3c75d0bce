//! Typed access to a function's arguments, so that each function says only what it computes.

use std::cmp::Ordering;

use hashbrown::HashMap;
use regex::Regex;

use super::Failure;
use crate::datalog::interner::{Datum, Id, Interner};
use crate::datalog::value::{Value, compare_int_to_float};

/// How many compiled patterns are kept. A parameter can bring a new one with each query.
const MAX_REGEXES: usize = 4096;

/// A value in the middle of an expression. Numbers and booleans are interned only if they are kept.
#[derive(Clone, Copy)]
pub(super) enum Operand {
    Interned(Id),
    Plain(Datum<'static>),
}

impl Operand {
    #[inline]
    pub fn get(self, values: &Interner) -> Datum<'_> {
        match self {
            Operand::Interned(id) => values.get(id),
            Operand::Plain(datum) => datum,
        }
    }
}

/// A function's result.
pub(super) enum Outcome {
    Operand(Operand),
    Text(String),
    Set(Vec<Id>),
}

impl From<bool> for Outcome {
    fn from(flag: bool) -> Self {
        Outcome::Operand(Operand::Plain(Datum::Bool(flag)))
    }
}

impl From<i64> for Outcome {
    fn from(int: i64) -> Self {
        Outcome::Operand(Operand::Plain(Datum::Int(int)))
    }
}

impl From<f64> for Outcome {
    fn from(float: f64) -> Self {
        Outcome::Operand(Operand::Plain(Datum::Float(float)))
    }
}

pub(super) struct Args<'a> {
    pub name: &'a str,
    pub operands: &'a [Operand],
    pub values: &'a Interner,
    pub regexes: &'a mut HashMap<String, Regex>,
}

impl<'a> Args<'a> {
    #[inline]
    pub fn get(&self, index: usize) -> Datum<'a> {
        self.operands[index].get(self.values)
    }

    pub fn value(&self, index: usize) -> Value {
        self.values.value_of(self.get(index))
    }

    pub fn expected(&self, index: usize, kind: &str) -> Failure {
        format!("`{}` needs {kind}, but got {}", self.name, self.values.describe(self.get(index)))
    }

    pub fn text(&self, index: usize) -> Result<&'a str, Failure> {
        match self.get(index) {
            Datum::Text(text) => Ok(text),
            _ => Err(self.expected(index, "text")),
        }
    }

    /// A position in a text, or a length.
    pub fn size(&self, index: usize) -> Result<usize, Failure> {
        match self.get(index) {
            Datum::Int(int @ 0..) => Ok(usize::try_from(int).unwrap_or(usize::MAX)),
            _ => Err(self.expected(index, "an integer of 0 or more")),
        }
    }

    pub fn float(&self, index: usize) -> Result<f64, Failure> {
        match self.get(index) {
            Datum::Int(int) => Ok(int as f64),
            Datum::Float(float) => Ok(float),
            _ => Err(self.expected(index, "a number")),
        }
    }

    pub fn set(&self, index: usize) -> Result<&'a [Id], Failure> {
        match self.get(index) {
            Datum::Set(members) => Ok(members),
            _ => Err(self.expected(index, "a set")),
        }
    }

    pub fn regex(&mut self, index: usize) -> Result<&Regex, Failure> {
        let pattern = self.text(index)?;
        if !self.regexes.contains_key(pattern) {
            let regex = Regex::new(pattern).map_err(|error| {
                let cause = error.to_string();
                let cause = cause.rsplit("error: ").next().unwrap_or_default();
                format!("`{pattern}` is no regular expression: {cause}")
            })?;
            if self.regexes.len() == MAX_REGEXES {
                self.regexes.clear();
            }
            self.regexes.insert(pattern.to_owned(), regex);
        }
        Ok(&self.regexes[pattern])
    }
}

/// Orders two numbers, two texts or two booleans. Anything else has no order that a user could have meant.
#[inline]
pub(super) fn order(left: Datum<'_>, right: Datum<'_>) -> Option<Ordering> {
    Some(match (left, right) {
        (Datum::Int(a), Datum::Int(b)) => a.cmp(&b),
        (Datum::Float(a), Datum::Float(b)) => (a + 0.0).total_cmp(&(b + 0.0)),
        (Datum::Int(a), Datum::Float(b)) => compare_int_to_float(a, b + 0.0),
        (Datum::Float(a), Datum::Int(b)) => compare_int_to_float(b, a + 0.0).reverse(),
        (Datum::Text(a), Datum::Text(b)) => a.cmp(b),
        (Datum::Bool(a), Datum::Bool(b)) => a.cmp(&b),
        _ => return None,
    })
}

#[inline]
pub(super) fn compare(left: Datum<'_>, right: Datum<'_>, values: &Interner) -> Result<Ordering, Failure> {
    order(left, right)
        .ok_or_else(|| format!("cannot compare {} with {}", values.describe(left), values.describe(right)))
}
