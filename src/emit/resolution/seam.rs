//! Where a substitute meets the topology around it: the new names of its templates, and its values in outer terms.

use std::convert::Infallible;
use std::rc::Rc;

use hashbrown::HashMap;
use indexmap::IndexMap;

use super::ask::NodeType;
use super::files::Origin;
use super::substitute::{Mapped, Port, Substitute};
use super::topology::{Ancestor, Section, Template, Topology};
use super::trees::{Edit, PATH_FUNCTIONS, Syntax, name};
use crate::diagnostic::Diagnostic;
use crate::document::Tree;
use crate::emit::names::Names;

pub(super) type Seams = IndexMap<String, Seam>;

/// One abstract node and its substitute.
pub(super) struct Seam {
    pub name: String,
    pub node: Template,
    pub node_type: Rc<NodeType>,
    pub substitute: Rc<Substitute>,
    /// The flat name of each inner node, relationship and group.
    pub names: HashMap<String, String>,
    pub workflows: HashMap<String, String>,
    /// The flat names of the nodes that take the abstract one's place.
    pub nodes: Vec<String>,
    /// The one inner node that is of the abstract node's own type. It has whatever is not mapped.
    pub mirror: Option<String>,
    /// What the abstract node assigns or its type presets.
    pub values: IndexMap<String, Tree>,
    /// The value of each of the substitute's outputs.
    pub outputs: IndexMap<String, Tree>,
}

/// Hands out names that no template has. Inputs, templates and workflows share them, which is simplest to read.
pub(super) struct Namer(Names);

impl Namer {
    pub fn new(topology: &Topology) -> Self {
        let Topology { inputs, nodes, relationships, groups, workflows, policies, .. } = topology;
        let named = [inputs, nodes, relationships, groups, workflows].into_iter().flat_map(Section::keys);
        Self(Names::besides(named.chain(policies.iter().map(|(name, _)| name)).map(String::as_str)))
    }

    pub fn fresh(&mut self, outer: &str, inner: &str) -> String {
        self.0.fresh(&format!("{outer}_{inner}"))
    }
}

impl Seam {
    pub fn new(name: &str, node: Template, node_type: Rc<NodeType>, substitute: Rc<Substitute>) -> Self {
        let assigned = node.body.child("properties").map_or(&[][..], Tree::entries);
        let assigned = assigned.iter().map(|(key, value)| (super::trees::name(key).to_owned(), value.clone()));
        let mut values: IndexMap<_, _> = node_type.presets.iter().cloned().chain(assigned).collect();
        values.retain(|_, value| !value.is_null());
        let (names, workflows, nodes, outputs) = Default::default();
        Self {
            name: name.to_owned(),
            node,
            node_type,
            substitute,
            names,
            workflows,
            nodes,
            mirror: None,
            values,
            outputs,
        }
    }

    pub fn flat(&self, inner: &str) -> String {
        self.names.get(inner).map_or(inner, String::as_str).to_owned()
    }

    pub fn capability(&self, capability: &str) -> Option<Port> {
        let mapped = self.substitute.capabilities.get(capability).map(|(node, inner)| (self.flat(node), inner.clone()));
        mapped.or_else(|| Some((self.mirror.clone()?, capability.to_owned())))
    }

    /// The one inner requirement that all assignments of this one go to.
    pub fn requirement(&self, requirement: &str) -> Option<Port> {
        match self.substitute.mappings_of(requirement)[..] {
            [] => Some((self.mirror.clone()?, requirement.to_owned())),
            [only] => only
                .ports
                .iter()
                .find(|(_, inner)| !inner.is_empty())
                .map(|(node, inner)| (self.flat(node), inner.clone())),
            _ => None,
        }
    }

    /// The node that can be spoken of as the abstract one was, if there is one.
    pub fn whole(&self) -> Option<&String> {
        self.mirror.as_ref().or(self.nodes.first().filter(|_| self.nodes.len() == 1))
    }

    /// The inner node, interface and operation that perform this operation.
    pub fn operation(&self, interface: &str, operation: &str) -> Option<[String; 3]> {
        let mapped = |operation: &str| self.substitute.operations.get(&(interface.to_owned(), operation.to_owned()));
        let exact = mapped(operation).map(|[node, its, inner]| [self.flat(node), its.clone(), inner.clone()]);
        exact
            .or_else(|| mapped("").map(|[node, its, _]| [self.flat(node), its.clone(), operation.to_owned()]))
            .or_else(|| Some([self.mirror.clone()?, interface.to_owned(), operation.to_owned()]))
    }

    /// The error for something at `origin` that needs more of the abstract node than the substitute maps.
    pub fn lacks(&self, what: &str, origin: &Origin) -> Diagnostic {
        let message =
            format!("this needs {what} of `{}`, for which `{}` has nothing", self.name, self.substitute.service);
        let error = origin.uncarried(message, "map it in the substitute, or name an inner node's own");
        error.label(self.substitute.origin.span(), "the mappings")
    }

