//! `:save`: writes what was typed as a rule file.

use std::path::{Path, PathBuf};

use super::written::Written;
use crate::catalog::is_rule_file;
use crate::cli::Outcome;
use crate::cli::args::Options;
use crate::cli::console::{diagnose, note};
use crate::datalog::Engine;
use crate::diagnostic::{Diagnostic, printable};
use crate::emit::paths::{relative, whereabouts};

/// The path with the links among its folders followed, as far as they exist. The file itself may be a link, since what
/// it includes is found from its name.
fn located(path: &Path) -> PathBuf {
    whereabouts(path.parent().unwrap_or(path)).join(path.file_name().unwrap_or_default())
}

pub(super) struct Saver<'a> {
    pub engine: &'a Engine,
    /// All that was named for loading.
    pub paths: &'a [PathBuf],
    pub options: &'a Options,
    pub written: &'a mut Written,
}

impl Saver<'_> {
    pub fn save(self, path: &Path, force: bool) -> Outcome<()> {
        let Self { engine, paths, options, written } = self;
        written.check(path, force, engine.sources())?;
        if !is_rule_file(path) {
            let error = Diagnostic::error("usage", format!("`{}` would not load as a rule file", path.display()));
            return Err(error.help("give it a name that ends in `.dl`").into());
        }
        let home = located(path);
        let (text, losses) = engine.transcript(&|included| relative(&home, &located(included)));
        let templates = paths.iter().filter(|path| !is_rule_file(path));
        let heading: String = templates
            .map(|path| format!("// Load this together with {}\n", printable(&path.to_string_lossy())))
            .collect();
        let gap = if heading.is_empty() { "" } else { "\n" };
        written.replace(path, |out| write!(out, "{heading}{gap}{text}"))?;
        note(&format!("saved `{}`", path.display()));
        diagnose(&losses);
        // In one file every declaration governs every statement, also those that were typed before it.
        options.catalog(&[path.to_owned()]).load().map(drop).map_err(|errors| {
            note("it needs mending before it loads again:");
            errors.into()
        })
    }
}
