//! Conformance verdicts, and matches that are held to a protocol, as text or as JSON.

use std::io::{self, Write};

use serde_json::{Value as Json, json};

use super::{printable, write_columns};
use crate::catalog::conformance::matches::{Candidate, Obstacle};
use crate::catalog::{Configuration, Conformance, Counterexample, Relation};
use crate::diagnostic::listing;

/// How many of the follower's possible ends the text explains.
const SHOWN_ENDS: usize = 4;

/// The four verdicts, and then each counterexample once. `chosen` decides the exit status.
pub(crate) fn write_text(verdicts: &[Conformance], chosen: Relation, out: &mut impl Write) -> io::Result<()> {
    let row = |verdict: &Conformance| {
        let mark = if verdict.relation == chosen { " *" } else { "" };
        let answer = if verdict.conforms() { "yes" } else { "no" };
        [format!("{}{mark}", verdict.relation), answer.into(), verdict.relation.guarantee().into()]
    };
    let titles = ["coverage/match", "conforms", "what a yes guarantees"].map(String::from);
    write_columns("", [titles].into_iter().chain(verdicts.iter().map(row)), out)?;
    writeln!(out, "* decides the exit status")?;
    let mut shown = Vec::new();
    for example in verdicts.iter().filter_map(|verdict| verdict.counterexample.as_ref()) {
        if !shown.contains(&example) {
            let failing = verdicts.iter().filter(|verdict| verdict.counterexample.as_ref() == Some(example));
            let relations: Vec<_> = failing.map(|verdict| verdict.relation.to_string()).collect();
            writeln!(out, "\nNot {}, {}:", relations.join(" or "), when(example))?;
            write_counterexample("  ", example, out)?;
            shown.push(example);
        }
    }
    Ok(())
}

fn when(example: &Counterexample) -> String {
    match example.steps.len() {
        0 => "from the start".to_owned(),
        1 => "after 1 step".to_owned(),
        count => format!("after {count} steps"),
    }
}

fn write_counterexample(indent: &str, example: &Counterexample, out: &mut impl Write) -> io::Result<()> {
    let row = |number, step, [spec, own]: &[Configuration; 2]| [number, step, spec.to_string(), own.to_string()];
    let titles = ["", "step", "specification", "implementation"].map(String::from);
    let steps = example.steps.iter().zip(1..);
    let steps = steps.map(|(step, at)| row(format!("{at}"), format!("{} {}", step.action, step.name), &step.after));
    write_columns(
        indent,
        [titles, row(String::new(), "(start)".into(), &example.start)].into_iter().chain(steps),
        out,
    )?;

    let ends: Vec<_> = example.differences.chunk_by(|a, b| a.between == b.between).collect();
    let (follower, side) = if example.specification_leads { ("implementation", 1) } else { ("specification", 0) };
    for (index, differences) in ends.iter().take(SHOWN_ENDS).enumerate() {
        let end = printable(&differences[0].between[side].to_string());
        match index {
            0 if example.specification_leads => {
                writeln!(out, "{indent}The specification can get here, and the implementation cannot follow:")?;
            }
            0 => writeln!(out, "{indent}At this point:")?,
            _ => writeln!(out, "{indent}With the {follower} in {end} instead:")?,
        }
        differences.iter().try_for_each(|one| writeln!(out, "{indent}  {}", printable(&one.to_string())))?;
    }
    if ends.len() > SHOWN_ENDS {
        writeln!(out, "{indent}The {follower} has {} more ways to go, and none fits.", ends.len() - SHOWN_ENDS)?;
    }
    Ok(())
}

fn with_sides(mut object: Json, sides: &[Configuration; 2]) -> Json {
    for (key, side) in ["specification", "implementation"].into_iter().zip(sides) {
        object[key] = match side {
            Configuration::State(name) => json!({ "state": name }),
            Configuration::Running(number) => json!({ "transition": number }),
            Configuration::Crashed => json!({ "crashed": true }),
        };
    }
    object
}

