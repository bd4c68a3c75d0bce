//! Statements as they were written, with constants already interned.

use crate::datalog::interner::Id;
use crate::datalog::rule::{Comparator, Fold};
use crate::source::Span;

#[derive(Clone)]
pub(crate) struct Name {
    pub text: String,
    pub span: Span,
}

pub(crate) struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

pub(crate) enum StatementKind {
    Declaration(Declaration),
    Input(Input),
    Output(Name),
    Include(Name),
    /// A fact whose arguments are all plain constants. Other facts are rules with an empty body.
    Fact(Name, Vec<Id>),
    Rule(Call, Formula),
    Query(Formula),
}

pub(crate) struct Declaration {
    pub name: Name,
    /// Each column's name and type.
    pub columns: Vec<(Name, Option<Name>)>,
    pub doc: String,
}

pub(crate) struct Input {
    pub name: Name,
    pub path: Option<Name>,
    pub header: bool,
}

/// An atom or a function call.
#[derive(Clone)]
pub(crate) struct Call {
    pub name: Name,
    pub args: Vec<Expr>,
    pub span: Span,
}

#[derive(Clone)]
pub(crate) enum Formula {
    And(Vec<Formula>),
    Or(Vec<Formula>),
    Not(Box<Formula>, Span),
    Forall(Box<Formula>, Box<Formula>, Span),
    /// An atom, or a function that gives a boolean.
    Holds(Call),
    Compare(Expr, Comparator, Expr),
}

#[derive(Clone)]
pub(crate) struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone)]
pub(crate) enum ExprKind {
    Constant(Id),
    /// A named variable, or `_`.
    Variable(String),
    /// `$name`, without its mark.
    Parameter(String),
    /// A function or an operator.
    Call(Call),
    Set(Vec<Expr>),
    Aggregate(Fold, Vec<Expr>, Box<Formula>),
}

/// What a walk over a formula meets.
pub(crate) enum Visit<'a> {
    Variable(&'a str, Span),
    Parameter(&'a str, Span),
    Atom(&'a Call),
}

impl Formula {
    /// Visits variables and atoms in the order written. Those within braces are visited only if `deep`.
    pub fn walk<'a>(&'a self, deep: bool, visit: &mut impl FnMut(Visit<'a>)) {
        match self {
            Formula::And(parts) | Formula::Or(parts) => parts.iter().for_each(|part| part.walk(deep, visit)),
            Formula::Not(inner, _) => inner.walk(deep, visit),
            Formula::Forall(left, right, _) if deep => {
                left.walk(deep, visit);
                right.walk(deep, visit);
            }
            Formula::Forall(..) => {}
            Formula::Holds(call) => {
                visit(Visit::Atom(call));
                call.args.iter().for_each(|arg| arg.walk(deep, visit));
            }
            Formula::Compare(left, _, right) => {
                left.walk(deep, visit);
                right.walk(deep, visit);
            }
        }
    }
}

impl Expr {
    /// See [`Formula::walk`].
    pub fn walk<'a>(&'a self, deep: bool, visit: &mut impl FnMut(Visit<'a>)) {
        match &self.kind {
            ExprKind::Variable(name) => visit(Visit::Variable(name, self.span)),
            ExprKind::Parameter(name) => visit(Visit::Parameter(name, self.span)),
            ExprKind::Call(Call { args, .. }) | ExprKind::Set(args) => {
                args.iter().for_each(|arg| arg.walk(deep, visit));
            }
            ExprKind::Aggregate(_, terms, body) if deep => {
                terms.iter().for_each(|term| term.walk(deep, visit));
                body.walk(deep, visit);
            }
            ExprKind::Constant(_) | ExprKind::Aggregate(..) => {}
        }
    }
}
