//! Builds a [`Document`] from the events of the YAML parser, which also reads JSON. No other module knows that parser.

use std::borrow::Cow;
use std::ops::Range;

use granit_parser::{ErrorKind, Event, Marker, Parser, ScalarStyle, ScanError};
use hashbrown::HashMap;

use super::{Content, Document, Node, Stored};
use crate::diagnostic::Diagnostic;
use crate::source::{FileId, Span};

/// How deep lists and maps may nest.
pub(super) const MAX_DEPTH: usize = 100;

/// Aliases may add this many bytes to a document, and [`ALIAS_FACTOR`] times the size of its text.
const ALIAS_ALLOWANCE: usize = 4 << 20;
const ALIAS_FACTOR: usize = 16;

/// What a node counts for in that allowance, beside its text.
const NODE_BYTES: usize = 8;

/// Up to this many keys, comparing each pair is faster than hashing.
const SMALL_MAP: usize = 12;

impl<'s> Document<'s> {
    /// The tree of a text of which nothing is to be reported, if it has one.
    pub fn glance(text: &'s str) -> Option<Self> {
        Self::parse(FileId::UNKEPT, text, &[], &mut Vec::new()).ok()
    }

    /// Parses `text`. Duplicate keys go to `findings`, and the first of each stays in the tree. They are errors,
    /// unless both values are the same, or the key or its map is one of those that hold only `prose`.
    pub fn parse(
        file: FileId,
        text: &'s str,
        prose: &[&str],
        findings: &mut Vec<Diagnostic>,
    ) -> Result<Self, Diagnostic> {
        let mut builder = Builder {
            document: Document { file, nodes: Vec::with_capacity(text.len() / 8), children: Vec::new(), root: 0 },
            open: Vec::new(),
            pending: Vec::new(),
            anchors: HashMap::new(),
            allowance: ALIAS_ALLOWANCE + text.len().saturating_mul(ALIAS_FACTOR),
            prose,
            findings,
        };
        for next in Parser::new_from_str(text) {
            let (event, span) = next.map_err(|error| syntax_error(file, text, &error))?;
            builder.take(event, span.start, offset(span.end))?;
        }
        builder.finish()
    }
}

fn offset(marker: Marker) -> u32 {
    marker.byte_offset().expect("the parser tracks byte offsets in a string") as u32
}

fn syntax_error(file: FileId, text: &str, error: &ScanError) -> Diagnostic {
    let start = text.floor_char_boundary(offset(*error.marker()) as usize);
    let span = Span::new(file, start..text.ceil_char_boundary(start + 1));
    if matches!(error.kind(), ErrorKind::RecursionLimitExceeded) {
        return too_deep(span);
    }
    let help = "check the indentation, brackets and quotes here and on the lines above";
    Diagnostic::error("yaml-syntax", format!("this is not valid YAML: {}", error.info())).at(span).help(help)
}

fn too_deep(span: Span) -> Diagnostic {
    let message = format!("lists and maps are nested more than {MAX_DEPTH} deep");
    Diagnostic::error("too-deep", message).at(span).help("flatten the value")
}

/// The size of a node with its aliases expanded.
#[derive(Clone, Copy)]
struct Extent {
    bytes: usize,
    depth: usize,
}

/// A list or map whose end has not been reached.
struct Open {
    start: Marker,
    anchor: usize,
    /// Where its children start in [`Builder::pending`].
    first: usize,
    extent: Extent,
}

struct Builder<'s, 'f> {
    document: Document<'s>,
    open: Vec<Open>,
    /// Finished nodes whose parent is still open, after the roots of the documents read so far.
    pending: Vec<u32>,
    /// Finished nodes only, so an alias that is not found here lies inside its own anchor.
    anchors: HashMap<usize, (u32, Extent)>,
    allowance: usize,
    prose: &'f [&'f str],
    findings: &'f mut Vec<Diagnostic>,
}

