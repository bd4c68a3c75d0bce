//! Loads placement policies, requests and pools files: those recognised among the paths, and those given as such.

use std::path::PathBuf;
use std::sync::Arc;

use hashbrown::HashSet;

use crate::catalog::documents::{Batch, Outcome, Reader};
use crate::catalog::{CatalogBuilder, read};
use crate::datalog::{Engine, Explanation};
use crate::diagnostic::{Diagnostic, Diagnostics, Severity, listing};
use crate::placement::{self, Kind, Lowered, MISMATCHES, Surroundings};
use crate::tosca;

/// Finding a place for a message takes a proof, so only the first faults of a kind are reported one by one.
pub(super) const MAX_FAULTS: usize = 20;

pub(in crate::catalog) const READER: Reader =
    Reader { predicate: "placement_rule", recognises: |text| Kind::of(text).is_some(), read: load };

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
    let mut texts = Vec::new();
    for (kind, path) in given {
        texts.push((*kind, Arc::new(read(path)?)));
    }
    let others = batch.files.iter().filter(|other| other.is_named || given.is_empty());
    texts.extend(others.filter_map(|other| Some((Kind::of(other.text.text())?, Arc::clone(&other.text)))));
    // A file that is named twice, as by an option and by a `*`, is no rival of itself.
    let mut seen = HashSet::new();
    texts.retain(|(kind, text)| {
        text.path().and_then(|path| path.canonicalize().ok()).is_none_or(|real| seen.insert((*kind, real)))
    });
    let files: Vec<_> = texts.into_iter().map(|(kind, text)| (kind, engine.sources_mut().add(text))).collect();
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
    diagnostics.extend(stray_members(engine)?);
    // A repository may well hold the files of several placements.
    for found in diagnostics.iter_mut().filter(|found| batch.is_check && MISMATCHES.contains(&found.code())) {
        found.set_severity(Severity::Warning);
    }
    Ok(Outcome { diagnostics, left_out, places: Vec::new() })
}

/// Loading lets a group list any name, but a group that is asked for would then be placed without that member.
fn stray_members(engine: &mut Engine) -> Result<Vec<Diagnostic>, Diagnostics> {
    let mut errors = Vec::new();
    for row in engine.query_library("stray_member(S, Group, Name)?")?.rows().take(MAX_FAULTS) {
        let [service, group, name] = [0, 1, 2].map(|column| row[column].to_string());
        let nodes = engine.ask("template_element(_, $S, node, Node)?", &[("S", &service)])?;
        let nodes: Vec<_> = nodes.rows().filter_map(|row| row.iter().next()?.as_text()).collect();
        // In the words of `check`, which then reports it once.
        let error =
            Diagnostic::error("unknown-template", format!("this topology has no node template or group `{name}`"));
        let error = error.help(format!("its nodes are {}", listing(&nodes))).suggest(&name, nodes);
        errors.push(at_fact(engine, error, "group_member", &[Some(&group), Some(&name)]));
    }
    Ok(errors)
}

/// Points `finding` to where a fact is stated, or to the rule that derives it.
pub(super) fn at_fact(engine: &mut Engine, finding: Diagnostic, predicate: &str, row: &[Option<&str>]) -> Diagnostic {
    let cells: Vec<_> =
        row.iter().zip(1..).map(|(cell, at)| cell.map_or("_".to_owned(), |_| format!("${at}"))).collect();
    let given = cells.iter().zip(row).filter_map(|(name, cell)| Some((name, (*cell)?)));
    let query = engine.prepare(&format!("{predicate}({})", cells.join(", ")));
    let query = query.map(|query| given.fold(query, |query, (name, value)| query.bind(name, value)));
    match query.and_then(|query| engine.explain(&query, 0)) {
        Ok(Explanation::Holds(proof)) => {
            proof.steps.last().map(|step| step.span).into_iter().fold(finding, Diagnostic::at)
        }
        _ => finding,
    }
}
