//! `toscalog resolve`: fills the abstract nodes and the open requirements of a template.

use std::io::Write;
use std::path::PathBuf;

use super::args::{Options, TextOrJson};
use super::console::{Status, diagnose, print, refuse, report_loading, was_read};
use super::inputs::{InputValues, pair};
use super::{Outcome, files};
use crate::emit::adapter::AdapterOptions;
use crate::emit::resolution::{HEADER, Job, Resolution, resolve};
use crate::source::Sources;

mod report;

/// Replace abstract nodes by their substitutes and bind open requirements, to make one flat template
#[derive(clap::Args)]
#[command(
    after_help = "Example: toscalog resolve examples/network/offices.yaml --catalog examples/network -o flat.yaml"
)]
pub(super) struct Arguments {
    /// The service template, or a CSAR
    template: PathBuf,
    /// Files and folders of substitutes, besides those that the template imports, and .dl files
    #[arg(long, value_name = "PATH", num_args = 1..)]
    catalog: Vec<PathBuf>,
    /// The flat template to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Pick a candidate: NODE=SERVICE for an abstract node, NODE.REQUIREMENT=NODE for a requirement
    #[arg(long, value_name = "WHAT=NAME", value_parser = pair)]
    choose: Vec<(String, String)>,
    #[command(flatten)]
    inputs: InputValues,
    /// Where no declared substitute fits, adapt a service that matches the node's type at this level
    #[arg(long, value_parser = ["exact", "plugin", "flexible", "whitebox"])]
    level: Option<String>,
    /// For an adapter: bind a feature of the node type to this one of the service
    #[arg(long, value_name = "FEATURE=TARGET", value_parser = pair, requires = "level")]
    map: Vec<(String, String)>,
    /// For an adapter: give a value to an input of the service that the node type cannot supply
    #[arg(long, value_name = "INPUT=VALUE", value_parser = pair, requires = "level")]
    set: Vec<(String, String)>,
    /// Leave a requirement that no node fits to the orchestrator
    #[arg(long)]
    leave_open: bool,
    /// Do without a substitute's workflow that cannot be carried over
    #[arg(long, value_name = "WORKFLOW")]
    leave_out: Vec<String>,
    #[command(flatten)]
    report: TextOrJson,
}

pub(super) fn run(arguments: &Arguments, options: &Options) -> Outcome {
    let Arguments { template, catalog, output, choose, inputs, level, map, set, leave_open, leave_out, report: format } =
        arguments;
    let job = Job {
        loader: options.catalog(&[]),
        template: template.clone(),
        catalog: catalog.clone(),
        output: output.clone(),
        choices: choose.clone(),
        inputs: inputs.read()?,
        leave_open: *leave_open,
        leave_out: leave_out.clone(),
        level: level.clone(),
        adapter: AdapterOptions { map: map.clone(), set: set.clone() },
    };
    let mut resolution = resolve(&job)?;
    let is_template_broken = resolution.used.is_empty();
    let loading = if is_template_broken { Status::Finding } else { report_loading(&resolution.catalog) };
    resolution.findings.iter().for_each(diagnose);
    let mut read = read_files(&mut resolution);
    let status = match &resolution.text {
        Some(text) => {
            files::write_output(output, (&mut read, &inputs.inputs), |out| out.write_all(text.as_bytes()))?;
            loading
        }
        None => refuse(Some(output)),
    };
    let written = resolution.text.is_some().then_some(output.as_path());
    let printed = print(|out| match format.is_json() {
        true => writeln!(out, "{:#}", report::json(&resolution, written)),
        false => report::text(&resolution.report, written, out),
    });
    was_read(printed).map(|_| status)
}

/// All that was read but an earlier result, which may lie in a folder of the catalog without being used.
fn read_files(resolution: &mut Resolution) -> Sources {
    let (all, mut read) = (resolution.catalog.engine().sources(), Sources::default());
    for id in all.ids().filter(|id| resolution.used.contains(id) || !all.get(*id).text().starts_with(HEADER)) {
        read.add(std::sync::Arc::clone(all.get(id)));
    }
    read
}
