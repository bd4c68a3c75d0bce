//! Builds statements from the grammar's trees, and refuses the shapes that the grammar is too loose to refuse.

use std::borrow::Cow;
use std::iter::Peekable;

use super::ast::{Call, Declaration, Expr, ExprKind, Formula, Input, Name, Statement, StatementKind};
use super::error::too_deep;
use super::grammar::{Node, Rule};
use crate::datalog::interner::{Datum, Id, Interner};
use crate::datalog::rule::{Comparator, Fold};
use crate::diagnostic::Diagnostic;
use crate::source::{FileId, Span};

/// Later passes recurse over the tree, so its depth is capped.
const MAX_DEPTH: usize = 200;

type Built<T> = Result<T, Diagnostic>;

fn take<'i>(parts: &mut impl Iterator<Item = Node<'i>>) -> Node<'i> {
    parts.next().expect("the grammar requires this part")
}

/// The value of a constant, or of a set of those.
fn plain_value(expr: &Expr, values: &mut Interner) -> Option<Id> {
    match &expr.kind {
        ExprKind::Constant(id) => Some(*id),
        ExprKind::Set(members) => {
            let members = members.iter().map(|member| plain_value(member, values)).collect::<Option<_>>()?;
            Some(values.intern_set(members))
        }
        _ => None,
    }
}

pub(crate) struct TreeBuilder<'a> {
    file: FileId,
    values: &'a mut Interner,
    depth: usize,
}

impl<'a> TreeBuilder<'a> {
    pub fn new(file: FileId, values: &'a mut Interner) -> Self {
        Self { file, values, depth: 0 }
    }

    fn span(&self, node: &Node<'_>) -> Span {
        let start = node.range().start;
        Span::new(self.file, start..start + node.as_str().trim_end().len())
    }

    fn name(&self, node: &Node<'_>) -> Name {
        Name { text: node.as_str().to_owned(), span: self.span(node) }
    }

    fn error(&self, node: &Node<'_>, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error("syntax", message).at(self.span(node))
    }

    fn descend(&mut self, span: Span) -> Built<()> {
        self.depth += 1;
        if self.depth > MAX_DEPTH { Err(too_deep(span)) } else { Ok(()) }
    }

    /// `gap` is the text before the statement, which may end in its doc comment.
    pub fn statement(&mut self, node: Node<'_>, gap: &str) -> Built<Statement> {
        let (rule, span) = (node.rule(), self.span(&node));
        let mut parts = node.parts();
        let first = take(&mut parts);
        let second = |parts: &mut dyn Iterator<Item = _>| parts.next().expect("a keyword is followed by a name");
        let kind = match rule {
            Rule::flat_fact => {
                StatementKind::Fact(self.name(&first), parts.map(|part| self.constant(&part)).collect::<Built<_>>()?)
            }
            Rule::declaration => {
                let name = self.name(&second(&mut parts));
                let columns = parts.map(|column| {
                    let mut names = column.parts();
                    (self.name(&take(&mut names)), names.next().map(|kind| self.name(&kind)))
                });
                StatementKind::Declaration(Declaration { name, columns: columns.collect(), doc: doc_comment(gap) })
            }
            Rule::flat_declaration => {
                let columns = std::iter::from_fn(|| Some((self.name(&parts.next()?), Some(self.name(&parts.next()?)))));
                let (name, columns) = (self.name(&first), columns.collect());
                StatementKind::Declaration(Declaration { name, columns, doc: doc_comment(gap) })
            }
            Rule::input => {
                let mut input = Input { name: self.name(&second(&mut parts)), path: None, header: false };
                for part in parts {
                    match part.rule() {
                        Rule::string => input.path = Some(self.path(&part)?),
                        _ => input.header = true,
                    }
                }
                StatementKind::Input(input)
            }
            Rule::output => StatementKind::Output(self.name(&second(&mut parts))),
            Rule::include => StatementKind::Include(self.path(&second(&mut parts))?),
            _ => self.clause(first, second(&mut parts))?,
        };
        Ok(Statement { kind, span })
    }

    fn path(&self, node: &Node<'_>) -> Built<Name> {
        Ok(Name { text: self.unescape(node)?.into(), span: self.span(node) })
    }

