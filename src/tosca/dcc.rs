//! The `dcc` profile of workloads and traits. It is read only for the files that ask for it.

use hashbrown::HashSet;

use super::files::File;
use super::unit::Import;
use crate::diagnostic::Diagnostic;
use crate::document::{Node, Shape};
use crate::source::{SourceFile, Span};

/// How the names of the profile's types start.
const PREFIX: &str = "dcc.";

/// The code of the warning for a form that the profile's paper writes and TOSCA does not have.
pub(super) const PAPER_FORM: &str = "nonstandard-form";

/// The data type of a single value that is exported as text.
pub(super) const TEXT: &str = "dcc.datatypes.text";

/// A number is exported as it is spelt, but `True` is a boolean, whose text is `true`.
pub(super) fn keeps_spelling(node: Node<'_>) -> Result<(), Diagnostic> {
    match (node.shape(), node.spelling()) {
        (Shape::Bool(flag), Some(spelt)) if spelt != flag.to_string() => {
            let message = format!("`{spelt}` is a boolean, and is exported as `{flag}`");
            Err(Diagnostic::warning("wrong-value-type", message).help(format!("write `'{spelt}'` or `{flag}`")))
        }
        _ => Ok(()),
    }
}

pub(super) fn source() -> SourceFile {
    SourceFile::new("<dcc>", include_str!("libraries/dcc.yaml"))
}

/// Whether an import that no file answers means the profile.
pub(super) fn is_import(import: &Import) -> bool {
    import.repository.is_none() && import.file == "dcc"
}

/// Whether a text may name a workload or a trait of the profile.
pub(super) fn is_mentioned(text: &str) -> bool {
    text.contains(PREFIX) && ["dcc.workload.", "dcc.operational."].iter().any(|group| text.contains(group))
}

/// The files that name a workload or a trait which no file defines, each with the place of one such name.
pub(super) fn implicit_users<'f>(files: impl Iterator<Item = &'f File> + Clone) -> Vec<(usize, Span)> {
    let of_users = files.enumerate().filter(|(_, file)| file.unit.mentions_dcc && !file.is_shipped);
    let units = || of_users.clone().map(|(index, file)| (index, &file.unit));
    let defined: HashSet<_> =
        units().flat_map(|(_, unit)| unit.definitions.iter().map(|definition| unit.str(definition.name))).collect();
    let is_wanted = |name: &str| name.starts_with(PREFIX) && is_mentioned(name) && !defined.contains(name);
    units()
        .filter_map(|(index, unit)| {
            Some((index, unit.references.iter().find(|own| is_wanted(unit.str(own.name)))?.span))
        })
        .collect()
}

pub(super) fn paper_form(what: &str, span: Span, help: &str) -> Diagnostic {
    Diagnostic::warning(PAPER_FORM, format!("{what} is not TOSCA, and other tools will refuse it")).at(span).help(help)
}
