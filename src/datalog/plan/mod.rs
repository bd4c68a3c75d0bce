//! Decides how rules are run: which rules a demand needs, their semi-naive variants, and the steps of each.
//!
//! Planning reads the sizes of stored relations and evaluates nothing. Where it needs a relation that is not there
//! yet, it stops with [`Missing`], and is started again once that has been computed.

mod build;
mod closure;
mod demand;
mod estimate;
mod factor;
mod forall;
mod fuse;
mod order;
mod stratum;

use std::cmp::Ordering;

pub(crate) use build::plan;
pub(crate) use closure::Walk;
pub(crate) use forall::as_test;
pub(crate) use stratum::{Derivation, Stratum, from_below};

use super::database::Table;
use super::graph::NodeId;
use super::interner::Id;
use super::rule::{Aggregation, Comparator, Comparison, Conjunction, Expr, Place, Term, Var};
use super::storage::Version;

/// What an atom of a rule under evaluation reads.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Source {
    /// A node of a lower stratum.
    Node(NodeId),
    /// A relation that is growing in the same fixpoint.
    Local(Table, Version),
}

/// The rows of a node that have these constants must be computed before planning can go on.
pub(crate) struct Missing {
    pub node: NodeId,
    pub columns: Vec<usize>,
    pub key: Vec<Id>,
}

/// What holds for every plan of one rule.
#[derive(Clone, Copy)]
pub(crate) struct Setting {
    /// The rule answers a demand, and so passes its bindings down however many they are.
    pub on_demand: bool,
    /// The plan runs in many rounds, which share the cost of an index.
    pub repeated: bool,
    /// The plan will run only a few times, so a cheap one is good enough.
    pub hasty: bool,
    /// Variables from this one up are free for the plan's own use.
    pub spare_vars: usize,
}

/// A conjunction to be solved for each incoming row.
#[derive(Clone)]
pub(crate) struct Goal {
    pub body: Conjunction<Source>,
    pub inputs: Vec<Var>,
    pub outputs: Vec<Var>,
    /// The output by which results should come grouped.
    pub group: Option<Var>,
    /// About how many rows come in.
    pub rows: f64,
    pub setting: Setting,
}

pub(crate) type Plan = Vec<Step>;

#[derive(Clone)]
pub(crate) struct Step {
    pub action: Action,
    /// The incoming variables that later steps need.
    pub keep: Vec<Var>,
    /// For a step that can fail: the rest of the body, as far as it does without this step. A failure counts only
    /// for a row that the rest accepts, so that a guard works wherever it is written.
    pub rest: Option<Goal>,
}

/// A search of an index.
#[derive(Clone)]
pub(crate) struct Lookup {
    pub source: Source,
    pub place: Place,
    /// The order of the index's columns. `key` is for the first of them.
    pub order: Vec<usize>,
    pub key: Vec<Term>,
    /// For a node that is not complete: the columns on which it is demanded, and their terms.
    pub demand: (Vec<usize>, Vec<Term>),
}

#[derive(Clone)]
pub(crate) enum Action {
    /// Binds the columns after the key, once for each distinct combination that every one of `also` has too.
    Join {
        lookup: Lookup,
        binds: Vec<Var>,
        also: Vec<Lookup>,
    },
    /// Keeps the rows for which the lookup finds something, or those for which it does not.
    Exists {
        lookup: Lookup,
        wanted: bool,
    },
    /// Keeps the rows for which the lookup finds values of `binds` that pass the test.
    Witness {
        lookup: Lookup,
        binds: Vec<Var>,
        test: Comparison,
    },
    /// A join without a key, which may leave out the pairs for which `own`, of `binds`, differs from `other`.
    Pair {
        lookup: Lookup,
        binds: Vec<Var>,
        own: Expr,
        other: Expr,
    },
    /// A join without a key, which may leave out the pairs that are out of bounds.
    Between {
        lookup: Lookup,
        binds: Vec<Var>,
        bounds: Bounds,
    },
    Test(Comparison),
    Assign(Var, Expr, Place),
    Members(Var, Expr, Place),
    /// Sorts rows by `keep` and drops the repeats. `nearly` says that they are in order of its first variable already.
    Sort {
        nearly: bool,
    },
    /// Keeps the rows for which the plan has no solution. `recursive` says that it reads a growing relation.
    Absent {
        inputs: Vec<Var>,
        plan: Plan,
        recursive: bool,
    },
    Aggregate {
        inputs: Vec<Var>,
        head: Aggregation,
        plans: Vec<Plan>,
        /// No tuple comes twice.
        distinct: bool,
    },
    Contain(Box<Containment>),
}

/// What the tests after a join ask of `own`, an expression of the variables that it binds.
#[derive(Clone)]
pub(crate) struct Bounds {
    pub own: Expr,
    /// How it must compare with expressions of earlier variables.
    pub limits: Vec<(Comparator, Expr)>,
    /// Only the least value within the limits matters, or only the greatest.
    pub extreme: Option<Ordering>,
}

/// One or more `forall`s that find the values of `binds` for which they all hold, instead of testing each.
#[derive(Clone)]
pub(crate) struct Containment {
    pub conditions: Vec<Condition>,
    pub binds: Vec<Var>,
    /// A right side reads a relation that is still growing.
    pub recursive: bool,
    /// The rest of the body with the `forall`s as tests, for a row that has no features and so rules nothing out.
    pub otherwise: Goal,
}

#[derive(Clone)]
pub(crate) struct Condition {
    /// Gives, from the `inputs` of each row, its features: the values of `feature` that must all be met.
    pub left: Plan,
    pub inputs: Vec<Var>,
    pub feature: Vec<Var>,
    /// Each gives, for a feature, the candidates that meet it.
    pub right: Vec<Plan>,
}
