//! The new types of an XML adapter: the seam, the node without behaviour, and the schemas of the properties.

use std::collections::BTreeMap;

use super::markup::{Tag, list, tag};
use super::{OUTER_PROPERTIES, SEAM_PROPERTIES, Scope, TYPES};
use crate::emit::adapter::design::identifier;
use crate::emit::adapter::operations::grouped;
use crate::emit::adapter::pair::collection;
use crate::tosca::XML_SCHEMA;

/// `boundary` has the type of each property of the service.
pub(super) fn write(mut scope: Scope<'_>, boundary: &BTreeMap<String, String>) -> String {
    let (context, design) = (scope.context, scope.context.design);
    let mut seam: BTreeMap<_, _> = boundary.iter().collect();
    seam.extend(design.bound("property").map(|(own, offer)| (&context.seam_names[&offer.label], &own.of_type)));
    let has_properties = !seam.is_empty();
    let outer = design.of_kind("property").map(|own| (&own.name, &own.of_type)).collect();
    let elements =
        [(OUTER_PROPERTIES, outer), (SEAM_PROPERTIES, seam)].map(|(name, own)| element(&mut scope, name, own));
    let schema = list("xsd:schema", elements.into_iter().flatten()).map(|schema| {
        let schema = schema.with("targetNamespace", &context.namespace).with("elementFormDefault", "qualified");
        schema.with("xmlns:xsd", XML_SCHEMA)
    });
    let mut definitions = Vec::from_iter(list("Types", schema));
    for own in design.requirements.iter().filter(|own| !context.requirement_types.contains_key(&own.name)) {
        let written = tag("RequirementType").with("name", identifier(&format!("{}_Requirement", own.name)));
        definitions.push(written.with("requiredCapabilityType", scope.name(&own.capability)));
    }

    let properties = has_properties.then(|| tag("PropertiesDefinition").with("element", scope.own(SEAM_PROPERTIES)));
    let seam =
        tag("NodeType").with("name", &design.seam_type).holding(properties).holding(requirements(&mut scope, true));
    let capabilities = design.of_kind("capability").map(|own| {
        tag("CapabilityDefinition").with("name", &own.seam).with("capabilityType", scope.name(&own.of_type))
    });
    let seam = seam.holding(list("CapabilityDefinitions", capabilities));
    let interfaces = grouped(&design.operations.calls, |call| &call.interface).into_iter().map(|(name, calls)| {
        let operations =
            calls.iter().map(|own| tag("Operation").with("name", &own.name).holding(scope.parameters(&own.signature)));
        tag("Interface").with("name", name).holding(operations)
    });
    definitions.push(seam.holding(list("Interfaces", interfaces)));
    definitions
        .extend(list("NodeType", requirements(&mut scope, false)).map(|own| own.with("name", &design.surplus_type)));
    scope.document(TYPES, definitions)
}

fn element(scope: &mut Scope<'_>, name: &str, properties: BTreeMap<&String, &String>) -> Option<Tag> {
    let members = properties.into_iter().map(|(name, of_type)| {
        let member = tag("xsd:element").with("name", name).with("minOccurs", "0");
        match collection(of_type) {
            Some((_, entry)) => member.with("type", scope.data_type(entry)).with("maxOccurs", "unbounded"),
            None => member.with("type", scope.data_type(of_type)),
        }
    });
    Some(list("xsd:element", list("xsd:complexType", list("xsd:sequence", members)))?.with("name", name))
}

fn requirements(scope: &mut Scope<'_>, is_needed: bool) -> Option<Tag> {
    let definitions = scope.context.design.needed(is_needed).map(|own| {
        let written = tag("RequirementDefinition").with("name", &own.seam);
        let written = written.with("requirementType", scope.requirement_type(&own.name));
        written.with("lowerBound", &own.bounds[0]).with("upperBound", &own.bounds[1])
    });
    list("RequirementDefinitions", definitions)
}
