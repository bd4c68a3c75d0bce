//! Lowers a service template: its nodes, relationships, policies and plans. Each goes by its `id`.
//!
//! A relationship is also written as YAML writes it, as a requirement of its source. Where it starts at a node and
//! not at one of the node's requirements, that is the requirement `dependency`, which every node has.

use hashbrown::{HashMap, HashSet};

use super::Lowering;
use super::shape::tosca_name;
use crate::diagnostic::Diagnostic;
use crate::document::{Element, Word};
use crate::source::Span;
use crate::tosca::facets::Facets;
use crate::tosca::unit::{Cell, Kind, Need};

/// Something in a service that has an `id`.
#[derive(Clone, Copy)]
pub(super) struct Identified<'d> {
    pub element: Element<'d>,
    /// Its own id, or for a capability or a requirement that of its node.
    pub template: &'d str,
}

impl<'d> Identified<'d> {
    /// The name of a capability or a requirement, and "" for a template.
    pub fn port(self) -> &'d str {
        let is_port = matches!(self.element.name(), "Capability" | "Requirement");
        self.element.attribute("name").filter(|_| is_port).map_or("", |name| name.text)
    }
}

/// What is known of the service that is being lowered.
#[derive(Default)]
pub(super) struct Service<'d> {
    ids: HashMap<&'d str, Identified<'d>>,
    /// The ids that are written twice, or within a template whose id is. What refers to one is not followed.
    doubtful: HashSet<&'d str>,
    /// The places of the templates whose id an earlier element has.
    repeats: HashSet<Span>,
    /// How many requirement assignments each node has so far.
    assignments: HashMap<&'d str, i64>,
    /// The ids of the requirements at which a relationship starts.
    bound: HashSet<&'d str>,
    /// How many policies have each name so far.
    policies: HashMap<&'d str, usize>,
}

fn ports<'d>(node: Element<'d>, list: &str, name: &str) -> Vec<Element<'d>> {
    node.all(list).flat_map(|list| list.all(name)).collect()
}

impl<'d> Lowering<'d> {
    pub(super) fn service(&mut self, template: Element<'d>) {
        let Some(id) = self.required(template, "id") else { return };
        self.unit.service = Some(template.attribute("name").unwrap_or(id).text.to_owned());
        self.unit.add("service", &[Cell::SERVICE], id.span);
        self.unit.add("closed_boundary", &[Cell::SERVICE], id.span);
        self.unit.add("service_file", &[Cell::SERVICE, Cell::File], id.span);
        self.defined_at(Cell::SERVICE, template);
        let facets = Facets::new("service_facet", &[Cell::SERVICE]);
        self.other_attributes(facets, template, &["name", "substitutableNodeType"]);
        if template.child("TopologyTemplate").is_none() {
            let message = "this `ServiceTemplate` has no `TopologyTemplate`";
            let warning = Diagnostic::warning("missing-key", message).at(template.span());
            self.unit.diagnostics.push(warning.help("add one, with the service's node templates"));
        }
        let mut service = self.identify_all(template);
        for child in template.children() {
            match tosca_name(child) {
                "BoundaryDefinitions" => {}
                "Tags" => self.tags(Facets::new("file_metadata", &[Cell::File]), child),
                "TopologyTemplate" => self.topology(child, &mut service),
                "Plans" => self.listed(child, "Plan").into_iter().for_each(|plan| self.plan(plan)),
                _ => self.other_child(facets, child, template),
            }
        }
        self.boundary(template, &mut service);
    }

    fn identify_all(&mut self, template: Element<'d>) -> Service<'d> {
        let mut service = Service::default();
        let holders = template.all("TopologyTemplate").chain(template.all("Plans"));
        let is_template =
            |child: &Element<'_>| matches!(tosca_name(*child), "NodeTemplate" | "RelationshipTemplate" | "Plan");
        for owner in holders.flat_map(Element::children).filter(is_template) {
            let Some(template) = self.required(owner, "id") else { continue };
            let ports = [ports(owner, "Requirements", "Requirement"), ports(owner, "Capabilities", "Capability")];
            for element in [owner].into_iter().chain(ports.concat()) {
                let Some(id) = self.required(element, "id") else { continue };
                if let Err(clash) = service.ids.try_insert(id.text, Identified { element, template: template.text }) {
                    self.duplicate("ServiceTemplate", id, clash.entry.get().element.span());
                    service.doubtful.insert(id.text);
                    service.repeats.extend(Some(owner.span()).filter(|&span| span == element.span()));
                } else if service.repeats.contains(&owner.span()) {
                    service.doubtful.insert(id.text);
                }
            }
        }
        service
    }

    /// What the attribute `name` refers to, which must be one of the elements `kinds`.
    pub(super) fn referred(
        &mut self,
        element: Element<'d>,
        name: &str,
        kinds: &[&str],
        service: &Service<'d>,
    ) -> Option<Identified<'d>> {
        /// A suggestion reads every id, so a file with thousands of errors gets only some.
        const MAX_SUGGESTIONS: usize = 20;
        let id = self.required(element, name).filter(|id| !service.doubtful.contains(id.text))?;
        let fits = |found: &Identified<'_>| kinds.contains(&found.element.name());
        let found = service.ids.get(id.text).copied().filter(fits);
        if found.is_none() {
            let message = format!("this service has no `{}` with the id `{}`", kinds.join("` or `"), id.text);
            let error = Diagnostic::error("unknown-template", message).at(id.span).help("add it, or name another");
            let limit = if self.unit.diagnostics.len() < MAX_SUGGESTIONS { usize::MAX } else { 0 };
            let candidates = service.ids.iter().take(limit).filter(|(_, other)| fits(other)).map(|(&id, _)| id);
            self.unit.diagnostics.push(error.suggest(id.text, candidates));
        }
        found
    }

