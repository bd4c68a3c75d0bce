//! Holds a document against the tables of `forms`, and checks the arguments of the calls in it.

use super::Version;
use super::calls::Calls;
use super::forms::{DEFINITION, FILE, Form, IMPORT, Record, STATES, Since};
use super::literals::{described, integer, is_string, is_version, pattern_fault};
use crate::diagnostic::{Diagnostic, Severity};
use crate::document::{Node, Shape};
use crate::tosca::simple::FILTER_OPERATORS;

pub(super) const CHECK_SPELLING: &str = "check its spelling and indentation";

struct Grammar<'a> {
    calls: Calls<'a>,
    version: Version,
    findings: Vec<Diagnostic>,
}

pub(super) fn check(root: Node<'_>, text: &str, calls: Calls<'_>) -> Vec<Diagnostic> {
    let version = calls.version;
    let mut grammar = Grammar { calls, version, findings: Vec::new() };
    grammar.record(root, root, &FILE);
    grammar.header(root);
    grammar.outputs(root);
    grammar.anchors(root, text);
    for import in root.get("imports").into_iter().flat_map(Node::items) {
        // 1.0 and 1.1 give each import a name.
        let named = import.entries().map(|(_, body)| body).find(|_| import.entries().len() == 1);
        let import = named.filter(|body| body.is_map() || version != Version::Two).unwrap_or(import);
        if import.is_map() {
            grammar.record(import, import, &IMPORT);
        }
    }
    if version == Version::Extended {
        grammar.findings.iter_mut().for_each(|found| found.set_severity(Severity::Warning));
    }
    grammar.findings
}

/// Whether the node is `[low, high]`, with whole numbers in order, or with no upper bound.
pub(super) fn is_range(node: Node<'_>) -> bool {
    let [low, high] = node.items().map(|end| end.text().unwrap_or_default()).collect::<Vec<_>>()[..] else {
        return false;
    };
    let high = if high.eq_ignore_ascii_case("unbounded") { Some(i128::MAX) } else { integer(high) };
    integer(low).zip(high).is_some_and(|(low, high)| low <= high)
}

