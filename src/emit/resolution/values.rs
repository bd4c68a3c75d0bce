//! Carries the abstract node's values in, and puts the values of inputs where they are read.

use hashbrown::{HashMap, HashSet};

use super::files::Origin;
use super::seam::{Namer, Seam};
use super::substitute::Mapped;
use super::topology::{Section, Template, Topology};
use super::trees::{Edit, Syntax, name};
use crate::diagnostic::Diagnostic;
use crate::document::Tree;

/// The inputs of the flat template, and those that have been replaced by their values.
pub(super) struct Inputs<'i> {
    pub open: &'i mut Section,
    /// Each has its value as its default, so that `check` holds the value to the declaration.
    pub settled: &'i mut Section,
    /// The values that the user gives.
    pub given: &'i HashMap<String, Tree>,
}

fn is_constant(value: &Tree, syntax: Syntax) -> bool {
    let mut parts = value.items().iter().chain(value.entries().iter().map(|(_, part)| part));
    syntax.call(value).is_none() && parts.all(|part| is_constant(part, syntax))
}

/// A value from the command line has no quotes to say that it is text, so its input's type says so.
pub(super) fn as_declared(value: &Tree, input: &Template) -> Tree {
    match (value, input.body.word("type")) {
        (Tree::Plain(text), Some("string")) => text.as_str().into(),
        _ => value.clone(),
    }
}

pub(super) fn with_default(input: &Template, value: &Tree) -> Template {
    let mut input = input.clone();
    *input.body.entry("default") = value.clone();
    input
}

/// Fails if a value that is to stand in a workflow reads an input of the topology which one of its `own` would hide.
pub(super) fn refuse_hidden(
    value: &Tree,
    own: &HashSet<String>,
    syntax: Syntax,
    origin: &Origin,
) -> Result<(), Diagnostic> {
    if let Some(("get_input", [input, ..])) = syntax.call(value)
        && own.contains(name(input))
    {
        let message =
            format!("this workflow would read the template's input `{}`, which one of its own hides", name(input));
        return Err(origin.uncarried(message, "rename one of the two, or give the value with `--input`"));
    }
    let mut parts = value.items().iter().chain(value.entries().iter().map(|(_, part)| part));
    parts.try_for_each(|part| refuse_hidden(part, own, syntax, origin))
}

/// Replaces each `get_input` for which `value_of` has a value. A workflow's own inputs hide those of the topology.
pub(super) fn fill(
    topology: &mut Topology,
    syntax: Syntax,
    value_of: &mut dyn FnMut(&str) -> Option<Tree>,
) -> Result<(), Diagnostic> {
    for (side, template) in topology.templates_mut() {
        let (own, Template { body, origin, .. }) = (template.own_inputs(side), template);
        syntax.rewrite(body, &mut |function, arguments| {
            let Some((input, path)) = arguments.split_first().filter(|_| function == "get_input") else {
                return Ok(None);
            };
            let Some(value) = Some(name(input)).filter(|input| !own.contains(*input)).and_then(&mut *value_of) else {
                return Ok(None);
            };
            let message = || format!("this reads a part that the value of the input `{}` does not show", name(input));
            let part = syntax
                .part(&value, path)
                .ok_or_else(|| origin.uncarried(message(), "give a constant that has the part"))?;
            refuse_hidden(&part, &own, syntax, origin).map(|()| Some(part))
        })?;
    }
    Ok(())
}

/// Removes the properties that are assigned an input for which there is no value, and need be none.
fn unassign(tree: &mut Tree, unset: &HashSet<String>, syntax: Syntax) {
    for (key, value) in tree.pairs_mut() {
        if let ("properties", Tree::Map(entries)) = (name(key), &mut *value) {
            entries.retain(|(_, value)| !syntax.input(value).is_some_and(|input| unset.contains(input)));
        }
        unassign(value, unset, syntax);
    }
}

