//! The provisioning plan of a service: a task for each node, in the order that `rules/provisioning.dl` derives.

mod bpmn;
mod faults;
mod flow;
mod layout;
mod picture;
mod placement;

use std::collections::{BTreeMap, VecDeque};
use std::path::Path;

use hashbrown::HashMap;
use serde_json::{Value as Json, json};

pub(crate) use self::placement::Place;
use super::service::{Findings, Service};
use super::sizing;
use super::values::{Link, NodeValues, node_values};
use crate::diagnostic::Diagnostics;
use crate::document::Tree;

/// What a plan is made with, besides the service.
pub(crate) struct Job<'a> {
    pub inputs: &'a [(String, Tree)],
    pub placement: Option<&'a Path>,
    /// A requirement may stay open although a node of the service could fulfil it.
    pub leave_open: bool,
    /// The placement may leave nodes out.
    pub leave_unplaced: bool,
}

/// The tasks are sorted by wave and then by name, so each comes after those that it depends on.
pub(crate) struct Plan {
    pub service: String,
    pub tasks: Vec<Task>,
}

#[derive(Default)]
pub(crate) struct Task {
    pub node: String,
    pub node_type: String,
    is_package: bool,
    /// From 1. It is 0 on or after a cycle, where there is no plan.
    pub wave: usize,
    /// The tasks that this one waits for, in order, each with the reasons.
    pub after: BTreeMap<usize, Vec<String>>,
    host: Option<String>,
    values: NodeValues,
    artifacts: BTreeMap<String, BTreeMap<String, String>>,
    open_requirements: Vec<String>,
    /// `substitute` or `select`, for a node that stands for another.
    placeholder: Option<String>,
    pub place: Option<Place>,
    /// What the placement keeps for it of each resource, if that says.
    room: Option<[u64; 3]>,
}

/// The number of each node's task.
type Numbers = HashMap<String, usize>;

impl Task {
    pub fn action(&self) -> &'static str {
        if self.is_package { "deploy" } else { "create" }
    }

    /// What a picture calls the task.
    fn title(&self) -> String {
        format!("{} {}", self.action(), self.node)
    }
}

impl Plan {
    /// The plan, unless a finding is an error.
    pub fn new(service: &mut Service<'_>, job: &Job<'_>) -> Result<(Option<Self>, Diagnostics), Diagnostics> {
        let mut findings = Findings::default();
        let (mut tasks, numbers) = ordered_tasks(service)?;
        let mut values = node_values(service, job.inputs, &mut findings)?;
        sizing::record(service, &values, job.inputs)?;
        for task in &mut tasks {
            task.values = values.remove(&task.node).unwrap_or_default();
        }
        for row in service.ask("several_instances($S, Node, Count)")?.rows() {
            tasks[numbers[&row[0].to_string()]].values.count = row[1].as_int().map(Json::from);
        }
        for [node, host] in service.texts("runs_on($S, Node, Host)")? {
            tasks[numbers[&node]].host = Some(host);
        }
        for [node, name, key, value] in service.texts("artifact_key($S, Node, Name, Key, Value)")? {
            tasks[numbers[&node]].artifacts.entry(name).or_default().insert(key, value);
        }
        for [node] in service.texts("provision_kind($S, Node, package)")? {
            numbers.get(&node).into_iter().for_each(|&number| tasks[number].is_package = true);
        }
        faults::cycles(&tasks, &mut findings);
        faults::open_ends(service, (&mut tasks, &numbers), job.leave_open, &mut findings)?;
        faults::stated_rows(service, &numbers, &mut findings)?;
        if let Some(path) = job.placement {
            placement::apply(path, (&mut tasks, &numbers), job.leave_unplaced, &mut findings)?;
            placement::check_room(service, (&tasks, &numbers), &mut findings)?;
        }
        let findings = service.locate(findings);
        Ok(((!findings.has_errors()).then(|| Self { service: service.name.clone(), tasks }), findings))
    }

    /// The nodes that the task waits for.
    pub fn depends_on<'p>(&'p self, task: &'p Task) -> impl Iterator<Item = &'p str> {
        task.after.keys().map(|&earlier| self.tasks[earlier].node.as_str())
    }

    /// All that a connector is told about a task.
    fn task_json(&self, task: &Task) -> Json {
        let place = task.place.as_ref();
        let link = |Link { requirement, target, relationship, properties, .. }: &Link| json!({"name": requirement, "node": target, "relationship": relationship, "properties": properties});
        json!({
            "service": self.service,
            "node": task.node,
            "type": task.node_type,
            "kind": if task.is_package { "package" } else { "resource" },
            "action": task.action(),
            "wave": task.wave,
            "depends_on": self.depends_on(task).collect::<Vec<_>>(),
            "host": task.host,
            "properties": task.values.properties,
            "capabilities": task.values.capabilities,
            "requirements": task.values.links.iter().map(link).collect::<Json>(),
            "count": task.values.count,
            "artifacts": task.artifacts,
            "open_requirements": task.open_requirements,
            "placeholder": task.placeholder,
            "context": place.map(|place| &place.context),
            "pool": place.map(|place| &place.pool),
            "provider": place.map(|place| &place.provider),
        })
    }

    pub fn to_json(&self) -> Json {
        let mut plan = json!({"service": self.service});
        plan["tasks"] = self.tasks.iter().map(|task| self.task_json(task)).collect();
        plan
    }
}

/// For each node, how many nodes the longest chain of dependencies that ends at it has.
fn waves(count: usize, edges: impl Iterator<Item = (usize, usize)>) -> Vec<usize> {
    let (mut waiting, mut followers) = (vec![0; count], vec![Vec::new(); count]);
    for (node, target) in edges {
        waiting[node] += 1;
        followers[target].push(node);
    }
    let mut waves: Vec<_> = waiting.iter().map(|&needs| usize::from(needs == 0)).collect();
    let mut ready: VecDeque<_> = (0..count).filter(|&node| waves[node] == 1).collect();
    while let Some(done) = ready.pop_front() {
        for &node in &followers[done] {
            waiting[node] -= 1;
            if waiting[node] == 0 {
                waves[node] = waves[done] + 1;
                ready.push_back(node);
            }
        }
    }
    waves
}

fn ordered_tasks(service: &mut Service<'_>) -> Result<(Vec<Task>, Numbers), Diagnostics> {
    let number = |tasks: &[Task]| tasks.iter().map(|task| task.node.clone()).zip(0..).collect::<Numbers>();
    let task = |[node, node_type]: [String; 2]| Task { node, node_type, ..Task::default() };
    let mut tasks: Vec<_> = service.texts("node($S, Node, Type)")?.into_iter().map(task).collect();
    let edges: Vec<[String; 3]> =
        service.texts("provision_after($S, Node, Target, Reason), node($S, Node, _), node($S, Target, _)")?;
    let numbers = number(&tasks);
    let waves = waves(tasks.len(), edges.iter().map(|[node, target, _]| (numbers[node], numbers[target])));
    tasks.iter_mut().zip(waves).for_each(|(task, wave)| task.wave = wave);
    tasks.sort_by_key(|task| task.wave);
    let numbers = number(&tasks);
    for [node, target, reason] in edges {
        tasks[numbers[&node]].after.entry(numbers[&target]).or_default().push(reason);
    }
    Ok((tasks, numbers))
}
