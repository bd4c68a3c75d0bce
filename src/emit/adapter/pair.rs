//! Asks the rules about one service and one node type.

use std::collections::BTreeMap;

use crate::catalog::Catalog;
pub(super) use crate::catalog::spelling;
use crate::datalog::Answers;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::source::{FileId, Sources};

pub(super) type Asked<T> = Result<T, Diagnostics>;

pub(super) struct Pair<'c> {
    pub catalog: &'c mut Catalog,
    pub service: String,
    pub node_type: String,
}

impl<'c> Pair<'c> {
    pub fn new(catalog: &'c mut Catalog, service: &str, node_type: &str) -> Asked<Self> {
        let (service, node_type) = (catalog.find_service(service)?, catalog.find_node_type(node_type)?);
        Ok(Self { catalog, service, node_type })
    }

    /// In `query`, `$S` and `$N` stand for the pair, and `$0` to `$9` for the `arguments`.
    pub fn answers(&mut self, query: &str, arguments: &[&str]) -> Asked<Answers> {
        let numbered = ["0", "1", "2", "3", "4", "5", "6", "7", "8", "9"].into_iter().zip(arguments.iter().copied());
        let all: Vec<_> = [("S", &*self.service), ("N", &*self.node_type)].into_iter().chain(numbered).collect();
        self.catalog.engine().ask(query, &all)
    }

    pub fn rows<const N: usize>(&mut self, query: &str, arguments: &[&str]) -> Asked<Vec<[String; N]>> {
        let answers = self.answers(query, arguments)?;
        Ok(answers.rows().map(|row| row.texts()).collect())
    }

    /// The answers to a query with one variable.
    pub fn list(&mut self, query: &str, arguments: &[&str]) -> Asked<Vec<String>> {
        Ok(self.rows(query, arguments)?.into_iter().map(|[value]| value).collect())
    }

    /// The answers to a query with two variables, the second by the first.
    pub fn table(&mut self, query: &str, arguments: &[&str]) -> Asked<BTreeMap<String, String>> {
        Ok(self.rows(query, arguments)?.into_iter().map(|[key, value]| (key, value)).collect())
    }

    pub fn holds(&mut self, query: &str, arguments: &[&str]) -> Asked<bool> {
        Ok(!self.answers(query, arguments)?.is_empty())
    }

    pub fn sources(&mut self) -> &Sources {
        self.catalog.engine().sources()
    }

    /// The loaded file of this name.
    pub fn file(&mut self, name: &str) -> Option<FileId> {
        let layout = self.catalog.layout.clone();
        let sources = self.sources();
        sources.ids().find(|&id| sources.get(id).name() == name && layout.files.contains_key(&id))
    }

    /// The error, placed where `element` is defined.
    pub fn at(&self, element: &str, error: Diagnostic) -> Diagnostic {
        let span = self.catalog.definition(element).filter(|span| self.catalog.layout.files.contains_key(&span.file()));
        span.into_iter().fold(error, Diagnostic::at)
    }

    pub fn fail<T>(&mut self, errors: Vec<Diagnostic>) -> Asked<T> {
        Err(Diagnostics::new(errors, self.sources()))
    }
}

/// The base and the entry type of `list<string>` and the like.
pub(super) fn collection(data_type: &str) -> Option<(&str, &str)> {
    data_type.strip_suffix('>')?.split_once('<').filter(|(base, _)| matches!(*base, "list" | "map"))
}