    fn clause(&mut self, first: Node<'_>, next: Node<'_>) -> Built<StatementKind> {
        let formula = self.formula(first)?;
        match (formula, next.rule()) {
            (formula, Rule::question) => Ok(StatementKind::Query(formula)),
            (Formula::Holds(head), Rule::dot) => {
                Ok(match head.args.iter().map(|arg| plain_value(arg, self.values)).collect() {
                    Some(row) => StatementKind::Fact(head.name, row),
                    None => StatementKind::Rule(head, Formula::And(Vec::new())),
                })
            }
            (Formula::Holds(head), _) => Ok(StatementKind::Rule(head, self.formula(next)?)),
            _ if first.as_str().contains("<-") => {
                Err(self.error(&first, "this is no rule").help("write `:-` between the head and the body"))
            }
            _ => Err(self
                .error(&first, "a fact or the head of a rule must be a single atom")
                .help("end each fact with `.`, and a query with `?`")),
        }
    }

    fn formula(&mut self, node: Node<'_>) -> Built<Formula> {
        let join = match node.rule() {
            Rule::body => Formula::Or,
            Rule::conjunction => Formula::And,
            Rule::flat_atom => return self.condition(node),
            _ => return self.literal(node),
        };
        let mut members = node.parts().map(|part| self.formula(part)).collect::<Built<Vec<_>>>()?;
        Ok(if members.len() == 1 { members.remove(0) } else { join(members) })
    }

    fn literal(&mut self, node: Node<'_>) -> Built<Formula> {
        let (span, depth) = (self.span(&node), self.depth);
        let mut parts = node.parts().peekable();
        let mut negations = 0;
        self.descend(span)?;
        while parts.next_if(|part| part.rule() == Rule::not).is_some() {
            negations += 1;
            self.descend(span)?;
        }
        let first = take(&mut parts);
        let mut formula = if first.rule() == Rule::forall {
            let mut sides = first.parts().skip(1);
            let left = self.formula(take(&mut sides))?;
            Formula::Forall(Box::new(left), Box::new(self.formula(take(&mut sides))?), span)
        } else if let Some(comparator) = parts.next() {
            negations += usize::from(comparator.as_str().starts_with("not"));
            let comparator = Comparator::from_symbol(comparator.as_str());
            Formula::Compare(self.expression(first)?, comparator, self.expression(take(&mut parts))?)
        } else {
            self.condition(first)?
        };
        for _ in 0..negations {
            formula = Formula::Not(Box::new(formula), span);
        }
        self.depth = depth;
        Ok(formula)
    }

    /// An expression that stands where a condition must.
    fn condition(&mut self, node: Node<'_>) -> Built<Formula> {
        let span = self.span(&node);
        let error = || Diagnostic::error("syntax", "expected an atom or a comparison").at(span);
        match node.only() {
            Some(call) if matches!(call.rule(), Rule::call | Rule::flat_call) => Ok(Formula::Holds(self.call(call)?)),
            Some(group) if group.rule() == Rule::group => self.formula(take(&mut group.parts())),
            Some(word) if word.rule() == Rule::word => {
                Err(error().help(format!("a predicate without columns is written `{}()`", word.as_str())))
            }
            _ => Err(error().help("a condition looks like `depends(X, Y)` or `X < 3`")),
        }
    }

    fn call(&mut self, node: Node<'_>) -> Built<Call> {
        let (span, is_flat) = (self.span(&node), node.rule() == Rule::flat_call);
        let mut parts = node.parts();
        let name = self.name(&take(&mut parts));
        let args = if is_flat {
            parts.map(|term| self.operand(&mut std::iter::once(term))).collect()
        } else {
            self.expressions(parts)
        };
        Ok(Call { name, args: args?, span })
    }

