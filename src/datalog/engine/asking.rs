//! Prepares queries, gives their parameters values, and answers or explains them.

use super::Engine;
use crate::datalog::answers::Answers;
use crate::datalog::check::Checker;
use crate::datalog::dormant::Waking;
use crate::datalog::eval::Interrupter;
use crate::datalog::explain::{Explanation, Wording, obstacles, prove};
use crate::datalog::graph::NodeId;
use crate::datalog::program::Namespace;
use crate::datalog::query::{Query, Template};
use crate::datalog::rule::{Rule, reads};
use crate::datalog::stack::{PARSING_FACTOR, with_room, with_room_for};
use crate::datalog::syntax::ast::{Statement, StatementKind};
use crate::datalog::value::Value;
use crate::diagnostic::{Diagnostic, Diagnostics};

const NO_ARGUMENTS: [(&str, &str); 0] = [];

impl Engine {
    /// Answers a query such as `reaches(web, X)?`. The question mark may be left out.
    ///
    /// The text is kept in [`Self::sources`] only if the query fails, since the error points into it.
    pub fn query(&mut self, text: &str) -> Result<Answers, Diagnostics> {
        self.query_with(text, NO_ARGUMENTS)
    }

    /// Answers a query with a value for each `$parameter`: [`Self::prepare`], [`Query::bind`] and [`Self::run`] in one.
    pub fn query_with<'a>(
        &mut self,
        text: &str,
        arguments: impl IntoIterator<Item = (&'a str, impl Into<Value>)>,
    ) -> Result<Answers, Diagnostics> {
        let mut arguments = arguments.into_iter();
        self.ask_once(Namespace::User, text, &mut |query| {
            arguments.by_ref().for_each(|(name, value)| query.set(name, value.into()));
        })
    }

    /// Answers a query as a library file would ask it: private predicates are seen, and the user's own are not.
    #[doc(hidden)]
    pub fn query_library(&mut self, text: &str) -> Result<Answers, Diagnostics> {
        self.ask(text, &NO_ARGUMENTS)
    }

    /// [`Self::query_library`] with values for parameters. Several queries may share them, so some may go unused.
    pub(crate) fn ask(
        &mut self,
        text: &str,
        arguments: &[(&str, impl Into<Value> + Copy)],
    ) -> Result<Answers, Diagnostics> {
        self.ask_once(Namespace::Library, text, &mut |query| {
            for &(name, value) in arguments {
                if query.parameters().any(|own| own == name) {
                    query.set(name, value.into());
                }
            }
        })
    }

    fn ask_once(
        &mut self,
        namespace: Namespace,
        text: &str,
        bind: &mut dyn FnMut(&mut Query),
    ) -> Result<Answers, Diagnostics> {
        self.asking(text.len() * PARSING_FACTOR, |engine| {
            let mut query = engine.check_query(namespace, text).map_err(|error| engine.report(error))?;
            bind(&mut query);
            let answers = engine.answer(&query)?;
            engine.drop_text(query.span().file());
            Ok(answers)
        })
    }

    /// Checks a query without running it. It may have parameters: see [`Query`].
    ///
    /// The engine keeps the text for as long as it lives, so prepare a query once and run it often.
    pub fn prepare(&mut self, text: &str) -> Result<Query, Diagnostics> {
        self.leftovers.keep_all();
        with_room(|| self.check_query(Namespace::User, text)).map_err(|error| self.report(error))
    }

    fn check_query(&mut self, namespace: Namespace, text: &str) -> Result<Query, Diagnostic> {
        let Statement { kind, span } = self.parse_one("<query>", text, '?')?;
        let StatementKind::Query(body) = kind else {
            return Err(Diagnostic::error("syntax", "this is not a query").at(span).help("end a query with `?`"));
        };
        let template = Template::new(body, namespace);
        let placeholders = template.placeholders();
        let checker = Checker::new(&self.program, namespace, &self.functions, &mut self.calculator);
        let checked = checker.given(&placeholders).query(&template.body, span)?;
        Ok(Query::new(text, self.sources.get(span.file()), &self.program, checked, Some(template)))
    }

    /// Answers a query that this engine has checked, from the facts and rules as they are now.
    pub fn run(&mut self, query: &Query) -> Result<Answers, Diagnostics> {
        self.asking(query.text().len(), |engine| engine.answer(query))
    }

