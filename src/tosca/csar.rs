//! Finds the entry of a CSAR, zipped or unpacked: what its `TOSCA.meta` names, or the one template at its root.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::archive::{Archive, confined};
use super::imports::Home;
use super::inputs::{Request, Role};
use super::{dialect, xml};
use crate::diagnostic::Diagnostic;
use crate::source::{SourceFile, Sources, Span};

const MANIFEST: &str = "TOSCA.meta";
const METADATA_FOLDER: &str = "TOSCA-Metadata";
const DEFINITIONS_FOLDER: &str = "Definitions";
pub(super) const STANDARD_FOLDERS: [&str; 2] = [METADATA_FOLDER, DEFINITIONS_FOLDER];

/// The keys of a manifest that hold a version, each with those that a specification gives it.
const VERSIONS: [(&str, &[&str]); 2] =
    [("TOSCA-Meta-File-Version", &["1.0", "1.1"]), ("CSAR-Version", &["1.0", "1.1", "2.0"])];

const ADD_ENTRY: &str = "name the main template in `TOSCA-Metadata/TOSCA.meta`, as `Entry-Definitions: PATH`";

pub(super) fn is_manifest(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name == MANIFEST)
}

/// Where the manifest of the CSAR that starts at `root` may be. TOSCA 2.0 added the second place.
pub(super) fn manifests(root: &Path) -> [PathBuf; 2] {
    [root.join(METADATA_FOLDER).join(MANIFEST), root.join(MANIFEST)]
}

/// The error for the sole template of a CSAR without a manifest, if it is of the version that requires one.
pub(super) fn check_sole_root(version: Option<(&str, Span)>) -> Option<Diagnostic> {
    let (_, span) = version.filter(|(name, _)| matches!(*name, "tosca_simple_yaml_1_0" | "tosca_simple_yaml_1_0_0"))?;
    let error = Diagnostic::error("bad-csar", "a CSAR of TOSCA 1.0 needs a `TOSCA-Metadata/TOSCA.meta`");
    Some(error.at(span).help(ADD_ENTRY))
}

/// The first block of a `TOSCA.meta`. The other blocks describe artifacts.
struct Manifest {
    start: Span,
    fields: Vec<(String, String, Span)>,
}

impl Manifest {
    fn parse(source: Arc<SourceFile>, sources: &mut Sources) -> Result<Self, Diagnostic> {
        let id = sources.add(Arc::clone(&source));
        let mut fields: Vec<(String, String, Span)> = Vec::new();
        let mut offset = 0;
        for whole in source.text().split_inclusive(['\n', '\r']) {
            let line = whole.trim_end();
            let span = Span::new(id, offset..offset + line.len());
            offset += whole.len();
            // A blank line ends the block, but people also leave them between its keys.
            let name = line.split_once(':').map(|(name, _)| name.trim());
            if line.is_empty() || line.starts_with('#') || line == "---" {
                continue;
            } else if name == Some("Name") {
                break;
            }
            match (line.split_once(':'), fields.last_mut()) {
                (None, Some((_, value, _))) if line.starts_with([' ', '\t']) => value.extend([" ", line.trim()]),
                (Some((name, value)), _) => fields.push((name.trim().to_owned(), value.trim().to_owned(), span)),
                (None, _) => {
                    let error = Diagnostic::error("bad-csar", "this line of `TOSCA.meta` is not a name and a value");
                    return Err(error.at(span).help("write `Name: value`"));
                }
            }
        }
        Ok(Self { start: Span::new(id, 0..0), fields })
    }

    fn get(&self, name: &str) -> Result<Option<(&str, Span)>, Diagnostic> {
        let mut written = self.fields.iter().filter(|(key, ..)| key.eq_ignore_ascii_case(name));
        let Some((_, value, span)) = written.next() else { return Ok(None) };
        match written.find(|(_, other, _)| other != value) {
            Some(&(.., again)) => {
                let error = Diagnostic::error("duplicate-key", format!("the key `{name}` is written twice"));
                Err(error.at(again).label(*span, "first written here").help("remove one of them"))
            }
            None => Ok(Some((value.trim(), *span))),
        }
    }

    /// Warnings of versions that are absent or unknown. The entry is plain all the same.
    fn remarks(&self) -> Vec<Diagnostic> {
        let is_version_2 = matches!(self.get("CSAR-Version"), Ok(Some(("2.0", _))));
        let remark = |(key, known): (&str, &[&str])| {
            let (message, span) = match self.get(key) {
                Ok(Some((version, _))) if known.contains(&version.trim_matches(['"', '\''])) => return None,
                Ok(Some((version, span))) => (format!("no specification has the `{key}` `{version}`"), span),
                // TOSCA 2.0 dropped the version of the manifest itself.
                Ok(None) if is_version_2 => return None,
                Ok(None) => (format!("this `TOSCA.meta` has no `{key}`"), self.start),
                Err(twice) => return Some(twice),
            };
            let help = format!("write `{key}:` and one of {}", known.join(", "));
            Some(Diagnostic::warning("bad-csar", message).at(span).help(help))
        };
        VERSIONS.into_iter().filter_map(remark).collect()
    }

