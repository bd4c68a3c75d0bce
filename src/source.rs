//! The text that was read, and places in it.
//!
//! A place is a file id and a byte range. Lines and columns are worked out only when something is printed.

use std::borrow::Cow;
use std::fmt;
use std::io::{self, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

/// Spans hold 32-bit offsets, and decoding can triple a file's size.
const MAX_FILE_BYTES: u64 = 1 << 30;

/// Names one file of a [`Sources`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(u32);

impl FileId {
    /// For a text that is only glanced at. No span with this id may be reported.
    pub(crate) const UNKEPT: FileId = FileId(u32::MAX);
}

/// A byte range in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    file: FileId,
    start: u32,
    end: u32,
}

impl Span {
    /// The bytes `range` of `file`'s text.
    pub fn new(file: FileId, range: Range<usize>) -> Self {
        Self { file, start: range.start as u32, end: range.end as u32 }
    }

    /// The file that the span lies in.
    pub fn file(self) -> FileId {
        self.file
    }

    /// The bytes that the span covers.
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// From the start of this span to the end of `last`.
    #[must_use]
    pub fn to(self, last: Span) -> Self {
        Self { end: last.end, ..self }
    }
}

/// A place as people name it. Lines and columns count from 1, and columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location<'a> {
    /// The file's name, as it was given.
    pub file: &'a str,
    /// The line.
    pub line: usize,
    /// The column.
    pub column: usize,
}

/// As `file:line:column`.
impl fmt::Display for Location<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

/// The offset after each line break. YAML and XML know three: LF, CRLF and a lone CR.
pub(crate) fn line_ends(text: &str) -> impl Iterator<Item = usize> {
    let breaks = text.match_indices(['\n', '\r']).filter(|&(at, _)| !text[at..].starts_with("\r\n"));
    breaks.map(|(at, _)| at + 1)
}

/// A named text.
#[derive(Debug)]
pub struct SourceFile {
    name: String,
    path: Option<PathBuf>,
    text: Cow<'static, str>,
    first_line: usize,
    is_cut: bool,
    malformed_at: Option<usize>,
    line_starts: OnceLock<Vec<u32>>,
}

impl SourceFile {
    /// A text that is in memory already. `name` appears in messages.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            path: None,
            text: Cow::Owned(text.into()),
            first_line: 1,
            is_cut: false,
            malformed_at: None,
            line_starts: OnceLock::new(),
        }
    }

    /// A text that is part of the program, and so need not be copied.
    pub(crate) fn compiled_in(name: &str, text: &'static str) -> Self {
        Self { text: Cow::Borrowed(text), ..Self::new(name, "") }
    }

    /// Decodes UTF-8, or UTF-16 with a byte order mark.
    pub fn decode(name: impl Into<String>, bytes: &[u8]) -> Self {
        let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
        let malformed_at = malformed.then(|| text.find(char::REPLACEMENT_CHARACTER)).flatten();
        Self { malformed_at, ..Self::new(name, text) }
    }

    /// Reads and decodes a file.
    pub fn read(path: &Path) -> io::Result<Self> {
        if path.metadata()?.len() > MAX_FILE_BYTES {
            return Err(io::Error::new(io::ErrorKind::FileTooLarge, "it is larger than 1 GiB"));
        }
        Ok(Self { path: Some(path.to_owned()), ..Self::decode(path.display().to_string(), &std::fs::read(path)?) })
    }

    /// Like [`Self::read`], but stops after `limit` bytes, so that an endless device has an end too.
    pub(crate) fn read_start(path: &Path, limit: usize) -> io::Result<Self> {
        let file = std::fs::File::open(path)?;
        let mut bytes = Vec::with_capacity(file.metadata()?.len().min(limit as u64) as usize);
        file.take(limit as u64).read_to_end(&mut bytes)?;
        let is_cut = bytes.len() == limit;
        Ok(Self { path: Some(path.to_owned()), is_cut, ..Self::decode(path.display().to_string(), &bytes) })
    }

    /// Whether the reading of the file stopped at its limit.
    pub(crate) fn is_cut(&self) -> bool {
        self.is_cut
    }

    /// Numbers the lines from `line`, for a text that is cut from a longer stream.
    #[must_use]
    pub fn starting_at_line(self, line: usize) -> Self {
        Self { first_line: line, ..self }
    }

    /// The name that messages use.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Where the file was read from, unless its text was in memory.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// The decoded text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The first place where bytes that are no text had to be replaced.
    pub(crate) fn malformed(&self) -> Option<Range<usize>> {
        self.malformed_at.map(|at| at..at + char::REPLACEMENT_CHARACTER.len_utf8())
    }

    /// The line and column of a byte offset.
    pub(crate) fn locate(&self, offset: usize) -> Location<'_> {
        let (line, range) = self.line_at(offset);
        let column = self.text[range.start..self.text.floor_char_boundary(offset)].chars().count() + 1;
        Location { file: &self.name, line, column }
    }

    /// The number and the bytes of the line that holds `offset`, with its line break.
    pub(crate) fn line_at(&self, offset: usize) -> (usize, Range<usize>) {
        let starts = self
            .line_starts
            .get_or_init(|| std::iter::once(0).chain(line_ends(&self.text).map(|end| end as u32)).collect());
        let index = starts.partition_point(|&start| start as usize <= offset) - 1;
        let end = starts.get(index + 1).map_or(self.text.len(), |&end| end as usize);
        (self.first_line + index, starts[index] as usize..end)
    }
}

/// Every text that spans may point into.
#[derive(Debug, Default)]
pub struct Sources {
    files: Vec<Arc<SourceFile>>,
}

impl Sources {
    /// Keeps `file`, so that spans can point into it.
    pub fn add(&mut self, file: impl Into<Arc<SourceFile>>) -> FileId {
        self.files.push(file.into());
        FileId(self.files.len() as u32 - 1)
    }

    /// Forgets a file into which no span points any more, unless a later one has been added.
    pub(crate) fn drop_if_last(&mut self, id: FileId) {
        if id.0 as usize + 1 == self.files.len() {
            self.files.pop();
        }
    }

    /// The file that `id` names.
    pub fn get(&self, id: FileId) -> &Arc<SourceFile> {
        &self.files[id.0 as usize]
    }

    /// Every file, in the order added.
    pub fn iter(&self) -> impl Iterator<Item = &SourceFile> {
        self.files.iter().map(|file| &**file)
    }

    /// The id of every file, in the order added.
    pub(crate) fn ids(&self) -> impl ExactSizeIterator<Item = FileId> + use<> {
        (0..self.files.len() as u32).map(FileId)
    }

    /// Where `span` starts.
    pub fn locate(&self, span: Span) -> Location<'_> {
        self.get(span.file).locate(span.range().start)
    }
}
