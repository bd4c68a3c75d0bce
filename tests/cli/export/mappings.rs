//! Types that a platform builder adds with facts.

use serde_json::json;

use super::{CONTAINER, at, export, objects, refused, scaling, served, template, workload};
use crate::Folder;

const ROUTE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/route-trait");

const TYPES: &str = "node_types:
  Job:
    derived_from: dcc.workload.root
    properties:
      schedule: {type: string}
      limit: {type: scalar-unit.time, default: 2 m}
      containers: {type: list, entry_schema: dcc.datatypes.containerinfo}
  Cool: {derived_from: dcc.operational.autoScaling, properties: {cooldown: {type: integer, default: 60}}}
  Pull: {derived_from: dcc.operational.root, properties: {policy: {type: string, default: Always}}}";

fn platform(nodes: &[String], facts: &str) -> Folder {
    let folder = template(nodes, TYPES);
    folder.write("map.dl", facts);
    folder
}

fn pull() -> [String; 2] {
    [served("web"), "    pull: {type: Pull, requirements: [attach-to: web]}\n".into()]
}

#[test]
fn the_example_trait_exports_to_every_target() {
    let folder = Folder::empty();
    for name in ["service.yaml", "types.yaml", "route.dl"] {
        folder.write(&name.replace("service", "app"), &std::fs::read_to_string(format!("{ROUTE}/{name}")).unwrap());
    }
    refused(&folder, "oam", &[], &["unmapped-type", "export_as(\"example.operational.route\", oam"]);
    let found = objects(&folder, "oam", &["route.dl"]);
    let spec = at(&found, "ApplicationConfiguration", "front-page", "/spec/components/0/traits/0/trait/spec");
    assert_eq!(spec, &json!({"host": "www.example.com", "path": "/"}));
    let found = objects(&folder, "kubernetes", &["route.dl"]);
    let ingress = at(&found, "Ingress", "public", "");
    let backend = &ingress["spec"]["rules"][0]["http"]["paths"][0]["backend"];
    assert_eq!(backend, &json!({"service": {"name": "web", "port": {"number": 80}}}));
    let carried = objects(&folder, "kubevela", &["route.dl"]);
    assert_eq!(at(&carried, "Application", "front-page", "/spec/components/1/properties/objects/0"), ingress);
    folder.write("app.yaml", &folder.read("app.yaml").replace(", ports: [{name: http, containerPort: 80}]", ""));
    refused(&folder, "kubernetes", &["route.dl"], &["it needs a Service, and `web` has none"]);
}

#[test]
fn a_workload_of_ones_own_has_connections_and_only_the_traits_that_fit() {
    let facts = r#"export_as("Job", kubernetes, "batch/v1", "CronJob").
        export_field("Job", kubernetes, "CronJob", P, V) :- job(P, V).
        job("spec.schedule", "${schedule}").  job("spec.startingDeadlineSeconds", "${limit|seconds}").
        job("metadata.annotations[a.b/c]", "$${x} of ${@name}").  job("spec.suspend", false).
        job("spec.jobTemplate.spec.template.spec.containers", "${containers|pod_containers}")."#;
    let job = workload("backup", "", "connect-to: db").replace("dcc.workload.containerized", "Job");
    let job = job.replace("{containers", "{schedule: '@daily', containers");
    let found = objects(&platform(&[served("db"), job.clone()], facts), "kubernetes", &["map.dl"]);
    let own = |pointer: &str| at(&found, "CronJob", "backup", pointer).clone();
    let simple = ["/spec/startingDeadlineSeconds", "/spec/suspend", "/metadata/annotations/a.b~1c"].map(own);
    assert_eq!(simple, [json!(120), json!(false), json!("${x} of backup")]);
    assert_eq!(own(&format!("/spec/jobTemplate{CONTAINER}/env/0")), json!({"name": "DB_HOST", "value": "db"}));
    let scaled = platform(&[served("db"), job, scaling("up", ["1", "2"], "attach-to: backup")], facts);
    refused(&scaled, "kubernetes", &["map.dl"], &["it needs a Deployment, and `backup` has none"]);
}

