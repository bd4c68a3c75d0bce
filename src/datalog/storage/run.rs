//! An immutable, sorted sequence of distinct rows, and the ways to search it.

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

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

/// Where the rows for each first column start. Where ids are spread thin, `1 << shift` of them share a bucket.
struct Directory {
    least: Id,
    shift: u32,
    starts: Vec<u32>,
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
            return ranges.extend(keys.map(|key| self.narrow(0..self.len as u32, 0, key)));
        }
        let Directory { least, shift, starts } = self.directory.get_or_init(|| self.directory());
        let bucket = |key: Id| {
            let bucket = (key.wrapping_sub(*least) >> shift) as usize;
            starts.get(bucket..bucket + 2).map_or(0..0, |bounds| bounds[0]..bounds[1])
        };
        match shift {
            0 => ranges.extend(keys.map(bucket)),
            _ => ranges.extend(keys.map(|key| self.narrow(bucket(key), 0, key))),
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
            for (rows, row) in found.iter_mut().zip(cells.chunks_exact(width)) {
                *rows = self.narrow(rows.clone(), column, row[column]);
            }
        }
        let mut kept = 0;
        for row in (0..found.len()).filter(|&row| found[row].is_empty()) {
            cells.copy_within(row * width..(row + 1) * width, kept);
            kept += width;
        }
        cells.truncate(kept);
    }

    fn directory(&self) -> Directory {
        let least = self.cell(0, 0);
        let spread = (self.cell(self.len - 1, 0) - least) as usize;
        let shift = (spread / (4 * self.len)).checked_ilog2().map_or(0, |bits| bits + 1);
        let mut starts = vec![0_u32; (spread >> shift) + 2];
        for (index, first) in self.cells.iter().step_by(self.width).enumerate() {
            starts[((first - least) >> shift) as usize + 1] = index as u32 + 1;
        }
        // An empty bucket ends where the one before it does.
        starts.iter_mut().fold(0, |end, slot| {
            *slot = end.max(*slot);
            *slot
        });
        Directory { least, shift, starts }
    }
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
