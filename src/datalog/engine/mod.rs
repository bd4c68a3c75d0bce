//! The engine's one entry type. Every change is checked in full before any of it takes effect.

mod waking;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use fixedbitset::FixedBitSet;

use super::answers::Answers;
use super::builtin::{Calculator, Functions};
use super::check::Checker;
use super::dormant::Waking;
use super::doubts::doubts;
use super::eval::{Budget, Evaluator, Interrupter, Meter};
use super::explain::{Explanation, Wording, obstacles, prove};
use super::facts::{FactLog, Facts};
use super::graph::{Graph, NodeId};
use super::load::{Change, Loader};
use super::profile::{RuleProfile, profiles};
use super::program::{Clause, Namespace, Predicate, PredicateId, Program};
use super::query::{Query, Script};
use super::retract::Retraction;
use super::rule::Rule;
use super::stack::with_room;
use super::syntax::Parser;
use super::syntax::ast::{Statement, StatementKind};
use super::value::Value;
use super::wake::reads;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::source::{SourceFile, Sources};

/// Facts and rules, and the results that queries have derived from them so far.
///
/// ```
/// let mut engine = toscalog::Engine::default();
/// // `depends` is not defined yet.
/// assert!(engine.load_text("reaches(X, Y) :- depends(X, Y).").is_err());
/// engine.load_text(
///     "depends(web, api). depends(api, db).
///      reaches(X, Y) :- depends(X, Y).
///      reaches(X, Z) :- reaches(X, Y), depends(Y, Z).",
/// )?;
/// let answers = engine.query("reaches(web, X)?")?;
/// let reached: Vec<String> = answers.rows().map(|row| row[0].to_string()).collect();
/// assert_eq!(reached, ["api", "db"]);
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
}

impl Engine {
    /// Adds the user's rule files, as one change. After an error the engine is as it was.
    ///
    /// The files' queries and outputs are checked and returned, not run.
    pub fn load(&mut self, files: impl IntoIterator<Item = impl Into<Arc<SourceFile>>>) -> Result<Script, Diagnostics> {
        self.load_into(Namespace::User, files.into_iter().map(Into::into).collect())
    }

    /// [`Self::load`] for one text.
    pub fn load_text(&mut self, text: &str) -> Result<Script, Diagnostics> {
        self.load([SourceFile::new("<text>", text)])
    }

    /// Adds library files. The user's rules see, and may extend, only the predicates whose `.decl` has a doc comment.
    pub fn load_library(&mut self, files: Vec<SourceFile>) -> Result<Script, Diagnostics> {
        self.load_into(Namespace::Library, files.into_iter().map(Arc::new).collect())
    }

    fn load_into(&mut self, namespace: Namespace, files: Vec<Arc<SourceFile>>) -> Result<Script, Diagnostics> {
        let (known, mut only_asks) = (self.program.clone(), false);
        let Change { program, facts, actions, diagnostics } = self.change(namespace, |loader| {
            loader.load(files);
            let Change { program, facts, .. } = &loader.change;
            only_asks = facts.is_empty() && program.is_unchanged_since(&known);
            // A cycle through the library must show now, whatever facts there will be.
            let added = program.clauses[known.clauses.len()..].iter().flat_map(|clause| reads(&clause.rules));
            loader.wake(added.collect(), None, &mut FixedBitSet::new());
        })?;
        self.commit(program, facts).map_err(|error| self.report(error))?;
        Ok(Script { actions, warnings: Diagnostics::new(diagnostics, &self.sources), only_asks })
    }

