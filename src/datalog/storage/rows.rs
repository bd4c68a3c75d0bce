//! Sorts and merges rows that lie end to end in one vector.
//!
//! Rows of up to eight columns are viewed as fixed arrays, the narrowest of which compare as one integer. Wider rows
//! go through the same code as slices.

use std::cmp::Ordering;
use std::hint::select_unpredictable;

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut, cast_vec};
use rayon::prelude::{ParallelIterator, ParallelSliceMut};

use crate::datalog::interner::Id;

/// With fewer rows than this, counting them into buckets does not pay.
const BUCKET_SORT_ROWS: usize = 512;

/// With fewer than this, waking another core does not.
const SHARED_ROWS: usize = 1 << 14;

#[derive(Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
struct Row<const N: usize>([Id; N]);

impl<const N: usize> Ord for Row<N> {
    #[inline(always)]
    fn cmp(&self, other: &Self) -> Ordering {
        let narrow = |row: &Self| row.0.iter().fold(0_u64, |packed, &id| packed << 32 | u64::from(id));
        let medium = |ids: &[Id]| ids.iter().fold(0_u128, |packed, &id| packed << 32 | u128::from(id));
        match N {
            0..=2 => narrow(self).cmp(&narrow(other)),
            3..=4 => medium(&self.0).cmp(&medium(&other.0)),
            _ => (medium(&self.0[..4]), medium(&self.0[4..])).cmp(&(medium(&other.0[..4]), medium(&other.0[4..]))),
        }
    }
}