impl<'s> Builder<'s, '_> {
    fn take(&mut self, event: Event<'s>, start: Marker, end: u32) -> Result<(), Diagnostic> {
        let span = Span::new(self.document.file, offset(start) as usize..end as usize);
        match event {
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                let plain = match tag.as_ref().and_then(|tag| tag.core_suffix()) {
                    Some(suffix) => suffix != "str",
                    None => matches!(style, ScalarStyle::Plain { .. }),
                };
                let extent = Extent { bytes: NODE_BYTES + value.len(), depth: 0 };
                let index = self.store(if plain { Content::Plain(value) } else { Content::Quoted(value) }, start, end);
                self.attach(index, extent, anchor_id);
            }
            Event::SequenceStart { anchor_id, .. } | Event::MappingStart { anchor_id, .. } => {
                if self.open.len() == MAX_DEPTH {
                    return Err(too_deep(span));
                }
                let extent = Extent { bytes: NODE_BYTES, depth: 1 };
                self.open.push(Open { start, anchor: anchor_id, first: self.pending.len(), extent });
            }
            Event::SequenceEnd { .. } => self.close(false, end)?,
            Event::MappingEnd { .. } => self.close(true, end)?,
            Event::Alias { anchor_id, .. } => self.alias(anchor_id, span)?,
            _ => {}
        }
        Ok(())
    }

    fn store(&mut self, content: Content<'s>, start: Marker, end: u32) -> u32 {
        let bytes = offset(start)..end.max(offset(start));
        self.document.nodes.push(Stored { content, bytes, line: start.line() as u32, column: start.col() as u32 + 1 });
        self.document.nodes.len() as u32 - 1
    }

    fn attach(&mut self, index: u32, extent: Extent, anchor: usize) {
        if anchor != 0 {
            self.anchors.insert(anchor, (index, extent));
        }
        if let Some(parent) = self.open.last_mut() {
            parent.extent.bytes += extent.bytes;
            parent.extent.depth = parent.extent.depth.max(extent.depth + 1);
        }
        self.pending.push(index);
    }

    fn alias(&mut self, anchor: usize, span: Span) -> Result<(), Diagnostic> {
        let Some(&(index, extent)) = self.anchors.get(&anchor) else {
            let error = Diagnostic::error("alias-cycle", "this alias lies inside the value that it repeats");
            return Err(error.at(span).help("a value cannot contain itself"));
        };
        if self.open.len() + extent.depth > MAX_DEPTH {
            return Err(too_deep(span));
        }
        self.allowance = self.allowance.checked_sub(extent.bytes).ok_or_else(|| {
            let error = Diagnostic::error("alias-limit", "aliases make this file too large to read");
            error.at(span).help("use fewer aliases inside anchored values")
        })?;
        self.attach(index, extent, 0);
        Ok(())
    }

    fn close(&mut self, is_map: bool, end: u32) -> Result<(), Diagnostic> {
        let open = self.open.pop().expect("the parser balances its events");
        if is_map && !self.has_plainly_distinct_keys(open.first) {
            let entries = self.settle_keys(open.first)?;
            self.pending.splice(open.first.., entries);
        }
        let first = self.document.children.len() as u32;
        self.document.children.extend(self.pending.drain(open.first..));
        let range: Range<u32> = first..self.document.children.len() as u32;
        let index = self.store(if is_map { Content::Map(range) } else { Content::List(range) }, open.start, end);
        self.attach(index, open.extent, open.anchor);
        Ok(())
    }

    /// Whether the map is small and needs no work, as nearly all are.
    fn has_plainly_distinct_keys(&self, first: usize) -> bool {
        let entries = self.pending[first..].as_chunks::<2>().0;
        let key = |entry: &[u32; 2]| self.document.node(entry[0]).text();
        entries.len() <= SMALL_MAP
            && entries.iter().enumerate().all(|(at, entry)| match key(entry) {
                None | Some("<<") => false,
                own => entries[..at].iter().all(|earlier| key(earlier) != own),
            })
    }

    /// The map's keys and values without duplicates, followed by those that its merge keys add.
    fn settle_keys(&mut self, first: usize) -> Result<Vec<u32>, Diagnostic> {
        let mut seen: HashMap<Cow<'_, str>, (Node<'_>, Node<'_>)> = HashMap::new();
        let is_prose = |key: Node<'_>| key.text().is_some_and(|key| self.prose.contains(&key));
        let in_prose = self.pending[..first].last().is_some_and(|&key| is_prose(self.document.node(key)));
        let mut kept = Vec::new();
        let mut merged = Vec::new();
        let mut empty_before = None;
        for &[key, value] in self.pending[first..].as_chunks().0 {
            let (key, value) = (self.document.node(key), self.document.node(value));
            if matches!(&key.stored().content, Content::Plain(text) if text == "<<") {
                merged.extend(value.items().chain((!value.is_list()).then_some(value)));
            } else if let Err(clash) = seen.try_insert(key.identity(), (key, value)) {
                let (first_key, first_value) = *clash.entry.get();
                let same = first_value.canonical() == value.canonical();
                let finding = duplicate_key(first_key, key, same || in_prose || is_prose(key));
                self.findings.push(match empty_before {
                    Some(empty) => {
                        finding.help(format!("`{empty}` above it is empty: indent this key if it belongs there"))
                    }
                    None => finding,
                });
            } else {
                kept.extend([key.index, value.index]);
            }
            empty_before = key.text().filter(|_| value.is_null());
        }
        for source in merged {
            if !source.is_map() {
                let error = Diagnostic::error("bad-merge", "`<<` can merge only maps").at(source.span());
                return Err(error.help("write `<<: *anchor`, where the anchor is on a map"));
            }
            for (key, value) in source.entries() {
                if seen.try_insert(key.identity(), (key, value)).is_ok() {
                    kept.extend([key.index, value.index]);
                }
            }
        }
        Ok(kept)
    }

    fn finish(mut self) -> Result<Document<'s>, Diagnostic> {
        // A stray `---` at either end makes an empty document, which holds nothing to lose.
        let mut roots = self.pending.iter().map(|&index| self.document.node(index)).filter(|root| !root.is_null());
        let root = roots.next().map(|root| root.index);
        if let Some(second) = roots.next() {
            let error = Diagnostic::error("several-documents", "a second YAML document starts here");
            return Err(error.at(second.span()).help("put each document in a file of its own"));
        }
        drop(roots);
        let start = Marker::new(0, 1, 0).with_byte_offset(Some(0));
        self.document.root = root.unwrap_or_else(|| self.store(Content::Plain("".into()), start, 0));
        Ok(self.document)
    }
}

fn duplicate_key(first: Node<'_>, second: Node<'_>, is_harmless: bool) -> Diagnostic {
    let message = match second.spelling() {
        Some(key) => format!("the key `{key}` is written twice"),
        None => "this key is written twice".to_owned(),
    };
    let finding = if is_harmless { Diagnostic::warning } else { Diagnostic::error };
    let finding = finding("duplicate-key", message).at(second.span()).label(first.span(), "first written here");
    finding.help("remove or rename one of them")
}
