//! Reads and lowers the files to load: those that the inputs stand for, and all that they import.
//!
//! Each file is read once, however many routes lead to it. The first file is always the built-in types.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use hashbrown::{HashMap, HashSet};
use rayon::prelude::{IntoParallelIterator, ParallelIterator};

use super::dialect::{self, Claim};
use super::imports::{Home, ImportOptions, Located, Locator, tidy};
use super::inputs::{self, Content, Request, Role};
use super::packages::{self, Package, Packages};
use super::profiles::Profiles;
use super::unit::{Import, Unit};
use super::{Input, Other, Recogniser, Watch, csar, dcc, neighbours, normative, remote, xml};
use crate::diagnostic::Diagnostic;
use crate::source::{FileId, SourceFile, Sources, Span};

/// The index of the file of built-in types.
pub(super) const BUILT_IN: usize = 0;

/// A tree takes many times the memory of its text.
pub(super) const MAX_FILE_BYTES: usize = 64 << 20;

/// How many imports may lie between an input and a file.
const MAX_IMPORT_DEPTH: usize = 1000;

/// A server can make up imports for ever.
const MAX_DOWNLOADS: usize = 500;

/// The codes of the errors that say that a file is too much to read, and not that it is wrong.
const LIMITS: [&str; 3] = ["too-large", "too-deep", "alias-limit"];

/// A file that is TOSCA, or was asked for as if it were.
#[derive(Default)]
pub(super) struct File {
    pub name: String,
    /// Absent if it could not be read.
    pub id: Option<FileId>,
    pub unit: Unit,
    pub links: Vec<Link>,
    /// The file of the types that its dialect adds to the built-in ones.
    pub library: Option<usize>,
    /// Whether it is part of the program, and not one of the user's files.
    pub is_shipped: bool,
    /// The user named it or its CSAR, and not only a folder that holds it.
    pub is_named: bool,
    /// Where it lies, if it was named and is a file on disk.
    pub folder: Option<PathBuf>,
    /// What `check` has to say of the manifest that names it.
    pub remarks: Vec<Diagnostic>,
    /// What it is instead of TOSCA.
    pub other: Option<Other>,
}

/// An import that was found.
pub(super) struct Link {
    pub file: usize,
    pub prefix: String,
    /// The file did not ask for it, and does not need it as a whole.
    pub is_hint: bool,
    pub span: Span,
}

/// A file whose fate may still depend on whether something imports it.
struct Candidate {
    file: File,
    role: Role,
    claim: Claim,
    /// How many imports led to it.
    depth: usize,
}

/// Where the imports of a file lead.
struct Leads {
    /// Each with whether it is only a hint.
    found: Vec<(Located, Import, bool)>,
    /// Imports by name and version, which only the other files can answer.
    packages: Vec<Import>,
    /// Imports of the built-in `dcc` profile.
    of_dcc: Vec<Import>,
}

#[derive(Default)]
struct Gathering {
    candidates: Vec<Candidate>,
    /// The files to read next, each with its depth. They will follow the candidates.
    wave: Vec<(Request, usize)>,
    /// The index of each file that is read or waiting, by its key.
    known: HashMap<PathBuf, usize>,
    /// How many files are read or waiting.
    count: usize,
    downloads: usize,
    spares: Vec<Request>,
    packages: Vec<(usize, Import)>,
}

/// Reads `inputs` and what they import, in the order found.
pub(super) fn gather(
    inputs: &[Input],
    options: &ImportOptions,
    recognise: Recogniser,
    watch: &Watch<'_>,
    sources: &mut Sources,
) -> Vec<File> {
    let texts = inputs.iter().filter_map(|input| match input {
        Input::Text(text) => Some(tidy(Path::new(text.name()))),
        Input::Path(_) => None,
    });
    let locator =
        Locator { options, in_memory: texts.collect(), profiles: Profiles::new(inputs), tried: Mutex::default() };
    let mut gathering = Gathering::default();
    gathering.ship(normative::source());
    inputs::expand(inputs, sources).into_iter().for_each(|request| gathering.start_with(request));
    let mut packages = None;
    while !gathering.wave.is_empty() {
        gathering.candidates.reserve(gathering.wave.len());
        for (candidate, leads) in read(std::mem::take(&mut gathering.wave), &locator, recognise, watch, sources) {
            gathering.follow(candidate, leads);
        }
        if watch.is_stopped() {
            gathering.candidates.truncate(BUILT_IN + 1);
            break;
        }
        if gathering.wave.is_empty() && !gathering.packages.is_empty() {
            let loaded = gathering.candidates.iter().map(|candidate| &candidate.file);
            gathering.follow_packages(packages.get_or_insert_with(|| Packages::new(loaded, &options.roots, sources)));
        }
        if gathering.wave.is_empty() && !gathering.spares.is_empty() {
            gathering.take_spares(options);
        }
        if gathering.wave.is_empty() {
            gathering.supply_dcc();
        }
    }
    gathering.finish()
}

