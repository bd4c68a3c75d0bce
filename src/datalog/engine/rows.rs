//! Adds, takes back and explains facts that are given as Rust values.

use hashbrown::{HashMap, HashSet};

use super::Engine;
use crate::datalog::convert::IntoRow;
use crate::datalog::dormant::Waking;
use crate::datalog::explain::{Explanation, Fact};
use crate::datalog::facts::FactLog;
use crate::datalog::interner::Id;
use crate::datalog::program::{Namespace, PredicateId};
use crate::datalog::query::Query;
use crate::datalog::value::Value;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::source::{SourceFile, Span};

/// The texts that spans point into where a fact has none. Each is made once.
#[derive(Default)]
pub(super) struct StandIns {
    origin: Option<Span>,
    /// For a predicate, the query that has a parameter in each column.
    queries: HashMap<PredicateId, Query>,
}

impl Engine {
    /// Adds facts to a predicate that has a `.decl`, a fact or a rule. If one row is refused, none is added.
    ///
    /// The results that rest on the predicate are derived anew when they are next asked for, so it pays to add many
    /// facts between two queries.
    ///
    /// ```
    /// let mut engine = toscalog::Engine::default();
    /// engine.load_text(".decl port(host: text, number: int)")?;
    /// engine.insert("port", [("web", 80), ("O'Neil's \"db\"", 5432)])?;
    /// assert_eq!(engine.insert("port", [("web", "80")]).unwrap_err().kind(), toscalog::ErrorKind::WrongType);
    /// assert_eq!(engine.remove("port", [("web", 80), ("web", 443)])?, 1);
    /// assert_eq!(engine.query("port(_, Port)")?.column::<u16>(0)?, [5432]);
    /// # Ok::<(), toscalog::Diagnostics>(())
    /// ```
    #[doc(alias = "add_fact", alias = "assert")]
    pub fn insert(&mut self, predicate: &str, rows: impl IntoIterator<Item = impl IntoRow>) -> Result<(), Diagnostics> {
        let id = self.predicate_named(predicate, Namespace::User)?;
        self.insert_into(id, rows)
    }

    /// [`Self::insert`] for a predicate of the library, which may be private.
    #[cfg(feature = "cli")]
    pub(crate) fn insert_library(
        &mut self,
        predicate: &str,
        rows: impl IntoIterator<Item = impl IntoRow>,
    ) -> Result<(), Diagnostics> {
        let id = self.predicate_named(predicate, Namespace::Library)?;
        self.insert_into(id, rows)
    }

    fn insert_into(
        &mut self,
        id: PredicateId,
        rows: impl IntoIterator<Item = impl IntoRow>,
    ) -> Result<(), Diagnostics> {
        let log = self.log_of(id, rows)?;
        if log.origins.is_empty() {
            return Ok(());
        }
        // Only a predicate's first fact changes the graph.
        if self.evaluator.database.facts(id).is_some() {
            self.append([(id, log)], Vec::new());
            return Ok(());
        }
        self.commit(self.program.clone(), [(id, log)].into()).map_err(|error| self.report(error))
    }

    /// Takes back stated facts, and returns how many of them there were. What rules derive stays.
    ///
    /// A call reads all the predicate's facts, however many `rows` it is given.
    #[doc(alias = "retract_fact", alias = "delete")]
    pub fn remove(
        &mut self,
        predicate: &str,
        rows: impl IntoIterator<Item = impl IntoRow>,
    ) -> Result<usize, Diagnostics> {
        let id = self.predicate_named(predicate, Namespace::User)?;
        let log = self.log_of(id, rows)?;
        self.wake(vec![id], Waking::All)?;
        let doomed: HashSet<&[Id]> = log.rows(self.program.get(id).arity()).map(|(row, _)| row).collect();
        Ok(self.remove_facts(id, |row| doomed.contains(row)))
    }

    /// Takes back the facts of a library predicate that have `subject` in their first column.
    pub(crate) fn remove_about(&mut self, predicate: &str, subject: &str) -> Result<usize, Diagnostics> {
        let id = self.predicate_named(predicate, Namespace::Library)?;
        self.wake(vec![id], Waking::All)?;
        let subject = self.calculator.values.find_text(subject);
        Ok(self.remove_facts(id, |row| row.first().copied() == subject))
    }

    /// Where the first fact of a library predicate that has `subject` in its first column is stated.
    pub(crate) fn origin_about(&self, predicate: &str, subject: &str) -> Option<Span> {
        let id = self.program.resolve(predicate, Namespace::Library)?;
        let subject = self.calculator.values.find_text(subject)?;
        let mut facts = self.evaluator.database.facts(id)?.rows(self.program.get(id).arity());
        facts.find(|(row, _)| row.first() == Some(&subject)).map(|(_, origin)| origin)
    }

