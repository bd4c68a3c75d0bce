//! `toscalog check`: its formats and exit statuses.

use serde_json::{Value, json};

use crate::{Folder, HEADER};

fn folder() -> Folder {
    let node =
        |values: &str| format!("{HEADER}topology_template:\n  node_templates:\n    db: {{type: DBMS, {values}}}\n");
    Folder::with(&[
        ("good.yaml", &node("properties: {port: 1}")),
        ("odd.yaml", &node("properties: {port: '1'}")),
        ("so bad.yaml", &node("properties: {port: x}")),
        ("broken.dl", "violation("),
        ("empty/notes.txt", ""),
    ])
}

#[test]
fn the_status_says_whether_there_is_an_error() {
    let folder = folder();
    assert_eq!(folder.run(&["check", "good.yaml"]).says(0, &["0 errors, 0 warnings"]), "");
    assert!(folder.run(&["check", "odd.yaml"]).says(0, &["1 warning"]).starts_with("warning[wrong-value-type]"));
    assert!(
        folder.run(&["check", "odd.yaml", "--strict"]).says(1, &["1 error"]).starts_with("error[wrong-value-type]")
    );
    assert!(
        folder.run(&["check", ".", "--format", "text"]).says(1, &["1 error, 1 warning"]).contains("so bad.yaml:4:41")
    );
}

#[test]
fn a_job_that_cannot_be_done_gives_2() {
    let folder = folder();
    folder.run(&["check", "absent.yaml"]).says(2, &["cannot read"]);
    folder.run(&["check", "empty"]).says(2, &["no TOSCA file"]);
    folder.run(&["check", "good.yaml", "broken.dl"]).says(2, &["broken.dl:1"]);
    folder.run(&["check", "good.yaml", "--format", "csv"]).says(2, &["sarif"]);
    folder.run(&["query", "service(S)?", "--format", "sarif"]).says(2, &["only `check`"]);
}

#[test]
fn json_has_an_object_for_each_finding() {
    let folder = folder();
    assert_eq!(folder.run(&["check", "good.yaml", "--format", "json"]).clean(), "[]\n");
    let findings: Value =
        serde_json::from_str(&folder.run(&["check", "odd.yaml", "--format", "json"]).clean()).unwrap();
    let message = "expected a value of the type `integer`, found the text `1`";
    let expected = json!({"severity": "warning", "code": "wrong-value-type", "message": message, "file": "odd.yaml",
        "line": 4, "column": 41, "count": 1, "hint": "remove the quotes"});
    assert_eq!(findings, json!([expected]));
}

#[test]
fn sarif_has_a_rule_and_a_result() {
    let log: Value =
        serde_json::from_str(&folder().run(&["check", "so bad.yaml", "--format", "sarif"]).says(1, &[])).unwrap();
    let (run, result) = (&log["runs"][0], &log["runs"][0]["results"][0]);
    assert_eq!((&log["version"], &result["level"]), (&json!("2.1.0"), &json!("error")));
    assert_eq!(run["tool"]["driver"]["rules"][0]["id"], result["ruleId"]);
    let place = json!({"artifactLocation": {"uri": "so%20bad.yaml"}, "region": {"startLine": 4, "startColumn": 41}});
    assert_eq!(result["locations"][0]["physicalLocation"], place);
}

#[test]
fn json_and_sarif_count_the_repeats_of_a_warning() {
    let folder = Folder::with(&[("a.yaml", &format!("{HEADER}node_types:\n  A: {{icon: a}}\n  B: {{icon: b}}"))]);
    for (format, pointer) in [("json", "/0/count"), ("sarif", "/runs/0/results/0/occurrenceCount")] {
        let report: Value =
            serde_json::from_str(&folder.run(&["check", "a.yaml", "--format", format]).clean()).unwrap();
        assert_eq!(report.pointer(pointer), Some(&json!(2)));
    }
}

#[test]
fn the_help_lists_the_formats_of_findings_and_the_option_may_come_first() {
    let folder = Folder::with(&[("a.yaml", crate::HEADER)]);
    let help = folder.run(&["check", "--help"]).clean();
    assert!(help.contains("- text:") && help.contains("- sarif:") && !help.contains("csv:"), "{help}");
    assert_eq!(folder.run(&["--format", "json", "check", "a.yaml"]).clean(), "[]\n");
}
