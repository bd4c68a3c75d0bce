//! Cuts a text into statements, one call of the grammar each, and goes on after a syntax error.

use std::ops::Range;

use super::ast::Statement;
use super::error::syntax_error;
use super::grammar::{Fault, Mark, Rule, parse};
use super::tree::TreeBuilder;
use crate::datalog::interner::{Id, Interner};
use crate::diagnostic::Diagnostic;
use crate::source::FileId;

/// Reads the statements of one text in turn.
pub(crate) struct Parser<'a> {
    file: FileId,
    text: &'a str,
    offset: usize,
    /// The tree of the last statement.
    marks: Vec<Mark>,
}

impl<'a> Parser<'a> {
    pub fn new(file: FileId, text: &'a str) -> Self {
        Self { file, text, offset: 0, marks: Vec::new() }
    }

    /// Goes on from the byte `offset`.
    pub fn at(self, offset: usize) -> Self {
        Self { offset, ..self }
    }

    /// The byte from which it will go on.
    pub fn offset(&self) -> usize {
        self.offset
    }

    /// The next statement, or what is wrong with it.
    pub fn next(&mut self, values: &mut Interner) -> Option<Result<Statement, Diagnostic>> {
        let start = self.offset;
        self.marks.clear();
        match parse(Rule::statement, self.text, start, &mut self.marks).transpose()? {
            Ok(node) => {
                // A directive that ends in an optional part has consumed the comments after it, which may
                // document the next statement.
                let last = if node.rule() == Rule::input { node.parts().last() } else { None };
                self.offset = last.unwrap_or(node).range().end;
                Some(TreeBuilder::new(self.file, values).statement(node, &self.text[start..node.range().start]))
            }
            Err(Fault { at, variant }) => {
                self.offset = resume_after(self.text, at);
                Some(Err(syntax_error(self.file, self.text, after_gap(self.text, start), at, &variant)))
            }
        }
    }

    /// The constant that the whole of `text` spells, such as the set `{a, "b c"}`.
    pub fn constant(file: FileId, text: &str, values: &mut Interner) -> Option<Id> {
        let mut marks = Vec::new();
        let node = parse(Rule::expression, text, 0, &mut marks).ok()?.filter(|node| node.as_str() == text)?;
        TreeBuilder::new(file, values).plain_constant(node)
    }

    /// Whether `text` stops in the middle of a statement, so that more lines could complete it.
    pub fn is_unfinished(text: &str) -> bool {
        first_fault(text).is_some_and(|at| {
            // Within a statement, the slash of an open block comment is taken for a division.
            let rest = &text[at - usize::from(text[..at].ends_with('/'))..];
            at == text.len() || (rest.starts_with("/*") && !rest.contains("*/"))
        })
    }

    /// Where the first query or `.output` of `text` starts, unless a syntax error comes first.
    pub fn first_action(text: &str) -> Option<usize> {
        let is_action = |(rule, range): &(Rule, Range<usize>)| {
            *rule == Rule::output || (*rule == Rule::clause && text[range.clone()].ends_with('?'))
        };
        statements(text).map_while(Result::ok).find(is_action).map(|(_, range)| range.start)
    }

    /// Whether the grammar accepts all of `text`.
    pub fn is_statements(text: &str) -> bool {
        first_fault(text).is_none()
    }
}

/// Where the grammar first refuses `text`.
fn first_fault(text: &str) -> Option<usize> {
    statements(text).find_map(Result::err)
}

/// The kind and the bytes of each statement, and last the place of the first syntax error if there is one.
fn statements(text: &str) -> impl Iterator<Item = Result<(Rule, Range<usize>), usize>> {
    let mut next = Some(0);
    std::iter::from_fn(move || match parse(Rule::statement, text, next.take()?, &mut Vec::new()).transpose()? {
        Ok(node) => {
            next = Some(node.range().end);
            Some(Ok((node.rule(), node.range())))
        }
        Err(fault) => Some(Err(fault.at)),
    })
}

/// The end of the white space and comments that start at byte `from`.
fn after_gap(text: &str, from: usize) -> usize {
    parse(Rule::gap, text, from, &mut Vec::new()).ok().flatten().map_or(from, |gap| gap.range().end)
}

/// The end of the first line from `at` on that ends a statement.
fn resume_after(text: &str, mut at: usize) -> usize {
    for line in text[at..].split_inclusive('\n') {
        at += line.len();
        if line.trim_end().ends_with(['.', '?']) {
            break;
        }
    }
    at
}
