//! Answers imports of the form `name:version`, which name a file by its `template_name` and `template_version`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use rayon::prelude::{IntoParallelIterator, ParallelIterator};

use super::files::File;
use super::unit::Import;
use super::{dialect, inputs};
use crate::diagnostic::Diagnostic;
use crate::document::Document;
use crate::source::{SourceFile, Sources};

/// Alien4Cloud's name for the normative types.
const NORMATIVE: &str = "tosca-normative-types";

/// The file that answers an import.
#[derive(Clone)]
pub(super) enum Package {
    Loaded(usize),
    InRoot(PathBuf),
    /// The built-in types, with those that Alien4Cloud adds.
    Shipped,
}

/// The files that have a name and a version, each with its path, by `name:version`.
pub(super) struct Packages(BTreeMap<String, Vec<(Package, String)>>);

pub(super) fn is_package(import: &Import) -> bool {
    let is_word = |word: &str| !word.is_empty() && !word.contains(['/', '\\', ':']);
    !import.is_profile
        && import.repository.is_none()
        && import.file.split_once(':').is_some_and(|(name, version)| is_word(name) && is_word(version))
        && !dialect::has_tosca_extension(import.file.as_ref())
}

fn identity(text: &str) -> Option<String> {
    if !text.contains("template_version") {
        return None;
    }
    let document = Document::glance(text)?;
    let root = document.root();
    let field = |key| root.get("metadata").and_then(|metadata| metadata.get(key)).or_else(|| root.get(key))?.text();
    Some(format!("{}:{}", field("template_name")?, field("template_version")?))
}

impl Packages {
    /// A file under `roots` counts only where no loaded file has its name and version.
    pub fn new<'f>(loaded: impl Iterator<Item = &'f File>, roots: &[PathBuf], sources: &Sources) -> Self {
        let loaded: Vec<_> = loaded.enumerate().collect();
        let of_loaded = |(index, file): (usize, &File)| {
            Some((identity(sources.get(file.id?).text())?, (Package::Loaded(index), file.name.clone())))
        };
        let mut packages = BTreeMap::new();
        let mut add = |found: Vec<(String, _)>| {
            let mut layer = BTreeMap::<_, Vec<_>>::new();
            found.into_iter().for_each(|(identity, package)| layer.entry(identity).or_default().push(package));
            layer.append(&mut packages);
            packages = layer;
        };
        add(loaded.into_par_iter().filter_map(of_loaded).collect());
        for root in roots {
            let of_path = |path: PathBuf| {
                let source = SourceFile::read(&path).ok()?;
                Some((identity(source.text())?, (Package::InRoot(path), source.name().to_owned())))
            };
            add(inputs::candidates(root, usize::MAX).into_par_iter().filter_map(of_path).collect());
        }
        Self(packages)
    }

    pub fn find(&self, import: &str) -> Result<Package, Diagnostic> {
        let name = import.split(':').next().unwrap_or(import);
        match self.0.get(import).map_or(&[][..], Vec::as_slice) {
            [(package, _)] => Ok(package.clone()),
            [(_, first), (_, second), ..] => {
                let message = format!("both `{first}` and `{second}` call themselves `{import}`");
                Err(Diagnostic::error("ambiguous-import", message)
                    .help("load only one, or change a `template_version`"))
            }
            [] if name == NORMATIVE => Ok(Package::Shipped),
            [] => {
                let prefix = format!("{name}:");
                let other = self.0.range(prefix.clone()..).next().filter(|(other, _)| other.starts_with(&prefix));
                let help = match other {
                    Some((other, files)) => format!("`{}` is `{other}`, which is another version", files[0].1),
                    None => "load the file with that `template_name` and `template_version`, or name its folder with \
                             `--import-root DIR`"
                        .to_owned(),
                };
                Err(Diagnostic::error("missing-import", format!("cannot find the import `{import}`")).help(help))
            }
        }
    }
}
