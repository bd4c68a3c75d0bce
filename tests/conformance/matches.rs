//! `conforming_match`, on variations of the example's catalog.

use crate::{load, rows};

const TYPES: &str = include_str!("../../examples/conformance/catalog/types.yaml");
const STURDY: &str = include_str!("../../examples/conformance/catalog/sturdy.yaml");
const BRITTLE: &str = include_str!("../../examples/conformance/catalog/brittle.yaml");

fn conforming(service: &str, rules: &str) -> Vec<String> {
    let mut catalog = load(&[("types.yaml", TYPES), ("s.yaml", service), ("own.dl", rules)]);
    assert_eq!(rows(&mut catalog, r#"best_match(s, "queues.nodes.Queue", _)?"#).len(), 1);
    rows(&mut catalog, r#"conforming_match(s, "queues.nodes.Queue", Level, full, Match)?"#)
}

const FLEXIBLE: [&str; 2] = ["flexible exact", "flexible plugin"];
const NONE: [&str; 0] = [];

#[test]
fn a_match_must_also_conform() {
    assert_eq!(conforming(STURDY, ""), FLEXIBLE);
    assert_eq!(conforming(BRITTLE, ""), NONE);
    assert_eq!(conforming(STURDY.split("  policies:").next().unwrap(), ""), NONE);
}

#[test]
fn work_grows_linearly_with_the_services() {
    let [few, many] = [15, 60].map(|count| {
        let builder = toscalog::Catalog::builder().text("types.yaml", TYPES);
        let mut catalog = (0..count).fold(builder, |own, at| own.text(&format!("s{at}.yaml"), STURDY)).load().unwrap();
        assert_eq!(rows(&mut catalog, "conforming_match(S, N, Level, full, plugin)?").len(), count);
        catalog.engine().last_work()
    });
    assert!(many < few * 6, "{few} and {many}");
}

#[test]
fn a_requirement_is_lost_under_the_types_name() {
    let renamed = STURDY.replace("disk: [", "volume: [").replace("[ disk ]", "[ volume ]");
    assert_eq!(conforming(&renamed, "synonym(disk, volume)."), FLEXIBLE);
}

#[test]
fn operations_that_could_be_either_wait_for_a_synonym() {
    let renamed = STURDY.replace("open: up", "begin: up").replace("operation: open", "operation: begin");
    assert_eq!(conforming(&renamed, ""), NONE);
    assert_eq!(conforming(&renamed, "synonym(open, begin)."), FLEXIBLE);
    assert_eq!(conforming(&renamed, "synonym(close, begin)."), NONE);
}

#[test]
fn a_users_fact_or_an_abstract_node_gives_a_type_its_protocol() {
    let types = TYPES.replace("    targets: [ queues.nodes.Queue ]\n", "");
    let design = "tosca_definitions_version: tosca_simple_yaml_1_3\nimports: [types.yaml]\ntopology_template:
  node_templates: {jobs: {type: queues.nodes.Queue}}
  policies: [life: {type: queues.policies.QueueLife, targets: [jobs]}]";
    let stated = r#"declared_protocol("queues.nodes.Queue", "queues.policies.QueueLife")."#;
    for (extra, expected) in [(("a.dl", ""), 0), (("a.dl", stated), 4), (("design.yaml", design), 4)] {
        let mut catalog = load(&[("types.yaml", &types), ("s.yaml", STURDY), extra]);
        assert_eq!(rows(&mut catalog, "conforming_match(S, N, Level, Coverage, Match)?").len(), expected);
    }
}
