//! An embedded Datalog engine that answers questions about OASIS TOSCA templates.
//!
//! [`Catalog`] loads TOSCA files together with the shipped rules. [`Engine`] is the Datalog engine alone, which knows
//! nothing of TOSCA. Neither prints or exits: what goes wrong comes back as [`Diagnostics`].

mod catalog;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod datalog;
mod diagnostic;
mod document;
mod emit;
mod placement;
mod protocol;
#[cfg(feature = "cli")]
mod report;
mod source;
mod tosca;

pub use catalog::{Catalog, CatalogBuilder, Feed, Operation, Plan, Plans, SHIPPED_RULES, Source, Step};
pub use catalog::{
    CloudPool, DeployCondition, PlacedNode, Placement, PlacementOptions, PlacementOutcome, Resources, Shortfall,
    Subrequest,
};
pub use catalog::{
    Configuration, Conformance, Counterexample, Coverage, Difference, DifferenceKind, ProtocolAction, ProtocolMatch,
    ProtocolStep, Relation,
};
pub use datalog::{
    Action, Answers, Budget, Cause, Column, Engine, Explanation, Fact, Facts, Heading, Inference, Interrupter,
    Obstacle, Predicate, Premise, Proof, Query, Row, RuleProfile, Scalar, Script, Type, Value,
};
pub use diagnostic::{Diagnostic, Diagnostics, Severity};
pub use emit::adapter::{Adapter, AdapterFile, AdapterOptions, Binding};
pub use source::{FileId, Location, SourceFile, Sources, Span};
pub use tosca::{ImportOptions, RemoteOptions};
