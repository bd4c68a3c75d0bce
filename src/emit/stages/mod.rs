//! A workflow as stages that `kubectl` applies one after another.
//!
//! `rules/stages.dl` orders the steps and says what each changes. Here those changes are made to the application, whose
//! manifests are then made again.

mod changes;
mod commands;
mod steps;
mod write;

use hashbrown::HashMap;

use self::commands::Command;
use self::steps::Step;
pub(crate) use self::steps::Workflow;
use super::export::{Application, Manifest, Platform, Target, bodies};
use super::service::{Findings, Service};
use crate::diagnostic::Diagnostics;

/// The file of a stage that holds every manifest.
const WHOLE: &str = "manifests.yaml";
/// The one that holds those which the stage changes. Applying no others leaves alone what an autoscaler has set.
const CHANGED: &str = "changes.yaml";
/// The one that holds those whose number of replicas the stage leaves to an autoscaler.
const RELEASED: &str = "released.yaml";

pub(crate) struct Stage {
    pub step: String,
    pub role: String,
    /// Where its files lie, such as `03-rolling-update`.
    pub folder: String,
    /// The step whose failure this stage recovers from, unless it belongs to the main run.
    pub recovers: Option<String>,
    /// Each activity, in words.
    pub activities: Vec<String>,
    manifests: Vec<Manifest>,
    changed: Vec<Manifest>,
    released: Vec<Manifest>,
    /// What carries the stage out, from within the folder of all stages.
    pub apply: Vec<Command>,
    /// The stage is over when each of these has succeeded in turn.
    pub wait: Vec<Command>,
}

/// The main run in order. After each of its stages stand those that recover from it.
pub(crate) struct Stages {
    workflow: String,
    target: &'static str,
    pub stages: Vec<Stage>,
}

/// The application between two stages.
#[derive(Clone)]
struct State {
    application: Application,
    manifests: Vec<Manifest>,
    /// What those come down to in Kubernetes, as far as that is known.
    underlying: Vec<Manifest>,
}

/// What stays the same through all stages.
pub(crate) struct Compiler<'a> {
    platform: &'a Platform,
    /// The platform `kubernetes`, if the target is another.
    beneath: Option<Platform>,
    template: &'a Application,
}

/// The name of stage number `index`, from 0, of `count`. Names sort in the order of the stages.
fn folder(index: usize, count: usize, step: &str) -> String {
    let letter = |own: char| if own.is_ascii_alphanumeric() || own == '_' { own } else { '-' };
    let width = count.to_string().len().max(2);
    format!("{:0width$}-{}", index + 1, step.chars().take(100).map(letter).collect::<String>())
}

/// Those of `manifests` that `others` lacks, or has otherwise.
fn differing(manifests: &[Manifest], others: &[Manifest]) -> Vec<Manifest> {
    let others = bodies(others);
    manifests.iter().filter(|own| others.get(&own.identity()) != Some(&&own.body)).cloned().collect()
}

/// Those of `before` that have `replicas` and lose it in `after`, as they were but for that field.
fn released(before: &[Manifest], after: &[Manifest]) -> Vec<Manifest> {
    let after = bodies(after);
    let release = |manifest: &Manifest| {
        after.get(&manifest.identity()).filter(|body| body["spec"]["replicas"].is_null())?;
        let mut own = manifest.clone();
        own.body.get_mut("spec")?.as_object_mut()?.remove("replicas").map(|_| own)
    };
    before.iter().filter_map(release).collect()
}

impl<'a> Compiler<'a> {
    pub fn new(
        service: &mut Service<'_>,
        platform: &'a Platform,
        template: &'a Application,
    ) -> Result<Self, Diagnostics> {
        let ask = || Platform::ask(service, Target::Kubernetes, &mut Findings::default());
        Ok(Self { platform, beneath: (platform.target != Target::Kubernetes).then(ask).transpose()?, template })
    }

    fn state(&self, application: Application, findings: &mut Findings) -> State {
        let manifests = self.platform.manifests(&application, findings);
        let underlying = self.beneath.as_ref().map(|own| own.manifests(&application, &mut Findings::default()));
        State { application, manifests, underlying: underlying.unwrap_or_default() }
    }

    /// Takes the step, unless that is an error.
    fn stage(&self, state: &mut State, step: &Step, folder: String, findings: &mut Findings) -> Option<Stage> {
        let mut application = state.application.clone();
        let mut parts: HashMap<_, _> = application.parts_mut().map(|part| (part.node.clone(), part)).collect();
        let originals: HashMap<_, _> = self.template.parts().map(|part| (&part.node, part)).collect();
        for change in &step.changes {
            let made =
                change.make(parts.get_mut(&change.node).map(|part| &mut **part), originals.get(&change.node).copied());
            made.map_err(|error| findings.add(change.place.clone(), error)).ok()?;
        }
        drop(parts);
        let mut own = Findings::default();
        let after = self.state(application, &mut own);
        let mut errors = own.errors().peekable();
        if errors.peek().is_some() {
            errors.for_each(|error| findings.add(step.id.clone(), error.within(&format!("the step `{}`", step.name))));
            return None;
        }
        let changed = differing(&after.manifests, &state.manifests);
        let released = released(&state.manifests, &changed);
        let stage = Stage {
            step: step.name.clone(),
            role: step.role.clone(),
            recovers: None,
            activities: step.activities.clone(),
            apply: commands::apply(&folder, [&released, &changed], state, &after),
            wait: commands::wait(&changed, state, &after),
            folder,
            changed,
            released,
            manifests: after.manifests.clone(),
        };
        *state = after;
        Some(stage)
    }

    /// The stages of the workflow. There are none if a step leads to an error.
    pub fn compile(&self, workflow: &Workflow, findings: &mut Findings) -> Option<Stages> {
        let (mut state, mut stages) = (self.state(self.template.clone(), &mut Findings::default()), Vec::new());
        let main = workflow.run("");
        for (index, step) in main.iter().enumerate() {
            let own = folder(index, main.len(), &step.name);
            stages.push(self.stage(&mut state, step, own.clone(), findings)?);
            let (recovery, mut failed) = (workflow.run(&step.id), None);
            for (index, handler) in recovery.iter().enumerate() {
                let folder = format!("{own}/on-failure/{}", folder(index, recovery.len(), &handler.name));
                let stage = self.stage(failed.get_or_insert_with(|| state.clone()), handler, folder, findings)?;
                stages.push(Stage { recovers: Some(step.name.clone()), ..stage });
            }
        }
        Some(Stages { workflow: workflow.name.clone(), target: self.platform.target.name(), stages })
    }
}
