//! What the REPL has loaded and what was typed into it.
//!
//! The names of types and services depend on all the files together, so loading more TOSCA builds a new catalog and
//! replays what was typed. The old catalog stays in place until that has succeeded.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::output::{Output, screen};
use super::save::Saver;
use super::written::Written;
use crate::catalog::slips::misspelt;
use crate::catalog::{Catalog, is_rule_file, read};
use crate::cli::Outcome;
use crate::cli::args::Options;
use crate::cli::console::{Status, diagnose, note, report_loading};
use crate::cli::explain::explain;
use crate::cli::progress::during;
use crate::cli::run::perform;
use crate::datalog::{Action, Engine, Interrupter, Script};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::report::{Format, counted};
use crate::source::{SourceFile, Span};

/// A rule that wakes late drops the results above it. Past this much input, that costs more than waking every rule.
const LARGE_BYTES: usize = 2 << 20;

/// A change made after the start.
enum Edit {
    Typed(Vec<Arc<SourceFile>>),
    RuleFile(PathBuf),
    Retraction(String),
}

impl Edit {
    fn apply(&self, engine: &mut Engine) -> Result<Script, Diagnostics> {
        match self {
            // An `.input` may take long.
            Edit::Typed(files) if screen().is_some() => during(|| engine.load(files.iter().cloned())),
            Edit::Typed(files) => engine.load(files.iter().cloned()),
            Edit::RuleFile(path) => during(|| engine.load([read(path)?])),
            Edit::Retraction(statement) => engine.retract(statement).map(|_| Script::default()),
        }
    }
}

pub(super) struct State<'a> {
    options: &'a Options,
    paths: Vec<PathBuf>,
    edits: Vec<Edit>,
    catalog: Catalog,
    saved: Written,
    pub output: Output,
    pub interrupter: Interrupter,
}

impl<'a> State<'a> {
    pub fn open(paths: &[PathBuf], options: &'a Options) -> Outcome<Self> {
        let catalog = options.catalog(paths).load()?;
        let mut state = Self {
            options,
            paths: paths.to_vec(),
            edits: Vec::new(),
            catalog,
            saved: Written::by(":save"),
            output: Output::new(options.format),
            interrupter: Interrupter::default(),
        };
        state.adopt()?;
        Ok(state)
    }

    fn adopt(&mut self) -> Outcome<()> {
        report_loading(&self.catalog);
        let engine = self.catalog.engine();
        engine.set_interrupter(self.interrupter.clone());
        if engine.sources().iter().map(|file| file.text().len()).sum::<usize>() > LARGE_BYTES {
            engine.wake_all()?;
        }
        Ok(())
    }

    pub fn show_findings(&self) {
        diagnose(self.catalog.findings());
        if self.catalog.findings().is_empty() {
            note("loading found nothing wrong");
        }
    }

    pub fn engine(&mut self) -> &mut Engine {
        self.catalog.engine()
    }

    pub fn status(&self) -> Status {
        if self.catalog.left_out() > 0 { Status::Finding } else { Status::Done }
    }

    /// Runs the queries and outputs of the rule files named at the start.
    pub fn perform_script(&mut self) -> Outcome<()> {
        let actions = self.catalog.script().actions.clone();
        self.perform(&actions)
    }

    fn perform(&mut self, actions: &[Action]) -> Outcome<()> {
        let settings = (self.options, self.output.format);
        perform(self.catalog.engine(), actions, settings, |engine, query, several| {
            self.output.ask(engine, query, several)
        })
    }

    /// Answers one query, and says how long that took.
    pub fn time(&mut self, query: &str) -> Outcome<()> {
        let action = Action::Query(self.engine().prepare(query)?);
        let was_timed = std::mem::replace(&mut self.output.is_timed, true);
        let outcome = self.perform(&[action]);
        self.output.is_timed = was_timed;
        outcome
    }

    pub fn open_output(&mut self, path: &Path, force: bool) -> Outcome<()> {
        self.output.open(path, force, self.catalog.engine().sources())
    }

