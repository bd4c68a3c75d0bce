//! Evaluates the constraints of the Simple Profile and the validation clauses of TOSCA 2.0 on a constant.
//!
//! A clause that depends on something that only an orchestrator knows has no result, and is not held against a value.

use std::cell::RefCell;
use std::cmp::Ordering;

use hashbrown::HashMap;
use regex::Regex;
use serde_json::Value as Json;

use super::definitions::Keys;
use super::literals::{number, timestamp};
use super::scalars::Units;
use crate::datalog::Value;
use crate::tosca::quantity::{amount_of, version_key};

/// How the values of a type are ordered.
pub(super) enum Order<'a> {
    /// By the rules of the primitive of this name.
    Primitive(&'a str),
    Units(Units),
}

impl<'a> Order<'a> {
    /// The order of a data type with these keys, which derives from the primitive `base`.
    pub fn of(base: &'a str, keys: &Keys) -> Self {
        if base == "scalar" { Order::Units(Units::of(keys)) } else { Order::Primitive(base) }
    }
}

/// Compiled patterns. One that Rust's syntax does not cover, such as a lookahead, has `None`.
#[derive(Default)]
pub(super) struct Patterns(RefCell<HashMap<String, Option<Regex>>>);

impl Patterns {
    fn finds(&self, pattern: &str, text: &str) -> Option<bool> {
        let mut compiled = self.0.borrow_mut();
        Some(compiled.entry_ref(pattern).or_insert_with(|| Regex::new(pattern).ok()).as_ref()?.is_match(text))
    }
}

/// A value under test.
pub(super) struct Subject<'a> {
    pub value: &'a Json,
    pub order: &'a Order<'a>,
    pub patterns: &'a Patterns,
}

/// A scalar as it was written.
pub(super) fn spelt(json: &Json) -> String {
    json.as_str().map_or_else(|| json.to_string(), str::to_owned)
}

/// Facts keep a number as text where it would not print back the same.
pub(super) fn numeric(json: &Json) -> Option<f64> {
    json.as_f64().or_else(|| number(json.as_str()?))
}

fn length(json: &Json) -> Option<usize> {
    match json {
        Json::String(text) => Some(text.chars().count()),
        Json::Array(items) => Some(items.len()),
        Json::Object(entries) => Some(entries.len()),
        _ => None,
    }
}

/// Whether any is true, where `None` is not known.
fn any(results: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    let mut so_far = Some(false);
    for next in results {
        if next == Some(true) {
            return next;
        }
        so_far = so_far.and(next);
    }
    so_far
}

fn all(results: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    any(results.map(|result| result.map(|holds| !holds))).map(|fails| !fails)
}

