//! Answers as aligned columns, for people.

use std::io::{self, Write};

use unicode_width::UnicodeWidthStr;

use crate::datalog::{Answers, Heading, Value};
use crate::diagnostic::printable;

/// A longer value sticks out, so that it does not push every other row wide.
const MAX_COLUMN_WIDTH: usize = 80;

fn cell(value: &Value) -> (String, usize) {
    let text = value.shown();
    let width = text.width();
    (text, width)
}

fn title(Heading { variable, column, .. }: &Heading) -> (String, usize) {
    cell(&Value::Text(match column {
        Some(column) if column.eq_ignore_ascii_case(variable) => column.clone(),
        Some(column) => format!("{column} ({variable})"),
        None => variable.clone(),
    }))
}

fn write_line<'a>(
    cells: impl Iterator<Item = &'a (String, usize)>,
    widths: &[usize],
    out: &mut impl Write,
) -> io::Result<()> {
    let mut padding = 0;
    for ((text, width), column) in cells.zip(widths) {
        out.write_all(&[b' '; MAX_COLUMN_WIDTH + 2][..padding])?;
        out.write_all(text.as_bytes())?;
        padding = column.saturating_sub(*width) + 2;
    }
    out.write_all(b"\n")
}

/// Writes `rows` as aligned columns, each line after `indent`. Cells are made [`printable`].
pub(crate) fn write_columns<const N: usize>(
    indent: &str,
    rows: impl IntoIterator<Item = [String; N]>,
    out: &mut impl Write,
) -> io::Result<()> {
    let measured = |text: String| {
        let text = printable(&text);
        let width = text.width();
        (text, width)
    };
    let rows: Vec<_> = rows.into_iter().map(|row| row.map(measured)).collect();
    let widest = |column: usize| rows.iter().map(|row| row[column].1).max().unwrap_or(0).min(MAX_COLUMN_WIDTH);
    let widths: [usize; N] = std::array::from_fn(widest);
    rows.iter().try_for_each(|row| {
        let filled = row.iter().rposition(|(text, _)| !text.is_empty()).map_or(0, |last| last + 1);
        out.write_all(indent.as_bytes())?;
        write_line(row[..filled].iter(), &widths, out)
    })
}

pub(super) fn write(answers: &Answers, out: &mut impl Write) -> io::Result<()> {
    if answers.headings().is_empty() {
        return writeln!(out, "{}", !answers.is_empty());
    }
    let titles: Vec<_> = answers.headings().iter().map(title).collect();
    let cells: Vec<_> = answers.values().iter().map(cell).collect();
    let mut widths: Vec<usize> = titles.iter().map(|&(_, width)| width).collect();
    for row in answers.rows() {
        widths.iter_mut().zip(row.places()).for_each(|(width, place)| *width = cells[place].1.max(*width));
    }
    widths.iter_mut().for_each(|width| *width = MAX_COLUMN_WIDTH.min(*width));
    let rules: Vec<_> = widths.iter().map(|&width| ("-".repeat(width), width)).collect();
    write_line(titles.iter(), &widths, out)?;
    write_line(rules.iter(), &widths, out)?;
    answers.rows().try_for_each(|row| write_line(row.places().map(|place| &cells[place]), &widths, out))?;
    writeln!(out, "({} {})", answers.len(), if answers.len() == 1 { "row" } else { "rows" })
}
