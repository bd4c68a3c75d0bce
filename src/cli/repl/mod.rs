//! The REPL: acts on statements and commands, from a terminal or from a pipe.

mod builtins;
mod commands;
mod complete;
mod cursor;
mod editor;
mod entry;
mod help;
mod highlight;
mod output;
mod save;
mod state;
mod terminal;
mod written;

use std::env;
use std::io::{self, BufRead, IsTerminal};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use self::entry::{Entry, Gatherer};
use self::state::State;
use super::Outcome;
use super::args::Options;
use super::console::{Failure, Status, diagnose, is_interrupted, note};
use super::profile::inspect;
use crate::datalog::{Engine, tokens};
use crate::diagnostic::{Diagnostic, Diagnostics, Severity};
use crate::source::SourceFile;

const INPUT: &str = "<stdin>";
/// Lets `:output` and `:save` replace a file.
const FORCE: &str = "--force";

pub(super) fn run(paths: &[PathBuf], options: &Options) -> Outcome {
    let repl = Repl {
        state: State::open(paths, options)?,
        gatherer: Gatherer::default(),
        waiting: Vec::new(),
        added: None,
        failed: false,
        quit: false,
    };
    if io::stdin().is_terminal() { terminal::run(repl).map(|()| Status::Done) } else { repl.read_pipe() }
}

struct Repl<'a> {
    state: State<'a>,
    gatherer: Gatherer,
    /// Rules that use a predicate which is not defined yet, with their lines. Order never matters, so they get until
    /// the next query or command, or the end of what was entered at once.
    waiting: Vec<(Arc<SourceFile>, RangeInclusive<usize>)>,
    /// At a terminal, how many facts and rules have come of what was just entered.
    added: Option<usize>,
    failed: bool,
    quit: bool,
}

/// The path that a command's argument names. Quotes are optional, and `~/` is the home folder.
fn typed_path(argument: &str) -> PathBuf {
    let path = argument.trim_matches(['"', '\'']);
    path.strip_prefix("~/").and_then(|rest| Some(env::home_dir()?.join(rest))).unwrap_or_else(|| path.into())
}

/// A command's argument without the `--force` at either end, and whether there was one.
fn without_force(argument: &str) -> (&str, bool) {
    let before = argument.strip_prefix(FORCE).filter(|rest| rest.is_empty() || rest.starts_with(' '));
    let rest = before.or_else(|| argument.strip_suffix(FORCE).filter(|rest| rest.ends_with(' ')));
    (rest.unwrap_or(argument).trim(), rest.is_some())
}

