//! The files that `:output` and `:save` write. One that was there before, or that has changed since, is replaced only
//! on request, and an input never.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use hashbrown::HashMap;

use crate::cli::Outcome;
use crate::cli::console::Interruptible;
use crate::cli::files::{self, destination, unwritable};
use crate::cli::scraps::Scrap;
use crate::diagnostic::Diagnostic;
use crate::source::Sources;

type Stamp = (u64, SystemTime);

fn stamp(path: &Path) -> Option<(PathBuf, Stamp)> {
    let target = destination(path).ok()?;
    let metadata = target.metadata().ok()?;
    Some((target, (metadata.len(), metadata.modified().ok()?)))
}

/// Each file that one command has written, as it was left.
pub(super) struct Written {
    command: &'static str,
    stamps: HashMap<PathBuf, Stamp>,
}

impl Written {
    pub fn by(command: &'static str) -> Self {
        Self { command, stamps: HashMap::new() }
    }

    /// Fails if writing `path` would lose something that the user has not given up.
    pub fn check(&self, path: &Path, force: bool, sources: &Sources) -> Outcome<()> {
        files::refuse_input(sources, path, "name another file")?;
        if path.file_name().is_none() || path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
            return Err(unwritable(path, &io::Error::other("it is not a plain file")));
        }
        match stamp(path) {
            Some((key, now)) if !force && self.stamps.get(&key) != Some(&now) => {
                let state =
                    if self.stamps.contains_key(&key) { "has been changed by something else" } else { "exists" };
                let error = Diagnostic::error("output-exists", format!("`{}` {state}", path.display()));
                Err(error.help(format!("`{} --force {}` replaces it", self.command, path.display())).into())
            }
            _ => Ok(()),
        }
    }

    pub fn replace(&mut self, path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Outcome<()> {
        files::write(path, |out| fill(&mut Interruptible(out)))?;
        self.stamps.extend(stamp(path));
        Ok(())
    }

    /// Adds all that `fill` writes, or none of it.
    pub fn append(&mut self, path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Outcome<()> {
        let appended = destination(path)
            .and_then(|target| File::options().append(true).create(true).open(target))
            .and_then(|file| {
                let (length, mut out) = (file.metadata()?.len(), BufWriter::new(Interruptible(&file)));
                Scrap::settle(&[], || {
                    let outcome = fill(&mut out).and_then(|()| out.flush());
                    drop(out);
                    outcome.or_else(|cause| file.set_len(length).and(Err(cause)))
                })
            });
        self.stamps.extend(stamp(path));
        appended.map_err(|cause| unwritable(path, &cause))
    }
}
