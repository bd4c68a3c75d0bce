//! Makes programs that are safe, well typed and stratified by construction, over few values so that joins meet.

use super::ast::{Body, Datum, Expr, Literal, Query, Rule, Var};
use crate::support::Dice;

const TAGS: [&str; 3] = ["t0", "t1", "t2"];

/// Level 0 holds the facts, and a query stands above every rule.
const TOP_LEVEL: usize = 3;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Int,
    Word,
    Set,
    /// Integers and words, so that arithmetic needs `is_int` as a guard.
    Mixed,
    /// A last column whose constants put one predicate's rules on several levels.
    Tag,
}

#[derive(Clone)]
struct Predicate {
    columns: Vec<Kind>,
    /// One, or one for each of [`TAGS`].
    levels: Vec<usize>,
}

/// What holds at one point of a body.
#[derive(Clone, Default)]
struct Scope {
    bound: Vec<(Var, Kind)>,
    /// Variables that a guard keeps from being zero.
    nonzero: Vec<Var>,
    /// The highest level that may be read here, and the highest that is finished.
    readable: usize,
    finished: usize,
    braces: u8,
    nesting: usize,
    /// Directly under `not`, where no variable may be introduced.
    negated: bool,
    /// In one branch of a `;`, whose own variables a query cannot show.
    branching: bool,
}

impl Scope {
    fn within_braces(&self, readable: usize) -> Self {
        Self { readable, braces: self.braces + 1, nesting: self.nesting + 1, negated: false, ..self.clone() }
    }

    fn of_kind(&self, kind: Kind) -> Vec<Var> {
        let fits = |other: Kind| other == kind || (kind == Kind::Mixed && matches!(other, Kind::Int | Kind::Word));
        self.bound.iter().filter(|&&(_, other)| fits(other)).map(|&(var, _)| var).collect()
    }
}

pub struct Generator {
    pub dice: Dice,
    predicates: Vec<Predicate>,
    ints: usize,
    /// The chance, in percent, that a condition is more than an atom.
    richness: usize,
    /// How many variables each depth of braces has.
    names: [usize; 8],
}

fn int(int: i64) -> Expr {
    Expr::Const(Datum::Int(int))
}

fn operator(left: Expr, sign: &'static str, right: Expr) -> Expr {
    Expr::Operator(Box::new(left), sign, Box::new(right))
}

impl Generator {
    pub fn new(seed: u64) -> Self {
        let mut dice = Dice(seed);
        let (ints, richness) = (dice.pick(&[3, 4, 5, 8]), dice.pick(&[10, 40, 60, 80]));
        let kinds: &[Kind] = match dice.percent(50) {
            true => &[Kind::Int],
            false => &[Kind::Int, Kind::Int, Kind::Int, Kind::Int, Kind::Word, Kind::Set, Kind::Mixed],
        };
        let top = 1 + dice.below(TOP_LEVEL);
        let mut predicates: Vec<_> =
            [1, 2].map(|arity| Predicate { columns: vec![Kind::Int; arity], levels: vec![0] }).into();
        for index in 0..3 + dice.below(5) {
            let arity =
                if dice.percent(7) { 5 + dice.below(10) } else { dice.pick(&[0, 1, 1, 2, 2, 2, 2, 2, 3, 3, 4]) };
            let mut columns: Vec<Kind> = (0..arity).map(|_| dice.pick(kinds)).collect();
            let mut levels = vec![if index == 0 { 0 } else { 1 + dice.below(top) }];
            if index > 0 && dice.percent(20) {
                columns.push(Kind::Tag);
                levels = TAGS.iter().map(|_| 1 + dice.below(top)).collect();
            }
            predicates.push(Predicate { columns, levels });
        }
        Self { dice, predicates, ints, richness, names: [0; 8] }
    }

    pub fn predicates(&self) -> usize {
        self.predicates.len()
    }

