//! A YAML or JSON document as a tree in which every node knows its place.
//!
//! Readers never see aliases or merge keys, and no map holds a key twice. A tree is at most [`yaml::MAX_DEPTH`] deep
//! with its aliases expanded, so it is safe to walk by recursion.

mod reading;
#[cfg(test)]
mod tests;
mod tree;
mod write;
mod xml;
mod yaml;

use std::borrow::Cow;
use std::ops::Range;

use hashbrown::HashMap;

pub(crate) use self::reading::{Name, Reading};
pub(crate) use self::tree::Tree;
pub(crate) use self::xml::{Element, Word, XmlDocument};
use crate::source::{FileId, Span};

/// A parsed text. Scalars borrow from that text unless they hold escapes or folded lines.
pub(crate) struct Document<'s> {
    file: FileId,
    nodes: Vec<Stored<'s>>,
    /// The members of every list, and the keys and values of every map in turn. An alias repeats an index.
    children: Vec<u32>,
    root: u32,
}

struct Stored<'s> {
    content: Content<'s>,
    bytes: Range<u32>,
    line: u32,
    column: u32,
}

enum Content<'s> {
    /// A scalar whose type follows from its spelling.
    Plain(Cow<'s, str>),
    /// A scalar that is text whatever it spells.
    Quoted(Cow<'s, str>),
    List(Range<u32>),
    Map(Range<u32>),
}

/// What a node holds. Scalars are typed by the YAML 1.2 core schema.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Shape<'d> {
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    /// Text, or a number that would not print back as it was written: version `1.10` is not `1.1`.
    Text(&'d str),
    List,
    Map,
}

/// One node of a [`Document`].
#[derive(Clone, Copy)]
pub(crate) struct Node<'d> {
    document: &'d Document<'d>,
    index: u32,
}

impl Document<'_> {
    /// The top of the tree, which is null for an empty text.
    pub fn root(&self) -> Node<'_> {
        self.node(self.root)
    }

    fn node(&self, index: u32) -> Node<'_> {
        Node { document: self, index }
    }

    fn children(&self, range: &Range<u32>) -> &[u32] {
        &self.children[range.start as usize..range.end as usize]
    }
}

impl<'d> Node<'d> {
    fn stored(self) -> &'d Stored<'d> {
        &self.document.nodes[self.index as usize]
    }

    /// Where the node is written. For an alias, that is at its anchor.
    pub fn span(self) -> Span {
        let bytes = &self.stored().bytes;
        Span::new(self.document.file, bytes.start as usize..bytes.end as usize)
    }

    /// The line and column of the node's start, from 1. Unlike a span's, they cost nothing on a very long line.
    pub fn position(self) -> (u32, u32) {
        (self.stored().line, self.stored().column)
    }

