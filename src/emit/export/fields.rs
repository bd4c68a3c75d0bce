//! Judges the values of an application's nodes, and puts them and the names in the forms that Kubernetes takes.

use std::collections::BTreeMap;

use serde_json::{Map, Value as Json};

use super::connections::Wiring;
use super::names::{LABEL, Names, TRAIT_NAME};
use super::{Application, Part, Platform, element};
use crate::diagnostic::Diagnostic;
use crate::emit::service::Findings;
use crate::emit::values::{function, text, typed};
use crate::tosca::amount_of;

/// A part whose values are known, complete and converted.
pub(super) struct Node<'a> {
    pub part: &'a Part,
    pub name: String,
    /// A map.
    pub fields: Json,
}

/// A workload with its traits.
pub(super) struct Component<'a> {
    pub workload: Node<'a>,
    pub traits: Vec<Node<'a>>,
    pub wiring: Wiring,
}

/// The components are in the order of the application's workloads.
pub(super) struct Ready<'a> {
    pub name: String,
    pub components: Vec<Component<'a>>,
}

const SIZES: [(&str, f64); 9] = [
    ("Ti", (1_u64 << 40) as f64),
    ("T", 1e12),
    ("Gi", (1 << 30) as f64),
    ("G", 1e9),
    ("Mi", (1 << 20) as f64),
    ("M", 1e6),
    ("Ki", 1024.0),
    ("k", 1e3),
    ("", 1.0),
];
const RATES: [(&str, f64); 5] = [("T", 1e12), ("G", 1e9), ("M", 1e6), ("k", 1e3), ("", 1.0)];
const NANOSECONDS: [(&str, f64); 6] = [("h", 3.6e12), ("m", 6e10), ("s", 1e9), ("ms", 1e6), ("us", 1e3), ("ns", 1.0)];

/// The amount as a whole number of the largest unit that divides it.
pub(super) fn in_units(amount: f64, units: &[(&str, f64)]) -> String {
    let (unit, size) =
        units.iter().find(|(_, size)| amount % size == 0.0 && (amount != 0.0 || *size == 1.0)).unwrap_or(&("", 1.0));
    format!("{}{unit}", amount / size)
}

fn convert(value: Json, name: &str, base: &str) -> Json {
    let Some(spelt) = text(&value) else { return value };
    let quantity = |units: &[_], whole: fn(f64) -> f64| Some(in_units(whole(amount_of(base, &spelt)?), units).into());
    let converted = match base {
        "integer" | "float" if value.is_string() => typed(&spelt, base),
        "integer" | "float" => None,
        "boolean" => Some(matches!(&*spelt.to_lowercase(), "true" | "yes" | "on").into()),
        "scalar-unit.size" => quantity(&SIZES, f64::ceil),
        "scalar-unit.time" => quantity(&NANOSECONDS, |seconds| (seconds * 1e9).round()),
        "scalar-unit.frequency" | "scalar-unit.bitrate" => quantity(&RATES, f64::round),
        "" if name != "dcc.datatypes.text" => None,
        _ => Some(spelt.as_str().into()),
    };
    converted.unwrap_or(value)
}

/// A function that is still called somewhere in the value.
fn call_in(value: &Json) -> Option<&str> {
    function(value).or_else(|| match value {
        Json::String(name) if text(value).is_none() => Some(name),
        Json::Array(items) => items.iter().find_map(call_in),
        Json::Object(entries) => entries.values().find_map(call_in),
        _ => None,
    })
}

