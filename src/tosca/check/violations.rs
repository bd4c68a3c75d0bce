//! Turns the rows of `violation`, the library's and the user's alike, into findings.

use hashbrown::HashMap;

use super::places::Places;
use crate::datalog::Engine;
use crate::diagnostic::{Diagnostic, Diagnostics, Severity};
use crate::source::{FileId, Sources, Span};

pub(super) const QUERIES: [&str; 2] = ["violation_hint(Code, Hint)?", "violation(Severity, Code, Where, Message)?"];

pub(super) fn ask(engine: &mut Engine, places: &Places, rules: &[FileId]) -> Result<Vec<Diagnostic>, Diagnostics> {
    let [hints, violations] = QUERIES;
    let violations = engine.query(violations)?;
    if violations.is_empty() {
        return Ok(Vec::new());
    }
    let hints = engine.query(hints)?;
    let hints: HashMap<_, _> = hints.rows().map(|row| (row[0].to_string(), row[1].to_string())).collect();
    let mut rule_places = HashMap::new();
    let mut findings = Vec::new();
    let paths: Vec<_> = violations.rows().map(|row| row[2].to_string()).collect();
    for ((row, place), span) in violations.rows().zip(&paths).zip(places.find_all(&paths)) {
        let [severity, code, message] = [0, 1, 3].map(|column| row[column].to_string());
        let mut rule = || *rule_places.entry(code.clone()).or_insert_with(|| rule_of(&code, rules, engine.sources()));
        let severity = match severity.as_str() {
            "error" => Severity::Error,
            "warning" => Severity::Warning,
            _ => {
                let message = format!("the violation `{code}` has the severity `{severity}`");
                let error = Diagnostic::error("unknown-severity", message).help("write `error` or `warning`");
                return Err(Diagnostics::new(vec![rule().into_iter().fold(error, Diagnostic::at)], engine.sources()));
            }
        };
        let (span, message) = match span {
            // Nobody can open the file of a built-in type.
            Some(span) if !engine.sources().get(span.file()).name().starts_with('<') => (Some(span), message),
            _ => (rule(), format!("{place}: {message}")),
        };
        let finding = span.into_iter().fold(Diagnostic::new(severity, code.clone(), message), Diagnostic::at);
        findings.push(hints.get(&code).into_iter().fold(finding, Diagnostic::help));
    }
    Ok(findings)
}

/// The user's line that starts a `violation` with this code, or else the first that starts any.
fn rule_of(code: &str, rules: &[FileId], sources: &Sources) -> Option<Span> {
    const HEAD: &str = "violation(";
    let mut heads = Vec::new();
    for &id in rules {
        let text = sources.get(id).text();
        // Comments, bodies and longer names hold the word too.
        let starts_rule = |at: usize| {
            let before = text[..at].trim_end_matches([' ', '\t']);
            before.is_empty() || before.ends_with(['\n', '\r', '.'])
        };
        for (at, _) in text.match_indices(HEAD).filter(|&(at, _)| starts_rule(at)) {
            let written = text[at..].split(',').nth(1).unwrap_or_default().trim().trim_matches('"');
            heads.push((written != code, Span::new(id, at..at + HEAD.len() - 1)));
        }
    }
    heads.into_iter().min().map(|(_, span)| span)
}
