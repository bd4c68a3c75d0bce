//! The service's copy in XML. Its boundary is rewritten in place to be that of the seam, and the rest stays as it is.

use std::collections::BTreeMap;

use super::markup::{Edits, Tag, list, tag};
use super::{Context, SEAM_PROPERTIES, TYPES, import, node_operation, property_mapping};
use crate::document::Element;
use crate::emit::adapter::design::identifier;
use crate::emit::adapter::operations::{Call, grouped};
use crate::emit::adapter::pair::{Asked, Pair};
use crate::emit::adapter::references::spliced;
use crate::emit::names::Names;
use crate::tosca::XML_TOSCA;

/// The children of `BoundaryDefinitions`, in the order of the schema.
const SECTIONS: [&str; 6] =
    ["Properties", "PropertyConstraints", "Requirements", "Capabilities", "Policies", "Interfaces"];

fn text<'d>(element: Element<'d>, attribute: &str) -> &'d str {
    element.attribute(attribute).map_or("", |word| word.text)
}

struct Copy<'a> {
    context: &'a Context<'a>,
    edits: Edits<'a>,
    boundary: Option<Element<'a>>,
    /// What the service has, by its id.
    ids: BTreeMap<&'a str, Element<'a>>,
}

pub(super) fn write<'a>(
    pair: &mut Pair<'_>,
    context: &'a Context<'a>,
    root: Element<'a>,
    template: Element<'a>,
) -> Asked<String> {
    let Context { bundle, design, namespace, .. } = context;
    let original = bundle.text(bundle.service);
    let ids = template.descendants().skip(1).filter_map(|own| Some((own.attribute("id")?.text, own))).collect();
    let mut copy = Copy { context, edits: Edits::new(original), boundary: template.child("BoundaryDefinitions"), ids };

    let types = import(namespace, bundle.path(bundle.service), TYPES.as_ref(), XML_TOSCA);
    copy.edits.insert(root, XML_TOSCA, types, |name| !matches!(name, "documentation" | "Extensions" | "Import"));
    let prefix = (1..).map(|number| format!("adapter{number}")).find(|own| !original.contains(own)).unwrap_or_default();
    let (declared, after_name) = (format!("{prefix}:{}", design.seam_type), template.span().range().end);
    copy.edits.replace(after_name..after_name, &format!(" xmlns:{prefix}=\"{namespace}\""));
    match template.attributes().find(|&(name, ..)| name == "substitutableNodeType") {
        Some((.., word)) => copy.edits.replace(word.span.range(), &declared),
        None => copy.edits.replace(after_name..after_name, &format!(" substitutableNodeType=\"{declared}\"")),
    }

    let requirements = design.needed(true).flat_map(|own| {
        let refs = own.needs.iter().flat_map(|need| copy.exposed("Requirements", need));
        refs.map(|id| tag("Requirement").with("name", &own.seam).with("ref", id))
    });
    let requirements = list("Requirements", requirements);
    let interfaces = grouped(&design.operations.calls, |call| &call.interface).into_iter();
    let interfaces =
        interfaces.map(|(name, calls)| tag("Interface").with("name", name).holding(calls.into_iter().map(operation)));
    let sections = [
        ("Properties", copy.properties(pair)?),
        ("Requirements", requirements),
        ("Capabilities", copy.capabilities()),
        ("Interfaces", list("Interfaces", interfaces)),
    ];
    match copy.boundary {
        Some(boundary) => {
            for (name, section) in sections {
                boundary.all(name).filter(|_| name != "Properties").for_each(|old| copy.edits.replace(old.range(), ""));
                let is_later = |other: &str| SECTIONS.iter().skip_while(|own| **own != name).any(|own| *own == other);
                section.into_iter().for_each(|section| copy.edits.insert(boundary, XML_TOSCA, section, is_later));
            }
        }
        None => {
            let boundary = tag("BoundaryDefinitions").holding(sections.into_iter().filter_map(|(_, section)| section));
            copy.edits.insert(template, XML_TOSCA, boundary, |name| name == "TopologyTemplate");
        }
    }
    Ok(spliced(original, copy.edits.finish(), bundle.moves(bundle.service)))
}

fn operation(call: &Call) -> Tag {
    let [kind, target, interface, name] = &call.runs;
    let runs = match &**kind {
        "workflow" => tag("Plan").with("planRef", target),
        "node" => node_operation(target, interface, name),
        _ => tag("RelationshipOperation")
            .with("relationshipRef", target)
            .with("interfaceName", interface)
            .with("operationName", name),
    };
    tag("Operation").with("name", &call.name).holding([runs])
}

