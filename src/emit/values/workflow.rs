//! The values that the steps of a workflow pass to operations. The workflow's inputs hide the topology's.

use hashbrown::HashMap;
use serde_json::Value as Json;

use super::{Evaluator, Source, State, json};
use crate::diagnostic::Diagnostics;
use crate::document::Tree;
use crate::emit::service::{Findings, Service};

/// By step, activity, node and input, for the workflow with this id. The values that are given are those for the
/// topology's inputs and those for the workflow's.
pub(crate) fn workflow_arguments(
    service: &mut Service<'_>,
    id: &str,
    [given, own]: [&[(String, Tree)]; 2],
    findings: &mut Findings,
) -> Result<HashMap<[String; 4], Json>, Diagnostics> {
    let workflow = &[("W", id)];
    let mut evaluator = Evaluator::new(service, given, findings)?;
    // Properties see only the topology's inputs.
    evaluator.slots.clone().into_iter().for_each(|slot| _ = evaluator.read(&Source::Slot(slot)));
    for [name, base, need] in service.texts_with("declared_workflow_input($W, Name, Base, Need)", workflow)? {
        evaluator.values.remove(&Source::Input(name.clone()));
        evaluator.inputs.declare(name, base, need);
    }
    for row in service.ask_with("written_workflow_input($W, Name, Value, Form)", workflow)?.rows() {
        evaluator.values.insert(Source::Input(row[0].to_string()), State::Written(json(&row[1], &row[2].to_string())));
    }
    let admitted = own.iter().map(|(name, tree)| Ok((name, evaluator.inputs.admit(name, tree, false)?)));
    let admitted = admitted.collect::<Result<_, _>>().map_err(|error| service.failure(error))?;
    evaluator.give(service, id, admitted)?;
    let query = "workflow_step(Step, $W, _), written_argument(Step, Index, Node, Name, Value, Form)";
    let mut arguments = HashMap::new();
    for row in service.ask_with(query, workflow)?.rows() {
        let key: [String; 4] = row.texts();
        evaluator.site = Some(format!("{}/activities/{}/{}", key[0], key[1], key[3]));
        let value = evaluator.evaluate(&key[2], json(&row[4], &row[5].to_string()));
        arguments.insert(key, value);
    }
    Ok(arguments)
}
