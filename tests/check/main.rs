//! Validation, through the library.

mod cases;
mod corpus;
mod dialects;
mod loading;
mod rules;
mod wording;

use toscalog::{Catalog, Diagnostics, Severity};

const V1_3: &str = "tosca_definitions_version: tosca_simple_yaml_1_3\n";

fn check(files: &[(&str, &str)]) -> Diagnostics {
    files.iter().fold(Catalog::builder(), |builder, (name, text)| builder.text(name, text)).check().unwrap()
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
