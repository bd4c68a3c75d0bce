//! Writes a model as TOSCA files in YAML's flow style, and its synonyms as a rule file.

use serde_json::{Value, json};

use super::model::{Assignment, Definition, Interface, Model, Named, Node, Operation, Parameter, Service};

const VERSION: &str = "tosca_simple_yaml_1_3";

/// The name and the text of each file.
pub fn files(model: &Model) -> Vec<(String, String)> {
    let services = model.services.iter().map(|(name, service)| (format!("{name}.yaml"), topology(service)));
    let documents = std::iter::once(("types.yaml".to_owned(), types(model))).chain(services);
    let synonyms = model.synonyms.iter().map(synonym).collect();
    documents.map(|(name, tree)| (name, text(&tree))).chain([("synonyms.dl".to_owned(), synonyms)]).collect()
}

pub fn synonym((left, right): &(String, String)) -> String {
    format!("synonym({left:?}, {right:?}).\n")
}

/// A line for each type or section, so that a failure can be read.
fn text(tree: &Value) -> String {
    let mut text = format!("tosca_definitions_version: {VERSION}\n");
    for (section, entries) in tree.as_object().unwrap() {
        text += &format!("{section}:\n");
        for (name, entry) in entries.as_object().unwrap() {
            text += &format!("  {name}: {entry}\n");
        }
    }
    text
}

/// Drops the keys of a map that have nothing to say.
fn sparse(mut map: Value) -> Value {
    map.as_object_mut().unwrap().retain(|_, value| ![json!(null), json!({}), json!([])].contains(value));
    map
}

fn each<T>(entries: &Named<T>, write: impl Fn(&T) -> Value) -> Value {
    Value::Object(entries.iter().map(|(name, entry)| (name.clone(), write(entry))).collect())
}

fn schema(data_type: &str) -> Value {
    match data_type.strip_suffix('>').and_then(|rest| rest.split_once('<')) {
        Some((base, entry)) => json!({"type": base, "entry_schema": schema(entry)}),
        None => json!({"type": data_type}),
    }
}

fn parameter(parameter: &Parameter) -> Value {
    match parameter {
        Parameter::Typed(data_type) => {
            // In a template, `{type: Data0}` alone is a value.
            let mut definition = schema(data_type);
            definition["description"] = json!("typed");
            definition
        }
        Parameter::Untyped => json!({"description": "no type", "default": 1}),
        Parameter::Input(input) => json!({"get_input": input}),
        Parameter::Property(node, name) => json!({"get_property": [node, name]}),
        Parameter::Attribute(node, name) => json!({"get_attribute": [node, name]}),
    }
}

fn operation(operation: &Operation) -> Value {
    let output = |output: &Parameter| match output {
        Parameter::Attribute(node, name) => json!([node, name]),
        _ => parameter(output),
    };
    sparse(json!({"inputs": each(&operation.inputs, parameter), "outputs": each(&operation.outputs, output)}))
}

fn interface(interface: &Interface) -> Value {
    sparse(json!({
        "type": interface.of_type,
        "inputs": each(&interface.inputs, parameter),
        "operations": each(&interface.operations, operation),
    }))
}

fn definition(definition: &Definition) -> Value {
    let value = |data_type: &Option<String>| data_type.as_deref().map_or(json!({"description": "refined"}), schema);
    let requirements = definition.requirements.iter().map(|(name, requirement)| {
        json!({name: sparse(json!({
            "capability": requirement.capability,
            "node": requirement.node,
            "relationship": requirement.relationship,
            "occurrences": requirement.at_least.map(|least| json!([least, "UNBOUNDED"])),
        }))})
    });
    json!({
        "properties": each(&definition.properties, value),
        "attributes": each(&definition.attributes, value),
        "capabilities": each(&definition.capabilities, |of_type| json!(of_type)),
        "requirements": requirements.collect::<Value>(),
        "interfaces": each(&definition.interfaces, interface),
    })
}

fn types(model: &Model) -> Value {
    let bare = |names: &[String]| Value::Object(names.iter().map(|name| (name.clone(), json!({}))).collect());
    let mut sections = json!({
        "data_types": bare(&model.data_types),
        "capability_types": bare(&model.capability_types),
        "interface_types": each(&model.interface_types, interface),
        "policy_types": each(&model.policy_types, |targets| json!({"targets": targets})),
        "relationship_types": each(&model.relationship_types, definition),
        "node_types": each(&model.node_types, definition),
    });
    for (name, body) in sections.as_object_mut().unwrap().values_mut().flat_map(|types| types.as_object_mut().unwrap())
    {
        body["derived_from"] = json!(model.parents.get(name));
        *body = sparse(body.take());
    }
    sections
}

fn node(node: &Node) -> Value {
    let requirements = node.requirements.iter().map(|(name, assignment)| {
        json!({name: match assignment {
            Assignment::Bound { node, relationship: None } => json!(node),
            Assignment::Bound { node, relationship } => json!({"node": node, "relationship": relationship}),
            Assignment::Dangling { node, capability } => sparse(json!({"node": node, "capability": capability})),
        }})
    });
    sparse(json!({
        "type": node.of_type,
        "properties": each(&node.properties, |input| json!({"get_input": input})),
        "requirements": requirements.collect::<Value>(),
        "interfaces": each(&node.interfaces, interface),
    }))
}

fn topology(service: &Service) -> Value {
    let output = |output: &Parameter| match output {
        Parameter::Typed(_) | Parameter::Untyped => parameter(output),
        wired => json!({"value": parameter(wired)}),
    };
    let policies = service.policies.iter().enumerate().map(|(index, (of_type, target))| {
        json!({format!("policy{index}"): sparse(json!({"type": of_type, "targets": target.as_slice()}))})
    });
    let mut topology = sparse(json!({
        "inputs": each(&service.inputs, parameter),
        "outputs": each(&service.outputs, output),
        "node_templates": each(&service.nodes, node),
        "relationship_templates": each(&service.relationships, |of_type| json!({"type": of_type})),
        "workflows": each(&service.workflows, operation),
        "policies": policies.collect::<Value>(),
    }));
    if let Some(mappings) = &service.mappings {
        let mut written = sparse(json!({
            "node_type": mappings.declared,
            "capabilities": mappings.capabilities,
            "requirements": mappings.requirements,
            "interfaces": mappings.interfaces,
        }));
        for (key, section) in [("properties", &mappings.properties), ("attributes", &mappings.attributes)] {
            if let Some(section) = section {
                written[key] = each(section, |parameter| json!([parameter]));
            }
        }
        topology["substitution_mappings"] = written;
    }
    json!({"topology_template": topology})
}
