//! `check --since OLD --role ROLE`.

use serde_json::Value as Json;

use super::{ROUTE_RULES, WORDPRESS, edited, with_route};
use crate::Folder;

/// Each trespass of the role, as the line that it points to and its message.
#[track_caller]
fn between(old: &str, new: &str, role: &str) -> Vec<(String, String)> {
    let folder = Folder::with(&[("old.yaml", old), ("new.yaml", new), ("route.dl", ROUTE_RULES)]);
    let run = folder.run(&["check", "new.yaml", "route.dl", "--since", "old.yaml", "--role", role, "--format", "json"]);
    let findings: Vec<Json> = serde_json::from_str(&run.out).expect(&run.err);
    assert_eq!(run.status, Some(findings.iter().any(|found| found["severity"] == "error").into()));
    let told = |found: &Json| {
        let text = folder.read(found["file"].as_str().unwrap());
        let line = text.lines().nth(found["line"].as_u64().unwrap() as usize - 1).unwrap();
        let message = found["message"].as_str().unwrap().strip_prefix(&format!("the {role} ")).unwrap();
        (line.trim().to_owned(), message.rsplit_once(", which is ").unwrap().0.to_owned())
    };
    findings.iter().filter(|found| found["code"] == "foreign-change").map(told).collect()
}

/// The edits are these trespasses of the role, and none of the other.
#[track_caller]
fn only(role: &str, old: &str, edits: &[(&str, &str)], expected: &[(&str, &str)]) {
    let new = edited(old, edits);
    let found = between(old, &new, role);
    assert_eq!(found.iter().map(|(line, message)| (&**line, &**message)).collect::<Vec<_>>(), expected);
    assert_eq!(between(old, &new, if role == "developer" { "operator" } else { "developer" }), []);
}

#[test]
fn edits_are_reported_where_they_stand() {
    let message = "changed the property `promThreshold` of the node `auto-scaling` from `3` to `4`";
    only("developer", WORDPRESS, &[("promThreshold: 3", "promThreshold: 4")], &[("promThreshold: 4", message)]);
    only(
        "operator",
        WORDPRESS,
        &[("mongo:4.4", "mongo:5"), ("cpu: 0.5", "args: [a]")],
        &[
            ("- name: mongodb", "removed the property `containers[mongodb].cpu` of the node `mongodb-comp`"),
            (
                "image: mongo:5",
                "changed the property `containers[mongodb].image` of the node `mongodb-comp` from `mongo:4.4` to `mongo:5`",
            ),
            ("args: [a]", "added the property `containers[mongodb].args` of the node `mongodb-comp`"),
        ],
    );
}

#[test]
fn a_node_that_comes_or_goes_is_one_finding() {
    let node = "    more: {copy: rollout, requirements: [attach-to: mongodb-comp]}";
    let grown = edited(WORDPRESS, &[("    rollout:\n", &format!("{node}\n    rollout:\n"))]);
    let line = node.trim().to_owned();
    assert_eq!(between(WORDPRESS, &grown, "developer"), [(line.clone(), "added the node `more`".into())]);
    assert_eq!(between(&grown, WORDPRESS, "developer"), [(line, "removed the node `more`".into())]);
    assert_eq!(between(&grown, WORDPRESS, "operator"), []);
}

#[test]
fn a_requirement_is_its_nodes() {
    only(
        "developer",
        WORDPRESS,
        &[("attach-to: wordpress-comp", "attach-to: mongodb-comp")],
        &[
            ("auto-scaling:", "removed the requirement `attach-to: wordpress-comp` of the node `auto-scaling`"),
            ("- attach-to: mongodb-comp", "added the requirement `attach-to: mongodb-comp` of the node `auto-scaling`"),
        ],
    );
}

#[test]
fn a_change_through_an_input_is_reported_at_the_input() {
    let message = "changed the property `maxReplicaCount` of the node `auto-scaling` from `5` to `50`, \
        through the `default` of the input `max_replicas`";
    only("developer", WORDPRESS, &[("default: 5", "default: 50")], &[("default: 50", message)]);
}

#[test]
fn only_the_part_of_an_input_that_is_read_counts() {
    let shared = edited(
        WORDPRESS,
        &[
            ("  inputs:\n", "  inputs:\n    all: {type: map, default: {image: a, query: b}}\n"),
            ("image: mongo:4.4", "image: {get_input: [all, image]}"),
            ("sum(rate(http_request[2m]))", "{get_input: [all, query]}"),
        ],
    );
    let new = edited(&shared, &[("image: a", "image: c")]);
    assert_eq!((between(&shared, &new, "developer").len(), between(&shared, &new, "operator").len()), (0, 1));
}

