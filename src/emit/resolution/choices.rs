//! Picks among candidates only where there is no choice, or where the user has made it.

use hashbrown::HashSet;
use indexmap::IndexMap;

use super::files::Origin;
use super::report::{Basis, Candidate, Question, Report, Verdict};
use crate::diagnostic::{Diagnostic, first_few, printable};

/// How many candidates a message lists. The JSON report has them all.
const LISTED: usize = 20;

pub(super) struct Choices {
    given: IndexMap<String, Vec<String>>,
    asked: HashSet<String>,
}

/// An abstract node or an open requirement.
pub(super) struct Subject<'s> {
    /// What stands before the `=` of `--choose`.
    pub key: &'s str,
    pub origin: &'s Origin,
    /// "substitute" or "target".
    pub noun: &'s str,
    pub least: usize,
    pub most: usize,
    /// What to do if nothing fits.
    pub remedy: &'s str,
}

pub(super) type Picked = (Vec<String>, Basis);

fn listing(candidates: &[Candidate]) -> String {
    let mut sorted: Vec<_> = candidates.iter().collect();
    sorted.sort_by_key(|candidate| candidate.verdict);
    let lines = first_few(sorted.into_iter().map(Candidate::describe), LISTED).into_iter();
    lines.map(|line| printable(&line) + "\n").collect()
}

impl Choices {
    pub fn new(pairs: &[(String, String)]) -> Self {
        let mut given: IndexMap<_, Vec<_>> = IndexMap::new();
        for (key, value) in pairs {
            let values = given.entry(key.clone()).or_default();
            values.extend((!values.contains(value)).then(|| value.clone()));
        }
        Self { given, asked: HashSet::new() }
    }

    pub fn has(&self, key: &str) -> bool {
        self.given.contains_key(key)
    }

    /// What the user chose for the subject.
    pub fn given(&mut self, key: &str) -> &[String] {
        self.asked.insert(key.to_owned());
        self.given.get(key).map_or(&[], Vec::as_slice)
    }

    /// An error for the first choice that nothing asked for.
    pub fn all_used(&self) -> Result<(), Diagnostic> {
        let Some(key) = self.given.keys().find(|&key| !self.asked.contains(key)) else { return Ok(()) };
        let error = Diagnostic::error(
            "unknown-name",
            format!("`--choose` names `{key}`, which is no abstract node or open requirement"),
        );
        Err(error
            .help("write `--choose NODE=SERVICE` or `--choose NODE.REQUIREMENT=NODE`")
            .suggest(key, self.asked.iter().map(String::as_str)))
    }
}

impl Subject<'_> {
    /// The candidates to use, of which the user has `chosen` some or none. Without any, `report` says why.
    pub fn pick(&self, candidates: &[Candidate], chosen: &[String], report: &mut Report) -> Option<Picked> {
        let Self { key, noun, .. } = self;
        let with = |verdict| candidates.iter().filter(move |candidate| candidate.verdict == verdict);
        let (fitting, undecided) = (with(Verdict::Fits).count(), with(Verdict::Undecided).count());
        let verdict = |name: &String| candidates.iter().find(|own| own.name == *name).map(|own| own.verdict);
        let choose = format!("pick with `--choose {key}=NAME`{}", if self.least > 1 { ", once for each" } else { "" });
        let (code, message, remedy) = if let Some(wrong) =
            chosen.iter().find(|name| verdict(name).is_none_or(|own| own > Verdict::Undecided))
        {
            ("wrong-choice", format!("`{wrong}` is no {noun} that fits `{key}`"), "choose one that fits".to_owned())
        } else if chosen.len() > self.most || (1..self.least).contains(&chosen.len()) {
            let needed = chosen.len().clamp(self.least, self.most);
            ("wrong-choice", format!("`{key}` takes {needed}, and {} were chosen", chosen.len()), choose)
        } else if !chosen.is_empty() {
            let is_assumed = chosen.iter().any(|name| verdict(name) == Some(Verdict::Undecided));
            return Some((chosen.to_vec(), if is_assumed { Basis::Assumed } else { Basis::Chosen }));
        } else if fitting + undecided < self.least {
            match fitting + undecided {
                0 if with(Verdict::Cycle).next().is_some() => {
                    ("substitution-cycle", format!("the substitution of `{key}` never ends"), self.remedy.to_owned())
                }
                0 => ("no-candidate", format!("no {noun} fits `{key}`"), self.remedy.to_owned()),
                found => (
                    "no-candidate",
                    format!("`{key}` needs {} {noun}s, and has {found}", self.least),
                    self.remedy.to_owned(),
                ),
            }
        } else if fitting > self.least.max(1).min(self.most) && self.most > 0 {
            ("ambiguous-choice", format!("{fitting} {noun}s fit `{key}`"), choose)
        } else if undecided > 0 && self.most > 0 {
            let message = format!("which {noun} fits `{key}` depends on a value that is not known yet");
            ("undecided-filter", message, format!("give it with `--input NAME=VALUE`, or {choose}"))
        } else {
            return Some((with(Verdict::Fits).take(self.most).map(|own| own.name.clone()).collect(), Basis::Only));
        };
        let help = listing(candidates) + &printable(&remedy);
        report.findings.push(Diagnostic::error(code, message).at(self.origin.span()).help(help));
        report.unresolved.push(Question { subject: (*key).to_owned(), code, candidates: candidates.to_vec() });
        None
    }
}
