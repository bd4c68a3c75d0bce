//! What small file formats are made of: maps with known keys, lists and names. Each fault is noted at its place.

use hashbrown::HashMap;

use super::Node;
use crate::diagnostic::{Diagnostic, listing};
use crate::source::Span;

/// A suggestion compares a name with every candidate, so only the first faults of a file get one.
const MAX_SUGGESTIONS: usize = 100;

/// What has been made of a file so far.
#[derive(Default)]
pub(crate) struct Reading<F> {
    pub facts: F,
    pub diagnostics: Vec<Diagnostic>,
}

/// A name, and where it is written.
#[derive(Clone, Copy)]
pub(crate) struct Name<'d> {
    pub text: &'d str,
    pub span: Span,
}

impl<F> Reading<F> {
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(|found| found.is_error())
    }

    pub fn wrong_shape(&mut self, node: Node<'_>, message: impl Into<String>, help: &str) {
        self.diagnostics.push(Diagnostic::error("wrong-shape", message).at(node.span()).help(help));
    }

    /// Notes that `name` is none of the `known` ones.
    pub fn unknown(&mut self, finding: Diagnostic, name: Name<'_>, known: &[impl AsRef<str>]) {
        let help =
            if known.is_empty() { "there is none at all".into() } else { format!("there are {}", listing(known)) };
        let candidates = if self.diagnostics.len() < MAX_SUGGESTIONS { known } else { &[] };
        self.diagnostics
            .push(finding.at(name.span).help(help).suggest(name.text, candidates.iter().map(AsRef::as_ref)));
    }

    /// The values of `keys` in the map that `node` should be. Any other key but `description` is an error, since a
    /// misspelt one would lift a condition. The `required` first keys must have values.
    pub fn fields<'d, const N: usize>(
        &mut self,
        node: Node<'d>,
        noun: &str,
        keys: [&str; N],
        required: usize,
    ) -> [Option<Node<'d>>; N] {
        if !node.is_map() {
            self.wrong_shape(node, format!("{noun} must be a map"), &format!("its keys are {}", listing(&keys)));
            return [None; N];
        }
        let before = self.diagnostics.len();
        for (key, _) in node.entries() {
            if let Some(key) =
                self.name(key, "a key").filter(|key| key.text != "description" && !keys.contains(&key.text))
            {
                self.unknown(Diagnostic::error("unknown-key", format!("{noun} has no key `{}`", key.text)), key, &keys);
            }
        }
        // A misspelt key explains a missing one.
        if self.diagnostics.len() == before {
            for key in keys[..required].iter().filter(|key| node.get(key).is_none()) {
                let error = Diagnostic::error("missing-key", format!("{noun} needs `{key}`")).at(node.span());
                self.diagnostics.push(error.help(format!("give each of {}", listing(&keys[..required]))));
            }
        }
        keys.map(|key| node.get(key))
    }

    /// The members of the list that `node` should be.
    pub fn list<'d>(&mut self, node: Node<'d>, noun: &str) -> impl Iterator<Item = Node<'d>> + use<'d, F> {
        if !node.is_list() {
            self.wrong_shape(node, format!("{noun} must be a list"), "write `[` and `]` around its members");
        }
        node.items()
    }

    /// Any scalar is a name as it is spelt, so the rule `1` is the rule `"1"`.
    pub fn name<'d>(&mut self, node: Node<'d>, noun: &str) -> Option<Name<'d>> {
        let text = node.text().filter(|text| !text.trim().is_empty());
        if text.is_none() {
            self.wrong_shape(node, format!("{noun} must be one name"), "write a word, or a text in quotes");
        }
        Some(Name { text: text?, span: node.span() })
    }

    /// Whether `name` is the first of its spelling among those `seen`, which it joins.
    pub fn is_first<'d>(&mut self, seen: &mut HashMap<&'d str, Span>, name: Name<'d>, noun: &str) -> bool {
        let Err(clash) = seen.try_insert(name.text, name.span) else { return true };
        let error = Diagnostic::error("duplicate-name", format!("there are two {noun} named `{}`", name.text));
        self.diagnostics.push(error.at(name.span).label(*clash.entry.get(), "the first").help("rename one of them"));
        false
    }
}
