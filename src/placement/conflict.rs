//! Finds a smallest set of a subrequest's conditions that no context meets together.
//!
//! That is a set cover: each context must be ruled out by some condition. The search tries ever larger sets, and
//! branches only on the conditions that rule out the first context that is left.

use std::sync::Arc;

use fixedbitset::FixedBitSet;
use hashbrown::HashMap;

/// How many words of bitsets the search may read before it settles for a set from which no condition can be dropped.
const MAX_WORK: usize = 5_000_000;

/// Conditions that conflict, by their indexes.
pub(crate) struct Conflict {
    pub conditions: Vec<usize>,
    /// Whether it is known that no smaller set conflicts.
    pub is_smallest: bool,
}

/// Keeps each rule's contexts as a bitset, since many subrequests name the same rules.
#[derive(Default)]
pub(crate) struct Finder {
    numbers: HashMap<Arc<str>, usize>,
    /// By the address of a list, which is kept beside its set so that no other can take that address.
    sets: HashMap<*const [Arc<str>], (Contexts, FixedBitSet)>,
}

type Contexts = Arc<[Arc<str>]>;

impl Finder {
    /// `allowed` has each condition's contexts. There is no conflict if one context is in all of them.
    pub fn smallest(&mut self, allowed: &[&Contexts]) -> Option<Conflict> {
        let Self { numbers, sets } = self;
        let mut number = |name: &Arc<str>| {
            let next = numbers.len();
            *numbers.entry(Arc::clone(name)).or_insert(next)
        };
        for &list in allowed {
            sets.entry(Arc::as_ptr(list)).or_insert_with(|| (Arc::clone(list), list.iter().map(&mut number).collect()));
        }
        smallest(&allowed.iter().map(|&list| &sets[&Arc::as_ptr(list)].1).collect::<Vec<_>>())
    }
}

fn smallest(allowed: &[&FixedBitSet]) -> Option<Conflict> {
    let mut kept: Vec<usize> = (0..allowed.len()).collect();
    if !conflicts(allowed, &kept) {
        return None;
    }
    for condition in (0..allowed.len()).rev() {
        let fewer: Vec<_> = kept.iter().copied().filter(|&other| other != condition).collect();
        if conflicts(allowed, &fewer) {
            kept = fewer;
        }
    }
    let mut work = 0;
    let mut smaller = (1..kept.len()).flat_map(|size| (0..allowed.len()).map(move |first| (size, first)));
    let found = smaller.find_map(|(size, first)| {
        extend(allowed, allowed[first], size - 1, &mut work).map(|others| [others, vec![first]].concat())
    });
    let is_smallest = found.is_some() || work <= MAX_WORK;
    let mut conditions = found.unwrap_or(kept);
    conditions.sort_unstable();
    Some(Conflict { conditions, is_smallest })
}

fn conflicts(allowed: &[&FixedBitSet], conditions: &[usize]) -> bool {
    let Some((&first, others)) = conditions.split_first() else { return false };
    others.iter().fold(allowed[first].clone(), |left, &other| &left & allowed[other]).is_clear()
}

/// At most `more` conditions that rule out all the contexts that are `left`.
fn extend(allowed: &[&FixedBitSet], left: &FixedBitSet, more: usize, work: &mut usize) -> Option<Vec<usize>> {
    if *work > MAX_WORK {
        return None;
    }
    *work += left.as_slice().len() + allowed.len();
    let Some(first) = left.minimum() else { return Some(Vec::new()) };
    let more = more.checked_sub(1)?;
    (0..allowed.len()).filter(|&next| !allowed[next].contains(first)).find_map(|next| {
        extend(allowed, &(left & allowed[next]), more, work).map(|others| [others, vec![next]].concat())
    })
}
