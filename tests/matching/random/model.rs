//! A small model of a catalog, holding only what its files would say. Nothing here is inherited or defaulted.
//!
//! A data type is its name, with collections spelt `list<T>` and `map<T>`.

use std::collections::BTreeMap;

pub const ROOT: &str = "tosca.nodes.Root";
pub const NODE_CAPABILITY: &str = "tosca.capabilities.Node";
pub const STANDARD: &str = "tosca.interfaces.node.lifecycle.Standard";

pub type Named<T> = BTreeMap<String, T>;

#[derive(Clone, Debug, Default)]
pub struct Model {
    /// The parent of each type that has one, whatever its kind.
    pub parents: Named<String>,
    pub data_types: Vec<String>,
    pub capability_types: Vec<String>,
    pub interface_types: Named<Interface>,
    /// The `targets` of each policy type. An empty list is not written.
    pub policy_types: Named<Vec<String>>,
    pub relationship_types: Named<Definition>,
    pub node_types: Named<Definition>,
    pub services: Named<Service>,
    pub synonyms: Vec<(String, String)>,
}

/// What a node type or a relationship type writes itself.
#[derive(Clone, Debug, Default)]
pub struct Definition {
    /// `None` refines an inherited property and leaves its type alone.
    pub properties: Named<Option<String>>,
    pub attributes: Named<Option<String>>,
    pub capabilities: Named<String>,
    pub requirements: Named<Requirement>,
    pub interfaces: Named<Interface>,
}

#[derive(Clone, Debug)]
pub struct Requirement {
    pub capability: String,
    pub node: Option<String>,
    pub relationship: Option<String>,
    pub at_least: Option<u8>,
}

#[derive(Clone, Debug, Default)]
pub struct Interface {
    pub of_type: Option<String>,
    /// The inputs that all its operations share.
    pub inputs: Named<Parameter>,
    pub operations: Named<Operation>,
}

#[derive(Clone, Debug, Default)]
pub struct Operation {
    pub inputs: Named<Parameter>,
    pub outputs: Named<Parameter>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Parameter {
    Typed(String),
    Untyped,
    /// Wired to an input of the service.
    Input(String),
    /// Wired to a property of a node, which may be `SELF`.
    Property(String, String),
    /// Wired to an attribute of a node, which may be `SELF`.
    Attribute(String, String),
}

#[derive(Clone, Debug, Default)]
pub struct Service {
    pub inputs: Named<Parameter>,
    pub outputs: Named<Parameter>,
    pub nodes: Named<Node>,
    /// The type of each relationship template.
    pub relationships: Named<String>,
    pub workflows: Named<Operation>,
    /// A policy's type, and the node that it targets.
    pub policies: Vec<(String, Option<String>)>,
    pub mappings: Option<Mappings>,
}

#[derive(Clone, Debug, Default)]
pub struct Node {
    pub of_type: String,
    /// The input from which each assigned property gets its value.
    pub properties: Named<String>,
    pub requirements: Vec<(String, Assignment)>,
    pub interfaces: Named<Interface>,
}

#[derive(Clone, Debug)]
pub enum Assignment {
    /// To a node of the service, by a relationship type or template.
    Bound { node: String, relationship: Option<String> },
    /// To whatever has these types.
    Dangling { node: Option<String>, capability: Option<String> },
}

#[derive(Clone, Debug, Default)]
pub struct Mappings {
    pub declared: String,
    /// The input of each property, if the section is written.
    pub properties: Option<Named<String>>,
    /// The output of each attribute, if the section is written.
    pub attributes: Option<Named<String>>,
    pub capabilities: Named<(String, String)>,
    pub requirements: Named<(String, String)>,
    /// The workflow of each operation of each interface.
    pub interfaces: Named<Named<String>>,
}

impl Model {
    /// The type, its parent, and so on.
    pub fn lineage<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        std::iter::successors(Some(name), |name| self.parents.get(*name).map(String::as_str))
    }
}