    pub fn declarations(&mut self) -> Vec<String> {
        let typed = self.dice.percent(50);
        let column = |(index, kind): (usize, &Kind)| match kind {
            Kind::Int if typed => format!("c{index}: int"),
            Kind::Word | Kind::Tag if typed => format!("c{index}: text"),
            Kind::Set if typed => format!("c{index}: set"),
            _ => format!("c{index}"),
        };
        let declare = |(number, predicate): (usize, &Predicate)| {
            let columns: Vec<String> = predicate.columns.iter().enumerate().map(column).collect();
            format!(".decl p{number}({})", columns.join(", "))
        };
        self.predicates.iter().enumerate().map(declare).collect()
    }

    /// Facts and rules for every predicate.
    pub fn program(&mut self) -> Vec<Rule> {
        let mut rules = Vec::new();
        for (number, Predicate { columns, levels }) in self.predicates.clone().into_iter().enumerate() {
            let facts = match levels[0] {
                0 => 2 + self.dice.below(self.ints * columns.len().min(2) + 1),
                _ => self.dice.pick(&[0, 0, 1, 3]),
            };
            for _ in 0..facts {
                let head = columns.iter().map(|&kind| Expr::Const(self.constant(kind))).collect();
                rules.push(Rule { predicate: number, head, body: Vec::new(), level: 0 });
            }
            for (tag, &level) in levels.iter().enumerate().filter(|&(_, &level)| level > 0) {
                rules.push(self.rule(number, tag, level - 1));
                for _ in 0..self.dice.below(if levels.len() == 1 { 3 } else { 2 }) {
                    rules.push(self.rule(number, tag, level));
                }
                if levels.len() == 1 && !columns.is_empty() && self.dice.percent(30) {
                    rules.push(self.linear_rule(number));
                }
            }
        }
        rules
    }

    fn start(&mut self, readable: usize, level: usize) -> Scope {
        self.names = [0; 8];
        Scope { readable, finished: level - 1, ..Scope::default() }
    }

    fn rule(&mut self, number: usize, tag: usize, readable: usize) -> Rule {
        let Predicate { columns, levels } = self.predicates[number].clone();
        let mut scope = self.start(readable, levels[tag]);
        let mut body = self.body(&mut scope, 4);
        let mut head = Vec::new();
        for kind in columns {
            head.push(match kind {
                Kind::Tag if self.dice.percent(25) => {
                    let var = Expr::Var(self.fresh(&mut scope, kind));
                    body.push(Literal::Compare(var.clone(), "=", Expr::Const(Datum::Word(TAGS[tag]))));
                    var
                }
                Kind::Tag => Expr::Const(Datum::Word(TAGS[tag])),
                _ if self.dice.percent(self.richness / 6) => self.expr(kind, &scope),
                _ => self.term(kind, &scope),
            });
        }
        Rule { predicate: number, head, body, level: levels[tag] }
    }

    /// A recursion that hands all its columns but one up unchanged, which bound queries treat specially.
    fn linear_rule(&mut self, number: usize) -> Rule {
        let Predicate { columns, levels } = self.predicates[number].clone();
        let mut scope = self.start(levels[0] - 1, levels[0]);
        let mut head: Vec<Expr> = columns.iter().map(|&kind| Expr::Var(self.fresh(&mut scope, kind))).collect();
        let mut body = vec![Literal::Atom(number, head.clone())];
        let moved = self.dice.below(columns.len());
        if self.dice.percent(85) {
            scope.bound = vec![scope.bound[moved]];
        }
        if columns[moved] == Kind::Int {
            let next = Expr::Var(self.fresh(&mut scope, Kind::Int));
            let step = vec![std::mem::replace(&mut head[moved], next.clone()), next];
            body.push(Literal::Atom(1, self.dice.shuffled(step)));
        }
        if columns[moved] != Kind::Int || self.dice.percent(40) {
            body.extend(self.body(&mut scope, 1));
            head[moved] = self.term(columns[moved], &scope);
        }
        Rule { predicate: number, head, body, level: levels[0] }
    }

    /// Any body.
    pub fn query(&mut self) -> Query {
        let mut scope = self.start(TOP_LEVEL, TOP_LEVEL + 1);
        let body = self.body(&mut scope, 3);
        let mut shown = Vec::new();
        scope.bound.iter().for_each(|&(var, _)| shown.extend((!shown.contains(&var)).then_some(var)));
        Query { shown, body }
    }

