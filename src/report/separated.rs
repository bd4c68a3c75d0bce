//! Answers as comma- or tab-separated rows, in which text stays text for whoever reads them next.

use std::io::{self, Write};

use crate::datalog::{Answers, Scalar, Type, Value};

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
            Value::Text(text) if text.starts_with(['=', '+', '-', '@', '\t', '\r']) => format!("'{text}"),
            _ => value.to_string(),
        };
        if text.is_empty() || text.trim() != text || text.contains([',', '"', '\n', '\r']) {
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

/// Text that spells an integer is quoted, unless its column is known to hold nothing but text.
pub(super) fn write_tsv(answers: &Answers, out: &mut impl Write) -> io::Result<()> {
    let cell = |value: &Value| {
        let text = value.to_string();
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
