//! Writes a file whole or not at all, and never over an input.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use super::Outcome;
use crate::diagnostic::Diagnostic;
use crate::source::{SourceFile, Sources};

/// Writes `name` in `folder`, which is made if need be.
pub(super) fn write(
    folder: &Path,
    name: &str,
    fill: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
) -> Outcome<()> {
    let path = folder.join(name);
    let written = fs::create_dir_all(folder).and_then(|()| {
        // A file made by `create_new` gets the usual permissions, where a temporary one would be private.
        let draft = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        let mut out = BufWriter::with_capacity(1 << 16, draft.as_file());
        fill(&mut out)?;
        out.flush()?;
        drop(out);
        if let Ok(earlier) = path.metadata() {
            draft.as_file().set_permissions(earlier.permissions())?;
        }
        Ok(draft.persist(&path).map(drop)?)
    });
    written.map_err(|cause| {
        Diagnostic::error("unwritable-file", format!("cannot write `{}`: {cause}", path.display())).into()
    })
}

/// The sources, and some other files that were read.
pub(super) fn with_others<'s>(read: &'s mut Sources, others: &[PathBuf]) -> &'s Sources {
    others.iter().filter_map(|path| SourceFile::read_start(path, 0).ok()).for_each(|file| _ = read.add(file));
    read
}

/// Writes the file that `-o` names, unless it is among those that were `read`: the sources, and some others.
pub(super) fn write_output(
    output: &Path,
    (read, others): (&mut Sources, &[PathBuf]),
    fill: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
) -> Outcome<()> {
    refuse_input(with_others(read, others), output, "name another file with `-o`")?;
    let (folder, name) = (output.parent().unwrap_or(Path::new("")), output.file_name().unwrap_or_default());
    write(folder, &name.to_string_lossy(), fill)
}

/// Fails if `output` is one of the files or archives that were read.
pub(super) fn refuse_input(sources: &Sources, output: &Path, help: &str) -> Outcome<()> {
    let Ok(target) = output.canonicalize() else { return Ok(()) };
    // The name of an archive's member starts with the archive's path.
    let on_disk = |file: &SourceFile| {
        let archive = || Path::new(file.name()).ancestors().skip(1).find(|above| above.is_file());
        file.path().or_else(archive)?.canonicalize().ok()
    };
    if sources.iter().filter_map(on_disk).any(|input| input == target) {
        let message = format!("`{}` is an input, and is not overwritten", output.display());
        return Err(Diagnostic::error("output-is-input", message).help(help).into());
    }
    Ok(())
}
