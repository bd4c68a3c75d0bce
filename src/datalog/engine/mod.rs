//! The engine's one entry type. Every change is checked in full before any of it takes effect.

mod asking;
#[cfg(feature = "cli")]
mod browse;
mod leftovers;
mod rows;
#[cfg(feature = "cli")]
mod transcript;
mod waking;

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use fixedbitset::FixedBitSet;

use self::leftovers::Leftovers;
use self::rows::StandIns;
use super::builtin::{Calculator, Functions};
use super::dormant::Waking;
use super::doubts::doubts;
use super::eval::{Budget, Evaluator, Interrupter, Meter};
use super::explain::Wording;
use super::facts::{FactLog, Facts};
use super::graph::{Graph, NodeId};
use super::load::{Change, Loader};
use super::profile::{RuleProfile, profiles};
use super::program::{Clause, Namespace, Predicate, PredicateId, Program};
use super::query::{Query, Script};
use super::retract::Retraction;
use super::rule::reads;
use super::stack::with_room;
use super::syntax::Parser;
use super::syntax::ast::Statement;
use super::value::Value;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::source::{FileId, SourceFile, Sources, Span};

/// Facts and rules, and the results that queries have derived from them so far. It knows nothing of TOSCA.
///
/// A call that fails leaves the facts and rules as they were. A query derives only what it needs, and that is kept
/// until something beneath it changes, which is why asking takes `&mut self`. An engine can move to another thread; to
/// share one, put it in a `Mutex`.
///
/// ```
/// let mut engine = toscalog::Engine::default();
/// engine.load_text(
///     ".decl depends(from: text, to: text)
///      reaches(X, Y) :- depends(X, Y).
///      reaches(X, Z) :- reaches(X, Y), depends(Y, Z).",
/// )?;
/// engine.insert("depends", [("web", "api"), ("api", "db")])?;
/// let answers = engine.query_with("reaches($from, X)", [("from", "web")])?;
/// assert_eq!(answers.column::<&str>("X")?, ["api", "db"]);
/// # Ok::<(), toscalog::Diagnostics>(())
/// ```
#[derive(Default)]
pub struct Engine {
    sources: Sources,
    calculator: Calculator,
    functions: Functions,
    program: Program,
    graph: Graph,
    evaluator: Evaluator,
    facts_folder: PathBuf,
    /// The predicates that queries have reached since the last change, and ever.
    settled: FixedBitSet,
    evaluated: FixedBitSet,
    leftovers: Leftovers,
    stand_ins: StandIns,
    journal: Journal,
}

/// The texts that the user has added, and what was taken back of them.
#[derive(Default)]
struct Journal {
    /// For each load that added something: the places among the sources of all that it read, and the files it was given.
    loads: Vec<(Range<usize>, Vec<Arc<SourceFile>>)>,
    /// Where each retracted fact or rule was stated.
    retracted: Vec<Span>,
}

impl fmt::Debug for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Engine").field("budget", &self.evaluator.budget).finish_non_exhaustive()
    }
}

impl Engine {
    /// Adds the user's rule files, as one change. After an error the engine is as it was.
    ///
    /// The files' queries and outputs are checked and returned, not run.
    pub fn load(&mut self, files: impl IntoIterator<Item = impl Into<Arc<SourceFile>>>) -> Result<Script, Diagnostics> {
        self.load_into(Namespace::User, files.into_iter().map(Into::into).collect())
    }

    /// [`Self::load`] for one `.dl` file.
    pub fn load_path(&mut self, path: impl AsRef<Path>) -> Result<Script, Diagnostics> {
        let path = path.as_ref();
        self.load([SourceFile::read(path).map_err(|cause| self.report(Diagnostic::unreadable(path, &cause)))?])
    }

    /// [`Self::load`] for one text of declarations, facts and rules. Its `.include` and `.input` read files.
    pub fn load_text(&mut self, text: &str) -> Result<Script, Diagnostics> {
        self.load([SourceFile::new("<text>", text)])
    }

