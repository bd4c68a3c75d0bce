//! Writes a [`Tree`] as YAML that readers of YAML 1.1 and 1.2 understand alike.

use libyaml_safer::{Emitter, Encoding, Event, MappingStyle, ScalarStyle, SequenceStyle};

use super::Tree;

/// A list of scalars stays on one line up to this many bytes.
const SHORT_LIST: usize = 80;

/// What YAML 1.1 reads as a boolean or as null, in any letter case.
const KEYWORDS: [&str; 9] = ["y", "n", "yes", "no", "on", "off", "true", "false", "null"];

impl Tree {
    /// One YAML document, without a `---`.
    pub fn to_yaml(&self) -> String {
        let mut events = vec![Event::stream_start(Encoding::Utf8), Event::document_start(None, &[], true)];
        self.events(&mut events);
        events.extend([Event::document_end(true), Event::stream_end()]);
        let mut bytes = Vec::new();
        let mut emitter = Emitter::new();
        emitter.set_output_string(&mut bytes);
        emitter.set_unicode(true);
        emitter.set_width(-1);
        events.into_iter().try_for_each(|event| emitter.emit(event)).expect("the events of a tree are balanced");
        String::from_utf8(bytes).expect("the emitter writes UTF-8")
    }

    fn events(&self, events: &mut Vec<Event>) {
        match self {
            Tree::Plain(text) => events.push(scalar(text, ScalarStyle::Plain)),
            Tree::Text(text) => events.push(scalar(text, text_style(text))),
            Tree::List(items) => {
                let style = if is_short(items) { SequenceStyle::Flow } else { SequenceStyle::Block };
                events.push(Event::sequence_start(None, None, true, style));
                items.iter().for_each(|item| item.events(events));
                events.push(Event::sequence_end());
            }
            Tree::Map(entries) => {
                events.push(Event::mapping_start(None, None, true, MappingStyle::Block));
                entries.iter().flat_map(|(key, value)| [key, value]).for_each(|part| part.events(events));
                events.push(Event::mapping_end());
            }
        }
    }
}

/// The emitter adds quotes where the syntax needs them. Only escapes keep what YAML 1.1 alone takes for a line's end.
fn scalar(text: &str, style: ScalarStyle) -> Event {
    let needs_escapes = text.contains(['\r', '\u{85}', '\u{2028}', '\u{2029}']);
    Event::scalar(None, None, text, true, true, if needs_escapes { ScalarStyle::DoubleQuoted } else { style })
}

fn text_style(text: &str) -> ScalarStyle {
    let is_word = text.starts_with(|first: char| first.is_alphabetic() || "$/".contains(first));
    if text.contains('\n') {
        ScalarStyle::Literal
    } else if is_word && !KEYWORDS.iter().any(|keyword| text.eq_ignore_ascii_case(keyword)) {
        ScalarStyle::Plain
    } else {
        ScalarStyle::SingleQuoted
    }
}

/// In brackets a colon would need quotes, and those would turn a timestamp into text.
fn is_short(items: &[Tree]) -> bool {
    let width = |item: &Tree| item.spelling().filter(|text| !text.contains([':', '\n'])).map(|text| text.len() + 2);
    items.iter().map(width).sum::<Option<usize>>().is_some_and(|width| width <= SHORT_LIST)
}

#[cfg(test)]
mod tests {
    use super::Tree;
    use crate::document::{Document, Shape};

    #[test]
    fn text_stays_text_and_spellings_stay_as_they_are() {
        let read = Document::glance("{a: 1.10, b: '1.10', c: 'on', d: [0644, 'No', web], e: , f: '<<'}").unwrap();
        let expected = "a: 1.10\nb: '1.10'\nc: 'on'\nd: [0644, 'No', web]\ne: null\nf: '<<'\n";
        assert_eq!(Tree::from(read.root()).to_yaml(), expected);
    }

    #[test]
    fn any_text_reads_back() {
        let pieces =
            ["a", "é", "1", " ", "\n", "\r", "\t", ":", "#", "'", "\"", "-", "\\", "\u{85}", "\u{2028}", "\0", "😀"];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..3000 {
            let text: String = (0..random.usize(..6)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let yaml = Tree::map([(&*text, Tree::list([&*text])), ("last", Tree::from(&*text))]).to_yaml();
            let read = Document::glance(&yaml).unwrap_or_else(|| panic!("{yaml:?}"));
            let (key, list) = read.root().entries().next().unwrap();
            let found = [key, list.items().next().unwrap(), read.root().get("last").unwrap()];
            assert_eq!(found.map(|node| node.shape()), [Shape::Text(&text); 3], "{yaml:?}");
        }
    }
}
