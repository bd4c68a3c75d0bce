//! An embedded Datalog engine that answers questions about OASIS TOSCA templates.

mod datalog;
mod diagnostic;
mod source;

pub use datalog::{Facts, Scalar, Value};
pub use diagnostic::{Diagnostic, Diagnostics, Severity};
pub use source::{FileId, Location, SourceFile, Sources, Span};
