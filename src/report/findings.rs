//! The findings of a check as JSON, or as a SARIF 2.1.0 log for code scanning services and editors.

use std::collections::BTreeSet;
use std::io::{self, Write};

use serde_json::{Value as Json, json};

use crate::diagnostic::{Diagnostic, Diagnostics, Severity};

fn level(finding: &Diagnostic) -> &'static str {
    match finding.severity() {
        Severity::Error => "error",
        Severity::Warning => "warning",
    }
}

/// One of `findings` as an object. A finding without a place has nulls for it.
pub(crate) fn to_json(findings: &Diagnostics, finding: &Diagnostic) -> Json {
    let place = findings.location(finding);
    json!({
        "severity": level(finding),
        "code": finding.code(),
        "message": finding.message(),
        "file": place.map(|place| place.file),
        "line": place.map(|place| place.line),
        "column": place.map(|place| place.column),
        "hint": finding.hint(),
        "count": finding.count(),
    })
}

/// An array with one object to a line.
pub(crate) fn write_json(findings: &Diagnostics, out: &mut impl Write) -> io::Result<()> {
    out.write_all(b"[")?;
    for (index, finding) in findings.iter().enumerate() {
        let object = to_json(findings, finding);
        write!(out, "{}\n  {object}", if index == 0 { "" } else { "," })?;
    }
    out.write_all(if findings.is_empty() { b"]\n" } else { b"\n]\n" })
}

pub(crate) fn write_sarif(findings: &Diagnostics, out: &mut impl Write) -> io::Result<()> {
    let codes: BTreeSet<_> = findings.iter().map(Diagnostic::code).collect();
    let result = |finding: &Diagnostic| {
        let mut places = findings.places(finding).map(|(place, label)| {
            let region = json!({"startLine": place.line, "startColumn": place.column});
            let mut location =
                json!({"physicalLocation": {"artifactLocation": {"uri": uri(place.file)}, "region": region}});
            if !label.is_empty() {
                location["message"] = json!({"text": label});
            }
            location
        });
        let text =
            finding.hint().map_or(finding.message().to_owned(), |hint| format!("{}\nhelp: {hint}", finding.message()));
        json!({
            "ruleId": finding.code(),
            "level": level(finding),
            "message": {"text": text},
            "occurrenceCount": finding.count(),
            "locations": Vec::from_iter(places.next()),
            "relatedLocations": Vec::from_iter(places),
        })
    };
    let rules: Vec<Json> = codes.iter().map(|code| json!({"id": code})).collect();
    let log = json!({
        "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "toscalog", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
            "columnKind": "unicodeCodePoints",
            "results": findings.iter().map(result).collect::<Vec<_>>(),
        }],
    });
    writeln!(out, "{log:#}")
}

/// A path as a URI reference.
fn uri(path: &str) -> String {
    let encode = |byte: u8| match byte {
        _ if std::path::is_separator(byte.into()) => "/".to_owned(),
        _ if byte.is_ascii_alphanumeric() || b"-._~".contains(&byte) => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    let scheme = if path.starts_with('/') { "file://" } else { "" };
    scheme.to_owned() + &path.bytes().map(encode).collect::<String>()
}
