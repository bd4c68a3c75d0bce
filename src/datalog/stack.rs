//! Room on the stack for the passes that recurse, so that the limits of the language hold on any thread.

/// What the deepest statement within the limits needs in a debug build, with a margin.
const HEADROOM: usize = 4 << 20;
const SEGMENT: usize = 32 << 20;

/// What checking or running a statement needs at least, and for each byte of its text. Parsing needs more.
const BASE: usize = 1 << 20;
const PER_BYTE: usize = 3 << 10;
pub(super) const PARSING_FACTOR: usize = 4;

/// Runs `work`, on a new segment if this one is nearly used up. What can recurse without bound, as strata and
/// includes can, must call this at each level.
pub(crate) fn with_room<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(HEADROOM, SEGMENT, work)
}

/// [`with_room`] for work on statements of at most `bytes`. A new segment costs more than a small query does, and with
/// this a usual thread of 2 MiB needs none.
pub(super) fn with_room_for<T>(bytes: usize, work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(HEADROOM.min(bytes.saturating_mul(PER_BYTE).saturating_add(BASE)), SEGMENT, work)
}
