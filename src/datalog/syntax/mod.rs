//! From text to statements. Nothing here knows which predicates exist.

pub(crate) mod ast;
mod error;
mod parser;
mod tree;

pub(crate) use parser::Parser;
