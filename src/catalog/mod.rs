//! The embedder's entry: loads paths into an engine that has the TOSCA rules.

mod asking;
mod check;
#[cfg(feature = "cli")]
pub(crate) mod comparison;
pub(crate) mod conformance;
mod documents;
#[cfg(feature = "cli")]
pub(crate) mod gaps;
mod library;
mod lookup;
#[cfg(feature = "cli")]
mod nearness;
mod placement;
mod plans;
pub(crate) mod slips;
#[cfg(feature = "cli")]
pub(crate) mod survey;

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use self::asking::Arguments;
pub use self::conformance::{
    Configuration, Conformance, Counterexample, Coverage, Difference, DifferenceKind, ProtocolAction, ProtocolMatch,
    ProtocolStep, Relation,
};
pub use self::library::SHIPPED_RULES;
pub(crate) use self::lookup::spelling;
pub use self::placement::{
    CloudPool, DeployCondition, PlacedNode, Placement, PlacementOptions, PlacementOutcome, Resources, Shortfall,
    Subrequest,
};
pub use self::plans::{Feed, Operation, Plan, Plans, Source, Step};
use crate::datalog::{Answers, Budget, Engine, Script, Value};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::source::{FileId, SourceFile, Sources};
use crate::tosca::{self, ImportOptions, Input, Layout, Loaded, Progress, Recogniser, Watch, Watcher};

/// What to load into a [`Catalog`], and how.
#[derive(Clone, Debug, Default)]
pub struct CatalogBuilder {
    inputs: Vec<Input>,
    imports: ImportOptions,
    rules_folder: Option<PathBuf>,
    facts_folder: PathBuf,
    budget: Budget,
    placement_files: Vec<(crate::placement::Kind, PathBuf)>,
    watcher: Watcher,
}

/// TOSCA files and rules, loaded and ready for queries.
///
/// ```
/// let mut catalog = toscalog::Catalog::builder().path("examples/catalog").load()?;
/// let answers = catalog.query(r#"best_match(S, "shop.nodes.Database", Level)?"#)?;
/// for row in answers.rows() {
///     println!("{} matches at level {}", row[0], row[1]);
/// }
/// # assert!(!answers.is_empty());
/// # Ok::<(), toscalog::Diagnostics>(())
/// ```
pub struct Catalog {
    engine: Engine,
    script: Script,
    findings: Diagnostics,
    left_out: usize,
    pub(crate) layout: Arc<Layout>,
    /// Where each part of an element is written. Only a catalog that was checked knows.
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only commands point at such parts"))]
    pub(crate) places: tosca::Places,
}

impl std::fmt::Debug for Catalog {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Catalog").field("left_out", &self.left_out).finish_non_exhaustive()
    }
}

type Load = fn(&[Input], &ImportOptions, Recogniser, &Watch<'_>, &mut Sources) -> Loaded;

/// An engine with all of its rules, and the facts that it still lacks.
struct Prepared {
    engine: Engine,
    library: Script,
    script: Script,
    /// The user's.
    rule_files: Vec<FileId>,
    loaded: Loaded,
}

/// Whether `path` names a rule file. Those are loaded only when named, never from a folder.
pub(crate) fn is_rule_file(path: &Path) -> bool {
    is_rule_name(path) && !path.is_dir()
}

fn is_rule_name(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("dl"))
}

fn unreadable(path: &Path, cause: &std::io::Error) -> Diagnostics {
    Diagnostics::new(vec![Diagnostic::unreadable(path, cause)], &Sources::default())
}

/// A file that passes a limit may be valid, so a job that names it ends without a verdict.
fn within_limits(loaded: &Loaded, sources: &Sources) -> Result<(), Diagnostics> {
    if loaded.limits.is_empty() { Ok(()) } else { Err(Diagnostics::new(loaded.limits.clone(), sources)) }
}

pub(crate) fn read(path: &Path) -> Result<SourceFile, Diagnostics> {
    SourceFile::read(path).map_err(|cause| unreadable(path, &cause))
}

