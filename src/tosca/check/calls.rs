//! Checks the arguments of calls, as far as their number and their kinds show without running anything.

use serde_json::Value as Json;

use super::Version;
use super::definitions::Definitions;
use super::literals::{is_string, pattern_fault};
use crate::diagnostic::Diagnostic;
use crate::document::{Node, Shape};
use crate::tosca::simple::{FUNCTIONS, called_function};

const MANY: usize = usize::MAX;

const COMPARISONS: [&str; 5] = ["equal", "greater_than", "greater_or_equal", "less_than", "less_or_equal"];

/// The least and the most arguments of each function.
const ARITIES: [(&[&str], usize, usize); 10] = [
    (&["get_input", "concat", "and", "or", "union", "intersection", "sum", "product"], 1, MANY),
    (&["get_property", "get_attribute", "get_artifact", "available_allocation"], 2, MANY),
    (&["get_nodes_of_type", "not", "length", "round", "floor", "ceil"], 1, 1),
    (&["join"], 1, 2),
    (&["token"], 3, 3),
    (&["get_operation_output"], 4, 4),
    (&COMPARISONS, 2, 2),
    (&["xor", "valid_values", "matches", "difference", "quotient", "remainder"], 2, 2),
    (&["has_prefix", "has_suffix", "contains", "has_entry", "has_key"], 2, 2),
    (&["has_all_entries", "has_all_keys", "has_any_entry", "has_any_key"], 2, 2),
];

/// What YAML makes of a value. Versions, timestamps and scalars have no one kind.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Text,
    Number,
    Bool,
    List,
    Map,
}

impl Kind {
    /// The kind of the values of a primitive.
    pub fn of(base: &str) -> Option<Self> {
        Some(match base {
            "string" => Kind::Text,
            "integer" | "float" => Kind::Number,
            "boolean" => Kind::Bool,
            "list" => Kind::List,
            "map" => Kind::Map,
            _ => return None,
        })
    }

    pub fn noun(self) -> &'static str {
        match self {
            Kind::Text => "a text",
            Kind::Number => "a number",
            Kind::Bool => "a boolean",
            Kind::List => "a list",
            Kind::Map => "a map",
        }
    }
}

/// The kinds that a function of TOSCA 2.0 takes at an index (section 10.2), or none where it takes any.
fn accepted(function: &str, index: usize) -> &'static [Kind] {
    match (function, index) {
        ("and" | "or" | "not" | "xor", _) => &[Kind::Bool],
        ("matches", _) | ("token", 0 | 1) | ("join", 1) => &[Kind::Text],
        ("has_prefix" | "has_suffix" | "contains", _) => &[Kind::Text, Kind::List],
        ("has_entry" | "has_all_entries" | "has_any_entry", 0) => &[Kind::List, Kind::Map],
        ("has_key" | "has_all_keys" | "has_any_key", 0) => &[Kind::Map],
        ("has_all_entries" | "has_any_entry" | "has_all_keys" | "has_any_key" | "valid_values", 1) => &[Kind::List],
        ("union" | "intersection", _) | ("join", 0) => &[Kind::List],
        ("length", _) => &[Kind::Text, Kind::List, Kind::Map],
        ("sum" | "difference" | "product" | "quotient" | "remainder" | "round" | "floor" | "ceil", _) => {
            &[Kind::Number]
        }
        _ => &[],
    }
}

/// The only key of a map.
pub(super) fn lone_key(node: Node<'_>) -> Option<(Node<'_>, &str)> {
    let (key, _) = node.entries().next().filter(|_| node.entries().len() == 1)?;
    Some((key, key.text()?))
}

fn is_misspelt_function(name: &str) -> bool {
    FUNCTIONS.iter().any(|known| known.starts_with("get_") && strsim::osa_distance(name, known) == 1)
}

/// Orchestrators add functions of their own to the Simple Profile, so only a slip of one letter is an error.
pub(super) fn unknown_function(key: Node<'_>) -> Diagnostic {
    let name = key.spelling().unwrap_or_default();
    let finding = if is_misspelt_function(name) { Diagnostic::error } else { Diagnostic::warning };
    finding("unknown-function", format!("`{name}` is no function of the Simple Profile"))
        .at(key.span())
        .help("unless your orchestrator provides it, write a plain value or call a standard function")
        .suggest(name, FUNCTIONS)
}

