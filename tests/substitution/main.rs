//! Filters and substitution, through the library.

mod candidates;
mod corpus;
mod filters;

use toscalog::Catalog;

const V1_3: &str = "tosca_definitions_version: tosca_simple_yaml_1_3\n";
const V2: &str = "tosca_definitions_version: tosca_2_0\n";

fn load(files: &[(&str, &str)]) -> Catalog {
    let catalog = files.iter().fold(Catalog::builder(), |builder, (name, text)| builder.text(name, text));
    let catalog = catalog.load().unwrap();
    assert!(catalog.findings().iter().all(|found| found.code() == "unknown-key"), "{}", catalog.findings());
    catalog
}

/// Each answer, with ` | ` between its values.
fn rows(catalog: &mut Catalog, query: &str) -> Vec<String> {
    let answers = catalog.query(query).unwrap();
    answers.rows().map(|row| row.iter().map(ToString::to_string).collect::<Vec<_>>().join(" | ")).collect()
}
