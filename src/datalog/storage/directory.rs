//! Finds the rows of a sorted run by their first column, in one step.

use std::ops::Range;

use hashbrown::HashMap;

use crate::datalog::interner::Id;

/// An array is used if at least one id in this many, from the least to the greatest, starts a row.
const DENSE: usize = 8;

pub(super) enum Directory {
    /// Where the rows of each id start, from the least on.
    Dense {
        least: Id,
        starts: Vec<u32>,
    },
    Sparse(HashMap<Id, Range<u32>>),
}

impl Directory {
    /// `cells` holds at least one row.
    pub fn new(cells: &[Id], width: usize) -> Self {
        let firsts = || cells.iter().step_by(width).copied();
        let (least, spread) = (cells[0], (cells[cells.len() - width] - cells[0]) as usize);
        let distinct = 1 + firsts().zip(firsts().skip(1)).filter(|(a, b)| a != b).count();
        if spread > DENSE * distinct {
            let (mut rows, mut start) = (HashMap::with_capacity(distinct), 0);
            let nexts = firsts().skip(1).map(Some).chain([None]);
            for ((first, _), end) in firsts().zip(nexts).zip(1..).filter(|&((first, next), _)| Some(first) != next) {
                rows.insert(first, std::mem::replace(&mut start, end)..end);
            }
            return Self::Sparse(rows);
        }
        let mut starts = vec![0_u32; spread + 2];
        firsts().zip(1..).for_each(|(first, end)| starts[(first - least) as usize + 1] = end);
        // An id without rows ends where the one before it does.
        starts.iter_mut().fold(0, |end, slot| {
            *slot = end.max(*slot);
            *slot
        });
        Self::Dense { least, starts }
    }

    /// Appends, for each of `keys`, the rows that start with it.
    pub fn find_all(&self, keys: impl Iterator<Item = Id>, ranges: &mut Vec<Range<u32>>) {
        match self {
            Self::Dense { least, starts } => ranges.extend(keys.map(|key| {
                let at = key.wrapping_sub(*least) as usize;
                starts.get(at..at + 2).map_or(0..0, |bounds| bounds[0]..bounds[1])
            })),
            Self::Sparse(rows) => ranges.extend(keys.map(|key| rows.get(&key).cloned().unwrap_or(0..0))),
        }
    }
}
