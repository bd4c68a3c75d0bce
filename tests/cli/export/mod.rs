//! `toscalog export`: the paper's scenario, names, values and errors.

mod connections;
mod mappings;

use serde_json::{Value as Json, json};

use crate::{Folder, HEADER, Run};

const WORDPRESS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/wordpress-oam/service.yaml");
const TARGETS: [&str; 3] = ["oam", "kubevela", "kubernetes"];
const CONTAINER: &str = "/spec/template/spec/containers/0";

/// A node whose one container has these further keys.
fn workload(name: &str, keys: &str, requirements: &str) -> String {
    format!(
        "    {name}: {{type: dcc.workload.containerized, requirements: [{requirements}],
      properties: {{containers: [{{name: app, image: app, {keys}}}]}}}}\n"
    )
}

fn served(name: &str) -> String {
    workload(name, "ports: [{name: http, containerPort: 80}]", "")
}

fn scaling(name: &str, [least, most]: [&str; 2], requirements: &str) -> String {
    format!(
        "    {name}: {{type: dcc.operational.autoScaling, requirements: [{requirements}],
      properties: {{minReplicaCount: {least}, maxReplicaCount: {most}, promQuery: up, promThreshold: 3}}}}\n"
    )
}

/// A folder with `app.yaml`, whose first node is on line 4. `rest` follows the nodes.
fn template(nodes: &[String], rest: &str) -> Folder {
    Folder::with(&[("app.yaml", &format!("{HEADER}topology_template:\n  node_templates:\n{}{rest}", nodes.concat()))])
}

fn export(folder: &Folder, target: &str, more: &[&str]) -> Run {
    folder.run(&[&["export", target, "app.yaml"], more].concat())
}

#[track_caller]
fn objects(folder: &Folder, target: &str, more: &[&str]) -> Vec<Json> {
    let text = export(folder, target, &[more, &["--format", "json"]].concat()).clean();
    let list: Json = serde_json::from_str(&text).unwrap();
    assert_eq!(list["kind"], "List");
    list["items"].as_array().unwrap().clone()
}

/// What the one object of this kind and name has at a JSON pointer.
#[track_caller]
fn at<'j>(objects: &'j [Json], kind: &str, name: &str, pointer: &str) -> &'j Json {
    let found: Vec<_> = objects.iter().filter(|own| own["kind"] == kind && own["metadata"]["name"] == name).collect();
    assert_eq!(found.len(), 1, "{kind} {name} in {objects:#?}");
    found[0].pointer(pointer).unwrap_or_else(|| panic!("no {pointer} in {:#}", found[0]))
}

#[track_caller]
fn refused(folder: &Folder, target: &str, more: &[&str], phrases: &[&str]) {
    assert_eq!(export(folder, target, more).says(1, phrases), "");
}

fn assert_snapshot(target: &str, expected: &str) {
    assert_eq!(Folder::empty().run(&["export", target, WORDPRESS]).clean(), expected);
}

#[test]
fn wordpress_for_oam() {
    assert_snapshot("oam", include_str!("wordpress-oam.snap"));
}

#[test]
fn wordpress_for_kubevela() {
    assert_snapshot("kubevela", include_str!("wordpress-kubevela.snap"));
}

#[test]
fn wordpress_for_kubernetes() {
    assert_snapshot("kubernetes", include_str!("wordpress-kubernetes.snap"));
}

#[test]
fn tosca_2_0_gives_the_same_manifests() {
    let text = std::fs::read_to_string(WORDPRESS).unwrap();
    let changes = [
        ("tosca_simple_yaml_1_3", "tosca_2_0"),
        ("topology_template", "service_template"),
        ("get_input", "$get_input"),
        ("scalar-unit.size", "string"),
        ("type: dcc.", "type: k:dcc."),
        ("workloads_connection", "k:workloads_connection"),
        ("- dcc\n", "- {profile: dcc, namespace: k}\n"),
    ];
    let text = changes.iter().fold(text, |text, (old, new)| text.replace(old, new));
    assert_eq!(export(&Folder::with(&[("app.yaml", &text)]), "oam", &[]).clean(), include_str!("wordpress-oam.snap"));
}

