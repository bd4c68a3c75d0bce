//! Turns derived facts into files: adapters, resolved templates, plans, pictures and manifests. Nothing here
//! prints or writes to disk.

pub(crate) mod adapter;
#[cfg(feature = "cli")]
pub(crate) mod export;
mod markup;
mod names;
pub(crate) mod paths;
#[cfg(feature = "cli")]
pub(crate) mod picture;
#[cfg(feature = "cli")]
pub(crate) mod plan;
#[cfg(feature = "cli")]
pub(crate) mod protocol;
#[cfg(feature = "cli")]
pub(crate) mod resolution;
#[cfg(feature = "cli")]
pub(crate) mod service;
#[cfg(feature = "cli")]
pub(crate) mod sizing;
#[cfg(feature = "cli")]
pub(crate) mod stages;
#[cfg(feature = "cli")]
mod values;
#[cfg(feature = "cli")]
pub(crate) mod versions;
