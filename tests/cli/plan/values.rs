//! The properties that tasks carry.

use serde_json::json;

use super::{each, plan, topology};
use crate::Folder;

const SHOP: &str = "
    vm: {type: Compute, capabilities: {host: {properties: {num_cpus: {get_input: cpus}}}}}
    dbms:
      type: DBMS
      properties: {port: 5432, root_password: {concat: [{get_attribute: [HOST, private_address]}, {get_input: pin}]}}
      requirements: [host: vm]
    app:
      type: App
      properties:
        url: {concat: ['db:', {get_property: [SELF, host, port]}, /, {get_input: [names, 1]}]}
        cpus: {get_property: [HOST, host, num_cpus]}
        secret: {get_property: [dbms, root_password]}
        words: [{join: [{get_input: names}, +]}, {token: ['a:b;c', ':;', 2]}]
        note: {get_input: note}
      artifacts: {code: {type: tosca.artifacts.File, file: app.tar}}
      requirements: [host: dbms]
  inputs:
    cpus: {type: integer, default: 2}
    pin: {type: string}
    names: {type: list, default: [x, y]}
    note: {type: string, required: false}
node_types:
  App:
    derived_from: SoftwareComponent
    properties: {share: {type: float, default: 0.50}, release: {type: version, default: 1.10}}";

#[test]
fn defaults_inputs_and_calls_are_worked_out() {
    let out = plan(&topology(SHOP), &["--input", "pin=007", "--input", "cpus=4"]).clean();
    let secret = json!({"concat": [{"get_attribute": ["vm", "private_address"]}, "007"]});
    let app = json!({
        "url": "db:5432/y", "cpus": 4, "secret": secret, "words": ["x+y", "c"], "share": 0.5, "release": "1.10"
    });
    assert_eq!(each(&out, "properties")["app"], app);
    assert_eq!(each(&out, "capabilities")["vm"]["host"], json!({"num_cpus": 4}));
    assert_eq!(each(&out, "artifacts")["app"], json!({"code": {"type": "tosca.artifacts.File", "file": "app.tar"}}));
}

#[test]
fn an_input_that_is_missing_misspelt_or_of_the_wrong_type_is_reported() {
    let folder = topology(SHOP);
    let out = plan(&folder, &[]).says(0, &["the input `pin` has no value"]);
    assert_eq!(each(&out, "properties")["dbms"]["root_password"]["concat"][1], json!({"get_input": "pin"}));
    plan(&folder, &["--input", "cpu=1"]).says(2, &["did you mean `cpus`?"]);
    plan(&folder, &["--input", "cpus=many"]).says(2, &["`cpus` is no `integer`"]);
    folder.write("values.json", r#"{"pin": 12}"#);
    assert!(plan(&folder, &["--inputs", "values.json"]).clean().contains("\"12\""));
    plan(&folder, &["--inputs", "values.json", "-o", "values.json"]).says(2, &["is an input"]);
}

#[test]
fn the_paths_of_version_2_are_followed() {
    let text = "tosca_definitions_version: tosca_2_0
capability_types: {Port: {properties: {number: {type: integer, default: 80}}}}
relationship_types: {Uses: {}}
node_types:
  Server: {capabilities: {port: Port}}
  Client: {properties: {to: {type: string}}, requirements: [server: {capability: Port, relationship: Uses}]}
service_template:
  node_templates:
    a:
      type: Client
      properties:
        to: {$concat: [$$, {$get_property: [SELF, RELATIONSHIP, server, 0, TARGET, CAPABILITY, port, number]}]}
      requirements: [server: b]
    b: {type: Server, count: {$get_input: servers}}
    c: {type: Client, count: 2, properties: {to: {$concat: [n, $node_index]}}}
  inputs: {servers: {type: integer, default: 3}}";
    let out = plan(&Folder::with(&[("main.yaml", text)]), &[]).clean();
    assert_eq!(each(&out, "properties")["a"], json!({"to": "$80"}));
    assert_eq!(each(&out, "wave"), json!({"b": 1, "c": 1, "a": 2}));
    assert_eq!(each(&out, "count"), json!({"a": null, "b": 3, "c": 2}));
    assert_eq!(each(&out, "properties")["c"]["to"], json!({"concat": ["n", "$node_index"]}));
}

#[test]
fn values_that_cannot_be_had_are_reported() {
    let node = |own: usize, value: &str| format!("\n    n{own}: {{type: Network, properties: {{cidr: {value}}}}}");
    let read = |other: usize| format!("{{get_property: [n{other}, cidr]}}");
    plan(&topology(&(node(0, &read(1)) + &node(1, &read(0)))), &[]).says(1, &["`cidr` is computed from itself"]);
    plan(&topology(&node(0, &read(1))), &[]).says(0, &["`get_property: [n1, cidr]` leads to no property"]);
    let doubling: String = (1..60).map(|own| node(own, &format!("{{concat: [{0}, {0}]}}", read(own - 1)))).collect();
    plan(&topology(&(node(0, "x") + &doubling)), &[]).says(1, &["value-too-large"]);
    let chain: String = (0..2000).map(|own| node(own, &read(own + 1))).collect();
    assert_eq!(each(&plan(&topology(&(chain + &node(2000, "x"))), &[]).clean(), "properties")["n0"]["cidr"], "x");
}

#[test]
fn a_requirement_carries_the_properties_of_its_relationship() {
    let folder = topology(
        "
    disk: {type: BlockStorage, properties: {name: data}}
    vm:
      type: Compute
      requirements:
        - local_storage: {node: disk, relationship: mount}
        - local_storage: {node: disk, relationship: {type: AttachesTo, properties: {location: /srv}}}
    net:
      type: Network
      properties: {cidr: {get_property: [SELF, dependency, location]}}
      requirements: [dependency: {node: disk, relationship: mount}]
  relationship_templates:
    mount: {type: AttachesTo, properties: {location: {concat: [/, {get_property: [TARGET, name]}]}}}",
    );
    let kind = "tosca.relationships.AttachesTo";
    let at = |path: &str| {
        let properties = json!({"location": path});
        json!({"name": "local_storage", "node": "disk", "relationship": kind, "properties": properties})
    };
    let out = plan(&folder, &[]).clean();
    assert_eq!(each(&out, "requirements")["vm"], json!([at("/data"), at("/srv")]));
    assert_eq!(each(&out, "properties")["net"]["cidr"], "/data");
}
