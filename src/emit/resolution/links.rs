//! Carries relationships across a seam: those that start at the abstract node, and those that end at it.

use std::rc::Rc;

use hashbrown::HashMap;

use super::ask::{Asker, NodeType};
use super::files::Origin;
use super::seam::{Seam, Seams};
use super::substitute::{Port, RequirementMapping};
use super::topology::{Assignment, Template, Topology};
use super::trees::Edit;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::document::Tree;
use crate::tosca::minor_version;

/// The type of each node of the draft, and of those that this round adds.
pub(super) type NodeTypes = HashMap<String, Rc<NodeType>>;

/// The requirement by which any normative node can wait for any other.
const DEPENDENCY: &str = "dependency";
/// The capability that it points to, which stands for the node as a whole.
const FEATURE: &str = "feature";

/// Each assignment of an abstract node, with the inner ports that it goes to.
pub(super) type Distribution = Vec<(Assignment, Vec<Port>)>;

impl Seam {
    /// Shares the assignments out among the mappings of their name, in order (TOSCA 2.0, section 15.5.1).
    pub fn distribute(&self) -> Result<Distribution, Diagnostic> {
        let mut used: HashMap<String, usize> = HashMap::new();
        let mut shared = Vec::new();
        for assignment in self.node.requirements() {
            let mappings = self.substitute.mappings_of(&assignment.name);
            if let [RequirementMapping { count: None, ports }] = mappings[..] {
                shared.push((assignment, ports.clone()));
                continue;
            }
            let place = |number: usize| {
                let mut ends = mappings.iter().scan(0_usize, |end, mapping| {
                    *end = end.saturating_add(mapping.count.unwrap_or(1));
                    Some(*end)
                });
                ends.position(|end| number < end)
            };
            let first = used.entry(assignment.name.clone()).or_default();
            let count = assignment.count().map_or(usize::MAX / 2, |count| count.max(1));
            let index = place(*first);
            *first = first.saturating_add(count);
            if index != place(*first - 1) {
                let message = format!("this assignment of `{}` would be split among several mappings", assignment.name);
                let origin = self.node.origin.below(&["requirements", &assignment.name]);
                return Err(origin.uncarried(message, "write an assignment for each relationship"));
            }
            shared.push((assignment, index.map(|index| mappings[index].ports.clone()).unwrap_or_default()));
        }
        Ok(shared)
    }

    /// The outer node that takes the place of each selectable inner one.
    pub fn selections(&self, shared: &Distribution, outer: &NodeTypes) -> Result<HashMap<String, String>, Diagnostic> {
        let mut selected = HashMap::new();
        for (assignment, ports) in shared {
            let Some(target) = assignment.node().filter(|&target| outer.contains_key(target)) else { continue };
            for (node, _) in ports.iter().filter(|(_, inner)| inner.is_empty()) {
                if selected.insert(node.clone(), target.to_owned()).is_some_and(|other| other != target) {
                    let message = format!(
                        "several targets of `{}` would take the place of the one node `{node}`",
                        assignment.name
                    );
                    let origin = self.node.origin.below(&["requirements", &assignment.name]);
                    return Err(origin.uncarried(message, "map the requirement to inner requirements"));
                }
            }
        }
        Ok(selected)
    }

    /// Gives the abstract node's assignments to the inner nodes.
    pub fn carry_requirements(
        &self,
        shared: Distribution,
        inner: &mut Topology,
        types: &NodeTypes,
        findings: &mut Vec<Diagnostic>,
    ) {
        let mut arriving: indexmap::IndexMap<Port, Vec<Assignment>> = indexmap::IndexMap::new();
        for (_, mapping) in &self.substitute.requirements {
            for (node, requirement) in &mapping.ports {
                inner
                    .nodes
                    .get_mut(&self.flat(node))
                    .into_iter()
                    .for_each(|node| node.mapped.push(requirement.clone()));
            }
        }
        if let Some(mirror) = &self.mirror {
            let mapped = self.substitute.requirements.iter().map(|(own, _)| own);
            inner.nodes[mirror].mapped.extend(mapped.chain(&self.node.mapped).cloned());
        }
        let mut unmapped = Vec::new();
        for (assignment, mut ports) in shared {
            ports.iter_mut().for_each(|(node, _)| *node = self.flat(node));
            if ports.is_empty() {
                let is_free = |mirror: &&String| {
                    inner.nodes[*mirror].requirements().iter().all(|own| own.name != assignment.name)
                };
                match self.mirror.as_ref().filter(is_free) {
                    Some(mirror) => ports.push((mirror.clone(), assignment.name.clone())),
                    None => unmapped.push(assignment.clone()),
                }
            }
            for port in ports.into_iter().filter(|(_, inner)| !inner.is_empty()) {
                arriving.entry(port).or_default().push(assignment.clone());
            }
        }
        for ((node, requirement), outer) in arriving {
            let origin = self.node.origin.below(&["requirements", &outer[0].name]);
            match inner.nodes.get_mut(&node) {
                Some(template) => findings.extend(self.join(template, &node, &requirement, outer, types)),
                None => findings.push(self.lacks("a node that takes a requirement", &origin)),
            }
        }
        findings.extend(unmapped.into_iter().filter_map(|assignment| self.keep_order(assignment, inner, types)));
    }

