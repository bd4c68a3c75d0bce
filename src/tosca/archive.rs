//! Reads the text members of a zip file into memory.
//!
//! Nothing is written to disk and no link is followed, so a member is never more than its own bytes. Images and other
//! artifacts are not unpacked, and may have any size.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufReader, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use zip::ZipArchive;

use super::imports::tidy;
use super::{csar, dialect};
use crate::diagnostic::Diagnostic;
use crate::source::SourceFile;

const MAX_MEMBERS: usize = 100_000;

/// The most that an archive's text members may unpack to, all together.
const MAX_UNPACKED_BYTES: u64 = 128 << 20;

/// The definitions, schemas and manifests of a zip file.
pub(super) struct Archive {
    pub path: PathBuf,
    /// The same for every route to the archive.
    pub key: PathBuf,
    /// The folder at which the CSAR starts. People often zip a CSAR's folder in place of what it holds.
    pub root: PathBuf,
    /// By their paths inside the archive. Each is named as if the archive were a folder.
    pub members: BTreeMap<PathBuf, Arc<SourceFile>>,
}

pub(super) fn is_archive(path: &Path) -> bool {
    dialect::has_extension(path, &["csar", "zip"])
}

/// `path` without `.` and `..`, unless it is absolute or climbs above where it starts.
pub(super) fn confined(path: &Path) -> Option<PathBuf> {
    Some(tidy(path)).filter(|path| path.components().all(|part| matches!(part, Component::Normal(_))))
}

fn is_text(member: &Path) -> bool {
    let is_hidden = member.iter().any(|part| part == "__MACOSX" || part.as_encoded_bytes().starts_with(b"."));
    let is_known = dialect::has_tosca_extension(member) || dialect::has_extension(member, &["xsd"]);
    !is_hidden && (is_known || csar::is_manifest(member))
}

impl Archive {
    /// With `needs_manifest`, a file that is not a zip file with a `TOSCA.meta` gives nothing, and no error.
    pub fn open(path: &Path, needs_manifest: bool) -> Result<Option<Self>, Diagnostic> {
        let shown = path.display();
        let bad = |cause: &dyn std::fmt::Display| {
            let error = Diagnostic::error("bad-archive", format!("cannot read the archive `{shown}`: {cause}"));
            error.help("a CSAR is a zip file whose members are stored or deflated, without a password")
        };
        let too_large = |what: String| {
            let error = Diagnostic::error("too-large", format!("the archive `{shown}` {what}"));
            error.help("if you trust it, unpack it and name the folder")
        };
        let file = File::open(path).map_err(|cause| Diagnostic::unreadable(path, &cause))?;
        let mut zip = match ZipArchive::new(BufReader::new(file)) {
            Ok(zip) => zip,
            Err(_) if needs_manifest => return Ok(None),
            Err(cause) => return Err(bad(&cause)),
        };
        // Tools on Windows write backslashes.
        let names = zip.file_names().map(|name| PathBuf::from(name.unwrap_or_default().replace('\\', "/")));
        let names: Vec<_> = names.collect();
        if needs_manifest && !names.iter().any(|name| csar::is_manifest(name)) {
            return Ok(None);
        }
        if names.len() > MAX_MEMBERS {
            return Err(too_large(format!("has more than {MAX_MEMBERS} members")));
        }
        let mut members = BTreeMap::new();
        let mut allowance = MAX_UNPACKED_BYTES;
        for (index, name) in names.iter().enumerate() {
            let Some(member) = confined(name.strip_prefix("/").unwrap_or(name)) else {
                let message = format!("the member `{}` of `{shown}` lies outside the archive", name.display());
                return Err(Diagnostic::error("outside-archive", message).help("pack the archive from its root folder"));
            };
            if !is_text(&member) {
                continue;
            }
            let mut entry = zip.by_index(index).map_err(|cause| bad(&cause))?;
            if entry.is_dir() {
                continue;
            }
            let size = entry.size();
            allowance = allowance
                .checked_sub(size)
                .ok_or_else(|| too_large(format!("holds more than {} MiB of definitions", MAX_UNPACKED_BYTES >> 20)))?;
            // The size that a member declares may be false.
            let mut bytes = Vec::new();
            entry.by_ref().take(size + 1).read_to_end(&mut bytes).map_err(|cause| bad(&cause))?;
            if bytes.len() as u64 > size {
                return Err(bad(&format_args!("`{}` is larger than it says", member.display())));
            }
            let text = SourceFile::decode(path.join(&member).display().to_string(), &bytes);
            if members.insert(member, Arc::new(text)).is_some() {
                return Err(bad(&format_args!("it holds `{}` twice", name.display())));
            }
        }
        let key = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let root = wrapping_folder(members.keys()).unwrap_or_default();
        Ok(Some(Self { path: path.to_owned(), key, root, members }))
    }
}

/// The folder that holds every member, if it is none of a CSAR's own.
fn wrapping_folder<'m>(mut members: impl Iterator<Item = &'m PathBuf>) -> Option<PathBuf> {
    let top = |member: &'m PathBuf| member.parent()?.iter().next();
    let folder = top(members.next()?).filter(|folder| !csar::STANDARD_FOLDERS.iter().any(|name| folder == name))?;
    members.all(|member| top(member) == Some(folder)).then(|| folder.into())
}
