//! The loader and `rules/schema.dl` agree on every predicate, its columns and their types.

use std::collections::{BTreeMap, BTreeSet};

use super::files;
use super::raw;
use super::version_2::{NOVELTIES, version_2};
use super::xml::{SHOP, definitions};
use crate::datalog::{Facts, Value};

/// A file that gives a row of every predicate. It imports `lib.yaml`.
pub(super) const EVERYTHING: &str = "
description: a shop
metadata: {template_author: someone}
repositories: {hub: 'https://example.test/hub'}
imports: [lib.yaml]
node_types:
  Web:
    derived_from: Root
    metadata: {tier: front}
    description: serves pages
    properties: {grid: {type: list, entry_schema: {type: list, entry_schema: string}}}
    capabilities: {http: {type: Endpoint, occurrences: [0, 1]}}
    requirements: [db: {capability: Endpoint, relationship: {type: ConnectsTo}}]
    interfaces: {Run: {operations: {go: {implementation: go.sh, inputs: {n: {type: integer}}}}, notifications: {died: x.sh}}}
topology_template:
  description: one node
  inputs: {port: {type: integer}}
  outputs: {url: {value: {get_attribute: [web, url]}}}
  node_templates:
    twin: {copy: web, properties: {grid: null}}
    web:
      type: Web
      attributes: {url: here}
      capabilities: {http: {properties: {port: {get_input: port}}}}
      requirements: [db: {node_filter: {capabilities: [host: {properties: [num_cpus: 2]}]}}]
      artifacts: {image: {type: File, file: web.img}}
      interfaces: {Standard: {type: Standard}}
  groups: {all: {type: Root, members: [web]}}
  policies: [grow: {type: Scaling, targets: [all], triggers: {hot: {event: load}}}]
  workflows: {up: {steps: {one: {activities: [inline: {workflow: up, inputs: {n: 1}}]}}}}
  substitution_mappings:
    node_type: Web
    properties: {port: [port], size: 3, grid: [web, grid]}
    attributes: {url: [url]}
    capabilities: {http: [web, http]}
    requirements: {db: [web, db]}
    interfaces: {Run: {go: up}, Standard: [web, Standard]}
";

/// Each declared predicate with the types of its columns.
fn declarations() -> BTreeMap<&'static str, Vec<&'static str>> {
    let declared = include_str!("../../../rules/schema.dl").lines().filter_map(|line| line.strip_prefix(".decl "));
    let parse = |text: &'static str| {
        let (name, columns) = text.trim_end_matches(')').split_once('(').unwrap();
        (name, columns.split(", ").map(|column| column.split_once(": ").unwrap().1).collect())
    };
    declared.map(parse).collect()
}

/// Checks each fact against its declaration, and returns the predicates that have rows.
pub(super) fn check(facts: &[Facts]) -> BTreeSet<&'static str> {
    let declarations = declarations();
    let fits = |(value, &column): (&Value, &&str)| {
        matches!((value, column), (_, "any") | (Value::Text(_), "text") | (Value::Int(_), "int"))
    };
    let check = |(predicate, row, _): (&'static str, Vec<Value>, _)| {
        let columns = declarations.get(predicate).unwrap_or_else(|| panic!("`{predicate}` is not declared"));
        assert!(row.len() == columns.len() && row.iter().zip(columns).all(fits), "{predicate}{row:?}");
        predicate
    };
    facts.iter().flat_map(Facts::iter).map(check).collect()
}

#[test]
fn exactly_the_declared_predicates_are_written() {
    let outcome = files(&[("shop.yaml", EVERYTHING), ("lib.yaml", "")]).clean();
    let novelties = version_2(&[("lamp.yaml", NOVELTIES)]).clean();
    let xml = raw(&[("shop.tosca", &definitions(SHOP))]).clean();
    let slip = files(&[("slip.yaml", "topology_template: {node_templates: {a: {type: Root, node_filter: {x: 1}}}}")]);
    let written: BTreeSet<_> =
        [outcome, novelties, xml, slip].iter().flat_map(|each| check(&each.loaded.facts)).collect();
    assert_eq!(written, declarations().into_keys().collect());
}

#[test]
fn a_fact_points_at_what_states_it() {
    let outcome = files(&[("shop.yaml", EVERYTHING), ("lib.yaml", "")]);
    for (predicate, text) in [("mapped_capability", "http"), ("file_import", "lib.yaml"), ("group_member", "web")] {
        let (.., span) = outcome.loaded.facts[0].iter().find(|&(name, ..)| name == predicate).unwrap();
        assert_eq!(&outcome.sources.get(span.file()).text()[span.range()], text);
    }
}
