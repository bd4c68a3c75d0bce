//! Lowers node filters, which nodes, requirement assignments and substitution mappings may have.

use super::Lowering;
use super::shape::{Entry, is_blank, members};
use super::values::called_function;
use crate::diagnostic::Severity;
use crate::document::Node;
use crate::tosca::facets::Facets;
use crate::tosca::unit::{Cell, Kind, Need};

/// The operators of constraints and of filters.
pub(crate) const OPERATORS: [&str; 12] = [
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

/// The capability, the property and the operator with its argument, if the clause compares a property of the
/// candidate with something.
fn comparison(clause: Node<'_>) -> Option<(Option<&str>, &str, Entry<'_>)> {
    let function = called_function(clause, true)?;
    let name = if function == "matches" { "pattern" } else { OPERATORS.into_iter().find(|&name| name == function)? };
    let (key, arguments) = clause.entries().next()?;
    let [subject, value] = arguments.items().collect::<Vec<_>>()[..] else { return None };
    let path: Option<Vec<_>> = subject.get("$get_property")?.items().map(Node::text).collect();
    let (capability, property) = match path?[..] {
        ["SELF", "CAPABILITY", property] => (Some("CAPABILITY"), property),
        ["SELF", property] | ["SELF", "TARGET", property] => (None, property),
        ["SELF", "CAPABILITY", capability, property] | ["SELF", "TARGET", "CAPABILITY", capability, property] => {
            (Some(capability), property)
        }
        _ => return None,
    };
    Some((capability, property, Entry { name, key, value }))
}

impl Lowering {
    pub(super) fn node_filter(&mut self, owner: Cell, filter: Entry<'_>) {
        self.unit.add("node_filter", &[owner], filter.span());
        if self.unit.is_version_2 && members(filter.value).all(|clause| called_function(clause, true).is_some()) {
            self.expression(owner, filter);
            return members(filter.value).for_each(|clause| self.condition(owner, clause));
        }
        for entry in self.keys(filter.value, "a node filter") {
            match entry.name {
                "properties" => self.property_filters(owner, Cell::EMPTY, entry.value),
                "capabilities" => {
                    for capability in self.sequence(entry.value, entry.name) {
                        self.capability_filter(owner, capability);
                    }
                }
                "node_filter" if filter.name == "substitution_filter" => self.nested_filter(owner, entry),
                _ => self.unread_key(owner, entry, "a node filter"),
            }
        }
    }

    /// OpenStack's templates put the clauses of a substitution filter under a further key. Its parser lets them have
    /// any shape, so one that cannot be read leaves the filter undecided, and the file valid.
    fn nested_filter(&mut self, owner: Cell, filter: Entry<'_>) {
        let before = self.unit.diagnostics.len();
        self.node_filter(owner, filter);
        let found = &mut self.unit.diagnostics[before..];
        if found.iter().any(|found| found.is_error()) {
            found.iter_mut().for_each(|found| found.set_severity(Severity::Warning));
            self.unread(owner, filter);
        }
    }

    fn expression(&mut self, owner: Cell, filter: Entry<'_>) {
        let expression = self.value(filter.value);
        self.unit.add("filter_expression", &[owner, expression], filter.span());
    }

    /// A filter without one of its parts would accept too much, so the rules learn of the gap.
    fn unread(&mut self, owner: Cell, entry: Entry<'_>) {
        let key = self.unit.text(entry.name);
        self.unit.add("filter_unread", &[owner, key], entry.span());
    }

    fn unread_key(&mut self, owner: Cell, entry: Entry<'_>, what: &str) {
        self.unread(owner, entry);
        self.unknown_key(entry, what);
    }

    /// Lowers a TOSCA 2.0 condition to the rows of a 1.3 filter, and keeps whole each part that has no such form.
    fn condition(&mut self, owner: Cell, clause: Node<'_>) {
        if let Some(parts) = clause.get("$and").filter(|parts| parts.is_list() && clause.entries().len() == 1) {
            return parts.items().for_each(|part| self.condition(owner, part));
        }
        let Some((capability, property, test)) = comparison(clause) else {
            let condition = self.value(clause);
            return self.unit.add("filter_condition", &[owner, condition], clause.span());
        };
        let capability = capability.map_or(Cell::EMPTY, |name| {
            let name = self.unit.text(name);
            self.unit.add("filter_capability", &[owner, name], clause.span());
            name
        });
        let facets = Facets::new("filter_property", &[owner, capability, self.unit.text(property)]);
        self.facet(facets, test);
    }

    fn capability_filter(&mut self, owner: Cell, filter: Entry<'_>) {
        let capability = self.unit.reference(filter.name, filter.span(), Kind::Capability, None, Need::NameOrType);
        self.unit.add("filter_capability", &[owner, capability], filter.span());
        for entry in self.sequence(filter.value, filter.name) {
            match entry.name {
                "properties" => self.property_filters(owner, capability, entry.value),
                _ => self.unread_key(owner, entry, "a capability filter"),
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
