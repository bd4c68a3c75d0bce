#![doc = include_str!("../docs/library.md")]

mod catalog;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod datalog;
mod diagnostic;
mod document;
mod emit;
#[cfg(fuzzing)]
pub mod fuzzing;
mod placement;
mod protocol;
#[cfg(feature = "cli")]
mod report;
mod source;
mod tosca;

pub use catalog::{Catalog, CatalogBuilder, SHIPPED_RULES};
pub use datalog::{
    Action, Answers, Budget, Column, ColumnIndex, Engine, Facts, FromRow, FromValue, Heading, Interrupter, IntoRow,
    Predicate, Query, Row, Scalar, Script, Type, Value,
};
pub use diagnostic::{Diagnostic, Diagnostics, ErrorKind, Severity};
pub use source::{FileId, Location, SourceFile, Sources, Span};
pub use tosca::{ImportOptions, Progress, RemoteOptions};

/// Adapters and the plans of operations in them, from [`Catalog::adapt`] and [`Catalog::minimal_plans`].
pub mod adapt {
    pub use crate::catalog::{Feed, Operation, Plan, Plans, Source, Step};
    pub use crate::emit::adapter::{Adapter, AdapterFile, AdapterOptions, Binding};
}

/// Verdicts on management protocols and their counterexamples, from [`Catalog::conform`].
pub mod conform {
    pub use crate::catalog::{
        Configuration, Conformance, Counterexample, Coverage, Difference, DifferenceKind, ProtocolAction,
        ProtocolMatch, ProtocolStep, Relation,
    };
}

/// Why a fact holds or does not, from [`Engine::explain`], and what rules cost, from [`Engine::take_profile`].
pub mod explain {
    pub use crate::datalog::{Cause, Explanation, Fact, Inference, Obstacle, Premise, Proof, RuleProfile};
}

/// Policy contexts and pools for a request, from [`Catalog::place`].
pub mod place {
    pub use crate::catalog::{
        CloudPool, DeployCondition, PlacedNode, Placement, PlacementOptions, PlacementOutcome, Resources, Shortfall,
        Subrequest,
    };
}
