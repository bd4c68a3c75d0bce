//! Decides which files are left out, and says why.
//!
//! A file is broken by an error of its own, or by depending on a broken file: through an import, or through a type
//! of which no sound file has a copy. Only the first kind gets its errors listed, so one fault is one message.

use std::collections::VecDeque;

use hashbrown::{HashMap, HashSet};

use super::files::{BUILT_IN, File, reached};
use super::identity::{Identities, TypeId};
use super::normative::is_primitive_in_2;
use super::scope::{ChoiceId, Resolution};
use super::unit::{Need, Reference, Unit};
use super::unknown::Unknown;
use crate::diagnostic::{Diagnostic, in_line};
use crate::source::Span;

/// How many places, files or types a message lists.
const MAX_LISTED: usize = 3;

/// The errors after which the rest of a file still means what it says, and so can be checked.
const LOCAL_ERRORS: [&str; 11] = [
    "wrong-shape",
    "missing-key",
    "duplicate-key",
    "duplicate-name",
    "unknown-template",
    "unknown-input",
    "unknown-output",
    "unknown-workflow",
    "invalid-range",
    "copy-cycle",
    "missing-version",
];

/// Why files are loaded.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    /// No answer may rest on a file with an error.
    Answers,
    /// As many faults as possible are to be found in one run.
    Check,
}

#[derive(Clone, Copy)]
enum State {
    Sound,
    Faulty,
    /// It depends, at `span`, on something that the fault in the file `cause` broke.
    Dependent {
        cause: usize,
        span: Span,
    },
}

/// The fate of each file.
pub(super) struct Soundness {
    purpose: Purpose,
    states: Vec<State>,
    /// By file, what was found after it was lowered.
    findings: Vec<Vec<Diagnostic>>,
    importers: Vec<Vec<(usize, Span)>>,
}

impl Soundness {
    /// Leaves out the files that could not be lowered or lack an import, and those that import them.
    pub fn of_files(files: &[File], purpose: Purpose) -> Self {
        let mut importers = vec![Vec::new(); files.len()];
        for (index, file) in files.iter().enumerate() {
            file.links
                .iter()
                .filter(|link| !link.is_hint)
                .for_each(|link| importers[link.file].push((index, link.span)));
        }
        let is_fatal = |found: &Diagnostic| found.is_error() && !LOCAL_ERRORS.contains(&found.code());
        let is_faulty = |unit: &Unit| match purpose {
            Purpose::Answers => unit.has_errors(),
            Purpose::Check => unit.is_refused || unit.diagnostics.iter().any(is_fatal),
        };
        let states =
            files.iter().map(|file| if is_faulty(&file.unit) { State::Faulty } else { State::Sound }).collect();
        let mut soundness = Self { purpose, states, findings: vec![Vec::new(); files.len()], importers };
        soundness.spread(|_| Vec::new());
        soundness
    }

    pub fn is_sound(&self, file: usize) -> bool {
        matches!(self.states[file], State::Sound)
    }

    pub fn left_out(&self) -> usize {
        (0..self.states.len()).filter(|&file| !self.is_sound(file)).count()
    }

    /// Breaks the importers of every broken file, and the `users` that each takes with it.
    fn spread(&mut self, mut users: impl FnMut(usize) -> Vec<(usize, Span)>) {
        let mut pending: VecDeque<_> = (0..self.states.len()).filter(|&file| !self.is_sound(file)).collect();
        while let Some(file) = pending.pop_front() {
            let cause = if let State::Dependent { cause, .. } = self.states[file] { cause } else { file };
            for (user, span) in self.importers[file].iter().copied().chain(users(file)) {
                if matches!(self.states[user], State::Sound) {
                    self.states[user] = State::Dependent { cause, span };
                    pending.push_back(user);
                }
            }
        }
    }

    fn note(&mut self, file: usize, finding: Diagnostic) {
        if finding.is_error() && self.purpose == Purpose::Answers {
            self.states[file] = State::Faulty;
        }
        self.findings[file].push(finding);
    }

