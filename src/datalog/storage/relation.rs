//! A set of rows that grows in rounds, with an index for each order of columns in which it is searched.
//!
//! A row is first *pending*, unseen by readers. [`Relation::advance`] makes it *recent* for one round, and the next
//! call makes it *stable*. Stable rows lie in runs that at least halve in length, so there are few to search and each
//! row is merged only a few times. Readers hold runs by `Arc`, and so may go on while the relation grows.

use std::sync::Arc;

use super::run::Run;
use super::sample::{Measure, Sample};
use super::sieve::Sieve;
use crate::datalog::interner::Id;

/// Which rows a semi-naive join reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Version {
    All,
    Stable,
    /// The delta.
    Recent,
}

#[derive(Clone)]
struct Index {
    order: Vec<usize>,
    /// Missing until it is read, and kept up to date from then on.
    stable: Option<Vec<Arc<Run>>>,
    /// Missing until it is read in this round, or if the round added nothing.
    recent: Option<Arc<Run>>,
}

pub(crate) struct Relation {
    /// The first has the columns in their own order, and always holds every row.
    indexes: Vec<Index>,
    pending: Vec<Arc<Run>>,
    len: usize,
    /// Of all rows, and of the recent ones.
    samples: [Option<Box<Sample>>; 2],
    sieve: Sieve,
}

/// Adds `run` to runs of falling length.
fn push_merged(runs: &mut Vec<Arc<Run>>, mut run: Arc<Run>) {
    while let Some(last) = runs.pop_if(|last| last.len() <= 2 * run.len()) {
        run = merged(last, run);
    }
    runs.push(run);
}

fn merged(left: Arc<Run>, right: Arc<Run>) -> Arc<Run> {
    Arc::new(Arc::unwrap_or_clone(left).merge(Arc::unwrap_or_clone(right)))
}

fn merge_all(runs: &mut Vec<Arc<Run>>) -> Option<Arc<Run>> {
    runs.drain(..).rev().reduce(merged)
}

fn permuted(runs: &[Arc<Run>], order: &[usize]) -> Option<Arc<Run>> {
    let mut cells = Vec::new();
    runs.iter().for_each(|run| run.permute_into(order, &mut cells));
    (!cells.is_empty()).then(|| Arc::new(Run::from_unsorted(cells, order.len())))
}

impl Relation {
    pub fn new(width: usize) -> Self {
        let primary = Index { order: (0..width).collect(), stable: Some(Vec::new()), recent: None };
        Self { indexes: vec![primary], pending: Vec::new(), len: 0, samples: [None, None], sieve: Sieve::default() }
    }

    /// The same stable and recent rows, in runs that the two share.
    pub fn snapshot(&self) -> Self {
        Self {
            indexes: self.indexes.clone(),
            pending: Vec::new(),
            len: self.len,
            samples: [None, None],
            sieve: Sieve::default(),
        }
    }

    pub fn width(&self) -> usize {
        self.indexes[0].order.len()
    }

    pub fn len(&self, version: Version) -> usize {
        let recent = self.indexes[0].recent.as_ref().map_or(0, |run| run.len());
        match version {
            Version::All => self.len,
            Version::Stable => self.len - recent,
            Version::Recent => recent,
        }
    }

    pub fn bytes(&self) -> usize {
        let kept = self.indexes.iter().filter(|index| index.stable.is_some()).count();
        let pending: usize = self.pending.iter().map(|run| run.len()).sum();
        (self.len * kept + pending) * self.width() * size_of::<Id>()
    }

    /// The runs of stable and recent rows, with the columns in their own order.
    pub fn primary(&self) -> impl Iterator<Item = &Arc<Run>> {
        self.indexes[0].stable.iter().flatten().chain(&self.indexes[0].recent)
    }

    /// Those of the rows in `cells` that are neither stable nor recent, in the same order.
    pub fn lacking(&self, mut cells: Vec<Id>) -> Vec<Id> {
        self.primary().for_each(|run| run.subtract_from(&mut cells));
        cells
    }

    /// Makes `run` pending. None of its rows may be stable or recent.
    pub fn insert(&mut self, run: Run) {
        if run.len() > 0 {
            push_merged(&mut self.pending, Arc::new(run));
        }
    }

