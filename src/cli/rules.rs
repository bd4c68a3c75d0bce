//! `toscalog rules export`: writes the shipped rules out.

use std::io::Write;
use std::path::Path;

use super::Outcome;
use super::console::{Status, note};
use super::files::Draft;
use crate::catalog::SHIPPED_RULES;
use crate::diagnostic::Diagnostic;

pub(super) fn export(folder: &Path, force: bool) -> Outcome {
    let edited =
        |(name, text): &&(&str, &str)| std::fs::read(folder.join(name)).is_ok_and(|old| old != text.as_bytes());
    if !force && let Some((name, _)) = SHIPPED_RULES.iter().find(edited) {
        let message =
            format!("`{}` differs from the shipped file, so nothing was written", folder.join(name).display());
        return Err(Diagnostic::error("would-overwrite", message).help("name another folder, or add `--force`").into());
    }
    // Half of a library is of no use, so no file is in its place until all are written.
    let mut drafts = Vec::new();
    for (name, text) in SHIPPED_RULES {
        drafts.extend(Draft::new(&folder.join(name), |out| out.write_all(text.as_bytes()))?);
    }
    Draft::commit(&drafts)?;
    note(&format!("wrote {} files; `--rules-dir {}` uses them", SHIPPED_RULES.len(), folder.display()));
    Ok(Status::Done)
}
