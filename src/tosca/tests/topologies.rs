//! The parts of a topology template give the right rows.

use super::{Outcome, shop};

#[test]
fn requirement_assignments_keep_their_order_and_tell_templates_from_types() {
    let outcome = shop(
        "topology_template:
          relationship_templates: {wire: {type: ConnectsTo}}
          node_templates:
            vm: {type: Compute}
            web:
              type: WebServer
              requirements:
                - dependency: vm
                - dependency: {node: Database, capability: Endpoint, relationship: wire, occurrences: [0, 2]}
                - host: {capability: host, relationship: {type: HostedOn, properties: {weight: 3}}}",
    );
    assert_eq!(outcome.rows("node"), ["shop vm tosca.nodes.Compute", "shop web tosca.nodes.WebServer"]);
    let ids = |rows: &[&str]| rows.iter().map(|row| format!("shop/nodes/web/requirements/{row}")).collect::<Vec<_>>();
    assert_eq!(
        outcome.rows("requirement_assignment"),
        ids(&["0 shop/nodes/web dependency 0", "1 shop/nodes/web dependency 1", "2 shop/nodes/web host 2"])
    );
    assert_eq!(
        outcome.rows("element_facet"),
        ids(&[
            "0 node_template vm",
            "1 capability Endpoint",
            "1 capability_type tosca.capabilities.Endpoint",
            "1 max_occurrences 2",
            "1 min_occurrences 0",
            "1 node_type tosca.nodes.Database",
            "1 relationship_template wire",
            "2 capability host",
            "2 relationship_type tosca.relationships.HostedOn",
        ])
    );
    assert_eq!(outcome.rows("property_value"), ids(&["2 weight 3"]));
}

#[test]
fn a_copy_has_what_it_does_not_override() {
    let outcome = shop(
        "topology_template:
          node_templates:
            a: {type: Compute, properties: {x: 1, y: 1}, requirements: [dependency: b], directives: [select]}
            b: {copy: a, properties: {y: 2}, requirements: [dependency: a]}",
    );
    let of_b = |predicate| {
        let rows = outcome.rows(predicate);
        rows.iter().filter_map(|row| Some(row.strip_prefix("shop/nodes/b")?.to_owned())).collect::<Vec<_>>()
    };
    assert_eq!(of_b("template_type"), [" tosca.nodes.Compute"]);
    assert_eq!(of_b("property_value"), [" x 1", " y 2"]);
    assert_eq!(of_b("element_facet"), [" copy a", " directives select", "/requirements/0 node_template a"]);
}

