//! Minimal plans, and finding a service or a type by the name that a user gives.

use toscalog::Catalog;
use toscalog::adapt::Plans;

use crate::{load, tosca};

/// `name: a b > c` is an operation with the string inputs a and b and the output c.
fn operation(short: &str) -> String {
    let (name, parameters) = short.split_once(':').unwrap();
    let (inputs, outputs) = parameters.split_once('>').unwrap();
    let typed = |names: &str| names.split_whitespace().map(|name| format!("{name}: {{ type: string }}, ")).collect();
    let [inputs, outputs]: [String; 2] = [inputs, outputs].map(typed);
    format!("{name}: {{ inputs: {{ {inputs} }}, outputs: {{ {outputs} }} }}, ")
}

fn plans(goal: &str, workflows: &[impl AsRef<str>]) -> Plans {
    let workflows: String = workflows.iter().map(|short| operation(short.as_ref())).collect();
    let goal = operation(&format!("goal: {goal}"));
    let text = tosca(&format!(
        "node_types: {{ N: {{ interfaces: {{ I: {{ operations: {{ {goal} }} }} }} }} }}
topology_template: {{ workflows: {{ {workflows} }} }}"
    ));
    load(&[("s.yaml", text)]).minimal_plans("s", "N", "I", "goal").unwrap()
}

fn steps(plans: &Plans) -> Vec<String> {
    let names =
        |plan: &toscalog::adapt::Plan| plan.steps.iter().map(|step| step.operation.to_string()).collect::<Vec<_>>();
    plans.found.iter().map(|plan| names(plan).join(" ")).collect()
}

#[test]
fn a_plan_is_in_runnable_order_and_has_no_idle_step() {
    let found = plans("x > z", &["a: y > z", "b: x > y", "idle: x > w", "stuck: v > z"]);
    assert_eq!(steps(&found), ["b a"]);
    let plan = &found.found[0];
    let source = |feed: &toscalog::adapt::Feed| (feed.sources[0].step, feed.sources[0].name.clone());
    assert_eq!(source(&plan.steps[0].inputs[0]), (None, "x".into()));
    assert_eq!(source(&plan.steps[1].inputs[0]), (Some(0), "y".into()));
    assert_eq!(source(&plan.outputs[0]), (Some(1), "z".into()));
}

#[test]
fn every_minimal_plan_is_found_shortest_first() {
    let found = plans("> x y", &["a: > x", "b: > y", "both: > x y", "c: x > y"]);
    assert_eq!(steps(&found), ["both", "a b", "a c"]);
    assert!(!found.cut_short);
}

#[test]
fn steps_that_wait_for_each_other_are_no_plan() {
    assert_eq!(plans("> x", &["a: y > x", "b: x > y"]), Plans::default());
}

#[test]
fn a_search_among_a_million_plans_ends_and_says_so() {
    let pair = |stage: usize| ["a", "b"].map(|name| format!("{name}{stage}: v{stage} > v{}", stage + 1));
    let found = plans("v0 > v20", &(0..20).flat_map(pair).collect::<Vec<_>>());
    assert!(found.cut_short);
    assert!(found.found.len() > 1 && found.found.iter().all(|plan| plan.steps.len() == 20));
}

fn namesakes() -> Catalog {
    let file = |property: &str| {
        tosca(&format!(
            "node_types: {{ my.Db: {{ properties: {{ {property}: {{ type: string }} }} }} }}\ntopology_template: {{}}"
        ))
    };
    load(&[("a/db.yaml", file("a")), ("b/db.yaml", file("b")), ("c/other.yaml", file("b"))])
}

#[test]
fn a_short_name_will_do_where_only_one_thing_fits() {
    let mut catalog = namesakes();
    assert_eq!(catalog.find_node_type("Compute").unwrap(), "tosca.nodes.Compute");
    assert_eq!(catalog.find_node_type("tosca:WebServer").unwrap(), "tosca.nodes.WebServer");
    assert_eq!(catalog.find_service("c/other.yaml").unwrap(), "other");
    assert_eq!(catalog.find_service("a/db.yaml").unwrap(), "db@a/db.yaml");
}

#[test]
fn a_name_that_fits_several_or_none_is_an_error_with_the_candidates() {
    let mut catalog = namesakes();
    assert!(catalog.find_node_type("Db").unwrap_err().to_string().contains("more than one node type"));
    assert!(catalog.find_service("db").unwrap_err().to_string().contains("`db@a/db.yaml`, `db@b/db.yaml`"));
    assert!(catalog.find_service("othre").unwrap_err().to_string().contains("did you mean `other`?"));
}
