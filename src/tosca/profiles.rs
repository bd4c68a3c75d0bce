//! Finds the file of a TOSCA 2.0 profile: the one whose top-level `profile` is the name that an import gives.
//!
//! Files are searched only once a profile is imported, and each place is searched once.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use hashbrown::HashMap;

use super::Input;
use super::dialect::VERSION_2;
use super::imports::Home;
use super::inputs::candidates;
use super::unit::Import;
use crate::diagnostic::Diagnostic;
use crate::document::Document;
use crate::source::SourceFile;

/// Where profiles may lie.
#[derive(PartialEq, Eq, Hash)]
enum Place {
    /// The files of one folder, without its subfolders.
    Beside(PathBuf),
    /// The members of the archive at this path.
    Archive(PathBuf),
    Loaded,
    Root(PathBuf),
}

/// The files of one place, by the profile that they declare. Equal copies count once.
type Declared = HashMap<String, Vec<Arc<SourceFile>>>;

pub(super) struct Profiles<'a> {
    inputs: &'a [Input],
    searched: Mutex<HashMap<Place, Declared>>,
}

impl<'a> Profiles<'a> {
    pub fn new(inputs: &'a [Input]) -> Self {
        Self { inputs, searched: Mutex::default() }
    }

    /// The first place that has the profile decides: the importer's `folder` or archive, the loaded files, then each root.
    pub fn find(&self, folder: &Path, home: &Home, roots: &[PathBuf], import: &Import) -> Result<PathBuf, Diagnostic> {
        let name = import.file.as_str();
        let mut searched = self.searched.lock().unwrap_or_else(PoisonError::into_inner);
        let nearest = match home {
            Home::Disk => Some(Place::Beside(folder.to_owned())),
            Home::Archive(archive, _) => Some(Place::Archive(archive.path.clone())),
            Home::Remote(..) | Home::Program => None,
        };
        for place in nearest.into_iter().chain([Place::Loaded]).chain(roots.iter().cloned().map(Place::Root)) {
            let declared = searched.entry(place).or_insert_with_key(|place| self.search(place, home));
            match declared.get(name).map_or(&[][..], Vec::as_slice) {
                [] => {}
                [file] => return Ok(file.path().unwrap_or(Path::new(file.name())).to_owned()),
                [first, second, ..] => {
                    let message =
                        format!("both `{}` and `{}` declare the profile `{name}`", first.name(), second.name());
                    let error = Diagnostic::error("ambiguous-import", message).at(import.span);
                    return Err(error.help("load only one of them, or import the one that is meant by its `url`"));
                }
            }
        }
        let error = Diagnostic::error("missing-import", format!("cannot find the profile `{name}`")).at(import.span);
        Err(error.help(format!("load the file that says `profile: {name}`, or add `--import-root DIR` for its folder")))
    }

    fn search(&self, place: &Place, home: &Home) -> Declared {
        let mut declared = Declared::new();
        let mut consider = |file: Arc<SourceFile>| {
            let Some(name) = profile_of(&file) else { return };
            let files = declared.entry(name).or_default();
            if files.iter().all(|other| other.text() != file.text()) {
                files.push(file);
            }
        };
        match place {
            Place::Beside(folder) => files_under(folder, 1).for_each(consider),
            Place::Root(folder) => files_under(folder, usize::MAX).for_each(consider),
            Place::Archive(_) => {
                if let Home::Archive(archive, _) = home {
                    archive.members.values().cloned().for_each(consider);
                }
            }
            Place::Loaded => {
                for input in self.inputs {
                    match input {
                        Input::Path(path) => files_under(path, usize::MAX).for_each(&mut consider),
                        Input::Text(text) => consider(Arc::clone(text)),
                    }
                }
            }
        }
        declared
    }
}

/// What cannot be read is passed over: it is reported if it is ever loaded.
fn files_under(path: &Path, depth: usize) -> impl Iterator<Item = Arc<SourceFile>> {
    candidates(path, depth).into_iter().filter_map(|path| SourceFile::read(&path).ok().map(Arc::new))
}

fn profile_of(file: &SourceFile) -> Option<String> {
    let text = Some(file.text()).filter(|text| text.contains(VERSION_2) && text.contains("profile"))?;
    let document = Document::glance(text)?;
    Some(document.root().get("profile")?.text()?.to_owned())
}
