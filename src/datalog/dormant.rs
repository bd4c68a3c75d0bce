//! The facts and rules of a library that have not been parsed yet, since nothing has asked for them.
//!
//! A statement wakes when a query or a rule reaches its head. A query passes over those that need an atom which
//! cannot have a row. Waking never changes an answer.

use std::sync::Arc;

use fixedbitset::FixedBitSet;

use super::program::PredicateId;
use super::syntax::Needs;
use crate::source::Span;

pub(crate) struct Sleeper {
    pub head: PredicateId,
    pub span: Span,
    pub needs: Needs<Need>,
}

/// An atom in the body of a sleeper.
pub(crate) struct Need {
    pub predicate: PredicateId,
    /// The texts that it asks for, each after its column.
    pub texts: Vec<(usize, Box<str>)>,
}

/// Which of the statements beneath a predicate wake.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Waking {
    All,
    /// Those whose plain atoms read predicates that may have rows.
    Live,
    /// The same, but alternatives and the texts in atoms count too. That takes a pass over facts, which pays where a
    /// job reaches much of the library.
    Fewest,
}

/// Cheap to clone, as part of a program.
#[derive(Clone, Default)]
pub(crate) struct Dormant {
    /// In the order of their heads.
    statements: Arc<[Sleeper]>,
    awake: FixedBitSet,
}

impl Dormant {
    pub fn new(mut statements: Vec<Sleeper>) -> Self {
        statements.sort_by_key(|statement| statement.head);
        Self { awake: FixedBitSet::with_capacity(statements.len()), statements: statements.into() }
    }

    pub fn is_empty(&self) -> bool {
        self.awake.is_full()
    }

    pub fn spans(&self) -> impl Iterator<Item = Span> {
        self.awake.zeroes().map(|index| self.statements[index].span)
    }

    /// The statements that may give a row. `ruled` are the predicates with rules that are awake, and `is_stated` says
    /// whether a fact may fit an atom.
    pub fn live(&self, waking: Waking, mut ruled: FixedBitSet, is_stated: impl Fn(&Need) -> bool) -> FixedBitSet {
        let mut live = FixedBitSet::with_capacity(self.statements.len());
        let mut waiting: Vec<_> = self.statements.iter().enumerate().collect();
        loop {
            let before = waiting.len();
            waiting.retain(|&(index, statement)| {
                let has_row = |need: &Need| ruled.contains(need.predicate.0) || is_stated(need);
                let needs = &statement.needs;
                let may_fire =
                    if waking == Waking::Fewest { needs.are_met(&has_row) } else { needs.plain().all(has_row) };
                if may_fire {
                    ruled.insert(statement.head.0);
                    live.insert(index);
                }
                !may_fire
            });
            if waiting.len() == before {
                return live;
            }
        }
    }

    /// Wakes the statements for `head` that are `live`, or all of them.
    pub fn wake(&mut self, head: PredicateId, live: Option<&FixedBitSet>) -> Vec<Span> {
        let first = self.statements.partition_point(|statement| statement.head < head);
        let own = self.statements.iter().enumerate().skip(first).take_while(|(_, statement)| statement.head == head);
        let own = own.filter(|&(index, _)| live.is_none_or(|live| live.contains(index)));
        own.filter(|&(index, _)| !self.awake.put(index)).map(|(_, statement)| statement.span).collect()
    }
}