/// What an inner input demands of its value is demanded of the outer input that supplies it.
fn narrow(outer: &mut Template, inner: &Template, syntax: Syntax) {
    if let Some(constraints) = inner.body.child("constraints") {
        let known = outer.body.child("constraints").map_or(&[][..], Tree::one_or_more).to_vec();
        outer.body.append("constraints", constraints.one_or_more().iter().filter(|new| !known.contains(new)).cloned());
    }
    if let Some(new) = inner.body.child("validation") {
        *outer.body.entry("validation") = match outer.body.child("validation") {
            Some(old) if old != new => syntax.make("and", vec![old.clone(), new.clone()]),
            _ => new.clone(),
        };
    }
}

impl Seam {
    /// The value at a TOSCA 2.0 path: a property of a capability, or of relationships.
    fn at_path(&self, path: &[&str]) -> Option<Tree> {
        match *path {
            ["CAPABILITY", capability, property] => {
                self.node.assigned(&["capabilities", capability, "properties", property]).cloned()
            }
            ["RELATIONSHIP", requirement, ref index @ .., property] => {
                let assignments = self.node.requirements().into_iter().filter(|own| own.name == requirement);
                let mut values =
                    assignments.map(|own| own.keys.child("relationship")?.child("properties")?.get(property).cloned());
                match index {
                    ["ALL"] => Some(Tree::List(values.collect::<Option<_>>()?)),
                    _ => values.nth(index.first().map_or(Some(0), |index| index.parse().ok())?)?,
                }
            }
            _ => None,
        }
    }

    /// What the abstract node gives the `declared` inputs: by the mappings, or else by their names.
    fn supplied(&self, declared: &Section) -> Result<HashMap<String, Tree>, Diagnostic> {
        let mappings = &self.substitute.properties;
        let is_by_name =
            |own: &String| declared.contains_key(own) && !matches!(mappings.get(own), Some(Mapped::Parameter(_)));
        let mut supplied: HashMap<_, _> = self
            .values
            .iter()
            .filter(|(own, _)| is_by_name(own))
            .map(|(own, value)| (own.clone(), value.clone()))
            .collect();
        let mut mapped = Vec::new();
        for (property, mapping) in mappings {
            match mapping {
                Mapped::Parameter(input) => {
                    mapped.push((vec![property.as_str()], input.as_str(), self.values.get(property).cloned()))
                }
                Mapped::Constant(value) if declared.contains_key(property) => {
                    supplied.insert(property.clone(), value.clone());
                }
                Mapped::Constant(_) | Mapped::Inner(_) => {}
            }
        }
        mapped.iter().for_each(|(_, input, _)| _ = supplied.remove(*input));
        for (path, input) in self.substitute.path_mappings("properties") {
            let value = self.at_path(&path);
            mapped.push((path, input, value));
        }
        let mut givers = HashMap::new();
        for (path, input, value) in mapped {
            let Some(value) = value else { continue };
            let own = path.join(".");
            if let Some(other) = givers.insert(input, own.clone()).filter(|_| supplied[input] != value) {
                let message = format!(
                    "`{other}` and `{own}` of `{}` differ, and are both mapped to the input `{input}`",
                    self.name
                );
                let error =
                    self.node.origin.uncarried(message, "give them one value, or map each to an input of its own");
                return Err(error.label(self.substitute.origin.span(), "the mappings"));
            }
            supplied.insert(input.to_owned(), value);
        }
        Ok(supplied)
    }

