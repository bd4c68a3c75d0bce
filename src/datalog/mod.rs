//! The Datalog engine. It knows nothing of TOSCA.

mod facts;
mod interner;
mod value;

pub use facts::Facts;
pub use value::{Scalar, Value};
