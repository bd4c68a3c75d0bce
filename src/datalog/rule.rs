//! Rules in the form that every later pass works on: a head and one conjunction of literals.
//!
//! Disjunctions are multiplied out, an atom's arguments are variables or constants, and variables are numbered so
//! that those local to different braces differ. `S` is what an atom reads: first a predicate, then a node of the
//! dependency graph, and last a stored relation. A rewritten rule keeps the [`Origin`] of the rule as written.

use std::sync::Arc;

use super::builtin::Function;
use super::interner::Id;
use crate::source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Var(pub usize);

impl Var {
    /// Belongs to no rule. Within a nested plan it numbers the outer rows.
    pub const TAG: Var = Var(0);
}

/// The planner copies these all the time, so those of a rule of the usual size need no allocation.
#[derive(Clone, Default)]
pub(crate) struct VarSet {
    first: u64,
    /// The variables from 64 on, ascending.
    others: Vec<Var>,
}

impl VarSet {
    pub fn contains(&self, var: Var) -> bool {
        if var.0 < 64 { self.first >> var.0 & 1 == 1 } else { self.others.binary_search(&var).is_ok() }
    }

    pub fn insert(&mut self, var: Var) {
        if var.0 < 64 {
            self.first |= 1 << var.0;
        } else if let Err(at) = self.others.binary_search(&var) {
            self.others.insert(at, var);
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = Var> {
        let rests = std::iter::successors(Some(self.first), |rest| Some(rest & rest.checked_sub(1)?));
        let first = rests.take_while(|&rest| rest != 0).map(|rest| Var(rest.trailing_zeros() as usize));
        first.chain(self.others.iter().copied())
    }

    /// Whether `term` has a value once these variables do.
    pub fn binds(&self, term: Term) -> bool {
        term.var().is_none_or(|var| self.contains(var))
    }
}

impl Extend<Var> for VarSet {
    fn extend<I: IntoIterator<Item = Var>>(&mut self, vars: I) {
        vars.into_iter().for_each(|var| self.insert(var));
    }
}

impl FromIterator<Var> for VarSet {
    fn from_iter<I: IntoIterator<Item = Var>>(vars: I) -> Self {
        let mut set = Self::default();
        set.extend(vars);
        set
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Term {
    Var(Var),
    Const(Id),
}

impl Term {
    pub fn var(self) -> Option<Var> {
        match self {
            Term::Var(var) => Some(var),
            Term::Const(_) => None,
        }
    }

    pub fn constant(self) -> Option<Id> {
        match self {
            Term::Var(_) => None,
            Term::Const(id) => Some(id),
        }
    }
}

/// The variables among `terms`.
pub(crate) fn vars_of(terms: &[Term]) -> impl Iterator<Item = Var> {
    terms.iter().filter_map(|term| term.var())
}

/// Where something was written. Places are all equal, so that rules compare by what they say.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Place(pub Span);

impl PartialEq for Place {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

#[derive(Clone, PartialEq)]
pub(crate) enum Expr {
    Term(Term),
    Call(Function, Vec<Expr>),
    Set(Vec<Expr>),
}

impl Expr {
    pub fn term(&self) -> Option<Term> {
        match *self {
            Expr::Term(term) => Some(term),
            _ => None,
        }
    }

    pub fn visit_vars(&self, visit: &mut impl FnMut(Var)) {
        match self {
            Expr::Term(term) => term.var().into_iter().for_each(visit),
            Expr::Call(_, args) | Expr::Set(args) => args.iter().for_each(|arg| arg.visit_vars(visit)),
        }
    }

    fn is_bound(&self, bound: &VarSet) -> bool {
        let mut all = true;
        self.visit_vars(&mut |var| all &= bound.contains(var));
        all
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Comparator {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    In,
}

impl Comparator {
    pub fn from_symbol(symbol: &str) -> Self {
        match symbol {
            "=" => Self::Equal,
            "!=" => Self::Unequal,
            "<" => Self::Less,
            "<=" => Self::AtMost,
            ">" => Self::Greater,
            ">=" => Self::AtLeast,
            _ => Self::In,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Fold {
    Count,
    Sum,
    Min,
    Max,
    Set,
}

impl Fold {
    pub fn from_name(name: &str) -> Self {
        match name {
            "count" => Self::Count,
            "sum" => Self::Sum,
            "min" => Self::Min,
            "max" => Self::Max,
            _ => Self::Set,
        }
    }
}

#[derive(Clone, PartialEq)]
pub(crate) struct Atom<S> {
    pub source: S,
    pub args: Vec<Term>,
    pub place: Place,
}

impl<S> Atom<S> {
    /// The same arguments and place over another source.
    pub fn reading<T>(&self, source: T) -> Atom<T> {
        Atom { source, args: self.args.clone(), place: self.place }
    }

    /// The atom of `source` that has this one's arguments at `columns`.
    pub fn project<T>(&self, source: T, columns: &[usize]) -> Atom<T> {
        Atom { source, args: columns.iter().map(|&column| self.args[column]).collect(), place: self.place }
    }

    /// Each constant with its column.
    pub fn constants(&self) -> Vec<(usize, Id)> {
        self.args.iter().enumerate().filter_map(|(column, arg)| Some((column, arg.constant()?))).collect()
    }

    /// The columns that have a value once `bound` do.
    pub fn bound_columns(&self, bound: &VarSet) -> Vec<usize> {
        (0..self.args.len()).filter(|&column| bound.binds(self.args[column])).collect()
    }
}

#[derive(Clone, PartialEq)]
pub(crate) struct Comparison {
    pub left: Expr,
    pub comparator: Comparator,
    pub right: Expr,
    pub place: Place,
}

/// What a comparison does once some variables are bound.
pub(crate) enum Mode<'a> {
    Test,
    Assign(Var, &'a Expr),
    /// Binds the variable to each member of the set.
    Members(Var, &'a Expr),
}

impl Comparison {
    pub fn mode(&self, bound: &VarSet) -> Option<Mode<'_>> {
        let var = |side: &Expr| side.term()?.var();
        match (self.left.is_bound(bound), self.comparator, self.right.is_bound(bound)) {
            (true, _, true) => Some(Mode::Test),
            (false, Comparator::Equal, true) => Some(Mode::Assign(var(&self.left)?, &self.right)),
            (true, Comparator::Equal, false) => Some(Mode::Assign(var(&self.right)?, &self.left)),
            (false, Comparator::In, true) => Some(Mode::Members(var(&self.left)?, &self.right)),
            _ => None,
        }
    }

    /// The `c` of `var = c` or `c = var`, and likewise for another symmetric comparator.
    pub fn constant_for(&self, var: Var, comparator: Comparator) -> Option<Id> {
        match (self.left.term()?, self.right.term()?) {
            _ if self.comparator != comparator => None,
            (Term::Var(other), Term::Const(id)) | (Term::Const(id), Term::Var(other)) => (other == var).then_some(id),
            _ => None,
        }
    }

    /// Whether it calls a function or builds a set.
    pub fn computes(&self) -> bool {
        self.left.term().is_none() || self.right.term().is_none()
    }
}

pub(crate) type Conjunction<S> = Vec<Literal<S>>;

/// In the nested forms, `outer` lists the variables that belong to the body around them.
#[derive(Clone, PartialEq)]
pub(crate) enum Literal<S> {
    Atom(Atom<S>),
    Compare(Comparison),
    /// `body` has no solution.
    Absent {
        outer: Vec<Var>,
        body: Conjunction<S>,
        place: Place,
    },
    /// Each solution of `left` extends to one of an alternative in `right`.
    Forall {
        outer: Vec<Var>,
        left: Conjunction<S>,
        right: Vec<Conjunction<S>>,
        place: Place,
    },
    Aggregate {
        outer: Vec<Var>,
        head: Aggregation,
        body: Vec<Conjunction<S>>,
    },
}

#[derive(Clone, PartialEq)]
pub(crate) struct Aggregation {
    pub fold: Fold,
    pub terms: Vec<Term>,
    pub result: Var,
    pub place: Place,
}

/// How a rule reads an atom. Only a positive read may be recursive.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Polarity {
    Positive,
    Negated,
    Aggregated,
    Quantified,
}

impl<S> Literal<S> {
    pub fn place(&self) -> Place {
        match self {
            Literal::Atom(Atom { place, .. })
            | Literal::Compare(Comparison { place, .. })
            | Literal::Absent { place, .. }
            | Literal::Forall { place, .. }
            | Literal::Aggregate { head: Aggregation { place, .. }, .. } => *place,
        }
    }

    /// Visits the variables that this literal shares with the conjunction that holds it.
    pub fn visit_vars(&self, visit: &mut impl FnMut(Var)) {
        match self {
            Literal::Atom(atom) => vars_of(&atom.args).for_each(visit),
            Literal::Compare(comparison) => {
                comparison.left.visit_vars(visit);
                comparison.right.visit_vars(visit);
            }
            Literal::Absent { outer, .. } | Literal::Forall { outer, .. } => outer.iter().copied().for_each(visit),
            Literal::Aggregate { outer, head, .. } => outer.iter().copied().chain([head.result]).for_each(visit),
        }
    }

    /// Whether this can be evaluated once `bound` have values. Afterwards all its variables have.
    pub fn is_ready(&self, bound: &VarSet) -> bool {
        match self {
            Literal::Atom(_) => true,
            Literal::Compare(comparison) => comparison.mode(bound).is_some(),
            Literal::Absent { outer, .. } | Literal::Forall { outer, .. } | Literal::Aggregate { outer, .. } => {
                outer.iter().all(|&var| bound.contains(var))
            }
        }
    }

    /// Each conjunction directly within this literal, with how it is read.
    pub fn nested(&self) -> impl Iterator<Item = (&Conjunction<S>, Polarity)> {
        let (first, others, polarity): (_, &[_], _) = match self {
            Literal::Atom(_) | Literal::Compare(_) => (None, &[], Polarity::Positive),
            Literal::Absent { body, .. } => (Some((body, Polarity::Negated)), &[], Polarity::Negated),
            Literal::Forall { left, right, .. } => (Some((left, Polarity::Quantified)), right, Polarity::Positive),
            Literal::Aggregate { body, .. } => (None, body, Polarity::Aggregated),
        };
        first.into_iter().chain(others.iter().map(move |other| (other, polarity)))
    }

    /// Whether evaluating this can fail, as a division or the comparison of text with a number can.
    pub fn is_fallible(&self) -> bool {
        match self {
            Literal::Compare(comparison) => {
                comparison.computes() || !matches!(comparison.comparator, Comparator::Equal | Comparator::Unequal)
            }
            Literal::Aggregate { head, .. } if head.fold != Fold::Count => true,
            _ => self.nested().any(|(body, _)| body.iter().any(Literal::is_fallible)),
        }
    }
}

/// The variables of a conjunction, leaving out those local to its nested forms.
pub(crate) fn body_vars<S>(body: &[Literal<S>]) -> VarSet {
    let mut vars = VarSet::default();
    body.iter().for_each(|literal| literal.visit_vars(&mut |var| vars.insert(var)));
    vars
}

/// Binds all that `body` can bind, starting from `bound`, and returns the literals that never become ready.
pub(crate) fn saturate<'a, S>(body: &'a [Literal<S>], bound: &mut VarSet) -> Vec<&'a Literal<S>> {
    let mut stuck: Vec<_> = body.iter().collect();
    while let Some(index) = stuck.iter().position(|literal| literal.is_ready(bound)) {
        stuck.remove(index).visit_vars(&mut |var| bound.insert(var));
    }
    stuck
}

/// Every atom of `body`, nested ones included, with how it is read.
pub(crate) fn atoms<S>(body: &[Literal<S>]) -> Vec<(&Atom<S>, Polarity)> {
    let mut found = Vec::new();
    for literal in body {
        if let Literal::Atom(atom) = literal {
            found.push((atom, Polarity::Positive));
        }
        for (nested, polarity) in literal.nested() {
            let stricter = |inner| if polarity == Polarity::Positive { inner } else { polarity };
            found.extend(atoms(nested).into_iter().map(|(atom, inner)| (atom, stricter(inner))));
        }
    }
    found
}

/// What each atom of `rules` reads.
pub(crate) fn reads<S: Copy>(rules: &[Rule<S>]) -> impl Iterator<Item = S> {
    rules.iter().flat_map(|rule| atoms(&rule.body)).map(|(atom, _)| atom.source)
}

/// A copy of `body` with every atom replaced, in the order of [`atoms`].
pub(crate) fn map_atoms<S, T>(body: &[Literal<S>], map: &mut impl FnMut(&Atom<S>) -> Atom<T>) -> Conjunction<T> {
    map_atoms_given(body, &[], &mut |atom, _| map(atom))
}

/// The comparisons that stand directly in `body`.
pub(crate) fn comparisons<S>(body: &[Literal<S>]) -> impl Iterator<Item = &Comparison> {
    body.iter().filter_map(|literal| match literal {
        Literal::Compare(comparison) => Some(comparison),
        _ => None,
    })
}

/// Like [`map_atoms`], and tells `map` the comparisons that hold wherever the atom's rows matter: those `around`,
/// those of its own conjunction and of each around it and, on the right of a `forall`, those on the left.
pub(crate) fn map_atoms_given<S, T>(
    body: &[Literal<S>],
    around: &[&Comparison],
    map: &mut impl FnMut(&Atom<S>, &[&Comparison]) -> Atom<T>,
) -> Conjunction<T> {
    let given: Vec<_> = around.iter().copied().chain(comparisons(body)).collect();
    let literals = body.iter().map(|literal| match literal {
        Literal::Atom(atom) => Literal::Atom(map(atom, &given)),
        Literal::Compare(comparison) => Literal::Compare(comparison.clone()),
        Literal::Absent { outer, body, place } => {
            Literal::Absent { outer: outer.clone(), body: map_atoms_given(body, &given, map), place: *place }
        }
        Literal::Forall { outer, left, right, place } => {
            let after_left: Vec<_> = given.iter().copied().chain(comparisons(left)).collect();
            Literal::Forall {
                outer: outer.clone(),
                left: map_atoms_given(left, &given, map),
                right: right.iter().map(|body| map_atoms_given(body, &after_left, map)).collect(),
                place: *place,
            }
        }
        Literal::Aggregate { outer, head, body } => Literal::Aggregate {
            outer: outer.clone(),
            head: head.clone(),
            body: body.iter().map(|body| map_atoms_given(body, &given, map)).collect(),
        },
    });
    literals.collect()
}

/// The statement that a rule comes from.
#[derive(PartialEq)]
pub(crate) struct Origin {
    pub place: Place,
    /// The head's predicate, or nothing for a query.
    pub predicate: Option<String>,
    pub spelling: Spelling,
}

/// Where a statement's variables are written. Like places, spellings are all equal.
#[derive(Default)]
pub(crate) struct Spelling {
    /// For each variable: its first use, or the expression that it stands for.
    pub first_uses: Vec<Option<Span>>,
    pub mentions: Vec<(Span, Var)>,
    /// Each use of a parameter, with its value.
    pub parameters: Vec<(Span, Id)>,
    /// The head before any `X = c` of the body was written into it.
    pub head: Vec<Term>,
}

impl PartialEq for Spelling {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

#[derive(Clone, PartialEq)]
pub(crate) struct Rule<S> {
    pub head: Vec<Term>,
    pub body: Conjunction<S>,
    /// One more than the highest variable, local ones included.
    pub vars: usize,
    pub origin: Arc<Origin>,
}

impl<S> Rule<S> {
    /// A rule with the same variables and origin.
    pub fn rewritten<T>(&self, head: Vec<Term>, body: Conjunction<T>) -> Rule<T> {
        Rule { head, body, vars: self.vars, origin: Arc::clone(&self.origin) }
    }
}
