//! Finds the definitions that each use of a type's name may mean.
//!
//! The first of these places that has the name decides: the file and its imports, the built-in types, what the
//! file's importers see, and all loaded files. A place may offer several definitions. Whether those are copies of one
//! type is for `identity` to say.

use hashbrown::{HashMap, HashSet};

use super::dialect::is_before_1_2;
use super::files::{BUILT_IN, File};
use super::normative;
use super::soundness::Soundness;
use super::unit::{Definition, Kind, Reference};
use super::xml::{is_oasis_namespace, split_name};

/// Numbers the definitions of all files, in the order of the files.
pub(super) type DefinitionId = usize;

/// Names one of [`Resolution::choices`].
pub(super) type ChoiceId = usize;

/// What every reference of every sound file may mean.
pub(super) struct Resolution {
    /// The file of each definition.
    pub homes: Vec<usize>,
    /// The id of each file's first definition.
    first: Vec<DefinitionId>,
    /// Sets of definitions, none of them empty. References that have the same candidates share one.
    pub choices: Vec<Vec<DefinitionId>>,
    /// By file and reference. A file that was broken from the start has none.
    pub targets: Vec<Vec<Option<ChoiceId>>>,
}

impl Resolution {
    pub fn new(files: &[File], soundness: &Soundness) -> Self {
        let mut resolution = Self { homes: Vec::new(), first: Vec::new(), choices: Vec::new(), targets: Vec::new() };
        for (index, file) in files.iter().enumerate() {
            resolution.first.push(resolution.homes.len());
            resolution.homes.extend(file.unit.definitions.iter().map(|_| index));
        }
        let mut scopes = Scopes::new(files, &resolution, soundness);
        for (index, file) in files.iter().enumerate() {
            let references = if soundness.is_sound(index) { &file.unit.references[..] } else { &[] };
            resolution.targets.push(references.iter().map(|reference| scopes.resolve(index, reference)).collect());
        }
        resolution.choices = scopes.choices;
        resolution
    }

    pub fn id(&self, file: usize, index: usize) -> DefinitionId {
        self.first[file] + index
    }

    pub fn definition<'f>(&self, files: &'f [File], id: DefinitionId) -> (&'f File, &'f Definition) {
        let home = self.homes[id];
        (&files[home], &files[home].unit.definitions[id - self.first[home]])
    }
}

type Name<'f> = (Kind, &'f str);

