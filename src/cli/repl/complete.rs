//! What Tab offers. No query is run for it, and no control character of a loaded name is in an offer.

use std::path::is_separator;

use rustyline::completion::Pair;

use super::builtins::{self, AGGREGATES, Builtin, CONDITIONS, DIRECTIVES, FUNCTIONS, TESTS};
use super::commands::{self, Takes};
use super::cursor::{Cursor, Piece, pieces};
use super::{FORCE, help, typed_path};
use crate::datalog::{Engine, TokenKind, Type, Value};
use crate::diagnostic::drives_terminal;

/// Where no column says what fits, these are the names that a user is likely to mean.
const NAMES: [(&str, usize); 3] = [("service", 0), ("tosca_type", 0), ("node", 1)];

/// The end of the text that is replaced, and what may stand there.
type Offers<'a> = (&'a str, Vec<Pair>);

fn offer(display: impl Into<String>, replacement: impl Into<String>) -> Pair {
    Pair { display: display.into(), replacement: replacement.into() }
}

fn words<'a>(typed: &str, words: impl IntoIterator<Item = &'a str>) -> Vec<Pair> {
    words.into_iter().filter(|word| word.starts_with(typed)).map(|word| offer(word, word)).collect()
}

/// Where the offers start in `line`, and the offers in order.
pub(super) fn complete(engine: &mut Engine, line: &str, position: usize) -> (usize, Vec<Pair>) {
    let (front, back) = line.split_at(position);
    let (typed, mut offers) = match pieces(front).pop() {
        // This keeps the indentation of a paste that the terminal does not mark as one.
        _ if front.rsplit_once('\n').is_some_and(|(_, last)| last.trim().is_empty()) => ("", vec![offer("", "    ")]),
        Some(Piece::Name(name)) => (name.trim_start(), command_names(name.trim_start())),
        Some(Piece::Argument(Some(command), text)) => argument(engine, command.takes, text.trim_start()),
        Some(Piece::Statements(text)) if let Some(cursor) = Cursor::after(text) => {
            let switches =
                if front.trim_end_matches(cursor.typed).trim() == ":time" { &["on", "off"][..] } else { &[] };
            let (typed, offers) = statement(engine, &cursor);
            (typed, [offers, words(typed, switches.iter().copied())].concat())
        }
        _ => ("", Vec::new()),
    };
    for Pair { replacement, .. } in &mut offers {
        let closes = |mark: char| replacement.len() > 1 && replacement.ends_with(mark) && back.starts_with(mark);
        if closes('(') || (closes('"') && typed.starts_with('"')) {
            replacement.pop();
        }
    }
    offers.sort_unstable_by(|one, other| one.display.cmp(&other.display));
    offers.dedup_by(|one, other| one.display == other.display);
    (position - typed.len(), offers)
}

fn command_names(typed: &str) -> Vec<Pair> {
    let fitting = commands::COMMANDS.iter().filter(|command| command.name.starts_with(typed));
    let space = |argument: &str| if argument.is_empty() { "" } else { " " };
    fitting.map(|command| offer(command.name, [command.name, space(command.argument)].concat())).collect()
}

fn argument<'a>(engine: &Engine, takes: Takes, typed: &'a str) -> Offers<'a> {
    let predicates = engine.predicates().map(|predicate| predicate.name());
    let offers = match takes {
        Takes::Path if typed.len() > 1 && FORCE.starts_with(typed) => vec![offer(FORCE, format!("{FORCE} "))],
        Takes::Path => {
            let path = typed.strip_prefix(FORCE).map_or(typed, str::trim_start);
            let quote = if path.starts_with(['"', '\'']) { &path[..1] } else { "" };
            return paths(&path[quote.len()..], quote);
        }
        Takes::Predicate | Takes::Statement => words(typed, predicates),
        Takes::Topic => {
            let others = builtins::all().map(Builtin::name).chain(commands::names()).chain([help::FUNCTIONS]);
            [words(typed, predicates), words(typed, others)].concat()
        }
        Takes::Subject => {
            let subjects = words(typed, engine.predicates().map(|predicate| help::subject(engine, predicate)));
            if subjects.is_empty() { words(typed, predicates) } else { subjects }
        }
        Takes::Words(known) => words(typed, known.iter().copied()),
    };
    (typed, offers.into_iter().filter(|offer| !offer.display.contains(drives_terminal)).collect())
}

