//! Writes answers as a table, CSV, TSV or JSON. Each distinct value is formatted once, however many rows hold it.

mod json;
mod separated;
mod table;

use std::io::{self, Write};

use crate::datalog::Answers;

/// How answers are written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Format {
    /// Aligned columns, for people
    #[default]
    Table,
    /// Comma-separated with a header, for spreadsheets
    Csv,
    /// Bare tab-separated rows, which `.input` reads back
    Tsv,
    /// An array with one object per answer, keyed by variable name
    Json,
}

pub(crate) fn write_answers(answers: &Answers, format: Format, out: &mut impl Write) -> io::Result<()> {
    match format {
        Format::Table => table::write(answers, out),
        Format::Csv => separated::write_csv(answers, out),
        Format::Tsv => separated::write_tsv(answers, out),
        Format::Json => json::write(answers, out),
    }
}
