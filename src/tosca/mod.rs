//! Reads TOSCA files into the facts of `rules/schema.dl`.
//!
//! Each file is lowered on its own, in parallel, to a `unit` whose type names are still holes. Only then are names
//! resolved, copies of a type merged and broken files left out, so a file gives all of its facts or none.

mod archive;
mod beside;
mod check;
mod csar;
mod dcc;
mod dialect;
mod emit;
mod facets;
mod files;
mod identity;
mod imports;
mod inputs;
mod layout;
mod names;
mod neighbours;
mod normative;
mod packages;
mod profiles;
mod progress;
mod quantity;
mod remote;
mod scope;
mod simple;
mod soundness;
#[cfg(test)]
mod tests;
mod unit;
mod unknown;
mod xml;

use std::path::PathBuf;
use std::sync::Arc;

pub(crate) use self::check::{Places, Validation, define_conditions};
#[cfg(feature = "cli")]
pub(crate) use self::check::{ValueTypes, without_value};
#[cfg(feature = "cli")]
pub(crate) use self::dialect::{VERSION_2, minor_version};
pub use self::imports::ImportOptions;
pub(crate) use self::imports::{is_url, tidy};
pub(crate) use self::layout::Layout;
#[cfg(feature = "cli")]
pub(crate) use self::layout::Tie;
pub use self::progress::Progress;
pub(crate) use self::progress::{Watch, Watcher};
pub(crate) use self::quantity::{amount_of, define_quantities};
pub use self::remote::RemoteOptions;
#[cfg(feature = "cli")]
pub(crate) use self::simple::FUNCTIONS;
pub(crate) use self::xml::{TOSCA as XML_TOSCA, XML_SCHEMA, is_xml};

use self::identity::Identities;
use self::names::Names;
use self::scope::Resolution;
use self::soundness::{Purpose, Soundness};
use crate::datalog::Facts;
use crate::diagnostic::Diagnostic;
use crate::source::{FileId, SourceFile, Sources};

/// Something to load.
#[derive(Clone, Debug)]
pub(crate) enum Input {
    /// A file, or a folder to search.
    Path(PathBuf),
    /// A text in memory. Its name serves as its path, for its imports and for those of other texts.
    Text(Arc<SourceFile>),
}

/// Tells which of the caller's own kinds of document a text is. It is not asked about what looks like TOSCA.
pub(crate) type Recogniser = fn(&str) -> Option<usize>;

/// An input, or a file in an input folder, that is of one of those kinds.
pub(crate) struct Other {
    pub kind: usize,
    pub text: Arc<SourceFile>,
    /// The user named it, and not only a folder that holds it.
    pub is_named: bool,
}

/// What the files say, and what is wrong with them.
pub(crate) struct Loaded {
    /// The facts of the built-in types and of every sound file.
    pub facts: Vec<Facts>,
    /// The errors of the files that were left out, and the warnings of the others.
    pub diagnostics: Vec<Diagnostic>,
    /// The limits that were passed by a file that the user named, or by what it imports.
    pub limits: Vec<Diagnostic>,
    /// How many files were left out.
    pub left_out: usize,
    /// The user's files that are of a known dialect, whether or not they were left out.
    pub documents: Vec<FileId>,
    /// Which files depend on which.
    pub layout: Layout,
    /// The files that were set aside for the caller.
    pub others: Vec<Other>,
}

/// Loads `inputs` and all that they import. The same inputs give the same result, in the same order.
pub(crate) fn load(
    inputs: &[Input],
    options: &ImportOptions,
    recognise: Recogniser,
    watch: &Watch<'_>,
    sources: &mut Sources,
) -> Loaded {
    load_for(Purpose::Answers, inputs, options, recognise, watch, sources)
}

/// Like [`load`], but a file with errors still gives what facts it can, and every finding is listed at its place.
pub(crate) fn load_to_check(
    inputs: &[Input],
    options: &ImportOptions,
    recognise: Recogniser,
    watch: &Watch<'_>,
    sources: &mut Sources,
) -> Loaded {
    load_for(Purpose::Check, inputs, options, recognise, watch, sources)
}

fn load_for(
    purpose: Purpose,
    inputs: &[Input],
    options: &ImportOptions,
    recognise: Recogniser,
    watch: &Watch<'_>,
    sources: &mut Sources,
) -> Loaded {
    let mut files = files::gather(inputs, options, recognise, watch, sources);
    watch.report(Progress::Linking);
    let others = files.iter_mut().filter_map(|file| file.other.take()).collect();
    let mut soundness = Soundness::of_files(&files, purpose);
    let resolution = Resolution::new(&files, &soundness);
    let identities = Identities::new(&files, &resolution, &soundness);
    soundness.check_types(&files, &resolution, &identities);
    let names = Names::new(&files, &resolution, &identities, &soundness);
    let documents =
        files.iter().filter(|file| !file.is_shipped && !file.unit.is_refused).filter_map(|file| file.id).collect();
    let limits = files::limits_passed(&files);
    let layout = Layout::new((inputs, options), &files, (&resolution, &identities, &names), &soundness);
    let diagnostics = soundness.report(&files);
    let facts = emit::facts(&mut files, &resolution, &names, &soundness);
    Loaded { facts, others, documents, limits, layout, left_out: soundness.left_out(), diagnostics }
}
