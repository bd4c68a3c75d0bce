//! The functions and operators that every engine has. docs/language.md lists them for users.

use std::cmp::Ordering;
use std::fmt::Write;
use std::ops::RangeInclusive;

use super::args::{Args, Outcome, compare};
use super::{Failure, MAX_TEXT_BYTES, Native, check_length};
use crate::datalog::interner::Datum;

/// Turns an integer into a float on its way into a `float` column. Rules cannot spell this name.
pub(crate) const WIDEN: &str = "#widen";

type Applied = Result<Outcome, Failure>;

type Table = &'static [(&'static str, RangeInclusive<usize>, Native)];

pub(super) static VALUED: Table = &[
    ("+", 2..=2, |args| arithmetic(args, i64::checked_add, |a, b| a + b)),
    ("-", 2..=2, |args| arithmetic(args, i64::checked_sub, |a, b| a - b)),
    ("*", 2..=2, |args| arithmetic(args, i64::checked_mul, |a, b| a * b)),
    ("/", 2..=2, |args| division(args, i64::checked_div, |a, b| a / b)),
    ("mod", 2..=2, |args| division(args, |a, b| Some(a.wrapping_rem(b)), |a, b| a % b)),
    ("abs", 1..=1, abs),
    ("min", 2..=2, |args| pick(args, Ordering::Less)),
    ("max", 2..=2, |args| pick(args, Ordering::Greater)),
    (WIDEN, 1..=1, |args| Ok(args.float(0).map_or(Outcome::Operand(args.operands[0]), Outcome::from))),
    ("concat", 1..=usize::MAX, concat),
    ("length", 1..=1, |args| Ok((args.text(0)?.chars().count() as i64).into())),
    ("substring", 2..=3, substring),
    ("lower", 1..=1, |args| Ok(Outcome::Text(args.text(0)?.to_lowercase()))),
    ("upper", 1..=1, |args| Ok(Outcome::Text(args.text(0)?.to_uppercase()))),
    ("trim", 1..=1, |args| Ok(Outcome::Text(args.text(0)?.trim().to_owned()))),
    ("replace", 3..=3, replace),
    ("regex_replace", 3..=3, regex_replace),
    ("to_text", 1..=1, concat),
    ("to_int", 1..=1, to_int),
    ("to_float", 1..=1, to_float),
    ("union", 2..=2, |args| Ok(Outcome::Set([args.set(0)?, args.set(1)?].concat()))),
    ("intersection", 2..=2, |args| members_by_presence(args, true)),
    ("difference", 2..=2, |args| members_by_presence(args, false)),
    ("size", 1..=1, |args| Ok((args.set(0)?.len() as i64).into())),
];

pub(super) static TESTS: Table = &[
    ("contains", 2..=2, |args| Ok(args.text(0)?.contains(args.text(1)?).into())),
    ("starts_with", 2..=2, |args| Ok(args.text(0)?.starts_with(args.text(1)?).into())),
    ("ends_with", 2..=2, |args| Ok(args.text(0)?.ends_with(args.text(1)?).into())),
    ("regex", 2..=2, regex),
    ("subset", 2..=2, subset),
    ("is_text", 1..=1, |args| Ok(matches!(args.get(0), Datum::Text(_)).into())),
    ("is_int", 1..=1, |args| Ok(matches!(args.get(0), Datum::Int(_)).into())),
    ("is_float", 1..=1, |args| Ok(matches!(args.get(0), Datum::Float(_)).into())),
    ("is_number", 1..=1, |args| Ok(matches!(args.get(0), Datum::Int(_) | Datum::Float(_)).into())),
    ("is_bool", 1..=1, |args| Ok(matches!(args.get(0), Datum::Bool(_)).into())),
    ("is_set", 1..=1, |args| Ok(matches!(args.get(0), Datum::Set(_)).into())),
];

#[inline]
fn arithmetic(args: &Args<'_>, ints: fn(i64, i64) -> Option<i64>, floats: fn(f64, f64) -> f64) -> Applied {
    let result = match (args.get(0), args.get(1)) {
        (Datum::Int(a), Datum::Int(b)) => ints(a, b).map(Outcome::from),
        _ => Some(floats(args.float(0)?, args.float(1)?)).filter(|float| float.is_finite()).map(Outcome::from),
    };
    result.ok_or_else(|| format!("overflow in `{} {} {}`", args.value(0), args.name, args.value(1)))
}

