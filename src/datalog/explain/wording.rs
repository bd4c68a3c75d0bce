//! Words conditions as their author wrote them, with values in place of variables.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::Fact;
use crate::datalog::eval::Binding;
use crate::datalog::graph::{Graph, NodeId};
use crate::datalog::interner::{Id, Interner};
use crate::datalog::rule::{Literal, Origin, Term, Var};
use crate::source::{Sources, Span};

/// A quoted text, or else a stretch of white space and comments.
static LAYOUT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"("(?:[^"\\]|\\.)*")|(?:\s|(?://|%)[^\r\n]*|/\*(?s:.*?)\*/)+"#).expect("it is valid")
});

#[derive(Clone, Copy)]
pub(crate) struct Wording<'a> {
    pub graph: &'a Graph,
    pub sources: &'a Sources,
}

impl Wording<'_> {
    pub(super) fn fact(self, node: NodeId, row: &[Id], values: &Interner) -> Fact {
        let node = self.graph.node(node);
        Fact {
            predicate: node.predicate.name.clone(),
            values: node.whole_row(row).map(|id| values.value(id)).collect(),
        }
    }

    /// The name of a variable, or the expression that it stands for.
    pub(super) fn variable(self, origin: &Origin, var: Var, binding: &Binding, values: &Interner) -> String {
        let span = origin.spelling.first_uses[var.0].expect("only the tag is never written");
        let mut others = binding.clone();
        others[var.0] = None;
        self.text(origin, span, &others, values)
    }

    /// One line. An aggregate or a computed argument is followed by its value, where that is known.
    pub(super) fn condition(
        self,
        origin: &Origin,
        literal: &Literal<NodeId>,
        binding: &Binding,
        values: &Interner,
    ) -> String {
        let span = literal.place().0;
        let result = match literal {
            Literal::Aggregate { head, .. } => Some(head.result),
            Literal::Compare(comparison) => comparison.left.term().and_then(Term::var),
            _ => None,
        };
        let text = self.text(origin, span, binding, values);
        match result.filter(|var| origin.spelling.first_uses[var.0] == Some(span)).and_then(|var| binding[var.0]) {
            Some(id) => format!("{text} = {}", values.value(id).literal()),
            None => text,
        }
    }

    /// On one line, without its comments.
    pub fn written(self, span: Span) -> String {
        one_line(&self.sources.get(span.file()).text()[span.range()])
    }

    fn text(self, origin: &Origin, span: Span, binding: &Binding, values: &Interner) -> String {
        let (source, whole) = (self.sources.get(span.file()).text(), span.range());
        let bound = origin.spelling.mentions.iter().filter_map(|&(at, var)| Some((at, binding[var.0]?)));
        let mentions = bound.chain(origin.spelling.parameters.iter().copied());
        let mut mentions: Vec<_> = mentions.filter(|(at, _)| whole.contains(&at.range().start)).collect();
        mentions.sort_unstable();
        let (mut text, mut done) = (String::new(), whole.start);
        for (at, id) in mentions {
            text += &format!("{}{}", &source[done..at.range().start], values.value(id).literal());
            done = at.range().end;
        }
        one_line(&(text + &source[done..whole.end]))
    }
}

fn one_line(text: &str) -> String {
    let keep = |found: &Captures<'_>| found.get(1).map_or(" ", |quoted| quoted.as_str()).to_owned();
    LAYOUT.replace_all(text, keep).trim().to_owned()
}
