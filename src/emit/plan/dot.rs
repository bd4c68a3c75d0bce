//! A plan as a Graphviz graph. An arrow leads from a task to one that waits for it.

use super::{Place, Plan};
use crate::emit::dot::label;

impl Plan {
    pub fn to_dot(&self) -> String {
        let mut dot =
            format!("digraph plan {{\n  label={}\n  rankdir=LR\n  node [shape=box]\n", label([&*self.service]));
        for (number, task) in self.tasks.iter().enumerate() {
            let (title, place) = (task.title(), task.place.as_ref().map(Place::label));
            let lines = label([&*title, &task.node_type].into_iter().chain(place.as_deref()));
            let style = if task.is_package { "style=rounded" } else { "style=filled, fillcolor=gray92" };
            dot += &format!("  task_{} [label={lines}, {style}]\n", number + 1);
        }
        for (number, task) in self.tasks.iter().enumerate() {
            for (earlier, reasons) in &task.after {
                let reasons = label(reasons.iter().map(String::as_str));
                dot += &format!("  task_{} -> task_{} [label={reasons}]\n", earlier + 1, number + 1);
            }
        }
        dot + "}\n"
    }
}
