//! `toscalog check --since OLD --role ROLE`: what a role has changed of the other's since an earlier version.

use std::path::{Path, PathBuf};

use super::Outcome;
use super::args::Options;
use super::console::{diagnose, note};
use crate::catalog::{Catalog, CatalogBuilder, is_rule_file};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::emit::service::Service;
use crate::emit::versions::{Version, trespasses};

#[derive(clap::Args)]
pub(super) struct Since {
    /// Also report what --role has changed of another role's since this earlier version of the first PATH
    #[arg(long, value_name = "OLD", requires = "role")]
    since: Option<PathBuf>,
    /// Who made the changes: developer or operator
    #[arg(long, requires = "since")]
    role: Option<String>,
    /// The service to compare, where the template holds several
    #[arg(long, value_name = "S", requires = "since")]
    service: Option<String>,
}

impl Since {
    /// The version that the template is, or else why it cannot be loaded. A value that is wrong is no obstacle.
    fn version(
        &self,
        builder: &CatalogBuilder,
        checked: &mut Catalog,
        template: &Path,
    ) -> Outcome<Result<Version, Diagnostics>> {
        let mut name = self.service.clone();
        if checked.findings().has_errors() {
            let mut loaded = builder.load()?;
            match Service::find(&mut loaded, template, name.as_deref())? {
                Some(service) => name = Some(service.name),
                None => return Ok(Err(loaded.findings().clone())),
            }
        }
        let Some(mut service) = Service::find(checked, template, name.as_deref())? else {
            return Ok(Err(checked.findings().clone()));
        };
        self.role.iter().try_for_each(|role| service.know_role(role))?;
        Ok(Ok(Version::ask(&mut service)?))
    }

    /// The findings of `check`, and of the comparison if one is asked for.
    pub fn check(&self, paths: &[PathBuf], options: &Options) -> Outcome<Diagnostics> {
        let builder = options.catalog(paths);
        let (Some(since), Some(role)) = (&self.since, &self.role) else {
            // The process is about to end, which frees it all sooner.
            return Ok(std::mem::ManuallyDrop::new(builder.load_checked(false)?).findings().clone());
        };
        let first = paths.iter().position(|path| !is_rule_file(path)).unwrap_or(0);
        let mut earlier = paths.to_vec();
        earlier[first].clone_from(since);
        let earlier = options.catalog(&earlier);
        let mut checked = builder.load_checked(false)?;
        let Ok(new) = self.version(&builder, &mut checked, &paths[first])? else {
            note(&format!("`{}` cannot be loaded, so it was not compared", paths[first].display()));
            return Ok(checked.findings().clone());
        };
        let old = self.version(&earlier, &mut earlier.load_checked(false)?, since)?.map_err(|findings| {
            diagnose(&findings);
            Diagnostic::error(
                "broken-version",
                format!("`{}` cannot be loaded, so it cannot be compared", since.display()),
            )
            .help("it needs its imports too: name it in a checkout of that version, or use `--import-root`")
        })?;
        Ok(checked.findings().joined(&trespasses(&old, &new, role)))
    }
}
