//! Loads a library as dormant statements, and later checks those that are needed.

use fixedbitset::FixedBitSet;
use hashbrown::HashMap;

use super::database::Database;
use super::dormant::{Dormant, ParsedFile, Sleeper, Waking};
use super::facts::FactLog;
use super::interner::Interner;
use super::load::Loader;
use super::program::{Namespace, PredicateId, Program};
use super::rule::reads;
use super::syntax::ast::{Statement, StatementKind};
use super::syntax::{Node, Outline, TreeBuilder};
use crate::diagnostic::Diagnostic;
use crate::source::{FileId, Span};

/// Looking through more facts for a constant would cost more than the rules that it might leave asleep.
const MAX_SCANNED_ROWS: usize = 1 << 15;

impl Program {
    /// The dormant statements beneath `roots` that may give a row.
    pub(super) fn live(
        &self,
        roots: &[PredicateId],
        waking: Waking,
        database: &Database,
        values: &Interner,
    ) -> FixedBitSet {
        let mut ruled = FixedBitSet::with_capacity(self.len());
        ruled.extend(self.clauses.iter().map(|clause| clause.predicate.0));
        let asked = self.clauses.iter().flat_map(|clause| reads(&clause.rules)).chain(roots.iter().copied()).collect();
        let mut columns = HashMap::new();
        self.dormant.live(
            asked,
            ruled,
            |name| self.own(name, Namespace::Library),
            |predicate, atom| {
                let Some(log) = database.facts(predicate) else { return false };
                let mut has = |column: usize, id: usize| {
                    let ids = || log.cells[column..].iter().step_by(self.get(predicate).arity).map(|&id| id as usize);
                    columns.entry((predicate, column)).or_insert_with(|| ids().collect::<FixedBitSet>()).contains(id)
                };
                let is_long = log.origins.len() > MAX_SCANNED_ROWS;
                let fits =
                    |(column, text)| values.find_text(text).is_some_and(|id| is_long || has(column, id as usize));
                waking != Waking::Fewest || atom.texts().all(fits)
            },
        )
    }
}

impl Loader<'_> {
    /// Defines the predicates of `files`, and leaves their facts and rules dormant.
    pub fn outline(&mut self, files: &[ParsedFile]) {
        let mut outlines = Vec::new();
        for parsed @ ParsedFile { text, marks, .. } in files {
            let (file, mut done) = (self.sources.add(parsed.source()), 0);
            for node in Node::each(text, marks.as_chunks().0) {
                match Outline::of(node) {
                    Some(outline) => outlines.push((file, outline)),
                    None => self.accept(file, node, &text[done..node.range().start]),
                }
                done = node.range().end;
            }
        }
        let sleepers = outlines.into_iter().map(|(file, outline)| {
            let (head, span) = (outline.head(), Span::new(file, outline.0.range()));
            Sleeper { head: self.define(head.name(), head.arity(), span), file, outline }
        });
        self.change.program.dormant = Dormant::new(sleepers.collect());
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
                for Sleeper { file, outline, .. } in self.change.program.dormant.wake(predicate, live) {
                    self.accept(file, outline.0, "");
                }
                let clauses = &self.change.program.clauses;
                let own = awake[predicate.0].iter().map(|&at| &clauses[at]).chain(&clauses[known..]);
                waiting.extend(own.flat_map(|clause| reads(&clause.rules)));
            }
        }
        self.namespace = asker;
    }

    /// `gap` is the text before the statement.
    fn accept(&mut self, file: FileId, node: Node<'_>, gap: &str) {
        let statement = TreeBuilder::new(file, &mut self.calculator.values).statement(node, gap);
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