    /// Leaves out the files whose types are unknown, ambiguous or their own ancestors, and those that need them.
    pub fn check_types(&mut self, files: &[File], resolution: &Resolution, identities: &Identities) {
        let mut users = vec![Vec::new(); resolution.choices.len()];
        let mut tolerant = Vec::new();
        let (leaning, mut unknown) = (self.leaning(files), Unknown::new(files, self.purpose));
        // A choice holds definitions of broken files only when no sound file has the name. They were not compared.
        let is_usable = |(choice, definitions): (ChoiceId, &Vec<usize>)| {
            identities.chosen[choice].is_some() || !self.is_sound(resolution.homes[definitions[0]])
        };
        let unambiguous: Vec<_> = resolution.choices.iter().enumerate().map(is_usable).collect();
        for (index, file) in files.iter().enumerate() {
            let mut reported = HashSet::new();
            for (reference, &target) in file.unit.references.iter().zip(&resolution.targets[index]) {
                let name = file.unit.str(reference.name);
                if self.purpose == Purpose::Check
                    && file.unit.is_version_2
                    && target.is_some_and(|choice| resolution.homes[resolution.choices[choice][0]] == BUILT_IN)
                    && !is_primitive_in_2(name)
                {
                    let warning = Diagnostic::warning("implicit-type", format!("TOSCA 2.0 has no built-in `{name}`"));
                    let help = "the type of 1.3 is used; define it, or import a profile that does";
                    self.note(index, warning.at(reference.span).help(help));
                }
                match target {
                    _ if matches!(reference.need, Need::NameOrType | Need::IfType) => {}
                    Some(choice) if unambiguous[choice] && reference.need.is_tolerated() => {
                        tolerant.push((index, reference, choice))
                    }
                    Some(choice) if unambiguous[choice] => users[choice].push((index, reference.span)),
                    _ if !reported.insert((name, reference.kind, reference.need.is_tolerated())) => {}
                    Some(choice) => self.note(index, ambiguous(files, resolution, identities, name, reference, choice)),
                    None => match leaning[index] {
                        None => self.note(index, unknown.finding(file, reference, !self.importers[index].is_empty())),
                        Some(cause)
                            if self.purpose == Purpose::Answers
                                && !reference.need.is_tolerated()
                                && self.is_sound(index) =>
                        {
                            self.states[index] = State::Dependent { cause, span: reference.span };
                        }
                        Some(_) => {}
                    },
                }
            }
        }
        // A check keeps the facts of such types, and `rules/valid_types.dl` reports them.
        if self.purpose == Purpose::Answers {
            self.check_cycles(files, resolution, identities);
        }

        let mut sound_copies: Vec<_> = resolution.choices.iter().map(Vec::len).collect();
        let mut choices_in = vec![Vec::new(); files.len()];
        for (choice, definitions) in resolution.choices.iter().enumerate() {
            definitions.iter().for_each(|&id| choices_in[resolution.homes[id]].push(choice));
        }
        self.spread(|file| {
            let mut stranded = Vec::new();
            for &choice in &choices_in[file] {
                sound_copies[choice] -= 1;
                if sound_copies[choice] == 0 {
                    stranded.append(&mut users[choice]);
                }
            }
            stranded
        });
        for (index, reference, choice) in tolerant.into_iter().filter(|&(.., choice)| sound_copies[choice] == 0) {
            let (kind, name) = (reference.kind.word(), files[index].unit.str(reference.name));
            let home = &files[resolution.homes[resolution.choices[choice][0]]].name;
            let warning =
                finding(reference, "unknown-type", format!("the {kind} type `{name}` is left out with its file"));
            self.note(index, warning.help(format!("mend `{home}` first")));
        }
    }

    /// For each file that is loaded only for the sake of files that lack an import, the file that lacks it. A name that
    /// is unknown there may well be one that the import would have brought.
    fn leaning(&self, files: &[File]) -> Vec<Option<usize>> {
        let lacks_import =
            |file: &usize| files[*file].unit.diagnostics.iter().any(|found| found.code() == "missing-import");
        let cause = |file: usize| match self.states[file] {
            State::Sound => None,
            State::Faulty => Some(file).filter(lacks_import),
            State::Dependent { cause, .. } => Some(cause).filter(lacks_import),
        };
        let below = reached(files, (0..files.len()).filter(|&file| cause(file).is_some()));
        let stands_alone = |&file: &usize| self.is_sound(file) && (files[file].is_named || below[file].is_none());
        let needed = reached(files, (0..files.len()).filter(stands_alone));
        below.iter().zip(needed).map(|(importer, user)| cause(importer.filter(|_| user.is_none())?)).collect()
    }