/// For each file, the first of `starts` that is the file or leads to it through imports.
pub(super) fn reached(files: &[File], starts: impl Iterator<Item = usize>) -> Vec<Option<usize>> {
    let mut origins = vec![None; files.len()];
    for start in starts {
        let mut pending = vec![start];
        while let Some(file) = pending.pop() {
            if origins[file].is_none() {
                origins[file] = Some(start);
                pending.extend(files[file].links.iter().filter(|link| !link.is_hint).map(|link| link.file));
            }
        }
    }
    origins
}

/// The errors for the limits that the named files and their imports pass.
pub(super) fn limits_passed(files: &[File]) -> Vec<Diagnostic> {
    let origins = reached(files, (0..files.len()).filter(|&index| files[index].is_named));
    let needed = files.iter().zip(origins).filter(|(_, origin)| origin.is_some());
    needed
        .flat_map(|(file, _)| &file.unit.diagnostics)
        .filter(|found| LIMITS.contains(&found.code()))
        .cloned()
        .collect()
}

impl Gathering {
    /// The index of the file, which is put in the next wave if it is new.
    fn enqueue(&mut self, request: Request, depth: usize) -> usize {
        let index = *self.known.entry(request.key.clone()).or_insert(self.count);
        if index == self.count {
            self.wave.push((request, depth));
            self.count += 1;
        }
        index
    }

    fn ship(&mut self, source: SourceFile) -> usize {
        self.enqueue(Request { home: Home::Program, ..Request::in_memory(Arc::new(source)) }, 0)
    }

    fn start_with(&mut self, request: Request) {
        if request.role == Role::Spare {
            return self.spares.push(request);
        }
        let index = *self.known.entry(request.key.clone()).or_insert(self.count);
        // Texts in memory may share a name.
        if index == self.count || matches!(request.content, Content::InMemory(_)) {
            self.wave.push((request, 0));
            self.count += 1;
        } else if request.role == Role::Named {
            let known = &mut self.wave[index].0;
            known.role = Role::Named;
            known.is_named |= request.is_named;
            known.remarks.extend(request.remarks);
        }
    }

    fn follow(&mut self, mut candidate: Candidate, leads: Leads) {
        let index = self.candidates.len();
        let library = candidate.file.unit.version().and_then(|(version, _)| neighbours::library(version));
        candidate.file.links.reserve_exact(leads.found.len());
        self.candidates.push(candidate);
        self.candidates[index].file.library = library.map(|library| self.ship(library));
        for (located, import, is_hint) in leads.found {
            let file = match self.known.get(&located.key) {
                Some(&file) => Ok(file),
                None => self.admit(located, self.candidates[index].depth + 1),
            };
            self.record(index, file, import, is_hint);
        }
        for import in leads.of_dcc {
            let profile = self.ship(dcc::source());
            self.record(index, Ok(profile), import, false);
        }
        self.packages.extend(leads.packages.into_iter().map(|import| (index, import)));
    }

    fn record(&mut self, importer: usize, found: Result<usize, Diagnostic>, import: Import, is_hint: bool) {
        let importer = &mut self.candidates[importer].file;
        match found {
            Ok(file) => importer.links.push(Link { file, prefix: import.prefix, is_hint, span: import.span }),
            Err(error) => importer.unit.diagnostics.push(error.at(import.span)),
        }
    }

    /// Puts a new import in the next wave, unless that would pass a limit.
    fn admit(&mut self, located: Located, depth: usize) -> Result<usize, Diagnostic> {
        if depth > MAX_IMPORT_DEPTH {
            let error = Diagnostic::error("too-deep", format!("imports are nested more than {MAX_IMPORT_DEPTH} deep"));
            return Err(error.help("import the files from one place, not each from the last"));
        }
        if matches!(located.home, Home::Remote(..)) {
            self.downloads += 1;
            if self.downloads > MAX_DOWNLOADS {
                let error = Diagnostic::error("too-large", format!("more than {MAX_DOWNLOADS} files are remote"));
                return Err(error.help("put copies in a folder and add `--import-map URL=DIR`"));
            }
        }
        let (path, Located { key, home, .. }) = (located.shortest_path(), located);
        Ok(self.enqueue(Request::new(path, key, home, Role::Imported), depth))
    }

