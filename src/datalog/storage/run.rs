//! An immutable, sorted sequence of distinct rows, and the ways to search it.

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::directory::Directory;
use super::rows::{merge, sort_distinct};
use crate::datalog::interner::Id;

/// A shorter run is searched without a directory.
const DIRECTORY_ROWS: usize = 32;

/// A search without a directory costs as much as entering this many rows in one.
const ROWS_PER_SEARCH: usize = 32;

pub(crate) struct Run {
    width: usize,
    len: usize,
    cells: Vec<Id>,
    directory: OnceLock<Directory>,
    /// How many keys have been searched for without one.
    searched: AtomicUsize,
}

impl Clone for Run {
    fn clone(&self) -> Self {
        Self::from_sorted(self.cells.clone(), self.width)
    }
}

impl Run {
    /// `cells` must hold sorted, distinct rows.
    pub fn from_sorted(cells: Vec<Id>, width: usize) -> Self {
        debug_assert!(cells.chunks_exact(width).is_sorted_by(|a, b| a < b));
        Self { width, len: cells.len() / width, cells, directory: OnceLock::new(), searched: AtomicUsize::new(0) }
    }

    pub fn from_unsorted(mut cells: Vec<Id>, width: usize) -> Self {
        sort_distinct(&mut cells, width);
        Self::from_sorted(cells, width)
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn cells(&self) -> &[Id] {
        &self.cells
    }

    pub fn into_cells(self) -> Vec<Id> {
        self.cells
    }

    #[inline]
    pub fn row(&self, index: usize) -> &[Id] {
        &self.cells[index * self.width..][..self.width]
    }

    #[inline]
    pub fn cell(&self, row: usize, column: usize) -> Id {
        self.cells[row * self.width + column]
    }

    pub fn merge(self, other: Run) -> Run {
        Run::from_sorted(merge(self.cells, other.cells, self.width), self.width)
    }

    /// Appends the rows with their columns in `order`.
    pub fn permute_into(&self, order: &[usize], cells: &mut Vec<Id>) {
        let start = cells.len();
        cells.resize(start + self.cells.len(), 0);
        for (to, from) in cells[start..].chunks_exact_mut(self.width).zip(self.cells.chunks_exact(self.width)) {
            to.iter_mut().zip(order).for_each(|(cell, &column)| *cell = from[column]);
        }
    }

    /// Appends, for each of `keys`, the rows that start with it.
    pub fn find_all(&self, keys: impl ExactSizeIterator<Item = Id>, ranges: &mut Vec<Range<u32>>) {
        let pays =
            || (self.searched.fetch_add(keys.len(), Ordering::Relaxed) + keys.len()) * ROWS_PER_SEARCH >= self.len;
        if self.len < DIRECTORY_ROWS || (self.directory.get().is_none() && !pays()) {
            let start = ranges.len();
            ranges.resize(start + keys.len(), 0..self.len as u32);
            return self.narrow_all(&mut ranges[start..], 0, keys);
        }
        self.directory.get_or_init(|| Directory::new(&self.cells, self.width)).find_all(keys, ranges);
    }

    /// Narrows each of `ranges` by its key. Neighbours often ask the same, which is then searched for once.
    #[inline]
    pub fn narrow_all(&self, ranges: &mut [Range<u32>], column: usize, keys: impl Iterator<Item = Id>) {
        let (mut asked, mut found) = ((0..0, 0), 0..0);
        for (rows, key) in ranges.iter_mut().zip(keys) {
            if rows.end - rows.start <= 1 {
                if rows.start < rows.end && self.cell(rows.start as usize, column) != key {
                    rows.end = rows.start;
                }
                continue;
            }
            if asked.1 != key || asked.0 != *rows {
                (asked, found) = ((rows.clone(), key), self.narrow(rows.clone(), column, key));
            }
            *rows = found.clone();
        }
    }

    /// Those of `rows` that have `key` in `column`. They must agree on the columns before it.
    #[inline]
    pub fn narrow(&self, rows: Range<u32>, column: usize, key: Id) -> Range<u32> {
        let end = rows.end as usize;
        let start = bisect(rows.start as usize..end, |row| self.cell(row, column) < key);
        start as u32..gallop(start..end, |row| self.cell(row, column) == key) as u32
    }

    /// Removes from `cells`, which holds rows end to end, those that are in this run.
    pub fn subtract_from(&self, cells: &mut Vec<Id>) {
        let (width, mut found) = (self.width, Vec::new());
        self.find_all(cells.chunks_exact(width).map(|row| row[0]), &mut found);
        for column in 1..width {
            self.narrow_all(&mut found, column, cells.chunks_exact(width).map(|row| row[column]));
        }
        let mut kept = 0;
        for row in (0..found.len()).filter(|&row| found[row].is_empty()) {
            cells.copy_within(row * width..(row + 1) * width, kept);
            kept += width;
        }
        cells.truncate(kept);
    }
}

/// `left < right` for rows of one width, which unlike that of slices is inlined.
#[inline(always)]
pub(super) fn precedes(left: &[Id], right: &[Id]) -> bool {
    left.iter().zip(right).find(|(left, right)| left != right).is_some_and(|(left, right)| left < right)
}

/// The first index in `range` at which `before` is false, given that it is true up to there and false from there.
#[inline]
fn bisect(range: Range<usize>, before: impl Fn(usize) -> bool) -> usize {
    let (mut start, mut len) = (range.start, range.len());
    if len == 0 {
        return start;
    }
    while len > 1 {
        let half = len / 2;
        start = std::hint::select_unpredictable(before(start + half), start + half, start);
        len -= half;
    }
    start + usize::from(before(start))
}

/// Like [`bisect`], in time that grows with the distance from the start of `range` and not with its length.
#[inline]
pub(crate) fn gallop(range: Range<usize>, before: impl Fn(usize) -> bool) -> usize {
    let (mut start, mut step) = (range.start, 1);
    while start + step <= range.end && before(start + step - 1) {
        start += step;
        step *= 2;
    }
    bisect(start..range.end.min(start + step - 1), before)
}

#[cfg(test)]
mod tests {
    use super::Run;

    #[test]
    fn a_search_finds_the_same_rows_however_the_ids_are_spread() {
        let mut rng = fastrand::Rng::with_seed(1);
        for (rows, stride) in [(10, 1), (300, 1), (300, 1_000)] {
            let mut draw = |rows| (0..2 * rows).map(|_| 5 + stride * rng.u32(..40)).collect::<Vec<_>>();
            let (run, mut asked) = (Run::from_unsorted(draw(rows), 2), draw(500));
            asked.extend([0, 5, u32::MAX, 5]);
            let is_lacking = |row: &&[u32]| !run.cells().chunks(2).any(|own| own == *row);
            let lacking = asked.chunks(2).filter(is_lacking).collect::<Vec<_>>().concat();
            assert!(lacking.len() < asked.len());
            run.subtract_from(&mut asked);
            assert_eq!(asked, lacking);
        }
    }
}
