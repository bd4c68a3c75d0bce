//! Reads the shapes that recur throughout TOSCA's XML, and says so when an element has another.

use super::{Lowering, TOSCA, values};
use crate::diagnostic::Diagnostic;
use crate::document::{Element, Word};
use crate::source::Span;
use crate::tosca::facets::Facets;
use crate::tosca::unit::Cell;

/// The name of one of TOSCA's own elements, and "" for an extension.
pub(super) fn tosca_name(element: Element<'_>) -> &str {
    if element.namespace() == TOSCA { element.name() } else { "" }
}

/// Whether an attribute says yes. TOSCA spells that `yes`, and XML Schema `true`.
pub(super) fn is_yes(word: &str) -> bool {
    word.eq_ignore_ascii_case("yes") || word.eq_ignore_ascii_case("true")
}

impl<'d> Lowering<'d> {
    pub(super) fn required(&mut self, element: Element<'d>, name: &str) -> Option<Word<'d>> {
        let value = element.attribute(name);
        if value.is_none() {
            let message = format!("this `{}` has no `{name}`", element.name());
            self.error("missing-key", message, element.span(), &format!("add `{name}=\"...\"`"));
        }
        value
    }

    /// The children called `name` of an element that should hold no others.
    pub(super) fn listed(&mut self, list: Element<'d>, name: &str) -> Vec<Element<'d>> {
        let is_stray = |child: &Element<'_>| !["", "documentation", name].contains(&tosca_name(*child));
        list.children().filter(is_stray).for_each(|stray| self.unknown_child(stray, list));
        list.children().filter(|&child| tosca_name(child) == name).collect()
    }

    /// The same, each with its `name`, which no two may share.
    pub(super) fn named(&mut self, list: Element<'d>, name: &str) -> Vec<(Element<'d>, Word<'d>)> {
        let mut seen = hashbrown::HashMap::new();
        let mut named = Vec::new();
        for child in self.listed(list, name) {
            let Some(word) = self.required(child, "name") else { continue };
            match seen.insert(word.text, word.span) {
                Some(first) => self.duplicate(list.name(), word, first),
                None => named.push((child, word)),
            }
        }
        named
    }

    pub(super) fn duplicate(&mut self, owner: &str, second: Word<'_>, first: Span) {
        let error = Diagnostic::error("duplicate-name", format!("`{owner}` has `{}` twice", second.text));
        let error = error.at(second.span).label(first, "first written here");
        self.unit.diagnostics.push(error.help("remove or rename one of them"));
    }

    /// Adds a row of `subject` and `words`.
    pub(super) fn row(&mut self, predicate: &'static str, subject: &[Cell], words: &[&str], span: Span) {
        let words: Vec<_> = words.iter().map(|word| self.unit.text(word)).collect();
        self.unit.add_joined(predicate, subject, &words, span);
    }

    pub(super) fn put(&mut self, facets: Facets, key: &str, value: Cell, span: Span) {
        let key = self.unit.text(key);
        self.unit.add_joined(facets.predicate, facets.subject(), &[key, value], span);
    }

    pub(super) fn put_text(&mut self, facets: Facets, key: &str, text: &str, span: Span) {
        let text = self.unit.text(text);
        self.put(facets, key, text, span);
    }

    pub(super) fn defined_at(&mut self, subject: Cell, element: Element<'d>) {
        let (line, column) = element.position();
        let row = [subject, Cell::File, Cell::Int(line.into()), Cell::Int(column.into())];
        self.unit.add("defined_at", &row, element.span());
    }

    /// Records every attribute but those that are `read` elsewhere.
    pub(super) fn other_attributes(&mut self, facets: Facets, element: Element<'d>, read: &[&str]) {
        for (name, is_plain, value) in element.attributes() {
            if !is_plain || !read.contains(&name) {
                self.put_text(facets, name, value.text, value.span);
            }
        }
    }

    pub(super) fn tags(&mut self, facets: Facets, tags: Element<'d>) {
        for tag in self.listed(tags, "Tag") {
            let Some(name) = self.required(tag, "name") else { continue };
            self.put_text(facets, name.text, tag.attribute("value").map_or("", |value| value.text), name.span);
        }
    }

    /// Records an element under its name, with all that it holds.
    pub(super) fn whole(&mut self, facets: Facets, element: Element<'d>) {
        let value = self.value(&values::content(element), element.span());
        self.put(facets, element.name(), value, element.span());
    }

    /// Records a child that any element may have, and warns of one that claims to be TOSCA's and is not.
    pub(super) fn other_child(&mut self, facets: Facets, child: Element<'d>, parent: Element<'d>) {
        match tosca_name(child) {
            "documentation" => self.put_text(facets, "description", &child.text(), child.span()),
            "" => self.whole(facets, child),
            _ => {
                self.whole(facets, child);
                self.unknown_child(child, parent);
            }
        }
    }

    fn unknown_child(&mut self, child: Element<'d>, parent: Element<'d>) {
        let message = format!("`{}` is not an element of `{}`", child.name(), parent.name());
        let warning = Diagnostic::warning("unknown-key", message).at(child.span());
        self.unit.diagnostics.push(warning.help("check its spelling, or give it a namespace of its own"));
    }

    /// Records the two attributes that bound how often something occurs. Where only one is written, the other is 1.
    pub(super) fn bounds(&mut self, facets: Facets, element: Element<'d>, names: [&str; 2]) {
        if names.iter().all(|name| element.attribute(name).is_none()) {
            return;
        }
        let mut keys = ["min_occurrences", "max_occurrences"];
        let written = |name| element.attribute(name).and_then(|word| Some((word.text.parse::<u32>().ok()?, word.span)));
        if let [Some((low, span)), Some((high, _))] = names.map(written)
            && low > high
        {
            let message = format!("`{}` is {low}, which is above the `{}` of {high}", names[0], names[1]);
            self.error("invalid-range", message, span, "swap the bounds, or raise the upper one");
            // No count could meet the bounds as written, and each would be reported too.
            keys.reverse();
        }
        for (name, key) in names.into_iter().zip(keys) {
            let bound = element.attribute(name).unwrap_or(Word { text: "1", span: element.span() });
            match bound.text.parse::<u32>() {
                Ok(count) => self.put(facets, key, Cell::Int(count.into()), bound.span),
                Err(_) if name == names[1] && bound.text.eq_ignore_ascii_case("unbounded") => {
                    self.put_text(facets, key, "unbounded", bound.span);
                }
                Err(_) => {
                    let help = "write a whole number, or `unbounded` for an upper bound";
                    self.error("wrong-shape", format!("`{}` is not a bound", bound.text), bound.span, help);
                }
            }
        }
    }
}
