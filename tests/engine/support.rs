//! What the tests share: loading a text, and answers and errors in a form that is easy to compare.

use toscalog::{Budget, Diagnostics, Engine};

pub use crate::common::Dice;

/// An engine that has loaded `text`.
#[track_caller]
pub fn engine(text: &str) -> Engine {
    let mut engine = Engine::default();
    engine.load_text(text).unwrap();
    engine
}

/// The answers as a rule would spell them, with `,` between cells and a space between rows. A query without variables
/// that holds gives `yes`.
#[track_caller]
pub fn ask(engine: &mut Engine, query: &str) -> String {
    let answers = engine.query(query).unwrap();
    if answers.headings().is_empty() && !answers.is_empty() {
        return "yes".to_owned();
    }
    let rows = answers.rows().map(|row| row.iter().map(|value| value.literal().to_string()).collect::<Vec<_>>());
    rows.map(|cells| cells.join(",")).collect::<Vec<_>>().join(" ")
}

/// Loads `text`, and holds each query to its answers.
#[track_caller]
pub fn check(text: &str, expected: &[(&str, &str)]) {
    let mut engine = engine(text);
    for (query, answers) in expected {
        assert_eq!(ask(&mut engine, query), *answers, "{query}");
    }
}

/// Each diagnostic on a line, as `code line:column message | hint`.
pub fn summary(diagnostics: &Diagnostics) -> String {
    let lines = diagnostics.iter().map(|diagnostic| {
        let place = diagnostics.location(diagnostic).map_or("-".to_owned(), |at| format!("{}:{}", at.line, at.column));
        let hint = diagnostic.hint().map_or(String::new(), |hint| format!(" | {hint}"));
        format!("{} {place} {}{hint}", diagnostic.code(), diagnostic.message())
    });
    assert!(diagnostics.is_empty() || !diagnostics.to_string().is_empty());
    lines.collect::<Vec<_>>().join("\n")
}

/// The [`summary`] of the errors in `outcome`, which must have some.
#[track_caller]
pub fn failure<T>(outcome: Result<T, Diagnostics>) -> String {
    summary(&outcome.err().expect("this should fail"))
}

/// Why a new engine refuses `text`.
#[track_caller]
pub fn refusal(text: &str) -> String {
    failure(Engine::default().load_text(text))
}

/// Lets each later query derive at most `tuples` rows.
pub fn limit_tuples(engine: &mut Engine, tuples: u64) {
    engine.set_budget(Budget { tuples, ..Budget::default() });
}
