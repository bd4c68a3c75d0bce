//! The oracle's first half: the features of a node type, and those on and inside a service.

use std::collections::BTreeSet;

use super::model::{
    Assignment, Definition, Interface, Model, NODE_CAPABILITY, Named, Node, Operation, Parameter, ROOT, Requirement,
    STANDARD, Service,
};

pub const ANY: &str = "any";
const ROOT_ATTRIBUTES: [&str; 3] = ["tosca_id", "tosca_name", "state"];
const STANDARD_OPERATIONS: [&str; 5] = ["create", "configure", "start", "stop", "delete"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Capability,
    Property,
    Attribute,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Offer {
    pub kind: Kind,
    pub name: String,
    pub of_type: String,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Need {
    pub name: String,
    pub capability: String,
    pub target: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Action {
    pub interface: String,
    pub name: String,
    pub inputs: Named<String>,
    pub outputs: Named<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Features {
    pub offers: BTreeSet<Offer>,
    pub needs: BTreeSet<Need>,
    pub actions: BTreeSet<Action>,
}

fn offer(kind: Kind, name: &str, of_type: &str) -> Offer {
    Offer { kind, name: name.to_owned(), of_type: of_type.to_owned() }
}

fn root() -> Definition {
    let dependency = Requirement {
        capability: NODE_CAPABILITY.into(),
        node: Some(ROOT.into()),
        relationship: None,
        at_least: Some(0),
    };
    Definition {
        properties: Named::new(),
        attributes: ROOT_ATTRIBUTES.map(|name| (name.into(), Some("string".into()))).into(),
        capabilities: [("feature".into(), NODE_CAPABILITY.into())].into(),
        requirements: [("dependency".into(), dependency)].into(),
        interfaces: [("Standard".into(), Interface { of_type: Some(STANDARD.into()), ..Interface::default() })].into(),
    }
}

impl Offer {
    pub fn is_like_root(&self) -> bool {
        match self.kind {
            Kind::Capability => self.name == "feature" && self.of_type == NODE_CAPABILITY,
            Kind::Attribute => ROOT_ATTRIBUTES.contains(&&*self.name) && ["string", ANY].contains(&&*self.of_type),
            Kind::Property => false,
        }
    }
}

impl Need {
    fn is_like_root(&self) -> bool {
        self.name == "dependency" && self.capability == NODE_CAPABILITY && self.target.as_deref() == Some(ROOT)
    }
}

impl Action {
    fn is_like_root(&self) -> bool {
        let standard = self.interface == "Standard" && STANDARD_OPERATIONS.contains(&&*self.name);
        standard && self.inputs.is_empty() && self.outputs.is_empty()
    }
}

/// A refinement keeps what it does not mention: a type, a list's entries, a wire.
fn refine_parameters(base: &mut Named<Parameter>, refinement: &Named<Parameter>) {
    for (name, parameter) in refinement {
        let overrides = match (base.get(name), parameter) {
            (Some(Parameter::Typed(old)), Parameter::Typed(new)) => !old.starts_with(&format!("{new}<")),
            (None, _) | (_, Parameter::Typed(_)) => true,
            (Some(old), new) => !matches!(old, Parameter::Typed(_)) && *new != Parameter::Untyped,
        };
        if overrides {
            base.insert(name.clone(), parameter.clone());
        }
    }
}

fn refine_interface(base: &mut Interface, refinement: &Interface) {
    base.of_type = refinement.of_type.clone().or(base.of_type.take());
    refine_parameters(&mut base.inputs, &refinement.inputs);
    for (name, operation) in &refinement.operations {
        let base = base.operations.entry(name.clone()).or_default();
        refine_parameters(&mut base.inputs, &operation.inputs);
        refine_parameters(&mut base.outputs, &operation.outputs);
    }
}

fn refine(base: &mut Definition, refinement: &Definition) {
    let typed = |(_, of_type): &(String, Option<String>)| of_type.is_some();
    base.properties.extend(refinement.properties.clone().into_iter().filter(typed));
    base.attributes.extend(refinement.attributes.clone().into_iter().filter(typed));
    base.capabilities.extend(refinement.capabilities.clone());
    for (name, requirement) in &refinement.requirements {
        let mut requirement = requirement.clone();
        if let Some(inherited) = base.requirements.remove(name) {
            requirement.node = requirement.node.or(inherited.node);
            requirement.relationship = requirement.relationship.or(inherited.relationship);
            requirement.at_least = requirement.at_least.or(inherited.at_least);
        }
        base.requirements.insert(name.clone(), requirement);
    }
    for (name, interface) in &refinement.interfaces {
        refine_interface(base.interfaces.entry(name.clone()).or_default(), interface);
    }
}

impl Model {
    /// A node type or a relationship type, with what it inherits.
    pub fn flatten(&self, name: &str) -> Definition {
        let mut flat = self.parents.get(name).map(|parent| self.flatten(parent)).unwrap_or_default();
        match self.node_types.get(name).or(self.relationship_types.get(name)) {
            Some(own) => refine(&mut flat, own),
            None if name == ROOT => flat = root(),
            None => {}
        }
        flat
    }

    /// An interface with what its type gives it.
    fn complete(&self, interface: &Interface) -> Interface {
        let mut whole = Interface::default();
        let lineage: Vec<&str> = interface.of_type.iter().flat_map(|name| self.lineage(name)).collect();
        if lineage.contains(&STANDARD) {
            whole.operations = STANDARD_OPERATIONS.map(|name| (name.into(), Operation::default())).into();
        }
        for layer in lineage.iter().rev().filter_map(|name| self.interface_types.get(*name)).chain([interface]) {
            refine_interface(&mut whole, layer);
        }
        whole
    }

    /// The type of a parameter that is written in `this` node or type, or in `service`.
    fn type_of(&self, parameter: &Parameter, this: &Definition, service: &Service) -> String {
        let holder = |node: &str| service.nodes.get(node).map_or(this.clone(), |node| self.flatten(&node.of_type));
        let found = match parameter {
            Parameter::Typed(of_type) => Some(of_type.clone()),
            Parameter::Untyped => None,
            Parameter::Input(input) => Some(self.input_type(service, input)),
            Parameter::Property(node, name) => holder(node).properties.remove(name).flatten(),
            Parameter::Attribute(node, name) => {
                let mut holder = holder(node);
                holder.attributes.remove(name).or(holder.properties.remove(name)).flatten()
            }
        };
        found.unwrap_or(ANY.into())
    }

    fn input_type(&self, service: &Service, input: &str) -> String {
        if let Some(Parameter::Typed(of_type)) = service.inputs.get(input) {
            return of_type.clone();
        }
        let fed = service.nodes.values().find_map(|node| {
            let (property, _) = node.properties.iter().find(|(_, from)| *from == input)?;
            self.flatten(&node.of_type).properties.remove(property)?
        });
        fed.unwrap_or(ANY.into())
    }

    fn action(&self, place: (&str, &str), operation: &Operation, this: &Definition, service: &Service) -> Action {
        let typed = |parameters: &Named<Parameter>| {
            parameters.iter().map(|(name, parameter)| (name.clone(), self.type_of(parameter, this, service))).collect()
        };
        let (inputs, outputs) = (typed(&operation.inputs), typed(&operation.outputs));
        Action { interface: place.0.into(), name: place.1.into(), inputs, outputs }
    }

    fn features(&self, of_type: &str, flat: &Definition, service: &Service) -> Features {
        let mut all = Features::default();
        all.offers.extend(flat.capabilities.iter().map(|(name, of_type)| offer(Kind::Capability, name, of_type)));
        for (kind, values) in [(Kind::Property, &flat.properties), (Kind::Attribute, &flat.attributes)] {
            all.offers.extend(values.iter().map(|(name, of_type)| offer(kind, name, of_type.as_ref().unwrap())));
        }
        for (name, Requirement { capability, node, .. }) in flat.requirements.clone() {
            all.needs.insert(Need { name, capability, target: node });
        }
        for (interface_name, interface) in &flat.interfaces {
            let interface = self.complete(interface);
            for (name, mut operation) in interface.operations {
                for (input, shared) in &interface.inputs {
                    operation.inputs.entry(input.clone()).or_insert(shared.clone());
                }
                all.actions.insert(self.action((interface_name, &name), &operation, flat, service));
            }
        }
        if self.lineage(of_type).any(|name| name == ROOT) {
            all.offers.retain(|offer| !offer.is_like_root());
            all.needs.retain(|need| !need.is_like_root());
        }
        all.actions.retain(|action| !action.is_like_root());
        all
    }

    pub fn of_type(&self, name: &str) -> Features {
        self.features(name, &self.flatten(name), &Service::default())
    }

    /// What one requirement of a node asks for: a need for each dangling assignment, or else its definition.
    fn needs(&self, node: &Node, requirement: &str, name: &str) -> Vec<Need> {
        let defined = &self.flatten(&node.of_type).requirements[requirement];
        let need = |capability: &Option<String>, target: &Option<String>| Need {
            name: name.to_owned(),
            capability: capability.clone().unwrap_or(defined.capability.clone()),
            target: target.clone().or(defined.node.clone()),
        };
        let dangling = node.requirements.iter().filter_map(|(assigned, assignment)| match assignment {
            Assignment::Dangling { node, capability } if assigned == requirement => Some(need(capability, node)),
            _ => None,
        });
        let dangling: Vec<Need> = dangling.collect();
        if dangling.is_empty() { vec![need(&None, &None)] } else { dangling }
    }

    pub fn boundary(&self, service: &Service) -> Features {
        let nothing = Definition::default();
        let mappings = service.mappings.clone().unwrap_or_default();
        let mut all = Features::default();
        for (name, (node, inner)) in &mappings.capabilities {
            let of_type = &self.flatten(&service.nodes[node].of_type).capabilities[inner];
            all.offers.insert(offer(Kind::Capability, name, of_type));
        }
        let every =
            |parameters: &Named<Parameter>| parameters.keys().map(|name| (name.clone(), name.clone())).collect();
        for (name, input) in mappings.properties.unwrap_or_else(|| every(&service.inputs)) {
            all.offers.insert(offer(Kind::Property, &name, &self.input_type(service, &input)));
        }
        for (name, output) in mappings.attributes.unwrap_or_else(|| every(&service.outputs)) {
            all.offers.insert(offer(
                Kind::Attribute,
                &name,
                &self.type_of(&service.outputs[&output], &nothing, service),
            ));
        }
        for (name, (node, inner)) in &mappings.requirements {
            all.needs.extend(self.needs(&service.nodes[node], inner, name));
        }
        for (node_name, node) in &service.nodes {
            for (name, requirement) in self.flatten(&node.of_type).requirements {
                let mapped = mappings.requirements.values().any(|(node, inner)| node == node_name && *inner == name);
                let assignments: Vec<_> = node.requirements.iter().filter(|(assigned, _)| *assigned == name).collect();
                let dangles = assignments.iter().any(|(_, how)| matches!(how, Assignment::Dangling { .. }));
                if !mapped && (dangles || assignments.is_empty() && requirement.at_least != Some(0)) {
                    all.needs.extend(self.needs(node, &name, &name));
                }
            }
        }
        for (interface, operations) in &mappings.interfaces {
            for (name, workflow) in operations {
                all.actions.insert(self.action((interface, name), &service.workflows[workflow], &nothing, service));
            }
        }
        if service.mappings.is_none() {
            all.actions = self.workflows(service).collect();
        }
        // Offers like the root's stay, for a type that has them as its own. They never count against exactness.
        all.needs.retain(|need| !need.is_like_root());
        all.actions.retain(|action| !action.is_like_root());
        all
    }

    fn workflows(&self, service: &Service) -> impl Iterator<Item = Action> {
        service.workflows.iter().map(|(name, body)| self.action(("", name), body, &Definition::default(), service))
    }

    pub fn inside(&self, service: &Service) -> Features {
        let interfaces = service.mappings.iter().flat_map(|mappings| mappings.interfaces.values());
        let mapped: Vec<&String> = interfaces.flat_map(Named::values).collect();
        let others = self.workflows(service).filter(|workflow| !mapped.contains(&&workflow.name));
        let mut all = Features { actions: others.collect(), ..Features::default() };
        let mut relationships: Vec<String> = service.relationships.values().cloned().collect();
        for node in service.nodes.values() {
            let defined = self.flatten(&node.of_type);
            let mut refined = defined.clone();
            refine(&mut refined, &Definition { interfaces: node.interfaces.clone(), ..Definition::default() });
            for flat in [&defined, &refined] {
                let own = self.features(&node.of_type, flat, service);
                all.offers.extend(own.offers);
                all.actions.extend(own.actions);
            }
            for (name, assignment) in &node.requirements {
                if let Assignment::Bound { relationship, .. } = assignment {
                    relationships.extend(relationship.clone().or(defined.requirements[name].relationship.clone()));
                }
            }
        }
        all.offers.extend(relationships.iter().flat_map(|name| self.of_type(name).offers));
        all
    }
}
