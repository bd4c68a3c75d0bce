//! What a file of an adapter holds, and where an artifact is found.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use hashbrown::HashMap;
use walkdir::WalkDir;
use zip::ZipArchive;

use crate::tosca::tidy;

/// An archive stays open for its members, since opening it reads the names of them all.
type Archive = Arc<Mutex<ZipArchive<BufReader<File>>>>;

#[derive(Clone, Debug)]
pub(super) enum Payload {
    Text(String),
    File(PathBuf),
    /// The member with this index.
    Member(Archive, usize),
}

impl Payload {
    pub fn text(&self) -> Option<&str> {
        if let Payload::Text(text) = self { Some(text) } else { None }
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        match self {
            Payload::Text(text) => out.write_all(text.as_bytes()),
            Payload::File(path) => io::copy(&mut File::open(path)?, out).map(drop),
            Payload::Member(archive, index) => {
                let mut archive = archive.lock().unwrap_or_else(PoisonError::into_inner);
                let member = archive.by_index(*index)?;
                // The size that a member declares may be false.
                let size = member.size();
                io::copy(&mut member.take(size), out).map(drop)
            }
        }
    }
}

/// An artifact, and its files with their whereabouts. A folder has several.
pub(super) struct Found {
    pub path: PathBuf,
    pub files: Vec<(PathBuf, Payload)>,
}

/// Finds artifacts. A template may name any path, so only what lies in the `allowed` folders is taken.
pub(super) struct Finder {
    allowed: Vec<PathBuf>,
    /// The members of the archives that were opened, by their whereabouts.
    archives: HashMap<PathBuf, BTreeMap<PathBuf, Payload>>,
}

impl Finder {
    pub fn new(allowed: Vec<PathBuf>) -> Self {
        Self { allowed, archives: HashMap::new() }
    }

    /// Looks from the folder of `file`, and then from the folders above it, one of which is the root of its CSAR or
    /// repository.
    pub fn find(&mut self, file: &Path, written: &str) -> Option<Found> {
        let written = written.trim_start_matches('/');
        let folders = file.ancestors().skip(1);
        let Some(archive) = folders.clone().find(|above| above.is_file()) else {
            let starts =
                folders.filter(|&folder| Some(folder) == file.parent() || self.allowed.iter().any(|own| own == folder));
            return starts.map(|folder| folder.join(written)).find_map(|path| self.on_disk(file, &path));
        };
        let members = self.archives.entry_ref(archive).or_insert_with(|| members(archive).unwrap_or_default());
        folders.take_while(|folder| folder.starts_with(archive)).find_map(|folder| {
            let path = tidy(&folder.join(written));
            let inside = members
                .range(path.clone()..)
                .take_while(|(member, _)| member.starts_with(&path) && !file.starts_with(&path));
            let files: Vec<_> = inside.map(|(member, payload)| (member.clone(), payload.clone())).collect();
            (!files.is_empty()).then_some(Found { path, files })
        })
    }

    fn on_disk(&self, file: &Path, path: &Path) -> Option<Found> {
        let path = path.canonicalize().ok().filter(|path| !file.starts_with(path))?;
        // What is hidden, such as `.ssh` or `.git`, is no artifact.
        let is_plain = |rest: &Path| rest.iter().all(|part| !part.as_encoded_bytes().starts_with(b"."));
        let is_allowed = |path: &Path| self.allowed.iter().any(|folder| path.strip_prefix(folder).is_ok_and(is_plain));
        let entries = WalkDir::new(&path).into_iter().filter_entry(|entry| is_allowed(entry.path())).flatten();
        let files = entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path);
        let files: Vec<_> = files.map(|file| (file.clone(), Payload::File(file))).collect();
        (!files.is_empty()).then_some(Found { path, files })
    }
}

fn members(archive: &Path) -> io::Result<BTreeMap<PathBuf, Payload>> {
    let zip = ZipArchive::new(BufReader::new(File::open(archive)?))?;
    let names: Vec<_> = zip.file_names().map(|name| name.unwrap_or_default().replace('\\', "/")).collect();
    let zip = Arc::new(Mutex::new(zip));
    let files = names.into_iter().zip(0..).filter(|(name, _)| !name.ends_with('/'));
    let member = |(name, index): (String, usize)| {
        (tidy(&archive.join(name.trim_start_matches('/'))), Payload::Member(Arc::clone(&zip), index))
    };
    Ok(files.map(member).collect())
}
