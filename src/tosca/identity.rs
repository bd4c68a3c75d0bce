//! Decides which definitions are copies of one type.
//!
//! Two are copies when they have the same kind, name and rows, prose aside, and their references lead to copies in
//! turn. Types refer to each other in circles, so this is partition refinement: definitions that look the same start
//! in one class, and a class is split whenever its members turn out to refer to different classes.

use std::collections::VecDeque;
use std::hash::{DefaultHasher, Hash, Hasher};

use hashbrown::HashMap;
use rayon::prelude::{IntoParallelIterator, ParallelIterator};

use super::files::File;
use super::scope::{ChoiceId, DefinitionId, Resolution};
use super::soundness::Soundness;
use super::unit::{Cell, Row, Unit};
use super::xml::split_name;

/// Names one type: a class of definitions.
pub(super) type TypeId = usize;

/// The types that the definitions define.
pub(super) struct Identities {
    /// The type of each definition.
    pub types: Vec<TypeId>,
    /// The definitions of each type, in ascending order.
    pub copies: Vec<Vec<DefinitionId>>,
    /// The type of each choice, unless its definitions differ.
    pub chosen: Vec<Option<TypeId>>,
}

/// What a definition says, apart from where its references lead.
#[derive(Default)]
struct Outline {
    /// The digest of each row, in ascending order.
    rows: Vec<u64>,
    /// Each resolved reference, after the digest of its row.
    references: Vec<(u64, ChoiceId)>,
}

impl Identities {
    pub fn new(files: &[File], resolution: &Resolution, soundness: &Soundness) -> Self {
        let count = resolution.homes.len();
        let written = |id| {
            let (file, definition) = resolution.definition(files, id);
            (definition.kind, file.unit.str(definition.name))
        };
        // A type in XML may be a copy of one in YAML, unless several namespaces have its name.
        let mut sole_namespace = HashMap::new();
        for (kind, name) in (0..count).map(written) {
            let Some((namespace, local)) = split_name(name) else { continue };
            sole_namespace.entry((kind, local)).or_insert(Some(namespace)).take_if(|first| *first != namespace);
        }
        let name = |id| match (written(id), split_name(written(id).1)) {
            ((kind, _), Some((_, local))) if sole_namespace[&(kind, local)].is_some() => (kind, local),
            (name, _) => name,
        };
        let mut namesakes = HashMap::new();
        for id in 0..count {
            *namesakes.entry(name(id)).or_insert(0) += 1;
        }
        let is_compared = |id| namesakes[&name(id)] > 1 && soundness.is_sound(resolution.homes[id]);
        let outline = |id| if is_compared(id) { Outline::new(files, resolution, id) } else { Outline::default() };
        let outlines: Vec<_> = (0..count).into_par_iter().map(outline).collect();

        let copies = partition(0..count, |id| (name(id), &outlines[id].rows, (!is_compared(id)).then_some(id)));
        let mut identities = Self { types: vec![0; count], copies, chosen: Vec::new() };
        for (class, members) in identities.copies.iter().enumerate() {
            members.iter().for_each(|&id| identities.types[id] = class);
        }
        identities.chosen = resolution.choices.iter().map(|choice| identities.common_type(choice)).collect();
        identities.refine(resolution, &outlines);
        identities
    }

    fn common_type(&self, definitions: &[DefinitionId]) -> Option<TypeId> {
        let first = self.types[definitions[0]];
        definitions.iter().all(|&id| self.types[id] == first).then_some(first)
    }

    /// Splits classes until none can be. Only those that refer to a changed class are looked at again, so a
    /// difference climbs a long chain of parents in linear time.
    fn refine(&mut self, resolution: &Resolution, outlines: &[Outline]) {
        let mut choices_with = vec![Vec::new(); outlines.len()];
        for (choice, definitions) in resolution.choices.iter().enumerate() {
            definitions.iter().for_each(|&id| choices_with[id].push(choice));
        }
        let mut users = vec![Vec::new(); resolution.choices.len()];
        for (id, outline) in outlines.iter().enumerate() {
            outline.references.iter().for_each(|&(_, choice)| users[choice].push(id));
        }
        let mut pending: VecDeque<TypeId> = (0..self.copies.len()).collect();
        // There can never be more classes than definitions.
        let mut is_pending: Vec<bool> = (0..outlines.len()).map(|class| class < self.copies.len()).collect();
        while let Some(class) = pending.pop_front() {
            is_pending[class] = false;
            if self.copies[class].len() == 1 {
                continue;
            }
            let mut changed: Vec<_> = self.split(class, outlines).iter().flat_map(|&id| &choices_with[id]).collect();
            changed.sort_unstable();
            changed.dedup();
            for &choice in changed {
                self.chosen[choice] = self.common_type(&resolution.choices[choice]);
                for class in users[choice].iter().map(|&user| self.types[user]) {
                    if !std::mem::replace(&mut is_pending[class], true) {
                        pending.push_back(class);
                    }
                }
            }
        }
    }

