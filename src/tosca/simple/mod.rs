//! Lowers a file of the TOSCA Simple Profile, 1.0 to 1.3, or of TOSCA 2.0, to the rows of `rules/schema.dl`.
//!
//! One grammar covers the five versions: every form of any of them is accepted in all, and the version counts only
//! where it changes a meaning. An error is raised only where a meaning cannot be made out.
//!
//! This module reads the top level of a file.

mod definitions;
mod filters;
mod functions;
mod operations;
mod paper_forms;
mod shape;
mod substitution;
mod topology;
mod types;
mod values;
mod workflows;

use hashbrown::HashMap;

pub(super) use self::filters::OPERATORS as FILTER_OPERATORS;
use self::shape::Entry;
pub(crate) use self::values::{FUNCTIONS, called_function};
use super::dialect::{VERSION_2, is_simple_profile};
use super::unit::{Cell, Import, Kind, Unit};
use crate::diagnostic::Diagnostic;
use crate::document::Node;
use crate::tosca::facets::Facets;

const FILE_KEYS: &[&str] = &[
    "tosca_definitions_version",
    "tosca_default_namespace",
    "namespace",
    "profile",
    "description",
    "dsl_definitions",
    "template_name",
    "template_author",
    "template_version",
];

/// The unit that is being filled.
struct Lowering {
    unit: Unit,
}

/// Whether this top-level key holds types or a topology.
pub(super) fn holds_definitions(key: &str) -> bool {
    matches!(key, "topology_template" | "service_template") || section_kind(key).is_some()
}

fn section_kind(key: &str) -> Option<Kind> {
    let word = key.strip_suffix("_types")?;
    Kind::ALL.into_iter().find(|kind| kind.word() == word)
}

/// Lowers the file whose top-level map is `root`. The topology is read only if a `stem` is given, which names the
/// service unless the file does.
pub(super) fn lower(root: Node<'_>, stem: Option<&str>, mentions_dcc: bool) -> Unit {
    let mut lowering = Lowering { unit: Unit::with_room(root.span().range().len()) };
    lowering.unit.is_version_2 = root.get("tosca_definitions_version").and_then(Node::text) == Some(VERSION_2);
    lowering.unit.mentions_dcc = mentions_dcc;
    lowering.file(root, stem);
    lowering.unit
}

impl Lowering {
    fn file(&mut self, root: Node<'_>, stem: Option<&str>) {
        let repositories = self.repositories(root.get("repositories"));
        for entry in self.keys(root, "a TOSCA file") {
            match (entry.name, section_kind(entry.name)) {
                (_, Some(kind)) => self.types(kind, entry, root.get("profile")),
                ("metadata", _) => self.metadata(Facets::new("file_metadata", &[Cell::File]), entry),
                ("imports", _) => self.imports(entry.value, &repositories),
                ("repositories", _) => {}
                ("functions", _) => self.functions(entry),
                ("topology_template" | "service_template", _) => {
                    let Some(stem) = stem else { continue };
                    if self.unit.service.is_some() {
                        let error =
                            Diagnostic::error("duplicate-name", "this file has two topologies").at(entry.span());
                        self.unit.diagnostics.push(error.help("keep `topology_template` or `service_template`"));
                    }
                    // Drafts of 1.0 put the name at the top level.
                    let places = [root.get("metadata"), entry.value.get("metadata"), Some(root)].into_iter().flatten();
                    let mut names = places.filter_map(|map| map.get("template_name")?.text());
                    self.unit.service = Some(names.find(|name| !name.is_empty()).unwrap_or(stem).to_owned());
                    self.topology(entry);
                }
                _ => self.other_key(Facets::new("file_facet", &[Cell::File]), entry, FILE_KEYS, "a TOSCA file"),
            }
        }
    }

    /// Records the repositories, and returns the URL of each.
    fn repositories<'d>(&mut self, section: Option<Node<'d>>) -> HashMap<&'d str, &'d str> {
        let mut urls = HashMap::new();
        for repository in section.map(|section| self.named(section, "repositories")).unwrap_or_default() {
            let facets = Facets::new("repository_facet", &[Cell::File, self.unit.text(repository.name)]);
            for entry in self.long_form(repository.value, "url", "a repository") {
                self.facet(facets, entry);
                if entry.name == "url" {
                    urls.extend(self.name(entry.value, "a URL").map(|url| (repository.name, url)));
                }
            }
        }
        urls
    }

    fn imports(&mut self, section: Node<'_>, repositories: &HashMap<&str, &str>) {
        if section.is_map() && self.import_target(section).is_none() {
            return section.entries().for_each(|(_, import)| self.import(import, repositories));
        }
        for item in shape::members(section) {
            // 1.0 and 1.1 give each import a name, which nothing refers to.
            let named = item.entries().next().filter(|(key, value)| {
                item.entries().len() == 1 && (value.is_map() || !self.unit.is_version_2 && key.text() != Some("file"))
            });
            self.import(named.map_or(item, |(_, import)| import), repositories);
        }
    }

    /// What the long form of an import points to.
    fn import_target<'d>(&self, import: Node<'d>) -> Option<Node<'d>> {
        let keys: &[&str] = if self.unit.is_version_2 { &["profile", "url", "file"] } else { &["file"] };
        keys.iter().find_map(|key| import.get(key))
    }

    fn import(&mut self, import: Node<'_>, repositories: &HashMap<&str, &str>) {
        let Some(written) = (if import.is_map() { self.import_target(import) } else { Some(import) }) else {
            return self.missing_key(import, if self.unit.is_version_2 { "url" } else { "file" }, "this import");
        };
        let Some(file) = self.name(written, "a file's name") else { return };
        if is_simple_profile(file) {
            return;
        }
        let mut repository = None;
        if let Some(node) = import.get("repository") {
            let Some(name) = self.name(node, "a repository's name") else { return };
            let Some(&url) = repositories.get(name) else {
                let error = Diagnostic::error("unknown-repository", format!("no repository `{name}` has a `url` here"));
                let error = error.at(node.span()).help("declare it under `repositories` in this file");
                return self.unit.diagnostics.push(error);
            };
            repository = Some(url.to_owned());
        }
        let is_version_2 = self.unit.is_version_2;
        let prefix = import.get("namespace").filter(|_| is_version_2).or_else(|| import.get("namespace_prefix"));
        let prefix = prefix.and_then(|prefix| self.name(prefix, "a prefix")).unwrap_or("").to_owned();
        // In 2.0 an absolute path starts at the root of the importer's repository, and not at that of the disk.
        let file = file.strip_prefix('/').filter(|_| is_version_2).unwrap_or(file).to_owned();
        let is_profile = is_version_2 && import.get("profile").is_some();
        let import = Import { file, repository, prefix, is_profile, span: written.span() };
        self.unit.imports.push(import);
    }

    /// Records each entry of a `metadata` map. Anything else is kept whole, under the key "".
    fn metadata(&mut self, facets: Facets, entry: Entry<'_>) {
        if !entry.value.is_map() {
            return self.facet(facets, Entry { name: "", ..entry });
        }
        for entry in self.named(entry.value, "metadata") {
            self.facet(facets, entry);
        }
    }

    fn defined_at(&mut self, subject: Cell, key: Node<'_>) {
        let (line, column) = key.position();
        self.unit.add(
            "defined_at",
            &[subject, Cell::File, Cell::Int(line.into()), Cell::Int(column.into())],
            key.span(),
        );
    }
}
