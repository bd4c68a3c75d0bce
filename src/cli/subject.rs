//! The arguments of a command that turns one service into a document.

use std::path::PathBuf;

use super::args::Options;
use crate::catalog::{Catalog, CatalogBuilder};
use crate::diagnostic::Diagnostics;
use crate::emit::service::Service;

#[derive(clap::Args)]
pub(super) struct Subject {
    /// The service template, or a CSAR
    pub template: PathBuf,
    /// Files and folders of the types that it needs, and .dl files
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The service, where the template holds several
    #[arg(long, value_name = "S")]
    service: Option<String>,
}

impl Subject {
    pub fn builder(&self, options: &Options) -> CatalogBuilder {
        options.catalog(&[std::slice::from_ref(&self.template), &self.paths].concat())
    }

    pub fn find<'c>(&self, catalog: &'c mut Catalog) -> Result<Option<Service<'c>>, Diagnostics> {
        Service::find(catalog, &self.template, self.service.as_deref())
    }
}
