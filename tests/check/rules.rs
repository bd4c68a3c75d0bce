//! The user's own `violation` rules.

use toscalog::Catalog;

use crate::{V1_3, check, listed};

fn with_rules(rules: &str) -> toscalog::Diagnostics {
    let text = format!("{V1_3}node_types:\n  A: {{}}\ntopology_template:\n  node_templates:\n    a:\n      type: A");
    check(&[("a.yaml", &text), ("mine.dl", rules)])
}

#[test]
fn a_violation_is_placed_at_what_it_names() {
    let findings = with_rules(
        r#"violation(error, on_type, "A", "m").
           violation(warning, on_service, a, "m").
           violation(error, on_element, E, "m") :- template_element(E, _, node, _).
           violation(error, on_key, "a/nodes/a/type", "m").
           violation(error, below_element, "a/nodes/a/properties/unset", "n").
           violation(error, elsewhere, 7, "m")."#,
    );
    let expected = [
        "a.yaml:3 error on_type",
        "a.yaml:4 warning on_service",
        "a.yaml:6 error below_element",
        "a.yaml:6 error on_element",
        "a.yaml:7 error on_key",
        "mine.dl:6 error elsewhere",
    ];
    assert_eq!(listed(&findings), expected);
    assert_eq!(findings.iter().last().unwrap().message(), "7: m");
}

#[test]
fn a_severity_must_be_error_or_warning() {
    let builder = Catalog::builder().text("a.yaml", V1_3).text("mine.dl", "\nviolation(fatal, c, w, m).");
    assert_eq!(listed(&builder.check().unwrap_err()), ["mine.dl:2 error unknown-severity"]);
}

#[test]
fn the_example_is_valid_and_breaks_each_example_rule_once() {
    let shop = || Catalog::builder().path("examples/compliance");
    assert!(shop().check().unwrap().is_empty());
    for (rules, finding) in [
        ("memory", "75 error small-database-host"),
        ("exposure", "51 error exposed-database"),
        ("secrets", "61 warning plain-secret"),
    ] {
        let findings = shop().path(format!("examples/compliance/{rules}.dl")).check().unwrap();
        assert_eq!(listed(&findings), [format!("examples/compliance/shop.yaml:{finding}")]);
        assert!(findings.iter().all(|finding| finding.hint().is_some()));
    }
}