impl Platform {
    /// The properties of what `owner` names, which is of the type `holder`, or else what is wrong with them.
    pub(super) fn converted(
        &self,
        (owner, holder): (&str, &str),
        values: &BTreeMap<String, Json>,
    ) -> Result<Map<String, Json>, Vec<Diagnostic>> {
        let mut errors = Vec::new();
        for (name, is_required) in self.types.properties(holder) {
            match values.get(name).filter(|value| !value.is_null()) {
                Some(value) if let Some(called) = call_in(value) => {
                    let message = format!("`{name}` of {owner} calls `{called}`, which has no value before deployment");
                    let help = "write the value, take it from an input, or pass it through a `workloads_connection`";
                    errors.push(Diagnostic::error("unknown-value", message).help(help));
                }
                Some(value) => {
                    let faults = self.types.faults(holder, name, value).into_iter();
                    errors.extend(faults.map(|fault| fault.within(&format!("`{name}` of {owner}"))));
                }
                None if is_required => {
                    let message = format!("{owner} has no value for the required property `{name}`");
                    errors.push(Diagnostic::error("missing-property", message).help("give it, or its input, a value"));
                }
                None => {}
            }
        }
        if !errors.is_empty() {
            return Err(errors);
        }
        Ok(self.types.complete(holder, values.clone().into_iter().collect(), convert))
    }

    fn node<'a>(&self, part: &'a Part, name: Result<String, Diagnostic>) -> Result<Node<'a>, Vec<Diagnostic>> {
        let Part { node, node_type, fields, set_by_steps } = part;
        let mut converted = self.converted((&format!("`{node}`"), node_type), fields)?;
        let amount = |name: &String| {
            let spelt = text(fields.get(name)?)?;
            let units = ["scalar-unit.size", "scalar-unit.time", "scalar-unit.frequency", "scalar-unit.bitrate"];
            let number = converted.get(name)?.as_f64();
            Some((number.or_else(|| units.iter().find_map(|unit| amount_of(unit, &spelt)))?, spelt))
        };
        for [low, high] in self.mappings.bounds(node_type) {
            if let Some(((_, least), (_, most))) = amount(low).zip(amount(high)).filter(|(low, high)| low.0 > high.0) {
                let message = format!("`{low}` of `{node}` is {least}, which is above its `{high}` of {most}");
                let error = Diagnostic::error("minimum-above-maximum", message);
                return Err(vec![error.help("lower the one or raise the other")]);
            }
        }
        converted.retain(|own, _| set_by_steps.contains(own) || !self.yielded.contains(&[node.clone(), own.clone()]));
        Ok(Node { part, name: name.map_err(|error| vec![error])?, fields: converted.into() })
    }
}

/// The application's parts, unless one of them has an error.
pub(super) fn prepare<'a>(
    platform: &Platform,
    application: &'a Application,
    findings: &mut Findings,
) -> Option<Ready<'a>> {
    let service = &application.service;
    let name = Names::new("service").claim(service, LABEL).map_err(|error| {
        findings.add(service.clone(), error.help("give it a `template_name` with a letter from a to z"));
    });
    let (mut names, mut is_sound) = (Names::new("node"), true);
    let mut node = |part: &'a Part, limit| {
        let ready = platform.node(part, names.claim(&part.node, limit));
        is_sound &= ready.is_ok();
        ready.map_err(|errors| errors.into_iter().for_each(|error| findings.add(element(&part.node), error))).ok()
    };
    let mut components = Vec::new();
    for workload in &application.workloads {
        let own = node(&workload.part, LABEL);
        let traits = workload.traits.iter().filter_map(|part| node(part, TRAIT_NAME)).collect();
        components.extend(own.map(|workload| Component { workload, traits, wiring: Wiring::default() }));
    }
    Some(Ready { name: name.ok().filter(|_| is_sound)?, components })
}

#[cfg(test)]
mod tests {
    use super::convert;

    #[test]
    fn quantities_get_the_units_of_kubernetes() {
        for (base, written, expected) in [
            ("size", "2 GiB", "2Gi"),
            ("size", "1.5 gib", "1536Mi"),
            ("size", "512 MB", "512M"),
            ("size", "0.1 GB", "100M"),
            ("size", "0.1 KiB", "103"),
            ("size", "0 GB", "0"),
            ("time", "1 d", "24h"),
            ("time", "90 s", "90s"),
            ("time", "0.25 s", "250ms"),
            ("bitrate", "10 Mbps", "10M"),
        ] {
            assert_eq!(convert(written.into(), "", &format!("scalar-unit.{base}")), expected);
        }
    }
}
