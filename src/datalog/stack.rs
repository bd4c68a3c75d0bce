//! Room on the stack for the passes that recurse, so that the limits of the language hold on any thread.

/// What the deepest statement within the limits needs in a debug build, with a margin.
const HEADROOM: usize = 4 << 20;
const SEGMENT: usize = 32 << 20;

/// Runs `work`, on a new segment if this one is nearly used up. What can recurse without bound, as strata and
/// includes can, must call this at each level.
pub(crate) fn with_room<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(HEADROOM, SEGMENT, work)
}
