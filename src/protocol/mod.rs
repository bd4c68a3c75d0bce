//! Reads management protocols into the facts of `rules/protocols.dl`, from YAML or from Barrel's XML extension.
//!
//! Only shapes are checked here. Whether a name leads anywhere is for `rules/valid_protocols.dl`, whose paths this
//! module gives places.

mod xml;
mod yaml;

pub(crate) use self::xml::{EXTENSION as XML_EXTENSION, STATES as XML_STATES};
pub(crate) use self::yaml::{KEYS, is_about_management, is_protocol};
use crate::datalog::{Facts, Scalar};
use crate::document::{Name, Reading};
use crate::source::Span;

/// The predicates that hold a protocol, each with its number of columns after the protocol's name.
pub(crate) const PREDICATES: [(&str, usize); 7] = [
    ("management_protocol", 0),
    ("protocol_state", 1),
    ("protocol_initial", 1),
    ("protocol_transition", 4),
    ("protocol_requires", 2),
    ("protocol_offers", 2),
    ("protocol_handler", 2),
];

/// One protocol, as it is read.
pub(crate) struct Lowering {
    pub name: String,
    /// Where the protocol as a whole is written.
    pub span: Span,
    pub reading: Reading<Facts>,
    /// The path of each part, with its place.
    pub places: Vec<(String, Span)>,
    transitions: i64,
}

/// A state or a transition: something that requires and offers.
struct Part<'d> {
    value: Scalar<'d>,
    path: String,
}

impl Lowering {
    pub fn new(name: String, span: Span) -> Self {
        let places = vec![(name.clone(), span)];
        let mut lowering = Self { name, span, reading: Reading::default(), places, transitions: 0 };
        lowering.state_fact("management_protocol", &[], span);
        lowering
    }

    fn state_fact(&mut self, predicate: &'static str, columns: &[Scalar<'_>], span: Span) {
        self.reading.facts.add(predicate, &[&[Scalar::Text(&self.name)], columns].concat(), span);
    }

    fn place(&mut self, path: &str, span: Span) {
        self.places.push((format!("{}/{path}", self.name), span));
    }

    fn initial(&mut self, state: Name<'_>) {
        self.state_fact("protocol_initial", &[state.text.into()], state.span);
        self.place("initial_state", state.span);
    }

    fn state<'d>(&mut self, name: Name<'d>) -> Part<'d> {
        let part = Part { value: name.text.into(), path: format!("states/{}", name.text) };
        self.state_fact("protocol_state", &[part.value], name.span);
        self.place(&part.path, name.span);
        part
    }

    fn transition(&mut self, ends: [Name<'_>; 2], interface: Option<Name<'_>>, operation: Name<'_>) -> Part<'static> {
        self.transitions += 1;
        let part = Part { value: self.transitions.into(), path: format!("transitions/{}", self.transitions) };
        let name =
            interface.map_or_else(|| operation.text.to_owned(), |own| format!("{}.{}", own.text, operation.text));
        let row = [part.value, ends[0].text.into(), Scalar::Text(&name), ends[1].text.into()];
        self.state_fact("protocol_transition", &row, operation.span);
        self.place(&format!("{}/operation", part.path), operation.span);
        self.place_ends(&part.path, ends);
        part
    }

    fn handler(&mut self, ends @ [source, target]: [Name<'_>; 2]) {
        self.state_fact("protocol_handler", &[source.text.into(), target.text.into()], source.span);
        self.place_ends(&format!("fault_handlers/{}/{}", source.text, target.text), ends);
    }

    fn place_ends(&mut self, path: &str, [source, target]: [Name<'_>; 2]) {
        self.place(path, source.span);
        self.place(&format!("{path}/source"), source.span);
        self.place(&format!("{path}/target"), target.span);
    }

    fn requires(&mut self, part: &Part<'_>, name: Name<'_>) {
        self.state_fact("protocol_requires", &[part.value, name.text.into()], name.span);
        self.place(&format!("{}/requires/{}", part.path, name.text), name.span);
    }

    fn offers(&mut self, part: &Part<'_>, name: Name<'_>) {
        self.state_fact("protocol_offers", &[part.value, name.text.into()], name.span);
        self.place(&format!("{}/offers/{}", part.path, name.text), name.span);
    }
}
