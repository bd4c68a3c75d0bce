//! The properties of a service's nodes, worked out as far as they can be before deployment.
//!
//! Rules say which value is written where, defaults included. This follows `get_input` and `get_property`, and applies
//! `concat`, `join` and `token`. A call that needs the running system stays, with its arguments worked out.

mod calls;
mod inputs;
mod workflow;

use std::collections::BTreeMap;

use hashbrown::{HashMap, HashSet};
use serde_json::Value as Json;

pub(crate) use self::calls::{function, text};
use self::inputs::Inputs;
pub(crate) use self::inputs::typed;
pub(crate) use self::workflow::workflow_arguments;
use super::service::{Findings, Service, element};
use crate::datalog::Value;
use crate::datalog::stack::with_room;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::document::Tree;

/// How many bytes the calls of one service may copy. Each `concat` of a chain can double a value.
const MAX_COPIED: usize = 256 << 20;
/// How deep a value that is copied may nest.
const MAX_DEPTH: usize = 100;

const BOUND_LINKS: &str = "bound_link($S, Node, Index, Name, A, Target, R)";

/// A node or the id of a relationship, its capability or "", and a property.
type Slot = (String, String, String);

/// The values of one node.
#[derive(Default)]
pub(crate) struct NodeValues {
    pub properties: BTreeMap<String, Json>,
    pub capabilities: BTreeMap<String, BTreeMap<String, Json>>,
    /// How many instances it has, if it says.
    pub count: Option<Json>,
    /// Its requirements that have a target, as they are written.
    pub links: Vec<Link>,
}

pub(crate) struct Link {
    /// The id of the assignment.
    pub element: String,
    pub requirement: String,
    pub target: String,
    pub relationship: Option<String>,
    pub properties: BTreeMap<String, Json>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Source {
    Slot(Slot),
    Input(String),
}

enum State {
    Written(Json),
    InProgress,
    Done(Json),
}

struct Evaluator<'f> {
    values: HashMap<Source, State>,
    /// The slots, in order, so that those of a node or a capability lie together.
    slots: Vec<Slot>,
    inputs: Inputs,
    types: HashMap<String, String>,
    /// Each feature of a node type: the type, the kind and the name.
    features: HashSet<(String, String, String)>,
    /// The relationships of each node's requirement.
    links: HashMap<(String, String), Vec<String>>,
    /// The source and the target of each relationship.
    ends: HashMap<String, [String; 2]>,
    hosts: HashMap<String, String>,
    /// For a node and a name, the nearest host that has such a feature.
    nearest: HashMap<(String, String), Option<String>>,
    /// The service is XML, where Winery writes a call as the text `get_input: name`.
    is_xml: bool,
    copied: usize,
    /// Where findings point while a value is worked out that stands in no node and no input.
    site: Option<String>,
    findings: &'f mut Findings,
}

/// A fact's value as JSON. Facts keep as text a number that would not print back the same, such as `0.50`.
pub(crate) fn json(value: &Value, form: &str) -> Json {
    match value {
        Value::Text(text) if form == "json" => serde_json::from_str(text).unwrap_or_else(|_| value.json()),
        Value::Text(text) => typed(text, form).unwrap_or_else(|| value.json()),
        _ => value.json(),
    }
}

/// Roughly the bytes that a value takes, unless it nests too deep.
fn size(value: &Json, depth: usize) -> Option<usize> {
    let inner = |member| size(member, depth.checked_sub(1)?);
    Some(
        size_of::<Json>()
            + match value {
                Json::String(text) => text.len(),
                Json::Array(items) => items.iter().map(inner).sum::<Option<usize>>()?,
                Json::Object(map) => {
                    map.iter().map(|(key, member)| Some(key.len() + inner(member)?)).sum::<Option<usize>>()?
                }
                _ => 0,
            },
    )
}

impl Evaluator<'_> {
    /// Where a finding about a node or a relationship points.
    fn element(&self, holder: &str) -> String {
        if self.ends.contains_key(holder) { holder.to_owned() } else { element(holder) }
    }

    /// A copy of the value, if there is one and it does not need itself.
    fn read(&mut self, source: &Source) -> Option<Json> {
        let (node, element) = match source {
            Source::Slot((node, ..)) => (node.as_str(), self.element(node)),
            Source::Input(name) => ("", format!("inputs/{name}")),
        };
        let value = match std::mem::replace(self.values.get_mut(source)?, State::InProgress) {
            State::Done(value) => value,
            State::Written(value) => with_room(|| self.evaluate(node, value)),
            State::InProgress => {
                let (Source::Slot((.., name)) | Source::Input(name)) = source;
                let error = Diagnostic::error("value-cycle", format!("the value of `{name}` is computed from itself"));
                self.findings.add(element, error.help("give one property of the circle a value of its own"));
                return None;
            }
        };
        let was_within = self.copied <= MAX_COPIED;
        if was_within {
            self.copied = self.copied.saturating_add(size(&value, MAX_DEPTH).unwrap_or(usize::MAX));
        }
        let copy = (self.copied <= MAX_COPIED).then(|| value.clone());
        if was_within && copy.is_none() {
            let message = format!("the values take more than {} MiB, or nest over {MAX_DEPTH} deep", MAX_COPIED >> 20);
            self.findings.add(element, Diagnostic::error("value-too-large", message));
        }
        self.values.insert(source.clone(), State::Done(value));
        copy
    }
}

