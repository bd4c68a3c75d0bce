//! Lowers a topology template: its inputs and outputs, and its node, relationship, group and policy templates.

use hashbrown::{HashMap, HashSet};

use super::Lowering;
use super::operations::Side;
use super::shape::{Entry, members};
use crate::diagnostic::Diagnostic;
use crate::document::{Node, Shape};
use crate::tosca::facets::Facets;
use crate::tosca::unit::{Cell, Kind, Need};

/// The specification allows no copy of a copy. A short chain has a plain meaning all the same.
const MAX_COPIES: usize = 16;

const TEMPLATE_KEYS: &[&str] = &["description", "instance_count", "count"];

/// The sections of a template in which a copy overrides name by name.
const MERGED_SECTIONS: [&str; 6] =
    ["properties", "attributes", "capabilities", "requirements", "interfaces", "artifacts"];

/// The templates of one section, in the order written and by name.
#[derive(Default)]
pub(super) struct Section<'d> {
    entries: Vec<Entry<'d>>,
    by_name: HashMap<&'d str, Node<'d>>,
}

impl<'d> Section<'d> {
    pub fn has(&self, name: &str) -> bool {
        self.by_name.contains_key(name)
    }

    /// Whether the template of this name has the directive `select`.
    pub fn is_selected(&self, name: &str) -> bool {
        let directives = self.by_name.get(name).and_then(|template| template.get("directives"));
        directives.is_some_and(|directives| members(directives).any(|directive| directive.text() == Some("select")))
    }

    /// The one template with spaces in its name that is called `name` in lower case and without them.
    pub fn squeezed(&self, name: &str) -> Option<Node<'d>> {
        let letters = |own: &'d str| own.chars().filter(|&letter| letter != ' ').flat_map(char::to_lowercase);
        let mut fitting =
            self.entries.iter().filter(|own| own.name.contains(' ') && letters(own.name).eq(name.chars()));
        fitting.next().filter(|_| fitting.next().is_none()).map(|template| template.key)
    }
}

/// What the parts of a topology can name.
pub(super) struct Topology<'d> {
    pub nodes: Section<'d>,
    pub relationships: Section<'d>,
    pub inputs: Section<'d>,
    pub outputs: Section<'d>,
    pub workflows: Section<'d>,
}

impl Lowering {
    pub(super) fn topology(&mut self, template: Entry<'_>) {
        self.unit.add("service", &[Cell::SERVICE], template.span());
        self.unit.add("service_file", &[Cell::SERVICE, Cell::File], template.span());
        self.defined_at(Cell::SERVICE, template.key);
        let nodes_key = self.nodes_key(template.value);
        let mut section = |key| {
            // Policies are a list, and nothing refers to them by name.
            let read = if key == "policies" { Self::sequence } else { Self::named };
            let entries = template.value.get(key).map(|node| read(self, node, key)).unwrap_or_default();
            Section { by_name: entries.iter().map(|entry| (entry.name, entry.value)).collect(), entries }
        };
        let (groups, policies) = (section("groups"), section("policies"));
        let topology = Topology {
            nodes: section(nodes_key),
            relationships: section("relationship_templates"),
            inputs: section("inputs"),
            outputs: section("outputs"),
            workflows: section("workflows"),
        };
        for entry in self.keys(template.value, "a topology template") {
            match entry.name {
                name if name == nodes_key => self.templates(Kind::Node, "nodes", &topology.nodes, &topology),
                "relationship_templates" => {
                    self.templates(Kind::Relationship, "relationships", &topology.relationships, &topology);
                }
                "groups" => self.templates(Kind::Group, "groups", &groups, &topology),
                "policies" => self.templates(Kind::Policy, "policies", &policies, &topology),
                "inputs" => self.service_parameters("input", "inputs", &topology.inputs),
                "outputs" => self.service_parameters("output", "outputs", &topology.outputs),
                "workflows" => topology.workflows.entries.iter().for_each(|&workflow| self.workflow(workflow)),
                "metadata" => self.metadata(Facets::new("element_metadata", &[Cell::SERVICE]), entry),
                "substitution_mappings" => self.substitution(entry, &topology),
                _ => {
                    let facets = Facets::new("service_facet", &[Cell::SERVICE]);
                    self.other_key(facets, entry, &["description"], "a topology template");
                }
            }
        }
    }

