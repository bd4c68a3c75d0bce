//! Finds the files that define a type beside a file that does not import them.
//!
//! They only explain an unknown name. Nothing of them is loaded, so no answer depends on what else a folder holds.

use std::path::{Path, PathBuf};

use hashbrown::HashMap;

use super::files::{File, MAX_FILE_BYTES};
use super::unit::Kind;
use super::{dialect, inputs};
use crate::source::{FileId, SourceFile};

/// The names of the files that define each type.
type Definers = HashMap<(Kind, String), Vec<String>>;

/// The folders that were searched so far.
#[derive(Default)]
pub(super) struct Beside(HashMap<PathBuf, Definers>);

impl Beside {
    /// The YAML files in the folder of `file` that define this type, in the order of their names.
    pub fn definers(&mut self, file: &File, kind: Kind, name: &str) -> Vec<&str> {
        let (Some(folder), Some(_)) = (&file.folder, file.id) else { return Vec::new() };
        let definers = self.0.entry_ref(folder.as_path()).or_insert_with(|| search(folder));
        definers.get(&(kind, name.to_owned())).into_iter().flatten().map(String::as_str).collect()
    }
}

fn search(folder: &Path) -> Definers {
    let mut paths = inputs::candidates(folder, 1);
    paths.retain(|path| dialect::has_extension(path, &["yaml", "yml"]));
    let mut definers = Definers::new();
    for source in paths.iter().filter_map(|path| SourceFile::read_start(path, MAX_FILE_BYTES).ok()) {
        if source.is_cut() || !dialect::may_be_tosca(source.text()) {
            continue;
        }
        let (unit, _) = dialect::read(FileId::UNKEPT, &source, false);
        for definition in &unit.definitions {
            let key = (definition.kind, unit.str(definition.name).to_owned());
            definers.entry(key).or_default().push(source.name().to_owned());
        }
    }
    definers
}
