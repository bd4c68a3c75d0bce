//! The service's copy: it defines the seam, declares that it substitutes for it, and exposes what was inside.

use std::collections::BTreeSet;

use super::scope::Scope;
use super::{Handover, entries, filter, named, sequence, slot, sparse, step};
use crate::document::Tree;
use crate::emit::adapter::design::Design;
use crate::emit::adapter::operations::{Call, grouped};
use crate::emit::adapter::pair::{Asked, Pair};
use crate::emit::names::Names;

pub(super) struct Copy<'a, 'c> {
    pub pair: &'a mut Pair<'c>,
    pub design: &'a Design,
    pub scope: Scope<'a>,
    pub topology: Tree,
    /// The service's own substitution mappings.
    pub old: Tree,
    /// The sections of the seam, and those of the new mappings.
    pub seam: Tree,
    mappings: Tree,
    /// The clauses that stand for properties that are mapped to constants.
    pub demands: Vec<(String, Tree)>,
    pub handover: Handover,
    pub notes: &'a mut Vec<String>,
}

pub(super) fn write<'a>(
    pair: &'a mut Pair<'_>,
    design: &'a Design,
    mut scope: Scope<'a>,
    mut file: Tree,
    notes: &'a mut Vec<String>,
) -> Asked<(Tree, Handover)> {
    let key = if file.get("service_template").is_some() { "service_template" } else { "topology_template" };
    let mut topology = file.remove(key).unwrap_or(Tree::Map(Vec::new()));
    let old = topology.remove("substitution_mappings").unwrap_or(Tree::Map(Vec::new()));
    let seam = scope.node_type("The boundary of this service, as its adapter uses it.", []);
    let mappings = Tree::map([("node_type", &*design.seam_type)]);
    let mut copy = Copy {
        pair,
        design,
        scope,
        topology,
        old,
        seam,
        mappings,
        demands: Vec::new(),
        handover: Handover::default(),
        notes,
    };
    copy.properties()?;
    copy.settings()?;
    copy.attributes();
    copy.capabilities();
    copy.requirements()?;
    copy.interfaces(&mut file);
    copy.selection()?;

    let Copy { mut topology, seam, mappings, handover, .. } = copy;
    scope = copy.scope;
    *slot(slot(&mut file, "node_types"), &design.seam_type) = seam;
    let added = scope.imports();
    if !added.is_empty() {
        let imports = file.entry("imports");
        let earlier = match &*imports {
            Tree::Map(own) if imports.get("file").is_none() => own.iter().map(|(_, import)| import.clone()).collect(),
            Tree::List(items) => items.clone(),
            only => Vec::from_iter(Some(only.clone()).filter(|only| !only.is_null())),
        };
        *imports = Tree::list(earlier.into_iter().chain(added));
    }
    *topology.entry("substitution_mappings") = mappings;
    *file.entry(key) = topology;
    Ok((file, handover))
}

impl Copy<'_, '_> {
    /// Gives the seam a feature, and maps it.
    pub fn expose(&mut self, section: &str, name: &str, definition: Tree, mapping: Tree) {
        self.seam.entry(section).entries_mut().push((name.into(), definition));
        self.mappings.entry(section).entries_mut().push((name.into(), mapping));
    }

    /// Adds an input, an output or a workflow under a name that is free, and returns that.
    pub fn add(&mut self, section: &str, wish: &str, definition: Tree) -> String {
        let name =
            Names::besides(entries(self.topology.get(section)).filter_map(|(key, _)| key.spelling())).fresh(wish);
        *slot(self.topology.entry(section), &name) = definition;
        name
    }

    fn attributes(&mut self) {
        for (feature, offer) in self.design.bound("attribute") {
            let mapping = if offer.is_inside() {
                let steps = [&*offer.holder, "RELATIONSHIP", &offer.via, &offer.name].into_iter().enumerate();
                let is_kept =
                    |index| matches!(index, 0 | 3) || !offer.via.is_empty() && (index == 2 || self.scope.is_two);
                let path = Tree::list(steps.filter(|&(index, _)| is_kept(index)).map(|(_, step)| step));
                let mut output = self.scope.schema(&offer.of_type);
                *output.entry("value") = self.scope.call("get_attribute", path);
                let output = self.add("outputs", &offer.name, output);
                self.scope.parameter_mapping(&output)
            } else {
                let written = named(self.old.get("attributes"), &offer.name).cloned();
                written.unwrap_or_else(|| self.scope.parameter_mapping(&offer.name))
            };
            let definition = self.scope.schema(&feature.of_type);
            self.expose("attributes", &feature.seam, definition, mapping);
        }
    }

    fn capabilities(&mut self) {
        for (feature, offer) in self.design.bound("capability") {
            let written = named(self.old.get("capabilities"), &offer.name).filter(|_| !offer.is_inside()).cloned();
            let definition = self.scope.schema(&feature.of_type);
            let mapping = written.unwrap_or_else(|| Tree::list([&*offer.holder, &offer.name]));
            self.expose("capabilities", &feature.seam, definition, mapping);
        }
    }

