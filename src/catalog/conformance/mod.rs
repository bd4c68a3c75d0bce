//! The four relations of `rules/conformance.dl`, as the embedder asks for them.

mod counterexample;
mod files;
#[cfg(feature = "cli")]
pub(crate) mod matches;
mod protocols;

use std::fmt;

pub use self::counterexample::{
    Configuration, Counterexample, Difference, DifferenceKind, ProtocolAction, ProtocolStep,
};
pub(super) use self::files::READER;
use super::Catalog;
use crate::diagnostic::{Diagnostic, Diagnostics};

/// The scope of `rules/conformance.dl` in which any two protocols are compared.
pub(crate) const PROTOCOLS: &str = "protocols";

/// How much of what the specification may do an implementation must be able to do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Coverage {
    /// Every run of the specification, recovery included, stays possible
    #[default]
    Full,
    /// Some of an operation's alternatives may be dropped
    Partial,
}

/// How closely an implementation must agree with the specification at each step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum ProtocolMatch {
    /// The same requirements, capabilities and operations
    Exact,
    /// It may need less and offer more
    #[default]
    Plugin,
}

/// One of the four relations. The default is full/plugin.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Relation {
    /// Its coverage.
    pub coverage: Coverage,
    /// Its match.
    pub matching: ProtocolMatch,
}

/// The verdict of one relation.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Conformance {
    /// The relation.
    pub relation: Relation,
    /// A shortest one, unless the implementation conforms.
    pub counterexample: Option<Counterexample>,
}

impl Conformance {
    /// Whether the relation holds.
    pub fn conforms(&self) -> bool {
        self.counterexample.is_none()
    }
}

impl Relation {
    /// The strictest first, and the loosest last.
    pub const ALL: [Relation; 4] = [
        Relation { coverage: Coverage::Full, matching: ProtocolMatch::Exact },
        Relation { coverage: Coverage::Partial, matching: ProtocolMatch::Exact },
        Relation { coverage: Coverage::Full, matching: ProtocolMatch::Plugin },
        Relation { coverage: Coverage::Partial, matching: ProtocolMatch::Plugin },
    ];

    /// What it promises where it holds.
    pub fn guarantee(self) -> &'static str {
        match (self.coverage, self.matching) {
            (Coverage::Full, ProtocolMatch::Exact) => "existing plans still work, and nothing new is possible",
            (Coverage::Partial, ProtocolMatch::Exact) => "nothing new is possible, but an existing plan may not work",
            (Coverage::Full, ProtocolMatch::Plugin) => "existing plans still work, but new things may be possible",
            (Coverage::Partial, ProtocolMatch::Plugin) => {
                "no outcome is worse, but a plan may not work and new things may be possible"
            }
        }
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Coverage::Full { "full" } else { "partial" })
    }
}

impl fmt::Display for ProtocolMatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == ProtocolMatch::Exact { "exact" } else { "plugin" })
    }
}

impl fmt::Display for Relation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.coverage, self.matching)
    }
}

impl Catalog {
    /// Whether one protocol can replace another, under each of [`Relation::ALL`]. They are named as for
    /// [`Self::find_protocol`].
    ///
    /// ```
    /// let mut catalog = toscalog::Catalog::builder().path("examples/conformance").load()?;
    /// let verdicts = catalog.conform("api", "api-candidate")?;
    /// assert!(verdicts[2].conforms(), "{}", verdicts[2].relation);
    /// assert_eq!(verdicts[0].counterexample.as_ref().map(|example| example.steps.len()), Some(2));
    /// # Ok::<(), toscalog::Diagnostics>(())
    /// ```
    pub fn conform(&mut self, specification: &str, implementation: &str) -> Result<Vec<Conformance>, Diagnostics> {
        let (specification, implementation) = (self.find_protocol(specification)?, self.find_protocol(implementation)?);
        let mut is_vast = false;
        Relation::ALL
            .into_iter()
            .map(|relation| self.verdict(PROTOCOLS, [&specification, &implementation], relation, &mut is_vast))
            .collect()
    }

