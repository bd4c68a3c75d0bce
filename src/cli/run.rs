//! `toscalog run`: carries out the queries and outputs of rule files.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::args::Options;
use super::console::{note, print, report_loading};
use super::profile::profiled;
use super::query::answer;
use super::{Outcome, files};
use crate::catalog::read;
use crate::datalog::{Action, Engine, Query};
use crate::report::{Format, write_answers};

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
            // Where `new/..` leads is known only once `new` exists. If it cannot be made, writing will say so.
            _ = std::fs::create_dir_all(folder);
            files::refuse_input(engine.sources(), &folder.join(file_name(output)), "give `-D` another folder")?;
        }
    }
    let several = actions.iter().filter(|action| folder.is_none() || matches!(action, Action::Query(_))).count() > 1;
    for action in actions {
        let (Action::Query(query) | Action::Output(query)) = action;
        let answers = answer(engine, query)?;
        let format = match (action, folder) {
            (Action::Query(_), _) => options.format.unwrap_or_default(),
            (Action::Output(_), None) => options.format.unwrap_or(Format::Tsv),
            (Action::Output(_), Some(folder)) => {
                files::write(folder, &file_name(query), |out| write_answers(&answers, Format::Tsv, out))?;
                continue;
            }
        };
        // Only a table has room for a title. A program's input stays clean, and a person still sees which is which.
        if several && format == Format::Table {
            print(|out| {
                writeln!(out, "{}", query.text())?;
                write_answers(&answers, format, out)?;
                writeln!(out)
            })?;
        } else {
            if several {
                note(query.text());
            }
            print(|out| write_answers(&answers, format, out))?;
        }
    }
    Ok(())
}
