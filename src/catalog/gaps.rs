//! What keeps a service from a node type, by `rules/mismatch.dl`, and the synonyms that would mend it.

use std::collections::BTreeMap;

use super::Catalog;
use super::lookup::literal;
use crate::diagnostic::Diagnostics;
use crate::source::SourceFile;

/// A row of `mismatch`.
pub(crate) struct Gap {
    pub kind: String,
    pub name: String,
    pub reason: String,
    /// Facts of which any one would close it, those with the most similar names first.
    pub synonyms: Vec<String>,
    /// Its row of `open_gap`, if a synonym might close it.
    row: Option<[String; 6]>,
}

impl Catalog {
    /// What keeps the service from matching the type at a shipped level. The gaps have no synonyms yet.
    pub(super) fn gaps(&mut self, service: &str, node_type: &str, level: &str) -> Result<Vec<Gap>, Diagnostics> {
        let pair = format!("{}, {}, {level}", literal(service), literal(node_type));
        let rows = self.texts(&format!("mismatch({pair}, Kind, Name, Reason)?"))?;
        let causes = match level {
            "flexible" | "whitebox" => self.texts(&format!("best_cause({pair}, Kind, Name, Which, Reason)?"))?,
            _ => Vec::new(),
        };
        let mut causes: BTreeMap<_, _> =
            causes.into_iter().map(|[kind, name, which, reason]| ([kind, name, reason], which)).collect();
        let gap = |row: [String; 3]| {
            let which = causes.remove(&row);
            let [kind, name, reason] = row;
            let row = which.map(|which| [service, node_type, level, &kind, &name, &which].map(str::to_owned));
            Gap { kind, name, reason, synonyms: Vec::new(), row }
        };
        Ok(rows.into_iter().map(gap).collect())
    }

    /// Fills in the synonyms of all the gaps at once.
    pub(super) fn suggest_synonyms<'a>(&mut self, gaps: impl Iterator<Item = &'a mut Gap>) -> Result<(), Diagnostics> {
        let open: Vec<_> = gaps.filter_map(|gap| Some((gap.row.as_ref()?, &mut gap.synonyms))).collect();
        let fact = |row: &[String; 6]| format!("open_gap({}).\n", row.each_ref().map(|cell| literal(cell)).join(", "));
        let facts: String = open.iter().map(|(row, _)| fact(row)).collect();
        self.engine.load_library(vec![SourceFile::new("<gaps>", &facts)])?;
        let mut closing: BTreeMap<[String; 6], Vec<[String; 2]>> = BTreeMap::new();
        for [row @ .., a, b] in self.texts::<8>("closes_gap(S, N, Level, Kind, Name, Which, A, B)?")? {
            closing.entry(row).or_default().push([a, b]);
        }
        for (row, synonyms) in open {
            let mut names = closing.remove(row).unwrap_or_default();
            // Bigrams tell `Host` from `Release` as a name for `HostName`, and the edit distance breaks their ties.
            names.sort_by_cached_key(|names| {
                let [a, b] = names.each_ref().map(|name| name.to_lowercase());
                (std::cmp::Reverse(strsim::sorensen_dice(&a, &b).to_bits()), strsim::levenshtein(&a, &b))
            });
            synonyms.extend(names.iter().map(|[a, b]| format!("synonym({}, {}).", literal(a), literal(b))));
        }
        Ok(())
    }
}
