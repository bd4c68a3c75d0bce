//! Rewrites the groups, policies, workflows and mappings that name an abstract node.

use hashbrown::HashSet;

use super::ask::Asker;
use super::files::Origin;
use super::seam::{Seam, Seams};
use super::topology::{Template, Topology};
use super::trees::{Edit, name};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::document::Tree;
use crate::emit::names::Names;

pub(super) fn redirect(topology: &mut Topology, seams: &Seams, findings: &mut Vec<Diagnostic>) {
    let has_abstract_member = |group: &Template| listed(&group.body, "members", seams).next().is_some();
    let mixed: HashSet<_> =
        topology.groups.iter().filter(|(_, own)| has_abstract_member(own)).map(|(own, _)| own.clone()).collect();
    topology.groups.values_mut().for_each(|group| spread(&mut group.body, "members", seams));
    findings.extend(topology.policies.iter_mut().filter_map(|(_, own)| policy(own, seams).err()));
    findings.extend(topology.workflows.values_mut().filter_map(|own| workflow(own, seams, &mixed).err()));
    findings.extend(topology.mappings.iter_mut().filter_map(|own| mappings(own, seams).err()));
}

/// Tells the policies that are management protocols. One speaks of its owner's features, and of no inner node's.
fn protocols(asker: &mut Asker) -> Result<impl Fn(&Tree) -> bool + use<>, Diagnostics> {
    let types = asker.rows("protocol_file(_, _), protocol_policy_type(_T), type_spelling(_T, Name)")?;
    Ok(move |policy: &Tree| types.iter().any(|[own]| policy.word("type") == Some(own)))
}

/// A substitute's own protocol goes with its boundary.
pub(super) fn drop_service_protocols(
    topology: &mut Topology,
    service: &str,
    asker: &mut Asker,
    changes: &mut Vec<String>,
) -> Result<(), Diagnostics> {
    let is_protocol = protocols(asker)?;
    let dropped =
        topology.policies.extract_if(.., |(_, own)| is_protocol(&own.body) && own.body.child("targets").is_none());
    changes
        .extend(dropped.map(|(own, _)| format!("the protocol `{own}` of `{service}` is left out with its boundary")));
    Ok(())
}

/// A protocol stops targeting an abstract node that is replaced, and goes if it has no other target.
pub(super) fn release_protocols(
    topology: &mut Topology,
    seams: &Seams,
    asker: &mut Asker,
    changes: &mut Vec<String>,
) -> Result<(), Diagnostics> {
    let (is_protocol, Topology { policies, groups, .. }) = (protocols(asker)?, topology);
    policies.retain_mut(|(own, Template { body, .. })| {
        let Some(targets) = body.child("targets").filter(|_| is_protocol(body)) else { return true };
        let nodes = targets.one_or_more().iter().flat_map(|target| match groups.get(name(target)) {
            Some(group) => group.body.child("members").map_or(&[][..], Tree::one_or_more),
            None => std::slice::from_ref(target),
        });
        let (gone, kept): (Vec<_>, Vec<_>) = nodes.cloned().partition(|node| seams.contains_key(name(node)));
        changes.extend(
            gone.iter().map(|node| format!("the protocol `{own}` is left out for `{}`, which is replaced", name(node))),
        );
        let stays = gone.is_empty() || !kept.is_empty();
        if !gone.is_empty() {
            *body.entry("targets") = Tree::list(kept);
        }
        stays
    });
    Ok(())
}

fn listed<'s>(body: &'s Tree, key: &str, seams: &'s Seams) -> impl Iterator<Item = &'s Seam> {
    body.child(key).map_or(&[][..], Tree::one_or_more).iter().filter_map(|own| seams.get(name(own)))
}

/// In a list of nodes, an abstract one stands for all that replace it.
fn spread(body: &mut Tree, key: &str, seams: &Seams) {
    if listed(body, key, seams).next().is_some() {
        let nodes = |own: &Tree| {
            seams
                .get(name(own))
                .map_or_else(|| vec![own.clone()], |seam| Tree::list(seam.nodes.clone()).items().to_vec())
        };
        let list = body.entry(key);
        *list = Tree::list(list.one_or_more().iter().flat_map(nodes));
    }
}