#[test]
fn a_types_default_and_a_field_of_another_owner_count() {
    let message = "changed the property `host` of the node `route` from `shop.test` to `other.test`";
    let line = "properties: {host: {type: string, default: other.test}, path: {type: string, required: false}}";
    only("developer", &with_route(), &[("shop.test", "other.test")], &[(line, message)]);
    let new = edited(&with_route(), &[("path: /a", "path: /b")]);
    assert_eq!(
        (between(&with_route(), &new, "developer").len(), between(&with_route(), &new, "operator").len()),
        (0, 1)
    );
}

#[test]
fn a_step_is_its_roles() {
    let message = "changed the input `batch` of activity 1 of the step `config_rollout` of `progressive_delivery` from `20%` to `90%`";
    let line = "inputs: {batch: 90%, replicas: 5, maxUnavailable: 0}";
    only("developer", WORDPRESS, &[("batch: 20%", "batch: 90%")], &[(line, message)]);
    let old = edited(
        WORDPRESS,
        &[
            ("      steps:\n", "      inputs: {share: {type: string, default: 20%}}\n      steps:\n"),
            ("batch: 20%", "batch: {get_input: share}"),
        ],
    );
    let found = between(&old, &edited(&old, &[("default: 20%", "default: 90%")]), "developer");
    assert!(matches!(&found[..], [(line, _)] if line.contains("default: 90%")), "{found:?}");
}

#[test]
fn a_step_cannot_take_the_others_step_out_of_its_order() {
    let last = "[deactivate_rollout, unlock_autoscaling]";
    let message = "removed the wait for `config_rollout` of the step `unlock_autoscaling` of `progressive_delivery`";
    let found = between(WORDPRESS, &edited(WORDPRESS, &[(last, "[deactivate_rollout]")]), "developer");
    assert_eq!(found, [("unlock_autoscaling:".into(), message.into())]);
    let own = format!(
        "[test]\n        test: {{target: wordpress-comp, activities: [set_state: started], on_success: {last}}}"
    );
    assert_eq!(between(WORDPRESS, &edited(WORDPRESS, &[(last, &own)]), "developer"), []);
}

#[test]
fn a_node_cannot_be_taken_over_through_its_type() {
    let new = edited(&with_route(), &[("dcc.operational.root", "dcc.workload.root")]);
    let message = "changed the role of the node `route` from `operator` to `developer`";
    assert!(
        between(&with_route(), &new, "developer").contains(&("derived_from: dcc.workload.root".into(), message.into()))
    );
}

#[test]
fn layout_is_no_change() {
    let new = edited(
        WORDPRESS,
        &[
            ("template_name: WordPress-app", "template_name: renamed"),
            ("- attach-to: wordpress-comp", "- attach-to: {node: wordpress-comp}  # long"),
            ("image: mongo:4.4", "image: \"mongo:4.4\""),
            ("[deactivate_rollout, unlock_autoscaling]", "[unlock_autoscaling, deactivate_rollout]"),
        ],
    );
    only("developer", WORDPRESS, &[(WORDPRESS, &format!("\u{feff}{}", new.replace('\n', "\r\n")))], &[]);
}

#[test]
fn a_version_that_cannot_be_compared_never_passes() {
    let plain = format!("{}topology_template: {{node_templates: {{a: {{type: Compute}}}}}}", crate::HEADER);
    let broken = edited(WORDPRESS, &[("- dcc", "- gone.yaml")]);
    let folder = Folder::with(&[("s.yaml", WORDPRESS), ("broken.yaml", &broken), ("plain.yaml", &plain)]);
    let check = |new, old, role| folder.run(&["check", new, "--since", old, "--role", role]);
    check("s.yaml", "broken.yaml", "developer").says(2, &["broken-version", "gone.yaml"]);
    check("broken.yaml", "s.yaml", "developer").says(1, &["was not compared"]);
    check("s.yaml", "none.yaml", "developer").says(2, &["cannot read `none.yaml`"]);
    check("s.yaml", "s.yaml", "admin").says(2, &["unknown-role"]);
    assert!(check("plain.yaml", "plain.yaml", "operator").says(0, &[]).contains("no-roles"));
    folder.run(&["check", "s.yaml", "--since", "s.yaml"]).says(2, &["--role"]);
    // A fault that is being mended is no obstacle.
    folder.write("wrong.yaml", &edited(WORDPRESS, &[("promThreshold: 3", "promThreshold: 0")]));
    check("s.yaml", "wrong.yaml", "operator").says(0, &["0 errors"]);
}
