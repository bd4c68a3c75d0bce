//! Skims a text that is known to be valid, to find its statements without parsing them.
//!
//! The grammar takes hundreds of instructions for each byte, and most queries need few of a library's
//! rules. This only counts brackets. A test holds it to the grammar on the shipped rules.

use std::ops::Range;

/// A fact or a rule, as far as skimming shows it.
pub(crate) struct Outline<'a> {
    pub range: Range<usize>,
    pub head: &'a str,
    pub arity: usize,
    /// What its body needs. Some of the names may be those of functions.
    pub needs: Needs<Sketch<'a>>,
}

/// A call that stands as a condition of its own.
pub(crate) struct Sketch<'a> {
    pub name: &'a str,
    pub arity: usize,
    /// The arguments that are plain text, each after its column.
    pub texts: Vec<(usize, &'a str)>,
}

/// The atoms that must have rows for a body to hold.
pub(crate) enum Needs<A> {
    Atom(A),
    All(Vec<Needs<A>>),
    Any(Vec<Needs<A>>),
}

impl<A> Needs<A> {
    const NOTHING: Self = Needs::All(Vec::new());

    /// Converts each atom. One that gives `None` is no longer needed.
    pub fn map<B>(&self, convert: &impl Fn(&A) -> Option<B>) -> Needs<B> {
        let each = |parts: &[Self]| parts.iter().map(|part| part.map(convert)).collect();
        match self {
            Needs::Atom(atom) => convert(atom).map_or(Needs::NOTHING, Needs::Atom),
            Needs::All(parts) => Needs::All(each(parts)),
            Needs::Any(parts) => Needs::Any(each(parts)),
        }
    }

    /// The atoms that are needed whichever alternatives hold.
    pub fn plain(&self) -> impl Iterator<Item = &A> {
        let parts = if let Needs::All(parts) = self { parts } else { std::slice::from_ref(self) };
        parts.iter().filter_map(|part| if let Needs::Atom(atom) = part { Some(atom) } else { None })
    }

    pub fn are_met(&self, has_row: &impl Fn(&A) -> bool) -> bool {
        match self {
            Needs::Atom(atom) => has_row(atom),
            Needs::All(parts) => parts.iter().all(|part| part.are_met(has_row)),
            Needs::Any(parts) => parts.iter().any(|part| part.are_met(has_row)),
        }
    }
}

pub(crate) enum Skimmed<'a> {
    /// A `.decl`, from the start of the comments before it.
    Declaration(usize),
    Clause(Outline<'a>),
}

/// Whether the byte can be part of a name or a number.
fn is_letter(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

struct Skimmer<'a> {
    text: &'a str,
    /// The current token: a word, a quoted text or one mark. At the end it is empty.
    token: Range<usize>,
}

impl<'a> Skimmer<'a> {
    fn token(&self) -> &'a str {
        &self.text[self.token.clone()]
    }

    /// The first byte of the token.
    fn mark(&self) -> Option<u8> {
        self.text.as_bytes().get(self.token.start).copied()
    }

    fn advance(&mut self) {
        let (bytes, mut at) = (self.text.as_bytes(), self.token.end);
        self.token = loop {
            let mut end = at + 1;
            match bytes[at..] {
                [] => break at..at,
                [b' ' | b'\n' | b'\r' | b'\t', ..] => at = end,
                [b'/', b'/', ..] | [b'%', ..] => at += self.text[at..].find('\n').unwrap_or(bytes.len() - at),
                [b'/', b'*', ..] => at += self.text[at..].find("*/").expect("a comment is closed") + 2,
                [b'"', ..] => {
                    while bytes[end] != b'"' {
                        end += if bytes[end] == b'\\' { 2 } else { 1 };
                    }
                    break at..end + 1;
                }
                // A decimal point counts as part of its digits.
                [b'.', b'0'..=b'9', ..] => break at..end + 1,
                [first, ..] => {
                    while is_letter(first) && bytes.get(end).is_some_and(|&byte| is_letter(byte)) {
                        end += 1;
                    }
                    break at..end;
                }
            }
        };
    }

    /// Moves to the mark that ends the current condition or argument, and says whether it was there already.
    fn finish(&mut self) -> bool {
        let (start, mut depth) = (self.token.start, 0);
        loop {
            match self.mark() {
                Some(b'(' | b'{') => depth += 1,
                Some(b')' | b'}') if depth > 0 => depth -= 1,
                Some(b',' | b';' | b')' | b'.') if depth == 0 && self.token.len() == 1 => break,
                None => break,
                _ => {}
            }
            self.advance();
        }
        self.token.start == start
    }

    /// Passes the token if it is `mark`.
    fn take(&mut self, mark: u8) -> bool {
        let is_there = self.mark() == Some(mark);
        if is_there {
            self.advance();
        }
        is_there
    }

    /// Passes a word, and the arguments if any follow it.
    fn call(&mut self) -> Option<Sketch<'a>> {
        let mut sketch = Sketch { name: self.token(), arity: 0, texts: Vec::new() };
        self.advance();
        self.take(b'(').then_some(())?;
        while self.mark().is_some() && !self.take(b')') {
            let first = self.token();
            let text = match first.as_bytes()[0] {
                b'a'..=b'z' => Some(first).filter(|word| !matches!(*word, "true" | "false")),
                b'"' => Some(&first[1..first.len() - 1]).filter(|text| !text.contains('\\')),
                _ => None,
            };
            if text.is_some() {
                self.advance();
            }
            let is_whole = self.finish();
            sketch.texts.extend(text.filter(|_| is_whole).map(|text| (sketch.arity, text)));
            sketch.arity += 1;
            self.take(b',');
        }
        Some(sketch)
    }

    fn condition(&mut self) -> Needs<Sketch<'a>> {
        let needs = if self.take(b'(') {
            let inner = self.body();
            self.take(b')').then_some(inner)
        } else if self.mark().is_some_and(is_letter) && self.token() != "not" {
            self.call().map(Needs::Atom)
        } else {
            None
        };
        let is_whole = self.finish();
        needs.filter(|_| is_whole).unwrap_or(Needs::NOTHING)
    }

    fn body(&mut self) -> Needs<Sketch<'a>> {
        self.list(b';', Needs::Any, |skimmer| skimmer.list(b',', Needs::All, Self::condition))
    }

    fn list<T>(&mut self, separator: u8, join: fn(Vec<T>) -> T, member: impl Fn(&mut Self) -> T) -> T {
        let first = member(self);
        if self.mark() != Some(separator) {
            return first;
        }
        let rest = std::iter::from_fn(|| self.take(separator).then(|| member(self)));
        join(std::iter::once(first).chain(rest).collect())
    }
}