/// Points what is under `key` to the one node that stands for an abstract one.
fn point(body: &mut Tree, key: &str, seams: &Seams, origin: &Origin) -> Result<(), Diagnostic> {
    if let Some(seam) = body.word(key).and_then(|node| seams.get(node)) {
        *body.entry(key) = seam.whole().ok_or_else(|| seam.lacks("the state", origin))?.as_str().into();
    }
    Ok(())
}

fn policy(Template { body, origin, .. }: &mut Template, seams: &Seams) -> Result<(), Diagnostic> {
    let target = listed(body, "targets", seams).find(|seam| seam.nodes.len() != 1).map(|seam| seam.name.clone());
    spread(body, "targets", seams);
    for (own, trigger) in body.child_mut("triggers").map(Tree::pairs_mut).unwrap_or_default() {
        let origin = origin.below(&["triggers", name(own)]);
        let actions = trigger.child("action").map(Tree::pairs).unwrap_or_default();
        if let Some(target) = target.as_ref().filter(|_| actions.iter().any(|(kind, _)| name(kind) == "call_operation"))
        {
            let message = format!("this calls an operation of `{target}`, which several nodes replace");
            return Err(origin.uncarried(message, "call it in a workflow, and `inline` that here"));
        }
        let Some(filter) = trigger.child_mut("target_filter") else { continue };
        let Some(seam) = filter.word("node").and_then(|node| seams.get(node)) else { continue };
        let Some((key, own)) = ["requirement", "capability"].into_iter().find_map(|key| Some((key, filter.word(key)?)))
        else {
            point(filter, "node", seams, &origin)?;
            continue;
        };
        let port = if key == "capability" { seam.capability(own) } else { seam.requirement(own) };
        let (node, inner) = port.ok_or_else(|| seam.lacks(&format!("the {key} `{own}`"), &origin))?;
        *filter.entry("node") = node.into();
        *filter.entry(key) = inner.into();
    }
    Ok(())
}

/// `mixed` are the groups that had an abstract member.
fn workflow(
    Template { body, origin, .. }: &mut Template,
    seams: &Seams,
    mixed: &HashSet<String>,
) -> Result<(), Diagnostic> {
    for condition in body.child_mut("preconditions").map_or(&mut [][..], Tree::one_or_more_mut) {
        point(condition, "target", seams, &origin.below(&["preconditions"]))?;
    }
    let Some(section) = body.child_mut("steps") else { return Ok(()) };
    let mut names = Names::besides(section.pairs().into_iter().map(|(own, _)| name(own)));
    let mut steps = Vec::new();
    for (own, step) in section.pairs() {
        let (own, target) = (name(own), step.word("target").unwrap_or_default());
        let origin = origin.below(&["steps", own]);
        let activities = step.child("activities").map(Tree::pairs).unwrap_or_default();
        if mixed.contains(target) && activities.iter().any(|(kind, _)| name(kind) == "call_operation") {
            let message = format!("this calls an operation of the group `{target}`, which has an abstract member");
            return Err(origin.uncarried(message, "give the abstract node a step of its own"));
        }
        let Some(seam) = seams.get(target) else {
            steps.push((own.to_owned(), step.clone()));
            continue;
        };
        let parts = split(step, seam, &origin)?;
        let mut current = own.to_owned();
        let count = parts.len();
        for (index, mut part) in parts.into_iter().enumerate() {
            let next = (index + 1 < count).then(|| names.fresh(own));
            if let Some(next) = &next {
                *part.entry("on_success") = Tree::list([next.as_str()]);
            }
            steps.push((std::mem::replace(&mut current, next.unwrap_or_default()), part));
        }
    }
    *section = Tree::map(steps);
    Ok(())
}

