//! Makes one flat template of one with abstract nodes and open requirements.
//!
//! `rules/resolution.dl` decides what fits, on a draft that is loaded beside the catalog once for each level of
//! nesting. These modules rewrite the documents. What they cannot carry over is an error, and so is whatever `check`
//! finds in the result.

mod adapters;
mod ask;
mod binding;
mod calls;
mod choices;
mod definitions;
mod files;
mod links;
mod mentions;
mod report;
mod round;
mod seam;
mod slots;
mod substitute;
mod template;
mod topology;
mod trees;
mod values;
mod verify;
mod widen;

use std::path::PathBuf;

use hashbrown::HashMap;

use self::adapters::Adapters;
use self::ask::Asker;
use self::choices::Choices;
use self::definitions::Definitions;
use self::files::Files;
pub(crate) use self::report::{Basis, Candidate, Report};
use self::seam::Namer;
use self::template::Template;
use self::topology::{Section, Topology};
use self::trees::Syntax;
use crate::catalog::{Catalog, CatalogBuilder};
use crate::diagnostic::{Diagnostic, Diagnostics, Severity};
use crate::document::Tree;
use crate::emit::adapter::AdapterOptions;
use crate::emit::paths::whereabouts;
use crate::source::FileId;

/// The first line of a flat template.
pub(crate) const HEADER: &str = "# Written by `toscalog resolve`.\n";

/// The name of the draft's service.
const DRAFT: &str = "(the template being resolved)";

/// What to resolve, and how.
pub(crate) struct Job {
    /// With the user's options, and no paths.
    pub loader: CatalogBuilder,
    pub template: PathBuf,
    pub catalog: Vec<PathBuf>,
    /// Where the result will lie. Paths in it start there.
    pub output: PathBuf,
    pub choices: Vec<(String, String)>,
    pub inputs: Vec<(String, Tree)>,
    /// A requirement that nothing fits is left to the orchestrator.
    pub leave_open: bool,
    /// The workflows that may go, by their flat names, if they cannot be carried over.
    pub leave_out: Vec<String>,
    /// The loosest structural match that may serve where no declared substitute does.
    pub level: Option<String>,
    pub adapter: AdapterOptions,
}

pub(crate) struct Resolution {
    /// The template and the catalog, as they were loaded.
    pub catalog: Catalog,
    /// The files that went into the result.
    pub used: Vec<FileId>,
    pub report: Report,
    /// Errors say why there is no text.
    pub findings: Vec<Diagnostics>,
    pub text: Option<String>,
}

/// Why the work ends early.
enum Stop {
    /// The report has errors.
    Reported,
    /// There are new adapters to load.
    Adapted,
    /// An error in the files as first loaded.
    At(Diagnostic),
    /// `check` finds these errors.
    Invalid(Diagnostics),
    /// The job could not be done.
    Failed(Diagnostics),
}

impl From<Diagnostic> for Stop {
    fn from(error: Diagnostic) -> Self {
        Stop::At(error)
    }
}

impl From<Diagnostics> for Stop {
    fn from(errors: Diagnostics) -> Self {
        Stop::Failed(errors)
    }
}

struct Resolver<'j> {
    job: &'j Job,
    /// With the template and the catalog.
    loader: CatalogBuilder,
    /// The substitutes that the template imports.
    imported: Vec<String>,
    /// The name of the template's file. Its service is no candidate for its own nodes.
    template: String,
    adapters: &'j mut Adapters,
    syntax: Syntax,
    files: Files,
    definitions: Definitions,
    topology: Topology,
    /// It knows the names that the topology has had, so that a new input never takes the value of a settled one.
    namer: Namer,
    choices: Choices,
    given: HashMap<String, Tree>,
    /// The inputs that have been replaced by their values.
    settled: Section,
    report: Report,
}

/// The `Err` is for a job that could not be done.
pub(crate) fn resolve(job: &Job) -> Result<Resolution, Diagnostics> {
    let mut loader = [&job.template].into_iter().chain(&job.catalog).fold(job.loader.clone(), CatalogBuilder::path);
    let mut catalog = loader.load()?;
    let template = match Template::find(job, &mut catalog) {
        Ok(template) => template,
        Err(stop) => return conclude(catalog, Vec::new(), Report::default(), Err(stop)),
    };
    // The loader reads no topology of a file that is only imported.
    if !template.unnamed.is_empty() {
        loader = template.unnamed.iter().fold(loader, CatalogBuilder::path);
        catalog = loader.load()?;
    }
    let mut adapters = Adapters::default();
    loop {
        let mut resolver = match Resolver::new(job, &loader, &template, &mut adapters, &mut catalog) {
            Ok(resolver) => resolver,
            Err(stop) => return conclude(catalog, Vec::new(), Report::default(), Err(stop)),
        };
        match resolver.run() {
            Err(Stop::Adapted) => catalog = adapters.load(loader.clone()).load()?,
            text => {
                let mut resolution = conclude(catalog, resolver.definitions.files().collect(), resolver.report, text)?;
                resolution.findings.insert(0, template.tolerated);
                return Ok(resolution);
            }
        }
    }
}

