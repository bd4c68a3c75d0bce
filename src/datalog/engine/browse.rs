//! What a prompt wants to know of a predicate without running a query: where it is defined, and what a column may hold.

use std::rc::Rc;

use fixedbitset::FixedBitSet;
use hashbrown::HashMap;

use super::Engine;
use crate::datalog::dormant::Waking;
use crate::datalog::explain::Fact;
use crate::datalog::interner::Id;
use crate::datalog::program::{Namespace, PredicateId};
use crate::datalog::rule::{Literal, Rule, Term};
use crate::datalog::stack::with_room;
use crate::datalog::syntax::Parser;
use crate::datalog::value::Value;
use crate::diagnostic::Diagnostics;
use crate::source::{FileId, Span};

/// How many facts one search for a column's values may look at, and how many atoms it may follow.
const MAX_ROWS: usize = 5_000_000;
const MAX_ATOMS: usize = 1000;

/// The statements that give a predicate its rows.
pub(crate) struct Definition {
    /// In the order of files and lines.
    pub rules: Vec<Span>,
    /// The first few stated facts, as a rule file would spell them.
    pub facts: Vec<(String, Span)>,
    pub fact_count: usize,
}

/// An atom's predicate, the column that is asked for, and the constants in the others.
type Question = (PredicateId, usize, Vec<Option<Id>>);

/// Follows a column down through the rules to stated facts. It joins nothing, so the values are only likely ones.
struct Search<'a> {
    engine: &'a Engine,
    /// An empty set says that nothing is known, as for a question that is still open or a computed value.
    known: HashMap<Question, Rc<FixedBitSet>>,
    rows: usize,
}

impl Search<'_> {
    fn column(&mut self, question: Question) -> Rc<FixedBitSet> {
        if let Some(found) = self.known.get(&question) {
            return Rc::clone(found);
        }
        if self.rows > MAX_ROWS || self.known.len() > MAX_ATOMS {
            return Rc::default();
        }
        self.known.insert(question.clone(), Rc::default());
        let (engine, (predicate, column, given)) = (self.engine, &question);
        let mut found = FixedBitSet::new();
        if let Some(log) = engine.evaluator.database.facts(*predicate) {
            self.rows += log.origins.len();
            let given: Vec<_> = given.iter().enumerate().filter_map(|(at, id)| Some((at, (*id)?))).collect();
            for row in log.cells.chunks_exact(engine.program.get(*predicate).arity) {
                if given.iter().all(|&(at, id)| row[at] == id) {
                    found.grow_and_insert(row[*column] as usize);
                }
            }
        }
        let clauses = engine.program.clauses.iter().filter(|clause| clause.predicate == *predicate);
        for rule in clauses.flat_map(|clause| clause.rules.iter()) {
            found.union_with(&with_room(|| self.rule(rule, *column, given)));
        }
        let found = Rc::new(found);
        self.known.insert(question, Rc::clone(&found));
        found
    }

    /// The values on which the atoms of `rule` agree.
    fn rule(&mut self, rule: &Rule<PredicateId>, column: usize, given: &[Option<Id>]) -> FixedBitSet {
        let head = || rule.head.iter().zip(given).filter_map(|(term, id)| Some((*term, (*id)?)));
        if head().any(|(term, id)| term.constant().is_some_and(|own| own != id)) {
            return FixedBitSet::new();
        }
        let asked = rule.head[column];
        if let Term::Const(id) = asked {
            return FixedBitSet::from_iter([id as usize]);
        }
        let value = |arg: &Term| arg.constant().or_else(|| Some(head().find(|(term, _)| term == arg)?.1));
        let mut agreed: Option<FixedBitSet> = None;
        for literal in &rule.body {
            let Literal::Atom(atom) = literal else { continue };
            let Some(at) = atom.args.iter().position(|&arg| arg == asked) else { continue };
            let found = self.column((atom.source, at, atom.args.iter().map(value).collect()));
            if !found.is_clear() {
                agreed.get_or_insert_with(|| (*found).clone()).intersect_with(&found);
            }
        }
        agreed.unwrap_or_default()
    }
}

impl Engine {
    /// The rules and up to `facts` facts of the predicate `name`. A private one counts if the user sees no such name.
    pub(crate) fn definition(&mut self, name: &str, facts: usize) -> Result<Option<Definition>, Diagnostics> {
        let id = self.program.resolve(name, Namespace::User).or_else(|| self.program.own(name, Namespace::Library));
        let Some(id) = id else { return Ok(None) };
        self.wake(vec![id], Waking::All)?;
        let clauses = self.program.clauses.iter().filter(|clause| clause.predicate == id);
        let mut rules: Vec<Span> = clauses.map(|clause| clause.rules[0].origin.place.0).collect();
        rules.sort_unstable();
        let facts = self.stated(id).take(facts).map(|(row, origin)| (self.spell(id, row), origin)).collect();
        Ok(Some(Definition { rules, facts, fact_count: self.stated(id).count() }))
    }

    /// The values that `column` of `name` is likely to hold after the arguments `before`, as they were typed. The work
    /// is bounded, and derives no row.
    pub(crate) fn likely_values(&mut self, name: &str, column: usize, before: &[&str]) -> Vec<Value> {
        let id = self.program.resolve(name, Namespace::User).filter(|&id| column < self.program.get(id).arity);
        let Some(id) = id.filter(|&id| self.wake(vec![id], Waking::Live).is_ok()) else { return Vec::new() };
        let (arity, values) = (self.program.get(id).arity, &mut self.calculator.values);
        let constant = |at: usize| with_room(|| Parser::constant(FileId::UNKEPT, before.get(at)?, values));
        let given = (0..arity).map(constant).collect();
        let found = Search { engine: self, known: HashMap::new(), rows: 0 }.column((id, column, given));
        found.ones().map(|id| self.calculator.values.value(id as Id)).collect()
    }

    pub(super) fn stated(&self, id: PredicateId) -> impl Iterator<Item = (&[Id], Span)> {
        self.evaluator.database.facts(id).into_iter().flat_map(move |log| log.rows(self.program.get(id).arity))
    }

    /// A row of `id` as a fact.
    pub(super) fn spell(&self, id: PredicateId, row: &[Id]) -> String {
        let values = row.iter().map(|&cell| self.calculator.values.value(cell)).collect();
        format!("{}.", Fact { predicate: self.program.get(id).name.clone(), values })
    }

    /// The name of each function that rules may call.
    #[cfg(test)]
    pub(crate) fn function_names(&self) -> impl Iterator<Item = &str> {
        self.functions.names()
    }
}
