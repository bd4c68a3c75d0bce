//! The files that go with an adapter: the service's, the node type's, all that they depend on, and their artifacts.
//!
//! They keep their places relative to each other. A path that would then lead nowhere is written anew.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hashbrown::HashMap;

use super::AdapterFile;
use super::pair::{Asked, Pair, spelling};
use super::payload::{Finder, Payload};
use super::references::{Moves, References, moved_tree, rewritten, spliced};
use crate::diagnostic::Diagnostic;
use crate::document::{Document, Tree};
use crate::emit::paths::{relative, shared_parts, whereabouts};
use crate::source::{FileId, SourceFile, Span};
use crate::tosca::{Layout, is_url, is_xml, tidy};

/// The folder of the adapter that holds the copies.
const FOLDER: &str = "service";
/// The folder in that for what was downloaded.
const REMOTE: &str = "remote";

struct Member {
    source: Arc<SourceFile>,
    references: References,
    /// Its whereabouts, and in the end its path in the adapter.
    path: PathBuf,
    moves: Moves,
    /// It is there for its types alone, and not because the service imports it.
    is_library: bool,
}

pub(super) struct Bundle {
    pub service: FileId,
    pub layout: Arc<Layout>,
    /// The index of each type in the layout.
    types: HashMap<String, usize>,
    members: BTreeMap<FileId, Member>,
    artifacts: BTreeMap<PathBuf, Payload>,
    missing: BTreeSet<String>,
}

impl Bundle {
    pub fn new(pair: &mut Pair<'_>) -> Asked<Self> {
        let layout = Arc::clone(&pair.catalog.layout);
        let types = layout.types.iter().enumerate().map(|(index, defined)| (defined.name.clone(), index)).collect();
        let file = pair.list("service_file($S, File)?", &[])?.pop().unwrap_or_default();
        let Some(service) = pair.file(&file) else {
            let error =
                Diagnostic::error("unsupported-adapter", format!("no TOSCA file holds the service `{}`", pair.service));
            return pair
                .fail(vec![error.help("an adapter copies its service, so write it as a template and not as facts")]);
        };
        let (members, artifacts, missing) = Default::default();
        let mut bundle = Self { service, layout, types, members, artifacts, missing };
        bundle.import(pair, service, false);
        let node_type = bundle.types.get(&pair.node_type).copied();
        bundle.complete(pair, node_type)?;
        bundle.place();
        Ok(bundle)
    }

    fn import(&mut self, pair: &mut Pair<'_>, file: FileId, is_library: bool) {
        let mut pending = vec![file];
        while let Some(id) = pending.pop() {
            self.members.entry(id).or_insert_with(|| {
                pending.extend(self.layout.files[&id].imports.iter().map(|tie| tie.file));
                let source = Arc::clone(pair.sources().get(id));
                let (references, path) = (References::of(id, source.text()), whereabouts(source.name().as_ref()));
                Member { source, references, path, moves: Moves::new(), is_library }
            });
        }
    }

    /// Adds one of the files, the nearest to the service's, unless one is there.
    fn include_one(&mut self, pair: &mut Pair<'_>, files: &[FileId]) {
        if !files.iter().any(|file| self.members.contains_key(file)) {
            let own = Path::new(self.members[&self.service].source.name());
            let nearness = |&&file: &&FileId| shared_parts(own, Path::new(pair.sources().get(file).name()));
            let nearest = files.iter().rev().max_by_key(nearness).copied();
            nearest.into_iter().for_each(|file| self.import(pair, file, true));
        }
    }