impl<'f> Evaluator<'f> {
    /// A fault in what is `given` for the inputs is the `Err`.
    fn new(
        service: &mut Service<'_>,
        given: &[(String, Tree)],
        findings: &'f mut Findings,
    ) -> Result<Self, Diagnostics> {
        let (mut values, mut slots) = (HashMap::new(), Vec::new());
        for row in service.ask("written_slot($S, Node, Via, Name, Value, Form)")?.rows() {
            let slot = (row[0].to_string(), row[1].to_string(), row[2].to_string());
            values.insert(Source::Slot(slot.clone()), State::Written(json(&row[3], &row[4].to_string())));
            slots.push(slot);
        }
        slots.dedup();
        for row in service.ask("written_input($S, Name, Value, Form)")?.rows() {
            values.insert(Source::Input(row[0].to_string()), State::Written(json(&row[1], &row[2].to_string())));
        }
        let is_xml = !service.ask("closed_boundary($S)")?.is_empty();
        let inputs = Inputs::ask(service)?;
        let mut admitted = Vec::new();
        for (name, tree) in given {
            let is_read = || {
                let reads =
                    |state: &State| matches!(state, State::Written(value) if calls::winery_input(value) == Some(name));
                is_xml && values.values().any(reads)
            };
            admitted.push((name, inputs.admit(name, tree, is_read()).map_err(|error| service.failure(error))?));
        }
        let mut types: HashMap<_, _> = service.texts("node($S, Node, T)")?.into_iter().map(<(_, _)>::from).collect();
        let (mut links, mut ends) = (HashMap::<_, Vec<_>>::new(), HashMap::new());
        for [node, _, name, id, target, relationship] in service.texts(BOUND_LINKS)? {
            links.entry((node.clone(), name)).or_default().push(id.clone());
            types.insert(id.clone(), relationship);
            ends.insert(id, [node, target]);
        }
        let features =
            service.texts("(service_type($S, T) ; tosca_type(T, relationship)), inherited_feature(T, Kind, Name)")?;
        let mut evaluator = Self {
            values,
            slots,
            inputs,
            types,
            ends,
            nearest: HashMap::new(),
            features: features.into_iter().map(<(_, _, _)>::from).collect(),
            links,
            hosts: service.texts("runs_on($S, Node, Host)")?.into_iter().map(|[node, host]| (node, host)).collect(),
            is_xml,
            copied: 0,
            site: None,
            findings,
        };
        let owner = service.name.clone();
        evaluator.give(service, &owner, admitted)?;
        Ok(evaluator)
    }

    /// Sets inputs of `owner`, which is the service or a workflow, and holds the values to their definitions.
    fn give(&mut self, service: &mut Service<'_>, owner: &str, given: Vec<(&String, Json)>) -> Result<(), Diagnostics> {
        if given.is_empty() {
            return Ok(());
        }
        let types = service.value_types()?;
        for (name, value) in given {
            for fault in types.input_faults(owner, name, &value) {
                let fault = fault.within(&format!("the value that is given for `{name}`"));
                self.findings.add(format!("{owner}/inputs/{name}"), fault);
            }
            self.values.insert(Source::Input(name.clone()), State::Done(value));
        }
        Ok(())
    }
}

/// The values of each node that has any. A fault in what is `given` is the `Err`, and one of the template a finding.
pub(crate) fn node_values(
    service: &mut Service<'_>,
    given: &[(String, Tree)],
    findings: &mut Findings,
) -> Result<HashMap<String, NodeValues>, Diagnostics> {
    let mut evaluator = Evaluator::new(service, given, findings)?;
    let mut nodes = HashMap::<String, NodeValues>::new();
    for slot in evaluator.slots.clone() {
        let Some(value) = evaluator.read(&Source::Slot(slot.clone())).filter(|value| !value.is_null()) else {
            continue;
        };
        let (node, via, name) = slot;
        let own = nodes.entry(node).or_default();
        match via.as_str() {
            "" => own.properties.insert(name, value),
            "$" => own.count.replace(value),
            _ => own.capabilities.entry(via).or_default().insert(name, value),
        };
    }
    for [node, _, requirement, id, target, relationship] in service.texts(BOUND_LINKS)? {
        let properties = nodes.remove(&id).unwrap_or_default().properties;
        let relationship = Some(relationship).filter(|name| !name.is_empty());
        nodes.entry(node).or_default().links.push(Link { element: id, requirement, target, relationship, properties });
    }
    Ok(nodes)
}
