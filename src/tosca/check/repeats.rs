//! Keeps the habits of a file, such as a dialect's own keys, from burying its faults.

use hashbrown::HashMap;
use hashbrown::hash_map::Entry;

use super::grammar::CHECK_SPELLING;
use crate::diagnostic::{Diagnostic, Severity};

/// The codes whose message names a key or a word, so that equal messages have one cause.
const HABITS: [&str; 8] = [
    "unknown-key",
    "other-version-key",
    "wrong-shape",
    "invalid-version",
    "unknown-function",
    "unknown-directive",
    "unknown-state",
    "unknown-interface",
];

/// Keeps the first of a file's equal warnings, with their number.
pub(super) fn fold(findings: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let mut kept: Vec<Diagnostic> = Vec::new();
    let mut firsts = HashMap::<_, usize>::new();
    for found in findings {
        if found.severity() == Severity::Warning && HABITS.contains(&found.code()) {
            match firsts.entry((
                found.span().map(|span| span.file()),
                found.code().to_owned(),
                found.message().to_owned(),
            )) {
                Entry::Occupied(first) => {
                    kept[*first.get()].repeat();
                    continue;
                }
                Entry::Vacant(first) => first.insert(kept.len()),
            };
        }
        kept.push(found);
    }
    kept
}

/// What is foreign to the Simple Profile is more likely the dialect's own than a slip.
pub(super) fn excuse(finding: Diagnostic, dialect: &str) -> Diagnostic {
    let help = match (finding.code(), finding.hint()) {
        ("unknown-key", Some(CHECK_SPELLING)) => {
            format!("if it is an extension of `{dialect}`, leave it; what it holds is not checked")
        }
        ("wrong-shape" | "invalid-version", Some(hint)) => format!("unless `{dialect}` allows this, {hint}"),
        _ => return finding,
    };
    finding.help(help)
}
