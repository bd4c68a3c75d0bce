//! Ways in for the targets of `.fuzz/`, to parts that no public function reaches without the cost of an engine.

use std::path::Path;
use std::sync::Arc;

use crate::diagnostic::Diagnostics;
use crate::document::{Document, Tree};
use crate::source::{SourceFile, Sources};
use crate::tosca::{self, ImportOptions, Input};

/// Lowers texts, each with its name, and perhaps a file, and returns what is wrong with them.
pub fn lower<'a>(texts: impl Iterator<Item = (&'a str, &'a str)>, file: Option<&Path>) -> Diagnostics {
    let texts = texts.map(|(name, text)| Input::Text(Arc::new(SourceFile::new(name, text))));
    let inputs: Vec<_> = texts.chain(file.map(|path| Input::Path(path.into()))).collect();
    let mut sources = Sources::default();
    let loaded =
        tosca::load(&inputs, &ImportOptions::default(), |_| None, &tosca::Watcher::default().start(), &mut sources);
    Diagnostics::new(loaded.diagnostics, &sources)
}

/// What is wrong with a YAML text. It panics unless the tree, once written, reads back as the same data.
pub fn rewrite_yaml(file: SourceFile) -> Diagnostics {
    let (mut sources, mut findings) = (Sources::default(), Vec::new());
    let id = sources.add(file);
    match Document::parse(id, sources.get(id).text(), &["description"], &mut findings) {
        Ok(document) => {
            let written = Tree::from(document.root()).to_yaml();
            let read = Document::glance(&written).map(|again| again.root().canonical());
            assert_eq!(read, Some(document.root().canonical()), "{written}");
        }
        Err(error) => findings.push(error),
    }
    Diagnostics::new(findings, &sources)
}