    /// Adds what the files use without importing it: types, and XML's templates and implementations.
    fn complete(&mut self, pair: &mut Pair<'_>, node_type: Option<usize>) -> Asked<()> {
        let layout = Arc::clone(&self.layout);
        let names: HashMap<_, _> =
            layout.files.keys().map(|&id| (pair.sources().get(id).name().to_owned(), id)).collect();
        let (mut templates, mut implementations) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        for [file, kind, name, of_type] in pair.rows("shared_definition(File, Kind, Name, Type)?", &[])? {
            match self.types.get(&of_type).filter(|_| kind == "implementation") {
                Some(&index) => implementations.entry(index).or_default().extend(names.get(&file)),
                None => templates.entry(name).or_default().extend(names.get(&file)),
            }
        }
        let mut done = BTreeSet::new();
        let mut types: Vec<_> = node_type.into_iter().collect();
        loop {
            let new: Vec<_> = self.members.keys().copied().filter(|&file| done.insert(file)).collect();
            if new.is_empty() && types.is_empty() {
                return Ok(());
            }
            types.splice(..0, new.iter().flat_map(|file| &layout.files[file].types).copied());
            for index in types.drain(..) {
                if !layout.types[index].is_shipped {
                    self.include_one(pair, &layout.types[index].files);
                }
                implementations.remove(&index).into_iter().flatten().for_each(|file| self.import(pair, file, true));
            }
            for name in new.iter().flat_map(|file| self.members[file].references.templates.clone()).collect::<Vec<_>>()
            {
                self.include_one(pair, templates.get(&name).map_or(&[], Vec::as_slice));
            }
        }
    }

    /// Finds the artifacts, gives every file its path, and notes the references that must follow.
    fn place(&mut self) {
        let folder = |path: PathBuf| if path.is_dir() { path } else { path.parent().unwrap_or(&path).to_owned() };
        let given = self.layout.given.iter().filter_map(|path| path.canonicalize().ok());
        let on_disk =
            || self.members.values().filter(|member| member.source.path().is_some()).map(|member| &member.path);
        let csars = on_disk().filter_map(|path| path.ancestors().find(|root| root.join("TOSCA-Metadata").is_dir()));
        let mut finder =
            Finder::new(given.chain(on_disk().cloned()).chain(csars.map(Into::into)).map(folder).collect());
        let mut links: Vec<(FileId, Span, PathBuf, String)> = Vec::new();
        let mut artifacts = BTreeMap::new();
        for (&id, member) in self.members.iter().filter(|(_, member)| !is_url(member.source.name())) {
            // XML also imports what is no TOSCA, such as a WSDL file.
            let is_foreign = |span: &Span| self.layout.files[&id].imports.iter().all(|tie| tie.span != *span);
            let foreign =
                member.references.imports.iter().filter(|(span, _)| is_xml(member.source.text()) && is_foreign(span));
            let foreign = foreign.filter_map(|(span, path)| Some((*span, path.clone().filter(|path| !is_url(path))?)));
            for (span, written) in member.references.artifacts.iter().cloned().chain(foreign) {
                if let Some(found) = finder.find(&member.path, &written) {
                    artifacts.extend(found.files);
                    links.push((id, span, found.path, written));
                } else if written.contains(['.', '/']) && !written.contains(' ') {
                    // Any other word may be a command, or the name of an artifact.
                    self.missing.insert(written);
                }
            }
        }

        let local = self.members.values().filter(|member| !is_url(member.source.name())).map(|member| &member.path);
        let service = self.members[&self.service].path.clone();
        let folders = local.chain(links.iter().map(|(_, _, path, _)| path)).filter_map(|path| path.parent());
        let root = folders.map(|folder| shared_parts(folder, &service)).min().unwrap_or(0);
        // A search of the folder would skip what starts with a dot, and take a `.csar` for an archive.
        let part =
            |part: &str| part.strip_prefix('.').map_or(part.to_owned(), |rest| format!("_{rest}")).replace(':', "_");
        let placed = |path: &Path| -> PathBuf {
            let parts = path.iter().skip(root.max(1)).map(|own| part(&own.to_string_lossy()));
            std::iter::once(FOLDER.to_owned()).chain(parts).collect()
        };
        for member in self.members.values_mut() {
            member.path = match member.source.name().split_once(":/").filter(|_| is_url(member.source.name())) {
                Some((_, rest)) => [FOLDER, REMOTE].into_iter().chain(rest.split(['/', '\\'])).map(part).collect(),
                None => placed(&member.path),
            };
        }
        self.artifacts = artifacts.into_iter().map(|(path, payload)| (placed(&path), payload)).collect();

        let mut links: Vec<_> =
            links.into_iter().map(|(id, span, to, old)| (id, span, placed(&to), Some(old))).collect();
        for (&id, member) in &self.members {
            let written: HashMap<_, _> = member.references.imports.iter().cloned().collect();
            for tie in &self.layout.files[&id].imports {
                links.extend(
                    written.get(&tie.span).map(|old| (id, tie.span, self.members[&tie.file].path.clone(), old.clone())),
                );
            }
        }
        for (id, span, to, written) in links {
            let Some(member) = self.members.get_mut(&id) else { continue };
            if written.is_none_or(|written| tidy(&member.path.with_file_name("").join(written)) != to) {
                member.moves.insert(span.range().start, relative(&member.path, &to));
            }
        }
    }