    /// The verdict on two sides of a scope, the specification first. `is_vast` says that a whole search of these sides
    /// has run out of budget, so that one within a horizon had better come first.
    pub(crate) fn verdict(
        &mut self,
        scope: &str,
        sides: [&str; 2],
        relation: Relation,
        is_vast: &mut bool,
    ) -> Result<Conformance, Diagnostics> {
        let mut stop = None;
        if !*is_vast {
            match self.whole_search(scope, sides, relation) {
                Err(errors) if budget_stop(&errors).is_some() => (*is_vast, stop) = (true, Some(errors)),
                decided => return decided,
            }
        }
        let mut searched = 0;
        let horizons = self.engine.query_library("search_horizon(Steps), Steps > 0?")?;
        for horizon in horizons.rows().filter_map(|row| row[0].as_int()) {
            match self.counterexample(scope, sides, relation, horizon) {
                Ok(None) => searched = horizon,
                Ok(counterexample) => return Ok(Conformance { relation, counterexample }),
                Err(errors) if budget_stop(&errors).is_some() => break,
                Err(errors) => return Err(errors),
            }
        }
        let decided = stop.map_or_else(|| self.whole_search(scope, sides, relation), Err);
        decided.map_err(|errors| self.in_plain_words(errors, relation, searched))
    }

    fn whole_search(&mut self, scope: &str, sides: [&str; 2], relation: Relation) -> Result<Conformance, Diagnostics> {
        let ([spec, own], Relation { coverage, matching }) = (sides, relation);
        let holds = format!("side_conforms({scope}, $Spec, $Own, {coverage}, {matching})?");
        if !self.engine.ask(&holds, &[("Spec", spec), ("Own", own)])?.is_empty() {
            return Ok(Conformance { relation, counterexample: None });
        }
        let counterexample = self.counterexample(scope, sides, relation, 0)?;
        if counterexample.is_none() {
            let error =
                Diagnostic::error("evaluation", format!("the rules refuse {relation}, but no search of theirs fails"));
            return Err(self.failure(error.help("compare your rules with those of `toscalog rules export`")));
        }
        Ok(Conformance { relation, counterexample })
    }

    /// The engine would name a rule, and ask the user to bound it. Nothing fails within `searched` steps.
    fn in_plain_words(&self, errors: Diagnostics, relation: Relation, searched: i64) -> Diagnostics {
        let Some(stop) = budget_stop(&errors) else { return errors };
        let limit = stop.message().rsplit_once(" at ").map_or("the budget", |(_, limit)| limit);
        let option = stop.hint().and_then(|hint| hint.rsplit(' ').next()).unwrap_or("`--max-tuples`");
        let known = if searched > 0 { format!("; it holds for the first {searched} steps") } else { String::new() };
        let message = format!("comparing the protocols stopped at {limit}, with no verdict on {relation}{known}");
        self.failure(Diagnostic::error("budget", message).help(format!(
            "where many states look alike, every combination of them that the same steps can reach is followed; tell \
             such states apart by what they require or offer, or raise {option}"
        )))
    }

    /// How many rows a search may derive: enough to compare the loaded protocols with like ones however large they
    /// are, and few enough that one which blows up ends in seconds.
    #[cfg(feature = "cli")]
    pub(crate) fn search_tuples(&mut self) -> Result<u64, Diagnostics> {
        let steps = "Most = max { Steps : management_protocol(P), \
                     Steps = count { X, Action, Name, Y : protocol_step(P, X, Action, Name, Y) } }?";
        let most = self.engine.query_library(steps)?.rows().next().and_then(|row| row[0].as_int());
        Ok((200 * most.unwrap_or(0).unsigned_abs()).max(2_000_000))
    }
}

fn budget_stop(errors: &Diagnostics) -> Option<&Diagnostic> {
    errors.iter().find(|error| error.code() == "budget")
}

#[cfg(all(test, feature = "cli"))]
mod tests {
    use super::Catalog;

    #[test]
    fn the_budget_of_a_search_grows_with_the_protocol() {
        let tuples = |requirements: usize| {
            let names: Vec<_> = (0..requirements).map(|number| format!("r{number}")).collect();
            let states: String =
                (0..110).map(|at| format!("  s{at}: {{requires: [{}]}}\n", names.join(", "))).collect();
            let text = format!("initial_state: s0\nstates:\n{states}");
            Catalog::builder().text("p.yaml", &text).load().unwrap().search_tuples().unwrap()
        };
        assert_eq!([tuples(0), tuples(100)], [2_000_000, 2_200_000]);
    }
}
