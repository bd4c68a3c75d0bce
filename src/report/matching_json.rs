//! The report of `toscalog match`, for programs. It has one shape, whatever was asked, and is never cut short.

use std::io::{self, Write};

use serde_json::{Value as Json, json};

use crate::catalog::comparison::{Comparison, Feature, Server};
use crate::catalog::gaps::Gap;
use crate::catalog::survey::{Listing, Pair};
use crate::catalog::{Feed, Plan, Source, Step};

fn each<T>(items: &[T], to_json: impl Fn(&T) -> Json) -> Json {
    items.iter().map(to_json).collect()
}

fn gap(Gap { kind, name, reason, synonyms, .. }: &Gap) -> Json {
    json!({"kind": kind, "name": name, "reason": reason, "synonyms": synonyms})
}

fn pair(Pair { service, node_type, level, declared, gaps, .. }: &Pair) -> Json {
    json!({"service": service, "type": node_type, "level": level, "declared": declared, "mismatches": each(gaps, gap)})
}

fn feed(Feed { name, sources }: &Feed) -> Json {
    json!({"name": name, "from": each(sources, |Source { step, name }| json!({"step": step, "name": name}))})
}

fn plan(Plan { steps, outputs }: &Plan) -> Json {
    let step = |Step { operation, inputs }: &Step| {
        json!({
            "operation": operation.name,
            "interface": operation.interface,
            "place": operation.place,
            "holder": operation.holder,
            "inputs": each(inputs, feed),
        })
    };
    json!({"steps": each(steps, step), "outputs": each(outputs, feed)})
}

fn feature(Feature { kind, name, level, servers, plans }: &Feature) -> Json {
    let server = |Server { name, place, holder, renamed }: &Server| json!({"name": name, "place": place, "holder": holder, "renamed": renamed});
    json!({
        "kind": kind,
        "name": name,
        "level": level,
        "served_by": each(servers, server),
        "plans": each(&plans.found, plan),
        "more_plans": plans.cut_short,
    })
}

/// An object with one pair to a line.
fn write(
    matches: impl Iterator<Item = Json>,
    misses: impl Iterator<Item = Json>,
    [featureless, normative]: [&[String]; 2],
    out: &mut impl Write,
) -> io::Result<()> {
    let mut array = |opening: &str, items: &mut dyn Iterator<Item = Json>| {
        write!(out, "{opening}[")?;
        let mut separator = "";
        for item in items {
            write!(out, "{separator}\n    {item}")?;
            separator = ",";
        }
        writeln!(out, "{}],", if separator.is_empty() { "" } else { "\n  " })
    };
    array("{\n  \"matches\": ", &mut { matches })?;
    array("  \"misses\": ", &mut { misses })?;
    writeln!(out, "  \"featureless\": {},\n  \"normative\": {}\n}}", json!(featureless), json!(normative))
}

/// `summed_up` names the types without features, and the normative ones that are matched but not listed.
pub(crate) fn write_listings(listings: &[Listing], summed_up: [&[String]; 2], out: &mut impl Write) -> io::Result<()> {
    let matches = listings.iter().flat_map(|listing| &listing.matches);
    write(matches.map(pair), listings.iter().flat_map(|listing| &listing.misses).map(pair), summed_up, out)
}

pub(crate) fn write_comparison(comparison: &Comparison, out: &mut impl Write) -> io::Result<()> {
    let mut object = pair(&comparison.pair);
    object["features"] = each(&comparison.features, feature);
    let stricter = comparison.stricter.as_ref();
    object["stricter"] = stricter.map(|(level, gaps)| json!({"level": level, "mismatches": each(gaps, gap)})).into();
    let (matched, missed) = if comparison.is_match { (Some(object), None) } else { (None, Some(object)) };
    write(matched.into_iter(), missed.into_iter(), [&[], &[]], out)
}
