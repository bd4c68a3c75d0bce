//! Matching services to node types, through the library.

mod random;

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