/// The statements of a text that has only declarations, facts and rules.
pub(crate) fn skim(text: &str) -> impl Iterator<Item = Skimmed<'_>> {
    let mut skimmer = Skimmer { text, token: 0..0 };
    std::iter::from_fn(move || {
        let done = skimmer.token.end;
        skimmer.advance();
        let start = skimmer.token.start;
        if skimmer.mark()? == b'.' {
            while skimmer.mark()? != b')' {
                skimmer.advance();
            }
            return Some(Skimmed::Declaration(done));
        }
        let head = skimmer.call()?;
        let needs = if skimmer.take(b':') && skimmer.take(b'-') { skimmer.body() } else { Needs::NOTHING };
        Some(Skimmed::Clause(Outline { range: start..skimmer.token.end, head: head.name, arity: head.arity, needs }))
    })
}

#[cfg(test)]
mod tests {
    use super::{Needs, Sketch, Skimmed, skim};
    use crate::datalog::interner::{Datum, Interner};
    use crate::datalog::syntax::Parser;
    use crate::datalog::syntax::ast::{Call, Expr, ExprKind, Formula, StatementKind};
    use crate::source::FileId;

    const TRICKY: &str = r#"/// Doc (with, "marks".
.decl a(x: text)
a("x\", y). (") :- b(1.5), not c(X), X = 1.5 - f(2), f(X) > 1, d(), N = count { Y : e(Y) }, not (h(1)), (f(X)) = 1,
  (f(1) ; g(x, true, f(y), "y z", "\n")). % h(1).
b(X, {1, 2}) :- c(X) ; d(X). c(). /* d(1). */ d(1)."#;

    /// One line for the needs, without the parts that are always met.
    fn spelt(needs: &Needs<Sketch<'_>>) -> String {
        match needs {
            _ if needs.are_met(&|_| false) => String::new(),
            Needs::Atom(atom) => format!("{}{:?}", atom.name, atom.texts),
            Needs::All(parts) => parts.iter().map(spelt).collect(),
            Needs::Any(parts) => format!("({})", parts.iter().map(spelt).collect::<Vec<_>>().join(";")),
        }
    }

    /// The same by the grammar.
    fn needs_of<'a>(formula: &'a Formula, values: &'a Interner, source: &str) -> Needs<Sketch<'a>> {
        let each = |parts: &'a [Formula]| parts.iter().map(|part| needs_of(part, values, source)).collect();
        let text = |(column, arg): (usize, &Expr)| match arg.kind {
            ExprKind::Constant(id) if let Datum::Text(text) = values.get(id) => {
                (!source[arg.span.range()].contains('\\')).then_some((column, text))
            }
            _ => None,
        };
        match formula {
            Formula::And(parts) => Needs::All(each(parts)),
            Formula::Or(parts) => Needs::Any(each(parts)),
            Formula::Holds(Call { name, args, .. }) => {
                let texts = args.iter().enumerate().filter_map(text).collect();
                Needs::Atom(Sketch { name: &name.text, arity: args.len(), texts })
            }
            _ => Needs::NOTHING,
        }
    }

    #[test]
    fn a_rule_needs_its_plain_atoms() {
        let Some(Skimmed::Clause(outline)) = skim(TRICKY).nth(1) else { panic!("the second statement is a rule") };
        assert_eq!(spelt(&outline.needs), r#"b[]d[](f[];g[(0, "x"), (3, "y z")])"#);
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
                let needs = body.as_ref().map_or(Needs::NOTHING, |body| needs_of(body, &values, text));
                assert_eq!(spelt(&outline.needs), spelt(&needs), "{}", &text[statement.span.range()]);
            }
            assert!(parser.next(&mut values).is_none());
        }
    }
}