    /// Adds library files. The user's rules see, and may extend, only the predicates whose `.decl` has a doc comment.
    pub fn load_library(&mut self, files: Vec<SourceFile>) -> Result<Script, Diagnostics> {
        self.load_into(Namespace::Library, files.into_iter().map(Arc::new).collect())
    }

    fn load_into(&mut self, namespace: Namespace, files: Vec<Arc<SourceFile>>) -> Result<Script, Diagnostics> {
        let (known, mut only_asks) = (self.program.clone(), false);
        let first = self.sources.ids().len();
        let Change { program, facts, actions, diagnostics } = self.change(namespace, |loader| {
            loader.load(files.clone());
            let Change { program, facts, .. } = &loader.change;
            only_asks = facts.is_empty() && program.is_unchanged_since(&known);
            // A cycle through the library must show now, whatever facts there will be.
            let added = program.clauses[known.clauses.len()..].iter().flat_map(|clause| reads(&clause.rules));
            loader.wake(added.collect(), None, &mut FixedBitSet::new());
        })?;
        self.commit(program, facts).map_err(|error| self.report(error))?;
        if namespace == Namespace::User && !only_asks {
            self.journal.loads.push((first..self.sources.ids().len(), files));
        }
        Ok(Script { actions, warnings: Diagnostics::new(diagnostics, &self.sources), only_asks })
    }

