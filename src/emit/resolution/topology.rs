//! A topology that can be edited: its templates by name, with copies spelt out and each section in one form.

use std::rc::Rc;

use hashbrown::HashSet;
use indexmap::IndexMap;

use super::files::{File, Origin};
use super::slots::Side;
use super::trees::{Edit, empty_map, name};
use crate::document::Tree;

/// The sections of a template that are maps, though files also write them as lists.
const NAMED_SECTIONS: [&str; 5] = ["properties", "attributes", "capabilities", "interfaces", "artifacts"];

/// An abstract node that has been replaced.
pub(super) struct Ancestor {
    pub node: String,
    /// As its definition spells it.
    pub node_type: String,
    pub service: String,
}

#[derive(Clone)]
pub(super) struct Template {
    pub body: Tree,
    pub origin: Origin,
    /// The abstract nodes that this lies within, outermost first.
    pub lineage: Vec<Rc<Ancestor>>,
    /// The requirements that only an outer template may bind.
    pub mapped: Vec<String>,
}

pub(super) type Section = IndexMap<String, Template>;

#[derive(Clone, Default)]
pub(super) struct Topology {
    /// The keys that hold no templates, such as `description`.
    pub prose: Vec<(Tree, Tree)>,
    pub inputs: Section,
    pub mappings: Option<Template>,
    pub nodes: Section,
    pub relationships: Section,
    pub groups: Section,
    /// Their names may repeat.
    pub policies: Vec<(String, Template)>,
    pub workflows: Section,
    pub outputs: Section,
}

/// A requirement assignment in its long form.
#[derive(Clone)]
pub(super) struct Assignment {
    pub name: String,
    pub keys: Tree,
}

impl Assignment {
    pub fn new(name: &str, written: &Tree) -> Self {
        let keys = match written {
            _ if written.is_blank() => empty_map(),
            Tree::Map(_) => written.clone(),
            _ => Tree::map([("node", written.clone())]),
        };
        Self { name: name.to_owned(), keys }
    }

    /// The template or the type under `node`, which TOSCA 2.0 may follow with an index.
    pub fn node(&self) -> Option<&str> {
        self.keys.child("node")?.one_or_more().first()?.spelling()
    }

    pub fn set_node(&mut self, node: &str) {
        match self.keys.child_mut("node") {
            Some(old) => old.one_or_more_mut()[0] = node.into(),
            None => {
                self.keys.remove("node");
                self.keys.entries_mut().insert(0, ("node".into(), node.into()));
            }
        }
    }

    /// How many relationships it stands for, if that is a constant.
    pub fn count(&self) -> Option<usize> {
        self.keys.child("count").map_or(Some(1), |count| count.spelling()?.parse().ok())
    }

    fn written(self) -> Tree {
        let short = self.keys.child("node").filter(|node| node.spelling().is_some() && self.keys.entries().len() == 1);
        Tree::map([(self.name, short.cloned().unwrap_or(self.keys))])
    }
}

impl Template {
    pub fn new(body: Tree, origin: Origin) -> Self {
        Self { body, origin, lineage: Vec::new(), mapped: Vec::new() }
    }

    pub fn requirements(&self) -> Vec<Assignment> {
        let written = self.body.child("requirements").map(Tree::pairs).unwrap_or_default();
        written.into_iter().map(|(key, value)| Assignment::new(name(key), value)).collect()
    }

    pub fn set_requirements(&mut self, assignments: Vec<Assignment>) {
        if assignments.is_empty() {
            self.body.remove("requirements");
        } else {
            *self.body.entry("requirements") = Tree::list(assignments.into_iter().map(Assignment::written));
        }
    }

    /// The key by which it stands for several nodes, if it does.
    pub fn count_key(&self) -> Option<&'static str> {
        let is_several = |count: &Tree| count.one_or_more().iter().any(|own| name(own) != "1");
        ["count", "occurrences", "instance_count"].into_iter().find(|key| self.body.child(key).is_some_and(is_several))
    }

    /// The value that it assigns at the end of these keys.
    pub fn assigned(&self, keys: &[&str]) -> Option<&Tree> {
        keys.iter().try_fold(&self.body, |tree, key| tree.get(key)).filter(|value| !value.is_null())
    }

    /// The inputs that a workflow declares. Within it, they hide those of the topology.
    pub fn own_inputs(&self, side: Side) -> HashSet<String> {
        let own = self.body.child("inputs").filter(|_| side == Side::Definition).map(Tree::pairs).unwrap_or_default();
        own.into_iter().map(|(key, _)| name(key).to_owned()).collect()
    }

    fn normalise(&mut self) {
        self.body.entries_mut().retain(|(_, value)| !value.is_null());
        for (key, value) in self.body.entries_mut() {
            if NAMED_SECTIONS.contains(&name(key)) {
                *value = Tree::Map(value.pairs().into_iter().cloned().collect());
            }
        }
    }

    /// Adds what `source` has and this lacks.
    fn copy(&mut self, source: &Template) {
        self.body.remove("copy");
        for (key, value) in source.body.entries() {
            let key = name(key);
            let Some(own) = self.body.child(key) else {
                *self.body.entry(key) = value.clone();
                continue;
            };
            let is_new = |(inherited, _): &&(Tree, Tree)| own.pairs().iter().all(|(key, _)| key != inherited);
            let new: Vec<_> = value.pairs().into_iter().filter(is_new).cloned().collect();
            if key == "requirements" {
                self.body.append(key, new.into_iter().map(|pair| Tree::Map(vec![pair])));
            } else if NAMED_SECTIONS.contains(&key) {
                self.body.entry(key).entries_mut().extend(new);
            }
        }
    }
}

