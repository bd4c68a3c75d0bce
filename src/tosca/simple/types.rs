//! Lowers type definitions of all eight kinds.

use super::Lowering;
use super::operations::Side;
use super::shape::Entry;
use crate::document::Node;
use crate::tosca::facets::Facets;
use crate::tosca::unit::{Cell, Definition, Kind, Need};

/// The specification derives its root types from this, and does not define it.
const ENTITY_ROOT: &str = "tosca.entity.Root";

const TYPE_KEYS: &[&str] = &["description", "version", "mime_type", "constraints", "validation", "status", "workflows"];

/// The keys with which a TOSCA 2.0 data type defines units.
const SCALAR_KEYS: &[&str] = &["units", "prefixes", "canonical_unit"];

impl Lowering {
    pub(super) fn types(&mut self, kind: Kind, section: Entry<'_>, profile: Option<Node<'_>>) {
        for entry in self.named(section.value, section.name) {
            let first_row = self.unit.row_count();
            let this = Cell::Defined(self.unit.definitions.len() as u32);
            let (word, name) = (self.unit.text(kind.word()), self.unit.keep(entry.name));
            self.unit.add("tosca_type", &[this, word], entry.span());
            self.unit.add("type_spelling", &[this, Cell::Text(name)], entry.span());
            self.defined_at(this, entry.key);
            let parent = self.parent(this, kind, entry);
            self.type_body(this, kind, entry);
            // Two profiles never share a type, however alike their definitions are.
            if let Some(profile) = profile {
                self.facet(Facets::new("type_setting", &[this]), Entry { name: "profile", value: profile, ..entry });
            }
            let rows = first_row..self.unit.row_count();
            self.unit.definitions.push(Definition { kind, name, rows, parent });
        }
    }

    /// Returns the index of the reference to the parent.
    fn parent(&mut self, this: Cell, kind: Kind, definition: Entry<'_>) -> Option<usize> {
        let written = definition.value.get("derived_from").filter(|parent| parent.text() != Some(ENTITY_ROOT))?;
        let parent = self.type_name(written, kind, Need::Required)?;
        self.unit.add("derived_from", &[this, parent], written.span());
        Some(self.unit.references.len() - 1)
    }

    fn type_body(&mut self, this: Cell, kind: Kind, definition: Entry<'_>) {
        let settings = Facets::new("type_setting", &[this]);
        let mut interface_keys = Vec::new();
        // An operation of an interface type may be written with no value, which `keys` would pass over.
        let keys = match kind {
            Kind::Interface => self.interface_keys(definition.value),
            _ => self.keys(definition.value, "a type"),
        };
        for entry in keys {
            match entry.name {
                "derived_from" => {}
                "metadata" | "description" | "version" if entry.value.is_null() => {}
                "metadata" => self.metadata(Facets::new("element_metadata", &[this]), entry),
                "description" | "version" => self.facet(settings, entry),
                _ if kind == Kind::Interface => interface_keys.push(entry),
                "properties" => self.features(this, "property", entry, Self::property),
                "attributes" if self.holds_properties(definition, entry) => {
                    self.features(this, "property", entry, Self::property);
                }
                "attributes" => self.features(this, "attribute", entry, Self::property),
                "capabilities" => {
                    for capability in self.named(entry.value, entry.name) {
                        self.capability(this, capability);
                    }
                }
                "requirements" => self.features(this, "requirement", entry, Self::requirement),
                "artifacts" => self.features(this, "artifact", entry, Self::artifact),
                "triggers" => self.features(this, "trigger", entry, Self::trigger),
                "interfaces" => {
                    for interface in self.named(entry.value, entry.name) {
                        let facets = self.feature(this, "interface", interface);
                        self.interface(this, interface, facets, Side::Type);
                    }
                }
                "valid_target_types" => self.type_facets(settings, entry, Kind::Capability, Some(Kind::Node)),
                "valid_capability_types" => {
                    self.type_facets(settings, Entry { name: "valid_target_types", ..entry }, Kind::Capability, None);
                }
                "valid_target_node_types" => self.type_facets(settings, entry, Kind::Node, None),
                "valid_source_types" | "valid_source_node_types" | "valid_relationship_types" => {
                    self.valid_sources(settings, entry);
                }
                "data_type" if kind == Kind::Data => self.type_facet(settings, entry, Kind::Data, Need::Tolerated),
                key if kind == Kind::Data && SCALAR_KEYS.contains(&key) => self.facet(settings, entry),
                "targets" | "members" => self.type_facets(settings, entry, Kind::Node, Some(Kind::Group)),
                "file_ext" => self.name_facets(settings, entry),
                "type" | "entry_schema" | "key_schema" if kind == Kind::Data => self.property_key(settings, entry),
                _ => self.other_key(settings, entry, TYPE_KEYS, "a type"),
            }
        }
        for entry in interface_keys {
            self.interface_key(this, Cell::EMPTY, entry, Side::Type);
        }
    }

