//! Compares two versions of a service, and finds what a role has changed of another role's.
//!
//! Rules say what each version holds and who owns it. A part has changed if it is written differently, or if its value
//! comes out differently because of something that it reads.

mod difference;
mod version;

use std::collections::BTreeSet;

use hashbrown::HashSet;
use serde_json::Value as Json;

use self::difference::{Difference, Turn, differences, spelt};
pub(crate) use self::version::Version;
use self::version::{Index, Key, Part};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::source::{Sources, Span};

/// How many characters of a value a message shows.
const SHOWN: usize = 60;

struct Comparison<'a> {
    old: &'a Version,
    new: &'a Version,
    role: &'a str,
}

/// A change, before it has its place.
struct Change<'a> {
    message: String,
    owner: &'a str,
    /// The part that was edited, and the path into it.
    edited: (&'a Key, Vec<Turn>),
    /// The part that reads the edited one, if the change is to that.
    reader: Option<&'a Key>,
}

fn shown(value: &Json) -> Option<String> {
    let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    Some(format!("`{text}`")).filter(|_| (1..=SHOWN).contains(&text.chars().count()))
}

fn named((holder, part): &Key, path: &[Turn]) -> String {
    match part.strip_suffix('`') {
        _ if part.is_empty() => holder.clone(),
        Some(start) if !path.is_empty() && part.matches('`').count() == 2 => {
            format!("{start}{}` of {holder}", spelt(path))
        }
        _ => format!("{part} of {holder}"),
    }
}

fn wording(key: &Key, Difference { path, old, new }: &Difference<'_>) -> String {
    let name = named(key, path);
    match (old, new) {
        (None, _) => format!("added {name}"),
        (_, None) => format!("removed {name}"),
        (Some(old), Some(new)) => match shown(old).zip(shown(new)).filter(|(old, new)| old != new) {
            Some((old, new)) => format!("changed {name} from {old} to {new}"),
            None => format!("changed {name}"),
        },
    }
}

impl<'a> Comparison<'a> {
    fn parts(&self, key: &Key) -> [Option<&'a Part>; 2] {
        [self.old, self.new].map(|version| version.parts.get(key))
    }

    fn written(&self, key: &Key) -> Vec<Difference<'a>> {
        let [old, new] = self.parts(key).map(|part| part.map(|part| &part.written));
        differences(old, new)
    }

    /// The other role that owns the part in either version.
    fn owner(&self, key: &Key) -> Option<&'a str> {
        let mut roles = self.parts(key).into_iter().flatten().flat_map(|part| &part.roles);
        roles.find(|owner| *owner != self.role).map(String::as_str)
    }

    /// Whether the part merely comes or goes with its holder.
    fn follows_its_holder(&self, key: &Key) -> bool {
        let is_in_both = self.old.has(&key.0) && self.new.has(&key.0);
        let is_own = self.parts(key).into_iter().flatten().all(|part| part.is_own);
        !is_in_both && !key.1.is_empty() && (!is_own || self.owner(&(key.0.clone(), String::new())).is_some())
    }

    /// The nearest of the parts that this one reads which is written differently.
    fn edited_source(&self, key: &'a Key) -> Option<&'a Key> {
        let (mut queue, mut seen, mut next) = (vec![key], HashSet::new(), 0);
        while let Some(&reader) = queue.get(next) {
            next += 1;
            for source in self.new.reads.get(reader).into_iter().flatten().filter(|&source| seen.insert(source)) {
                if !self.written(source).is_empty() {
                    return Some(source);
                }
                queue.push(source);
            }
        }
        None
    }

    fn changes(&self, key: &'a Key) -> Vec<Change<'a>> {
        let Some(owner) = self.owner(key).filter(|_| !self.follows_its_holder(key)) else { return Vec::new() };
        let written = self.written(key);
        let direct = |found: &Difference<'_>| Change {
            message: wording(key, found),
            owner,
            edited: (key, found.path.clone()),
            reader: None,
        };
        let mut changes: Vec<_> = written.iter().map(direct).collect();
        let [Some(old), Some(new)] = self.parts(key) else { return changes };
        let indirect = |message: String, source: Option<&'a Key>| Change {
            message: source.map_or(message.clone(), |source| format!("{message}, through {}", named(source, &[]))),
            owner,
            edited: (source.unwrap_or(key), Vec::new()),
            reader: source.and(Some(key)),
        };
        if new.value.is_some() {
            let paths: HashSet<_> = written.iter().map(|found| &found.path[..]).collect();
            let is_told = |path: &[Turn]| (0..=path.len()).any(|length| paths.contains(&path[..length]));
            let worked_out = differences(old.value.as_ref(), new.value.as_ref());
            let untold = worked_out.iter().filter(|found| !is_told(&found.path));
            changes.extend(untold.map(|found| indirect(wording(key, found), self.edited_source(key))));
        } else if let Some(source) = self.edited_source(key).filter(|_| written.is_empty()) {
            changes.push(indirect(format!("changed {}", named(key, &[])), Some(source)));
        }
        changes
    }
}

/// An error for each change from `old` to `new`, all of which `role` made, to what another role owns.
pub(crate) fn trespasses(old: &Version, new: &Version, role: &str) -> Diagnostics {
    let comparison = Comparison { old, new, role };
    let keys: BTreeSet<_> = old.parts.keys().chain(new.parts.keys()).collect();
    // The findings point into the files of both versions.
    let mut sources = Sources::default();
    let [before, after] = [old, new].map(|version| version.places(&mut sources));
    let (old_index, new_index, mut findings) = (Index::new(), Index::new(), Vec::new());
    for Change { message, owner, edited: (key, path), reader } in
        keys.into_iter().flat_map(|key| comparison.changes(key))
    {
        let was = before.find(key, &path, &old_index);
        let now = after.find(key, &path, &new_index);
        let mut labels: Vec<(Option<Span>, &str)> = match (was, now) {
            (Some((was, true)), Some((now, true))) => vec![(Some(now), ""), (Some(was), "before")],
            (Some((was, true)), now) => {
                let around =
                    now.or_else(|| after.find(&(key.0.clone(), String::new()), &[], &new_index)).map(|(span, _)| span);
                vec![(around, "removed from here"), (Some(was), "before")]
            }
            _ => vec![(now.or(was).map(|(span, _)| span), "")],
        };
        labels.extend(reader.map(|reader| (after.find(reader, &[], &new_index).map(|(span, _)| span), "read here")));
        let error = Diagnostic::error("foreign-change", format!("the {role} {message}, which is the {owner}'s"))
            .help(format!("take the change back, or leave it to the {owner}"));
        findings.push(labels.into_iter().fold(error, |error, (span, text)| match span {
            Some(span) => error.label(span, text),
            None => error,
        }));
    }
    findings.sort_by_key(|found| found.span().map(|span| (sources.get(span.file()).name(), span.range().start)));
    if old.parts.values().chain(new.parts.values()).all(|part| part.roles.is_empty()) {
        let warning = Diagnostic::warning("no-roles", "no role owns anything in this service, so any change passes");
        findings.push(warning.help("use the `dcc` types, or state `role_owns_type` facts in a .dl file"));
    }
    Diagnostics::new(findings, &sources)
}
