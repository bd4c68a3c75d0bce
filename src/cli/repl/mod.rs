//! The REPL: gathers lines into statements and commands, from a terminal or from a pipe.

mod help;
mod state;
mod terminal;

use std::io::{self, BufRead, IsTerminal};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use self::state::State;
use super::Outcome;
use super::args::Options;
use super::console::{Failure, Status, diagnose, note};
use super::profile::inspect;
use crate::datalog::Engine;
use crate::diagnostic::{Diagnostic, Diagnostics, Severity};
use crate::source::SourceFile;

const COMMANDS: [&str; 9] =
    [":help", ":load", ":plan", ":predicates", ":profile", ":quit", ":reload", ":retract", ":why"];
const INPUT: &str = "<stdin>";

pub(super) fn run(paths: &[PathBuf], options: &Options) -> Outcome {
    let interactive = io::stdin().is_terminal();
    let mut repl = Repl {
        state: State::open(paths, options)?,
        interactive,
        entry: String::new(),
        lines: 0,
        waiting: Vec::new(),
        failed: false,
        quit: false,
    };
    repl.attempt(|repl| repl.state.perform_script())?;
    if interactive { terminal::run(&mut repl).map(|()| Status::Done) } else { repl.read_pipe() }
}

struct Repl<'a> {
    state: State<'a>,
    interactive: bool,
    /// The lines of a statement that is not finished yet.
    entry: String,
    lines: usize,
    /// Piped rules that use a predicate which is not defined yet, with their lines. Order never matters, so they get
    /// until the next query or command. At a terminal the error is given at once, since it is likely a typing slip.
    waiting: Vec<(Arc<SourceFile>, RangeInclusive<usize>)>,
    failed: bool,
    quit: bool,
}

/// The first word of a command, and the rest.
fn split_command(entry: &str) -> Option<(&str, &str)> {
    let entry = entry.trim();
    entry.starts_with(':').then(|| entry.split_once(char::is_whitespace).unwrap_or((entry, "")))
}

impl Repl<'_> {
    fn read_pipe(&mut self) -> Outcome {
        for line in io::stdin().lock().lines() {
            let line = line.map_err(|cause| Diagnostic::unreadable(Path::new(INPUT), &cause))?;
            self.feed(line.trim_start_matches('\u{feff}'))?;
            if self.quit {
                break;
            }
        }
        self.submit()?;
        self.settle()?;
        Ok(if self.failed { Status::Failed } else { self.state.status() })
    }

    /// Takes one line, and acts once it finishes an entry.
    fn feed(&mut self, line: &str) -> Outcome<()> {
        let in_comment = self.entry.rfind("/*") > self.entry.rfind("*/");
        if !in_comment && split_command(line).is_some_and(|(name, _)| COMMANDS.contains(&name)) {
            self.submit()?;
        }
        self.lines += 1;
        self.entry.push_str(line);
        self.entry.push('\n');
        let documents_next = line.trim_start().starts_with("///");
        let unfinished = match split_command(&self.entry) {
            // A whole fact, which is what `:-` could follow, may do without its full stop.
            Some((":retract" | ":why" | ":plan" | ":profile", text)) => {
                Engine::is_unfinished(text) && !Engine::is_unfinished(&format!("{text}\n:-"))
            }
            Some(_) => false,
            None => documents_next || Engine::is_unfinished(&self.entry),
        };
        if unfinished { Ok(()) } else { self.submit() }
    }

    fn submit(&mut self) -> Outcome<()> {
        let entry = std::mem::take(&mut self.entry);
        if entry.trim().is_empty() {
            return Ok(());
        }
        if let Some((name, argument)) = split_command(&entry) {
            self.settle()?;
            return self.attempt(|repl| repl.command(name, argument.trim()));
        }
        let lines = self.lines + 1 - entry.lines().count()..=self.lines;
        let Some(action) = Engine::first_action(&entry) else { return self.add(entry, lines, !self.interactive) };
        if self.waiting.is_empty() {
            return self.add(entry, lines, false);
        }
        // What stands before the query may be what the waiting rules need. Blanks keep the query in its place.
        let (front, back) = entry.split_at(action);
        self.add(front.to_owned(), lines.clone(), true)?;
        self.settle()?;
        self.add(front.replace(|character| character != '\n', " ") + back, lines, false)
    }

    fn add(&mut self, entry: String, lines: RangeInclusive<usize>, may_wait: bool) -> Outcome<()> {
        let file = Arc::new(SourceFile::new(INPUT, entry).starting_at_line(*lines.start()));
        self.attempt(|repl| match repl.state.add(vec![Arc::clone(&file)]) {
            Err(Failure::Diagnostics(errors)) if may_wait && only_unknown_predicates(&errors) => {
                repl.waiting.push((file, lines));
                Ok(())
            }
            outcome => outcome,
        })
    }

    /// Adds the waiting rules together, less those that still have errors.
    fn settle(&mut self) -> Outcome<()> {
        while !self.waiting.is_empty() {
            let mut waiting = std::mem::take(&mut self.waiting);
            match self.state.add(waiting.iter().map(|(file, _)| Arc::clone(file)).collect()) {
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
        let usage = |help: &str| Diagnostic::error("usage", format!("`{name}` needs an argument")).help(help).into();
        match (name, argument) {
            (":help" | ":h" | ":?", "") => help::overview(),
            (":help" | ":h" | ":?", predicate) => help::predicate(self.state.engine(), predicate),
            (":predicates", _) => help::predicates(self.state.engine()),
            (":load", "") => Err(usage("name a file or a folder: `:load examples/catalog`")),
            (":load", path) => self.state.load(Path::new(path.trim_matches(['"', '\'']))),
            (":reload", _) => self.state.reload(),
            (":retract", "") => Err(usage("give a fact or a rule: `:retract synonym(cpus, _).`")),
            (":retract", statement) => self.state.retract(statement),
            (":why", "") => Err(usage("give a fact: `:why matches(redis, \"shop.nodes.Cache\", plugin)`")),
            (":why", fact) => self.state.explain(fact),
            (":plan" | ":profile", "") => Err(usage("give a query: `:profile matches(S, N, Level)?`")),
            (":plan" | ":profile", query) => inspect(self.state.engine(), query, name == ":plan"),
            (":quit" | ":q" | ":exit", _) => {
                self.quit = true;
                Ok(())
            }
            _ => {
                let error = Diagnostic::error("usage", format!("unknown command `{name}`"));
                Err(error.help("`:help` lists the commands").suggest(name, COMMANDS).into())
            }
        }
    }
}

fn only_unknown_predicates(diagnostics: &Diagnostics) -> bool {
    diagnostics.iter().all(|found| found.severity() == Severity::Warning || found.code() == "unknown-predicate")
}