    fn feature(&mut self, this: Cell, kind: &str, entry: Entry<'_>) -> Facets {
        let subject = [this, self.unit.text(kind), self.unit.text(entry.name)];
        self.unit.add("type_defines", &subject, entry.span());
        Facets::new("type_facet", &subject)
    }

    fn features(&mut self, this: Cell, kind: &str, section: Entry<'_>, lower: fn(&mut Self, Facets, Entry<'_>)) {
        let entries = match kind {
            "requirement" => self.sequence(section.value, section.name),
            _ => self.named(section.value, section.name),
        };
        for entry in entries {
            let facets = self.feature(this, kind, entry);
            lower(self, facets, entry);
        }
    }

    /// Records the node types or the relationship types that may be at the other end.
    fn valid_sources(&mut self, facets: Facets, entry: Entry<'_>) {
        match entry.name {
            "valid_relationship_types" => self.type_facets(facets, entry, Kind::Relationship, None),
            _ => self.type_facets(facets, Entry { name: "valid_source_types", ..entry }, Kind::Node, None),
        }
    }

    fn capability(&mut self, this: Cell, definition: Entry<'_>) {
        let facets = self.feature(this, "capability", definition);
        for entry in self.long_form(definition.value, "type", "a capability definition") {
            match entry.name {
                "type" => self.type_facet(facets, entry, Kind::Capability, Need::Required),
                "valid_source_types" | "valid_source_node_types" | "valid_relationship_types" => {
                    self.valid_sources(facets, entry);
                }
                "occurrences" => self.occurrences(facets, entry.value),
                "properties" | "attributes" => {
                    self.facet(facets, entry);
                    self.capability_refinements(this, definition.name, entry);
                }
                _ => self.other_key(facets, entry, &["description", "metadata"], "a capability definition"),
            }
        }
    }

    fn capability_refinements(&mut self, this: Cell, capability: &str, section: Entry<'_>) {
        let kind = if section.name == "properties" { "property" } else { "attribute" };
        for refinement in self.named(section.value, section.name) {
            let [capability, kind, name] = [capability, kind, refinement.name].map(|text| self.unit.text(text));
            self.property(Facets::new("capability_facet", &[this, capability, kind, name]), refinement);
        }
    }

    fn requirement(&mut self, facets: Facets, definition: Entry<'_>) {
        if self.unit.is_version_2
            && ["count_range", "occurrences"].iter().all(|key| definition.value.get(key).is_none())
        {
            self.put(facets, "open_occurrences", Cell::Bool(true), definition.span());
        }
        for entry in self.long_form(definition.value, "capability", "a requirement definition") {
            match entry.name {
                "capability" => self.type_facet(facets, entry, Kind::Capability, Need::Required),
                // Libraries often name a target that only their users import.
                "node" => self.type_facet(facets, entry, Kind::Node, Need::Tolerated),
                "occurrences" | "count_range" => self.occurrences(facets, entry.value),
                "relationship" => {
                    for part in self.long_form(entry.value, "type", "a relationship") {
                        if part.name == "type" {
                            let part = Entry { name: "relationship", ..part };
                            self.type_facet(facets, part, Kind::Relationship, Need::Tolerated);
                        } else {
                            self.facet(facets, Entry { name: &format!("relationship_{}", part.name), ..part });
                        }
                    }
                }
                _ => self.other_key(
                    facets,
                    entry,
                    &["description", "metadata", "node_filter"],
                    "a requirement definition",
                ),
            }
        }
    }

    fn artifact(&mut self, facets: Facets, definition: Entry<'_>) {
        for entry in self.long_form(definition.value, "file", "an artifact") {
            match entry.name {
                "type" => self.type_facet(facets, entry, Kind::Artifact, Need::Tolerated),
                _ => self.facet(facets, entry),
            }
        }
    }

    fn trigger(&mut self, facets: Facets, definition: Entry<'_>) {
        for entry in self.keys(definition.value, "a trigger") {
            self.trigger_key(facets, entry);
        }
    }
}
