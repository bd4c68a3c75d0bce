//! The language's meaning, as directly as it can be run: nested loops, repeated level by level until nothing is new.
//!
//! It shares nothing with the engine. Generated bodies put each guard before what it guards, so nothing here fails.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};

use toscalog::Value;

use super::ast::{Body, Datum, Expr, Literal, Query, Rule, Var};

/// A program that needs more steps than this is too slow to check, and may not end at all.
const MAX_STEPS: usize = 150_000;

pub type Rows = BTreeSet<Vec<Datum>>;
pub type Premises = BTreeSet<(usize, Vec<Value>)>;
type Bindings = Vec<(Var, Datum)>;

#[derive(Default)]
pub struct Model {
    relations: BTreeMap<usize, Rows>,
    steps: Cell<usize>,
    /// While a step of a proof is replayed: the only facts that its positive atoms may read.
    premises: RefCell<Option<Premises>>,
}

impl Model {
    /// All that follows from `rules`, unless that takes too long.
    pub fn of(rules: &[Rule]) -> Option<Self> {
        let mut model = Self::default();
        for level in rules.iter().map(|rule| rule.level).collect::<BTreeSet<_>>() {
            let mut grew = true;
            while std::mem::take(&mut grew) {
                for rule in rules.iter().filter(|rule| rule.level == level) {
                    for row in model.tuples(&rule.head, &rule.body, &Vec::new()) {
                        grew |= model.relations.entry(rule.predicate).or_default().insert(row);
                    }
                }
            }
        }
        (model.steps.take() <= MAX_STEPS).then_some(model)
    }

    pub fn rows(&self, predicate: usize) -> impl Iterator<Item = &Vec<Datum>> {
        self.relations.get(&predicate).into_iter().flatten()
    }

    /// The query's answers, unless they take too long.
    pub fn answer(&self, query: &Query) -> Option<Rows> {
        let shown: Vec<Expr> = query.shown.iter().copied().map(Expr::Var).collect();
        let rows = self.tuples(&shown, &query.body, &Vec::new());
        (self.steps.take() <= MAX_STEPS).then_some(rows)
    }

    /// Whether `rule` gives `row` from just these premises, unless that takes too long to tell.
    pub fn follows(&self, rule: &Rule, row: &[Value], premises: Premises) -> Option<bool> {
        self.premises.replace(Some(premises));
        let rows = self.tuples(&rule.head, &rule.body, &Vec::new());
        self.premises.take();
        (self.steps.take() <= MAX_STEPS)
            .then(|| rows.iter().any(|own| own.iter().map(Datum::value).eq(row.iter().cloned())))
    }

    /// What is negated, folded or quantified over is read whole, whatever the premises.
    fn whole<T>(&self, read: impl FnOnce() -> T) -> T {
        let (premises, result) = (self.premises.take(), read());
        self.premises.replace(premises);
        result
    }

    fn is_readable(&self, predicate: usize, row: &[Datum]) -> bool {
        let premises = self.premises.borrow();
        premises.as_ref().is_none_or(|given| given.contains(&(predicate, row.iter().map(Datum::value).collect())))
    }

    fn tuples(&self, terms: &[Expr], body: &Body, bindings: &Bindings) -> Rows {
        self.solve(body, bindings).iter().filter_map(|solution| self.values(terms, solution)).collect()
    }

    fn solve(&self, body: &Body, bindings: &Bindings) -> Vec<Bindings> {
        body.iter().fold(vec![bindings.clone()], |solutions, literal| {
            solutions.iter().flat_map(|solution| self.extend(literal, solution)).collect()
        })
    }

    fn step(&self) -> bool {
        self.steps.set(self.steps.get() + 1);
        self.steps.get() <= MAX_STEPS
    }

