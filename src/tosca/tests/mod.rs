//! Loads small inputs through the loader's one entry point, and reads the facts back as text.

mod archives;
mod broken;
mod corpus;
mod corpus_formats;
mod folders;
mod formats;
mod names;
mod neighbours;
#[cfg(feature = "remote")]
mod remote;
mod schema;
mod topologies;
mod types;
mod version_2;
mod xml;

use std::path::Path;
use std::sync::Arc;

use super::{ImportOptions, Input, Loaded, Watcher, load};
use crate::datalog::{Facts, Value};
use crate::source::{SourceFile, Sources};

const HEADER: &str = "tosca_definitions_version: tosca_simple_yaml_1_3\n";

struct Outcome {
    loaded: Loaded,
    sources: Sources,
}

fn run(inputs: &[Input], options: &ImportOptions) -> Outcome {
    let mut sources = Sources::default();
    Outcome { loaded: load(inputs, options, |_| None, &Watcher::default().start(), &mut sources), sources }
}

/// Loads named texts as they stand.
fn raw(texts: &[(&str, &str)]) -> Outcome {
    let inputs: Vec<_> = texts.iter().map(|&(name, text)| Input::Text(Arc::new(SourceFile::new(name, text)))).collect();
    run(&inputs, &ImportOptions::default())
}

/// Loads named texts, each after a line that declares version 1.3.
fn files(texts: &[(&str, &str)]) -> Outcome {
    let bodies: Vec<_> = texts.iter().map(|(_, body)| format!("{HEADER}{body}")).collect();
    raw(&texts.iter().zip(&bodies).map(|(&(name, _), body)| (name, body.as_str())).collect::<Vec<_>>())
}

/// Loads `shop.yaml`, about which there must be nothing to report.
#[track_caller]
fn shop(body: &str) -> Outcome {
    files(&[("shop.yaml", body)]).clean()
}

fn paths(paths: &[&Path], options: &ImportOptions) -> Outcome {
    run(&paths.iter().map(|&path| Input::Path(path.to_owned())).collect::<Vec<_>>(), options)
}

impl Outcome {
    /// The distinct rows of `predicate` that come from the built-in types, or else from the files, in sorted order.
    fn rows_from(&self, built_in: bool, predicate: &str) -> Vec<String> {
        let facts = self.loaded.facts.iter().flat_map(Facts::iter).filter(|&(name, _, span)| {
            name == predicate && (self.sources.get(span.file()).name() == "<built-in>") == built_in
        });
        let cell = |value: &Value| if value.as_text() == Some("") { "-".to_owned() } else { value.to_string() };
        let mut rows: Vec<_> = facts.map(|(_, row, _)| row.iter().map(cell).collect::<Vec<_>>().join(" ")).collect();
        rows.sort();
        rows.dedup();
        rows
    }

    /// The files' rows of `predicate`, with spaces between the columns and `-` for empty text.
    fn rows(&self, predicate: &str) -> Vec<String> {
        self.rows_from(false, predicate)
    }

    /// Each diagnostic as `file:line code`.
    fn findings(&self) -> Vec<String> {
        let place = |span| {
            let location = self.sources.locate(span);
            format!("{}:{} ", location.file.rsplit('/').next().unwrap(), location.line)
        };
        self.loaded.diagnostics.iter().map(|found| found.span().map(place).unwrap_or_default() + found.code()).collect()
    }

    #[track_caller]
    fn clean(self) -> Self {
        assert_eq!((&self.loaded.diagnostics, self.loaded.left_out), (&Vec::new(), 0));
        self
    }
}
