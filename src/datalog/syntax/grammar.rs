//! Calls the pest grammar, and lays its trees out as plain bytes.
//!
//! The build script includes this file to parse the shipped rules, so it may use nothing else of the crate.

use std::ops::Range;

use pest::error::{ErrorVariant, InputLocation};
use pest::{Parser as _, Token};

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/datalog.pest"]
struct Grammar;

/// One node of a tree: its [`START`], [`END`] and [`SIZE`], and then its rule. Its descendants follow it.
pub(crate) type Mark = [u8; 13];

/// Where each number stands in a mark. The size counts the node and its descendants.
const START: usize = 0;
const END: usize = 4;
const SIZE: usize = 8;
const RULE: usize = 12;

fn get(mark: &Mark, field: usize) -> usize {
    u32::from_le_bytes([mark[field], mark[field + 1], mark[field + 2], mark[field + 3]]) as usize
}

fn set(mark: &mut Mark, field: usize, number: usize) {
    mark[field..field + 4].copy_from_slice(&(number as u32).to_le_bytes());
}

/// The byte at which the grammar refuses a text, and why.
pub(super) struct Fault {
    pub at: usize,
    pub variant: ErrorVariant<Rule>,
}

fn carries_meaning(rule: Rule) -> bool {
    use Rule::{EOI, close, close_brace, colon, comma, implies, open, semicolon, turnstile};
    !matches!(rule, EOI | open | close | close_brace | comma | semicolon | colon | turnstile | implies)
}

/// Appends to `marks` the tree of the `rule` that starts at byte `from`, and returns it. The end of a text has none.
pub(super) fn parse<'a>(
    rule: Rule,
    text: &'a str,
    from: usize,
    marks: &'a mut Vec<Mark>,
) -> Result<Option<Node<'a>>, Fault> {
    let pairs = Grammar::parse(rule, &text[from..]).map_err(|error| {
        let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = error.location;
        Fault { at: from + at, variant: error.variant }
    })?;
    // Until a node ends, its size holds the index of its parent.
    let (root, mut open) = (marks.len(), 0);
    for token in pairs.tokens() {
        match token {
            Token::Start { rule, pos } if carries_meaning(rule) => {
                let mut mark = Mark::default();
                set(&mut mark, START, from + pos.pos());
                set(&mut mark, SIZE, std::mem::replace(&mut open, marks.len()));
                mark[RULE] = rule as u8 - Rule::all_rules()[0] as u8;
                marks.push(mark);
            }
            Token::End { rule, pos } if carries_meaning(rule) => {
                let (size, mark) = (marks.len() - open, &mut marks[open]);
                open = get(mark, SIZE);
                set(mark, END, from + pos.pos());
                set(mark, SIZE, size);
            }
            _ => {}
        }
    }
    Ok(Node::each(text, &marks[root..]).next())
}

/// The trees of all the statements of `text`.
#[allow(dead_code, reason = "the build script calls it, and tests do")]
pub(super) fn parse_all(text: &str) -> Result<Vec<Mark>, Fault> {
    let (mut marks, mut from) = (Vec::new(), 0);
    while let Some(statement) = parse(Rule::statement, text, from, &mut marks)? {
        from = statement.range().end;
    }
    Ok(marks)
}

/// A part of a parsed text. Punctuation is left out, but for the mark that ends a clause.
#[derive(Clone, Copy)]
pub(crate) struct Node<'a> {
    /// The whole text.
    text: &'a str,
    /// Its own, and then those of its descendants.
    marks: &'a [Mark],
}

impl<'a> Node<'a> {
    /// The trees that lie end to end in `marks`.
    pub fn each(text: &'a str, mut marks: &'a [Mark]) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || Some(Self { text, marks: marks.split_off(..get(marks.first()?, SIZE))? }))
    }

    pub fn rule(self) -> Rule {
        Rule::all_rules()[usize::from(self.marks[0][RULE])]
    }

    pub fn range(self) -> Range<usize> {
        get(&self.marks[0], START)..get(&self.marks[0], END)
    }

    pub fn as_str(self) -> &'a str {
        &self.text[self.range()]
    }

    pub fn parts(self) -> impl Iterator<Item = Self> {
        Self::each(self.text, &self.marks[1..])
    }

    /// Its one part, if it has just one.
    pub fn only(self) -> Option<Self> {
        self.parts().next().filter(|part| part.marks.len() + 1 == self.marks.len())
    }

    /// Itself and its descendants, in the order written.
    pub fn all(self) -> impl Iterator<Item = Self> {
        (0..self.marks.len()).filter_map(move |at| Self::each(self.text, &self.marks[at..]).next())
    }
}