    fn extend(&self, literal: &Literal, bindings: &Bindings) -> Vec<Bindings> {
        let holds = match literal {
            _ if !self.step() => false,
            Literal::Atom(predicate, args) => {
                let rows =
                    self.rows(*predicate).take_while(|_| self.step()).filter(|row| self.is_readable(*predicate, row));
                return rows.filter_map(|row| self.unify(args, row, bindings)).collect();
            }
            Literal::Or(bodies) => return bodies.iter().flat_map(|body| self.solve(body, bindings)).collect(),
            Literal::Compare(left, sign @ ("=" | "in"), right) => {
                let choices = match self.value(right, bindings) {
                    Some(set) if *sign == "in" => members(&set).clone(),
                    value => value.into_iter().collect(),
                };
                let unify = |choice| self.unify(std::slice::from_ref(left), &[choice], bindings);
                return choices.into_iter().filter_map(unify).collect();
            }
            Literal::Compare(left, sign, right) => {
                let sides = self.value(left, bindings).zip(self.value(right, bindings));
                sides.is_some_and(|(left, right)| match *sign {
                    "!=" => left != right,
                    "<" => left < right,
                    "<=" => left <= right,
                    ">" => left > right,
                    ">=" => left >= right,
                    _ => !members(&right).contains(&left),
                })
            }
            Literal::Test(name, args) => self.values(args, bindings).is_some_and(|args| match *name {
                "subset" => members(&args[0]).is_subset(members(&args[1])),
                _ => matches!(args[0], Datum::Int(_)),
            }),
            Literal::Not(body) => self.whole(|| self.solve(body, bindings)).is_empty(),
            Literal::Forall(left, right) => {
                self.whole(|| self.solve(left, bindings)).iter().all(|solution| !self.solve(right, solution).is_empty())
            }
        };
        if holds { vec![bindings.clone()] } else { Vec::new() }
    }

    fn unify(&self, args: &[Expr], row: &[Datum], bindings: &Bindings) -> Option<Bindings> {
        let mut bindings = bindings.clone();
        for (arg, datum) in args.iter().zip(row) {
            match arg {
                Expr::Wildcard => {}
                Expr::Var(var) if bindings.iter().all(|(bound, _)| bound != var) => {
                    bindings.push((*var, datum.clone()));
                }
                _ if self.value(arg, &bindings)? == *datum => {}
                _ => return None,
            }
        }
        Some(bindings)
    }

    fn values(&self, exprs: &[Expr], bindings: &Bindings) -> Option<Vec<Datum>> {
        exprs.iter().map(|expr| self.value(expr, bindings)).collect()
    }

    /// Nothing for the `min` or `max` of nothing.
    fn value(&self, expr: &Expr, bindings: &Bindings) -> Option<Datum> {
        Some(match expr {
            Expr::Var(var) => bindings.iter().find(|(bound, _)| bound == var).expect("it is bound").1.clone(),
            Expr::Wildcard => panic!("a wildcard has no value"),
            Expr::Const(datum) => datum.clone(),
            Expr::Set(exprs) => Datum::Set(self.values(exprs, bindings)?.into_iter().collect()),
            Expr::Operator(left, sign, right) => {
                let (left, right) = (int(&self.value(left, bindings)?), int(&self.value(right, bindings)?));
                Datum::Int(match *sign {
                    "+" => left + right,
                    "-" => left - right,
                    "*" => left * right,
                    "/" => left / right,
                    _ => left % right,
                })
            }
            Expr::Call(name, args) => {
                let args = self.values(args, bindings)?;
                match *name {
                    "size" => Datum::Int(members(&args[0]).len() as i64),
                    "union" => Datum::Set(members(&args[0]) | members(&args[1])),
                    "intersection" => Datum::Set(members(&args[0]) & members(&args[1])),
                    _ => Datum::Set(members(&args[0]) - members(&args[1])),
                }
            }
            Expr::Aggregate(fold, terms, body) => {
                let firsts =
                    self.whole(|| self.tuples(terms, body, bindings)).into_iter().map(|tuple| tuple[0].clone());
                match *fold {
                    "count" => Datum::Int(firsts.len() as i64),
                    "sum" => Datum::Int(firsts.map(|first| int(&first)).sum()),
                    "min" => firsts.min()?,
                    "max" => firsts.max()?,
                    _ => Datum::Set(firsts.collect()),
                }
            }
        })
    }
}

fn int(datum: &Datum) -> i64 {
    let Datum::Int(int) = datum else { panic!("the generator keeps to its types") };
    *int
}

fn members(datum: &Datum) -> &BTreeSet<Datum> {
    let Datum::Set(members) = datum else { panic!("the generator keeps to its types") };
    members
}