    fn follow_packages(&mut self, packages: &Packages) {
        for (importer, import) in std::mem::take(&mut self.packages) {
            let depth = self.candidates[importer].depth + 1;
            let found = packages.find(&import.file).map(|package| match package {
                Package::Loaded(file) => file,
                Package::InRoot(path) => self.enqueue(Request::on_disk(path, Role::Imported), depth),
                Package::Shipped => self.ship(neighbours::alien_types()),
            });
            self.record(importer, found, import, false);
        }
    }

    /// The templates of the profile's paper import nothing.
    fn supply_dcc(&mut self) {
        let files = self.candidates.iter().map(|candidate| &candidate.file);
        for (user, span) in dcc::implicit_users(files) {
            let profile = self.ship(dcc::source());
            let links = &mut self.candidates[user].file.links;
            if !links.iter().any(|link| link.file == profile) {
                links.push(Link { file: profile, prefix: String::new(), is_hint: false, span });
            }
        }
    }

    /// Reads the spare schemas whose namespaces are in use.
    fn take_spares(&mut self, options: &ImportOptions) {
        let units = self.candidates.iter().map(|candidate| &candidate.file.unit);
        let wanted: HashSet<_> = units.flat_map(xml::data_namespaces).collect();
        if wanted.is_empty() {
            return;
        }
        let is_wanted = |spare: &Request| {
            let text = fetch(&spare.path, &spare.home, options).ok();
            text.and_then(|text| xml::target_namespace(text.text())).is_some_and(|name| wanted.contains(name.as_str()))
        };
        let taken: Vec<_> = self.spares.extract_if(.., |spare| is_wanted(spare)).collect();
        drop(wanted);
        for spare in taken {
            self.enqueue(Request { role: Role::Imported, ..spare }, 0);
        }
    }

    fn finish(self) -> Vec<File> {
        let mut is_imported = vec![false; self.candidates.len()];
        for link in self.candidates.iter().flat_map(|candidate| &candidate.file.links) {
            is_imported[link.file] = true;
        }
        let settle = |(candidate, is_imported): (Candidate, bool)| candidate.settle(is_imported);
        let mut files: Vec<_> = self.candidates.into_iter().zip(is_imported).map(settle).collect();
        // A file has one service, so each further one becomes a file that imports the first.
        for index in 0..files.len() {
            for unit in std::mem::take(&mut files[index].unit.further_services) {
                let File { name, id: Some(id), .. } = &files[index] else { continue };
                let links =
                    vec![Link { file: index, prefix: String::new(), is_hint: false, span: Span::new(*id, 0..0) }];
                files.push(File {
                    name: name.clone(),
                    id: Some(*id),
                    unit,
                    links,
                    is_named: files[index].is_named,
                    ..File::default()
                });
            }
        }
        files
    }
}

impl Candidate {
    fn settle(self, is_imported: bool) -> File {
        let Candidate { mut file, role, claim, .. } = self;
        match claim {
            Claim::Unversioned(error) if !is_imported => file.unit.diagnostics.insert(0, *error),
            // It keeps its index, and without an id or an error it is neither loaded nor left out.
            Claim::Foreign if role == Role::InFolder && !is_imported => (file.id, file.unit) = (None, Unit::default()),
            Claim::Other(kind, text) if !is_imported => {
                (file.unit, file.other) = (Unit::default(), Some(Other { kind, text, is_named: role == Role::Named }));
            }
            _ if role == Role::SoleRoot => file.unit.diagnostics.extend(csar::check_sole_root(file.unit.version())),
            _ => {}
        }
        file
    }
}

fn fetch(path: &Path, home: &Home, options: &ImportOptions) -> Result<Arc<SourceFile>, Diagnostic> {
    match home {
        Home::Archive(archive, member) => Ok(Arc::clone(&archive.members[member])),
        Home::Remote(url, span) => remote::fetch(url, options).map(Arc::new).map_err(|error| error.at(*span)),
        Home::Disk | Home::Program => SourceFile::read_start(path, MAX_FILE_BYTES)
            .map(Arc::new)
            .map_err(|cause| Diagnostic::unreadable(path, &cause)),
    }
}

