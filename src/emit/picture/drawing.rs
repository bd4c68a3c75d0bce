//! Pictures from facts: the views of `rules/pictures.dl`, and the answers to a query.

use super::{Edge, Flow, Look, Node, Picture};
use crate::catalog::Catalog;
use crate::datalog::{Answers, Facts, Scalar, Value};
use crate::diagnostic::Diagnostics;
use crate::source::{SourceFile, Span};

/// What is drawn of a catalog.
#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub(crate) enum View {
    /// The nodes of each service, and what they require
    #[default]
    Topology,
    /// Your types and the built-in ones in use, each pointing to its parent
    Types,
    /// Which service matches which node type, and at what level
    Matches,
}

/// What narrows or widens a view. The names are in full.
pub(crate) struct Focus {
    pub service: Option<String>,
    pub tosca_type: Option<String>,
    pub level: Option<String>,
    pub all: bool,
}

impl View {
    pub fn name(self) -> &'static str {
        match self {
            View::Topology => "topology",
            View::Types => "types",
            View::Matches => "matches",
        }
    }

    fn flow(self) -> Flow {
        match self {
            View::Topology => Flow::Down,
            View::Types => Flow::Left,
            View::Matches => Flow::Right,
        }
    }
}

/// A cell that the rules may leave empty.
fn optional(value: &Value) -> Option<String> {
    Some(value.to_string()).filter(|text| !text.is_empty())
}

fn state_options(catalog: &mut Catalog, view: View, focus: &Focus) -> Result<(), Diagnostics> {
    let origin = Span::new(catalog.engine().sources_mut().add(SourceFile::new("<options>", "")), 0..0);
    let named = [("service", &focus.service), ("type", &focus.tosca_type), ("level", &focus.level)];
    let named = named.into_iter().filter_map(|(key, name)| Some((key, Scalar::from(name.as_ref()?))));
    let mut facts = Facts::default();
    for (key, value) in named.chain([("view", view.name().into()), ("all", focus.all.into())]) {
        facts.add("picture_option", &[key.into(), value], origin);
    }
    catalog.engine().add_facts([facts])
}

impl Picture {
    pub fn of_view(catalog: &mut Catalog, view: View, focus: &Focus) -> Result<Self, Diagnostics> {
        state_options(catalog, view, focus)?;
        let mut ask = |query| catalog.engine().query_library(query);
        let mut picture = Self::new(view.flow());
        for row in ask("picture_box(Id, Frame, Name, Detail, Look)")?.rows() {
            let lines = [row[2].shown()].into_iter().chain(optional(&row[3])).collect();
            let look = Look::named(&row[4].to_string());
            picture.place(row[0].clone(), || Node { lines, frame: optional(&row[1]), look });
        }
        for row in ask("picture_arrow(From, To, Label, Look)")?.rows() {
            picture.join([&row[0], &row[1]], optional(&row[2]), Look::named(&row[3].to_string()));
        }
        // One frame around everything is a title.
        if let [Some(title)] = picture.frames().into_keys().collect::<Vec<_>>()[..] {
            picture.caption = vec![title.to_owned()];
            picture.nodes.iter_mut().for_each(|node| node.frame = None);
        }
        picture.caption.extend(ask("picture_caption(Number, Line)")?.rows().map(|row| row[1].to_string()));
        Ok(picture)
    }

    /// An arrow from the first value of each answer to the second, with the third as its label.
    pub fn of_answers(answers: &Answers) -> Self {
        let mut picture = Self::new(Flow::Right);
        for row in answers.rows() {
            picture.join([&row[0], &row[1]], row.iter().nth(2).map(Value::shown), Look::default());
        }
        picture
    }

    /// An end that has no box yet gets one that shows its id.
    fn join(&mut self, ends: [&Value; 2], label: Option<String>, look: Look) {
        let ends = ends.map(|id| self.place(id.clone(), || Node { lines: vec![id.shown()], ..Node::default() }));
        self.edges.push(Edge { ends, lines: Vec::from_iter(label), look });
    }
}
