//! When the engine wakes the statements of a dormant library, and which results it keeps then.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;

use super::Engine;
use crate::datalog::dormant::{ParsedFile, Waking};
use crate::datalog::load::Change;
use crate::datalog::program::{Namespace, PredicateId};
use crate::datalog::query::Script;
use crate::datalog::rule::reads;
use crate::diagnostic::Diagnostics;

impl Engine {
    /// Like [`Self::load_library`], but a fact or a rule is checked only once something needs it.
    pub(crate) fn load_dormant_library(&mut self, files: &[ParsedFile]) -> Result<Script, Diagnostics> {
        let Change { program, diagnostics, .. } = self.change(Namespace::Library, |loader| loader.outline(files))?;
        self.commit(program, BTreeMap::new()).map_err(|error| self.report(error))?;
        Ok(Script { warnings: Diagnostics::new(diagnostics, &self.sources), ..Script::default() })
    }

    /// Wakes the whole library now, so that no later query waits for it.
    pub(crate) fn wake_all(&mut self) -> Result<(), Diagnostics> {
        self.wake((0..self.program.len()).map(PredicateId).collect(), Waking::All)
    }

    /// Lets the name of a function go to another. The library was loaded before that, and so must keep the first.
    pub(super) fn free_name(&mut self, function: &str) {
        if self.functions.get(function).is_some() {
            // A rule that cannot wake says so when a query reaches it.
            _ = self.wake_all();
        }
    }

    /// Wakes the rules for several queries in one change, which costs less than one for each.
    pub(crate) fn foresee<'a>(&mut self, texts: impl IntoIterator<Item = &'a str>) -> Result<(), Diagnostics> {
        let queries = texts.into_iter().map(|text| self.prepare(text)).collect::<Result<Vec<_>, _>>()?;
        self.wake(queries.iter().flat_map(|query| reads(&query.rules)).collect(), Waking::Fewest)
    }

    /// Puts into effect the dormant statements beneath `roots`.
    pub(super) fn wake(&mut self, roots: Vec<PredicateId>, waking: Waking) -> Result<(), Diagnostics> {
        let only_live = waking != Waking::All;
        if self.program.dormant.is_empty() || (only_live && roots.iter().all(|root| self.settled.contains(root.0))) {
            return Ok(());
        }
        let live =
            only_live.then(|| self.program.live(&roots, waking, &self.evaluator.database, &self.calculator.values));
        let mut reached = FixedBitSet::new();
        let Change { program, facts, .. } =
            self.change(Namespace::Library, |loader| loader.wake(roots, live.as_ref(), &mut reached))?;
        // Unless a predicate that may have results gains a statement, they are all still right.
        let gaining = program.clauses[self.program.clauses.len()..].iter().map(|clause| &clause.predicate);
        let keeps_results = gaining.chain(facts.keys()).all(|id| !self.evaluated.contains(id.0));
        let settled = std::mem::take(&mut self.settled);
        self.commit_keeping(program, facts, keeps_results).map_err(|error| self.report(error))?;
        self.settled = &settled | &reached;
        self.evaluated.union_with(&reached);
        // The rules keep their values, but those that the query goes on to make are leftovers.
        self.leftovers.start(&self.calculator.values);
        Ok(())
    }
}
