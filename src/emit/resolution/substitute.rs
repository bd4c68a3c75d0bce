//! A service of the catalog, ready to be put in the place of a node.

use std::collections::BTreeMap;
use std::rc::Rc;

use hashbrown::HashMap;

use super::ask::{Asker, NodeType};
use super::files::Origin;
use super::topology::Topology;
use super::trees::{Edit, name};
use crate::catalog::Arguments;
use crate::diagnostic::Diagnostics;
use crate::document::Tree;

/// An inner node and one of its features.
pub(super) type Port = (String, String);

/// One entry of the requirement mappings.
#[derive(Default)]
pub(super) struct RequirementMapping {
    /// How many assignments it takes, if it says so.
    pub count: Option<usize>,
    /// A feature of "" is a selectable node, whose place the target takes.
    pub ports: Vec<Port>,
}

/// What a property or an attribute is mapped to.
pub(super) enum Mapped {
    /// An input or an output.
    Parameter(String),
    /// A template, perhaps one of its capabilities or requirements, and a property or an attribute of that.
    Inner(Vec<String>),
    Constant(Tree),
}

pub(super) struct Substitute {
    pub service: String,
    pub topology: Topology,
    /// That of the mappings.
    pub origin: Origin,
    pub types: HashMap<String, Rc<NodeType>>,
    pub properties: BTreeMap<String, Mapped>,
    pub attributes: BTreeMap<String, Mapped>,
    pub capabilities: HashMap<String, Port>,
    /// In the order written.
    pub requirements: Vec<(String, RequirementMapping)>,
    /// By interface and operation.
    pub workflows: HashMap<(String, String), String>,
    /// The same, to a node, an interface and an operation. Operations are "" for a whole interface.
    pub operations: HashMap<(String, String), [String; 3]>,
}

impl Substitute {
    pub fn new(service: &str, mut topology: Topology, asker: &mut Asker) -> Result<Self, Diagnostics> {
        let mappings = topology.mappings.take().expect("a candidate has substitution mappings");
        let s = &[("S", service)];
        let mut types = HashMap::new();
        for [node, id] in asker.rows_with("node($S, Node, Type)", s)? {
            types.insert(node, asker.node_type(&id)?);
        }
        for (own, policy) in topology.policies.iter_mut().filter(|(_, policy)| policy.body.child("targets").is_none()) {
            for [node] in asker.rows_with("governed_node($S, $Policy, Node)", &[("S", service), ("Policy", own)])? {
                policy.body.append("targets", [node.into()]);
            }
        }
        let mut values = |kind: &str, section: &str, predicate: &str| {
            let mut found = BTreeMap::new();
            for [own, parameter] in asker.rows_with(&format!("{predicate}($S, Name, Parameter)"), s)? {
                found.insert(own, Mapped::Parameter(parameter));
            }
            for [own, path @ ..] in
                asker.rows_with::<4>(&format!("mapped_inner($S, {kind}, Name, Template, Via, Inner)"), s)?
            {
                found.insert(own, Mapped::Inner(path.into_iter().filter(|step| !step.is_empty()).collect()));
            }
            let written = mappings.body.child(section).map(Tree::pairs).unwrap_or_default();
            for [own] in asker.rows_with(&format!("mapped_value($S, {kind}, Name, _)"), s)? {
                let Some((_, value)) = written.iter().find(|(key, _)| name(key) == own) else { continue };
                let value = value.get("value").filter(|_| value.entries().len() == 1).unwrap_or(value);
                found.insert(own, Mapped::Constant(value.clone()));
            }
            Ok::<_, Diagnostics>(found)
        };
        let properties = values("property", "properties", "mapped_input")?;
        let attributes = values("attribute", "attributes", "mapped_output")?;
        let capabilities = asker.rows_with("mapped_capability($S, Name, Node, Inner)", s)?;
        let workflows = asker.rows_with("mapped_operation($S, Interface, Op, Workflow)", s)?;
        let operations = asker.rows_with::<5>("mapped_node_operation($S, Interface, Op, Node, Its, Inner)", s)?;
        let requirements = requirement_mappings(s, asker)?;
        let origin = mappings.origin.clone();
        topology.mappings = Some(mappings);
        Ok(Self {
            service: service.to_owned(),
            topology,
            origin,
            types,
            properties,
            attributes,
            capabilities: capabilities.into_iter().map(|[own, node, inner]| (own, (node, inner))).collect(),
            requirements,
            workflows: workflows.into_iter().map(|[interface, op, workflow]| ((interface, op), workflow)).collect(),
            operations: operations.into_iter().map(|[interface, op, inner @ ..]| ((interface, op), inner)).collect(),
        })
    }

    pub fn mappings_of(&self, requirement: &str) -> Vec<&RequirementMapping> {
        let fitting = self.requirements.iter().filter(|(own, mapping)| own == requirement && !mapping.ports.is_empty());
        fitting.map(|(_, mapping)| mapping).collect()
    }

    /// The entries of `properties` or `attributes` whose key is a TOSCA 2.0 path, each with its parameter.
    pub fn path_mappings(&self, section: &str) -> Vec<(Vec<&str>, &str)> {
        let written = self.topology.mappings.as_ref().and_then(|own| own.body.child(section)).map(Tree::pairs);
        let paths = written.unwrap_or_default().into_iter().filter(|(key, _)| !key.items().is_empty());
        paths
            .filter_map(|(key, value)| {
                Some((key.items().iter().map(name).collect(), value.one_or_more().first()?.spelling()?))
            })
            .collect()
    }
}

/// The entries of the service `$S` in the order written, and then those that point to nothing.
fn requirement_mappings(s: Arguments<'_>, asker: &mut Asker) -> Result<Vec<(String, RequirementMapping)>, Diagnostics> {
    let mut entries = BTreeMap::new();
    for [own, index, count, node, inner] in
        asker.rows_with("mapped_requirement_entry($S, Name, Index, Count, Node, Inner)", s)?
    {
        let count = (!count.is_empty()).then(|| count.parse().unwrap_or(usize::MAX));
        let entry = entries.entry(index.parse::<usize>().ok());
        entry.or_insert((own, RequirementMapping { count, ports: Vec::new() })).1.ports.push((node, inner));
    }
    let blank = "substitution_entry($S, requirement, Name), not mapped_requirement_entry($S, Name, _, _, _, _)";
    let blank = asker.rows_with(blank, s)?.into_iter().map(|[own]| (own, RequirementMapping::default()));
    Ok(entries.into_values().chain(blank).collect())
}
