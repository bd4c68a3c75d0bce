//! Validation: the grammar of each document, each value against its definition, and the violations that rules find.
//!
//! Facts have lost how a value was spelt and where its parts stand, so the documents are parsed again here. That
//! keeps all of the cost out of ordinary loading. What a definition inherits is asked of the engine.

mod calls;
mod clauses;
#[cfg(feature = "cli")]
mod computed;
mod conditions;
mod definitions;
#[rustfmt::skip]
mod forms;
mod grammar;
mod literals;
mod places;
mod repeats;
mod restrictions;
mod scalars;
mod values;
mod violations;

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};
use rayon::prelude::{IntoParallelRefIterator, ParallelIterator};

use self::calls::Calls;
#[cfg(feature = "cli")]
pub(crate) use self::computed::{ValueTypes, without_value};
pub(crate) use self::conditions::define_conditions;
use self::definitions::Definitions;
pub(crate) use self::places::Places;
use self::values::Site;
use super::Loaded;
use super::dcc::PAPER_FORM;
use super::dialect::{VERSION_2, is_simple_profile};
use crate::datalog::Engine;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::document::{Document, Node};
use crate::source::{FileId, SourceFile, Span};

/// Which specification a document answers to.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Version {
    Simple,
    /// A dialect that extends the Simple Profile in ways that are not known here.
    Extended,
    Two,
}

impl Version {
    fn of(root: Node<'_>) -> Self {
        match root.get("tosca_definitions_version").and_then(Node::text) {
            Some(VERSION_2) => Version::Two,
            Some(name) if !is_simple_profile(name) || !name.contains("yaml") => Version::Extended,
            _ => Version::Simple,
        }
    }

    /// An error in 2.0, and a warning in the earlier versions, whose working templates commonly have the fault.
    fn fault(self, code: &'static str, message: impl Into<String>) -> Diagnostic {
        if self == Version::Two { Diagnostic::error(code, message) } else { Diagnostic::warning(code, message) }
    }
}

/// What validation keeps of a load, whose facts go on to the engine.
pub(crate) struct Validation {
    documents: Vec<FileId>,
    pub places: Places,
    loading: Vec<Diagnostic>,
}

impl Validation {
    pub fn new(loaded: &Loaded) -> Self {
        let places = Places::new(&loaded.facts);
        Self { documents: loaded.documents.clone(), places, loading: loaded.diagnostics.clone() }
    }

    /// Adds the findings of documents that are not TOSCA, and the places of their parts.
    pub fn include(&mut self, findings: Vec<Diagnostic>, places: Vec<(String, Span)>) {
        self.places.others.extend(places);
        self.loading.extend(findings);
    }

    /// Every finding, in the order of files and lines. `engine` has the facts, and `rules` are the user's files.
    pub fn findings(&mut self, engine: &mut Engine, rules: &[FileId]) -> Result<Vec<Diagnostic>, Diagnostics> {
        let files: Vec<_> = self.documents.iter().map(|&id| (id, Arc::clone(engine.sources().get(id)))).collect();
        // One tree is made ahead, which matters where there is one file. All of them would take too much memory.
        let (largest, mut ahead) = (files.iter().max_by_key(|(_, source)| source.text().len()), None);
        let answers = rayon::in_place_scope(|scope| {
            scope.spawn(|_| ahead = largest.and_then(|(id, source)| Some((*id, tree(*id, source)?))));
            engine.foresee(Definitions::QUERIES.into_iter().chain(violations::QUERIES))?;
            Definitions::ask(engine)
        })?;
        let mut checked = Vec::new();
        let mut findings = rayon::in_place_scope(|scope| {
            scope.spawn(|_| checked = documents(&files, ahead, &self.places, &Definitions::new(&answers)));
            violations::ask(engine, &self.places, rules)
        })?;
        let sources = engine.sources();

        // The grammar knows more keys and versions than the loader, so where it was applied it has the last word. It
        // does not look into filters.
        let in_filters = self.places.stated().filter(|stated| stated.predicate == "filter_unread");
        let in_filters: HashSet<_> = in_filters.map(|stated| stated.span).collect();
        let parsed: HashSet<_> = checked.iter().map(|&(id, _)| id).collect();
        let is_superseded = |found: &Diagnostic| {
            found.code() == "unknown-key"
                && found.span().is_some_and(|span| parsed.contains(&span.file()) && !in_filters.contains(&span))
        };
        let mut all: Vec<_> = self.loading.drain(..).filter(|found| !is_superseded(found)).collect();
        // One slip may be met by the loader and by the grammar, each with its own words.
        let start = |found: &Diagnostic| found.span().map(|span| (span.file(), span.range().start));
        let met: HashSet<_> = all.iter().map(|found| (start(found), found.code().to_owned())).collect();
        let own = checked.into_iter().flat_map(|(_, findings)| findings);
        let is_met = |found: &Diagnostic| {
            [found.code(), PAPER_FORM].iter().any(|&code| met.contains(&(start(found), code.to_owned())))
        };
        all.extend(own.filter(|found| !is_met(found)));
        all.append(&mut findings);

        all.sort_by_key(|found| found.span().map(|span| (sources.get(span.file()).name(), span.range().start)));
        let mut seen = HashSet::new();
        all.retain(|found| seen.insert((found.span(), found.code().to_owned(), found.message().to_owned())));
        Ok(repeats::fold(all))
    }
}

/// The findings of each file that is YAML. `ahead` is the tree of one of them.
fn documents(
    files: &[(FileId, Arc<SourceFile>)],
    ahead: Option<(FileId, Document<'_>)>,
    places: &Places,
    definitions: &Definitions,
) -> Vec<(FileId, Vec<Diagnostic>)> {
    let mut sites: HashMap<FileId, Vec<Site<'_>>> = HashMap::new();
    for site in places.stated().filter_map(|stated| Site::new(stated, definitions)) {
        sites.entry(site.span.file()).or_default().push(site);
    }
    let check = |(id, source): &(FileId, Arc<SourceFile>)| {
        let check =
            |tree: &Document<'_>| document(tree.root(), source, sites.get(id).map_or(&[], Vec::as_slice), definitions);
        match &ahead {
            Some((file, tree)) if file == id => Some((*id, check(tree))),
            _ => Some((*id, check(&tree(*id, source)?))),
        }
    };
    files.par_iter().filter_map(check).collect()
}

/// Nothing for a file that is no YAML map.
fn tree(id: FileId, source: &SourceFile) -> Option<Document<'_>> {
    let text = Some(source.text()).filter(|text| !text.trim_start().starts_with('<'))?;
    Document::parse(id, text, &[], &mut Vec::new()).ok().filter(|document| document.root().is_map())
}

fn document(root: Node<'_>, source: &SourceFile, sites: &[Site<'_>], definitions: &Definitions) -> Vec<Diagnostic> {
    let version = Version::of(root);
    let calls = Calls { version, file: source.name(), definitions, subject: None };
    let mut findings = grammar::check(root, source.text(), calls);
    findings.extend(values::check(root, sites, calls));
    if let (Version::Extended, Some(dialect)) = (version, root.get("tosca_definitions_version").and_then(Node::text)) {
        findings = findings.into_iter().map(|found| repeats::excuse(found, dialect)).collect();
    }
    findings
}
