//! Derives a service from a node type: a faithful copy of its features, with some of them changed.
//!
//! Services drawn with no regard for the types would hardly ever match one.

use super::features::{ANY, Action, Kind, Need, Offer};
use super::model::{
    Assignment, Definition, Interface, Mappings, Model, Named, Node, Operation, Parameter, ROOT, Requirement, Service,
};
use super::types::{Generator, OPERATIONS};

const SERVICES: usize = 16;
/// The node that holds whatever the service has for its type's sake.
const CORE: &str = "core";

/// What happens to one feature, from harmless to ruinous.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Change {
    Keep,
    Improve,
    Respell,
    Hide,
    Spoil,
}

struct Draft<'a> {
    with: &'a mut Generator,
    /// The worst change that is made.
    limit: Change,
    service: Service,
    mappings: Mappings,
    core_type: Definition,
    core: Node,
    fresh: usize,
}

pub fn generate(seed: u64) -> Model {
    let mut generator = Generator::with_types(seed);
    let models: Vec<String> = generator.model.node_types.keys().cloned().collect();
    for index in 0..SERVICES {
        let model = generator.draw.pick(&models);
        let limit = [Change::Keep, Change::Improve, Change::Respell, Change::Hide, Change::Spoil][index % 5];
        let mut section = || generator.draw.percent(50).then(Named::new);
        let mappings = Mappings {
            properties: section(),
            attributes: section(),
            declared: generator.node_type_name(),
            ..Mappings::default()
        };
        let draft = Draft {
            with: &mut generator,
            limit,
            service: Service::default(),
            mappings,
            core_type: Definition::default(),
            core: Node { of_type: format!("Core{index}"), ..Node::default() },
            fresh: 0,
        };
        let service = draft.imitate(&model, &models);
        generator.model.services.insert(format!("service{index}"), service);
    }
    generator.model
}

fn declared(of_type: &str) -> Parameter {
    if of_type == ANY { Parameter::Untyped } else { Parameter::Typed(of_type.to_owned()) }
}