impl<const N: usize> PartialOrd for Row<N> {
    #[inline(always)]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

macro_rules! by_width {
    ($width:expr, $fixed:ident($($arg:expr),*), $wide:expr) => {
        match $width {
            1 => $fixed::<1>($($arg),*),
            2 => $fixed::<2>($($arg),*),
            3 => $fixed::<3>($($arg),*),
            4 => $fixed::<4>($($arg),*),
            5 => $fixed::<5>($($arg),*),
            6 => $fixed::<6>($($arg),*),
            7 => $fixed::<7>($($arg),*),
            8 => $fixed::<8>($($arg),*),
            _ => $wide,
        }
    };
}

/// Sorts rows of `width` cells and removes the repeats.
pub(crate) fn sort_distinct(cells: &mut Vec<Id>, width: usize) {
    by_width!(width, sort_fixed(cells), {
        *cells = datafrog::Relation::from_iter(cells.chunks_exact(width)).elements.concat();
    });
}

/// The union of two sorted vectors of distinct rows.
pub(super) fn merge(left: Vec<Id>, right: Vec<Id>, width: usize) -> Vec<Id> {
    by_width!(width, merge_fixed(left, right), {
        union(left.chunks_exact(width).collect(), right.chunks_exact(width).collect()).concat()
    })
}

fn union<T: Ord>(left: Vec<T>, right: Vec<T>) -> Vec<T> {
    datafrog::Relation { elements: left }.merge(datafrog::Relation { elements: right }).elements
}

fn merge_fixed<const N: usize>(left: Vec<Id>, right: Vec<Id>) -> Vec<Id> {
    if left.len().min(right.len()) >= SHARED_ROWS * N {
        let mut cells = vec![0; left.len() + right.len()];
        let rows = merge_into::<N>(cast_slice(&left), cast_slice(&right), cast_slice_mut(&mut cells));
        cells.truncate(rows * N);
        return cells;
    }
    // A boxed slice has no spare capacity, which could end in the middle of a row.
    let rows = |cells: Vec<Id>| cast_vec::<Id, Row<N>>(cells.into_boxed_slice().into_vec());
    cast_vec(union(rows(left), rows(right)))
}

/// A union that all cores work on, which datafrog's cannot be. Returns how many rows of `out` it fills.
fn merge_into<const N: usize>(left: &[Row<N>], right: &[Row<N>], out: &mut [Row<N>]) -> usize {
    if left.len().min(right.len()) >= SHARED_ROWS {
        let (low_left, high_left) = left.split_at(left.len() / 2);
        let (low_right, high_right) = right.split_at(right.partition_point(|row| *row < high_left[0]));
        let middle = low_left.len() + low_right.len();
        let (low_out, high_out) = out.split_at_mut(middle);
        let (low, high) =
            rayon::join(|| merge_into(low_left, low_right, low_out), || merge_into(high_left, high_right, high_out));
        if low < middle {
            out.copy_within(middle..middle + high, low);
        }
        return low + high;
    }
    let (mut from_left, mut from_right, mut filled) = (0, 0, 0);
    while let (Some(a), Some(b)) = (left.get(from_left), right.get(from_right)) {
        out[filled] = *select_unpredictable(a <= b, a, b);
        (from_left, from_right, filled) =
            (from_left + usize::from(a <= b), from_right + usize::from(b <= a), filled + 1);
    }
    let rest = if from_left < left.len() { &left[from_left..] } else { &right[from_right..] };
    out[filled..][..rest.len()].copy_from_slice(rest);
    filled + rest.len()
}

fn sort_fixed<const N: usize>(cells: &mut Vec<Id>) {
    let rows: &mut [Row<N>] = cast_slice_mut(cells);
    if rows.is_sorted_by(|a, b| a < b) {
        return;
    }
    if rows.len() >= BUCKET_SORT_ROWS && !rows.is_sorted_by_key(|row| row.0[0]) {
        *cells = cast_vec(bucket_by_first(rows));
    }
    let rows: &mut [Row<N>] = cast_slice_mut(cells);
    if rows.is_sorted_by_key(|row| row.0[0]) {
        sort_groups(rows);
    } else {
        rows.sort_unstable();
    }
    let mut kept = 1;
    for index in 1..rows.len() {
        let row = rows[index];
        let fresh = row != rows[kept - 1];
        rows[kept] = row;
        kept += usize::from(fresh);
    }
    cells.truncate(kept * N);
}

/// Sorts rows that are in the order of their first column already.
fn sort_groups<const N: usize>(rows: &mut [Row<N>]) {
    let same_first = |a: &Row<N>, b: &Row<N>| a.0[0] == b.0[0];
    if rows.len() < 2 * SHARED_ROWS {
        return rows.chunk_by_mut(same_first).for_each(<[Row<N>]>::sort_unstable);
    }
    rows.par_chunk_by_mut(same_first).for_each(|group| match group.len() {
        ..SHARED_ROWS => group.sort_unstable(),
        _ => group.par_sort_unstable(),
    });
}

/// A stable counting sort on the first column, in as many passes as the spread of its ids needs.
fn bucket_by_first<const N: usize>(rows: &mut [Row<N>]) -> Vec<Row<N>> {
    const MAX_DIGIT_BITS: u32 = 12;
    let (least, most) = rows.iter().fold((Id::MAX, 0), |(least, most), row| (least.min(row.0[0]), most.max(row.0[0])));
    let bits = (most - least).max(1).ilog2() + 1;
    let passes = bits.div_ceil(MAX_DIGIT_BITS);
    let digit_bits = bits.div_ceil(passes);
    let mut spare = bytemuck::zeroed_vec(rows.len());
    let (mut from, mut to) = (&mut *rows, &mut spare[..]);
    for pass in 0..passes {
        let digit = |row: &Row<N>| ((row.0[0] - least) >> (pass * digit_bits)) as usize & ((1 << digit_bits) - 1);
        let mut next = vec![0_usize; 1 << digit_bits];
        from.iter().for_each(|row| next[digit(row)] += 1);
        next.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        for row in from.iter() {
            let slot = &mut next[digit(row)];
            to[*slot] = *row;
            *slot += 1;
        }
        std::mem::swap(&mut from, &mut to);
    }
    if passes.is_multiple_of(2) {
        spare.copy_from_slice(rows);
    }
    spare
}

#[cfg(test)]
mod tests {
    use super::{SHARED_ROWS, merge, sort_distinct};

    #[test]
    fn a_large_merge_is_the_union() {
        let mut rng = fastrand::Rng::with_seed(1);
        for (width, values) in [(1, 100_000), (2, 300), (3, 1_000)] {
            let [left, right] = [3, 2].map(|share| {
                let mut cells = (0..share * SHARED_ROWS * width).map(|_| rng.u32(..values)).collect();
                sort_distinct(&mut cells, width);
                cells
            });
            let mut both = [&left[..], &right].concat();
            sort_distinct(&mut both, width);
            assert!(right.len() > SHARED_ROWS * width && merge(left, right, width) == both);
        }
    }
}
