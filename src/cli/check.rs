//! `toscalog check`: validates TOSCA files and runs the user's `violation` rules.

use std::fmt;
use std::path::PathBuf;

use super::Outcome;
use super::args::Options;
use super::console::{Status, note, print, print_styled, was_read};
use super::since::Since;
use crate::report::{Format, counted, write_findings_json, write_sarif};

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
    if was_read(printed)? && format == Format::Table {
        let errors = findings.iter().filter(|found| found.is_error()).count();
        note(&format!("{}, {}", counted(errors, "error"), counted(findings.iter().count() - errors, "warning")));
    }
    Ok(if findings.has_errors() { Status::Finding } else { Status::Done })
}