    /// Gives each input that `inner` reads a value. One that has none becomes an input of the flat template, and its
    /// new name is returned.
    pub fn wire_inputs(
        &mut self,
        inner: &mut Topology,
        inputs: Inputs<'_>,
        namer: &mut Namer,
        syntax: Syntax,
    ) -> Result<Vec<String>, Diagnostic> {
        let declared = std::mem::take(&mut inner.inputs);
        let mut wired = self.supplied(&declared)?;
        let mut unset = HashSet::new();
        for (own, input) in &declared {
            match wired.get(own) {
                Some(value) if is_constant(value, syntax) => {
                    inputs.settled.insert(format!("{own} of {}", self.name), with_default(input, value));
                }
                Some(value) => {
                    syntax
                        .input(value)
                        .and_then(|outer| inputs.open.get_mut(outer))
                        .into_iter()
                        .for_each(|outer| narrow(outer, input, syntax));
                }
                None => match input.assigned(&["value"]).or(input.assigned(&["default"])) {
                    Some(value) => drop(wired.insert(own.clone(), value.clone())),
                    None if input.body.word("required").is_some_and(|own| own.eq_ignore_ascii_case("false")) => {
                        _ = unset.insert(own.clone())
                    }
                    None => {}
                },
            }
        }
        inner.templates_mut().for_each(|(_, template)| unassign(&mut template.body, &unset, syntax));
        let hidden = self.hidden_outputs();
        inner.outputs.retain(|output, _| !hidden.contains(output));
        let mut gained = Vec::new();
        fill(inner, syntax, &mut |own| {
            if !wired.contains_key(own) {
                let (input, flat) = (declared.get(own)?, namer.fresh(&self.name, own));
                let given = inputs.given.get(&flat).map(|value| as_declared(value, input));
                wired.insert(
                    own.to_owned(),
                    given.clone().unwrap_or_else(|| syntax.make("get_input", vec![flat.as_str().into()])),
                );
                gained.extend(given.is_none().then(|| flat.clone()));
                match given {
                    Some(value) => inputs.settled.insert(flat, with_default(input, &value)),
                    None => inputs.open.insert(flat, input.clone()),
                };
            }
            wired.get(own).cloned()
        })?;
        for (own, output) in std::mem::take(&mut inner.outputs) {
            let is_definition = syntax.call(&output.body).is_none() && !output.body.entries().is_empty();
            let value = if is_definition {
                output.assigned(&["value"]).or(output.assigned(&["default"]))
            } else {
                Some(&output.body)
            };
            self.outputs.extend(value.map(|value| (own, value.clone())));
        }
        Ok(gained)
    }

    /// Moves the rest of what the abstract node says to the inner templates that it is meant for.
    pub fn carry_values(&self, inner: &mut Topology, syntax: Syntax, findings: &mut Vec<Diagnostic>) {
        let origin = |keys: &[&str]| self.node.origin.below(keys);
        let section = |key| self.node.body.child(key).map_or(&[][..], Tree::entries);
        let mut carrier = Carrier { seam: self, inner, findings };
        for (property, value) in &self.values {
            let is_assigned = self.node.assigned(&["properties", property]).is_some();
            let at = origin(&["properties", property]);
            match (self.substitute.properties.get(property), &self.mirror) {
                (Some(Mapped::Inner(path)), _) => match &path[..] {
                    [template, own] => carrier.put(&self.flat(template), &["properties", own], value, true, &at),
                    [node, via, own]
                        if self.substitute.types.get(node).is_some_and(|its| its.has("capability", via)) =>
                    {
                        carrier.put(&self.flat(node), &["capabilities", via, "properties", own], value, true, &at);
                    }
                    _ => carrier.findings.push(at.uncarried(
                        format!("`{property}` is mapped to a property of a requirement"),
                        "map it to an input",
                    )),
                },
                (mapped, Some(mirror)) if is_assigned => {
                    let value = if let Some(Mapped::Constant(constant)) = mapped { constant } else { value };
                    let is_input = mapped.is_some() || self.substitute.topology.inputs.contains_key(property);
                    if !is_input || carrier.inner.nodes[mirror].assigned(&["properties", property]).is_none() {
                        carrier.put(mirror, &["properties", property], value, false, &at);
                    }
                }
                (Some(Mapped::Constant(constant)), Some(mirror)) => {
                    carrier.put(mirror, &["properties", property], constant, false, &at)
                }
                (None, None) if is_assigned && !self.reads(property) => {
                    carrier.unused(format!("the property `{property}`"), &at)
                }
                _ => {}
            }
        }
        for (capability, assignment) in section("capabilities") {
            let (capability, at) = (name(capability), origin(&["capabilities", name(capability)]));
            for kind in ["properties", "attributes"] {
                for (own, value) in assignment.child(kind).map(Tree::pairs).unwrap_or_default() {
                    let own = name(own);
                    if self
                        .substitute
                        .path_mappings(kind)
                        .iter()
                        .any(|(path, _)| *path == ["CAPABILITY", capability, own])
                    {
                        continue;
                    }
                    // In 2.0 a capability mapping passes no values.
                    match self.capability(capability).filter(|_| !syntax.is_version_2) {
                        Some((node, its)) => carrier.put(&node, &["capabilities", &its, kind, own], value, false, &at),
                        None if self.reads(own) => {}
                        None => carrier.unused(format!("`{own}` of the capability `{capability}`"), &at),
                    }
                }
            }
        }
        for key in ["interfaces", "artifacts", "attributes"] {
            for (own, value) in section(key) {
                let at = origin(&[key, name(own)]);
                match &self.mirror {
                    Some(mirror) => carrier.put(mirror, &[key, name(own)], value, false, &at),
                    None if key == "attributes" || value.is_blank() => {}
                    None => carrier.findings.push(at.uncarried(
                        format!(
                            "`{}` has `{}` under `{key}`, which no node of its substitute can take",
                            self.name,
                            name(own)
                        ),
                        "move it to the substitute",
                    )),
                }
            }
        }
        for node in &self.nodes {
            for (own, value) in section("metadata") {
                if carrier.inner.nodes[node].assigned(&["metadata", name(own)]).is_none() {
                    carrier.put(node, &["metadata", name(own)], value, false, &self.node.origin);
                }
            }
        }
        if let Some(key) = self.node.count_key() {
            let message =
                format!("`{}` stands for several nodes, and a flat template cannot repeat a substitute", self.name);
            findings.push(origin(&[key]).uncarried(message, "write a node template for each"));
        }
    }

