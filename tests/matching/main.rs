//! Matching services to node types, through the library.

#[path = "../common/mod.rs"]
mod common;
mod corpus;
mod examples;
mod extensions;
mod features;
mod levels;
mod library;
mod mismatch;
mod names;
mod plans;
mod random;
mod scale;

use toscalog::Catalog;

use self::common::{V1_3, rows, texts};

/// A catalog of the named texts, none of which may be broken.
fn load(files: &[(impl AsRef<str>, impl AsRef<str>)]) -> Catalog {
    let catalog = texts(files.iter().map(|(name, text)| (name, text))).load().unwrap();
    assert!(catalog.findings().is_empty(), "{}", catalog.findings());
    catalog
}

/// A TOSCA file with these sections.
fn tosca(sections: &str) -> String {
    format!("{V1_3}{sections}\n")
}

/// Checks the best level, or `none`, at which each topology matches the node type `N` of `types`. A topology is the
/// inside of a YAML flow map.
#[track_caller]
fn assert_levels(types: &str, rules: &str, cases: &[(&str, &str)]) {
    let mut files = vec![("types.yaml".to_owned(), tosca(types)), ("rules.dl".to_owned(), rules.to_owned())];
    for (index, (_, topology)) in cases.iter().enumerate() {
        files.push((format!("s{index}.yaml"), tosca(&format!("topology_template: {{ {topology} }}"))));
    }
    let found = rows(&mut load(&files), r#"service(S), Levels = set { L : best_match(S, "N", L) }?"#);
    for (index, (level, topology)) in cases.iter().enumerate() {
        let found = found.iter().find_map(|row| row.strip_prefix(&format!("s{index} ")));
        assert_eq!(found, Some(&*format!("{{{}}}", level.replace("none", ""))), "{topology}");
    }
}