fn division(args: &Args<'_>, ints: fn(i64, i64) -> Option<i64>, floats: fn(f64, f64) -> f64) -> Applied {
    if args.float(1)? == 0.0 {
        return Err(format!("division by zero in `{} {} {}`", args.value(0), args.name, args.value(1)));
    }
    arithmetic(args, ints, floats)
}

fn abs(args: &mut Args<'_>) -> Applied {
    match args.get(0) {
        Datum::Int(int) => int.checked_abs().map(Outcome::from).ok_or_else(|| format!("overflow in `abs({int})`")),
        _ => Ok(args.float(0)?.abs().into()),
    }
}

fn pick(args: &Args<'_>, wanted: Ordering) -> Applied {
    let second = compare(args.get(1), args.get(0), args.values)? == wanted;
    Ok(Outcome::Operand(args.operands[usize::from(second)]))
}

fn concat(args: &mut Args<'_>) -> Applied {
    let mut text = String::new();
    for index in 0..args.operands.len() {
        match args.get(index) {
            Datum::Text(part) => text.push_str(part),
            _ => write!(text, "{}", args.value(index)).expect("writing to a string cannot fail"),
        }
    }
    Ok(Outcome::Text(text))
}

fn substring(args: &mut Args<'_>) -> Applied {
    let length = if args.operands.len() == 3 { args.size(2)? } else { usize::MAX };
    Ok(Outcome::Text(args.text(0)?.chars().skip(args.size(1)?).take(length).collect()))
}

fn regex(args: &mut Args<'_>) -> Applied {
    let text = args.text(0)?;
    Ok(args.regex(1)?.is_match(text).into())
}

/// Replacing can square a length, and a result like that must be refused before it is built.
fn may_be_vast(text: &str, to: &str) -> bool {
    (text.len() + 1).saturating_mul(to.len()) > MAX_TEXT_BYTES
}

fn replace(args: &mut Args<'_>) -> Applied {
    let (text, from, to) = (args.text(0)?, args.text(1)?, args.text(2)?);
    if may_be_vast(text, to) {
        check_length(args.name, text.matches(from).count().saturating_mul(to.len()))?;
    }
    Ok(Outcome::Text(text.replace(from, to)))
}

fn regex_replace(args: &mut Args<'_>) -> Applied {
    let (name, text, to) = (args.name, args.text(0)?, args.text(2)?);
    let regex = args.regex(1)?;
    if may_be_vast(text, to) {
        // A group is counted as its whole match, so only what is far too long is refused here.
        let (groups, mut most) = (to.matches('$').count(), 0_usize);
        for found in regex.find_iter(text) {
            most = most.saturating_add(groups.saturating_mul(found.len())).saturating_add(to.len());
            check_length(name, most / 8)?;
        }
    }
    Ok(Outcome::Text(regex.replace_all(text, to).into_owned()))
}

fn to_int(args: &mut Args<'_>) -> Applied {
    let int = match args.get(0) {
        Datum::Int(int) => Some(int),
        Datum::Float(float) => i64::try_from(float as i128).ok(),
        Datum::Text(text) => text.trim().parse().ok(),
        _ => None,
    };
    int.map(Outcome::from).ok_or_else(|| args.expected(0, "a number within 64 bits, or text that spells an integer"))
}

fn to_float(args: &mut Args<'_>) -> Applied {
    let float = match args.get(0) {
        Datum::Text(text) => text.trim().parse().ok().filter(|float: &f64| float.is_finite()),
        _ => args.float(0).ok(),
    };
    float.map(Outcome::from).ok_or_else(|| args.expected(0, "a number, or text that spells one"))
}

/// The members of the first set that are, or are not, `present` in the second.
fn members_by_presence(args: &Args<'_>, present: bool) -> Applied {
    let (members, others) = (args.set(0)?, args.set(1)?);
    Ok(Outcome::Set(members.iter().copied().filter(|id| others.binary_search(id).is_ok() == present).collect()))
}

fn subset(args: &mut Args<'_>) -> Applied {
    let (members, others) = (args.set(0)?, args.set(1)?);
    Ok(members.iter().all(|id| others.binary_search(id).is_ok()).into())
}
