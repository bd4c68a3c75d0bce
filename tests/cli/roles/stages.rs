//! `export --workflow`.

use serde_json::{Value as Json, json};

use super::{ROUTE_RULES, WORDPRESS, edited, with_route};
use crate::{Folder, Run};

const LAST_STEP: &str = "            - call_operation: AutoScaling.unlock_autoscaling\n";
const NEW_IMAGE: &str = "inputs: {image: \"dcc-dev/wordpress-app:2.0\"}";

fn run(template: &str, target: &str, more: &[&str]) -> Run {
    let arguments = ["export", target, "s.yaml", "route.dl", "--workflow", "progressive_delivery", "--format", "json"];
    Folder::with(&[("s.yaml", template), ("route.dl", ROUTE_RULES)]).run(&[&arguments, more].concat())
}

#[track_caller]
fn stages(template: &str, target: &str, more: &[&str]) -> Vec<Json> {
    let mut all: Json = serde_json::from_str(&run(template, target, more).says(0, &[])).unwrap();
    serde_json::from_value(all["stages"].take()).unwrap()
}

fn each<'a>(stages: &'a [Json], key: &str) -> Vec<&'a str> {
    stages.iter().map(|stage| stage[key].as_str().unwrap_or_default()).collect()
}

/// Whether autoscaling is paused after the stage, the batch, and the image's tag.
fn state(stage: &Json) -> Json {
    let find = |kind: &str| stage["manifests"].as_array().unwrap().iter().rfind(|own| own["kind"] == kind).unwrap();
    let spec = &find("Deployment")["spec"];
    json!([
        find("ScaledObject")["metadata"]["annotations"]["autoscaling.keda.sh/paused"] == "true",
        spec["strategy"]["rollingUpdate"]["maxSurge"],
        spec["template"]["spec"]["containers"][0]["image"].as_str().unwrap().rsplit(':').next(),
    ])
}

/// The template with more steps, the first of which is named `more` and follows the update.
fn with_step(template: &str, step: &str) -> String {
    let more = format!("{LAST_STEP}        more: {step}\n");
    edited(template, &[(LAST_STEP, &more), ("[deactivate_rollout, ", "[more, deactivate_rollout, ")])
}

#[test]
fn progressive_delivery_pauses_rolls_out_and_restores() {
    let all = stages(WORDPRESS, "kubernetes", &[]);
    let steps = ["lock_autoscaling", "config_rollout", "rolling_update", "deactivate_rollout", "unlock_autoscaling"];
    assert_eq!(each(&all, "step"), steps);
    assert_eq!(each(&all, "role"), ["operator", "operator", "developer", "operator", "operator"]);
    let expected = json!([
        [true, "50%", "1.0"],
        [true, "20%", "1.0"],
        [true, "20%", "2.0"],
        [true, "50%", "2.0"],
        [false, "50%", "2.0"]
    ]);
    assert_eq!(all.iter().map(state).collect::<Json>(), expected);
    let waits: Vec<_> = all.iter().map(|stage| stage["wait"][0][2].as_str().unwrap()).collect();
    assert_eq!(waits, ["--for=condition=Paused", "status", "status", "status", "--for=condition=Paused=false"]);
}

#[test]
fn the_last_stage_is_the_export_with_the_new_image() {
    let folder = Folder::with(&[("s.yaml", &edited(WORDPRESS, &[("wordpress-app:1.0", "wordpress-app:2.0")]))]);
    for target in ["oam", "kubevela", "kubernetes"] {
        let plain: Json =
            serde_json::from_str(&folder.run(&["export", target, "s.yaml", "--format=json"]).clean()).unwrap();
        assert_eq!(stages(WORDPRESS, target, &[])[4]["manifests"], plain["items"], "{target}");
    }
}

#[test]
fn the_order_is_that_of_on_success_and_not_of_the_file() {
    let first = &WORDPRESS
        [WORDPRESS.find("        lock_autoscaling:").unwrap()..WORDPRESS.find("        config_rollout:").unwrap()];
    let moved = edited(WORDPRESS, &[(first, "")]) + first;
    assert_eq!(stages(&moved, "oam", &[]), stages(WORDPRESS, "oam", &[]));
}

