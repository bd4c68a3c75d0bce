//! Tells a caller how far a load has come, and lets it give up.

use std::fmt;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use crate::diagnostic::Diagnostic;

/// What a load is busy with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Progress {
    /// It reads rule files and searches folders. This comes first.
    Starting,
    /// It reads files on several threads, so these reports may arrive slightly out of order.
    Reading {
        /// The files whose parsing has begun.
        done: usize,
        /// The files found so far. Imports add to them.
        total: usize,
    },
    /// It resolves names and stores the facts.
    Linking,
    /// It runs the checks, if it was asked to validate.
    Checking,
    /// It is over, with or without success. This comes last.
    Finished,
}

type Callback = dyn Fn(Progress) -> ControlFlow<()> + Send + Sync;

/// Whoever wants to hear of each load, if anybody does.
#[derive(Clone, Default)]
pub(crate) struct Watcher(pub Option<Arc<Callback>>);

impl fmt::Debug for Watcher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Watcher").field(&self.0.is_some()).finish()
    }
}

impl Watcher {
    pub fn start(&self) -> Watch<'_> {
        let watch = Watch { watcher: self, done: 0.into(), total: 0.into(), is_stopped: false.into() };
        watch.report(Progress::Starting);
        watch
    }
}

/// One load, which is finished when this is dropped.
pub(crate) struct Watch<'a> {
    watcher: &'a Watcher,
    done: AtomicUsize,
    total: AtomicUsize,
    is_stopped: AtomicBool,
}

impl Watch<'_> {
    pub fn report(&self, progress: Progress) {
        if self.watcher.0.as_ref().is_some_and(|callback| callback(progress).is_break()) {
            self.is_stopped.store(true, Ordering::Relaxed);
        }
    }

    /// Counts `found` more files to read, and `begun` more that are being parsed.
    pub(super) fn count(&self, found: usize, begun: usize) {
        if self.watcher.0.is_some() {
            let add = |counter: &AtomicUsize, more: usize| counter.fetch_add(more, Ordering::Relaxed) + more;
            self.report(Progress::Reading { done: add(&self.done, begun), total: add(&self.total, found) });
        }
    }

    /// The error of a load that was given up.
    pub fn interruption() -> Diagnostic {
        Diagnostic::error("interrupted", "the load was interrupted")
    }

    /// Whether the caller has given up, so that what is loaded is incomplete.
    pub fn is_stopped(&self) -> bool {
        self.is_stopped.load(Ordering::Relaxed)
    }
}

impl Drop for Watch<'_> {
    fn drop(&mut self) {
        self.report(Progress::Finished);
    }
}
