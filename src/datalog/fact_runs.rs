//! Parses the long runs of plain facts in a rule file on all cores.
//!
//! The text is cut at a full stop that ends a line or follows a `)`. That may be inside a comment, so a run counts
//! only if the parser of the whole file arrives exactly at its start.

use indexmap::IndexMap;
use rayon::prelude::{IndexedParallelIterator, ParallelIterator, ParallelSlice};

use super::facts::FactLog;
use super::interner::Interner;
use super::stack::with_room;
use super::syntax::Parser;
use super::syntax::ast::{Statement, StatementKind};
use crate::source::FileId;

const PIECE_BYTES: usize = 1 << 17;

/// Each run has its own values until it is added, so only this many are parsed ahead.
const PIECES_AHEAD: usize = 16;

/// Plain facts by name and arity.
pub(super) type FactsByName = IndexMap<(String, usize), FactLog, hashbrown::DefaultHashBuilder>;

/// The plain facts that a piece of a text starts with.
pub(super) struct FactRun {
    pub start: usize,
    end: usize,
    values: Interner,
    facts: FactsByName,
}

impl FactRun {
    /// The runs of `text`, in order. A short text has none.
    pub fn all(file: FileId, text: &str) -> impl Iterator<Item = FactRun> {
        let next_cut = |&cut: &usize| {
            let from = text.ceil_char_boundary(cut + PIECE_BYTES);
            let ends_fact = |&end: &usize| text[end..].starts_with(['\n', '\r']) || text[..end].ends_with(").");
            text[from..].match_indices('.').map(|(at, _)| from + at + 1).find(ends_fact)
        };
        let cuts: Vec<usize> = std::iter::successors(Some(0), next_cut).collect();
        (0..cuts.len()).step_by(PIECES_AHEAD).flat_map(move |first| {
            let pieces = cuts[first..].par_windows(2).take(PIECES_AHEAD);
            pieces.map(|piece| with_room(|| Self::parse(file, &text[..piece[1]], piece[0]))).collect::<Vec<_>>()
        })
    }

    fn parse(file: FileId, text: &str, start: usize) -> Self {
        let mut run = Self { start, end: start, values: Interner::sparse(), facts: FactsByName::default() };
        let mut parser = Parser::new(file, text).at(start);
        while let Some(Ok(Statement { kind: StatementKind::Fact(name, row), span })) = parser.next(&mut run.values) {
            run.facts.entry((name.text, row.len())).or_default().push(row, span);
            run.end = parser.offset();
        }
        run
    }

    /// Appends the run to `facts`, and returns where it ends.
    pub fn add_to(self, facts: &mut FactsByName, values: &mut Interner) -> usize {
        let ids = values.absorb(&self.values);
        for (key, log) in self.facts {
            facts.entry(key).or_default().append_as(log, &ids);
        }
        self.end
    }
}
