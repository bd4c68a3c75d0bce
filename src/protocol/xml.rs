//! A protocol in Barrel's extension of TOSCA's XML: a node type's `InstanceStates` and its `ManagementProtocol`.

use hashbrown::HashMap;

use super::{Lowering, Part};
use crate::diagnostic::Diagnostic;
use crate::document::{Element, Name};

/// The child of a node type that holds the transitions and the handlers.
pub(crate) const EXTENSION: &str = "ManagementProtocol";

/// The child that holds the states.
pub(crate) const STATES: &str = "InstanceStates";

impl Lowering {
    /// Reads the extension of `node_type`, with the states of `state_holder`, which is that type or an ancestor.
    pub fn xml(&mut self, node_type: Element<'_>, state_holder: Option<Element<'_>>) {
        let mut seen = HashMap::new();
        let lists = state_holder.into_iter().flat_map(|holder| holder.all(STATES));
        for element in lists.flat_map(|list| list.all("InstanceState")) {
            let Some(name) = self.attribute(element, "state") else { continue };
            self.reading.is_first(&mut seen, name, "states");
            let state = self.state(name);
            self.conditions(&state, element);
        }
        let mut initials = Vec::new();
        for extension in node_type.children().filter(|child| child.name() == EXTENSION) {
            for child in self.children(extension, &["InitialState", "Transitions", "FaultHandlers"]) {
                match child.name() {
                    "InitialState" => initials.push(child),
                    "Transitions" => self.transitions(child),
                    _ => self.handlers(child),
                }
            }
        }
        match initials[..] {
            [only] => self.attribute(only, "state").into_iter().for_each(|state| self.initial(state)),
            _ => {
                let code = if initials.is_empty() { "missing-key" } else { "duplicate-key" };
                let error = Diagnostic::error(code, "a protocol needs just one `InitialState`");
                let error = error.at(initials.last().map_or(self.span, |last| last.span()));
                self.reading.diagnostics.push(error.help("write `<InitialState state=\"...\"/>` once"));
            }
        }
    }

    fn transitions(&mut self, list: Element<'_>) {
        for element in self.children(list, &["Transition"]) {
            let interface = element.attribute("interfaceName").map(|word| Name { text: word.text, span: word.span });
            if let Some((ends, operation)) = self.states_of(element).zip(self.attribute(element, "operationName")) {
                let transition = self.transition(ends, interface, operation);
                self.conditions(&transition, element);
            }
        }
    }

    fn handlers(&mut self, list: Element<'_>) {
        for element in self.children(list, &["FaultHandler"]) {
            self.states_of(element).into_iter().for_each(|ends| self.handler(ends));
        }
    }

    fn conditions(&mut self, part: &Part<'_>, element: Element<'_>) {
        for list in self.children(element, &["ReliesOn", "Offers"]) {
            let is_need = list.name() == "ReliesOn";
            for port in self.children(list, &[if is_need { "Requirement" } else { "Capability" }]) {
                let Some(name) = self.attribute(port, "name") else { continue };
                if is_need { self.requires(part, name) } else { self.offers(part, name) }
            }
        }
    }

    fn states_of<'d>(&mut self, element: Element<'d>) -> Option<[Name<'d>; 2]> {
        let (source, target) = (self.attribute(element, "sourceState"), self.attribute(element, "targetState"));
        Some([source?, target?])
    }

    /// The children with the `known` names. Any other is an error, since a misspelt one would lift a condition.
    fn children<'d>(&mut self, parent: Element<'d>, known: &[&str]) -> Vec<Element<'d>> {
        let (children, strays): (Vec<_>, Vec<_>) = parent.children().partition(|child| known.contains(&child.name()));
        for stray in strays.into_iter().filter(|stray| stray.name() != "documentation") {
            let message = format!("`{}` is not an element of `{}`", stray.name(), parent.name());
            let name = Name { text: stray.name(), span: stray.span() };
            self.reading.unknown(Diagnostic::error("unknown-key", message), name, known);
        }
        children
    }

    fn attribute<'d>(&mut self, element: Element<'d>, key: &str) -> Option<Name<'d>> {
        let word = element.attribute(key);
        if word.is_none() {
            let error = Diagnostic::error("missing-key", format!("this `{}` needs `{key}`", element.name()));
            self.reading.diagnostics.push(error.at(element.span()).help(format!("give it a `{key}` attribute")));
        }
        word.map(|word| Name { text: word.text, span: word.span })
    }
}
