//! Finds the file that an import names. Nothing is read or fetched here.
//!
//! A file from an archive or from the web reaches the disk only through `--import-map` and `--import-root`, and then
//! no higher than the folders that those name.

use std::ffi::OsString;
use std::path::{Component, Display, Path, PathBuf};
use std::sync::{Arc, Mutex};

use hashbrown::{HashMap, HashSet};

use super::archive::{Archive, confined};
use super::csar;
use super::profiles::Profiles;
use super::remote::{self, RemoteOptions};
use super::unit::Import;
use crate::diagnostic::Diagnostic;
use crate::source::Span;

/// Where to look for imports that are not beside the importing file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ImportOptions {
    /// URL prefixes, each with the folder that holds what lies under it (`--import-map URL=DIR`). The longest
    /// prefix that fits is used. A file's whole URL may be mapped to a file.
    pub map: Vec<(String, PathBuf)>,
    /// Folders to try in order for a relative import, after that of the importing file (`--import-root DIR`).
    pub roots: Vec<PathBuf>,
    /// Lets a URL that no folder serves be downloaded (`--allow-remote`).
    pub remote: Option<RemoteOptions>,
}

/// Where a file lies.
#[derive(Clone)]
pub(super) enum Home {
    /// On disk, or among the texts in memory.
    Disk,
    /// At this path in an archive.
    Archive(Arc<Archive>, PathBuf),
    /// At this URL, which the import at this place names.
    Remote(String, Span),
    Program,
}

/// A file that an import was traced to.
pub(super) struct Located {
    pub path: PathBuf,
    /// The same for every route to the file.
    pub key: PathBuf,
    pub home: Home,
}

/// Looks for imports on disk and among the texts in memory.
pub(super) struct Locator<'a> {
    pub options: &'a ImportOptions,
    /// The tidied names of the texts in memory.
    pub in_memory: HashSet<PathBuf>,
    pub profiles: Profiles<'a>,
    /// The key of the file at each path that has been tried, as the files of a folder mostly import the same ones.
    pub tried: Mutex<HashMap<OsString, Option<PathBuf>>>,
}

impl Locator<'_> {
    pub fn locate(&self, importer: &Path, home: &Home, import: &Import) -> Result<Located, Diagnostic> {
        let folder = importer.parent().unwrap_or(Path::new(""));
        if import.is_profile {
            let path = self.profiles.find(folder, home, &self.options.roots, import)?;
            let member = match home {
                Home::Archive(archive, _) => {
                    path.strip_prefix(&archive.path).ok().and_then(|m| Located::member(archive, m))
                }
                _ => None,
            };
            let found = member.or_else(|| self.existing(path.clone()));
            return found.ok_or_else(|| {
                Diagnostic::unreadable(&path, &std::io::Error::new(std::io::ErrorKind::NotFound, "it is gone"))
            });
        }
        let target = match &import.repository {
            Some(base) if !is_url(&import.file) => {
                format!("{}/{}", base.trim_end_matches('/'), import.file.trim_start_matches('/'))
            }
            _ => import.file.clone(),
        };
        let target = match home {
            Home::Remote(base, _) if !is_url(&target) && !target.starts_with("file:") => remote::resolve(base, &target),
            _ => target,
        };
        let local = match target.strip_prefix("file:") {
            Some(path) => Some(path.strip_prefix("//").unwrap_or(path)),
            None => Some(target.as_str()).filter(|target| !is_url(target)),
        };
        let is_trusted = matches!(home, Home::Disk);
        let mapped = self.mapped(&target, is_trusted);
        // A repository's files may be supplied by a root, whatever its URL.
        let under_roots = local
            .or(Some(import.file.as_str()).filter(|file| !is_url(file)))
            .filter(|path| is_trusted || matches!(home, Home::Archive(..)) && !climbs(path));
        let mut in_roots = self.options.roots.iter().filter_map(|root| Some(root.join(under_roots?)));
        let found = (mapped.clone().and_then(|path| self.existing(path)))
            .or_else(|| self.beside(folder, home, local?))
            .or_else(|| in_roots.find_map(|path| self.existing(path)))
            .or_else(|| self.on_the_web(&target, import.span).filter(|_| mapped.is_none()));
        found.ok_or_else(|| {
            let help = match (mapped, local, home) {
                (Some(path), ..) => format!("`--import-map` points to `{}`, which is not a file", path.display()),
                (None, Some(_), Home::Remote(..)) => "a remote file cannot import a local one".to_owned(),
                (None, Some(_), Home::Archive(archive, _)) => format!(
                    "`{}` holds no such definitions file, and a member cannot reach outside its archive",
                    archive.path.display()
                ),
                (None, Some(path), _) => path_help(path, folder),
                (None, None, _) => url_help(&target, folder),
            };
            Diagnostic::error("missing-import", format!("cannot find the import `{target}`")).at(import.span).help(help)
        })
    }

    /// Looks for `path` from the importer's folder, and then from the root of the CSAR that the importer is part of.
    fn beside(&self, folder: &Path, home: &Home, path: &str) -> Option<Located> {
        let from_root = path.trim_start_matches('/');
        match home {
            Home::Disk => self.existing(folder.join(path)).or_else(|| {
                let root = folder.ancestors().find(|root| csar::manifests(root).iter().any(|meta| meta.is_file()))?;
                self.existing(root.join(confined(from_root.as_ref())?))
            }),
            Home::Archive(archive, importer) => Located::member(archive, &importer.parent()?.join(path))
                .or_else(|| Located::member(archive, &archive.root.join(from_root))),
            Home::Remote(..) | Home::Program => None,
        }
    }

    fn on_the_web(&self, url: &str, span: Span) -> Option<Located> {
        let home = Home::Remote(url.to_owned(), span);
        (self.options.remote.is_some() && remote::is_web(url)).then(|| Located {
            path: url.into(),
            key: url.into(),
            home,
        })
    }

    fn mapped(&self, url: &str, may_climb: bool) -> Option<PathBuf> {
        let fitting = self.options.map.iter().filter_map(|(prefix, folder)| {
            let rest = url.strip_prefix(prefix.trim_end_matches('/'))?;
            (rest.is_empty() || rest.starts_with('/')).then_some((rest.trim_start_matches('/'), folder))
        });
        let (rest, folder) =
            fitting.min_by_key(|(rest, _)| rest.len()).filter(|(rest, _)| may_climb || !climbs(rest))?;
        Some(if rest.is_empty() { folder.clone() } else { folder.join(rest) })
    }

    fn existing(&self, path: PathBuf) -> Option<Located> {
        let tried = || self.tried.lock().expect("nothing panics while it holds the lock");
        let known = tried().get(path.as_os_str()).cloned();
        let key = known.unwrap_or_else(|| {
            let in_memory = self.in_memory.get(&tidy(&path)).cloned();
            // A pipe or a device could block for ever.
            let key = in_memory.or_else(|| path.canonicalize().ok().filter(|key| key.is_file()));
            tried().insert(path.clone().into(), key.clone());
            key
        })?;
        Some(Located { path, key, home: Home::Disk })
    }
}