    /// One atom, each of whose columns is a constant with the chance `bound`. They come from `row` if there is one.
    pub fn lookup(&mut self, number: usize, bound: usize, row: Option<&Vec<Datum>>) -> Query {
        let (mut shown, mut args) = (Vec::new(), Vec::new());
        for (index, kind) in self.predicates[number].columns.clone().into_iter().enumerate() {
            args.push(if self.dice.percent(bound) {
                Expr::Const(row.map_or_else(|| self.constant(kind), |row| row[index].clone()))
            } else {
                shown.push(Var { depth: 0, index, hidden: false });
                Expr::Var(shown[shown.len() - 1])
            });
        }
        Query { shown, body: vec![Literal::Atom(number, args)] }
    }

    fn constant(&mut self, kind: Kind) -> Datum {
        match kind {
            Kind::Int => Datum::Int(self.dice.below(self.ints) as i64),
            Kind::Word => Datum::Word(self.dice.pick(&["a", "b", "C d"])),
            Kind::Tag => Datum::Word(self.dice.pick(&TAGS)),
            Kind::Set => Datum::Set((0..self.dice.below(4)).map(|_| self.constant(Kind::Int)).collect()),
            Kind::Mixed if self.dice.percent(60) => self.constant(Kind::Int),
            Kind::Mixed => self.constant(Kind::Word),
        }
    }

    fn fresh(&mut self, scope: &mut Scope, kind: Kind) -> Var {
        let count = &mut self.names[usize::from(scope.braces)];
        *count += 1;
        let var = Var { depth: scope.braces, index: *count, hidden: scope.branching };
        scope.bound.push((var, kind));
        var
    }

    /// A bound variable, likelier a late one, or else a constant.
    fn term(&mut self, kind: Kind, scope: &Scope) -> Expr {
        match &scope.of_kind(kind)[..] {
            vars if vars.is_empty() || self.dice.percent(10) => Expr::Const(self.constant(kind)),
            [.., last] if self.dice.percent(20) => Expr::Var(*last),
            vars => Expr::Var(self.dice.pick(vars)),
        }
    }

    /// Integers are wrapped round, so that nearly every recursion ends.
    fn expr(&mut self, kind: Kind, scope: &Scope) -> Expr {
        let may_nest = scope.nesting < 3;
        match (kind, self.dice.below(10)) {
            (Kind::Int, 0..4) if may_nest => match self.dice.pick(&["count", "sum", "min", "max"]) {
                "sum" => operator(self.aggregate("sum", scope), "mod", int(7)),
                fold => self.aggregate(fold, scope),
            },
            (Kind::Int, 4) => Expr::Call("size", vec![self.term(Kind::Set, scope)]),
            (Kind::Int, _) if !scope.nonzero.is_empty() && self.dice.percent(70) => operator(
                self.term(kind, scope),
                self.dice.pick(&["/", "mod"]),
                Expr::Var(self.dice.pick(&scope.nonzero)),
            ),
            (Kind::Int, _) => {
                let result = operator(self.term(kind, scope), self.dice.pick(&["+", "-", "*"]), self.term(kind, scope));
                operator(result, "mod", int(self.ints as i64))
            }
            (Kind::Set, 0..4) if may_nest => self.aggregate("set", scope),
            (Kind::Set, 4..7) => Expr::Set((0..self.dice.below(3)).map(|_| self.term(Kind::Int, scope)).collect()),
            (Kind::Set, _) => {
                let name = self.dice.pick(&["union", "intersection", "difference"]);
                Expr::Call(name, vec![self.term(kind, scope), self.expr(kind, scope)])
            }
            _ => self.term(kind, scope),
        }
    }

    fn aggregate(&mut self, fold: &'static str, scope: &Scope) -> Expr {
        let mut inner = scope.within_braces(scope.finished);
        self.names[usize::from(inner.braces)] = 0;
        let body = self.body(&mut inner, 2);
        let first = if self.dice.percent(15) { self.expr(Kind::Int, &inner) } else { self.term(Kind::Int, &inner) };
        let others = (0..self.dice.below(3)).map(|_| self.term(Kind::Mixed, &inner));
        Expr::Aggregate(fold, [first].into_iter().chain(others).collect(), body)
    }

