//! Finds the rows for a few keys by reading through a relation, where an index would be built for them alone.
//!
//! Each order of columns may read the relation a few times, which costs less than sorting it once. After that it is
//! worth its index.

use std::sync::Arc;

use fixedbitset::FixedBitSet;

use super::run::Run;
use crate::datalog::interner::Id;

const MAX_PASSES: usize = 10;

/// Sorting a row that was found, or searching for a key, costs as much as reading this many rows.
const ROW_COST: usize = 16;

/// For each order of columns, what it has cost so far.
#[derive(Default)]
pub(super) struct Sieve(Vec<(Vec<usize>, usize)>);

/// An index that is there: the order of its columns, and its runs.
pub(super) type Built<'a> = (&'a [usize], &'a [Arc<Run>]);

/// The parts of `runs` that start with one of `firsts`, or all of them.
fn parts<'a>(runs: &'a [Arc<Run>], firsts: Option<&FixedBitSet>) -> Vec<&'a [Id]> {
    let Some(firsts) = firsts else { return runs.iter().map(|run| run.cells()).collect() };
    let part = |run: &'a Run, id: usize| {
        let rows = run.narrow(0..run.len() as u32, 0, id as Id);
        &run.cells()[rows.start as usize * run.width()..rows.end as usize * run.width()]
    };
    firsts.ones().flat_map(|id| runs.iter().map(move |run| part(run, id))).collect()
}

impl Sieve {
    /// Those of `len` rows whose first columns in `order` each hold one of that column's `keys`, with the columns in
    /// that order. They are read from whichever index narrows them down most. Nothing if it is time for a new index.
    pub fn sift<'a>(
        &mut self,
        (indexes, len): (impl Iterator<Item = Built<'a>>, usize),
        order: &[usize],
        keys: &[&[Id]],
    ) -> Option<Run> {
        let asked = keys.iter().map(|ids| ids.len()).max().filter(|asked| asked * ROW_COST <= len)?;
        let at = self.0.iter().position(|(other, _)| other == order).unwrap_or_else(|| {
            self.0.push((order.to_vec(), 0));
            self.0.len() - 1
        });
        let spent = Some(&mut self.0[at].1).filter(|spent| **spent < MAX_PASSES * len)?;
        let sets: Vec<FixedBitSet> = keys.iter().map(|ids| ids.iter().map(|&id| id as usize).collect()).collect();
        let size = |parts: &[&[Id]]| parts.iter().map(|cells| cells.len()).sum::<usize>() / order.len();
        let narrowed = indexes.map(|(own, runs)| {
            (own, parts(runs, order.iter().position(|&column| column == own[0]).and_then(|at| sets.get(at))))
        });
        let (own, parts) = narrowed.min_by_key(|(_, parts)| size(parts))?;
        let places = order.iter().map(|column| own.iter().position(|other| other == column));
        let (places, mut cells) = (places.collect::<Option<Vec<usize>>>()?, Vec::new());
        for row in parts.iter().flat_map(|cells| cells.chunks_exact(order.len())) {
            if sets.iter().zip(&places).all(|(ids, &place)| ids.contains(row[place] as usize)) {
                cells.extend(places.iter().map(|&place| row[place]));
            }
        }
        let (found, cleared) = (cells.len() / order.len(), sets.iter().map(|ids| ids.len() / 512).sum::<usize>());
        *spent += size(&parts) + (asked + found) * ROW_COST + cleared;
        Some(Run::from_unsorted(cells, order.len()))
    }
}
