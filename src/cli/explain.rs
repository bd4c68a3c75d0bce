//! `toscalog explain`: why a fact holds, or why it does not.

use std::num::ParseIntError;
use std::path::PathBuf;

use super::Outcome;
use super::args::{Options, TextOrJson};
use super::console::{diagnose, note, print, report_loading};
use crate::catalog::Catalog;
use crate::datalog::Explanation;
use crate::report::explanation::{MISSING_DEPTH, write_json, write_text};

/// Show why a fact holds, or why it does not
#[derive(clap::Args)]
#[command(after_help = "Example: toscalog explain 'matches(redis, \"shop.nodes.Cache\", plugin)' examples/catalog")]
pub(super) struct Arguments {
    /// A fact, or any query: its first answer is explained
    #[arg(value_name = "FACT")]
    pub fact: String,
    /// TOSCA files, folders of them, and .dl files
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Follow this many rules from the fact, or `all` [default: as many as fit on a screen or two]
    #[arg(long, value_name = "N", value_parser = depth)]
    depth: Option<usize>,
    #[command(flatten)]
    report: TextOrJson,
}

fn depth(text: &str) -> Result<usize, ParseIntError> {
    if text == "all" { Ok(usize::MAX) } else { text.parse() }
}

pub(super) fn run(Arguments { fact, paths, depth, report }: &Arguments, options: &Options) -> Outcome {
    let mut catalog = options.catalog(paths).load()?;
    let status = report_loading(&catalog);
    explain(&mut catalog, fact, *depth, report.is_json())?;
    Ok(status)
}

pub(super) fn explain(catalog: &mut Catalog, fact: &str, depth: Option<usize>, json: bool) -> Outcome<()> {
    // A fact is as likely to be pasted from a rule file as typed like a query.
    let query = catalog.engine().prepare(fact.trim_end().trim_end_matches('.'))?;
    // Such a variable would have some other fact proved, where the one that was meant is false.
    for name in query.variables() {
        if catalog.has_name(name)? {
            note(&format!("`{name}` is a variable here; write \"{name}\" for the service or type of that name"));
        }
    }
    let engine = catalog.engine();
    let explanation = engine.explain(&query, depth.unwrap_or(MISSING_DEPTH))?;
    if matches!(explanation, Explanation::Fails(_)) {
        diagnose(&engine.doubts(&query));
    }
    print(|out| match json {
        true => write_json(&explanation, engine.sources(), out),
        false => write_text(&explanation, engine.sources(), depth, out),
    })
}
