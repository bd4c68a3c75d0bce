//! Turns the paths that the user gave into the first files to read: it searches folders and opens CSARs.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use hashbrown::HashSet;
use rayon::prelude::{IntoParallelIterator, ParallelIterator};
use walkdir::{DirEntry, WalkDir};

use super::archive::{self, Archive};
use super::imports::{Home, tidy};
use super::{Input, csar, dialect};
use crate::diagnostic::Diagnostic;
use crate::source::{SourceFile, Sources};

/// Why a file is read.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Named,
    /// The one template at the root of a CSAR that has no `TOSCA.meta`.
    SoleRoot,
    InFolder,
    Imported,
    /// An XML schema that lies among the files, and is read only if one of them uses its namespace.
    Spare,
}

pub(super) enum Content {
    /// It is still at its home.
    Unread,
    InMemory(Arc<SourceFile>),
    Unreadable(Box<Diagnostic>),
}

/// A file to read.
pub(super) struct Request {
    pub path: PathBuf,
    /// The same for every route to the file.
    pub key: PathBuf,
    pub home: Home,
    pub content: Content,
    pub role: Role,
    /// The user named it or its CSAR, and not only a folder that holds it.
    pub is_named: bool,
    /// What `check` has to say of the manifest that names it.
    pub remarks: Vec<Diagnostic>,
}

impl Request {
    pub fn new(path: PathBuf, key: PathBuf, home: Home, role: Role) -> Self {
        Self { path, key, home, content: Content::Unread, role, is_named: false, remarks: Vec::new() }
    }

    pub fn on_disk(path: PathBuf, role: Role) -> Self {
        // A pipe has no canonical path, and can be read all the same.
        let key = path.canonicalize().unwrap_or_else(|_| path.clone());
        Self::new(path, key, Home::Disk, role)
    }

    pub fn in_memory(text: Arc<SourceFile>) -> Self {
        let path = PathBuf::from(text.name());
        let key = tidy(&path);
        Self { content: Content::InMemory(text), ..Self::new(path, key, Home::Disk, Role::Named) }
    }

    pub fn refused(path: PathBuf, error: Diagnostic) -> Self {
        Self { content: Content::Unreadable(Box::new(error)), ..Self::on_disk(path, Role::Named) }
    }
}

/// Something that was named, or found in a folder.
enum Listed {
    /// With its key, if that is known without asking the file system.
    File(PathBuf, Role, Option<PathBuf>),
    Ready(Request),
    Archive(Arc<Archive>),
    Manifest(PathBuf),
}

/// The files that `inputs` stand for, in order. One may be listed twice.
pub(super) fn expand(inputs: &[Input], sources: &mut Sources) -> Vec<Request> {
    let (mut listed, mut named) = (Vec::new(), Vec::new());
    for input in inputs {
        match input {
            Input::Text(text) => listed.push(Listed::Ready(Request::in_memory(Arc::clone(text)))),
            Input::Path(path) if path.is_dir() => {
                search(path, usize::MAX, &mut listed);
                named.resize(listed.len(), false);
            }
            Input::Path(path) => listed.push(Listed::File(path.clone(), Role::Named, None)),
        }
        named.resize(listed.len(), true);
    }
    let opened: Vec<_> = listed.into_par_iter().map(open).collect();
    let mut requests = Vec::with_capacity(opened.len());
    for (item, is_named) in opened.into_iter().zip(named) {
        let Some(item) = item else { continue };
        let first = requests.len();
        match item {
            Listed::File(path, role, _) => requests.push(Request::on_disk(path, role)),
            Listed::Ready(request) => requests.push(request),
            Listed::Archive(archive) => requests.extend(csar::zipped(&archive, sources)),
            Listed::Manifest(path) => requests.extend(csar::unpacked(&path, sources)),
        }
        requests[first..].iter_mut().for_each(|request| request.is_named = is_named);
    }
    requests
}

/// The files that may be TOSCA, down to `depth` below `folder`, without opening any.
pub(super) fn candidates(folder: &Path, depth: usize) -> Vec<PathBuf> {
    // The parent of a bare file name is the empty path.
    let start = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };
    let mut listed = Vec::new();
    search(start, depth, &mut listed);
    let path = |item| match item {
        Listed::File(path, Role::InFolder, _) if dialect::has_tosca_extension(&path) => {
            Some(if start == folder { path } else { tidy(&path) })
        }
        _ => None,
    };
    listed.into_iter().filter_map(path).collect()
}

/// Does the part of the work that asks the file system.
fn open(item: Listed) -> Option<Listed> {
    let Listed::File(path, role, key) = item else { return Some(item) };
    if csar::is_manifest(&path) {
        return Some(Listed::Manifest(path));
    }
    if !archive::is_archive(&path) {
        return Some(Listed::Ready(match key {
            Some(key) => Request::new(path, key, Home::Disk, role),
            None => Request::on_disk(path, role),
        }));
    }
    // Most zip files in a repository are artifacts.
    let is_claimed = role == Role::Named || dialect::has_extension(&path, &["csar"]);
    match Archive::open(&path, !is_claimed) {
        Ok(archive) => Some(Listed::Archive(Arc::new(archive?))),
        Err(error) => Some(Listed::Ready(Request::refused(path, error))),
    }
}

/// A search passes over names that start with a dot, unless it starts at one.
fn is_visible(entry: &DirEntry) -> bool {
    entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
}

/// Lists the files under `folder` that may be TOSCA, by name within each folder.
fn search(folder: &Path, depth: usize, listed: &mut Vec<Listed>) {
    // Links can make the number of routes to a folder exponential without forming a loop.
    let mut entered = HashSet::new();
    let mut is_new = |entry: &DirEntry| {
        !entry.file_type().is_dir() || !entry.path_is_symlink() || entered.insert(entry.path().canonicalize().ok())
    };
    // Within one folder, the bytes of the paths are in the order of the names, and much quicker to compare.
    let by_name = |a: &DirEntry, b: &DirEntry| a.path().as_os_str().cmp(b.path().as_os_str());
    let walk = WalkDir::new(folder).max_depth(depth).follow_links(true).sort_by(by_name).into_iter();
    // The canonical path of each folder above the current entry.
    let mut above: Vec<Option<PathBuf>> = Vec::new();
    for entry in walk.filter_entry(|entry| is_visible(entry) && is_new(entry)) {
        match entry {
            Ok(entry) => {
                above.truncate(entry.depth());
                let key = || Some(above.last()?.as_ref().filter(|_| !entry.path_is_symlink())?.join(entry.file_name()));
                if entry.file_type().is_dir() {
                    above.push(key().or_else(|| entry.path().canonicalize().ok()));
                } else if let Some(role) = role_in_folder(entry.path()).filter(|_| entry.file_type().is_file()) {
                    let key = key();
                    listed.push(Listed::File(entry.into_path(), role, key));
                }
            }
            Err(error) => {
                let path = error.path().unwrap_or(folder);
                // A loop leads to files that are listed already, and a dangling link matters only under a TOSCA name.
                let matters = path.is_dir() || dialect::has_tosca_extension(path);
                if let Some(cause) = error.io_error().filter(|_| matters) {
                    listed.push(Listed::Ready(Request::refused(path.to_owned(), Diagnostic::unreadable(path, cause))));
                }
            }
        }
    }
}

fn role_in_folder(path: &Path) -> Option<Role> {
    if dialect::has_tosca_extension(path) || archive::is_archive(path) || csar::is_manifest(path) {
        return Some(Role::InFolder);
    }
    dialect::has_extension(path, &["xsd"]).then_some(Role::Spare)
}
