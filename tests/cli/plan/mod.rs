//! `toscalog plan`: the order, the kinds of task, and what is reported instead of a plan.

mod diagram;
mod placement;
mod values;

use std::process::Command;

use serde_json::{Value, json};

use crate::{Folder, HEADER, Run};

const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples");
const WORDPRESS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/placement/wordpress.yaml");

/// A folder whose `main.yaml` has these node templates, which further sections may follow.
fn topology(nodes: &str) -> Folder {
    Folder::with(&[("main.yaml", &format!("{HEADER}topology_template:\n  node_templates:{nodes}\n"))])
}

fn plan(folder: &Folder, more: &[&str]) -> Run {
    folder.run(&[&["plan", "main.yaml", "--format", "json"], more].concat())
}

/// One field of every task, by node.
fn each(plan: &str, field: &str) -> Value {
    let plan: Value = serde_json::from_str(plan).unwrap();
    let tasks = plan["tasks"].as_array().unwrap().iter();
    tasks.map(|task| (task["node"].as_str().unwrap(), task[field].clone())).collect()
}

#[test]
fn wordpress_comes_after_its_two_stacks() {
    let table = Folder::empty().run(&["plan", WORDPRESS]).clean();
    assert!(
        table.ends_with("4     deploy  wordpress     tosca.nodes.WebApplication.WordPress  apache, wordpress_db\n")
    );
}

const CIRCLE: &str = "
    a: {type: Compute, requirements: [dependency: b]}
    b: {type: Compute, requirements: [dependency: sound, dependency: c]}
    c: {type: Compute, requirements: [dependency: d]}
    d: {type: Compute, requirements: [dependency: b]}
    sound: {type: Compute}";

#[test]
fn each_cycle_is_printed_and_no_plan_is_written() {
    let folder = topology(&format!("{CIRCLE}\n    own: {{type: Compute, requirements: [dependency: own]}}"));
    let said =
        ["cycle: b -> c -> d -> b\n", "`d` waits for `b` because of `dependency`", "main.yaml:5:5", "own -> own"];
    assert_eq!(plan(&folder, &["-o", "plan.json"]).says(1, &said), "");
    assert_eq!(folder.list(""), ["main.yaml"]);
}

#[test]
fn a_users_facts_break_a_cycle_and_add_an_order() {
    let folder = topology(CIRCLE);
    folder.write("own.dl", "provision_ignore(main, d, dependency). provision_after(main, d, sound, licence).");
    let waves = each(&plan(&folder, &["own.dl"]).clean(), "wave");
    assert_eq!(waves, json!({"sound": 1, "d": 2, "c": 3, "b": 4, "a": 5}));
    folder.write("own.dl", "provision_after(main, d, sonud, licence). provision_ignore(mian, d, dependency).");
    plan(&folder, &["own.dl"]).says(1, &["did you mean `sound`?", "did you mean `main`?"]);
}

#[test]
fn a_node_waits_for_an_attribute_that_it_reads_unless_that_makes_a_cycle() {
    let folder = topology(
        "
    vm: {type: Compute}
    net: {type: Network, properties: {gateway_ip: {concat: [{get_attribute: [vm, public_address]}]}}}
    left: {type: Network, properties: {network_name: {get_attribute: [right, tosca_id]}}}
    right: {type: Network, requirements: [dependency: left]}",
    );
    let out = plan(&folder, &[]).says(0, &["`left` reads a value of `right`"]);
    assert_eq!(each(&out, "depends_on"), json!({"vm": [], "net": ["vm"], "left": [], "right": ["left"]}));
}

#[test]
fn a_read_between_two_cycles_still_orders() {
    let folder = topology(
        "
    a: {type: Network, properties: {network_name: {get_attribute: [b, tosca_id]}, cidr: {get_attribute: [c, tosca_id]}}}
    b: {type: Network, properties: {network_name: {get_attribute: [a, tosca_id]}}}
    c: {type: Network, properties: {network_name: {get_attribute: [d, tosca_id]}}}
    d: {type: Network, requirements: [dependency: e]}
    e: {type: Network, requirements: [dependency: c]}",
    );
    let out = plan(&folder, &[]).says(0, &["`c` reads a value of `d`"]);
    assert_eq!(each(&out, "depends_on"), json!({"a": ["c"], "b": [], "c": [], "d": ["e"], "e": ["c"]}));
}