impl<'a> Copy<'a> {
    /// The ids that the service's own boundary exposes under a name.
    fn exposed(&self, section: &str, name: &str) -> Vec<&'a str> {
        let ports = self.boundary.iter().flat_map(|own| own.all(section)).flat_map(Element::children);
        let inner_name = |port| self.ids.get(text(port, "ref")).map(|&inner| text(inner, "name"));
        let is_named =
            |&port: &Element<'a>| port.attribute("name").map(|own| own.text).or_else(|| inner_name(port)) == Some(name);
        ports.filter(is_named).map(|port| text(port, "ref")).collect()
    }

    /// Adds the inner properties to those that the boundary has, or returns a new section if it has none.
    fn properties(&mut self, pair: &mut Pair<'_>) -> Asked<Option<Tag>> {
        let context = self.context;
        let (mut members, mut mappings) = (Vec::new(), Vec::new());
        for (_, offer) in context.design.bound("property").filter(|(_, offer)| offer.is_inside()) {
            let name = &context.seam_names[&offer.label];
            let query = "inner_value($S, $0, $1, \"\", $2, Value), not value_kind(to_text(Value), _)?";
            let value = pair.list(query, &[&offer.place, &offer.holder, &offer.name])?;
            members.push(value.iter().fold(tag(name), |member, value| member.saying(value)));
            mappings.push(property_mapping(name, &offer.holder, &offer.name));
        }
        let wrapper = |members| list(SEAM_PROPERTIES, members);
        let Some(section) = self.boundary.and_then(|boundary| boundary.child("Properties")) else {
            let section = list("Properties", wrapper(members).map(|own| own.with("xmlns", &context.namespace)));
            return Ok(section.map(|section| section.holding(list("PropertyMappings", mappings))));
        };
        let is_wrapper = |own: &Element<'_>| own.name() != "PropertyMappings" && own.children().next().is_some();
        match section.children().find(is_wrapper) {
            Some(old) => members.into_iter().for_each(|own| self.edits.insert(old, old.namespace(), own, |_| false)),
            None => wrapper(members)
                .into_iter()
                .for_each(|own| self.edits.insert(section, &context.namespace, own, |_| true)),
        }
        self.extend(section, "PropertyMappings", mappings, &[]);
        Ok(None)
    }

    /// Adds members to the list of that name in `parent`. A new list goes before the `later` children.
    fn extend(&mut self, parent: Element<'_>, name: &str, members: Vec<Tag>, later: &[&str]) {
        match parent.child(name) {
            Some(old) => members.into_iter().for_each(|own| self.edits.insert(old, XML_TOSCA, own, |_| false)),
            None => list(name, members)
                .into_iter()
                .for_each(|own| self.edits.insert(parent, XML_TOSCA, own, |name| later.contains(&name))),
        }
    }

    /// An inner capability can be exposed only by an id, so a node that does not list it gets to.
    fn capabilities(&mut self) -> Option<Tag> {
        let mut names = Names::besides(self.ids.keys().copied());
        let mut added = BTreeMap::<&str, BTreeMap<&str, (String, Tag)>>::new();
        let mut exposed = Vec::new();
        for (own, offer) in self.context.design.bound("capability") {
            let lists = self.ids.get(&*offer.holder).into_iter().flat_map(|node| node.all("Capabilities"));
            let listed = lists.flat_map(Element::children).find(|&port| text(port, "name") == offer.name);
            let known = if offer.is_inside() {
                listed.map(|port| text(port, "id"))
            } else {
                self.exposed("Capabilities", &offer.name).pop()
            };
            let id = known.map(str::to_owned).unwrap_or_else(|| {
                let new = added.entry(&offer.holder).or_default().entry(&offer.name).or_insert_with(|| {
                    let (id, mut scope) = (names.fresh(&identifier(&offer.label)), self.context.scope());
                    let port = tag("Capability")
                        .with("id", &id)
                        .with("name", &offer.name)
                        .with("type", scope.name(&offer.of_type));
                    (id, scope.prefixes.declared_on(port))
                });
                new.0.clone()
            });
            exposed.push(tag("Capability").with("name", &own.seam).with("ref", id));
        }
        for (node, ports) in added {
            let ports = ports.into_values().map(|(_, port)| port).collect();
            self.extend(self.ids[node], "Capabilities", ports, &["Policies", "DeploymentArtifacts"]);
        }
        list("Capabilities", exposed)
    }
}
