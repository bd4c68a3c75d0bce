//! The facts and rules of a library that have not been checked yet, since nothing has asked for them.
//!
//! A statement wakes when a query or a rule reaches its head. A query passes over those that need an atom which
//! cannot have a row. Waking never changes an answer.

use std::ops::Range;
use std::sync::Arc;

use fixedbitset::FixedBitSet;
use hashbrown::HashMap;

use super::program::PredicateId;
use super::syntax::{Outline, Sketch};
use crate::source::{FileId, SourceFile, Span};

/// A valid file of declarations, facts and rules, which was parsed when the program was built.
pub(crate) struct ParsedFile {
    pub name: &'static str,
    pub text: &'static str,
    /// What the build script wrote for it.
    pub marks: &'static [u8],
}

impl ParsedFile {
    pub fn source(&self) -> SourceFile {
        SourceFile::compiled_in(self.name, self.text)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Sleeper {
    pub head: PredicateId,
    pub file: FileId,
    pub outline: Outline<'static>,
}

/// Which of the statements beneath a predicate wake.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Waking {
    All,
    /// Those whose atoms read predicates that may have rows.
    Live,
    /// The same, but the texts in atoms count too. That takes a pass over facts, which pays where a job reaches much of
    /// the library.
    Fewest,
}

/// Cheap to clone, as part of a program.
#[derive(Clone, Default)]
pub(crate) struct Dormant {
    /// In the order of their heads.
    statements: Arc<Vec<Sleeper>>,
    awake: FixedBitSet,
}

impl Dormant {
    pub fn new(mut statements: Vec<Sleeper>) -> Self {
        statements.sort_by_cached_key(|statement| statement.head.0 as u32);
        Self { awake: FixedBitSet::with_capacity(statements.len()), statements: statements.into() }
    }

    pub fn is_empty(&self) -> bool {
        self.awake.is_full()
    }

    pub fn spans(&self) -> impl Iterator<Item = Span> {
        let sleepers = self.awake.zeroes().map(|index| self.statements[index]);
        sleepers.map(|Sleeper { file, outline, .. }| Span::new(file, outline.0.range()))
    }

    fn of(&self, head: PredicateId) -> Range<usize> {
        let first = self.statements.partition_point(|statement| statement.head < head);
        first..first + self.statements[first..].iter().take_while(|statement| statement.head == head).count()
    }

    /// The statements beneath `asked` that may give a row. `ruled` are the predicates with rules that are awake,
    /// `named` finds a predicate, and `is_stated` says whether a fact may fit an atom.
    pub fn live(
        &self,
        mut asked: Vec<PredicateId>,
        mut ruled: FixedBitSet,
        named: impl Fn(&str) -> Option<PredicateId>,
        mut is_stated: impl FnMut(PredicateId, Sketch<'static>) -> bool,
    ) -> FixedBitSet {
        let mut live = FixedBitSet::with_capacity(self.statements.len());
        let mut seen = FixedBitSet::with_capacity(ruled.len());
        // A statement is tried again when a predicate that it lacked gets a rule.
        let (mut untried, mut lacking) = (Vec::new(), HashMap::<_, Vec<usize>>::new());
        loop {
            untried.extend(asked.drain(..).filter(|head| !seen.put(head.0)).flat_map(|head| self.of(head)));
            let Some(index) = untried.pop() else { return live };
            let Sleeper { head, outline, .. } = self.statements[index];
            let mut has_row = |atom: Sketch<'static>| match named(atom.name()) {
                Some(predicate) if !ruled.contains(predicate.0) && !is_stated(predicate, atom) => {
                    asked.push(predicate);
                    lacking.entry(predicate).or_default().push(index);
                    false
                }
                _ => true,
            };
            if !live.contains(index) && outline.may_fire(&mut has_row) {
                live.insert(index);
                asked.extend(outline.calls().filter_map(|call| named(call.name())));
                if !ruled.put(head.0) {
                    untried.extend(lacking.remove(&head).unwrap_or_default());
                }
            }
        }
    }

    /// Wakes the statements for `head` that are `live`, or all of them.
    pub fn wake(&mut self, head: PredicateId, live: Option<&FixedBitSet>) -> Vec<Sleeper> {
        let own = self.of(head).filter(|&index| live.is_none_or(|live| live.contains(index)));
        own.filter(|&index| !self.awake.put(index)).map(|index| self.statements[index]).collect()
    }
}
