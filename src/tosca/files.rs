//! Finds, reads and lowers the files to load: those named, those in folders, and all that they import.
//!
//! Each file is read once, however many routes lead to it. The first file is always the built-in types.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use hashbrown::HashMap;
use rayon::prelude::{IntoParallelIterator, ParallelIterator};
use walkdir::{DirEntry, WalkDir};

use super::dialect::{self, Claim};
use super::imports::{ImportOptions, Located, Locator, tidy};
use super::profiles::Profiles;
use super::unit::Unit;
use super::{Input, normative};
use crate::diagnostic::Diagnostic;
use crate::source::{FileId, SourceFile, Sources, Span};

/// The index of the file of built-in types.
pub(super) const BUILT_IN: usize = 0;

/// A file that is TOSCA, or was asked for as if it were.
pub(super) struct File {
    pub name: String,
    /// Absent if it could not be read.
    pub id: Option<FileId>,
    pub unit: Unit,
    pub links: Vec<Link>,
}

/// An import that was found.
pub(super) struct Link {
    pub file: usize,
    pub prefix: String,
    pub span: Span,
}

/// Why a file is read.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Named,
    InFolder,
    Imported,
}

enum Content {
    OnDisk,
    InMemory(Arc<SourceFile>),
    Unreadable(Diagnostic),
}

struct Request {
    path: PathBuf,
    content: Content,
    role: Role,
}

/// A file whose fate may still depend on whether something imports it.
struct Candidate {
    file: File,
    role: Role,
    claim: Claim,
    is_imported: bool,
}

/// Reads `inputs` and what they import, in the order found.
pub(super) fn gather(inputs: &[Input], options: &ImportOptions, sources: &mut Sources) -> Vec<File> {
    let texts = inputs.iter().filter_map(|input| match input {
        Input::Text(text) => Some(tidy(Path::new(text.name()))),
        Input::Path(_) => None,
    });
    let locator = Locator { options, in_memory: texts.collect(), profiles: Profiles::new(inputs) };
    let (mut wave, mut known) = first_wave(inputs);
    let mut candidates: Vec<Candidate> = Vec::new();
    let mut imported = Vec::new();
    while !wave.is_empty() {
        let next_index = candidates.len() + wave.len();
        for (mut candidate, found) in read(std::mem::take(&mut wave), &locator, sources) {
            for (located, prefix, span) in found {
                let file = match known.get(&located.key) {
                    Some(&file) => file,
                    None => {
                        wave.push(Request {
                            path: located.shortest_path(),
                            content: Content::OnDisk,
                            role: Role::Imported,
                        });
                        *known.entry(located.key).or_insert(next_index + wave.len() - 1)
                    }
                };
                imported.push(file);
                candidate.file.links.push(Link { file, prefix, span });
            }
            candidates.push(candidate);
        }
    }
    for file in imported {
        candidates[file].is_imported = true;
    }
    candidates.into_iter().map(Candidate::settle).collect()
}

impl Candidate {
    fn settle(self) -> File {
        let Candidate { mut file, role, claim, is_imported } = self;
        match claim {
            Claim::Unversioned(error) if !is_imported => file.unit.diagnostics.insert(0, *error),
            // It keeps its index, and without an id or an error it is neither loaded nor left out.
            Claim::Foreign if role == Role::InFolder && !is_imported => (file.id, file.unit) = (None, Unit::default()),
            _ => {}
        }
        file
    }
}

/// The built-in types and the inputs, and the index of each among them by its key.
fn first_wave(inputs: &[Input]) -> (Vec<Request>, HashMap<PathBuf, usize>) {
    let mut requests = Vec::new();
    for input in inputs {
        match input {
            Input::Text(text) => {
                requests.push(Request {
                    path: text.name().into(),
                    content: Content::InMemory(Arc::clone(text)),
                    role: Role::Named,
                });
            }
            Input::Path(path) if path.is_dir() => search(path, &mut requests),
            Input::Path(path) => {
                requests.push(Request { path: path.clone(), content: Content::OnDisk, role: Role::Named })
            }
        }
    }
    let with_key = |request: Request| match request.content {
        Content::InMemory(_) => (tidy(&request.path), request),
        // A pipe has no canonical path, and can be read all the same.
        _ => (request.path.canonicalize().unwrap_or_else(|_| request.path.clone()), request),
    };
    let keyed: Vec<_> = requests.into_par_iter().map(with_key).collect();
    let built_in = Content::InMemory(Arc::new(normative::source()));
    let mut wave = vec![Request { path: PathBuf::new(), content: built_in, role: Role::Named }];
    let mut known = HashMap::new();
    for (key, request) in keyed {
        let index = *known.entry(key).or_insert(wave.len());
        if index == wave.len() || matches!(request.content, Content::InMemory(_)) {
            wave.push(request);
        } else if request.role == Role::Named {
            wave[index].role = Role::Named;
        }
    }
    (wave, known)
}

