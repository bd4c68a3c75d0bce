//! Fills the holes in the rows of the sound files, and writes them as facts.

use std::ops::Range;

use rayon::prelude::{IndexedParallelIterator, ParallelIterator, ParallelSlice};

use super::files::File;
use super::names::Names;
use super::scope::{ChoiceId, Resolution};
use super::soundness::Soundness;
use super::unit::{Cell, Need, Row};
use crate::datalog::{Facts, Scalar};
use crate::source::Span;

/// Each batch interns its values afresh, so batches are few, and a fixed size keeps them the same on any machine.
const FILES_PER_BATCH: usize = 256;

/// The most columns that a predicate of the schema has.
const MAX_COLUMNS: usize = 7;

pub(super) fn facts(files: &[File], resolution: &Resolution, names: &Names, soundness: &Soundness) -> Vec<Facts> {
    let batch = |(number, batch): (usize, &[File])| {
        let mut out = Output { facts: Facts::default(), scratch: String::new() };
        for index in (number * FILES_PER_BATCH..).take(batch.len()).filter(|&index| soundness.is_sound(index)) {
            let (file, targets) = (&files[index], &resolution.targets[index]);
            Emitter { files, index, file, targets, resolution, names }.file(&mut out);
        }
        out.facts
    };
    files.par_chunks(FILES_PER_BATCH).enumerate().map(batch).collect()
}

struct Output {
    facts: Facts,
    /// Holds the names that one row has to put together.
    scratch: String,
}

/// Writes one file.
struct Emitter<'a> {
    files: &'a [File],
    index: usize,
    file: &'a File,
    targets: &'a [Option<ChoiceId>],
    resolution: &'a Resolution,
    names: &'a Names,
}

impl<'a> Emitter<'a> {
    fn file(&self, out: &mut Output) {
        let File { name, id: Some(id), unit, links, is_shipped, .. } = self.file else { return };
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
            self.file.unit.rows(range).for_each(|row| self.row(row, out));
        }
    }

    fn defined(&self, definition: usize) -> Option<&'a str> {
        self.names.defined(self.resolution.id(self.index, definition))
    }

    /// The name that a reference goes by, unless its rows are to be dropped.
    fn referred(&self, index: usize) -> Option<&'a str> {
        let reference = &self.file.unit.references[index];
        let resolved = self.targets[index].and_then(|choice| self.names.chosen(choice));
        resolved.or_else(|| (reference.need != Need::IfType).then(|| self.file.unit.str(reference.name)))
    }

    fn row(&self, row: Row<'a>, Output { facts, scratch }: &mut Output) {
        let unit = &self.file.unit;
        let mut scalars = [Scalar::Bool(false); MAX_COLUMNS];
        let mut composed = [const { None }; MAX_COLUMNS];
        scratch.clear();
        for (column, &cell) in row.cells.iter().enumerate() {
            let start = scratch.len();
            match cell {
                Cell::Bool(flag) => scalars[column] = flag.into(),
                Cell::Int(int) => scalars[column] = int.into(),
                Cell::Float(float) => scalars[column] = float.into(),
                Cell::Text(text) => scalars[column] = unit.str(text).into(),
                Cell::File => scalars[column] = (&self.file.name).into(),
                Cell::Defined(index) => {
                    scalars[column] = self.defined(index as usize).expect("only named copies are written").into();
                }
                Cell::Service(rest) => {
                    scratch.extend([self.names.service(self.index).expect("a sound service is named"), unit.str(rest)]);
                    composed[column] = Some(start..scratch.len());
                }
                Cell::Type { reference, wrap } => {
                    let Some(name) = self.referred(reference as usize) else { return };
                    let wrap = unit.str(wrap);
                    scratch.extend([wrap, name].into_iter().chain(wrap.matches('<').map(|_| ">")));
                    composed[column] = Some(start..scratch.len());
                }
            }
        }
        for (scalar, range) in scalars.iter_mut().zip(composed) {
            if let Some(range) = range {
                *scalar = scratch[range].into();
            }
        }
        facts.add(row.predicate, &scalars[..row.cells.len()], row.span);
    }
}
