//! Writes `docs/predicates.md` from the doc comments of the shipped rules, and fails if the page is another.

use std::fmt::Write;

use toscalog::{Catalog, SHIPPED_RULES};

use super::{Page, REWRITE};

/// The heading of each subject, the page that explains it, and its rule files. `schema.dl` has headings of its own.
const SUBJECTS: &[(&str, &str, &[&str])] = &[
    ("Inheritance", "tosca.md", &["types.dl", "operations.dl", "parameters.dl", "topology.dl"]),
    ("Matching", "matching.md", &["matching.dl", "mismatch.dl", "names.dl", "features.dl", "boundary.dl", "plans.dl"]),
    ("Checking", "check.md", &["validation.dl", "definitions.dl"]),
    ("Substitution", "substitution.md", &["substitution.dl", "filters.dl", "known_values.dl"]),
    ("Placement", "place.md", &["placement.dl", "demand.dl"]),
    ("Provisioning", "plan.md", &["provisioning.dl"]),
    ("Protocols", "conform.md", &["protocols.dl", "conformance.dl", "conforming_matches.dl"]),
    ("Export", "export.md", &["export.dl"]),
    ("Roles and stages", "roles.md", &["roles.dl", "stages.dl"]),
];

const OPENING: &str = "\
# Predicates

These are the public predicates of the shipped rules. `:help NAME` in the REPL prints the same text. A column without a
type holds text. A fact or a rule of yours [extends](language.md#the-library-and-your-rules) any of them.

Most questions need only `service`, `node`, `node_property`, `node_link`, `derives`, `type_property`, `best_match` and
`mismatch`.
";

fn rules(file: &str) -> &'static str {
    SHIPPED_RULES.iter().find(|(name, _)| *name == file).unwrap().1
}

fn declared(line: &str) -> Option<&str> {
    Some(line.strip_prefix(".decl ")?.split_once('(')?.0)
}

/// The opening comment of `schema.dl` has a paragraph for each convention, with its name in the margin.
fn conventions() -> String {
    let lines = rules("schema.dl").lines().map_while(|line| line.strip_prefix("//")).skip(2);
    let item = |line: &str| match line.split_once('.').filter(|_| !line.starts_with("  ")) {
        Some((name, text)) => format!("- **{}.** {}\n", name.trim(), text.trim()),
        None => format!("  {}\n", line.trim()),
    };
    lines.map(item).collect()
}

fn reference() -> String {
    let mut catalog = Catalog::builder().load().unwrap();
    let mut unlisted: Vec<_> = catalog.engine().predicates().collect();
    let mut entry = |line: &str| {
        let name = declared(line)?;
        let predicate = unlisted.swap_remove(unlisted.iter().position(|predicate| predicate.name() == name)?);
        let doc: String =
            predicate.doc().lines().map(|line| format!("  {line}").trim_end().to_owned() + "\n").collect();
        Some(format!("- `{}`\\\n{doc}", predicate.to_string().replace(": text", "")))
    };

    let mut page =
        format!("<!-- Written from rules/*.dl by `{REWRITE}=1 cargo test --test cli docs`. -->\n\n{OPENING}");
    for (heading, explained, files) in SUBJECTS {
        let links: Vec<_> = files.iter().map(|file| format!("[`{file}`](../rules/{file})")).collect();
        write!(page, "\n## {heading}\n\nFrom {}. See [{explained}]({explained}).\n\n", links.join(", ")).unwrap();
        page.extend(files.iter().flat_map(|file| rules(file).lines()).filter_map(&mut entry));
    }
    page += "\n## What the files say\n\nThe loader records these, which [`schema.dl`](../rules/schema.dl) declares. ";
    write!(page, "Nothing here is inherited or defaulted.\n\n{}", conventions()).unwrap();
    for section in rules("schema.dl").split("// ---- ").skip(1) {
        let (heading, rest) = section.split_once(" ----").unwrap();
        let remarks = rest.lines().filter_map(|line| line.strip_prefix("// "));
        let remark: String = remarks.map(|line| format!("{line}\n")).collect();
        write!(page, "\n### {heading}\n\n{remark}{}", if remark.is_empty() { "" } else { "\n" }).unwrap();
        page.extend(rest.lines().filter_map(&mut entry));
    }
    let unlisted: Vec<_> = unlisted.iter().map(|predicate| predicate.name()).collect();
    assert!(unlisted.is_empty(), "SUBJECTS lacks the rule files of {unlisted:?}");
    page
}

#[test]
fn the_reference_is_what_the_rule_files_say() {
    let (page, text) = (Page::read("docs/predicates.md"), reference());
    assert!(page.rewrite(&text) || page.text == text, "docs/predicates.md is stale; run this test with {REWRITE}=1");
}
