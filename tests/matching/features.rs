//! What counts as a feature of a node type, of a service's boundary and of its inside.

use crate::{assert_levels, load, rows, tosca};

/// Nodes with a mandatory, an optional and a narrower requirement, and a type that allows the first.
const NEEDS: &str = "capability_types: { Sql: {}, Postgres: { derived_from: Sql } }
node_types:
  N: { derived_from: Root, requirements: [ db: { capability: Sql, node: Compute } ] }
  Must: { derived_from: Root, requirements: [ db: Sql ] }
  May: { derived_from: Root, requirements: [ db: { capability: Sql, occurrences: [ 0, 1 ] } ] }
  Picky: { derived_from: Root, requirements: [ store: Postgres ] }";

#[test]
fn a_type_has_what_it_inherits_as_it_overrides_it() {
    assert_levels(
        "data_types: { Url: { derived_from: string } }
node_types:
  Base: { properties: { a: { type: string }, b: { type: integer } } }
  N: { derived_from: Base, properties: { a: { type: Url }, b: { default: 1 } } }",
        "",
        &[
            ("exact", "inputs: { a: { type: Url }, b: { type: integer } }"),
            ("none", "inputs: { a: { type: string }, b: { type: integer } }"),
            ("none", "inputs: { a: { type: Url } }"),
        ],
    );
}

#[test]
fn a_capability_is_on_the_boundary_when_it_is_mapped() {
    assert_levels(
        "node_types:
  N: { capabilities: { api: Endpoint } }
  Inner: { capabilities: { plain: Endpoint, admin: Endpoint.Admin, disk: Attachment } }",
        "",
        &[
            (
                "exact",
                "node_templates: { a: { type: Inner } }, substitution_mappings: { capabilities: { api: [ a, plain ] } }",
            ),
            (
                "plugin",
                "node_templates: { a: { type: Inner } }, substitution_mappings: { capabilities: { api: [ a, admin ] } }",
            ),
            (
                "none",
                "node_templates: { a: { type: Inner } }, substitution_mappings: { capabilities: { api: [ a, disk ] } }",
            ),
            ("whitebox", "node_templates: { a: { type: N } }"),
        ],
    );
}

#[test]
fn a_requirement_is_on_the_boundary_when_it_is_mapped_or_left_open() {
    assert_levels(
        NEEDS,
        "",
        &[
            (
                "exact",
                "node_templates: { a: { type: May } }, substitution_mappings: { requirements: { db: [ a, db ] } }",
            ),
            (
                "flexible",
                "node_templates: { a: { type: Must } }, substitution_mappings: { requirements: { DB: [ a, db ] } }",
            ),
            ("exact", "node_templates: { a: { type: Must } }"),
            ("plugin", "node_templates: { a: { type: May } }"),
            ("none", "node_templates: { a: { type: Picky } }"),
            ("plugin", "node_templates: { a: { type: Picky, requirements: [ store: b ] }, b: { type: May } }"),
        ],
    );
}

#[test]
fn a_dangling_assignment_makes_a_requirement_mandatory_and_narrows_it() {
    assert_levels(
        NEEDS,
        "",
        &[
            ("exact", "node_templates: { a: { type: May, requirements: [ db: { node: Compute } ] } }"),
            ("exact", "node_templates: { a: { type: May, requirements: [ db: { node: Abstract.Compute } ] } }"),
            ("none", "node_templates: { a: { type: May, requirements: [ db: { node: DBMS } ] } }"),
            ("none", "node_templates: { a: { type: May, requirements: [ db: { capability: Postgres } ] } }"),
            ("none", "node_templates: { a: { type: May, requirements: [ db: a, db: { node: DBMS } ] } }"),
            (
                "plugin",
                "node_templates: { a: { type: May, requirements: [ db: { node: DBMS, occurrences: [ 0, 1 ] } ] } }",
            ),
        ],
    );
}

#[test]
fn inputs_and_outputs_are_on_the_boundary_unless_their_section_is_mapped() {
    let with = |mappings: &str| {
        format!(
            "inputs: {{ p: {{ type: string }}, n: {{ type: integer }} }}, outputs: {{ a: {{ value: {{ get_input: p }} }} }}, \
             substitution_mappings: {{ node_type: Root, {mappings} }}"
        )
    };
    assert_levels(
        "node_types: { N: { properties: { p: { type: string } }, attributes: { a: { type: string } } } }",
        "",
        &[
            ("plugin", &with("")),
            ("exact", &with("properties: { p: [ p ] }")),
            ("none", &with("properties: { p: [ n ] }")),
            ("none", &with("properties: {}")),
            ("flexible", &with("attributes: { A: [ a ] }")),
            ("none", &with("attributes: { b: [ a ] }")),
        ],
    );
}

