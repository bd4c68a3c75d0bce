//! Finds the file that an import names. Nothing is fetched: a URL is served from a folder or not at all.

use std::path::{Component, Display, Path, PathBuf};

use hashbrown::HashSet;

use super::profiles::Profiles;
use super::unit::Import;
use crate::diagnostic::Diagnostic;

/// Where to look for imports that are not beside the importing file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ImportOptions {
    /// URL prefixes, each with the folder that holds what lies under it (`--import-map URL=DIR`). The longest
    /// prefix that fits is used. A file's whole URL may be mapped to a file.
    pub map: Vec<(String, PathBuf)>,
    /// Folders to try in order for a relative import, after that of the importing file (`--import-root DIR`).
    pub roots: Vec<PathBuf>,
}

/// A file that an import was traced to.
pub(super) struct Located {
    pub path: PathBuf,
    /// The same for every route to the file.
    pub key: PathBuf,
}

/// Looks for imports on disk and among the texts in memory.
pub(super) struct Locator<'a> {
    pub options: &'a ImportOptions,
    /// The tidied names of the texts in memory.
    pub in_memory: HashSet<PathBuf>,
    pub profiles: Profiles<'a>,
}

impl Locator<'_> {
    pub fn locate(&self, importer: &Path, import: &Import) -> Result<Located, Diagnostic> {
        let folder = importer.parent().unwrap_or(Path::new(""));
        if import.is_profile {
            let path = self.profiles.find(folder, &self.options.roots, import)?;
            return self.existing(path.clone()).ok_or_else(|| Diagnostic::unreadable(&path, &"it is gone"));
        }
        let target = match &import.repository {
            Some(base) if !is_url(&import.file) => {
                format!("{}/{}", base.trim_end_matches('/'), import.file.trim_start_matches('/'))
            }
            _ => import.file.clone(),
        };
        let local = match target.strip_prefix("file:") {
            Some(path) => Some(path.strip_prefix("//").unwrap_or(path)),
            None => Some(target.as_str()).filter(|target| !is_url(target)),
        };
        let mapped = self.mapped(&target);
        // A repository's files may be supplied by a root, whatever its URL.
        let under_roots = local.or(Some(import.file.as_str()).filter(|file| !is_url(file)));
        let in_roots = self.options.roots.iter().filter_map(|root| Some(root.join(under_roots?)));
        let mut candidates = mapped.clone().into_iter().chain(local.map(|path| folder.join(path))).chain(in_roots);
        candidates.find_map(|path| self.existing(path)).ok_or_else(|| {
            let help = match (mapped, local) {
                (Some(path), _) => format!("`--import-map` points to `{}`, which is not a file", path.display()),
                (None, Some(path)) => path_help(path, folder),
                (None, None) => url_help(&target, folder),
            };
            Diagnostic::error("missing-import", format!("cannot find the import `{target}`")).at(import.span).help(help)
        })
    }

    fn mapped(&self, url: &str) -> Option<PathBuf> {
        let fitting = self.options.map.iter().filter_map(|(prefix, folder)| {
            let rest = url.strip_prefix(prefix.trim_end_matches('/'))?;
            (rest.is_empty() || rest.starts_with('/')).then_some((rest.trim_start_matches('/'), folder))
        });
        let (rest, folder) = fitting.min_by_key(|(rest, _)| rest.len())?;
        Some(if rest.is_empty() { folder.clone() } else { folder.join(rest) })
    }

    fn existing(&self, path: PathBuf) -> Option<Located> {
        let tidied = tidy(&path);
        if self.in_memory.contains(&tidied) {
            return Some(Located { path, key: tidied });
        }
        // A pipe or a device could block for ever.
        let key = path.canonicalize().ok().filter(|key| key.is_file())?;
        Some(Located { path, key })
    }
}

impl Located {
    /// The path without `..`, which a symbolic link can make a different file.
    pub fn shortest_path(&self) -> PathBuf {
        let tidied = tidy(&self.path);
        if tidied.canonicalize().is_ok_and(|key| key == self.key) { tidied } else { self.key.clone() }
    }
}

/// Whether `target` starts with a scheme. A single letter would be a drive.
fn is_url(target: &str) -> bool {
    let is_scheme =
        |scheme: &str| scheme.len() > 1 && scheme.bytes().all(|b| b.is_ascii_alphanumeric() || b"+-.".contains(&b));
    target.split_once(":/").is_some_and(|(scheme, _)| is_scheme(scheme))
}

fn path_help(path: &str, folder: &Path) -> String {
    match folder.ancestors().find(|above| above.join(path).is_file()) {
        Some(root) => format!("the path starts from a folder further up: add `--import-root {}`", shown(root)),
        None => {
            let tried = tidy(&folder.join(path));
            format!("there is no `{}`; mend the path, or say where it starts with `--import-root DIR`", tried.display())
        }
    }
}

fn shown(folder: &Path) -> Display<'_> {
    if folder.as_os_str().is_empty() { Path::new(".") } else { folder }.display()
}

fn url_help(url: &str, folder: &Path) -> String {
    let (base, name) = url.rsplit_once('/').unwrap_or((url, ""));
    if folder.join(name).is_file() {
        format!(
            "nothing is downloaded; to use the `{name}` beside this file, add `--import-map {base}={}`",
            shown(folder)
        )
    } else {
        format!("nothing is downloaded; put a copy in a folder and add `--import-map {base}=DIR`")
    }
}

/// Removes `.` and `..` from a path without asking the file system.
pub(super) fn tidy(path: &Path) -> PathBuf {
    let mut tidied = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if tidied.file_name().is_some() => drop(tidied.pop()),
            _ => tidied.push(component),
        }
    }
    tidied
}
