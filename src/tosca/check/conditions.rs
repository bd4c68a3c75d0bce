//! Lends the evaluator of constraints to `rules/filters.dl`, so that a filter and a constraint compare values alike.
//!
//! The rules find the values and their types. A test here gives the set `{true}` or `{false}`, or the empty set where
//! it cannot be decided.

use serde_json::Value as Json;

use super::clauses::{Order, Patterns, Subject, spelt};
use super::definitions::{Keys, json};
use crate::datalog::{Engine, Value};

thread_local! {
    static PATTERNS: Patterns = Patterns::default();
}

pub(crate) fn define_conditions(engine: &mut Engine) {
    engine.define_function("tosca_pair", 2, |args| {
        Ok(Value::Text(Json::from(vec![json(&args[0]), json(&args[1])]).to_string()))
    });
    // The arguments are the operator, the value, the operator's argument, the calls' results and the type's keys.
    engine.define_function("tosca_meets", 5, |args| {
        let (operator, argument) = (args[0].to_string(), filled(json(&args[2]), &pairs(&args[3])));
        let value = match json(&args[1]) {
            Json::Number(number) if operator == "pattern" || operator.ends_with("length") => number.to_string().into(),
            value => value,
        };
        Ok(verdict(&value, &args[4], |subject| {
            let argument = subject.evaluate(&argument)?;
            // A map beside a single value is a misspelt operator, or a function of some orchestrator's own.
            let is_single = |json: &Json| !json.is_object() && !json.is_array();
            let is_odd = operator == "equal" && is_single(&value) != is_single(&argument);
            subject.meets(&operator, &argument).filter(|_| !is_odd)
        }))
    });
    // The arguments are the condition, the calls' results and the type's keys.
    engine.define_function("tosca_holds", 3, |args| {
        let condition = filled(json(&args[0]), &pairs(&args[1]));
        Ok(verdict(&Json::Null, &args[2], |subject| subject.evaluate(&condition)?.as_bool()))
    });
}

/// What a set of `tosca_pair`s holds.
fn pairs(set: &Value) -> Vec<(Json, Json)> {
    let Value::Set(members) = set else { return Vec::new() };
    members.iter().filter_map(|pair| serde_json::from_str(pair.as_text()?).ok()).collect()
}

/// The expression, with the result in place of each call that has one.
fn filled(expression: Json, results: &[(Json, Json)]) -> Json {
    if let Some((_, result)) = results.iter().find(|(call, _)| *call == expression) {
        return result.clone();
    }
    match expression {
        Json::Array(items) => items.into_iter().map(|item| filled(item, results)).collect(),
        Json::Object(entries) => entries.into_iter().map(|(key, value)| (key, filled(value, results))).collect(),
        constant => constant,
    }
}

fn verdict(value: &Json, type_keys: &Value, test: impl FnOnce(&Subject<'_>) -> Option<bool>) -> Value {
    let keys: Keys = pairs(type_keys).into_iter().map(|(key, value)| (spelt(&key), value)).collect();
    let order = Order::of(keys.text("base").unwrap_or_default(), &keys);
    let truth = PATTERNS.with(|patterns| test(&Subject { value, order: &order, patterns }));
    Value::Set(truth.into_iter().map(Value::Bool).collect())
}
