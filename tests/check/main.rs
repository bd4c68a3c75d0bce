//! Validation, through the library.

mod cases;
#[path = "../common/mod.rs"]
mod common;
mod corpus;
mod dialects;
mod loading;
mod rules;
mod wording;

use toscalog::{Diagnostics, Severity};

use self::common::{V1_3, texts};

fn check(files: &[(&str, &str)]) -> Diagnostics {
    texts(files.iter().copied()).check().unwrap()
}

/// Each finding as `file:line severity code`.
fn listed(findings: &Diagnostics) -> Vec<String> {
    let line = |finding| {
        let place = findings.location(finding).expect("a finding has a place");
        let severity = if finding.severity() == Severity::Error { "error" } else { "warning" };
        format!("{}:{} {severity} {}", place.file, place.line, finding.code())
    };
    findings.iter().map(line).collect()
}
