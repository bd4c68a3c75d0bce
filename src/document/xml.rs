//! An XML document as a tree of elements that know their place. No other module knows the XML parser.
//!
//! A document with a DTD is refused, so no entity is ever expanded or fetched. A tree is at most [`MAX_DEPTH`] deep, so
//! it is safe to walk by recursion.

use roxmltree::{Error, Node, ParsingOptions};

use super::yaml::MAX_DEPTH;
use crate::diagnostic::Diagnostic;
use crate::source::{FileId, Span, line_ends};

/// How many elements, texts and comments a document may hold.
const MAX_NODES: u32 = 2_000_000;

/// A parsed text.
pub(crate) struct XmlDocument<'s> {
    file: FileId,
    tree: roxmltree::Document<'s>,
    /// The line and column of each element, by its id. The parser would count them from the start each time.
    positions: Vec<(u32, u32)>,
}

/// One element of an [`XmlDocument`].
#[derive(Clone, Copy)]
pub(crate) struct Element<'d> {
    document: &'d XmlDocument<'d>,
    node: Node<'d, 'd>,
}

/// An attribute's value, or an element's text, without the white space around it.
#[derive(Clone, Copy)]
pub(crate) struct Word<'d> {
    pub text: &'d str,
    pub span: Span,
}

impl<'s> XmlDocument<'s> {
    pub fn parse(file: FileId, text: &'s str) -> Result<Self, Diagnostic> {
        let options = ParsingOptions { allow_dtd: false, nodes_limit: MAX_NODES, ..ParsingOptions::default() };
        let tree =
            roxmltree::Document::parse_with_options(text, options).map_err(|error| syntax_error(file, text, &error))?;
        let mut positions = Vec::new();
        let mut depths = Vec::new();
        let (mut offset, mut line, mut column) = (0, 1, 1);
        for node in tree.descendants() {
            let depth = node.parent().map_or(0, |parent| depths[parent.id().get_usize()] + 1);
            if node.is_element() {
                let start = node.range().start;
                if depth > MAX_DEPTH {
                    let error =
                        Diagnostic::error("too-deep", format!("elements are nested more than {MAX_DEPTH} deep"));
                    return Err(error.at(Span::new(file, start..start + 1)).help("flatten the value"));
                }
                let passed = &text[offset..start];
                let mut rest = passed;
                for end in line_ends(passed) {
                    (line, column, rest) = (line + 1, 1, &passed[end..]);
                }
                column += rest.chars().count() as u32;
                offset = start;
            }
            depths.push(depth);
            positions.push((line, column));
        }
        Ok(Self { file, tree, positions })
    }

    pub fn root(&self) -> Element<'_> {
        Element { document: self, node: self.tree.root_element() }
    }
}

fn syntax_error(file: FileId, text: &str, error: &Error) -> Diagnostic {
    let at = |start: usize| Span::new(file, start..text.ceil_char_boundary(start + 1));
    let position = error.pos();
    let start = match error {
        Error::DtdDetected => {
            let error = Diagnostic::error("xml-dtd", "a DTD is not read, since its entities could name other files");
            let place = at(text.find("<!DOCTYPE").unwrap_or(0));
            return error.at(place).help("remove the `DOCTYPE`, and write out its entities");
        }
        Error::NodesLimitReached => {
            let error =
                Diagnostic::error("too-large", format!("this file has more than {MAX_NODES} elements and texts"));
            return error.at(at(0)).help("split it into files that import each other");
        }
        Error::UnclosedRootNode | Error::UnexpectedEndOfStream => {
            text.floor_char_boundary(text.trim_end().len().saturating_sub(1))
        }
        _ => {
            let lines = text.split_inclusive('\n').take((position.row as usize).saturating_sub(1));
            let line: usize = lines.map(str::len).sum();
            let letters = text[line..].chars().take((position.col as usize).saturating_sub(1));
            line + letters.map(char::len_utf8).sum::<usize>()
        }
    };
    let cause = error.to_string().replace(&format!(" at {position}"), "");
    let error = Diagnostic::error("xml-syntax", format!("this is not valid XML: {cause}"));
    error.at(at(start)).help("check the tags, quotes and prefixes here and on the lines above")
}

impl<'d> Element<'d> {
    /// Its name without a prefix.
    pub fn name(self) -> &'d str {
        self.node.tag_name().name()
    }

    pub fn namespace(self) -> &'d str {
        self.node.tag_name().namespace().unwrap_or_default()
    }

    /// The name in its start tag.
    pub fn span(self) -> Span {
        let start = self.node.range().start + 1;
        let tag = &self.document.tree.input_text()[start..];
        let len = tag.find(|letter: char| letter.is_whitespace() || letter == '/' || letter == '>').unwrap_or(0);
        Span::new(self.document.file, start..start + len)
    }

    /// Its bytes, from its start tag to its end tag.
    pub fn range(self) -> std::ops::Range<usize> {
        self.node.range()
    }

    /// It and all the elements inside it.
    pub fn descendants(self) -> impl Iterator<Item = Element<'d>> {
        self.node.descendants().filter(Node::is_element).map(move |node| Element { node, ..self })
    }

    /// The line and column of its start, from 1.
    pub fn position(self) -> (u32, u32) {
        self.document.positions[self.node.id().get_usize()]
    }

    pub fn children(self) -> impl Iterator<Item = Element<'d>> + Clone {
        self.node.children().filter(Node::is_element).map(move |node| Element { node, ..self })
    }

    /// The children of this name in the element's own namespace.
    pub fn all(self, name: &str) -> impl Iterator<Item = Element<'d>> {
        self.children().filter(move |child| child.name() == name && child.namespace() == self.namespace())
    }

    pub fn child(self, name: &str) -> Option<Element<'d>> {
        self.all(name).next()
    }

    /// Each attribute's value, after its name without a prefix and whether it has none.
    pub fn attributes(self) -> impl Iterator<Item = (&'d str, bool, Word<'d>)> {
        self.node.attributes().map(move |attribute| {
            let span = Span::new(self.document.file, attribute.range_value());
            (attribute.name(), attribute.namespace().is_none(), Word { text: attribute.value().trim(), span })
        })
    }

    /// The attribute of this name that has no prefix, unless it is empty.
    pub fn attribute(self, name: &str) -> Option<Word<'d>> {
        let (.., value) = self.attributes().find(|&(own, is_plain, _)| is_plain && own == name)?;
        Some(value).filter(|value| !value.text.is_empty())
    }

    /// Its own text, without the white space around it. Comments may split that text.
    pub fn text(self) -> String {
        let pieces = self.node.children().filter(Node::is_text).filter_map(|piece| piece.text());
        pieces.collect::<String>().trim().to_owned()
    }

    /// The namespace that `prefix` stands for here, or the default one.
    pub fn resolve(self, prefix: Option<&str>) -> Option<&'d str> {
        self.node.lookup_namespace_uri(prefix)
    }

    /// Where `letter` first occurs in a name, a value or a text, other than inside elements called `skipped`.
    pub fn find(self, letter: char, skipped: &str) -> Option<Span> {
        let in_attribute = || self.attributes().find(|(.., value)| value.text.contains(letter));
        if self.name().contains(letter) || self.text().contains(letter) {
            return Some(self.span());
        }
        let mut children = self.children().filter(|child| child.name() != skipped);
        in_attribute().map(|(.., value)| value.span).or_else(|| children.find_map(|child| child.find(letter, skipped)))
    }
}
