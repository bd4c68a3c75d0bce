//! A broken file is reported at its place and gives no facts, and a harmless slip costs only a warning.

use super::schema::EVERYTHING;
use super::{files, raw};

#[test]
fn each_fault_is_one_error_and_leaves_out_only_its_file() {
    let nodes = |templates| format!("topology_template: {{node_templates: {{{templates}}}}}");
    let mappings = |sections| format!("topology_template: {{substitution_mappings: {{{sections}}}}}");
    let faults = [
        ("node_types: {A: {}, A: {version: 1}}".to_owned(), "duplicate-key"),
        ("node_types: {A: ]".to_owned(), "yaml-syntax"),
        ("node_types: word".to_owned(), "wrong-shape"),
        ("node_types: {A: {derived_from: [Root]}}".to_owned(), "wrong-shape"),
        ("node_types: {A: {requirements: [{r: Node, node: Compute}]}}".to_owned(), "wrong-shape"),
        ("node_types: {A: {requirements: [r: {occurrences: [1, many]}]}}".to_owned(), "wrong-shape"),
        ("node_types: {A: {derived_from: Nowhere}, B: {derived_from: Nowhere}}".to_owned(), "unknown-type"),
        ("node_types: {A: {capabilities: {c: Nowhere}}}".to_owned(), "unknown-type"),
        ("node_types: {A: {derived_from: A}}".to_owned(), "derivation-cycle"),
        (
            "node_types: {C: {derived_from: A}, A: {derived_from: B}, B: {derived_from: A}}".to_owned(),
            "derivation-cycle",
        ),
        ("imports: [gone.yaml]\nnode_types: {A: {derived_from: X}, B: {derived_from: Y}}".to_owned(), "missing-import"),
        ("imports: [{file: a.yaml, repository: r}]".to_owned(), "unknown-repository"),
        ("imports: [{repository: r, namespace_prefix: p}]".to_owned(), "missing-key"),
        ("topology_template: {groups: [g: {type: Root}, g: {type: Root}]}".to_owned(), "duplicate-name"),
        (nodes("n: {}"), "missing-key"),
        (nodes("n: {type: Nowhere}"), "unknown-type"),
        (nodes("n: {type: Compute, requirements: [dependency: nobody]}"), "unknown-template"),
        (nodes("n: {copy: n}"), "copy-cycle"),
        (nodes("n: {copy: nobody}"), "unknown-template"),
        (mappings("capabilities: {c: [nobody, host]}"), "unknown-template"),
        (mappings("properties: {p: [nothing]}"), "unknown-input"),
        (mappings("interfaces: {I: {go: nothing}}"), "unknown-workflow"),
    ];
    for (body, code) in faults {
        let outcome = files(&[("bad", &body), ("good", "node_types: {Good: {}}")]);
        assert_eq!(outcome.findings(), [format!("bad:2 {code}")], "{body}");
        assert!(outcome.loaded.diagnostics[0].hint().is_some(), "{body}");
        assert_eq!((outcome.loaded.left_out, outcome.rows("tosca_file")), (1, vec!["good".to_owned()]), "{body}");
        assert_eq!((outcome.rows("tosca_type"), outcome.rows("service")), (vec!["Good node".to_owned()], vec![]));
    }
}

#[test]
fn dependents_are_left_out_under_one_message() {
    let outcome = files(&[
        ("base", "imports: [gone]\nnode_types: {Base: {}}"),
        ("importer", "imports: [base]\nnode_types: {Mid: {derived_from: Unseen}}"),
        ("user", "node_types: {Top: {derived_from: Mid}}"),
        ("bystander", "node_types: {Aside: {requirements: [r: {capability: Node, node: Top}]}}"),
    ]);
    assert_eq!(
        outcome.findings(),
        ["base:2 missing-import", "importer:2 broken-dependency", "bystander:2 unknown-type"]
    );
    assert_eq!(outcome.loaded.diagnostics[1].message(), "2 files are left out because they depend on `base`");
    assert_eq!((outcome.loaded.left_out, outcome.rows("tosca_type")), (3, vec!["Aside node".to_owned()]));
}

#[test]
fn a_type_outlives_a_broken_copy() {
    let outcome = files(&[
        ("bad", "node_types: {T: {}, X: {derived_from: Nowhere}}"),
        ("good", "node_types: {T: {}}"),
        ("user", "node_types: {U: {derived_from: T}}"),
    ]);
    assert_eq!(outcome.findings(), ["bad:2 unknown-type"]);
    assert_eq!(outcome.rows("defined_at"), ["T good 2 14", "U user 2 14"]);
}

#[test]
fn a_circle_across_files_is_one_error() {
    let outcome = files(&[("a", "node_types: {A: {derived_from: B}}"), ("b", "node_types: {B: {derived_from: A}}")]);
    assert_eq!(outcome.findings(), ["a:2 derivation-cycle", "b:2 broken-dependency"]);
    assert_eq!(outcome.loaded.diagnostics[0].message(), "`A` derives from itself, through `B`");
}

#[test]
fn a_harmless_slip_is_one_warning_however_often_it_is_made() {
    let body = |name| format!("node_types: {{{name}: {{properties: {{p: {{type: strnig}}}}}}}}");
    let outcome = files(&[("a", &body("A")), ("b", &body("B")), ("c", "node_types: {C: {colour: red}}")]);
    assert_eq!(outcome.findings(), ["a:2 unknown-type", "c:2 unknown-key"]);
    assert_eq!(outcome.loaded.diagnostics[0].hint(), Some("did you mean `string`? (and likewise in 1 more place)"));
    assert_eq!(outcome.rows("type_facet"), ["A property p type strnig", "B property p type strnig"]);
    assert_eq!((outcome.loaded.left_out, outcome.rows("type_setting")), (0, vec!["C colour red".to_owned()]));
}

#[test]
fn other_formats_are_refused_by_name() {
    let cases = [
        ("tosca_definitions_version: cloudify_dsl_1_3", "the dialect `cloudify_dsl_1_3` cannot be read"),
        ("<Definitions xmlns='http://www.omg.org/spec/BPMN'/>", "`f` is not a TOSCA file"),
        ("PK\u{3}\u{4}", "`f` is an archive"),
        ("services: {web: {}}", "`f` is not a TOSCA file"),
        ("", "`f` is not a TOSCA file"),
        ("node_types: {A: {}}", "this file has no `tosca_definitions_version`"),
    ];
    for (text, message) in cases {
        let loaded = raw(&[("f", text)]).loaded;
        assert_eq!((loaded.diagnostics[0].message(), loaded.left_out), (message, 1));
    }
}

#[test]
fn a_damaged_file_is_loaded_or_reported() {
    const PATCHES: [&str; 9] = ["", "~", "[]", "{}", "[[a], {b: c}]", "{[a]: b}", "7", "web", "{type: []}"];
    let words = regex::Regex::new(r"[\w.]+|\[[^\[\]{}]*\]|\{[^\[\]{}]*\}").unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    for word in words.find_iter(EVERYTHING) {
        for patch in random.choose_multiple(PATCHES, 3) {
            let text = [&EVERYTHING[..word.start()], patch, &EVERYTHING[word.end()..]].concat();
            let outcome = files(&[("shop.yaml", &text), ("lib.yaml", "")]);
            let has_error = outcome.loaded.diagnostics.iter().any(|found| found.severity() == crate::Severity::Error);
            assert_eq!(outcome.loaded.left_out, usize::from(has_error), "{text}");
            assert_eq!(outcome.rows("tosca_file").len(), 2 - outcome.loaded.left_out, "{text}");
        }
    }
}
