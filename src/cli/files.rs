//! Writes a file whole or not at all, and never over an input.
//!
//! A link is followed, and a replaced file keeps its mode. A pipe or a device cannot be replaced, and is written to.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use super::Outcome;
use super::console::Failure;
use super::scraps::Scrap;
use super::screen::Screened;
use crate::diagnostic::Diagnostic;
use crate::emit::paths::whereabouts;
use crate::source::{SourceFile, Sources};

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

pub(super) type Out = BufWriter<Box<dyn Write>>;

/// A file that is complete, and not yet in its place.
pub(super) struct Draft {
    scrap: Scrap,
    output: PathBuf,
    target: PathBuf,
}

pub(super) fn unwritable(path: &Path, cause: &io::Error) -> Failure {
    match cause.kind() {
        ErrorKind::BrokenPipe => Failure::ClosedPipe,
        _ => Diagnostic::error("unwritable-file", format!("cannot write `{}`: {cause}", path.display())).into(),
    }
}

/// The absolute path to which `output` leads, whether or not anything is there yet. It stops at a link that stands
/// for an open stream, since the file behind that is not ours to replace.
pub(super) fn destination(output: &Path) -> io::Result<PathBuf> {
    follow(output, &mut 0)
}

fn follow(path: &Path, links: &mut usize) -> io::Result<PathBuf> {
    let path = match path.parent().zip(path.file_name()) {
        Some((folder, name)) => follow(folder, links)?.join(name),
        None => whereabouts(path),
    };
    match path.read_link() {
        Ok(_) if *links == MAX_LINKS => Err(io::Error::other("its symbolic links go round in a loop")),
        Ok(next) if descriptor(&path).is_none() => {
            *links += 1;
            follow(&path.with_file_name(next), links)
        }
        _ => Ok(path),
    }
}

/// The number of the open stream that `path` stands for, as `/dev/stdout` leads to.
fn descriptor(path: &Path) -> Option<u32> {
    path.file_name()?.to_str()?.parse().ok().filter(|_| path.parent() == Some(&whereabouts(Path::new("/dev/fd"))))
}

fn pour(out: impl Write + 'static, fill: impl FnOnce(&mut Out) -> io::Result<()>) -> io::Result<()> {
    let mut out: Out = BufWriter::with_capacity(1 << 16, Box::new(out));
    fill(&mut out).and_then(|()| out.flush())
}

impl Draft {
    /// There is none for a pipe or a device, which gets its bytes at once.
    pub fn new(output: &Path, fill: impl FnOnce(&mut Out) -> io::Result<()>) -> Outcome<Option<Self>> {
        Self::fill(output, fill).map_err(|cause| unwritable(output, &cause))
    }

    fn fill(output: &Path, fill: impl FnOnce(&mut Out) -> io::Result<()>) -> io::Result<Option<Self>> {
        if output.to_string_lossy().ends_with(std::path::is_separator) {
            return Err(ErrorKind::IsADirectory.into());
        }
        let target = destination(output)?;
        // Opened anew, a file would have a position of its own, and what is printed next would be written over this.
        if descriptor(&target) == Some(1) {
            return pour(Screened::new(io::stdout()), fill).map(|()| None);
        }
        // This changes nothing, and fails for a file that is protected.
        let earlier = match File::options().append(true).open(&target) {
            Ok(file) if file.metadata()?.is_file() && descriptor(&target).is_none() => Some(file.metadata()?),
            Ok(stream) => return pour(Screened::new(stream), fill).map(|()| None),
            Err(cause) if cause.kind() == ErrorKind::NotFound => None,
            Err(cause) => return Err(cause),
        };
        // A file made by `create_new` gets the usual permissions, where a temporary one would be private.
        let (scrap, file) = Scrap::new(nearest_folder(&target), output, |path| File::create_new(path))?;
        if let Some(earlier) = earlier {
            #[cfg(unix)]
            keep_owner(&file, &earlier);
            file.set_permissions(earlier.permissions())?;
        }
        pour(file, fill).map(|()| Some(Self { scrap, output: output.to_owned(), target }))
    }

    /// Puts files in their places, and makes the folders that they need.
    pub fn commit(drafts: &[Draft]) -> Outcome<()> {
        let place = |Draft { scrap, output, target }: &Draft| {
            let moved = target.parent().map_or(Ok(()), fs::create_dir_all);
            moved.and_then(|()| fs::rename(scrap.path(), target)).map_err(|cause| unwritable(output, &cause))
        };
        let scraps: Vec<_> = drafts.iter().map(|draft| &draft.scrap).collect();
        Scrap::settle(&scraps, || drafts.iter().try_for_each(place))
    }
}

/// The first folder that exists, at or above a [`destination`].
pub(super) fn nearest_folder(target: &Path) -> &Path {
    target.ancestors().find(|above| above.is_dir()).unwrap_or(target)
}

/// As far as it is allowed: only root can give a file away, and others only to a group of their own.
#[cfg(unix)]
fn keep_owner(file: &File, earlier: &fs::Metadata) {
    use std::os::unix::fs::{MetadataExt, fchown};

    _ = fchown(file, None, Some(earlier.gid()));
    _ = fchown(file, Some(earlier.uid()), None);
}

/// Writes one file.
pub(super) fn write(output: &Path, fill: impl FnOnce(&mut Out) -> io::Result<()>) -> Outcome<()> {
    Draft::commit(Draft::new(output, fill)?.as_slice())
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
    fill: impl FnOnce(&mut Out) -> io::Result<()>,
) -> Outcome<()> {
    refuse_input(with_others(read, others), output, "name another file with `-o`")?;
    write(output, fill)
}

/// Fails if `output` is one of the files or archives that were read.
pub(super) fn refuse_input(sources: &Sources, output: &Path, help: &str) -> Outcome<()> {
    let target = destination(output).and_then(|target| target.canonicalize());
    let Some(target) = target.ok().filter(|target| target.is_file()) else { return Ok(()) };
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
