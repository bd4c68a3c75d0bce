//! Adapters (Figures 12, 18 and 23 of the matching paper): a service template that wraps a service and matches a node
//! type exactly.
//!
//! The wrapper's node `service` is of a new type, the *seam*, and a copy of the service declares that it substitutes
//! for that type. Each feature thus crosses two substitution mappings: the wrapper's renames it, and the copy's finds
//! it on the boundary or inside.
//!
//! `choice` settles what is bound to what, `design` gathers what the documents must say, `bundle` gathers the files
//! that go with them, and `yaml` or `xml` writes them.

mod bundle;
mod choice;
mod design;
mod operations;
mod pair;
mod payload;
mod references;
mod xml;
mod yaml;

use std::io::{self, Write};
use std::path::PathBuf;

use self::bundle::Bundle;
use self::design::Design;
use self::pair::Pair;
use self::payload::Payload;
use crate::catalog::Catalog;
use crate::diagnostic::Diagnostics;

/// The answers to what an adapter cannot decide on evidence.
#[derive(Clone, Debug, Default)]
pub struct AdapterOptions {
    /// A feature of the node type, and that of the service to bind it to (`--map`).
    pub map: Vec<(String, String)>,
    /// An input of the service, and its value in YAML (`--set`).
    pub set: Vec<(String, String)>,
}

/// What one feature of the node type was bound to.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Binding {
    /// `attribute`, `capability`, `operation`, `property` or `requirement`.
    pub kind: String,
    /// Its name. That of an operation starts with its interface.
    pub name: String,
    /// The features of the service: a plan's steps in order, or none for a requirement that the service does not need.
    pub targets: Vec<String>,
}

/// One file of an [`Adapter`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AdapterFile {
    /// Where it lies in the adapter's folder.
    pub path: PathBuf,
    payload: Payload,
}

impl AdapterFile {
    /// The text of a file of definitions. An artifact has none, and is read only by [`Self::write`].
    pub fn text(&self) -> Option<&str> {
        self.payload.text()
    }

    /// Writes the file's bytes.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        self.payload.write(out)
    }

    /// The file on disk that this is a copy of, if it is an artifact.
    pub fn original(&self) -> Option<&std::path::Path> {
        if let Payload::File(path) = &self.payload { Some(path) } else { None }
    }
}

/// A wrapper and all that it needs, as the files of a folder.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Adapter {
    /// The name of the wrapper's service template.
    pub name: String,
    /// The file of the wrapper.
    pub entry: PathBuf,
    /// The file of the service's copy, which substitutes for the wrapper's node `service`.
    pub copy: PathBuf,
    /// Every file, in the order of their paths.
    pub files: Vec<AdapterFile>,
    /// What was bound to what.
    pub bindings: Vec<Binding>,
    /// What could not be carried over as it was.
    pub notes: Vec<String>,
    /// Those of the notes that hold even if no file is copied.
    #[cfg(feature = "cli")]
    pub(crate) changes: Vec<String>,
}

impl Catalog {
    /// Builds an adapter by which `service` matches `node_type` exactly. Both are full names. Nothing is written.
    ///
    /// The errors have the code `no-match` where the service lacks something, and `needs-map` or `needs-set` where
    /// `options` must say more.
    ///
    /// ```
    /// let mut catalog = toscalog::Catalog::builder().path("examples/paper/server").load()?;
    /// let options = toscalog::adapt::AdapterOptions { set: vec![("Release".into(), "7".into())], map: Vec::new() };
    /// let adapter = catalog.adapt("PaaSServer", "Server", &options)?;
    /// assert_eq!(adapter.name, "PaaSServer_as_Server");
    /// # Ok::<(), toscalog::Diagnostics>(())
    /// ```
    pub fn adapt(&mut self, service: &str, node_type: &str, options: &AdapterOptions) -> Result<Adapter, Diagnostics> {
        let mut pair = Pair::new(self, service, node_type)?;
        let mut design = Design::new(&mut pair, options)?;
        let bundle = Bundle::new(&mut pair)?;
        let mut notes = std::mem::take(&mut design.notes);
        let (entry, written) = if crate::tosca::is_xml(bundle.text(bundle.service)) {
            (xml::ENTRY, xml::write(&mut pair, &design, &bundle)?)
        } else {
            (yaml::ENTRY, yaml::write(&mut pair, &design, &bundle, &mut notes)?)
        };
        let copy = bundle.path(bundle.service).to_owned();
        Ok(Adapter {
            name: design.name,
            entry: entry.into(),
            copy,
            bindings: design.bindings,
            #[cfg(feature = "cli")]
            changes: notes.clone(),
            files: bundle.finish(written, &mut notes),
            notes,
        })
    }
}
