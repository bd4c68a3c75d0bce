//! XML elements to be written.

use std::io;

use quick_xml::Writer;
use quick_xml::events::BytesText;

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

/// Spells out, as JSON would, the two characters besides the controls that XML cannot hold.
#[cfg(feature = "cli")]
pub(super) fn legal(text: &str) -> String {
    text.replace('\u{fffe}', "\\ufffe").replace('\u{ffff}', "\\uffff")
}

/// Text for a label in XML, or in a picture that becomes SVG.
#[cfg(feature = "cli")]
pub(super) fn visible(text: &str) -> String {
    legal(&crate::diagnostic::printable(text))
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
