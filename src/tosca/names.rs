//! Gives each type and each service a name of its own.
//!
//! A name that is wanted once is granted. Otherwise each claimant gets `@` and as much of the end of its file's path
//! as tells it from the others. A built-in type always keeps its name.

use hashbrown::{HashMap, HashSet};

use super::files::{BUILT_IN, File};
use super::identity::Identities;
use super::scope::{ChoiceId, DefinitionId, Resolution};
use super::soundness::Soundness;
use super::unit::ELEMENT_SECTIONS;
use super::xml::local_name;

/// The names that facts use.
pub(super) struct Names {
    /// The name of each type that a sound file defines.
    types: Vec<String>,
    /// By definition, the index of its type's name, if this is the copy whose rows are written.
    written: Vec<Option<usize>>,
    /// By choice, the index of its type's name.
    chosen: Vec<Option<usize>>,
    /// By file.
    services: Vec<Option<String>>,
}

/// Something that wants a name.
struct Claim<'f> {
    name: &'f str,
    path: &'f str,
    /// Tells two claims of one file apart.
    kind: &'static str,
    is_built_in: bool,
}

impl Names {
    pub fn new(files: &[File], resolution: &Resolution, identities: &Identities, soundness: &Soundness) -> Self {
        let mut written = vec![None; resolution.homes.len()];
        let mut by_type = vec![None; identities.copies.len()];
        let mut claims = Vec::new();
        for (id, &home) in resolution.homes.iter().enumerate() {
            let class = identities.types[id];
            if soundness.is_sound(home) && by_type[class].is_none() {
                (written[id], by_type[class]) = (Some(claims.len()), Some(claims.len()));
                let (file, definition) = resolution.definition(files, id);
                let (name, kind) = (local_name(file.unit.str(definition.name)), definition.kind.word());
                claims.push(Claim { name, path: &file.name, kind, is_built_in: home == BUILT_IN });
            }
        }
        let types = grant(&claims, &HashSet::new());
        let chosen = identities.chosen.iter().map(|&class| by_type[class?]).collect();

        let wanted = |index: usize| files[index].unit.service.as_deref().filter(|_| soundness.is_sound(index));
        let claim =
            |index| Some(Claim { name: wanted(index)?, path: &files[index].name, kind: "service", is_built_in: false });
        let claims: Vec<_> = (0..files.len()).filter_map(claim).collect();
        let mut granted = grant(&claims, &types.iter().flat_map(|name| service_parts(name)).collect()).into_iter();
        let services = (0..files.len()).map(|index| wanted(index).and_then(|_| granted.next())).collect();
        Self { types, written, chosen, services }
    }

    /// The name of the type, if this definition is the one copy of it that gives facts.
    pub fn defined(&self, id: DefinitionId) -> Option<&str> {
        Some(&self.types[self.written[id]?])
    }

    /// The name of the one loaded type that a choice stands for.
    pub fn chosen(&self, choice: ChoiceId) -> Option<&str> {
        Some(&self.types[self.chosen[choice]?])
    }

    pub fn service(&self, file: usize) -> Option<&str> {
        self.services[file].as_deref()
    }
}

/// The services whose element ids could be mistaken for this type's name.
fn service_parts(name: &str) -> impl Iterator<Item = &str> {
    let starts_section = |rest: &str| rest.split('/').next().is_some_and(|word| ELEMENT_SECTIONS.contains(&word));
    name.match_indices('/').filter(move |&(at, _)| starts_section(&name[at + 1..])).map(|(at, _)| &name[..at])
}

/// A distinct name for each claim, none of them `reserved`.
fn grant(claims: &[Claim<'_>], reserved: &HashSet<&str>) -> Vec<String> {
    let demand = tally(claims.iter().map(|claim| claim.name));
    let is_granted = |claim: &Claim<'_>| claim.is_built_in || demand[claim.name] == 1 && !reserved.contains(claim.name);
    let mut names: Vec<_> = claims.iter().map(|claim| claim.name.to_owned()).collect();
    let contested: Vec<_> = (0..claims.len()).filter(|&index| !is_granted(&claims[index])).collect();

    // Claims of one file share a path, however much of it is taken, so they count as one here.
    let per_file = tally(contested.iter().map(|&index| (claims[index].name, claims[index].path)));
    let mut open = contested.clone();
    for depth in 1.. {
        let key = |index: usize| (claims[index].name, path_end(claims[index].path, depth));
        let rivals = tally(open.iter().map(|&index| key(index)));
        open.retain(|&index| {
            let Claim { name, path, kind, .. } = claims[index];
            let (end, in_file) = (key(index).1, per_file[&(name, path)]);
            let is_settled = rivals[&key(index)] == in_file || end == path;
            if is_settled {
                names[index] = if in_file == 1 { format!("{name}@{end}") } else { format!("{name}@{end}#{kind}") };
            }
            !is_settled
        });
        if open.is_empty() {
            break;
        }
    }

    // Texts in memory may share a name, and a file may spell a name that looks like one made here.
    let mut taken: HashSet<String> =
        claims.iter().filter(|claim| is_granted(claim)).map(|claim| claim.name.to_owned()).collect();
    let mut numbers = HashMap::new();
    for index in contested {
        let base = names[index].clone();
        while reserved.contains(names[index].as_str()) || !taken.insert(names[index].clone()) {
            let number = numbers.entry_ref(&base).or_insert(1);
            *number += 1;
            names[index] = format!("{base}#{number}");
        }
    }
    names
}

fn tally<K: std::hash::Hash + Eq>(keys: impl Iterator<Item = K>) -> HashMap<K, usize> {
    let mut counts = HashMap::new();
    keys.for_each(|key| *counts.entry(key).or_insert(0) += 1);
    counts
}

/// The last `depth` components of a path.
fn path_end(path: &str, depth: usize) -> &str {
    path.rmatch_indices(std::path::is_separator).nth(depth - 1).map_or(path, |(at, _)| &path[at + 1..])
}
