//! Loads placement policies, requests and pools files: those recognised among the paths, and those given as such.

use std::path::PathBuf;
use std::sync::Arc;

use super::documents::{Batch, Outcome, Reader};
use super::{CatalogBuilder, read};
use crate::datalog::Engine;
use crate::diagnostic::{Diagnostics, Severity};
use crate::placement::{self, Kind, Lowered, MISMATCHES, Surroundings};
use crate::tosca;

pub(super) const READER: Reader = Reader { recognises: |text| Kind::of(text).is_some(), read: load };

impl CatalogBuilder {
    /// Adds a placement policy or policy group. [`Self::path`] takes one too, but this says what the file must be, and
    /// has the policies, requests and pools files in folders passed over.
    #[must_use]
    pub fn policy(self, path: impl Into<PathBuf>) -> Self {
        self.placement_file(Kind::Policy, path.into())
    }

    /// Adds a placement request, as [`Self::policy`] adds a policy.
    #[must_use]
    pub fn request(self, path: impl Into<PathBuf>) -> Self {
        self.placement_file(Kind::Request, path.into())
    }

    /// Adds a pools file, as [`Self::policy`] adds a policy.
    #[must_use]
    pub fn pools(self, path: impl Into<PathBuf>) -> Self {
        self.placement_file(Kind::Pools, path.into())
    }

    fn placement_file(mut self, kind: Kind, path: PathBuf) -> Self {
        self.placement_files.push((kind, path));
        self
    }
}

fn load(batch: &Batch<'_>, engine: &mut Engine) -> Result<Outcome, Diagnostics> {
    let given = &batch.builder.placement_files;
    let mut files = Vec::new();
    for (kind, path) in given {
        files.push((*kind, engine.sources_mut().add(read(path)?)));
    }
    for other in batch.files.iter().filter(|other| other.is_named || given.is_empty()) {
        files.extend(Kind::of(other.text.text()).map(|kind| (kind, engine.sources_mut().add(Arc::clone(&other.text)))));
    }
    if files.is_empty() {
        return Ok(Outcome::default());
    }
    let groups = engine.query_library("template_element(_, _, group, Name)?")?;
    let groups: Vec<_> = groups.rows().map(|row| row[0].to_string()).collect();
    let surroundings = Surroundings {
        groups: (!engine.query_library("service(_)?")?.is_empty()).then_some(&groups),
        bytes: |text| tosca::amount_of("scalar-unit.size", text),
    };
    let Lowered { facts, mut diagnostics, left_out } = placement::lower(&files, engine.sources(), &surroundings);
    engine.add_facts(facts)?;
    // A repository may well hold the files of several placements.
    for found in diagnostics.iter_mut().filter(|found| batch.is_check && MISMATCHES.contains(&found.code())) {
        found.set_severity(Severity::Warning);
    }
    Ok(Outcome { diagnostics, left_out })
}