/// Lists the files under `folder` that may be TOSCA, by name within each folder.
fn search(folder: &Path, requests: &mut Vec<Request>) {
    let visible = |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    // Links can make the number of routes to a folder exponential without forming a loop.
    let mut entered = hashbrown::HashSet::new();
    let mut is_new = |entry: &DirEntry| {
        !entry.file_type().is_dir() || !entry.path_is_symlink() || entered.insert(entry.path().canonicalize().ok())
    };
    let walk = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
    for entry in walk.filter_entry(|entry| visible(entry) && is_new(entry)) {
        match entry {
            Ok(entry) if entry.file_type().is_file() && dialect::has_tosca_extension(entry.path()) => {
                requests.push(Request { path: entry.into_path(), content: Content::OnDisk, role: Role::InFolder });
            }
            Ok(_) => {}
            Err(error) => {
                let path = error.path().unwrap_or(folder);
                // A loop leads to files that are listed already, and a dangling link matters only under a TOSCA name.
                if let Some(cause) = error.io_error().filter(|_| path.is_dir() || dialect::has_tosca_extension(path)) {
                    let content = Content::Unreadable(Diagnostic::unreadable(path, cause));
                    requests.push(Request { path: path.to_owned(), content, role: Role::InFolder });
                }
            }
        }
    }
}

/// An import that was found, with its prefix and its place.
type Found = (Located, String, Span);

/// Reads and lowers files in parallel. Their ids are given out in order, so that they are the same on every run.
fn read(wave: Vec<Request>, locator: &Locator<'_>, sources: &mut Sources) -> Vec<(Candidate, Vec<Found>)> {
    let open = |Request { path, content, role }| {
        let text = match content {
            Content::OnDisk => SourceFile::read(&path)
                .map(Arc::new)
                .map_err(|cause| (Diagnostic::unreadable(&path, &cause), Claim::Declared)),
            Content::InMemory(text) => Ok(text),
            Content::Unreadable(error) => Err((error, Claim::Declared)),
        };
        let text = text.and_then(|text| match role {
            Role::InFolder if !dialect::may_be_tosca(text.text()) => {
                Err((dialect::not_tosca(text.name()), Claim::Foreign))
            }
            _ => Ok(text),
        });
        (path, role, text)
    };
    let opened: Vec<_> = wave.into_par_iter().map(open).collect();
    let register = |(path, role, text): (_, _, Result<Arc<SourceFile>, _>)| {
        (path, role, text.map(|text| (sources.add(Arc::clone(&text)), text)))
    };
    let registered: Vec<_> = opened.into_iter().map(register).collect();
    let lower = |(path, role, text): (PathBuf, Role, Result<(FileId, Arc<SourceFile>), _>)| {
        let (name, id, (mut unit, claim)) = match text {
            Ok((id, text)) => (text.name().to_owned(), Some(id), dialect::read(id, &text, role != Role::Imported)),
            Err((error, claim)) => (path.display().to_string(), None, (Unit::refused(error), claim)),
        };
        let mut found = Vec::new();
        for import in std::mem::take(&mut unit.imports) {
            match locator.locate(&path, &import) {
                Ok(located) => found.push((located, import.prefix, import.span)),
                Err(error) => unit.diagnostics.push(error),
            }
        }
        (Candidate { file: File { name, id, unit, links: Vec::new() }, role, claim, is_imported: false }, found)
    };
    registered.into_par_iter().map(lower).collect()
}
