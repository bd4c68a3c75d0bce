//! A plan of the wrapper, as a BPMN 2.0 process with a task for each call and a data association for each value.

use super::Scope;
use super::markup::{Tag, tag};
use crate::catalog::Source;
use crate::emit::adapter::design::INNER;
use crate::emit::adapter::operations::{Parameter, Signature, Wanted};

const BPMN: &str = "http://www.omg.org/spec/BPMN/20100524/MODEL";

/// The id of the parameter `name` among the `parameters` of `owner`.
fn data_id(owner: &str, side: &str, parameters: &[Parameter], name: &str) -> String {
    format!("{owner}.{side}.{}", parameters.iter().position(|own| own.name == name).unwrap_or(0) + 1)
}

fn io_specification(owner: &str, signature: &Signature) -> Tag {
    let (mut data, mut sets) = (Vec::new(), Vec::new());
    for (side, word, parameters) in [("input", "Input", &signature.inputs), ("output", "Output", &signature.outputs)] {
        let id = |own: &Parameter| data_id(owner, side, parameters, &own.name);
        data.extend(
            parameters.iter().map(|own| tag(&format!("data{word}")).with("id", id(own)).with("name", &own.name)),
        );
        let members = parameters.iter().map(|own| tag(&format!("data{word}Refs")).saying(&id(own)));
        sets.push(tag(&format!("{side}Set")).holding(members));
    }
    tag("ioSpecification").holding(data).holding(sets)
}

fn association(name: &str, from: &str, to: &str) -> Tag {
    tag(name).holding([tag("sourceRef").saying(from), tag("targetRef").saying(to)])
}

pub(super) fn write(scope: &mut Scope<'_>, wanted: &Wanted) -> Tag {
    let process = format!("{}.process", wanted.workflow);
    let call = |step: usize| &scope.context.design.operations.calls[wanted.steps[step].call];
    let task_id = |step: usize| format!("{}.step.{}", wanted.workflow, step + 1);
    // What a task gives is kept in a data object, from which later ones read.
    let value = |source: &Source| match source.step {
        Some(step) => data_id(&task_id(step), "value", &call(step).signature.outputs, &source.name),
        None => data_id(&process, "input", &wanted.signature.inputs, &source.name),
    };
    let mut order = vec![format!("{}.start", wanted.workflow)];
    let mut elements = vec![io_specification(&process, &wanted.signature), tag("startEvent").with("id", &order[0])];
    for (index, step) in wanted.steps.iter().enumerate() {
        let (id, call) = (task_id(index), call(index));
        let Signature { inputs, outputs } = &call.signature;
        let mut parts = vec![io_specification(&id, &call.signature)];
        for (name, source) in &step.inputs {
            parts.push(association("dataInputAssociation", &value(source), &data_id(&id, "input", inputs, name)));
        }
        for output in outputs {
            let (from, source) = (
                data_id(&id, "output", outputs, &output.name),
                Source { step: Some(index), name: output.name.clone() },
            );
            elements.push(tag("dataObject").with("id", value(&source)).with("name", &output.name));
            let results = wanted.outputs.iter().filter(|(_, own)| *own == source);
            let results = results.map(|(name, _)| data_id(&process, "output", &wanted.signature.outputs, name));
            parts.extend(
                [value(&source)].into_iter().chain(results).map(|to| association("dataOutputAssociation", &from, &to)),
            );
        }
        let task = tag("serviceTask")
            .with("id", &id)
            .with("name", format!("{}.{}", call.interface, call.name))
            .with("tosca:nodeRef", INNER);
        elements.push(
            task.with("tosca:interfaceName", &call.interface).with("tosca:operationName", &call.name).holding(parts),
        );
        order.push(id);
    }
    order.push(format!("{}.end", wanted.workflow));
    elements.push(tag("endEvent").with("id", &order[order.len() - 1]));
    for ends in order.windows(2) {
        let flow = tag("sequenceFlow").with("id", format!("{}.next", ends[0]));
        elements.push(flow.with("sourceRef", &ends[0]).with("targetRef", &ends[1]));
    }
    let namespace = &scope.context.namespace;
    let model = tag("definitions")
        .with("xmlns", BPMN)
        .with("xmlns:tosca", crate::tosca::XML_TOSCA)
        .with("targetNamespace", namespace);
    let model = model.holding([tag("process").with("id", &process).with("isExecutable", "true").holding(elements)]);
    let plan = tag("Plan")
        .with("id", &wanted.workflow)
        .with("planType", "urn:toscalog:adapter:plan")
        .with("planLanguage", BPMN);
    plan.holding(scope.parameters(&wanted.signature)).holding([tag("PlanModel").holding([model])])
}
