//! `toscalog export`: a template's workloads and traits as manifests for OAM, KubeVela or Kubernetes.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::args::{Options, formats};
use super::console::{Status, diagnose, note, print, refuse};
use super::inputs::InputValues;
use super::subject::Subject;
use super::{Outcome, files, stages};
use crate::catalog::Catalog;
use crate::emit::export::{Application, Platform, Target, View, comment, to_list, to_yaml};
use crate::emit::service::{Findings, Service};
use crate::emit::stages::{Compiler, Workflow};
use crate::report::Format;

/// Write a template's workloads and traits as manifests for OAM, KubeVela or Kubernetes
#[derive(clap::Args)]
#[command(
    after_help = "Example: toscalog export kubernetes examples/wordpress-oam/service.yaml --input max_replicas=8"
)]
pub(super) struct Arguments {
    /// What the manifests are for
    target: Target,
    #[command(flatten)]
    subject: Subject,
    /// How the manifests are written [default: json if FILE ends in .json, else yaml]
    #[arg(long, value_parser = formats(&[
        ("yaml", "One document for each object"),
        ("json", "One object of the kind List"),
    ]))]
    format: Option<Format>,
    /// Write the manifests to this file, or the stages to this folder [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    inputs: InputValues,
    /// Write only what this role owns: developer or operator
    #[arg(long)]
    role: Option<String>,
    /// Compile this workflow into stages, and print the commands that apply them
    #[arg(long, value_name = "NAME")]
    workflow: Option<String>,
    /// Treat warnings as errors, such as that for a part which the target has no place for
    #[arg(long)]
    strict: bool,
}

impl Arguments {
    fn is_json(&self) -> bool {
        let extension = self.output.as_deref().and_then(Path::extension);
        self.format.map_or(extension.is_some_and(|own| own.eq_ignore_ascii_case("json")), |own| own == Format::Json)
    }

    /// The files, once they are validated. An error in a file other than the template leaves only that file out.
    fn load(&self, options: &Options) -> Outcome<Option<(Catalog, Status)>> {
        let builder = self.subject.builder(options);
        let mut catalog = builder.load_checked(self.strict)?;
        diagnose(catalog.findings());
        if !catalog.findings().has_errors() {
            return Ok(Some((catalog, Status::Done)));
        }
        let is_needed = Service::rests_on_errors(&mut catalog, &self.subject.template);
        Ok(if is_needed { None } else { Some((builder.load()?, Status::Finding)) })
    }
}

pub(super) fn run(arguments: &Arguments, options: &Options) -> Outcome {
    let Arguments { target, subject, output, inputs, role, workflow, .. } = arguments;
    let mut given = inputs.read()?;
    let Some((mut catalog, status)) = arguments.load(options)? else { return Ok(refuse(output.as_deref())) };
    let Some(mut service) = subject.find(&mut catalog)? else {
        return Ok(refuse(output.as_deref()));
    };
    role.iter().try_for_each(|role| service.know_role(role))?;
    let mut findings = Findings::default();
    let workflow =
        workflow.as_ref().map(|name| Workflow::ask(&mut service, name, &mut given, &mut findings)).transpose()?;
    let platform = Platform::ask(&mut service, *target, &mut findings)?;
    let application = Application::ask(&mut service, &given, &mut findings)?;
    let manifests = if findings.has_errors() { Vec::new() } else { platform.manifests(&application, &mut findings) };
    let mut stages = None;
    if let Some(workflow) = workflow.filter(|_| !findings.has_errors()) {
        stages = Compiler::new(&mut service, &platform, &application)?.compile(&workflow, &mut findings);
    }
    let mut findings = service.locate(findings);
    if arguments.strict {
        findings.make_errors();
    }
    diagnose(&findings);
    if findings.has_errors() {
        return Ok(refuse(output.as_deref()));
    }
    if let Some(mut stages) = stages {
        stages.stages.retain(|stage| role.as_ref().is_none_or(|role| *role == stage.role));
        let read = files::with_others(catalog.engine().sources_mut(), &inputs.inputs);
        return stages::write(&stages, output.as_deref(), arguments.is_json(), read).map(|()| status);
    }
    let view = match role {
        Some(role) => platform.view(&mut service, &application, &manifests, role)?,
        None => View { manifests, caution: None },
    };
    view.caution.iter().for_each(|caution| note(caution));
    match output {
        None => print(|out| write(&view, arguments.is_json(), out))?,
        Some(output) => {
            let read = (catalog.engine().sources_mut(), &inputs.inputs[..]);
            files::write_output(output, read, |out| write(&view, arguments.is_json(), out))?;
        }
    }
    // The process ends now, and freeing these piece by piece would take a tenth of its time.
    std::mem::forget((view, application, catalog));
    Ok(status)
}

fn write(View { manifests, caution }: &View, is_json: bool, out: &mut impl Write) -> io::Result<()> {
    if is_json {
        return writeln!(out, "{:#}", to_list(manifests));
    }
    write!(out, "{}{}", caution.as_deref().map(comment).unwrap_or_default(), to_yaml(manifests))
}
