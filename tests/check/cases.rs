//! Each file of `cases/` marks the findings that it must get, as `# error code` at the end of their lines. Every other
//! line must get none.

use std::collections::BTreeSet;
use std::fs;

use crate::{V1_3, check, listed};

fn cases() -> Vec<(String, String)> {
    let paths = fs::read_dir("tests/check/cases").unwrap().map(|entry| entry.unwrap().path());
    paths
        .map(|path| (path.file_name().unwrap().to_str().unwrap().to_owned(), fs::read_to_string(path).unwrap()))
        .collect()
}

fn marked(name: &str, text: &str) -> BTreeSet<String> {
    let marks =
        text.lines().zip(1..).flat_map(|(line, number)| line.split(" # ").skip(1).map(move |mark| (number, mark)));
    marks.map(|(number, mark)| format!("{name}:{number} {mark}")).collect()
}

#[test]
fn each_case_gets_just_its_findings_and_each_has_a_hint() {
    let mut differences = Vec::new();
    for (name, text) in cases() {
        let findings = check(&[(&name, &text)]);
        let (expected, found) = (marked(&name, &text), BTreeSet::from_iter(listed(&findings)));
        differences.extend(expected.difference(&found).map(|line| format!("missing {line}")));
        differences.extend(found.difference(&expected).map(|line| format!("unexpected {line}")));
        differences
            .extend(findings.iter().filter(|found| found.hint().is_none()).map(|found| format!("no hint: {found:?}")));
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

#[test]
fn the_manual_lists_just_the_codes_of_the_cases() {
    let manual = fs::read_to_string("docs/diagnostics.md").unwrap();
    let table = &manual[manual.find("## Validation").unwrap()..manual.find("### Workloads and traits").unwrap()];
    let cells = table.lines().filter_map(|line| line.strip_prefix("| `")?.split(" | ").next());
    let documented: BTreeSet<_> =
        cells.flat_map(|cell| cell.split(", ")).map(|code| code.trim_matches('`').to_owned()).collect();
    let marks = cases().into_iter().flat_map(|(name, text)| marked(&name, &text));
    let tested: BTreeSet<_> = marks.map(|mark| mark.rsplit(' ').next().unwrap().to_owned()).collect();
    assert_eq!(documented, tested);
}

#[test]
fn a_duplicate_key_has_both_places() {
    let findings = check(&[("a.yaml", &format!("{V1_3}node_types:\n  A: {{}}\n  A: {{derived_from: Root}}"))]);
    let places = findings.places(findings.iter().next().unwrap());
    assert_eq!(places.map(|(place, _)| place.line).collect::<Vec<_>>(), [4, 3]);
}

#[test]
fn a_missing_import_is_one_error() {
    let text = format!(
        "{V1_3}imports: [gone.yaml]\ntopology_template: {{node_templates: {{a: {{type: A}}, b: {{type: B}}}}}}"
    );
    assert_eq!(listed(&check(&[("a.yaml", &text)])), ["a.yaml:2 error missing-import"]);
}

#[test]
fn a_fault_in_a_library_is_reported_once_and_its_users_are_still_checked() {
    let library = format!("{V1_3}node_types:\n  A: {{derived_from: Gone}}\n  B: {{}}");
    let user = format!(
        "{V1_3}imports: [lib.yaml]\ntopology_template:\n  node_templates:\n    a: {{type: A, properties: {{x: 1}}}}\n    b: {{type: B, properties: {{x: 1}}}}"
    );
    let findings = check(&[("a.yaml", &user), ("lib.yaml", &library)]);
    assert_eq!(listed(&findings), ["a.yaml:6 error unknown-property", "lib.yaml:3 error unknown-type"]);
}

#[test]
fn queries_say_nothing_of_what_only_check_finds() {
    let text =
        format!("{V1_3}topology_template: {{node_templates: {{a: {{type: DBMS, properties: {{port: x, no: 1}}}}}}}}");
    let mut catalog = toscalog::Catalog::builder().text("a.yaml", &text).load().unwrap();
    assert!(catalog.findings().is_empty());
    assert_eq!(catalog.query("node(S, N, T)?").unwrap().len(), 1);
    assert_eq!(listed(&check(&[("a.yaml", &text)])).len(), 2);
}

#[test]
fn a_recursive_type_with_two_schemas_is_checked_once_at_each_level() {
    let tree = "{derived_from: list, entry_schema: {type: Tree, entry_schema: Tree}}";
    let value = format!("{}leaf{}", "[".repeat(90), "]".repeat(90));
    let text = format!(
        "{V1_3}data_types: {{Tree: {tree}}}\ntopology_template: {{inputs: {{a: {{type: Tree, default: {value}}}}}}}"
    );
    assert_eq!(listed(&check(&[("a.yaml", &text)])), ["a.yaml:3 error wrong-value-type"]);
}

/// The budget counts derived rows, so this fails if any rule pairs every node with every other.
#[test]
fn the_work_is_linear_in_the_number_of_nodes() {
    const NODES: u64 = 1_000;
    let mut text = format!("{V1_3}topology_template:\n  node_templates:\n    m: {{type: Compute}}\n");
    text += "    n0: {type: DBMS, requirements: [host: m]}\n";
    for n in 1..NODES {
        let before = n - 1;
        let values = format!("properties: {{port: {{get_property: [n{before}, port]}}}}");
        text += &format!("    n{n}: {{type: DBMS, {values}, requirements: [host: m, dependency: n{before}]}}\n");
    }
    text += "  workflows:\n    all:\n      steps:\n";
    for n in 0..NODES {
        text += &format!(
            "        s{n}: {{target: n{n}, activities: [call_operation: Standard.start], on_success: [s{}]}}\n",
            n + 1
        );
    }
    let budget = toscalog::Budget { tuples: 300 * NODES, ..Default::default() };
    let findings = toscalog::Catalog::builder().text("a.yaml", &text).budget(budget).check().unwrap();
    assert_eq!(listed(&findings), [format!("a.yaml:{} error unknown-step", 2 * NODES + 7)]);
}