    /// Declares a template of the service, and returns its id.
    pub(super) fn template_element(&mut self, kind: &str, section: &str, template: Entry<'_>) -> Cell {
        let element = self.unit.element(Cell::SERVICE, section, template.name);
        self.declare(element, kind, template)
    }

    fn declare(&mut self, element: Cell, kind: &str, template: Entry<'_>) -> Cell {
        let row = [element, Cell::SERVICE, self.unit.text(kind), self.unit.text(template.name)];
        self.unit.add("template_element", &row, template.span());
        self.defined_at(element, template.key);
        element
    }

    /// Declares a named part of `owner` with a row of `predicate`, and returns its id.
    pub(super) fn part(&mut self, predicate: &'static str, owner: Cell, section: &str, part: Entry<'_>) -> Cell {
        let element = self.unit.element(owner, section, part.name);
        let name = self.unit.text(part.name);
        self.unit.add(predicate, &[element, owner, name], part.span());
        self.defined_at(element, part.key);
        element
    }

    /// Reports a name that should be one of the topology's templates.
    pub(super) fn unknown_template(&mut self, node: Node<'_>, what: &str, section: &Section<'_>) {
        /// A suggestion reads every name, so a file with thousands of errors gets only some.
        const MAX_SUGGESTIONS: usize = 20;
        let name = node.spelling().unwrap_or_default();
        let code = match what {
            "input" => "unknown-input",
            "output" => "unknown-output",
            "workflow" => "unknown-workflow",
            _ => "unknown-template",
        };
        let error = Diagnostic::error(code, format!("this topology has no {what} `{name}`"));
        let candidates = if self.unit.diagnostics.len() < MAX_SUGGESTIONS { &section.entries[..] } else { &[] };
        let error = error.at(node.span()).help(format!("add the {what}, or name another"));
        self.unit.diagnostics.push(error.suggest(name, candidates.iter().map(|entry| entry.name)));
    }

    fn service_parameters(&mut self, kind: &str, section_name: &str, section: &Section<'_>) {
        for &parameter in &section.entries {
            let element = self.template_element(kind, section_name, parameter);
            self.property(Facets::new("element_facet", &[element]), parameter);
        }
    }

    fn templates(&mut self, kind: Kind, section_name: &str, section: &Section<'_>, topology: &Topology<'_>) {
        let mut uses = HashMap::new();
        for &template in &section.entries {
            let mut element = self.unit.element(Cell::SERVICE, section_name, template.name);
            if kind == Kind::Policy && *uses.entry(template.name).and_modify(|count| *count += 1).or_insert(1) > 1 {
                element = self.unit.element(element, "repeat", uses[template.name]);
            }
            self.declare(element, kind.word(), template);
            let Some(layers) = self.copied_layers(template, section) else { continue };
            let Some(written) = layers.iter().find_map(|layer| layer.get("type")) else {
                if template.value.is_map() || template.value.is_null() {
                    self.missing_key(template.key, "type", &format!("the {} `{}`", kind.word(), template.name));
                } else {
                    self.wrong_shape(template.value, "the keys of a template", "write `type: ...` under the name");
                }
                continue;
            };
            let Some(type_name) = self.type_name(written, kind, Need::Required) else { continue };
            self.unit.add("template_type", &[element, type_name], written.span());
            if kind == Kind::Node {
                let name = self.unit.text(template.name);
                self.unit.add("node", &[Cell::SERVICE, name, type_name], template.span());
            }
            self.template_body(element, &layers, topology);
        }
    }

    /// The template's own keys, then those of the template that it copies, and so on.
    fn copied_layers<'d>(&mut self, template: Entry<'d>, section: &Section<'d>) -> Option<Vec<Node<'d>>> {
        let mut layers = vec![template.value];
        while let Some(source) = layers.last()?.get("copy") {
            let Some(&layer) = section.by_name.get(self.name(source, "a template's name")?) else {
                self.unknown_template(source, "template", section);
                return None;
            };
            if layers.len() > MAX_COPIES {
                let message =
                    format!("`{}` is copied in a circle, or through more than {MAX_COPIES} templates", template.name);
                let error = Diagnostic::error("copy-cycle", message).at(template.span());
                self.unit.diagnostics.push(error.help("copy a template that is written out in full"));
                return None;
            }
            layers.push(layer);
        }
        Some(layers)
    }

