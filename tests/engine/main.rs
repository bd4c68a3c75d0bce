//! The Datalog engine through its public API: random programs against a naive evaluator, and worked examples.

mod changes;
#[path = "../common/mod.rs"]
mod common;
mod demand;
mod errors;
mod files;
mod functions;
mod fuzzed;
mod language;
mod library;
mod limits;
mod planning;
mod random;
mod scale;
mod shapes;
mod support;
