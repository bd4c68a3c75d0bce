//! The steps of a workflow as the rules give them: in order, each with its role and its changes.

use hashbrown::HashMap;

use super::changes::{Change, Edit, Entry};
use crate::diagnostic::{Diagnostic, Diagnostics, Severity, listing};
use crate::document::Tree;
use crate::emit::service::{Findings, Service};
use crate::emit::values::{json, text, workflow_arguments};

#[derive(Default)]
pub(super) struct Step {
    pub id: String,
    pub name: String,
    pub role: String,
    pub activities: Vec<String>,
    /// In the order of its activities.
    pub changes: Vec<Change>,
}

pub(crate) struct Workflow {
    pub name: String,
    id: String,
    steps: HashMap<String, Step>,
    /// The ids of each run's steps, in order.
    runs: HashMap<String, Vec<String>>,
}

type Given = Vec<(String, Tree)>;

impl Workflow {
    /// The workflow of that name, which is whole only if no finding is an error. This takes the values for its own
    /// inputs out of `given`.
    pub fn ask(
        service: &mut Service<'_>,
        name: &str,
        given: &mut Given,
        findings: &mut Findings,
    ) -> Result<Self, Diagnostics> {
        let mut workflow = Self::find(service, name)?;
        let own = workflow.take_inputs(service, given)?;
        workflow.read(service, [given, &own], findings)?;
        Ok(workflow)
    }

    fn find(service: &mut Service<'_>, name: &str) -> Result<Self, Diagnostics> {
        let all = service.texts("template_element(W, $S, workflow, Name)")?;
        let Some([id, _]) = all.iter().find(|[_, own]| own == name) else {
            let names: Vec<_> = all.iter().map(|[_, own]| own.as_str()).collect();
            let help = if names.is_empty() { "it has none".into() } else { format!("it has {}", listing(&names)) };
            let error = Diagnostic::error("unknown-workflow", format!("this topology has no workflow `{name}`"));
            return Err(service.failure(error.help(help).suggest(name, names)));
        };
        Ok(Self { name: name.to_owned(), id: id.clone(), steps: HashMap::new(), runs: HashMap::new() })
    }

    /// The value for an input that the topology has too also stays in `given`.
    fn take_inputs(&self, service: &mut Service<'_>, given: &mut Given) -> Result<Given, Diagnostics> {
        let query = "declared_workflow_input($W, Name, _, _), N = count { _E : template_element(_E, $S, input, Name) }";
        let own: HashMap<_, _> = service
            .texts_with(query, &[("W", &self.id)])?
            .into_iter()
            .map(|[name, count]| (name, count != "0"))
            .collect();
        let taken = given.iter().filter(|(name, _)| own.contains_key(name)).cloned().collect();
        given.retain(|(name, _)| own.get(name) != Some(&false));
        Ok(taken)
    }

    /// Reads the steps, with the values `given` for the topology's inputs and for the workflow's.
    fn read(
        &mut self,
        service: &mut Service<'_>,
        given: [&[(String, Tree)]; 2],
        findings: &mut Findings,
    ) -> Result<(), Diagnostics> {
        let workflow = &[("W", self.id.as_str())];
        for [place, code, message, help] in
            service.texts_with("stage_fault($W, Where, Code, Message, Help)", workflow)?
        {
            findings.add(place, Diagnostic::new(Severity::Error, code, message).help(help));
        }
        if findings.has_errors() {
            return Ok(());
        }
        for [run, _, _, _, step] in service.texts_with("stage_order($W, Run, Wave, Line, Column, Step)", workflow)? {
            self.runs.entry(run).or_default().push(step);
        }
        for [id, name, role] in service.texts_with("workflow_step(Step, $W, Name), step_owner(Step, Role)", workflow)? {
            self.steps.insert(id.clone(), Step { id, name, role, ..Step::default() });
        }
        let of_steps = |atom: &str| format!("workflow_step(Step, $W, _), {atom}");
        for [step, _, kind, subject] in
            service.texts_with(&of_steps("element_activity(Step, Index, Kind, Subject)"), workflow)?
        {
            self.steps.entry(step).or_default().activities.push(format!("{kind}: {subject}"));
        }
        let mut open = Findings::default();
        let arguments = workflow_arguments(service, &self.id, given, &mut open)?;
        findings.add_as_errors(open);
        let argument = |step: &str, index: &str, node: &str, name: &str| {
            arguments.get(&[step, index, node, name].map(str::to_owned)).filter(|value| !value.is_null())
        };
        for [step, index, node, name] in
            service.texts_with(&of_steps("needed_argument(Step, Index, Node, Name)"), workflow)?
        {
            if argument(&step, &index, &node, &name).is_none() {
                let error =
                    Diagnostic::error("missing-parameter", format!("the required input `{name}` gets no value"));
                findings.add(format!("{step}/activities/{index}/{name}"), error.help("pass one under `inputs`"));
            }
        }
        let query = of_steps("step_change(Step, Index, _, Node, Property, Selector, Key, How, Argument)");
        for row in service.ask_with(&query, workflow)?.rows() {
            let [step, index, node, property, selector, key, how, name] = row.texts();
            let edit = match how.as_str() {
                "input" if let Some(value) = argument(&step, &index, &node, &name) => Edit::Set(value.clone()),
                "value" => Edit::Set(json(&row[7], "")),
                "clear" => Edit::Clear,
                "restore" => Edit::Restore,
                _ => continue,
            };
            let name =
                argument(&step, &index, &node, &selector).map(|name| text(name).unwrap_or_else(|| name.to_string()));
            let entry = (!key.is_empty()).then_some(Entry { selector, name, key });
            let place = format!("{step}/activities/{index}");
            self.steps.entry(step).or_default().changes.push(Change { place, node, property, entry, edit });
        }
        Ok(())
    }

    /// The steps of the main run, which is "", or of the one that recovers from the step with this id.
    pub(super) fn run(&self, name: &str) -> Vec<&Step> {
        self.runs.get(name).into_iter().flatten().filter_map(|id| self.steps.get(id)).collect()
    }
}
