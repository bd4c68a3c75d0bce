//! From text to statements. Nothing here knows which predicates exist.

pub(crate) mod ast;
mod error;
mod grammar;
mod outline;
mod parser;
#[cfg(feature = "cli")]
pub(super) mod tokens;
mod tree;

pub(crate) use grammar::Node;
pub(crate) use outline::{Outline, Sketch};
pub(crate) use parser::Parser;
pub(crate) use tree::TreeBuilder;
