//! Checks an explanation against the naive evaluator: each step must follow from its premises by the rule that it cites.

use toscalog::Engine;
use toscalog::explain::{Explanation, Fact, Premise, Proof};

use super::Written;
use super::ast::{Query, Rule};
use super::naive::{Model, Premises};

fn predicate(fact: &Fact) -> usize {
    fact.predicate[1..].parse().unwrap()
}

/// The steps that `premises` name, or nothing if some cases are left out.
fn cited(premises: &[Premise]) -> Option<Vec<usize>> {
    let steps = premises.iter().map(|premise| match premise {
        Premise::Step(index) => Some(vec![*index]),
        Premise::Test(_) => Some(Vec::new()),
        Premise::Cases { cases, is_cut, .. } => cited(&cases.concat()).filter(|_| !is_cut),
    });
    Some(steps.collect::<Option<Vec<_>>>()?.concat())
}

fn replay(engine: &Engine, rules: &[Written<Rule>], model: &Model, proof: &Proof) -> Result<(), String> {
    for (index, step) in proof.steps.iter().enumerate() {
        let cites = &engine.sources().get(step.span.file()).text()[step.span.range()];
        let is_cited = |(_, text): &&Written<Rule>| text.trim_end_matches('.') == cites.trim_end_matches('.');
        let (rule, _) = rules.iter().find(is_cited).ok_or_else(|| format!("`{cites}` is no statement"))?;
        let Some(earlier) = cited(step.premises.as_deref().unwrap_or_default()) else { continue };
        if earlier.iter().any(|&premise| premise >= index) {
            return Err(format!("{} rests on a later step", step.fact));
        }
        let facts = earlier.iter().map(|&premise| &proof.steps[premise].fact);
        let premises: Premises = facts.map(|fact| (predicate(fact), fact.values.clone())).collect();
        if rule.predicate != predicate(&step.fact) || model.follows(rule, &step.fact.values, premises) == Some(false) {
            return Err(format!("{} does not follow by `{cites}` from {:?}", step.fact, step.premises));
        }
    }
    Ok(())
}

pub fn check(
    engine: &mut Engine,
    rules: &[Written<Rule>],
    model: &Model,
    query: &Query,
    text: &str,
) -> Result<(), String> {
    let Some(expected) = model.answer(query) else { return Ok(()) };
    let explanation = engine.prepare(text).and_then(|query| engine.explain(&query, 4));
    match explanation.map_err(|error| error.to_string())? {
        Explanation::Holds(proof) if proof.answers == expected.len() => replay(engine, rules, model, &proof),
        Explanation::Fails(obstacles) if expected.is_empty() && !obstacles.is_empty() => Ok(()),
        other => Err(format!("`{text}` has {} answers, but its explanation is {other:?}", expected.len())),
    }
}