fn verdict_json(relation: Relation, conforms: bool, example: Option<&Counterexample>) -> Json {
    let (coverage, matching) = (relation.coverage.to_string(), relation.matching.to_string());
    let mut object =
        json!({ "coverage": coverage, "match": matching, "conforms": conforms, "guarantee": relation.guarantee() });
    if let Some(Counterexample { specification_leads, steps, differences, .. }) = example {
        let steps = steps
            .iter()
            .map(|step| with_sides(json!({ "action": step.action.to_string(), "name": step.name }), &step.after));
        let differences = differences.iter().map(|one| {
            with_sides(json!({ "kind": one.kind.code(), "name": one.name, "message": one.to_string() }), &one.between)
        });
        object["counterexample"] = steps.collect();
        object["differences"] = differences.collect();
        object["leader"] = json!(if *specification_leads { "specification" } else { "implementation" });
    }
    object
}

pub(crate) fn write_json(verdicts: &[Conformance], out: &mut impl Write) -> io::Result<()> {
    let object = |one: &Conformance| verdict_json(one.relation, one.conforms(), one.counterexample.as_ref());
    writeln!(out, "{:#}", verdicts.iter().map(object).collect::<Json>())
}

/// A code and a message.
fn reason(obstacle: &Obstacle) -> (&'static str, String) {
    match obstacle {
        Obstacle::NoProtocol => ("no-protocol", "it has no sound protocol to compare".into()),
        Obstacle::Unsettled { kind, name, candidates } => (
            "ambiguous-name",
            format!("the {kind} `{name}` could be any of {}; say which with a `synonym`", listing(candidates)),
        ),
        Obstacle::Differs { specification, implementation, counterexample } => {
            ("differs", format!("`{implementation}` differs from `{specification}` {}", when(counterexample)))
        }
    }
}

fn counterexample_of(candidate: &Candidate) -> Option<&Counterexample> {
    if let Some(Obstacle::Differs { counterexample, .. }) = &candidate.obstacle { Some(counterexample) } else { None }
}

/// Each type with its matches.
pub(crate) fn write_matches_text(
    listings: &[(String, Vec<Candidate>)],
    relation: Relation,
    out: &mut impl Write,
) -> io::Result<()> {
    writeln!(out, "Conforming means {relation}: {}.", relation.guarantee())?;
    for (node_type, candidates) in listings {
        writeln!(out, "\n{}", printable(node_type))?;
        if candidates.is_empty() {
            writeln!(out, "  nothing matches; without --conform, the nearest misses are shown")?;
        }
        for candidate @ Candidate { service, level, renamed, obstacle, .. } in candidates {
            let verdict = obstacle.as_ref().map_or("and conforms".into(), |own| format!("but {}", reason(own).1));
            writeln!(out, "  {}", printable(&format!("{service} matches ({level}), {verdict}")))?;
            for [kind, name, own] in renamed.iter().filter(|_| !matches!(obstacle, Some(Obstacle::Unsettled { .. }))) {
                writeln!(out, "    {}", printable(&format!("the {kind} `{name}` is its `{own}`")))?;
            }
            counterexample_of(candidate).map_or(Ok(()), |example| write_counterexample("    ", example, out))?;
        }
    }
    Ok(())
}

pub(crate) fn write_matches_json(
    listings: &[(String, Vec<Candidate>)],
    relation: Relation,
    out: &mut impl Write,
) -> io::Result<()> {
    let object = |candidate @ Candidate { service, node_type, level, renamed, obstacle }: &Candidate| {
        let mut object = verdict_json(relation, obstacle.is_none(), counterexample_of(candidate));
        (object["service"], object["type"], object["level"]) = (json!(service), json!(node_type), json!(level));
        let names = renamed.iter().map(|[kind, name, own]| json!({ "kind": kind, "name": name, "own_name": own }));
        object["renamed"] = names.collect();
        if let Some((code, message)) = obstacle.as_ref().map(reason) {
            object["reason"] = json!({ "code": code, "message": message });
        }
        object
    };
    writeln!(out, "{:#}", listings.iter().flat_map(|(_, candidates)| candidates).map(object).collect::<Json>())
}
