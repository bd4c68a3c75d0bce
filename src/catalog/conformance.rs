//! The four relations of `rules/conformance.dl`, as the embedder asks for them.

use std::fmt;

use super::lookup::literal;
use super::{Catalog, Counterexample};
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
        Relation::ALL
            .into_iter()
            .map(|relation| self.verdict(PROTOCOLS, [&specification, &implementation], relation))
            .collect()
    }

    /// The verdict on two sides of a scope, the specification first.
    pub(crate) fn verdict(
        &mut self,
        scope: &str,
        sides: [&str; 2],
        relation: Relation,
    ) -> Result<Conformance, Diagnostics> {
        let ([spec, own], Relation { coverage, matching }) = (sides.map(literal), relation);
        let holds =
            self.engine.query_library(&format!("side_conforms({scope}, {spec}, {own}, {coverage}, {matching})?"));
        let found =
            holds.and_then(|holds| holds.is_empty().then(|| self.counterexample(scope, sides, relation)).transpose());
        Ok(Conformance { relation, counterexample: found.map_err(|errors| self.in_plain_words(errors))? })
    }

    /// The engine would name a rule, and ask the user to bound it.
    pub(super) fn in_plain_words(&self, errors: Diagnostics) -> Diagnostics {
        let Some(stop) = errors.iter().find(|error| error.code() == "budget") else { return errors };
        let limit = stop.message().rsplit_once(" at ").map_or("the budget", |(_, limit)| limit);
        let option = stop.hint().and_then(|hint| hint.rsplit(' ').next()).unwrap_or("`--max-tuples`");
        self.failure(Diagnostic::error("budget", format!("comparing the protocols stopped at {limit}, with no verdict")).help(
            format!(
                "where an operation or a fault can lead to several states that look alike, every combination of them \
                 is followed; tell such states apart by what they require or offer, or raise {option}"
            ),
        ))
    }
}
