//! Values as callers see them. Inside the engine each is a dense id: see `interner`.

use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::fmt::{self, Write};

use super::convert::FromValue;
use crate::diagnostic::drives_terminal;

/// What one column of one row holds.
///
/// Values of different kinds are never equal. They sort as booleans, numbers, text, sets. `From` makes one of a
/// `bool`, a number, a string or a `BTreeSet` of those, and [`Self::get`] goes the other way.
#[derive(Clone, Debug)]
pub enum Value {
    /// `true` or `false`.
    Bool(bool),
    /// A 64-bit integer.
    Int(i64),
    /// A floating-point number.
    Float(f64),
    /// Text. The bare word `web` and the quoted `"web"` are the same value.
    Text(String),
    /// A finite set, compared by content.
    Set(BTreeSet<Value>),
}

impl Value {
    /// The text, if this is text.
    pub fn as_text(&self) -> Option<&str> {
        match self {
            Value::Text(text) => Some(text),
            _ => None,
        }
    }

    /// The integer, if this is one.
    pub fn as_int(&self) -> Option<i64> {
        match *self {
            Value::Int(int) => Some(int),
            _ => None,
        }
    }

    /// The value as a Rust type. The error says why it is not one, in words that a function given to
    /// [`Engine::define_function`](super::Engine::define_function) can pass on with `?`.
    ///
    /// ```
    /// let port = toscalog::Value::from(8080);
    /// assert_eq!(port.get::<u16>(), Ok(8080));
    /// assert_eq!(port.get::<&str>().unwrap_err(), "expected text, but got the integer `8080`");
    /// ```
    pub fn get<'a, T: FromValue<'a>>(&'a self) -> Result<T, String> {
        T::from_value(self)
    }

    /// The value with its kind, for a message: "the text `4 GB`".
    pub(super) fn describe(&self) -> String {
        let kind = match self {
            Value::Bool(_) => "boolean",
            Value::Int(_) => "integer",
            Value::Float(_) => "float",
            Value::Text(_) => "text",
            Value::Set(_) => "set",
        };
        let text = self.to_string();
        let shown = &text[..text.floor_char_boundary(80)];
        format!("the {kind} `{shown}{}`", if shown.len() < text.len() { "…" } else { "" })
    }

    /// The value as a rule would spell it: text is quoted unless it is a plain lower-case word.
    pub fn literal(&self) -> impl fmt::Display {
        fmt::from_fn(move |f| match self {
            Value::Text(text) if !is_bare_word(text) => write_quoted(f, text),
            _ => write!(f, "{self}"),
        })
    }

    /// The value for people: text is bare unless that could mislead, or drive a terminal.
    #[cfg(feature = "cli")]
    pub(crate) fn shown(&self) -> String {
        let misleads = |text: &str| {
            text.is_empty()
                || text.trim() != text
                || text.contains(drives_terminal)
                || matches!(text, "true" | "false")
                || text.parse::<f64>().is_ok_and(f64::is_finite)
        };
        if self.as_text().is_some_and(misleads) { self.literal().to_string() } else { self.to_string() }
    }

    /// The value in JSON, where a set is an array.
    pub(crate) fn json(&self) -> serde_json::Value {
        match self {
            Value::Bool(flag) => (*flag).into(),
            Value::Int(int) => (*int).into(),
            Value::Float(float) => (*float).into(),
            Value::Text(text) => text.as_str().into(),
            Value::Set(members) => members.iter().map(Self::json).collect(),
        }
    }

    /// Any text as a rule would spell it between double quotes.
    #[cfg(feature = "cli")]
    pub(crate) fn quoted(text: &str) -> String {
        fmt::from_fn(|f| write_quoted(f, text)).to_string()
    }

    fn rank(&self) -> u8 {
        match self {
            Value::Bool(_) => 0,
            Value::Int(_) | Value::Float(_) => 1,
            Value::Text(_) => 2,
            Value::Set(_) => 3,
        }
    }
}

fn is_bare_word(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_lowercase())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        && !matches!(text, "true" | "false" | "not" | "in" | "mod")
}

