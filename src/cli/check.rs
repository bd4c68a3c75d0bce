//! `toscalog check`: validates TOSCA files and runs the user's `violation` rules.

use std::fmt;
use std::path::PathBuf;

use super::Outcome;
use super::args::Options;
use super::console::{Failure, Status, note, print, print_styled};
use super::since::Since;
use crate::diagnostic::Severity;
use crate::report::{Format, write_findings_json, write_sarif};

pub(super) fn run(paths: &[PathBuf], strict: bool, since: &Since, format: Format, options: &Options) -> Outcome {
    let mut findings = since.check(paths, options)?;
    if strict {
        findings.make_errors();
    }
    let printed = match format {
        Format::Json => print(|out| write_findings_json(&findings, out)),
        Format::Sarif => print(|out| write_sarif(&findings, out)),
        _ if findings.is_empty() => Ok(()),
        _ => print_styled(fmt::from_fn(|f| writeln!(f, "{}\n", findings.styled())), format_args!("{findings}\n\n")),
    };
    // The verdict stands even if nobody reads to the end.
    if !matches!(printed, Err(Failure::ClosedPipe)) {
        printed?;
        if format == Format::Table {
            let counted = |severity, noun| match findings.iter().filter(|found| found.severity() == severity).count() {
                1 => format!("1 {noun}"),
                count => format!("{count} {noun}s"),
            };
            note(&format!("{}, {}", counted(Severity::Error, "error"), counted(Severity::Warning, "warning")));
        }
    }
    Ok(if findings.has_errors() { Status::Finding } else { Status::Done })
}
