//! The tree holds what the text means, and refuses what would exhaust its readers.

use super::{Document, Node, Shape};
use crate::diagnostic::{Diagnostic, Severity};
use crate::source::{SourceFile, Sources};

fn parse(text: &str) -> (Result<Document<'_>, Diagnostic>, Vec<Diagnostic>) {
    let file = Sources::default().add(SourceFile::new("test.yaml", text));
    let mut findings = Vec::new();
    (Document::parse(file, text, &["notes"], &mut findings), findings)
}

fn show(node: Node<'_>) -> String {
    match node.shape() {
        Shape::List => format!("[{}]", node.items().map(show).collect::<Vec<_>>().join(" ")),
        Shape::Map => {
            let entries = node.entries().map(|(key, value)| format!("{}={}", show(key), show(value)));
            format!("{{{}}}", entries.collect::<Vec<_>>().join(" "))
        }
        Shape::Text(text) => text.to_owned(),
        scalar => format!("{scalar:?}"),
    }
}

fn tree(text: &str) -> String {
    show(parse(text).0.unwrap().root())
}

/// The code of the error, and the text that it underlines.
fn refusal(text: &str) -> (String, &str) {
    let error = parse(text).0.err().expect("the text is refused");
    (error.code().to_owned(), &text[error.span().unwrap().range()])
}

#[test]
fn scalars_follow_the_core_schema() {
    assert_eq!(
        tree("[1, -7, 0, 2.5, true, False, ~, null]"),
        "[Int(1) Int(-7) Int(0) Float(2.5) Bool(true) Bool(false) Null Null]"
    );
    assert_eq!(tree("[yes, off, '1', \"true\", !!str 3, !!int '4', 'null']"), "[yes off 1 true 3 Int(4) null]");
}

#[test]
fn a_number_that_would_print_differently_stays_text() {
    let spellings = "1.10 007 +1 -0 -0.0 0x1F 1e3 1. .5 .inf 99999999999999999999 1.2.3";
    assert_eq!(tree(&format!("[{}]", spellings.replace(' ', ", "))), format!("[{spellings}]"));
}

#[test]
fn places_count_bytes_and_columns_count_characters() {
    let text = "é: 1\r\nü: {ß: here}\r\n";
    let document = parse(text).0.unwrap();
    let here = document.root().get("ü").unwrap().get("ß").unwrap();
    assert_eq!((&text[here.span().range()], here.position()), ("here", (2, 8)));
}

#[test]
fn own_keys_win_over_merged_ones_and_earlier_merges_over_later() {
    let text = "- &a {x: a, y: a}\n- &b {y: b, z: b}\n- {<<: [*a, *b], x: own}\n- {'<<': *a}";
    assert_eq!(tree(text), "[{x=a y=a} {y=b z=b} {x=own y=a z=b} {<<={x=a y=a}}]");
    assert_eq!(refusal("{<<: word}"), ("bad-merge".into(), "word"));
}

#[test]
fn a_duplicate_key_is_reported_with_both_places() {
    let many: String = (0..40).map(|index| format!("k{index}: v\n")).collect();
    for text in ["k7: v\nk7: w".to_owned(), many + "k7: w"] {
        let (document, findings) = parse(&text);
        assert_eq!(document.unwrap().root().get("k7").unwrap().text(), Some("v"));
        let file = findings[0].span().unwrap().file();
        let place = |at: usize| crate::source::Span::new(file, at..at + 2);
        let expected = Diagnostic::error("duplicate-key", "the key `k7` is written twice")
            .at(place(text.rfind("k7").unwrap()))
            .label(place(text.find("k7").unwrap()), "first written here")
            .help("remove or rename one of them");
        assert_eq!(findings, [expected]);
    }
}

#[test]
fn a_duplicate_that_cannot_matter_is_a_warning() {
    for text in ["{a: {x: [1], y: 2}, a: {y: 2, x: [1]}}", "{notes: x, notes: y}", "notes: {a: x, a: y}"] {
        assert_eq!(parse(text).1[0].severity(), Severity::Warning, "{text}");
    }
    assert_eq!(parse("{a: [1], a: ['1']}").1[0].severity(), Severity::Error);
}

#[test]
fn null_is_one_key_however_it_is_spelt() {
    assert_eq!(parse("{~: x, Null: y}").1[0].code(), "duplicate-key");
}

#[test]
fn lists_can_be_keys() {
    assert_eq!(tree("{[a, b]: x, [a, c]: y}"), "{[a b]=x [a c]=y}");
    assert_eq!(parse("{[a, b]: x, [a, b]: y}").1[0].code(), "duplicate-key");
}

#[test]
fn one_document_is_read() {
    assert_eq!(tree(""), "Null");
    assert_eq!(tree("---\na: b\n---\n"), "{a=b}");
    assert_eq!(refusal("a: b\n---\nmore"), ("several-documents".into(), "more"));
}

#[test]
fn broken_text_is_refused_at_its_place() {
    assert_eq!(refusal("é: [b\n").0, "yaml-syntax");
    assert_eq!(refusal("a: *nowhere"), ("yaml-syntax".into(), "*"));
    assert_eq!(refusal("a: &self [*self]"), ("alias-cycle".into(), "*self"));
}

#[test]
fn depth_and_expansion_are_capped() {
    let nested = |depth| "[".repeat(depth) + &"]".repeat(depth);
    assert_eq!(tree(&nested(100)), nested(100));
    assert_eq!(refusal(&nested(101)).0, "too-deep");
    assert_eq!(refusal(&nested(100_000)).0, "too-deep");
    let chain = |members: &str, count: usize| {
        let link = |n: usize| format!("- &a{} [{}]\n", n + 1, members.replace('#', &n.to_string()));
        "- &a0 x\n".to_owned() + &(0..count).map(link).collect::<String>()
    };
    assert_eq!(refusal(&chain("*a#", 200)).0, "too-deep");
    assert_eq!(refusal(&chain("*a#, *a#, *a#, *a#", 40)).0, "alias-limit");
}
