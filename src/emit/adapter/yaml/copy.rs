//! The service's copy: it defines the seam, declares that it substitutes for it, and exposes what was inside.

use std::collections::BTreeSet;

use super::scope::Scope;
use super::{Handover, all_named, entries, filter, named, slot, sparse, step};
use crate::diagnostic::Diagnostic;
use crate::document::{Document, Tree};
use crate::emit::adapter::design::{Design, Feature, Names, Offer};
use crate::emit::adapter::operations::{Call, grouped};
use crate::emit::adapter::pair::{Asked, Pair};

struct Copy<'a, 'c> {
    pair: &'a mut Pair<'c>,
    design: &'a Design,
    scope: Scope<'a>,
    topology: Tree,
    /// The service's own substitution mappings.
    old: Tree,
    /// The sections of the seam, and those of the new mappings.
    seam: Tree,
    mappings: Tree,
    handover: Handover,
    notes: &'a mut Vec<String>,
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
    let mut copy = Copy { pair, design, scope, topology, old, seam, mappings, handover: Handover::default(), notes };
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
            only => Vec::from_iter(Some(only.clone()).filter(|only| only.spelling() != Some("null"))),
        };
        *imports = Tree::list(earlier.into_iter().chain(added));
    }
    *topology.entry("substitution_mappings") = mappings;
    *file.entry(key) = topology;
    Ok((file, handover))
}

impl Copy<'_, '_> {
    /// Gives the seam a feature, and maps it.
    fn expose(&mut self, section: &str, name: &str, definition: Tree, mapping: Tree) {
        self.seam.entry(section).entries_mut().push((name.into(), definition));
        self.mappings.entry(section).entries_mut().push((name.into(), mapping));
    }

    /// Adds an input, an output or a workflow under a name that is free, and returns that.
    fn add(&mut self, section: &str, wish: &str, definition: Tree) -> String {
        let name =
            Names::besides(entries(self.topology.get(section)).filter_map(|(key, _)| key.spelling())).fresh(wish);
        *slot(self.topology.entry(section), &name) = definition;
        name
    }

    fn properties(&mut self) -> Asked<()> {
        let query = "inherited_facet($N, property, Name, required, false), not preset($N, Name, _)?";
        let optional = self.pair.list(query, &[])?;
        for feature in self.design.of_kind("property") {
            let mut is_optional = optional.contains(&feature.name);
            let mut default = None;
            if let Some(offer) = &feature.offer {
                let input = match &feature.input {
                    None if offer.is_inside() => self.lift(feature, offer)?,
                    input => input.clone(),
                };
                if let Some(definition) = input.as_ref().and_then(|input| named(self.topology.get("inputs"), input)) {
                    default = definition.get("default").filter(|value| **value != Tree::Plain("null".into())).cloned();
                    is_optional &=
                        default.is_some() || definition.get("required").and_then(Tree::spelling) == Some("false");
                }
                let mapping = match &input {
                    Some(input) => Some(self.scope.parameter_mapping(input)),
                    None if offer.is_inside() => None,
                    None => named(self.old.get("properties"), &offer.name).cloned(),
                };
                let mut definition = self.scope.schema(&feature.of_type);
                if is_optional || mapping.is_none() || definition.entries().is_empty() {
                    *definition.entry("required") = (!is_optional && mapping.is_some()).into();
                }
                match mapping {
                    Some(mapping) => self.expose("properties", &feature.seam, definition, mapping),
                    None => *self.seam.entry("properties").entry(&feature.seam) = definition,
                }
            }
            if is_optional {
                self.handover.optional.insert(feature.name.clone(), default);
            }
        }
        Ok(())
    }

