//! Works out from the text before the cursor what is being typed.

use super::commands::{self, Command, Takes};
use crate::datalog::{Token, TokenKind, tokens};

/// A stretch of the edited text. All the pieces together are the text.
pub(super) enum Piece<'a> {
    /// A command's name, with the space before it.
    Name(&'a str),
    /// What follows a command that takes no statement.
    Argument(Option<&'static Command>, &'a str),
    Statements(&'a str),
}

pub(super) fn pieces(text: &str) -> Vec<Piece<'_>> {
    let (mut pieces, mut start, mut at) = (Vec::new(), 0, 0);
    for line in text.split_inclusive('\n') {
        if let Some((name, rest)) = commands::split(line).filter(|_| at == 0 || commands::starting(line).is_some()) {
            let (command, head) = (commands::find(name), &line[..line.len() - rest.len()]);
            pieces.extend([Piece::Statements(&text[start..at]), Piece::Name(head)]);
            start = at + head.len();
            if command.is_none_or(|command| command.takes != Takes::Statement) {
                let argument = rest.trim_end_matches('\n');
                pieces.extend((!argument.is_empty()).then_some(Piece::Argument(command, argument)));
                start += argument.len();
            }
        }
        at += line.len();
    }
    pieces.extend((start < text.len() || pieces.is_empty()).then(|| Piece::Statements(&text[start..])));
    pieces
}

/// A bracket that is still open.
pub(super) struct Bracket<'a> {
    /// The predicate or function before it.
    pub name: Option<&'a str>,
    pub is_declaration: bool,
    /// The arguments that are finished.
    pub arguments: Vec<&'a str>,
    /// Where the next one starts.
    start: usize,
}

/// The end of some statements.
pub(super) struct Cursor<'a> {
    /// The name, or the open quote and its text, that ends at the cursor. It may be empty.
    pub typed: &'a str,
    /// The tokens of the statement before that, without comments.
    pub before: Vec<Token<'a>>,
    /// The innermost comes last.
    pub brackets: Vec<Bracket<'a>>,
}

impl<'a> Cursor<'a> {
    /// There is none within a comment.
    pub fn after(text: &'a str) -> Option<Self> {
        let mut all = tokens(text);
        let last = all.last().copied().filter(|last| last.end() == text.len());
        if last.is_some_and(|last| last.kind == TokenKind::Comment) {
            return None;
        }
        all.retain(|token| token.kind != TokenKind::Comment);
        let (mut brackets, mut first) = (Vec::<Bracket<'a>>::new(), 0);
        for (index, token) in all.iter().enumerate().filter(|(_, token)| token.kind == TokenKind::Mark) {
            let earlier = |back: usize| index.checked_sub(back).map(|index| all[index]);
            match (token.text, brackets.last_mut()) {
                ("(" | "{", _) => brackets.push(Bracket {
                    name: earlier(1)
                        .filter(|name| name.kind == TokenKind::Word && token.text == "(")
                        .map(|name| name.text),
                    is_declaration: earlier(2).is_some_and(|keyword| keyword.text == ".decl"),
                    arguments: Vec::new(),
                    start: token.end(),
                }),
                (")" | "}", _) => _ = brackets.pop(),
                (",", Some(bracket)) => {
                    bracket.arguments.push(text[bracket.start..token.start].trim());
                    bracket.start = token.end();
                }
                ("." | "?", None) => first = index + 1,
                _ => {}
            }
        }
        let name = last.filter(|last| !matches!(last.kind, TokenKind::Mark | TokenKind::Text));
        let mut start = name.map_or(text.len(), |name| name.start);
        // A name such as `shop.nodes.Cache` may be begun without its quote, and a directive begins with a full stop.
        let argument = brackets.last().filter(|open| open.name.is_some()).map(|open| text[open.start..].trim_start());
        let is_name =
            |text: &&str| text.chars().all(|character| character.is_alphanumeric() || "_.-@/".contains(character));
        if let Some(argument) = argument.filter(is_name) {
            start = text.len() - argument.len();
        } else if let Some(front) = text[..start].strip_suffix('.')
            && front.chars().next_back().is_none_or(char::is_whitespace)
        {
            start = front.len();
        }
        let before = all[first..].iter().copied().take_while(|token| token.start < start).collect();
        Some(Self { typed: &text[start..], before, brackets })
    }

    /// The text of a token before what is being typed, counted back from 1.
    pub fn earlier(&self, back: usize) -> &'a str {
        self.before.len().checked_sub(back).map_or("", |index| self.before[index].text)
    }
}