impl Repl<'_> {
    fn read_pipe(mut self) -> Outcome {
        self.attempt(|repl| repl.state.perform_script())?;
        for line in io::stdin().lock().lines() {
            let line = line.map_err(|cause| Diagnostic::unreadable(Path::new(INPUT), &cause))?;
            self.feed(line.trim_start_matches('\u{feff}'))?;
            if self.quit {
                break;
            }
        }
        self.finish()?;
        self.state.output.close();
        Ok(if self.failed { Status::Failed } else { self.state.status() })
    }

    /// Acts on all that was typed or pasted before Enter. Ctrl-C drops the rest of it.
    fn enter(&mut self, text: &str) -> Outcome<()> {
        self.added = Some(0);
        for line in text.split('\n') {
            if !self.quit && !is_interrupted() {
                self.feed(line)?;
            }
        }
        self.finish()?;
        // A question that ends with a full stop, as it would in Prolog, is a fact here.
        match self.added {
            None | Some(0) => {}
            Some(1) => note("added 1 fact or rule"),
            Some(count) => note(&format!("added {count} facts or rules")),
        }
        Ok(())
    }

    fn feed(&mut self, line: &str) -> Outcome<()> {
        self.gatherer.feed(line).into_iter().try_for_each(|entry| self.submit(entry))
    }

    fn finish(&mut self) -> Outcome<()> {
        self.gatherer.finish().into_iter().try_for_each(|entry| self.submit(entry))?;
        self.settle()
    }

    fn submit(&mut self, Entry { text, lines }: Entry) -> Outcome<()> {
        if let Some((name, argument)) = commands::split(&text) {
            self.settle()?;
            return self.attempt(|repl| repl.command(name, argument.trim()));
        }
        let Some(action) = Engine::first_action(&text) else { return self.add(text, lines, true) };
        if self.waiting.is_empty() {
            return self.add(text, lines, false);
        }
        // What stands before the query may be what the waiting rules need. Blanks keep the query in its place.
        let (front, back) = text.split_at(action);
        self.add(front.to_owned(), lines.clone(), true)?;
        self.settle()?;
        self.add(front.replace(|character| character != '\n', " ") + back, lines, false)
    }

    fn add(&mut self, entry: String, lines: RangeInclusive<usize>, may_wait: bool) -> Outcome<()> {
        let file = Arc::new(SourceFile::new(INPUT, entry).starting_at_line(*lines.start()));
        self.attempt(|repl| match repl.accept(vec![Arc::clone(&file)]) {
            Err(Failure::Diagnostics(errors)) if may_wait && only_unknown_predicates(&errors) => {
                repl.waiting.push((file, lines));
                Ok(())
            }
            outcome => outcome,
        })
    }

    fn accept(&mut self, files: Vec<Arc<SourceFile>>) -> Outcome<()> {
        self.state.add(files.clone())?;
        if let Some(added) = &mut self.added {
            *added += files.iter().flat_map(|file| tokens(file.text())).filter(|token| token.text == ".").count();
        }
        Ok(())
    }

    /// Adds the waiting rules together, less those that still have errors.
    fn settle(&mut self) -> Outcome<()> {
        while !self.waiting.is_empty() {
            let mut waiting = std::mem::take(&mut self.waiting);
            match self.accept(waiting.iter().map(|(file, _)| Arc::clone(file)).collect()) {
                Err(Failure::Diagnostics(errors)) => {
                    self.failed = true;
                    diagnose(&errors);
                    let places = errors.iter().filter(|error| error.is_error());
                    let places: Vec<_> = places.filter_map(|error| errors.location(error)).collect();
                    let before = waiting.len();
                    waiting.retain(|(_, lines)| !places.iter().any(|at| at.file == INPUT && lines.contains(&at.line)));
                    if waiting.len() < before {
                        self.waiting = waiting;
                    } else if before > 1 {
                        note(&format!("none of the {before} rules that waited for a later definition was added"));
                    }
                }
                outcome => outcome?,
            }
        }
        Ok(())
    }

    /// Reports an error and goes on. Only a closed pipe ends the REPL.
    fn attempt(&mut self, step: impl FnOnce(&mut Self) -> Outcome<()>) -> Outcome<()> {
        match step(self) {
            Err(Failure::Diagnostics(errors)) => {
                self.failed = true;
                diagnose(&errors);
                Ok(())
            }
            outcome => outcome,
        }
    }

    fn command(&mut self, name: &str, argument: &str) -> Outcome<()> {
        let Some(command) = commands::find(name) else {
            let error = Diagnostic::error("usage", format!("unknown command `{name}`"));
            return Err(error.help("`:help` lists the commands").suggest(name, commands::names()).into());
        };
        let (state, (file, force)) = (&mut self.state, without_force(argument));
        match (command.name, argument) {
            _ if file.is_empty() && command.argument.starts_with(char::is_alphabetic) => {
                let error = Diagnostic::error("usage", format!("`{name}` needs an argument"));
                return Err(error.help(format!("for example, `{}`", command.example)).into());
            }
            (":help", "") => help::overview()?,
            (":help", topic) => help::topic(state.engine(), topic)?,
            (":predicates", filter) => help::predicates(state.engine(), filter)?,
            (":rules", predicate) => help::rules(state.engine(), predicate)?,
            (":why", fact) => state.explain(fact)?,
            (":load", path) => state.load(&typed_path(path))?,
            (":reload", _) => state.reload()?,
            (":findings", _) => state.show_findings(),
            (":retract", statement) => state.retract(statement)?,
            (":save", _) => state.save(&typed_path(file), force)?,
            (":format", format) => state.output.set_format(format)?,
            (":output", _) if matches!(file, "" | "-" | "stdout") => state.output.close(),
            (":output", _) => state.open_output(&typed_path(file), force)?,
            (":all", _) => state.show_all()?,
            (":limit", limit) => state.output.set_limit(limit)?,
            (":time", "on" | "off") => state.output.is_timed = argument == "on",
            (":time", "") => {
                state.output.is_timed ^= true;
                note(if state.output.is_timed { "timing is on" } else { "timing is off" });
            }
            (":time", query) => state.time(query)?,
            (":plan" | ":profile", query) => inspect(state.engine(), query, name == ":plan")?,
            (":quit", _) => self.quit = true,
            (name, _) => unreachable!("`{name}` is in the table of commands"),
        }
        Ok(())
    }
}

fn only_unknown_predicates(diagnostics: &Diagnostics) -> bool {
    diagnostics.iter().all(|found| found.severity() == Severity::Warning || found.code() == "unknown-predicate")
}
