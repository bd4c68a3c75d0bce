//! Writes answers as a table, CSV, TSV or JSON. Each distinct value is formatted once, however many rows hold it.

pub(crate) mod conformance;
pub(crate) mod explanation;
mod findings;
mod json;
pub(crate) mod matching;
pub(crate) mod matching_json;
pub(crate) mod placement;
pub(crate) mod profile;
mod separated;
mod table;

use std::io::{self, Write};

pub(crate) use self::findings::{to_json as finding_json, write_json as write_findings_json, write_sarif};
pub(crate) use self::separated::write_output_file;
pub(crate) use self::table::{Room, counted, shortened, write_columns, write_fitted};
use crate::datalog::Answers;
pub(crate) use crate::diagnostic::printable;

/// How answers are written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Format {
    /// Aligned columns or annotated source, for people
    #[default]
    #[value(alias = "text")]
    Table,
    /// Comma-separated with a header, for spreadsheets
    Csv,
    /// Bare tab-separated rows, which `.input` reads back
    Tsv,
    /// An array with one object per answer, keyed by variable name
    Json,
    /// A SARIF 2.1.0 log, for the findings of `check`
    Sarif,
    // Only the commands that list one of these write it.
    #[value(hide = true)]
    Dot,
    #[value(hide = true)]
    Mermaid,
    #[value(hide = true)]
    Bpmn,
    #[value(hide = true)]
    Yaml,
}

pub(crate) fn write_answers(answers: &Answers, format: Format, out: &mut impl Write) -> io::Result<()> {
    match format {
        Format::Table => table::write(answers, out),
        Format::Csv => separated::write_csv(answers, out),
        Format::Tsv => separated::write_tsv(answers, out),
        _ => json::write(answers, out),
    }
}