impl CatalogBuilder {
    /// Adds a TOSCA file, a placement policy, request or pools file, a management protocol, a folder
    /// to search for them, or a `.dl` file.
    #[must_use]
    pub fn path(mut self, path: impl Into<PathBuf>) -> Self {
        self.inputs.push(Input::Path(path.into()));
        self
    }

    /// [`Self::path`] for each of `paths`.
    #[must_use]
    pub fn paths(self, paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        paths.into_iter().fold(self, Self::path)
    }

    /// Adds a text as if it were a file of that name. A name that ends in `.dl` makes it rules.
    #[must_use]
    pub fn text(mut self, name: &str, text: &str) -> Self {
        self.inputs.push(Input::Text(Arc::new(SourceFile::new(name, text))));
        self
    }

    /// Sets where imports are looked for.
    #[must_use]
    pub fn imports(self, imports: ImportOptions) -> Self {
        Self { imports, ..self }
    }

    /// Uses the `.dl` files of `folder` in place of [`SHIPPED_RULES`].
    #[must_use]
    pub fn rules_folder(self, folder: impl Into<PathBuf>) -> Self {
        Self { rules_folder: Some(folder.into()), ..self }
    }

    /// Sets where `.input name` looks for `name.facts`.
    #[must_use]
    pub fn facts_folder(self, folder: impl Into<PathBuf>) -> Self {
        Self { facts_folder: folder.into(), ..self }
    }

    /// Sets the limits for queries.
    #[must_use]
    pub fn budget(self, budget: Budget) -> Self {
        Self { budget, ..self }
    }

    /// Has each load tell `callback` how far it has come, from any of its threads. After a `Break` the load ends
    /// soon with the error `interrupted`, unless it is [`Progress::Checking`] already.
    ///
    /// ```
    /// use std::ops::ControlFlow::{Break, Continue};
    /// use toscalog::{Catalog, ErrorKind, Progress};
    ///
    /// let builder = Catalog::builder().path("examples/catalog").on_progress(|progress| match progress {
    ///     Progress::Reading { done: 3.., .. } => Break(()),
    ///     _ => Continue(()),
    /// });
    /// assert_eq!(builder.load().err().map(|error| error.kind()), Some(ErrorKind::Interrupted));
    /// ```
    #[must_use]
    pub fn on_progress(self, callback: impl Fn(Progress) -> ControlFlow<()> + Send + Sync + 'static) -> Self {
        Self { watcher: Watcher(Some(Arc::new(callback))), ..self }
    }

    /// Reads everything. A missing path, a fault in a rule, or a limit that a named file or its imports pass is an
    /// error. A broken TOSCA file is not: it is left out, and reported in [`Catalog::findings`].
    pub fn load(&self) -> Result<Catalog, Diagnostics> {
        self.load_with(Vec::new())
    }

    /// Like [`Self::load`], with more rule files, whatever their names.
    pub(crate) fn load_with(&self, rules: Vec<Arc<SourceFile>>) -> Result<Catalog, Diagnostics> {
        let watch = self.watcher.start();
        let Prepared { mut engine, library, script, loaded, .. } = self.prepare(rules, tosca::load, &watch)?;
        engine.add_facts(loaded.facts)?;
        let others = self.read_others(&loaded.others, false, &mut engine)?;
        let findings = library.warnings.iter().cloned().chain(loaded.diagnostics).chain(others.diagnostics).collect();
        Ok(Catalog {
            findings: Diagnostics::new(findings, engine.sources()),
            engine,
            script,
            left_out: loaded.left_out + others.left_out,
            layout: Arc::new(loaded.layout),
            places: tosca::Places::default(),
        })
    }

