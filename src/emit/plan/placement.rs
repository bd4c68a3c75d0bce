//! Reads what `toscalog place --format json` wrote, and gives each task its place.

use std::path::Path;

use super::{Numbers, Task};
use crate::catalog::read;
use crate::diagnostic::{Diagnostic, Diagnostics, Severity};
use crate::document::{Document, Node};
use crate::emit::service::{Findings, Service, element};
use crate::placement::broker::RESOURCES;
use crate::source::Sources;

/// How many faults of a placement are shown. That of another template has one for each node.
const SHOWN: usize = 10;

#[derive(Clone, PartialEq)]
pub(crate) struct Place {
    pub context: String,
    pub pool: Option<String>,
    pub provider: Option<String>,
}

impl Place {
    /// As people read it.
    pub fn label(&self) -> String {
        self.pool.iter().fold(self.context.clone(), |context, pool| format!("{context} / {pool}"))
    }
}

fn wrong_shape(node: Node<'_>, wanted: &str) -> Diagnostic {
    Diagnostic::error("wrong-shape", format!("expected {wanted}"))
        .at(node.span())
        .help("a placement is what `toscalog place TEMPLATE --format json` writes")
}

fn task_number(name: Node<'_>, numbers: &Numbers) -> Result<usize, Diagnostic> {
    let text = name.text().ok_or_else(|| wrong_shape(name, "the name of a node"))?;
    numbers.get(text).copied().ok_or_else(|| {
        Diagnostic::error("unknown-template", format!("the placement names `{text}`, which is no node of the template"))
            .at(name.span())
            .help("run `toscalog place` on this template")
            .suggest(text, numbers.keys().map(String::as_str))
    })
}

fn room(demand: Node<'_>) -> Result<[u64; 3], Diagnostic> {
    match RESOURCES.map(|resource| demand.get(resource)?.spelling()?.parse().ok()) {
        [Some(cpus), Some(memory), Some(disk)] => Ok([cpus, memory, disk]),
        _ => Err(wrong_shape(demand, "whole numbers of `cpus`, `memory` and `disk`")),
    }
}

fn place_one(entry: Node<'_>, tasks: &mut [Task], numbers: &Numbers) -> Result<(), Diagnostic> {
    let field = |key| {
        let name = |value: Node<'_>| value.text().map(str::to_owned).ok_or_else(|| wrong_shape(value, "a name"));
        entry.get(key).filter(|value| !value.is_null()).map(name).transpose()
    };
    let (Some(name), Some(context)) = (entry.get("node"), field("context")?) else {
        return Err(wrong_shape(entry, "a `node` and its `context`"));
    };
    let place = Place { context, pool: field("pool")?, provider: field("provider")? };
    let task = &mut tasks[task_number(name, numbers)?];
    task.room = entry.get("demand").filter(|demand| !demand.is_null()).map(room).transpose()?;
    match task.place.replace(place) {
        Some(_) => Err(Diagnostic::error("duplicate-key", format!("`{}` is placed twice", task.node)).at(name.span())),
        None => Ok(()),
    }
}

/// The faults of the file itself.
fn place_all(root: Node<'_>, tasks: &mut [Task], numbers: &Numbers) -> Vec<Diagnostic> {
    let Some(nodes) = root.get("nodes").filter(|nodes| nodes.is_list()) else {
        return vec![wrong_shape(root, "a list of `nodes`")];
    };
    let mut errors: Vec<_> =
        nodes.items().filter_map(|entry| place_one(entry, tasks, numbers).err()).take(SHOWN).collect();
    let unplaced = root.get("unplaced").into_iter().flat_map(Node::items);
    let faults = unplaced.filter_map(|name| match task_number(name, numbers) {
        Ok(number) => tasks[number].place.as_ref().map(|_| wrong_shape(name, "a node that has no place")),
        Err(error) => Some(error),
    });
    errors.extend(faults.take(SHOWN));
    errors
}

/// A file that is no placement of this service is the `Err`. One that leaves it incomplete gives findings.
pub(super) fn apply(
    path: &Path,
    (tasks, numbers): (&mut [Task], &Numbers),
    leave_unplaced: bool,
    findings: &mut Findings,
) -> Result<(), Diagnostics> {
    let mut sources = Sources::default();
    let id = sources.add(read(path)?);
    let source = sources.get(id);
    let mut errors = Vec::from_iter(Diagnostic::malformed_text(id, source));
    match Document::parse(id, source.text(), &[], &mut errors) {
        Ok(document) => errors.extend(place_all(document.root(), tasks, numbers)),
        Err(error) => errors.push(error),
    }
    if !errors.is_empty() {
        return Err(Diagnostics::new(errors, &sources));
    }
    for task in &*tasks {
        let node = &task.node;
        let host = task.host.as_ref().and_then(|host| Some(&tasks[*numbers.get(host)?]));
        let finding = match (&task.place, host) {
            (None, _) => {
                let severity = if leave_unplaced { Severity::Warning } else { Severity::Error };
                Diagnostic::new(severity, "unplaced-node", format!("the placement leaves `{node}` unplaced"))
                    .help("place it too; with `--leave-unplaced`, its task has no context")
            }
            (Some(own), Some(Task { node: host, place: Some(other), .. })) if own != other => {
                let message = format!("the placement parts `{node}` from its host `{host}`");
                Diagnostic::error("parted-from-host", message).help("run `toscalog place` on this template again")
            }
            _ => continue,
        };
        findings.add(element(node), finding);
    }
    Ok(())
}

/// Other inputs, or an edit of the template, may have made a node larger than the room that was kept for it.
pub(super) fn check_room(
    service: &mut Service<'_>,
    (tasks, numbers): (&[Task], &Numbers),
    findings: &mut Findings,
) -> Result<(), Diagnostics> {
    let name = service.name.clone();
    for (node, demand) in service.catalog().demands(&name)? {
        let Some(room) = numbers.get(&*node).and_then(|&number| tasks[number].room) else { continue };
        let amounts = [demand.cpus, demand.memory, demand.disk].into_iter().zip(room);
        let units = ["CPUs", "bytes of memory", "bytes of disk"];
        if let Some(((needed, kept), unit)) = amounts.zip(units).find(|((needed, kept), _)| needed > kept) {
            let message = format!("`{node}` needs {needed} {unit}, but the placement keeps {kept} for it");
            let error = Diagnostic::error("outgrown-placement", message);
            findings
                .add(element(&node), error.help("run `toscalog place` again, on this template and with these inputs"));
        }
    }
    Ok(())
}