    fn body(&mut self, scope: &mut Scope, longest: usize) -> Body {
        let mut body = Vec::new();
        for _ in 0..1 + self.dice.below(longest) {
            let chance = if scope.bound.is_empty() { 8 } else { self.richness / (1 + scope.nesting) };
            if scope.nesting < 3 && self.dice.percent(chance) {
                self.condition(scope, &mut body);
            } else {
                self.atom(scope, &mut body);
            }
        }
        body
    }

    fn atom(&mut self, scope: &mut Scope, body: &mut Body) {
        let (number, Predicate { columns, levels }) = loop {
            let number = self.dice.below(self.predicates.len());
            let lowest = self.predicates[number].levels.iter().min().copied().unwrap_or(0);
            if lowest == scope.readable || (lowest < scope.readable && self.dice.percent(50)) {
                break (number, self.predicates[number].clone());
            }
        };
        let (before, mut args, mut guards) = (scope.clone(), Vec::new(), Vec::new());
        let joins = 120 / columns.len().max(2);
        for &kind in &columns {
            let tags = TAGS.into_iter().zip(&levels);
            let (allowed, barred): (Vec<_>, Vec<_>) = tags.partition(|&(_, &level)| level <= scope.readable);
            args.push(match kind {
                // A variable may stand for the tag, where the body excludes those that are not to be read yet.
                Kind::Tag if !scope.negated && self.dice.percent(40) => {
                    let var = Expr::Var(self.fresh(scope, kind));
                    let unequal = |&(tag, _)| Literal::Compare(var.clone(), "!=", Expr::Const(Datum::Word(tag)));
                    guards.extend(barred.iter().map(unequal));
                    var
                }
                Kind::Tag => Expr::Const(Datum::Word(self.dice.pick(&allowed).0)),
                _ if self.dice.percent(self.richness * joins / 1000) => self.expr(kind, &before),
                _ if !before.of_kind(kind).is_empty() && self.dice.percent(joins) => self.term(kind, &before),
                _ if self.dice.percent(joins / 7) => self.term(kind, scope),
                _ if scope.negated || self.dice.percent(12) => Expr::Wildcard,
                _ => Expr::Var(self.fresh(scope, kind)),
            });
        }
        body.push(Literal::Atom(number, args));
        body.extend(guards);
    }

    fn condition(&mut self, scope: &mut Scope, body: &mut Body) {
        let kind = if scope.bound.is_empty() { Kind::Int } else { self.dice.pick(&scope.bound).1 };
        match (self.dice.below(13), self.term(kind, scope)) {
            (0..2, _) => {
                let nesting = scope.nesting + 1;
                let mut inner = Scope { readable: scope.finished, nesting, negated: true, ..scope.clone() };
                let longest = self.dice.pick(&[1, 2]);
                body.push(Literal::Not(self.body(&mut inner, longest)));
            }
            (2..5, _) => body.push(self.forall(scope)),
            (5, _) => body.push(self.alternatives(scope)),
            (6..8, _) if !scope.negated => {
                let (sign, kind, made) = match self.dice.below(5) {
                    0 => ("in", Kind::Set, Kind::Int),
                    1 => ("=", Kind::Set, Kind::Set),
                    _ => ("=", Kind::Int, Kind::Int),
                };
                let value = if self.dice.percent(25) { self.term(kind, scope) } else { self.expr(kind, scope) };
                body.push(Literal::Compare(Expr::Var(self.fresh(scope, made)), sign, value));
            }
            (_, Expr::Var(var)) if scope.bound.contains(&(var, Kind::Mixed)) => {
                body.push(Literal::Test("is_int", vec![Expr::Var(var)]));
                scope.bound.push((var, Kind::Int));
                body.push(Literal::Compare(Expr::Var(var), "<=", self.expr(Kind::Int, scope)));
            }
            (8..10, Expr::Var(var)) if kind == Kind::Int => self.guarded_division(var, scope, body),
            (10, left) if kind == Kind::Int => {
                body.push(Literal::Compare(left, self.dice.pick(&["in", "not in"]), self.expr(Kind::Set, scope)));
            }
            (8..11, left) if kind == Kind::Set => {
                body.push(Literal::Test("subset", vec![left, self.expr(kind, scope)]))
            }
            (_, left) => {
                let signs = ["=", "!=", "!=", "<", "<=", ">", ">="];
                let sign = self.dice.pick(if matches!(kind, Kind::Int | Kind::Word) { &signs } else { &signs[..3] });
                let right = if self.dice.percent(60) { self.term(kind, scope) } else { self.expr(kind, scope) };
                body.push(Literal::Compare(left, sign, right));
            }
        }
    }

