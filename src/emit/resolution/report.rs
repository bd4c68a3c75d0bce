//! What was chosen, and what could not be.

use crate::diagnostic::Diagnostic;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Verdict {
    Fits,
    /// It depends on a value that is unknown until deployment.
    Undecided,
    /// The service would lie within itself.
    Cycle,
    Rejected,
}

/// A service for an abstract node, or a node for a requirement.
#[derive(Clone, Debug)]
pub(crate) struct Candidate {
    pub name: String,
    pub verdict: Verdict,
    /// Each clause that fails or is undecided, with the value that it met.
    pub clauses: Vec<(String, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Basis {
    /// Nothing else fits, or could.
    Only,
    /// By `--choose`.
    Chosen,
    /// By `--choose`, though its filter is undecided.
    Assumed,
}

pub(crate) struct Substitution {
    pub node: String,
    pub node_type: String,
    pub service: String,
    pub file: String,
    /// The level of the match, if the service came through an adapter.
    pub level: Option<String>,
    pub basis: Basis,
    pub candidates: Vec<Candidate>,
    /// Those that took its place.
    pub nodes: Vec<String>,
    /// Each mapped operation, with the workflow that performs it now.
    pub operations: Vec<(String, String)>,
    /// The inputs that the flat template has gained.
    pub new_inputs: Vec<String>,
    /// The substitute's outputs that no attribute shows.
    pub hidden_outputs: Vec<String>,
}

pub(crate) struct Binding {
    pub node: String,
    pub requirement: String,
    /// None if it stays open.
    pub targets: Vec<String>,
    pub basis: Basis,
    pub candidates: Vec<Candidate>,
}

/// A choice that could not be made.
pub(crate) struct Question {
    /// What stands before the `=` of `--choose`.
    pub subject: String,
    pub code: &'static str,
    pub candidates: Vec<Candidate>,
}

#[derive(Default)]
pub(crate) struct Report {
    pub substitutions: Vec<Substitution>,
    pub bindings: Vec<Binding>,
    pub unresolved: Vec<Question>,
    /// What had to be written otherwise for the flat template to be valid.
    pub changes: Vec<String>,
    /// They point into the files as first loaded.
    pub(super) findings: Vec<Diagnostic>,
}

impl Verdict {
    pub fn word(self) -> &'static str {
        match self {
            Verdict::Fits => "fits",
            Verdict::Undecided => "undecided",
            Verdict::Cycle => "cycle",
            Verdict::Rejected => "rejected",
        }
    }
}

impl Candidate {
    /// Adds a row of a verdict to candidates that are in the order of their names.
    pub(super) fn gather(all: &mut Vec<Candidate>, [name, verdict, clause, value]: [String; 4]) {
        let known = [Verdict::Fits, Verdict::Undecided, Verdict::Cycle].into_iter().find(|own| own.word() == verdict);
        if all.last().is_none_or(|last| last.name != name) {
            all.push(Candidate { name, verdict: known.unwrap_or(Verdict::Rejected), clauses: Vec::new() });
        }
        if let Some(last) = all.last_mut().filter(|_| !clause.is_empty()) {
            last.clauses.push((clause, value));
        }
    }

    /// One line for people.
    pub fn describe(&self) -> String {
        let clauses: Vec<_> =
            self.clauses.iter().map(|(clause, value)| format!("`{clause}`, with `{value}`")).collect();
        let verdict = match self.verdict {
            Verdict::Fits => "fits",
            Verdict::Undecided => "is undecided on ",
            Verdict::Cycle => "would lie within itself",
            Verdict::Rejected => "fails ",
        };
        format!("`{}` {verdict}{}", self.name, clauses.join(", and "))
    }
}
