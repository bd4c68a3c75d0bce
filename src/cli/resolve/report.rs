//! The report of `resolve`, for people and for programs.

use std::io::{self, Write};
use std::path::Path;

use serde_json::{Value as Json, json};

use crate::diagnostic::first_few;
use crate::emit::resolution::{Basis, Candidate, Report, Resolution};
use crate::report::{finding_json, printable};

/// How many of the candidates that were not taken the text names.
const LISTED: usize = 5;

fn basis(basis: Basis) -> (&'static str, &'static str) {
    match basis {
        Basis::Only => ("only", "nothing else fits"),
        Basis::Chosen => ("chosen", "chosen"),
        Basis::Assumed => ("assumed", "chosen, with its filter undecided"),
    }
}

fn passed_over(candidates: &[Candidate], taken: &[String]) -> Vec<String> {
    let others: Vec<_> = candidates.iter().filter(|own| !taken.contains(&own.name)).collect();
    let lines = first_few(others.iter().map(|own| format!("not taken: {}", own.describe())), LISTED);
    lines.iter().map(|line| format!("  {line}")).collect()
}

/// Nothing, unless the template was `written`: the errors have said why.
pub(super) fn text(report: &Report, written: Option<&Path>, out: &mut impl Write) -> io::Result<()> {
    let Some(written) = written else { return Ok(()) };
    let mut lines = Vec::new();
    for own in &report.substitutions {
        let level =
            own.level.as_ref().map(|level| format!(", through an adapter at the level {level}")).unwrap_or_default();
        lines.push(format!("{}: substituted by {} ({}{level})", own.node, own.service, basis(own.basis).1));
        let lists =
            [("nodes", &own.nodes), ("new inputs", &own.new_inputs), ("outputs that stay inside", &own.hidden_outputs)];
        lines.extend(
            lists
                .iter()
                .filter(|(_, list)| !list.is_empty())
                .map(|(title, list)| format!("  {title}: {}", list.join(", "))),
        );
        lines.extend(
            own.operations.iter().map(|(operation, workflow)| format!("  {operation}: the workflow {workflow}")),
        );
        lines.extend(passed_over(&own.candidates, std::slice::from_ref(&own.service)));
    }
    for own in &report.bindings {
        let outcome = match &own.targets[..] {
            [] => "left open".to_owned(),
            targets => format!("bound to {} ({})", targets.join(", "), basis(own.basis).1),
        };
        lines.push(format!("{}.{}: {outcome}", own.node, own.requirement));
        lines.extend(passed_over(&own.candidates, &own.targets));
    }
    lines.extend(report.changes.iter().map(|change| format!("changed: {change}")));
    lines.push(format!("wrote {}", written.display()));
    lines.iter().try_for_each(|line| writeln!(out, "{}", printable(line)))
}

fn candidates(candidates: &[Candidate]) -> Json {
    let one = |own: &Candidate| {
        let clauses: Json =
            own.clauses.iter().map(|(clause, value)| json!({ "clause": clause, "value": value })).collect();
        json!({ "name": own.name, "verdict": own.verdict.word(), "clauses": clauses })
    };
    candidates.iter().map(one).collect()
}

pub(super) fn json(Resolution { report, findings, .. }: &Resolution, written: Option<&Path>) -> Json {
    let substitutions = report.substitutions.iter().map(|own| {
        let operations: serde_json::Map<_, _> =
            own.operations.iter().map(|(op, workflow)| (op.clone(), json!(workflow))).collect();
        json!({
            "node": own.node, "type": own.node_type, "service": own.service, "file": own.file, "level": own.level,
            "basis": basis(own.basis).0, "candidates": candidates(&own.candidates), "nodes": own.nodes,
            "operations": operations, "new_inputs": own.new_inputs, "hidden_outputs": own.hidden_outputs,
        })
    });
    let bindings = report.bindings.iter().map(|own| {
        json!({
            "node": own.node, "requirement": own.requirement, "targets": own.targets, "basis": basis(own.basis).0,
            "candidates": candidates(&own.candidates),
        })
    });
    let unresolved = report
        .unresolved
        .iter()
        .map(|own| json!({ "subject": own.subject, "code": own.code, "candidates": candidates(&own.candidates) }));
    let findings = findings.iter().flat_map(|all| all.iter().map(|own| finding_json(all, own)));
    json!({
        "output": written.map(|path| path.display().to_string()),
        "substitutions": Json::from_iter(substitutions),
        "bindings": Json::from_iter(bindings),
        "changes": report.changes,
        "unresolved": Json::from_iter(unresolved),
        "findings": Json::from_iter(findings),
    })
}