impl Located {
    /// The member of `archive` at `path`, if there is one.
    pub fn member(archive: &Arc<Archive>, path: &Path) -> Option<Self> {
        let member = confined(path).filter(|member| archive.members.contains_key(member))?;
        let (path, key) = (archive.path.join(&member), archive.key.join(&member));
        Some(Self { path, key, home: Home::Archive(Arc::clone(archive), member) })
    }

    /// The path without `..`, which a symbolic link can make a different file.
    pub fn shortest_path(&self) -> PathBuf {
        if !matches!(self.home, Home::Disk) {
            return self.path.clone();
        }
        let tidied = tidy(&self.path);
        if tidied.canonicalize().is_ok_and(|key| key == self.key) { tidied } else { self.key.clone() }
    }
}

/// Whether `path` could lead out of a folder that it is joined to.
fn climbs(path: &str) -> bool {
    !Path::new(path).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
}

/// Whether `target` starts with a scheme. A single letter would be a drive.
pub(crate) fn is_url(target: &str) -> bool {
    let is_scheme =
        |scheme: &str| scheme.len() > 1 && scheme.bytes().all(|b| b.is_ascii_alphanumeric() || b"+-.".contains(&b));
    target.split_once(":/").is_some_and(|(scheme, _)| is_scheme(scheme))
}

fn path_help(path: &str, folder: &Path) -> String {
    if let Err(cause) = folder.join(path).try_exists() {
        return format!("the path cannot be followed: {cause}");
    }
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
    let download = if remote::is_web(url) { ", or download it with `--allow-remote`" } else { "" };
    if folder.join(name).is_file() {
        format!("to use the `{name}` beside this file, add `--import-map {base}={}`{download}", shown(folder))
    } else if let Some(above) = folder.ancestors().find(|above| above.join(name).is_file()) {
        format!("to use the `{name}` further up, add `--import-map {base}={}`{download}", shown(above))
    } else {
        format!("put a copy in a folder and add `--import-map {base}=DIR`{download}")
    }
}

/// Removes `.` and `..` from a path without asking the file system.
pub(crate) fn tidy(path: &Path) -> PathBuf {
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
