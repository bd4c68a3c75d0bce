//! An explanation as JSON. The steps of a proof are a flat list, so that no reader meets deep nesting.

use std::io::{self, Write};

use serde_json::{Value as Json, json};

use crate::datalog::{Cause, Explanation, Fact, Inference, Obstacle, Premise, Value};
use crate::source::{Sources, Span};

fn fact(fact: &Fact) -> Json {
    json!({ "predicate": fact.predicate, "values": fact.values.iter().map(Value::json).collect::<Json>() })
}

fn placed(mut object: Json, span: Span, sources: &Sources) -> Json {
    let at = sources.locate(span);
    (object["file"], object["line"], object["column"]) = (at.file.into(), at.line.into(), at.column.into());
    object
}

fn premises(list: &[Premise]) -> Json {
    let premise = |premise: &Premise| match premise {
        Premise::Step(index) => json!({ "step": index }),
        Premise::Test(text) => json!({ "test": text }),
        Premise::Cases { text, cases, is_cut } => {
            json!({ "test": text, "cases": cases.iter().map(|case| premises(case)).collect::<Json>(), "more": is_cut })
        }
    };
    list.iter().map(premise).collect()
}

fn obstacles(list: &[Obstacle], sources: &Sources) -> Json {
    let obstacle = |Obstacle { span, text, reached, is_cut, cause }: &Obstacle| {
        let values =
            |values: &Vec<(String, Value)>| values.iter().map(|(name, value)| (name, value.json())).collect::<Json>();
        let mut object = match cause {
            Cause::Untrue => json!({ "cause": "false" }),
            Cause::Missing(rules) => json!({ "cause": "missing", "obstacles": obstacles(rules, sources) }),
            Cause::Skipped | Cause::Repeated => json!({ "cause": "missing" }),
            Cause::Present(facts) => json!({ "cause": "present", "facts": facts.iter().map(fact).collect::<Json>() }),
            Cause::Counterexample(unmet) => {
                json!({ "cause": "counterexample", "obstacles": obstacles(unmet, sources) })
            }
        };
        object["condition"] = text.as_str().into();
        (object["values"], object["more"]) = (reached.iter().map(values).collect(), (*is_cut).into());
        placed(object, *span, sources)
    };
    list.iter().map(obstacle).collect()
}

pub(crate) fn write(explanation: &Explanation, sources: &Sources, out: &mut impl Write) -> io::Result<()> {
    let step = |step: &Inference| {
        let mut object = placed(fact(&step.fact), step.span, sources);
        object["premises"] = step.premises.as_deref().map_or(Json::Null, premises);
        object
    };
    let object = match explanation {
        Explanation::Holds(proof) => {
            let steps: Json = proof.steps.iter().map(step).collect();
            json!({ "holds": true, "answers": proof.answers, "premises": premises(&proof.premises), "steps": steps })
        }
        Explanation::Fails(found) => json!({ "holds": false, "obstacles": obstacles(found, sources) }),
    };
    writeln!(out, "{object:#}")
}