    /// Splits a class by where its members' references lead, and returns the members that left it.
    fn split(&mut self, class: TypeId, outlines: &[Outline]) -> Vec<DefinitionId> {
        let mut parts = partition(self.copies[class].iter().copied(), |id| {
            let leads = |&(row, choice): &(u64, ChoiceId)| (row, self.chosen[choice].ok_or(choice));
            let mut targets: Vec<_> = outlines[id].references.iter().map(leads).collect();
            targets.sort_unstable();
            targets.dedup();
            targets
        });
        // The largest part keeps the class, so that few definitions move.
        parts.sort_by_key(Vec::len);
        self.copies[class] = parts.pop().expect("a class has members");
        let moved = parts.concat();
        for part in parts {
            part.iter().for_each(|&id| self.types[id] = self.copies.len());
            self.copies.push(part);
        }
        moved
    }
}

/// Groups definitions by `key`, keeping their order.
fn partition<K: Hash + Eq>(
    ids: impl Iterator<Item = DefinitionId>,
    key: impl Fn(DefinitionId) -> K,
) -> Vec<Vec<DefinitionId>> {
    let mut parts: Vec<Vec<DefinitionId>> = Vec::new();
    let mut part_of = HashMap::new();
    for id in ids {
        let part = *part_of.entry(key(id)).or_insert(parts.len());
        parts.resize_with(parts.len().max(part + 1), Vec::new);
        parts[part].push(id);
    }
    parts
}

impl Outline {
    fn new(files: &[File], resolution: &Resolution, id: DefinitionId) -> Self {
        let (File { unit, .. }, definition) = resolution.definition(files, id);
        let targets = &resolution.targets[resolution.homes[id]];
        let mut outline = Self::default();
        for row in unit.rows(definition.rows.clone()).filter(|&row| bears_meaning(unit, row)) {
            let mut hasher = DefaultHasher::new();
            let mut target = None;
            row.predicate.hash(&mut hasher);
            for cell in row.cells {
                std::mem::discriminant(cell).hash(&mut hasher);
                match *cell {
                    Cell::Bool(flag) => flag.hash(&mut hasher),
                    Cell::Int(int) => int.hash(&mut hasher),
                    Cell::Float(float) => float.to_bits().hash(&mut hasher),
                    Cell::Text(text) => unit.str(text).hash(&mut hasher),
                    Cell::Type { reference, wrap } => {
                        target = targets[reference as usize];
                        let unresolved = target.is_none().then(|| unit.str(unit.references[reference as usize].name));
                        (unit.str(wrap), unresolved).hash(&mut hasher);
                    }
                    Cell::File | Cell::Service(_) | Cell::Defined(_) => {}
                }
            }
            outline.rows.push(hasher.finish());
            outline.references.extend(target.map(|choice| (hasher.finish(), choice)));
        }
        outline.rows.sort_unstable();
        outline.rows.dedup();
        outline
    }
}

/// Whether a row says something about a type that is neither prose, nor its place, nor implied by another row.
fn bears_meaning(unit: &Unit, row: Row<'_>) -> bool {
    match (row.predicate, row.cells) {
        ("defined_at" | "element_metadata" | "collection_type", _) => false,
        ("value_kind" | "value_member" | "function_call" | "function_argument", _) => false,
        (predicate, &[.., Cell::Text(key), _]) if predicate == "type_setting" || predicate.ends_with("_facet") => {
            !matches!(unit.str(key).rsplit('_').next(), Some("description" | "metadata"))
        }
        _ => true,
    }
}
