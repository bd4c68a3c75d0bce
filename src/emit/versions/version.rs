//! One version of a service, as `rules/role_changes.dl` takes it apart.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use hashbrown::HashMap;
use serde_json::Value as Json;

use super::difference::Turn;
use crate::diagnostic::Diagnostics;
use crate::document::{Document, Node};
use crate::emit::service::{Findings, Service};
use crate::emit::values::{json, node_values};
use crate::source::{FileId, SourceFile, Sources, Span};

/// A holder and a part of it.
pub(super) type Key = (String, String);

#[derive(Default)]
pub(super) struct Part {
    pub roles: BTreeSet<String>,
    /// It is written in its holder, and says something there: it is no type's default, and no key of an input.
    pub is_own: bool,
    /// A key that lists names has them as a sorted list.
    pub written: Json,
    /// What a node's property comes to with the inputs' defaults. Other parts are not worked out.
    pub value: Option<Json>,
    span: Option<Span>,
}

pub(crate) struct Version {
    pub(super) parts: BTreeMap<Key, Part>,
    /// The parts that each part's value is computed from.
    pub(super) reads: HashMap<Key, Vec<Key>>,
    files: BTreeMap<FileId, Arc<SourceFile>>,
}

/// Finds the places of a version's parts, and of what lies within their values.
pub(super) struct Places<'v> {
    version: &'v Version,
    /// Each file under the id that it has among those of both versions.
    documents: HashMap<FileId, (FileId, Option<Document<'v>>)>,
}

/// The entries of the maps of some documents.
pub(super) type Index<'d> = OnceCell<HashMap<Span, (Node<'d>, Node<'d>)>>;

impl Version {
    pub fn ask(service: &mut Service<'_>) -> Result<Self, Diagnostics> {
        let (mut parts, mut values) = (BTreeMap::<Key, Part>::new(), HashMap::<Key, Vec<Json>>::new());
        let mut files = BTreeMap::new();
        let query = "version_part($S, Holder, Part, Role, Where, Value, Origin), written_form(Value, Form)";
        for row in service.ask(query)?.rows() {
            let key = (row[0].to_string(), row[1].to_string());
            values.entry(key.clone()).or_default().push(json(&row[4], &row[6].to_string()));
            let part = parts.entry(key).or_default();
            part.roles.extend(Some(row[2].to_string()).filter(|role| !role.is_empty()));
            part.is_own = row[5].as_text() == Some("own");
            if part.span.is_none() {
                let place = service.place(&row[3].to_string());
                part.span = place.as_ref().map(|(span, _)| *span);
                files.extend(place.map(|(span, file)| (span.file(), file)));
            }
        }
        for (key, part) in &mut parts {
            let mut own = values.remove(key).unwrap_or_default();
            own.sort_by_cached_key(Json::to_string);
            own.dedup();
            part.written = if own.len() == 1 { own.swap_remove(0) } else { own.into() };
        }
        // An input without a value is no fault here: its call stands in its place.
        let mut nodes = node_values(service, &[], &mut Findings::default())?;
        for [holder, part, node, name] in service.texts("version_slot($S, Holder, Part, Node, Name)")? {
            let value = nodes.get_mut(&node).and_then(|own| own.properties.remove(&name));
            parts.entry((holder, part)).and_modify(|part| part.value = Some(value.unwrap_or_default()));
        }
        let mut reads = HashMap::<_, Vec<_>>::new();
        for [holder, part, source, inner] in service.texts("version_reads($S, Holder, Part, Source, Inner)")? {
            reads.entry((holder, part)).or_default().push((source, inner));
        }
        Ok(Self { parts, reads, files })
    }

    pub(super) fn has(&self, holder: &str) -> bool {
        self.parts.range((holder.to_owned(), String::new())..).next().is_some_and(|((own, _), _)| own == holder)
    }

    /// Adds the version's files to `sources`, into which the places then point.
    pub(super) fn places(&self, sources: &mut Sources) -> Places<'_> {
        let documents = self.files.iter().map(|(&own, file)| {
            let id = sources.add(Arc::clone(file));
            (own, (id, Document::parse(id, file.text(), &[], &mut Vec::new()).ok()))
        });
        Places { version: self, documents: documents.collect() }
    }
}

impl Places<'_> {
    /// The place of the part, or as far into it as the path leads, and whether that is all the way.
    pub fn find<'d>(&'d self, key: &Key, path: &[Turn], values: &Index<'d>) -> Option<(Span, bool)> {
        let span = self.version.parts.get(key)?.span?;
        let mut span = Span::new(self.documents.get(&span.file())?.0, span.range());
        let values = values.get_or_init(|| {
            let mut values = HashMap::new();
            self.documents
                .values()
                .flat_map(|(_, document)| document)
                .for_each(|own| own.root().index_entries(&mut values));
            values
        });
        let mut node = values.get(&span).map(|&(_, value)| value);
        for turn in path {
            let Some((place, inner)) = node.and_then(|node| turn.follow(node)) else { return Some((span, false)) };
            (span, node) = (place.span(), Some(inner));
        }
        Some((span, true))
    }
}
