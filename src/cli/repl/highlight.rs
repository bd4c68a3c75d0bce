//! Colours for rules and commands. Taking the colours out again gives the text as it was.

use std::fmt::Write;

use anstyle::{AnsiColor, Style};

use super::cursor::{Piece, pieces};
use crate::datalog::{TokenKind, tokens};

pub(super) const NAME: Style = Style::new().bold();
pub(super) const FAINT: Style = Style::new().dimmed();
const KEYWORD: Style = AnsiColor::Magenta.on_default();

pub(super) fn painted(style: Style, text: &str) -> String {
    format!("{style}{text}{style:#}")
}

pub(super) fn statements(text: &str) -> String {
    let (all, mut coloured, mut done) = (tokens(text), String::new(), 0);
    for (index, token) in all.iter().enumerate() {
        let style = match token.kind {
            TokenKind::Comment => FAINT,
            TokenKind::Keyword => KEYWORD,
            TokenKind::Variable => AnsiColor::Cyan.on_default(),
            TokenKind::Number => AnsiColor::Yellow.on_default(),
            TokenKind::Word if all.get(index + 1).is_some_and(|next| next.text == "(") => NAME,
            // A word at the end may yet become either a predicate or a value.
            TokenKind::Word if index + 1 == all.len() => continue,
            TokenKind::Word | TokenKind::Text | TokenKind::OpenText => AnsiColor::Green.on_default(),
            TokenKind::Mark => continue,
        };
        _ = write!(coloured, "{}{}", &text[done..token.start], painted(style, token.text));
        done = token.end();
    }
    coloured + &text[done..]
}

pub(super) fn entries(text: &str) -> String {
    let colour = |piece| match piece {
        Piece::Name(name) => painted(KEYWORD, name),
        Piece::Argument(_, argument) => argument.to_owned(),
        Piece::Statements(text) => statements(text),
    };
    pieces(text).into_iter().map(colour).collect()
}

#[cfg(test)]
mod tests {
    use super::entries;

    #[test]
    fn colours_change_no_character_of_any_half_typed_text() {
        let text = " :why p(\"é\\\"\", -1.5e3) // c\n:load a/*b\n\n:all\nnot q(X) :- /* é\n*/ N = count { \"\\\n:nope";
        for (end, _) in text.char_indices() {
            assert_eq!(anstream::adapter::strip_str(&entries(&text[..end])).to_string(), text[..end]);
        }
    }
}