/// The entries of the folder that `typed` leads into. A file's name is followed by `closing`.
fn paths<'a>(typed: &'a str, closing: &str) -> Offers<'a> {
    let (folder, start) = typed.split_at(typed.rfind(is_separator).map_or(0, |at| at + 1));
    let entries = typed_path(if folder.is_empty() { "." } else { folder }).read_dir().into_iter().flatten().flatten();
    let offers = entries.filter_map(|entry| {
        let name = entry.file_name().into_string().ok().filter(|name| name.starts_with(start))?;
        if name.contains(drives_terminal) || (name.starts_with('.') && start.is_empty()) {
            return None;
        }
        Some(if entry.path().is_dir() {
            offer(format!("{name}/"), format!("{name}/"))
        } else {
            offer(&name, name.clone() + closing)
        })
    });
    (start, offers.collect())
}

fn calls<'a>(typed: &'a str, groups: &'a [&[Builtin]]) -> impl Iterator<Item = Pair> {
    let fitting = groups.iter().copied().flatten().filter(move |builtin| builtin.name().starts_with(typed));
    fitting.map(|builtin| {
        let rest = &builtin.form[builtin.name().len()..];
        let opening = ["(", " { "].into_iter().find(|opening| rest.starts_with(opening)).unwrap_or(" ");
        offer(builtin.name(), [builtin.name(), opening].concat())
    })
}

fn statement<'a>(engine: &mut Engine, cursor: &Cursor<'a>) -> Offers<'a> {
    let (typed, bracket) = (cursor.typed, cursor.brackets.last());
    let call = bracket.and_then(|bracket| Some((bracket.name?, &bracket.arguments[..])));
    let is_value = typed.starts_with('"')
        || call.is_some()
        || matches!(cursor.earlier(1), "=" | "<" | ">" | "+" | "-" | "*" | "/" | "mod" | "in");
    let earlier_variables = cursor.before.iter().filter(|token| token.kind == TokenKind::Variable);
    let variables = words(typed, earlier_variables.map(|token| token.text).filter(|_| !typed.is_empty()));
    let offers = match (cursor.earlier(2), cursor.earlier(1)) {
        (_, ".include") | (".input", _) if let Some(path) = typed.strip_prefix('"') => {
            let (start, mut offers) = paths(path, "\"");
            offers.retain(|offer| !offer.display.contains(['"', '\\']));
            return (start, offers);
        }
        (_, ".input" | ".output") => words(typed, engine.predicates().map(|predicate| predicate.name())),
        (_, ":") if bracket.is_some_and(|open| open.is_declaration) => words(typed, Type::ALL.map(Type::name)),
        (_, last) if last == ".decl" || bracket.is_some_and(|open| open.is_declaration) => Vec::new(),
        // A name or a value has just ended.
        (_, last) if typed.is_empty() && last.ends_with([')', '}', '"']) => Vec::new(),
        _ if typed.starts_with('.') && call.is_none() => calls(typed, &[DIRECTIVES]).collect(),
        _ if !variables.is_empty() => variables,
        _ if is_value => values(engine, typed, call),
        _ => {
            let fitting = engine.predicates().filter(|predicate| predicate.name().starts_with(typed));
            let opening = |arity: usize| if arity == 0 { "()" } else { "(" };
            let atoms = fitting.map(|found| offer(found.name(), [found.name(), opening(found.arity())].concat()));
            atoms
                .chain(calls(typed, &[TESTS, CONDITIONS]))
                .chain(calls(typed, &[FUNCTIONS]).filter(|_| !typed.is_empty()))
                .collect()
        }
    };
    (typed, offers)
}

/// The values that fit the column and the arguments before it, or else the column alone, or else any name.
fn values(engine: &mut Engine, typed: &str, call: Option<(&str, &[&str])>) -> Vec<Pair> {
    let functions: Vec<_> = calls(typed, &[FUNCTIONS, TESTS, AGGREGATES]).collect();
    if let Some((name, before)) = call {
        for given in [before, &[]] {
            let offers = constants(typed, &engine.likely_values(name, before.len(), given), functions.is_empty());
            if !offers.is_empty() {
                return offers;
            }
        }
    }
    let names: Vec<_> = NAMES.iter().flat_map(|&(name, column)| engine.likely_values(name, column, &[])).collect();
    [constants(typed, &names, functions.is_empty()), functions].concat()
}

