//! From text to statements. Nothing here knows which predicates exist.

pub(crate) mod ast;
mod error;
mod outline;
mod parser;
mod tree;

pub(crate) use outline::{Needs, Outline, Sketch, Skimmed, skim};
pub(crate) use parser::Parser;
