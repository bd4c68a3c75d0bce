//! `toscalog rules export` and `--rules-dir`.

use toscalog::SHIPPED_RULES;

use crate::{CATALOG, Folder};

fn exported() -> Folder {
    let folder = Folder::empty();
    folder.run(&["rules", "export", "mine"]).says(0, &["--rules-dir mine"]);
    folder
}

#[test]
fn the_export_holds_every_file_of_the_rules_folder() {
    let folder = exported();
    assert_eq!(folder.list("mine"), folder.list(concat!(env!("CARGO_MANIFEST_DIR"), "/rules")));
    for (name, text) in SHIPPED_RULES {
        assert_eq!(folder.read(&format!("mine/{name}")), *text);
    }
}

#[test]
fn an_edited_rule_changes_the_answer() {
    let folder = exported();
    let query = r#"best_match("vendor-mysql", "shop.nodes.Database", L)?"#;
    let ask = || folder.run(&["query", query, CATALOG, "--rules-dir", "mine", "--format", "tsv"]).clean();
    assert_eq!(ask(), "flexible\n");
    // Names that differ in case are no longer equivalent.
    folder.write("mine/names.dl", &folder.read("mine/names.dl").replace("lower(", "trim("));
    assert_eq!(ask(), "");
}

#[test]
fn an_edited_file_is_replaced_only_by_force() {
    let folder = exported();
    folder.run(&["rules", "export", "mine"]).says(0, &["wrote"]);
    folder.write("mine/plans.dl", "// mine");
    folder.run(&["rules", "export", "mine"]).says(2, &["plans.dl", "--force"]);
    assert_eq!(folder.read("mine/plans.dl"), "// mine");
    folder.run(&["rules", "export", "mine", "--force"]).says(0, &["wrote"]);
    assert_eq!(folder.read("mine/plans.dl"), exported().read("mine/plans.dl"));
}

#[test]
fn a_rules_folder_that_is_missing_empty_or_broken_is_an_error() {
    let folder = exported();
    folder.write("mine/extra.dl", "\nbroken(");
    folder.write("empty/notes.txt", "");
    for (name, phrase) in [("absent", "cannot read `absent`"), ("empty", "no `.dl` files"), ("mine", "extra.dl:2:")] {
        folder.run(&["query", "service(S)?", "--rules-dir", name]).says(2, &[phrase]);
    }
}

#[test]
fn a_copy_that_lacks_later_predicates_and_kinds_of_file_still_answers() {
    let folder = Folder::with(&[("old/schema.dl", "/// One is loaded.\n.decl service(service: text)")]);
    let examples = |name| format!("{}/examples/{name}", env!("CARGO_MANIFEST_DIR"));
    let [network, placement, protocols] = ["network", "placement", "conformance"].map(examples);
    let query = ["query", r#"service("aws-network")"#, &network, &placement, &protocols, "--rules-dir", "old"];
    assert_eq!(folder.run(&query).clean(), "true\n");
}
