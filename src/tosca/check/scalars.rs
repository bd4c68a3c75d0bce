//! The scalar types of TOSCA 2.0, which define their own units: what such a type must say, and its values.

use std::collections::BTreeMap;

use serde_json::Value as Json;

use super::clauses::numeric;
use super::definitions::Keys;
use super::literals::number;
use super::values::{Checker, Schema};
use crate::diagnostic::Diagnostic;
use crate::document::Node;

const SCALAR_KEYS: [&str; 4] = ["units", "prefixes", "canonical_unit", "data_type"];

/// The multiplier of each unit of a scalar type, with each of its prefixes.
pub(super) struct Units(BTreeMap<String, f64>);

fn multipliers<'k>(keys: &'k Keys, key: &str) -> BTreeMap<&'k str, f64> {
    let entries = keys.all(key).iter().filter_map(Json::as_object).flatten();
    entries.filter_map(|(name, multiplier)| Some((name.as_str(), numeric(multiplier)?))).collect()
}

impl Units {
    pub fn of(keys: &Keys) -> Self {
        let (units, prefixes) = (multipliers(keys, "units"), multipliers(keys, "prefixes"));
        let mut all: BTreeMap<_, _> = units.iter().map(|(&unit, &multiplier)| (unit.to_owned(), multiplier)).collect();
        // Real types have a few dozen of each, and their product must stay small for any other.
        for (unit, multiplier) in units.iter().take(100) {
            all.extend(
                prefixes.iter().take(100).map(|(prefix, factor)| (format!("{prefix}{unit}"), factor * multiplier)),
            );
        }
        Self(all)
    }

    /// The number as it is spelt, and the multiplier of the unit after it.
    pub fn split<'t>(&self, text: &'t str) -> Option<(&'t str, f64)> {
        let before = |(unit, &multiplier): (&String, _)| Some((text.trim().strip_suffix(unit)?.trim_end(), multiplier));
        self.0.iter().filter_map(before).find(|(digits, _)| number(digits).is_some())
    }

    pub fn amount(&self, text: &str) -> Option<f64> {
        let (digits, multiplier) = self.split(text)?;
        Some(number(digits)? * multiplier)
    }

    /// The first few units, for a hint.
    pub fn listed(&self) -> String {
        let mut units: Vec<_> = self.0.iter().collect();
        units.sort_by(|a, b| a.1.total_cmp(b.1));
        units.iter().take(12).map(|(unit, _)| format!("`{unit}`")).collect::<Vec<_>>().join(", ")
    }
}

impl Checker<'_> {
    /// Checks what the data type `name`, defined by `key` and `body`, says about units.
    pub(super) fn scalar_type(&mut self, name: &str, key: Node<'_>, body: Node<'_>) {
        let Some((keys, base)) = self.definitions.data_type(name) else { return };
        let written = |key| body.get(key);
        if base != "scalar" {
            if let Some(misplaced) = SCALAR_KEYS.into_iter().find_map(written) {
                self.bad_scalar(
                    misplaced,
                    format!("`{name}` is no scalar, and so has no units"),
                    "derive it from `scalar`",
                );
            }
            return;
        }
        let number_type = keys.text("data_type").unwrap_or("float");
        if let Some(place) = written("data_type") {
            let inherited = keys.text("parent_data_type");
            if self.definitions.data_type(number_type).is_some_and(|(_, base)| !matches!(base, "integer" | "float")) {
                let message = format!("the `data_type` of a scalar must be a number, and `{number_type}` is none");
                return self.bad_scalar(place, message, "use `integer`, `float` or a type that derives from one");
            } else if let Some(inherited) = inherited.filter(|&inherited| inherited != number_type) {
                let message = format!("the parent's `data_type` is `{inherited}`, and cannot be changed");
                return self.bad_scalar(place, message, "leave `data_type` out");
            }
        }
        let before = self.findings.len();
        let tables = ["units", "prefixes"].into_iter().filter_map(written);
        for (_, multiplier) in tables.flat_map(Node::entries) {
            self.value(multiplier, Schema::named(number_type));
        }
        if self.findings.len() == before {
            self.canonical_unit(keys, key, body);
        }
    }

    fn canonical_unit(&mut self, keys: &Keys, key: Node<'_>, body: Node<'_>) {
        let (units, prefixes) = (multipliers(keys, "units"), multipliers(keys, "prefixes"));
        let ones = |table: &BTreeMap<&str, f64>| table.values().filter(|&&multiplier| multiplier == 1.0).count();
        let place = |name| body.get(name).unwrap_or(key);
        if units.is_empty() {
            self.bad_scalar(key, "a scalar type must have `units`", "add them, as in `units: {m: 1, km: 1000}`");
        } else if ones(&units) == 0 {
            self.bad_scalar(
                place("units"),
                "no unit has the multiplier 1",
                "add the unit that the others are multiples of",
            );
        } else if !prefixes.is_empty() && ones(&prefixes) == 0 {
            self.bad_scalar(place("prefixes"), "no prefix has the multiplier 1", "add `\"\": 1`");
        } else if let Some(canonical) = keys.text("canonical_unit") {
            if Units::of(keys).0.get(canonical) != Some(&1.0) {
                let message = format!("`{canonical}` is not a unit with the multiplier 1");
                self.bad_scalar(place("canonical_unit"), message, "name the unit that the others are multiples of");
            }
        } else if ones(&units) > 1 || ones(&prefixes) > 1 {
            self.bad_scalar(place("units"), "several units have the multiplier 1", "choose one with `canonical_unit`");
        }
        // The specification forbids this, and does it in an example of its own.
        if let Some(prefixes) = body.get("prefixes").filter(|_| units.len() > 1) {
            let warning = Diagnostic::warning("invalid-scalar", "a type with `prefixes` should have a single unit");
            self.findings.push(warning.at(prefixes.span()).help("list each prefixed unit under `units`"));
        }
    }

    fn bad_scalar(&mut self, place: Node<'_>, message: impl Into<String>, help: &str) {
        self.findings.push(Diagnostic::error("invalid-scalar", message).at(place.span()).help(help));
    }
}