    pub fn text(&self, file: FileId) -> &str {
        self.members[&file].source.text()
    }

    pub fn path(&self, file: FileId) -> &Path {
        &self.members[&file].path
    }

    pub fn moves(&self, file: FileId) -> &Moves {
        &self.members[&file].moves
    }

    /// A YAML file as it is to be in the adapter.
    pub fn tree(&self, file: FileId) -> Option<Tree> {
        Some(moved_tree(Document::glance(self.text(file))?.root(), self.moves(file)))
    }

    /// The files here that define the type. A built-in one needs none.
    pub fn definers(&self, name: &str) -> Vec<FileId> {
        let defined = self.types.get(name).map(|&index| &self.layout.types[index]).filter(|own| !own.is_shipped);
        defined.iter().flat_map(|own| &own.files).copied().filter(|file| self.members.contains_key(file)).collect()
    }

    /// The spellings that more than one type here has.
    pub fn contested(&self) -> BTreeSet<&str> {
        let here = self.layout.types.iter().filter(|own| own.is_shipped || !self.definers(&own.name).is_empty());
        let mut seen = BTreeSet::new();
        here.map(|own| spelling(&own.name)).filter(|&name| !seen.insert(name)).collect()
    }

    /// The files that `file` imports, directly or not, each with the prefixes that its names then have.
    pub fn reach(&self, file: FileId) -> BTreeMap<FileId, String> {
        let mut reach = BTreeMap::new();
        let mut pending = VecDeque::from([(file, String::new())]);
        while let Some((file, prefix)) = pending.pop_front() {
            reach.entry(file).or_insert_with(|| {
                for tie in &self.layout.files[&file].imports {
                    let colon = if tie.prefix.is_empty() { "" } else { ":" };
                    pending.push_back((tie.file, format!("{prefix}{}{colon}", tie.prefix)));
                }
                prefix
            });
        }
        reach
    }

    /// A library's own topology would be one more service in the folder, and is left out.
    fn copy(&self, file: FileId) -> String {
        let Member { source, moves, is_library, .. } = &self.members[&file];
        if is_xml(source.text()) {
            return spliced(source.text(), Vec::new(), moves);
        }
        let changed = self.tree(file).and_then(|mut tree| {
            let topologies = ["topology_template", "service_template"].into_iter().filter(|_| *is_library);
            (topologies.filter_map(|key| tree.remove(key)).count() > 0 || !moves.is_empty()).then_some(tree)
        });
        changed.map_or_else(|| source.text().to_owned(), |tree| rewritten(source.text(), &tree))
    }

    /// Every file, with the `written` ones added or in place of their originals.
    pub fn finish(mut self, written: Vec<(PathBuf, String)>, notes: &mut Vec<String>) -> Vec<AdapterFile> {
        if !self.missing.is_empty() {
            let names: Vec<_> = self.missing.iter().map(|name| format!("`{name}`")).collect();
            notes.push(format!(
                "these artifacts are not under the given paths, and were not copied: {}",
                names.join(", ")
            ));
        }
        let mut files = std::mem::take(&mut self.artifacts);
        let copies = self.members.iter().map(|(&id, member)| (member.path.clone(), self.copy(id)));
        files.extend(copies.chain(written).map(|(path, text)| (path, Payload::Text(text))));
        files.into_iter().map(|(path, payload)| AdapterFile { path, payload }).collect()
    }
}