    /// What `work` would change, unless it finds an error.
    fn change(&mut self, namespace: Namespace, work: impl FnOnce(&mut Loader<'_>)) -> Result<Change, Diagnostics> {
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
    /// Their spans must point into [`Self::sources`].
    pub fn add_facts(&mut self, batches: impl IntoIterator<Item = Facts>) -> Result<(), Diagnostics> {
        let added = Facts::merge(batches.into_iter().collect(), &self.program, &mut self.calculator.values);
        added.and_then(|added| self.commit(self.program.clone(), added)).map_err(|error| self.report(error))
    }

    /// Takes back one fact or rule, and returns how many went. In a fact, `_` stands for any value. A rule is found
    /// whatever its layout and the names of its variables.
    pub fn retract(&mut self, text: &str) -> Result<usize, Diagnostics> {
        let retraction = with_room(|| {
            let statement = self.parse_one("<retract>", text, '.')?;
            Retraction::new(&statement, &self.program, &self.functions, &mut self.calculator)
        });
        let retraction = retraction.map_err(|error| self.report(error))?;
        let (Retraction::Facts(predicate, _) | Retraction::Rule(Clause { predicate, .. })) = retraction;
        self.wake(vec![predicate], Waking::All)?;
        match retraction {
            Retraction::Facts(_, pattern) => {
                let removed = self.evaluator.database.facts_mut(predicate).remove(&pattern);
                self.evaluator.invalidate(&self.graph, self.graph.facts(predicate).filter(|_| removed > 0));
                Ok(removed)
            }
            Retraction::Rule(clause) => {
                let mut program = self.program.clone();
                program.clauses.retain(|other| *other != clause);
                let removed = self.program.clauses.len() - program.clauses.len();
                self.commit(program, BTreeMap::new()).map(|()| removed.min(1)).map_err(|error| self.report(error))
            }
        }
    }

    /// Answers a query such as `reaches(web, X)?`. The question mark may be left out.
    pub fn query(&mut self, text: &str) -> Result<Answers, Diagnostics> {
        let query = self.prepare(text)?;
        self.run(&query)
    }

    /// Answers a query as a library file would ask it: private predicates are seen, and the user's own are not.
    pub fn query_library(&mut self, text: &str) -> Result<Answers, Diagnostics> {
        let query = self.prepare_in(Namespace::Library, text)?;
        self.run(&query)
    }

    /// Checks a query without running it.
    pub fn prepare(&mut self, text: &str) -> Result<Query, Diagnostics> {
        self.prepare_in(Namespace::User, text)
    }

    fn prepare_in(&mut self, namespace: Namespace, text: &str) -> Result<Query, Diagnostics> {
        let outcome = with_room(|| self.parse_one("<query>", text, '?')).and_then(|Statement { kind, span }| {
            let StatementKind::Query(body) = kind else {
                return Err(Diagnostic::error("syntax", "this is not a query").at(span).help("end a query with `?`"));
            };
            let checker = Checker::new(&self.program, namespace, &self.functions, &mut self.calculator);
            let (rules, headings) = with_room(|| checker.query(&body, span))?;
            Ok(Query { text: text.to_owned(), rules, headings })
        });
        outcome.map_err(|error| self.report(error))
    }

    /// Answers a query that this engine has checked, from the facts and rules as they are now.
    pub fn run(&mut self, query: &Query) -> Result<Answers, Diagnostics> {
        let rules = self.resolve(query, Waking::Live)?;
        match with_room(|| self.evaluator.answer(&self.graph, &mut self.calculator, &rules)) {
            Ok(cells) => Ok(Answers::new(query.headings.clone(), cells, &self.calculator.values)),
            Err(error) => Err(self.report(error)),
        }
    }

    /// Says why the first answer of a query holds, or why there is none. A fact that is missing is traced through
    /// `depth` rules. Nothing is recorded for this beforehand.
    ///
    /// ```
    /// let mut engine = toscalog::Engine::default();
    /// engine.load_text("port(web, 80). open(X) :- port(X, Port), Port < 1024.")?;
    /// let query = engine.prepare("open(web)")?;
    /// let toscalog::Explanation::Holds(proof) = engine.explain(&query, 3)? else { panic!("it holds") };
    /// let facts: Vec<String> = proof.steps.iter().map(|step| step.fact.to_string()).collect();
    /// assert_eq!(facts, ["port(web, 80)", "open(web)"]);
    /// # Ok::<(), toscalog::Diagnostics>(())
    /// ```
    pub fn explain(&mut self, query: &Query, depth: usize) -> Result<Explanation, Diagnostics> {
        // A rule that cannot fire is part of why a fact is missing.
        let rules = self.resolve(query, Waking::All)?;
        let Self { evaluator, graph, calculator, sources, program, .. } = self;
        let (wording, width) = (Wording { graph, sources }, rules[0].head.len());
        let outcome = with_room(|| {
            let cells = evaluator.answer(graph, calculator, &rules)?;
            let values = |row: &&[_]| row.iter().map(|&id| calculator.values.value(id)).collect::<Vec<_>>();
            let first = cells.chunks_exact(width).min_by_key(values);
            evaluator.probe(graph, calculator, |prober| match first {
                Some(answer) => prove(prober, wording, &rules, answer, cells.len() / width).map(Explanation::Holds),
                None => obstacles(prober, wording, program, &rules, depth).map(Explanation::Fails),
            })
        });
        outcome.map_err(|error| self.report(error))
    }

    fn resolve(&mut self, query: &Query, waking: Waking) -> Result<Vec<Rule<NodeId>>, Diagnostics> {
        self.wake(reads(&query.rules).collect(), waking)?;
        Ok(query.rules.iter().map(|rule| self.graph.resolve_query(&self.program, rule)).collect())
    }

    /// Warnings about the constants of a query that look misspelt. It reads every fact, so ask after an empty answer.
    pub fn doubts(&self, query: &Query) -> Diagnostics {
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
        self.evaluator.invalidate(&self.graph, (0..self.graph.len()).map(NodeId));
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
    /// like a division by zero. The same arguments must always give the same result.
    pub fn define_function(
        &mut self,
        name: &str,
        arity: usize,
        function: impl Fn(&[Value]) -> Result<Value, String> + Send + Sync + 'static,
    ) {
        self.functions.define(name, arity, Box::new(function), false);
    }

    /// Like [`Self::define_function`], for a test that can stand alone as a condition.
    pub fn define_test(&mut self, name: &str, arity: usize, test: impl Fn(&[Value]) -> bool + Send + Sync + 'static) {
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

    /// Sets the limits for later queries.
    pub fn set_budget(&mut self, budget: Budget) {
        self.evaluator.budget = budget;
    }

    /// Sets where `.input name` looks for `name.facts`. At first that is the current folder.
    pub fn set_facts_folder(&mut self, folder: impl Into<PathBuf>) {
        self.facts_folder = folder.into();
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
        let same_shape =
            program.is_unchanged_since(&self.program) && facts.keys().all(|&id| database.facts(id).is_some());
        let mut changed = Vec::new();
        if !same_shape {
            (self.graph, changed) =
                self.graph.rebuilt(&program, |id| database.facts(id).is_some() || facts.contains_key(&id))?;
        }
        // The nodes of a recursion are stored together, and it may have gained one.
        changed.retain(|&node| !keeps_results || self.graph.is_recursive(node));
        self.settled.clear();
        self.program = program;
        retyped.into_iter().for_each(|(id, log)| *self.evaluator.database.facts_mut(id) = log);
        for (id, log) in facts {
            self.evaluator.database.facts_mut(id).append(log);
            changed.extend(self.graph.facts(id));
        }
        self.evaluator.invalidate(&self.graph, changed);
        Ok(())
    }
}
