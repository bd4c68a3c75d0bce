//! `toscalog query`: answers one query.

use std::path::PathBuf;

use super::Outcome;
use super::args::Options;
use super::console::{diagnose, print, report_loading};
use super::profile::profiled;
use crate::datalog::{Answers, Engine, Query};
use crate::report::write_answers;

pub(super) fn run(body: &str, paths: &[PathBuf], options: &Options) -> Outcome {
    let mut catalog = options.catalog(paths).load()?;
    let status = report_loading(&catalog);
    let query = catalog.engine().prepare(body)?;
    let answers = profiled(catalog.engine(), options.profile, |engine| answer(engine, &query))?;
    print(|out| write_answers(&answers, options.format.unwrap_or_default(), out))?;
    // The process is about to end, and freeing a large catalog piece by piece would only delay that.
    std::mem::forget(catalog);
    Ok(status)
}

/// Runs a query, and points out a likely slip if it has no answers.
pub(super) fn answer(engine: &mut Engine, query: &Query) -> Outcome<Answers> {
    let answers = engine.run(query)?;
    if answers.is_empty() {
        diagnose(&engine.doubts(query));
    }
    Ok(answers)
}
