//! Checks each value that a file gives against its effective definition: type, entries, properties and constraints.

use hashbrown::{HashMap, HashSet};
use serde_json::Value as Json;

use super::Version;
use super::calls::{Calls, Kind, lone_key, unknown_function};
use super::clauses::{Order, Patterns, Subject, spelt};
use super::definitions::{Definitions, Keys};
use super::grammar::is_range;
use super::literals::{
    described, integer, is_base64, is_string, is_version, number, plain_number, shortened, timestamp,
};
use super::scalars::Units;
use crate::datalog::StatedFact;
use crate::diagnostic::{Diagnostic, Severity};
use crate::document::{Node, Shape};
use crate::source::Span;
use crate::tosca::dcc;
use crate::tosca::quantity::{amount_of, example_of};
use crate::tosca::simple::called_function;

/// Something to check, under the key that stands at `span`.
pub(super) struct Site<'a> {
    pub span: Span,
    task: Task<'a>,
    is_copy: bool,
}

enum Task<'a> {
    Value(&'a Keys),
    /// A default or a fixed value, in a definition.
    Preset(&'a Keys),
    Attribute(&'a Keys),
    /// The value of an operation's parameter, which scripts take as text whatever its type.
    Parameter(&'a Keys),
    /// The constant to which substitution mappings of 1.x fix a property.
    Mapped(&'a Keys),
    Constraints(&'a str),
    Validation(&'a str),
    DataType(&'a str),
}

impl<'a> Site<'a> {
    pub fn new(stated: StatedFact<'a>, definitions: &'a Definitions) -> Option<Self> {
        let text = |column| stated.text(column);
        let of_definition = |keys: &'a Keys, key| match key {
            "default" | "value" => Some(Task::Preset(keys)),
            "constraints" => keys.text("type").map(Task::Constraints),
            "validation" => keys.text("type").map(Task::Validation),
            _ => None,
        };
        let assigned = |kind| definitions.member(definitions.holder(text(0))?, kind, text(1));
        let task = match stated.predicate {
            "property_value" => Task::Value(assigned("property")?),
            "attribute_value" => Task::Attribute(assigned("attribute").or_else(|| assigned("property"))?),
            "mapped_value" if text(1) == "property" => {
                Task::Mapped(definitions.member(definitions.substituted(text(0))?, "property", text(2))?)
            }
            "type_facet" => of_definition(definitions.member(text(0), text(1), text(2))?, text(3))?,
            "element_facet" => of_definition(definitions.member(text(0), "parameter", "")?, text(1))?,
            "capability_facet" => {
                let holder = format!("{}/capability/{}", text(0), text(1));
                of_definition(definitions.member(&holder, text(2), text(3))?, text(4))?
            }
            "parameter_facet" if matches!(text(5), "default" | "value") => {
                let holder = format!("{}/interface/{}/{}", text(0), text(1), text(2));
                Task::Parameter(definitions.member(&holder, text(3), text(4))?)
            }
            "type_setting" if text(1) == "constraints" => Task::Constraints(text(0)),
            "type_setting" if text(1) == "validation" => Task::Validation(text(0)),
            "defined_at" => definitions.data_type(text(0)).map(|_| Task::DataType(text(0)))?,
            _ => return None,
        };
        Some(Self { span: stated.span, task, is_copy: definitions.is_copy(text(0)) })
    }
}

/// A type's name, and the keys that restrict it further: those that start with `prefix`.
#[derive(Clone, Copy)]
pub(super) struct Schema<'a> {
    name: Option<&'a str>,
    keys: &'a Keys,
    prefix: &'a str,
}

impl<'a> Schema<'a> {
    pub fn named(name: &'a str) -> Self {
        Self { name: Some(name), keys: Keys::NONE, prefix: "" }
    }

    fn of(keys: &'a Keys) -> Self {
        Self { name: keys.text("type"), keys, prefix: "" }
    }
}

pub(super) struct Checker<'a> {
    pub definitions: &'a Definitions,
    pub findings: Vec<Diagnostic>,
    pub calls: Calls<'a>,
    version: Version,
    pub patterns: Patterns,
    /// The collections within the current value, each with a type that it was checked against. A recursive type with
    /// two schemas would otherwise double the work at each level.
    visited: HashSet<(Span, String)>,
    /// The value stands in a definition, where few tools of the earlier versions look at it.
    is_preset: bool,
}

pub(super) fn check(root: Node<'_>, sites: &[Site<'_>], calls: Calls<'_>) -> Vec<Diagnostic> {
    let version = calls.version;
    let mut entries = HashMap::new();
    root.index_entries(&mut entries);
    let mut checker = Checker::new(calls, Patterns::default());
    // Copies and aliases give one value to many templates.
    let mut done = HashSet::new();
    for site in sites {
        let Some(&(key, node)) = entries.get(&site.span) else { continue };
        let before = checker.findings.len();
        checker.visited = HashSet::new();
        checker.is_preset = matches!(site.task, Task::Preset(_));
        match site.task {
            Task::Value(keys) | Task::Preset(keys) | Task::Attribute(keys) | Task::Parameter(keys)
                if !done.insert((site.span, std::ptr::from_ref(keys))) => {}
            Task::Value(keys) | Task::Preset(keys) | Task::Parameter(keys) => checker.assigned(key, node, keys),
            Task::Attribute(keys) => {
                // The long form describes a value, which perhaps only the running system has.
                let is_long = node.entries().all(|(key, _)| matches!(key.text(), Some("description" | "value")));
                let value = if is_long && node.get("description").is_some() { node.get("value") } else { Some(node) };
                value.into_iter().for_each(|value| checker.assigned(key, value, keys));
            }
            // Rules take a list for the path to an inner property, unless the type has entries.
            Task::Mapped(keys)
                if version != Version::Two && (!node.is_list() || keys.text("entry_schema").is_some()) =>
            {
                checker.assigned(key, node.get("value").filter(|_| node.entries().len() == 1).unwrap_or(node), keys);
            }
            Task::Constraints(name) => checker.constraint_arguments(node, name),
            Task::Validation(name) if version == Version::Two => checker.validation(node, name),
            Task::DataType(name) if version == Version::Two => checker.scalar_type(name, key, node),
            Task::DataType(_) | Task::Validation(_) | Task::Mapped(_) => {}
        }
        // Libraries write an empty default of any shape for "none".
        let is_placeholder = key.text() == Some("default") && is_empty(node);
        let is_lax = version == Version::Simple
            && (is_placeholder || matches!(site.task, Task::Parameter(_) | Task::Mapped(_) | Task::Constraints(_)));
        for found in &mut checker.findings[before..] {
            // Some orchestrators fill a copy's values in from the original's.
            if version == Version::Extended
                || is_lax && found.code() != "unknown-function"
                || site.is_copy && found.code() == "missing-property"
            {
                found.set_severity(Severity::Warning);
            }
        }
    }
    checker.findings
}

fn is_empty(node: Node<'_>) -> bool {
    node.text().map_or(node.items().len() + node.entries().len() == 0, str::is_empty)
}

/// A list or a map and the type of its entries, from a name such as `list<string>`.
pub(super) fn split_collection(name: &str) -> (&str, Option<&str>) {
    match name.strip_suffix('>').and_then(|name| name.split_once('<')) {
        Some((base @ ("list" | "map"), entry)) => (base, Some(entry)),
        _ => (name, None),
    }
}

impl<'a> Checker<'a> {
    pub fn new(calls: Calls<'a>, patterns: Patterns) -> Self {
        let Calls { version, definitions, .. } = calls;
        Self { definitions, findings: Vec::new(), calls, version, patterns, visited: HashSet::new(), is_preset: false }
    }

    fn is_call(&self, node: Node<'_>) -> bool {
        match self.version {
            Version::Two => {
                called_function(node, true).is_some()
                    || node.text().is_some_and(|text| {
                        let name = text.strip_prefix('$').unwrap_or_default();
                        matches!(name, "node_index" | "relationship_index" | "value")
                    })
            }
            // Orchestrators add functions of their own, such as `get_secret`.
            _ => {
                called_function(node, false).is_some()
                    || lone_key(node).is_some_and(|(_, name)| name.starts_with("get_") || name == "eval")
            }
        }
    }

    /// The value as JSON, unless a part of it is computed.
    fn constant(&self, node: Node<'_>) -> Option<Json> {
        Some(match node.shape() {
            _ if self.is_call(node) => return None,
            Shape::Null => Json::Null,
            Shape::Bool(flag) => flag.into(),
            Shape::Int(int) => int.into(),
            Shape::Float(float) => float.into(),
            Shape::Text(text) => text.into(),
            Shape::List => node.items().map(|item| self.constant(item)).collect::<Option<_>>()?,
            Shape::Map => {
                let entry = |(key, value): (Node<'_>, _)| Some((key.spelling()?.to_owned(), self.constant(value)?));
                Json::Object(node.entries().map(entry).collect::<Option<_>>()?)
            }
        })
    }

    /// Checks the value under `key`. An omitted one has no place of its own.
    pub fn assigned(&mut self, key: Node<'_>, node: Node<'_>, keys: &Keys) {
        if !node.is_null() {
            return self.value(node, Schema::of(keys));
        }
        let base = keys.text("type").and_then(|name| self.definitions.data_type(name)).map(|(_, base)| base);
        if base.is_some_and(|base| !matches!(base, "nil" | "null"))
            && (self.version == Version::Two || keys.must_be_given())
        {
            let (name, expected) = (key.spelling().unwrap_or_default(), keys.text("type").unwrap_or_default());
            let fault = self.version.fault("wrong-value-type", format!("`{name}` is null, which is no `{expected}`"));
            self.findings.push(fault.at(key.span()).help("give it a value, or leave the key out"));
        }
    }

    pub fn value(&mut self, node: Node<'_>, schema: Schema<'_>) {
        let Some(name) = schema.name else { return };
        let (name, entry) = split_collection(name);
        let Some((settings, base)) = self.definitions.data_type(name) else { return };
        if self.computed(node, name, base) || node.is_null() && self.version != Version::Two {
            return;
        }
        let order = Order::of(base, settings);
        let outcome = match (&order, base) {
            (Order::Units(units), _) => self.scalar(node, name, settings, units),
            (_, "list" | "map") => self.collection(node, base, entry, schema, settings),
            (_, "") if name == dcc::TEXT => dcc::keeps_spelling(node),
            (_, "") => self.record(node, name),
            _ => self.primitive(node, base),
        };
        if let Err(finding) = outcome {
            let is_meaningless = finding.is_error();
            self.findings.push(finding.at(node.span()));
            if is_meaningless {
                return;
            }
        }
        self.restrictions(node, base, &order, [(settings, ""), (schema.keys, schema.prefix)], || None);
    }

    /// Whether the node is or is meant as a call, and so no value of the type `name`. Reports what is wrong with it.
    fn computed(&mut self, node: Node<'_>, name: &str, base: &str) -> bool {
        let is_two = self.version == Version::Two;
        let properties = self.definitions.members(name, "property");
        if let Some(function) = called_function(node, is_two) {
            if let Some((given, _)) =
                self.calls.kind(node).zip(Kind::of(base)).filter(|(given, wanted)| given != wanted)
            {
                let message = format!("expected a value of the type `{name}`, but `{function}` gives {}", given.noun());
                let fault = self.version.fault("wrong-value-type", message).at(node.span());
                self.findings.push(fault.help("change the call, or the type in its definition"));
            }
            return true;
        }
        // Unfurl's `eval` may have options beside it.
        let eval = || node.entries().find(|(key, _)| key.text() == Some("eval")).map(|(key, _)| (key, "eval"));
        let Some((key, word)) = lone_key(node).or_else(eval) else { return self.is_call(node) };
        if base == "map" || base.is_empty() && properties.is_none() {
            return self.is_call(node);
        }
        if properties.is_some_and(|properties| properties.contains_key(word)) {
            return false;
        }
        let finding = match is_two {
            true if called_function(node, false).is_some() => {
                mismatch(node, name).at(node.span()).help(format!("TOSCA 2.0 calls this function as `${word}`"))
            }
            // In a list or a record, a stray key is more likely a slip in the data.
            false if self.is_call(node) || !matches!(base, "" | "list") => unknown_function(key),
            _ => return false,
        };
        self.findings.push(finding);
        true
    }

    /// Applies the constraints and validation clauses of `sources`, to the node or to what `part` takes from it.
    fn restrictions(
        &mut self,
        node: Node<'_>,
        base: &str,
        order: &Order<'_>,
        sources: [(&Keys, &str); 2],
        part: impl Fn() -> Option<Json>,
    ) {
        let under = |key: &str| -> Vec<&Json> {
            sources.iter().flat_map(|&(keys, prefix)| keys.all(&[prefix, key].concat())).collect()
        };
        let (constraints, clauses) = (under("constraints"), under("validation"));
        if constraints.is_empty() && clauses.is_empty() {
            return;
        }
        let as_written = || node.text().filter(|_| matches!(base, "string" | "version")).map(Json::from);
        let Some(value) = part().or_else(as_written).or_else(|| self.constant(node)) else { return };
        let subject = Subject { value: &value, order, patterns: &self.patterns };
        let listed =
            constraints.into_iter().flat_map(|list| list.as_array().map_or(std::slice::from_ref(list), Vec::as_slice));
        let unmet = listed
            .filter_map(Json::as_object)
            .flatten()
            .filter(|(operator, argument)| subject.meets(operator, argument) == Some(false));
        let failed = clauses.into_iter().filter(|clause| subject.evaluate(clause) == Some(Json::Bool(false)));
        let unmet = unmet.map(|(operator, argument)| format!("{operator}: {}", spelt(argument)));
        for clause in unmet.chain(failed.map(Json::to_string)) {
            let message = format!("`{}` does not meet `{}`", shortened(&spelt(&value)), shortened(&clause));
            let error = Diagnostic::error("constraint-violated", message).at(node.span());
            self.findings.push(error.help("change the value, or the restriction in its definition"));
        }
    }

    pub fn primitive(&self, node: Node<'_>, base: &str) -> Result<(), Diagnostic> {
        let text = node.text().unwrap_or_default();
        let is_two = self.version == Version::Two;
        let wrong = |help: &str| Err(mismatch(node, base).help(help));
        // The meaning is plain, and the earlier versions' tools take it.
        let bent = |help: &str| {
            let mut finding = mismatch(node, base).help(help);
            finding.set_severity(if is_two { Severity::Error } else { Severity::Warning });
            Err(finding)
        };
        let invalid = |code, what: &str, help: &str| {
            Err(Diagnostic::error(code, format!("expected {what}, found {}", described(node))).help(help))
        };
        match base {
            "string" if is_string(node) => Ok(()),
            "string" if node.text().is_some() && self.is_preset => bent("put it in quotes"),
            "string" if node.text().is_some() => wrong("put it in quotes"),
            "integer" if integer(text).is_some() && node.is_plain() => Ok(()),
            "float" if plain_number(node).is_some() => Ok(()),
            "integer" if integer(text).is_some() => bent("remove the quotes"),
            "float" if number(text).is_some() => bent("remove the quotes"),
            "boolean" if matches!(node.shape(), Shape::Bool(_)) && (!is_two || text == text.to_lowercase()) => Ok(()),
            "boolean" if matches!(&*text.to_lowercase(), "true" | "false" | "yes" | "no" | "on" | "off") => {
                bent("write `true` or `false`")
            }
            "nil" | "null" if node.is_null() => Ok(()),
            "bytes" if is_string(node) && is_base64(text) => Ok(()),
            "bytes" => wrong("write the bytes in base64"),
            "timestamp" if timestamp(text).is_some() && !(is_two && text.contains(' ')) => Ok(()),
            "timestamp" => invalid("invalid-timestamp", "a timestamp", "write it as in `2025-04-12T23:20:50Z`"),
            "version" if is_two && plain_number(node).is_some() => {
                invalid("invalid-version", "a version", "write a major and a minor part in quotes, as in `\"1.0\"`")
            }
            "version" if is_version(text) || !is_two && text.parse::<u64>().is_ok() => Ok(()),
            "version" => invalid("invalid-version", "a version", "write `major.minor[.fix[.qualifier[-build]]]`"),
            "range" if is_range(node) => Ok(()),
            "range" if node.items().len() == 2 && node.items().all(|end| end.text().and_then(integer).is_some()) => {
                Err(Diagnostic::error("invalid-range", "the lower bound lies above the upper one")
                    .help("write `[low, high]`"))
            }
            "range" => invalid("invalid-range", "a range", "write `[low, high]` with integers, or `[low, UNBOUNDED]`"),
            _ if amount_of(base, text).is_some() => Ok(()),
            _ if let Some(example) = example_of(base) => invalid("invalid-unit", example, "write a number and a unit"),
            _ => wrong("change the value, or the type in its definition"),
        }
    }

    fn scalar(&mut self, node: Node<'_>, name: &str, settings: &Keys, units: &Units) -> Result<(), Diagnostic> {
        if settings.all("units").is_empty() {
            return Ok(());
        }
        let Some((digits, _)) = node.text().and_then(|text| units.split(text)) else {
            let message = format!("expected a number with a unit of `{name}`, found {}", described(node));
            return Err(Diagnostic::error("invalid-unit", message).help(format!("the units are {}", units.listed())));
        };
        let number_type = settings.text("data_type").and_then(|name| self.definitions.data_type(name));
        let Some((keys, base)) = number_type else { return Ok(()) };
        if base == "integer" && integer(digits).is_none() {
            let error =
                Diagnostic::error("wrong-value-type", format!("`{name}` counts in integers, and `{digits}` is none"));
            return Err(error.help("use a smaller unit"));
        }
        let sources = [(keys, ""), (Keys::NONE, "")];
        self.restrictions(node, base, &Order::Primitive(base), sources, || Some(digits.into()));
        Ok(())
    }

    fn collection(
        &mut self,
        node: Node<'_>,
        base: &str,
        entry: Option<&str>,
        schema: Schema<'_>,
        settings: &Keys,
    ) -> Result<(), Diagnostic> {
        if if base == "list" { !node.is_list() } else { !node.is_map() } {
            let form =
                if base == "list" { "write `[a, b]`, or one `- item` a line" } else { "write `key: value` lines" };
            return Err(mismatch(node, base).help(form));
        }
        // The definition and the data type may each have a schema, and the entries must meet both.
        let is_new = self.visited.insert((node.span(), schema.name.unwrap_or_default().to_owned()));
        let sources = [(schema.keys, schema.prefix, entry), (settings, "", None)];
        for (keys, prefix, entry) in sources.into_iter().take(1 + usize::from(is_new)) {
            let [entries, names] = ["entry_", "key_"].map(|part| format!("{prefix}{part}"));
            let name = entry.or_else(|| keys.text(&format!("{entries}schema")));
            for member in node.items().chain(node.entries().map(|(_, value)| value)) {
                self.value(member, Schema { name, keys, prefix: &entries });
            }
            let name = keys.text(&format!("{names}schema"));
            node.entries().for_each(|(key, _)| self.value(key, Schema { name, keys, prefix: &names }));
        }
        Ok(())
    }

    /// Checks a value of a data type that has properties. One without any, such as the root, takes anything.
    fn record(&mut self, node: Node<'_>, name: &str) -> Result<(), Diagnostic> {
        let Some(properties) = self.definitions.members(name, "property") else { return Ok(()) };
        if !node.is_map() {
            return Err(mismatch(node, name).help("write its properties as `name: value` lines"));
        }
        let mut given = HashSet::new();
        for (key, value) in node.entries() {
            let property = key.spelling().unwrap_or_default();
            given.insert(property);
            match properties.get(property) {
                Some(keys) => self.assigned(key, value, keys),
                None => {
                    let error = Diagnostic::error(
                        "unknown-property",
                        format!("the type `{name}` has no property `{property}`"),
                    );
                    let error = error.at(key.span()).help("mend the name, or define the property in the type");
                    self.findings.push(error.suggest(property, properties.keys().map(String::as_str)));
                }
            }
        }
        for (property, _) in
            properties.iter().filter(|(name, keys)| keys.must_be_given() && !given.contains(name.as_str()))
        {
            let message = format!("this `{name}` lacks the required property `{property}`");
            // Versions and orchestrators differ in what the normative data types require.
            let finding = if name.starts_with("tosca.datatypes.") { Diagnostic::warning } else { Diagnostic::error };
            let help = "add it, or give its definition a `default` or `required: false`";
            self.findings.push(finding("missing-property", message).at(node.span()).help(help));
        }
        Ok(())
    }
}

fn mismatch(node: Node<'_>, expected: &str) -> Diagnostic {
    Diagnostic::error(
        "wrong-value-type",
        format!("expected a value of the type `{expected}`, found {}", described(node)),
    )
}
