//! XML elements to be written, as a document or into one.

use std::collections::BTreeMap;
use std::io;

use quick_xml::Writer;
use quick_xml::events::BytesText;

use crate::document::Element;
use crate::emit::adapter::references::Splices;

#[derive(Clone, Default)]
pub(super) struct Tag {
    name: String,
    attributes: Vec<(String, String)>,
    children: Vec<Tag>,
    text: Option<String>,
}

pub(super) fn tag(name: &str) -> Tag {
    Tag { name: name.to_owned(), ..Tag::default() }
}

/// An element around these, unless there are none.
pub(super) fn list(name: &str, children: impl IntoIterator<Item = Tag>) -> Option<Tag> {
    Some(tag(name).holding(children)).filter(|list| !list.children.is_empty())
}

impl Tag {
    pub fn with(mut self, name: &str, value: impl Into<String>) -> Self {
        self.attributes.push((name.to_owned(), value.into()));
        self
    }

    pub fn holding(mut self, children: impl IntoIterator<Item = Tag>) -> Self {
        self.children.extend(children);
        self
    }

    pub fn saying(self, text: &str) -> Self {
        Self { text: Some(text.to_owned()), ..self }
    }

    fn write(&self, writer: &mut Writer<Vec<u8>>) -> io::Result<()> {
        let attributes = self.attributes.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        let element = writer.create_element(&*self.name).with_attributes(attributes);
        match &self.text {
            Some(text) => element.write_text_content(BytesText::new(text)),
            None if self.children.is_empty() => element.write_empty(),
            None => {
                element.write_inner_content(|writer| self.children.iter().try_for_each(|child| child.write(writer)))
            }
        }
        .map(drop)
    }

    pub fn to_xml(&self) -> String {
        let mut writer = Writer::new_with_indent(Vec::new(), ' ', 2);
        self.write(&mut writer).expect("memory takes any bytes");
        String::from_utf8(writer.into_inner()).expect("the writer writes UTF-8")
    }

    pub fn to_document(&self) -> String {
        format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n{}\n", self.to_xml())
    }
}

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