#[test]
fn the_forms_of_the_papers_listings_are_taken_with_a_warning() {
    let text = "tosca_definitions_version: tosca_simple_yaml_1_0
topology_template:
  node_template:
    web:
      type: dcc.workload.containerized
      properties: {containers: [{name: app, image: app, ports: [{name: http, container_port: 80}]}]}
    rollout:
      type: dcc.operational.simpleRollout
      properties: {batch: 2, replicas: 4, maxUnavailable: 0}
      requirements:
        - attach-to: web
          relationship: attachesTo
  workflows: {up: {steps: {one: {target: web, activities: [set_new_image: app2]}}}}";
    let folder = Folder::with(&[("app.yaml", text)]);
    let places = ["nonstandard-form", "app.yaml:3:3", "app.yaml:11:11", "app.yaml:13:"];
    let yaml = export(&folder, "kubernetes", &[]).says(0, &places);
    assert!(yaml.contains("maxSurge: 2\n") && yaml.contains("targetPort: 80\n"), "{yaml}");
    let call = "element_activity(S, 0, call_operation, set_new_image), activity_input(S, 0, image, app2)";
    assert!(folder.run(&["query", call, "app.yaml"]).says(0, &[]).contains("(1 row)"));
}

#[test]
fn the_profile_is_loaded_only_where_it_is_used() {
    let own = format!("{HEADER}node_types: {{dcc.workload.mine: {{}}, Sub: {{derived_from: dcc.workload.mine}}}}");
    let folder = Folder::with(&[("own.yaml", &own), ("uses.yaml", &format!("{HEADER}imports: [dcc]"))]);
    let count = |file| {
        let query = "N = count { T : node_type(T), starts_with(T, \"dcc.\") }";
        folder.run(&["query", query, file, "--format", "tsv"]).clean()
    };
    assert_eq!([count("own.yaml"), count("uses.yaml")], ["1\n", "5\n"]);
}

#[test]
fn text_stays_text_and_units_are_converted() {
    let keys = "cpu: 0.25, memory: 1.5 GiB, cmd: [sleep, 3600], env: [{name: A, value: on}, {name: B, value: no},
        {name: C, value: 1.10}, {name: D, value: {get_input: tag}}, {name: E, fromSecret: {name: s, key: k}}]";
    let folder = template(&[workload("web", keys, "")], "  inputs: {tag: {type: string}}");
    for target in TARGETS {
        let yaml = export(&folder, target, &["--input", "tag=2.50"]).clean();
        for text in ["value: 'on'", "value: 'no'", "value: '1.10'", "value: '2.50'", "'3600'", "'250m'", "'1536Mi'"] {
            assert!(yaml.contains(text), "no {text} in:\n{yaml}");
        }
    }
    let found = objects(&folder, "kubernetes", &["--input", "tag=x"]);
    assert_eq!(found.len(), 1, "a workload without ports has no Service");
    let secret = &at(&found, "Deployment", "web", CONTAINER)["env"][4];
    assert_eq!(secret, &json!({"name": "E", "valueFrom": {"secretKeyRef": {"name": "s", "key": "k"}}}));
}

#[test]
fn null_is_no_value() {
    let node = scaling("up", ["1, promServer: null", "2"], "attach-to: web");
    let found = objects(&template(&[served("web"), node], ""), "kubernetes", &[]);
    let address = at(&found, "ScaledObject", "up", "/spec/triggers/0/metadata/serverAddress");
    assert_eq!(address, "http://prometheus-operated.monitoring.svc:9090");
}

#[test]
fn names_become_valid() {
    let ports = "ports: [{name: Admin_Console of 2, containerPort: 80}, {containerPort: 53, protocol: udp}]";
    let folder = template(&[workload("3rd Party.API_", ports, "")], "");
    let names = |ports: &Json| ports.as_array().unwrap().iter().map(|port| port["name"].clone()).collect::<Vec<_>>();
    let found = objects(&folder, "kubernetes", &[]);
    assert_eq!(names(at(&found, "Service", "x-3rd-party-api", "/spec/ports")), ["admin-console-o", "udp-53"]);
    let found = objects(&folder, "oam", &[]);
    let ports = at(&found, "Component", "x-3rd-party-api", "/spec/workload/spec/containers/0/ports");
    assert_eq!(names(ports), ["adminconsoleo", "udpfd"]);
}

