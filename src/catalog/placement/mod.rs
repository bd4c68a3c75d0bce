//! Placement as the embedder calls it, and what it returns.

mod choice;
mod demand;
mod facts;
mod files;

use std::sync::Arc;

use self::facts::Stated;
pub(super) use self::files::READER;
use super::Catalog;
use crate::diagnostic::Diagnostics;
use crate::placement::broker::Amounts;

/// A name that many rows share.
type Name = Arc<str>;

/// What [`Catalog::place`] cannot tell from the files.
#[derive(Clone, Debug, Default)]
pub struct PlacementOptions {
    /// Repeats a `random` selection. Without it, a fresh seed is drawn.
    pub seed: Option<u64>,
    /// The service to place, where several have the groups that the request names.
    pub service: Option<String>,
}

/// Where each part of a request goes, or why it goes nowhere.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Placement {
    /// The seed, where the `selectAlgorithm` is `random` and not `all`.
    pub seed: Option<u64>,
    /// Whether the `evaluateStrategy` is `strict` and not `easy`.
    pub is_strict: bool,
    /// The service whose nodes were placed, if one is loaded.
    pub service: Option<String>,
    /// The subrequests, in the order written.
    pub subrequests: Vec<Subrequest>,
    /// The nodes that have a place, by name.
    pub nodes: Vec<PlacedNode>,
    /// The service's other nodes.
    pub unplaced: Vec<Arc<str>>,
    /// Every pool, by name.
    pub pools: Vec<CloudPool>,
    /// What may not be as it was meant.
    pub warnings: Diagnostics,
}

/// One part of a request, and what came of it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Subrequest {
    /// Its name.
    pub name: Arc<str>,
    /// Its `topologyGroup`.
    pub group: Option<Arc<str>>,
    /// Its conditions, by the name of the policy.
    pub conditions: Vec<DeployCondition>,
    /// The contexts that meet all of them.
    pub eligible: Vec<Arc<str>>,
    /// Those of these that a rule vetoes, each with a reason.
    pub vetoes: Vec<(Arc<str>, String)>,
    /// What came of it.
    pub outcome: PlacementOutcome,
}

/// One condition of a subrequest.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DeployCondition {
    /// The policy.
    pub policy: Arc<str>,
    /// The rule of that policy.
    pub rule: Arc<str>,
    /// The contexts that the rule lists, in order.
    pub allowed: Arc<[Arc<str>]>,
}

/// What came of a subrequest.
#[derive(Clone, Debug, PartialEq)]
pub enum PlacementOutcome {
    /// It goes to these contexts.
    Placed(Vec<Arc<str>>),
    /// It could be placed, but another could not, and the strategy is `strict`.
    Withheld,
    /// It has no place.
    Failed(Shortfall),
}

/// Why a subrequest has no place.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Shortfall {
    /// No context meets all of its conditions.
    NoContext {
        /// The indexes of some conditions that conflict. It is empty if the policies list no context at all.
        conflict: Vec<usize>,
        /// Whether it is known that no fewer do. If not, still none of them can be dropped.
        is_smallest: bool,
    },
    /// Every eligible context is vetoed.
    Vetoed,
    /// No context that it may use has a pool.
    NoPool,
    /// Some of its nodes must share a pool, and need more than any pool of its contexts has free.
    TooLarge {
        /// Those of the nodes that need something.
        hosts: Vec<Arc<str>>,
        /// What one instance of each needs, together.
        demand: Resources,
    },
    /// Its nodes must stay with those of other subrequests, and no context suits them all.
    Split {
        /// The other subrequests.
        others: Vec<Arc<str>>,
        /// A node that more than one of them decides.
        node: Arc<str>,
    },
    /// Its nodes must stay with those of this other subrequest, which is proven to have no place.
    TiedTo(Arc<str>),
    /// The search found no room beside the subrequests that were placed. There may be a way all the same.
    NoPacking {
        /// What it needs, together with the subrequests whose nodes must stay with its own.
        demand: Resources,
        /// The contexts that a `placement_conflict` closes to it, each with the other subrequest and the reason.
        conflicts: Vec<(Arc<str>, Arc<str>, String)>,
        /// Its nodes of several instances. The search tried only to keep all instances of a node in one pool.
        replicated: Vec<Arc<str>>,
    },
}

/// Where a node goes.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PlacedNode {
    /// The node template's name.
    pub node: Arc<str>,
    /// Its policy context.
    pub context: Arc<str>,
    /// Its index in [`Placement::pools`], unless there are none.
    pub pool: Option<usize>,
    /// What is kept for it in that pool, over all of its instances.
    pub demand: Resources,
}

/// A pool, and what the placement takes of it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CloudPool {
    /// Its name.
    pub name: Arc<str>,
    /// Who runs it.
    pub provider: Arc<str>,
    /// The contexts in which it has resources.
    pub contexts: Vec<Arc<str>>,
    /// What it had free before. [`Resources::UNLIMITED`] stands for no bound.
    pub free: Resources,
    /// What the placed nodes take.
    pub used: Resources,
}

/// What a pool has or a host needs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Resources {
    /// CPUs.
    pub cpus: u64,
    /// Bytes of memory.
    pub memory: u64,
    /// Bytes of disk.
    pub disk: u64,
}

impl Resources {
    /// An amount without a bound.
    pub const UNLIMITED: u64 = u64::MAX;

    fn of(amounts: Amounts) -> Self {
        let [cpus, memory, disk] = amounts.map(|amount| u64::try_from(amount.max(0)).unwrap_or(Self::UNLIMITED));
        Self { cpus, memory, disk }
    }
}

impl Shortfall {
    /// Whether no search could have done better.
    pub fn is_proven(&self) -> bool {
        !matches!(self, Shortfall::NoPacking { .. })
    }
}

impl Subrequest {
    /// Whether it has a place.
    pub fn is_placed(&self) -> bool {
        matches!(self.outcome, PlacementOutcome::Placed(_))
    }
}

impl Placement {
    /// Whether the request succeeds under its strategy: every subrequest is placed, or under `easy` any.
    pub fn is_success(&self) -> bool {
        self.subrequests.iter().any(Subrequest::is_placed)
    }
}

impl Catalog {
    /// Picks a context for each subrequest of the one request that is loaded, and a pool for each node. A placement that
    /// fails is no `Err`: that is for faulty files, such as a request that names a rule which does not exist.
    ///
    /// ```
    /// let mut catalog = toscalog::Catalog::builder()
    ///     .policy("examples/placement/policy.json")
    ///     .request("examples/placement/scenario-two.json")
    ///     .path("examples/placement/wordpress.yaml")
    ///     .load()?;
    /// let placement = catalog.place(&toscalog::place::PlacementOptions::default())?;
    /// assert_eq!(placement.nodes.len(), 6);
    /// assert!(placement.nodes.iter().all(|node| &*node.context == "PolicyContext2"));
    /// # Ok::<(), toscalog::Diagnostics>(())
    /// ```
    pub fn place(&mut self, options: &PlacementOptions) -> Result<Placement, Diagnostics> {
        if self.findings.has_errors() {
            return Err(self.findings.filtered(|found| found.is_error()));
        }
        let stated = Stated::ask(self, options.service.as_deref())?;
        // Any JSON reader holds 32 bits exactly.
        let seed = stated.is_random.then(|| options.seed.unwrap_or_else(|| fastrand::u32(..).into()));
        Ok(stated.decide(seed))
    }
}