    /// The entry and the other definitions, from the CSAR's root. Only the first CSARs, those of XML, may have none.
    fn entries(&self, exists: impl Fn(&Path) -> bool) -> Result<Vec<PathBuf>, Diagnostic> {
        let Some((entry, span)) = self.get("Entry-Definitions")? else {
            if self.get("CSAR-Version")?.is_some_and(|(version, _)| version == "1.0") {
                return Ok(Vec::new());
            }
            let error = Diagnostic::error("bad-csar", "this `TOSCA.meta` has no `Entry-Definitions`");
            return Err(error.at(self.start).help(ADD_ENTRY));
        };
        let mut named = vec![(entry.trim_matches(['"', '\'']), span)];
        if let Some((others, span)) = self.get("Other-Definitions")? {
            // Spaces part the names, except inside quotes. ETSI's packages use commas.
            for (index, piece) in others.split('"').enumerate() {
                let names = piece.split(|letter: char| index % 2 == 0 && (letter == ',' || letter.is_whitespace()));
                named.extend(names.filter(|name| !name.is_empty()).map(|name| (name, span)));
            }
        }
        let locate = |(name, span): (&str, Span)| {
            confined(Path::new(name.trim_start_matches('/'))).filter(|path| exists(path)).ok_or_else(|| {
                let error = Diagnostic::error("missing-entry", format!("the CSAR holds no definitions file `{name}`"));
                error.at(span).help("write the path from the root of the CSAR, in the same letter case")
            })
        };
        named.into_iter().map(locate).collect()
    }
}

/// The files that the manifest at `path` names.
pub(super) fn unpacked(path: &Path, sources: &mut Sources) -> Vec<Request> {
    let folder = path.parent().unwrap_or(Path::new(""));
    let root = folder.parent().filter(|_| folder.ends_with(METADATA_FOLDER)).unwrap_or(folder);
    let mut remarks = Vec::new();
    let entries = SourceFile::read(path).map_err(|cause| Diagnostic::unreadable(path, &cause)).and_then(|source| {
        let manifest = Manifest::parse(Arc::new(source), sources)?;
        remarks = manifest.remarks();
        manifest.entries(|entry| root.join(entry).is_file())
    });
    match entries {
        Ok(entries) => {
            with_remarks(entries.iter().map(|entry| Request::on_disk(root.join(entry), Role::Named)), remarks)
        }
        Err(error) => vec![Request::refused(path.to_owned(), error)],
    }
}

/// The members of `archive` to start from.
pub(super) fn zipped(archive: &Arc<Archive>, sources: &mut Sources) -> Vec<Request> {
    let request = |(member, role): (PathBuf, Role)| {
        let (path, key) = (archive.path.join(&member), archive.key.join(&member));
        Request::new(path, key, Home::Archive(Arc::clone(archive), member), role)
    };
    let mut remarks = Vec::new();
    match starting_members(archive, sources, &mut remarks) {
        Ok(members) => with_remarks(members.into_iter().map(request), remarks),
        Err(error) => vec![Request::refused(archive.path.clone(), error)],
    }
}

/// A manifest is no file of its own among those loaded, so its first entry carries what is said of it.
fn with_remarks(requests: impl Iterator<Item = Request>, remarks: Vec<Diagnostic>) -> Vec<Request> {
    let mut requests: Vec<_> = requests.collect();
    if let Some(entry) = requests.iter_mut().find(|request| request.role == Role::Named) {
        entry.remarks = remarks;
    }
    requests
}

fn starting_members(
    archive: &Archive,
    sources: &mut Sources,
    remarks: &mut Vec<Diagnostic>,
) -> Result<Vec<(PathBuf, Role)>, Diagnostic> {
    let root = &archive.root;
    let Some(manifest) = manifests(root).iter().find_map(|path| archive.members.get(path)) else {
        return Ok(vec![(sole_root(archive)?, Role::SoleRoot)]);
    };
    let manifest = Manifest::parse(Arc::clone(manifest), sources)?;
    *remarks = manifest.remarks();
    let entries = manifest.entries(|entry| archive.members.contains_key(&root.join(entry)))?;
    let mut members: Vec<_> = entries.iter().map(|entry| (root.join(entry), Role::Named)).collect();
    if members.first().is_some_and(|(entry, _)| !xml::is_definitions(archive.members[entry].text())) {
        return Ok(members);
    }
    // XML refers to types by namespace, so its definitions count whether or not they are imported.
    let folder = root.join(DEFINITIONS_FOLDER);
    for (member, source) in &archive.members {
        if dialect::has_extension(member, &["xsd"]) {
            members.push((member.clone(), Role::Spare));
        } else if member.starts_with(&folder) && xml::is_definitions(source.text()) {
            members.push((member.clone(), if entries.is_empty() { Role::Named } else { Role::Imported }));
        }
    }
    if !members.iter().any(|&(_, role)| role == Role::Named) {
        let error = Diagnostic::error("bad-csar", "this `TOSCA.meta` has no `Entry-Definitions`");
        return Err(error.at(manifest.start).help(ADD_ENTRY));
    }
    Ok(members)
}

fn sole_root(archive: &Archive) -> Result<PathBuf, Diagnostic> {
    let is_at_root = |member: &&PathBuf| member.parent() == Some(&archive.root);
    let mut found = archive.members.keys().filter(is_at_root).filter(|m| dialect::has_extension(m, &["yaml", "yml"]));
    let fault = match (found.next(), found.next()) {
        (Some(sole), None) => return Ok(sole.clone()),
        (Some(first), Some(second)) => format!("both `{}` and `{}`", first.display(), second.display()),
        (None, _) => "no YAML file".to_owned(),
    };
    let message = format!("`{}` has no `TOSCA.meta`, and {fault} at its root", archive.path.display());
    Err(Diagnostic::error("bad-csar", message).help(ADD_ENTRY))
}