    /// Reports each circle of parents once, in every file with a copy of its first type. The rest depend on those.
    fn check_cycles(&mut self, files: &[File], resolution: &Resolution, identities: &Identities) {
        let parent = |class: TypeId| {
            let id = identities.copies[class][0];
            let reference = resolution.definition(files, id).1.parent?;
            identities.chosen[(*resolution.targets[resolution.homes[id]].get(reference)?)?]
        };
        let name = |class: TypeId| {
            let (file, definition) = resolution.definition(files, identities.copies[class][0]);
            file.unit.str(definition.name)
        };
        let mut reached_from = vec![None; identities.copies.len()];
        for start in 0..identities.copies.len() {
            let mut ancestors = std::iter::successors(Some(start), |&class| parent(class));
            let met = ancestors.find(|&class| {
                let is_met = reached_from[class].is_some();
                reached_from[class].get_or_insert(start);
                is_met
            });
            // Meeting a type that an earlier walk reached is no circle, or one that was reported then.
            let Some(first) = met.filter(|&class| reached_from[class] == Some(start)) else { continue };
            let others =
                std::iter::successors(parent(first), |&class| parent(class)).take_while(|&class| class != first);
            let others: Vec<_> = others.map(name).collect();
            let through = if others.is_empty() { String::new() } else { format!(", through {}", list(&others)) };
            for &id in &identities.copies[first] {
                let (file, definition) = resolution.definition(files, id);
                let error =
                    Diagnostic::error("derivation-cycle", format!("`{}` derives from itself{through}", name(first)));
                let error = definition.parent.iter().fold(error, |error, &at| error.at(file.unit.references[at].span));
                self.note(resolution.homes[id], error.help("change or remove one `derived_from`"));
            }
        }
    }

    /// The errors of the faulty files, each with the files that it took along, and then the warnings of sound ones.
    pub fn report(&self, files: &[File]) -> Vec<Diagnostic> {
        let mut dependents = vec![Vec::new(); files.len()];
        for state in &self.states {
            if let State::Dependent { cause, span } = *state {
                dependents[cause].push(span);
            }
        }
        let mut errors = Vec::new();
        let mut warnings = Vec::new();
        for (index, file) in files.iter().enumerate() {
            let findings = file.unit.diagnostics.iter().chain(&self.findings[index]);
            match self.states[index] {
                _ if self.purpose == Purpose::Check => {
                    errors.extend(findings.chain(&file.remarks).cloned());
                    errors.extend(broken_dependency(&file.name, &dependents[index]));
                }
                State::Sound => warnings.extend(findings),
                State::Faulty => {
                    // A template and its copies report the same slip.
                    let mut seen = HashSet::new();
                    errors.extend(findings.filter(|finding| finding.is_error() && seen.insert(*finding)).cloned());
                    errors.extend(broken_dependency(&file.name, &dependents[index]));
                }
                State::Dependent { .. } => {}
            }
        }
        errors.extend(merge_repeats(&warnings));
        errors
    }
}

pub(super) fn finding(reference: &Reference, code: &'static str, message: String) -> Diagnostic {
    let finding = if reference.need.is_tolerated() {
        Diagnostic::warning(code, message)
    } else {
        Diagnostic::error(code, message)
    };
    finding.at(reference.span)
}

fn ambiguous(
    files: &[File],
    resolution: &Resolution,
    identities: &Identities,
    name: &str,
    reference: &Reference,
    choice: ChoiceId,
) -> Diagnostic {
    let definitions = &resolution.choices[choice];
    let first = definitions[0];
    let other = definitions.iter().find(|&&id| identities.types[id] != identities.types[first]).unwrap_or(&first);
    let [first, other] = [first, *other].map(|id| &files[resolution.homes[id]].name);
    let message =
        format!("the {} type `{name}` is defined differently in `{first}` and `{other}`", reference.kind.word());
    finding(reference, "ambiguous-type", message)
        .help("import only the file that is meant, or give each import a `namespace_prefix`")
}

fn broken_dependency(cause: &str, places: &[Span]) -> Option<Diagnostic> {
    let message = match places.len() {
        0 => return None,
        1 => format!("this file is left out because it depends on `{cause}`"),
        count => format!("{count} files are left out because they depend on `{cause}`"),
    };
    let error = Diagnostic::error("broken-dependency", message).help(format!("mend `{cause}` first"));
    Some(places.iter().take(MAX_LISTED).fold(error, |error, &span| error.at(span)))
}

/// Warnings print on every query, so each message is given once, at its first place.
fn merge_repeats(warnings: &[&Diagnostic]) -> Vec<Diagnostic> {
    let mut places: HashMap<&str, HashSet<Option<Span>>> = HashMap::new();
    for warning in warnings {
        places.entry(warning.message()).or_default().insert(warning.span());
    }
    let first_of_its_kind = |warning: &&Diagnostic| {
        let others = places.remove(warning.message())?.len() - 1;
        let hint = warning.hint().unwrap_or_default();
        Some(match others {
            0 => (*warning).clone(),
            _ => (*warning).clone().help(format!(
                "{hint} (and likewise in {others} more {})",
                if others == 1 { "place" } else { "places" }
            )),
        })
    };
    warnings.iter().filter_map(first_of_its_kind).collect()
}

pub(super) fn list(names: &[&str]) -> String {
    in_line(names.iter().map(|name| format!("`{name}`")), MAX_LISTED)
}