    fn topology(&mut self, topology: Element<'d>, service: &mut Service<'d>) {
        for child in topology.children() {
            match tosca_name(child) {
                _ if service.repeats.contains(&child.span()) => {}
                "NodeTemplate" => self.template(Kind::Node, "nodes", child, service),
                "RelationshipTemplate" => {
                    self.template(Kind::Relationship, "relationships", child, service);
                    self.connect(child, service);
                }
                _ => self.other_child(Facets::new("service_facet", &[Cell::SERVICE]), child, topology),
            }
        }
        for node in topology.all("NodeTemplate") {
            let Some(template) = node.attribute("id").filter(|_| !service.repeats.contains(&node.span())) else {
                continue;
            };
            for element in ports(node, "Requirements", "Requirement") {
                if element.attribute("id").is_some_and(|id| !service.bound.contains(id.text)) {
                    self.requirement(Identified { element, template: template.text }, element, service);
                }
            }
        }
    }

    fn declare(&mut self, this: Cell, kind: &str, name: Word<'d>, element: Element<'d>) {
        self.row("template_element", &[this, Cell::SERVICE], &[kind, name.text], name.span);
        self.defined_at(this, element);
    }

    fn template(&mut self, kind: Kind, section: &str, template: Element<'d>, service: &mut Service<'d>) {
        let Some(id) = template.attribute("id") else { return };
        let this = self.unit.element(Cell::SERVICE, section, id.text);
        self.declare(this, kind.word(), id, template);
        let Some(type_name) = self.required_type(template, "type", kind, Need::Required) else { return };
        self.unit.add("template_type", &[this, type_name], id.span);
        if kind == Kind::Node {
            let name = self.unit.text(id.text);
            self.unit.add("node", &[Cell::SERVICE, name, type_name], id.span);
        }
        let facets = Facets::new("element_facet", &[this]);
        self.bounds(facets, template, ["minInstances", "maxInstances"]);
        let read = ["id", "type", "minInstances", "maxInstances"];
        self.other_attributes(Facets::new("element_metadata", &[this]), template, &read);
        for child in template.children() {
            match tosca_name(child) {
                "SourceElement" | "TargetElement" if kind == Kind::Relationship => {}
                "Requirements" => drop(self.listed(child, "Requirement")),
                "Capabilities" => self.capabilities(this, child),
                "Policies" => self.policies(child, Some(id), service),
                "DeploymentArtifacts" => self.artifacts(this, child),
                _ => self.entity_child(this, child, template),
            }
        }
    }

    /// Lowers a child that any template, capability or requirement may have.
    fn entity_child(&mut self, this: Cell, child: Element<'d>, parent: Element<'d>) {
        let facets = Facets::new("element_facet", &[this]);
        match tosca_name(child) {
            "Properties" => self.property_values(Facets::new("property_value", &[this]), child),
            "PropertyConstraints" | "RelationshipConstraints" => self.whole(facets, child),
            _ => self.other_child(facets, child, parent),
        }
    }

    /// Declares a named part of `owner` with a row of `predicate`, and returns its id.
    fn part(&mut self, predicate: &'static str, owner: Cell, section: &str, name: Word<'d>, part: Element<'d>) -> Cell {
        let this = self.unit.element(owner, section, name.text);
        self.row(predicate, &[this, owner], &[name.text], name.span);
        self.defined_at(this, part);
        part.children().for_each(|child| self.entity_child(this, child, part));
        this
    }

    fn capabilities(&mut self, node: Cell, list: Element<'d>) {
        for capability in self.listed(list, "Capability") {
            let Some(name) = self.required(capability, "name") else { continue };
            let this = self.part("capability_assignment", node, "capabilities", name, capability);
            let Some(own) = self.required_type(capability, "type", Kind::Capability, Need::Required) else { continue };
            self.put(Facets::new("element_facet", &[this]), "capability_type", own, name.span);
        }
    }

