//! Lowers the definitions that properties, attributes and parameters share, and their entry and key schemas.

use super::Lowering;
use super::shape::Entry;
use crate::document::Node;
use crate::tosca::facets::Facets;
use crate::tosca::unit::{Cell, Kind, Need};

const DEFINITION_KEYS: &[&str] = &[
    "type",
    "description",
    "required",
    "default",
    "value",
    "status",
    "constraints",
    "validation",
    "mapping",
    "entry_schema",
    "key_schema",
    "external-schema",
    "external_schema",
    "metadata",
];

fn is_definition_key(key: Node<'_>) -> bool {
    key.text().is_some_and(|key| DEFINITION_KEYS.contains(&key))
}

/// Whether the node is a map that holds the keys of a definition and no others.
pub(super) fn has_only_definition_keys(node: Node<'_>) -> bool {
    node.entries().len() > 0 && node.entries().all(|(key, _)| is_definition_key(key))
}

/// Whether the node is a definition, in a place where one is expected but a bare value is allowed.
pub(super) fn is_definition(node: Node<'_>) -> bool {
    node.entries().any(|(key, _)| is_definition_key(key))
}

impl Lowering {
    /// Lowers a definition, or the bare value with which a refinement fixes one.
    pub(super) fn property(&mut self, facets: Facets, property: Entry<'_>) {
        let node = property.value;
        if is_definition(node) {
            self.definition(facets, node);
        } else if !node.is_null() && (!node.is_map() || node.entries().len() > 0) {
            self.facet(facets, Entry { name: "value", ..property });
        }
    }

    pub(super) fn definition(&mut self, facets: Facets, node: Node<'_>) {
        for entry in self.keys(node, "a definition") {
            self.property_key(facets, entry);
        }
    }

    pub(super) fn property_key(&mut self, facets: Facets, entry: Entry<'_>) {
        match entry.name {
            "type" => self.type_facet(facets, entry, Kind::Data, Need::Tolerated),
            "entry_schema" | "key_schema" => {
                let prefix = entry.name.trim_end_matches("schema");
                if let Some(schema) = self.schema(facets, prefix, entry.value) {
                    self.put(facets, entry.name, schema, entry.value.span());
                }
            }
            _ => self.other_key(facets, entry, DEFINITION_KEYS, "a property or parameter definition"),
        }
    }

    /// Returns the type that a schema stands for, and records its other keys under `prefix`.
    fn schema(&mut self, facets: Facets, prefix: &str, node: Node<'_>) -> Option<Cell> {
        let written = if node.is_map() { node.get("type") } else { Some(node) };
        let collection = written.and_then(Node::text).filter(|base| matches!(*base, "list" | "map"));
        let mut entry_type = None;
        for entry in self.long_form(node, "type", "a schema").into_iter().filter(|entry| entry.name != "type") {
            let name = format!("{prefix}{}", entry.name);
            if !matches!(entry.name, "entry_schema" | "key_schema") {
                self.facet(facets, Entry { name: &name, ..entry });
            } else if let Some(inner) = self.schema(facets, name.trim_end_matches("schema"), entry.value) {
                if entry.name == "entry_schema" && collection.is_some() {
                    entry_type = Some(inner);
                } else {
                    self.put(facets, &name, inner, entry.span());
                }
            }
        }
        let (Some(base), Some(entry @ Cell::Type { reference, wrap })) = (collection, entry_type) else {
            return self.type_name(written.filter(|written| !written.is_list())?, Kind::Data, Need::Tolerated);
        };
        let wrap = self.unit.compose(|out| {
            out.print(format_args!("{base}<"));
            out.repeat(wrap);
        });
        let (whole, base) = (Cell::Type { reference, wrap }, self.unit.text(base));
        self.unit.add("collection_type", &[whole, base, entry], node.span());
        Some(whole)
    }
}
