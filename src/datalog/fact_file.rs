//! Reads the comma- or tab-separated files that `.input` names.
//!
//! Both kinds quote a cell the way spreadsheets do. Blank rows are passed over. In a comma-separated file, spaces
//! around a bare cell are not part of it. In a tab-separated one, quotes mark text, so that `"1"` can be told from `1`.
//! A cell may also be [guarded](GUARD).

use std::borrow::Cow;
use std::ops::Range;

use csv_core::{ReadFieldResult, ReaderBuilder};
use percent_encoding::percent_decode_str;

use super::facts::FactLog;
use super::interner::{Datum, Id, Interner};
use super::program::{Column, Predicate, Type};
use super::syntax::Parser;
use super::value::Scalar;
use crate::diagnostic::Diagnostic;
use crate::source::{FileId, Span};

/// Starts a cell that a spreadsheet must not run, and is followed by its text, percent-encoded. A spreadsheet shows an
/// apostrophe for it. A bare apostrophe would not do, as that may be data; no other cell goes on after a closing quote.
const GUARD: &str = "\"'\"";

/// `text` as a cell that no spreadsheet splits or runs.
#[cfg(feature = "cli")]
pub(crate) fn guarded_cell(text: &str) -> String {
    use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

    const ENCODED: &AsciiSet = &CONTROLS.add(b'%').add(b'"').add(b',').add(b';').add(b' ');
    format!("{GUARD}{}", utf8_percent_encode(text, ENCODED))
}

pub(crate) struct FactFile<'a> {
    pub id: FileId,
    pub text: &'a str,
    pub commas: bool,
}

/// Cuts a text into rows of cells. Each cell is a range of the text, with its quotes if it has any.
struct Rows<'a> {
    reader: csv_core::Reader,
    text: &'a str,
    offset: usize,
    cells: Vec<Range<usize>>,
    /// The reader needs somewhere to put what it unquotes. The cell's own bytes are used instead.
    scratch: [u8; 1024],
}

impl Rows<'_> {
    /// Moves to the next row that is not blank.
    fn advance(&mut self) -> bool {
        self.cells.clear();
        let mut start = self.offset;
        loop {
            let (result, read, _) = self.reader.read_field(&self.text.as_bytes()[self.offset..], &mut self.scratch);
            self.offset += read;
            let ends_row = match result {
                ReadFieldResult::InputEmpty | ReadFieldResult::OutputFull => continue,
                ReadFieldResult::End => return false,
                ReadFieldResult::Field { record_end } => record_end,
            };
            let raw = &self.text.as_bytes()[start..self.offset];
            let breaks = raw.iter().take_while(|byte| matches!(byte, b'\r' | b'\n')).count();
            let end = self.offset - usize::from(read > 0);
            self.cells.push((start + breaks).min(end)..end);
            start = self.offset;
            if ends_row {
                if self.cells.iter().any(|cell| !self.text[cell.clone()].trim().is_empty()) {
                    return true;
                }
                self.cells.clear();
            }
        }
    }
}

