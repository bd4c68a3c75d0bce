//! Turns a stream of derived rows, full of repeats, into sorted runs of the rows that are new.
//!
//! Any order is correct, but it is fast when rows come grouped by their first column in ascending order, which the
//! planner arranges. Each group is then cleaned on its own while it is in cache: pairs with a bitset over the second
//! column, wider rows with a small sort. Known rows are subtracted with cursors that only move forward, and the result
//! is sorted already.

use std::sync::Arc;

use super::rows::sort_distinct;
use super::run::{Run, gallop, precedes};
use crate::datalog::interner::Id;

/// Wider rows are cleaned at the first change of group after this many, and within a group after the second.
const BATCH_ROWS: usize = 1 << 10;
const MAX_BATCH_ROWS: usize = 1 << 20;

const NEAR: usize = 16;

#[derive(Default)]
pub(crate) struct Collector {
    width: usize,
    /// The runs of known rows, each with a cursor.
    known: Vec<(Arc<Run>, usize)>,
    /// The first column of the pairs being gathered.
    group: Id,
    /// The distinct last columns of this group, or whole rows if they are wider than a pair.
    gathered: Vec<Id>,
    /// One bit for each id in `gathered`, and otherwise clear.
    seen: Vec<u64>,
    sorted: Vec<Id>,
    finished: Vec<Run>,
}

