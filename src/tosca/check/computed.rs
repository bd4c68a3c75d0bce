//! Judges and completes the values that stand in no file, since they were worked out from inputs and calls.

use std::cell::RefCell;

use serde_json::{Map, Value as Json};

use super::Version;
use super::calls::Calls;
use super::clauses::Patterns;
use super::definitions::{Definitions, Keys};
use super::values::{Checker, split_collection};
use crate::datalog::Engine;
use crate::diagnostic::{Diagnostic, Diagnostics, Severity};
use crate::document::Document;

/// Turns a single value into what it should be, given the name of its type and the primitive that this derives from.
pub(crate) type Convert = fn(value: Json, name: &str, base: &str) -> Json;

/// The property definitions of all types.
pub(crate) struct ValueTypes {
    definitions: Definitions,
    patterns: RefCell<Patterns>,
}

/// The checker's message without the value that it quotes. That came from an input, and may be a password.
pub(crate) fn without_value(message: &str) -> String {
    if let Some((_, clause)) = message.rsplit_once("` does not meet `").filter(|_| message.starts_with('`')) {
        return format!("it does not meet `{clause}");
    }
    match [", found the ", ", and `"].map(|before| message.split_once(before)) {
        [Some((expected, found)), _] => {
            format!("{expected}, found a {} value", found.split(' ').next().unwrap_or_default())
        }
        [_, Some((rule, _))] => rule.to_owned(),
        _ => message.to_owned(),
    }
}

impl ValueTypes {
    pub fn ask(engine: &mut Engine) -> Result<Self, Diagnostics> {
        Ok(Self { definitions: Definitions::new(&Definitions::ask(engine)?), patterns: RefCell::default() })
    }

    /// The names of the type's properties, each with whether it needs a value.
    pub fn properties(&self, holder: &str) -> impl Iterator<Item = (&str, bool)> {
        let members = self.definitions.members(holder, "property").into_iter().flatten();
        members.map(|(name, keys)| (name.as_str(), keys.all("required") != [false]))
    }

    /// The errors of a value of the type's property. They have no place, and do not quote the value.
    pub fn faults(&self, holder: &str, name: &str, value: &Json) -> Vec<Diagnostic> {
        self.judge(self.definitions.member(holder, "property", name), name, value)
    }

    /// The same for a value that is given to an input of the service.
    pub fn input_faults(&self, service: &str, name: &str, value: &Json) -> Vec<Diagnostic> {
        self.judge(self.definitions.member(&format!("{service}/inputs/{name}"), "parameter", ""), name, value)
    }

    fn judge(&self, keys: Option<&Keys>, name: &str, value: &Json) -> Vec<Diagnostic> {
        // YAML does not allow every character that JSON leaves as it is.
        let escaped = |own: char| match own {
            '\u{7f}'..='\u{9f}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}' => format!("\\u{:04x}", u32::from(own)),
            _ => own.into(),
        };
        let mut text = format!("{{{}: {value}}}", Json::from(name));
        if text.contains(|own| own >= '\u{7f}') {
            text = text.chars().map(escaped).collect();
        }
        let Some(keys) = keys else { return Vec::new() };
        let Some(document) = Document::glance(&text) else {
            return vec![Diagnostic::error("value-too-large", "the value nests too deep")];
        };
        let calls = Calls { version: Version::Simple, file: "", definitions: &self.definitions, subject: None };
        let mut checker = Checker::new(calls, self.patterns.take());
        document.root().entries().for_each(|(key, value)| checker.assigned(key, value, keys));
        self.patterns.replace(checker.patterns);
        let errors = checker.findings.iter().filter(|found| found.is_error());
        errors
            .map(|found| Diagnostic::new(Severity::Error, found.code().to_owned(), without_value(found.message())))
            .collect()
    }

    /// The properties of a type, with the defaults of each data type within them and with each single value converted.
    pub fn complete(&self, holder: &str, mut values: Map<String, Json>, convert: Convert) -> Map<String, Json> {
        for (name, keys) in self.definitions.members(holder, "property").into_iter().flatten() {
            if let Some(value) = values.remove(name).filter(|value| !value.is_null()) {
                values.insert(name.clone(), self.value(value, keys, convert, 0));
            }
        }
        values
    }

    fn value(&self, value: Json, keys: &Keys, convert: Convert, defaults: usize) -> Json {
        self.of_type(value, [keys.text("type"), keys.text("entry_schema")], convert, defaults)
    }

    /// `defaults` counts those that the value lies in. A type may have a default of its own type.
    fn of_type(&self, value: Json, [name, entry]: [Option<&str>; 2], convert: Convert, defaults: usize) -> Json {
        const MAX_DEFAULTS: usize = 8;
        let (name, inner) = split_collection(name.unwrap_or_default());
        let Some((settings, base)) = self.definitions.data_type(name) else { return value };
        let entry = inner.or(entry).or_else(|| settings.text("entry_schema"));
        let member = |member| self.of_type(member, [entry, None], convert, defaults);
        match (value, self.definitions.members(name, "property")) {
            (Json::Object(mut values), Some(properties)) => {
                for (name, keys) in properties {
                    let given = values.remove(name).filter(|value| !value.is_null()).map(|value| (value, defaults));
                    let preset = keys.all("value").iter().chain(keys.all("default")).next();
                    let preset = || Some((preset.filter(|_| defaults < MAX_DEFAULTS)?.clone(), defaults + 1));
                    if let Some((value, defaults)) = given.or_else(preset) {
                        values.insert(name.clone(), self.value(value, keys, convert, defaults));
                    }
                }
                values.into()
            }
            (Json::Object(values), None) if base == "map" => {
                values.into_iter().map(|(key, value)| (key, member(value))).collect()
            }
            (Json::Array(items), _) if base == "list" => items.into_iter().map(member).collect(),
            (single, _) => convert(single, name, base),
        }
    }
}
