//! Writes an adapter in the Simple Profile or in TOSCA 2.0, whichever the service is in.

mod copy;
mod filter;
mod scope;
mod values;
mod wrapper;

use std::collections::BTreeSet;
use std::path::PathBuf;

use self::scope::Scope;
use super::bundle::Bundle;
use super::design::{Design, INNER, Requirement};
use super::operations::{Parameter, Signature};
use super::pair::{Asked, Pair};
use super::references::rewritten;
use crate::document::Tree;

pub(super) const ENTRY: &str = "adapter.yaml";

/// What the wrapper takes over from the copy.
#[derive(Default)]
struct Handover {
    /// The properties that are mandatory on neither side.
    optional: BTreeSet<String>,
    /// What the node `service` assigns to each property of the seam.
    values: Vec<(String, Tree)>,
    policies: Vec<(Tree, Tree)>,
    filter: Option<Tree>,
}

pub(super) fn write(
    pair: &mut Pair<'_>,
    design: &Design,
    bundle: &Bundle,
    notes: &mut Vec<String>,
) -> Asked<Vec<(PathBuf, String)>> {
    let original = bundle.tree(bundle.service).expect("the service's file was read before");
    let version = original.get("tosca_definitions_version").and_then(Tree::spelling).unwrap_or_default().to_owned();
    let (copy, handover) = copy::write(pair, design, Scope::of_copy(bundle, &version), original, notes)?;
    let wrapper = wrapper::write(pair, design, Scope::of_wrapper(bundle, &version), &version, handover)?;
    let copy = (bundle.path(bundle.service).to_owned(), rewritten(bundle.text(bundle.service), &copy));
    Ok(vec![(ENTRY.into(), wrapper.to_yaml()), copy])
}

/// A map without its empty sections.
fn sparse<'k>(entries: impl IntoIterator<Item = (&'k str, Tree)>) -> Tree {
    let is_filled = |value: &Tree| value.spelling().is_some() || value.items().len() + value.entries().len() > 0;
    Tree::map(entries.into_iter().filter(|(_, value)| is_filled(value)))
}

/// The entries of a map, or of the maps in a list.
fn entries(section: Option<&Tree>) -> impl Iterator<Item = &(Tree, Tree)> {
    section.into_iter().flat_map(|tree| tree.entries().iter().chain(tree.items().iter().flat_map(Tree::entries)))
}

fn named<'t>(section: Option<&'t Tree>, name: &str) -> Option<&'t Tree> {
    entries(section).find(|(key, _)| key.spelling() == Some(name)).map(|(_, value)| value)
}

/// The values under `name` in a map, or in the maps of a list.
fn all_named<'t>(section: &'t mut Tree, name: &str) -> Vec<&'t mut Tree> {
    match section {
        Tree::List(items) => items.iter_mut().flat_map(|item| all_named(item, name)).collect(),
        Tree::Map(own) => {
            own.iter_mut().filter(|(key, _)| key.spelling() == Some(name)).map(|(_, value)| value).collect()
        }
        _ => Vec::new(),
    }
}

/// The value under `name`, which is added if need be. Some files write a list where a map belongs.
fn slot<'t>(section: &'t mut Tree, name: &str) -> &'t mut Tree {
    if matches!(section, Tree::List(_)) {
        *section = Tree::Map(entries(Some(section)).cloned().collect());
    }
    section.entry(name)
}

/// A list of maps with one entry each.
fn sequence(entries: impl IntoIterator<Item = (impl Into<Tree>, Tree)>) -> Tree {
    Tree::list(entries.into_iter().map(|entry| Tree::map([entry])))
}

impl Scope<'_> {
    fn parameter(&mut self, parameter: &Parameter) -> Tree {
        let mut definition = self.schema(&parameter.of_type);
        if parameter.is_optional || definition.entries().is_empty() {
            *definition.entry("required") = (!parameter.is_optional).into();
        }
        definition
    }

    /// The `inputs` and `outputs` of an operation or a workflow. `value` says where an output comes from.
    fn signature(&mut self, signature: &Signature, value: impl Fn(&str) -> Option<Tree>) -> Tree {
        let inputs = Tree::map(signature.inputs.iter().map(|own| (&*own.name, self.parameter(own))));
        let outputs = Tree::map(signature.outputs.iter().map(|own| {
            let mut definition = self.parameter(own);
            value(&own.name).into_iter().for_each(|value| *definition.entry("value") = value);
            (&*own.name, definition)
        }));
        sparse([("inputs", inputs), ("outputs", outputs)])
    }

    fn operation_output(&self, [node, interface, operation]: [&str; 3], output: &str) -> Tree {
        self.call("get_operation_output", Tree::list([node, interface, operation, output]))
    }

    fn requirements<'r>(&mut self, requirements: impl Iterator<Item = &'r Requirement>) -> Tree {
        sequence(requirements.map(|requirement| {
            let types = [
                ("capability", &requirement.capability),
                ("node", &requirement.target),
                ("relationship", &requirement.relationship),
            ];
            let types = types.into_iter().filter(|(_, name)| !matches!(name.as_str(), "" | "any"));
            let mut definition = Tree::map(types.map(|(key, name)| (key, self.name(name))));
            let bounds = requirement.bounds.iter().map(|bound| Tree::Plain(bound.to_uppercase()));
            // In 2.0 no bounds mean any number, and a lower bound of 0 would deny that the service needs a target.
            if !self.is_two || requirement.bounds[0] != "0" {
                *definition.entry(if self.is_two { "count_range" } else { "occurrences" }) = Tree::list(bounds);
            }
            (&*requirement.seam, definition)
        }))
    }

    /// A node type with these sections.
    fn node_type<'k>(&self, description: &str, sections: impl IntoIterator<Item = (&'k str, Tree)>) -> Tree {
        let parent = (!self.is_two).then(|| ("derived_from", "tosca.nodes.Root".into()));
        sparse(parent.into_iter().chain([("description", description.into())]).chain(sections))
    }

    /// The mapping to an input or an output.
    fn parameter_mapping(&self, name: &str) -> Tree {
        if self.is_two { name.into() } else { Tree::list([name]) }
    }

    fn requirement_mappings(&self, mappings: Vec<(Tree, Tree)>) -> Tree {
        if self.is_two { sequence(mappings) } else { Tree::Map(mappings) }
    }
}

/// A step of a workflow that calls one operation.
fn step(target: &str, interface: &str, operation: &str, inputs: Tree) -> Tree {
    let operation = Tree::from(format!("{interface}.{operation}"));
    let call =
        if inputs.entries().is_empty() { operation } else { Tree::map([("operation", operation), ("inputs", inputs)]) };
    Tree::map([("target", target.into()), ("activities", sequence([("call_operation", call)]))])
}

fn across_seam(name: &str) -> Tree {
    Tree::list([INNER, name])
}
