//! Reads the shapes that recur throughout the grammar, and says so when a node has another.

use hashbrown::HashMap;

use super::Lowering;
use crate::diagnostic::Diagnostic;
use crate::document::{Node, Shape};
use crate::source::Span;
use crate::tosca::facets::Facets;
use crate::tosca::unit::{Cell, Kind, Need};

/// A key and its value.
#[derive(Clone, Copy)]
pub(super) struct Entry<'d> {
    pub name: &'d str,
    pub key: Node<'d>,
    pub value: Node<'d>,
}

impl Entry<'_> {
    pub fn span(self) -> Span {
        self.key.span()
    }
}

/// The members of a list. A lone value stands for a list of one.
pub(super) fn members(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    node.items().chain((!node.is_list() && !node.is_null()).then_some(node))
}

/// Whether the node is null or `[]`, which files write in place of an empty map.
pub(super) fn is_blank(node: Node<'_>) -> bool {
    members(node).next().is_none()
}

impl Lowering {
    pub(super) fn wrong_shape(&mut self, node: Node<'_>, expected: &str, help: &str) {
        let found = match node.shape() {
            Shape::Null => "nothing",
            Shape::List => "a list",
            Shape::Map => "a map",
            _ => "a single value",
        };
        let error = Diagnostic::error("wrong-shape", format!("expected {expected}, found {found}"));
        self.unit.diagnostics.push(error.at(node.span()).help(help));
    }

    pub(super) fn missing_key(&mut self, place: Node<'_>, key: &str, owner: &str) {
        let error = Diagnostic::error("missing-key", format!("{owner} has no `{key}`"));
        self.unit.diagnostics.push(error.at(place.span()).help(format!("add `{key}: ...`")));
    }

