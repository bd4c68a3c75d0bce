//! The report of `toscalog match`, for people. Whatever is cut short says by how much.

use std::io::{self, Write};

use super::{printable, write_columns};
use crate::catalog::comparison::{Comparison, Feature, Server};
use crate::catalog::gaps::Gap;
use crate::catalog::survey::{Listing, Pair, WHITEBOX};
use crate::catalog::{Feed, Plan};

/// How much is shown.
#[derive(Clone, Copy)]
pub(crate) struct Room {
    /// The matches of a listing, besides the declared ones.
    matches: usize,
    /// The white-box ones among them. Many services have a type's features somewhere.
    whitebox: usize,
    /// The gaps of a miss.
    gaps: usize,
    /// The names in a line that sums up.
    names: usize,
    /// The synonyms for a gap, the candidates for a feature, and the plans for an operation.
    choices: usize,
}

impl Room {
    pub const OVERVIEW: Self = Self { matches: 10, whitebox: 3, gaps: 5, names: 5, choices: 3 };
    pub const ONE_LISTING: Self = Self { matches: 40, whitebox: 40, gaps: 12, ..Self::OVERVIEW };
    pub const ONE_PAIR: Self = Self { gaps: usize::MAX, ..Self::OVERVIEW };
    pub const ALL: Self =
        Self { matches: usize::MAX, whitebox: usize::MAX, gaps: usize::MAX, names: usize::MAX, choices: usize::MAX };
}

/// What a listing is about. Its rows name the other side.
#[derive(Clone, Copy)]
pub(crate) enum Subject<'a> {
    Type { name: &'a str, featureless: bool },
    Service(&'a str),
}

fn line(text: &str, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "{}", printable(text))
}

/// The first `room` of `items`, and how many more there are.
fn some_of(items: &[String], room: usize, separator: &str) -> String {
    let shown = items[..items.len().min(room)].join(separator);
    match items.len().saturating_sub(room) {
        0 => shown,
        more => format!("{shown} (and {more} more)"),
    }
}

/// After an empty line, one line for each title that has any names.
pub(crate) fn write_summaries(groups: &[(&str, &[String])], room: Room, out: &mut impl Write) -> io::Result<()> {
    for (at, (title, names)) in groups.iter().filter(|(_, names)| !names.is_empty()).enumerate() {
        out.write_all(if at == 0 { b"\n" } else { b"" })?;
        line(&format!("{title}: {}", some_of(names, room.names, ", ")), out)?;
    }
    Ok(())
}

fn write_gaps(indent: &str, gaps: &[Gap], room: Room, out: &mut impl Write) -> io::Result<()> {
    let rows = gaps.iter().take(room.gaps).flat_map(|gap| {
        let lead =
            if gap.synonyms.len() == 1 { "if they mean the same, add" } else { "if they mean the same, add one of" };
        let advice = format!("{lead}: {}", some_of(&gap.synonyms, room.choices, " "));
        let advice = (!gap.synonyms.is_empty()).then(|| [String::new(), String::new(), advice]);
        [[gap.kind.clone(), gap.name.clone(), gap.reason.clone()]].into_iter().chain(advice)
    });
    write_columns(indent, rows, out)?;
    match gaps.len().saturating_sub(room.gaps) {
        0 => Ok(()),
        more => writeln!(out, "{indent}and {more} more"),
    }
}

pub(crate) fn write_listing(
    subject: Subject<'_>,
    listing: &Listing,
    room: Room,
    out: &mut impl Write,
) -> io::Result<()> {
    let (title, mark, other): (_, _, fn(&Pair) -> &String) = match subject {
        Subject::Type { name, featureless: false } => (name.to_owned(), "(declares this type)", |pair| &pair.service),
        Subject::Type { name, .. } => {
            (format!("{name} (has no features)"), "(declares this type)", |pair| &pair.service)
        }
        Subject::Service(name) => (name.to_owned(), "(declared)", |pair| &pair.node_type),
    };
    line(&title, out)?;
    let (mut undeclared, mut whitebox) = (0, 0);
    let (shown, cut): (Vec<&Pair>, Vec<&Pair>) = listing.matches.iter().partition(|pair| {
        undeclared += usize::from(!pair.declared);
        let is_whitebox = pair.level.as_deref() == Some(WHITEBOX);
        whitebox += usize::from(is_whitebox && !pair.declared);
        pair.declared || (undeclared <= room.matches && (!is_whitebox || whitebox <= room.whitebox))
    });
    let level = |pair: &Pair| pair.level.clone().unwrap_or_default();
    let remark = |pair: &Pair| match (pair.declared, pair.holds_node) {
        (true, _) => mark,
        (false, true) => "(has a node of this type)",
        (false, false) => "",
    };
    let row = |pair: &&Pair| [level(pair), other(pair).clone(), remark(pair).to_owned()];
    write_columns("  ", shown.iter().map(row), out)?;
    if !cut.is_empty() {
        let counts = cut.chunk_by(|a, b| a.level == b.level).map(|same| format!("{} {}", same.len(), level(same[0])));
        line(&format!("  and {} more: {}", cut.len(), counts.collect::<Vec<_>>().join(", ")), out)?;
    } else if shown.is_empty() {
        writeln!(out, "  no match{}", if listing.is_partial { " among the services that declare it" } else { "" })?;
    }
    for pair in &listing.misses {
        let lead = if pair.declared { "falls short" } else { "near miss" };
        let mark = if pair.declared { format!(" {mark}") } else { String::new() };
        let looser = pair.level.as_ref().map_or(String::new(), |level| format!(", whose best level is {level}"));
        line(&format!("  {lead}: {}{mark}{looser}", other(pair)), out)?;
        write_gaps("    ", &pair.gaps, room, out)?;
    }
    Ok(())
}

