//! Filters and substitution, through the library.

mod candidates;
#[path = "../common/mod.rs"]
mod common;
mod corpus;
mod filters;

use toscalog::Catalog;

use self::common::{V1_3, V2, joined, texts};

fn load(files: &[(&str, &str)]) -> Catalog {
    let catalog = texts(files.iter().copied()).load().unwrap();
    assert!(catalog.findings().iter().all(|found| found.code() == "unknown-key"), "{}", catalog.findings());
    catalog
}

/// Each answer, with ` | ` between its values.
fn rows(catalog: &mut Catalog, query: &str) -> Vec<String> {
    joined(catalog, query, " | ")
}