#[test]
fn names_that_clash_or_vanish_are_errors() {
    let folder = template(&[served("my_db"), served("My-DB")], "");
    for target in TARGETS {
        refused(&folder, target, &[], &["`My-DB` and `my_db` would both be named `my-db`", "app.yaml:4:5"]);
    }
    refused(&template(&[served("数据库")], ""), "oam", &[], &["invalid-name", "app.yaml:4:5"]);
    for (keys, phrase) in [
        ("ports: [{name: a_b, containerPort: 1}, {name: a-b, containerPort: 2}]", "would both be named `a-b`"),
        ("ports: [{name: a, containerPort: 1}, {name: b, container_port: 1}]", "the TCP port 1 is listed twice"),
        ("ports: [name: a]", "a port needs one number"),
        ("env: [{name: A, value: a}, {name: A, value: b}]", "two variables are named `A`"),
    ] {
        refused(&template(&[workload("web", keys, "")], ""), "kubernetes", &[], &[phrase, "app.yaml:4:5"]);
    }
}

#[test]
fn several_containers_are_patched_into_a_webservice() {
    let keys = "ports: [containerPort: 80]}, {name: proxy, image: envoy, memory: 64 MiB, ports: [containerPort: 81]";
    let folder = template(&[workload("web", keys, "")], "");
    let (found, plain) = (objects(&folder, "kubevela", &[]), objects(&folder, "kubernetes", &[]));
    let component = at(&found, "Application", "app", "/spec/components/0");
    assert_eq!(component["properties"]["ports"][1]["port"], 81);
    let pod = at(&plain, "Deployment", "web", "/spec/template/spec");
    let patch = json!({"type": "json-merge-patch", "properties": {"spec": {"template": {"spec": pod}}}});
    assert_eq!(component["traits"], json!([patch]));
}

#[test]
fn faults_of_traits_are_errors_of_check_and_of_export() {
    let both = ["1", "2"];
    for (nodes, code, place) in [
        (vec![scaling("up", both, "")], "unattached-trait", "app.yaml:8:5"),
        (vec![scaling("up", both, "attach-to: a, attach-to: b")], "shared-trait", "app.yaml:8:74"),
        (vec![scaling("up", ["3", "2"], "attach-to: a")], "minimum-above-maximum", "app.yaml:9:20"),
        (["x", "y"].map(|name| scaling(name, both, "attach-to: a")).into(), "conflicting-traits", "app.yaml:10:5"),
    ] {
        let folder = template(&[vec![served("a"), served("b")], nodes].concat(), "");
        refused(&folder, "oam", &[], &[code, place]);
        let report: Json = serde_json::from_str(&folder.run(&["check", "app.yaml", "--format", "json"]).out).unwrap();
        assert_eq!(report.as_array().unwrap().iter().map(|found| &found["code"]).collect::<Vec<_>>(), [code]);
    }
    let open = template(&[served("a"), scaling("up", both, "attach-to: dcc.workload.root")], "");
    refused(&open, "oam", &[], &["unattached-trait", "app.yaml:6:5"]);
}

#[test]
fn values_are_judged_once_the_inputs_are_in() {
    let inputs = "  inputs: {most: {type: integer, constraints: [less_than: 50]}}";
    let folder = template(&[served("web"), scaling("up", ["3", "{get_input: most}"], "attach-to: web")], inputs);
    refused(&folder, "oam", &[], &["error[missing-input]", "--input most=VALUE", "app.yaml:8:"]);
    refused(
        &folder,
        "oam",
        &["--input", "most=2"],
        &["is 3, which is above its `maxReplicaCount` of 2", "app.yaml:6:5"],
    );
    refused(&folder, "oam", &["--input", "most=0"], &["in `maxReplicaCount` of `up`", "constraint-violated"]);
    refused(&folder, "oam", &["--input", "most=50"], &["does not meet `less_than: 50`", "app.yaml:8:"]);
    export(&folder, "oam", &["--input", "mots=4"]).says(2, &["did you mean `most`?"]);
    folder.write("in.yaml", "most: 9");
    let found = objects(&folder, "kubernetes", &["--inputs", "in.yaml"]);
    assert_eq!(at(&found, "ScaledObject", "up", "/spec/maxReplicaCount"), 9);
}

