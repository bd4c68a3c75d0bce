//! The files that were loaded, as trees that can still say where their parts were written.

use std::cell::OnceCell;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use hashbrown::HashMap;
use indexmap::IndexSet;

use super::trees::{Edit, Syntax};
use crate::catalog::Catalog;
use crate::diagnostic::Diagnostic;
use crate::document::{Document, Node, Tree};
use crate::source::{FileId, SourceFile, Span};
use crate::tosca::{Layout, Tie};

/// How many keys deep a file's places are known: as far as the entries of a template's sections.
const PLACE_DEPTH: usize = 5;

pub(super) struct File {
    pub id: FileId,
    pub source: Arc<SourceFile>,
    pub root: Tree,
    pub imports: Vec<Import>,
    places: OnceCell<HashMap<Vec<String>, Span>>,
}

pub(super) struct Import {
    pub entry: Tree,
    pub span: Span,
    /// The name as written and what it led to, unless that is built in.
    pub found: Option<(String, Tie)>,
}

/// Where something was written: a file, and the keys that lead to it.
#[derive(Clone)]
pub(super) struct Origin {
    pub file: Rc<File>,
    path: Vec<String>,
}

pub(super) struct Files {
    sources: HashMap<FileId, Arc<SourceFile>>,
    ids: HashMap<String, FileId>,
    imports: HashMap<Span, Tie>,
    layout: Arc<Layout>,
    read: HashMap<FileId, Rc<File>>,
}

impl Files {
    pub fn new(catalog: &mut Catalog) -> Self {
        let layout = Arc::clone(&catalog.layout);
        let imports = layout.files.values().flat_map(|ties| &ties.imports).map(|tie| (tie.span, tie.clone())).collect();
        let all = catalog.engine().sources();
        let sources = all.ids().map(|id| (id, Arc::clone(all.get(id)))).collect();
        let ids = all.ids().map(|id| (all.get(id).name().to_owned(), id)).collect();
        Self { sources, ids, imports, layout, read: HashMap::new() }
    }

    /// The file and all that it imports, in the order found.
    pub fn closure(&self, file: FileId) -> IndexSet<FileId> {
        let mut found = IndexSet::from([file]);
        let mut next = 0;
        while let Some(&file) = found.get_index(next) {
            found.extend(self.layout.files.get(&file).into_iter().flat_map(|ties| &ties.imports).map(|tie| tie.file));
            next += 1;
        }
        found
    }

    /// For each of the user's types that the file names, the files that define it.
    pub fn definers(&self, file: FileId) -> Vec<Vec<FileId>> {
        let types =
            self.layout.files.get(&file).into_iter().flat_map(|ties| &ties.types).map(|&own| &self.layout.types[own]);
        types.filter(|own| !own.is_shipped).map(|own| own.files.clone()).collect()
    }

    pub fn named(&mut self, name: &str) -> Result<Rc<File>, Diagnostic> {
        let id = self
            .ids
            .get(name)
            .ok_or_else(|| Diagnostic::unreadable(Path::new(name), &std::io::Error::other("it has changed")))?;
        self.get(*id)
    }

    pub fn get(&mut self, id: FileId) -> Result<Rc<File>, Diagnostic> {
        if let Some(file) = self.read.get(&id) {
            return Ok(Rc::clone(file));
        }
        let source = &self.sources[&id];
        let document = Document::parse(id, source.text(), &[], &mut Vec::new()).ok();
        let is_yaml =
            |document: &Document<'_>| document.root().is_map() && !source.text().trim_start().starts_with('<');
        let Some(document) = document.filter(is_yaml) else {
            let message = format!("`{}` is not YAML, and only YAML can be resolved", source.name());
            return Err(Diagnostic::error("unsupported-dialect", message).at(Span::new(id, 0..0)));
        };
        let imports = document.root().get("imports").map(|section| self.imports_of(section)).unwrap_or_default();
        let root = document.root().into();
        let file = Rc::new(File { id, source: Arc::clone(source), root, imports, places: OnceCell::new() });
        self.read.insert(id, Rc::clone(&file));
        Ok(file)
    }

    fn imports_of(&self, section: Node<'_>) -> Vec<Import> {
        let is_single = !section.is_map() || ["file", "url", "profile"].iter().any(|key| section.get(key).is_some());
        let entries: Vec<_> = match section.is_list() {
            true => section.items().collect(),
            false if is_single => vec![section],
            false => section.entries().map(|(_, entry)| entry).collect(),
        };
        let import = |entry: Node<'_>| Import { entry: entry.into(), span: entry.span(), found: self.found(entry) };
        entries.into_iter().map(import).collect()
    }

    fn found(&self, node: Node<'_>) -> Option<(String, Tie)> {
        match node.text() {
            Some(written) => Some((written.to_owned(), self.imports.get(&node.span())?.clone())),
            None => node.entries().find_map(|(_, value)| self.found(value)),
        }
    }
}

impl File {
    pub fn version(&self) -> Option<&str> {
        self.root.word("tosca_definitions_version")
    }

    pub fn syntax(&self) -> Syntax {
        Syntax { is_version_2: self.version() == Some(crate::tosca::VERSION_2) }
    }

    /// The key of the topology, whether or not the file has one.
    pub fn topology_key(&self) -> &'static str {
        if self.root.get("service_template").is_some() { "service_template" } else { "topology_template" }
    }

    fn places(&self) -> &HashMap<Vec<String>, Span> {
        fn record(node: Node<'_>, path: &mut Vec<String>, places: &mut HashMap<Vec<String>, Span>) {
            for (key, value) in node.entries().chain(node.items().flat_map(Node::entries)) {
                path.push(key.items().next().unwrap_or(key).spelling().unwrap_or_default().to_owned());
                places.entry(path.clone()).or_insert(key.span());
                if path.len() < PLACE_DEPTH {
                    record(value, path, places);
                }
                path.pop();
            }
        }
        self.places.get_or_init(|| {
            let mut places = HashMap::new();
            if let Ok(document) = Document::parse(self.id, self.source.text(), &[], &mut Vec::new()) {
                record(document.root(), &mut Vec::new(), &mut places);
            }
            places
        })
    }
}

impl Origin {
    pub fn new(file: &Rc<File>, path: &[&str]) -> Self {
        Self { file: Rc::clone(file), path: Vec::new() }.below(path)
    }

    pub fn below(&self, keys: &[&str]) -> Self {
        let path = self.path.iter().cloned().chain(keys.iter().map(|&key| key.to_owned())).collect();
        Self { file: Rc::clone(&self.file), path }
    }

    /// The place of the last key that is written.
    pub fn span(&self) -> Span {
        let written = (1..=self.path.len()).rev().find_map(|length| self.file.places().get(&self.path[..length]));
        written.copied().unwrap_or(Span::new(self.file.id, 0..0))
    }

    /// The error for something here that a flat template cannot say.
    pub fn uncarried(&self, message: String, help: &str) -> Diagnostic {
        Diagnostic::error("not-carried-over", message).at(self.span()).help(help)
    }
}
