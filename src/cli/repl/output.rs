//! Where the answers of the REPL go and how they look: `:format`, `:output`, `:limit`, `:time` and `:all`.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::ValueEnum;
use console::Term;

use super::commands::FORMATS;
use super::written::Written;
use crate::cli::Outcome;
use crate::cli::console::note;
use crate::cli::query::answer;
use crate::cli::run::present;
use crate::datalog::{Answers, Engine, Query};
use crate::diagnostic::{Diagnostic, printable};
use crate::report::{Format, Room, counted, write_answers, write_fitted};
use crate::source::Sources;

/// The lines of a screen that a table leaves for the query, its own heading and ending, and the next prompt.
const SPARE_LINES: usize = 7;
/// A smaller screen is treated as one of these rows and columns.
const SMALLEST: (usize, usize) = (SPARE_LINES + 3, 20);

/// The rows and columns of the screen, if a person is typing and reading there.
pub(super) fn screen() -> Option<(usize, usize)> {
    let (rows, columns) = (io::stdin().is_terminal() && io::stdout().is_terminal()).then(|| Term::stdout().size())?;
    Some((SMALLEST.0.max(rows.into()), SMALLEST.1.max(columns.into())))
}

#[derive(Clone, Copy, PartialEq)]
enum Limit {
    Screen,
    Rows(usize),
    Off,
}

struct Target {
    path: PathBuf,
    force: bool,
    /// The first answers replace the file, and later ones are added.
    is_begun: bool,
}

pub(super) struct Output {
    /// The format that the user chose.
    pub format: Option<Format>,
    pub is_timed: bool,
    limit: Limit,
    target: Option<Target>,
    written: Written,
    last: Option<Answers>,
}

fn format_named(name: &str) -> Option<Format> {
    Format::from_str(name, true).ok().filter(|&format| FORMATS.contains(&name_of(format).as_str()))
}

fn name_of(format: Format) -> String {
    format.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}

impl Output {
    pub fn new(format: Option<Format>) -> Self {
        Self {
            format,
            is_timed: false,
            limit: Limit::Screen,
            target: None,
            written: Written::by(":output"),
            last: None,
        }
    }

    fn format_in_use(&self) -> Format {
        let by_name = || format_named(self.target.as_ref()?.path.extension()?.to_str()?);
        self.format.or_else(by_name).unwrap_or_default()
    }

    pub fn set_format(&mut self, name: &str) -> Outcome<()> {
        if name.is_empty() {
            note(&format!("the format is {}", name_of(self.format_in_use())));
            return Ok(());
        }
        let unknown = || Diagnostic::error("usage", format!("unknown format `{}`", printable(name)));
        self.format =
            Some(format_named(name).ok_or_else(|| unknown().help(format!("the formats are {}", FORMATS.join(", "))))?);
        Ok(())
    }

    pub fn set_limit(&mut self, word: &str) -> Outcome<()> {
        match (word, word.parse()) {
            ("", _) => note(&match self.limit {
                Limit::Screen => "tables are cut to the screen".to_owned(),
                Limit::Rows(rows) => format!("tables are cut to {}", counted(rows, "row")),
                Limit::Off => "tables are not cut".to_owned(),
            }),
            ("screen", _) => self.limit = Limit::Screen,
            ("off", _) => self.limit = Limit::Off,
            (_, Ok(rows)) => self.limit = Limit::Rows(rows),
            _ => {
                let error = Diagnostic::error("usage", format!("`{}` is no limit", printable(word)));
                return Err(error.help("give a number of rows, `screen` or `off`").into());
            }
        }
        Ok(())
    }

    /// Sends later answers to `path`, which stays as it is until the first of them.
    pub fn open(&mut self, path: &Path, force: bool, sources: &Sources) -> Outcome<()> {
        // Answers that were written earlier are as much the user's as any other file.
        let written = Written::by(":output");
        written.check(path, force, sources)?;
        (self.written, self.target) = (written, Some(Target { path: path.to_owned(), force, is_begun: false }));
        if screen().is_some() {
            let format = name_of(self.format_in_use());
            note(&format!("answers go to `{}` as {format}, until `:output` alone", path.display()));
        }
        Ok(())
    }

    pub fn close(&mut self) {
        if let Some(Target { path, is_begun: false, .. }) = self.target.take() {
            note(&format!("no query was answered, so `{}` was not written", path.display()));
        }
    }

    /// Runs a query and shows its answers, under its text if it is one of `several`.
    pub fn ask(&mut self, engine: &mut Engine, query: &Query, several: bool) -> Outcome<()> {
        self.last = None;
        let start = Instant::now();
        let answers = answer(engine, query)?;
        let time = start.elapsed();
        let shown = self.show(&answers, several.then(|| query.text()), self.limit, engine.sources());
        self.last = Some(answers);
        if self.is_timed {
            note(&format!("time: {:.1} ms", time.as_secs_f64() * 1e3));
        }
        shown
    }

    pub fn show_last(&mut self, sources: &Sources) -> Outcome<()> {
        let answers =
            self.last.take().ok_or_else(|| Diagnostic::error("usage", "there are no answers to show again"))?;
        let shown = self.show(&answers, None, Limit::Off, sources);
        self.last = Some(answers);
        shown
    }

    fn show(&mut self, answers: &Answers, title: Option<&str>, limit: Limit, sources: &Sources) -> Outcome<()> {
        let format = self.format_in_use();
        let Some(Target { path, force, is_begun }) = &mut self.target else {
            return match screen().filter(|_| format == Format::Table && limit != Limit::Off) {
                Some((lines, width)) => {
                    let rows = if let Limit::Rows(rows) = limit { rows } else { lines - SPARE_LINES };
                    let room = Room { rows, width, remedy: ":all shows everything" };
                    present(title, format, |out| write_fitted(answers, &room, out))
                }
                None => present(title, format, |out| write_answers(answers, format, out)),
            };
        };
        self.written.check(path, *force && !*is_begun, sources)?;
        let fill = |mut out: &mut dyn Write| write_answers(answers, format, &mut out);
        if *is_begun { self.written.append(path, fill) } else { self.written.replace(path, fill) }?;
        *is_begun = true;
        if screen().is_some() {
            note(&format!("wrote {} to `{}`", counted(answers.len(), "row"), path.display()));
        }
        Ok(())
    }
}
