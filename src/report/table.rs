//! Answers as aligned columns, for people.

use std::io::{self, Write};

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::datalog::{Answers, Heading, Value};
use crate::diagnostic::printable;

/// A longer value sticks out, so that it does not push every other row wide.
const MAX_COLUMN_WIDTH: usize = 80;
/// A table that must fit leaves columns out before it makes them narrower than this.
const MIN_COLUMN_WIDTH: usize = 9;
const ELLIPSIS: &str = "…";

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
    writeln!(out, "({})", counted(answers.len(), "row"))
}

/// A number with its noun.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `text` in no more than `width` columns, of which up to `tail` are kept from its end.
pub(crate) fn shortened(text: &str, width: usize, tail: usize) -> String {
    fn bytes_within(characters: impl Iterator<Item = char>, width: usize) -> usize {
        let mut used = 0;
        let fits = |character: &char| {
            used += character.width().unwrap_or(0);
            used <= width
        };
        characters.take_while(fits).map(char::len_utf8).sum()
    }
    if text.width() <= width {
        return text.to_owned();
    }
    let (front, back) = (bytes_within(text.chars(), width - tail - 1), bytes_within(text.chars().rev(), tail));
    [&text[..front], ELLIPSIS, &text[front.max(text.len() - back)..]].concat()
}

/// How much of a screen a table may take.
pub(crate) struct Room<'a> {
    pub rows: usize,
    pub width: usize,
    /// How to see what was cut.
    pub remedy: &'a str,
}

/// Narrows the widest columns, and then leaves out the last ones, until the table is no wider than `room`.
fn fit(widths: &mut Vec<usize>, room: usize) {
    let total = |widths: &[usize], cap: usize| widths.iter().map(|&width| width.min(cap) + 2).sum::<usize>() - 2;
    while widths.len() > 1 && total(widths, MIN_COLUMN_WIDTH) > room {
        widths.pop();
    }
    widths.iter_mut().rev().skip(1).for_each(|width| *width = MAX_COLUMN_WIDTH.min(*width));
    let cap = (MIN_COLUMN_WIDTH..=room).rfind(|&cap| total(widths, cap) <= room).unwrap_or(MIN_COLUMN_WIDTH);
    widths.iter_mut().for_each(|width| *width = cap.min(*width));
}

/// A table within `room`: its first and last rows, with long values cut in the middle. Its last line says what is missing.
pub(crate) fn write_fitted(answers: &Answers, room: &Room<'_>, out: &mut impl Write) -> io::Result<()> {
    let (count, columns) = (answers.len(), answers.headings().len());
    if columns == 0 {
        return write(answers, out);
    }
    let shown = count.min(room.rows);
    let hidden = shown.div_ceil(2)..count - shown / 2;
    let rows = answers.rows().enumerate().filter(|(index, _)| !hidden.contains(index));
    let mut lines: Vec<Vec<_>> = vec![answers.headings().iter().map(title).collect()];
    lines.extend(rows.map(|(_, row)| row.iter().map(cell).collect()));
    let widest = |column: usize| lines.iter().map(|line| line[column].1).max().unwrap_or(0);
    let natural: Vec<usize> = (0..columns).map(widest).collect();
    let mut widths = natural.clone();
    fit(&mut widths, room.width);
    for (cell, &width) in lines.iter_mut().flat_map(|line| line.iter_mut().zip(&widths)) {
        cell.0 = shortened(&cell.0, width, width / 2);
        cell.1 = cell.0.width();
    }
    if !hidden.is_empty() {
        lines.insert(1 + hidden.start, vec![(ELLIPSIS.to_owned(), 1); columns]);
    }
    lines.insert(1, widths.iter().map(|&width| ("-".repeat(width), width)).collect());
    lines.iter().try_for_each(|line| write_line(line.iter(), &widths, out))?;
    let mut ending = counted(count, "row");
    ending.extend((shown < count).then(|| format!(", {shown} shown")));
    ending.extend((widths.len() < columns).then(|| format!(", {} of {columns} columns", widths.len())));
    ending.extend((shown < count || widths != natural).then(|| format!("; {}", room.remedy)));
    writeln!(out, "({ending})")
}