impl Subject<'_> {
    fn compare(&self, a: &Json, b: &Json) -> Option<Ordering> {
        let by = |measure: &dyn Fn(&str) -> Option<f64>| {
            let (a, b) = (measure(a.as_str()?)?, measure(b.as_str()?)?);
            // A product of decimal fractions is rarely exact.
            if (a - b).abs() <= 4.0 * f64::EPSILON * a.abs() { Some(Ordering::Equal) } else { a.partial_cmp(&b) }
        };
        let version = |json: &Json| version_key(&Value::Text(spelt(json)));
        match self.order {
            Order::Units(units) if a.is_string() => by(&|text| units.amount(text)),
            Order::Primitive("version") => Some(version(a)?.cmp(&version(b)?)),
            Order::Primitive("timestamp") => by(&timestamp),
            Order::Primitive(base) if base.starts_with("scalar-unit.") => by(&|text| amount_of(base, text)),
            Order::Primitive("string") if a.is_string() => Some(spelt(a).cmp(&spelt(b))),
            _ if let (Some(a), Some(b)) = (a.as_i64(), b.as_i64()) => Some(a.cmp(&b)),
            _ => numeric(a)?.partial_cmp(&numeric(b)?),
        }
    }

    fn equal(&self, a: &Json, b: &Json) -> Option<bool> {
        match (a, b) {
            _ if a == b => Some(true),
            (Json::Array(a), Json::Array(b)) if a.len() == b.len() => {
                all(a.iter().zip(b).map(|(a, b)| self.equal(a, b)))
            }
            (Json::Object(a), Json::Object(b)) if a.keys().eq(b.keys()) => {
                all(a.values().zip(b.values()).map(|(a, b)| self.equal(a, b)))
            }
            _ => Some(self.compare(a, b).map_or_else(|| spelt(a) == spelt(b), Ordering::is_eq)),
        }
    }

    fn among(&self, value: &Json, list: &Json) -> Option<bool> {
        any(list.as_array()?.iter().map(|member| self.equal(value, member)))
    }

    /// The operators that both languages have.
    fn relate(&self, operator: &str, a: &Json, b: &Json) -> Option<bool> {
        match operator {
            "equal" => self.equal(a, b),
            "greater_than" => self.compare(a, b).map(Ordering::is_gt),
            "greater_or_equal" => self.compare(a, b).map(Ordering::is_ge),
            "less_than" => self.compare(a, b).map(Ordering::is_lt),
            "less_or_equal" => self.compare(a, b).map(Ordering::is_le),
            "valid_values" => self.among(a, b),
            "in_range" => {
                let [low, high] = &b.as_array()?[..] else { return None };
                // A range must lie within the bounds with both of its ends.
                let ends = a.as_array().map_or(std::slice::from_ref(a), Vec::as_slice);
                let below =
                    |end| if high == "UNBOUNDED" { Some(true) } else { self.relate("less_or_equal", end, high) };
                all(ends.iter().flat_map(|end| [self.relate("greater_or_equal", end, low), below(end)]))
            }
            _ => None,
        }
    }

    /// Whether the value meets one constraint of the Simple Profile.
    pub fn meets(&self, operator: &str, argument: &Json) -> Option<bool> {
        let size = || (length(self.value)? as f64).partial_cmp(&numeric(argument)?);
        match operator {
            "length" => size().map(Ordering::is_eq),
            "min_length" => size().map(Ordering::is_ge),
            "max_length" => size().map(Ordering::is_le),
            "pattern" => self.patterns.finds(&format!("^(?:{})$", argument.as_str()?), self.value.as_str()?),
            _ => self.relate(operator, self.value, argument),
        }
    }

    /// The result of a TOSCA 2.0 expression in which `$value` is the value.
    pub fn evaluate(&self, expression: &Json) -> Option<Json> {
        match expression {
            Json::String(text) if text == "$value" => Some(self.value.clone()),
            Json::String(text) if text == "$node_index" || text == "$relationship_index" => None,
            Json::Array(items) => items.iter().map(|item| self.evaluate(item)).collect(),
            Json::Object(entries) if let (1, Some((key, arguments))) = (entries.len(), entries.iter().next()) => {
                let arguments = arguments.as_array().map_or(std::slice::from_ref(arguments), Vec::as_slice);
                match key.strip_prefix('$') {
                    Some(function) => self.call(function, arguments),
                    None if crate::tosca::simple::FUNCTIONS.contains(&key.as_str()) => self.call(key, arguments),
                    None => self.evaluate_entries(entries),
                }
            }
            Json::Object(entries) => self.evaluate_entries(entries),
            _ => Some(expression.clone()),
        }
    }

    fn evaluate_entries(&self, entries: &serde_json::Map<String, Json>) -> Option<Json> {
        entries.iter().map(|(key, value)| Some((key.clone(), self.evaluate(value)?))).collect()
    }

    fn call(&self, function: &str, arguments: &[Json]) -> Option<Json> {
        let truths = arguments.iter().map(|argument| self.evaluate(argument)?.as_bool());
        match function {
            "and" => return all(truths).map(Json::from),
            "or" => return any(truths).map(Json::from),
            _ => {}
        }
        let arguments: Vec<_> = arguments.iter().map(|argument| self.evaluate(argument)).collect::<Option<_>>()?;
        let numbers = || arguments.iter().map(Json::as_f64);
        Some(match (function, &arguments[..]) {
            ("value", path) => {
                let step = |value: &'_ Json, step: &Json| match step {
                    Json::String(key) => value.get(key).cloned(),
                    _ => value.get(usize::try_from(step.as_u64()?).ok()?).cloned(),
                };
                path.iter().try_fold(self.value.clone(), |value, next| step(&value, next))?
            }
            ("not", [operand]) => (!operand.as_bool()?).into(),
            ("length", [operand]) => length(operand)?.into(),
            ("concat", parts) => parts.iter().map(Json::as_str).collect::<Option<String>>()?.into(),
            ("sum", _) => numbers().sum::<Option<f64>>()?.into(),
            ("product", _) => numbers().product::<Option<f64>>()?.into(),
            ("difference", [a, b]) => (a.as_f64()? - b.as_f64()?).into(),
            ("quotient", [a, b]) => (a.as_f64()? / b.as_f64()?).into(),
            ("remainder", [a, b]) => a.as_i64()?.checked_rem(b.as_i64()?)?.into(),
            ("floor", [operand]) => operand.as_f64()?.floor().into(),
            ("ceil", [operand]) => operand.as_f64()?.ceil().into(),
            (_, [a, b]) => self.test(function, a, b)?.into(),
            _ => return None,
        })
    }

    fn test(&self, function: &str, a: &Json, b: &Json) -> Option<bool> {
        let has_key = |key: &Json| Some(a.as_object()?.contains_key(&spelt(key)));
        let has_entry = |entry: &Json| match a {
            Json::Object(entries) => any(entries.values().map(|member| self.equal(member, entry))),
            _ => self.among(entry, a),
        };
        match function {
            "xor" => Some(a.as_bool()? != b.as_bool()?),
            "matches" => self.patterns.finds(b.as_str()?, a.as_str()?),
            "has_prefix" if let Json::Array(whole) = a => Some(whole.starts_with(b.as_array()?)),
            "has_suffix" if let Json::Array(whole) = a => Some(whole.ends_with(b.as_array()?)),
            "has_prefix" => Some(a.as_str()?.starts_with(b.as_str()?)),
            "has_suffix" => Some(a.as_str()?.ends_with(b.as_str()?)),
            "contains" => match (a, b) {
                (Json::Array(whole), Json::Array(part)) if !part.is_empty() => {
                    Some(whole.windows(part.len()).any(|window| window == part))
                }
                _ => Some(a.as_str()?.contains(b.as_str()?)),
            },
            "has_key" => has_key(b),
            "has_all_keys" => all(b.as_array()?.iter().map(has_key)),
            "has_any_key" => any(b.as_array()?.iter().map(has_key)),
            "has_entry" => has_entry(b),
            "has_all_entries" => all(b.as_array()?.iter().map(has_entry)),
            "has_any_entry" => any(b.as_array()?.iter().map(has_entry)),
            _ => self.relate(function, a, b),
        }
    }
}
