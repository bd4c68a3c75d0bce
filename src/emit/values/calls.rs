//! Works out the calls in a value. Null stands for an optional input or property that has no value.

use serde_json::{Value as Json, json};

use super::{Evaluator, Source};
use crate::datalog::stack::with_room;
use crate::diagnostic::Diagnostic;
use crate::tosca::FUNCTIONS;

/// The function that a value calls. Facts keep the `$` of those that only TOSCA 2.0 has.
pub(crate) fn function(value: &Json) -> Option<&str> {
    let name = value.as_object().filter(|map| map.len() == 1)?.keys().next()?;
    (FUNCTIONS.contains(&name.as_str()) || name.starts_with('$')).then_some(name)
}

pub(super) fn winery_input(value: &Json) -> Option<&str> {
    Some(value.as_str()?.strip_prefix("get_input:")?.trim())
}

/// A scalar as text, unless it is a call without arguments.
pub(crate) fn text(value: &Json) -> Option<String> {
    match value {
        Json::String(text) if matches!(text.as_str(), "$node_index" | "$relationship_index") => None,
        Json::String(text) => Some(text.clone()),
        Json::Number(_) | Json::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

fn texts(values: &[Json]) -> Option<Vec<String>> {
    values.iter().map(text).collect()
}

/// The part of a value at the end of a path, unless that leads into a call or nowhere.
fn part(value: Json, path: &[String]) -> Option<Json> {
    path.iter().try_fold(value, |mut value, step| match &mut value {
        Json::Null => Some(Json::Null),
        Json::Array(items) => items.get_mut(step.parse::<usize>().ok()?).map(Json::take),
        whole if function(whole).is_none() => whole.get_mut(step).map(Json::take),
        _ => None,
    })
}

/// Lists are joined into a list, and scalars into text.
fn concat(arguments: &[Json]) -> Option<Json> {
    let lists: Option<Vec<_>> = arguments.iter().map(Json::as_array).collect();
    match lists {
        Some(lists) if !lists.is_empty() => Some(lists.into_iter().flatten().cloned().collect()),
        _ => Some(texts(arguments)?.concat().into()),
    }
}

fn join(arguments: &[Json]) -> Option<Json> {
    let delimiter = arguments.get(1).map_or(Some(String::new()), text)?;
    Some(texts(arguments.first()?.as_array()?)?.join(&delimiter).into())
}

fn token(arguments: &[Json]) -> Option<Json> {
    let [whole, separators, index] = &texts(arguments)?[..] else { return None };
    whole.split(|found| separators.contains(found)).nth(index.parse().ok()?).map(Json::from)
}

impl Evaluator<'_> {
    /// Works out a value that stands in `node`, which is "" for an input's.
    pub(super) fn evaluate(&mut self, node: &str, mut value: Json) -> Json {
        if let Some(name) = winery_input(&value).filter(|_| self.is_xml) {
            value = json!({"get_input": name});
        }
        let called = function(&value).map(str::to_owned);
        let mut work_out = |member: &mut Json| *member = self.evaluate(node, member.take());
        match &mut value {
            Json::Array(items) => items.iter_mut().for_each(&mut work_out),
            Json::Object(map) => map.values_mut().for_each(&mut work_out),
            _ => {}
        }
        let Some(name) = called else { return value };
        let arguments = match &mut value[&name] {
            Json::Array(items) => &mut items[..],
            lone => std::slice::from_mut(lone),
        };
        let result = match name.as_str() {
            "get_input" => texts(arguments).and_then(|path| self.input(node, &path)),
            "get_property" => texts(arguments).and_then(|path| self.property(node, &path)),
            "concat" => concat(arguments),
            "join" => join(arguments),
            "token" => token(arguments),
            _ => None,
        };
        if result.is_none() && name.starts_with("get_") && name != "get_input" {
            self.name_the_start(node, arguments);
        }
        result.unwrap_or(value)
    }

    fn report(&mut self, node: &str, finding: Diagnostic) {
        self.findings.add(self.site.clone().unwrap_or_else(|| self.element(node)), finding);
    }

    /// Warns of a call that stays, at `element` unless the value has a site.
    fn report_open(&mut self, element: String, warning: Diagnostic) {
        self.findings.add_open(self.site.clone().unwrap_or(element), warning, "the call stands in its place");
    }

    fn input(&mut self, node: &str, path: &[String]) -> Option<Json> {
        let (name, path) = path.split_first()?;
        let source = Source::Input(name.clone());
        if self.values.contains_key(&source) {
            return part(self.read(&source)?, path);
        } else if self.inputs.is_optional(name) {
            return Some(Json::Null);
        }
        let warning = Diagnostic::warning("missing-input", format!("the input `{name}` has no value"))
            .help(format!("give it with `--input {name}=VALUE`"));
        if self.inputs.is_declared(name) {
            self.report_open(format!("inputs/{name}"), warning);
        } else if self.is_xml {
            self.report_open(self.element(node), warning);
        } else {
            self.report(node, self.inputs.unknown(name));
        }
        None
    }

    fn has(&self, node: &str, kind: &str, name: &str) -> bool {
        self.types.get(node).is_some_and(|own| self.features.contains(&(own.clone(), kind.into(), name.into())))
    }

    /// The nearest host of the node that has a feature of this name.
    fn host_with(&mut self, node: &str, name: &str) -> Option<String> {
        let key = (node.to_owned(), name.to_owned());
        if let Some(known) = self.nearest.get(&key) {
            return known.clone();
        }
        let host = self.hosts.get(node)?.clone();
        // Hosts may form a cycle.
        self.nearest.insert(key.clone(), None);
        let is_there = ["property", "attribute", "capability"].iter().any(|kind| self.has(&host, kind, name));
        let found = if is_there { Some(host) } else { with_room(|| self.host_with(&host, name)) };
        self.nearest.insert(key, found.clone());
        found
    }

    /// The node or the relationship at which a path starts.
    fn start(&mut self, node: &str, first: &str, next: &str) -> Option<String> {
        match (first, self.ends.get(node)) {
            ("SELF", Some([own, _])) if next == "SOURCE" => Some(own.clone()),
            ("SELF", Some([_, own])) if next == "TARGET" => Some(own.clone()),
            ("SOURCE", Some([own, _])) | ("TARGET", Some([_, own])) => Some(own.clone()),
            ("SELF", _) => Some(node.to_owned()),
            ("HOST", _) => self.host_with(node, next),
            _ => Some(first.to_owned()),
        }
        .filter(|start| self.types.contains_key(start))
    }

    /// A call that stays may be copied to another node, where `SELF` and `HOST` would mean something else.
    fn name_the_start(&mut self, node: &str, arguments: &mut [Json]) {
        if let [Json::String(first), Json::String(next), ..] = arguments
            && !(first == "SELF" && self.ends.contains_key(node))
            && let Some(start) = self.start(node, first, next)
        {
            *first = start;
        }
    }

    fn property(&mut self, node: &str, path: &[String]) -> Option<Json> {
        let [first, rest @ ..] = path else { return None };
        let found = self.start(node, first, rest.first()?).and_then(|start| self.locate(&start, rest));
        let Some((source, inner)) = found else {
            let message = format!("`get_property: [{}]` leads to no property of a node", path.join(", "));
            let warning = Diagnostic::warning("unknown-property", message);
            self.report_open(self.element(node), warning.help("mend the path"));
            return None;
        };
        if self.values.contains_key(&source) { part(self.read(&source)?, inner) } else { Some(Json::Null) }
    }

    /// The slot that a path from a node leads to, and the rest of the path. The slot may have no value.
    fn locate<'p>(&self, node: &str, path: &'p [String]) -> Option<(Source, &'p [String])> {
        let slot = |via: &str, name: &str| Source::Slot((node.to_owned(), via.to_owned(), name.to_owned()));
        let links = |name: &String| self.links.get(&(node.to_owned(), name.clone()));
        let (step, rest) = path.split_first()?;
        match (step.as_str(), rest) {
            // In TOSCA 2.0 these follow `SELF`, and the path has started at that end.
            ("SOURCE" | "TARGET", _) => self.locate(node, rest),
            ("CAPABILITY", [via, name, rest @ ..]) if self.has(node, "capability", via) => {
                Some((slot(via, name), rest))
            }
            ("RELATIONSHIP", [name, rest @ ..]) => {
                let index = rest.first().and_then(|index| index.parse::<usize>().ok());
                let link = links(name)?.get(index.unwrap_or(0))?;
                match &rest[usize::from(index.is_some())..] {
                    [end, rest @ ..] if end == "TARGET" => self.locate(&self.ends[link][1], rest),
                    [end, ..] if matches!(end.as_str(), "SOURCE" | "CAPABILITY") => None,
                    rest => self.locate(link, rest),
                }
            }
            (_, [name, rest @ ..]) if self.values.contains_key(&slot(step, name)) => Some((slot(step, name), rest)),
            _ if self.values.contains_key(&slot("", step)) => Some((slot("", step), rest)),
            (_, [name, inner @ ..]) if let Some([link]) = links(step).map(Vec::as_slice) => {
                let target = &self.ends[link][1];
                let own = Source::Slot((target.clone(), step.clone(), name.clone()));
                let own = Some(own).filter(|own| self.values.contains_key(own));
                own.or_else(|| self.in_one_capability(target, name).filter(|_| !self.has(target, "property", name)))
                    .map(|slot| (slot, inner))
                    .or_else(|| self.locate(target, rest))
                    .or_else(|| self.locate(link, rest))
            }
            _ if self.has(node, "property", step) => Some((slot("", step), rest)),
            (_, [name, rest @ ..]) if self.has(node, "capability", step) => Some((slot(step, name), rest)),
            _ => Some((self.in_one_capability(node, step)?, rest)),
        }
    }

    /// Files read a capability's property without naming the capability.
    fn in_one_capability(&self, node: &str, name: &str) -> Option<Source> {
        let own =
            self.slots[self.slots.partition_point(|slot| *slot.0 < *node)..].iter().take_while(|slot| slot.0 == node);
        let found: Vec<_> = own.filter(|(_, via, own)| !via.is_empty() && own == name).collect();
        if let [slot] = found[..] { Some(Source::Slot(slot.clone())) } else { None }
    }
}
