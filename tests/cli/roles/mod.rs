//! Roles: who owns what, each role's view of an export, the changes between two versions, and a workflow's stages.

mod stages;
mod versions;

use serde_json::{Value as Json, json};

use crate::Folder;

const WORDPRESS: &str = include_str!("../../../examples/wordpress-oam/service.yaml");

/// A trait of a platform builder, one of whose fields is the developer's.
const ROUTE: &str = "node_types:
  Route:
    derived_from: dcc.operational.root
    properties: {host: {type: string, default: shop.test}, path: {type: string, required: false}}
    interfaces: {Routing: {type: Routing}}
interface_types:
  Routing: {operations: {move: {inputs: {to: {type: string}}}, close: {}}}
";
const ROUTE_NODE: &str =
    "    route: {type: Route, properties: {path: /a}, requirements: [attach-to: wordpress-comp]}\n";
const ROUTE_RULES: &str = r#"role_owns_type_field(developer, "Route", path).
export_as("Route", kubernetes, "test.example/v1", "Route").
export_only_with("Route", kubernetes, "Route", "${path}").
export_unused("Route", kubernetes, host).
stage_change("Route", move, path, input, to).
stage_change("Route", close, path, clear, "")."#;

/// The text with each of these parts replaced.
#[track_caller]
fn edited(text: &str, edits: &[(&str, &str)]) -> String {
    let mut text = text.to_owned();
    for (old, new) in edits {
        assert!(text.contains(old), "no `{old}`");
        text = text.replacen(old, new, 1);
    }
    text
}

fn with_route() -> String {
    edited(WORDPRESS, &[("    rollout:\n", &format!("{ROUTE_NODE}    rollout:\n"))]) + ROUTE
}

fn view(target: &str, role: &str) -> Json {
    let arguments = ["export", target, "s.yaml", "--role", role, "--format", "json"];
    let out = Folder::with(&[("s.yaml", WORDPRESS)]).run(&arguments).says(0, &[]);
    serde_json::from_str::<Json>(&out).unwrap()["items"].take()
}

fn kinds(manifests: &Json) -> Vec<&str> {
    manifests.as_array().unwrap().iter().map(|own| own["kind"].as_str().unwrap()).collect()
}

#[test]
fn each_node_field_step_and_input_has_its_role() {
    let folder = Folder::with(&[("s.yaml", &with_route()), ("route.dl", ROUTE_RULES)]);
    let ask = |query| folder.run(&["query", query, "s.yaml", "route.dl", "--format", "tsv"]).clean();
    assert_eq!(ask("role_owns_node(developer, _, N)?"), "mongodb-comp\nwordpress-comp\n");
    assert_eq!(ask("role_owns_node(operator, _, N)?"), "auto-scaling\nrollout\nroute\n");
    assert_eq!(ask("role_owns_field(R, _, route, F)?"), "developer\tpath\noperator\thost\n");
    assert_eq!(ask("role_owns_input(R, _, I)?"), "developer\tdatabase_memory\noperator\tmax_replicas\n");
    assert_eq!(ask("role_owns_step(developer, _, _, S)?"), "rolling_update\n");
    assert_eq!(ask("N = count { S : role_owns_step(operator, _, progressive_delivery, S) }?"), "4\n");
}

#[test]
fn the_nearest_type_decides() {
    let folder = Folder::with(&[("s.yaml", &with_route()), ("own.dl", r#"role_owns_type(network, "Route")."#)]);
    let run = folder.run(&["query", "role_owns_node(R, _, route)?", "s.yaml", "own.dl", "--format", "tsv"]);
    assert_eq!(run.clean(), "network\n");
}

#[test]
fn oam_gives_components_to_developers_and_their_configuration_to_operators() {
    assert_eq!(kinds(&view("oam", "developer")), ["Component", "Component"]);
    let operator = view("oam", "operator");
    assert_eq!(kinds(&operator), ["ApplicationConfiguration"]);
    assert_eq!(operator[0]["spec"]["components"].as_array().unwrap().len(), 2);
}

#[test]
fn a_view_has_only_its_roles_fields() {
    for target in ["oam", "kubevela", "kubernetes"] {
        let [developer, operator] = ["developer", "operator"].map(|role| view(target, role).to_string());
        for (own, other, word) in [
            (&developer, &operator, "wordpress-app:1.0"),
            (&operator, &developer, "maxReplicaCount"),
            (&operator, &developer, "50%"),
        ] {
            assert!(own.contains(word) && !other.contains(word), "{target}: {word}");
        }
    }
    let strategy = json!({"type": "RollingUpdate", "rollingUpdate": {"maxSurge": "50%", "maxUnavailable": 1}});
    assert_eq!(view("kubernetes", "operator")[0]["spec"], json!({"strategy": strategy}));
}

#[test]
fn a_partial_view_says_how_to_apply_it_and_an_unknown_role_is_refused() {
    let folder = Folder::with(&[("s.yaml", WORDPRESS)]);
    let export = |target, role| folder.run(&["export", target, "s.yaml", "--role", role]);
    let out = export("kubernetes", "operator").says(0, &["--server-side --field-manager operator"]);
    assert!(out.starts_with("# "), "{out}");
    export("kubevela", "developer").says(0, &["do not apply"]);
    export("oam", "developer").clean();
    export("oam", "operater").says(2, &["unknown-role", "did you mean `operator`?"]);
}
