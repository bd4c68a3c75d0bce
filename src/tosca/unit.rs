//! One file, lowered to rows that still have holes for the names of types and of the service.
//!
//! This is where a dialect ends. A dialect's reader fills a [`Unit`] from one file alone. Imports, name resolution,
//! the merging of copies and the writing of facts see only units.

use std::fmt::{self, Write};
use std::ops::Range;

use crate::diagnostic::Diagnostic;
use crate::source::Span;

/// Offsets into a unit's text are 32 bits wide, and nested values multiply a file's size.
const MAX_TEXT_BYTES: usize = 1 << 30;

/// The kinds of type. Each has names of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Node,
    Relationship,
    Capability,
    Data,
    Artifact,
    Interface,
    Group,
    Policy,
    /// Only XML has these.
    Requirement,
}

impl Kind {
    /// The kinds that YAML has a section for.
    pub const ALL: [Kind; 8] = [
        Kind::Node,
        Kind::Relationship,
        Kind::Capability,
        Kind::Data,
        Kind::Artifact,
        Kind::Interface,
        Kind::Group,
        Kind::Policy,
    ];

    /// The word that facts and messages use.
    pub fn word(self) -> &'static str {
        match self {
            Kind::Node => "node",
            Kind::Relationship => "relationship",
            Kind::Capability => "capability",
            Kind::Data => "data",
            Kind::Artifact => "artifact",
            Kind::Interface => "interface",
            Kind::Group => "group",
            Kind::Policy => "policy",
            Kind::Requirement => "requirement",
        }
    }
}

/// The words that may follow a service's name in an element id.
pub(super) const ELEMENT_SECTIONS: [&str; 8] =
    ["nodes", "relationships", "groups", "policies", "inputs", "outputs", "workflows", "substitution"];

/// A piece of a unit's text.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Text {
    start: u32,
    len: u32,
}

/// One column of a row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Cell {
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(Text),
    /// The name of the file.
    File,
    /// The name of the file's service, followed by this text. That is an element's id unless the text is empty.
    Service(Text),
    /// The name of the type that the unit's definition of this index defines.
    Defined(u32),
    /// The name of the type that the reference of this index resolves to, after `wrap` and before a `>` for each
    /// `<` in it.
    Type {
        reference: u32,
        wrap: Text,
    },
}

impl Cell {
    pub const EMPTY: Cell = Cell::Text(Text { start: 0, len: 0 });
    pub const SERVICE: Cell = Cell::Service(Text { start: 0, len: 0 });
}

/// What follows when a reference names no type, or several.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Need {
    /// Answers would be wrong without the type, so the file is left out.
    Required,
    /// The same, for a name that could have been a template's as well.
    TemplateOrType,
    /// The name stays as written, with a warning.
    Tolerated,
    /// The same, but `check` calls it an error.
    Expected,
    /// It need not be a type's name at all, and stays as written.
    NameOrType,
    /// It need not be a type's name at all, and the rows that hold it are dropped.
    IfType,
}

impl Need {
    pub fn is_tolerated(self) -> bool {
        matches!(self, Need::Tolerated | Need::Expected)
    }
}

/// A type's name where it is used.
pub(super) struct Reference {
    pub name: Text,
    pub kind: Kind,
    /// A kind to try when there is no such type of the first.
    pub other_kind: Option<Kind>,
    pub need: Need,
    pub span: Span,
}

/// A type's definition. Its rows are contiguous.
pub(super) struct Definition {
    pub kind: Kind,
    pub name: Text,
    pub rows: Range<usize>,
    /// The reference under `derived_from`.
    pub parent: Option<usize>,
}

/// Where an import points, before any file is looked for.
pub(super) struct Import {
    pub file: String,
    /// The URL of the repository that `file` is relative to.
    pub repository: Option<String>,
    pub prefix: String,
    /// `file` is the name of a TOSCA 2.0 profile.
    pub is_profile: bool,
    pub span: Span,
}

impl Import {
    pub fn of_file(file: String, span: Span) -> Self {
        Self { file, repository: None, prefix: String::new(), is_profile: false, span }
    }
}

struct StoredRow {
    predicate: &'static str,
    span: Span,
    /// Its cells end here, and start where those of the row before it end.
    end: u32,
}

/// A fact with holes.
#[derive(Clone, Copy)]
pub(super) struct Row<'u> {
    pub predicate: &'static str,
    pub cells: &'u [Cell],
    pub span: Span,
}

/// What one file says.
#[derive(Default)]
pub(super) struct Unit {
    text: String,
    overflowed: bool,
    cells: Vec<Cell>,
    rows: Vec<StoredRow>,
    pub references: Vec<Reference>,
    pub definitions: Vec<Definition>,
    pub imports: Vec<Import>,
    /// Files that are imported if they are at hand. If one is missing or broken, only its types are missed.
    pub hints: Vec<Import>,
    /// What `tosca_definitions_version` says, and where.
    pub dialect: Option<(Text, Span)>,
    /// The services of the file after its first, which only XML can have.
    pub further_services: Vec<Unit>,
    /// The name that the file's service asks for, if it has one.
    pub service: Option<String>,
    pub diagnostics: Vec<Diagnostic>,
    /// The file is TOSCA 2.0, which has no normative types and sees only what it imports.
    pub is_version_2: bool,
    /// The text seems to name a type of the `dcc` profile.
    pub mentions_dcc: bool,
    /// Nothing of the file could be read.
    pub is_refused: bool,
}