fn server(Server { name, place, holder, renamed }: &Server) -> String {
    let place = match place.as_str() {
        "boundary" => String::new(),
        "workflow" => " (inner workflow)".into(),
        "requirement" => format!(" of the relationship {holder}"),
        _ => format!(" of the {place} {holder}"),
    };
    let renamed: Vec<_> = renamed.iter().map(|[name, own]| format!("{name} as {own}")).collect();
    let with = if renamed.is_empty() { "" } else { ", with " };
    format!("{name}{place}{with}{}", renamed.join(", "))
}

fn served_by(feature: &Feature, room: Room) -> String {
    match (&feature.servers[..], feature.plans.found.first()) {
        ([], Some(plan)) => {
            let steps: Vec<_> = plan.steps.iter().map(|step| step.operation.to_string()).collect();
            format!("plan: {}", steps.join(", "))
        }
        ([], None) if feature.level.is_some() => "(not needed)".into(),
        ([], None) => "-".into(),
        (servers, _) => some_of(&servers.iter().map(server).collect::<Vec<_>>(), room.choices, " or "),
    }
}

fn write_plan(plan: &Plan, out: &mut impl Write) -> io::Result<()> {
    let feeds = |feeds: &[Feed]| {
        let feed = |feed: &Feed| {
            let sources = feed.sources.iter().map(|source| match source.step {
                Some(step) => format!("{} of step {}", source.name, step + 1),
                None => format!("the input {}", source.name),
            });
            format!("{} = {}", feed.name, sources.collect::<Vec<_>>().join(" or "))
        };
        feeds.iter().map(feed).collect::<Vec<_>>().join(", ")
    };
    let steps = plan.steps.iter().zip(1..).map(|(step, at)| [format!("{at}. {}", step.operation), feeds(&step.inputs)]);
    write_columns("  ", steps.chain([["result".into(), feeds(&plan.outputs)]]), out)
}

/// `level` is the one that was asked for, and `explained` the one whose gaps a miss has.
pub(crate) fn write_comparison(
    Comparison { pair, is_match, features, stricter }: &Comparison,
    (level, explained): (Option<&str>, &str),
    room: Room,
    out: &mut impl Write,
) -> io::Result<()> {
    let Pair { service, node_type, .. } = pair;
    let declared = if pair.declared { ", which it declares," } else { "" };
    let verdict = match (is_match, &pair.level, level) {
        (true, Some(best), _) => format!("matches {node_type}{declared} at the level {best}"),
        (_, Some(best), Some(level)) => format!("matches {node_type}{declared} at the level {best}, but not {level}"),
        _ => format!("does not match {node_type}{declared} at any level"),
    };
    line(&format!("{service} {verdict}"), out)?;
    if !features.is_empty() {
        writeln!(out)?;
        let rows = features.iter().map(|feature| {
            let [name, level] = [(&feature.name, "-"), (&feature.level, "none")]
                .map(|(text, otherwise)| text.as_deref().unwrap_or(otherwise).to_owned());
            [feature.kind.clone(), name, level, served_by(feature, room)]
        });
        let heading = ["kind", "in the node type", "level", "in the service"].map(str::to_owned);
        write_columns("  ", [heading].into_iter().chain(rows), out)?;
    }
    for Feature { name, plans, .. } in features {
        let count = format!("{}{}", if plans.cut_short { "at least " } else { "" }, plans.found.len());
        for (plan, at) in plans.found.iter().take(room.choices).zip(1..) {
            let which = if plans.found.len() == 1 {
                "The minimal plan".into()
            } else {
                format!("Minimal plan {at} of {count}")
            };
            writeln!(out)?;
            line(&format!("{which} for {}:", name.as_deref().unwrap_or_default()), out)?;
            write_plan(plan, out)?;
        }
    }
    let (level, gaps) = stricter.as_ref().map_or((explained, &pair.gaps), |(level, gaps)| (level, gaps));
    if !gaps.is_empty() {
        writeln!(out, "\nIn the way of the level {level}:")?;
        write_gaps("  ", gaps, room, out)?;
    }
    Ok(())
}