fn arguments(call: Node<'_>) -> Vec<Node<'_>> {
    let Some((_, written)) = call.entries().next() else { return Vec::new() };
    written.items().chain(Some(written).filter(|written| !written.is_list() && !written.is_null())).collect()
}

/// What the calls of one file mean.
#[derive(Clone, Copy)]
pub(super) struct Calls<'a> {
    pub version: Version,
    pub file: &'a str,
    pub definitions: &'a Definitions,
    /// The kind of `$value`.
    pub subject: Option<Kind>,
}

impl Calls<'_> {
    fn is_two(&self) -> bool {
        self.version == Version::Two
    }

    /// The signatures that the file or its imports declare under this name, whatever its namespace.
    fn signatures(&self, function: &str) -> &[Json] {
        self.definitions.signatures(self.file, function.rsplit(':').next().unwrap_or(function))
    }

    fn schema_kind(&self, schema: &Json) -> Option<Kind> {
        Kind::of(self.definitions.data_type(schema.get("type").unwrap_or(schema).as_str()?)?.1)
    }

    /// The kind of a constant or of a call's result, if that is certain.
    pub fn kind(&self, node: Node<'_>) -> Option<Kind> {
        let Some(function) = called_function(node, self.is_two()) else {
            return match node.shape() {
                Shape::Null => None,
                Shape::Text("$value") => self.subject,
                Shape::Text(text) if text.starts_with('$') => None,
                Shape::Bool(_) => Some(Kind::Bool),
                Shape::List => Some(Kind::List),
                Shape::Map => Some(Kind::Map),
                _ => Some(if is_string(node) { Kind::Text } else { Kind::Number }),
            };
        };
        if let [first, others @ ..] = self.signatures(function) {
            let result = |signature: &Json| self.schema_kind(signature.get("result")?);
            return result(first).filter(|&kind| others.iter().all(|other| result(other) == Some(kind)));
        }
        match function {
            "value" if arguments(node).is_empty() => self.subject,
            "concat" if self.is_two() => {
                arguments(node).into_iter().find_map(|part| self.kind(part)).filter(|&kind| kind != Kind::Number)
            }
            "concat" | "join" => Some(Kind::Text),
            "token" if arguments(node).len() == 3 => Some(Kind::Text),
            "length" | "round" | "floor" | "ceil" => Some(Kind::Number),
            "union" | "intersection" | "get_nodes_of_type" => Some(Kind::List),
            "and" | "or" | "not" | "xor" | "valid_values" | "matches" | "contains" => Some(Kind::Bool),
            _ if COMPARISONS.contains(&function) => Some(Kind::Bool),
            _ if function.starts_with("has_") && !accepted(function, 0).is_empty() => Some(Kind::Bool),
            _ => None,
        }
    }

    /// Checks every call within a value.
    pub fn check(&self, node: Node<'_>, findings: &mut Vec<Diagnostic>) {
        match (called_function(node, self.is_two()), lone_key(node)) {
            (Some(function), Some((key, _))) => self.call(function, key, node, findings),
            (None, Some((key, name))) if !self.is_two() && is_misspelt_function(name) => {
                findings.push(unknown_function(key));
            }
            _ => {}
        }
        node.items().chain(node.entries().map(|(_, value)| value)).for_each(|part| self.check(part, findings));
    }

    fn call(&self, function: &str, key: Node<'_>, node: Node<'_>, findings: &mut Vec<Diagnostic>) {
        let is_listed = node.entries().all(|(_, written)| written.is_list());
        // `token` is also a property of a credential, which a map may have as its only key.
        if !self.is_two() && function == "token" && !is_listed {
            return;
        }
        let arguments = arguments(node);
        let needs = |expected: String| format!("`{function}` needs {expected}");
        let finding = match self.signatures(function) {
            [] if let Some(expected) = misfit(function, &arguments) => {
                Some(Diagnostic::error("invalid-call", needs(expected)))
            }
            [] if self.is_two() => {
                self.wrong_kind(function, &arguments).map(|expected| Diagnostic::error("invalid-call", needs(expected)))
            }
            [] => (function == "concat" && !is_listed)
                .then(|| Diagnostic::warning("invalid-call", needs("its arguments in a list".to_owned()))),
            signatures if signatures.iter().any(|signature| self.fits(signature, &arguments)) => None,
            _ => Some(Diagnostic::error("invalid-call", format!("no signature of `{function}` takes these arguments"))),
        };
        findings.extend(finding.map(|finding| finding.at(key.span()).help("mend the list of arguments")));
        if !self.is_two() {
            // No function of the Simple Profile takes a map, so one among the arguments is a call.
            let parts = arguments.iter().flat_map(|&argument| argument.items().chain([argument]));
            let unknown = parts.filter_map(lone_key).filter(|(_, name)| !FUNCTIONS.contains(name));
            findings.extend(unknown.map(|(key, _)| unknown_function(key)));
        }
    }

    /// What a function of TOSCA 2.0 needs, if an argument is of another kind.
    fn wrong_kind(&self, function: &str, arguments: &[Node<'_>]) -> Option<String> {
        for (index, &argument) in arguments.iter().enumerate() {
            let (Some(kind), kinds @ [_, ..]) = (self.kind(argument), accepted(function, index)) else { continue };
            let is_amount = argument.text().is_some_and(|text| text.contains(|letter: char| letter.is_ascii_digit()));
            if !(kinds.contains(&kind) || kinds == [Kind::Number] && is_amount) {
                let nouns: Vec<_> = kinds.iter().map(|kind| kind.noun()).collect();
                return Some(format!("{} as argument {}, and has {}", nouns.join(" or "), index + 1, kind.noun()));
            }
        }
        let &[first, second] = arguments else { return None };
        let operands = match function {
            "matches" => return pattern_fault(second.text()?).map(|fault| format!("a regular expression: {fault}")),
            "valid_values" => second.items().collect(),
            _ if COMPARISONS.contains(&function) => vec![second],
            _ => return None,
        };
        let kind = self.kind(first)?;
        let other = operands.into_iter().filter_map(|operand| self.kind(operand)).find(|&other| other != kind)?;
        Some(format!("values of one type, and has {} and {}", kind.noun(), other.noun()))
    }

    /// Whether a declared signature takes the arguments (section 10.4).
    fn fits(&self, signature: &Json, arguments: &[Node<'_>]) -> bool {
        let [needed, optional] = ["arguments", "optional_arguments"]
            .map(|key| signature.get(key).and_then(Json::as_array).map_or(&[][..], Vec::as_slice));
        let schemas: Vec<_> = needed.iter().chain(optional).collect();
        let is_variadic = signature.get("variadic") == Some(&Json::Bool(true));
        let is_of_its_kind = |(index, &argument): (usize, &Node<'_>)| {
            let wanted = schemas.get(index).or(schemas.last()).and_then(|schema| self.schema_kind(schema));
            wanted.zip(self.kind(argument)).is_none_or(|(wanted, given)| wanted == given)
        };
        (needed.len()..=if is_variadic { MANY } else { schemas.len() }).contains(&arguments.len())
            && arguments.iter().enumerate().all(is_of_its_kind)
    }
}

/// What the function needs, if the arguments are something else.
fn misfit(function: &str, arguments: &[Node<'_>]) -> Option<String> {
    let &(_, least, most) = ARITIES.iter().find(|(names, ..)| names.contains(&function))?;
    if !(least..=most).contains(&arguments.len()) {
        let count = match most {
            MANY => format!("at least {least}"),
            _ if most == least => least.to_string(),
            _ => format!("{least} or {most}"),
        };
        let noun = if count.ends_with(" 1") || count == "1" { "argument" } else { "arguments" };
        return Some(format!("{count} {noun}, and has {}", arguments.len()));
    }
    let constant =
        |index: usize| arguments.get(index).filter(|node| node.text().is_some_and(|text| !text.starts_with('$')));
    let expected = match function {
        "token" if constant(2).is_some_and(|index| !matches!(index.shape(), Shape::Int(0..))) => {
            "an index as its third argument"
        }
        "join" if constant(0).is_some() => "a list as its first argument",
        "valid_values" if constant(1).is_some() => "a list as its second argument",
        "get_input" | "get_property" | "get_attribute" if arguments[0].is_list() => "a name as its first argument",
        _ => return None,
    };
    Some(expected.to_owned())
}