/// The steps, each with one target, that do in turn what a step on the abstract node did.
fn split(step: &Tree, seam: &Seam, origin: &Origin) -> Result<Vec<Tree>, Diagnostic> {
    let any = seam.whole().or(seam.nodes.first()).ok_or_else(|| seam.lacks("a node", origin))?;
    let mut runs: Vec<(String, Vec<Tree>)> = Vec::new();
    let mut add = |node: &str, kind: &str, subject: Tree| match runs.last_mut() {
        Some((last, activities)) if last == node => activities.push(Tree::map([(kind, subject)])),
        _ => runs.push((node.to_owned(), vec![Tree::map([(kind, subject)])])),
    };
    let mut step = step.clone();
    if let Some(requirement) = step.word("target_relationship") {
        let (node, inner) = seam
            .requirement(requirement)
            .ok_or_else(|| seam.lacks(&format!("the requirement `{requirement}`"), origin))?;
        *step.entry("target") = node.into();
        *step.entry("target_relationship") = inner.into();
        return Ok(vec![step]);
    }
    for (kind, subject) in step.child("activities").map(Tree::pairs).unwrap_or_default() {
        let with = |key: &str, new: String| match subject.child("inputs") {
            Some(inputs) => Tree::map([(key, new.into()), ("inputs", inputs.clone())]),
            None => new.into(),
        };
        match name(kind) {
            "call_operation" => {
                let called = subject.word("operation").unwrap_or(name(subject));
                let (interface, operation) = called.rsplit_once('.').unwrap_or(("", called));
                // A step may name the interface by its type.
                let interface = interface.rsplit('.').next().unwrap_or(interface);
                if let Some(workflow) = seam.substitute.workflows.get(&(interface.to_owned(), operation.to_owned())) {
                    add(any, "inline", with("workflow", seam.workflows[workflow].clone()));
                    continue;
                }
                let found = seam.operation(interface, operation);
                let [node, interface, operation] =
                    found.ok_or_else(|| seam.lacks(&format!("the operation `{called}`"), origin))?;
                add(&node, "call_operation", with("operation", format!("{interface}.{operation}")));
            }
            "set_state" => seam.nodes.iter().for_each(|node| add(node, "set_state", subject.clone())),
            "inline" => add(any, "inline", subject.clone()),
            kind if seam.nodes.len() == 1 => add(any, kind, subject.clone()),
            kind => match seam.workflows.get(subject.word("workflow").unwrap_or(name(subject))) {
                Some(workflow) => add(any, "inline", with("workflow", workflow.clone())),
                None => return Err(seam.lacks(&format!("a workflow to `{kind}` to"), origin)),
            },
        }
    }
    if step.child("filter").is_some() && (runs.len() > 1 || seam.whole().is_none()) {
        return Err(seam.lacks("the state", origin));
    }
    if runs.is_empty() {
        runs.push((any.clone(), Vec::new()));
    }
    let part = |(node, activities): (String, Vec<Tree>)| {
        let mut part = step.clone();
        *part.entry("target") = node.into();
        *part.entry("activities") = Tree::List(activities);
        part
    };
    Ok(runs.into_iter().map(part).collect())
}

/// The template may be a substitute itself, and map its boundary to an abstract node.
fn mappings(Template { body, origin, .. }: &mut Template, seams: &Seams) -> Result<(), Diagnostic> {
    fn walk(tree: &mut Tree, section: &str, seams: &Seams, origin: &Origin) -> Result<(), Diagnostic> {
        let steps: Vec<_> = tree.items().iter().map(name).collect();
        let Some(seam) = steps.first().and_then(|node| seams.get(*node)).filter(|_| steps.len() > 1) else {
            return match tree {
                Tree::List(items) => items.iter_mut().try_for_each(|item| walk(item, section, seams, origin)),
                Tree::Map(entries) => entries.iter_mut().try_for_each(|(_, own)| walk(own, section, seams, origin)),
                Tree::Plain(_) | Tree::Text(_) => Ok(()),
            };
        };
        let port = |(node, inner): (String, String)| Tree::list([node, inner]);
        let new = match (section, &seam.substitute.mappings_of(steps[1])[..]) {
            ("capabilities", _) => seam.capability(steps[1]).map(port),
            ("requirements", [only]) if only.ports.len() > 1 => {
                Some(Tree::list(only.ports.iter().map(|(node, inner)| port((seam.flat(node), inner.clone())))))
            }
            ("requirements", _) => seam.requirement(steps[1]).map(port),
            ("interfaces", _) => seam
                .operation(steps[1], steps.get(2).unwrap_or(&""))
                .map(|own| Tree::list(own.into_iter().take(steps.len()))),
            _ => seam.mirror.as_deref().map(|mirror| Tree::list([&[mirror], &steps[1..]].concat())),
        };
        *tree = new.ok_or_else(|| seam.lacks(&format!("`{}`", steps[1..].join(".")), origin))?;
        Ok(())
    }
    for section in ["properties", "attributes", "capabilities", "requirements", "interfaces"] {
        for (own, mapping) in body.child_mut(section).map(Tree::pairs_mut).unwrap_or_default() {
            walk(mapping, section, seams, &origin.below(&[section, name(own)]))?;
        }
    }
    Ok(())
}
