//! A list of `dcc.datatypes.containerinfo` in the shapes of the three targets.
//!
//! A key that a derived data type adds is passed on under its own name.

use hashbrown::HashSet;
use serde_json::{Map, Value as Json, json};

use super::expression::{Outcome, invalid, mismatch, single};
use super::fields::in_units;
use super::names::{LABEL, Names, PORT_NAME};
use crate::diagnostic::Diagnostic;

type Record = Map<String, Json>;

/// The records of a list, which may be absent.
fn records(list: Option<Json>) -> Result<Vec<Record>, Diagnostic> {
    let wrong = |found: Json| mismatch("a list of maps", &found);
    match list {
        None => Ok(Vec::new()),
        Some(Json::Array(items)) => items
            .into_iter()
            .map(|item| if let Json::Object(own) = item { Ok(own) } else { Err(wrong(item)) })
            .collect(),
        Some(other) => Err(wrong(other)),
    }
}

/// Applies `change` to each record of the list under `key`. An empty list is left out.
fn each(
    record: &mut Record,
    key: &str,
    mut change: impl FnMut(&mut Record) -> Result<(), Diagnostic>,
) -> Result<(), Diagnostic> {
    let mut entries = records(record.remove(key))?;
    entries.iter_mut().try_for_each(&mut change)?;
    record.extend((!entries.is_empty()).then(|| (key.into(), entries.into())));
    Ok(())
}

fn word(record: &Record, key: &str) -> Result<String, Diagnostic> {
    single(record.get(key).unwrap_or(&Json::Null))
}

fn rename(record: &mut Record, old: &str, new: &str) {
    let value = record.remove(old);
    record.extend(value.map(|value| (new.into(), value)));
}

/// The number of a workload's first port.
pub(super) fn first_port(fields: &Json) -> Option<&Json> {
    let port = fields["containers"].as_array()?.iter().find_map(|container| container["ports"].get(0))?;
    port.get("containerPort").or_else(|| port.get("container_port"))
}

/// Whether the Service that OAM's runtime makes has a use. It has the first port of the first container, as TCP.
pub(super) fn is_served_by_oam(fields: &Json) -> bool {
    let port = &fields["containers"][0]["ports"][0];
    port.is_object() && port["protocol"].as_str().is_none_or(|own| own.eq_ignore_ascii_case("tcp"))
}

fn tidy_port(port: &mut Record, names: &mut Names, taken: &mut HashSet<String>) -> Result<(), Diagnostic> {
    let number = match (port.remove("containerPort"), port.remove("container_port")) {
        (Some(number), None) | (None, Some(number)) => number,
        _ => return Err(invalid("a port needs one number".into()).help("write `containerPort` or `container_port`")),
    };
    let protocol = word(port, "protocol").unwrap_or("tcp".into()).to_uppercase();
    let plain_name = format!("{protocol}-{number}");
    // The containers of a pod share one network.
    if !taken.insert(plain_name.clone()) {
        return Err(invalid(format!("the {protocol} port {number} is listed twice")).help("remove one, or change it"));
    }
    let name = names.claim(&word(port, "name").unwrap_or(plain_name), PORT_NAME)?;
    port.extend([("containerPort".into(), number), ("protocol".into(), protocol.into()), ("name".into(), name.into())]);
    Ok(())
}

/// The containers with valid names, one spelling of each port, and `cpu` as a quantity.
fn tidy(list: Json) -> Result<Vec<Record>, Diagnostic> {
    let mut containers = records(Some(list))?;
    let (mut names, mut port_names, mut ports) = (Names::new("container"), Names::new("port"), HashSet::new());
    for container in &mut containers {
        let name = names.claim(&word(container, "name")?, LABEL)?;
        container.insert("name".into(), name.into());
        each(container, "ports", |port| tidy_port(port, &mut port_names, &mut ports))?;
        let mut variables = Names::new("variable");
        each(container, "env", |variable| {
            let name = word(variable, "name")?;
            if variable.contains_key("value") && variable.contains_key("fromSecret") {
                return Err(
                    invalid(format!("the variable `{name}` has both `value` and `fromSecret`")).help("keep one")
                );
            }
            variable.get("value").map(single).transpose()?;
            variables.claim_as(&name, name.clone()).map(drop)
        })?;
        let words = ["cmd", "args"].into_iter().filter_map(|key| container.get(key)?.as_array()).flatten();
        words.map(single).try_for_each(|word| word.map(drop))?;
        if let Some(cpu) = container.get_mut("cpu") {
            let cores = cpu.as_f64().ok_or_else(|| invalid(format!("`cpu` is {cpu}, which is no number")))?;
            *cpu = in_units((cores * 1000.0).round(), &[("", 1000.0), ("m", 1.0)]).into();
        }
    }
    Ok(containers)
}