impl Unit {
    /// With ample room for a file of that many bytes, if it is small. Growing step by step would copy far more.
    pub fn with_room(bytes: usize) -> Self {
        let bytes = bytes.min(1 << 13);
        let (text, cells) = (String::with_capacity(3 * bytes), Vec::with_capacity(bytes / 2));
        Self { text, cells, rows: Vec::with_capacity(bytes / 6), ..Self::default() }
    }

    /// A file of which nothing could be read.
    pub fn refused(error: Diagnostic) -> Self {
        Self { diagnostics: vec![error], is_refused: true, ..Self::default() }
    }

    pub fn version(&self) -> Option<(&str, Span)> {
        self.dialect.map(|(name, span)| (self.str(name), span))
    }

    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(|diagnostic| diagnostic.is_error())
    }

    pub fn str(&self, text: Text) -> &str {
        &self.text[text.start as usize..][..text.len as usize]
    }

    /// Keeps what `write` appends to the unit's text.
    pub fn compose(&mut self, write: impl FnOnce(&mut Composer<'_>)) -> Text {
        if self.overflowed {
            return Text::default();
        }
        let start = self.text.len();
        write(&mut Composer(&mut self.text));
        self.overflowed = self.text.len() > MAX_TEXT_BYTES;
        if self.overflowed {
            Text::default()
        } else {
            Text { start: start as u32, len: (self.text.len() - start) as u32 }
        }
    }

    pub fn keep(&mut self, text: &str) -> Text {
        self.compose(|out| out.push(text))
    }

    pub fn text(&mut self, text: &str) -> Cell {
        Cell::Text(self.keep(text))
    }

    /// The id of the element `name` in a `section` of the service or of another element.
    pub fn element(&mut self, owner: Cell, section: &str, name: impl fmt::Display) -> Cell {
        let Cell::Service(owner) = owner else { unreachable!("only services and elements own elements") };
        Cell::Service(self.compose(|out| {
            out.repeat(owner);
            ["/", section, "/"].into_iter().for_each(|part| out.push(part));
            let start = out.0.len();
            out.print(name);
            // Otherwise a node named `a/artifacts/b` would share its id with an artifact of the node `a`.
            if out.0[start..].bytes().any(|byte| matches!(byte, b'/' | b'%')) {
                let escaped = out.0.split_off(start).replace('%', "%25").replace('/', "%2F");
                out.push(&escaped);
            }
        }))
    }

    pub fn reference(&mut self, name: &str, span: Span, kind: Kind, other_kind: Option<Kind>, need: Need) -> Cell {
        let name = self.keep(name);
        self.references.push(Reference { name, kind, other_kind, need, span });
        Cell::Type { reference: self.references.len() as u32 - 1, wrap: Text::default() }
    }

    pub fn add(&mut self, predicate: &'static str, cells: &[Cell], span: Span) {
        self.add_joined(predicate, cells, &[], span);
    }

    /// Adds the row that holds `first` and then `rest`.
    pub fn add_joined(&mut self, predicate: &'static str, first: &[Cell], rest: &[Cell], span: Span) {
        self.cells.extend_from_slice(first);
        self.cells.extend_from_slice(rest);
        self.rows.push(StoredRow { predicate, span, end: self.cells.len() as u32 });
    }

    pub fn row_count(&self) -> usize {
        self.rows.len()
    }

    pub fn rows(&self, range: Range<usize>) -> impl Iterator<Item = Row<'_>> {
        range.map(|index| {
            let start = index.checked_sub(1).map_or(0, |before| self.rows[before].end);
            let StoredRow { predicate, span, end } = self.rows[index];
            Row { predicate, cells: &self.cells[start as usize..end as usize], span }
        })
    }

    /// Ends the lowering of the file that starts at `start`.
    pub fn finish(mut self, start: Span) -> Self {
        if self.overflowed {
            let error = Diagnostic::error("too-large", "the facts of this file hold more than 1 GiB of text");
            return Self::refused(error.at(start).help("split the file, or nest its large values less deeply"));
        }
        // Every unit lives until the last file is read.
        self.text.shrink_to_fit();
        self.cells.shrink_to_fit();
        self.rows.shrink_to_fit();
        self
    }
}

/// Appends to a unit's text.
pub(super) struct Composer<'u>(&'u mut String);

impl Composer<'_> {
    pub fn push(&mut self, text: &str) {
        self.0.push_str(text);
    }

    pub fn print(&mut self, value: impl fmt::Display) {
        write!(self.0, "{value}").expect("a string accepts any text");
    }

    /// Appends a text that was kept earlier.
    pub fn repeat(&mut self, text: Text) {
        self.0.extend_from_within(text.start as usize..(text.start + text.len) as usize);
    }
}
