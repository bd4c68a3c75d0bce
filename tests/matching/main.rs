//! Matching services to node types, through the library.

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

/// A catalog of the named texts, none of which may be broken.
fn load(files: &[(impl AsRef<str>, impl AsRef<str>)]) -> Catalog {
    let builder =
        files.iter().fold(Catalog::builder(), |builder, (name, text)| builder.text(name.as_ref(), text.as_ref()));
    let catalog = builder.load().unwrap();
    assert!(catalog.findings().is_empty(), "{}", catalog.findings());
    catalog
}

/// Each answer, with spaces between its values.
fn rows(catalog: &mut Catalog, query: &str) -> Vec<String> {
    let answers = catalog.query(query).unwrap();
    answers.rows().map(|row| row.iter().map(ToString::to_string).collect::<Vec<_>>().join(" ")).collect()
}

/// A TOSCA file with these sections.
fn tosca(sections: &str) -> String {
    format!("tosca_definitions_version: tosca_simple_yaml_1_3\n{sections}\n")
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