    pub fn show_all(&mut self) -> Outcome<()> {
        self.output.show_last(self.catalog.engine().sources())
    }

    pub fn save(&mut self, path: &Path, force: bool) -> Outcome<()> {
        let Self { catalog, paths, options, saved, .. } = self;
        Saver { engine: catalog.engine(), paths, options, written: saved }.save(path, force)
    }

    /// Adds typed statements, and runs their queries.
    pub fn add(&mut self, files: Vec<Arc<SourceFile>>) -> Outcome<()> {
        self.edit(Edit::Typed(files))
    }

    fn edit(&mut self, edit: Edit) -> Outcome<()> {
        let known = self.engine().sources().ids().len();
        let script = edit.apply(self.engine())?;
        // A query that is not kept cannot get in the way of a reload that removes its predicate.
        if !script.only_asks || matches!(edit, Edit::RuleFile(_)) {
            self.edits.push(edit);
        }
        diagnose(&script.warnings);
        if screen().is_some() {
            let engine = self.catalog.engine();
            let is_new = |span: Span| engine.sources().ids().skip(known).any(|file| file == span.file());
            let slips = misspelt(engine).into_iter().filter(|slip| slip.span().is_some_and(is_new));
            diagnose(&Diagnostics::new(slips.collect(), engine.sources()));
        }
        self.perform(&script.actions)
    }

    pub fn retract(&mut self, statement: &str) -> Outcome<()> {
        match self.engine().retract(statement)? {
            0 => {
                let error =
                    Diagnostic::error("nothing-to-retract", format!("`{statement}` is not a stated fact or rule"));
                return Err(error.help("a derived fact goes when the facts or the rule behind it do").into());
            }
            count => note(&format!("retracted {count}")),
        }
        self.edits.push(Edit::Retraction(statement.to_owned()));
        Ok(())
    }

    pub fn explain(&mut self, fact: &str) -> Outcome<()> {
        explain(&mut self.catalog, fact, None, self.output.format == Some(Format::Json))
    }

    pub fn load(&mut self, path: &Path) -> Outcome<()> {
        let edited = self.edits.iter().filter_map(|edit| match edit {
            Edit::RuleFile(path) => Some(path),
            _ => None,
        });
        let same = |other: &PathBuf| matches!((other.canonicalize(), path.canonicalize()), (Ok(a), Ok(b)) if a == b);
        if self.paths.iter().chain(edited).any(same) {
            self.reload()
        } else if is_rule_file(path) {
            self.edit(Edit::RuleFile(path.to_owned()))
        } else {
            self.rebuild([&self.paths[..], &[path.to_owned()]].concat()).map(drop)
        }
    }

    /// Reads every file again, and runs the queries in them. What was typed stays.
    pub fn reload(&mut self) -> Outcome<()> {
        let actions = self.rebuild(self.paths.clone())?;
        self.perform(&actions)
    }

    /// Returns the queries and outputs of the rule files.
    fn rebuild(&mut self, paths: Vec<PathBuf>) -> Outcome<Vec<Action>> {
        let mut catalog = self.options.catalog(&paths).load()?;
        let mut actions = catalog.script().actions.clone();
        for edit in &self.edits {
            let script = edit.apply(catalog.engine())?;
            if matches!(edit, Edit::RuleFile(_)) {
                diagnose(&script.warnings);
                actions.extend(script.actions);
            }
        }
        (self.catalog, self.paths) = (catalog, paths);
        // Until the catalog is adopted, a Ctrl-C that came too late for the load cannot spoil the count.
        let summary = self.summary();
        self.adopt()?;
        note(&summary);
        Ok(actions)
    }

    pub fn summary(&mut self) -> String {
        // The user may have declared these names for something else.
        let mut count = |query: &str| self.catalog.query(query).map_or(0, |answers| answers.len());
        let (services, types) = (count("service_file(S, _)"), count("tosca_type(T, node), not builtin_type(T)"));
        format!("{} and {} loaded", counted(services, "service"), counted(types, "node type"))
    }
}