impl FactFile<'_> {
    fn rows(&self) -> Rows<'_> {
        let reader = ReaderBuilder::new().delimiter(if self.commas { b',' } else { b'\t' }).build();
        Rows { reader, text: self.text, offset: 0, cells: Vec::new(), scratch: [0; 1024] }
    }

    /// The number of cells in the first row, if there is one.
    pub fn width(&self) -> Option<usize> {
        let mut rows = self.rows();
        rows.advance().then_some(rows.cells.len())
    }

    /// The first row is a header if `header` says so, or if it holds the declared column names. Those then say which
    /// cell is which column.
    pub fn read(
        &self,
        predicate: &Predicate,
        header: bool,
        values: &mut Interner,
        log: &mut FactLog,
    ) -> Result<(), Diagnostic> {
        let (mut rows, mut first) = (self.rows(), true);
        let (mut places, mut width): (Vec<usize>, _) = ((0..predicate.arity).collect(), predicate.arity);
        while rows.advance() {
            let mut cells = &rows.cells[..];
            let span = Span::new(self.id, cells[0].start..cells[cells.len() - 1].end);
            // Some programs end each row with a separator.
            while cells.len() > width && cells[cells.len() - 1].is_empty() {
                cells = &cells[..cells.len() - 1];
            }
            if std::mem::take(&mut first) {
                if let Some(named) = self.named_places(cells, predicate, header) {
                    (places, width) = (named, cells.len());
                    continue;
                } else if header {
                    continue;
                }
            }
            if predicate.arity == 0 && &self.text[span.range()] == "()" {
                log.push([], span);
                continue;
            }
            let unsplit = self.commas && cells.len() == 1 && predicate.columns.is_none();
            if cells.len() != width || (unsplit && self.other_separator(span).is_some()) {
                return Err(self.wrong_width(cells, width, predicate, span));
            }
            for (column, &place) in places.iter().enumerate() {
                log.cells.push(self.value(cells[place].clone(), predicate, column, values)?);
            }
            log.origins.push(span);
        }
        Ok(())
    }

    /// Where each declared column stands, if this row names each just once.
    fn named_places(&self, cells: &[Range<usize>], predicate: &Predicate, header: bool) -> Option<Vec<usize>> {
        // A one-letter name is as likely to be a value. Tab-separated files seldom have a header, and `.output` writes
        // none, so there the row must be unable to be data.
        let telling = |column: &Column| match self.commas {
            true => column.name.len() > 1,
            false => !matches!(column.kind, Type::Text | Type::Any),
        };
        let columns = predicate.columns().filter(|all| header || all.iter().any(telling))?;
        let place = |column: &Column| {
            let name = |&place: &usize| self.text[cells[place].clone()].trim().trim_matches('"');
            let mut found = (0..cells.len()).filter(|place| name(place).eq_ignore_ascii_case(&column.name));
            found.next().filter(|_| found.next().is_none())
        };
        columns.iter().map(place).collect()
    }

    /// What a bare row holds in place of this file's separator.
    fn other_separator(&self, row: Span) -> Option<&'static str> {
        let text = &self.text[row.range()];
        let others = [(';', "semicolons"), if self.commas { ('\t', "tabs") } else { (',', "commas") }];
        others.into_iter().find(|&(other, _)| !text.starts_with('"') && text.contains(other)).map(|(_, name)| name)
    }

    fn wrong_width(&self, cells: &[Range<usize>], width: usize, predicate: &Predicate, row: Span) -> Diagnostic {
        if let Some(error) = cells.iter().find_map(|cell| self.unquote(cell.clone()).err()) {
            return error;
        }
        let found = if cells.len() == 1 { "1 cell".to_owned() } else { format!("{} cells", cells.len()) };
        let other = self.other_separator(row).filter(|_| cells.len() == 1 || (self.commas && cells.len() < width));
        let message = match other {
            Some(other) => {
                format!("this row is separated by {other}, not {}", if self.commas { "commas" } else { "tabs" })
            }
            None if width != predicate.arity => format!("this row has {found}, but the header has {width}"),
            None => format!("this row has {found}, but `{}` has {width} columns", predicate.name),
        };
        Diagnostic::error("fact-file", message).at(row).help(if self.commas {
            "a `.csv` file is separated by commas, and a cell that holds one goes in double quotes"
        } else {
            "cells are separated by tabs, unless the file's name ends in `.csv`"
        })
    }

    /// A cell's text, and whether it was in quotes.
    #[inline]
    fn unquote(&self, cell: Range<usize>) -> Result<(Cow<'_, str>, bool), Diagnostic> {
        let raw = &self.text[cell.clone()];
        let raw = if self.commas { raw.trim_matches(' ') } else { raw };
        let Some(opened) = raw.strip_prefix('"') else { return Ok((raw.into(), false)) };
        match opened.strip_suffix('"') {
            Some(inner) if !inner.contains('"') => Ok((inner.into(), true)),
            Some(inner) if !inner.replace("\"\"", "").contains('"') => Ok((inner.replace("\"\"", "\"").into(), true)),
            None if let Some(Ok(text)) = raw
                .strip_prefix(GUARD)
                .filter(|own| !own.contains('"'))
                .map(|own| percent_decode_str(own).decode_utf8()) =>
            {
                Ok((text, true))
            }
            _ => Err(Diagnostic::error("fact-file", "this cell opens a quote that does not close at its end")
                .at(Span::new(self.id, cell))
                .help("put the whole cell in quotes, with no space before them, and double each quote within it")),
        }
    }

    #[inline]
    fn value(
        &self,
        cell: Range<usize>,
        predicate: &Predicate,
        column: usize,
        values: &mut Interner,
    ) -> Result<Id, Diagnostic> {
        let (text, quoted) = self.unquote(cell.clone())?;
        let datum = match predicate.kind(column) {
            Type::Any if !quoted || self.commas => Some(Scalar::from_cell(&text).into()),
            Type::Any | Type::Text => Some(Datum::Text(&text)),
            Type::Int => text.trim().parse().ok().map(Datum::Int),
            Type::Float => text.trim().parse().ok().filter(|float: &f64| float.is_finite()).map(Datum::Float),
            Type::Bool => text.trim().to_ascii_lowercase().parse().ok().map(Datum::Bool),
            Type::Set => match Parser::constant(self.id, text.trim(), values) {
                Some(id) if Type::Set.admits(values.get(id)) => return Ok(id),
                _ => None,
            },
        };
        datum.map(|datum| values.intern(datum)).ok_or_else(|| {
            let found = if text.is_empty() { "an empty cell".to_owned() } else { values.describe(Datum::Text(&text)) };
            let on_first_line = !self.text[..cell.start].contains('\n');
            let error = predicate.contradiction(column, &found, Span::new(self.id, cell));
            if on_first_line {
                error.help("if this row is a header, end the `.input` with `with header`")
            } else {
                error
            }
        })
    }
}