    fn artifacts(&mut self, node: Cell, list: Element<'d>) {
        for artifact in self.listed(list, "DeploymentArtifact") {
            let Some(name) = self.required(artifact, "name") else { continue };
            let this = self.part("template_artifact", node, "artifacts", name, artifact);
            if let Some(type_name) = self.required_type(artifact, "artifactType", Kind::Artifact, Need::Tolerated) {
                self.unit.add("template_type", &[this, type_name], name.span);
            }
            self.shared_reference(this, artifact, "artifactRef");
        }
    }

    /// Records the name of the artifact or policy template that holds an element's values.
    fn shared_reference(&mut self, this: Cell, element: Element<'d>, attribute: &str) {
        let Some(word) = element.attribute(attribute) else { return };
        let name = word.text.rsplit(':').next().unwrap_or(word.text);
        self.put_text(Facets::new("element_facet", &[this]), "template", name, word.span);
    }

    /// Lowers the policies of a template, or without a `target` those of the whole service.
    pub(super) fn policies(&mut self, list: Element<'d>, target: Option<Word<'d>>, service: &mut Service<'d>) {
        for policy in self.listed(list, "Policy") {
            let Some(written) = self.required(policy, "policyType") else { continue };
            let unnamed = Word { text: written.text.rsplit(':').next().unwrap_or(written.text), ..written };
            let name = policy.attribute("name").unwrap_or(unnamed);
            let mut this = self.unit.element(Cell::SERVICE, "policies", name.text);
            let uses = *service.policies.entry(name.text).and_modify(|count| *count += 1).or_insert(1);
            if uses > 1 {
                this = self.unit.element(this, "repeat", uses);
            }
            self.declare(this, "policy", name, policy);
            if let Some(type_name) = self.type_name(policy, written, Kind::Policy, Need::Required) {
                self.unit.add("template_type", &[this, type_name], written.span);
            }
            if let Some(target) = target {
                self.row("policy_target", &[this], &[target.text], name.span);
            }
            self.shared_reference(this, policy, "policyRef");
            policy.children().for_each(|child| self.entity_child(this, child, policy));
        }
    }

    /// Adds a requirement assignment, written at `place`, to the node that is or holds `source`.
    fn requirement(&mut self, source: Identified<'d>, place: Element<'d>, service: &mut Service<'d>) -> Facets {
        let node = self.unit.element(Cell::SERVICE, "nodes", source.template);
        let index = *service.assignments.entry(source.template).and_modify(|last| *last += 1).or_insert(0);
        let this = self.unit.element(node, "requirements", index);
        let facets = Facets::new("element_facet", &[this]);
        let mut name = "dependency";
        if source.element.name() == "Requirement" {
            name = self.required(source.element, "name").map_or("", |name| name.text);
            if let Some(own) = self.required_type(source.element, "type", Kind::Requirement, Need::Required) {
                self.put(facets, "requirement_type", own, source.element.span());
            }
            source.element.children().for_each(|child| self.entity_child(this, child, source.element));
        } else {
            self.put(facets, "implied", Cell::Bool(true), place.span());
        }
        let name = self.unit.text(name);
        self.unit.add("requirement_assignment", &[this, node, name, Cell::Int(index)], place.span());
        self.defined_at(this, place);
        facets
    }

    fn connect(&mut self, relationship: Element<'d>, service: &mut Service<'d>) {
        let mut end = |name: &str, port: &str| {
            let Some(end) = relationship.child(name) else {
                let message = format!("this `RelationshipTemplate` has no `{name}`");
                self.error("missing-key", message, relationship.span(), &format!("add `<{name} ref=\"...\"/>`"));
                return None;
            };
            self.referred(end, "ref", &["NodeTemplate", port], service)
        };
        let ends = (end("SourceElement", "Requirement"), end("TargetElement", "Capability"));
        let ((Some(source), Some(target)), Some(id)) = (ends, relationship.attribute("id")) else { return };
        service.bound.extend(source.element.attribute("id").map(|id| id.text));
        let facets = self.requirement(source, relationship, service);
        self.put_text(facets, "relationship_template", id.text, id.span);
        self.put_text(facets, "node_template", target.template, id.span);
        if !target.port().is_empty() {
            self.put_text(facets, "capability", target.port(), id.span);
        }
    }

    fn plan(&mut self, plan: Element<'d>) {
        let Some(id) = plan.attribute("id") else { return };
        let this = self.unit.element(Cell::SERVICE, "workflows", id.text);
        self.declare(this, "workflow", id, plan);
        self.other_attributes(Facets::new("element_metadata", &[this]), plan, &["id"]);
        let name = self.unit.text(id.text);
        self.operation([this, Cell::EMPTY, name], plan);
    }
}
