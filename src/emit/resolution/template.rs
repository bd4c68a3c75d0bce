//! Finds the template to resolve among the loaded files, and refuses one that is invalid.

use super::files::Files;
use super::trees::Edit;
use super::{Job, Stop};
use crate::catalog::Catalog;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::emit::paths::lies_in;

pub(super) struct Template {
    /// The name of its file.
    pub file: String,
    /// The substitutes that it imports.
    pub imported: Vec<String>,
    /// Those of them that were not loaded as services.
    pub unnamed: Vec<String>,
    /// As warnings, the errors that may go with the abstract nodes. The check of the result shows whether they did.
    pub tolerated: Diagnostics,
}

impl Template {
    pub fn find(job: &Job, catalog: &mut Catalog) -> Result<Self, Stop> {
        let services = catalog
            .engine()
            .query_library("service_file(_S, File), N = count { _E : substitution_mappings(_S, _E) }")?;
        let services: Vec<_> = services.rows().map(|row| (row[0].to_string(), row[1].as_int() != Some(0))).collect();
        let mut own: Vec<_> = services.iter().filter(|(file, _)| lies_in(file, &job.template)).collect();
        // A CSAR holds its substitutes too.
        if own.len() > 1 {
            own.retain(|(_, is_substitute)| !is_substitute);
        }
        let errors = job.loader.clone().path(&job.template).check()?.filtered(Diagnostic::is_error);
        let [(file, _)] = own[..] else {
            if own.is_empty() && !errors.is_empty() {
                return Err(Stop::Invalid(errors));
            }
            let message = format!("`{}` holds {} topologies to resolve", job.template.display(), own.len());
            return Err(Diagnostic::error("usage", message)
                .help("name one service template, and the rest with `--catalog`")
                .into());
        };
        // The template may lean on the catalog for its types.
        let errors = errors.filtered(|found| {
            found.code() != "unknown-type" && errors.location(found).is_some_and(|at| at.file == file)
        });
        if errors.iter().any(|found| found.code() != "wrong-target-node") {
            return Err(Stop::Invalid(errors));
        }
        let mut tolerated = errors;
        tolerated.make_warnings();
        let mut files = Files::new(catalog);
        let id = files.named(file)?.id;
        let (mut imported, mut unnamed) = (Vec::new(), Vec::new());
        for other in files.closure(id).into_iter().skip(1).filter_map(|other| files.get(other).ok()) {
            if other.root.child(other.topology_key()).is_some_and(|own| own.child("substitution_mappings").is_some()) {
                let name = other.source.name().to_owned();
                if other.source.path().is_some() && services.iter().all(|(file, _)| *file != name) {
                    unnamed.push(name.clone());
                }
                imported.push(name);
            }
        }
        Ok(Self { file: file.clone(), imported, unnamed, tolerated })
    }
}
