//! What a command other than `check` says about the files that it loads. A real catalog can have hundreds of faults,
//! mostly the same one, and they must not bury the answer.

use std::cmp::Reverse;

use hashbrown::HashMap;
use indexmap::IndexMap;

use crate::diagnostic::{Diagnostic, Diagnostics, Severity, in_line};

/// Up to this many of a severity are all shown.
const FEW: [(Severity, usize, &str); 2] = [(Severity::Error, 10, "error"), (Severity::Warning, 3, "warning")];

/// The first with the most frequent message, since mending that one gains most.
fn typical<'a>(same_code: &[&'a Diagnostic]) -> Option<&'a Diagnostic> {
    let mut counts: HashMap<&str, usize> = HashMap::new();
    same_code.iter().for_each(|found| *counts.entry(found.message()).or_default() += 1);
    same_code.iter().copied().min_by_key(|found| Reverse(counts[found.message()]))
}

/// The findings to show, which are one of each code where there are many, and a line that counts the others.
pub(super) fn digest(findings: &Diagnostics) -> (Diagnostics, Option<String>) {
    let (mut shown, mut hidden) = (Vec::new(), Vec::new());
    for (severity, few, noun) in FEW {
        let all: Vec<_> = findings.iter().filter(|found| found.severity() == severity).collect();
        if all.len() <= few {
            shown.extend(all);
            continue;
        }
        let mut by_code: IndexMap<&str, Vec<_>> = IndexMap::new();
        all.into_iter().for_each(|found| by_code.entry(found.code()).or_default().push(found));
        for (code, same) in by_code {
            shown.extend(typical(&same));
            hidden.extend((same.len() > 1).then(|| format!("{} more {noun}[{code}]", same.len() - 1)));
        }
    }
    let rest = (!hidden.is_empty()).then(|| {
        format!("not shown: {}; `toscalog check` goes through each file", in_line(hidden.into_iter(), usize::MAX))
    });
    (findings.filtered(|found| shown.iter().any(|&kept| std::ptr::eq(kept, found))), rest)
}
