//! The syntax of random programs, and its text.
//!
//! A body is held in an order that can be run from left to right. Its text has the conditions in any order.

use std::collections::BTreeSet;
use std::fmt;

use toscalog::Value;

use crate::support::Dice;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Datum {
    Int(i64),
    Word(&'static str),
    Set(BTreeSet<Datum>),
}

impl Datum {
    pub fn value(&self) -> Value {
        match self {
            Datum::Int(int) => Value::Int(*int),
            Datum::Word(word) => Value::from(*word),
            Datum::Set(members) => Value::Set(members.iter().map(Datum::value).collect()),
        }
    }
}

/// Sibling braces have the same `depth`, and so reuse each other's names.
#[derive(Clone, Copy, PartialEq)]
pub struct Var {
    pub depth: u8,
    pub index: usize,
    /// It starts with `_`, so that a query does not show it.
    pub hidden: bool,
}

impl fmt::Display for Var {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}{}", if self.hidden { "_" } else { "" }, char::from(b'A' + self.depth), self.index)
    }
}

#[derive(Clone)]
pub enum Expr {
    Var(Var),
    Wildcard,
    Const(Datum),
    Operator(Box<Expr>, &'static str, Box<Expr>),
    Call(&'static str, Vec<Expr>),
    Set(Vec<Expr>),
    Aggregate(&'static str, Vec<Expr>, Body),
}

pub type Body = Vec<Literal>;

#[derive(Clone)]
pub enum Literal {
    Atom(usize, Vec<Expr>),
    Compare(Expr, &'static str, Expr),
    Test(&'static str, Vec<Expr>),
    Not(Body),
    Or(Vec<Body>),
    Forall(Body, Body),
}

/// A fact is a rule without a body.
#[derive(Clone)]
pub struct Rule {
    pub predicate: usize,
    pub head: Vec<Expr>,
    pub body: Body,
    /// It reads rules of lower levels in any way, and those of its own only where that is monotone.
    pub level: usize,
}

#[derive(Clone)]
pub struct Query {
    pub shown: Vec<Var>,
    pub body: Body,
}

impl Rule {
    pub fn text(&self, dice: &mut Dice) -> String {
        let head = format!("p{}({})", self.predicate, list(&self.head, dice));
        if self.body.is_empty() { format!("{head}.") } else { format!("{head} :- {}.", body_text(&self.body, dice)) }
    }
}

pub fn body_text(body: &Body, dice: &mut Dice) -> String {
    let literals = body.iter().map(|literal| literal_text(literal, dice)).collect();
    dice.shuffled(literals).join(", ")
}

fn literal_text(literal: &Literal, dice: &mut Dice) -> String {
    match literal {
        Literal::Atom(predicate, args) => format!("p{predicate}({})", list(args, dice)),
        Literal::Compare(left, "=", right) if dice.percent(30) => {
            format!("{} = {}", expr_text(right, dice), expr_text(left, dice))
        }
        Literal::Compare(left, sign, right) => format!("{} {sign} {}", expr_text(left, dice), expr_text(right, dice)),
        Literal::Test(name, args) => format!("{name}({})", list(args, dice)),
        Literal::Not(body) if body.len() == 1 => format!("not {}", body_text(body, dice)),
        Literal::Not(body) => format!("not ({})", body_text(body, dice)),
        Literal::Or(bodies) => {
            let bodies = bodies.iter().map(|body| body_text(body, dice)).collect();
            format!("({})", dice.shuffled(bodies).join(" ; "))
        }
        Literal::Forall(left, right) => format!("forall {{ {} => {} }}", body_text(left, dice), body_text(right, dice)),
    }
}

fn list(exprs: &[Expr], dice: &mut Dice) -> String {
    exprs.iter().map(|expr| expr_text(expr, dice)).collect::<Vec<_>>().join(", ")
}

fn expr_text(expr: &Expr, dice: &mut Dice) -> String {
    match expr {
        Expr::Var(var) => var.to_string(),
        Expr::Wildcard => "_".to_owned(),
        Expr::Const(datum) => datum.value().literal().to_string(),
        Expr::Operator(left, sign, right) => format!("({} {sign} {})", expr_text(left, dice), expr_text(right, dice)),
        Expr::Call(name, args) => format!("{name}({})", list(args, dice)),
        Expr::Set(members) => format!("{{{}}}", list(members, dice)),
        Expr::Aggregate(fold, terms, body) => format!("{fold} {{ {} : {} }}", list(terms, dice), body_text(body, dice)),
    }
}
