//! Finds a smallest set of a subrequest's conditions that no context meets together.
//!
//! That is a set cover: each context must be ruled out by some condition. The search tries ever larger sets, and
//! branches only on the conditions that rule out the first context that is left.

/// How many contexts the search may look at before it settles for a set from which no condition can be dropped.
const MAX_WORK: usize = 5_000_000;

/// Conditions that conflict, by their indexes.
pub(crate) struct Conflict {
    pub conditions: Vec<usize>,
    /// Whether it is known that no smaller set conflicts.
    pub is_smallest: bool,
}

/// `allowed` has each condition's contexts in ascending order. There is no conflict if one context is in all of them.
pub(crate) fn smallest<T: Ord>(allowed: &[&[T]]) -> Option<Conflict> {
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
        let left: Vec<_> = allowed[first].iter().take_while(|_| work <= MAX_WORK).collect();
        extend(allowed, &left, size - 1, &mut work).map(|others| [others, vec![first]].concat())
    });
    let is_smallest = found.is_some() || work <= MAX_WORK;
    let mut conditions = found.unwrap_or(kept);
    conditions.sort_unstable();
    Some(Conflict { conditions, is_smallest })
}

fn conflicts<T: Ord>(allowed: &[&[T]], conditions: &[usize]) -> bool {
    let is_common = |context| conditions.iter().all(|&other| allowed[other].binary_search(context).is_ok());
    let narrowest = conditions.iter().map(|&condition| allowed[condition]).min_by_key(|contexts| contexts.len());
    narrowest.is_some_and(|contexts| !contexts.iter().any(is_common))
}

/// At most `more` conditions that rule out all the contexts that are `left`.
fn extend<T: Ord>(allowed: &[&[T]], left: &[&T], more: usize, work: &mut usize) -> Option<Vec<usize>> {
    if *work > MAX_WORK {
        return None;
    }
    *work += left.len() + allowed.len();
    let Some(first) = left.first() else { return Some(Vec::new()) };
    let more = more.checked_sub(1)?;
    (0..allowed.len()).filter(|&next| allowed[next].binary_search(first).is_err()).find_map(|next| {
        let left: Vec<_> =
            left.iter().copied().filter(|context| allowed[next].binary_search(context).is_ok()).collect();
        extend(allowed, &left, more, work).map(|others| [others, vec![next]].concat())
    })
}