/// The `values` that start with what is typed, as a rule spells them. If none does and `loosely`, those that contain it.
fn constants(typed: &str, values: &[Value], loosely: bool) -> Vec<Pair> {
    let part = typed.strip_prefix('"').unwrap_or(typed);
    let spelt: Vec<(&Value, String)> = values
        .iter()
        .filter_map(|value| match value {
            Value::Text(text) => Some((value, Value::quoted(text))),
            _ => (part == typed && !matches!(value, Value::Set(_))).then(|| (value, value.to_string())),
        })
        .collect();
    let those = |fits: &dyn Fn(&str) -> bool| {
        let found: Vec<_> = spelt.iter().filter(|(_, text)| fits(text.strip_prefix('"').unwrap_or(text))).collect();
        let literals: Vec<String> = found.iter().map(|(value, _)| value.literal().to_string()).collect();
        // If one needs quotes all get them, so that what they have in common can be filled in.
        let quotes = part != typed || (!typed.is_empty() && literals.iter().any(|literal| literal.starts_with('"')));
        let pair = |((_, quoted), literal): (&(_, String), String)| {
            offer(&literal, if quotes { quoted.clone() } else { literal.clone() })
        };
        found.into_iter().zip(literals).map(pair).collect::<Vec<Pair>>()
    };
    let mut offers = those(&|text| text.starts_with(part));
    if offers.is_empty() && loosely {
        let part = part.to_lowercase();
        offers = those(&|text| text.to_lowercase().contains(&part));
        // Their common start would replace what was typed, and lose it.
        if offers.iter().any(|offer| offer.display != offers[0].display) {
            offers.iter_mut().for_each(|offer| typed.clone_into(&mut offer.replacement));
        }
    }
    offers
}

#[cfg(test)]
mod tests {
    use super::{complete, drives_terminal};
    use crate::catalog::Catalog;

    const RULES: &str = r#"host(web, "eu-1"). host(web, "eu-2"). host(db, "us \"east\""). host(odd, "a\u{1b}[2Jb").
        port(web, 8080). ready(). place(H, P) :- host(H, P). near(A, B) :- place(A, B). near(A, C) :- near(A, B), place(B, C)."#;

    /// Each line that Tab could make of `line`, where `|` is the cursor unless that is at the end.
    fn completed(catalog: &mut Catalog, line: &str) -> Vec<String> {
        let (front, back) = line.split_once('|').unwrap_or((line, ""));
        let (start, offers) = complete(catalog.engine(), &[front, back].concat(), front.len());
        assert!(offers.iter().all(|offer| !offer.display.contains(drives_terminal)));
        offers.iter().map(|offer| [&front[..start], &offer.replacement, back].concat()).collect()
    }

    fn catalog() -> Catalog {
        Catalog::builder().path("examples/catalog").text("own.dl", RULES).load().unwrap()
    }

    #[test]
    fn each_place_gets_what_fits_it() {
        let mut catalog = catalog();
        for (line, expected) in [
            (":rel", &[":reload"][..]),
            (":ru", &[":rules "]),
            (":format j", &[":format json"]),
            (":time of", &[":time off"]),
            (":help regex_", &[":help regex_replace"]),
            (":help :sa", &[":help :save"]),
            (":rules best", &[":rules best_match"]),
            (":load examples/cata", &[":load examples/catalog/"]),
            (":save --force 'examples/lenient", &[":save --force 'examples/lenient.dl'"]),
            (".include \"examples/lenient", &[".include \"examples/lenient.dl\""]),
            (".inc", &[".include "]),
            (".output best", &[".output best_match"]),
            (".decl p(a: fl", &[".decl p(a: float"]),
            (":why best", &[":why best_match("]),
            (":load x\np(X) :-\n  not rea", &[":load x\np(X) :-\n  not ready()"]),
            ("best|(S)", &["best_match(S)"]),
            ("X = upp", &["X = upper("]),
            ("N = coun", &["N = count { "]),
            ("host(Server, _), port(Se", &["host(Server, _), port(Server"]),
            ("matches(red", &["matches(redis"]),
            ("matches(S, N, fl", &["matches(S, N, flexible"]),
            ("matches(S, shop.nodes.Cac", &["matches(S, \"shop.nodes.Cache\""]),
            ("matches(S, \"shop.nodes.Cac|\", L)", &["matches(S, \"shop.nodes.Cache\", L)"]),
            ("S = \"redi", &["S = \"redis\""]),
            ("place(web, ", &["place(web, \"eu-1\"", "place(web, \"eu-2\""]),
            ("near(w", &["near(web"]),
            ("place(web, us", &[r#"place(web, "us \"east\"""#]),
            (r#"host(db, "us \"#, &[r#"host(db, "us \"east\"""#]),
            ("host(_, EAST", &[r#"host(_, "us \"east\"""#]),
            ("host(odd, ", &[r#"host(odd, "a\u{1b}[2Jb""#]),
            ("port(web, 8", &["port(web, 8080"]),
            ("// best", &[]),
        ] {
            assert_eq!(completed(&mut catalog, line), expected, "{line}");
        }
    }

    #[test]
    fn the_cursor_may_stand_anywhere() {
        let mut catalog = Catalog::builder().text("own.dl", RULES).load().unwrap();
        let line = " :why é(\"ü\\\", {a, ) } /* ü\n:load 'é\n:- .input é \"é\n: host(é., 1e, , , x)) . ?";
        for (position, _) in line.char_indices() {
            let (start, _) = complete(catalog.engine(), line, position);
            assert!(start <= position && line.is_char_boundary(start));
        }
    }
}