    fn expressions<'i>(&mut self, nodes: impl Iterator<Item = Node<'i>>) -> Built<Vec<Expr>> {
        nodes.map(|node| self.expression(node)).collect()
    }

    fn expression(&mut self, node: Node<'_>) -> Built<Expr> {
        let depth = self.depth;
        self.descend(self.span(&node))?;
        let expression = self.operations(&mut node.parts().peekable(), 0);
        self.depth = depth;
        expression
    }

    /// Precedence climbing over the operators that bind at least as tightly as `least`.
    fn operations<'i>(&mut self, parts: &mut Peekable<impl Iterator<Item = Node<'i>>>, least: u8) -> Built<Expr> {
        let precedence = |operator: &Node<'_>| u8::from(!matches!(operator.as_str(), "+" | "-"));
        let mut left = self.operand(parts)?;
        while let Some(operator) = parts.next_if(|operator| precedence(operator) >= least) {
            self.descend(self.span(&operator))?;
            let right = self.operations(parts, precedence(&operator) + 1)?;
            left = self.operation(&operator, left, right);
        }
        Ok(left)
    }

    fn operation(&self, operator: &Node<'_>, left: Expr, right: Expr) -> Expr {
        let span = left.span.to(right.span);
        Expr { kind: ExprKind::Call(Call { name: self.name(operator), args: vec![left, right], span }), span }
    }

    fn operand<'i>(&mut self, rest: &mut impl Iterator<Item = Node<'i>>) -> Built<Expr> {
        let node = take(rest);
        let span = self.span(&node);
        let kind = match node.rule() {
            Rule::minus => {
                self.descend(span)?;
                let zero = Expr { kind: ExprKind::Constant(self.values.intern(Datum::Int(0))), span };
                let negated = self.operand(rest)?;
                return Ok(self.operation(&node, zero, negated));
            }
            Rule::variable => ExprKind::Variable(node.as_str().to_owned()),
            Rule::parameter => ExprKind::Parameter(node.as_str()[1..].to_owned()),
            Rule::call | Rule::flat_call => ExprKind::Call(self.call(node)?),
            Rule::set => ExprKind::Set(self.expressions(node.parts())?),
            Rule::aggregate => {
                let mut parts: Vec<_> = node.parts().collect();
                let body = self.formula(parts.pop().expect("an aggregate has a body"))?;
                let fold = Fold::from_name(parts.remove(0).as_str());
                ExprKind::Aggregate(fold, self.expressions(parts.into_iter())?, Box::new(body))
            }
            Rule::group => {
                let error = self.error(&node, "expected a value, found a condition");
                let inner = node.only().and_then(Node::only).and_then(Node::only).and_then(Node::only);
                self.expression(inner.filter(|inner| inner.rule() == Rule::expression).ok_or(error)?)?.kind
            }
            _ => ExprKind::Constant(self.constant(&node)?),
        };
        Ok(Expr { kind, span })
    }

    /// The value of an expression that holds nothing but constants and sets of them.
    pub fn plain_constant(&mut self, node: Node<'_>) -> Option<Id> {
        plain_value(&self.expression(node).ok()?, self.values)
    }

    fn constant(&mut self, node: &Node<'_>) -> Built<Id> {
        let unescaped;
        let datum = match (node.rule(), node.as_str()) {
            (Rule::number, _) => self.number(node)?,
            (Rule::string, _) => {
                unescaped = self.unescape(node)?;
                Datum::Text(&unescaped)
            }
            (_, "true") => Datum::Bool(true),
            (_, "false") => Datum::Bool(false),
            (_, word) => Datum::Text(word),
        };
        Ok(self.values.intern(datum))
    }

    fn number(&self, node: &Node<'_>) -> Built<Datum<'static>> {
        let text = node.as_str();
        let as_text = || format!("if it is text, write `\"{text}\"`");
        let number = match text.trim_start_matches('-').as_bytes() {
            [b'0', b'0'..=b'9', ..] => {
                return Err(self.error(node, format!("the number `{text}` has a leading zero")).help(as_text()));
            }
            digits if digits.iter().all(u8::is_ascii_digit) => text.parse().ok().map(Datum::Int),
            _ => text.parse().ok().filter(|float: &f64| float.is_finite()).map(Datum::Float),
        };
        number.ok_or_else(|| self.error(node, format!("the number `{text}` does not fit in 64 bits")).help(as_text()))
    }

    fn unescape<'i>(&self, node: &Node<'i>) -> Built<Cow<'i, str>> {
        let quoted = node.as_str();
        let mut rest = &quoted[1..quoted.len() - 1];
        let mut text = String::new();
        while let Some((plain, escaped)) = rest.split_once('\\') {
            let (character, after) = escape(escaped).ok_or_else(|| {
                let sequence: String = escaped.chars().take(1).collect();
                self.error(node, format!("unknown escape `\\{sequence}`"))
                    .help(r#"write `\\` for a backslash; the other escapes are `\"`, `\n`, `\r`, `\t` and `\u{e9}`"#)
            })?;
            text.push_str(plain);
            text.push(character);
            rest = after;
        }
        Ok(if text.is_empty() { rest.into() } else { (text + rest).into() })
    }
}

/// The character that `text` stands for after a backslash, and the text that follows it.
fn escape(text: &str) -> Option<(char, &str)> {
    let mut characters = text.chars();
    let character = match characters.next()? {
        plain @ ('"' | '\\') => plain,
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'u' => {
            let (digits, after) = characters.as_str().strip_prefix('{')?.split_once('}')?;
            return Some((char::from_u32(u32::from_str_radix(digits, 16).ok()?)?, after));
        }
        _ => return None,
    };
    Some((character, characters.as_str()))
}

/// The `///` lines that `gap` ends with, without their slashes.
fn doc_comment(gap: &str) -> String {
    let lines = gap.trim_end().lines().rev().map_while(|line| line.trim().strip_prefix("///"));
    let mut lines: Vec<&str> = lines.map(|line| line.strip_prefix(' ').unwrap_or(line)).collect();
    lines.reverse();
    lines.join("\n")
}
