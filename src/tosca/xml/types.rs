//! Lowers the definitions of types, with their properties, ports and interfaces.

use super::names::qualified;
use super::shape::{is_yes, tosca_name};
use super::{Lowering, WINERY, values};
use crate::document::{Element, Word};
use crate::tosca::facets::Facets;
use crate::tosca::unit::{Cell, Definition, Kind, Need};

/// The parent of a type that names none. With it, a type means what its twin in YAML does.
fn normative_root(kind: Kind) -> Option<&'static str> {
    match kind {
        Kind::Node => Some("tosca.nodes.Root"),
        Kind::Relationship => Some("tosca.relationships.Root"),
        Kind::Capability => Some("tosca.capabilities.Root"),
        Kind::Artifact => Some("tosca.artifacts.Root"),
        Kind::Policy => Some("tosca.policies.Root"),
        _ => None,
    }
}

impl<'d> Lowering<'d> {
    /// Defines a type whose rows `body` adds. That returns the type's parent.
    pub(super) fn define(
        &mut self,
        kind: Kind,
        (namespace, name): (&str, Word<'_>),
        element: Element<'d>,
        body: impl FnOnce(&mut Self, Cell) -> Option<Cell>,
    ) {
        let full = qualified(namespace, name.text);
        if let Some(first) = self.defined.insert((kind, full.clone()), name.span) {
            return self.duplicate(namespace, name, first);
        }
        let first_row = self.unit.row_count();
        let this = Cell::Defined(self.unit.definitions.len() as u32);
        self.row("tosca_type", &[this], &[kind.word()], name.span);
        self.row("type_spelling", &[this], &[name.text], name.span);
        self.row("element_metadata", &[this], &["namespace", namespace], name.span);
        self.defined_at(this, element);
        let mut parent = None;
        if let Some(cell @ Cell::Type { reference, .. }) = body(self, this) {
            self.unit.add("derived_from", &[this, cell], self.unit.references[reference as usize].span);
            parent = Some(reference as usize);
        }
        let (name, rows) = (self.unit.keep(&full), first_row..self.unit.row_count());
        self.unit.definitions.push(Definition { kind, name, rows, parent });
    }

    pub(super) fn entity_type(&mut self, kind: Kind, element: Element<'d>) {
        let Some(name) = self.required(element, "name") else { return };
        let namespace = element.attribute("targetNamespace").map_or(self.namespace, |namespace| namespace.text);
        self.define(kind, (namespace, name), element, |lowering, this| {
            lowering.type_body(this, element);
            match element.child("DerivedFrom") {
                Some(parent) => lowering.required_type(parent, "typeRef", kind, Need::Required),
                None => Some(lowering.unit.reference(normative_root(kind)?, name.span, kind, None, Need::Required)),
            }
        });
    }

    fn type_body(&mut self, this: Cell, element: Element<'d>) {
        // `abstract` and `final` are metadata, since settings are inherited.
        let (settings, metadata) = (Facets::new("type_setting", &[this]), Facets::new("element_metadata", &[this]));
        self.other_attributes(metadata, element, &["name", "targetNamespace", "requiredCapabilityType"]);
        if let Some(word) = element.attribute("requiredCapabilityType")
            && let Some(capability) = self.type_name(element, word, Kind::Capability, Need::Required)
        {
            self.put(settings, "capability", capability, word.span);
        }
        let is_key_list = |child: Element<'_>| (child.namespace(), child.name()) == (WINERY, "PropertiesDefinition");
        let has_key_list = element.children().any(is_key_list);
        for child in element.children() {
            match tosca_name(child) {
                "DerivedFrom" => {}
                "Tags" => self.tags(metadata, child),
                "" if is_key_list(child) => self.key_list(this, child),
                // Beside a list of keys, it names the schema that Winery generated from the list.
                "PropertiesDefinition" if has_key_list => {}
                "PropertiesDefinition" => {
                    let Some(word) = child.attribute("element").or(child.attribute("type")) else { continue };
                    let Some(schema) = self.type_name(child, word, Kind::Data, Need::Tolerated) else { continue };
                    self.put(settings, "properties_type", schema, word.span);
                }
                "RequirementDefinitions" => self.ports(this, Kind::Requirement, child),
                "CapabilityDefinitions" => self.ports(this, Kind::Capability, child),
                "Interfaces" | "SourceInterfaces" | "TargetInterfaces" => self.interfaces(this, child),
                "" if (child.namespace(), child.name()) == (WINERY, "Interfaces") => self.interfaces(this, child),
                "ValidSource" => self.type_setting(settings, "valid_source", child, Kind::Requirement),
                "ValidTarget" => self.type_setting(settings, "valid_target", child, Kind::Capability),
                "AppliesTo" => {
                    for target in self.listed(child, "NodeTypeReference") {
                        self.type_setting(settings, "targets", target, Kind::Node);
                    }
                }
                "InstanceStates" => self.whole(settings, child),
                _ => self.other_child(settings, child, element),
            }
        }
    }

    /// Records the type that `typeRef` names, which is of `kind` or else a node type.
    fn type_setting(&mut self, settings: Facets, key: &str, element: Element<'d>, kind: Kind) {
        let Some(name) = self.required_type(element, "typeRef", kind, Need::Tolerated) else { return };
        if let Some(reference) = self.unit.references.last_mut() {
            reference.other_kind = Some(Kind::Node);
        }
        self.put(settings, key, name, element.span());
    }

    pub(super) fn feature(&mut self, this: Cell, kind: &str, name: Word<'_>) -> Facets {
        let subject = [this, self.unit.text(kind), self.unit.text(name.text)];
        self.unit.add("type_defines", &subject, name.span);
        Facets::new("type_facet", &subject)
    }

    /// Lowers Winery's list of keys and their types.
    fn key_list(&mut self, this: Cell, list: Element<'d>) {
        for entry in list.all("properties") {
            let Some(key) = entry.child("key") else {
                self.error("missing-key", "this property has no `key`".to_owned(), entry.span(), "add a `key` element");
                continue;
            };
            let facets = self.feature(this, "property", Word { text: &key.text(), span: key.span() });
            let is_required = entry.child("required").is_some_and(|flag| is_yes(&flag.text()));
            self.put(facets, "required", Cell::Bool(is_required), entry.span());
            for part in entry.children() {
                let (text, span) = (part.text(), part.span());
                match part.name() {
                    "key" | "required" | "derivedFromType" | "derivedFromStatus" => {}
                    "type" | "defaultValue" | "description" if text.is_empty() => {}
                    "type" => {
                        let Some(name) = self.data_type(part, Word { text: &text, span }) else { continue };
                        self.put(facets, "type", name, span);
                    }
                    "defaultValue" => {
                        let value = self.value(&values::scalar(&text), span);
                        self.put(facets, "default", value, span);
                    }
                    "description" => self.put_text(facets, "description", &text, span),
                    // Winery's constraints are not in YAML's grammar.
                    _ => {
                        let value = self.value(&values::content(part), span);
                        self.put(facets, &format!("winery_{}", part.name()), value, span);
                    }
                }
            }
        }
    }

    /// Lowers the definitions of capabilities, or those of requirements.
    fn ports(&mut self, this: Cell, kind: Kind, list: Element<'d>) {
        let (child, attribute, key) = match kind {
            Kind::Capability => ("CapabilityDefinition", "capabilityType", "type"),
            _ => ("RequirementDefinition", "requirementType", "requirement_type"),
        };
        for (port, name) in self.named(list, child) {
            let facets = self.feature(this, kind.word(), name);
            if let Some(port_type) = self.required_type(port, attribute, kind, Need::Required) {
                self.put(facets, key, port_type, name.span);
            }
            self.bounds(facets, port, ["lowerBound", "upperBound"]);
            self.other_attributes(facets, port, &["name", attribute, "lowerBound", "upperBound"]);
            for part in port.children() {
                if tosca_name(part) == "Constraints" {
                    self.whole(facets, part)
                } else {
                    self.other_child(facets, part, port)
                }
            }
        }
    }

    fn interfaces(&mut self, this: Cell, list: Element<'d>) {
        for (interface, name) in self.named(list, "Interface") {
            let facets = self.feature(this, "interface", name);
            if let Some(end @ ("Source" | "Target")) = list.name().strip_suffix("Interfaces") {
                self.put_text(facets, "end", &end.to_lowercase(), name.span);
            }
            for (operation, operation_name) in self.named(interface, "Operation") {
                let subject = [this, self.unit.text(name.text), self.unit.text(operation_name.text)];
                self.operation(subject, operation);
            }
        }
    }

    /// Lowers an operation or a plan, which `subject` names by owner, interface and name.
    pub(super) fn operation(&mut self, subject: [Cell; 3], operation: Element<'d>) {
        self.unit.add("operation_def", &subject, operation.span());
        let facets = Facets::new("operation_facet", &subject);
        for child in operation.children() {
            match tosca_name(child) {
                "InputParameters" => self.parameters(subject, "input", "InputParameter", child),
                "OutputParameters" => self.parameters(subject, "output", "OutputParameter", child),
                "PlanModelReference" => {
                    let Some(file) = self.required(child, "reference") else { continue };
                    self.put_text(facets, "implementation", file.text, file.span);
                }
                "PlanModel" | "Precondition" => self.whole(facets, child),
                _ => self.other_child(facets, child, operation),
            }
        }
    }

    fn parameters(
        &mut self,
        [owner, interface, operation]: [Cell; 3],
        direction: &str,
        child: &str,
        list: Element<'d>,
    ) {
        for parameter in self.listed(list, child) {
            let Some(name) = self.required(parameter, "name") else { continue };
            let subject = [owner, interface, operation, self.unit.text(direction), self.unit.text(name.text)];
            self.unit.add("parameter_def", &subject, name.span);
            let facets = Facets::new("parameter_facet", &subject);
            if let Some(word) = parameter.attribute("type")
                && let Some(name) = self.data_type(parameter, word)
            {
                self.put(facets, "type", name, word.span);
            }
            if let Some(flag) = parameter.attribute("required") {
                self.put(facets, "required", Cell::Bool(is_yes(flag.text)), flag.span);
            }
        }
    }
}