    /// Whether the substitute has an input of this name, or names the property in its filter.
    fn reads(&self, property: &str) -> bool {
        fn names(tree: &Tree, word: &str) -> bool {
            let mut parts = tree.items().iter().chain(tree.entries().iter().flat_map(|(key, value)| [key, value]));
            tree.spelling() == Some(word) || parts.any(|part| names(part, word))
        }
        let Topology { inputs, mappings, .. } = &self.substitute.topology;
        let filter = mappings.as_ref().and_then(|mappings| mappings.body.child("substitution_filter"));
        inputs.contains_key(property) || filter.is_some_and(|filter| names(filter, property))
    }
}

struct Carrier<'c> {
    seam: &'c Seam,
    inner: &'c mut Topology,
    findings: &'c mut Vec<Diagnostic>,
}

impl Carrier<'_> {
    /// Assigns a value to an inner template. Unless the value `is_mapped` there, one of the template's own stands.
    fn put(&mut self, template: &str, keys: &[&str], value: &Tree, is_mapped: bool, origin: &Origin) {
        let Some(own) = self.inner.nodes.get_mut(template).or(self.inner.relationships.get_mut(template)) else {
            return self.findings.push(self.seam.lacks("a node that takes a value", origin));
        };
        match own.assigned(keys) {
            Some(kept) if !is_mapped && kept != value => {
                let message = format!(
                    "`{template}` keeps its own `{}`, and not that of `{}`",
                    keys[keys.len() - 1],
                    self.seam.name
                );
                let warning = Diagnostic::warning("unused-value", message).at(origin.span());
                self.findings.push(
                    warning.label(own.origin.below(keys).span(), "this stands").help("read it from an input there"),
                );
            }
            _ => *keys.iter().fold(&mut own.body, |tree, key| tree.entry(key)) = value.clone(),
        }
    }

    fn unused(&mut self, what: String, origin: &Origin) {
        let message = format!("`{}` makes no use of {what} of `{}`", self.seam.substitute.service, self.seam.name);
        self.findings.push(
            Diagnostic::warning("unused-value", message).at(origin.span()).help("map it to an input of the substitute"),
        );
    }
}
