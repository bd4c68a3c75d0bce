//! Which files a file depends on, for those who copy one: by its imports, and by the types that it names.

use std::path::PathBuf;

use hashbrown::HashMap;

use super::Input;
use super::files::File;
use super::identity::Identities;
use super::imports::ImportOptions;
use super::names::Names;
use super::scope::Resolution;
use super::soundness::Soundness;
use crate::source::{FileId, Span};

/// An import of one of the user's files.
#[derive(Clone)]
pub(crate) struct Tie {
    pub file: FileId,
    pub prefix: String,
    /// Where the importer names it.
    pub span: Span,
}

/// What one file depends on.
#[derive(Default)]
pub(crate) struct Ties {
    pub imports: Vec<Tie>,
    /// The types that it names, as indexes into [`Layout::types`].
    pub types: Vec<usize>,
}

/// A type, and where its copies are.
#[derive(Default)]
pub(crate) struct Defined {
    /// As facts have it.
    pub name: String,
    /// The user's files that define it.
    pub files: Vec<FileId>,
    /// Whether the program has a copy too.
    pub is_shipped: bool,
}

/// How the sound files hang together.
pub(crate) struct Layout {
    pub files: HashMap<FileId, Ties>,
    pub types: Vec<Defined>,
    /// The paths that the user gave, to load or to serve imports.
    pub given: Vec<PathBuf>,
}

impl Layout {
    pub(super) fn new(
        (inputs, options): (&[Input], &ImportOptions),
        files: &[File],
        (resolution, identities, names): (&Resolution, &Identities, &Names),
        soundness: &Soundness,
    ) -> Self {
        let id = |index: usize| files[index].id.filter(|_| soundness.is_sound(index) && !files[index].is_shipped);
        let mut ties = HashMap::<_, Ties>::new();
        for (index, file) in files.iter().enumerate() {
            let Some(own) = id(index) else { continue };
            let ties = ties.entry(own).or_default();
            for link in &file.links {
                let Some(file) = id(link.file).filter(|&other| other != own) else { continue };
                ties.imports.push(Tie { file, prefix: link.prefix.clone(), span: link.span });
            }
            ties.types.extend(resolution.targets[index].iter().filter_map(|&choice| identities.chosen[choice?]));
            ties.types.sort_unstable();
            ties.types.dedup();
        }
        let defined = |copies: &Vec<usize>| Defined {
            name: copies.iter().find_map(|&copy| names.defined(copy)).unwrap_or_default().to_owned(),
            files: copies.iter().filter_map(|&copy| id(resolution.homes[copy])).collect(),
            is_shipped: copies.iter().any(|&copy| files[resolution.homes[copy]].is_shipped),
        };
        let named = inputs.iter().filter_map(|input| if let Input::Path(path) = input { Some(path) } else { None });
        let given = named.chain(&options.roots).chain(options.map.iter().map(|(_, folder)| folder)).cloned().collect();
        Self { files: ties, types: identities.copies.iter().map(defined).collect(), given }
    }
}
