//! Fills the holes in the rows of the sound files, and writes them as facts.

use std::ops::Range;

use rayon::prelude::{IndexedParallelIterator, ParallelIterator, ParallelSliceMut};

use super::files::File;
use super::names::Names;
use super::scope::{ChoiceId, Resolution};
use super::soundness::Soundness;
use super::unit::{Cell, Need, Row, Unit};
use crate::datalog::{Facts, Scalar};
use crate::source::Span;

/// Each batch interns its values afresh, so batches are few, and a fixed size keeps them the same on any machine.
const FILES_PER_BATCH: usize = 256;

/// The most columns that a predicate of the schema has.
const MAX_COLUMNS: usize = 7;

/// Takes the unit of each file, so that the facts can use its memory.
pub(super) fn facts(files: &mut [File], resolution: &Resolution, names: &Names, soundness: &Soundness) -> Vec<Facts> {
    let mut units: Vec<Unit> = files.iter_mut().map(|file| std::mem::take(&mut file.unit)).collect();
    let files = &*files;
    let batch = |(number, batch): (usize, &mut [Unit])| {
        let mut out = Output { facts: Facts::default(), scratch: String::new(), last: [None; MAX_COLUMNS] };
        for (index, unit) in (number * FILES_PER_BATCH..).zip(batch).filter(|&(index, _)| soundness.is_sound(index)) {
            let (unit, targets) = (&std::mem::take(unit), &resolution.targets[index]);
            Emitter { files, index, file: &files[index], unit, targets, resolution, names }.file(&mut out);
        }
        out.facts
    };
    units.par_chunks_mut(FILES_PER_BATCH).enumerate().map(batch).collect()
}

struct Output {
    facts: Facts,
    /// Holds a name that has to be put together.
    scratch: String,
    /// The cell that the file last had in each column, and its number. Rows in a run mostly share their subject.
    last: [Option<(Cell, u32)>; MAX_COLUMNS],
}

/// Writes one file.
struct Emitter<'a> {
    files: &'a [File],
    index: usize,
    file: &'a File,
    unit: &'a Unit,
    targets: &'a [Option<ChoiceId>],
    resolution: &'a Resolution,
    names: &'a Names,
}

impl<'a> Emitter<'a> {
    fn file(&self, out: &mut Output) {
        let File { name, id: Some(id), links, is_shipped, .. } = self.file else { return };
        let unit = self.unit;
        out.last.fill(None);
        if !is_shipped {
            out.facts.add("tosca_file", &[name.into()], Span::new(*id, 0..0));
        }
        for link in
            links.iter().filter(|link| !self.files[link.file].is_shipped && self.files[link.file].id != Some(*id))
        {
            let row = [name, &self.files[link.file].name, &link.prefix].map(Scalar::from);
            out.facts.add("file_import", &row, link.span);
        }
        let mut next = 0;
        for (index, definition) in unit.definitions.iter().enumerate() {
            self.file_rows(next..definition.rows.start, out);
            next = definition.rows.end;
            let Some(name) = self.defined(index) else { continue };
            for row in unit.rows(definition.rows.clone()) {
                self.row(row, out);
                if *is_shipped && row.predicate == "tosca_type" {
                    out.facts.add("builtin_type", &[name.into()], row.span);
                }
            }
        }
        self.file_rows(next..unit.row_count(), out);
    }

    /// Writes rows that belong to no type. The built-in types are not one of the user's files.
    fn file_rows(&self, range: Range<usize>, out: &mut Output) {
        if !self.file.is_shipped {
            self.unit.rows(range).for_each(|row| self.row(row, out));
        }
    }

    fn defined(&self, definition: usize) -> Option<&'a str> {
        self.names.defined(self.resolution.id(self.index, definition))
    }

    /// The name that a reference goes by, unless its rows are to be dropped.
    fn referred(&self, index: usize) -> Option<&'a str> {
        let reference = &self.unit.references[index];
        let resolved = self.targets[index].and_then(|choice| self.names.chosen(choice));
        resolved.or_else(|| (reference.need != Need::IfType).then(|| self.unit.str(reference.name)))
    }

    fn row(&self, row: Row<'a>, out: &mut Output) {
        let mut numbers = [0; MAX_COLUMNS];
        for (column, &cell) in row.cells.iter().enumerate() {
            numbers[column] = match out.last[column] {
                Some((last, number)) if last == cell => number,
                _ => {
                    let Some(scalar) = self.fill(cell, &mut out.scratch) else { return };
                    out.last[column].insert((cell, out.facts.number(scalar))).1
                }
            };
        }
        out.facts.add_numbered(row.predicate, &numbers[..row.cells.len()], row.span);
    }

    /// The value of a cell, unless its row is to be dropped.
    fn fill<'s>(&'s self, cell: Cell, scratch: &'s mut String) -> Option<Scalar<'s>> {
        let unit = self.unit;
        scratch.clear();
        Some(match cell {
            Cell::Bool(flag) => flag.into(),
            Cell::Int(int) => int.into(),
            Cell::Float(float) => float.into(),
            Cell::Text(text) => unit.str(text).into(),
            Cell::File => (&self.file.name).into(),
            Cell::Defined(index) => self.defined(index as usize).expect("only named copies are written").into(),
            Cell::Service(rest) => {
                scratch.extend([self.names.service(self.index).expect("a sound service is named"), unit.str(rest)]);
                scratch.as_str().into()
            }
            Cell::Type { reference, wrap } => match (unit.str(wrap), self.referred(reference as usize)?) {
                ("", name) => name.into(),
                (wrap, name) => {
                    scratch.extend([wrap, name].into_iter().chain(wrap.matches('<').map(|_| ">")));
                    scratch.as_str().into()
                }
            },
        })
    }
}
