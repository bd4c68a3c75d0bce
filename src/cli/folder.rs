//! Writes a folder whole or not at all, and never over anything but an untouched earlier one.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::Outcome;
use super::files::{destination, nearest_folder, unwritable};
use super::scraps::Scrap;
use crate::diagnostic::Diagnostic;
use crate::emit::adapter::AdapterFile;
use crate::source::Sources;

/// The command that writes a folder, and the manifest in which it lists what it wrote, so that a later run can tell
/// that from the user's work.
#[derive(Clone, Copy)]
pub(super) struct Writer {
    command: &'static str,
    manifest: &'static str,
}

const ADAPTER: Writer = Writer { command: "adapt", manifest: ".toscalog-adapter" };
pub(super) const STAGES: Writer = Writer { command: "export", manifest: ".toscalog-stages" };

/// A folder that is complete, and not yet in its place. It lies in a temporary one, in or above that place.
pub(super) struct Draft {
    holder: Scrap,
    output: PathBuf,
    path: PathBuf,
    target: PathBuf,
}

/// A digest and a path for each thing in the folder, but for the manifest.
fn survey(folder: &Path, writer: Writer) -> io::Result<Vec<String>> {
    let mut lines = Vec::new();
    for entry in WalkDir::new(folder).min_depth(1).sort_by_file_name() {
        let entry = entry?;
        let path = entry.path().strip_prefix(folder).unwrap_or(entry.path());
        if path != Path::new(writer.manifest) {
            let digest = if entry.file_type().is_file() { digest(entry.path())? } else { 0 };
            lines.push(format!("{digest:016x} {}", path.to_string_lossy().escape_debug()));
        }
    }
    Ok(lines)
}

/// The length and the CRC-32, which are the same for every release and machine.
fn digest(path: &Path) -> io::Result<u64> {
    let (mut file, mut hasher) = (BufReader::new(File::open(path)?), crc32fast::Hasher::new());
    while let bytes @ [_, ..] = file.fill_buf()? {
        hasher.update(bytes);
        let length = bytes.len();
        file.consume(length);
    }
    Ok(path.metadata()?.len() << 32 | u64::from(hasher.finalize()))
}

fn refuse_others(folder: &Path, inputs: &Sources, writer: Writer) -> Outcome<()> {
    let Ok(real) = destination(folder).and_then(|target| target.canonicalize()) else { return Ok(()) };
    let refusal =
        |code, message: String| Err(Diagnostic::error(code, message).help("name a new or an empty folder").into());
    if inputs.iter().filter_map(|file| file.path()?.canonicalize().ok()).any(|input| input.starts_with(&real)) {
        return refusal("output-is-input", format!("`{}` holds an input, and is not overwritten", folder.display()));
    }
    if !real.is_dir() {
        return refusal("output-exists", format!("`{}` is a file, and is not overwritten", folder.display()));
    }
    let manifest = fs::read_to_string(real.join(writer.manifest)).unwrap_or_default();
    let written: BTreeSet<_> = manifest.lines().collect();
    // Without a manifest, the first thing found settles it.
    let other = match manifest.is_empty() {
        true => {
            fs::read_dir(&real).map(|mut all| all.find_map(|own| Some(own.ok()?.file_name().display().to_string())))
        }
        false => survey(&real, writer)
            .map(|all| all.iter().find(|line| !written.contains(&***line)).map(|line| line[17..].to_owned())),
    };
    match other.map_err(|cause| unwritable(folder, &cause))? {
        Some(name) => refusal(
            "output-exists",
            format!("`{}` holds `{name}`, which `{}` did not write as it is", folder.display(), writer.command),
        ),
        None => Ok(()),
    }
}

impl Draft {
    /// The folder of an adapter.
    pub fn new(folder: &Path, inputs: &Sources, files: &[AdapterFile]) -> Outcome<Self> {
        Self::filled(folder, inputs, ADAPTER, |path| {
            for file in files {
                let place = path.join(&file.path);
                fs::create_dir_all(place.parent().unwrap_or(path))?;
                match file.original() {
                    // This keeps a script executable.
                    Some(original) => drop(fs::copy(original, &place)?),
                    None => file.write(&mut File::create_new(&place)?)?,
                }
            }
            Ok(())
        })
    }

    /// A folder with the files that `fill` writes below the path that it is given.
    pub fn filled(
        folder: &Path,
        inputs: &Sources,
        writer: Writer,
        fill: impl FnOnce(&Path) -> io::Result<()>,
    ) -> Outcome<Self> {
        refuse_others(folder, inputs, writer)?;
        Self::fill(folder, writer, fill).map_err(|cause| unwritable(folder, &cause))
    }

    fn fill(folder: &Path, writer: Writer, fill: impl FnOnce(&Path) -> io::Result<()>) -> io::Result<Self> {
        let target = destination(folder)?;
        let (holder, ()) = Scrap::new(nearest_folder(&target), folder, |path| fs::create_dir(path))?;
        let path = holder.path().join("new");
        fill(&path)?;
        fs::write(path.join(writer.manifest), survey(&path, writer)?.join("\n") + "\n")?;
        Ok(Self { holder, output: folder.to_owned(), path, target })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Puts the folder in its place. If that fails, what was there is put back.
    pub fn commit(self) -> Outcome<()> {
        Scrap::settle(&[&self.holder], || {
            let mut done = Vec::new();
            let moved = self.moves().and_then(|moves| {
                moves.into_iter().try_for_each(|(from, to)| fs::rename(&from, &to).map(|()| done.push((to, from))))
            });
            moved.map_err(|cause| {
                done.iter().rev().for_each(|(from, to)| _ = fs::rename(from, to));
                unwritable(&self.output, &cause)
            })
        })
    }

    /// A folder that exists stays where it is, since it may be a mount point or somebody's current one.
    fn moves(&self) -> io::Result<Vec<(PathBuf, PathBuf)>> {
        if self.holder.path().parent() != Some(&self.target) {
            fs::create_dir_all(self.target.parent().unwrap_or(&self.target))?;
            return Ok(vec![(self.path.clone(), self.target.clone())]);
        }
        let mut moves = Vec::new();
        for (from, to) in [(&*self.target, self.holder.path()), (&self.path, &self.target)] {
            for entry in fs::read_dir(from)? {
                let name = entry?.file_name();
                moves.push((from.join(&name), to.join(name)));
            }
        }
        moves.retain(|(from, _)| from != self.holder.path());
        Ok(moves)
    }
}
