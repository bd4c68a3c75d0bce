//! Loads a library as dormant statements, and later parses and checks those that are needed.

use std::cell::RefCell;
use std::sync::Arc;

use fixedbitset::FixedBitSet;
use hashbrown::HashMap;
use rayon::prelude::{IndexedParallelIterator, IntoParallelRefIterator, ParallelIterator};

use super::database::Database;
use super::dormant::{Dormant, Need, Sleeper, Waking};
use super::facts::FactLog;
use super::interner::{Id, Interner};
use super::load::Loader;
use super::program::{Namespace, PredicateId, Program};
use super::rule::{Rule, atoms};
use super::syntax::ast::{Statement, StatementKind};
use super::syntax::{Outline, Parser, Sketch, Skimmed, skim};
use crate::diagnostic::Diagnostic;
use crate::source::{FileId, SourceFile, Span};

/// Looking through more facts for a constant would cost more than the rules that it might leave asleep.
const MAX_SCANNED_ROWS: usize = 1 << 15;

/// The predicates that `rules` read.
pub(super) fn reads(rules: &[Rule<PredicateId>]) -> impl Iterator<Item = PredicateId> {
    rules.iter().flat_map(|rule| atoms(&rule.body)).map(|(atom, _)| atom.source)
}

impl Program {
    /// The dormant statements that may give a row.
    pub(super) fn live(&self, waking: Waking, database: &Database, values: &Interner) -> FixedBitSet {
        let mut ruled = FixedBitSet::with_capacity(self.len());
        ruled.extend(self.clauses.iter().map(|clause| clause.predicate.0));
        let columns = RefCell::new(HashMap::new());
        self.dormant.live(waking, ruled, |Need { predicate, texts }| {
            let Some(log) = database.facts(*predicate) else { return false };
            let has = |column: usize, id: Id| {
                let ids = || log.cells[column..].iter().step_by(self.get(*predicate).arity).map(|&id| id as usize);
                let mut columns = columns.borrow_mut();
                let held = columns.entry((*predicate, column)).or_insert_with(|| ids().collect::<FixedBitSet>());
                held.contains(id as usize)
            };
            let is_long = log.origins.len() > MAX_SCANNED_ROWS;
            let fits = |(column, text): &(usize, Box<str>)| {
                values.find_text(text).is_some_and(|id| is_long || has(*column, id))
            };
            waking != Waking::Fewest || texts.iter().all(fits)
        })
    }
}

type Parsed = Result<Statement, Diagnostic>;

/// The declarations of a file, and the outlines of its other statements.
fn outline(file: FileId, text: &str) -> (Vec<Parsed>, Vec<(Span, Outline<'_>)>) {
    // A declaration has no constants.
    let (mut declarations, mut outlines, mut values) = (Vec::new(), Vec::new(), Interner::default());
    for skimmed in skim(text) {
        match skimmed {
            Skimmed::Declaration(offset) => declarations.extend(Parser::new(file, text).at(offset).next(&mut values)),
            Skimmed::Clause(outline) => outlines.push((Span::new(file, outline.range.clone()), outline)),
        }
    }
    (declarations, outlines)
}

impl Loader<'_> {
    /// Defines the predicates of `files`, and leaves their facts and rules dormant.
    pub fn skim(&mut self, files: Vec<SourceFile>) {
        let files: Vec<Arc<SourceFile>> = files.into_iter().map(Arc::new).collect();
        let ids: Vec<FileId> = files.iter().map(|file| self.sources.add(Arc::clone(file))).collect();
        let outlined: Vec<_> = files.par_iter().zip(ids).map(|(file, id)| outline(id, file.text())).collect();
        let mut outlines = Vec::new();
        for (declarations, clauses) in outlined {
            declarations.into_iter().for_each(|declaration| self.accept(declaration));
            outlines.extend(clauses);
        }
        let heads: Vec<_> =
            outlines.iter().map(|(span, outline)| self.define(outline.head, outline.arity, *span)).collect();
        let program = &mut self.change.program;
        let need = |atom: &Sketch<'_>| {
            let predicate = program.own(atom.name, Namespace::Library)?;
            Some(Need { predicate, texts: atom.texts.iter().map(|&(column, text)| (column, text.into())).collect() })
        };
        let sleepers = outlines.iter().zip(heads);
        let sleepers =
            sleepers.map(|((span, outline), head)| Sleeper { head, span: *span, needs: outline.needs.map(&need) });
        program.dormant = Dormant::new(sleepers.collect());
    }

    /// Wakes all that lies beneath `waiting` or, given the `live` statements, those of them.
    pub fn wake(&mut self, mut waiting: Vec<PredicateId>, live: Option<&FixedBitSet>, reached: &mut FixedBitSet) {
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
                let spans = self.change.program.dormant.wake(predicate, live);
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
        statement.into_iter().for_each(|statement| self.accept(statement));
    }

    fn accept(&mut self, statement: Parsed) {
        let outcome = statement.and_then(|statement| self.add(statement));
        self.change.diagnostics.extend(outcome.err());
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