    pub fn shape(self) -> Shape<'d> {
        match &self.stored().content {
            Content::Plain(text) => plain_shape(text),
            Content::Quoted(text) => Shape::Text(text),
            Content::List(_) => Shape::List,
            Content::Map(_) => Shape::Map,
        }
    }

    pub fn is_null(self) -> bool {
        matches!(&self.stored().content, Content::Plain(text) if spells_null(text))
    }

    /// Whether the node is a scalar whose type follows from its spelling, as it does without quotes.
    pub fn is_plain(self) -> bool {
        matches!(self.stored().content, Content::Plain(_))
    }

    pub fn is_list(self) -> bool {
        matches!(self.stored().content, Content::List(_))
    }

    pub fn is_map(self) -> bool {
        matches!(self.stored().content, Content::Map(_))
    }

    /// The text of any scalar, null included.
    pub fn spelling(self) -> Option<&'d str> {
        match &self.stored().content {
            Content::Plain(text) | Content::Quoted(text) => Some(text),
            Content::List(_) | Content::Map(_) => None,
        }
    }

    /// The text of a scalar other than null.
    pub fn text(self) -> Option<&'d str> {
        self.spelling().filter(|_| !self.is_null())
    }

    /// The members of a list. Other nodes have none.
    pub fn items(self) -> impl ExactSizeIterator<Item = Node<'d>> + Clone {
        let children = match &self.stored().content {
            Content::List(range) => self.document.children(range),
            _ => &[],
        };
        children.iter().map(move |&index| self.document.node(index))
    }

    /// The keys and values of a map, in the order written. Other nodes have none.
    pub fn entries(self) -> impl ExactSizeIterator<Item = (Node<'d>, Node<'d>)> + Clone {
        let children = match &self.stored().content {
            Content::Map(range) => self.document.children(range),
            _ => &[],
        };
        children.as_chunks().0.iter().map(move |&[key, value]| (self.document.node(key), self.document.node(value)))
    }

    /// Adds each entry of each map within this node, by the place of its key.
    pub fn index_entries(self, entries: &mut HashMap<Span, (Node<'d>, Node<'d>)>) {
        self.items().for_each(|item| item.index_entries(entries));
        for (key, value) in self.entries() {
            if entries.insert(key.span(), (key, value)).is_none() {
                value.index_entries(entries);
            }
        }
    }

    /// The value under `key`, unless that is null. This searches the whole map.
    pub fn get(self, key: &str) -> Option<Node<'d>> {
        let (_, value) = self.entries().find(|(name, _)| name.spelling() == Some(key))?;
        Some(value).filter(|value| !value.is_null())
    }

    /// Where `letter` first occurs in a scalar, other than in the values of the keys that are `skipped`.
    pub fn find(self, letter: char, skipped: &[&str]) -> Option<Span> {
        let kept = self.entries().filter(|(key, _)| !key.text().is_some_and(|key| skipped.contains(&key)));
        let mut inner = self.items().chain(kept.flat_map(|(key, value)| [key, value]));
        let own = self.spelling().filter(|text| text.contains(letter)).map(|_| self.span());
        own.or_else(|| inner.find_map(|node| node.find(letter, skipped)))
    }

    /// A text that is the same for two keys, or two lists or maps, when they hold the same data.
    fn identity(self) -> Cow<'d, str> {
        let spelling = if self.is_null() { Some("null") } else { self.spelling() };
        spelling.map_or_else(|| self.canonical().into(), Cow::from)
    }

    pub fn canonical(self) -> String {
        match self.shape() {
            Shape::List => format!("[{}]", self.items().map(Node::canonical).collect::<Vec<_>>().join(",")),
            Shape::Map => {
                let mut entries: Vec<_> =
                    self.entries().map(|(key, value)| key.canonical() + &value.canonical()).collect();
                entries.sort_unstable();
                format!("{{{}}}", entries.join(","))
            }
            scalar => format!("{scalar:?}"),
        }
    }
}

fn spells_null(text: &str) -> bool {
    matches!(text, "" | "~" | "null" | "Null" | "NULL")
}

/// What a scalar without quotes holds.
pub(crate) fn plain_shape(text: &str) -> Shape<'_> {
    match text {
        _ if spells_null(text) => Shape::Null,
        "true" | "True" | "TRUE" => Shape::Bool(true),
        "false" | "False" | "FALSE" => Shape::Bool(false),
        _ => number(text).unwrap_or(Shape::Text(text)),
    }
}

/// The number that `text` spells, if it prints back as `text`.
fn number(text: &str) -> Option<Shape<'static>> {
    let digits = text.strip_prefix('-').unwrap_or(text);
    if !digits.starts_with(|first: char| first.is_ascii_digit()) {
        return None;
    }
    if let Ok(int) = text.parse() {
        return (text == "0" || !digits.starts_with('0')).then_some(Shape::Int(int));
    }
    // Adding zero turns -0.0 into 0.0, as the engine will.
    let float = text.parse::<f64>().ok()? + 0.0;
    (format!("{float:?}") == text).then_some(Shape::Float(float))
}
