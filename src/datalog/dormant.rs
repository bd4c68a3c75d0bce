//! The facts and rules of a library that have not been parsed yet, since nothing has asked for them.
//!
//! A statement wakes when a query or a rule reaches its head. A query passes over those that need a predicate which
//! cannot have a row. Waking never changes an answer.

use std::sync::Arc;

use fixedbitset::FixedBitSet;

use super::program::PredicateId;
use crate::source::Span;

pub(crate) struct Sleeper {
    pub head: PredicateId,
    pub span: Span,
    /// It gives nothing unless each of these has a row.
    pub needs: Vec<PredicateId>,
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

    /// Adds to `possible`, the predicates that may have rows by other means, those that the library may give rows.
    pub fn add_possible(&self, possible: &mut FixedBitSet) {
        let mut waiting: Vec<&Sleeper> = self.statements.iter().collect();
        loop {
            let before = waiting.len();
            waiting.retain(|statement| {
                if statement.may_fire(possible) {
                    possible.insert(statement.head.0);
                }
                !possible.contains(statement.head.0)
            });
            if waiting.len() == before {
                return;
            }
        }
    }

    /// Wakes the statements for `head` that may fire, or all of them.
    pub fn wake(&mut self, head: PredicateId, possible: Option<&FixedBitSet>) -> Vec<Span> {
        let first = self.statements.partition_point(|statement| statement.head < head);
        let own = self.statements.iter().enumerate().skip(first).take_while(|(_, statement)| statement.head == head);
        let own = own.filter(|(_, statement)| possible.is_none_or(|possible| statement.may_fire(possible)));
        own.filter(|&(index, _)| !self.awake.put(index)).map(|(_, statement)| statement.span).collect()
    }
}

impl Sleeper {
    fn may_fire(&self, possible: &FixedBitSet) -> bool {
        self.needs.iter().all(|need| possible.contains(need.0))
    }
}
