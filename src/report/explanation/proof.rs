//! A proof as trees. Each step is opened once, and one that stays closed names the places that it rests on.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use hashbrown::HashSet;

use super::{Branch, Drawing, place};
use crate::datalog::{Premise, Proof};
use crate::diagnostic::{first_few, in_line, printable};
use crate::source::Sources;

/// A step this far from its root starts a tree of its own, so that no depth makes lines long or the stack deep.
pub(super) const MAX_INDENT: usize = 24;

/// How many cases of a `forall` or an aggregate are shown, unless the user gives a depth.
pub(super) const FEW_CASES: usize = 6;

/// How many files, and lines of each, a closed step names.
const MAX_PLACES: usize = 8;

struct Painter<'a> {
    proof: &'a Proof,
    sources: &'a Sources,
    max_cases: usize,
    opened: HashSet<usize>,
    /// The steps that start later trees, with the depth left to each.
    later: VecDeque<(usize, usize)>,
    is_cut: bool,
}

pub(super) fn draw(proof: &Proof, sources: &Sources, depth: usize, max_cases: usize) -> Drawing {
    let (opened, later) = Default::default();
    let mut painter = Painter { proof, sources, max_cases, opened, later, is_cut: false };
    let mut trees = painter.premises(&proof.premises, depth, 0);
    while let Some((index, depth)) = painter.later.pop_front() {
        painter.opened.remove(&index);
        trees.push(painter.step(index, depth, 0));
    }
    Drawing { trees, is_cut: painter.is_cut }
}

/// Adds the steps that `premises` name.
fn steps_of(premises: &[Premise], steps: &mut Vec<usize>) {
    for premise in premises {
        match premise {
            Premise::Step(index) => steps.push(*index),
            Premise::Test(_) => {}
            Premise::Cases { cases, .. } => cases.iter().for_each(|case| steps_of(case, steps)),
        }
    }
}

impl Painter<'_> {
    fn premises(&mut self, premises: &[Premise], depth: usize, indent: usize) -> Vec<Branch> {
        let branch = |premise: &Premise| match premise {
            Premise::Step(index) => self.step(*index, depth, indent),
            Premise::Test(text) => Branch::leaf(text.clone()),
            Premise::Cases { text, cases, is_cut } => self.cases(text, cases, *is_cut, depth, indent),
        };
        premises.iter().map(branch).collect()
    }

    fn cases(&mut self, text: &str, cases: &[Vec<Premise>], is_cut: bool, depth: usize, indent: usize) -> Branch {
        let count = match cases.len() {
            0 => "no cases".to_owned(),
            1 => "1 case".to_owned(),
            count => format!("{}{count} cases", if is_cut { "more than " } else { "" }),
        };
        let (shown, hidden) = cases.split_at(cases.len().min(self.max_cases));
        let mut children = Vec::new();
        for (number, case) in shown.iter().enumerate() {
            let premises = self.premises(case, depth, indent + 1);
            match cases.len() == 1 || premises.len() == 1 {
                true => children.extend(premises),
                false => children.push(Branch { text: format!("case {}", number + 1), children: premises }),
            }
        }
        if !hidden.is_empty() {
            let mut steps = Vec::new();
            hidden.iter().for_each(|case| steps_of(case, &mut steps));
            children.push(Branch::leaf(format!("{} more {}", hidden.len(), self.closed(steps))));
        }
        Branch { text: format!("{text}  ({count})"), children }
    }

    fn step(&mut self, index: usize, depth: usize, indent: usize) -> Branch {
        let step = &self.proof.steps[index];
        let (fact, at) = (&step.fact, place(step.span, self.sources));
        let Some(premises) = &step.premises else { return Branch::leaf(format!("{fact}  [{at}]")) };
        let note = if self.opened.contains(&index) {
            "(shown elsewhere)".to_owned()
        } else if depth == 0 && !premises.is_empty() {
            self.closed(vec![index])
        } else if indent >= MAX_INDENT {
            self.opened.insert(index);
            self.later.push_back((index, depth));
            "(continued below)".to_owned()
        } else {
            self.opened.insert(index);
            let children = self.premises(premises, depth.saturating_sub(1), indent + 1);
            return Branch { text: format!("{fact}  by {at}"), children };
        };
        Branch::leaf(format!("{fact}  {note}"))
    }

    /// The places of all the stated facts beneath `steps`.
    fn closed(&mut self, mut steps: Vec<usize>) -> String {
        self.is_cut = true;
        let (mut seen, mut places) = (HashSet::new(), BTreeMap::<&str, BTreeSet<usize>>::new());
        while let Some(index) = steps.pop() {
            let step = &self.proof.steps[index];
            match &step.premises {
                _ if !seen.insert(index) => {}
                Some(premises) => steps_of(premises, &mut steps),
                None => {
                    let at = self.sources.locate(step.span);
                    places.entry(at.file).or_default().insert(at.line);
                }
            }
        }
        let files = places.iter().map(|(file, lines)| {
            format!("{}:{}", printable(file), in_line(lines.iter().map(usize::to_string), MAX_PLACES))
        });
        if places.is_empty() { "...".to_owned() } else { format!("... [{}]", first_few(files, MAX_PLACES).join("; ")) }
    }
}
