//! Lowers TOSCA 1.0 XML, and the XML schemas that it uses, to the same rows as YAML.
//!
//! A type's name is kept as `{namespace}name` until names are given out. What the schema of facts has no word for,
//! extensions included, is recorded as a facet under its own name. This module reads the top level of a file.

mod boundary;
mod names;
mod schema;
mod shape;
mod templates;
mod topology;
mod types;
mod values;

use hashbrown::HashMap;
use percent_encoding::percent_decode_str;

pub(super) use self::names::{data_namespaces, is_oasis_namespace, local_name, split_name};
use super::dialect::{self, Claim};
use super::unit::{Cell, Import, Kind, Unit};
use crate::diagnostic::Diagnostic;
use crate::document::{Element, XmlDocument};
use crate::source::{FileId, SourceFile, Span};
use crate::tosca::facets::Facets;

pub(crate) const TOSCA: &str = "http://docs.oasis-open.org/tosca/ns/2011/12";
pub(crate) const XML_SCHEMA: &str = "http://www.w3.org/2001/XMLSchema";
const WINERY: &str = "http://www.opentosca.org/winery/extensions/tosca/2013/02/12";

/// Winery's own kinds of definition, which describe rewritings of topologies and hold no service.
const WINERY_MODELS: [&str; 4] =
    ["PatternRefinementModel", "TopologyFragmentRefinementModel", "TestRefinementModel", "ComplianceRule"];

/// The unit that is being filled.
struct Lowering<'d> {
    unit: Unit,
    /// The namespace of what does not name its own.
    namespace: &'d str,
    /// The types that the file defines so far, each with its place.
    defined: HashMap<(Kind, String), Span>,
}

pub(crate) fn is_xml(text: &str) -> bool {
    text.trim_start().starts_with('<') && !text.trim_start().starts_with("<<")
}

/// Whether a text looks like TOSCA's XML, without parsing it.
pub(super) fn is_definitions(text: &str) -> bool {
    is_xml(text) && text.contains(TOSCA) && text.contains("Definitions")
}

/// The namespace that an XML schema defines.
pub(super) fn target_namespace(text: &str) -> Option<String> {
    let document = XmlDocument::parse(FileId::UNKEPT, text).ok()?;
    Some(document.root().attribute("targetNamespace")?.text.to_owned())
}

/// Lowers one file. Its service templates are read only `as_service`.
pub(super) fn read(id: FileId, source: &SourceFile, as_service: bool) -> (Unit, Claim) {
    let start = Span::new(id, 0..0);
    let document = match XmlDocument::parse(id, source.text()) {
        Ok(document) => document,
        Err(error) => {
            return (
                Unit::refused(error),
                if is_definitions(source.text()) { Claim::Declared } else { Claim::Foreign },
            );
        }
    };
    let root = document.root();
    let mut lowering = Lowering::new(root);
    match (root.namespace(), root.name()) {
        (TOSCA, "Definitions") => lowering.definitions(root, as_service),
        (XML_SCHEMA, "schema") if !as_service => lowering.schema(root),
        _ => {
            let help = format!("TOSCA's XML starts with `<Definitions xmlns=\"{TOSCA}\">`");
            return (Unit::refused(dialect::not_tosca(source.name()).at(root.span()).help(help)), Claim::Foreign);
        }
    }
    let mut unit = lowering.unit;
    names::hint_at_repository(source.name(), &mut unit);
    let harmful = || root.find(char::REPLACEMENT_CHARACTER, "documentation");
    unit.diagnostics.splice(..0, dialect::malformed_text(id, source, harmful));
    (unit.finish(start), Claim::Declared)
}

impl<'d> Lowering<'d> {
    fn new(root: Element<'d>) -> Self {
        let namespace = root.attribute("targetNamespace").map_or("", |namespace| namespace.text);
        Self { unit: Unit::default(), namespace, defined: HashMap::new() }
    }

    fn definitions(&mut self, root: Element<'d>, as_service: bool) {
        let facets = Facets::new("file_facet", &[Cell::File]);
        self.put_text(facets, "tosca_definitions_version", TOSCA, root.span());
        if let Some(namespace) = self.required(root, "targetNamespace") {
            self.put_text(facets, "namespace", namespace.text, namespace.span);
        }
        self.other_attributes(Facets::new("file_metadata", &[Cell::File]), root, &["targetNamespace"]);
        for child in root.children() {
            match shape::tosca_name(child) {
                "Import" => self.import(child),
                "Types" => child.children().filter(|s| s.namespace() == XML_SCHEMA).for_each(|s| self.schema(s)),
                "ServiceTemplate" if !as_service => {}
                "ServiceTemplate" if self.unit.service.is_none() => self.service(child),
                "ServiceTemplate" => {
                    let mut further = Lowering::new(root);
                    further.service(child);
                    self.unit.further_services.push(further.unit.finish(child.span()));
                }
                "NodeType" => self.entity_type(Kind::Node, child),
                "RelationshipType" => self.entity_type(Kind::Relationship, child),
                "CapabilityType" => self.entity_type(Kind::Capability, child),
                "RequirementType" => self.entity_type(Kind::Requirement, child),
                "ArtifactType" => self.entity_type(Kind::Artifact, child),
                "PolicyType" => self.entity_type(Kind::Policy, child),
                "ArtifactTemplate" => self.shared_template(Kind::Artifact, child),
                "PolicyTemplate" => self.shared_template(Kind::Policy, child),
                "NodeTypeImplementation" => self.implementation(Kind::Node, "nodeType", child),
                "RelationshipTypeImplementation" => self.implementation(Kind::Relationship, "relationshipType", child),
                name if name == "Extensions" || WINERY_MODELS.contains(&name) => self.whole(facets, child),
                _ => self.other_child(facets, child, root),
            }
        }
    }

    fn import(&mut self, import: Element<'d>) {
        let Some(location) = import.attribute("location") else { return };
        // Winery generates a schema from each list of keys, which says nothing that the list does not.
        let is_generated = import.attributes().any(|(name, _, value)| name == "wpd" && value.text == "true");
        let found = located(location.text, location.span);
        match import.attribute("importType").map(|kind| kind.text) {
            Some(XML_SCHEMA) if is_generated => {}
            Some(XML_SCHEMA) => self.unit.hints.push(found),
            Some(kind) if !is_oasis_namespace(kind) => {}
            Some(_) => self.unit.imports.push(found),
            None if dialect::has_tosca_extension(location.text.as_ref()) => self.unit.imports.push(found),
            None => {}
        }
    }

    fn error(&mut self, code: &'static str, message: String, span: Span, help: &str) {
        self.unit.diagnostics.push(Diagnostic::error(code, message).at(span).help(help));
    }
}

/// The import of a location, which is a URI and so escapes its spaces.
fn located(location: &str, span: Span) -> Import {
    let is_url = location.contains("://");
    Import::of_file(
        if is_url { location.into() } else { percent_decode_str(location).decode_utf8_lossy() }.into(),
        span,
    )
}
