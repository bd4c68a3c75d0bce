//! The wrapper: the node type's features on its boundary, the node `service`, and the node without behaviour.

use super::scope::Scope;
use super::{Handover, across_seam, sequence, sparse, step};
use crate::catalog::Source;
use crate::document::Tree;
use crate::emit::adapter::design::{Design, INNER, SURPLUS};
use crate::emit::adapter::operations::{Wanted, grouped};
use crate::emit::adapter::pair::{Asked, Pair};
use crate::emit::names::Names;

pub(super) fn write(
    pair: &mut Pair<'_>,
    design: &Design,
    mut scope: Scope<'_>,
    version: &str,
    mut handover: Handover,
) -> Asked<Tree> {
    let seam_type = scope.import(scope.bundle.service) + &design.seam_type;

    let values = Tree::map(std::mem::take(&mut handover.values));
    let inner =
        sparse([("type", seam_type.into()), ("directives", Tree::list(["substitute"])), ("properties", values)]);
    let (mut nodes, mut types) = (Tree::map([(INNER, inner)]), Tree::Map(Vec::new()));
    if design.needed(false).next().is_some() {
        let requirements = [("requirements", scope.requirements(design.needed(false)))];
        let description = "Does nothing. It holds the requirements that the service has no use for.";
        *types.entry(&design.surplus_type) = scope.node_type(description, requirements);
        *nodes.entry(SURPLUS) = Tree::map([("type", &*design.surplus_type)]);
    }
    let outputs = Tree::map(design.of_kind("attribute").map(|own| {
        let mut output = scope.schema(&own.of_type);
        *output.entry("value") = scope.call("get_attribute", across_seam(&own.seam));
        (&*own.name, output)
    }));
    let workflows =
        Tree::map(design.operations.wanted.iter().map(|own| (&*own.workflow, workflow(design, own, &mut scope))));
    let topology = sparse([
        ("inputs", inputs(pair, design, &mut scope, &handover)?),
        ("node_templates", nodes),
        ("policies", policies(pair, &mut scope, &handover)?),
        ("workflows", workflows),
        ("outputs", outputs),
        ("substitution_mappings", mappings(pair, design, &mut scope, handover)),
    ]);
    // Earlier versions can map neither attributes nor operations. A dialect is kept for the types that it brings.
    let is_earlier = version.starts_with("tosca_simple_yaml_1_") || version.starts_with("http");
    Ok(sparse([
        ("tosca_definitions_version", if is_earlier { "tosca_simple_yaml_1_3" } else { version }.into()),
        ("metadata", Tree::map([("template_name", &*design.name)])),
        ("description", Design::description(pair).into()),
        ("imports", Tree::List(scope.imports())),
        ("node_types", types),
        (if scope.is_two { "service_template" } else { "topology_template" }, topology),
    ]))
}

/// They have no defaults: those of the node type apply before the wrapper, and those of the service after it.
fn inputs(pair: &mut Pair<'_>, design: &Design, scope: &mut Scope<'_>, handover: &Handover) -> Asked<Tree> {
    let descriptions = pair.table("inherited_facet($N, property, Name, description, Text)?", &[])?;
    Ok(Tree::map(design.of_kind("property").map(|own| {
        let mut input = scope.schema(&own.of_type);
        descriptions.get(&own.name).into_iter().for_each(|text| *input.entry("description") = text.as_str().into());
        if handover.optional.contains(&own.name) {
            *input.entry("required") = false.into();
        }
        (&*own.name, input)
    })))
}

fn policies(pair: &mut Pair<'_>, scope: &mut Scope<'_>, handover: &Handover) -> Asked<Tree> {
    let types = pair.table("exposed_policy($S, Name, Type)?", &[])?;
    Ok(sequence(handover.policies.iter().filter_map(|(name, policy)| {
        let mut policy = policy.get("targets").is_none().then(|| policy.clone())?;
        *policy.entry("type") = scope.name(types.get(name.spelling()?)?);
        Some((name.clone(), policy))
    })))
}

fn workflow(design: &Design, wanted: &Wanted, scope: &mut Scope<'_>) -> Tree {
    let call = |step: usize| &design.operations.calls[wanted.steps[step].call];
    let value = |source: &Source| match source.step.map(call) {
        Some(call) => scope.operation_output([INNER, &call.interface, &call.name], &source.name),
        None => scope.call("get_input", &*source.name),
    };
    let mut names = Names::default();
    let names: Vec<_> = (0..wanted.steps.len()).map(|index| names.fresh(&call(index).name)).collect();
    let steps = Tree::map(wanted.steps.iter().enumerate().map(|(index, own)| {
        let inputs = Tree::map(own.inputs.iter().map(|(name, source)| (&**name, value(source))));
        let mut written = step(INNER, &call(index).interface, &call(index).name, inputs);
        names.get(index + 1).into_iter().for_each(|next| *written.entry("on_success") = Tree::list([&**next]));
        (&*names[index], written)
    }));
    let outputs = Tree::map(wanted.outputs.iter().map(|(name, source)| (&**name, value(source))));
    let mut workflow = scope.signature(&wanted.signature, |name| outputs.get(name).cloned());
    *workflow.entry("steps") = steps;
    workflow
}

fn mappings(pair: &Pair<'_>, design: &Design, scope: &mut Scope<'_>, handover: Handover) -> Tree {
    let node_type = scope.name(&pair.node_type);
    let parameters = |kind| Tree::map(design.of_kind(kind).map(|own| (&*own.name, scope.parameter_mapping(&own.name))));
    let requirements = design.requirements.iter().map(|own| {
        (own.name.as_str().into(), Tree::list([if own.needs.is_empty() { SURPLUS } else { INNER }, &own.seam]))
    });
    let interfaces = grouped(&design.operations.wanted, |own| &own.interface).into_iter();
    let interfaces =
        interfaces.map(|(name, all)| (name, Tree::map(all.iter().map(|own| (&*own.name, &*own.workflow)))));
    sparse([
        ("node_type", node_type),
        ("substitution_filter", handover.filter.clone().unwrap_or(Tree::Map(Vec::new()))),
        ("properties", parameters("property")),
        ("attributes", parameters("attribute")),
        ("capabilities", Tree::map(design.of_kind("capability").map(|own| (&*own.name, across_seam(&own.seam))))),
        ("requirements", scope.requirement_mappings(requirements.collect())),
        ("interfaces", Tree::map(interfaces)),
    ])
}
