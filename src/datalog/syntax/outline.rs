//! Skims a text that is known to be valid, to find its statements without parsing them.
//!
//! The grammar takes a thousand instructions for each byte, and most queries need few of a library's
//! rules. This only counts brackets. A test holds it to the grammar on the shipped rules.

use std::ops::Range;

/// A fact or a rule, as far as skimming shows it.
pub(crate) struct Outline<'a> {
    pub range: Range<usize>,
    pub head: &'a str,
    pub arity: usize,
    /// Names that stand as conditions of their own in every alternative. Some may be functions.
    pub needs: Vec<&'a str>,
}

pub(crate) enum Skimmed<'a> {
    /// A `.decl`, from the start of the comments before it.
    Declaration(usize),
    Clause(Outline<'a>),
}

/// Each byte outside comments, with its place. Quoted text shows as its first quote.
fn code(text: &str) -> impl Iterator<Item = (usize, u8)> {
    let (bytes, mut next) = (text.as_bytes(), 0);
    std::iter::from_fn(move || {
        loop {
            let at = next;
            let until = |end: &str| text[at..].find(end).map_or(text.len(), |length| at + length + end.len());
            match bytes[at..] {
                [] => return None,
                [b'/', b'/', ..] | [b'%', ..] => next = text[at..].find('\n').map_or(text.len(), |length| at + length),
                [b'/', b'*', ..] => next = until("*/"),
                [byte, ..] => {
                    next += 1;
                    while byte == b'"' && bytes[next] != b'"' {
                        next += if bytes[next] == b'\\' { 2 } else { 1 };
                    }
                    next += usize::from(byte == b'"');
                    if !byte.is_ascii_whitespace() {
                        return Some((at, byte));
                    }
                }
            }
        }
    })
}

fn is_word(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

/// The statements of a text that has only declarations, facts and rules.
pub(crate) fn skim(text: &str) -> impl Iterator<Item = Skimmed<'_>> {
    let (mut code, mut done) = (code(text), 0);
    std::iter::from_fn(move || {
        let (start, first) = code.next()?;
        if first == b'.' {
            let end = code.find(|&(_, byte)| byte == b')')?.0 + 1;
            return Some(Skimmed::Declaration(std::mem::replace(&mut done, end)));
        }
        let mut outline = Outline { range: start..start, head: "", arity: 0, needs: Vec::new() };
        let (mut depth, mut previous, mut branches) = (0, first, false);
        // Where the current condition starts, and its name while it looks like one call.
        let (mut in_body, mut condition, mut call) = (false, start, None);
        for (at, byte) in code.by_ref() {
            if depth == 0 && matches!(previous, b',' | b'-') && condition == start {
                condition = at;
            }
            match (byte, depth) {
                (b'(', 0) if !in_body => outline.head = text[start..at].trim_end(),
                (b',', 1) if !in_body => outline.arity += 1,
                (b')', 1) if !in_body => outline.arity += usize::from(previous != b'('),
                (b'-', 0) if !in_body => in_body = true,
                (b'(', 0) => call = Some(&text[condition..at]).filter(|name| is_word(name)),
                (b';', 0) => branches = true,
                (b',' | b'.', 0) if byte == b',' || !text[at + 1..].starts_with(|next: char| next.is_ascii_digit()) => {
                    outline.needs.extend(call.take());
                    (condition, done) = (start, at + 1);
                    if byte == b'.' {
                        break;
                    }
                }
                (_, 0) => call = None,
                _ => {}
            }
            depth += i32::from(matches!(byte, b'(' | b'{')) - i32::from(matches!(byte, b')' | b'}'));
            previous = byte;
        }
        outline.range.end = done;
        outline.needs.retain(|_| !branches);
        Some(Skimmed::Clause(outline))
    })
}

#[cfg(test)]
mod tests {
    use super::{Skimmed, skim};
    use crate::datalog::interner::Interner;
    use crate::datalog::syntax::Parser;
    use crate::datalog::syntax::ast::{Formula, StatementKind};
    use crate::source::FileId;

    const TRICKY: &str = r#"/// Doc (with, "marks".
.decl a(x: text)
a("x\", y). (") :- b(1.5), not c(X), X = 1.5 - f(2), f(X) > 1, d(), N = count { Y : e(Y) }, (f(1) ; g(2)). % h(1).
b(X, {1, 2}) :- c(X) ; d(X). c(). /* d(1). */ d(1)."#;

    #[test]
    fn a_rule_needs_its_plain_atoms() {
        let Some(Skimmed::Clause(outline)) = skim(TRICKY).nth(1) else { panic!("the second statement is a rule") };
        assert_eq!(outline.needs, ["b", "d"]);
    }

    #[test]
    fn skimming_agrees_with_the_grammar() {
        for text in crate::SHIPPED_RULES.iter().map(|(_, text)| *text).chain([TRICKY]) {
            let (mut parser, mut values) = (Parser::new(FileId::UNKEPT, text), Interner::default());
            for skimmed in skim(text) {
                let statement = parser.next(&mut values).unwrap().unwrap();
                let (outline, name, arity, body) = match (skimmed, statement.kind) {
                    (Skimmed::Declaration(_), StatementKind::Declaration(_)) => continue,
                    (Skimmed::Clause(outline), StatementKind::Fact(name, row)) => (outline, name, row.len(), None),
                    (Skimmed::Clause(outline), StatementKind::Rule(head, body)) => {
                        (outline, head.name, head.args.len(), Some(body))
                    }
                    _ => panic!("`{}` is misread", &text[statement.span.range()]),
                };
                assert_eq!((outline.head, outline.arity, outline.range), (&*name.text, arity, statement.span.range()));
                let conditions = match &body {
                    Some(Formula::And(parts)) => &parts[..],
                    other => other.as_slice(),
                };
                for need in outline.needs {
                    let is_it = |part: &Formula| matches!(part, Formula::Holds(call) if call.name.text == need);
                    assert!(conditions.iter().any(is_it), "{need} in {}", &text[statement.span.range()]);
                }
            }
            assert!(parser.next(&mut values).is_none());
        }
    }
}
