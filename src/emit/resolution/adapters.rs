//! Structural matches, for `--level`. An adapter is built in memory, and the work starts again with it in the catalog.

use std::path::{Path, PathBuf};

use hashbrown::HashMap;
use indexmap::IndexMap;

use super::Job;
use super::ask::{Asker, NodeType};
use super::report::{Basis, Candidate, Report, Verdict};
use crate::catalog::CatalogBuilder;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::emit::adapter::Adapter;
use crate::emit::paths::{relative, whereabouts};
use crate::tosca::tidy;

/// How a node came by its adapter.
#[derive(Clone)]
pub(super) struct Adapted {
    pub service: String,
    pub level: String,
    pub basis: Basis,
    pub candidates: Vec<Candidate>,
    /// The name of the wrapper's file.
    pub entry: String,
}

struct Built {
    adapter: Adapter,
    /// The name of the service's own file.
    original: String,
}

#[derive(Default)]
pub(super) struct Adapters {
    /// By service and node type, each with the folder that it is said to lie in.
    built: IndexMap<(String, String), (PathBuf, Built)>,
    pub nodes: HashMap<String, Adapted>,
}

impl Adapters {
    pub fn load(&self, loader: CatalogBuilder) -> CatalogBuilder {
        let files = self
            .built
            .values()
            .flat_map(|(folder, own)| own.adapter.files.iter().map(move |file| (folder.join(&file.path), file)));
        files
            .filter_map(|(path, file)| Some((path, file.text()?)))
            .fold(loader, |loader, (path, text)| loader.text(&path.to_string_lossy(), text))
    }

    /// For each file of an adapter, where the file lies that it is a copy of. Its artifacts are found from there.
    pub fn homes(&self) -> HashMap<String, PathBuf> {
        let mut homes = HashMap::new();
        for (folder, Built { adapter, original }) in self.built.values() {
            let home =
                |file: &Path| tidy(&whereabouts(original.as_ref()).with_file_name(relative(&adapter.copy, file)));
            homes.extend(
                adapter
                    .files
                    .iter()
                    .map(|file| (folder.join(&file.path).to_string_lossy().into_owned(), home(&file.path))),
            );
        }
        homes
    }

    /// Reports what the adapters could not carry over as it was, or else that their options went unused.
    pub fn report(&self, job: &Job, report: &mut Report) {
        for ((service, _), (_, Built { adapter, .. })) in &self.built {
            report.changes.extend(adapter.changes.iter().map(|change| format!("in adapting `{service}`, {change}")));
        }
        let options = [("--map", &job.adapter.map), ("--set", &job.adapter.set)];
        for (option, _) in options.into_iter().filter(|(_, given)| self.built.is_empty() && !given.is_empty()) {
            let warning =
                Diagnostic::warning("unused-value", format!("no node needs an adapter, so `{option}` has no effect"));
            report.findings.push(warning.help("leave it out; an input takes its value from `--input`"));
        }
    }

    /// The folder of the adapter that this file is part of.
    pub fn folder(&self, file: &str) -> Option<&PathBuf> {
        self.built.values().map(|(folder, _)| folder).find(|folder| Path::new(file).starts_with(folder))
    }

    /// The services that match the type at the job's level, each with its best level.
    pub fn matching(
        &self,
        job: &Job,
        node_type: &NodeType,
        asker: &mut Asker,
    ) -> Result<Vec<(Candidate, String)>, Diagnostics> {
        let Some(level) = &job.level else { return Ok(Vec::new()) };
        let rows =
            asker.rows_with("adaptable($N, $Least, Impl, Level, File)", &[("N", &node_type.id), ("Least", level)])?;
        let own = rows.into_iter().filter(|[_, _, file]| self.folder(file).is_none());
        Ok(own
            .map(|[name, level, _]| (Candidate { name, verdict: Verdict::Fits, clauses: Vec::new() }, level))
            .collect())
    }

    /// Returns the name of the wrapper's file.
    pub fn build(
        &mut self,
        job: &Job,
        (service, file): (&str, &str),
        node_type: &NodeType,
        asker: &mut Asker,
    ) -> Result<String, Diagnostics> {
        let key = (service.to_owned(), node_type.id.clone());
        if !self.built.contains_key(&key) {
            let folder = PathBuf::from(format!("(adapter {})", self.built.len() + 1));
            let adapter = asker.catalog.adapt(service, &node_type.id, &job.adapter)?;
            self.built.insert(key.clone(), (folder, Built { adapter, original: file.to_owned() }));
        }
        let (folder, Built { adapter, .. }) = &self.built[&key];
        Ok(folder.join(&adapter.entry).to_string_lossy().into_owned())
    }
}
