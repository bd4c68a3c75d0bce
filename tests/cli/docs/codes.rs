//! `docs/diagnostics.md` has a row for each code that the source or the rules can give, and for no other.

use std::collections::BTreeSet;

use regex::Regex;
use walkdir::WalkDir;

use super::{Page, assert_no_faults, root};

/// Codes reach a diagnostic by many routes, so every text with hyphens is taken for one, except for these.
const NO_CODES: &[&str] = &[
    "attach-to",
    "external-schema",
    "json-merge-patch",
    "k8s-objects",
    "set-last-applied",
    "tosca-normative-types",
    "utf-8",
];

/// The product's source and rules, without comments and tests.
fn product() -> String {
    let entries = ["src", "rules"].into_iter().flat_map(|folder| {
        let walk = WalkDir::new(root().join(folder)).into_iter();
        walk.filter_entry(|entry| entry.path().file_stem().is_some_and(|stem| stem != "tests"))
    });
    let paths = entries.map(|entry| entry.unwrap().into_path());
    let paths = paths.filter(|path| path.extension().is_some_and(|extension| extension == "rs" || extension == "dl"));
    let code = |page: Page| {
        let lines = page.text.lines().take_while(|line| *line != "mod tests {");
        lines.filter(|line| !line.trim_start().starts_with("//")).collect::<String>()
    };
    paths.map(Page::read).map(code).collect()
}

fn found<'a>(pattern: &str, text: &'a str) -> Vec<&'a str> {
    Regex::new(pattern).unwrap().captures_iter(text).map(|found| found.extract::<1>().1[0]).collect()
}

#[test]
fn every_code_has_one_row() {
    let (product, page) = (product(), Page::read("docs/diagnostics.md").prose());
    let mut codes = BTreeSet::from_iter(found(r#""([a-z][a-z0-9]*(?:-[a-z0-9]+)+)""#, &product));
    codes.retain(|code| !NO_CODES.contains(code));
    codes.extend(found(r#"\b(?:error|warning)\(\s*"([a-z]+)""#, &product));

    let tables = page.split("\n\n").filter(|table| table.starts_with("| code |"));
    let cells = tables.flat_map(|table| found(r"(?m)^\| ([^|]+)", table));
    let (mut listed, mut faults) = (BTreeSet::new(), Vec::new());
    for code in cells.flat_map(|cell| found("`([^`]+)`", cell)) {
        faults.extend((!listed.insert(code)).then(|| format!("`{code}` has two rows")));
    }
    faults.extend(codes.difference(&listed).map(|code| format!("`{code}` needs a row, or a place in NO_CODES")));
    let gone = listed.iter().filter(|code| !product.contains(&format!("\"{code}\"")));
    faults.extend(gone.map(|code| format!("`{code}` has a row, but nothing gives it")));
    assert_no_faults(&faults);
}
