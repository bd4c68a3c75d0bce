//! The effective definitions of `rules/definitions.dl`, read from the engine into maps.

use std::collections::BTreeMap;

use hashbrown::{HashMap, HashSet};
use serde_json::Value as Json;

use crate::datalog::{Answers, Engine, Value};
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
        self.0.entry(text(key)).or_default().push(json(value));
    }
}

impl FromIterator<(String, Json)> for Keys {
    fn from_iter<I: IntoIterator<Item = (String, Json)>>(pairs: I) -> Self {
        let mut keys = Self::default();
        pairs.into_iter().for_each(|(key, value)| keys.0.entry(key).or_default().push(value));
        keys
    }
}

fn text(value: &Value) -> String {
    value.as_text().map_or_else(|| value.to_string(), str::to_owned)
}

/// The value that a cell of a fact stands for.
pub(super) fn json(value: &Value) -> Json {
    match value {
        Value::Text(spelt) if spelt.starts_with(['[', '{']) => {
            serde_json::from_str(spelt).unwrap_or_else(|_| value.json())
        }
        _ => value.json(),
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

    /// The answers to [`Self::QUERIES`].
    pub fn ask(engine: &mut Engine) -> Result<Vec<Answers>, Diagnostics> {
        Self::QUERIES.into_iter().map(|query| engine.query(query)).collect()
    }

    pub fn new(answers: &[Answers]) -> Self {
        let [holders, substituted, members, data_types, signatures, copies] = answers else {
            unreachable!("each query has its answers")
        };
        let pairs = |answers: &Answers| answers.rows().map(|row| (text(&row[0]), text(&row[1]))).collect();
        let keys = |answers: &Answers| {
            let mut keys = HashMap::<_, Keys>::new();
            answers.rows().for_each(|row| keys.entry(text(&row[0])).or_default().add(&row[1], &row[2]));
            keys
        };
        let mut definitions = Self {
            holders: pairs(holders),
            substituted: pairs(substituted),
            members: HashMap::new(),
            data_types: keys(data_types),
            copies: copies.rows().map(|row| text(&row[0])).collect(),
            signatures: keys(signatures),
        };
        let rows: Vec<_> = members.rows().collect();
        for rows in rows.chunk_by(|a, b| a.places().take(3).eq(b.places().take(3))) {
            let kinds = definitions.members.entry(text(&rows[0][0])).or_default();
            let keys = kinds.entry(text(&rows[0][1])).or_default().entry(text(&rows[0][2])).or_default();
            rows.iter().for_each(|row| keys.add(&row[3], &row[4]));
        }
        definitions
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