    /// A copy of the substitute's topology under new names. `selected` gives outer nodes for selectable inner ones.
    pub fn instantiate(&mut self, selected: &HashMap<String, String>, namer: &mut Namer, syntax: Syntax) -> Topology {
        let mut inner = self.substitute.topology.clone();
        inner.mappings = None;
        inner.nodes.retain(|node, _| !selected.contains_key(node));
        // A default that reads an input is spelt out, so that it gets the input's value.
        for (node, template) in &mut inner.nodes {
            let presets = self.substitute.types.get(node).map_or(&[][..], |own| &own.presets);
            for (property, value) in presets.iter().filter(|(_, value)| syntax.input(value).is_some()) {
                if template.assigned(&["properties", property]).is_none() {
                    *template.body.entry("properties").entry(property) = value.clone();
                }
            }
        }
        let own_type = |node: &&String| self.substitute.types.get(*node).is_some_and(|own| own.id == self.node_type.id);
        let mirrors: Vec<_> = inner.nodes.keys().filter(own_type).cloned().collect();
        self.names = selected.clone();
        for section in [&mut inner.nodes, &mut inner.relationships, &mut inner.groups] {
            let mut flat =
                |own: String| self.names.entry(own).or_insert_with_key(|own| namer.fresh(&self.name, own)).clone();
            *section = std::mem::take(section).into_iter().map(|(own, template)| (flat(own), template)).collect();
        }
        inner.policies.iter_mut().for_each(|(own, _)| *own = namer.fresh(&self.name, own));
        self.workflows = inner.workflows.keys().map(|own| (own.clone(), namer.fresh(&self.name, own))).collect();
        inner.workflows = std::mem::take(&mut inner.workflows)
            .into_iter()
            .map(|(own, body)| (self.workflows[&own].clone(), body))
            .collect();
        self.nodes = inner.nodes.keys().cloned().collect();
        self.mirror = mirrors.first().filter(|_| mirrors.len() == 1).map(|own| self.flat(own));

        let (node_type, service) = (self.node_type.spelling.clone(), self.substitute.service.clone());
        let mut lineage = self.node.lineage.clone();
        lineage.push(Rc::new(Ancestor { node: self.name.clone(), node_type, service }));
        for (_, template) in inner.templates_mut() {
            template.lineage.clone_from(&lineage);
            let Ok(()) = syntax.rewrite::<Infallible>(&mut template.body, &mut |function, arguments| {
                let Some((first, rest)) = arguments.split_first().filter(|_| PATH_FUNCTIONS.contains(&function)) else {
                    return Ok(None);
                };
                Ok(self
                    .names
                    .get(name(first))
                    .map(|new| syntax.make(function, [&[new.as_str().into()], rest].concat())))
            });
        }
        self.rename_references(&mut inner);
        inner
    }

    fn rename_references(&self, inner: &mut Topology) {
        let rename = |names: &HashMap<String, String>, tree: Option<&mut Tree>| {
            for item in tree.map_or(&mut [][..], Tree::one_or_more_mut) {
                *item = names.get(name(item)).map_or(item.clone(), |new| new.as_str().into());
            }
        };
        let activities = |activities: Option<&mut Tree>| {
            for (kind, subject) in activities.map(Tree::pairs_mut).unwrap_or_default() {
                if name(kind) == "inline" {
                    rename(
                        &self.workflows,
                        if subject.spelling().is_some() { Some(subject) } else { subject.child_mut("workflow") },
                    );
                }
            }
        };
        let topology = &self.substitute.topology;
        for node in inner.nodes.values_mut() {
            let mut assignments = node.requirements();
            for assignment in &mut assignments {
                if let Some(target) = assignment.node().filter(|&target| topology.nodes.contains_key(target)) {
                    assignment.set_node(&self.flat(target));
                }
                let link = assignment.keys.child_mut("relationship");
                let link =
                    link.and_then(|link| if link.spelling().is_some() { Some(link) } else { link.child_mut("type") });
                rename(&self.names, link.filter(|link| topology.relationships.contains_key(name(link))));
            }
            node.set_requirements(assignments);
        }
        inner.groups.values_mut().for_each(|group| rename(&self.names, group.body.child_mut("members")));
        for (_, policy) in &mut inner.policies {
            rename(&self.names, policy.body.child_mut("targets"));
            for (_, trigger) in policy.body.child_mut("triggers").map(Tree::pairs_mut).unwrap_or_default() {
                rename(&self.names, trigger.child_mut("target_filter").and_then(|filter| filter.child_mut("node")));
                activities(trigger.child_mut("action"));
            }
        }
        for workflow in inner.workflows.values_mut() {
            for condition in workflow.body.child_mut("preconditions").map_or(&mut [][..], Tree::one_or_more_mut) {
                rename(&self.names, condition.child_mut("target"));
            }
            for (_, step) in workflow.body.child_mut("steps").map(Tree::pairs_mut).unwrap_or_default() {
                rename(&self.names, step.child_mut("target"));
                activities(step.child_mut("activities"));
            }
        }
    }

    /// The substitute's outputs that stand for no attribute.
    pub fn hidden_outputs(&self) -> Vec<String> {
        let paths = self.substitute.path_mappings("attributes");
        let is_shown = |output: &str| {
            self.substitute.attributes.values().any(|own| matches!(own, Mapped::Parameter(own) if own == output))
                || paths.iter().any(|&(_, own)| own == output)
                || self.node_type.has_value(output) && !self.substitute.attributes.contains_key(output)
        };
        self.substitute.topology.outputs.keys().filter(|output| !is_shown(output)).cloned().collect()
    }
}