    fn template_body(&mut self, element: Cell, layers: &[Node<'_>], topology: &Topology<'_>) {
        let mut overridden = HashSet::new();
        let mut requirements = 0..;
        let mut beside = HashMap::new();
        for (depth, &layer) in layers.iter().enumerate() {
            let is_copy = depth + 1 < layers.len();
            for key in self.keys(layer, "a template") {
                if !MERGED_SECTIONS.contains(&key.name) {
                    if layers.len() == 1 || overridden.insert((key.name, "")) {
                        self.template_key(element, key);
                    }
                    continue;
                }
                let mut entries = match key.name {
                    "requirements" => self.requirement_entries(key.value, &mut beside),
                    _ => self.named(key.value, key.name),
                };
                entries.retain(|entry| !overridden.contains(&(key.name, entry.name)));
                if is_copy {
                    overridden.extend(entries.iter().map(|entry| (key.name, entry.name)));
                }
                if key.name == "requirements" {
                    for (entry, index) in entries.into_iter().zip(&mut requirements) {
                        let relationship = beside.get(&entry.span()).copied();
                        self.requirement_assignment(element, (entry, relationship), index, topology);
                    }
                } else {
                    entries.into_iter().for_each(|entry| self.assignment(element, key.name, entry));
                }
            }
        }
    }

    fn template_key(&mut self, element: Cell, entry: Entry<'_>) {
        let facets = Facets::new("element_facet", &[element]);
        match entry.name {
            "type" => {}
            "metadata" => self.metadata(Facets::new("element_metadata", &[element]), entry),
            "directives" | "copy" => self.name_facets(facets, entry),
            "occurrences" => self.occurrences(facets, entry.value),
            "node_filter" => self.node_filter(element, entry),
            "members" | "targets" => {
                let predicate = if entry.name == "members" { "group_member" } else { "policy_target" };
                for member in members(entry.value) {
                    let Some(name) = self.name(member, "a template's name") else { continue };
                    let name = self.unit.text(name);
                    self.unit.add(predicate, &[element, name], member.span());
                }
            }
            "triggers" => self.triggers(element, entry),
            _ => self.other_key(facets, entry, TEMPLATE_KEYS, "a template"),
        }
    }

    /// Lowers one entry of an element's `section`.
    fn assignment(&mut self, element: Cell, section: &str, entry: Entry<'_>) {
        match section {
            "properties" => {
                self.facet(Facets::new("property_value", &[element]), entry);
                if entry.value.is_null() {
                    let name = self.unit.text(entry.name);
                    self.unit.add("null_property", &[element, name], entry.span());
                }
            }
            "attributes" => {
                // The long form of an attribute assignment wraps the value to give it a description.
                let described = entry.value.get("description").is_some() && entry.value.entries().len() == 2;
                let value = entry.value.get("value").filter(|_| described).unwrap_or(entry.value);
                self.facet(Facets::new("attribute_value", &[element]), Entry { value, ..entry });
            }
            "capabilities" => {
                let capability = self.part("capability_assignment", element, section, entry);
                for key in self.keys(entry.value, "a capability assignment") {
                    self.part_key(capability, key, "a capability assignment");
                }
            }
            "artifacts" => self.template_artifact(element, entry),
            _ => {
                let subject = [element, self.unit.text(entry.name)];
                self.unit.add("template_interface", &subject, entry.span());
                self.interface(element, entry, Facets::new("interface_facet", &subject), Side::Template);
            }
        }
    }

    /// Lowers a key that any part of a template may have.
    fn part_key(&mut self, element: Cell, key: Entry<'_>, owner: &str) {
        let facets = Facets::new("element_facet", &[element]);
        match key.name {
            "properties" | "attributes" | "interfaces" => {
                for entry in self.named(key.value, key.name) {
                    self.assignment(element, key.name, entry);
                }
            }
            "occurrences" => self.occurrences(facets, key.value),
            "directives" => self.name_facets(facets, key),
            _ => self.other_key(facets, key, &["description"], owner),
        }
    }

    fn template_artifact(&mut self, owner: Cell, definition: Entry<'_>) {
        let artifact = self.part("template_artifact", owner, "artifacts", definition);
        for key in self.long_form(definition.value, "file", "an artifact") {
            match key.name {
                "type" => {
                    let Some(name) = self.type_name(key.value, Kind::Artifact, Need::Tolerated) else { continue };
                    self.unit.add("template_type", &[artifact, name], key.value.span());
                }
                "properties" => self.part_key(artifact, key, "an artifact"),
                _ => self.facet(Facets::new("element_facet", &[artifact]), key),
            }
        }
    }

    fn requirement_assignment(
        &mut self,
        owner: Cell,
        written: (Entry<'_>, Option<Entry<'_>>),
        index: i64,
        topology: &Topology<'_>,
    ) {
        let (assignment, relationship_beside) = written;
        let element = self.unit.element(owner, "requirements", index);
        // Alien4Cloud names each relationship, and says inside it which requirement it fulfils.
        let fulfilled = assignment.value.get("type_requirement").and_then(Node::text);
        let name = self.unit.text(fulfilled.unwrap_or(assignment.name));
        self.unit.add("requirement_assignment", &[element, owner, name, Cell::Int(index)], assignment.span());
        self.defined_at(element, assignment.key);
        let facets = Facets::new("element_facet", &[element]);
        let keys = match assignment.value.items().len() {
            2 if self.unit.is_version_2 => vec![Entry { name: "node", ..assignment }],
            _ => self.long_form(assignment.value, "node", "a requirement assignment"),
        };
        self.assigned_count(facets, assignment.value);
        for key in keys.into_iter().chain(relationship_beside) {
            match key.name {
                "node" if let [node, index] = key.value.items().collect::<Vec<_>>()[..] => {
                    self.template_or_type(facets, node, Kind::Node, &topology.nodes);
                    self.facet(facets, Entry { name: "node_index", value: index, ..key });
                }
                "count" | "optional" | "allocation" | "type_requirement" => self.facet(facets, key),
                "node" => self.template_or_type(facets, key.value, Kind::Node, &topology.nodes),
                "capability" => {
                    let Some(name) = self.name(key.value, "a capability's name or type") else { continue };
                    let (written, span) = (self.unit.text(name), key.value.span());
                    self.put(facets, "capability", written, span);
                    let resolved = self.unit.reference(name, span, Kind::Capability, None, Need::IfType);
                    self.put(facets, "capability_type", resolved, span);
                }
                "relationship" => {
                    for part in self.long_form(key.value, "type", "a relationship") {
                        match part.name {
                            "type" => {
                                self.template_or_type(facets, part.value, Kind::Relationship, &topology.relationships)
                            }
                            _ => self.part_key(element, part, "a relationship"),
                        }
                    }
                }
                "node_filter" => self.node_filter(element, key),
                _ => self.part_key(element, key, "a requirement assignment"),
            }
        }
    }

    /// Records the occurrences that the `count` and `optional` of TOSCA 2.0 stand for, as far as they are constants.
    fn assigned_count(&mut self, facets: Facets, assignment: Node<'_>) {
        let (count, optional) = (assignment.get("count"), assignment.get("optional"));
        let Some(place) = count.or(optional) else { return };
        let count = match count.map_or(Shape::Int(1), Node::shape) {
            Shape::Int(count) => Some(count),
            _ => None,
        };
        let least = if optional.map(Node::shape) == Some(Shape::Bool(true)) { Some(0) } else { count };
        for (key, bound) in [("min_occurrences", least), ("max_occurrences", count)] {
            bound.into_iter().for_each(|bound| self.put(facets, key, Cell::Int(bound), place.span()));
        }
    }

    /// Records what a requirement names: one of `templates` if there is one of that name, and otherwise a type.
    fn template_or_type(&mut self, facets: Facets, node: Node<'_>, kind: Kind, templates: &Section<'_>) {
        let Some(name) = self.name(node, "a template's or a type's name") else { return };
        let (template_key, type_key) = match kind {
            Kind::Node => ("node_template", "node_type"),
            _ => ("relationship_template", "relationship_type"),
        };
        let (key, value) = if templates.has(name) {
            (template_key, self.unit.text(name))
        } else {
            (type_key, self.unit.reference(name, node.span(), kind, None, Need::TemplateOrType))
        };
        self.put(facets, key, value, node.span());
    }
}