fn write_quoted(f: &mut fmt::Formatter<'_>, text: &str) -> fmt::Result {
    f.write_char('"')?;
    for character in text.chars() {
        match character {
            '"' | '\\' | '\n' | '\r' | '\t' => write!(f, "{}", character.escape_default())?,
            _ if drives_terminal(character) => write!(f, "{}", character.escape_unicode())?,
            _ => f.write_char(character)?,
        }
    }
    f.write_char('"')
}

/// Refuses a float from Rust that no rule could make.
pub(super) fn check_finite(float: f64) -> Result<f64, String> {
    if float.is_finite() { Ok(float) } else { Err(format!("the float `{float}` is not finite")) }
}

/// Compares without rounding the integer, which a float holds exactly only up to 2^53.
pub(crate) fn compare_int_to_float(int: i64, float: f64) -> Ordering {
    (int as f64).total_cmp(&float).then_with(|| i128::from(int).cmp(&(float as i128)))
}

/// Text prints as it is, and other values as a rule would spell them.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Value::Bool(flag) => write!(f, "{flag}"),
            Value::Int(int) => write!(f, "{int}"),
            Value::Float(float) => write!(f, "{float:?}"),
            Value::Text(text) => f.write_str(text),
            Value::Set(members) => {
                f.write_char('{')?;
                for (index, member) in members.iter().enumerate() {
                    write!(f, "{}{}", if index == 0 { "" } else { ", " }, member.literal())?;
                }
                f.write_char('}')
            }
        }
    }
}

impl Ord for Value {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Value::Bool(a), Value::Bool(b)) => a.cmp(b),
            (Value::Int(a), Value::Int(b)) => a.cmp(b),
            (Value::Float(a), Value::Float(b)) => a.total_cmp(b),
            (&Value::Int(a), &Value::Float(b)) => compare_int_to_float(a, b).then(Ordering::Less),
            (Value::Float(_), Value::Int(_)) => other.cmp(self).reverse(),
            (Value::Text(a), Value::Text(b)) => a.cmp(b),
            (Value::Set(a), Value::Set(b)) => a.cmp(b),
            _ => self.rank().cmp(&other.rank()),
        }
    }
}

impl PartialOrd for Value {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Value {}

/// A borrowed value other than a set: what a loader writes into [`Facts`](super::Facts).
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scalar<'a> {
    /// `true` or `false`.
    Bool(bool),
    /// A 64-bit integer.
    Int(i64),
    /// A floating-point number.
    Float(f64),
    /// Text.
    Text(&'a str),
}

impl<'a> Scalar<'a> {
    /// What a bare cell of a fact file holds in an undeclared column: an integer if it is one in its plain spelling,
    /// and otherwise text, so that `007` and `1.10` stay as they are.
    #[inline]
    pub fn from_cell(text: &'a str) -> Self {
        match text.as_bytes() {
            [b'0'] | [b'1'..=b'9', ..] | [b'-', b'1'..=b'9', ..] => {
                text.parse().map_or(Scalar::Text(text), Scalar::Int)
            }
            _ => Scalar::Text(text),
        }
    }
}

impl<'a> From<&'a str> for Scalar<'a> {
    fn from(text: &'a str) -> Self {
        Scalar::Text(text)
    }
}

impl<'a> From<&'a String> for Scalar<'a> {
    fn from(text: &'a String) -> Self {
        Scalar::Text(text)
    }
}

impl From<i64> for Scalar<'_> {
    fn from(int: i64) -> Self {
        Scalar::Int(int)
    }
}

impl From<f64> for Scalar<'_> {
    fn from(float: f64) -> Self {
        Scalar::Float(float)
    }
}

impl From<bool> for Scalar<'_> {
    fn from(flag: bool) -> Self {
        Scalar::Bool(flag)
    }
}

impl<'a, T: Into<Scalar<'a>>> From<T> for Value {
    fn from(scalar: T) -> Self {
        match scalar.into() {
            Scalar::Bool(flag) => Value::Bool(flag),
            Scalar::Int(int) => Value::Int(int),
            Scalar::Float(float) => Value::Float(float),
            Scalar::Text(text) => Value::Text(text.to_owned()),
        }
    }
}
