//! Lowers interfaces, their operations and notifications, and the parameters of those.

use super::Lowering;
use super::definitions::{has_only_definition_keys, is_definition};
use super::shape::Entry;
use crate::document::Node;
use crate::tosca::facets::Facets;
use crate::tosca::normative::is_primitive;
use crate::tosca::unit::{Cell, Kind, Need};

const OPERATION_KEYS: &[&str] = &["description", "metadata", "inputs", "outputs"];

/// Types define their parameters and templates assign them, though real files do either in both.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Side {
    Type,
    Template,
}

impl Side {
    fn reads_as_definition(self, node: Node<'_>) -> bool {
        if self == Side::Type {
            return is_definition(node);
        }
        // `{type: large}` is more likely a value than a definition.
        let typed = node.get("type").and_then(Node::text);
        has_only_definition_keys(node) && typed.is_some_and(|name| is_primitive(name) || node.entries().len() > 1)
    }
}

impl Lowering {
    /// The keys of an interface, with those that have no value: `start:` declares an operation.
    pub(super) fn interface_keys<'d>(&mut self, node: Node<'d>) -> Vec<Entry<'d>> {
        if node.is_map() { self.named(node, "an interface") } else { self.long_form(node, "type", "an interface") }
    }

    /// Lowers an interface of a type or a template. Its own keys go to `facets`.
    pub(super) fn interface(&mut self, owner: Cell, interface: Entry<'_>, facets: Facets, side: Side) {
        let name = self.unit.text(interface.name);
        for entry in self.interface_keys(interface.value) {
            match entry.name {
                "type" | "description" | "metadata" if entry.value.is_null() => {}
                "type" => self.type_facet(facets, entry, Kind::Interface, Need::Required),
                "description" | "metadata" => self.facet(facets, entry),
                _ => self.interface_key(owner, name, entry, side),
            }
        }
    }

    /// Before 1.3, operations stand directly under their interface.
    pub(super) fn interface_key(&mut self, owner: Cell, interface: Cell, entry: Entry<'_>, side: Side) {
        match entry.name {
            "inputs" => self.parameters([owner, interface, Cell::EMPTY], entry, side),
            "operations" => {
                for operation in self.named(entry.value, entry.name) {
                    self.operation(owner, interface, operation, side);
                }
            }
            "notifications" => {
                for notification in self.named(entry.value, entry.name) {
                    self.notification(owner, interface, notification);
                }
            }
            _ => self.operation(owner, interface, entry, side),
        }
    }

    fn operation(&mut self, owner: Cell, interface: Cell, operation: Entry<'_>, side: Side) {
        let subject = [owner, interface, self.unit.text(operation.name)];
        self.unit.add("operation_def", &subject, operation.span());
        let facets = Facets::new("operation_facet", &subject);
        for entry in self.long_form(operation.value, "implementation", "an operation") {
            match entry.name {
                "inputs" | "outputs" => self.parameters(subject, entry, side),
                _ => self.operation_key(facets, entry),
            }
        }
    }

    fn notification(&mut self, owner: Cell, interface: Cell, notification: Entry<'_>) {
        let subject = [owner, interface, self.unit.text(notification.name)];
        self.unit.add("notification_def", &subject, notification.span());
        for entry in self.long_form(notification.value, "implementation", "a notification") {
            self.operation_key(Facets::new("notification_facet", &subject), entry);
        }
    }

    pub(super) fn operation_key(&mut self, facets: Facets, entry: Entry<'_>) {
        if entry.name != "implementation" {
            return self.other_key(facets, entry, OPERATION_KEYS, "an operation");
        }
        // An artifact may be defined in place, without `primary` around it.
        if !entry.value.is_map() || entry.value.get("file").is_some() {
            return self.facet(facets, entry);
        }
        for part in self.keys(entry.value, "an implementation") {
            match part.name {
                "primary" => self.facet(facets, Entry { name: "implementation", ..part }),
                "dependencies" => self.name_facets(facets, part),
                _ => self.facet(facets, part),
            }
        }
    }

    /// Lowers the `inputs` or `outputs` of the operation that `subject` names by owner, interface and name.
    pub(super) fn parameters(&mut self, subject: [Cell; 3], section: Entry<'_>, side: Side) {
        let is_output = section.name == "outputs";
        let direction = self.unit.text(if is_output { "output" } else { "input" });
        for parameter in self.named(section.value, section.name) {
            let [owner, interface, operation] = subject;
            let subject = [owner, interface, operation, direction, self.unit.text(parameter.name)];
            self.unit.add("parameter_def", &subject, parameter.span());
            let facets = Facets::new("parameter_facet", &subject);
            let node = parameter.value;
            if is_output && node.is_list() {
                self.facet(facets, Entry { name: "mapping", ..parameter });
            } else if is_output && node.get("mapping").is_some() || side.reads_as_definition(node) {
                self.definition(facets, node);
            } else if side == Side::Type {
                self.property(facets, parameter);
            } else if !node.is_null() {
                self.facet(facets, Entry { name: "value", ..parameter });
            }
        }
    }
}
