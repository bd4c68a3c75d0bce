//! How numbers, versions, timestamps and bytes are spelt.

use std::sync::LazyLock;

use regex::Regex;

use crate::document::{Node, Shape};

fn compiled(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

/// An integer of the YAML 1.2 core schema.
pub(super) fn integer(text: &str) -> Option<i128> {
    match (text.strip_prefix("0x"), text.strip_prefix("0o")) {
        (Some(digits), _) | (_, Some(digits)) if digits.starts_with(['-', '+']) => None,
        (Some(digits), _) => i128::from_str_radix(digits, 16).ok(),
        (_, Some(digits)) => i128::from_str_radix(digits, 8).ok(),
        _ => text.parse().ok(),
    }
}

/// An integer or a float of that schema.
pub(super) fn number(text: &str) -> Option<f64> {
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    match unsigned {
        ".inf" | ".Inf" | ".INF" => Some(if text.starts_with('-') { f64::NEG_INFINITY } else { f64::INFINITY }),
        ".nan" | ".NaN" | ".NAN" => Some(f64::NAN),
        _ if !unsigned.starts_with(|first: char| first.is_ascii_digit() || first == '.') => None,
        _ => text.parse().ok().or_else(|| Some(integer(text)? as f64)),
    }
}

/// The number that YAML reads the node as.
pub(super) fn plain_number(node: Node<'_>) -> Option<f64> {
    number(node.text().filter(|_| node.is_plain())?)
}

/// Whether YAML reads the node as a string.
pub(super) fn is_string(node: Node<'_>) -> bool {
    matches!(node.shape(), Shape::Text(_)) && plain_number(node).is_none()
}

/// What YAML reads the node as, for a message.
pub(super) fn described(node: Node<'_>) -> String {
    let kind = match node.shape() {
        Shape::Null => return "nothing".to_owned(),
        Shape::List => return "a list".to_owned(),
        Shape::Map => return "a map".to_owned(),
        Shape::Bool(_) => "boolean",
        _ if is_string(node) => "text",
        _ => "number",
    };
    format!("the {kind} `{}`", shortened(node.text().unwrap_or_default()))
}

/// The start of a text that may be long.
pub(super) fn shortened(text: &str) -> String {
    let line = text.lines().next().unwrap_or_default();
    let start = &line[..line.floor_char_boundary(80)];
    format!("{start}{}", if start.len() < text.trim_end().len() { "..." } else { "" })
}

/// `major.minor[.fix[.qualifier[-build]]]`.
pub(super) fn is_version(text: &str) -> bool {
    static VERSION: LazyLock<Regex> =
        LazyLock::new(|| compiled(r"^[0-9]+\.[0-9]+(\.[0-9]+(\.[0-9A-Za-z_]+(-[0-9]+)?)?)?$"));
    VERSION.is_match(text)
}

pub(super) fn is_base64(text: &str) -> bool {
    let bytes: Vec<_> = text.bytes().filter(|byte| !byte.is_ascii_whitespace()).collect();
    let body = bytes.strip_suffix(b"==").or_else(|| bytes.strip_suffix(b"=")).unwrap_or(&bytes);
    bytes.len() % 4 == 0 && body.iter().all(|byte| byte.is_ascii_alphanumeric() || b"+/".contains(byte))
}

/// The seconds from a fixed day to a timestamp, in the loose form of YAML 1.1.
pub(super) fn timestamp(text: &str) -> Option<f64> {
    static TIMESTAMP: LazyLock<Regex> = LazyLock::new(|| {
        let time = r"(?:[Tt]| +)([0-9]{1,2}):([0-9]{2}):([0-9]{2}(?:\.[0-9]*)?)";
        let zone = r" *(?:[Zz]|([-+])([0-9]{1,2})(?::?([0-9]{2}))?)";
        compiled(&format!("^([0-9]{{4}})-([0-9]{{1,2}})-([0-9]{{1,2}})(?:{time}(?:{zone})?)?$"))
    });
    let parts = TIMESTAMP.captures(text)?;
    let part = |index| parts.get(index).and_then(|part| part.as_str().parse::<f64>().ok()).unwrap_or(0.0);
    let [year, month, day] = [1, 2, 3].map(|index| part(index) as usize);
    let is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    let lengths = [31, 28 + usize::from(is_leap), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
    let is_real = (1..=*lengths.get(month.checked_sub(1)?)?).contains(&day);
    let leap_days = year.div_ceil(4) - year.div_ceil(100) + year.div_ceil(400);
    let days = year * 365 + leap_days + lengths[..month - 1].iter().sum::<usize>() + day;
    let east = if parts.get(7).is_some_and(|sign| sign.as_str() == "-") { -1.0 } else { 1.0 };
    let minutes = (days as f64 * 24.0 + part(4) - east * part(8)) * 60.0 + part(5) - east * part(9);
    // A leap second is the sixtieth.
    (is_real && part(4) < 24.0 && part(5) < 60.0 && part(6) < 61.0).then_some(minutes * 60.0 + part(6))
}

/// Why a text is a regular expression in no syntax. One that only Rust's lacks, such as a lookahead, has no fault.
pub(super) fn pattern_fault(pattern: &str) -> Option<&'static str> {
    let regex::Error::Syntax(report) = Regex::new(pattern).err()? else { return None };
    let fault = report.lines().last()?;
    [
        // Only Rust nests classes, so `[[]` is whole elsewhere.
        ("unclosed character class", pattern.rfind('[') > pattern.rfind(']'), "a `[` is not closed"),
        ("unclosed group", true, "a `(` is not closed"),
        ("unopened group", true, "a `)` closes nothing"),
        ("the start must be <= the end", true, "a range runs backwards"),
        ("missing expression", pattern.starts_with(['*', '+', '?']), "its first sign repeats nothing"),
    ]
    .into_iter()
    .find_map(|(mark, is_certain, reason)| (is_certain && fault.contains(mark)).then_some(reason))
}
