//! Lowers workflows and policy triggers, which both run activities.

use super::Lowering;
use super::operations::Side;
use super::shape::{Entry, members};
use crate::tosca::facets::Facets;
use crate::tosca::unit::Cell;

const STEP_KEYS: &[&str] = &["description", "operation_host", "filter"];

impl Lowering {
    pub(super) fn workflow(&mut self, workflow: Entry<'_>) {
        let element = self.template_element("workflow", "workflows", workflow);
        let operation = [element, Cell::EMPTY, self.unit.text(workflow.name)];
        self.unit.add("operation_def", &operation, workflow.span());
        for entry in self.keys(workflow.value, "a workflow") {
            match entry.name {
                "inputs" | "outputs" => self.parameters(operation, entry, Side::Type),
                "implementation" => self.operation_key(Facets::new("operation_facet", &operation), entry),
                "metadata" => self.metadata(Facets::new("element_metadata", &[element]), entry),
                "steps" => self.named(entry.value, entry.name).into_iter().for_each(|step| self.step(element, step)),
                _ => {
                    let facets = Facets::new("element_facet", &[element]);
                    self.other_key(facets, entry, &["description", "preconditions", "precondition"], "a workflow");
                }
            }
        }
    }

    fn step(&mut self, workflow: Cell, step: Entry<'_>) {
        let element = self.part("workflow_step", workflow, "steps", step);
        let facets = Facets::new("element_facet", &[element]);
        for entry in self.keys(step.value, "a step") {
            match entry.name {
                "activities" => self.activities(element, entry),
                "target" | "target_relationship" | "on_success" | "on_failure" => self.name_facets(facets, entry),
                _ => self.other_key(facets, entry, STEP_KEYS, "a step"),
            }
        }
    }

    pub(super) fn triggers(&mut self, policy: Cell, section: Entry<'_>) {
        for trigger in self.named(section.value, section.name) {
            let element = self.part("policy_trigger", policy, "triggers", trigger);
            for entry in self.keys(trigger.value, "a trigger") {
                match entry.name {
                    "action" => self.activities(element, entry),
                    _ => self.trigger_key(Facets::new("element_facet", &[element]), entry),
                }
            }
        }
    }

    pub(super) fn trigger_key(&mut self, facets: Facets, entry: Entry<'_>) {
        match entry.name {
            // Before 1.3 the event was `event_type`, with or without `type` around it.
            "event" | "event_type" => {
                let wrapped = entry.value.get("type").filter(|_| entry.value.entries().len() == 1);
                self.facet(facets, Entry { name: "event", value: wrapped.unwrap_or(entry.value), ..entry });
            }
            _ => self.facet(facets, entry),
        }
    }

    fn activities(&mut self, element: Cell, section: Entry<'_>) {
        let mut indices = (0..).map(Cell::Int);
        for item in members(section.value) {
            // Before 1.3 a trigger's action could be a bare name, of an operation.
            let activities = match item.text() {
                Some(_) => vec![Entry { name: "call_operation", key: item, value: item }],
                None => self.sequence(item, section.name),
            };
            for (activity, index) in activities.into_iter().zip(&mut indices) {
                if self.image_activity(Facets::new("activity_input", &[element, index]), activity) {
                    let operation = self.unit.text(activity.name);
                    let facets = Facets::new("element_activity", &[element, index]);
                    self.put(facets, "call_operation", operation, activity.span());
                    continue;
                }
                let long = activity.value.get("operation").or_else(|| activity.value.get("workflow"));
                let subject = self.name_or_value(long.unwrap_or(activity.value));
                self.put(Facets::new("element_activity", &[element, index]), activity.name, subject, activity.span());
                let Some(inputs) = long.and(activity.value.get("inputs")) else { continue };
                for input in self.named(inputs, "inputs") {
                    self.facet(Facets::new("activity_input", &[element, index]), input);
                }
            }
        }
    }
}