impl Grammar<'_> {
    fn is_two(&self) -> bool {
        self.version == Version::Two
    }

    fn add(&mut self, finding: Diagnostic, place: Node<'_>, help: impl Into<String>) {
        self.findings.push(finding.at(place.span()).help(help));
    }

    fn wrong(&mut self, node: Node<'_>, expected: &str, help: &str) {
        let message = format!("expected {expected}, found {}", described(node));
        self.add(Diagnostic::error("wrong-shape", message), node, help);
    }

    /// A shape that has a plain meaning, though the specification asks for another.
    fn bent(&mut self, key: Node<'_>, node: Node<'_>, expected: &str, help: &str) {
        // An item of a list stands for its own key.
        let name = key.spelling().filter(|_| key.span() != node.span());
        let under = name.map(|name| format!(" under `{name}`")).unwrap_or_default();
        let message = format!("expected {expected}{under}, found {}", described(node));
        self.add(self.version.fault("wrong-shape", message), node, help);
    }

    /// What is asked of the first keys of a file.
    fn header(&mut self, root: Node<'_>) {
        let version = root.entries().enumerate().find(|(_, (key, _))| key.text() == Some("tosca_definitions_version"));
        if let Some((1.., (key, name))) = version {
            // Tools that sort their keys commonly break this. The test suites of 1.0 and 2.0 insist on it.
            let is_tested = self.is_two() || name.text() == Some("tosca_simple_yaml_1_0");
            let finding = if is_tested { Diagnostic::error } else { Diagnostic::warning };
            self.add(
                finding("misplaced-version", "`tosca_definitions_version` must be the first key"),
                key,
                "move it to the top of the file",
            );
        }
        if let (Some(profile), Some(service)) = (root.get("profile"), root.get("service_template")) {
            // A profile may ship the services that implement its abstract types.
            let finding =
                if service.get("substitution_mappings").is_some() { Diagnostic::warning } else { Diagnostic::error };
            let finding = finding("profile-with-service", "a profile cannot have a `service_template`");
            self.add(finding, profile, "move the service to a file that imports the profile");
        }
        for (key, value) in root.get("metadata").into_iter().flat_map(Node::entries) {
            match (key.text().unwrap_or_default(), self.is_two()) {
                ("template_name", true) if !value.is_map() && !value.is_list() && !is_string(value) => {
                    let error =
                        Diagnostic::error("wrong-shape", format!("expected a name, found {}", described(value)));
                    self.add(error, key, "write a name, in quotes if it looks like a number");
                }
                ("template_name" | "template_author", false) if value.is_map() || value.is_list() => {
                    self.wrong(value, "a text", "write a single line");
                }
                ("template_version", false) if !value.is_null() => self.version_number(value),
                _ => {}
            }
        }
    }

    /// The entries of `dsl_definitions` exist only for their anchors.
    fn anchors(&mut self, root: Node<'_>, text: &str) {
        let found = root.entries().find(|(key, value)| key.text() == Some("dsl_definitions") && !value.is_null());
        let Some((key, section)) = found else { return };
        if !section.is_map() {
            return self.bent(key, section, "a map of anchored values", "write `name: &anchor value` lines");
        }
        for (key, value) in section.entries().filter(|(_, value)| value.spelling().is_some()) {
            if !text.get(key.span().range().end..value.span().range().end).is_none_or(|rest| rest.contains('&')) {
                let fault =
                    self.version.fault("missing-anchor", "this definition has no anchor, so nothing can use it");
                self.add(fault, key, "write `name: &anchor value`");
            }
        }
    }

    /// Checks the map `node`, which stands under the key `name`.
    fn record(&mut self, name: Node<'_>, node: Node<'_>, record: &Record) {
        let known = || record.keys.iter().copied().flatten();
        let is_two = self.is_two();
        for (key, value) in node.entries() {
            let word = key.spelling().unwrap_or_default();
            match (known().find(|(name, ..)| *name == word), record.others) {
                (Some((_, since, form)), _) if *since != Since::OldOnly || !is_two => {
                    if *since == if is_two { Since::Old } else { Since::New } {
                        let version = if is_two { "the Simple Profile" } else { "TOSCA 2.0" };
                        let message = format!("`{word}` is a key of {} only in {version}", record.what);
                        let help = "use the form of the version that this file declares";
                        self.add(Diagnostic::warning("other-version-key", message), key, help);
                    }
                    if value.is_null() {
                        self.empty(key, form, record);
                    } else {
                        self.form(key, value, form);
                    }
                }
                (_, Some(form)) if !is_two => self.form(key, value, form),
                _ => {
                    let message = format!("`{word}` is not a key of {}", record.what);
                    // A stray key among the sections hides all that it holds. Deeper down, tools add their own.
                    let is_section = matches!(record.what, "a TOSCA file" | "a topology" | "a node template");
                    let finding = match is_section && (value.is_map() || value.is_list()) {
                        true => Diagnostic::error("unknown-key", message),
                        false => self.version.fault("unknown-key", message),
                    };
                    let finding = finding.at(key.span()).help(CHECK_SPELLING);
                    self.findings
                        .push(finding.suggest(word, known().map(|&(name, ..)| name).filter(|&name| name != word)));
                }
            }
        }
        for &(key, _) in
            record.required.iter().filter(|&&(_, since)| since == Since::All || (since == Since::New) == is_two)
        {
            if node.entries().all(|(written, _)| written.text() != Some(key)) {
                let message = format!("{} must have `{key}`", record.what);
                // A refinement inherits what an artifact needs.
                let finding = if record.what == "an artifact" { Diagnostic::warning } else { Diagnostic::error };
                self.add(finding("missing-key", message), name, format!("add `{key}: ...`"));
            }
        }
    }

    /// TOSCA 2.0 has no empty sections.
    fn empty(&mut self, key: Node<'_>, form: &Form, owner: &Record) {
        if self.is_two() && matches!(form, Form::Map(_) | Form::Sequence(_) | Form::List(_) | Form::Keys(_)) {
            let is_section = matches!(owner.what, "a TOSCA file" | "a topology");
            let finding = if is_section { Diagnostic::error } else { Diagnostic::warning };
            let message = format!("`{}` is empty", key.spelling().unwrap_or_default());
            self.add(finding("empty-section", message), key, "fill it, or leave the key out");
        }
    }

    fn form(&mut self, key: Node<'_>, node: Node<'_>, form: &Form) {
        let is_scalar = node.spelling().is_some();
        match form {
            _ if node.is_null() => {}
            Form::Any => {}
            Form::Value | Form::Clause => self.calls(node),
            Form::Text | Form::Name if !is_scalar => self.wrong(node, "a single value", "write a text here"),
            Form::Text if !is_string(node) => self.bent(key, node, "a text", "put it in quotes"),
            Form::Text | Form::Name => {}
            Form::Names if node.is_map() => self.wrong(node, "a list of names", "write `[a, b]`"),
            Form::Names if is_scalar => self.bent(key, node, "a list of names", "put it in brackets"),
            Form::Names => node.items().for_each(|item| self.form(key, item, &Form::Name)),
            Form::Directives(words) => {
                self.form(key, node, &Form::Names);
                self.keywords(node, "unknown-directive", words);
            }
            Form::State => {
                self.form(key, node, &Form::Name);
                // TOSCA 2.0 leaves the states to profiles.
                if !self.is_two() {
                    self.keywords(node, "unknown-state", &STATES);
                }
            }
            Form::Bool if matches!(node.shape(), Shape::Bool(_)) => {}
            Form::Bool => self.bent(key, node, "`true` or `false`", "write one of the two, without quotes"),
            Form::Count if node.is_map() || node.text().is_some_and(|text| text.starts_with('$')) => self.calls(node),
            Form::Count if node.text().and_then(integer).is_some_and(|count| count >= 0) => {}
            Form::Count => self.wrong(node, "a whole number", "write 0 or more, or call a function"),
            // The loader reports bounds that it cannot read.
            Form::Range if node.items().len() != 2 || is_range(node) => {}
            Form::Range if node.items().any(|end| end.text().and_then(integer).is_none()) => {}
            Form::Range => {
                let error = Diagnostic::error("invalid-range", "the lower bound lies above the upper one");
                self.add(error, node, "write `[low, high]`");
            }
            Form::VersionNumber => self.version_number(node),
            Form::OneOf(words) if node.text().is_some_and(|text| words.contains(&&*text.to_lowercase())) => {}
            Form::OneOf(words) => {
                self.bent(key, node, &format!("one of `{}`", words.join("`, `")), "write one of those")
            }
            Form::Metadata if !node.is_map() => self.bent(key, node, "a map", "write `name: value` lines"),
            Form::Metadata => {}
            Form::Constraints => self.constraints(key, node),
            Form::Map(inner) | Form::Sequence(inner) | Form::Entries(inner) => self.named(key, node, form, inner),
            Form::List(inner) if node.is_list() => node.items().for_each(|item| self.form(item, item, inner)),
            Form::List(_) => self.bent(key, node, "a list", "start each item with `- `"),
            Form::Short(_) if !node.is_map() => {}
            Form::Refinement(record) if !is_definition(node, record) => self.calls(node),
            Form::Keys(record) | Form::Short(record) | Form::Refinement(record) if node.is_map() => {
                self.record(key, node, record);
            }
            Form::Keys(record) | Form::Short(record) | Form::Refinement(record) => {
                self.bent(
                    key,
                    node,
                    &format!("the keys of {}", record.what),
                    "write `key: value` lines under the name",
                );
            }
        }
    }

    fn named(&mut self, key: Node<'_>, node: Node<'_>, form: &Form, inner: &Form) {
        match form {
            Form::Map(_) if !node.is_map() => self.bent(key, node, "a map", "write `name: ...` lines, without `- `"),
            Form::Sequence(_) if !node.is_list() => self.bent(key, node, "a list", "start each entry with `- `"),
            _ => {}
        }
        let listed = node.items().filter(|item| item.entries().len() == 1).flat_map(Node::entries);
        for (name, value) in node.entries().chain(listed) {
            if name.spelling().is_some() && (!is_string(name) || name.text() == Some("")) {
                let fault = self.version.fault("invalid-name", format!("{} is no name", described(name)));
                self.add(fault, name, "write a text that is not empty, in quotes if it looks like a number");
            }
            self.form(name, value, inner);
        }
    }

    fn version_number(&mut self, node: Node<'_>) {
        let text = node.text().unwrap_or_default();
        if !is_version(text) {
            // Such as `1`, `v2.1` or `1.0.0-SNAPSHOT`.
            let mut parts = text.trim_start_matches('v').split(['.', '-']);
            let is_plain = parts.next().and_then(integer).is_some() && parts.all(|part| !part.is_empty());
            let finding = if is_plain { Diagnostic::warning } else { Diagnostic::error };
            let finding = finding("invalid-version", format!("expected a version, found {}", described(node)));
            self.add(finding, node, "write `major.minor[.fix[.qualifier[-build]]]`");
        }
    }

    fn constraints(&mut self, key: Node<'_>, node: Node<'_>) {
        if !node.is_list() {
            self.bent(key, node, "a list of constraints", "start each with `- `");
        }
        for item in node.items().filter(|item| !item.is_map()) {
            self.wrong(item, "a constraint", "write `operator: argument`");
        }
        for (key, argument) in node.entries().chain(node.items().flat_map(Node::entries)) {
            let operator = key.spelling().unwrap_or_default();
            let expected = match operator {
                "in_range" if argument.items().len() != 2 => "a lower and an upper bound",
                "valid_values" if !argument.is_list() => "a list of values",
                "length" | "min_length" | "max_length" if argument.text().and_then(integer).is_none() => {
                    "a whole number"
                }
                "pattern" if argument.text().is_none() => "a regular expression",
                "pattern" if let Some(fault) = argument.text().and_then(pattern_fault) => {
                    let error =
                        Diagnostic::error("invalid-constraint", format!("this is no regular expression: {fault}"));
                    self.add(error, argument, "mend it, or put `\\` before a sign that stands for itself");
                    continue;
                }
                _ if FILTER_OPERATORS.contains(&operator) || self.is_two() => continue,
                _ => {
                    let error = Diagnostic::error("invalid-constraint", format!("`{operator}` is no constraint"));
                    let error = error.at(key.span()).help(format!("use one of `{}`", FILTER_OPERATORS.join("`, `")));
                    self.findings.push(error.suggest(operator, FILTER_OPERATORS));
                    continue;
                }
            };
            let error = Diagnostic::error("invalid-constraint", format!("`{operator}` needs {expected}"));
            self.add(error, key, format!("write {expected} after it"));
        }
    }

    fn calls(&mut self, node: Node<'_>) {
        self.calls.check(node, &mut self.findings);
    }

    /// Orchestrators add directives and states of their own.
    fn keywords(&mut self, node: Node<'_>, code: &'static str, words: &[&str]) {
        for item in node.items().chain([node]) {
            let Some(word) = item.text().filter(|word| !words.contains(word)) else { continue };
            let warning = Diagnostic::warning(code, format!("the specification gives `{word}` no meaning here"));
            let help = format!("unless your orchestrator knows it, write one of `{}`", words.join("`, `"));
            self.findings.push(warning.at(item.span()).help(help).suggest(word, words.iter().copied()));
        }
    }

    /// Nothing but its own definition can give an output of a service a value.
    fn outputs(&mut self, root: Node<'_>) {
        let topology = root.get("topology_template").or_else(|| root.get("service_template"));
        for (name, output) in topology.and_then(|node| node.get("outputs")).into_iter().flat_map(Node::entries) {
            let has_value = ["value", "default", "mapping"].iter().any(|key| output.get(key).is_some());
            if output.is_null() || is_definition(output, &DEFINITION) && !has_value {
                self.add(Diagnostic::warning("missing-key", "an output must have `value`"), name, "add `value: ...`");
            }
        }
    }
}

/// Whether a map has a key of a definition, and so is no bare value.
fn is_definition(node: Node<'_>, record: &Record) -> bool {
    node.entries().any(|(key, _)| record.keys.iter().copied().flatten().any(|&(name, ..)| key.text() == Some(name)))
}
