//! Generates a hierarchy of each kind of type. A subtype only ever narrows what it overrides, as TOSCA demands.

use super::draw::Draw;
use super::model::{
    Definition, Interface, Model, NODE_CAPABILITY, Named, Operation, Parameter, ROOT, Requirement, STANDARD,
};

const PRIMITIVES: [&str; 2] = ["string", "integer"];
pub const OPERATIONS: [&str; 4] = ["backup", "Backup", "restore", "start"];

pub struct Generator {
    pub draw: Draw,
    pub model: Model,
}

impl Generator {
    pub fn with_types(seed: u64) -> Self {
        let mut this = Self { draw: Draw::new(seed), model: Model::default() };
        this.model.synonyms = this.draw.synonyms();
        this.model.parents.insert(NODE_CAPABILITY.into(), "tosca.capabilities.Root".into());
        this.model.data_types = this.hierarchy("Data", 4, &PRIMITIVES);
        this.model.capability_types = this.hierarchy("Cap", 4, &[NODE_CAPABILITY, "tosca.capabilities.Root"]);
        for name in this.hierarchy("Face", 3, &["tosca.interfaces.Root"]) {
            let interface = this.interface_type(&name);
            this.model.interface_types.insert(name, interface);
        }
        for name in this.hierarchy("Link", 3, &["tosca.relationships.Root"]) {
            let definition = this.values(&this.inherited(&name));
            this.model.relationship_types.insert(name, definition);
        }
        for name in this.hierarchy("Node", 7, &[ROOT, ROOT, ROOT]) {
            let definition = this.node_type(&name);
            this.model.node_types.insert(name, definition);
        }
        for name in this.hierarchy("Policy", 4, &["tosca.policies.Root"]) {
            let targets = (0..this.draw.below(3)).map(|_| this.node_type_name()).collect();
            this.model.policy_types.insert(name, targets);
        }
        this
    }

    fn hierarchy(&mut self, prefix: &str, count: usize, roots: &[&str]) -> Vec<String> {
        let names: Vec<String> = (0..count).map(|index| format!("{prefix}{index}")).collect();
        for (index, name) in names.iter().enumerate() {
            let parents = names[..index].iter().map(String::as_str).chain(roots.iter().copied());
            self.model.parents.extend(self.draw.maybe(90, parents).map(|parent| (name.clone(), parent)));
        }
        names
    }

    fn inherited(&self, name: &str) -> Definition {
        self.model.parents.get(name).map(|parent| self.model.flatten(parent)).unwrap_or_default()
    }

    pub fn node_type_name(&mut self) -> String {
        self.draw.pick(self.model.node_types.keys().map(String::as_str).chain([ROOT]))
    }

    pub fn capability_type(&mut self) -> String {
        self.draw.pick(&self.model.capability_types)
    }

    pub fn data_type(&mut self) -> String {
        match self.draw.below(20) {
            0 | 1 => format!("list<{}>", self.data_type()),
            2 => format!("map<{}>", self.data_type()),
            3 => self.draw.pick(["list", "map"]),
            4..11 => self.draw.pick(PRIMITIVES),
            _ => self.draw.pick(&self.model.data_types),
        }
    }

    /// A child of the type, or the type itself if it has none.
    pub fn narrower(&mut self, name: &str) -> String {
        if let Some((base, entry)) = name.strip_suffix('>').and_then(|rest| rest.split_once('<')) {
            return format!("{base}<{}>", self.narrower(entry));
        }
        let children = self.model.parents.iter().filter(|(_, parent)| *parent == name);
        self.draw.any(children).map_or(name, |(child, _)| child).to_owned()
    }

    /// The parent of the type, or the type itself if it has none.
    pub fn wider(&mut self, name: &str) -> String {
        match name.strip_suffix('>').and_then(|rest| rest.split_once('<')) {
            Some((base, _)) if self.draw.percent(20) => base.to_owned(),
            Some((base, entry)) => format!("{base}<{}>", self.wider(entry)),
            None => self.model.parents.get(name).map_or(name, String::as_str).to_owned(),
        }
    }

    pub fn parameter(&mut self) -> Parameter {
        if self.draw.percent(12) { Parameter::Untyped } else { Parameter::Typed(self.data_type()) }
    }

    pub fn operation(&mut self) -> Operation {
        let mut some = |most: usize| -> Named<Parameter> {
            (0..self.draw.below(most + 1)).map(|_| (self.draw.name(), self.parameter())).collect()
        };
        Operation { inputs: some(3), outputs: some(2) }
    }

