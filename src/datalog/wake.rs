//! Loads a library as dormant statements, and later parses and checks those that are needed.

use std::sync::Arc;

use fixedbitset::FixedBitSet;

use super::dormant::{Dormant, Sleeper};
use super::facts::FactLog;
use super::load::Loader;
use super::program::{Namespace, PredicateId, Program};
use super::rule::{Rule, atoms};
use super::syntax::ast::{Statement, StatementKind};
use super::syntax::{Parser, Skimmed, skim};
use crate::diagnostic::Diagnostic;
use crate::source::{FileId, SourceFile, Span};

/// The predicates that `rules` read.
pub(super) fn reads(rules: &[Rule<PredicateId>]) -> impl Iterator<Item = PredicateId> {
    rules.iter().flat_map(|rule| atoms(&rule.body)).map(|(atom, _)| atom.source)
}

impl Program {
    /// The predicates that may have a row.
    pub(super) fn possible(&self, has_facts: impl Fn(PredicateId) -> bool) -> FixedBitSet {
        let mut possible = FixedBitSet::with_capacity(self.len());
        possible.extend((0..self.len()).filter(|&id| has_facts(PredicateId(id))));
        possible.extend(self.clauses.iter().map(|clause| clause.predicate.0));
        self.dormant.add_possible(&mut possible);
        possible
    }
}

impl Loader<'_> {
    /// Defines the predicates of `files`, and leaves their facts and rules dormant.
    pub fn skim(&mut self, files: Vec<SourceFile>) {
        let files: Vec<Arc<SourceFile>> = files.into_iter().map(Arc::new).collect();
        let mut outlines = Vec::new();
        for file in &files {
            let id = self.sources.add(Arc::clone(file));
            for skimmed in skim(file.text()) {
                match skimmed {
                    Skimmed::Declaration(offset) => self.load_one(id, offset),
                    Skimmed::Clause(outline) => outlines.push((Span::new(id, outline.range.clone()), outline)),
                }
            }
        }
        let heads: Vec<_> =
            outlines.iter().map(|(span, outline)| self.define(outline.head, outline.arity, *span)).collect();
        let program = &mut self.change.program;
        let sleepers = outlines.iter().zip(heads).map(|((span, outline), head)| {
            let needs = outline.needs.iter().filter_map(|name| program.own(name, Namespace::Library));
            Sleeper { head, span: *span, needs: needs.collect() }
        });
        program.dormant = Dormant::new(sleepers.collect());
    }

    /// Wakes all that lies beneath `waiting` or, given the `possible` predicates, what may fire of it.
    pub fn wake(&mut self, mut waiting: Vec<PredicateId>, possible: Option<&FixedBitSet>, reached: &mut FixedBitSet) {
        if waiting.is_empty() || self.change.program.dormant.is_empty() {
            return;
        }
        let asker = std::mem::replace(&mut self.namespace, Namespace::Library);
        let mut awake = vec![Vec::new(); self.change.program.len()];
        self.change.program.clauses.iter().enumerate().for_each(|(at, clause)| awake[clause.predicate.0].push(at));
        reached.grow(awake.len());
        while let Some(predicate) = waiting.pop() {
            if !reached.put(predicate.0) {
                let known = self.change.program.clauses.len();
                let spans = self.change.program.dormant.wake(predicate, possible);
                spans.into_iter().for_each(|span| self.load_one(span.file(), span.range().start));
                let clauses = &self.change.program.clauses;
                let own = awake[predicate.0].iter().map(|&at| &clauses[at]).chain(&clauses[known..]);
                waiting.extend(own.flat_map(|clause| reads(&clause.rules)));
            }
        }
        self.namespace = asker;
    }

    fn load_one(&mut self, file: FileId, offset: usize) {
        let text = self.sources.get(file).text();
        let statement = Parser::new(file, text).at(offset).next(&mut self.calculator.values);
        let outcome = statement.map(|statement| self.add(statement?));
        self.change.diagnostics.extend(outcome.and_then(Result::err));
    }

    fn add(&mut self, statement: Statement) -> Result<(), Diagnostic> {
        match statement.kind {
            StatementKind::Declaration(declaration) => self.declare(&declaration),
            StatementKind::Fact(name, row) => {
                self.add_facts(&name.text, row.len(), FactLog { cells: row, origins: vec![statement.span] })
            }
            _ => self.check(&statement),
        }
    }
}
