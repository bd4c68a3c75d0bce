//! What a `workloads_connection` passes, in each target.

use serde_json::json;

use super::{CONTAINER, at, export, objects, refused, served, template, workload};
use crate::Folder;

fn connected(keys: &str, properties: &str) -> Folder {
    let link =
        format!("connect-to: {{node: db, relationship: {{type: workloads_connection, properties: {{{properties}}}}}}}");
    template(&[served("db"), workload("web", keys, &link)], "")
}

#[test]
fn field_paths_are_oams_data_outputs_and_inputs() {
    let folder = connected("", "producerFieldPath: status.connEndpoint, consumerFieldPath: spec.connEndpoint");
    let expected = json!([
        {"componentName": "db", "dataOutputs": [{"name": "db-conn-endpoint", "fieldPath": "status.connEndpoint"}]},
        {"componentName": "web", "dataInputs": [
            {"valueFrom": {"dataOutputName": "db-conn-endpoint"}, "toFieldPaths": ["spec.connEndpoint"]},
        ]},
    ]);
    assert_eq!(at(&objects(&folder, "oam", &[]), "ApplicationConfiguration", "app", "/spec/components"), &expected);
    let found = objects(&folder, "kubernetes", &[]);
    assert_eq!(at(&found, "Deployment", "web", CONTAINER)["env"], json!([{"name": "CONN_ENDPOINT", "value": "db:80"}]));
}

#[test]
fn a_variable_gets_text_where_the_consumer_lists_it() {
    let keys = "env: [name: PORT, {name: URL, value: 'db:$(PORT)'}]";
    let expected = json!([{"name": "PORT", "value": "80"}, {"name": "URL", "value": "db:$(PORT)"}]);
    for place in ["env: PORT", "consumerFieldPath: 'spec.containers[0].env[0].value'"] {
        let folder =
            connected(keys, &format!("producerFieldPath: 'spec.containers[0].ports[0].containerPort', {place}"));
        assert_eq!(at(&objects(&folder, "kubernetes", &[]), "Deployment", "web", CONTAINER)["env"], expected);
        let found = objects(&folder, "oam", &[]);
        assert_eq!(at(&found, "Component", "web", "/spec/workload/spec/containers/0/env"), &expected);
        assert_eq!(
            at(&found, "ApplicationConfiguration", "app", "/spec/components/1"),
            &json!({"componentName": "web"})
        );
    }
}

#[test]
fn workloads_in_a_circle_do_not_wait_for_each_other() {
    let ports = "ports: [containerPort: 80]";
    let folder = template(&[workload("a", ports, "connect-to: b"), workload("b", ports, "connect-to: a")], "");
    for target in ["oam", "kubevela"] {
        let yaml = export(&folder, target, &[]).clean();
        assert!(yaml.contains("A_HOST") && yaml.contains("B_PORT"), "{yaml}");
        assert!(!yaml.contains("dataInputs") && !yaml.contains("dependsOn"), "{yaml}");
    }
}

#[test]
fn a_connection_that_cannot_be_made_is_an_error_at_its_requirement() {
    for (keys, properties, phrase) in [
        ("", "producerFieldPath: status.connSecret", "`db` has no value at `status.connSecret`"),
        ("", "producerFieldPath: 'spec..x'", "is no field path"),
        ("", "consumerFieldPath: 'spec.containers[3].image'", "the consumer has no `spec.containers[3]`"),
        ("env: [{name: DB_HOST, value: mine}]", "", "the variable `DB_HOST` of the consumer would get two values"),
    ] {
        refused(&connected(keys, properties), "kubernetes", &[], &[phrase, "app.yaml:6:"]);
    }
    let open = template(&[workload("web", "", "connect-to: dcc.workload.containerized")], "");
    refused(&open, "oam", &[], &["open-requirement", "app.yaml:4:"]);
    let silent = template(&[workload("db", "", ""), workload("web", "", "connect-to: db")], "");
    export(&silent, "kubernetes", &[]).says(0, &["`db` has no port"]);
}

#[test]
fn a_path_into_a_list_that_the_consumer_lacks_names_no_variable() {
    let folder = connected("", "consumerFieldPath: 'spec.template.spec.containers[0].env[0].value'");
    refused(&folder, "kubernetes", &[], &["leads into no property of `web`", "app.yaml:6:"]);
}

#[test]
fn oam_serves_only_a_tcp_port_of_the_first_container() {
    for keys in ["}, {name: b, image: b, ports: [containerPort: 80]", "ports: [{containerPort: 53, protocol: udp}]"] {
        let folder = template(&[workload("db", keys, ""), workload("web", "", "connect-to: db")], "");
        export(&folder, "oam", &[]).says(0, &["`db` does not start with a TCP port"]);
        export(&folder, "kubernetes", &[]).clean();
    }
}