#[test]
fn the_nearest_rule_decides_between_resource_and_package() {
    let folder = topology(
        "
    vm: {type: Compute}
    disk: {type: BlockStorage, properties: {name: d}}
    dbms: {type: DBMS, requirements: [host: vm]}
    managed: {type: Managed, requirements: [host: vm]}
    queue: {type: Other}
    agent: {type: Other, requirements: [dependency: {node: vm, relationship: HostedOn}]}
node_types: {Other: {derived_from: tosca.nodes.Root}, Managed: {derived_from: DBMS}}",
    );
    let packages = |more: &[&str]| {
        let kinds = each(&plan(&folder, more).clean(), "kind");
        let kinds = kinds.as_object().unwrap().iter();
        kinds.filter(|(_, kind)| *kind == "package").map(|(node, _)| node.clone()).collect::<Vec<_>>()
    };
    assert_eq!(packages(&[]), ["agent", "dbms", "managed"]);
    folder.write("own.dl", r#"provision_type_as("Managed", resource). provision_node_as(main, queue, package)."#);
    assert_eq!(packages(&["own.dl"]), ["agent", "dbms", "queue"]);
    folder.write("own.dl", r#"provision_type_as("Managed", resource). provision_type_as("Managed", package)."#);
    plan(&folder, &["own.dl"]).says(1, &["`managed` the kinds `{package, resource}`"]);
}

#[test]
fn what_is_left_open_is_reported_and_carried() {
    let folder = topology(
        "
    lone: {type: DBMS}
    store: {type: Database, directives: [substitute]}
    found: {type: Network, directives: [select]}",
    );
    let said = ["`host` of `lone` is bound to no node", "`store` is abstract", "`found` stands for a node"];
    let out = plan(&folder, &[]).says(0, &said);
    assert_eq!(each(&out, "open_requirements"), json!({"lone": ["host"], "store": [], "found": []}));
    assert_eq!(each(&out, "placeholder"), json!({"lone": null, "store": "substitute", "found": "select"}));
    assert_eq!(plan(&folder, &["--strict"]).says(1, &said), "");
}

#[test]
fn there_is_no_plan_while_the_order_depends_on_an_open_requirement() {
    let open = "\n    dbms: {type: DBMS, requirements: [host: {node: tosca.nodes.Compute}]}";
    plan(&topology(open), &[]).says(0, &["warning[open-requirement]"]);
    let folder = topology(&format!("{open}\n    vm: {{type: Compute}}"));
    assert_eq!(plan(&folder, &[]).says(1, &["the order depends on", "main.yaml:4:"]), "");
    plan(&folder, &["--leave-open"]).says(0, &["warning[open-requirement]"]);
}

#[test]
fn a_requirement_that_is_never_assigned_is_as_open() {
    let folder = topology("\n    dbms: {type: DBMS}\n    vm: {type: Compute}");
    assert_eq!(plan(&folder, &[]).says(1, &["`host` of `dbms` is bound to no node, and the order depends on"]), "");
    plan(&folder, &["--leave-open"]).says(0, &["warning[open-requirement]"]);
    // It waits for the only node that could host it, so the order is settled.
    let folder = topology("\n    dbms: {type: DBMS, requirements: [dependency: vm]}\n    vm: {type: Compute}");
    assert_eq!(each(&plan(&folder, &[]).says(0, &["warning[open-requirement]"]), "wave"), json!({"vm": 1, "dbms": 2}));
}

#[test]
fn winerys_names_for_the_normative_types_need_no_definitions() {
    let folder = Folder::with(&[(
        "box.tosca",
        r#"<Definitions id="d" targetNamespace="urn:t" xmlns:t="urn:t" xmlns="http://docs.oasis-open.org/tosca/ns/2011/12"
    xmlns:n="http://docs.oasis-open.org/tosca/ToscaNormativeTypes/nodetypes"
    xmlns:r="http://docs.oasis-open.org/tosca/ToscaNormativeTypes/requirementtypes">
  <NodeType name="Box"><DerivedFrom typeRef="n:ContainerApplication"/><RequirementDefinitions>
    <RequirementDefinition name="os" requirementType="r:OperatingSystem"/></RequirementDefinitions></NodeType>
  <ServiceTemplate id="s"><TopologyTemplate><NodeTemplate id="box" type="t:Box" minInstances="2" maxInstances="3"/>
  </TopologyTemplate></ServiceTemplate></Definitions>"#,
    )]);
    let out = folder.run(&["plan", "box.tosca", "--format", "json"]).says(0, &[]);
    assert_eq!([each(&out, "kind"), each(&out, "count")], [json!({"box": "package"}), json!({"box": 2})]);
    let asks = folder.run(&["query", r#"type_requirement("Box", os, Type)?"#, "box.tosca", "--format", "tsv"]);
    assert_eq!(asks.clean(), "tosca.capabilities.OperatingSystem\n");
}

#[test]
fn the_template_is_the_service_and_not_what_lies_beside_it() {
    let folder = topology("\n    vm: {type: Compute}");
    folder.write("more/other.yaml", &folder.read("main.yaml").replace("vm", "other"));
    assert_eq!(each(&plan(&folder, &["more"]).clean(), "wave"), json!({"vm": 1}));
    folder.run(&["plan", "."]).says(2, &["holds 2 services", "--service"]);
    assert!(folder.run(&["plan", ".", "--service", "other"]).clean().contains("create  other"));
    folder.write("main.yaml", HEADER);
    plan(&folder, &["more"]).says(2, &["holds no topology"]);
    folder.write("main.yaml", &format!("{HEADER}topology_template: {{node_templates: {{vm: {{type: Nothing}}}}}}"));
    assert_eq!(plan(&folder, &["more"]).says(1, &["Nothing"]), "");
}

#[test]
fn xml_and_archives_are_planned() {
    let folder = Folder::with(&[(
        "stack.tosca",
        r#"<Definitions id="d" targetNamespace="urn:t" xmlns:t="urn:t" xmlns="http://docs.oasis-open.org/tosca/ns/2011/12">
  <NodeType name="Cloud"/><NodeType name="Ubuntu-VM_22"/><NodeType name="App"/><RelationshipType name="hostedOn"/>
  <ServiceTemplate id="stack"><TopologyTemplate>
    <NodeTemplate id="cloud" type="t:Cloud"/><NodeTemplate id="vm" type="t:Ubuntu-VM_22"/>
    <NodeTemplate id="app" type="t:App"><Properties><t:P><t:Port>get_input: port</t:Port></t:P></Properties></NodeTemplate>
    <RelationshipTemplate id="a" type="t:hostedOn"><SourceElement ref="vm"/><TargetElement ref="cloud"/></RelationshipTemplate>
    <RelationshipTemplate id="b" type="t:hostedOn"><SourceElement ref="app"/><TargetElement ref="vm"/></RelationshipTemplate>
  </TopologyTemplate></ServiceTemplate></Definitions>"#,
    )]);
    let out = folder.run(&["plan", "stack.tosca", "--format", "json", "--input", "port=80"]).clean();
    assert_eq!(each(&out, "wave"), json!({"cloud": 1, "vm": 2, "app": 3}));
    assert_eq!(each(&out, "kind"), json!({"cloud": "resource", "vm": "resource", "app": "package"}));
    assert_eq!(each(&out, "properties")["app"], json!({"Port": 80}));

    folder.pack("blog.csar", &[("wordpress.yaml", std::fs::read_to_string(WORDPRESS).unwrap())]);
    assert_eq!(folder.run(&["plan", "blog.csar"]).clean(), folder.run(&["plan", WORDPRESS]).clean());
    folder.run(&["plan", "blog.csar", "-o", "blog.csar"]).says(2, &["is an input"]);
}

#[test]
fn each_command_takes_only_its_own_formats() {
    let folder = topology("\n    vm: {type: Compute}");
    folder.run(&["plan", "main.yaml", "--format", "csv"]).says(2, &["`text`, `json`, `dot`, `mermaid` or `bpmn`"]);
    folder.run(&["query", "service(S)?", "--format", "dot"]).says(2, &["`query` does not write the format `dot`"]);
    folder.run(&["--format", "bpmn", "check", "main.yaml"]).says(2, &["`text`, `json` or `sarif`"]);
    for (file, start) in
        [("p.dot", "digraph"), ("p.mmd", "flowchart"), ("p.bpmn", "<?xml"), ("p.json", "{"), ("p.txt", "wave")]
    {
        assert_eq!(folder.run(&["plan", "main.yaml", "-o", file]).clean(), "");
        assert!(folder.read(file).starts_with(start), "{file}");
    }
}

#[test]
#[ignore = "needs TOSCALOG_VENV"]
fn venv_spiffworkflow_runs_the_plans() {
    let venv = std::env::var("TOSCALOG_VENV").expect("TOSCALOG_VENV names a virtual environment with SpiffWorkflow");
    let run = Command::new(format!("{venv}/bin/python"))
        .args(["-B", "-m", "unittest", "test_run_plan"])
        .current_dir(format!("{EXAMPLES}/provisioning"))
        .env("TOSCALOG", env!("CARGO_BIN_EXE_toscalog"))
        .output()
        .unwrap();
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
}
