//! Which candidates fit, and what happens where there are several or none.

use serde_json::{Value, json};

use super::{Folder, shop, topology};

const DISKS: &str = "
  node_templates:
    slow: { type: Disk }
    fast: { type: Disk, properties: { speed: 9 } }";

#[test]
fn several_substitutes_are_listed_and_none_is_picked() {
    let folder = shop("\n  node_templates: { db: { type: Store, directives: [substitute] } }");
    folder.write("twin.yaml", &folder.read("engine.yaml").replace(" log", " journal"));
    let report =
        folder.resolve(&["--format", "json"]).says(1, &["2 substitutes fit `db`", "`twin` fits", "--choose db=NAME"]);
    let report: Value = serde_json::from_str(&report).unwrap();
    assert_eq!((&report["output"], &report["unresolved"][0]["candidates"][1]["name"]), (&Value::Null, &json!("twin")));
    folder.resolve(&["--choose", "db=none"]).says(1, &["`none` is no substitute that fits `db`"]);
    folder.resolve(&["--choose", "db=twin", "--choose", "dc=twin"]).says(2, &["did you mean `db`?"]);
    assert!(!folder.path("out").exists());
    let report: Value =
        serde_json::from_str(&folder.resolve(&["--choose", "db=twin.yaml", "--format", "json"]).clean()).unwrap();
    assert_eq!(report["substitutions"][0]["nodes"], json!(["db_engine", "db_journal"]));
    assert_eq!(report["substitutions"][0]["basis"], "chosen");
}

#[test]
fn each_rejected_substitute_shows_its_clause_and_the_value() {
    let folder = shop("\n  node_templates: { db: { type: Store, directives: [substitute], properties: { size: 7 } } }");
    folder.edit(
        "engine.yaml",
        "node_type: Store",
        "node_type: Store\n    substitution_filter: { properties: [size: { equal: 1 }] }",
    );
    folder.resolve(&[]).says(1, &["no substitute fits `db`", "`engine` fails `size equal 1`, with `7`", "main.yaml:4"]);
}

#[test]
fn an_open_requirement_goes_by_type_and_filter() {
    let wanting = |clause: &str| {
        let filter = format!("node_filter: {{ properties: [speed: {{ {clause} }}] }}");
        shop(&format!("{DISKS}\n    db: {{ type: Engine, requirements: [volume: {{ node: Disk, {filter} }}] }}"))
    };
    let folder = wanting("greater_than: 5");
    assert!(folder.resolve(&[]).clean().contains("db.volume: bound to fast"));
    assert_eq!(folder.links(), ["db volume fast"]);

    let folder = wanting("greater_than: 0");
    folder.resolve(&[]).says(1, &["2 targets fit `db.volume`"]);
    folder.resolve(&["--choose", "db.volume=slow"]).clean();
    assert_eq!(folder.links(), ["db volume slow"]);

    let folder = wanting("greater_than: 50");
    folder
        .resolve(&[])
        .says(1, &["`fast` fails `speed greater_than 50`, with `9`", "`slow` fails `speed greater_than 50`, with `1`"]);
    assert!(folder.resolve(&["--leave-open"]).clean().contains("db.volume: left open"));
    assert_eq!(folder.flat("filter_property(_, _, speed, _, N)?"), ["50"]);

    let folder = wanting("greater_than: 5");
    folder.edit("main.yaml", "slow: { type: Disk }", "slow: { type: Disk, properties: { speed: { get_input: n } } }");
    folder.edit("main.yaml", "  node_templates:", "  inputs: { n: { type: integer, default: 1 } }\n  node_templates:");
    folder.resolve(&[]).says(1, &["undecided-filter", "`slow` is undecided"]);
    folder.resolve(&["--input", "n=two"]).says(1, &["wrong-value-type"]);
    folder.resolve(&["--input", "n=2"]).clean();
    assert_eq!(folder.values(), ["fast speed 9", "slow speed 2"]);
}

#[test]
fn a_filter_inside_the_substitute_holds_for_the_outer_target() {
    let folder =
        shop(&format!("{DISKS}\n    db: {{ type: Store, directives: [substitute], requirements: [disk: Disk] }}"));
    folder.edit(
        "engine.yaml",
        "[dependency: log]",
        "[volume: { node_filter: { properties: [speed: { greater_than: 5 }] } }]",
    );
    folder.resolve(&[]).clean();
    assert_eq!(folder.links(), ["db_engine volume fast"]);
    folder.edit("main.yaml", "disk: Disk", "disk: slow");
    folder.resolve(&[]).says(1, &["`slow` fails `speed greater_than 5`, with `1`"]);
}

#[test]
fn an_inner_requirement_looks_within_its_substitute_first() {
    let folder = shop(&format!("{DISKS}\n    a: {{ type: Store, directives: [substitute] }}\n    b: {{ copy: a }}"));
    folder.edit("engine.yaml", "[dependency: log]", "[dependency: Disk]");
    folder.resolve(&[]).clean();
    assert_eq!(folder.links(), ["a_engine dependency a_log", "b_engine dependency b_log"]);
}

#[test]
fn a_structural_match_serves_through_an_adapter() {
    let folder: Folder = shop(
        "
  node_templates:
    db: { type: Cache, directives: [substitute], properties: { size: 7 } }
    app: { type: App, requirements: [store: db] }",
    );
    let cache = "  Cache:\n    derived_from: tosca.nodes.Root\n    properties: { size: { type: integer } }\n    capabilities: { data: { type: Data } }\n  Disk:";
    folder.edit("types.yaml", "  Disk:", cache);
    folder.edit("types.yaml", "node: Store,", "");
    folder.write("lib/run.sh", "");
    let service = "
  substitution_mappings: { node_type: Engine, properties: { pages: [pages] }, capabilities: { socket: [core, socket] } }
  inputs: { pages: { type: integer } }
  node_templates:
    core: { type: Engine, properties: { pages: { get_input: pages } }, interfaces: { Standard: { create: lib/run.sh } } }";
    folder.write("engine.yaml", &topology(service));
    folder.write("same.dl", "synonym(pages, size). synonym(socket, data).");
    folder.resolve(&["same.dl"]).says(1, &["no substitute fits `db`", "--level"]);
    folder.resolve(&["same.dl", "--level", "exact"]).says(1, &["no substitute fits `db`"]);
    let report = folder.resolve(&["same.dl", "--level", "flexible"]).clean();
    assert!(
        report.contains("db: substituted by engine (nothing else fits, through an adapter at the level flexible)"),
        "{report}"
    );
    assert_eq!(folder.values(), ["db_service_core pages 7"]);
    assert_eq!(folder.links(), ["app store db_service_core"]);
    assert_eq!(folder.flat("operation_facet(_, _, create, implementation, F)?"), ["../lib/run.sh"]);

    folder.edit(
        "engine.yaml",
        "node_type: Engine,",
        "node_type: Engine, substitution_filter: { properties: [title: { equal: a }] },",
    );
    let report = folder.resolve(&["same.dl", "--level", "flexible"]).clean();
    assert!(report.contains("changed: in adapting `engine`, the `substitution_filter` lost its clauses"), "{report}");
}

#[test]
fn an_option_for_adapters_does_not_go_unused_in_silence() {
    let folder = shop("\n  node_templates: { db: { type: Store, directives: [substitute] } }");
    folder
        .resolve(&["--level", "flexible", "--set", "title=a"])
        .says(0, &["no node needs an adapter, so `--set` has no effect"]);
}