    /// Some guards are so costly that a planner would divide first.
    fn guarded_division(&mut self, divisor: Var, scope: &mut Scope, body: &mut Body) {
        let var = Expr::Var(divisor);
        let local = Expr::Var(Var { depth: scope.braces + 1, index: 0, hidden: false });
        let zero = Literal::Compare(local.clone(), "in", Expr::Set(vec![int(0)]));
        body.push(match self.dice.below(3) {
            0 => Literal::Compare(var.clone(), "!=", int(0)),
            1 => Literal::Not(vec![Literal::Compare(operator(var.clone(), "*", int(2)), "=", int(0))]),
            _ => Literal::Forall(vec![zero], vec![Literal::Compare(var.clone(), "!=", local)]),
        });
        scope.nonzero.push(divisor);
        let quotient = operator(int(4), "/", var);
        match self.dice.below(3) {
            0 => body.push(Literal::Compare(quotient, "<", int(4))),
            1 if !scope.negated => body.push(Literal::Compare(Expr::Var(self.fresh(scope, Kind::Int)), "=", quotient)),
            _ => body.extend(self.body(scope, 1)),
        }
    }

    fn alternatives(&mut self, scope: &mut Scope) -> Literal {
        let inner = Scope { nesting: scope.nesting + 1, branching: true, ..scope.clone() };
        let shared = (!scope.negated && self.dice.percent(60)).then(|| self.fresh(scope, Kind::Int));
        let branch = |_| {
            let mut inner = inner.clone();
            let mut body = self.body(&mut inner, 2);
            body.extend(shared.map(|var| Literal::Compare(Expr::Var(var), "=", self.term(Kind::Int, &inner))));
            body
        };
        Literal::Or((0..2).map(branch).collect())
    }

    fn forall(&mut self, scope: &Scope) -> Literal {
        let mut inner = scope.within_braces(scope.finished);
        self.names[usize::from(inner.braces)] = 0;
        // A variable that only the right side has is one that the `forall` can find.
        let candidates = scope.of_kind(Kind::Int);
        let candidate = (!candidates.is_empty() && self.dice.percent(60)).then(|| self.dice.pick(&candidates));
        inner.bound.retain(|&(var, _)| Some(var) != candidate);
        inner.nonzero.retain(|&var| Some(var) != candidate);
        let left = self.body(&mut inner, 2);
        inner.readable = scope.readable;
        let Some(candidate) = candidate else { return Literal::Forall(left, self.body(&mut inner, 2)) };
        let is_pair =
            |predicate: &Predicate| predicate.columns == [Kind::Int; 2] && predicate.levels[0] <= scope.readable;
        let pairs: Vec<usize> = (0..self.predicates.len()).filter(|&at| is_pair(&self.predicates[at])).collect();
        let branch = |_| {
            let args = vec![Expr::Var(candidate), self.term(Kind::Int, &inner)];
            let mut body = vec![Literal::Atom(self.dice.pick(&pairs), self.dice.shuffled(args))];
            let mut inner = Scope { nonzero: [&inner.nonzero[..], &scope.nonzero].concat(), ..inner.clone() };
            inner.bound.push((candidate, Kind::Int));
            if self.dice.percent(40) {
                body.extend(self.body(&mut inner, 2));
            }
            body
        };
        let mut branches: Vec<Body> = (0..2).map(branch).collect();
        Literal::Forall(left, if self.dice.percent(25) { vec![Literal::Or(branches)] } else { branches.remove(0) })
    }
}
