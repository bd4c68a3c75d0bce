//! Checks the flat template before it is written, and traces each error back to where its cause was written.

use std::convert::Infallible;
use std::rc::Rc;

use hashbrown::HashMap;

use super::ask::Asker;
use super::topology::Topology;
use super::trees::name;
use super::{HEADER, Resolver, Stop};
use crate::catalog::spelling;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::document::{Document, Node};
use crate::tosca::without_value;

/// The keys that lead to what is written at `offset`.
fn keys_at(node: Node<'_>, offset: usize) -> Vec<&str> {
    let entries = node.entries().chain(node.items().flat_map(Node::entries));
    let Some((key, value)) = entries.take_while(|(key, _)| key.span().range().start <= offset).last() else {
        return Vec::new();
    };
    [key.spelling().unwrap_or_default()].into_iter().chain(keys_at(value, offset)).collect()
}

impl Resolver<'_> {
    /// Stops if an input was replaced by a value that it does not allow.
    pub(super) fn check_settled(&mut self) -> Result<(), Stop> {
        if self.settled.is_empty() {
            return Ok(());
        }
        let settled = Topology { inputs: self.settled.clone(), ..Topology::default() };
        let text = self.text(&settled);
        let errors = self.errors(&text)?;
        let traced = self.trace(&errors, &text, &settled)?;
        self.report.findings.extend(traced);
        self.go_on()
    }

    /// The flat template's text, if `check` has no error for it, nor for the values that inputs were given.
    pub(super) fn checked(&mut self) -> Result<String, Stop> {
        self.check_settled()?;
        let mut text = self.text(&self.topology);
        let mut errors = self.errors(&text)?;
        // Only an input can take a bare number and hand on text, and other tools take one for text anywhere.
        let is_bare =
            |found: &&Diagnostic| found.code() == "wrong-value-type" && found.hint() == Some("put it in quotes");
        let is_own = |found: &&Diagnostic| errors.location(found).is_some_and(|at| at.file == self.memory_name());
        let mut bare: Vec<_> =
            errors.iter().filter(is_bare).filter(is_own).filter_map(|found| Some(found.span()?.range())).collect();
        bare.sort_unstable_by_key(|range| range.start);
        bare.dedup();
        if !bare.is_empty() {
            let (mut quoted, mut next) = (String::new(), 0);
            for range in &bare {
                quoted.extend([&text[next..range.start], "'", &text[range.clone()], "'"]);
                next = range.end;
            }
            text = quoted + &text[next..];
            self.report.changes.push(format!("bare values that must be text are in quotes, {} in all", bare.len()));
            errors = self.errors(&text)?;
        }
        let traced = self.trace(&errors, &text, &self.topology)?;
        self.report.findings.extend(traced);
        self.go_on().map(|()| text)
    }

    fn text(&self, topology: &Topology) -> String {
        format!("{HEADER}{}", self.definitions.document(topology.tree(), false).to_yaml())
    }

    fn errors(&self, text: &str) -> Result<Diagnostics, Diagnostics> {
        Ok(self.job.loader.clone().text(&self.memory_name(), text).check()?.filtered(Diagnostic::is_error))
    }

    /// The errors of `text`, each at the place that its part came from. If one has no such place, all stay as they are.
    fn trace(&self, errors: &Diagnostics, text: &str, topology: &Topology) -> Result<Vec<Diagnostic>, Stop> {
        let document = Some(text).filter(|_| !errors.is_empty()).and_then(Document::glance);
        let traced = |found: &Diagnostic| {
            errors.location(found).filter(|at| at.file == self.memory_name())?;
            let keys = keys_at(document.as_ref()?.root(), found.span()?.range().start);
            let (origin, name, rest) = match keys[..] {
                [_, section, name, ref rest @ ..] if let Some(own) = topology.find(section, name) => {
                    (&own.origin, name, rest)
                }
                [section, name, ref rest @ ..] => (self.definitions.origin(section, name)?, name, rest),
                _ => return None,
            };
            let message = if self.given.is_empty() { found.message().into() } else { without_value(found.message()) };
            let error = Diagnostic::new(found.severity(), found.code().to_owned(), message);
            let error = error.label(origin.below(rest).span(), format!("as `{name}` in the flat template"));
            Some(found.hint().into_iter().fold(error, Diagnostic::help))
        };
        errors.iter().map(traced).collect::<Option<_>>().ok_or_else(|| Stop::Invalid(errors.clone()))
    }

    /// A substitute's `get_nodes_of_type` must not come to find nodes that were outside it.
    pub(super) fn check_searches(&mut self, asker: &mut Asker) -> Result<(), Stop> {
        let mut searches = Vec::new();
        for (_, template) in self.topology.templates_mut() {
            let Some(within) = template.lineage.last() else { continue };
            let Ok(()) = self.syntax.rewrite::<Infallible>(&mut template.body, &mut |function, arguments| {
                let sought = arguments.first().filter(|_| function == "get_nodes_of_type").map(name);
                searches.extend(sought.map(|own| (own.to_owned(), Rc::clone(within), template.origin.clone())));
                Ok(None)
            });
        }
        if searches.is_empty() {
            return Ok(());
        }
        let typed = asker.rows("draft_node(Node, _, _Type), derives(_Type, Ancestor)")?;
        let mut found: HashMap<String, Vec<&String>> = HashMap::new();
        for (sought, within, origin) in searches {
            let nodes = found.entry_ref(&sought).or_insert_with(|| {
                let suffix = format!(".{}", sought.trim_start_matches("tosca:"));
                let is_meant = |ancestor: &str| {
                    spelling(ancestor) == sought || ancestor.starts_with("tosca.") && ancestor.ends_with(&suffix)
                };
                typed.iter().filter(|[_, ancestor]| is_meant(ancestor)).map(|[node, _]| node).collect()
            });
            let is_outside =
                |node: &&&String| self.topology.nodes[**node].lineage.iter().all(|own| own.node != within.node);
            if let Some(node) = nodes.iter().find(is_outside) {
                let message = format!("this search for `{sought}` would now find `{node}`, outside `{}`", within.node);
                self.report.findings.push(origin.uncarried(message, "name the nodes that are meant"));
            }
        }
        self.go_on()
    }

    /// A call in a type serves all of its templates, so it cannot be rewritten for one.
    pub(super) fn check_types_reach(&mut self, asker: &mut Asker) -> Result<(), Stop> {
        for [node, requirement, writer, value, replaced] in
            asker.rows("lost_value(Node, Name, Writer, Value, Instance)")?
        {
            let writer = spelling(&writer);
            let message = format!(
                "the type `{writer}` reads `{value}` of `{replaced}`, which the node that replaces it does not have"
            );
            let origin = self.topology.nodes[&node].origin.below(&["requirements", &requirement]);
            self.report
                .findings
                .push(origin.uncarried(message, "write the call in the template, or give the inner node that value"));
        }
        for [node, writer, name] in asker.rows("lost_name(Node, Writer, Name)")? {
            let writer = spelling(&writer);
            let message = format!("the type `{writer}` reads `{name}`, a name that holds only within the substitute");
            self.report
                .findings
                .push(self.topology.nodes[&node].origin.uncarried(message, "write the call in the template"));
        }
        // An input that a type reads stays, with the given value as its default.
        for [name] in asker.rows("type_names(_, _, get_input, Name)")? {
            self.topology.inputs.extend(self.settled.shift_remove_entry(&name));
        }
        self.go_on()
    }
}
