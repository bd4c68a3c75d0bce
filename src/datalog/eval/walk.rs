//! Completes a recursion that follows paths, by one search for each value of its carried columns: see `plan::closure`.
//!
//! A search needs only a bitset, and gives its rows in order. So nothing is looked up among known rows and nothing is
//! merged, however many rounds a fixpoint would take, and all cores can search at once.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::{ParallelIterator, ParallelSlice};

use super::Flow;
use super::context::Context;
use super::fixpoint::store;
use crate::datalog::database::Table;
use crate::datalog::interner::Id;
use crate::datalog::plan::Walk;
use crate::datalog::storage::{Relation, Run};

/// The searches are shared out in about this many pieces, unless those would be smaller than the second number.
const PIECES: usize = 64;
const MIN_PIECE: usize = 128;

/// The budget is looked at each time that a piece has done this much.
const CHECKED_WORK: usize = 1 << 14;

/// The steps, between places that are numbered in the order of their ids.
struct Paths {
    places: Run,
    /// For each place, its part of `targets`.
    onward: Vec<Range<u32>>,
    targets: Vec<u32>,
}

/// The number among `places` of each row's last column.
fn numbers(places: &Run, rows: &Run) -> Vec<u32> {
    let mut found = Vec::new();
    places.find_all(rows.cells().chunks_exact(rows.width()).map(|row| row[row.len() - 1]), &mut found);
    found.into_iter().map(|rows| rows.start).collect()
}

impl Paths {
    fn new(places: Run, steps: &Run) -> Self {
        let mut onward = Vec::new();
        steps.find_all(places.cells().iter().copied(), &mut onward);
        Self { targets: numbers(&places, steps), places, onward }
    }

    /// Extends `found` to all that it leads to, in ascending order, and returns how many steps that took. `seen` is
    /// clear before and after.
    fn search(&self, found: &mut Vec<u32>, seen: &mut [u64]) -> usize {
        found.iter().for_each(|&place| seen[place as usize / 64] |= 1 << (place % 64));
        let (mut done, mut taken) = (0, 0);
        while let Some(&place) = found.get(done) {
            let onward = &self.onward[place as usize];
            for &target in &self.targets[onward.start as usize..onward.end as usize] {
                let (word, bit) = (&mut seen[target as usize / 64], 1 << (target % 64));
                if *word & bit == 0 {
                    *word |= bit;
                    found.push(target);
                }
            }
            (done, taken) = (done + 1, taken + onward.len());
        }
        if seen.len() > 4 * found.len() {
            found.iter().for_each(|&place| seen[place as usize / 64] = 0);
            found.sort_unstable();
        } else {
            found.clear();
            for (index, word) in seen.iter_mut().enumerate() {
                while *word != 0 {
                    found.push(index as u32 * 64 + word.trailing_zeros());
                    *word &= *word - 1;
                }
            }
        }
        taken
    }

    /// Appends a row of `carried` and each of the places `found`.
    fn write(&self, carried: &[Id], found: &[u32], cells: &mut Vec<Id>) {
        let ids = found.iter().map(|&place| self.places.cells()[place as usize]);
        match *carried {
            [first] => cells.extend(ids.flat_map(|id| [first, id])),
            _ => ids.for_each(|id| cells.extend(carried.iter().copied().chain([id]))),
        }
    }
}

/// `run` with its columns in `order`.
fn permuted(run: Run, order: &[usize]) -> Run {
    if order.is_sorted() {
        return run;
    }
    let mut cells = Vec::new();
    run.permute_into(order, &mut cells);
    drop(run);
    Run::from_unsorted(cells, order.len())
}

impl Context<'_> {
    fn take_table(&mut self, table: Table) -> Run {
        let relation = self.database.update(table, |relation| std::mem::replace(relation, Relation::new(1)));
        let width = relation.width();
        Run::from_sorted(relation.into_cells(), width)
    }

    pub fn walk(&mut self, walk: &Walk) -> Flow {
        if let Some(meter) = self.meter {
            meter.reading(&walk.derivation.rule.origin).walks = true;
        }
        let [seeds, places, steps] = [walk.seeds, walk.places, walk.steps].map(|table| self.take_table(table));
        let (paths, width) = (Paths::new(places, &steps), seeds.width());
        drop(steps);
        let mut order: Vec<usize> = (0..width).collect();
        order[walk.moving..].rotate_left(1);
        let seeds = permuted(seeds, &order);
        let (starts, carried) = (numbers(&paths.places, &seeds), |row: usize| &seeds.row(row)[..width - 1]);
        let groups: Vec<usize> = (0..seeds.len()).filter(|&row| row == 0 || carried(row) != carried(row - 1)).collect();
        let (fork, made) = (self.fork(&[], 1), AtomicUsize::new(0));
        let piece = |firsts: &[usize]| {
            let (mut cells, mut found, mut seen) = (Vec::new(), Vec::new(), vec![0; paths.places.len().div_ceil(64)]);
            let (mut work, mut checked, mut counted) = (0, 0, 0);
            for &first in firsts {
                found.clear();
                let rows = (first..seeds.len()).take_while(|&row| carried(row).iter().eq(carried(first)));
                found.extend(rows.map(|row| starts[row]));
                work += paths.search(&mut found, &mut seen);
                paths.write(carried(first), &found, &mut cells);
                if work - checked >= CHECKED_WORK {
                    let all = made.fetch_add(cells.len() - counted, Ordering::Relaxed) + cells.len() - counted;
                    fork.run(|cx| cx.check(all * size_of::<Id>()).and_then(|()| cx.spend(all / width)))?;
                    (checked, counted) = (work, cells.len());
                }
            }
            Ok((cells, work as u64))
        };
        let pieces = groups.par_chunks((groups.len() / PIECES).max(MIN_PIECE)).map(piece);
        let pieces: Vec<(Vec<Id>, u64)> = pieces.collect::<Flow<_>>()?;
        let mut cells = Vec::with_capacity(pieces.iter().map(|(cells, _)| cells.len()).sum());
        for (piece, work) in pieces {
            cells.extend_from_slice(&piece);
            *self.bindings += work;
        }
        self.check(size_of_val(&cells[..]))?;
        self.spend(cells.len() / width - seeds.len())?;
        order = (0..width).collect();
        order[walk.moving..].rotate_right(1);
        store(self, &walk.derivation, permuted(Run::from_sorted(cells, width), &order), false)
    }
}
