//! A protocol in YAML: a file of its own, or the properties of a policy.

use super::{Lowering, Part};
use crate::diagnostic::Diagnostic;
use crate::document::{Document, Name, Node, Shape};

/// The keys of a protocol. The first two are mandatory.
pub(crate) const KEYS: [&str; 4] = ["initial_state", "states", "transitions", "fault_handlers"];

/// Whether a text is a stand-alone protocol, even a broken one: two of the keys stand at its top, or
/// `initial_state` does in what is no TOSCA file.
pub(crate) fn is_protocol(text: &str) -> bool {
    if !text.contains(KEYS[0]) && KEYS.iter().filter(|key| text.contains(*key)).count() < 2 {
        return false;
    }
    let document = Document::glance(text);
    let has = |key: &str| match &document {
        Some(document) => document.root().entries().any(|(own, _)| own.text() == Some(key)),
        None => text.lines().any(|line| line.strip_prefix(key).is_some_and(|rest| rest.starts_with(':'))),
    };
    KEYS.into_iter().filter(|key| has(key)).count() >= 2 || has(KEYS[0]) && !has("tosca_definitions_version")
}

/// Whether a protocol has a key that the state machines of other tools, with their states and transitions, lack.
pub(crate) fn is_about_management(text: &str) -> bool {
    let is_key =
        |(at, key): (usize, &str)| text[at + key.len()..].trim_start_matches(['"', '\'', ' ']).starts_with(':');
    ["operation", "requires", "offers", "fault_handlers"].into_iter().any(|key| text.match_indices(key).any(is_key))
}

impl Lowering {
    /// Reads a stand-alone file.
    pub fn file(&mut self, root: Node<'_>) {
        let values = self.reading.fields(root, "a protocol", KEYS, 2);
        self.sections(values);
    }

    /// Reads the values that a policy has for the [`KEYS`].
    pub fn properties(&mut self, values: [Option<Node<'_>>; 4]) {
        for (key, _) in KEYS[..2].iter().zip(values).filter(|(_, value)| value.is_none()) {
            let error = Diagnostic::error("missing-key", format!("a protocol needs `{key}`")).at(self.span);
            self.reading.diagnostics.push(error.help("give it as a property, or as a default of the policy's type"));
        }
        self.sections(values);
    }

    fn sections(&mut self, [initial, states, transitions, handlers]: [Option<Node<'_>>; 4]) {
        if let Some(initial) = self.word(initial, "the initial state") {
            self.initial(initial);
        }
        if let Some(states) = states.filter(|states| !states.is_map()) {
            self.reading.wrong_shape(states, "`states` must be a map", "write a line `name:` for each state");
        }
        for (key, value) in states.into_iter().flat_map(Node::entries) {
            let Some(name) = self.word(Some(key), "a state") else { continue };
            let state = self.state(name);
            if !value.is_null() {
                let lists = self.reading.fields(value, "a state", ["requires", "offers"], 0);
                self.ports(&state, lists);
            }
        }
        for item in self.members(transitions, "`transitions`") {
            let keys = ["source", "target", "operation", "interface", "requires", "offers"];
            let [source, target, operation, interface, requires, offers] =
                self.reading.fields(item, "a transition", keys, 3);
            let ends = self.ends(source, target);
            let interface = self.word(interface, "an interface");
            if let Some((ends, operation)) = ends.zip(self.word(operation, "an operation")) {
                let transition = self.transition(ends, interface, operation);
                self.ports(&transition, [requires, offers]);
            }
        }
        for item in self.members(handlers, "`fault_handlers`") {
            let [source, target] = self.reading.fields(item, "a fault handler", ["source", "target"], 2);
            if let Some(ends) = self.ends(source, target) {
                self.handler(ends);
            }
        }
    }

    fn ports(&mut self, part: &Part<'_>, [requires, offers]: [Option<Node<'_>>; 2]) {
        for name in self.words(requires, "`requires`", "a requirement") {
            self.requires(part, name);
        }
        for name in self.words(offers, "`offers`", "a capability") {
            self.offers(part, name);
        }
    }

    fn ends<'d>(&mut self, source: Option<Node<'d>>, target: Option<Node<'d>>) -> Option<[Name<'d>; 2]> {
        let (source, target) = (self.word(source, "a source"), self.word(target, "a target"));
        Some([source?, target?])
    }

    fn members<'d>(&mut self, list: Option<Node<'d>>, noun: &str) -> Vec<Node<'d>> {
        list.map(|list| self.reading.list(list, noun).collect()).unwrap_or_default()
    }

    fn words<'d>(&mut self, list: Option<Node<'d>>, key: &str, noun: &str) -> Vec<Name<'d>> {
        self.members(list, key).into_iter().filter_map(|item| self.word(Some(item), noun)).collect()
    }

    /// A name, which must be text.
    fn word<'d>(&mut self, node: Option<Node<'d>>, noun: &str) -> Option<Name<'d>> {
        let node = node?;
        if matches!(node.shape(), Shape::Bool(_) | Shape::Int(_) | Shape::Float(_)) {
            self.reading.wrong_shape(node, format!("the name of {noun} must be text"), "put it in quotes");
            return None;
        }
        self.reading.name(node, noun)
    }
}
