//! Rust types to values and rows, and back. Nothing is parsed or rounded on the way: text stays text.

use std::collections::BTreeSet;

use super::answers::Row;
use super::value::{Scalar, Value, compare_int_to_float};
use crate::diagnostic::Diagnostics;

/// A type as which a [`Value`] can be read: `&str`, `String`, `bool`, `f64`, an integer type, a `Vec` or `BTreeSet` of
/// such for a set, or the value itself.
///
/// A number must fit its type exactly, and text is never read as a number.
pub trait FromValue<'a>: Sized {
    /// The error says what was expected and what was found.
    fn from_value(value: &'a Value) -> Result<Self, String>;
}

/// A type as which a whole [`Row`] can be read. Tuples of up to 12 are, and a struct of yours can be.
///
/// ```
/// use toscalog::{Diagnostics, Engine, FromRow, Row};
///
/// struct Listener {
///     host: String,
///     port: u16,
/// }
///
/// impl FromRow<'_> for Listener {
///     fn from_row(row: Row<'_>) -> Result<Self, Diagnostics> {
///         Ok(Self { host: row.get("Host")?, port: row.get("Port")? })
///     }
/// }
///
/// let listeners: Vec<Listener> = Engine::default().query("Port = 80, Host = web")?.typed()?;
/// assert_eq!((listeners[0].host.as_str(), listeners[0].port), ("web", 80));
/// # Ok::<(), Diagnostics>(())
/// ```
pub trait FromRow<'a>: Sized {
    /// Reads one row.
    fn from_row(row: Row<'a>) -> Result<Self, Diagnostics>;
}

/// The values of one fact: a tuple of up to 12, an array or a `Vec`. A fact with one column is `("web",)` or `["web"]`.
pub trait IntoRow {
    /// One value for each column.
    fn into_row(self) -> impl IntoIterator<Item = Value>;
}

fn expected(wanted: &str, value: &Value) -> String {
    format!("expected {wanted}, but got {}", value.describe())
}

impl<'a> FromValue<'a> for &'a Value {
    fn from_value(value: &'a Value) -> Result<Self, String> {
        Ok(value)
    }
}

impl FromValue<'_> for Value {
    fn from_value(value: &Value) -> Result<Self, String> {
        Ok(value.clone())
    }
}

impl<'a> FromValue<'a> for &'a str {
    fn from_value(value: &'a Value) -> Result<Self, String> {
        value.as_text().ok_or_else(|| expected("text", value))
    }
}

impl FromValue<'_> for String {
    fn from_value(value: &Value) -> Result<Self, String> {
        value.get::<&str>().map(str::to_owned)
    }
}

impl FromValue<'_> for bool {
    fn from_value(value: &Value) -> Result<Self, String> {
        match *value {
            Value::Bool(flag) => Ok(flag),
            _ => Err(expected("a boolean", value)),
        }
    }
}

impl FromValue<'_> for f64 {
    fn from_value(value: &Value) -> Result<Self, String> {
        match *value {
            Value::Float(float) => Ok(float),
            Value::Int(int) if compare_int_to_float(int, int as f64).is_eq() => Ok(int as f64),
            _ => Err(expected("a number that fits `f64`", value)),
        }
    }
}

fn members<'a, T: FromValue<'a>, C: FromIterator<T>>(value: &'a Value) -> Result<C, String> {
    match value {
        Value::Set(members) => members.iter().map(Value::get).collect(),
        _ => Err(expected("a set", value)),
    }
}

impl<'a, T: FromValue<'a>> FromValue<'a> for Vec<T> {
    fn from_value(value: &'a Value) -> Result<Self, String> {
        members(value)
    }
}

impl<'a, T: FromValue<'a> + Ord> FromValue<'a> for BTreeSet<T> {
    fn from_value(value: &'a Value) -> Result<Self, String> {
        members(value)
    }
}

macro_rules! read_integers {
    ($($int:ty),*) => {$(
        impl FromValue<'_> for $int {
            fn from_value(value: &Value) -> Result<Self, String> {
                let int = value.as_int().and_then(|int| Self::try_from(int).ok());
                int.ok_or_else(|| expected(concat!("an integer that fits `", stringify!($int), "`"), value))
            }
        }
    )*};
}

read_integers!(i8, i16, i32, i64, isize, u8, u16, u32, u64, usize);

macro_rules! widen_integers {
    ($($int:ty),*) => {$(
        impl From<$int> for Scalar<'_> {
            fn from(int: $int) -> Self {
                Scalar::Int(int.into())
            }
        }
    )*};
}

widen_integers!(i8, i16, i32, u8, u16, u32);

impl From<String> for Value {
    fn from(text: String) -> Self {
        Value::Text(text)
    }
}

impl From<&Value> for Value {
    fn from(value: &Value) -> Self {
        value.clone()
    }
}

impl<T: Into<Value>> From<BTreeSet<T>> for Value {
    fn from(members: BTreeSet<T>) -> Self {
        members.into_iter().collect()
    }
}

/// The set of these members.
impl<T: Into<Value>> FromIterator<T> for Value {
    fn from_iter<I: IntoIterator<Item = T>>(members: I) -> Self {
        Value::Set(members.into_iter().map(Into::into).collect())
    }
}

impl<T: Into<Value>, const N: usize> IntoRow for [T; N] {
    fn into_row(self) -> impl IntoIterator<Item = Value> {
        self.map(Into::into)
    }
}

impl<T: Into<Value>> IntoRow for Vec<T> {
    fn into_row(self) -> impl IntoIterator<Item = Value> {
        self.into_iter().map(Into::into)
    }
}

impl<T: IntoRow + Clone> IntoRow for &T {
    fn into_row(self) -> impl IntoIterator<Item = Value> {
        T::into_row(self.clone())
    }
}

impl IntoRow for Row<'_> {
    fn into_row(self) -> impl IntoIterator<Item = Value> {
        self.iter().cloned()
    }
}

impl IntoRow for () {
    fn into_row(self) -> impl IntoIterator<Item = Value> {
        []
    }
}

/// Implements both row traits for the tuple that is `[done]` with one more column, and for each longer one.
macro_rules! tuples {
    ([$($done:tt)*]) => {};
    ([$($column:tt $kind:ident)*] $last:tt $Last:ident $($rest:tt)*) => {
        impl<$($kind: Into<Value>,)* $Last: Into<Value>> IntoRow for ($($kind,)* $Last,) {
            fn into_row(self) -> impl IntoIterator<Item = Value> {
                [$(self.$column.into(),)* self.$last.into()]
            }
        }

        impl<'a, $($kind: FromValue<'a>,)* $Last: FromValue<'a>> FromRow<'a> for ($($kind,)* $Last,) {
            fn from_row(row: Row<'a>) -> Result<Self, Diagnostics> {
                row.check_width($last + 1)?;
                Ok(($(row.get($column)?,)* row.get($last)?,))
            }
        }

        tuples!([$($column $kind)* $last $Last] $($rest)*);
    };
}

tuples!([] 0 A 1 B 2 C 3 D 4 E 5 F 6 G 7 H 8 I 9 J 10 K 11 L);
