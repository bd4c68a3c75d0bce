//! Answers as comma- or tab-separated rows, in which text stays text for whoever reads them next.

use std::io::{self, Write};

use crate::datalog::{Answers, Scalar, Type, Value, guarded_cell};

/// What a formula starts with, after any spaces. East Asian spreadsheets take the wide forms too.
const FORMULA_STARTS: [char; 8] = ['=', '＝', '+', '-', '@', '＋', '－', '＠'];

/// Where a spreadsheet may cut a `.csv` file into cells. It depends on the user's language, and not on the file.
const BREAKS: [char; 5] = [',', ';', '\t', '\r', '\n'];

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('"', "\"\""))
}

/// `cell` gives the text for a column and a place in the answers' values.
fn write_rows<'a>(
    answers: &Answers,
    separator: u8,
    cell: impl Fn(usize, usize) -> &'a str,
    out: &mut impl Write,
) -> io::Result<()> {
    for row in answers.rows() {
        for (column, place) in row.places().enumerate() {
            if column > 0 {
                out.write_all(&[separator])?;
            }
            out.write_all(cell(column, place).as_bytes())?;
        }
        out.write_all(if answers.headings().is_empty() { b"()\n" } else { b"\n" })?;
    }
    Ok(())
}

/// A spreadsheet would run text that starts like a formula, so such text gets a leading apostrophe.
pub(super) fn write_csv(answers: &Answers, out: &mut impl Write) -> io::Result<()> {
    let cell = |value: &Value| {
        let text = match value {
            Value::Text(text) if text.starts_with(['\t', '\r']) || text.trim_start().starts_with(FORMULA_STARTS) => {
                format!("'{text}")
            }
            _ => value.to_string(),
        };
        if text.is_empty() || text.trim() != text || text.contains('"') || text.contains(BREAKS) {
            quoted(&text)
        } else {
            text
        }
    };
    let cells: Vec<String> = answers.values().iter().map(cell).collect();
    let header: Vec<&str> = answers.headings().iter().map(|heading| heading.variable.as_str()).collect();
    if !header.is_empty() {
        writeln!(out, "{}", header.join(","))?;
    }
    write_rows(answers, b',', |_, place| &cells[place], out)
}

/// Whether a spreadsheet could make a part of `text` into a formula that does something. `--verbose` and `@scope/name`
/// call no function and no program.
fn could_run(text: &str) -> bool {
    let calls = |rest: &str| {
        rest.contains('|') && rest.contains('!')
            || rest.match_indices('(').any(|(at, _)| rest[..at].ends_with(char::is_alphanumeric))
    };
    let mut parts = text.split(BREAKS).map(|part| part.trim_start_matches(|c: char| c == '"' || c.is_whitespace()));
    text.contains(FORMULA_STARTS)
        && parts.any(|part| {
            part.starts_with(&FORMULA_STARTS[..2]) && part.chars().nth(1).is_some()
                || part.starts_with(FORMULA_STARTS) && calls(part)
        })
}

/// What an `.output` writes. It is tab-separated for programs, but its name ends in `.csv`, so a spreadsheet may open it.
pub(crate) fn write_output_file(answers: &Answers, out: &mut impl Write) -> io::Result<()> {
    write_tabs(answers, could_run, out)
}

pub(super) fn write_tsv(answers: &Answers, out: &mut impl Write) -> io::Result<()> {
    write_tabs(answers, |_| false, out)
}

/// Text that spells an integer is quoted, unless its column is known to hold nothing but text.
fn write_tabs(answers: &Answers, needs_guard: fn(&str) -> bool, out: &mut impl Write) -> io::Result<()> {
    let cell = |value: &Value| {
        let text = value.to_string();
        if matches!(value, Value::Text(_) | Value::Set(_)) && needs_guard(&text) {
            return (guarded_cell(&text), None);
        }
        let looks_numeric = value.as_text().is_some_and(|text| Scalar::from_cell(text) != Scalar::Text(text));
        if text.trim().is_empty() || text.starts_with(['"', '\u{feff}']) || text.contains(['\t', '\n', '\r']) {
            (quoted(&text), None)
        } else {
            let marked = looks_numeric.then(|| quoted(&text));
            (text, marked)
        }
    };
    let cells: Vec<(String, Option<String>)> = answers.values().iter().map(cell).collect();
    let spelling = |column: usize, place: usize| match &cells[place] {
        (_, Some(marked)) if answers.headings()[column].kind != Type::Text => marked.as_str(),
        (plain, _) => plain,
    };
    write_rows(answers, b'\t', spelling, out)
}
