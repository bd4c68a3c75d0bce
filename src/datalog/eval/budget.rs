//! The limits that stop a rule set which diverges, and the switch that stops any query.

use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering};

use crate::diagnostic::Diagnostic;

/// How much one query may use before it is stopped with the name of the growing predicate.
///
/// Only recursion that computes new values can go on for ever, so it is held to more than other rules are.
/// The error names the command's option for the field that was passed: `--max-tuples`, `--max-memory` or `--max-rounds`.
///
/// ```
/// use toscalog::{Budget, Engine, ErrorKind};
///
/// let mut engine = Engine::default();
/// engine.set_budget(Budget { tuples: 1000, ..Budget::default() });
/// engine.load_text("nat(0). nat(N + 1) :- nat(N).")?;
/// assert_eq!(engine.query("nat(N)").unwrap_err().kind(), ErrorKind::Budget);
/// # Ok::<(), toscalog::Diagnostics>(())
/// ```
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

/// Stops an engine's queries, from another thread or a signal handler.
///
/// A query that is stopped ends with [`ErrorKind::Interrupted`](crate::ErrorKind::Interrupted). The engine keeps its
/// facts and rules, and the results that the query did not touch. Loading is not stopped.
///
/// ```
/// use toscalog::{Engine, ErrorKind};
///
/// let mut engine = Engine::default();
/// engine.load_text("start(0). nat(N) :- start(N). nat(N + 1) :- nat(N).")?;
/// let interrupter = engine.interrupter();
/// std::thread::spawn(move || interrupter.cancel());
/// assert_eq!(engine.query("nat(N)").unwrap_err().kind(), ErrorKind::Interrupted);
///
/// engine.interrupter().reset();
/// assert_eq!(engine.query("start(N)")?.len(), 1);
/// # Ok::<(), toscalog::Diagnostics>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Interrupter(Arc<AtomicU8>);

const INTERRUPTED: u8 = 1;
const CANCELLED: u8 = 2;

impl Interrupter {
    /// Stops the running query, as Ctrl-C does. If none is running, this does nothing.
    pub fn interrupt(&self) {
        self.0.fetch_or(INTERRUPTED, Ordering::Relaxed);
    }

    /// Stops the running query and each later one until [`Self::reset`], so it cannot come too early. Use it for a
    /// timeout, and for a job of several queries such as [`Catalog::conform`](crate::Catalog::conform).
    pub fn cancel(&self) {
        self.0.fetch_or(CANCELLED, Ordering::Relaxed);
    }

    /// Lets queries run again after [`Self::cancel`].
    pub fn reset(&self) {
        self.0.store(0, Ordering::Relaxed);
    }

    pub(crate) fn is_set(&self) -> bool {
        self.0.load(Ordering::Relaxed) != 0
    }

    /// Forgets an interrupt that was meant for an earlier query.
    pub(crate) fn clear(&self) {
        self.0.fetch_and(CANCELLED, Ordering::Relaxed);
    }

    pub(crate) fn error() -> Diagnostic {
        Diagnostic::error("interrupted", "the query was interrupted")
    }
}