impl Collector {
    pub fn start<'a>(&mut self, width: usize, known: impl Iterator<Item = &'a Arc<Run>>) {
        self.width = width;
        self.known.extend(known.map(|run| (Arc::clone(run), 0)));
    }

    /// Takes `len` rows. `column` gives each of their columns, and every id is below `ids`.
    pub fn push<'a>(&mut self, len: usize, column: impl Fn(usize) -> &'a [Id], ids: usize) {
        if self.width <= 2 && self.seen.len() * 64 <= ids {
            self.seen.resize(ids / 32 + 1, 0);
        }
        match self.width {
            1 => self.mark(column(0)),
            2 => {
                let mut lasts = column(1);
                for group in column(0).chunk_by(|a, b| a == b) {
                    if group[0] != self.group {
                        self.close();
                        self.group = group[0];
                    }
                    self.mark(lasts.split_off(..group.len()).expect("the columns are equally long"));
                }
            }
            width => {
                if self.gathered.len() >= MAX_BATCH_ROWS * width {
                    self.close();
                }
                let start = self.gathered.len();
                self.gathered.resize(start + len * width, 0);
                for index in 0..width {
                    let cells = self.gathered[start + index..].iter_mut().step_by(width);
                    cells.zip(column(index)).for_each(|(cell, &id)| *cell = id);
                }
                self.close_whole_groups();
            }
        }
    }

    /// The bytes of the rows that have not been taken.
    pub fn bytes(&self) -> usize {
        let finished: usize = self.finished.iter().map(|run| run.cells().len()).sum();
        (finished + self.sorted.len() + self.gathered.len()) * size_of::<Id>()
    }

    /// Ends the stream. The last runs are then in [`Self::take_runs`].
    pub fn finish(&mut self) {
        self.close();
        self.end_run();
        self.known.clear();
    }

    /// Gives back all its memory but the bitset.
    pub fn rest(&mut self) {
        *self = Self { seen: std::mem::take(&mut self.seen), ..Self::default() };
    }

    /// The runs made so far. They hold no known row, but may overlap each other.
    pub fn take_runs(&mut self) -> impl Iterator<Item = Run> {
        self.finished.drain(..)
    }

    #[inline]
    fn mark(&mut self, ids: &[Id]) {
        let Self { seen, gathered, .. } = self;
        for &id in ids {
            let (word, bit) = (&mut seen[id as usize / 64], 1 << (id % 64));
            if *word & bit == 0 {
                *word |= bit;
                gathered.push(id);
            }
        }
    }

    /// Cleans all but the last group of wide rows, which may go on in the next block.
    fn close_whole_groups(&mut self) {
        let (width, cells) = (self.width, &self.gathered);
        let (rows, last) = (cells.len() / width, cells[cells.len() - width]);
        if rows >= BATCH_ROWS && cells[0] != last {
            let open = cells.rchunks_exact(width).take_while(|row| row[0] == last).count();
            let open = self.gathered.split_off((rows - open) * width);
            self.close();
            self.gathered.extend(open);
        }
    }

    fn close(&mut self) {
        match self.width {
            _ if self.gathered.is_empty() => {}
            1 | 2 => self.close_narrow(),
            _ => self.close_wide(),
        }
        self.gathered.clear();
    }

    fn end_run(&mut self) {
        if !self.sorted.is_empty() {
            self.finished.push(Run::from_sorted(std::mem::take(&mut self.sorted), self.width));
        }
    }

    fn close_narrow(&mut self) {
        let (pairs, group, last) = (self.width == 2, self.group, self.width - 1);
        if pairs && self.sorted.len() >= 2 && self.sorted[self.sorted.len() - 2] >= group {
            self.end_run();
        }
        let Self { known, gathered, seen, sorted, .. } = self;
        // In a sparse relation most groups gain one row, which one search in each run settles.
        if pairs && let [id] = gathered[..] {
            seen[id as usize / 64] = 0;
            if !known.iter_mut().any(|(run, cursor)| has_pair(run, cursor, [group, id])) {
                sorted.extend([group, id]);
            }
            return;
        }
        let mut clear = |id: Id| seen[id as usize / 64] &= !(1 << (id % 64));
        for (run, cursor) in known {
            let mut rows = 0..run.len();
            if pairs {
                rows.start = seek(run, cursor, |row| run.cell(row, 0) < group);
                rows.end = gallop(rows.clone(), |row| run.cell(row, 0) == group);
                *cursor = rows.end;
            }
            if rows.len() <= 16 * gathered.len() {
                rows.for_each(|row| clear(run.cell(row, last)));
            } else {
                let is_known = |&&id: &&Id| !run.narrow(rows.start as u32..rows.end as u32, last, id).is_empty();
                gathered.iter().filter(is_known).for_each(|&id| clear(id));
            }
        }
        let mut emit = |id: Id| if pairs { sorted.extend([group, id]) } else { sorted.push(id) };
        let (least, most) = gathered.iter().fold((Id::MAX, 0), |(least, most), &id| (least.min(id), most.max(id)));
        let words = least as usize / 64..most as usize / 64 + 1;
        if words.len() <= 4 * gathered.len() {
            for index in words {
                let mut word = std::mem::take(&mut seen[index]);
                while word != 0 {
                    emit(index as Id * 64 + word.trailing_zeros());
                    word &= word - 1;
                }
            }
        } else {
            gathered.retain(|&id| seen[id as usize / 64] & 1 << (id % 64) != 0);
            gathered.sort_unstable();
            for &id in gathered.iter() {
                seen[id as usize / 64] = 0;
                emit(id);
            }
        }
    }

    fn close_wide(&mut self) {
        let width = self.width;
        sort_distinct(&mut self.gathered, width);
        if self.sorted.len() >= width && self.sorted[self.sorted.len() - width..] >= self.gathered[..width] {
            self.end_run();
        }
        if self.known.is_empty() {
            return self.sorted.extend_from_slice(&self.gathered);
        }
        for row in self.gathered.chunks_exact(width) {
            let is_known = self.known.iter_mut().any(|(run, cursor)| {
                let at = seek(run, cursor, |index| precedes(run.row(index), row));
                at < run.len() && run.row(at).iter().eq(row)
            });
            if !is_known {
                self.sorted.extend_from_slice(row);
            }
        }
    }
}

#[inline]
fn has_pair(run: &Run, cursor: &mut usize, pair: [Id; 2]) -> bool {
    let (rows, packed) =
        (run.cells().as_chunks::<2>().0, |[first, second]: [Id; 2]| u64::from(first) << 32 | u64::from(second));
    let is_before = |row: &[Id; 2]| packed(*row) < packed(pair);
    // The row is mostly near, and counting those before it takes no branch.
    let near = rows.get(*cursor..).and_then(|rest| rest.first_chunk::<NEAR>());
    let at = match near.filter(|near| is_before(&near[0]) && !is_before(&near[NEAR - 1])) {
        Some(near) => *cursor + near.iter().filter(|row| is_before(row)).count(),
        None => seek(run, cursor, |row| is_before(&rows[row])),
    };
    *cursor = at.saturating_sub(1);
    rows.get(at) == Some(&pair)
}

/// Moves `cursor` to the first row of `run` that is not `before`. It starts over if it has passed that row.
#[inline]
fn seek(run: &Run, cursor: &mut usize, before: impl Fn(usize) -> bool) -> usize {
    let start = if *cursor > 0 && before(*cursor - 1) { *cursor } else { 0 };
    *cursor = gallop(start..run.len(), before);
    *cursor
}
