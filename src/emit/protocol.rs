//! Draws management protocols in DOT or Mermaid, with a counterexample marked on them.
//!
//! States are boxes, transitions are solid arrows and faults are dashed ones. Ids are numbers, so users' names appear
//! only in labels.

use std::io::{self, Write};

use hashbrown::HashMap;
use indexmap::IndexMap;

use super::{dot, mermaid};
use crate::catalog::{Catalog, Configuration, Counterexample, ProtocolAction};
use crate::datalog::Value;
use crate::diagnostic::Diagnostics;

const MARK: &str = "#c0392b";
const END: &str = "#fadbd8";

/// One protocol.
pub(crate) struct Diagram {
    title: String,
    /// The lines in the box of each state, and of `crashed` if the counterexample gets there.
    boxes: IndexMap<Configuration, Vec<String>>,
    initial: usize,
    arrows: IndexMap<Link, Arrow>,
    /// Where the counterexample ends. If that is no box, it is the last arrow marked.
    end: Option<usize>,
}

/// A transition by its number, or a fault by its two boxes.
#[derive(PartialEq, Eq, Hash)]
enum Link {
    Transition(i64),
    Fault(usize, usize),
}

struct Arrow {
    ends: [usize; 2],
    lines: Vec<String>,
    is_marked: bool,
}

/// Diagrams side by side, under some lines of text.
pub(crate) struct Picture {
    pub caption: Vec<String>,
    pub diagrams: Vec<Diagram>,
}

fn texts(lines: &[String]) -> impl Iterator<Item = &str> {
    lines.iter().map(String::as_str)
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
            diagram.arrows.insert(Link::Transition(number), Arrow { ends, lines, is_marked: false });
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

    fn fault(&mut self, from: &Configuration, to: &Configuration) -> &mut Arrow {
        let ends = [self.box_of(from), self.box_of(to)];
        let arrow = || Arrow { ends, lines: vec!["fault".to_owned()], is_marked: false };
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
            arrow.is_marked = true;
            at = next;
        }
        self.end = self.boxes.get_index_of(at);
    }
}

impl Picture {
    pub fn write_dot(&self, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "digraph protocols {{")?;
        writeln!(out, "  graph [label={}, labelloc=t, fontname=Helvetica];", dot::label(texts(&self.caption)))?;
        writeln!(out, "  node [shape=box, style=rounded, fontname=Helvetica];")?;
        writeln!(out, "  edge [fontname=Helvetica, fontsize=11];")?;
        for (side, diagram) in self.diagrams.iter().enumerate() {
            writeln!(out, "  subgraph cluster_{side} {{\n    label={};", dot::label([diagram.title.as_str()]))?;
            writeln!(out, "    start{side} [shape=point, width=0.15];")?;
            for (index, lines) in diagram.boxes.values().enumerate() {
                let filled = format!(", style=\"rounded,filled\", fillcolor=\"{END}\", color=\"{MARK}\", penwidth=2");
                let style = if diagram.end == Some(index) { filled.as_str() } else { "" };
                writeln!(out, "    s{side}_{index} [label={}{style}];", dot::label(texts(lines)))?;
            }
            writeln!(out, "    start{side} -> s{side}_{};", diagram.initial)?;
            for (link, Arrow { ends: [from, to], lines, is_marked }) in &diagram.arrows {
                let dashes = if matches!(link, Link::Fault(..)) { ", style=dashed" } else { "" };
                let colour = format!(", color=\"{MARK}\", fontcolor=\"{MARK}\", penwidth=2.5");
                let (label, colour) = (dot::label(texts(lines)), if *is_marked { colour.as_str() } else { "" });
                writeln!(out, "    s{side}_{from} -> s{side}_{to} [label={label}{dashes}{colour}];")?;
            }
            writeln!(out, "  }}")?;
        }
        writeln!(out, "}}")
    }

    pub fn write_mermaid(&self, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "flowchart TB")?;
        if !self.caption.is_empty() {
            writeln!(
                out,
                "  caption[{}]\n  style caption fill:none,stroke:none",
                mermaid::label(texts(&self.caption))
            )?;
        }
        // Mermaid styles an arrow by its place among all of them.
        let (mut drawn, mut marked) = (0, Vec::new());
        for (side, diagram) in self.diagrams.iter().enumerate() {
            writeln!(out, "  subgraph side{side} [{}]", mermaid::label([diagram.title.as_str()]))?;
            for (index, lines) in diagram.boxes.values().enumerate() {
                writeln!(out, "    s{side}_{index}({})", mermaid::label(texts(lines)))?;
            }
            writeln!(out, "    start{side}((start)) --> s{side}_{}", diagram.initial)?;
            for ((link, Arrow { ends: [from, to], lines, is_marked }), at) in diagram.arrows.iter().zip(drawn + 1..) {
                let line = if matches!(link, Link::Fault(..)) { "-.->" } else { "-->" };
                writeln!(out, "    s{side}_{from} {line}|{}| s{side}_{to}", mermaid::label(texts(lines)))?;
                marked.extend(is_marked.then(|| at.to_string()));
            }
            drawn += 1 + diagram.arrows.len();
            writeln!(out, "  end")?;
            if let Some(end) = diagram.end {
                writeln!(out, "  style s{side}_{end} fill:{END},stroke:{MARK},color:#000")?;
            }
        }
        if !marked.is_empty() {
            writeln!(out, "  linkStyle {} stroke:{MARK},stroke-width:3px", marked.join(","))?;
        }
        Ok(())
    }
}
