//! Validation as the embedder calls it.

use std::sync::Arc;

use super::{Catalog, CatalogBuilder, Prepared};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::tosca::{self, Progress, Validation};

impl CatalogBuilder {
    /// Validates the TOSCA files, runs the `violation` rules of the `.dl` files, and returns every finding in the
    /// order of files and lines. The `Err` is for a job that could not be done, such as a fault in a rule.
    ///
    /// ```
    /// let text = "tosca_definitions_version: tosca_simple_yaml_1_3
    /// topology_template: {node_templates: {db: {type: DBMS, properties: {port: high}}}}";
    /// let findings = toscalog::Catalog::builder().text("db.yaml", text).check()?;
    /// let codes: Vec<_> = findings.iter().map(|finding| finding.code()).collect();
    /// assert_eq!(codes, ["wrong-value-type"]);
    /// # Ok::<(), toscalog::Diagnostics>(())
    /// ```
    pub fn check(&self) -> Result<Diagnostics, Diagnostics> {
        let Catalog { findings, engine, .. } = self.load_checked(false)?;
        // The verdict need not wait for all the rows to be freed.
        rayon::spawn(move || drop(engine));
        Ok(findings)
    }

    /// A catalog whose findings are those of [`Self::check`], all of them errors if it `is_strict`. No file is left
    /// out, so one with errors may have only some of its facts.
    pub(crate) fn load_checked(&self, is_strict: bool) -> Result<Catalog, Diagnostics> {
        let watch = self.watcher.start();
        let Prepared { mut engine, library, script, rule_files, loaded } =
            self.prepare(Vec::new(), tosca::load_to_check, &watch)?;
        if loaded.documents.is_empty()
            && loaded.others.is_empty()
            && self.placement_files.is_empty()
            && loaded.diagnostics.is_empty()
        {
            let error = Diagnostic::error("nothing-to-check", "these paths hold no TOSCA file");
            return Err(Diagnostics::new(
                vec![error.help("name a template, a CSAR or a folder of them")],
                engine.sources(),
            ));
        }
        let mut validation = Validation::new(&loaded);
        engine.add_facts(loaded.facts)?;
        let others = self.read_others(&loaded.others, true, &mut engine)?;
        validation.include(others.diagnostics, others.places);
        watch.report(Progress::Checking);
        let mut findings = validation.findings(&mut engine, &rule_files)?;
        findings.extend(library.warnings.iter().chain(script.warnings.iter()).cloned());
        let mut findings = Diagnostics::new(findings, engine.sources());
        if is_strict {
            findings.make_errors();
        }
        Ok(Catalog {
            findings,
            engine,
            script,
            left_out: 0,
            layout: Arc::new(loaded.layout),
            places: validation.places,
        })
    }
}
