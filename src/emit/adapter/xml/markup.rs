//! Namespace prefixes, and XML elements that are written into an existing document.

use std::collections::BTreeMap;

use crate::document::Element;
use crate::emit::adapter::references::Splices;
pub(super) use crate::emit::markup::{Tag, list, tag};

/// The prefixes of the namespaces that a document's names are in.
#[derive(Default)]
pub(super) struct Prefixes(BTreeMap<String, String>);

impl Prefixes {
    pub fn qualified(&mut self, namespace: &str, name: &str) -> String {
        let fresh =
            if namespace == crate::tosca::XML_SCHEMA { "xsd".to_owned() } else { format!("ns{}", self.0.len() + 1) };
        format!("{}:{name}", self.0.entry(namespace.to_owned()).or_insert(fresh))
    }

    pub fn declared_on(self, tag: Tag) -> Tag {
        self.0.into_iter().fold(tag, |tag, (namespace, prefix)| tag.with(&format!("xmlns:{prefix}"), namespace))
    }
}

/// Changes to a document that leave the rest of its text as it is.
pub(super) struct Edits<'t> {
    text: &'t str,
    splices: Splices,
    /// What goes into the elements that are one tag, by where they end, with their names.
    filled: BTreeMap<usize, (&'t str, String)>,
}

impl<'t> Edits<'t> {
    pub fn new(text: &'t str) -> Self {
        Self { text, splices: Vec::new(), filled: BTreeMap::new() }
    }

    pub fn replace(&mut self, range: std::ops::Range<usize>, text: &str) {
        self.splices.push((range, text.to_owned()));
    }

    /// Adds a child in `namespace`, before the first child that `is_later` or else at the end.
    pub fn insert(&mut self, parent: Element<'_>, namespace: &str, child: Tag, is_later: impl Fn(&str) -> bool) {
        let is_declared = parent.resolve(None) == Some(namespace);
        let (range, child) =
            (parent.range(), if is_declared { child } else { child.with("xmlns", namespace) }.to_xml() + "\n");
        let later = parent.children().find(|own| is_later(own.name())).map(|own| own.range().start);
        if self.text[range.clone()].ends_with("/>") {
            self.filled.entry(range.end).or_insert((&self.text[parent.span().range()], String::new())).1 += &child;
        } else if let Some(at) = later.or_else(|| self.text[..range.end].rfind("</")) {
            self.splices.push((at..at, child));
        }
    }

    pub fn finish(mut self) -> Splices {
        let filled =
            self.filled.into_iter().map(|(end, (name, inside))| (end - 2..end, format!(">\n{inside}</{name}>")));
        self.splices.extend(filled);
        self.splices
    }
}