    /// What `work` would change, unless it finds an error.
    fn change(&mut self, namespace: Namespace, work: impl FnOnce(&mut Loader<'_>)) -> Result<Change, Diagnostics> {
        self.leftovers.keep_all();
        let Self { sources, calculator, functions, facts_folder, program, .. } = self;
        let change =
            Change { program: program.clone(), facts: BTreeMap::new(), actions: Vec::new(), diagnostics: Vec::new() };
        let mut loader = Loader { sources, calculator, functions, facts_folder, namespace, change };
        with_room(|| work(&mut loader));
        match loader.change {
            change if change.diagnostics.iter().any(|found| found.is_error()) => {
                Err(Diagnostics::new(change.diagnostics, &self.sources))
            }
            change => Ok(change),
        }
    }

    /// Adds facts of predicates that are declared already. A name means the library's predicate, if it has one.
    ///
    /// Their spans must point into [`Self::sources`]. For facts that come from no file there is [`Self::insert`].
    pub fn add_facts(&mut self, batches: impl IntoIterator<Item = Facts>) -> Result<(), Diagnostics> {
        let added = Facts::merge(batches.into_iter().collect(), &self.program, &mut self.calculator.values);
        added.and_then(|added| self.commit(self.program.clone(), added)).map_err(|error| self.report(error))
    }

    /// Takes back one fact or rule, and returns how many went. In a fact, `_` stands for any value. A rule is found
    /// whatever its layout and the names of its variables.
    pub fn retract(&mut self, text: &str) -> Result<usize, Diagnostics> {
        let retraction = with_room(|| {
            let statement = self.parse_one("<retract>", text, '.')?;
            let retraction = Retraction::new(&statement, &self.program, &self.functions, &mut self.calculator)?;
            self.drop_text(statement.span.file());
            Ok(retraction)
        });
        let retraction = retraction.map_err(|error| self.report(error))?;
        let (Retraction::Facts(predicate, _) | Retraction::Rule(Clause { predicate, .. })) = retraction;
        self.wake(vec![predicate], Waking::All)?;
        match retraction {
            Retraction::Facts(_, pattern) => {
                let fits = |(id, wanted): (&_, &Option<_>)| wanted.is_none_or(|wanted| wanted == *id);
                let goes = |row: &[_]| row.iter().zip(&pattern).all(fits);
                let rows = self.evaluator.database.facts(predicate).into_iter().flat_map(|log| log.rows(pattern.len()));
                self.journal.retracted.extend(rows.filter(|(row, _)| goes(row)).map(|(_, origin)| origin));
                Ok(self.remove_facts(predicate, goes))
            }
            Retraction::Rule(clause) => {
                let mut program = self.program.clone();
                let removed: Vec<_> = program.clauses.extract_if(.., |other| *other == clause).collect();
                self.commit(program, BTreeMap::new()).map_err(|error| self.report(error))?;
                self.journal.retracted.extend(removed.iter().map(|clause| clause.rules[0].origin.place.0));
                Ok(removed.len().min(1))
            }
        }
    }

    /// Warnings about the constants of a query that look misspelt. It reads every fact, so ask after an empty answer.
    pub fn doubts(&self, query: &Query) -> Diagnostics {
        if let Err(error) = query.check_owner(&self.program) {
            return error;
        }
        Diagnostics::new(
            doubts(query, &self.program, &self.evaluator.database, &self.calculator.values, &self.sources),
            &self.sources,
        )
    }

    /// The work that the last query did, as the number of bindings that passed from one step of a plan to the next.
    /// Unlike its time, this is the same on every run with the same number of cores.
    pub fn last_work(&self) -> u64 {
        self.evaluator.bindings
    }

    /// Drops all derived results, and records from now on what each rule costs and how it is planned.
    pub fn start_profile(&mut self) {
        self.evaluator.drop_results(&self.graph);
        self.evaluator.meter = Some(Meter::default());
    }

    /// Stops recording, and returns the rules that have run, the dearest first.
    pub fn take_profile(&mut self) -> Vec<RuleProfile> {
        profiles(
            self.evaluator.meter.take().unwrap_or_default(),
            Wording { graph: &self.graph, sources: &self.sources },
        )
    }

    /// Makes `function` callable from the rules loaded after this. An `Err` says why it has no value, and is treated
    /// like a division by zero: it ends the query unless another condition rules those arguments out. The same
    /// arguments must always give the same result.
    ///
    /// ```
    /// let mut engine = toscalog::Engine::default();
    /// engine.define_function("port_of", 1, |args| {
    ///     let address: std::net::SocketAddr = args[0].get::<&str>()?.parse().map_err(|_| "this is no address")?;
    ///     Ok(address.port().into())
    /// });
    /// assert_eq!(engine.query(r#"P = port_of("[::1]:443")"#)?.column::<u16>("P")?, [443]);
    /// assert_eq!(engine.query("P = port_of(web)").unwrap_err().kind(), toscalog::ErrorKind::Evaluation);
    /// # Ok::<(), toscalog::Diagnostics>(())
    /// ```
    pub fn define_function(
        &mut self,
        name: &str,
        arity: usize,
        function: impl Fn(&[Value]) -> Result<Value, String> + Send + Sync + 'static,
    ) {
        self.free_name(name);
        self.functions.define(name, arity, Box::new(function), false);
    }

    /// Like [`Self::define_function`], for a test that can stand alone as a condition.
    pub fn define_test(&mut self, name: &str, arity: usize, test: impl Fn(&[Value]) -> bool + Send + Sync + 'static) {
        self.free_name(name);
        self.functions.define(name, arity, Box::new(move |args| Ok(Value::Bool(test(args)))), true);
    }

    /// Whether `text` stops in the middle of a statement, so that a prompt should ask for another line.
    pub fn is_unfinished(text: &str) -> bool {
        with_room(|| Parser::is_unfinished(text))
    }

    /// The byte at which the first query or `.output` of `text` starts, if it has one.
    pub fn first_action(text: &str) -> Option<usize> {
        with_room(|| Parser::first_action(text))
    }

    /// The predicates that the user can name, in the order of their definition.
    pub fn predicates(&self) -> impl Iterator<Item = &Predicate> {
        self.program.visible(Namespace::User)
    }

    /// Whether the body of some rule names the user's predicate.
    pub(crate) fn is_read(&self, name: &str) -> bool {
        let id = self.program.resolve(name, Namespace::User);
        self.program.clauses.iter().flat_map(|clause| reads(&clause.rules)).any(|read| Some(read) == id)
    }

    /// Sets the limits for later queries.
    pub fn set_budget(&mut self, budget: Budget) {
        self.evaluator.budget = budget;
    }

    /// Sets where `.input name` looks for `name.facts`. At first that is the current folder.
    pub fn set_facts_folder(&mut self, folder: impl Into<PathBuf>) {
        self.facts_folder = folder.into();
    }

    /// A handle that stops this engine's queries.
    pub fn interrupter(&self) -> Interrupter {
        self.evaluator.interrupter.clone()
    }

    /// Makes `interrupter` stop this engine's queries.
    pub fn set_interrupter(&mut self, interrupter: Interrupter) {
        self.evaluator.interrupter = interrupter;
    }

    /// Every text that has been read.
    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    /// Where a loader keeps the files that the spans of its facts point into.
    pub fn sources_mut(&mut self) -> &mut Sources {
        &mut self.sources
    }

    fn report(&self, error: Diagnostic) -> Diagnostics {
        Diagnostics::new(vec![error], &self.sources)
    }

    /// Lets go of the text of a call that has succeeded, so that many calls take no more memory than one.
    fn drop_text(&mut self, file: FileId) {
        // A profile shows the queries that it has seen.
        if self.evaluator.meter.is_none() {
            self.sources.drop_if_last(file);
        }
    }

    /// The one statement of `text`, which gets `end` if it has no ending.
    fn parse_one(&mut self, name: &str, text: &str, end: char) -> Result<Statement, Diagnostic> {
        // On the same line, the mark would be part of a closing comment.
        let endings = [format!("{text}{end}"), format!("{text}\n{end}")];
        let ended = Parser::is_unfinished(text).then(|| endings.into_iter().find(|text| Parser::is_statements(text)));
        let text = ended.flatten().unwrap_or_else(|| text.to_owned());
        let mut parser = Parser::new(self.sources.add(SourceFile::new(name, &text)), &text);
        let values = &mut self.calculator.values;
        let first = parser.next(values).unwrap_or_else(|| Err(Diagnostic::error("syntax", "the text is empty")))?;
        match parser.next(values).transpose()? {
            Some(extra) => Err(Diagnostic::error("syntax", "expected one statement, found more")
                .at(extra.span)
                .help("facts and rules go in a `.dl` file")),
            None => Ok(first),
        }
    }

    /// Puts a checked change into effect, unless it makes the program unstratified.
    fn commit(&mut self, program: Program, facts: BTreeMap<PredicateId, FactLog>) -> Result<(), Diagnostic> {
        self.commit_keeping(program, facts, false)
    }

    /// `keeps_results` says that the change leaves the rows of each node as they are, even if it has other rules.
    fn commit_keeping(
        &mut self,
        program: Program,
        facts: BTreeMap<PredicateId, FactLog>,
        keeps_results: bool,
    ) -> Result<(), Diagnostic> {
        let database = &self.evaluator.database;
        let mut retyped = Vec::new();
        for id in program.redeclared_since(&self.program) {
            if let Some(mut log) = database.facts(id).cloned() {
                program.get(id).admit_all(&mut log, &mut self.calculator.values)?;
                retyped.push((id, log));
            }
        }
        let same_shape = program.is_unchanged_since(&self.program)
            && facts.keys().all(|&id| database.facts(id).is_some() || self.graph.is_bare(id));
        let mut changed = Vec::new();
        if !same_shape {
            (self.graph, changed) =
                self.graph.rebuilt(&program, |id| database.facts(id).is_some() || facts.contains_key(&id))?;
        }
        // The nodes of a recursion are stored together, and it may have gained one.
        changed.retain(|&node| !keeps_results || self.graph.is_recursive(node));
        self.program = program;
        retyped.into_iter().for_each(|(id, log)| *self.evaluator.database.facts_mut(id) = log);
        self.append(facts, changed);
        Ok(())
    }

    /// Adds facts that have their nodes, and drops the results that rest on those or on the `changed` ones.
    fn append(&mut self, facts: impl IntoIterator<Item = (PredicateId, FactLog)>, mut changed: Vec<NodeId>) {
        self.leftovers.keep_all();
        self.settled.clear();
        for (id, log) in facts {
            self.evaluator.database.facts_mut(id).append(log);
            changed.extend(self.graph.facts(id));
        }
        self.evaluator.invalidate(&self.graph, changed);
    }
}
