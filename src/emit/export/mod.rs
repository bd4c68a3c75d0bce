//! A service as manifests for OAM, KubeVela or Kubernetes, by the mapping of `rules/export.dl`.
//!
//! An [`Application`] is plain data: workloads and traits with the values that their nodes have. A [`Platform`] makes
//! its manifests, and judges the values each time, so they may be changed in between.

mod connections;
mod containers;
mod expression;
mod fields;
mod mapping;
mod names;
mod path;
mod targets;
mod view;
mod write;

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::{HashMap, HashSet};
use serde_json::Value as Json;

use self::mapping::Mappings;
pub(crate) use self::view::View;
pub(crate) use self::write::{comment, to_list, to_yaml};
use super::service::{Findings, Service, element};
use super::values::{Link, node_values};
use crate::diagnostic::{Diagnostic, Diagnostics, Severity};
use crate::document::Tree;
use crate::tosca::ValueTypes;

/// What the manifests are for.
#[derive(Clone, Copy, PartialEq, Eq, Hash, clap::ValueEnum)]
pub(crate) enum Target {
    /// OAM v1alpha2: a Component for each workload, and an ApplicationConfiguration
    Oam,
    /// A KubeVela v1beta1 Application
    Kubevela,
    /// Deployments, Services and KEDA ScaledObjects, which need no OAM runtime
    Kubernetes,
}

impl Target {
    /// As rules and users spell it.
    pub fn name(self) -> &'static str {
        match self {
            Target::Oam => "oam",
            Target::Kubevela => "kubevela",
            Target::Kubernetes => "kubernetes",
        }
    }
}

/// A node: a workload or a trait.
#[derive(Clone)]
pub(crate) struct Part {
    pub node: String,
    pub node_type: String,
    /// The properties that have a value, in TOSCA's own shape and units.
    pub fields: BTreeMap<String, Json>,
    /// The properties whose value comes from a workflow's step.
    pub set_by_steps: BTreeSet<String>,
}

/// A workload's need of another.
#[derive(Clone)]
pub(crate) struct Connection {
    /// The id of the requirement assignment.
    element: String,
    /// The node of the workload that is needed.
    pub producer: String,
    /// The relationship's type and properties. A mere dependency passes no data, and has none.
    data: Option<(String, BTreeMap<String, Json>)>,
}

#[derive(Clone)]
pub(crate) struct Workload {
    pub part: Part,
    pub traits: Vec<Part>,
    pub connections: Vec<Connection>,
}

/// The workloads are sorted by node, and so are the traits of each.
#[derive(Clone)]
pub(crate) struct Application {
    pub service: String,
    pub workloads: Vec<Workload>,
}

/// What the types of a service become in one target.
pub(crate) struct Platform {
    pub target: Target,
    mappings: Mappings,
    types: ValueTypes,
    /// The node and the name of each property that is written only while a step has set it.
    yielded: HashSet<[String; 2]>,
}

/// One object to apply.
#[derive(Clone, PartialEq)]
pub(crate) struct Manifest {
    /// The node that it was made from, unless it stands for the whole application.
    pub node: Option<String>,
    pub body: Json,
}

impl Manifest {
    /// The words by which `kubectl` names the object. They have its group, as other products have an `Application` too.
    pub fn identity(&self) -> Vec<String> {
        let [version, kind] = ["apiVersion", "kind"].map(|key| self.body[key].as_str().unwrap_or_default());
        let [name, namespace] = ["name", "namespace"].map(|key| self.body["metadata"][key].as_str());
        let group = version.split_once('/').map(|(group, _)| format!(".{group}")).unwrap_or_default();
        let object = format!("{}{group}/{}", kind.to_lowercase(), name.unwrap_or_default());
        std::iter::once(object).chain(namespace.map(|own| format!("--namespace={own}"))).collect()
    }
}

/// The body of each manifest, by its identity.
pub(crate) fn bodies(manifests: &[Manifest]) -> HashMap<Vec<String>, &Json> {
    manifests.iter().map(|own| (own.identity(), &own.body)).collect()
}