#[test]
fn nothing_is_dropped_silently() {
    let folder = template(&[served("web"), "    vm: {type: Compute}\n".into()], "");
    refused(&folder, "kubevela", &[], &["`tosca.nodes.Compute`, which has no mapping for `kubevela`", "app.yaml:6:5"]);
    refused(&template(&[workload("web", "imag: x", "")], ""), "oam", &[], &["unknown-property", "app.yaml:5:"]);
    let late = workload("web", "args: [get_attribute: [SELF, state]]", "");
    refused(&template(&[late], ""), "oam", &[], &["calls `get_attribute`"]);
    let folder =
        template(&[served("db"), workload("web", "", "dependency: db")], "  policies: [near: {type: Placement}]");
    let warnings = ["has no place for the policy `near`", "has no place for the order that `dependency`"];
    assert!(export(&folder, "kubernetes", &[]).says(0, &warnings).contains("kind: Deployment"));
    refused(&folder, "kubernetes", &["--strict"], &warnings);
    assert!(export(&folder, "kubevela", &[]).says(0, &warnings[..1]).contains("dependsOn: [db]"));
}

#[test]
fn a_file_is_written_whole_and_never_over_an_input() {
    let folder = template(&[served("web")], "");
    folder.write("in.yaml", "{}");
    for input in ["app.yaml", "in.yaml"] {
        export(&folder, "oam", &["--inputs", "in.yaml", "-o", input]).says(2, &["output-is-input"]);
    }
    assert_eq!(export(&folder, "oam", &["-o", "out.json"]).clean(), "");
    let written = export(&folder, "oam", &["--format", "json"]).clean();
    folder.write("app.yaml", &folder.read("app.yaml").replace("image: app,", ""));
    refused(&folder, "oam", &["-o", "out.json"], &["missing-property", "`out.json` was not written"]);
    assert_eq!(folder.read("out.json"), written);
}

#[test]
fn a_broken_file_stops_the_export_only_if_the_template_needs_it() {
    let folder = template(&[served("web")], "");
    folder.write(
        "lib/t.yaml",
        &format!("{HEADER}node_types: {{T: {{properties: {{n: {{type: integer, default: x}}}}}}}}"),
    );
    assert!(export(&folder, "oam", &["lib"]).says(1, &["wrong-value-type"]).contains("kind: Component"));
    folder.write("app.yaml", &(folder.read("app.yaml") + "imports: [lib/t.yaml]"));
    refused(&folder, "oam", &[], &["wrong-value-type"]);
}

#[test]
fn an_autoscaler_owns_the_number_of_replicas() {
    let rollout = "    roll: {type: dcc.operational.simpleRollout, requirements: [attach-to: a],
      properties: {batch: 1, replicas: 2, maxUnavailable: 0}}\n";
    for (scaled, is_written) in [("attach-to: a", false), ("attach-to: b", true)] {
        let folder = template(&[served("a"), served("b"), rollout.into(), scaling("up", ["1", "9"], scaled)], "");
        let has = TARGETS.map(|target| export(&folder, target, &[]).clean().contains("replicas: 2"));
        assert_eq!(has, [true, is_written, is_written]);
    }
}

#[test]
fn a_boolean_does_not_change_its_spelling_silently() {
    let folder = template(&[workload("web", "args: ['TRUE', false], env: [{name: DEBUG, value: True}]", "")], "");
    let yaml = export(&folder, "kubernetes", &[]).says(0, &["`True` is a boolean", "app.yaml:5:"]);
    assert!(yaml.contains("['TRUE', 'false']") && yaml.contains("value: 'true'"), "{yaml}");
}
