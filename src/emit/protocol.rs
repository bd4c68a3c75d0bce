//! Draws management protocols, with a counterexample marked on them.
//!
//! States are boxes, transitions are solid arrows and faults are dashed ones.

use hashbrown::HashMap;
use indexmap::IndexMap;

use super::picture::{Edge, Look, Node, Picture};
use crate::catalog::{Catalog, Configuration, Counterexample, ProtocolAction};
use crate::datalog::Value;
use crate::diagnostic::Diagnostics;

/// One protocol.
pub(crate) struct Diagram {
    title: String,
    /// The lines in the box of each state, and of `crashed` if the counterexample gets there.
    boxes: IndexMap<Configuration, Vec<String>>,
    initial: usize,
    /// Their ends are places in `boxes`.
    arrows: IndexMap<Link, Edge>,
    /// Where the counterexample ends. If that is no box, it is the last arrow marked.
    end: Option<usize>,
}

/// A transition by its number, or a fault by its two boxes.
#[derive(PartialEq, Eq, Hash)]
enum Link {
    Transition(i64),
    Fault(usize, usize),
}

fn listed(verb: &str, set: &Value) -> Option<String> {
    let Value::Set(names) = set else { return None };
    let names: Vec<_> = names.iter().map(Value::to_string).collect();
    (!names.is_empty()).then(|| format!("{verb} {}", names.join(", ")))
}

impl Diagram {
    pub fn of(catalog: &mut Catalog, protocol: &str, title: String) -> Result<Self, Diagnostics> {
        let mut ask = |predicate: &str, columns: &str| {
            catalog.engine().ask(&format!("{predicate}($P, {columns})?"), &[("P", protocol)])
        };
        let mut diagram = Self { title, boxes: IndexMap::new(), initial: 0, arrows: IndexMap::new(), end: None };
        let mut running = HashMap::new();
        for row in ask("protocol_configuration", "X, Requires, Offers, _")?.rows() {
            let ports = listed("requires", &row[1]).into_iter().chain(listed("offers", &row[2]));
            match Configuration::from(&row[0]) {
                Configuration::Running(number) => drop(running.insert(number, Vec::from_iter(ports))),
                Configuration::Crashed => {}
                state => drop(diagram.boxes.insert(state, [row[0].to_string()].into_iter().chain(ports).collect())),
            }
        }
        for row in ask("protocol_initial", "X")?.rows() {
            diagram.initial = diagram.box_of(&(&row[0]).into());
        }
        for row in ask("protocol_transition", "T, Source, Operation, Target")?.rows() {
            let number = row[0].as_int().unwrap_or_default();
            let ends = [1, 3].map(|column| diagram.box_of(&(&row[column]).into()));
            let lines = [row[2].to_string()].into_iter().chain(running.remove(&number).unwrap_or_default()).collect();
            diagram.arrows.insert(Link::Transition(number), Edge { ends, lines, look: Look::default() });
        }
        for row in ask("protocol_handler", "Source, Target")?.rows() {
            diagram.fault(&(&row[0]).into(), &(&row[1]).into());
        }
        Ok(diagram)
    }

    fn box_of(&mut self, configuration: &Configuration) -> usize {
        let entry = self.boxes.entry(configuration.clone());
        let index = entry.index();
        entry.or_insert_with(|| vec![configuration.to_string()]);
        index
    }

    fn fault(&mut self, from: &Configuration, to: &Configuration) -> &mut Edge {
        let ends = [self.box_of(from), self.box_of(to)];
        let look = Look { dashed: true, ..Look::default() };
        let arrow = || Edge { ends, lines: vec!["fault".to_owned()], look };
        self.arrows.entry(Link::Fault(ends[0], ends[1])).or_insert_with(arrow)
    }

    /// Marks the way of one side, which is 0 for the specification and 1 for the implementation.
    pub fn mark(&mut self, example: &Counterexample, side: usize) {
        let mut at = &example.start[side];
        for (step, number) in example.steps.iter().zip(1..) {
            let next = &step.after[side];
            let arrow = match (at, next) {
                (Configuration::Running(own), _) | (_, Configuration::Running(own)) => {
                    &mut self.arrows[&Link::Transition(*own)]
                }
                _ => self.fault(at, next),
            };
            let lost = if step.action == ProtocolAction::Lose { format!(" {}", step.name) } else { String::new() };
            arrow.lines.push(format!("step {number}: {}{lost}", step.action));
            arrow.look.marked = true;
            at = next;
        }
        self.end = self.boxes.get_index_of(at);
    }

    /// Adds the protocol to a picture, in a frame of its own.
    pub fn draw(self, picture: &mut Picture) {
        let mut place = |name: &str, lines, look| {
            let id = Value::from(&format!("{}/{name}", self.title));
            picture.place(id, || Node { lines, frame: Some(self.title.clone()), look })
        };
        let start = place("start", Vec::new(), Look { start: true, ..Look::default() });
        let boxes = self.boxes.into_values().enumerate().map(|(index, lines)| {
            place(&index.to_string(), lines, Look { marked: self.end == Some(index), ..Look::default() })
        });
        let boxes: Vec<usize> = boxes.collect();
        picture.edges.push(Edge { ends: [start, boxes[self.initial]], ..Edge::default() });
        let arrows = self.arrows.into_values().map(|arrow| Edge { ends: arrow.ends.map(|end| boxes[end]), ..arrow });
        picture.edges.extend(arrows);
    }
}