    fn requirements(&mut self) -> Asked<()> {
        let sources = self.pair.rows::<3>("requirement_source($S, Name, Node, Inner)?", &[])?;
        let unmapped = self
            .pair
            .list("requirement_source($S, Name, _N, _I), _I != \"\", not mapped_requirement($S, Name, _N, _I)?", &[])?;
        let mut mappings = Vec::new();
        for requirement in self.design.needed(true) {
            // TOSCA 2.0 maps the assignments of one requirement by turns, and such entries are kept as they are.
            if let ([need], true) =
                (&requirement.needs[..], self.scope.is_two && !unmapped.contains(&requirement.needs[0]))
            {
                for (key, target) in entries(self.old.get("requirements")) {
                    let name = Tree::from(&*requirement.seam);
                    match key.items() {
                        [own, count] if own.spelling() == Some(need) => {
                            mappings.push((Tree::list([name, count.clone()]), target.clone()))
                        }
                        _ if key.spelling() == Some(need) => mappings.push((name, target.clone())),
                        _ => {}
                    }
                }
                continue;
            }
            let own = sources.iter().filter(|[name, ..]| requirement.needs.contains(name));
            let own: BTreeSet<_> = own.map(|[_, node, inner]| [node.as_str(), inner]).collect();
            let mut targets: Vec<_> = own
                .into_iter()
                .map(|path| if path[1].is_empty() { path[0].into() } else { Tree::list(path) })
                .collect();
            let only = if targets.len() == 1 { targets.pop() } else { None };
            mappings.push((requirement.seam.as_str().into(), only.unwrap_or(Tree::List(targets))));
        }
        if !mappings.is_empty() {
            *self.seam.entry("requirements") = self.scope.requirements(self.design.needed(true));
            *self.mappings.entry("requirements") = self.scope.requirement_mappings(mappings);
        }
        Ok(())
    }

    fn interfaces(&mut self, file: &mut Tree) {
        for (interface, calls) in grouped(&self.design.operations.calls, |call| &call.interface) {
            let operations =
                Tree::map(calls.iter().map(|call| (&*call.name, self.scope.signature(&call.signature, |_| None))));
            let parent = (!self.scope.is_two).then(|| ("derived_from", "tosca.interfaces.Root".into()));
            let name = format!("{}_{interface}", self.design.name);
            *slot(file.entry("interface_types"), &name) =
                sparse(parent.into_iter().chain([("operations", operations)]));
            let mapping = Tree::map(calls.iter().map(|call| (&*call.name, self.workflow(call))));
            self.expose("interfaces", interface, Tree::map([("type", name)]), mapping);
        }
    }

    /// The workflow that the call runs. The operation of a node gets one of its own.
    fn workflow(&mut self, call: &Call) -> String {
        let [kind, target, interface, operation] = &call.runs;
        if kind == "workflow" {
            return target.clone();
        }
        let outputs = call.signature.outputs.iter();
        let outputs = Tree::map(
            outputs.map(|own| (&*own.name, self.scope.operation_output([target, interface, operation], &own.name))),
        );
        let mut workflow = self.scope.signature(&call.signature, |name| outputs.get(name).cloned());
        let inputs =
            Tree::map(call.signature.inputs.iter().map(|own| (&*own.name, self.scope.call("get_input", &*own.name))));
        *workflow.entry("steps") = Tree::map([(&*call.name, step(target, interface, operation, inputs))]);
        self.add("workflows", &format!("{}_{}", call.interface, call.name), workflow)
    }

    /// The service's management protocol speaks of the boundary that the copy gives up.
    fn drop_protocols(&mut self) -> Asked<()> {
        let names = self.pair.list("service_protocol($S, _P), template_element(_P, $S, policy, Name)?", &[])?;
        if names.is_empty() {
            return Ok(());
        }
        let is_kept = |(name, policy): &&(Tree, Tree)| {
            policy.get("targets").is_some_and(|targets| !targets.items().is_empty())
                || !names.iter().any(|own| name.spelling() == Some(own))
        };
        let policies = self.topology.remove("policies");
        let kept: Vec<_> = entries(policies.as_ref()).filter(is_kept).cloned().collect();
        if !kept.is_empty() {
            *self.topology.entry("policies") = sequence(kept);
        }
        self.notes.extend(names.iter().map(|name| format!("the management protocol `{name}` is not carried over")));
        Ok(())
    }

    /// What says when the service is the right one goes to the wrapper, since the copy is the only one for the seam.
    fn selection(&mut self) -> Asked<()> {
        self.drop_protocols()?;
        self.handover.policies = entries(self.topology.get("policies")).cloned().collect();
        if let Some(written) = self.old.get("substitution_filter") {
            let (kept, is_whole) = filter::carried(self.design, written);
            self.handover.filter = Some(kept);
            if !is_whole {
                self.notes.push("the `substitution_filter` lost its clauses on what the node type lacks".to_owned());
            }
        }
        if !self.demands.is_empty() {
            let section = self.handover.filter.get_or_insert(Tree::Map(Vec::new())).entry("properties");
            let demands = self.demands.drain(..).map(|(name, clause)| (name.into(), clause));
            *section = sequence(entries(Some(section)).cloned().chain(demands));
        }
        for path in self.pair.list("mapped_path($S, _, Path, _)?", &[])? {
            self.notes.push(format!("the mapping of `{path}` is not carried over"));
        }
        Ok(())
    }
}
