//! Queries of the rule library, with their answers as text.

use super::Catalog;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::source::Span;

/// The text that each `$parameter` of a query stands for.
pub(crate) type Arguments<'a> = &'a [(&'a str, &'a str)];

impl Catalog {
    /// The first column of the answers to a library query.
    pub(super) fn names(&mut self, query: &str) -> Result<Vec<String>, Diagnostics> {
        self.names_with(query, &[])
    }

    pub(super) fn names_with(&mut self, query: &str, arguments: Arguments<'_>) -> Result<Vec<String>, Diagnostics> {
        Ok(self.engine.ask(query, arguments)?.rows().map(|row| row[0].to_string()).collect())
    }

    /// The answers to a library query with `N` columns, as text.
    #[cfg(feature = "cli")]
    pub(super) fn texts<const N: usize>(
        &mut self,
        query: &str,
        arguments: Arguments<'_>,
    ) -> Result<Vec<[String; N]>, Diagnostics> {
        let answers = self.engine.ask(query, arguments)?;
        Ok(answers.rows().map(|row| row.texts()).collect())
    }

    /// The name of a type, a service or an element where it is defined. This reads all definitions.
    pub(crate) fn definition(&self, element: &str) -> Option<Span> {
        self.engine.origin_about("defined_at", element)
    }

    /// The error, with the files that it points into.
    pub(crate) fn failure(&self, error: Diagnostic) -> Diagnostics {
        Diagnostics::new(vec![error], self.engine.sources())
    }
}
