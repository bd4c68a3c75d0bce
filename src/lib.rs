//! An embedded Datalog engine that answers questions about OASIS TOSCA templates.

mod datalog;
mod diagnostic;
mod document;
mod source;
mod tosca;

pub use datalog::{
    Action, Answers, Budget, Column, Engine, Facts, Heading, Interrupter, Predicate, Query, Row, Scalar, Script, Type,
    Value,
};
pub use diagnostic::{Diagnostic, Diagnostics, Severity};
pub use source::{FileId, Location, SourceFile, Sources, Span};
pub use tosca::ImportOptions;