    /// The user's rules come first, so that a slip in one is reported without waiting for a large catalog.
    fn prepare(&self, mut rules: Vec<Arc<SourceFile>>, load: Load, watch: &Watch<'_>) -> Result<Prepared, Diagnostics> {
        // A mistyped folder would otherwise show only as an import that is missing.
        for folder in &self.imports.roots {
            folder.read_dir().map_err(|cause| unreadable(folder, &cause))?;
        }
        // A whole URL may be mapped to a file.
        for (_, target) in &self.imports.map {
            target.metadata().map_err(|cause| unreadable(target, &cause))?;
        }
        let mut templates = Vec::new();
        for input in &self.inputs {
            match input {
                Input::Path(path) if is_rule_file(path) => rules.push(Arc::new(read(path)?)),
                Input::Text(file) if is_rule_file(Path::new(file.name())) => rules.push(Arc::clone(file)),
                Input::Path(path) if let Err(cause) = path.metadata() => return Err(unreadable(path, &cause)),
                _ => templates.push(input.clone()),
            }
        }
        let load = |sources: &mut Sources| load(&templates, &self.imports, documents::recognise, watch, sources);
        let (mut engine, library, mut script, rule_files, loaded);
        if rules.is_empty() && self.rules_folder.is_none() {
            // The engine numbers these files alike, so the two can go ahead side by side.
            let (mut sources, made);
            sources = Sources::default();
            library::PARSED_RULES.iter().for_each(|file| _ = sources.add(file.source()));
            (loaded, made) = rayon::join(|| load(&mut sources), || self.engine());
            (engine, library) = made?;
            (*engine.sources_mut(), script, rule_files) = (sources, Script::default(), Vec::new());
        } else {
            (engine, library) = self.engine()?;
            let library_files = engine.sources().ids().len();
            script = engine.load(rules)?;
            let warnings = script.warnings.iter().cloned().chain(slips::misspelt(&engine)).collect();
            script.warnings = Diagnostics::new(warnings, engine.sources());
            rule_files = engine.sources().ids().skip(library_files).collect();
            loaded = load(engine.sources_mut());
        }
        if watch.is_stopped() {
            return Err(Diagnostics::new(vec![Watch::interruption()], engine.sources()));
        }
        within_limits(&loaded, engine.sources())?;
        Ok(Prepared { engine, library, script, rule_files, loaded })
    }

    /// An engine that has the library, and what the library's files ask or earn.
    fn engine(&self) -> Result<(Engine, Script), Diagnostics> {
        let mut engine = Engine::default();
        engine.set_budget(self.budget);
        engine.set_facts_folder(&self.facts_folder);
        tosca::define_quantities(&mut engine);
        tosca::define_conditions(&mut engine);
        let library = match &self.rules_folder {
            Some(folder) => engine.load_library(library::in_folder(folder)?)?,
            None => engine.load_dormant_library(library::PARSED_RULES)?,
        };
        Ok((engine, library))
    }
}

impl Catalog {
    /// Starts with nothing to load but the normative types and the shipped rules.
    pub fn builder() -> CatalogBuilder {
        CatalogBuilder::default()
    }

    /// Answers a query such as `matches(S, N, flexible)?`.
    pub fn query(&mut self, text: &str) -> Result<Answers, Diagnostics> {
        self.engine.query(text)
    }

    /// Answers a query with a value for each `$parameter`, which is the way to ask about a name that is not yours.
    ///
    /// ```
    /// let mut catalog = toscalog::Catalog::builder().path("examples/catalog").load()?;
    /// let database = catalog.find_node_type("shop.nodes.Database")?;
    /// let answers = catalog.query_with("best_match(Service, $type, Level)", [("type", database)])?;
    /// assert!(answers.column::<&str>("Level")?.contains(&"exact"));
    /// # Ok::<(), toscalog::Diagnostics>(())
    /// ```
    pub fn query_with<'a>(
        &mut self,
        text: &str,
        arguments: impl IntoIterator<Item = (&'a str, impl Into<Value>)>,
    ) -> Result<Answers, Diagnostics> {
        self.engine.query_with(text, arguments)
    }

    /// The engine, which adds facts, rules and functions, prepares queries and explains them.
    pub fn engine(&mut self) -> &mut Engine {
        &mut self.engine
    }

    /// The queries, outputs and warnings of the `.dl` files.
    pub fn script(&self) -> &Script {
        &self.script
    }

    /// What is wrong with the TOSCA files that were left out, and what is doubtful in the others.
    pub fn findings(&self) -> &Diagnostics {
        &self.findings
    }

    /// How many files were left out of the answers.
    pub fn left_out(&self) -> usize {
        self.left_out
    }
}
