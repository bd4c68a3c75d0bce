//! The rule library: compiled in as text, or read from a user's copy.

use std::path::Path;

use super::{is_rule_file, read, unreadable};
use crate::diagnostic::Diagnostics;
use crate::source::SourceFile;

macro_rules! shipped {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../../rules/", $name)))),*] };
}

/// The name and the text of each file of the shipped rule library.
pub const SHIPPED_RULES: &[(&str, &str)] = shipped![
    "schema.dl",
    "types.dl",
    "names.dl",
    "operations.dl",
    "parameters.dl",
    "topology.dl",
    "features.dl",
    "boundary.dl",
    "matching.dl",
    "plans.dl",
    "serving.dl",
    "mismatch.dl",
    "nearness.dl",
    "synonyms.dl",
    "adaptation.dl",
    "known_values.dl",
    "filters.dl",
    "substitution.dl",
    "resolution.dl",
    "demand.dl",
    "placement.dl",
    "provisioning.dl",
    "protocols.dl",
    "conformance.dl",
    "conforming_matches.dl",
    "export.dl",
    "definitions.dl",
    "validation.dl",
    "valid_types.dl",
    "valid_templates.dl",
    "valid_requirements.dl",
    "valid_calls.dl",
    "valid_workflows.dl",
    "valid_filters.dl",
    "valid_cycles.dl",
    "valid_export.dl",
    "valid_protocols.dl",
    "valid_mapped_requirements.dl",
    "valid_mapped_values.dl",
    "valid_substitution.dl"
];

pub(super) fn shipped() -> Vec<SourceFile> {
    SHIPPED_RULES.iter().map(|(name, text)| SourceFile::new(format!("<rules>/{name}"), *text)).collect()
}

pub(super) fn in_folder(folder: &Path) -> Result<Vec<SourceFile>, Diagnostics> {
    let paths = folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<_> = paths.map_err(|cause| unreadable(folder, &cause))?;
    paths.retain(|path| is_rule_file(path));
    paths.sort();
    if paths.is_empty() {
        return Err(unreadable(folder, &"it has no `.dl` files; `toscalog rules export` writes them"));
    }
    paths.iter().map(|path| read(path)).collect()
}
