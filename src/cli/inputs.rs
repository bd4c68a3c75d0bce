//! `--input NAME=VALUE` and `--inputs FILE`: the values of a template's inputs.

use std::path::PathBuf;

use indexmap::IndexMap;

use super::Outcome;
use crate::catalog::read;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::document::{Document, Tree};
use crate::source::{SourceFile, Sources};

#[derive(clap::Args)]
pub(super) struct InputValues {
    /// Give an input of the template a value; a list or a map is written as in YAML, with brackets
    #[arg(long, value_name = "NAME=VALUE", value_parser = pair)]
    input: Vec<(String, String)>,
    /// Read such values from a YAML or JSON map; --input overrides them
    #[arg(long, value_name = "FILE")]
    pub inputs: Vec<PathBuf>,
}

/// Splits an argument at its first `=`.
pub(super) fn pair(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').filter(|(name, _)| !name.is_empty()).ok_or("expected NAME=VALUE")?;
    Ok((name.to_owned(), value.to_owned()))
}

/// Only brackets and quotes are read as YAML, so `a: b` and `a #b` stay text. A bare word is a [`Tree::Plain`], which
/// the caller may take for text if the input is declared so.
fn value(name: &str, text: &str) -> Outcome<Tree> {
    if text.starts_with(['[', '{', '"', '\'']) {
        let error = || {
            Diagnostic::error("usage", format!("the value of `{name}` is not valid YAML")).help("put text in quotes")
        };
        return Ok(Document::glance(text).ok_or_else(error)?.root().into());
    }
    let is_bare = Document::glance(text).is_some_and(|read| read.root().is_plain() && read.root().text() == Some(text));
    Ok(if is_bare { Tree::Plain(text.to_owned()) } else { text.into() })
}

/// Stands in for the one file of some sources. A message then shows a place in it, but no password beside that.
fn masked(file: &SourceFile) -> Sources {
    let mask = |byte: u8| if byte.is_ascii_whitespace() { char::from(byte) } else { '*' };
    let mut sources = Sources::default();
    sources.add(SourceFile::new(file.name(), file.text().bytes().map(mask).collect::<String>()));
    sources
}

impl InputValues {
    /// Each name once, with the last value that was given for it.
    pub fn read(&self) -> Outcome<Vec<(String, Tree)>> {
        let mut values = IndexMap::new();
        for path in &self.inputs {
            let mut sources = Sources::default();
            let id = sources.add(read(path)?);
            let source = sources.get(id);
            let mut errors = Vec::from_iter(Diagnostic::malformed_text(id, source));
            match Document::parse(id, source.text(), &[], &mut errors) {
                Ok(document) if document.root().is_map() || document.root().is_null() => {
                    let entries = document.root().entries();
                    values.extend(
                        entries.map(|(name, value)| (name.spelling().unwrap_or_default().to_owned(), value.into())),
                    );
                }
                Ok(document) => {
                    let error =
                        Diagnostic::error("wrong-shape", "expected the values of inputs").at(document.root().span());
                    errors.push(error.help("write a line `name: value` for each"));
                }
                Err(error) => errors.push(error),
            }
            if errors.iter().any(|found| found.is_error()) {
                return Err(Diagnostics::new(errors, &masked(source)).into());
            }
        }
        for (name, text) in &self.input {
            values.insert(name.clone(), value(name, text)?);
        }
        Ok(values.into_iter().collect())
    }
}