/// Kubernetes and KubeVela name a Secret's key alike.
fn refer_to_secrets(container: &mut Record) -> Result<(), Diagnostic> {
    each(container, "env", |variable| {
        let secret = variable.remove("fromSecret");
        variable.extend(secret.map(|secret| ("valueFrom".into(), json!({"secretKeyRef": secret}))));
        Ok(())
    })
}

fn all_ports(containers: &mut [Record]) -> Result<Vec<Record>, Diagnostic> {
    let lists = containers.iter_mut().map(|container| records(container.remove("ports")));
    Ok(lists.collect::<Result<Vec<_>, _>>()?.concat())
}

pub(super) fn for_pod(list: Json) -> Outcome {
    let mut containers = tidy(list)?;
    for container in &mut containers {
        rename(container, "cmd", "command");
        refer_to_secrets(container)?;
        let requests: Record = ["cpu", "memory"].iter().filter_map(|key| container.remove_entry(*key)).collect();
        container.extend((!requests.is_empty()).then(|| ("resources".into(), json!({"requests": requests}))));
    }
    Ok(Some(containers.into()))
}

pub(super) fn service_ports(list: Json) -> Outcome {
    let served = |port: &Record| {
        let number = &port["containerPort"];
        json!({"name": port["name"], "port": number, "protocol": port["protocol"], "targetPort": number})
    };
    let ports = all_ports(&mut tidy(list)?)?;
    Ok((!ports.is_empty()).then(|| ports.iter().map(served).collect()))
}

/// The properties of KubeVela's `webservice`: the first container, with the ports of all.
pub(super) fn for_webservice(list: Json) -> Outcome {
    let mut containers = tidy(list)?;
    let mut ports = all_ports(&mut containers)?;
    for port in &mut ports {
        rename(port, "containerPort", "port");
        port.insert("expose".into(), true.into());
    }
    let Some(mut first) = containers.into_iter().next() else { return Ok(None) };
    first.remove("name");
    refer_to_secrets(&mut first)?;
    first.extend((!ports.is_empty()).then(|| ("ports".into(), ports.into())));
    Ok(Some(first.into()))
}

pub(super) fn for_oam(list: Json) -> Outcome {
    let (mut containers, mut port_names) = (tidy(list)?, Names::new("port"));
    for container in &mut containers {
        rename(container, "cmd", "command");
        each(container, "ports", |port| {
            // A ContainerizedWorkload allows only letters, so the digits become `a` to `j`.
            let letter = |own: u8| char::from(if own.is_ascii_digit() { own - b'0' + b'a' } else { own });
            let name = word(port, "name")?;
            let letters = name.bytes().filter(|&own| own != b'-').map(letter).collect();
            port.insert("name".into(), port_names.claim_as(&name, letters)?.into());
            Ok(())
        })?;
        each(container, "env", |variable| match word(variable, "name")? {
            name if name.contains('.') => Err(invalid(format!("OAM allows no dot in the variable `{name}`"))),
            _ => Ok(()),
        })?;
        // It wants both or neither, and a request of 0 is none.
        if let [cpu, memory] = ["cpu", "memory"].map(|key| container.remove(key))
            && (cpu.is_some() || memory.is_some())
        {
            let required = |amount: Option<Json>| json!({"required": amount.unwrap_or("0".into())});
            container.insert("resources".into(), json!({"cpu": required(cpu), "memory": required(memory)}));
        }
    }
    Ok(Some(containers.into()))
}
