//! `toscalog run`: carries out the queries and outputs of rule files.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::args::Options;
use super::console::{Failure, Stdout, note, print, report_loading};
use super::profile::profiled;
use super::query::answer;
use super::{Outcome, files};
use crate::catalog::read;
use crate::datalog::{Action, Engine, Query};
use crate::diagnostic::printable_lines;
use crate::report::{Format, write_answers, write_output_file};

pub(super) fn run(file: &Path, paths: &[PathBuf], options: &Options) -> Outcome {
    let mut catalog = options.catalog(paths).load_with(vec![Arc::new(read(file)?)])?;
    let status = report_loading(&catalog);
    let actions = catalog.script().actions.clone();
    if actions.is_empty() {
        note(&format!("`{}` has no query and no `.output`, so there is nothing to show", file.display()));
    }
    perform(catalog.engine(), &actions, (options, options.format), |engine, query, several| {
        print_answers(engine, query, several, options.format.unwrap_or_default())
    })?;
    Ok(status)
}

fn file_name(output: &Query) -> String {
    format!("{}.csv", output.text())
}

/// Has `ask` answer each query, and tells it whether that is one of several. An `.output` is printed in `format`.
pub(super) fn perform(
    engine: &mut Engine,
    actions: &[Action],
    (options, format): (&Options, Option<Format>),
    ask: impl FnMut(&mut Engine, &Query, bool) -> Outcome<()>,
) -> Outcome<()> {
    let folder = options.output_dir.as_deref();
    profiled(engine, options.profile && !actions.is_empty(), |engine| {
        perform_each(engine, actions, (folder, format.unwrap_or(Format::Tsv)), ask)
    })
}

fn perform_each(
    engine: &mut Engine,
    actions: &[Action],
    (folder, format): (Option<&Path>, Format),
    mut ask: impl FnMut(&mut Engine, &Query, bool) -> Outcome<()>,
) -> Outcome<()> {
    for action in actions {
        if let (Action::Output(output), Some(folder)) = (action, folder) {
            files::refuse_input(engine.sources(), &folder.join(file_name(output)), "give `-D` another folder")?;
        }
    }
    let mut show = |engine: &mut Engine, action: &Action, several| match action {
        Action::Query(query) => ask(engine, query, several),
        Action::Output(query) => print_answers(engine, query, several, format),
    };
    let several = actions.iter().filter(|action| folder.is_none() || matches!(action, Action::Query(_))).count() > 1;
    // The files are wanted even if nobody reads what is printed.
    let mut printed = Ok(());
    for action in actions {
        match (action, folder) {
            (Action::Output(query), Some(folder)) => {
                let answers = answer(engine, query)?;
                match files::write(&folder.join(file_name(query)), |out| write_output_file(&answers, out)) {
                    Err(Failure::ClosedPipe) => {}
                    written => written?,
                }
            }
            _ if printed.is_err() => {}
            _ => match show(engine, action, several) {
                Err(Failure::ClosedPipe) => printed = Err(Failure::ClosedPipe),
                shown => shown?,
            },
        }
    }
    printed
}

fn print_answers(engine: &mut Engine, query: &Query, several: bool, format: Format) -> Outcome<()> {
    let answers = answer(engine, query)?;
    present(several.then(|| query.text()), format, |out| write_answers(&answers, format, out))
}

/// Prints one result in `format`, under its title if it has one.
pub(super) fn present(
    title: Option<&str>,
    format: Format,
    write: impl FnOnce(&mut Stdout) -> io::Result<()>,
) -> Outcome<()> {
    // Only a table has room for a title. A program's input stays clean, and a person still sees which is which.
    match title {
        Some(title) if format == Format::Table => print(|out| {
            writeln!(out, "{}", printable_lines(title))?;
            write(out)?;
            writeln!(out)
        }),
        _ => {
            title.into_iter().for_each(note);
            print(write)
        }
    }
}