    fn answer(&mut self, query: &Query) -> Result<Answers, Diagnostics> {
        let rules = self.resolve(query, Waking::Live)?;
        match self.evaluator.answer(&self.graph, &mut self.calculator, &rules) {
            Ok(cells) => Ok(Answers::new(query, cells, &self.calculator.values)),
            Err(error) => Err(self.report(error)),
        }
    }

    /// Says why the first answer of a query holds, or why there is none. A fact that is missing is traced through
    /// `depth` rules. Nothing is recorded for this beforehand.
    ///
    /// ```
    /// use toscalog::explain::Explanation;
    ///
    /// let mut engine = toscalog::Engine::default();
    /// engine.load_text("port(web, 80). port(db, 5432). open(X) :- port(X, Port), Port < 1024.")?;
    /// let open = engine.prepare("open($host)")?;
    /// let Explanation::Holds(proof) = engine.explain(&open.bind("host", "web"), 3)? else { panic!("it holds") };
    /// let facts: Vec<String> = proof.steps.iter().map(|step| step.fact.to_string()).collect();
    /// assert_eq!(facts, ["port(web, 80)", "open(web)"]);
    ///
    /// let Explanation::Fails(obstacles) = engine.explain(&open.bind("host", "db"), 3)? else { panic!("it fails") };
    /// assert_eq!(obstacles[0].text, "open(db)");
    /// # Ok::<(), toscalog::Diagnostics>(())
    /// ```
    pub fn explain(&mut self, query: &Query, depth: usize) -> Result<Explanation, Diagnostics> {
        // This reads rules of any length.
        self.asking(usize::MAX, |engine| {
            // A rule that cannot fire is part of why a fact is missing.
            let rules = engine.resolve(query, Waking::All)?;
            engine.find_reasons(&rules, depth).map_err(|error| engine.report(error))
        })
    }

    fn find_reasons(&mut self, rules: &[Rule<NodeId>], depth: usize) -> Result<Explanation, Diagnostic> {
        let Self { evaluator, graph, calculator, sources, program, .. } = self;
        let (wording, width) = (Wording { graph, sources }, rules[0].head.len());
        let cells = evaluator.answer(graph, calculator, rules)?;
        // A query without variables has one column all the same, and the engine may hold no value for it to stand for.
        let shown = if calculator.values.len() == 0 { 0 } else { width };
        let values = |row: &&[_]| row[..shown].iter().map(|&id| calculator.values.value(id)).collect::<Vec<_>>();
        let first = cells.chunks_exact(width).min_by_key(values);
        evaluator.probe(graph, calculator, |prober| match first {
            Some(answer) => prove(prober, wording, rules, answer, cells.len() / width).map(Explanation::Holds),
            None => obstacles(prober, wording, program, rules, depth).map(Explanation::Fails),
        })
    }

    /// Does the `work` of one query, with the stack that a text of `bytes` needs. The result must hold no id.
    fn asking<T>(
        &mut self,
        bytes: usize,
        work: impl FnOnce(&mut Self) -> Result<T, Diagnostics>,
    ) -> Result<T, Diagnostics> {
        self.evaluator.interrupter.clear();
        if self.evaluator.interrupter.is_set() {
            return Err(self.report(Interrupter::error()));
        }
        self.leftovers.start(&self.calculator.values);
        let outcome = with_room_for(bytes, || work(self));
        self.sweep();
        outcome
    }

    /// The rules of a query over the nodes that they read, with its parameters' values as constants.
    fn resolve(&mut self, query: &Query, waking: Waking) -> Result<Vec<Rule<NodeId>>, Diagnostics> {
        query.check_owner(&self.program)?;
        let arguments = query.arguments(&mut self.calculator).map_err(|error| self.report(error))?;
        let template = query.template.as_ref().filter(|_| !query.is_ready(&self.program, &self.calculator.values));
        let bound = template.map(|template| {
            let checker = Checker::new(&self.program, template.namespace, &self.functions, &mut self.calculator);
            checker.given(&arguments).query(&template.body, query.span())
        });
        let bound = bound.transpose().map_err(|error| self.report(error))?;
        let rules = bound.as_ref().map_or(&query.rules[..], |(rules, _)| rules);
        self.wake(reads(rules).collect(), waking)?;
        Ok(rules.iter().map(|rule| self.graph.resolve_query(&self.program, rule)).collect())
    }
}