    /// Puts the `outer` assignments in the place of the open ones of an inner requirement.
    fn join(
        &self,
        template: &mut Template,
        node: &str,
        requirement: &str,
        outer: Vec<Assignment>,
        types: &NodeTypes,
    ) -> Option<Diagnostic> {
        let origin = self.node.origin.below(&["requirements", &outer[0].name]);
        let place = template.origin.below(&["requirements", requirement]);
        let is_bound = |own: &Assignment| own.node().is_some_and(|target| types.contains_key(target));
        let (own, mut all): (Vec<_>, Vec<_>) =
            template.requirements().into_iter().partition(|own| own.name == requirement);
        let (mut fixed, open): (Vec<_>, Vec<_>) = own.into_iter().partition(is_bound);
        let mut finding = None;
        if !fixed.is_empty() && types[node].most.get(requirement).is_some_and(|&most| fixed.len() + outer.len() > most)
        {
            let message =
                format!("`{}` is mapped to `{requirement}` of `{node}`, which has a target already", outer[0].name);
            // Working templates of the early versions give a mapped requirement a target to stand alone with.
            if place.file.version().and_then(minor_version).is_none_or(|minor| minor >= 3) {
                return Some(
                    origin.uncarried(message, "leave the inner requirement open").label(place.span(), "bound here"),
                );
            }
            let warning = Diagnostic::warning("replaced-target", message)
                .at(origin.span())
                .label(place.span(), "this is replaced");
            finding = Some(warning.help("leave the inner requirement open"));
            fixed.clear();
        }
        all.append(&mut fixed);
        let is_checked = self.substitute.mappings_of(&outer[0].name).len() == 1;
        let left: Vec<_> = open.iter().skip(outer.len()).cloned().collect();
        for (index, mut joined) in outer.into_iter().enumerate() {
            joined.name = requirement.to_owned();
            let is_settled = is_checked && is_bound(&joined);
            for (key, value) in open.get(index).or(open.last()).map_or(&[][..], |own| own.keys.entries()) {
                let key = super::trees::name(key);
                match (key, joined.keys.child(key)) {
                    ("count" | "optional" | "occurrences", _) => {}
                    ("node_filter", _) if is_settled => {}
                    (_, None) => *joined.keys.entry(key) = value.clone(),
                    ("relationship", Some(Tree::Text(own) | Tree::Plain(own))) if value.word("type") == Some(own) => {
                        *joined.keys.entry(key) = value.clone();
                    }
                    ("relationship", Some(own))
                        if own.word("type").is_some() && own.word("type") == value.spelling() => {}
                    ("relationship" | "node_filter", Some(own)) if own != value => {
                        let message = format!("both this assignment and the one that it is mapped to have a `{key}`");
                        return Some(
                            origin.uncarried(message, "write it on one side only").label(place.span(), "the other"),
                        );
                    }
                    _ => {}
                }
            }
            all.push(joined);
        }
        all.extend(left);
        template.set_requirements(all);
        finding
    }

