//! A picture in Graphviz's DOT language.

use std::io::{self, Write};

use super::{Edge, Look, MARK, Node, Picture};
use crate::emit::markup::visible;

/// Graphviz breaks no line itself, and gives up on one of some thousand characters.
const MAX_LINE: usize = 120;

/// A quoted label that shows these lines as they are. Graphviz would read `\N` or `&lt;` in one as markup.
fn label(lines: &[impl AsRef<str>]) -> String {
    let escape =
        |part: &[char]| String::from_iter(part).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
    let line = |line: &str| {
        let signs: Vec<char> = visible(line).chars().collect();
        signs.chunks(MAX_LINE).map(escape).collect::<Vec<_>>().join("\\n")
    };
    format!("\"{}\"", lines.iter().map(|own| line(own.as_ref())).collect::<Vec<_>>().join("\\n"))
}

/// The attributes that boxes and arrows have in common.
fn stroke(look: Look) -> String {
    let colour = if look.marked { format!(", color=\"{MARK}\"") } else { String::new() };
    colour + if look.marked || look.strong { ", penwidth=2.2" } else { "" }
}

fn node_attributes(Node { lines, look, .. }: &Node) -> String {
    if look.start {
        return "shape=point, width=0.15".to_owned();
    }
    let dashes = if look.dashed { ",dashed" } else { "" };
    let style = match look.fill() {
        Some(fill) => format!(", style=\"rounded,filled{dashes}\", fillcolor=\"{fill}\""),
        None if look.dashed => format!(", style=\"rounded{dashes}\""),
        None => String::new(),
    };
    format!("label={}{style}{}", label(lines), stroke(*look))
}

fn edge_attributes(Edge { lines, look, .. }: &Edge) -> String {
    let dashes = if look.dashed { ", style=dashed" } else { "" };
    let ink = if look.marked { format!(", fontcolor=\"{MARK}\"") } else { String::new() };
    format!("label={}{}{ink}{dashes}", label(lines), stroke(*look))
}

impl Picture {
    pub fn write_dot(&self, out: &mut impl Write) -> io::Result<()> {
        let (caption, flow) = (label(&self.caption), self.flow.code());
        writeln!(out, "digraph {{\n  graph [label={caption}, labelloc=t, rankdir={flow}, fontname=Helvetica];")?;
        writeln!(out, "  node [shape=box, style=rounded, fontname=Helvetica];")?;
        writeln!(out, "  edge [fontname=Helvetica, fontsize=11];")?;
        for (at, (title, nodes)) in self.frames().into_iter().enumerate() {
            if let Some(title) = title {
                writeln!(out, "  subgraph cluster_{at} {{\n    label={};", label(&[title]))?;
            }
            let indent = if title.is_some() { "    " } else { "  " };
            for (number, node) in nodes {
                writeln!(out, "{indent}n{number} [{}];", node_attributes(node))?;
            }
            title.iter().try_for_each(|_| writeln!(out, "  }}"))?;
        }
        for edge in &self.edges {
            writeln!(out, "  n{} -> n{} [{}];", edge.ends[0] + 1, edge.ends[1] + 1, edge_attributes(edge))?;
        }
        writeln!(out, "}}")
    }
}

#[cfg(test)]
mod tests {
    use super::label;

    #[test]
    fn markup_stays_text() {
        assert_eq!(label(&["a \"b\" \\N", "&lt;\n\\"]), r#""a \"b\" \\N\n&amp;lt;\\n\\""#);
    }

    #[test]
    fn what_xml_forbids_is_spelt_out() {
        assert_eq!(label(&["\u{ffff}\u{1}"]), r#""\\uffff\\u{1}""#);
    }

    #[test]
    fn a_long_line_is_broken_between_its_characters() {
        assert_eq!(label(&["\\".repeat(121)]), format!("\"{}\\n\\\\\"", "\\\\".repeat(120)));
    }
}
