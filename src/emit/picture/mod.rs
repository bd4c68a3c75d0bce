//! Boxes and arrows, with one writer for each format. `graph`, `plan` and `conform` all draw through this.
//!
//! In DOT and Mermaid a box goes by its number, so users' names appear only in labels.

mod dot;
mod drawing;
mod mermaid;

use std::collections::BTreeMap;
use std::io::{self, Write};

use indexmap::IndexMap;
use serde_json::{Value as Json, json};

pub(crate) use self::drawing::{Focus, View};
use crate::datalog::Value;

const MARK: &str = "#c0392b";
const MARK_FILL: &str = "#fadbd8";
const SHADE: &str = "#ebebeb";

#[derive(Default)]
pub(crate) struct Picture {
    pub caption: Vec<String>,
    pub flow: Flow,
    nodes: Vec<Node>,
    /// For each id, the place of its box in `nodes`.
    places: BTreeMap<Value, usize>,
    pub edges: Vec<Edge>,
}

/// The way that the arrows point.
#[derive(Clone, Copy, Default)]
pub(crate) enum Flow {
    #[default]
    Down,
    Right,
    Left,
}

#[derive(Default)]
pub(crate) struct Node {
    pub lines: Vec<String>,
    /// The title of the frame around it.
    pub frame: Option<String>,
    pub look: Look,
}

#[derive(Default)]
pub(crate) struct Edge {
    /// What [`Picture::place`] gave for its start and its end.
    pub ends: [usize; 2],
    pub lines: Vec<String>,
    pub look: Look,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Look {
    pub strong: bool,
    pub dashed: bool,
    /// In red.
    pub marked: bool,
    /// Only for a box.
    pub shaded: bool,
    /// The box is a dot, at which a state machine starts.
    pub start: bool,
}

impl Look {
    fn flags(&mut self) -> [(&'static str, &mut bool); 5] {
        let Self { strong, dashed, marked, shaded, start } = self;
        [("strong", strong), ("dashed", dashed), ("marked", marked), ("shaded", shaded), ("start", start)]
    }

    /// Any other word, such as `plain`, sets nothing.
    pub fn named(word: &str) -> Self {
        let mut look = Self::default();
        look.flags().into_iter().for_each(|(name, flag)| *flag = name == word);
        look
    }

    fn names(mut self) -> Vec<&'static str> {
        self.flags().into_iter().filter_map(|(name, flag)| flag.then_some(name)).collect()
    }

    fn fill(self) -> Option<&'static str> {
        self.marked.then_some(MARK_FILL).or(self.shaded.then_some(SHADE))
    }
}

impl Flow {
    /// DOT and Mermaid spell it alike.
    fn code(self) -> &'static str {
        match self {
            Flow::Down => "TB",
            Flow::Right => "LR",
            Flow::Left => "RL",
        }
    }
}

impl Picture {
    pub fn new(flow: Flow) -> Self {
        Self { flow, ..Self::default() }
    }

    /// The place of the box with this id, which is made if there is none yet.
    pub fn place(&mut self, id: Value, node: impl FnOnce() -> Node) -> usize {
        *self.places.entry(id).or_insert_with(|| {
            self.nodes.push(node());
            self.nodes.len() - 1
        })
    }

    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    /// The boxes of each frame, and those of none, each with its number.
    fn frames(&self) -> IndexMap<Option<&str>, Vec<(usize, &Node)>> {
        let mut frames = IndexMap::<_, Vec<_>>::new();
        for (node, number) in self.nodes.iter().zip(1..) {
            frames.entry(node.frame.as_deref()).or_default().push((number, node));
        }
        frames
    }

    pub fn write_json(&self, out: &mut impl Write) -> io::Result<()> {
        let mut ids = vec![Json::Null; self.nodes.len()];
        self.places.iter().for_each(|(id, &place)| ids[place] = id.json());
        let node = |(id, Node { lines, frame, look }): (&Json, &Node)| json!({"id": id, "label": lines, "frame": frame, "look": look.names()});
        let edge = |Edge { ends: [from, to], lines, look }: &Edge| json!({"from": ids[*from], "to": ids[*to], "label": lines, "look": look.names()});
        let nodes: Json = ids.iter().zip(&self.nodes).map(node).collect();
        let edges: Json = self.edges.iter().map(edge).collect();
        writeln!(out, "{:#}", json!({"caption": self.caption, "nodes": nodes, "edges": edges}))
    }
}