#[test]
fn attributes_and_properties_are_kinds_of_their_own() {
    assert_levels(
        "node_types: { N: { attributes: { a: { type: string } } }, Set: { properties: { a: { type: string } } } }",
        "",
        &[
            ("exact", "outputs: { a: { type: string, value: x } }"),
            ("whitebox", "node_templates: { n: { type: N } }"),
            ("none", "inputs: { a: { type: string } }"),
            ("none", "node_templates: { n: { type: Set } }"),
        ],
    );
}

#[test]
fn the_inside_holds_the_properties_of_relationships() {
    assert_levels(
        "relationship_types: { Wire: { properties: { speed: { type: integer } } } }
node_types:
  N: { properties: { speed: { type: integer } } }
  Wired: { requirements: [ peer: { capability: Node, relationship: Wire, occurrences: [ 0, 1 ] } ] }",
        "",
        &[
            ("whitebox", "node_templates: { a: { type: Root } }, relationship_templates: { w: { type: Wire } }"),
            (
                "whitebox",
                "node_templates: { a: { type: Root, requirements: [ dependency: { node: a, relationship: Wire } ] } }",
            ),
            ("whitebox", "node_templates: { a: { type: Wired, requirements: [ peer: a ] } }"),
            ("none", "node_templates: { a: { type: Wired } }"),
        ],
    );
}

#[test]
fn workflows_are_on_the_boundary_when_they_are_mapped_or_nothing_is() {
    let with =
        |mappings: &str| format!("workflows: {{ save: {{ inputs: {{ to: {{ type: string }} }} }} }}, {mappings}");
    assert_levels(
        "interface_types: { Care: { operations: { save: { inputs: { to: { type: string } } } } } }
node_types: { N: { interfaces: { Care: { type: Care } } } }",
        "",
        &[
            ("exact", &with("substitution_mappings: { interfaces: { Care: { save: save } } }")),
            ("plugin", &with("")),
            ("whitebox", &with("substitution_mappings: { node_type: N }")),
            ("whitebox", "node_templates: { a: { type: N } }"),
            ("whitebox", "node_templates: { a: { type: N, interfaces: { Care: { save: { inputs: { more: 1 } } } } } }"),
            (
                "whitebox",
                "inputs: { i: { type: string } },
  node_templates: { a: { type: Root, interfaces: { Standard: { create: { inputs: { to: { get_input: i } } } } } } }",
            ),
        ],
    );
}

#[test]
fn an_operation_that_a_template_adds_has_the_inputs_of_its_interface() {
    assert_levels(
        "interface_types: { Keyed: { inputs: { key: { type: string } } } }
node_types:
  N: { interfaces: { Care: { type: Keyed, operations: { save: {} } } } }
  ByType: { interfaces: { Care: { type: Keyed } } }
  ByNode: { interfaces: { Care: { type: tosca.interfaces.Root, inputs: { key: { type: string } } } } }",
        "",
        &[
            ("whitebox", "node_templates: { a: { type: ByType, interfaces: { Care: { dump: dump.sh } } } }"),
            ("whitebox", "node_templates: { a: { type: ByNode, interfaces: { Care: { dump: dump.sh } } } }"),
            ("none", "node_templates: { a: { type: ByNode } }"),
        ],
    );
}

#[test]
fn each_policy_without_targets_must_apply_to_the_type() {
    assert_levels(
        "node_types: { Base: {}, N: { derived_from: Base }, Child: { derived_from: N } }
policy_types:
  Anywhere: {}
  OnBase: { targets: [ Base ] }
  OnChild: { targets: [ Child ] }
  Heir: { derived_from: OnChild }",
        "",
        &[
            ("exact", "policies: [ p: { type: Anywhere }, q: { type: OnBase } ]"),
            ("none", "policies: [ p: { type: Anywhere }, q: { type: OnChild } ]"),
            ("none", "policies: [ p: { type: Heir } ]"),
            ("exact", "node_templates: { a: { type: Child } }, policies: [ p: { type: OnChild, targets: [ a ] } ]"),
        ],
    );
}

#[test]
fn the_declared_node_type_plays_no_part() {
    assert_levels(
        "node_types: { N: { properties: { p: { type: string } } } }",
        "",
        &[
            ("none", "substitution_mappings: { node_type: N }"),
            ("exact", "inputs: { p: { type: string } }, substitution_mappings: { node_type: Compute }"),
        ],
    );
}

