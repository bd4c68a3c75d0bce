//! Lowers substitution mappings in the forms of every version.
//!
//! A mapping to a template that does not exist is an error, since the service's boundary would lose a feature.

use super::Lowering;
use super::shape::{Entry, is_blank};
use super::topology::Topology;
use crate::diagnostic::Diagnostic;
use crate::document::Node;
use crate::tosca::facets::Facets;
use crate::tosca::unit::{Cell, Kind, Need};

/// The names in a list that holds nothing else.
fn path(node: Node<'_>) -> Vec<Node<'_>> {
    if node.items().all(|item| item.text().is_some()) { node.items().collect() } else { Vec::new() }
}

impl Lowering {
    pub(super) fn substitution(&mut self, mappings: Entry<'_>, topology: &Topology<'_>) {
        let element = Cell::Service(self.unit.keep("/substitution"));
        self.unit.add("substitution_mappings", &[Cell::SERVICE, element], mappings.span());
        self.defined_at(element, mappings.key);
        for entry in self.keys(mappings.value, "substitution mappings") {
            match entry.name {
                "node_type" => {
                    // Matching does not read the declared type.
                    let Some(name) = self.type_name(entry.value, Kind::Node, Need::Tolerated) else { continue };
                    self.unit.add("substitution_type", &[Cell::SERVICE, name], entry.value.span());
                }
                "substitution_filter" => self.node_filter(element, entry),
                "properties" => self.mappings("property", entry, topology),
                "attributes" => self.mappings("attribute", entry, topology),
                "capabilities" => self.mappings("capability", entry, topology),
                "requirements" => self.mappings("requirement", entry, topology),
                "interfaces" => self.mappings("interface", entry, topology),
                _ => self.other_key(
                    Facets::new("element_facet", &[element]),
                    entry,
                    &["description"],
                    "substitution mappings",
                ),
            }
        }
    }

    fn mappings(&mut self, kind: &str, section: Entry<'_>, topology: &Topology<'_>) {
        let word = self.unit.text(kind);
        self.unit.add("substitution_section", &[Cell::SERVICE, word], section.span());
        for (index, mapping) in (0..).zip(self.mapping_entries(kind, section)) {
            self.mapped("substitution_entry", &[kind, mapping.name], &[], mapping);
            match kind {
                // An empty list says that nothing is meant, as in many VNF descriptors.
                _ if mapping.value.is_null() && kind != "interface" => self.empty_mapping(kind, mapping),
                _ if is_blank(mapping.value) => {}
                "property" | "attribute" => self.value_mapping(kind, mapping, topology),
                "interface" => self.interface_mapping(mapping, topology),
                _ => self.port_mapping(kind, index, mapping, topology),
            }
        }
    }

    /// In TOSCA 2.0 a key may be a list: a requirement with a count, or the path to a property of a capability or a
    /// relationship. The latter is no feature of the node itself, and is recorded apart.
    fn mapping_entries<'d>(&mut self, kind: &str, section: Entry<'d>) -> Vec<Entry<'d>> {
        let pairs = section.value.entries().chain(section.value.items().flat_map(Node::entries));
        if !self.unit.is_version_2 || pairs.clone().all(|(key, _)| !key.is_list()) {
            return self.sequence(section.value, section.name);
        }
        let mut entries = Vec::new();
        for (key, value) in pairs {
            if key.is_list() && kind != "requirement" {
                let row = [Cell::SERVICE, self.unit.text(kind), self.value(key), self.value(value)];
                self.unit.add("mapped_path", &row, key.span());
            } else if let Some(name) = self.name(key.items().next().unwrap_or(key), "a name") {
                if let Some(count) = key.items().nth(1) {
                    let row = [Cell::SERVICE, self.unit.text(name), self.value(count), self.value(value)];
                    self.unit.add("mapped_count", &row, key.span());
                }
                entries.push(Entry { name, key, value });
            }
        }
        entries
    }

    /// Adds a row of the service, `words` and the names of `targets`.
    fn mapped(&mut self, predicate: &'static str, words: &[&str], targets: &[Node<'_>], mapping: Entry<'_>) {
        let names = words.iter().copied().chain(targets.iter().filter_map(|target| target.text()));
        let cells: Vec<_> = names.map(|name| self.unit.text(name)).collect();
        self.unit.add_joined(predicate, &[Cell::SERVICE], &cells, mapping.span());
    }

    fn mapped_value(&mut self, kind: &str, mapping: Entry<'_>) {
        let facets = Facets::new("mapped_value", &[Cell::SERVICE, self.unit.text(kind)]);
        self.facet(facets, mapping);
    }

    fn empty_mapping(&mut self, kind: &str, mapping: Entry<'_>) {
        let warning =
            Diagnostic::warning("empty-mapping", format!("the {kind} `{}` is mapped to nothing", mapping.name));
        self.unit
            .diagnostics
            .push(warning.at(mapping.span()).help("name what it stands for inside, or remove the entry"));
    }

    fn expect_node(&mut self, name: Node<'_>, topology: &Topology<'_>) {
        if !name.text().is_some_and(|name| topology.nodes.has(name)) {
            self.unknown_template(name, "node template", &topology.nodes);
        }
    }

    /// The node that a port is mapped to. ONAP writes `web0` there for the node `Web 0`.
    fn mapped_node<'d>(&mut self, name: Node<'d>, topology: &Topology<'d>) -> Node<'d> {
        let unknown = name.text().filter(|name| !topology.nodes.has(name));
        let Some(node) = unknown.and_then(|name| topology.nodes.squeezed(name)) else {
            self.expect_node(name, topology);
            return name;
        };
        let [written, meant] = [name, node].map(|name| name.text().unwrap_or_default());
        let warning = Diagnostic::warning("inexact-name", format!("`{written}` is taken to be the node `{meant}`"));
        self.unit.diagnostics.push(warning.at(name.span()).help("write the node's name as it is defined"));
        node
    }

    /// Lowers the mapping of a property or an attribute.
    fn value_mapping(&mut self, kind: &str, mapping: Entry<'_>, topology: &Topology<'_>) {
        let (predicate, what, parameters) = match kind {
            "property" => ("mapped_input", "input", &topology.inputs),
            _ => ("mapped_output", "output", &topology.outputs),
        };
        let node = mapping.value;
        let sole = |key| node.get(key).filter(|_| node.entries().len() == 1);
        if let Some(value) = sole("value") {
            return self.mapped_value(kind, Entry { value, ..mapping });
        }
        let input = sole("get_input")
            .or_else(|| sole("$get_input"))
            .filter(|input| kind == "property" && input.items().len() <= 1);
        let explicit = node.get("mapping").or(input);
        let target = explicit.unwrap_or(node);
        let is_parameter = |name: Node<'_>| name.text().is_some_and(|name| parameters.has(name));
        let is_template = |name: &str| topology.nodes.has(name) || topology.relationships.has(name);
        // A bare word is a constant, unless it names a parameter.
        let bare = target.text().is_some() && (explicit.is_some() || is_parameter(target));
        match if bare { vec![target] } else { path(target) }[..] {
            [name] if is_parameter(name) => self.mapped(predicate, &[mapping.name], &[name], mapping),
            [name] => self.unknown_template(name, what, parameters),
            [template, ref via @ .., inner] if via.len() <= 1 && template.text().is_some_and(is_template) => {
                let template = template.text().unwrap_or_default();
                let via = via.first().and_then(|via| via.text()).unwrap_or_default();
                self.mapped("mapped_inner", &[kind, mapping.name, template, via], &[inner], mapping);
            }
            [template, _] | [template, _, _] if explicit.is_some() => self.expect_node(template, topology),
            _ if explicit.is_some() => self.wrong_shape(target, "a mapping", &format!("write `[{what}_name]`")),
            _ => self.mapped_value(kind, mapping),
        }
    }

    /// Lowers the mapping of a capability or a requirement, which is entry number `index` of its section.
    fn port_mapping(&mut self, kind: &str, index: i64, mapping: Entry<'_>, topology: &Topology<'_>) {
        let target = mapping.value.get("mapping").unwrap_or(mapping.value);
        if target.get("properties").or_else(|| target.get("attributes")).is_some() {
            return self.mapped_value(kind, mapping);
        }
        let predicate = if kind == "capability" { "mapped_capability" } else { "mapped_requirement" };
        let may_select = self.unit.is_version_2 && kind == "requirement";
        // Two names are a node and its requirement, unless both are nodes to be selected.
        let is_selected = |name: Node<'_>| name.text().is_some_and(|name| topology.nodes.is_selected(name));
        let selections = may_select && target.items().next().is_some() && target.items().all(is_selected);
        let several = selections || target.items().any(Node::is_list);
        for target in target.items().filter(|_| several).chain((!several).then_some(target)) {
            if let [node, inner] = path(target)[..] {
                let node = self.mapped_node(node, topology);
                self.mapped(predicate, &[mapping.name], &[node, inner], mapping);
                if kind == "requirement" {
                    self.requirement_target(index, mapping, node, inner.text());
                }
            } else if may_select && target.text().is_some() {
                self.expect_node(target, topology);
                self.mapped("mapped_selection", &[mapping.name], &[target], mapping);
                self.requirement_target(index, mapping, target, None);
            } else {
                let expected = format!("a node template and its {kind}");
                self.wrong_shape(target, &expected, &format!("write `[node_name, {kind}_name]`"));
            }
        }
    }

    fn requirement_target(&mut self, index: i64, mapping: Entry<'_>, node: Node<'_>, inner: Option<&str>) {
        let count = mapping.key.items().nth(1).map_or(Cell::EMPTY, |count| self.value(count));
        let [name, node, inner] =
            [Some(mapping.name), node.text(), inner].map(|text| self.unit.text(text.unwrap_or_default()));
        let row = [Cell::SERVICE, name, Cell::Int(index), count, node, inner];
        self.unit.add("mapped_requirement_entry", &row, mapping.span());
    }

    fn interface_mapping(&mut self, interface: Entry<'_>, topology: &Topology<'_>) {
        if let [node, inner] = path(interface.value)[..] {
            self.expect_node(node, topology);
            let [node, inner] = [node, inner].map(|name| name.text().unwrap_or_default());
            return self.mapped("mapped_node_operation", &[interface.name, "", node, inner, ""], &[], interface);
        }
        let operations = interface.value.get("operations").filter(|operations| operations.is_map());
        for operation in self.named(operations.unwrap_or(interface.value), interface.name) {
            let (subject, target) = ([interface.name, operation.name], operation.value);
            match if target.text().is_some() { vec![target] } else { path(target) }[..] {
                [workflow] if workflow.text().is_some_and(|name| topology.workflows.has(name)) => {
                    self.mapped("mapped_operation", &subject, &[workflow], operation);
                }
                [name] => match name.text().and_then(|name| name.rsplit_once('.')) {
                    // OpenStack's templates write `node.operation`, for the interface of the same name.
                    Some((node, inner)) if topology.nodes.has(node) => {
                        let row = [interface.name, operation.name, node, interface.name, inner];
                        self.mapped("mapped_node_operation", &row, &[], operation);
                    }
                    _ => self.unknown_template(name, "workflow", &topology.workflows),
                },
                [node, inner_interface, inner] => {
                    self.expect_node(node, topology);
                    self.mapped("mapped_node_operation", &subject, &[node, inner_interface, inner], operation);
                }
                _ => self.wrong_shape(target, "a workflow's name", "write `operation_name: workflow_name`"),
            }
        }
    }
}
