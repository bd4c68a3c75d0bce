//! The inputs that a service declares, and the values that a user gives them.

use std::collections::BTreeMap;

use serde_json::Value as Json;

use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::document::{Shape, Tree, plain_shape};
use crate::emit::service::Service;

struct Declared {
    /// The primitive that its type comes down to, or "".
    base: String,
    /// `required`, `optional` or `fixed`.
    need: String,
}

pub(super) struct Inputs(BTreeMap<String, Declared>);

/// What the text spells, if that is a value of the primitive `base`, which is a number or a flag.
pub(crate) fn typed(text: &str, base: &str) -> Option<Json> {
    let radix = |prefix, radix| i64::from_str_radix(text.strip_prefix(prefix)?, radix).ok();
    match base {
        "integer" => text.parse().ok().or_else(|| radix("0x", 16)).or_else(|| radix("0o", 8)).map(Json::from),
        "float" => text.parse().ok().and_then(serde_json::Number::from_f64).map(Json::from),
        "boolean" => text.to_lowercase().parse::<bool>().ok().map(Json::from),
        _ => None,
    }
}

fn json(tree: &Tree) -> Json {
    match tree {
        Tree::Text(text) => text.as_str().into(),
        Tree::Plain(text) => match plain_shape(text) {
            Shape::Null => Json::Null,
            Shape::Bool(flag) => flag.into(),
            Shape::Int(int) => int.into(),
            Shape::Float(float) => float.into(),
            _ => text.as_str().into(),
        },
        Tree::List(items) => items.iter().map(json).collect(),
        Tree::Map(entries) => {
            let name = |key: &Tree| key.spelling().map_or_else(|| json(key).to_string(), str::to_owned);
            entries.iter().map(|(key, value)| (name(key), json(value))).collect()
        }
    }
}

impl Inputs {
    pub fn ask(service: &mut Service<'_>) -> Result<Self, Diagnostics> {
        let rows = service.texts("declared_input($S, Name, Base, Need)")?;
        Ok(Self(rows.into_iter().map(|[name, base, need]| (name, Declared { base, need })).collect()))
    }

    pub fn declare(&mut self, name: String, base: String, need: String) {
        self.0.insert(name, Declared { base, need });
    }

    pub fn is_declared(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    pub fn is_optional(&self, name: &str) -> bool {
        self.0.get(name).is_some_and(|input| input.need == "optional")
    }

    pub fn unknown(&self, name: &str) -> Diagnostic {
        Diagnostic::error("unknown-input", format!("this topology has no input `{name}`"))
            .suggest(name, self.0.keys().map(String::as_str))
    }

    /// The value that is given for an input, as its type reads it. XML `reads` inputs that it does not declare.
    pub fn admit(&self, name: &str, tree: &Tree, is_read: bool) -> Result<Json, Diagnostic> {
        let Some(Declared { base, need }) = self.0.get(name) else {
            return if is_read { Ok(json(tree)) } else { Err(self.unknown(name)) };
        };
        if need == "fixed" {
            return Err(Diagnostic::error(
                "fixed-value",
                format!("the template fixes the value of the input `{name}`"),
            ));
        }
        let value = match (base.as_str(), tree) {
            ("", _) | ("list" | "range", Tree::List(_)) | ("map", Tree::Map(_)) => Some(json(tree)),
            ("list" | "range" | "map", _) => None,
            ("integer" | "float" | "boolean", _) => tree.spelling().and_then(|text| typed(text, base)),
            _ => tree.spelling().map(Json::from),
        };
        value.ok_or_else(|| {
            Diagnostic::error("wrong-value-type", format!("the value that is given for `{name}` is no `{base}`"))
        })
    }
}
