//! Functions and comparisons: what they are called, what they accept, and how an expression is evaluated.

mod args;
mod expression;
mod functions;

use std::ops::RangeInclusive;
use std::sync::Arc;

use hashbrown::HashMap;

use self::args::{Args, Outcome};
pub(crate) use self::expression::Calculator;
pub(crate) use self::functions::WIDEN;
use super::value::Value;

/// Why a function has no result for its arguments.
pub(crate) type Failure = String;

/// Text can double in each round, which would pass the memory budget between two checks of it.
const MAX_TEXT_BYTES: usize = 1 << 26;

fn check_length(function: &str, bytes: usize) -> Result<(), Failure> {
    if bytes > MAX_TEXT_BYTES {
        return Err(format!("`{function}` gives a text of more than {} MiB", MAX_TEXT_BYTES >> 20));
    }
    Ok(())
}

type Native = fn(&mut Args<'_>) -> Result<Outcome, Failure>;
type Custom = dyn Fn(&[Value]) -> Result<Value, Failure> + Send + Sync;

enum Body {
    Native(Native),
    Custom(Box<Custom>),
}

struct Definition {
    name: String,
    arity: RangeInclusive<usize>,
    body: Body,
    is_test: bool,
}

#[derive(Clone)]
pub(crate) struct Function(Arc<Definition>);

impl Function {
    pub fn name(&self) -> &str {
        &self.0.name
    }

    pub fn arity(&self) -> &RangeInclusive<usize> {
        &self.0.arity
    }
}

impl PartialEq for Function {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

/// The functions that rules may call, operators included.
pub(crate) struct Functions(HashMap<String, Function>);

impl Default for Functions {
    fn default() -> Self {
        let mut functions = Self(HashMap::new());
        for (table, is_test) in [(functions::VALUED, false), (functions::TESTS, true)] {
            for (name, arity, native) in table {
                functions.insert(name, arity.clone(), Body::Native(*native), is_test);
            }
        }
        functions
    }
}

impl Functions {
    fn insert(&mut self, name: &str, arity: RangeInclusive<usize>, body: Body, is_test: bool) {
        let definition = Definition { name: name.to_owned(), arity, body, is_test };
        self.0.insert(name.to_owned(), Function(Arc::new(definition)));
    }

    pub fn define(&mut self, name: &str, arity: usize, body: Box<Custom>, is_test: bool) {
        self.insert(name, arity..=arity, Body::Custom(body), is_test);
    }

    pub fn get(&self, name: &str) -> Option<&Function> {
        self.0.get(name)
    }

    /// Whether `name` is a function that gives a boolean, and so may stand alone as a condition.
    pub fn is_test(&self, name: &str) -> bool {
        self.get(name).is_some_and(|function| function.0.is_test)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str).filter(|name| name.starts_with(char::is_alphabetic))
    }
}
