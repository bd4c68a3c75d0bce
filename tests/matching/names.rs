//! How services and types are named, and when names and types count as the same.

use crate::{assert_levels, load, rows, tosca};

#[test]
fn a_service_is_named_by_its_metadata_or_its_stem_and_then_by_its_path() {
    let plain = tosca("topology_template: { inputs: { port: { type: integer } } }");
    let named = format!("{plain}metadata: {{ template_name: Shop }}");
    let mut catalog = load(&[("x.yaml", &named), ("blog.yaml", &plain), ("a/db.yaml", &plain), ("b/db.yaml", &plain)]);
    assert_eq!(
        rows(&mut catalog, r#"matches(S, "tosca.nodes.Root", plugin)?"#),
        ["Shop", "blog", "db@a/db.yaml", "db@b/db.yaml"]
    );
}

#[test]
fn short_names_and_prefixes_mean_the_type_itself() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), tosca(text)).unwrap();
    write("types.yaml", "node_types: { N: { capabilities: { api: tosca.capabilities.Endpoint } } }");
    write(
        "s.yaml",
        "imports: [ { file: types.yaml, namespace_prefix: my } ]
node_types: { Short: { capabilities: { api: Endpoint } }, Qualified: { capabilities: { api: 'tosca:Endpoint' } } }
topology_template:
  node_templates: { a: { type: 'my:N' } }
  substitution_mappings: { node_type: 'my:N', capabilities: { api: [ a, api ] } }",
    );
    let mut catalog = toscalog::Catalog::builder().path(folder.path()).load().unwrap();
    assert_eq!(rows(&mut catalog, "matches(s, N, exact)?"), ["N", "Qualified", "Short"]);
}

#[test]
fn copies_of_a_type_are_one_and_namesakes_are_two() {
    let defining =
        |of_type: &str| tosca(&format!("node_types: {{ N: {{ properties: {{ p: {{ type: {of_type} }} }} }} }}"));
    let service = ("s.yaml", tosca("topology_template: { inputs: { p: { type: string } } }"));
    let mut copies = load(&[("a.yaml", defining("string")), ("b.yaml", defining("string")), service.clone()]);
    assert_eq!(rows(&mut copies, "matches(s, N, exact)?"), ["N"]);
    let mut namesakes = load(&[("a.yaml", defining("string")), ("b.yaml", defining("integer")), service]);
    assert_eq!(rows(&mut namesakes, "matches(s, N, whitebox), not builtin_type(N)?"), ["N@a.yaml"]);
}

#[test]
fn derivation_is_reflexive_and_transitive_for_every_kind_of_type() {
    let kinds = ["node", "relationship", "capability", "data", "artifact", "interface", "group", "policy"];
    let chain = |k: &str| {
        format!("{k}_types: {{ {k}1: {{}}, {k}2: {{ derived_from: {k}1 }}, {k}3: {{ derived_from: {k}2 }} }}\n")
    };
    let mut catalog = load(&[("types.yaml", tosca(&kinds.map(chain).concat()))]);
    for kind in kinds {
        assert_eq!(rows(&mut catalog, &format!("derives({kind}3, T)?")), [1, 2, 3].map(|n| format!("{kind}{n}")));
    }
}

#[test]
fn collections_compare_by_their_entries() {
    assert_levels(
        "data_types:
  Url: { derived_from: string }
  Https: { derived_from: Url }
  Mirrors: { derived_from: list, entry_schema: Https }
node_types: { N: { properties: { p: { type: list, entry_schema: Url } } } }",
        "",
        &[
            ("exact", "inputs: { p: { type: list, entry_schema: { type: Url } } }"),
            ("plugin", "inputs: { p: { type: list, entry_schema: Https } }"),
            ("plugin", "inputs: { p: { type: Mirrors } }"),
            ("plugin", "inputs: { p: { type: list } }"),
            ("none", "inputs: { p: { type: list, entry_schema: string } }"),
            ("none", "inputs: { p: { type: map, entry_schema: Url } }"),
            ("none", "inputs: { p: { type: Url } }"),
        ],
    );
}

#[test]
fn an_untyped_parameter_takes_the_type_of_its_wire_or_else_any() {
    let fed = |property: &str| {
        format!(
            "inputs: {{ p: {{}} }}, node_templates: {{ a: {{ type: DBMS, properties: {{ {property}: {{ get_input: p }} }}, requirements: [ host: b ] }}, b: {{ type: Compute }} }}"
        )
    };
    assert_levels(
        "node_types: { N: { properties: { p: { type: integer } } } }",
        "",
        &[("exact", &fed("port")), ("none", &fed("root_password")), ("plugin", "inputs: { p: { default: text } }")],
    );
}

#[test]
fn a_type_that_no_file_defines_is_equal_to_itself() {
    let text = tosca(
        "node_types:
  N: { properties: { p: { type: Lost } }, requirements: [ r: { capability: Node, node: Gone } ] }
topology_template: { inputs: { p: { type: Lost } }, node_templates: { a: { type: N } } }",
    );
    let mut catalog = toscalog::Catalog::builder().text("s.yaml", &text).load().unwrap();
    assert_eq!(rows(&mut catalog, r#"best_match(s, "N", Level)?"#), ["exact"]);
}

#[test]
fn names_are_equivalent_by_case_separators_and_synonyms_alone() {
    let cases = [
        ("exact", "host_name"),
        ("flexible", "HostName"),
        ("flexible", "host-name"),
        ("flexible", "Host.Name"),
        ("flexible", "host name"),
        ("flexible", "machine"),
        ("flexible", "Box"),
        ("none", "host"),
        ("none", "host_names"),
        ("none", "host/name"),
    ];
    let cases = cases.map(|(level, name)| (level, format!("inputs: {{ {name}: {{ type: string }} }}")));
    assert_levels(
        "node_types: { N: { properties: { host_name: { type: string } } } }",
        r#"synonym(machine, "HostName"). synonym(machine, server). synonym(box, server)."#,
        &cases.each_ref().map(|(level, topology)| (*level, topology.as_str())),
    );
}
