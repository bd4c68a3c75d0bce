//! How one document spells types, functions and values, and which imports it needs for that.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde_json::Value;

use super::ENTRY;
use crate::document::Tree;
use crate::emit::adapter::bundle::Bundle;
use crate::emit::adapter::pair::{collection, spelling};
use crate::emit::names::Names;
use crate::emit::paths::relative;
use crate::source::FileId;

pub(super) struct Scope<'b> {
    pub bundle: &'b Bundle,
    pub is_two: bool,
    /// The document, if it is a copy.
    own: Option<FileId>,
    /// The files whose types it sees, each with the prefix of their names.
    reach: BTreeMap<FileId, String>,
    contested: BTreeSet<&'b str>,
    /// The imports to add, each with its prefix or "".
    added: BTreeMap<FileId, String>,
    prefixes: Names,
}

impl<'b> Scope<'b> {
    pub fn of_wrapper(bundle: &'b Bundle, version: &str) -> Self {
        let (reach, added, prefixes) = Default::default();
        Self {
            bundle,
            is_two: version == "tosca_2_0",
            own: None,
            reach,
            contested: bundle.contested(),
            added,
            prefixes,
        }
    }

    pub fn of_copy(bundle: &'b Bundle, version: &str) -> Self {
        let reach = bundle.reach(bundle.service);
        let prefixes = Names::besides(reach.values().flat_map(|prefix| prefix.split(':')));
        Self { own: Some(bundle.service), reach, prefixes, ..Self::of_wrapper(bundle, version) }
    }

    /// Imports the file, and returns the prefix of its names. A new import must not change what any other name means.
    pub fn import(&mut self, file: FileId) -> String {
        let prefix = self.added.entry(file).or_insert_with(|| {
            if self.own.is_none() && self.contested.is_empty() { String::new() } else { self.prefixes.fresh("adapted") }
        });
        let prefix = if prefix.is_empty() { String::new() } else { format!("{prefix}:") };
        for (seen, inner) in self.bundle.reach(file) {
            self.reach.entry(seen).or_insert(format!("{prefix}{inner}"));
        }
        prefix
    }

    pub fn name(&mut self, of_type: &str) -> Tree {
        let (files, name) = (self.bundle.definers(of_type), spelling(of_type));
        let seen = files.iter().find_map(|file| self.reach.get(file)).filter(|_| !self.contested.contains(name));
        let prefix = match (files.first(), seen) {
            _ if self.own.is_some_and(|own| files.contains(&own)) => String::new(),
            (None, _) => String::new(),
            (_, Some(prefix)) => prefix.clone(),
            (Some(&file), None) => self.import(file),
        };
        format!("{prefix}{name}").into()
    }

    /// The keys of a definition that give its type.
    pub fn schema(&mut self, of_type: &str) -> Tree {
        match collection(of_type) {
            Some((base, entry)) => Tree::map([("type", base.into()), ("entry_schema", self.schema(entry))]),
            None if matches!(of_type, "" | "any") => Tree::Map(Vec::new()),
            None => Tree::map([("type", self.name(of_type))]),
        }
    }

    pub fn imports(&self) -> Vec<Tree> {
        let from = self.own.map_or(Path::new(ENTRY), |own| self.bundle.path(own));
        let keys = if self.is_two { ["url", "namespace"] } else { ["file", "namespace_prefix"] };
        let import = |(&file, prefix): (&FileId, &String)| {
            let path = relative(from, self.bundle.path(file));
            if prefix.is_empty() { path.into() } else { Tree::map(keys.into_iter().zip([&*path, prefix])) }
        };
        self.added.iter().map(import).collect()
    }

    pub fn call(&self, function: &str, argument: impl Into<Tree>) -> Tree {
        Tree::map([(format!("{}{function}", if self.is_two { "$" } else { "" }), argument)])
    }

    pub fn text(&self, text: &str) -> Tree {
        if self.is_two && text.starts_with('$') { format!("${text}").into() } else { text.into() }
    }

    /// A constant of this type, from how facts spell it. Those keep a number such as `1.10` as text.
    pub fn constant(&self, value: &crate::datalog::Value, of_type: &str) -> Tree {
        let Some(text) = value.as_text() else { return Tree::Plain(value.to_string()) };
        match serde_json::from_str(text) {
            Ok(json @ (Value::Array(_) | Value::Object(_))) if of_type != "string" => self.json(&json, of_type),
            _ => self.json(&text.into(), of_type),
        }
    }

    fn json(&self, value: &Value, of_type: &str) -> Tree {
        let entry = collection(of_type).map_or("", |(_, entry)| entry);
        match value {
            Value::String(text) if matches!(of_type, "integer" | "float" | "boolean") => Tree::Plain(text.clone()),
            Value::String(text) => self.text(text),
            Value::Array(items) => Tree::list(items.iter().map(|item| self.json(item, entry))),
            Value::Object(map) => Tree::map(map.iter().map(|(key, member)| (&**key, self.json(member, entry)))),
            other => Tree::Plain(other.to_string()),
        }
    }
}