#[test]
fn a_template_assigns_parameters_unless_it_plainly_defines_them() {
    let outcome = shop(
        "topology_template:
          node_templates:
            a/b:
              type: Compute
              interfaces: {Standard: {start: {inputs: {size: {type: large}, port: {type: integer, value: 80}}}}}",
    );
    let expected = ["port type integer", "port value 80", r#"size value {"type":"large"}"#];
    assert_eq!(
        outcome.rows("parameter_facet"),
        expected.map(|row| format!("shop/nodes/a%2Fb Standard start input {row}"))
    );
}

#[test]
fn node_filters_give_a_row_for_each_clause() {
    let outcome = shop(
        "topology_template:
          node_templates:
            a:
              type: Compute
              node_filter:
                properties: [zone: west, tags: [x, y]]
                capabilities:
                  - host: {properties: [num_cpus: [greater_than: 1, less_than: 9]]}
                  - OperatingSystem: {properties: [type: {equal: linux}]}",
    );
    let expected = [
        r#"- tags equal ["x","y"]"#,
        "- zone equal west",
        "host num_cpus greater_than 1",
        "host num_cpus less_than 9",
        "tosca.capabilities.OperatingSystem type equal linux",
    ];
    assert_eq!(outcome.rows("filter_property"), expected.map(|row| format!("shop/nodes/a {row}")));
}

#[test]
fn a_workflow_is_an_operation_with_steps() {
    let outcome = shop(
        "topology_template:
          workflows:
            up:
              inputs: {n: {type: integer}}
              steps:
                one:
                  target: a
                  on_success: [two]
                  activities: [set_state: started, call_operation: {operation: Standard.start, inputs: {n: 1}}]",
    );
    assert_eq!(outcome.rows("parameter_facet"), ["shop/workflows/up - up input n type integer"]);
    let step = |rest| format!("shop/workflows/up/steps/one {rest}");
    assert_eq!(outcome.rows("element_facet"), ["on_success two", "target a"].map(step));
    assert_eq!(outcome.rows("element_activity"), ["0 set_state started", "1 call_operation Standard.start"].map(step));
    assert_eq!(outcome.rows("activity_input"), [step("1 n 1")]);
}

#[test]
fn policies_have_targets_and_triggers() {
    let outcome = shop(
        "topology_template:
          groups: {all: {type: tosca.groups.Root, members: [a]}}
          policies:
            - grow: {type: Scaling, targets: [all], triggers: {hot: {event_type: {type: load}, action: [inline: up]}}}",
    );
    assert_eq!(
        outcome.rows("template_element"),
        ["shop/groups/all shop group all", "shop/policies/grow shop policy grow"]
    );
    assert_eq!(outcome.rows("group_member"), ["shop/groups/all a"]);
    assert_eq!(outcome.rows("policy_target"), ["shop/policies/grow all"]);
    assert_eq!(outcome.rows("element_facet"), ["shop/policies/grow/triggers/hot event load"]);
    assert_eq!(outcome.rows("element_activity"), ["shop/policies/grow/triggers/hot 0 inline up"]);
}

#[test]
fn policies_of_one_name_stay_apart() {
    let outcome = shop("topology_template: {policies: [p: {type: Scaling, targets: [a]}, p: {type: Update}]}");
    let expected = ["shop/policies/p tosca.policies.Scaling", "shop/policies/p/repeat/2 tosca.policies.Update"];
    assert_eq!(outcome.rows("template_type"), expected);
    assert_eq!(outcome.rows("policy_target"), ["shop/policies/p a"]);
}

fn mappings(sections: &str) -> Outcome {
    shop(&format!(
        "topology_template:
          inputs: {{i: {{type: string}}}}
          outputs: {{o: {{value: 1}}}}
          workflows: {{w: {{}}}}
          node_templates: {{n: {{type: Compute}}, m: {{type: Compute}}}}
          substitution_mappings: {{{sections}}}"
    ))
}

#[test]
fn property_and_attribute_mappings_have_many_forms() {
    let outcome = mappings(
        "properties: {a: [i], b: {mapping: [i]}, c: i, d: {get_input: i}, e: word, f: {value: i}, g: [n, p], h: [n, host, p]},
         attributes: {x: [o], y: [n, state]}",
    );
    assert_eq!(outcome.rows("mapped_input"), ["shop a i", "shop b i", "shop c i", "shop d i"]);
    assert_eq!(outcome.rows("mapped_value"), ["shop property e word", "shop property f i"]);
    assert_eq!(outcome.rows("mapped_output"), ["shop x o"]);
    assert_eq!(
        outcome.rows("mapped_inner"),
        ["shop attribute y n - state", "shop property g n - p", "shop property h n host p"]
    );
}

#[test]
fn capabilities_requirements_and_operations_point_inside() {
    let outcome = mappings(
        "capabilities: {a: [n, host], b: {mapping: [n, os]}, c: {properties: {p: 1}}},
         requirements: {r: [[n, dependency], [m, dependency]], open: []},
         interfaces: {Run: {up: w, down: [n, Standard, stop], go: n.start}, Standard: [m, Standard]},
         properties: {}",
    );
    assert_eq!(outcome.rows("mapped_capability"), ["shop a n host", "shop b n os"]);
    assert_eq!(outcome.rows("mapped_value"), [r#"shop capability c {"properties":{"p":1}}"#]);
    assert_eq!(outcome.rows("mapped_requirement"), ["shop r m dependency", "shop r n dependency"]);
    assert!(outcome.rows("substitution_entry").contains(&"shop requirement open".to_owned()));
    assert_eq!(outcome.rows("mapped_operation"), ["shop Run up w"]);
    assert_eq!(
        outcome.rows("mapped_node_operation"),
        ["shop Run down n Standard stop", "shop Run go n Run start", "shop Standard - m Standard -"]
    );
    assert_eq!(
        outcome.rows("substitution_section"),
        ["shop capability", "shop interface", "shop property", "shop requirement"]
    );
}
