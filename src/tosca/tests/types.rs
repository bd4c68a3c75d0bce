//! Type definitions and values give the right rows, in their short and long forms.

use super::{HEADER, Outcome, raw, shop};
use crate::datalog::{Facts, Value};

#[test]
fn short_and_long_forms_give_the_same_facets() {
    let short = shop(
        "node_types: {A: {capabilities: {c: Endpoint}, requirements: [r: Node], properties: {p: {type: list, entry_schema: string}}}}",
    );
    let long = shop(
        "node_types:
          A:
            capabilities: {c: {type: tosca.capabilities.Endpoint}}
            requirements: [r: {capability: 'tosca:Node'}]
            properties: {p: {type: list, entry_schema: {type: string}, default: null}}",
    );
    let expected = [
        "A capability c type tosca.capabilities.Endpoint",
        "A property p entry_schema string",
        "A property p type list",
        "A requirement r capability tosca.capabilities.Node",
    ];
    assert_eq!(short.rows("type_facet"), expected);
    assert_eq!(long.rows("type_facet"), expected);
    assert_eq!(long.rows("type_defines"), ["A capability c", "A property p", "A requirement r"]);
}

#[test]
fn a_refinement_records_only_what_it_writes() {
    let outcome = shop(
        "node_types:
          B:
            derived_from: DBMS
            properties: {port: {default: 5432}, root_password: secret}
            requirements: [host: {relationship: {type: HostedOn}, occurrences: [0, UNBOUNDED]}]",
    );
    assert_eq!(outcome.rows("derived_from"), ["B tosca.nodes.DBMS"]);
    assert_eq!(
        outcome.rows("type_facet"),
        [
            "B property port default 5432",
            "B property root_password value secret",
            "B requirement host max_occurrences unbounded",
            "B requirement host min_occurrences 0",
            "B requirement host relationship tosca.relationships.HostedOn",
        ]
    );
}

