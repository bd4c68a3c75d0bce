//! Turns derived facts into files: adapters and resolved templates. Nothing here prints or writes to disk.

pub(crate) mod adapter;
#[cfg(feature = "cli")]
pub(crate) mod resolution;
