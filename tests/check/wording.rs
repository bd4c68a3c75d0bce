//! What findings say beyond their code and place: counts, hints and messages.

use toscalog::Diagnostics;

use crate::{V1_3, check, listed};

fn counts(findings: &Diagnostics) -> Vec<u32> {
    findings.iter().map(|finding| finding.count()).collect()
}

#[test]
fn a_warning_is_reported_once_for_each_key_and_file() {
    let one = format!("{V1_3}node_types:\n  A: {{icon: a}}\n  B: {{icon: b}}\n  C: {{icon: c, colour: c}}");
    let two = format!("{V1_3}node_types:\n  D: {{icon: d}}");
    let findings = check(&[("a.yaml", &one), ("b.yaml", &two)]);
    let expected = ["a.yaml:3 warning unknown-key", "a.yaml:5 warning unknown-key", "b.yaml:3 warning unknown-key"];
    assert_eq!(listed(&findings), expected);
    assert_eq!(counts(&findings), [3, 1, 1]);
    assert!(findings.to_string().contains("the first of 3 in this file"));
}

#[test]
fn an_error_is_reported_at_each_place() {
    let findings =
        check(&[("a.yaml", "tosca_definitions_version: tosca_2_0\nnode_types:\n  A: {icon: a}\n  B: {icon: b}")]);
    assert_eq!(listed(&findings), ["a.yaml:3 error unknown-key", "a.yaml:4 error unknown-key"]);
}

#[test]
fn the_hint_for_a_key_in_a_dialect_names_the_dialect() {
    let findings = check(&[("a.yaml", "tosca_definitions_version: alien_dsl_2_0_0\nnode_types:\n  A: {shelf: a}")]);
    assert_eq!(listed(&findings), ["a.yaml:3 warning unknown-key"]);
    assert!(findings.to_string().contains("an extension of `alien_dsl_2_0_0`"), "{findings}");
}

#[test]
fn a_call_without_its_dollar_gets_the_spelling_of_2_0() {
    let text = "tosca_definitions_version: tosca_2_0
node_types: {A: {properties: {a: {type: string, default: {get_property: [SELF, b]}}}}}";
    let findings = check(&[("a.yaml", text)]);
    assert_eq!(listed(&findings), ["a.yaml:2 error wrong-value-type"]);
    assert!(findings.to_string().contains("`$get_property`"), "{findings}");
}

#[test]
fn a_reversed_range_is_called_so() {
    let text = format!("{V1_3}topology_template: {{inputs: {{a: {{type: range, default: [8, 2]}}}}}}");
    let findings = check(&[("a.yaml", &text)]);
    assert_eq!(listed(&findings), ["a.yaml:2 error invalid-range"]);
    assert!(findings.to_string().contains("the lower bound lies above"), "{findings}");
}

#[test]
fn a_violation_of_a_built_in_type_is_placed_at_its_rule() {
    let findings = check(&[("a.yaml", V1_3), ("mine.dl", "\nviolation(error, banned, \"tosca.nodes.Compute\", m).")]);
    assert_eq!(listed(&findings), ["mine.dl:2 error banned"]);
}

#[test]
fn a_signature_binds_only_the_files_that_see_it() {
    let file = |body: &str| format!("tosca_definitions_version: tosca_2_0\n{body}");
    let call = "node_types: {A: {properties: {a: {type: string, default: {$pad: [1, 2]}}}}}";
    let library = file("functions: {pad: {signatures: [arguments: [string]]}}");
    let (user, stranger) = (file(&format!("imports: [lib.yaml]\n{call}")), file(call));
    let findings = check(&[("lib.yaml", &library), ("user.yaml", &user), ("stranger.yaml", &stranger)]);
    assert_eq!(listed(&findings), ["user.yaml:3 error invalid-call"]);
}

#[test]
fn each_kind_of_line_break_gives_the_same_report() {
    let text = format!("{V1_3}node_types:\n\n  A: {{icon: a}}\n");
    assert_eq!(listed(&check(&[("a.yaml", &text)])), ["a.yaml:4 warning unknown-key"]);
    let report = |end| check(&[("a.yaml", &text.replace('\n', end))]).to_string();
    assert_eq!([report("\r\n"), report("\r")], [report("\n"), report("\n")]);
}

#[test]
fn a_place_far_into_a_line_keeps_its_column() {
    let front = format!("node_types: {{A: {{description: {}, ", "é".repeat(3000));
    let findings = check(&[("a.yaml", &format!("{V1_3}{front}icon: a}}, B: {{description: {}}}}}", "é".repeat(3000)))]);
    let report = findings.to_string();
    assert!(report.contains(&format!("--> a.yaml:2:{}\n", front.chars().count() + 1)), "{report}");
    let column = |mark| report.lines().find_map(|line| Some(line.split_once(mark)?.0.chars().count())).unwrap();
    assert_eq!(column("icon: a"), column("^^^^"), "{report}");
}

#[test]
fn no_sign_follows_the_prefix_of_a_number() {
    let text = format!(
        "{V1_3}topology_template:\n  inputs:\n    a: {{type: integer, default: 0x5}}\n    b: {{type: integer, default: 0x-5}}"
    );
    assert_eq!(listed(&check(&[("a.yaml", &text)])), ["a.yaml:5 error wrong-value-type"]);
}

#[test]
fn a_violation_without_a_place_points_to_its_rule_and_not_to_a_comment() {
    let rules = "// violation(error, idle, Where, Message) is ours.
my_violation(error, idle, nowhere).
violation(Severity, Code, Where, unused) :- my_violation(Severity, Code, Where).";
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("own.dl"), rules).unwrap();
    let findings =
        toscalog::Catalog::builder().text("a.yaml", V1_3).path(folder.path().join("own.dl")).check().unwrap();
    assert_eq!(findings.iter().map(|found| findings.location(found).unwrap().line).collect::<Vec<_>>(), [3]);
}
