//! `toscalog plan`: the order in which a template's nodes are provisioned.

use std::io::{self, Write};
use std::path::PathBuf;

use super::args::{Options, formats};
use super::console::{Status, diagnose, print, refuse, report_loading};
use super::inputs::InputValues;
use super::subject::Subject;
use super::{Outcome, files, picture};
use crate::emit::plan::{Job, Place, Plan, Task};
use crate::report::{Format, write_columns};

/// Work out the order in which a template's nodes are provisioned, for people or for a BPMN engine
#[derive(clap::Args)]
#[command(after_help = "Example: toscalog plan examples/placement/wordpress.yaml --format bpmn -o wordpress.bpmn")]
pub(super) struct Arguments {
    #[command(flatten)]
    subject: Subject,
    /// How the plan is written [default: what the extension of FILE says, else text]
    #[arg(long, value_parser = formats(&[
        ("text", "A table, for people"),
        ("json", "The tasks with their properties, for programs"),
        ("dot", "A picture for Graphviz"),
        ("mermaid", "A picture for Mermaid"),
        ("bpmn", "An executable BPMN 2.0 process with its diagram"),
    ]))]
    format: Option<Format>,
    /// Write the plan to this file [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Give each task its context and pool, from what `toscalog place --format json` wrote
    #[arg(long, value_name = "FILE")]
    placement: Option<PathBuf>,
    #[command(flatten)]
    inputs: InputValues,
    /// Leave an open requirement to the connector, even if a node of the template could fulfil it
    #[arg(long)]
    leave_open: bool,
    /// Plan the nodes that the placement leaves out, without a context
    #[arg(long, requires = "placement")]
    leave_unplaced: bool,
    /// Treat what the plan leaves open as an error
    #[arg(long)]
    strict: bool,
}

impl Arguments {
    fn format(&self) -> Format {
        self.format.or_else(|| picture::format_of(self.output.as_deref()?)).unwrap_or_default()
    }
}

pub(super) fn run(arguments: &Arguments, options: &Options) -> Outcome {
    let Arguments { subject, output, placement, inputs, leave_open, leave_unplaced, .. } = arguments;
    let job = Job {
        inputs: &inputs.read()?,
        placement: placement.as_deref(),
        leave_open: *leave_open,
        leave_unplaced: *leave_unplaced,
    };
    let mut catalog = subject.builder(options).load()?;
    let status = report_loading(&catalog);
    let Some(mut service) = subject.find(&mut catalog)? else {
        return Ok(Status::Finding);
    };
    let (plan, mut findings) = Plan::new(&mut service, &job)?;
    if arguments.strict {
        findings.make_errors();
    }
    diagnose(&findings);
    let Some(plan) = plan.filter(|_| !findings.has_errors()) else {
        return Ok(refuse(output.as_deref()));
    };
    let Some(output) = output else {
        return print(|out| write(&plan, arguments.format(), out)).map(|()| status);
    };
    let others: Vec<_> = placement.iter().chain(&inputs.inputs).cloned().collect();
    files::write_output(output, (catalog.engine().sources_mut(), &others), |out| {
        write(&plan, arguments.format(), out)
    })?;
    Ok(status)
}

fn write(plan: &Plan, format: Format, out: &mut impl Write) -> io::Result<()> {
    match format {
        Format::Json => writeln!(out, "{:#}", plan.to_json()),
        Format::Dot | Format::Mermaid => picture::write(&plan.to_picture(), format, out),
        Format::Bpmn => out.write_all(plan.to_bpmn().as_bytes()),
        _ => write_table(plan, out),
    }
}

fn write_table(plan: &Plan, out: &mut impl Write) -> io::Result<()> {
    let row = |task: &Task| {
        [
            task.wave.to_string(),
            task.action().to_owned(),
            task.node.clone(),
            task.node_type.clone(),
            task.place.as_ref().map(Place::label).unwrap_or_default(),
            plan.depends_on(task).collect::<Vec<_>>().join(", "),
        ]
    };
    let rows = [["wave", "task", "node", "type", "place", "after"].map(str::to_owned)];
    let rows = rows.into_iter().chain(plan.tasks.iter().map(row));
    if plan.tasks.iter().any(|task| task.place.is_some()) {
        write_columns("", rows, out)
    } else {
        write_columns("", rows.map(|[wave, task, node, kind, _, after]| [wave, task, node, kind, after]), out)
    }
}
