//! What rules cost, as a table, and the plans that they ran by.

use std::io::{self, Write};

use super::table::write_columns;
use crate::datalog::RuleProfile;
use crate::diagnostic::printable;
use crate::source::Sources;

/// Cheaper rules are summed up in one line.
const MAX_RULES: usize = 20;

fn title(profile: &RuleProfile, sources: &Sources) -> [String; 2] {
    let at = sources.locate(profile.span);
    [profile.predicate.clone().unwrap_or_else(|| "the query".to_owned()), format!("{}:{}", at.file, at.line)]
}

fn row(profiles: &[RuleProfile], [rule, at]: [String; 2]) -> [String; 5] {
    let sum = |of: fn(&RuleProfile) -> u64| profiles.iter().map(of).sum::<u64>().to_string();
    let milliseconds = 1e3 * profiles.iter().map(|profile| profile.time.as_secs_f64()).sum::<f64>();
    [format!("{milliseconds:.1}"), sum(|profile| profile.rows), sum(|profile| profile.bindings), rule, at]
}

pub(crate) fn write_costs(profiles: &[RuleProfile], sources: &Sources, out: &mut impl Write) -> io::Result<()> {
    let (dear, cheap) = profiles.split_at(profiles.len().min(MAX_RULES));
    let mut rows = vec![["ms", "rows", "bindings", "rule", "at"].map(String::from)];
    rows.extend(dear.chunks(1).map(|profile| row(profile, title(&profile[0], sources))));
    rows.extend((!cheap.is_empty()).then(|| row(cheap, [format!("{} more", cheap.len()), String::new()])));
    rows.push(row(profiles, ["in all".to_owned(), String::new()]));
    write_columns("", rows, out)
}

/// The plans of the query and of the user's rules, and of the library's that did the most work.
pub(crate) fn write_plans(profiles: &[RuleProfile], sources: &Sources, out: &mut impl Write) -> io::Result<()> {
    let mut profiles: Vec<_> = profiles.iter().collect();
    let is_shipped = |profile: &RuleProfile| sources.locate(profile.span).file.starts_with("<rules>");
    profiles.sort_by_key(|own| (own.predicate.is_some(), is_shipped(own), std::cmp::Reverse(own.bindings), own.span));
    let shown = profiles.partition_point(|profile| !is_shipped(profile)).max(MAX_RULES / 2).min(profiles.len());
    for profile in &profiles[..shown] {
        for (number, steps) in profile.plans.iter().enumerate() {
            let [rule, at] = title(profile, sources);
            let count = profile.plans.len();
            let which = if count > 1 { format!(", plan {} of {count}", number + 1) } else { String::new() };
            writeln!(out, "{rule}, {}{which}", printable(&at))?;
            steps.iter().try_for_each(|step| writeln!(out, "  {}", printable(step)))?;
        }
    }
    match profiles.len() - shown {
        0 => Ok(()),
        more => writeln!(out, "and {more} shipped rules that did less work"),
    }
}
