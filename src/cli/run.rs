//! `toscalog run`: carries out the queries and outputs of rule files.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::args::Options;
use super::console::{Failure, note, print, report_loading};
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
    perform(catalog.engine(), &actions, options)?;
    Ok(status)
}

fn file_name(output: &Query) -> String {
    format!("{}.csv", output.text())
}

pub(super) fn perform(engine: &mut Engine, actions: &[Action], options: &Options) -> Outcome<()> {
    profiled(engine, options.profile && !actions.is_empty(), |engine| perform_each(engine, actions, options))
}

fn perform_each(engine: &mut Engine, actions: &[Action], options: &Options) -> Outcome<()> {
    let folder = options.output_dir.as_deref();
    for action in actions {
        if let (Action::Output(output), Some(folder)) = (action, folder) {
            files::refuse_input(engine.sources(), &folder.join(file_name(output)), "give `-D` another folder")?;
        }
    }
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
            _ => match show(engine, action, options, several) {
                Err(Failure::ClosedPipe) => printed = Err(Failure::ClosedPipe),
                shown => shown?,
            },
        }
    }
    printed
}

fn show(engine: &mut Engine, action: &Action, options: &Options, has_title: bool) -> Outcome<()> {
    let (query, format) = match action {
        Action::Query(query) => (query, options.format.unwrap_or_default()),
        Action::Output(query) => (query, options.format.unwrap_or(Format::Tsv)),
    };
    let answers = answer(engine, query)?;
    // Only a table has room for a title. A program's input stays clean, and a person still sees which is which.
    if has_title && format == Format::Table {
        return print(|out| {
            writeln!(out, "{}", printable_lines(query.text()))?;
            write_answers(&answers, format, out)?;
            writeln!(out)
        });
    }
    if has_title {
        note(query.text());
    }
    print(|out| write_answers(&answers, format, out))
}
