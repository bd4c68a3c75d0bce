//! The reasons that `mismatch` gives.

use crate::{load, rows, tosca};

const TYPES: &str = "
capability_types: { Base: {}, Sub: { derived_from: Base }, Other: {} }
policy_types: { Elsewhere: { targets: [ Inner ] } }
node_types:
  Inner:
    properties: { size: { type: integer, required: false } }
    capabilities: { sub: Sub }
    requirements: [ host: { capability: Base, occurrences: [ 0, 1 ] } ]";

/// The rows at `level` for a node type and a topology, each given as the inside of a flow map.
fn mismatches(level: &str, node_type: &str, topology: &str) -> Vec<String> {
    let text = tosca(&format!("{TYPES}\n  N: {{ {node_type} }}\ntopology_template: {{ {topology} }}"));
    rows(&mut load(&[("s.yaml", text)]), &format!(r#"mismatch(s, "N", {level}, Kind, Name, Reason)?"#))
}

#[test]
fn a_property_is_missing_mistyped_renamed_inside_or_unmapped() {
    let wanted = "properties: { size: { type: integer } }";
    for (topology, reason) in [
        ("", "missing: the node type asks for `integer`"),
        ("inputs: { size: { type: string } }", "wrong type: `string` in the service, `integer` in the node type"),
        ("inputs: { Size: { type: integer } }", "another name: the service calls it `Size`"),
        ("node_templates: { a: { type: Inner } }", "only inside the service: `size` of the node `a`"),
        (
            "inputs: { size: { type: integer } }, substitution_mappings: { node_type: N, properties: {} }",
            "not mapped: the substitution mappings leave out the input `size`",
        ),
        (
            "node_templates: { a: { type: Inner } }, substitution_mappings: { node_type: N, properties: { size: [ a, gone ] } }",
            "broken mapping: `size` leads nowhere",
        ),
    ] {
        assert_eq!(mismatches("plugin", wanted, topology), [format!("property size {reason}")]);
    }
}

#[test]
fn the_exact_level_minds_subtypes_and_whatever_one_side_lacks() {
    let topology = "inputs: { extra: { type: string } }, node_templates: { a: { type: Inner } },
        workflows: { w: {} },
        substitution_mappings: { node_type: N, capabilities: { c: [ a, sub ] }, interfaces: { I: { go: w } } }";
    let wanted = "capabilities: { c: Base }, requirements: [ r: Base ]";
    assert_eq!(
        mismatches("exact", wanted, topology),
        [
            "capability c not the same type: `Sub` in the service, `Base` in the node type",
            "operation go surplus: the node type does not have `I.go()`",
            "property extra surplus: the node type does not have it",
            "requirement r missing: the node type requires `Base`, and the service does not",
        ]
    );
    assert!(mismatches("plugin", wanted, topology).is_empty());
}

#[test]
fn a_requirement_is_surplus_mistyped_renamed_or_aimed_elsewhere() {
    let topology = "node_templates: { a: { type: Inner, requirements: [ host: { node: Inner } ] } }";
    for (wanted, reason) in [
        ("", "surplus: the node `a` leaves it unbound, and the node type has no such requirement"),
        ("host: Other", "wrong type: `Base` in the service, `Other` in the node type"),
        ("host: Sub", "wrong target: `Inner` in the service, any node in the node type"),
        ("Host: { capability: Sub, node: Inner }", "another name: the node type calls it `Host`"),
    ] {
        let found = mismatches("plugin", &format!("requirements: [ {wanted} ]"), topology);
        assert_eq!(found, [format!("requirement host {reason}")]);
    }
}

#[test]
fn an_operation_is_shown_beside_its_counterpart() {
    let wanted = "interfaces: { I: { operations: { go: { outputs: { a: { type: string } } } } } }";
    let ours = "the node type has `I.go(output a: string)`";
    for (workflows, reason) in [
        ("", format!("missing: {ours}, and no operation of the service gives `a`")),
        ("go: {}", format!("wrong parameters: {ours}, the service has the workflow `go()`")),
        (
            "run: { outputs: { a: { type: string } } }",
            format!("another name: {ours}, the service has the workflow `run(output a: string)`"),
        ),
        (
            "run: { outputs: { a: { type: string }, b: { type: string } } }",
            format!("only by a plan: {ours}, and the service needs a plan for it"),
        ),
    ] {
        let found = mismatches("plugin", wanted, &format!("workflows: {{ {workflows} }}"));
        assert_eq!(found, [format!("operation go {reason}")]);
    }
}

#[test]
fn operations_of_one_name_in_two_interfaces_have_a_row_each() {
    let wanted = "interfaces: { I: { operations: { go: {} } }, J: { operations: { go: {} } } }";
    assert_eq!(mismatches("whitebox", wanted, "").len(), 2);
}

#[test]
fn a_policy_that_does_not_apply_is_in_the_way_of_every_level() {
    let found = mismatches("Level", "", "policies: [ keep: { type: Elsewhere } ]");
    let row = |level| format!("{level} policy Elsewhere does not apply: the policy `keep` is for `Inner`");
    assert_eq!(found, ["exact", "flexible", "plugin", "whitebox"].map(row));
}

#[test]
fn a_match_that_the_user_vouches_for_has_no_rows_and_a_level_may_stand_on_them() {
    let rules = r#"matches(memcached, "shop.nodes.Database", flexible).
        matches(S, N, close) :- service(S), node_type(N), 1 = count { K, X : mismatch(S, N, whitebox, K, X, _) }."#;
    let mut catalog = toscalog::Catalog::builder().path("examples/catalog").text("mine.dl", rules).load().unwrap();
    assert_eq!(rows(&mut catalog, r#"mismatch(memcached, "shop.nodes.Database", L, _, _, _)?"#), ["exact", "plugin"]);
    assert!(rows(&mut catalog, r#"matches(S, "shop.nodes.Cache", close)?"#).contains(&"memcached".to_owned()));
}

#[test]
fn an_operation_that_the_next_level_finds_inside_is_not_called_missing() {
    let wanted = "interfaces: { I: { type: tosca.interfaces.Root, operations: { go: {} } } }";
    let topology = "workflows: { other: {} }, substitution_mappings: { node_type: N }";
    let rows = mismatches("flexible", wanted, topology);
    assert!(matches!(&rows[..], [row] if row.starts_with("operation go only inside the service")), "{rows:?}");
    assert!(mismatches("whitebox", wanted, topology).is_empty());
}