struct Scopes<'f> {
    files: &'f [File],
    /// By definition, whether it is part of the program.
    is_shipped: Vec<bool>,
    /// Choice `n` is definition `n` alone. Larger sets follow.
    choices: Vec<Vec<DefinitionId>>,
    choice_ids: HashMap<Vec<DefinitionId>, ChoiceId>,
    own: HashMap<(usize, Name<'f>), DefinitionId>,
    built_in: HashMap<Name<'f>, DefinitionId>,
    /// The definitions of a name in all sound files, or in the broken ones if no sound one has it.
    everywhere: HashMap<Name<'f>, ChoiceId>,
    /// The definitions that have a namespace, by the rest of their names.
    qualified: HashMap<Name<'f>, Vec<DefinitionId>>,
    prefixes: HashSet<&'f str>,
    importers: Vec<Vec<usize>>,
    /// What a file offers under a name, so that a library with many users is searched once.
    offered: HashMap<(usize, Name<'f>), Vec<DefinitionId>>,
    seen_by_importers: HashMap<(usize, Name<'f>), Option<ChoiceId>>,
}

impl<'f> Scopes<'f> {
    fn new(files: &'f [File], resolution: &Resolution, soundness: &Soundness) -> Self {
        let mut scopes = Self {
            files,
            is_shipped: resolution.homes.iter().map(|&home| files[home].is_shipped).collect(),
            choices: (0..resolution.homes.len()).map(|id| vec![id]).collect(),
            choice_ids: HashMap::new(),
            own: HashMap::new(),
            built_in: HashMap::new(),
            everywhere: HashMap::new(),
            qualified: HashMap::new(),
            prefixes: HashSet::new(),
            importers: vec![Vec::new(); files.len()],
            offered: HashMap::new(),
            seen_by_importers: HashMap::new(),
        };
        let mut groups: Vec<(Name<'f>, Vec<DefinitionId>)> = Vec::new();
        let mut group_of = HashMap::new();
        for (id, &home) in resolution.homes.iter().enumerate() {
            let (file, definition) = resolution.definition(files, id);
            let name = (definition.kind, file.unit.str(definition.name));
            if home == BUILT_IN {
                scopes.built_in.extend(normative::names(name.1).map(|alias| ((name.0, alias), id)));
                continue;
            }
            scopes.own.insert((home, name), id);
            if let Some((_, local)) = split_name(name.1).filter(|_| soundness.is_sound(home)) {
                scopes.qualified.entry((name.0, local)).or_default().push(id);
            }
            let group = *group_of.entry(name).or_insert_with(|| {
                groups.push((name, Vec::new()));
                groups.len() - 1
            });
            groups[group].1.push(id);
        }
        for (name, mut group) in groups {
            let is_sound = |id: &DefinitionId| soundness.is_sound(resolution.homes[*id]);
            if group.iter().any(is_sound) {
                group.retain(is_sound);
            }
            let choice = scopes.choice(group);
            scopes.everywhere.extend(choice.map(|choice| (name, choice)));
        }
        for (index, file) in files.iter().enumerate().filter(|&(index, _)| soundness.is_sound(index)) {
            for link in &file.links {
                scopes.importers[link.file].push(index);
                scopes.prefixes.extend(Some(link.prefix.as_str()).filter(|prefix| !prefix.is_empty()));
            }
        }
        scopes
    }

    fn choice(&mut self, mut definitions: Vec<DefinitionId>) -> Option<ChoiceId> {
        definitions.sort_unstable();
        definitions.dedup();
        if definitions.len() <= 1 {
            return definitions.pop();
        }
        Some(*self.choice_ids.entry(definitions).or_insert_with_key(|definitions| {
            self.choices.push(definitions.clone());
            self.choices.len() - 1
        }))
    }

    fn resolve(&mut self, file: usize, reference: &Reference) -> Option<ChoiceId> {
        let name = self.files[file].unit.str(reference.name);
        let mut kinds = [reference.kind].into_iter().chain(reference.other_kind);
        let found = kinds.clone().find_map(|kind| self.find(file, (kind, name)));
        found.or_else(|| {
            kinds.find_map(|kind| {
                self.find_across(file, (kind, name)).or_else(|| self.short_in_library(file, (kind, name)))
            })
        })
    }

    /// A profile's type also answers to what follows the profile in its name: `tosca.nodes.nfv.VDU` to `tosca:VDU`.
    fn short_in_library(&self, file: usize, (kind, text): Name<'f>) -> Option<ChoiceId> {
        let library = self.files[file].library?;
        let (unit, short) = (&self.files[library].unit, text.strip_prefix(normative::PREFIX).unwrap_or(text));
        let mut names = unit.definitions.iter().filter(|own| own.kind == kind).map(|own| unit.str(own.name));
        let full = names.find(|full| full.splitn(4, '.').nth(3) == Some(short))?;
        self.own.get(&(library, (kind, full))).copied()
    }

    /// XML's names have a namespace and YAML's have none, so between the two only the rest of a name counts.
    fn find_across(&mut self, file: usize, (kind, text): Name<'f>) -> Option<ChoiceId> {
        let Some((namespace, local)) = split_name(text) else {
            return self.choice(self.qualified.get(&(kind, text))?.clone());
        };
        let local = if is_oasis_namespace(namespace) { normative::from_xml(local) } else { local };
        let built_in = self.built_in.get(&(kind, local)).copied();
        self.find(file, (kind, local)).filter(|&choice| Some(choice) != built_in || is_oasis_namespace(namespace))
    }

    fn find(&mut self, file: usize, name: Name<'f>) -> Option<ChoiceId> {
        let (kind, text) = name;
        let built_in = self.built_in.get(&(kind, text.strip_prefix(normative::PREFIX).unwrap_or(text))).copied();
        if self.files[file].unit.is_version_2 {
            return self.find_in_2(file, name, built_in);
        }
        let built_in = built_in.filter(|_| !normative::is_new_in_2(text)).map(|id| self.as_meant_by(file, id));
        if file == BUILT_IN || kind == Kind::Data && normative::is_primitive(text) {
            return built_in;
        }
        let everywhere = self.everywhere.get(&name).copied();
        // Nearly every name has one meaning in all the files, and then no import needs to be followed.
        let meanings = usize::from(built_in.is_some()) + everywhere.map_or(0, |choice| self.choices[choice].len());
        if meanings <= 1 && !self.may_have_prefix(text) {
            return built_in.or(everywhere);
        }
        if let Some(&own) = self.own.get(&(file, name)) {
            return Some(own);
        }
        let imported = self.imported(file, name);
        let of_dialect = self.files[file].library.and_then(|library| self.own.get(&(library, name)).copied());
        let imported = self.choice(imported).map(|all| self.users_own(all).unwrap_or(all));
        let near = imported.or(built_in).or(of_dialect).or_else(|| self.through_importers(file, name));
        near.or_else(|| self.users_own(everywhere?)).or(everywhere)
    }

    /// The user's definitions in a choice. A shipped profile is no rival to them.
    fn users_own(&mut self, choice: ChoiceId) -> Option<ChoiceId> {
        self.choice(self.choices[choice].iter().copied().filter(|&id| !self.is_shipped[id]).collect())
    }

    /// What 1.0 and 1.1 call `Container` is the capability that a host offers, which later versions call `Compute`.
    fn as_meant_by(&self, file: usize, built_in: DefinitionId) -> DefinitionId {
        let unit = &self.files[file].unit;
        let capability = |name| self.built_in[&(Kind::Capability, name)];
        let is_early = || unit.dialect.is_some_and(|(version, _)| is_before_1_2(unit.str(version)));
        if built_in == capability("Container") && is_early() { capability("Compute") } else { built_in }
    }

    /// In TOSCA 2.0 a name means only what imports make it mean. A normative type of 1.3 is the last resort.
    fn find_in_2(&mut self, file: usize, name: Name<'f>, built_in: Option<DefinitionId>) -> Option<ChoiceId> {
        if name.0 == Kind::Data && normative::is_primitive_in_2(name.1) {
            return built_in;
        }
        if let Some(&own) = self.own.get(&(file, name)) {
            return Some(own);
        }
        let imported = self.imported(file, name);
        let found = self.choice(imported).or_else(|| self.through_importers(file, name));
        found.or(built_in.filter(|_| normative::is_unmistakable(name.1)))
    }

    fn may_have_prefix(&self, name: &str) -> bool {
        !self.prefixes.is_empty() && name.match_indices([':', '.']).any(|(at, _)| self.prefixes.contains(&name[..at]))
    }

    fn imported(&mut self, file: usize, (kind, text): Name<'f>) -> Vec<DefinitionId> {
        let mut found = Vec::new();
        for link in &self.files[file].links {
            let Some(rest) = without_prefix(text, &link.prefix) else { continue };
            let key = (link.file, (kind, rest));
            if let Some(&own) = self.own.get(&key) {
                found.push(own);
            } else if !self.files[link.file].links.is_empty() {
                if !self.offered.contains_key(&key) {
                    self.offered.insert(key, self.search(vec![(link.file, rest)], kind));
                }
                found.extend(&self.offered[&key]);
            }
        }
        found
    }

    /// Looks for each name in its file, and in that file's imports unless it defines the name itself.
    fn search(&self, mut pending: Vec<(usize, &'f str)>, kind: Kind) -> Vec<DefinitionId> {
        let mut visited: HashSet<_> = pending.iter().copied().collect();
        let mut found = Vec::new();
        while let Some((file, text)) = pending.pop() {
            if let Some(&own) = self.own.get(&(file, (kind, text))) {
                found.push(own);
            } else if let Some(offered) = self.offered.get(&(file, (kind, text))) {
                found.extend(offered);
            } else {
                let next = self.files[file]
                    .links
                    .iter()
                    .filter_map(|link| Some((link.file, without_prefix(text, &link.prefix)?)));
                pending.extend(next.filter(|&step| visited.insert(step)));
            }
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    /// A file that leans on its importer's other imports keeps its meaning when other packages are loaded beside it.
    fn through_importers(&mut self, file: usize, name: Name<'f>) -> Option<ChoiceId> {
        if self.importers[file].is_empty() {
            return None;
        }
        if let Some(&choice) = self.seen_by_importers.get(&(file, name)) {
            return choice;
        }
        let mut visited = HashSet::new();
        let mut above = vec![(file, name.1)];
        let mut next = 0;
        while let Some(&(file, _)) = above.get(next) {
            above.extend(
                self.importers[file]
                    .iter()
                    .filter(|&&importer| visited.insert(importer))
                    .map(|&importer| (importer, name.1)),
            );
            next += 1;
        }
        let choice = self.choice(self.search(above, name.0));
        self.seen_by_importers.insert((file, name), choice);
        choice
    }
}

/// The name inside a file that is imported under `prefix`. OpenStack's templates join the two with a dot.
fn without_prefix<'n>(name: &'n str, prefix: &str) -> Option<&'n str> {
    if prefix.is_empty() { Some(name) } else { name.strip_prefix(prefix)?.strip_prefix([':', '.']) }
}