#[test]
fn a_role_gets_its_own_stages_under_their_numbers() {
    assert_eq!(each(&stages(WORDPRESS, "oam", &["--role", "developer"]), "folder"), ["03-rolling_update"]);
}

#[test]
fn the_papers_short_activity_and_the_workflows_inputs_give_the_image() {
    let long =
        format!("call_operation:\n                operation: Workload.set_new_image\n                {NEW_IMAGE}");
    let short = edited(WORDPRESS, &[(&long, "set_new_image: app:3.0")]);
    assert_eq!(state(&stages(&short, "kubernetes", &[])[2])[2], "3.0");
    let asking = edited(
        WORDPRESS,
        &[
            (NEW_IMAGE, "inputs: {image: {concat: ['app:', {get_input: tag}]}}"),
            ("      steps:\n", "      inputs: {tag: {type: string, constraints: [max_length: 4]}}\n      steps:\n"),
        ],
    );
    assert_eq!(state(&stages(&asking, "kubernetes", &["--input", "tag=1.10"])[2])[2], "1.10");
    run(&asking, "oam", &[]).says(1, &["the input `tag` has no value", "--input tag="]);
    run(&asking, "oam", &["--input", "tag=1.100"]).says(1, &["the value that is given for `tag`"]);
    run(&asking, "oam", &["--input", "tga=1"]).says(2, &["unknown-input"]);
}

#[test]
fn a_failure_has_stages_of_its_own() {
    let back = "        back:
          target: wordpress-comp
          activities: [call_operation: {operation: Workload.set_new_image, inputs: {image: 'app:0.9'}}]
          on_success: [unlock_autoscaling]\n";
    let template = edited(
        WORDPRESS,
        &[("          on_success: [deact", "          on_failure: [back]\n          on_success: [deact")],
    );
    let all = stages(&(template + back), "kubernetes", &[]);
    let folders = ["03-rolling_update/on-failure/01-back", "03-rolling_update/on-failure/02-unlock_autoscaling"];
    assert_eq!(each(&all, "folder")[3..], [folders[0], folders[1], "04-deactivate_rollout", "05-unlock_autoscaling"]);
    assert_eq!([state(&all[4]), state(&all[6])], [json!([false, "20%", "0.9"]), json!([false, "50%", "2.0"])]);
}

#[test]
fn a_step_on_a_group_acts_on_each_member_and_has_one_role() {
    let step =
        "{target: both, activities: [call_operation: {operation: Workload.set_new_image, inputs: {image: 'x:7'}}]}";
    let template = with_step(WORDPRESS, step)
        + "  groups: {both: {type: tosca.groups.Root, members: [mongodb-comp, wordpress-comp]}}";
    assert_eq!(stages(&template, "kubernetes", &[])[5]["manifests"].to_string().matches("x:7").count(), 2);
    let mixed = edited(&template, &[("[mongodb-comp, ", "[rollout, ")]);
    run(&mixed, "oam", &[]).says(1, &["mixed-roles", "unmapped-operation"]);
}

