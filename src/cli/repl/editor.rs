//! What the line editor asks while a user types: colours, hints, completions, and whether Enter ends the entry.

use std::borrow::Cow;
use std::cell::RefCell;

use rustyline::completion::{Completer, Pair};
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::hint::{Hint, Hinter};
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{Context, Helper};

use super::cursor::{Cursor, Piece, pieces};
use super::entry::Gatherer;
use super::highlight::{self, FAINT, NAME, painted};
use super::{Repl, builtins, commands, complete};
use crate::datalog::Engine;

pub(super) struct Assistant<'a, 'b>(pub &'a RefCell<Repl<'b>>);

/// The command for what other shells have taught people to type. None of these is a statement.
pub(super) fn habit(typed: &str) -> Option<&'static str> {
    match typed.trim() {
        "help" | ".help" | "\\?" | "\\h" | "?" => Some(":help"),
        "quit" | "exit" | ".quit" | ".exit" | "\\q" => Some(":quit"),
        _ => None,
    }
}

/// Words after the line. They are written as a comment, to tell them from the line where there is no colour.
pub(super) struct Aside(String);

impl Hint for Aside {
    fn display(&self) -> &str {
        &self.0
    }

    fn completion(&self) -> Option<&str> {
        None
    }
}

/// The columns of the call that `cursor` is in, with the one being typed in brackets.
fn signature(engine: &Engine, cursor: &Cursor<'_>) -> Option<String> {
    let open = cursor.brackets.iter().rfind(|open| open.name.is_some()).filter(|open| !open.is_declaration)?;
    let (name, at) = (open.name?, open.arguments.len());
    let mut columns: Vec<String> = match engine.predicates().find(|predicate| predicate.name() == name) {
        Some(predicate) => match predicate.columns() {
            Some(columns) => columns.iter().map(|column| column.name.clone()).collect(),
            None => vec!["_".to_owned(); predicate.arity()],
        },
        None => {
            let builtin = builtins::all().find(|builtin| builtin.name() == name)?;
            builtin.arguments()?.into_iter().map(str::to_owned).collect()
        }
    };
    if let Some(column) = columns.get_mut(at) {
        *column = format!("[{column}]");
    }
    Some(format!("{name}({})", columns.join(", ")))
}

fn hint(engine: &Engine, line: &str, position: usize) -> Option<String> {
    if let Some((name, rest)) = commands::split(line).filter(|(_, rest)| matches!(*rest, "" | " ")) {
        let command = commands::find(name)?;
        let argument = if command.argument.is_empty() { String::new() } else { format!("{}: ", command.argument) };
        return Some(format!("{} // {argument}{}", if rest.is_empty() { " " } else { "" }, command.summary));
    }
    let Piece::Statements(text) = pieces(&line[..position]).pop()? else { return None };
    let cursor = Cursor::after(text)?;
    // The editor has no prompt for further lines, so this shows that it waits for more.
    let is_waiting = position == line.len() && line.ends_with('\n') && !cursor.before.is_empty();
    let ending = is_waiting.then(|| "end a query with ? and a fact or a rule with .".to_owned());
    signature(engine, &cursor).or(ending).map(|words| format!("  // {words}"))
}

impl Hinter for Assistant<'_, '_> {
    type Hint = Aside;

    fn hint(&self, line: &str, position: usize, _: &Context<'_>) -> Option<Aside> {
        hint(self.0.borrow_mut().state.engine(), line, position).map(Aside)
    }
}

impl Completer for Assistant<'_, '_> {
    type Candidate = Pair;

    fn complete(&self, line: &str, position: usize, _: &Context<'_>) -> rustyline::Result<(usize, Vec<Pair>)> {
        Ok(complete::complete(self.0.borrow_mut().state.engine(), line, position))
    }
}

impl Highlighter for Assistant<'_, '_> {
    fn highlight<'l>(&self, line: &'l str, _: usize) -> Cow<'l, str> {
        highlight::entries(line).into()
    }

    fn highlight_hint<'h>(&self, hint: &'h str) -> Cow<'h, str> {
        match hint.find('[').zip(hint.find(']')).filter(|_| hint.ends_with(')')) {
            Some((start, end)) => {
                let parts = [(FAINT, &hint[..start]), (NAME, &hint[start..=end]), (FAINT, &hint[end + 1..])];
                parts.map(|(style, text)| painted(style, text)).concat().into()
            }
            None => painted(FAINT, hint).into(),
        }
    }

    fn highlight_char(&self, _: &str, _: usize, kind: CmdKind) -> bool {
        kind != CmdKind::MoveCursor
    }
}

impl Validator for Assistant<'_, '_> {
    fn validate(&self, context: &mut ValidationContext<'_>) -> rustyline::Result<ValidationResult> {
        let goes_on = habit(context.input()).is_none() && Gatherer::is_unfinished(context.input());
        Ok(if goes_on { ValidationResult::Incomplete } else { ValidationResult::Valid(None) })
    }
}

impl Helper for Assistant<'_, '_> {}
