//! The effective definitions of `rules/definitions.dl`, read from the engine into maps.

use std::collections::BTreeMap;

use hashbrown::{HashMap, HashSet};
use serde_json::Value as Json;

use crate::datalog::{Engine, Value};
use crate::diagnostic::Diagnostics;

/// The keys of one definition or data type. Those that add up along the parents have several values.
#[derive(Default)]
pub(super) struct Keys(BTreeMap<String, Vec<Json>>);

impl Keys {
    pub const NONE: &Keys = &Keys(BTreeMap::new());

    pub fn all(&self, key: &str) -> &[Json] {
        self.0.get(key).map_or(&[], Vec::as_slice)
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        self.all(key).first()?.as_str()
    }

    /// Whether a value of a data type must have this property.
    pub fn must_be_given(&self) -> bool {
        self.all("required") != [false] && self.all("default").is_empty() && self.all("value").is_empty()
    }

    fn add(&mut self, key: &Value, value: &Value) {
        self.0.entry(key.to_string()).or_default().push(json(value));
    }
}

impl FromIterator<(String, Json)> for Keys {
    fn from_iter<I: IntoIterator<Item = (String, Json)>>(pairs: I) -> Self {
        let mut keys = Self::default();
        pairs.into_iter().for_each(|(key, value)| keys.0.entry(key).or_default().push(value));
        keys
    }
}

/// The value that a cell of a fact stands for.
pub(super) fn json(value: &Value) -> Json {
    match value {
        Value::Bool(flag) => (*flag).into(),
        Value::Int(int) => (*int).into(),
        Value::Float(float) => (*float).into(),
        Value::Text(text) if text.starts_with(['[', '{']) => {
            serde_json::from_str(text).unwrap_or_else(|_| text.as_str().into())
        }
        _ => value.to_string().into(),
    }
}

/// Definitions by name.
pub(super) type Members = BTreeMap<String, Keys>;

#[derive(Default)]
pub(super) struct Definitions {
    holders: HashMap<String, String>,
    /// The node type that each service declares.
    substituted: HashMap<String, String>,
    /// By holder and kind.
    members: HashMap<String, BTreeMap<String, Members>>,
    data_types: HashMap<String, Keys>,
    copies: HashSet<String>,
    /// By the file that may call the function, and its name.
    signatures: HashMap<String, Keys>,
}

impl Definitions {
    pub const QUERIES: [&str; 6] = [
        "value_holder(Element, Holder)?",
        "substitution_type(Service, Type)?",
        "value_definition(Holder, Kind, Name, Key, Value)?",
        "data_setting(Type, Key, Value)?",
        "visible_signature(File, Function, Signature)?",
        "element_facet(Copy, copy, _)?",
    ];

    pub fn ask(engine: &mut Engine) -> Result<Self, Diagnostics> {
        let [holders, substituted, members, data_types, signatures, copies] = Self::QUERIES;
        let mut definitions = Self::default();
        for row in engine.query(holders)?.rows() {
            definitions.holders.insert(row[0].to_string(), row[1].to_string());
        }
        for row in engine.query(substituted)?.rows() {
            definitions.substituted.insert(row[0].to_string(), row[1].to_string());
        }
        for row in engine.query(members)?.rows() {
            let kinds = definitions.members.entry(row[0].to_string()).or_default();
            kinds.entry(row[1].to_string()).or_default().entry(row[2].to_string()).or_default().add(&row[3], &row[4]);
        }
        for row in engine.query(data_types)?.rows() {
            definitions.data_types.entry(row[0].to_string()).or_default().add(&row[1], &row[2]);
        }
        for row in engine.query(signatures)?.rows() {
            definitions.signatures.entry(row[0].to_string()).or_default().add(&row[1], &row[2]);
        }
        definitions.copies = engine.query(copies)?.rows().map(|row| row[0].to_string()).collect();
        Ok(definitions)
    }

    pub fn signatures(&self, file: &str, function: &str) -> &[Json] {
        self.signatures.get(file).map_or(&[], |functions| functions.all(function))
    }

    pub fn is_copy(&self, element: &str) -> bool {
        self.copies.contains(element)
    }

    pub fn holder(&self, element: &str) -> Option<&str> {
        self.holders.get(element).map(String::as_str)
    }

    pub fn substituted(&self, service: &str) -> Option<&str> {
        self.substituted.get(service).map(String::as_str)
    }

    pub fn members(&self, holder: &str, kind: &str) -> Option<&Members> {
        self.members.get(holder)?.get(kind)
    }

    pub fn member(&self, holder: &str, kind: &str, name: &str) -> Option<&Keys> {
        self.members(holder, kind)?.get(name)
    }

    /// The keys of a data type that is known in full, and the primitive that it derives from or "".
    pub fn data_type(&self, name: &str) -> Option<(&Keys, &str)> {
        let keys = self.data_types.get(name)?;
        Some((keys, keys.text("base")?))
    }
}