    fn interface_type(&mut self, name: &str) -> Interface {
        let mut interface = Interface::default();
        if self.draw.percent(20) {
            interface.inputs.insert(format!("{name}_token"), self.parameter());
        }
        for _ in 0..self.draw.below(3) {
            interface.operations.insert(self.draw.pick(OPERATIONS), self.operation());
        }
        interface
    }

    fn values(&mut self, inherited: &Definition) -> Definition {
        let mut some = |inherited: &Named<Option<String>>, most: usize| {
            let mut own = Named::new();
            for _ in 0..self.draw.below(most + 1) {
                let name = self.draw.maybe(35, inherited.keys()).unwrap_or_else(|| self.draw.name());
                let of_type = match inherited.get(&name).cloned().flatten() {
                    Some(of_type) => self.draw.percent(70).then(|| self.narrower(&of_type)),
                    None => Some(self.data_type()),
                };
                own.insert(name, of_type);
            }
            own
        };
        let (properties, attributes) = (some(&inherited.properties, 2), some(&inherited.attributes, 1));
        Definition { properties, attributes, ..Definition::default() }
    }

    fn node_type(&mut self, name: &str) -> Definition {
        let inherited = self.inherited(name);
        let mut own = self.values(&inherited);
        if self.draw.percent(60) {
            let name = self.draw.maybe(35, inherited.capabilities.keys()).unwrap_or_else(|| self.draw.name());
            let narrowed = inherited.capabilities.get(&name).map(|of_type| self.narrower(of_type));
            own.capabilities.insert(name, narrowed.unwrap_or_else(|| self.capability_type()));
        }
        if !inherited.attributes.contains_key("state") && self.draw.percent(30) {
            own.attributes.insert("state".into(), Some("string".into()));
            own.capabilities.insert("feature".into(), NODE_CAPABILITY.into());
        }
        for _ in 0..self.draw.below(3) {
            let name = self.draw.maybe(35, inherited.requirements.keys()).unwrap_or_else(|| self.draw.name());
            own.requirements.insert(name.clone(), self.requirement(inherited.requirements.get(&name)));
        }
        if self.draw.percent(60) {
            let name = self.draw.pick(["Admin", "Care", "Standard"]);
            let mut flat = inherited;
            flat.properties.extend(own.properties.clone());
            flat.attributes.extend(own.attributes.clone());
            own.interfaces.insert(name.clone(), self.interface(&name, &flat));
        }
        own
    }

    fn requirement(&mut self, inherited: Option<&Requirement>) -> Requirement {
        let capability = match inherited {
            Some(inherited) if self.draw.percent(50) => inherited.capability.clone(),
            Some(inherited) => self.narrower(&inherited.capability),
            None => self.capability_type(),
        };
        let node = match inherited.and_then(|inherited| inherited.node.as_ref()) {
            Some(node) => self.narrower(node),
            None => self.node_type_name(),
        };
        Requirement {
            capability,
            node: self.draw.percent(40).then_some(node),
            relationship: self.draw.maybe(25, self.model.relationship_types.keys()),
            at_least: [None, Some(0), Some(0), Some(1)][self.draw.below(4)],
        }
    }

    /// Defines or refines an interface of a type that has the features `flat`.
    pub fn interface(&mut self, name: &str, flat: &Definition) -> Interface {
        let mut interface = Interface::default();
        if !flat.interfaces.contains_key(name) {
            let own = self.draw.pick(self.model.interface_types.keys());
            interface.of_type = Some(if name == "Standard" { STANDARD.into() } else { own });
        }
        if self.draw.percent(8) {
            interface.inputs.insert("token".into(), self.parameter());
        }
        if self.draw.percent(70) {
            let mut operation = self.operation();
            if let Some(property) = self.draw.maybe(35, flat.properties.keys()) {
                operation.inputs.insert(self.draw.name(), Parameter::Property("SELF".into(), property));
            }
            if let Some(attribute) = self.draw.maybe(25, flat.attributes.keys()) {
                operation.outputs.insert(self.draw.name(), Parameter::Attribute("SELF".into(), attribute));
            }
            let name =
                if name == "Standard" { self.draw.pick(["create", "start"]) } else { self.draw.pick(OPERATIONS) };
            interface.operations.insert(name, operation);
        }
        interface
    }
}
