//! The wrapper in XML: the node type's features in its `BoundaryDefinitions`, and the two nodes that they refer to.

use super::markup::{Tag, list, tag};
use super::{ENTRY, OUTER_PROPERTIES, SEAM_PROPERTIES, Scope, node_operation, plan, property_mapping};
use crate::document::Element;
use crate::emit::adapter::design::{Design, INNER, SURPLUS, identifier};
use crate::emit::adapter::operations::{Wanted, grouped};
use crate::emit::adapter::pair::Pair;

/// The id of a capability or a requirement. No other id has a dot.
fn port_id(kind: &str, index: usize, name: &str) -> String {
    format!("{kind}.{}.{}", index + 1, identifier(name))
}

/// Whether the operation is one of the seam's under another name, and so needs no plan.
fn is_direct(design: &Design, wanted: &Wanted) -> bool {
    let mut wires = wanted.steps.iter().flat_map(|step| &step.inputs).chain(&wanted.outputs);
    matches!(&wanted.steps[..], [only] if design.operations.calls[only.call].signature == wanted.signature)
        && wires.all(|(name, source)| *name == source.name)
}

pub(super) fn write(pair: &Pair<'_>, mut scope: Scope<'_>, service: Element<'_>) -> String {
    let design = scope.context.design;
    let (mut outer_capabilities, mut capabilities) = (Vec::new(), Vec::new());
    for (index, own) in design.of_kind("capability").enumerate() {
        let id = port_id("capability", index, &own.name);
        outer_capabilities.push(tag("Capability").with("name", &own.name).with("ref", &id));
        capabilities
            .push(tag("Capability").with("id", id).with("name", &own.seam).with("type", scope.name(&own.of_type)));
    }
    let (mut outer_requirements, mut needed, mut surplus) = (Vec::new(), Vec::new(), Vec::new());
    for (index, own) in design.requirements.iter().enumerate() {
        let id = port_id("requirement", index, &own.name);
        outer_requirements.push(tag("Requirement").with("name", &own.name).with("ref", &id));
        let inner =
            tag("Requirement").with("id", id).with("name", &own.seam).with("type", scope.requirement_type(&own.name));
        (if own.needs.is_empty() { &mut surplus } else { &mut needed }).push(inner);
    }

    let values: Vec<_> = design
        .settings
        .iter()
        .filter_map(|own| Some(tag(&scope.own(&own.input)).saying(own.value.as_ref()?)))
        .collect();
    let values = list("Properties", list(&scope.own(SEAM_PROPERTIES), values));
    let inner = tag("NodeTemplate").with("id", INNER).with("type", scope.own(&design.seam_type)).holding(values);
    let inner = inner.holding(list("Requirements", needed)).holding(list("Capabilities", capabilities));
    let surplus = list("NodeTemplate", list("Requirements", surplus));
    let surplus = surplus.map(|node| node.with("id", SURPLUS).with("type", scope.own(&design.surplus_type)));

    let boundary = tag("BoundaryDefinitions")
        .holding(properties(&mut scope))
        .holding(list("Requirements", outer_requirements))
        .holding(list("Capabilities", outer_capabilities))
        .holding(policies(&mut scope, service))
        .holding(interfaces(design));
    let planned = design.operations.wanted.iter().filter(|own| !is_direct(design, own));
    let plans = list("Plans", planned.map(|own| plan::write(&mut scope, own)));
    let template = tag("ServiceTemplate")
        .with("id", &design.name)
        .with("substitutableNodeType", scope.name(&pair.node_type))
        .holding([tag("documentation").saying(&Design::description(pair)), boundary])
        .holding([tag("TopologyTemplate").holding([inner]).holding(surplus)])
        .holding(plans);
    scope.document(ENTRY, [template])
}

fn properties(scope: &mut Scope<'_>) -> Option<Tag> {
    let (context, design) = (scope.context, scope.context.design);
    let members: Vec<_> = design.of_kind("property").map(|own| tag(&scope.own(&own.name))).collect();
    let mappings = design
        .bound("property")
        .map(|(own, offer)| property_mapping(&own.name, INNER, &context.seam_names[&offer.label]));
    Some(list("Properties", list(&scope.own(OUTER_PROPERTIES), members))?.holding(list("PropertyMappings", mappings)))
}

fn policies(scope: &mut Scope<'_>, service: Element<'_>) -> Option<Tag> {
    let (context, bundle) = (scope.context, scope.context.bundle);
    let lists = service.all("BoundaryDefinitions").flat_map(|boundary| boundary.all("Policies"));
    let policies = lists.flat_map(|list| list.all("Policy")).map(|policy| {
        // The service's file has the imports that its policies need.
        scope.imports.insert((bundle.service, &context.service_namespace));
        let mut written = tag("Policy");
        for (name, _, value) in policy.attributes().filter(|&(_, is_plain, _)| is_plain) {
            let qualified =
                value.text.split_once(':').and_then(|(prefix, name)| Some((policy.resolve(Some(prefix))?, name)));
            written = match qualified.filter(|_| matches!(name, "policyType" | "policyRef")) {
                Some((namespace, local)) => written.with(name, scope.prefixes.qualified(namespace, local)),
                None if matches!(name, "policyType" | "policyRef") => {
                    written.with(name, scope.prefixes.qualified(&context.service_namespace, value.text))
                }
                None => written.with(name, value.text),
            };
        }
        written
    });
    list("Policies", policies)
}

fn interfaces(design: &Design) -> Option<Tag> {
    let operation = |own: &&Wanted| {
        let target = match own.steps.first().map(|step| &design.operations.calls[step.call]) {
            Some(call) if is_direct(design, own) => node_operation(INNER, &call.interface, &call.name),
            _ => tag("Plan").with("planRef", &own.workflow),
        };
        tag("Operation").with("name", &own.name).holding([target])
    };
    let interfaces = grouped(&design.operations.wanted, |own| &own.interface).into_iter();
    list(
        "Interfaces",
        interfaces.map(|(name, all)| tag("Interface").with("name", name).holding(all.iter().map(operation))),
    )
}