    /// Ends a round, and says whether the next has any recent rows.
    pub fn advance(&mut self) -> bool {
        if self.pending.is_empty() && self.indexes[0].recent.is_none() {
            return false;
        }
        let (primary, others) = self.indexes.split_first_mut().expect("there is a primary index");
        for index in others {
            let recent = index.recent.take();
            if let Some(stable) = &mut index.stable
                && let Some(run) = recent.or_else(|| permuted(primary.recent.as_slice(), &index.order))
            {
                push_merged(stable, run);
            }
        }
        if let Some(run) = std::mem::replace(&mut primary.recent, merge_all(&mut self.pending)) {
            push_merged(primary.stable.get_or_insert_default(), run);
        }
        let added = self.len(Version::Recent);
        self.len += added;
        self.samples = [self.samples[0].take().filter(|sample| sample.still_serves(self.len)), None];
        added > 0
    }

    /// Makes every row stable, and each index one run.
    pub fn compact(&mut self) {
        while self.advance() {}
        for stable in self.indexes.iter_mut().filter_map(|index| index.stable.as_mut()) {
            *stable = merge_all(stable).into_iter().collect();
        }
    }

    /// The rows, sorted and end to end.
    pub fn into_cells(mut self) -> Vec<Id> {
        self.compact();
        let run = self.indexes.swap_remove(0).stable.and_then(|mut runs| runs.pop());
        run.map_or_else(Vec::new, |run| Arc::unwrap_or_clone(run).into_cells())
    }

    /// Whether an index starts with `columns`, in any order.
    pub fn is_indexed_on(&self, columns: &[usize]) -> bool {
        let starts = |index: &Index| index.order[..columns.len()].iter().all(|column| columns.contains(column));
        self.indexes.iter().any(starts)
    }

    /// Appends the runs that hold `version` with the columns in `order`, and builds them if need be.
    pub fn read(&mut self, order: &[usize], version: Version, runs: &mut Vec<Arc<Run>>) {
        let at = self.indexes.iter().position(|index| index.order.iter().eq(order)).unwrap_or_else(|| {
            self.indexes.push(Index { order: order.to_vec(), stable: None, recent: None });
            self.indexes.len() - 1
        });
        if version != Version::Recent {
            if self.indexes[at].stable.is_none() {
                let stable = permuted(self.indexes[0].stable.as_deref().unwrap_or_default(), order);
                self.indexes[at].stable = Some(stable.into_iter().collect());
            }
            runs.extend(self.indexes[at].stable.iter().flatten().cloned());
        }
        if version != Version::Stable {
            if self.indexes[at].recent.is_none() {
                self.indexes[at].recent = permuted(self.indexes[0].recent.as_slice(), order);
            }
            runs.extend(self.indexes[at].recent.clone());
        }
    }

    /// In place of an index that is missing, a run with all its rows for these keys, if that costs less. `keys` gives
    /// the values that each of the first columns in `order` may have.
    pub fn sift<'a>(&mut self, order: &[usize], keys: impl Iterator<Item = &'a [Id]>) -> Option<Run> {
        if self.indexes.iter().any(|index| index.order.iter().eq(order)) || self.indexes[0].recent.is_some() {
            return None;
        }
        let built = self.indexes.iter().filter_map(|index| Some((&index.order[..], index.stable.as_deref()?)));
        self.sieve.sift((built, self.len), order, &keys.collect::<Vec<_>>())
    }

    /// What a lookup by these constants and these bound columns finds.
    pub fn measure(&mut self, version: Version, constants: &[(usize, Id)], bound: &[usize]) -> Measure {
        let recent = version == Version::Recent;
        if constants.is_empty() && bound.is_empty() {
            return Measure { fanout: self.len(if recent { version } else { Version::All }) as f64, keys: 1.0 };
        }
        self.sample(recent).measure(constants, bound)
    }

    /// Whether a glance shows that no row has these constants.
    pub fn lacks(&mut self, constants: &[(usize, Id)]) -> bool {
        self.len == 0 || (!constants.is_empty() && self.sample(false).lacks(constants))
    }

    fn sample(&mut self, recent: bool) -> &mut Sample {
        let primary = &self.indexes[0];
        self.samples[usize::from(recent)].get_or_insert_with(|| {
            let stable = primary.stable.iter().flatten().filter(|_| !recent);
            Box::new(Sample::new(
                &stable.chain(&primary.recent).map(|run| run.cells()).collect::<Vec<_>>(),
                primary.order.len(),
            ))
        })
    }
}
