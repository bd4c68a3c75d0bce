//! Lowers node filters, which nodes, requirement assignments and substitution mappings may have.

use super::Lowering;
use super::shape::{Entry, Facets, is_blank, members};
use crate::document::Node;
use crate::tosca::unit::{Cell, Kind, Need};

const OPERATORS: [&str; 12] = [
    "equal",
    "greater_than",
    "greater_or_equal",
    "less_than",
    "less_or_equal",
    "in_range",
    "valid_values",
    "length",
    "min_length",
    "max_length",
    "pattern",
    "schema",
];

fn is_clause(node: Node<'_>) -> bool {
    node.entries().len() > 0 && node.entries().all(|(key, _)| key.text().is_some_and(|key| OPERATORS.contains(&key)))
}

impl Lowering {
    pub(super) fn node_filter(&mut self, owner: Cell, filter: Entry<'_>) {
        self.unit.add("node_filter", &[owner], filter.span());
        for entry in self.keys(filter.value, "a node filter") {
            match entry.name {
                "properties" => self.property_filters(owner, Cell::EMPTY, entry.value),
                "capabilities" => {
                    for capability in self.sequence(entry.value, entry.name) {
                        self.capability_filter(owner, capability);
                    }
                }
                _ => self.unknown_key(entry, "a node filter"),
            }
        }
    }

    fn capability_filter(&mut self, owner: Cell, filter: Entry<'_>) {
        let capability = self.unit.reference(filter.name, filter.span(), Kind::Capability, None, Need::NameOrType);
        self.unit.add("filter_capability", &[owner, capability], filter.span());
        for entry in self.sequence(filter.value, filter.name) {
            match entry.name {
                "properties" => self.property_filters(owner, capability, entry.value),
                _ => self.unknown_key(entry, "a capability filter"),
            }
        }
    }

    fn property_filters(&mut self, owner: Cell, capability: Cell, section: Node<'_>) {
        for property in self.sequence(section, "properties") {
            let facets = Facets::new("filter_property", &[owner, capability, self.unit.text(property.name)]);
            if is_blank(property.value) || !members(property.value).all(is_clause) {
                self.facet(facets, Entry { name: "equal", ..property });
                continue;
            }
            for clause in members(property.value) {
                for entry in self.named(clause, "a constraint") {
                    self.facet(facets, entry);
                }
            }
        }
    }
}
