//! Cuts any text into the tokens of the grammar, also one that is half typed, for an editor to colour and complete.

use super::grammar::{Node, Rule, parse};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TokenKind {
    Comment,
    Text,
    /// Quoted text that lacks its closing quote.
    OpenText,
    Number,
    Variable,
    Keyword,
    Word,
    /// Punctuation, or any other character.
    Mark,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token<'a> {
    pub kind: TokenKind,
    pub start: usize,
    pub text: &'a str,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }
}

/// All of `text` but its white space.
pub(crate) fn tokens(text: &str) -> Vec<Token<'_>> {
    let mut marks = Vec::new();
    let nodes = parse(Rule::tokens, text, 0, &mut marks).ok().flatten().into_iter().flat_map(Node::parts);
    let kind = |rule| match rule {
        Rule::remark => TokenKind::Comment,
        Rule::string => TokenKind::Text,
        Rule::open_string => TokenKind::OpenText,
        Rule::number => TokenKind::Number,
        Rule::variable => TokenKind::Variable,
        Rule::keyword => TokenKind::Keyword,
        Rule::word => TokenKind::Word,
        _ => TokenKind::Mark,
    };
    nodes.map(|node| Token { kind: kind(node.rule()), start: node.range().start, text: &text[node.range()] }).collect()
}
