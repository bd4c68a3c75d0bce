//! What `toscalog place` keeps for a node in its pool, and how `toscalog plan` holds a placement to that.

use serde_json::{Value, json};

use super::{WITH_POOLS, column, folder, place, report, write_case, write_pools};
use crate::Folder;

const HOST: &str = "host: {properties: {num_cpus: 2}}";
const TYPES: &str = "
  inputs: {n: {type: integer, default: 3}, shape: {type: map, default: {cpus: 7}}}
capability_types: {Counted: {derived_from: tosca.capabilities.Scalable, properties: {count: {type: integer}}}}
policy_types: {Grow: {derived_from: tosca.policies.Scaling, properties: {min_instances: {type: integer}}}}
node_types:
  Own: {derived_from: Compute, properties: {size: {type: integer, default: {get_input: n}}}, capabilities: {more: Counted}}
  Unit: {derived_from: tosca.nodes.Root, capabilities: {host: tosca.capabilities.Compute}}
";

/// A case whose one group is the node `m`, which further nodes or sections may follow, and one pool of 64 CPUs.
fn case(node: &str) -> Folder {
    let folder = folder();
    write_pools(&folder, &[("A", 64)]);
    write_case(&folder, &format!("    m: {node}{TYPES}"), &[("g", "m", "")]);
    folder
}

fn placed(folder: &Folder, more: &[&str]) -> Value {
    report(folder, "all-strict.yaml", "request.yaml", &[WITH_POOLS, more].concat(), 0)
}

fn cpus(folder: &Folder, more: &[&str]) -> Value {
    placed(folder, more)["pools"][0]["used"]["cpus"].take()
}

#[test]
fn every_way_to_ask_for_instances_counts_in_place_and_in_plan() {
    let policy = "}\n  policies: [grow: {type: Grow, targets: [g], properties: {min_instances: {get_input: n}}}]";
    for (rest, by_default, given) in [
        (", more: {properties: {count: {get_input: n}}}}}", 3, 5),
        (", scalable: {properties: {min_instances: 4, default_instances: {get_input: n}}}}}", 4, 5),
        ("}, occurrences: [2, 9]}", 2, 2),
        ("}, instance_count: {get_input: n}}", 3, 5),
        (&format!("}}{policy}"), 3, 5),
    ] {
        let folder = case(&format!("{{type: Own, capabilities: {{{HOST}{rest}"));
        for (more, count) in [(&[][..], by_default), (&["--input", "n=5"][..], given)] {
            assert_eq!(cpus(&folder, more), 2 * count, "{rest}");
            let plan = folder.run(&[&["plan", "app.yaml", "--format", "json"], more].concat()).clean();
            assert_eq!(serde_json::from_str::<Value>(&plan).unwrap()["tasks"][0]["count"], count, "{rest}");
        }
    }
}

#[test]
fn a_size_is_worked_out_as_in_a_plan() {
    for (call, amount) in [("get_property: [SELF, size]", 3), ("get_input: [shape, cpus]", 7), ("concat: [1, 0]", 10)] {
        let folder = case(&format!("{{type: Own, capabilities: {{host: {{properties: {{num_cpus: {{{call}}}}}}}}}}}"));
        assert_eq!(cpus(&folder, &[]), amount, "{call}");
    }
}

#[test]
fn a_sized_node_of_another_type_takes_room_unless_it_runs_on_a_machine() {
    assert_eq!(cpus(&case(&format!("{{type: Unit, capabilities: {{{HOST}}}}}")), &[]), 2);
    let guest = format!("{{type: DBMS, requirements: [host: vm], capabilities: {{{HOST}}}}}");
    let folder = case(&format!("{guest}\n    vm: {{type: Compute, capabilities: {{{HOST}}}}}"));
    assert_eq!(cpus(&folder, &[]), 2);
}

#[test]
fn room_that_cannot_be_kept_is_reported() {
    let folder = case("{type: Compute, capabilities: {host: {properties: {num_cpu: 8, mem_size: 1 MB}}}}");
    let run = place(&folder, "all-strict.yaml", "request.yaml", WITH_POOLS);
    assert!(!run.err.contains("no `disk_size`"), "the pool's disk is unlimited: {}", run.err);
    run.says(0, &["no `num_cpus` is stated for `m`"]);
    place(&folder, "all-strict.yaml", "request.yaml", &["--pools", "pools.yaml"]).says(0, &["no topology is loaded"]);
    place(&folder, "all-strict.yaml", "request.yaml", &["--input", "n=1"]).says(2, &["but no template"]);
    place(&folder, "all-strict.yaml", "request.yaml", &["app.yaml", "--input", "shap=1"]).says(2, &["`shape`?"]);
}

#[test]
fn instances_that_several_pools_could_hold_are_no_proof() {
    let folder = case(&format!("{{type: Compute, instance_count: 4, capabilities: {{{HOST}}}}}"));
    let reason = |pools: &[_]| {
        write_pools(&folder, pools);
        report(&folder, "all-strict.yaml", "request.yaml", WITH_POOLS, 1)["subrequests"][0]["reason"].take()
    };
    let reasons = json!([reason(&[("A", 4), ("A", 4)]), reason(&[("A", 1)])]);
    assert_eq!(column(&reasons, "proven"), json!([false, true]));
    assert_eq!(column(&reasons, "replicated"), json!([["m"], null]));
}

#[test]
fn a_plan_may_not_need_more_than_its_placement_keeps() {
    let folder = case("{type: Compute, capabilities: {host: {properties: {num_cpus: {get_input: n}}}}}");
    folder.write("places.json", &placed(&folder, &["--input", "n=8"]).to_string());
    let plan = |input| folder.run(&["plan", "app.yaml", "--placement", "places.json", "--input", input]);
    assert!(plan("n=8").clean().contains("A / p0"));
    assert_eq!(plan("n=9").says(1, &["`m` needs 9 CPUs, but the placement keeps 8"]), "");
}
