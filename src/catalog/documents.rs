//! Documents that are not TOSCA, but may be named or lie in a folder beside it. Each kind has a line in [`READERS`].
//!
//! The TOSCA loader sets aside the files that a reader recognises, without parsing them. They are read once the
//! TOSCA facts are in the engine, so that a reader can check the names that they use.

use super::{CatalogBuilder, conformance, placement};
use crate::datalog::Engine;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::source::Span;
use crate::tosca::Other;

const READERS: &[Reader] = &[placement::READER, conformance::READER];

/// One kind of document.
pub(super) struct Reader {
    /// A public predicate of its rules. With a copy of the rules that lacks it, its files are passed over.
    pub predicate: &'static str,
    /// Whether a text is of this kind. It sees every file that does not look like TOSCA, so it should look for a
    /// telling key before it parses. A broken file of this kind should be recognised too, and so get its error.
    pub recognises: fn(&str) -> bool,
    /// Adds the facts of the sound ones among the files that it recognised, which may be none.
    pub read: fn(&Batch<'_>, &mut Engine) -> Result<Outcome, Diagnostics>,
}

/// What a reader is given.
pub(super) struct Batch<'a> {
    pub files: Vec<&'a Other>,
    pub builder: &'a CatalogBuilder,
    /// Whether the files are read to be validated, and not for answers.
    pub is_check: bool,
}

/// What was wrong with the files.
#[derive(Default)]
pub(super) struct Outcome {
    pub diagnostics: Vec<Diagnostic>,
    pub left_out: usize,
    /// The paths by which violations may point into the files.
    pub places: Vec<(String, Span)>,
}

/// The index of the reader whose kind `text` is of.
pub(super) fn recognise(text: &str) -> Option<usize> {
    READERS.iter().position(|reader| (reader.recognises)(text))
}

impl CatalogBuilder {
    pub(super) fn read_others(
        &self,
        others: &[Other],
        is_check: bool,
        engine: &mut Engine,
    ) -> Result<Outcome, Diagnostics> {
        let mut all = Outcome::default();
        for (kind, reader) in READERS.iter().enumerate() {
            if !engine.predicates().any(|known| known.is_library() && known.name() == reader.predicate)
                && self.rules_folder.is_some()
            {
                continue;
            }
            let files = others.iter().filter(|other| other.kind == kind).collect();
            let Outcome { diagnostics, left_out, places } =
                (reader.read)(&Batch { files, builder: self, is_check }, engine)?;
            all.diagnostics.extend(diagnostics);
            all.places.extend(places);
            all.left_out += left_out;
        }
        Ok(all)
    }
}
