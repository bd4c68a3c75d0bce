//! Finds where a file names other files, and writes it anew with other paths there.

use std::collections::BTreeMap;
use std::ops::Range;

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

use crate::document::{Document, Node, Tree, XmlDocument};
use crate::source::{FileId, Span};
use crate::tosca::{is_url, is_xml};

/// What a URI must escape in a path, and an XML attribute too.
const ESCAPED: &AsciiSet =
    &CONTROLS.add(b' ').add(b'%').add(b'#').add(b'?').add(b'"').add(b'\'').add(b'<').add(b'>').add(b'&');

/// New paths, by the start of the old ones in the text.
pub(super) type Moves = BTreeMap<usize, String>;

/// What a file names besides its types.
#[derive(Default)]
pub(super) struct References {
    /// Each place that may import a file, with the path if it is a plain one.
    pub imports: Vec<(Span, Option<String>)>,
    pub artifacts: Vec<(Span, String)>,
    /// The names of XML's artifact and policy templates.
    pub templates: Vec<String>,
}

pub(super) fn uri(path: &str) -> String {
    utf8_percent_encode(path, ESCAPED).to_string()
}

impl References {
    pub fn of(id: FileId, text: &str) -> Self {
        let mut found = Self::default();
        if is_xml(text) {
            XmlDocument::parse(id, text).iter().for_each(|document| found.xml(document));
        } else if let Ok(document) = Document::parse(id, text, &[], &mut Vec::new()) {
            for (key, section) in document.root().entries() {
                match key.text().unwrap_or_default() {
                    "imports" => found.yaml_imports(section, true),
                    "metadata" | "repositories" | "dsl_definitions" | "data_types" => {}
                    _ => found.yaml_artifacts(section),
                }
            }
        }
        found.artifacts.retain(|(_, path)| !is_url(path) && !path.is_empty() && !path.contains('\n'));
        found
    }

    fn xml(&mut self, document: &XmlDocument<'_>) {
        for element in document.root().descendants() {
            for (name, _, word) in element.attributes() {
                let path = || percent_decode_str(word.text).decode_utf8_lossy().into_owned();
                match (element.name(), name) {
                    ("Import", "location") | ("import" | "include", "schemaLocation") => {
                        self.imports.push((word.span, Some(path())));
                    }
                    ("ArtifactReference" | "PlanModelReference", "reference") => {
                        self.artifacts.push((word.span, path()))
                    }
                    (_, "artifactRef" | "policyRef") => {
                        self.templates.extend(word.text.rsplit(':').next().map(Into::into))
                    }
                    _ => {}
                }
            }
        }
    }

    fn yaml_imports(&mut self, node: Node<'_>, is_plain: bool) {
        if let Some(text) = node.text() {
            self.imports.push((node.span(), is_plain.then(|| text.to_owned())));
        }
        let is_plain = is_plain && node.get("repository").or(node.get("profile")).is_none();
        let inner = node.items().chain(node.entries().map(|(_, value)| value));
        inner.for_each(|inner| self.yaml_imports(inner, is_plain));
    }

    fn yaml_artifacts(&mut self, node: Node<'_>) {
        node.items().for_each(|item| self.yaml_artifacts(item));
        for (key, value) in node.entries() {
            match key.text().unwrap_or_default() {
                "properties" | "attributes" | "inputs" | "outputs" | "metadata" | "description" => {}
                "implementation" => self.yaml_artifact(value),
                "artifacts" => members(value).for_each(|artifact| self.yaml_artifact(artifact)),
                "interfaces" => members(value).for_each(|interface| self.yaml_operations(interface)),
                "substitution_mappings" => {}
                _ => self.yaml_artifacts(value),
            }
        }
    }

    /// An operation may be its implementation alone, and before 1.3 stands directly under its interface.
    fn yaml_operations(&mut self, interface: Node<'_>) {
        for (key, value) in interface.entries() {
            match key.text().unwrap_or_default() {
                "type" | "inputs" | "description" | "metadata" => {}
                "operations" | "notifications" => self.yaml_operations(value),
                _ => self.yaml_artifact(value.get("implementation").unwrap_or(value)),
            }
        }
    }

    fn yaml_artifact(&mut self, node: Node<'_>) {
        self.artifacts.extend(node.text().map(|path| (node.span(), path.to_owned())));
        let keys = ["file", "primary", "dependencies"].into_iter().filter(|_| node.get("repository").is_none());
        node.items().chain(keys.filter_map(|key| node.get(key))).for_each(|part| self.yaml_artifact(part));
    }
}

/// The values of a map, or of the maps in a list.
fn members(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    node.entries().chain(node.items().flat_map(Node::entries)).map(|(_, value)| value)
}

/// The tree with its paths moved. An import that is moved no longer comes from a repository or names a profile.
pub(super) fn moved_tree(node: Node<'_>, moves: &Moves) -> Tree {
    let path = |node: Node<'_>| node.text().and_then(|_| moves.get(&node.span().range().start));
    if let Some(path) = path(node) {
        return path.as_str().into();
    }
    if node.is_list() {
        return Tree::list(node.items().map(|item| moved_tree(item, moves)));
    }
    if !node.is_map() {
        return node.into();
    }
    let is_moved = ["file", "url", "profile"].into_iter().any(|key| node.get(key).and_then(path).is_some());
    Tree::map(node.entries().filter_map(|(key, value)| match key.text() {
        Some("repository") if is_moved => None,
        Some("profile") if is_moved => Some(("url".into(), moved_tree(value, moves))),
        _ => Some((Tree::from(key), moved_tree(value, moves))),
    }))
}

/// The YAML of a tree, under the comments that opened the text that it came from. Licences stand there.
pub(super) fn rewritten(original: &str, tree: &Tree) -> String {
    let opening = original.lines().take_while(|line| line.starts_with('#') || line.trim().is_empty());
    opening.map(|line| format!("{line}\n")).collect::<String>() + &tree.to_yaml()
}

/// Pieces of a text to replace. An empty range inserts, and insertions at one place keep their order.
pub(super) type Splices = Vec<(Range<usize>, String)>;

/// The text of an XML file, which is to be saved as UTF-8, with these pieces replaced and its paths moved.
pub(super) fn spliced(text: &str, mut splices: Splices, moves: &Moves) -> String {
    for (&start, path) in moves {
        let length = text[start..].find(&text[start - 1..start]).unwrap_or(0);
        splices.push((start..start + length, uri(path)));
    }
    let declaration = text.find("?>").filter(|_| text.starts_with("<?xml "));
    let declaration =
        declaration.filter(|&end| text[..end].contains("ncoding") && !text[..end].to_lowercase().contains("utf-8"));
    splices.extend(declaration.map(|end| (0..end, r#"<?xml version="1.0" encoding="UTF-8""#.to_owned())));
    splices.sort_by_key(|(range, _)| (range.start, range.end));
    let (mut out, mut done) = (String::new(), 0);
    for (range, piece) in splices {
        out.extend([&text[done.min(range.start)..range.start], &piece]);
        done = done.max(range.end);
    }
    out + &text[done..]
}