#[test]
fn nested_schemas_are_named_collections() {
    let outcome = shop(
        "data_types:
          Grid:
            derived_from: list
            entry_schema: {type: map, entry_schema: {type: list, entry_schema: PortDef}, constraints: [min_length: 1]}",
    );
    let port = "tosca.datatypes.network.PortDef";
    assert_eq!(
        outcome.rows("type_setting"),
        [r#"Grid entry_constraints [{"min_length":1}]"#.to_owned(), format!("Grid entry_schema map<list<{port}>>")]
    );
    assert_eq!(
        outcome.rows("collection_type"),
        [format!("list<{port}> list {port}"), format!("map<list<{port}>> map list<{port}>")]
    );
}

#[test]
fn lists_of_types_have_a_row_for_each() {
    let outcome = shop("group_types: {Pool: {}}\npolicy_types: {Spread: {targets: [Compute, Pool]}}");
    assert_eq!(outcome.rows("type_setting"), ["Spread targets Pool", "Spread targets tosca.nodes.Compute"]);
    assert_eq!(outcome.rows("tosca_type"), ["Pool group", "Spread policy"]);
    assert_eq!(outcome.rows("defined_at"), ["Pool shop.yaml 2 15", "Spread shop.yaml 3 16"]);
}

#[test]
fn operations_read_the_same_in_the_old_and_the_new_style() {
    let operations = "stop:, start: {inputs: {port: {type: integer}, mode: fast}, outputs: {url: [SELF, url]}}";
    let old = shop(&format!("interface_types: {{Run: {{inputs: {{log: {{type: string}}}}, {operations}}}}}"));
    let new = shop(&format!(
        "interface_types: {{Run: {{inputs: {{log: {{type: string}}}}, operations: {{{operations}}}, notifications: {{died: x.sh}}}}}}"
    ));
    for outcome in [&old, &new] {
        assert_eq!(outcome.rows("operation_def"), ["Run - start", "Run - stop"]);
        assert_eq!(
            outcome.rows("parameter_facet"),
            [
                "Run - - input log type string",
                "Run - start input mode value fast",
                "Run - start input port type integer",
                r#"Run - start output url mapping ["SELF","url"]"#,
            ]
        );
    }
    assert_eq!(new.rows("notification_facet"), ["Run - died implementation x.sh"]);
}

#[test]
fn implementations_are_normalised() {
    let outcome = shop(
        "node_types:
          A:
            interfaces:
              Standard: {create: a.sh, start: {implementation: {primary: b.sh, dependencies: [c.sh]}}, stop: []}",
    );
    assert_eq!(outcome.rows("operation_def"), ["A Standard create", "A Standard start", "A Standard stop"]);
    assert_eq!(
        outcome.rows("operation_facet"),
        [
            "A Standard create implementation a.sh",
            "A Standard start dependencies c.sh",
            "A Standard start implementation b.sh"
        ]
    );
}

fn with_default(value: &str) -> (Outcome, Value) {
    let outcome = shop(&format!("data_types: {{D: {{properties: {{p: {{default: {value}}}}}}}}}"));
    let mut facts = outcome.loaded.facts.iter().flat_map(Facts::iter);
    let (_, row, _) = facts.find(|(name, row, _)| *name == "type_facet" && row[0] == "D".into()).unwrap();
    drop(facts);
    (outcome, row[4].clone())
}

#[test]
fn scalars_keep_their_types() {
    let cases = [
        ("8", Value::Int(8)),
        ("'8'", "8".into()),
        ("1.5", 1.5.into()),
        ("1.10", "1.10".into()),
        ("true", true.into()),
    ];
    for (written, expected) in cases {
        assert_eq!(with_default(written).1, expected);
    }
}

#[test]
fn a_collection_is_canonical_json_with_its_members() {
    let (outcome, value) = with_default(r#"{b: [1, ~, 1.10], a: "x\"", 2: true}"#);
    let json = r#"{"2":true,"a":"x\"","b":[1,null,"1.10"]}"#;
    assert_eq!(value, json.into());
    let list = r#"[1,null,"1.10"]"#;
    assert_eq!(outcome.rows("value_kind"), [format!("{list} list"), format!("{json} map")]);
    let members = [
        (list, "0 1"),
        (list, "1 null"),
        (list, "2 1.10"),
        (json, "2 true"),
        (json, "a x\""),
        (json, &format!("b {list}")),
    ];
    assert_eq!(outcome.rows("value_member"), members.map(|(value, rest)| format!("{value} {rest}")));
}

#[test]
fn calls_have_their_arguments() {
    let (outcome, _) = with_default("{concat: [a, {get_input: port}]}");
    let (outer, inner) = (r#"{"concat":["a",{"get_input":"port"}]}"#, r#"{"get_input":"port"}"#);
    assert_eq!(outcome.rows("function_call"), [format!("{outer} concat"), format!("{inner} get_input")]);
    assert_eq!(
        outcome.rows("function_argument"),
        [format!("{outer} 0 a"), format!("{outer} 1 {inner}"), format!("{inner} 0 port")]
    );
    assert_eq!(with_default("{get_input: a, other: b}").0.rows("function_call"), [""; 0]);
}

#[test]
fn json_and_every_version_give_the_same_facts() {
    let yaml = format!(
        "{HEADER}node_types: {{A: {{derived_from: BlockStorage, properties: {{p: {{default: {{y: 1, x: [a]}}}}}}}}}}"
    );
    let json = r#"{"tosca_definitions_version": "http://docs.oasis-open.org/tosca/ns/simple/yaml/1.0", "node_types":
        {"A": {"derived_from": "tosca.nodes.BlockStorage", "properties": {"p": {"default": {"x": ["a"], "y": 1}}}}}}"#;
    for text in [yaml.as_str(), json] {
        let outcome = raw(&[("a", text)]).clean();
        assert_eq!(outcome.rows("derived_from"), ["A tosca.nodes.Storage.BlockStorage"]);
        assert_eq!(outcome.rows("type_facet"), [r#"A property p default {"x":["a"],"y":1}"#]);
    }
}

#[test]
fn the_built_in_types_load_alone() {
    let outcome = raw(&[]).clean();
    let types = outcome.rows_from(true, "tosca_type");
    assert_eq!(outcome.rows_from(true, "builtin_type").len(), types.len());
    for row in ["scalar-unit.size data", "tosca.nodes.Compute node", "tosca.capabilities.Compute capability"] {
        assert!(types.contains(&row.to_owned()), "{row}");
    }
    let host = "tosca.nodes.SoftwareComponent requirement host capability tosca.capabilities.Compute";
    assert!(outcome.rows_from(true, "type_facet").contains(&host.to_owned()));
    assert_eq!(outcome.rows_from(true, "file_facet"), [""; 0]);
}