    /// The text of a scalar that names something.
    pub(super) fn name<'d>(&mut self, node: Node<'d>, what: &str) -> Option<&'d str> {
        if node.text().is_none() {
            self.wrong_shape(node, what, "write a single name here");
        }
        node.text()
    }

    fn entry<'d>(&mut self, (key, value): (Node<'d>, Node<'d>)) -> Option<Entry<'d>> {
        Some(Entry { name: key.spelling().or_else(|| self.name(key, "a name"))?, key, value })
    }

    /// The keys that are written in the map that describes `what`.
    pub(super) fn keys<'d>(&mut self, node: Node<'d>, what: &str) -> Vec<Entry<'d>> {
        if !node.is_map() && !is_blank(node) {
            self.wrong_shape(node, &format!("the keys of {what}"), "write `key: value` lines, indented under the name");
        }
        node.entries().filter(|(_, value)| !value.is_null()).filter_map(|pair| self.entry(pair)).collect()
    }

    /// The same, where a single value is short for the key `main`.
    pub(super) fn long_form<'d>(&mut self, node: Node<'d>, main: &'d str, what: &str) -> Vec<Entry<'d>> {
        match node.text() {
            Some(_) => vec![Entry { name: main, key: node, value: node }],
            None => self.keys(node, what),
        }
    }

    /// The entries of a section whose names may repeat. Files mix up maps and lists of one-entry maps, and either
    /// has only one meaning, so both are read.
    pub(super) fn sequence<'d>(&mut self, node: Node<'d>, section: &str) -> Vec<Entry<'d>> {
        let mut entries: Vec<_> = node.entries().filter_map(|pair| self.entry(pair)).collect();
        if node.text().is_some() {
            self.wrong_shape(node, &format!("the entries of `{section}`"), "write each as `name: ...` on its own line");
        }
        entries.extend(node.items().filter(|item| !item.is_null()).filter_map(|item| self.sole_entry(item, section)));
        entries
    }

    /// The one entry of an item in such a list.
    pub(super) fn sole_entry<'d>(&mut self, item: Node<'d>, section: &str) -> Option<Entry<'d>> {
        if item.entries().len() != 1 {
            let help = "write `- name: ...`, and indent its keys further than the name";
            self.wrong_shape(item, &format!("one named entry of `{section}`"), help);
            return None;
        }
        self.entry(item.entries().next()?)
    }

    /// The entries of a section whose names are distinct.
    pub(super) fn named<'d>(&mut self, node: Node<'d>, section: &str) -> Vec<Entry<'d>> {
        let entries = self.sequence(node, section);
        if node.is_list() {
            let mut seen = HashMap::new();
            for entry in &entries {
                let Some(first) = seen.insert(entry.name, entry.span()) else { continue };
                let error = Diagnostic::error("duplicate-name", format!("`{section}` has `{}` twice", entry.name));
                let error = error.at(entry.span()).label(first, "first written here");
                self.unit.diagnostics.push(error.help("remove or rename one of them"));
            }
        }
        entries
    }

    pub(super) fn put(&mut self, facets: Facets, key: &str, value: Cell, span: Span) {
        let key = self.unit.text(key);
        self.unit.add_joined(facets.predicate, facets.subject(), &[key, value], span);
    }

    /// Records a key with its value as it stands.
    pub(super) fn facet(&mut self, facets: Facets, entry: Entry<'_>) {
        let value = self.value(entry.value);
        self.put(facets, entry.name, value, entry.span());
    }

    /// The same, with a warning unless the key is `known`: a misspelt `properties` would hide what it holds.
    pub(super) fn other_key(&mut self, facets: Facets, entry: Entry<'_>, known: &[&str], owner: &str) {
        self.facet(facets, entry);
        if !known.contains(&entry.name) {
            self.unknown_key(entry, owner);
        }
    }

    pub(super) fn unknown_key(&mut self, entry: Entry<'_>, owner: &str) {
        let warning = Diagnostic::warning("unknown-key", format!("`{}` is not a key of {owner}", entry.name));
        self.unit.diagnostics.push(warning.at(entry.span()).help("check its spelling and indentation"));
    }

    /// Records a key once for each name that it lists.
    pub(super) fn name_facets(&mut self, facets: Facets, entry: Entry<'_>) {
        for member in members(entry.value) {
            let name = self.name_or_value(member);
            self.put(facets, entry.name, name, member.span());
        }
    }

    /// A name is text even where it looks like a number, as it is where it is defined.
    pub(super) fn name_or_value(&mut self, node: Node<'_>) -> Cell {
        match node.text() {
            Some(name) => self.unit.text(name),
            None => self.value(node),
        }
    }

    pub(super) fn type_name(&mut self, node: Node<'_>, kind: Kind, need: Need) -> Option<Cell> {
        let name = self.name(node, "a type's name")?;
        Some(self.unit.reference(name, node.span(), kind, None, need))
    }

    /// Records a key whose value names a type.
    pub(super) fn type_facet(&mut self, facets: Facets, entry: Entry<'_>, kind: Kind, need: Need) {
        if let Some(name) = self.type_name(entry.value, kind, need) {
            self.put(facets, entry.name, name, entry.value.span());
        }
    }

    /// Records a key once for each type that it lists. A type that is not loaded fits nothing that is, so its
    /// absence changes no answer.
    pub(super) fn type_facets(&mut self, facets: Facets, entry: Entry<'_>, kind: Kind, other_kind: Option<Kind>) {
        let is_own = facets.predicate == "type_setting" && entry.name == "valid_source_types";
        let need = if is_own { Need::Expected } else { Need::Tolerated };
        for member in members(entry.value) {
            let Some(name) = self.name(member, "a type's name") else { continue };
            let name = self.unit.reference(name, member.span(), kind, other_kind, need);
            self.put(facets, entry.name, name, member.span());
        }
    }

    /// Records `[min, max]`, or one number that is both.
    pub(super) fn occurrences(&mut self, facets: Facets, node: Node<'_>) {
        let bounds = match members(node).collect::<Vec<_>>()[..] {
            [both] => (both, both),
            [min, max] => (min, max),
            _ => (node, node),
        };
        let count = |bound: Node<'_>| bound.text()?.parse::<u32>().ok().map(|count| Cell::Int(count.into()));
        let unbounded = bounds.1.text().is_some_and(|max| max.eq_ignore_ascii_case("unbounded"));
        let max = if unbounded { Some(self.unit.text("unbounded")) } else { count(bounds.1) };
        let (Some(min), Some(max)) = (count(bounds.0), max) else {
            let error = Diagnostic::error("wrong-shape", "expected a lower and an upper bound, as whole numbers");
            return self.unit.diagnostics.push(error.at(node.span()).help("write `[1, 2]` or `[0, UNBOUNDED]`"));
        };
        self.put(facets, "min_occurrences", min, node.span());
        self.put(facets, "max_occurrences", max, node.span());
    }
}