#[test]
fn a_platform_builder_says_what_an_operation_changes() {
    let moving = "{target: route, activities: [call_operation: {operation: Routing.move, inputs: {to: /b}}]}";
    let stage = stages(&with_step(&with_route(), moving), "kubernetes", &[]).remove(5);
    assert_eq!(stage["role"], "developer");
    assert!(stage["manifests"].to_string().contains(r#""path":"/b""#));
    let closing = with_step(&with_route(), "{target: route, activities: [call_operation: Routing.close]}");
    let removal = json!([["kubectl", "delete", "--ignore-not-found", "route.test.example/route", "--timeout=10m"]]);
    assert_eq!(stages(&closing, "kubernetes", &[])[5]["apply"], removal);
}

#[test]
fn a_step_that_cannot_be_compiled_is_an_error_at_its_place() {
    let call = |target, operation, inputs| {
        format!("{{target: {target}, activities: [call_operation: {{operation: {operation}, inputs: {{{inputs}}}}}]}}")
    };
    for (step, code) in [
        ("{target: rollout, activities: [delegate: deploy]}".into(), "unsupported-step"),
        ("{target: rollout, activities: [call_operation: Standard.stop]}".into(), "unmapped-operation"),
        ("{target: rollout, activities: [set_state: started], on_failure: [more]}".into(), "unsupported-step"),
        (call("rollout", "Rollout.config_rollout", "batch: 1"), "conflicting-steps"),
        (call("mongodb-comp", "Workload.set_new_image", "image: a, tag: b"), "unused-parameter"),
        (call("mongodb-comp", "Workload.set_new_image", ""), "missing-parameter"),
        (call("mongodb-comp", "Workload.set_new_image", "image: a, container: b"), "unknown-entry"),
        (call("mongodb-comp", "Workload.set_new_image", "image: 'a b'"), "in the step `more`"),
        (call("mongodb-comp", "Workload.set_new_image", "image: {get_attribute: [SELF, state]}"), "unknown-value"),
    ] {
        assert_eq!(run(&with_step(WORDPRESS, &step), "kubernetes", &[]).says(1, &[code, "more: {target"]), "");
    }
    let two = edited(
        WORDPRESS,
        &[("          - name: wordpress-app\n", "          - {name: a, image: a}\n          - name: b\n")],
    );
    run(&two, "oam", &[]).says(1, &["ambiguous-entry", "one of `a`, `b`"]);
    let named = edited(&two, &[("inputs: {image:", "inputs: {container: a, image:")]);
    assert_eq!(state(&stages(&named, "kubernetes", &[])[2])[2], "2.0");
}

#[test]
fn the_folder_is_written_whole_and_over_nothing_of_the_users() {
    let folder = Folder::with(&[("s.yaml", WORDPRESS)]);
    let export = |name, out| folder.run(&["export", "kubernetes", "s.yaml", "--workflow", name, "-o", out]);
    export("progressive_deliver", "out").says(2, &["did you mean `progressive_delivery`?"]);
    assert_eq!(folder.list(""), ["s.yaml"]);
    let commands = export("progressive_delivery", "out").says(0, &["run these commands in `out`"]);
    assert!(
        commands
            .starts_with("# lock_autoscaling, by the operator\nkubectl apply -f 01-lock_autoscaling/changes.yaml\n")
    );
    assert_eq!(folder.read("out/01-lock_autoscaling/changes.yaml").matches("\nkind: ").count(), 1);
    assert_eq!(folder.read("out/01-lock_autoscaling/manifests.yaml").matches("\nkind: ").count(), 5);
    export("progressive_delivery", "out").says(0, &[]);
    folder.write("out/03-rolling_update/changes.yaml", "mine");
    export("progressive_delivery", "out").says(2, &["output-exists"]);
    export("progressive_delivery", ".").says(2, &["output-is-input"]);
}

#[test]
fn replicas_are_set_by_a_step_and_then_left_as_they_stand() {
    let all = stages(WORDPRESS, "kubernetes", &[]);
    let replicas = |stage: &Json| stage["manifests"][2]["spec"]["replicas"].clone();
    assert_eq!(all.iter().map(replicas).collect::<Json>(), json!([null, 5, 5, null, null]));
    let expected = json!([
        ["kubectl", "apply", "set-last-applied", "-f", "04-deactivate_rollout/released.yaml"],
        ["kubectl", "apply", "-f", "04-deactivate_rollout/changes.yaml"],
    ]);
    assert_eq!(all[3]["apply"], expected);
    let folder = Folder::with(&[("s.yaml", WORDPRESS)]);
    folder.run(&["export", "kubernetes", "s.yaml", "--workflow", "progressive_delivery", "-o", "out"]).says(0, &[]);
    let released = folder.read("out/04-deactivate_rollout/released.yaml");
    assert!(released.contains("maxSurge: '20%'") && !released.contains("replicas"), "{released}");
}