    /// Has an inner property read a new input, whose default is the value that it had.
    fn lift(&mut self, feature: &Feature, offer: &Offer) -> Asked<Option<String>> {
        let Offer { label, name, of_type, place, holder, via } = offer;
        let at = [&**place, holder, via, name];
        let holder_type = self.pair.list("inner_holder($S, $0, $1, $2, Type)?", &at)?.pop().unwrap_or_default();
        if self.pair.holds("inherited_facet($0, property, $1, value, _)?", &[&holder_type, name])? {
            self.notes
                .push(format!("`{label}` is fixed by its type, so the value of `{}` is not passed on", feature.name));
            return Ok(None);
        }
        let is_computed = self.pair.holds("inner_value($S, $0, $1, $2, $3, _V), holds_call(_V, _)?", &at)?;
        let known = self.pair.answers("inner_value($S, $0, $1, $2, $3, Value)?", &at)?;
        let known = known.values().first().map(|value| self.scope.constant(value, of_type));
        let written =
            self.holders(offer, &holder_type).into_iter().find_map(|own| named(own.get("properties"), name).cloned());
        let earlier = written.filter(|value| *value != Tree::Plain("null".into())).or(known);
        let mut definition = self.scope.schema(of_type);
        match &earlier {
            _ if is_computed => {
                self.notes.push(format!("`{label}` was computed, and now takes the value of `{}`", feature.name));
            }
            Some(value) => *definition.entry("default") = value.clone(),
            None if self
                .pair
                .holds("inherited_facet($0, property, $1, required, false)?", &[&holder_type, name])? =>
            {
                *definition.entry("required") = false.into();
            }
            None => {}
        }
        let input = self.add("inputs", name, definition);
        let value = self.scope.call("get_input", &*input);
        self.holders(offer, &holder_type)
            .into_iter()
            .for_each(|own| *slot(own.entry("properties"), name) = value.clone());
        // A template that copies the holder keeps the value that it had.
        let query = "template_element(_E, $S, $0, Name), element_facet(_E, copy, $1)?";
        for copier in self.pair.list(query, &at)? {
            let template = slot(self.topology.entry(&format!("{place}_templates")), &copier);
            if let Some(value) = earlier.clone().filter(|_| named(template.get("properties"), name).is_none()) {
                *slot(template.entry("properties"), name) = value;
            }
        }
        Ok(Some(input))
    }

    /// The templates, or the relationships inside requirement assignments, that hold an inner feature.
    fn holders(&mut self, offer: &Offer, of_type: &str) -> Vec<&mut Tree> {
        let section = if offer.place == "relationship" { "relationship_templates" } else { "node_templates" };
        let template = slot(self.topology.entry(section), &offer.holder);
        if offer.place != "requirement" {
            return vec![template];
        }
        let mut relationships = Vec::new();
        for assignment in all_named(template.entry("requirements"), &offer.via) {
            if assignment.spelling().is_some() {
                *assignment = Tree::map([("node", assignment.clone())]);
            }
            let relationship = assignment.entry("relationship");
            if relationship.get("type").is_none() {
                let written = relationship.spelling().map(Tree::from);
                *relationship.entry("type") = written.unwrap_or_else(|| self.scope.name(of_type));
            }
            relationships.push(relationship);
        }
        relationships
    }

    fn settings(&mut self) -> Asked<()> {
        for setting in &self.design.settings {
            let is_text = self.pair.holds("data_base($0, _Base), _Base in {string, version}?", &[&setting.of_type])?;
            let value = match Document::glance(&setting.value) {
                _ if is_text => self.scope.text(&setting.value),
                Some(document) => document.root().into(),
                None => {
                    let error = Diagnostic::error("bad-set", format!("the value for `{}` is not YAML", setting.input));
                    return self.pair.fail(vec![error.help("write a list as `[a, b]` and a map as `{key: value}`")]);
                }
            };
            // With the input's constraints on the seam, `check` holds the value to them.
            let mut definition =
                self.scope.schema(if setting.of_type == "any" { guessed_type(&value) } else { &setting.of_type });
            let input = named(self.topology.get("inputs"), &setting.input);
            for key in ["constraints", "validation"] {
                input.and_then(|input| input.get(key)).into_iter().for_each(|own| *definition.entry(key) = own.clone());
            }
            self.expose("properties", &setting.seam, definition, self.scope.parameter_mapping(&setting.input));
            self.handover.constants.push((setting.seam.clone(), value));
        }
        Ok(())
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

    /// What says when the service is the right one goes to the wrapper, since the copy is the only one for the seam.
    fn selection(&mut self) -> Asked<()> {
        self.handover.policies = entries(self.topology.get("policies")).cloned().collect();
        if let Some(written) = self.old.get("substitution_filter") {
            let (kept, is_whole) = filter::carried(self.design, written);
            self.handover.filter = Some(kept);
            if !is_whole {
                self.notes.push("the `substitution_filter` lost its clauses on what the node type lacks".to_owned());
            }
        }
        for path in self.pair.list("mapped_path($S, _, Path, _)?", &[])? {
            self.notes.push(format!("the mapping of `{path}` is not carried over"));
        }
        Ok(())
    }
}

/// A property needs a type, where an input may go without.
fn guessed_type(value: &Tree) -> &'static str {
    use crate::document::{Shape, plain_shape};
    match value {
        Tree::List(_) => "list",
        Tree::Map(_) => "map",
        Tree::Text(_) => "string",
        Tree::Plain(text) => match plain_shape(text) {
            Shape::Bool(_) => "boolean",
            Shape::Int(_) => "integer",
            Shape::Float(_) => "float",
            _ => "string",
        },
    }
}
