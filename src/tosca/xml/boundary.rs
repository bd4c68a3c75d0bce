//! Lowers `BoundaryDefinitions` to the rows of substitution mappings.

use hashbrown::HashSet;

use super::names::qualified;
use super::shape::tosca_name;
use super::topology::Service;
use super::{Lowering, values};
use crate::document::Element;
use crate::source::Span;
use crate::tosca::facets::Facets;
use crate::tosca::unit::{Cell, Kind, Need};

/// The name of the element that an XPath ends at, unless it computes something.
fn last_step(path: &str) -> Option<&str> {
    let is_name = |name: &&str| {
        !name.is_empty() && name.chars().all(|letter| letter.is_alphanumeric() || matches!(letter, '_' | '-' | '.'))
    };
    if path.split(['/', '[']).next().is_some_and(|first| first.contains('(')) {
        return None;
    }
    let name = match path.rsplit_once("local-name()") {
        Some((_, test)) => test.split(['\'', '"']).nth(1)?,
        None => path.trim_end_matches("/text()").rsplit(['/', ':']).next()?,
    };
    Some(name).filter(is_name)
}

impl<'d> Lowering<'d> {
    pub(super) fn boundary(&mut self, template: Element<'d>, service: &mut Service<'d>) {
        let (boundary, declared) = (template.child("BoundaryDefinitions"), template.attribute("substitutableNodeType"));
        if boundary.is_none() && declared.is_none() {
            return;
        }
        let this = Cell::Service(self.unit.keep("/substitution"));
        let place = boundary.unwrap_or(template);
        self.unit.add("substitution_mappings", &[Cell::SERVICE, this], place.span());
        self.defined_at(this, place);
        if let Some(word) = declared
            && let Some(name) = self.type_name(template, word, Kind::Node, Need::Tolerated)
        {
            self.unit.add("substitution_type", &[Cell::SERVICE, name], word.span);
        }
        let facets = Facets::new("element_facet", &[this]);
        for child in boundary.into_iter().flat_map(Element::children) {
            match tosca_name(child) {
                "Properties" => self.exposed_properties(this, child, service),
                "Requirements" => self.exposed_ports("requirement", "Requirement", child, service),
                "Capabilities" => self.exposed_ports("capability", "Capability", child, service),
                "Policies" => self.policies(child, None, service),
                "Interfaces" => self.exposed_interfaces(child, service),
                "PropertyConstraints" => self.whole(facets, child),
                _ => self.other_child(facets, child, place),
            }
        }
    }

    fn mapped(&mut self, predicate: &'static str, words: &[&str], span: Span) {
        self.row(predicate, &[Cell::SERVICE], words, span);
    }

    fn exposed_properties(&mut self, this: Cell, holder: Element<'d>, service: &Service<'d>) {
        self.mapped("substitution_section", &["property"], holder.span());
        self.property_values(Facets::new("property_value", &[this]), holder);
        for wrapper in holder.children().filter(|child| tosca_name(*child) != "PropertyMappings") {
            let name = qualified(wrapper.namespace(), wrapper.name());
            let schema = self.unit.reference(&name, wrapper.span(), Kind::Data, None, Need::IfType);
            self.put(Facets::new("service_facet", &[Cell::SERVICE]), "properties_type", schema, wrapper.span());
        }
        let mut wired = HashSet::new();
        let lists: Vec<_> = holder.all("PropertyMappings").collect();
        for mapping in lists.into_iter().flat_map(|list| self.listed(list, "PropertyMapping")).collect::<Vec<_>>() {
            self.whole(Facets::new("element_facet", &[this]), mapping);
            wired.extend(self.property_mapping(mapping, service));
        }
        for property in values::properties(holder) {
            self.mapped("substitution_entry", &["property", property.name()], property.span());
            if !wired.contains(property.name()) {
                let value = self.value(&values::content(property), property.span());
                let facets = Facets::new("mapped_value", &[Cell::SERVICE, self.unit.text("property")]);
                self.put(facets, property.name(), value, property.span());
            }
        }
    }

    /// Returns the name of the service's property, if it stands for one of an inner template as it is.
    fn property_mapping(&mut self, mapping: Element<'d>, service: &Service<'d>) -> Option<&'d str> {
        let outer = self.required(mapping, "serviceTemplatePropertyRef")?;
        // OpenTOSCA computes a property from several templates, and then ignores the one that is named.
        let (name, inner) = (last_step(outer.text)?, last_step(self.required(mapping, "targetPropertyRef")?.text)?);
        let kinds = ["NodeTemplate", "RelationshipTemplate", "Capability", "Requirement"];
        let target = self.referred(mapping, "targetObjectRef", &kinds, service)?;
        if target.element.name() == "Requirement" {
            return None;
        }
        self.mapped("substitution_entry", &["property", name], outer.span);
        self.mapped("mapped_inner", &["property", name, target.template, target.port(), inner], outer.span);
        Some(name)
    }

    fn exposed_ports(&mut self, kind: &str, child: &str, list: Element<'d>, service: &Service<'d>) {
        let predicate = if kind == "capability" { "mapped_capability" } else { "mapped_requirement" };
        self.mapped("substitution_section", &[kind], list.span());
        for port in self.listed(list, child) {
            let Some(inner) = self.referred(port, "ref", &[child], service) else { continue };
            let name = port.attribute("name").map_or(inner.port(), |name| name.text);
            self.mapped("substitution_entry", &[kind, name], port.span());
            self.mapped(predicate, &[name, inner.template, inner.port()], port.span());
        }
    }

    fn exposed_interfaces(&mut self, list: Element<'d>, service: &Service<'d>) {
        self.mapped("substitution_section", &["interface"], list.span());
        for (interface, name) in self.named(list, "Interface") {
            self.mapped("substitution_entry", &["interface", name.text], name.span);
            for (operation, operation_name) in self.named(interface, "Operation") {
                self.exposed_operation([name.text, operation_name.text], operation, service);
            }
        }
    }

    fn exposed_operation(&mut self, [interface, name]: [&str; 2], operation: Element<'d>, service: &Service<'d>) {
        let targets = [
            ("Plan", "planRef", "Plan"),
            ("NodeOperation", "nodeRef", "NodeTemplate"),
            ("RelationshipOperation", "relationshipRef", "RelationshipTemplate"),
        ];
        let found = targets.into_iter().find_map(|(child, key, kind)| Some((operation.child(child)?, key, kind)));
        let Some((target, key, kind)) = found else {
            let help = "add a `NodeOperation`, a `RelationshipOperation` or a `Plan`";
            return self.error(
                "missing-key",
                format!("the operation `{name}` is mapped to nothing"),
                operation.span(),
                help,
            );
        };
        let Some(owner) = self.referred(target, key, &[kind], service) else { return };
        if kind == "Plan" {
            self.mapped("mapped_operation", &[interface, name, owner.template], operation.span());
        } else if let [Some(inner_interface), Some(inner)] =
            ["interfaceName", "operationName"].map(|key| self.required(target, key))
        {
            let row = [interface, name, owner.template, inner_interface.text, inner.text];
            self.mapped("mapped_node_operation", &row, operation.span());
        }
    }
}