/// The loader has refused copies that go in a circle.
fn spell_out_copies(section: &mut Section) {
    section.values_mut().for_each(Template::normalise);
    for index in 0..section.len() {
        while let Some(source) = section[index].body.word("copy").and_then(|source| section.get(source)).cloned() {
            section[index].copy(&source);
        }
    }
}

impl Topology {
    pub fn read(file: &Rc<File>) -> Self {
        let origin = Origin::new(file, &[file.topology_key()]);
        let mut topology = Self::default();
        for (key, section) in file.root.child(file.topology_key()).map_or(&[][..], Tree::entries) {
            let template = |(own, body): &(Tree, Tree)| {
                (name(own).to_owned(), Template::new(body.clone(), origin.below(&[name(key), name(own)])))
            };
            let templates = section.pairs().into_iter().map(template);
            match name(key) {
                "inputs" => topology.inputs.extend(templates),
                "node_templates" => topology.nodes.extend(templates),
                "relationship_templates" => topology.relationships.extend(templates),
                "groups" => topology.groups.extend(templates),
                "policies" => topology.policies.extend(templates),
                "workflows" => topology.workflows.extend(templates),
                "outputs" => topology.outputs.extend(templates),
                "substitution_mappings" => {
                    topology.mappings = Some(Template::new(section.clone(), origin.below(&[name(key)])))
                }
                _ => topology.prose.push((key.clone(), section.clone())),
            }
        }
        spell_out_copies(&mut topology.nodes);
        spell_out_copies(&mut topology.relationships);
        topology
    }

    pub fn templates_mut(&mut self) -> impl Iterator<Item = (Side, &mut Template)> {
        let defining = self.inputs.values_mut().chain(self.outputs.values_mut()).chain(self.workflows.values_mut());
        let assigning =
            (self.nodes.values_mut().chain(self.relationships.values_mut()).chain(self.groups.values_mut()))
                .chain(self.policies.iter_mut().map(|(_, policy)| policy))
                .chain(&mut self.mappings);
        defining
            .map(|template| (Side::Definition, template))
            .chain(assigning.map(|template| (Side::Template, template)))
    }

    /// Adds the templates of a substitute, whose names are new here.
    pub fn extend(&mut self, inner: Topology) {
        self.nodes.extend(inner.nodes);
        self.relationships.extend(inner.relationships);
        self.groups.extend(inner.groups);
        self.policies.extend(inner.policies);
        self.workflows.extend(inner.workflows);
    }

    /// The template of this name under this key.
    pub fn find(&self, key: &str, name: &str) -> Option<&Template> {
        match key {
            "inputs" => self.inputs.get(name),
            "node_templates" => self.nodes.get(name),
            "relationship_templates" => self.relationships.get(name),
            "groups" => self.groups.get(name),
            "policies" => self.policies.iter().find(|(own, _)| own == name).map(|(_, policy)| policy),
            "workflows" => self.workflows.get(name),
            "outputs" => self.outputs.get(name),
            _ => None,
        }
    }

    pub fn tree(&self) -> Tree {
        let map = |section: &Section| Tree::map(section.iter().map(|(name, own)| (name.as_str(), own.body.clone())));
        let policies = self.policies.iter().map(|(name, policy)| Tree::map([(name.as_str(), policy.body.clone())]));
        let sections = [
            ("inputs", map(&self.inputs)),
            ("substitution_mappings", self.mappings.as_ref().map_or_else(empty_map, |mappings| mappings.body.clone())),
            ("node_templates", map(&self.nodes)),
            ("relationship_templates", map(&self.relationships)),
            ("groups", map(&self.groups)),
            ("policies", Tree::list(policies)),
            ("workflows", map(&self.workflows)),
            ("outputs", map(&self.outputs)),
        ];
        let written = sections.into_iter().filter(|(key, section)| *key == "node_templates" || !section.is_blank());
        Tree::Map(self.prose.iter().cloned().chain(written.map(|(key, section)| (key.into(), section))).collect())
    }
}
