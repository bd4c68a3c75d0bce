//! Cuts a text into statements, one call of the grammar each, and goes on after a syntax error.

use pest::Parser as _;
use pest::error::InputLocation;
use pest::iterators::Pair;

use super::ast::Statement;
use super::error::syntax_error;
use super::tree::TreeBuilder;
use crate::datalog::interner::{Id, Interner};
use crate::diagnostic::Diagnostic;
use crate::source::FileId;

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/datalog.pest"]
struct Grammar;

/// Reads the statements of one text in turn.
pub(crate) struct Parser<'a> {
    file: FileId,
    text: &'a str,
    offset: usize,
}

impl<'a> Parser<'a> {
    pub fn new(file: FileId, text: &'a str) -> Self {
        Self { file, text, offset: 0 }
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
        let (start, rest) = (self.offset, &self.text[self.offset..]);
        match Grammar::parse(Rule::statement, rest) {
            Ok(mut pairs) => {
                let pair = pairs.next().filter(|pair| pair.as_rule() != Rule::EOI)?;
                let gap = &rest[..pair.as_span().start()];
                let statement = TreeBuilder::new(self.file, start, values).statement(pair.clone(), gap);
                // A directive that ends in an optional part has consumed the comments after it, which may
                // document the next statement.
                let last = pair.clone().into_inner().next_back().filter(|_| pair.as_rule() == Rule::input);
                self.offset += last.unwrap_or(pair).as_span().end();
                Some(statement)
            }
            Err(error) => {
                let at = start + position(&error);
                self.offset = resume_after(self.text, at);
                Some(Err(syntax_error(self.file, self.text, start + gap_len(rest), at, &error.variant)))
            }
        }
    }

    /// The constant that the whole of `text` spells, such as the set `{a, "b c"}`.
    pub fn constant(file: FileId, text: &str, values: &mut Interner) -> Option<Id> {
        let pair = Grammar::parse(Rule::expression, text).ok()?.next().filter(|pair| pair.as_str() == text)?;
        TreeBuilder::new(file, 0, values).plain_constant(pair)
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
        let is_action = |pair: &Pair<'_, Rule>| {
            pair.as_rule() == Rule::output || (pair.as_rule() == Rule::clause && pair.as_str().ends_with('?'))
        };
        statements(text).map_while(Result::ok).find_map(|(start, pair)| is_action(&pair).then_some(start))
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

/// Each statement with its start, and last the place of the first syntax error if there is one.
fn statements(text: &str) -> impl Iterator<Item = Result<(usize, Pair<'_, Rule>), usize>> {
    let mut next = Some(0);
    std::iter::from_fn(move || {
        let start = next.take()?;
        match Grammar::parse(Rule::statement, &text[start..]) {
            Ok(mut pairs) => {
                let pair = pairs.next().filter(|pair| pair.as_rule() != Rule::EOI)?;
                next = Some(start + pair.as_span().end());
                Some(Ok((start + pair.as_span().start(), pair)))
            }
            Err(error) => Some(Err(start + position(&error))),
        }
    })
}

fn position(error: &pest::error::Error<Rule>) -> usize {
    match error.location {
        InputLocation::Pos(at) | InputLocation::Span((at, _)) => at,
    }
}

/// The length of the white space and comments that `text` starts with.
fn gap_len(text: &str) -> usize {
    Grammar::parse(Rule::gap, text).map_or(0, |pairs| pairs.as_str().len())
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