/// Reads and lowers files in parallel. Their ids are given out in order, so that they are the same on every run.
fn read(
    wave: Vec<(Request, usize)>,
    locator: &Locator<'_>,
    recognise: Recogniser,
    watch: &Watch<'_>,
    sources: &mut Sources,
) -> Vec<(Candidate, Leads)> {
    watch.count(wave.len(), 0);
    let is_skipped = |request: &Request| watch.is_stopped() && !matches!(request.home, Home::Program);
    let open = |(mut request, depth): (Request, usize)| {
        let text = match std::mem::replace(&mut request.content, Content::Unread) {
            _ if is_skipped(&request) => Err(Watch::interruption()),
            Content::Unread => fetch(&request.path, &request.home, locator.options),
            Content::InMemory(text) => Ok(text),
            Content::Unreadable(error) => Err(*error),
        };
        let is_input = matches!((request.role, &request.home), (Role::Named | Role::InFolder, Home::Disk));
        let foreign = text.as_ref().ok().filter(|text| is_input && !dialect::looks_like_tosca(text.text()));
        let other = foreign.and_then(|text| recognise(text.text()));
        let text = text.map_err(|error| (error, Claim::Declared)).and_then(|text| match request.role {
            Role::InFolder if other.is_none() && !dialect::may_be_tosca(text.text()) => {
                Err((dialect::not_tosca(text.name()), Claim::Foreign))
            }
            _ if text.is_cut() || text.text().len() >= MAX_FILE_BYTES => {
                let message = format!("`{}` holds {} MiB or more", text.name(), MAX_FILE_BYTES >> 20);
                Err((
                    Diagnostic::error("too-large", message).help("split it into files that import each other"),
                    Claim::Declared,
                ))
            }
            _ if let Some(kind) = other => Err((dialect::not_tosca(text.name()), Claim::Other(kind, text))),
            _ => Ok(text),
        });
        (request, depth, text)
    };
    let opened: Vec<_> = wave.into_par_iter().map(open).collect();
    let register = |(request, depth, text): (_, _, Result<Arc<SourceFile>, _>)| {
        (request, depth, text.map(|text| (sources.add(Arc::clone(&text)), text)))
    };
    let registered: Vec<_> = opened.into_iter().map(register).collect();
    let lower = |(request, depth, text): (Request, usize, Result<(FileId, Arc<SourceFile>), _>)| {
        watch.count(0, 1);
        let text = if is_skipped(&request) { Err((Watch::interruption(), Claim::Declared)) } else { text };
        let path = text.as_ref().ok().and_then(|(_, text)| text.path()).filter(|_| request.is_named);
        let folder = path.and_then(Path::parent).map(Path::to_owned);
        let (name, id, (mut unit, claim)) = match text {
            Ok((id, text)) => (text.name().to_owned(), Some(id), dialect::read(id, &text, is_service(&request, &text))),
            Err((error, claim)) => (request.path.display().to_string(), None, (Unit::refused(error), claim)),
        };
        let leads = trace(&request, &mut unit, locator);
        let is_shipped = matches!(request.home, Home::Program);
        let Request { is_named, remarks, role, .. } = request;
        let file = File { name, id, unit, is_shipped, is_named, folder, remarks, ..File::default() };
        (Candidate { file, role, claim, depth }, leads)
    };
    registered.into_par_iter().map(lower).collect()
}

/// A CSAR offers the substitutes that its entry imports, as ETSI's packages do with their deployment flavours.
fn is_service(request: &Request, source: &SourceFile) -> bool {
    let is_substitute =
        || ["substitution_mappings", "substitutableNodeType"].iter().any(|key| source.text().contains(key));
    request.role != Role::Imported || matches!(request.home, Home::Archive(..)) && is_substitute()
}

fn trace(request: &Request, unit: &mut Unit, locator: &Locator<'_>) -> Leads {
    // Every file of a wave keeps its leads until the last is lowered.
    let mut leads = Leads { found: Vec::with_capacity(unit.imports.len()), packages: Vec::new(), of_dcc: Vec::new() };
    for import in std::mem::take(&mut unit.imports) {
        match locator.locate(&request.path, &request.home, &import) {
            Ok(located) => leads.found.push((located, import, false)),
            Err(_) if packages::is_package(&import) => leads.packages.push(import),
            Err(error) if error.code() == "missing-import" && dcc::is_import(&import) => leads.of_dcc.push(import),
            Err(error) => unit.diagnostics.push(error),
        }
    }
    for hint in std::mem::take(&mut unit.hints) {
        let located = locator.locate(&request.path, &request.home, &hint).ok();
        let is_useful = |located: &Located| located.key != request.key && !matches!(located.home, Home::Remote(..));
        leads.found.extend(located.filter(is_useful).map(|located| (located, hint, true)));
    }
    leads
}
