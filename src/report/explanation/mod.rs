//! Writes an explanation as a tree for people, or as JSON.

mod json;
mod obstacles;
mod proof;

use std::io::{self, Write};

pub(crate) use self::json::write as write_json;
use crate::datalog::Explanation;
use crate::diagnostic::printable;
use crate::source::{Sources, Span};

/// Through how many rules a missing fact is traced, unless the user says.
pub(crate) const MISSING_DEPTH: usize = 6;

/// Unless the user gives a depth, a tree is the deepest that has no more lines than this.
const MAX_LINES: usize = 70;

/// A line, and those that it rests on.
struct Branch {
    text: String,
    children: Vec<Branch>,
}

impl Branch {
    fn leaf(text: String) -> Self {
        Self { text, children: Vec::new() }
    }

    fn lines(&self) -> usize {
        1 + self.children.iter().map(Branch::lines).sum::<usize>()
    }

    /// `margin` stands before the lines of the children.
    fn write(&self, margin: &str, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "{}", printable(&self.text))?;
        self.children.iter().enumerate().try_for_each(|(index, child)| {
            let (own, inner) = if index + 1 == self.children.len() { ("└ ", "  ") } else { ("├ ", "│ ") };
            write!(out, "{margin}{own}")?;
            child.write(&format!("{margin}{inner}"), out)
        })
    }
}

/// The trees for some depth.
struct Drawing {
    trees: Vec<Branch>,
    /// A greater depth would show more.
    is_cut: bool,
}

fn place(span: Span, sources: &Sources) -> String {
    let at = sources.locate(span);
    format!("{}:{}", at.file, at.line)
}

/// The greatest depth up to `limit` whose drawing is short, and 1 at least.
fn deepest_short(limit: usize, draw: impl Fn(usize) -> Drawing) -> Drawing {
    let is_short = |drawing: &Drawing| drawing.trees.iter().map(Branch::lines).sum::<usize>() <= MAX_LINES;
    (2..=limit).map(&draw).take_while(is_short).last().unwrap_or_else(|| draw(1))
}

pub(crate) fn write_text(
    explanation: &Explanation,
    sources: &Sources,
    depth: Option<usize>,
    out: &mut impl Write,
) -> io::Result<()> {
    let Drawing { trees, is_cut } = match (explanation, depth) {
        (Explanation::Holds(proof), Some(depth)) => proof::draw(proof, sources, depth, usize::MAX),
        (Explanation::Holds(proof), None) => {
            deepest_short(proof::MAX_INDENT, |depth| proof::draw(proof, sources, depth, proof::FEW_CASES))
        }
        (Explanation::Fails(found), Some(depth)) => obstacles::draw(found, sources, depth),
        (Explanation::Fails(found), None) => {
            deepest_short(MISSING_DEPTH, |depth| obstacles::draw(found, sources, depth))
        }
    };
    match explanation {
        Explanation::Holds(proof) if proof.answers > 1 => {
            writeln!(out, "true, for {} answers. The first:", proof.answers)?
        }
        Explanation::Holds(_) => writeln!(out, "true")?,
        Explanation::Fails(_) => writeln!(out, "false")?,
    }
    trees.iter().try_for_each(|tree| tree.write("", out))?;
    if is_cut {
        writeln!(
            out,
            "\nFor what `...` stands for, ask about that fact, or use `toscalog explain --depth N` or `--depth all`."
        )?;
    }
    Ok(())
}