impl Draft<'_> {
    fn imitate(mut self, node_type: &str, others: &[String]) -> Service {
        let features = self.with.model.of_type(node_type);
        features.offers.iter().for_each(|offer| self.offer(offer));
        features.needs.iter().for_each(|need| self.need(need));
        features.actions.iter().for_each(|action| self.action(action));
        if self.change() != Change::Keep {
            let (name, of_type) = (self.with.draw.name(), self.with.data_type());
            self.offer(&Offer { kind: Kind::Property, name, of_type });
        }
        if self.with.draw.percent(10) {
            self.mappings.capabilities.entry("feature".into()).or_insert((CORE.into(), "feature".into()));
        }
        if self.with.draw.percent(10) {
            self.mappings.requirements.entry("dependency".into()).or_insert((CORE.into(), "dependency".into()));
        }
        if self.with.draw.percent(10) {
            self.expose("Standard", "stop", Operation::default());
        }
        if self.with.draw.percent(50) {
            let of_type = self.with.draw.pick(others);
            self.bystander(of_type);
        }
        if let Some(of_type) = self.with.draw.maybe(30, self.with.model.policy_types.keys()) {
            self.service.policies.push((of_type, self.with.draw.maybe(40, [CORE])));
        }
        self.with.model.parents.insert(self.core.of_type.clone(), ROOT.into());
        self.with.model.node_types.insert(self.core.of_type.clone(), self.core_type);
        self.service.nodes.insert(CORE.into(), self.core);
        self.service.mappings = self.with.draw.percent(90).then_some(self.mappings);
        self.service
    }

    fn change(&mut self) -> Change {
        let milder = [Change::Improve, Change::Respell, Change::Hide].into_iter().filter(|change| *change < self.limit);
        match self.with.draw.below(10) {
            0..3 => self.limit,
            3 | 4 => self.with.draw.any(milder).unwrap_or(Change::Keep),
            _ => Change::Keep,
        }
    }

    fn fresh(&mut self, prefix: &str) -> String {
        self.fresh += 1;
        format!("{prefix}{}", self.fresh)
    }

    /// Changes the name or the type of something that the service gives, or else takes.
    fn alter(&mut self, change: Change, name: &str, of_type: &str, gives: bool) -> (String, String) {
        let spoils_name = change == Change::Spoil && self.with.draw.percent(40);
        let spoils_type = change == Change::Spoil && !spoils_name;
        let name = match change {
            Change::Spoil if spoils_name => self.with.draw.name(),
            Change::Respell | Change::Hide => self.with.draw.respell(name, &self.with.model.synonyms),
            _ => name.to_owned(),
        };
        let of_type = match change {
            Change::Keep => of_type.to_owned(),
            _ if gives != spoils_type => self.with.narrower(of_type),
            _ => self.with.wider(of_type),
        };
        (name, of_type)
    }

    fn offer(&mut self, offer: &Offer) {
        let change = self.change();
        let (name, of_type) = self.alter(change, &offer.name, &offer.of_type, true);
        let inner = self.fresh("inner");
        match offer.kind {
            _ if change == Change::Hide => self.hide(offer.kind, name, of_type),
            Kind::Capability => {
                self.core_type.capabilities.insert(inner.clone(), of_type);
                self.mappings.capabilities.insert(name, (CORE.into(), inner));
            }
            Kind::Property => {
                let input = if self.mappings.properties.is_some() { self.fresh("input") } else { name.clone() };
                let mut parameter = Parameter::Typed(of_type.clone());
                if self.with.draw.percent(20) && !self.service.inputs.contains_key(&input) {
                    parameter = Parameter::Untyped;
                    if self.with.draw.percent(70) {
                        self.core_type.properties.insert(inner.clone(), Some(of_type));
                        self.core.properties.insert(inner, input.clone());
                    }
                }
                self.service.inputs.insert(input.clone(), parameter);
                self.mappings.properties.iter_mut().for_each(|section| _ = section.insert(name.clone(), input.clone()));
            }
            Kind::Attribute => {
                let output = if self.mappings.attributes.is_some() { self.fresh("output") } else { name.clone() };
                let parameter = match self.with.draw.below(10) {
                    0 => Parameter::Untyped,
                    1 | 2 => {
                        self.core_type.attributes.insert(inner.clone(), Some(of_type));
                        Parameter::Attribute(CORE.into(), inner)
                    }
                    3 | 4 => {
                        self.core_type.properties.insert(inner.clone(), Some(of_type));
                        let wire = if self.with.draw.percent(50) { Parameter::Property } else { Parameter::Attribute };
                        wire(CORE.into(), inner)
                    }
                    5 => self
                        .with
                        .draw
                        .any(self.service.inputs.keys().cloned())
                        .map_or(declared(&of_type), Parameter::Input),
                    _ => Parameter::Typed(of_type),
                };
                self.service.outputs.insert(output.clone(), parameter);
                self.mappings
                    .attributes
                    .iter_mut()
                    .for_each(|section| _ = section.insert(name.clone(), output.clone()));
            }
        }
    }

    /// Puts a feature on the core node, or on a relationship.
    fn hide(&mut self, kind: Kind, name: String, of_type: String) {
        let mut holder = &mut self.core_type;
        if kind != Kind::Capability && self.with.draw.percent(40) {
            self.fresh += 1;
            let link = format!("{}Link{}", self.core.of_type, self.fresh);
            let mut requirement = Requirement {
                capability: self.with.capability_type(),
                node: None,
                relationship: None,
                at_least: Some(0),
            };
            let relationship = match self.with.draw.below(3) {
                0 => {
                    self.service.relationships.insert(link.to_lowercase(), link.clone());
                    Some(link.to_lowercase())
                }
                1 => Some(link.clone()),
                _ => requirement.relationship.replace(link.clone()),
            };
            self.core_type.requirements.insert(format!("by{link}"), requirement);
            if self.with.draw.percent(85) {
                self.core
                    .requirements
                    .push((format!("by{link}"), Assignment::Bound { node: CORE.into(), relationship }));
            }
            holder = self.with.model.relationship_types.entry(link).or_default();
        }
        match kind {
            Kind::Capability => _ = holder.capabilities.insert(name, of_type),
            Kind::Property => _ = holder.properties.insert(name, Some(of_type)),
            Kind::Attribute => _ = holder.attributes.insert(name, Some(of_type)),
        }
    }

    fn need(&mut self, need: &Need) {
        let change = self.change();
        let (name, capability) = self.alter(change, &need.name, &need.capability, false);
        let node = match &need.target {
            Some(target) => Some(self.alter(change, "", target, false).1).filter(|_| self.with.draw.percent(80)),
            None => (change == Change::Spoil && self.with.draw.percent(50)).then(|| self.with.node_type_name()),
        };
        let mut requirement = Requirement { capability, node, relationship: None, at_least: None };
        let mapped = self.with.draw.percent(50);
        let inner = if mapped { self.fresh("inner") } else { name.clone() };
        if self.core_type.requirements.contains_key(&inner) {
            return;
        }
        if mapped {
            requirement.at_least = self.with.draw.percent(50).then_some(0);
            self.mappings.requirements.insert(name, (CORE.into(), inner.clone()));
        }
        if self.with.draw.percent(30) {
            let wider = self.with.wider(&requirement.capability);
            let capability = Some(std::mem::replace(&mut requirement.capability, wider));
            self.core
                .requirements
                .push((inner.clone(), Assignment::Dangling { node: requirement.node.take(), capability }));
            requirement.at_least = Some(0);
        }
        if change != Change::Keep && self.with.draw.percent(25) {
            self.core.requirements.push((inner.clone(), Assignment::Bound { node: CORE.into(), relationship: None }));
        }
        self.core_type.requirements.insert(inner, requirement);
    }

    fn parameters(&mut self, change: Change, wanted: &Named<String>, gives: bool) -> Named<Parameter> {
        let mut parameters = Named::new();
        for (name, of_type) in wanted {
            let change = if self.with.draw.percent(60) { change } else { Change::Keep };
            let (name, of_type) = self.alter(change, name, of_type, gives);
            let forgets_type = change != Change::Keep && self.with.draw.percent(15);
            parameters.insert(name, if forgets_type { Parameter::Untyped } else { declared(&of_type) });
        }
        if change == Change::Spoil && self.with.draw.percent(25) {
            parameters.insert(self.with.draw.name(), self.with.parameter());
        }
        parameters
    }

    fn action(&mut self, action: &Action) {
        // Few operations have the outputs that a plan needs, so those are changed more often.
        let change = if !action.outputs.is_empty() && self.with.draw.percent(50) { self.limit } else { self.change() };
        // Only the flexible level lets parameters differ at all.
        let inner = if change == Change::Improve { Change::Keep } else { change };
        let inputs = self.parameters(inner, &action.inputs, false);
        let operation = Operation { inputs, outputs: self.parameters(inner, &action.outputs, true) };
        match change {
            Change::Keep => self.expose(&action.interface, &action.name, operation),
            Change::Improve => self.expose("Other", &action.name, operation),
            Change::Hide | Change::Spoil if self.with.draw.percent(65) => self.split(operation, change),
            Change::Hide => self.conceal(operation),
            Change::Respell | Change::Spoil => {
                let name = self.with.draw.pick(OPERATIONS);
                self.expose(&action.interface, &name, operation);
            }
        }
    }

    fn expose(&mut self, interface: &str, name: &str, operation: Operation) {
        let workflow = if self.service.workflows.contains_key(name) { self.fresh("flow") } else { name.to_owned() };
        self.service.workflows.insert(workflow.clone(), operation);
        self.mappings.interfaces.entry(interface.into()).or_default().insert(name.into(), workflow);
    }

    /// Puts an operation in a workflow that is not mapped, in the core's type, or in the core's template.
    fn conceal(&mut self, operation: Operation) {
        let name = self.fresh("step");
        let interfaces = match self.with.draw.below(3) {
            0 => {
                self.service.workflows.insert(name, operation);
                return;
            }
            1 => &mut self.core_type.interfaces,
            _ => &mut self.core.interfaces,
        };
        let blank = Interface { of_type: Some("tosca.interfaces.Root".into()), ..Interface::default() };
        interfaces.entry("Steps".into()).or_insert(blank).operations.insert(name, operation);
    }

    /// Spreads an operation over a chain of steps. A spoilt chain may need its own result to start.
    fn split(&mut self, Operation { mut inputs, outputs }: Operation, change: Change) {
        let links: Vec<String> = (0..=self.with.draw.below(3)).map(|_| self.fresh("link")).collect();
        if change == Change::Spoil && self.with.draw.percent(50) {
            inputs.insert(links[links.len() - 1].clone(), Parameter::Untyped);
        }
        for link in links {
            let of_type = self.with.data_type();
            let (name, taken) = self.alter(change, &link, &of_type, false);
            let inputs = std::mem::replace(&mut inputs, [(name, Parameter::Typed(taken))].into());
            self.conceal(Operation { inputs, outputs: [(link, Parameter::Typed(of_type))].into() });
        }
        let last = Operation { inputs, outputs };
        if self.with.draw.percent(30) { self.expose("Other", "finish", last) } else { self.conceal(last) }
    }

    /// Adds a node of some unrelated type, which brings features inside and may leave requirements open.
    fn bystander(&mut self, of_type: String) {
        let flat = self.with.model.flatten(&of_type);
        let mut node = Node { of_type, ..Node::default() };
        for (name, requirement) in &flat.requirements {
            let assignment = match self.with.draw.below(12) {
                0 => continue,
                1 => Assignment::Dangling { node: None, capability: Some(self.with.narrower(&requirement.capability)) },
                2 => {
                    let target = self.with.narrower(requirement.node.as_deref().unwrap_or(ROOT));
                    Assignment::Dangling { node: Some(target), capability: None }
                }
                _ => {
                    let relationship = self.with.draw.maybe(20, ["Link0", "Link1", "Link2"]);
                    Assignment::Bound { node: CORE.into(), relationship }
                }
            };
            node.requirements.push((name.clone(), assignment));
        }
        if let Some(name) = self.with.draw.maybe(60, flat.interfaces.keys()) {
            let mut interface = self.with.interface(&name, &flat);
            for operation in interface.operations.values_mut() {
                let input = self.with.draw.maybe(50, self.service.inputs.keys());
                operation.inputs.extend(input.map(|input| (self.with.draw.name(), Parameter::Input(input))));
            }
            node.interfaces.insert(name, interface);
        }
        self.service.nodes.insert("bystander".into(), node);
    }
}
