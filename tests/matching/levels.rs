//! What each level demands of features, requirements, operations and plans.

use crate::{assert_levels, load, rows, tosca};

/// `N` turns a `Url` called `source` into a `Url` called `copy`.
const COPIER: &str = "data_types: { Url: { derived_from: string }, Https: { derived_from: Url } }
interface_types: { Files: { operations: { fetch: { inputs: { source: { type: Url } }, outputs: { copy: { type: Url } } } } } }
node_types: { N: { interfaces: { Files: { type: Files } } } }";

/// Workflows from lines such as `name: a string, b Url > c Url`.
fn workflows(lines: &[&str]) -> String {
    let parameters = |list: &str| {
        let pairs = list.split(',').filter_map(|parameter| parameter.trim().split_once(' '));
        pairs.map(|(name, of_type)| format!("{name}: {{ type: {of_type} }}, ")).collect::<String>()
    };
    let workflow = |line: &&str| {
        let (name, (inputs, outputs)) = line.split_once(':').map(|(a, b)| (a, b.split_once('>').unwrap())).unwrap();
        format!("{name}: {{ inputs: {{ {} }}, outputs: {{ {} }} }}, ", parameters(inputs), parameters(outputs))
    };
    format!("workflows: {{ {} }}", lines.iter().map(workflow).collect::<String>())
}

#[test]
fn matches_is_cumulative_and_best_match_has_the_strictest_level() {
    let mut catalog = load(&[(
        "s.yaml",
        tosca(
            "node_types: { N: { properties: { p: { type: string } } } }
topology_template: { inputs: { p: { type: string }, extra: { type: string } } }",
        ),
    )]);
    assert_eq!(rows(&mut catalog, r#"matches(s, "N", Level)?"#), ["flexible", "plugin", "whitebox"]);
    assert_eq!(rows(&mut catalog, r#"best_match(s, "N", Level)?"#), ["plugin"]);
}

#[test]
fn each_feature_may_match_at_another_level() {
    assert_levels(
        "node_types:
  N: { properties: { a: { type: string }, b: { type: string }, c: { type: string } } }
  Inner: { properties: { C: { type: string } } }",
        "",
        &[
            (
                "whitebox",
                "inputs: { a: { type: string }, B: { type: string } }, node_templates: { n: { type: Inner } }",
            ),
            ("none", "inputs: { a: { type: string } }, node_templates: { n: { type: Inner } }"),
        ],
    );
}

#[test]
fn a_service_may_require_less_but_not_more() {
    assert_levels(
        "capability_types: { Db: {}, Sql: { derived_from: Db }, Postgres: { derived_from: Sql } }
node_types:
  N: { requirements: [ db: Sql ] }
  Wide: { requirements: [ db: Db ] }
  Renamed: { requirements: [ DB: Db ] }
  Narrow: { requirements: [ db: Postgres ] }
  Aimed: { requirements: [ db: { capability: Sql, node: Compute } ] }",
        "",
        &[
            ("exact", "node_templates: { a: { type: N } }"),
            ("plugin", "node_templates: { a: { type: Root } }"),
            ("plugin", "node_templates: { a: { type: Wide } }"),
            ("flexible", "node_templates: { a: { type: Renamed } }"),
            ("none", "node_templates: { a: { type: Narrow } }"),
            ("none", "node_templates: { a: { type: Aimed } }"),
        ],
    );
}

#[test]
fn exact_minds_interfaces_and_plugin_minds_names() {
    let mapped = |interfaces: &str| {
        let workflows = workflows(&["w: source Url > copy Url", "idle: >"]);
        format!("{workflows}, substitution_mappings: {{ interfaces: {{ {interfaces} }} }}")
    };
    assert_levels(
        COPIER,
        "",
        &[
            ("exact", &mapped("Files: { fetch: w }")),
            ("plugin", &mapped("Files: { fetch: w, wait: idle }")),
            ("plugin", &mapped("Other: { fetch: w }")),
            ("flexible", &mapped("Files: { get: w }")),
            ("whitebox", &mapped("Files: { fetch: idle }")),
        ],
    );
}

#[test]
fn flexible_operations_take_wider_inputs_and_give_narrower_outputs() {
    assert_levels(
        COPIER,
        "",
        &[
            ("flexible", &workflows(&["fetch: Source Url > COPY Url"])),
            ("flexible", &workflows(&["fetch: source string > copy Https"])),
            ("none", &workflows(&["fetch: source Https > copy Url"])),
            ("none", &workflows(&["fetch: source Url > copy string"])),
            ("none", &workflows(&["fetch: source Url, user string > copy Url"])),
            // These do not pair off, but each is a plan of one step.
            ("whitebox", &workflows(&["fetch: > copy Url"])),
            ("whitebox", &workflows(&["fetch: source Url > copy Url, log string"])),
        ],
    );
}

#[test]
fn parameters_pair_off_one_to_one() {
    assert_levels(
        "node_types:
  N: { interfaces: { Standard: { type: Standard, create: { inputs: { id: { type: string }, ID: { type: string } } } } } }",
        "",
        &[
            ("flexible", &workflows(&["w: id string, ID string >"])),
            ("none", &workflows(&["w: id string >"])),
            ("none", &workflows(&["w: id string, other string >"])),
            ("none", &workflows(&["w: Id string, i_d string >"])),
        ],
    );
}

#[test]
fn a_plan_runs_each_step_once_all_its_inputs_are_there() {
    assert_levels(
        COPIER,
        "",
        &[
            ("whitebox", &workflows(&["c: y Url > copy Url", "b: X string > y Https", "a: source Url > x Url"])),
            ("whitebox", &workflows(&["a: source Url > x Url", "b: > y Url", "c: x Url, y Url > copy Url"])),
            ("none", &workflows(&["a: source Url > x Url", "c: x Url, y Url > copy Url"])),
            ("none", &workflows(&["a: source Url > x string", "b: x Url > copy Url"])),
            ("none", &workflows(&["a: source Url, y Url > x Url", "b: x Url > y Url, copy Url"])),
        ],
    );
}

#[test]
fn a_plan_must_produce_its_outputs_and_have_some() {
    let taking = |outputs: &str| {
        format!(
            "node_types: {{ N: {{ interfaces: {{ I: {{ type: tosca.interfaces.Root,
  op: {{ inputs: {{ x: {{ type: string }} }}, outputs: {{ {outputs} }} }} }} }} }} }}"
        )
    };
    let round_trip = workflows(&["a: x string > y string", "b: y string > x string"]);
    let one_way = workflows(&["a: x string > y string"]);
    assert_levels(&taking("x: { type: string }"), "", &[("whitebox", &round_trip), ("none", &one_way)]);
    assert_levels(&taking(""), "", &[("none", &round_trip)]);
}