impl Application {
    pub fn parts(&self) -> impl Iterator<Item = &Part> {
        self.workloads.iter().flat_map(|own| std::iter::once(&own.part).chain(&own.traits))
    }

    pub fn parts_mut(&mut self) -> impl Iterator<Item = &mut Part> {
        self.workloads.iter_mut().flat_map(|own| std::iter::once(&mut own.part).chain(&mut own.traits))
    }

    /// What the service holds. It is whole only if no finding is an error.
    pub fn ask(
        service: &mut Service<'_>,
        inputs: &[(String, Tree)],
        findings: &mut Findings,
    ) -> Result<Self, Diagnostics> {
        let mut open = Findings::default();
        let mut values = node_values(service, inputs, &mut open)?;
        findings.add_as_errors(open);
        let kinds: HashMap<_, _> =
            service.texts("exported_link($S, A, Kind)")?.into_iter().map(<(_, _)>::from).collect();
        let mut traits = HashMap::<_, Vec<_>>::new();
        let mut parts = HashMap::new();
        let mut workloads = Vec::new();
        let connection = |Link { element, target, relationship, properties, .. }| {
            let data = match kinds.get(&element)?.as_str() {
                "connection" => Some((relationship?, properties)),
                "dependency" => None,
                _ => return None,
            };
            Some(Connection { element, producer: target, data })
        };
        for [node, node_type] in service.texts("node($S, Node, T), trait_type(T)")? {
            let fields = values.remove(&node).unwrap_or_default().properties;
            parts.insert(node.clone(), Part { node, node_type, fields, set_by_steps: BTreeSet::new() });
        }
        for [node, workload] in service.texts("attached_trait($S, Trait, Workload)")? {
            traits.entry(workload).or_default().extend(parts.remove(&node));
        }
        for [node, node_type] in service.texts("node($S, Node, T), not trait_type(T)")? {
            let own = values.remove(&node).unwrap_or_default();
            workloads.push(Workload {
                traits: traits.remove(&node).unwrap_or_default(),
                connections: own.links.into_iter().filter_map(connection).collect(),
                part: Part { node, node_type, fields: own.properties, set_by_steps: BTreeSet::new() },
            });
        }
        if workloads.is_empty() {
            let error = Diagnostic::error("nothing-to-export", "this topology has no workload");
            findings.add(service.name.clone(), error.help("add a node of the type `dcc.workload.containerized`"));
        }
        Ok(Self { service: service.name.clone(), workloads })
    }
}

impl Platform {
    /// The mapping of the service's types. The findings say what the target cannot take, or has no place for.
    pub fn ask(service: &mut Service<'_>, target: Target, findings: &mut Findings) -> Result<Self, Diagnostics> {
        let name = target.name();
        for [place, code, message, help] in
            service.texts_with("export_error($S, $Target, E, Code, Message, Help)", &[("Target", name)])?
        {
            findings.add(place, Diagnostic::new(Severity::Error, code, message).help(help));
        }
        for [place, what] in service.texts_with("left_behind($S, $Target, E, What)", &[("Target", name)])? {
            findings.add(place, Diagnostic::warning("not-exported", format!("`{name}` has no place for {what}")));
        }
        let types = service.value_types()?;
        let yielded =
            service.texts_with("yielded_property($S, $Target, Node, Name)", &[("Target", name)])?.into_iter().collect();
        Ok(Self { target, mappings: Mappings::ask(service, &types, findings)?, types, yielded })
    }

    /// The manifests, in the order in which to apply them. They are right only if no finding is an error.
    pub fn manifests(&self, application: &Application, findings: &mut Findings) -> Vec<Manifest> {
        let Some(mut ready) = fields::prepare(self, application, findings) else { return Vec::new() };
        connections::wire(self, application, &mut ready, findings);
        let manifests = targets::manifests(self, &ready, findings);
        names::refuse_twins(&manifests, findings);
        manifests
    }
}