    pub(super) fn remove_facts(&mut self, predicate: PredicateId, test: impl Fn(&[Id]) -> bool) -> usize {
        let removed = self.evaluator.database.facts_mut(predicate).remove(self.program.get(predicate).arity(), test);
        self.evaluator.invalidate(&self.graph, self.graph.facts(predicate).filter(|_| removed > 0));
        removed
    }

    /// [`Self::explain`] for one fact, such as a [`Row`](crate::Row) of some answers.
    ///
    /// ```
    /// use toscalog::explain::Explanation;
    ///
    /// let mut engine = toscalog::Engine::default();
    /// engine.load_text("port(web, 80). open(X, Port) :- port(X, Port), Port < 1024.")?;
    /// let Explanation::Holds(proof) = engine.explain_fact("open", ("web", 80), 3)? else { panic!("it holds") };
    /// let rule = proof.steps.last().unwrap().span;
    /// assert_eq!(engine.sources().locate(rule).to_string(), "<text>:1:16");
    /// # Ok::<(), toscalog::Diagnostics>(())
    /// ```
    #[doc(alias = "prove", alias = "why")]
    pub fn explain_fact(
        &mut self,
        predicate: &str,
        row: impl IntoRow,
        depth: usize,
    ) -> Result<Explanation, Diagnostics> {
        let id = self.predicate_named(predicate, Namespace::User)?;
        let row: Vec<Value> = row.into_row().into_iter().collect();
        let known = self.program.get(id);
        if let Err(error) = known.check_arity(row.len(), known.namespace, known.span) {
            return Err(self.refusal(error, id, 1, row));
        }
        let names: Vec<String> = (1..=row.len()).map(|column| format!("${column}")).collect();
        if !self.stand_ins.queries.contains_key(&id) {
            let query = self.prepare(&format!("{predicate}({})", names.join(", ")))?;
            self.stand_ins.queries.insert(id, query);
        }
        let mut query = self.stand_ins.queries[&id].clone();
        names.iter().zip(row).for_each(|(name, value)| query.set(name, value));
        self.explain(&query, depth)
    }

    fn predicate_named(&mut self, name: &str, namespace: Namespace) -> Result<PredicateId, Diagnostics> {
        self.program.resolve(name, namespace).ok_or_else(|| {
            let span = self.stand_in("<predicate>", name);
            self.report(self.program.unknown(name, namespace, span))
        })
    }

    /// The rows as the predicate would store them.
    fn log_of(
        &mut self,
        id: PredicateId,
        rows: impl IntoIterator<Item = impl IntoRow>,
    ) -> Result<FactLog, Diagnostics> {
        let origin = self.stand_ins.origin.unwrap_or_else(|| self.stand_in("<inserted>", "a fact given as values"));
        self.stand_ins.origin = Some(origin);
        let (mut log, mut values) = (FactLog::default(), Vec::new());
        for row in rows {
            values.clear();
            values.extend(row.into_row());
            if let Err(error) = self.push_row(id, &values, origin, &mut log) {
                return Err(self.refusal(error, id, log.origins.len() + 1, values));
            }
        }
        Ok(log)
    }

    fn push_row(&mut self, id: PredicateId, row: &[Value], origin: Span, log: &mut FactLog) -> Result<(), Diagnostic> {
        let predicate = self.program.get(id);
        predicate.check_arity(row.len(), predicate.namespace, origin)?;
        for (column, value) in row.iter().enumerate() {
            let refused = |cause| Diagnostic::error("type-mismatch", cause).at(origin);
            let value = self.calculator.accept(value).map_err(refused)?;
            log.cells.push(predicate.admit(column, value, &mut self.calculator.values, origin)?);
        }
        log.origins.push(origin);
        Ok(())
    }

    /// The error, shown at the row that has this `number`.
    fn refusal(&mut self, error: Diagnostic, id: PredicateId, number: usize, values: Vec<Value>) -> Diagnostics {
        let fact = Fact { predicate: self.program.get(id).name.clone(), values };
        let span = self.stand_in(&format!("<row {number}>"), &fact.to_string());
        self.report(error.moved_to(span))
    }

    fn stand_in(&mut self, name: &str, text: &str) -> Span {
        Span::new(self.sources.add(SourceFile::new(name, text)), 0..text.len())
    }
}
