//! Tells `rules/demand.dl` what the calls in sizes and counts come to, so that `place` and `plan` read them alike.

use hashbrown::HashMap;
use serde_json::Value as Json;

use super::service::{Findings, Service};
use super::values::{NodeValues, node_values};
use crate::datalog::Facts;
use crate::diagnostic::Diagnostics;
use crate::document::Tree;
use crate::source::Span;

const COMPUTED: &str = "computed_sizing($S, Node, Via, Name)";

/// States the sizes among `values` and `inputs`. One without a result is stated too, and is then no amount.
pub(super) fn record(
    service: &mut Service<'_>,
    values: &HashMap<String, NodeValues>,
    inputs: &[(String, Tree)],
) -> Result<(), Diagnostics> {
    let mut rows = Vec::new();
    for [node, via, name] in service.texts(COMPUTED)? {
        let value = values.get(&node).and_then(|own| match via.as_str() {
            "" => own.properties.get(&name),
            "$" => own.count.as_ref(),
            _ => own.capabilities.get(&via)?.get(&name),
        });
        let value = value.unwrap_or(&Json::Null);
        rows.push([node, via, name, value.as_str().map_or_else(|| value.to_string(), str::to_owned)]);
    }
    for [node, policy, name, input] in service.texts("policy_sizing($S, Node, Policy, Name, Input)")? {
        let given = inputs.iter().find(|(given, _)| *given == input);
        rows.extend(given.map(|(_, value)| [node, policy, name, value.spelling().unwrap_or_default().to_owned()]));
    }
    // The facts are private, so no message points to where they are stated.
    let Some(file) = service.catalog().engine().sources().ids().next().filter(|_| !rows.is_empty()) else {
        return Ok(());
    };
    let mut facts = Facts::default();
    for [node, via, name, value] in &rows {
        facts.add("worked_sizing", &[&service.name, node, via, name, value].map(Into::into), Span::new(file, 0..0));
    }
    service.catalog().engine().add_facts(vec![facts])
}

/// Works the sizes out with these `inputs`. What is wrong with other properties is no matter for a placement.
pub(crate) fn settle(service: &mut Service<'_>, inputs: &[(String, Tree)]) -> Result<(), Diagnostics> {
    if inputs.is_empty() && service.ask(COMPUTED)?.is_empty() {
        return Ok(());
    }
    let values = node_values(service, inputs, &mut Findings::default())?;
    record(service, &values, inputs)
}
