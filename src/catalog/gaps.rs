//! What keeps a service from a node type, by `rules/mismatch.dl`, and the synonyms that would mend it.

use std::collections::BTreeMap;

use super::Catalog;
use crate::datalog::Value;
use crate::diagnostic::Diagnostics;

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
        let pair = &[("S", service), ("N", node_type), ("Level", level)];
        let rows = self.texts("mismatch($S, $N, $Level, Kind, Name, Reason)?", pair)?;
        let causes = match level {
            "flexible" | "whitebox" => self.texts("best_cause($S, $N, $Level, Kind, Name, Which, Reason)?", pair)?,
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
        self.engine.insert_library("open_gap", open.iter().map(|(row, _)| row.each_ref()))?;
        let mut closing: BTreeMap<[String; 6], Vec<[String; 2]>> = BTreeMap::new();
        for [row @ .., a, b] in self.texts::<8>("closes_gap(S, N, Level, Kind, Name, Which, A, B)?", &[])? {
            closing.entry(row).or_default().push([a, b]);
        }
        for (row, synonyms) in open {
            let mut names = closing.remove(row).unwrap_or_default();
            // Bigrams tell `Host` from `Release` as a name for `HostName`, and the edit distance breaks their ties.
            names.sort_by_cached_key(|names| {
                let [a, b] = names.each_ref().map(|name| name.to_lowercase());
                (std::cmp::Reverse(strsim::sorensen_dice(&a, &b).to_bits()), strsim::levenshtein(&a, &b))
            });
            let spelt = names.into_iter().map(|names| names.map(Value::from));
            synonyms.extend(spelt.map(|[a, b]| format!("synonym({}, {}).", a.literal(), b.literal())));
        }
        Ok(())
    }
}
