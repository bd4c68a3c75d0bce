//! The limits that stop a rule set which diverges, and the switch that stops any query.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// How much one query may use before it is stopped with the name of the growing predicate.
///
/// Only recursion that computes new values can go on for ever, so it is held to more than other rules are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budget {
    /// Rows derived. In a recursion that computes values, a row counts each time that it is derived.
    pub tuples: u64,
    /// Bytes of stored rows and values, those kept from earlier queries included.
    pub memory: usize,
    /// Rounds of one recursion that computes values.
    pub rounds: u64,
}

impl Default for Budget {
    fn default() -> Self {
        Self { tuples: 250_000_000, memory: 3 << 30, rounds: 5_000_000 }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Limit {
    Tuples,
    Memory,
    Rounds,
}

impl Budget {
    /// The amount of `limit`, and the option that raises it.
    pub(super) fn describe(&self, limit: Limit) -> (String, &'static str) {
        match limit {
            Limit::Tuples => (format!("{} derived tuples", self.tuples), "--max-tuples"),
            Limit::Memory => (format!("{} MiB of memory", self.memory >> 20), "--max-memory"),
            Limit::Rounds => (format!("{} rounds", self.rounds), "--max-rounds"),
        }
    }
}

/// Stops the query that an engine is running, from another thread or a signal handler.
#[derive(Clone, Debug, Default)]
pub struct Interrupter(Arc<AtomicBool>);

impl Interrupter {
    /// Makes the running query end with an error. The engine keeps its facts and rules, and the results
    /// that the query did not touch.
    pub fn interrupt(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub(super) fn is_set(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    pub(super) fn clear(&self) {
        self.0.store(false, Ordering::Relaxed);
    }
}