    /// An assignment that is not mapped still says that the substitute comes after its target.
    fn keep_order(&self, assignment: Assignment, inner: &mut Topology, types: &NodeTypes) -> Option<Diagnostic> {
        let (name, origin) = (&assignment.name, self.node.origin.below(&["requirements", &assignment.name]));
        let is_inner = |own: &Assignment| own.node().is_some_and(|target| inner.nodes.contains_key(target));
        let first: Vec<_> =
            self.nodes.iter().filter(|&node| !inner.nodes[node].requirements().iter().any(is_inner)).collect();
        let is_plain = assignment.keys.child("relationship").is_none_or(|link| link.spelling().is_some());
        let can_wait = !first.is_empty() && first.iter().all(|&node| types[node].has("requirement", DEPENDENCY));
        let Some(target) = assignment
            .node()
            .filter(|&target| types.contains_key(target) && can_wait && (is_plain || name == DEPENDENCY))
        else {
            return Some(self.lacks(&format!("the requirement `{name}`"), &origin));
        };
        let waiting = if name == DEPENDENCY { assignment.clone() } else { Assignment::new(DEPENDENCY, &target.into()) };
        for node in first {
            let all = inner.nodes[node].requirements().into_iter().chain([waiting.clone()]).collect();
            inner.nodes[node].set_requirements(all);
        }
        let message = format!(
            "`{}` does not map `{name}`, so `{}` only waits for `{target}`",
            self.substitute.service, self.name
        );
        let warning = Diagnostic::warning("unmapped-requirement", message).at(origin.span());
        (name != DEPENDENCY).then(|| warning.help("map the requirement in the substitute"))
    }

    /// The assignments that take the place of one whose target is the abstract node.
    fn redirect(
        &self,
        assignment: Assignment,
        source: &NodeType,
        origin: &Origin,
        types: &NodeTypes,
        asker: &mut Asker,
    ) -> Result<Result<Vec<Assignment>, Diagnostic>, Diagnostics> {
        let (requirement, given) = (assignment.name.as_str(), assignment.keys.word("capability").unwrap_or_default());
        let mut serving = asker.serving(source, requirement, &self.node_type, given)?;
        if requirement == DEPENDENCY && serving.iter().any(|own| own == FEATURE) {
            serving = vec![FEATURE.to_owned()];
        }
        let is_mapped = |own: &&String| self.substitute.capabilities.contains_key(*own);
        let mut ports: Vec<_> = serving.iter().filter(is_mapped).filter_map(|own| self.capability(own)).collect();
        let is_order = serving.iter().all(|own| own == FEATURE) && !source.most.contains_key(requirement);
        if ports.is_empty() {
            let whole = if is_order { &self.nodes[..] } else { self.whole().map_or(&[][..], std::slice::from_ref) };
            for node in whole {
                ports.extend(
                    asker
                        .serving(source, requirement, &types[node], given)?
                        .into_iter()
                        .next()
                        .map(|_| (node.clone(), String::new())),
                );
            }
        } else if ports.iter().any(|(node, _)| *node != ports[0].0) {
            let message =
                format!("`{}` has several capabilities for `{requirement}`, which go to different nodes", self.name);
            return Ok(
                Err(origin.uncarried(message, &format!("add `capability:` with one of {}", serving.join(", ")))),
            );
        }
        if ports.is_empty() {
            let what = serving
                .first()
                .map_or_else(|| format!("a capability for `{requirement}`"), |own| format!("the capability `{own}`"));
            return Ok(Err(self.lacks(&what, origin)));
        }
        let is_one = ports.len() == 1;
        ports.dedup_by(|a, b| a.0 == b.0);
        let mut redirected = Vec::new();
        for (node, capability) in ports {
            let mut new = assignment.clone();
            new.set_node(&node);
            new.keys.remove("node_filter");
            let has_rivals = |asker: &mut Asker| {
                types.get(&node).map_or(Ok(false), |own| {
                    Ok::<_, Diagnostics>(asker.serving(source, requirement, own, "")?.len() > 1)
                })
            };
            if !capability.is_empty() && (self.node_type.has("capability", given) || is_one && has_rivals(asker)?) {
                *new.keys.entry("capability") = capability.into();
            }
            redirected.push(new);
        }
        Ok(Ok(redirected))
    }
}

/// Points each relationship that ends at an abstract node to the inner node that has the capability.
pub(super) fn redirect(
    topology: &mut Topology,
    seams: &Seams,
    types: &NodeTypes,
    asker: &mut Asker,
    findings: &mut Vec<Diagnostic>,
) -> Result<(), Diagnostics> {
    for (name, node) in &mut topology.nodes {
        let mut pending = node.requirements();
        if !pending.iter().any(|own| own.node().is_some_and(|target| seams.contains_key(target))) {
            continue;
        }
        let mut all = Vec::new();
        for assignment in pending.drain(..) {
            let Some(seam) = assignment.node().and_then(|target| seams.get(target)) else {
                all.push(assignment);
                continue;
            };
            let origin = node.origin.below(&["requirements", &assignment.name]);
            match seam.redirect(assignment, &types[name], &origin, types, asker)? {
                Ok(new) => all.extend(new),
                Err(error) => findings.push(error),
            }
        }
        node.set_requirements(all);
    }
    Ok(())
}
