//! Gathers the types of the template, of its substitutes and of the local files that they import, into one file.
//!
//! Copies of a type become one, and different types of one name get a name each. What is published under a URL or as
//! a profile stays an import.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use hashbrown::{HashMap, HashSet};
use indexmap::{IndexMap, IndexSet};
use walkdir::WalkDir;

use super::files::{File, Files, Import, Origin};
use super::slots::{self, Side, Slot};
use super::topology::Topology;
use super::trees::{Edit, name};
use crate::diagnostic::Diagnostic;
use crate::document::Tree;
use crate::source::FileId;
use crate::tosca::{is_url, minor_version};

const TYPE_SECTIONS: [&str; 8] = [
    "data_types",
    "artifact_types",
    "capability_types",
    "interface_types",
    "relationship_types",
    "node_types",
    "group_types",
    "policy_types",
];

/// The sections that are joined name by name.
const SHARED_SECTIONS: [&str; 2] = ["repositories", "functions"];

/// The name in the flat template of each type that a file can name.
type Names = Rc<HashMap<String, String>>;

struct Definition {
    /// With the paths as written, so that it loads as a copy of the original.
    original: Tree,
    /// With paths that start at the output. It is absent if an import gives the type.
    moved: Option<Tree>,
    /// That of the original.
    digest: u64,
    origin: Origin,
}

