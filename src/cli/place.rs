//! `toscalog place`: picks a policy context for each subrequest, and a pool for each node.

use std::path::PathBuf;

use super::Outcome;
use super::args::{Options, TextOrJson};
use super::console::{diagnose, print_verdict};
use super::inputs::InputValues;
use crate::catalog::{CatalogBuilder, PlacementOptions, is_rule_file};
use crate::diagnostic::{Diagnostic, Severity};
use crate::emit::service::Service;
use crate::emit::sizing;
use crate::report::placement::{write_json, write_text};

/// Pick the policy contexts and cloud pools in which the groups of a topology run
#[derive(clap::Args)]
#[command(after_help = "Example:
  toscalog place --policy examples/placement/policy.json --request examples/placement/scenario-one.json \\
      --pools examples/placement/pools.yaml examples/placement/wordpress.yaml")]
pub(super) struct Arguments {
    /// A policy group, or one policy; repeat it for policies in files of their own
    #[arg(long, value_name = "FILE", required = true)]
    policy: Vec<PathBuf>,
    /// The subrequests, each with its conditions and its group
    #[arg(long, value_name = "FILE")]
    request: PathBuf,
    /// The cloud pools, each with its contexts, provider and free resources [default: room for anything]
    #[arg(long, value_name = "FILE")]
    pools: Vec<PathBuf>,
    /// The template whose groups the request names, and .dl files with vetoes
    #[arg(value_name = "TEMPLATE")]
    paths: Vec<PathBuf>,
    /// Repeat a random selection [default: a fresh seed, which is printed]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// The service to place, where several have the groups
    #[arg(long, value_name = "S")]
    service: Option<String>,
    #[command(flatten)]
    inputs: InputValues,
    #[command(flatten)]
    report: TextOrJson,
}

pub(super) fn run(arguments: &Arguments, options: &Options) -> Outcome {
    let Arguments { policy, request, pools, paths, seed, service, inputs, report } = arguments;
    let inputs = inputs.read()?;
    let builder = policy.iter().fold(options.catalog(paths), CatalogBuilder::policy).request(request);
    let mut catalog = pools.iter().fold(builder, CatalogBuilder::pools).load()?;
    diagnose(&catalog.script().warnings);
    diagnose(&catalog.findings().filtered(|found| found.severity() == Severity::Warning));
    if let Some(name) = catalog.placed_service(service.as_deref())? {
        sizing::settle(&mut Service::named(&mut catalog, name), &inputs)?;
    }
    let placement = catalog.place(&PlacementOptions { seed: *seed, service: service.clone() })?;
    if let (None, Some(path)) = (&placement.service, paths.iter().find(|path| !is_rule_file(path))) {
        let error = Diagnostic::error("no-topology", format!("`{}` holds no topology to place", path.display()));
        return Err(error.help("name the template whose groups the request asks for").into());
    }
    if placement.service.is_none() && !inputs.is_empty() {
        let error = Diagnostic::error("no-topology", "inputs are given, but no template");
        return Err(error.help("name the template whose groups the request asks for").into());
    }
    diagnose(&placement.warnings);
    print_verdict(placement.is_success(), |out| match report.is_json() {
        true => write_json(&placement, out),
        false => write_text(&placement, out),
    })
}
