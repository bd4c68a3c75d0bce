//! `toscalog query`: answers one query.

use std::path::PathBuf;

use super::Outcome;
use super::args::Options;
use super::console::{print, report_loading};
use crate::report::write_answers;

pub(super) fn run(body: &str, paths: &[PathBuf], options: &Options) -> Outcome {
    let mut catalog = options.catalog(paths).load()?;
    let status = report_loading(&catalog);
    let answers = catalog.query(body)?;
    print(|out| write_answers(&answers, options.format.unwrap_or_default(), out))?;
    // The process is about to end, and freeing a large catalog piece by piece would only delay that.
    std::mem::forget(catalog);
    Ok(status)
}