#[test]
fn a_derived_type_inherits_the_mapping_and_must_place_its_own_properties() {
    let nodes =
        [served("web"), scaling("up", ["1", "2"], "attach-to: web").replace("dcc.operational.autoScaling", "Cool")];
    let folder = platform(&nodes, r#"export_unused("Cool", kubernetes, cooldown)."#);
    assert!(export(&folder, "oam", &[]).clean().contains("cooldown: 60"));
    refused(&folder, "kubernetes", &[], &["`cooldown` goes into no field of `kubernetes`", "app.yaml:6:5"]);
    assert!(!export(&folder, "kubernetes", &["map.dl"]).clean().contains("cooldown"));
    let facts = r#"export_field("Cool", kubernetes, "ScaledObject", "spec.cooldownPeriod", "${cooldown}").
        export_field("dcc.operational.autoScaling", kubernetes, "ScaledObject",
            "spec.triggers[0].metadata.serverAddress", "${promServer:-http://mine}")."#;
    let found = objects(&platform(&nodes, facts), "kubernetes", &["map.dl"]);
    assert_eq!(at(&found, "ScaledObject", "up", "/spec/cooldownPeriod"), 60);
    assert_eq!(at(&found, "ScaledObject", "up", "/spec/triggers/0/metadata/serverAddress"), "http://mine");
}

#[test]
fn a_trait_sets_fields_of_its_workload_and_replaces_none() {
    let facts = |key: &str| {
        let path = format!("spec.template.spec.containers[0].{key}");
        format!(r#"export_field("Pull", kubernetes, "Deployment", "{path}", "${{policy}}")."#)
    };
    let folder = platform(&pull(), &facts("imagePullPolicy"));
    let found = objects(&folder, "kubernetes", &["map.dl"]);
    assert_eq!(at(&found, "Deployment", "web", CONTAINER)["imagePullPolicy"], "Always");
    refused(&folder, "kubevela", &["map.dl"], &["KubeVela cannot set", "app.yaml:6:5"]);
    refused(&platform(&pull(), &facts("image")), "kubernetes", &["map.dl"], &["conflicting-fields", "app.yaml:6:5"]);
    let found = objects(&platform(&pull(), r#"export_as("Pull", kubevela, "", puller)."#), "kubevela", &["map.dl"]);
    let expected = json!([{"type": "puller", "properties": {"policy": "Always"}}]);
    assert_eq!(at(&found, "Application", "app", "/spec/components/0/traits"), &expected);
}

#[test]
fn a_slip_in_the_facts_is_an_error_at_the_type() {
    for (target, path, value, phrase) in [
        ("kubernetes", "spec.a", "${polcy}", "did you mean `policy`?"),
        ("kubernetes", "spec.a", "${policy|txet}", "`txet` is no filter"),
        ("kubernetes", "spec.a", "${policy", "has no `}`"),
        ("kubernetes", "spec..a", "${policy}", "`spec..a` is no path"),
        ("k8s", "spec.a", "${policy}", "names the target `k8s`"),
    ] {
        let folder =
            platform(&pull(), &format!(r#"export_field("Pull", {target}, "Deployment", "{path}", "{value}")."#));
        refused(&folder, "kubernetes", &["map.dl"], &["bad-mapping", phrase, "app.yaml:15:3"]);
    }
}

#[test]
fn a_files_own_definition_of_a_profile_type_is_mapped_too() {
    let types = "node_types:
  dcc.operational.autoScaling:
    derived_from: dcc.operational.root
    properties:
      {minReplicaCount: &n {type: integer}, maxReplicaCount: *n, promThreshold: *n, promQuery: {type: string}}";
    let nodes = [served("web"), scaling("up", ["1", "2"], "attach-to: web")];
    let [own, shipped] = [types, ""].map(|rest| objects(&template(&nodes, rest), "kubernetes", &[]));
    assert_eq!(own, shipped);
}

#[test]
fn an_imported_type_may_list_its_properties_as_the_paper_does() {
    let types = "node_types:
  dcc.operational.autoScaling:
    derived_from: dcc.operational.root
    attributes:
      {minReplicaCount: &n {type: integer, required: true}, maxReplicaCount: *n, promThreshold: *n,
       promQuery: {type: string, required: true}}";
    let nodes = [served("web"), scaling("up", ["1", "2"], "attach-to: web")];
    let folder = template(&nodes, "imports: [types.yaml]");
    folder.write("types.yaml", &format!("{}{types}", crate::HEADER));
    let yaml = super::export(&folder, "kubernetes", &[]).says(0, &["nonstandard-form", "types.yaml:5:5"]);
    assert_eq!(yaml, super::export(&template(&nodes, ""), "kubernetes", &[]).clean());
}
