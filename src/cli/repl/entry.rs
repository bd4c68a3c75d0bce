//! Gathers lines into entries, each of which is one command or some whole statements.

use std::ops::RangeInclusive;

use super::commands::{self, Takes};
use crate::datalog::Engine;

pub(super) struct Entry {
    pub text: String,
    pub lines: RangeInclusive<usize>,
}

#[derive(Default)]
pub(super) struct Gatherer {
    /// The lines of an entry that is not finished yet.
    pending: String,
    lines: usize,
}

impl Gatherer {
    /// Takes one line, and returns the entries that it ends. A command also ends an unfinished statement before it.
    pub fn feed(&mut self, line: &str) -> Vec<Entry> {
        let in_comment = self.pending.rfind("/*") > self.pending.rfind("*/");
        let before = if !in_comment && commands::starting(line).is_some() { self.finish() } else { None };
        self.lines += 1;
        self.pending.extend([line, "\n"]);
        let unfinished = match commands::split(&self.pending) {
            // A whole fact, which is what `:-` could follow, may do without its full stop.
            Some((name, text)) if commands::find(name).is_some_and(|command| command.takes == Takes::Statement) => {
                Engine::is_unfinished(text) && !Engine::is_unfinished(&format!("{text}\n:-"))
            }
            Some(_) => false,
            None => line.trim_start().starts_with("///") || Engine::is_unfinished(&self.pending),
        };
        before.into_iter().chain(if unfinished { None } else { self.finish() }).collect()
    }

    /// Ends the entry, finished or not.
    pub fn finish(&mut self) -> Option<Entry> {
        let text = std::mem::take(&mut self.pending);
        (!text.trim().is_empty()).then(|| Entry { lines: self.lines + 1 - text.lines().count()..=self.lines, text })
    }

    /// Whether more lines could finish the last entry of `text`.
    pub fn is_unfinished(text: &str) -> bool {
        let mut gatherer = Self::default();
        text.split('\n').for_each(|line| drop(gatherer.feed(line)));
        gatherer.finish().is_some()
    }
}