pub(super) struct Definitions {
    template: Rc<File>,
    /// The whereabouts of the output.
    output: PathBuf,
    /// Where the originals of the files in memory lie.
    homes: HashMap<String, PathBuf>,
    version: String,
    /// The names that the loader found more than one type for.
    contested: HashSet<String>,
    imports: IndexSet<Tree>,
    shared: IndexMap<(&'static str, String), Tree>,
    types: IndexMap<(&'static str, String), Definition>,
    names: HashMap<FileId, Names>,
    /// The files that stay imports.
    reserved: HashSet<FileId>,
}

fn own_types(file: &File) -> impl Iterator<Item = (&'static str, &str, &Tree)> {
    let of = |section| file.root.child(section).map(Tree::pairs).unwrap_or_default();
    TYPE_SECTIONS
        .into_iter()
        .flat_map(move |section| of(section).into_iter().map(move |(key, body)| (section, name(key), body)))
}

fn visit(section: &str, body: &mut Tree, side: Side, visitor: &mut dyn FnMut(Slot, &mut Tree)) {
    if section == "interface_types" {
        slots::visit_interface(body, side, visitor)
    } else {
        slots::visit(body, side, visitor)
    }
}

fn rename(tree: &mut Tree, names: &HashMap<String, String>) {
    if let Some(new) = names.get(name(tree)).filter(|&new| new != name(tree)) {
        *tree = new.as_str().into();
    }
}

fn prefixed(prefix: &str, name: &str) -> Vec<String> {
    if prefix.is_empty() { vec![name.to_owned()] } else { vec![format!("{prefix}:{name}"), format!("{prefix}.{name}")] }
}

/// A hash that neither prose, quotes nor the order of keys changes.
fn digest(tree: &Tree) -> u64 {
    digest_under("", tree)
}

/// A `description` is no prose where `key` holds a value, or names parameters.
fn digest_under(key: &str, tree: &Tree) -> u64 {
    let is_value = matches!(key, "default" | "value" | "constraints" | "validation");
    let has_prose = !is_value && !matches!(key, "properties" | "attributes" | "inputs" | "outputs");
    let is_prose = |(own, value): &&(Tree, Tree)| has_prose && name(own) == "description" && value.spelling().is_some();
    let entry =
        |(own, value): &(Tree, Tree)| (digest(own), digest_under(if is_value { key } else { name(own) }, value));
    let mut entries: Vec<_> = tree.entries().iter().filter(|own| !is_prose(own)).map(entry).collect();
    entries.sort_unstable();
    hash((tree.spelling(), tree.items().iter().map(|item| digest_under(key, item)).collect::<Vec<_>>(), entries))
}

/// The name and the bytes of each file of an artifact, which may be a folder.
fn contents(artifact: &Path) -> impl Iterator<Item = (Option<PathBuf>, Option<Vec<u8>>)> {
    let files = WalkDir::new(artifact).sort_by_file_name().into_iter().flatten().filter(|own| own.path().is_file());
    files.map(move |own| (own.path().strip_prefix(artifact).ok().map(Path::to_owned), std::fs::read(own.path()).ok()))
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

impl Definitions {
    pub fn new(
        template: &Rc<File>,
        output: PathBuf,
        homes: HashMap<String, PathBuf>,
        contested: HashSet<String>,
    ) -> Self {
        Self {
            template: Rc::clone(template),
            output,
            homes,
            version: template.version().unwrap_or_default().to_owned(),
            contested,
            imports: IndexSet::new(),
            shared: IndexMap::new(),
            types: IndexMap::new(),
            names: HashMap::new(),
            reserved: HashSet::new(),
        }
    }

    /// Takes in what the file defines, and returns its topology in the terms of the flat template.
    pub fn topology(&mut self, file: &Rc<File>, files: &mut Files) -> Result<Topology, Diagnostic> {
        let names = self.absorb(file, files)?;
        let mut topology = Topology::read(file);
        let templates: HashSet<_> = topology.nodes.keys().chain(topology.relationships.keys()).cloned().collect();
        let mut mappings = topology.mappings.take();
        mappings.iter_mut().filter_map(|own| own.body.child_mut("node_type")).for_each(|own| rename(own, &names));
        for (side, template) in topology.templates_mut() {
            slots::visit(&mut template.body, side, &mut |slot, tree| {
                if slot == Slot::Type || slot == Slot::TypeOrTemplate && !templates.contains(name(tree)) {
                    rename(tree, &names);
                }
            });
            file.syntax().rewrite(&mut template.body, &mut |function, arguments| {
                let new =
                    arguments.first().filter(|_| function == "get_nodes_of_type").and_then(|old| names.get(name(old)));
                let key = if file.syntax().is_version_2 { "$get_nodes_of_type" } else { "get_nodes_of_type" };
                Ok::<_, Diagnostic>(new.map(|new| Tree::map([(key, new.as_str())])))
            })?;
            self.move_paths("", &mut template.body, side, &template.origin)?;
        }
        Ok(Topology { mappings, ..topology })
    }

    /// Makes the paths of artifacts start at the output, and returns the files.
    fn move_paths(
        &self,
        section: &str,
        body: &mut Tree,
        side: Side,
        origin: &Origin,
    ) -> Result<Vec<PathBuf>, Diagnostic> {
        let artifacts = body.child("artifacts").map(Tree::pairs).unwrap_or_default();
        let is_alias = |(key, artifact): &&(Tree, Tree)| artifact.child("file").unwrap_or(artifact) != key;
        let aliases: HashSet<_> = artifacts.into_iter().filter(is_alias).map(|(key, _)| key.clone()).collect();
        let mut found = Vec::new();
        visit(section, body, side, &mut |slot, tree| {
            if slot == Slot::Path && !aliases.contains(tree) {
                let own = origin.file.source.name();
                let file = slots::artifact_file(
                    name(tree),
                    self.homes.get(own).map_or(Path::new(own), PathBuf::as_path),
                    origin,
                );
                if let Ok(Some(file)) = &file {
                    *tree = slots::from_output(&self.output, file).into();
                }
                found.extend(file.transpose());
            }
        });
        found.into_iter().collect()
    }

    fn absorb(&mut self, file: &Rc<File>, files: &mut Files) -> Result<Names, Diagnostic> {
        if let Some(names) = self.names.get(&file.id) {
            return Ok(Rc::clone(names));
        }
        // Imports may go in a circle.
        let own: HashMap<_, _> = own_types(file).map(|(_, name, _)| (name.to_owned(), name.to_owned())).collect();
        self.names.insert(file.id, Rc::new(own.clone()));
        self.take_version(file)?;
        let mut names = HashMap::new();
        for import in &file.imports {
            let Some((written, found)) = &import.found else {
                self.imports.insert(import.entry.clone());
                continue;
            };
            let imported = files.get(found.file)?;
            if let Some(entry) = self.kept(file, import, written, &imported) {
                self.imports.insert(entry);
                self.reserved.extend(files.closure(imported.id));
                self.reserve(&imported, &found.prefix, import, files, &mut HashSet::new())?;
                continue;
            }
            for (old, new) in stacker::maybe_grow(1 << 17, 1 << 21, || self.absorb(&imported, files))?.iter() {
                names.extend(prefixed(&found.prefix, old).into_iter().map(|old| (old, new.clone())));
            }
        }
        // In 1.x a file may name a type of any other that is loaded.
        for definers in files.definers(file.id) {
            let is_known = |id: &FileId| self.names.contains_key(id) || self.reserved.contains(id);
            if let Some(&definer) = definers.first().filter(|_| !definers.iter().any(is_known)) {
                for (old, new) in self.absorb(&files.get(definer)?, files)?.iter() {
                    names.entry(old.clone()).or_insert_with(|| new.clone());
                }
            }
        }
        names.extend(own);
        self.take_shared(file)?;
        self.take_types(file, &mut names)?;
        let names = Rc::new(names);
        self.names.insert(file.id, Rc::clone(&names));
        Ok(names)
    }

    /// The entry that imports the file from the output, unless its types are to be copied.
    fn kept(&self, importer: &File, import: &Import, written: &str, imported: &File) -> Option<Tree> {
        let has = |key| import.entry.pairs().iter().any(|(own, value)| name(own) == key || value.child(key).is_some());
        let is_beside =
            || importer.source.path().is_some_and(|path| !slots::from_output(&self.output, path).contains('/'));
        if is_url(written) && !written.starts_with("file:") || has("repository") || has("profile") && is_beside() {
            return Some(import.entry.clone());
        }
        let is_alien =
            imported.version().is_some() && imported.syntax().is_version_2 != self.template.syntax().is_version_2;
        if !is_alien && imported.root.child("profile").is_none() && imported.root.child("functions").is_none() {
            return None;
        }
        let is_version_2 = self.template.syntax().is_version_2;
        let (file_key, prefix_key) = if is_version_2 { ("url", "namespace") } else { ("file", "namespace_prefix") };
        let prefix = import.found.as_ref().map(|(_, found)| found.prefix.clone()).filter(|prefix| !prefix.is_empty());
        let path = slots::from_output(&self.output, imported.source.path()?);
        Some(Tree::map([(file_key, path)].into_iter().chain(prefix.map(|prefix| (prefix_key, prefix)))))
    }

    /// Notes the types that an import gives, so that no copied type hides one of them.
    fn reserve(
        &mut self,
        file: &Rc<File>,
        prefix: &str,
        import: &Import,
        files: &mut Files,
        seen: &mut HashSet<FileId>,
    ) -> Result<(), Diagnostic> {
        if !seen.insert(file.id) {
            return Ok(());
        }
        for (section, own, body) in own_types(file) {
            let key = (section, prefixed(prefix, own).swap_remove(0));
            let origin = Origin::new(file, &[section, own]);
            let new = Definition { original: body.clone(), moved: None, digest: digest(body), origin };
            if let Some(other) = self.types.get(&key)
                && self.contested.contains(own)
                && digest(&other.original) != new.digest
            {
                let message = format!("this import gives a type `{}`, and so does another file", key.1);
                let error = Diagnostic::error("not-carried-over", message).at(import.span);
                return Err(error
                    .label(other.origin.span(), "the other type")
                    .help("give the import a namespace prefix"));
            }
            self.types.insert(key, new);
        }
        for (_, found) in file.imports.iter().filter_map(|import| import.found.as_ref()) {
            if found.prefix.is_empty() {
                self.reserve(&files.get(found.file)?, prefix, import, files, seen)?;
            }
        }
        Ok(())
    }

    /// The flat template has the latest version of its parts, or the dialect that extends them.
    fn take_version(&mut self, file: &Rc<File>) -> Result<(), Diagnostic> {
        let Some(version) = file.version().filter(|&version| version != self.version) else { return Ok(()) };
        let is_dialect = |version: &str| !version.contains("simple_yaml") && !version.contains("/simple/yaml/");
        let family =
            |version: &str| version.trim_end_matches(|last: char| last.is_ascii_digit() || last == '_').to_owned();
        let rank = |version: &str| Some((is_dialect(version), minor_version(version)?, version.to_owned()));
        match (rank(version), rank(&self.version)) {
            (Some(new), Some(old)) if !(new.0 && old.0) || family(version) == family(&self.version) => {
                self.version = new.max(old).2;
                Ok(())
            }
            _ => {
                let message = format!("a file in `{version}` cannot become part of a template in `{}`", self.version);
                Err(Origin::new(file, &["tosca_definitions_version"]).uncarried(message, "write both in one version"))
            }
        }
    }

    fn take_shared(&mut self, file: &Rc<File>) -> Result<(), Diagnostic> {
        for section in SHARED_SECTIONS {
            for (key, body) in file.root.child(section).map(Tree::pairs).unwrap_or_default() {
                let origin = Origin::new(file, &[section, name(key)]);
                let mut body = body.clone();
                for signature in body.child_mut("signatures").map_or(&mut [][..], Tree::one_or_more_mut) {
                    self.move_paths(section, signature, Side::Definition, &origin)?;
                }
                let meaning = |body: &Tree| digest(body.child("url").unwrap_or(body));
                let wanted = meaning(&body);
                if meaning(self.shared.entry((section, name(key).to_owned())).or_insert(body)) != wanted {
                    let message = format!("another file has a different `{}` under `{section}`", name(key));
                    return Err(origin.uncarried(message, "rename one of them"));
                }
            }
        }
        Ok(())
    }

    /// A type that refers to a renamed one differs from its namesake in turn, so this repeats until no name changes.
    fn take_types(&mut self, file: &Rc<File>, names: &mut HashMap<String, String>) -> Result<(), Diagnostic> {
        loop {
            let (mut new, mut clashing) = (Vec::new(), Vec::new());
            for (section, own, body) in own_types(file) {
                let origin = Origin::new(file, &[section, own]);
                let mut original = body.clone();
                visit(section, &mut original, Side::Definition, &mut |slot, tree| {
                    if slot == Slot::Type {
                        rename(tree, names);
                    }
                });
                let mut moved = original.clone();
                let artifacts = self.move_paths(section, &mut moved, Side::Definition, &origin)?;
                let key = (section, names[own].clone());
                let definition = Definition { digest: digest(&original), original, moved: Some(moved), origin };
                match self.types.get(&key) {
                    None => new.push((key, definition)),
                    Some(other) if self.is_copy(section, own, &definition, &artifacts, other)? => {}
                    Some(_) => clashing.push(own),
                }
            }
            if clashing.is_empty() {
                self.types.extend(new);
                return Ok(());
            }
            for own in clashing {
                let number =
                    names[own].strip_prefix(own).and_then(|rest| rest.strip_prefix('_')?.parse().ok()).unwrap_or(1);
                let mut free = (number + 1..u32::MAX).map(|number| format!("{own}_{number}"));
                let free = free.find(|free| !names.contains_key(free));
                names.extend(free.map(|free| (own.to_owned(), free)));
            }
        }
    }

    /// Types that read the same still differ if their scripts do.
    fn is_copy(
        &self,
        section: &str,
        own: &str,
        new: &Definition,
        artifacts: &[PathBuf],
        other: &Definition,
    ) -> Result<bool, Diagnostic> {
        let is_namesake = || other.origin.file.root.child(section).is_some_and(|types| types.get(own).is_some());
        if new.digest != other.digest && (self.contested.contains(own) || !is_namesake()) {
            return Ok(false);
        }
        if artifacts.is_empty() || other.moved.is_none() || other.moved == new.moved {
            return Ok(true);
        }
        let others = self.move_paths(section, &mut other.original.clone(), Side::Definition, &other.origin)?;
        let is_same = |(own, other): (&PathBuf, &PathBuf)| contents(own).eq(contents(other));
        Ok(artifacts.len() == others.len() && artifacts.iter().zip(&others).all(is_same))
    }

    /// The definition that the flat template will hold, if it is to hold one of that name.
    pub fn written_mut(&mut self, kind: &str, name: &str) -> Option<&mut Tree> {
        let section = TYPE_SECTIONS.into_iter().find(|section| section.strip_suffix("_types") == Some(kind))?;
        self.types.get_mut(&(section, name.to_owned()))?.moved.as_mut()
    }

    pub fn origin(&self, section: &str, name: &str) -> Option<&Origin> {
        let section = TYPE_SECTIONS.into_iter().find(|&own| own == section)?;
        Some(&self.types.get(&(section, name.to_owned()))?.origin)
    }

    /// The files that were taken in.
    pub fn files(&self) -> impl Iterator<Item = FileId> {
        self.names.keys().chain(&self.reserved).copied()
    }

    /// The whole file. In a `draft` the types are still copies of those in the catalog.
    pub fn document(&self, topology: Tree, draft: bool) -> Tree {
        let is_kept = |(key, _): &&(Tree, Tree)| {
            let rebuilt = ["imports", "tosca_definitions_version", self.template.topology_key()];
            !rebuilt.iter().chain(&TYPE_SECTIONS).chain(&SHARED_SECTIONS).any(|&own| own == name(key))
        };
        let mut root = Tree::map([("tosca_definitions_version", self.version.as_str())]);
        root.entries_mut().extend(self.template.root.entries().iter().filter(is_kept).cloned());
        if !self.imports.is_empty() {
            root.append("imports", self.imports.iter().cloned());
        }
        let mut add = |section: &str, name: &str, body: &Tree| {
            root.entry(section).entries_mut().push((name.into(), body.clone()))
        };
        self.shared.iter().for_each(|((section, name), body)| add(section, name, body));
        for wanted in TYPE_SECTIONS {
            for ((section, name), definition) in self.types.iter().filter(|((section, _), _)| *section == wanted) {
                if let Some(moved) = &definition.moved {
                    add(section, name, if draft { &definition.original } else { moved });
                }
            }
        }
        *root.entry(self.template.topology_key()) = topology;
        root
    }
}