fn conclude(
    mut catalog: Catalog,
    used: Vec<FileId>,
    mut report: Report,
    text: Result<String, Stop>,
) -> Result<Resolution, Diagnostics> {
    let (mut own, mut invalid) = (std::mem::take(&mut report.findings), None);
    let sources = catalog.engine().sources();
    let text = match text {
        Ok(text) => Some(text),
        Err(Stop::Failed(errors)) => return Err(errors),
        Err(Stop::At(error)) if error.code() != "not-carried-over" && report.unresolved.is_empty() => {
            return Err(Diagnostics::new(vec![error], sources));
        }
        Err(stop) => {
            match stop {
                Stop::At(error) => own.push(error),
                Stop::Invalid(errors) => invalid = Some(errors),
                Stop::Reported | Stop::Adapted | Stop::Failed(_) => {}
            }
            None
        }
    };
    let findings = [Diagnostics::new(own, sources)].into_iter().chain(invalid).collect();
    Ok(Resolution { catalog, used, report, findings, text })
}

impl<'j> Resolver<'j> {
    fn new(
        job: &'j Job,
        loader: &CatalogBuilder,
        template: &Template,
        adapters: &'j mut Adapters,
        catalog: &mut Catalog,
    ) -> Result<Self, Stop> {
        let contested = catalog.engine().query_library("type_spelling(_A, Name), type_spelling(_B, Name), _A != _B")?;
        let contested = contested.rows().map(|row| row[0].to_string()).collect();
        let mut files = Files::new(catalog);
        let file = files.named(&template.file)?;
        let output = whereabouts(&job.output);
        let mut definitions = Definitions::new(&file, output, adapters.homes(), contested);
        let topology = definitions.topology(&file, &mut files)?;
        Ok(Self {
            job,
            loader: adapters.load(loader.clone()),
            imported: template.imported.clone(),
            template: template.file.clone(),
            adapters,
            syntax: file.syntax(),
            namer: Namer::new(&topology),
            topology,
            files,
            definitions,
            choices: Choices::new(&job.choices),
            given: job.inputs.iter().cloned().collect(),
            settled: Section::new(),
            report: Report::default(),
        })
    }

    fn run(&mut self) -> Result<String, Stop> {
        let mut values = HashMap::new();
        for (name, input) in self.topology.inputs.iter_mut() {
            let Some(value) = self.given.get(name).map(|value| values::as_declared(value, input)) else { continue };
            *input = values::with_default(input, &value);
            values.insert(name.clone(), value);
        }
        values::fill(&mut self.topology, self.syntax, &mut |name| values.get(name).cloned())?;
        let is_mapped = self.topology.mappings.is_some();
        self.settled.extend(self.topology.inputs.extract_if(.., |name, _| values.contains_key(name) && !is_mapped));
        // A filter would be undecided on a value of the wrong type, and ask for one.
        let outcome = self.check_settled().and_then(|()| self.rounds());
        // A misspelt name is the likely cause of whatever was left open.
        let known = || self.topology.inputs.keys().chain(self.settled.keys()).map(String::as_str);
        if let Some((name, _)) = self.job.inputs.iter().find(|(name, _)| known().all(|own| own != name)) {
            let severity = if outcome.is_ok() { Severity::Error } else { Severity::Warning };
            let error = Diagnostic::new(severity, "unknown-input", format!("the template has no input `{name}`"));
            let error = error.help("`--input` takes the names under `inputs`").suggest(name, known());
            if outcome.is_ok() {
                return Err(error.into());
            }
            self.report.findings.push(error);
        }
        outcome?;
        self.choices.all_used()?;
        self.adapters.report(self.job, &mut self.report);
        self.checked()
    }

    fn rounds(&mut self) -> Result<(), Stop> {
        for depth in 0.. {
            let mut asker = self.load_draft()?;
            if !self.round(depth, &mut asker)? {
                // The last round's bindings may join what the definitions keep apart.
                let mut asker = if depth == 0 || self.report.bindings.is_empty() { asker } else { self.load_draft()? };
                self.describe(depth, &mut asker)?;
                self.report.changes.extend(widen::widen(&mut self.definitions, &mut asker)?);
                self.check_searches(&mut asker)?;
                self.check_types_reach(&mut asker)?;
                break;
            }
        }
        Ok(())
    }

    /// A name beside the output that no file has.
    fn memory_name(&self) -> String {
        format!("{} (not written)", self.job.output.display())
    }

    fn load_draft(&self) -> Result<Asker, Stop> {
        let mut draft = self.definitions.document(self.topology.tree(), true);
        *draft.entry("metadata") = Tree::map([("template_name", DRAFT)]);
        let name = self.memory_name();
        let mut catalog = self.loader.clone().text(&name, &draft.to_yaml()).load()?;
        if catalog.engine().ask("service($S)", &[("S", DRAFT)])?.is_empty() {
            return Err(Stop::Invalid(catalog.findings().filtered(Diagnostic::is_error)));
        }
        Ok(Asker::new(catalog, self.syntax))
    }

    /// Stops if there has been an error.
    fn go_on(&self) -> Result<(), Stop> {
        if self.report.findings.iter().any(Diagnostic::is_error) { Err(Stop::Reported) } else { Ok(()) }
    }
}