#[test]
fn what_the_root_gives_is_left_out_on_both_sides() {
    assert_levels(
        "node_types:
  N: { derived_from: Root, interfaces: { Standard: { create: make.sh }, Empty: { type: tosca.interfaces.Root } } }",
        "",
        &[
            ("exact", "node_templates: { a: { type: Root } }"),
            (
                "exact",
                "node_templates: { a: { type: Root } }, workflows: { go: {} }, outputs: { state: { value: up } },
  substitution_mappings: { capabilities: { feature: [ a, feature ] }, requirements: { dependency: [ a, dependency ] },
    interfaces: { Standard: { start: go } } }",
            ),
            ("none", "node_templates: { a: { type: Root, requirements: [ dependency: Compute ] } }"),
        ],
    );
}

#[test]
fn a_root_feature_counts_once_it_is_narrowed_or_defined_anew() {
    let mut catalog = load(&[(
        "types.yaml",
        tosca(
            "capability_types: { Special: { derived_from: Node } }
node_types:
  Narrow:
    derived_from: Root
    capabilities: { feature: Special }
    requirements: [ dependency: { capability: Node, node: Compute } ]
    interfaces: { Standard: { create: { inputs: { size: { type: integer } } } } }
  Rootless: { attributes: { state: { type: string } } }",
        ),
    )]);
    let mut own = |atom: &str| rows(&mut catalog, &format!("{atom}, not builtin_type(N)?"));
    assert_eq!(own("wanted_feature(N, _, Name, _)"), ["Narrow feature", "Rootless state"]);
    assert_eq!(own("allowed_requirement(N, Name, _, Target)"), ["Narrow dependency tosca.nodes.Compute"]);
    assert_eq!(own("wanted_operation(N, _, Op, _)"), ["Narrow create"]);
}

#[test]
fn normative_types_are_matched_too() {
    let mut catalog = load(&[("s.yaml", tosca("topology_template: { node_templates: { a: { type: Compute } } }"))]);
    assert_eq!(rows(&mut catalog, r#"best_match(s, "tosca.nodes.Compute", Level)?"#), ["whitebox"]);
}

#[test]
fn a_value_in_place_of_a_mapping_has_a_type() {
    let types = "node_types: { N: { derived_from: Root, properties: { port: { type: integer } } } }";
    let mapped = |value: &str| {
        format!(
            "node_templates: {{ vm: {{ type: Compute }} }}, substitution_mappings: {{ properties: {{ port: {value} }} }}"
        )
    };
    let cases = [
        ("exact", mapped("{ value: 80 }")),
        ("none", mapped("{ value: hello }")),
        ("none", mapped("prot")),
        ("none", mapped("[ vmm, port ]")),
        ("none", mapped("{ get_attribute: [ vm, public_address ] }")),
        ("exact", mapped("{ get_property: [ vm, host, num_cpus ] }")),
    ];
    assert_levels(types, "", &cases.each_ref().map(|(level, topology)| (*level, topology.as_str())));
}

#[test]
fn a_mapping_that_leads_nowhere_does_not_make_a_match_exact() {
    let topology =
        "node_templates: { vm: { type: Compute } }, substitution_mappings: { capabilities: { api: [ vm, endpont ] } }";
    assert_levels("node_types: { N: { derived_from: Root } }", "", &[("plugin", topology)]);
}

#[test]
fn the_standard_interface_is_left_out_under_its_other_names() {
    for interface in [
        "tosca.interfaces.node.lifecycle.Standard: { create: create.sh }",
        "standard: { type: tosca.interfaces.node.lifecycle.Standard, create: create.sh }",
        "Lifecycle: { type: tosca.interfaces.node.lifecycle.Standard }",
    ] {
        let types = format!("node_types: {{ N: {{ derived_from: Root, interfaces: {{ {interface} }} }} }}");
        assert_levels(&types, "", &[("exact", "node_templates: { vm: { type: Compute } }")]);
    }
}

#[test]
fn the_container_of_early_versions_is_the_host_that_built_in_nodes_ask_for() {
    let file = "tosca_definitions_version: tosca_simple_yaml_1_0
node_types:
  N: { derived_from: Root, requirements: [ host: { capability: tosca.capabilities.Container, node: Compute } ] }
topology_template:
  node_templates: { w: { type: SoftwareComponent } }
  substitution_mappings: { node_type: N, requirements: { host: [ w, host ] } }";
    assert_eq!(crate::rows(&mut crate::load(&[("s.yaml", file)]), r#"best_match(s, "N", Level)"#), ["exact"]);
}
