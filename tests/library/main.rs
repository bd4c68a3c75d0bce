//! The public API, as a program that embeds the crate uses it. These tests need no `cli` feature.

mod errors;
mod examples;
mod facts;
mod parameters;
mod rows;
mod stopping;

use toscalog::{Diagnostics, Engine, ErrorKind};

/// An engine that has loaded `text`.
#[track_caller]
fn engine(text: &str) -> Engine {
    let mut engine = Engine::default();
    engine.load_text(text).unwrap();
    engine
}

/// The kind of an error, and its place and message.
#[track_caller]
fn failure<T: std::fmt::Debug>(outcome: Result<T, Diagnostics>) -> (ErrorKind, String) {
    let error = outcome.unwrap_err();
    let first = error.iter().next().unwrap();
    assert!(error.to_string().contains(first.message()));
    let place = error.location(first).map_or("-".to_owned(), |at| at.to_string());
    (error.kind(), format!("{place} {}", first.message()))
}
