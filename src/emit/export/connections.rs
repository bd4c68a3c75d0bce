//! Passes a field of each producer to its consumers.
//!
//! A value that is known before deployment is written into the consumer's fields. OAM's runtime also passes it itself,
//! and holds the consumer back until then, so workloads that need each other in a circle are not wired there.

use hashbrown::HashMap;
use indexmap::{IndexMap, IndexSet};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use serde_json::{Map, Value as Json, json};

use super::containers::{first_port, is_served_by_oam};
use super::expression::single;
use super::fields::{Node, Ready};
use super::names::{label, variable};
use super::path::{Path, Step};
use super::{Application, Connection, Platform, Target};
use crate::diagnostic::Diagnostic;
use crate::emit::service::Findings;
use crate::emit::values::text;

/// The field of every object that holds its name, and so the host name of its Service.
const HOST: &str = "metadata.name";
/// Where the paper's runtime keeps a workload's address.
const ENDPOINT: &str = "status.connEndpoint";

/// How a component hangs together with the others.
#[derive(Default)]
pub(super) struct Wiring {
    /// The components that come first, by name.
    pub after: IndexSet<String>,
    /// The name of the output for each field path.
    pub outputs: IndexMap<String, String>,
    /// The field paths that each output of another component goes to.
    pub inputs: IndexMap<String, Vec<String>>,
}

enum Place {
    Variable(String),
    /// Within the consumer's properties.
    Field(Path),
    /// A field that only OAM's runtime knows.
    Foreign(String),
}

/// A producer's number and its field path.
type Output = (usize, String);

/// One value on its way to a consumer.
struct Passing<'c> {
    element: &'c str,
    place: Place,
    value: Option<Json>,
    /// Where OAM's runtime takes the value from, if it passes it.
    source: Option<Output>,
}

fn error(message: String) -> Diagnostic {
    Diagnostic::error("invalid-connection", message)
}

fn path(properties: &Map<String, Json>, key: &str) -> Result<Option<Path>, Diagnostic> {
    let wrong = |text| error(format!("`{text}` is no field path")).help("write it as in `spec.containers[0].image`");
    properties.get(key).and_then(Json::as_str).map(|text| Path::parse(text).ok_or_else(|| wrong(text))).transpose()
}

/// What the producer has at the path, if that is known before deployment.
fn known(producer: &Node<'_>, path: &Path) -> Option<Json> {
    match path.to_string().as_str() {
        HOST => Some(producer.name.as_str().into()),
        ENDPOINT => Some(format!("{}:{}", producer.name, first_port(&producer.fields)?).into()),
        _ => path.below("spec")?.get(&producer.fields).cloned(),
    }
}

impl Platform {
    fn places(&self, consumer: &Node<'_>, properties: &Map<String, Json>) -> Result<Vec<Place>, Diagnostic> {
        let is_property = |inner: &Path| {
            self.types.properties(&consumer.part.node_type).any(|(name, _)| inner.keys().next() == Some(name))
        };
        let named = properties.get("env").and_then(text).map(Place::Variable);
        let Some(path) = path(properties, "consumerFieldPath")? else { return Ok(Vec::from_iter(named)) };
        let field = match path.below("spec").filter(is_property) {
            Some(inner) => Some(Place::Field(inner)),
            None if self.target == Target::Oam => Some(Place::Foreign(path.to_string())),
            None if named.is_some() => None,
            // It is meant for one entry of a list, and its last key, such as `value`, names no variable.
            None if path.0.iter().any(|step| matches!(step, Step::Index(_))) => {
                let help = "write it as in `spec.containers[0].env[0].value`, or name a variable in `env`";
                return Err(error(format!("`{path}` leads into no property of `{}`", consumer.part.node)).help(help));
            }
            None => Some(Place::Variable(variable(path.keys().next_back().unwrap_or_default()))),
        };
        Ok(named.into_iter().chain(field).collect())
    }

    /// Why no Service leads to the producer's first port, and what would mend that.
    fn silence(&self, producer: &Node<'_>) -> Option<(&'static str, &'static str)> {
        producer.fields.get("containers")?;
        if first_port(&producer.fields).is_none() {
            return Some(("has no port", "give one of its containers a port"));
        }
        let help = "OAM's runtime serves only the first port of the first container: list the one that is meant first";
        (self.target == Target::Oam && !is_served_by_oam(&producer.fields))
            .then_some(("does not start with a TCP port", help))
    }

    /// What a connection passes. `live` is the producer's number, if OAM's runtime can pass its fields.
    fn passings<'c>(
        &self,
        (element, properties): (&'c str, &Map<String, Json>),
        [consumer, producer]: [&Node<'_>; 2],
        live: Option<usize>,
        findings: &mut Findings,
    ) -> Result<Vec<Passing<'c>>, Diagnostic> {
        if let Some(other) =
            properties.keys().find(|key| !["producerFieldPath", "consumerFieldPath", "env"].contains(&key.as_str()))
        {
            return Err(Diagnostic::error(
                "unmapped-field",
                format!("`{other}` of this connection goes into no field"),
            ));
        }
        let (from, port) = (path(properties, "producerFieldPath")?, first_port(&producer.fields));
        let value = from.as_ref().map_or(Some(producer.name.as_str().into()), |from| known(producer, from));
        let from_text = from.as_ref().map_or(HOST.into(), Path::to_string);
        if value.is_none() && (live.is_none() || from_text.starts_with("spec.containers[")) {
            let message = format!("`{}` has no value at `{from_text}` that could be passed on", producer.part.node);
            let help =
                format!("known before deployment are `{HOST}`, `{ENDPOINT}` given a port, and `spec.` with a property");
            return Err(error(message).help(help));
        }
        if [HOST, ENDPOINT].contains(&from_text.as_str())
            && let Some((why, help)) = self.silence(producer)
        {
            let message = format!("`{}` {why}, so nothing answers at its host name", producer.part.node);
            findings.add(element.into(), Diagnostic::warning("no-port", message).help(help));
        }
        let mut places = self.places(consumer, properties)?;
        let named = |last: &str| Place::Variable(format!("{}_{}", variable(&producer.name), variable(last)));
        let port = port.filter(|_| places.is_empty() && from.is_none()).cloned();
        if places.is_empty() {
            places.push(named(from.as_ref().and_then(|from| from.keys().next_back()).unwrap_or("host")));
        }
        let passing = |place| {
            // The runtime would put a number where only text may stand.
            let is_text = !matches!(place, Place::Foreign(_)) && value.as_ref().is_some_and(|own| !own.is_string());
            let source = live.filter(|_| !is_text).map(|producer| (producer, from_text.clone()));
            Passing { element, place, value: value.clone(), source }
        };
        let port = port.map(|port| Passing { element, place: named("port"), value: Some(port), source: None });
        Ok(places.into_iter().map(passing).chain(port).collect())
    }
}

/// The fields of a consumer while they are filled.
struct Filling<'f> {
    fields: &'f mut Json,
    /// For each container, the position of each of its variables.
    positions: Vec<HashMap<String, usize>>,
    /// What each field has been filled with.
    filled: HashMap<String, (Option<Json>, Option<Output>)>,
}

impl<'f> Filling<'f> {
    fn new(fields: &'f mut Json) -> Self {
        let variables = |container: &Json| {
            let names =
                container["env"].as_array().into_iter().flatten().map(|own| text(&own["name"]).unwrap_or_default());
            names.zip(0..).collect()
        };
        let positions = fields["containers"].as_array().into_iter().flatten().map(variables).collect();
        Self { fields, positions, filled: HashMap::new() }
    }

    /// The place of a variable's value in each container, where it is added if need be.
    fn variable(&mut self, name: &str) -> Result<Vec<Path>, Diagnostic> {
        let mut paths = Vec::new();
        for (index, positions) in self.positions.iter_mut().enumerate() {
            let Some(container) = self.fields["containers"][index].as_object_mut() else { continue };
            let Some(variables) = container.entry("env").or_insert(json!([])).as_array_mut() else { continue };
            let position = *positions.entry_ref(name).or_insert_with(|| {
                variables.push(json!({"name": name}));
                variables.len() - 1
            });
            paths.extend(Path::parse(&format!("containers[{index}].env[{position}].value")));
        }
        if paths.is_empty() {
            let error = error(format!("there are no `containers` that could get the variable `{name}`"));
            return Err(error.help("name one of the consumer's properties in `consumerFieldPath`, after `spec.`"));
        }
        Ok(paths)
    }

    /// Writes what is known of the value, and returns the field paths that it goes to.
    fn fill(&mut self, Passing { place, value, source, .. }: &Passing<'_>) -> Result<Vec<String>, Diagnostic> {
        let (paths, what) = match place {
            Place::Variable(name) => (self.variable(name)?, format!("the variable `{name}`")),
            Place::Field(path) => (vec![path.clone()], format!("`spec.{path}`")),
            Place::Foreign(path) if source.is_some() => return Ok(vec![path.clone()]),
            Place::Foreign(path) => {
                let error = error(format!("`{path}` cannot be filled, since the workloads wait for each other"));
                return Err(error.help("use `env` in place of `consumerFieldPath`"));
            }
        };
        let mut reached = Vec::new();
        for path in paths {
            let is_variable = path.keys().eq(["containers", "env", "value"]);
            let value = match value {
                Some(value) if is_variable => Some(single(value)?.into()),
                _ => value.clone(),
            };
            let (spelt, content) = (format!("spec.{path}"), (value.clone(), source.clone()));
            let earlier = self.filled.insert(spelt.clone(), content.clone());
            if earlier.as_ref() == Some(&content) {
                continue;
            }
            // A field that the connection names may hold a stand-in.
            if earlier.is_some() || matches!(place, Place::Variable(_)) && path.get(self.fields).is_some() {
                let error = Diagnostic::error("name-clash", format!("{what} of the consumer would get two values"));
                return Err(error.help("remove the other value, or give the connection an `env` of its own"));
            }
            let parent = Path(path.0[..path.0.len() - 1].to_vec());
            if parent.get(self.fields).is_none() {
                return Err(error(format!("the consumer has no `spec.{parent}`")).help("add it, or mend the path"));
            }
            if let Some(value) = value {
                *path.make(self.fields).ok_or_else(|| error(format!("the consumer has no place for {what}")))? = value;
            }
            reached.push(spelt);
        }
        Ok(reached)
    }
}

/// For each workload, a number that it shares with those that it forms a circle with.
fn circles(application: &Application, numbers: &HashMap<&str, usize>) -> Vec<usize> {
    let mut graph = DiGraph::<(), ()>::new();
    application.workloads.iter().for_each(|_| _ = graph.add_node(()));
    for (consumer, workload) in application.workloads.iter().enumerate() {
        for producer in workload.connections.iter().filter_map(|own| numbers.get(own.producer.as_str())) {
            graph.add_edge(NodeIndex::new(consumer), NodeIndex::new(*producer), ());
        }
    }
    let mut circles = vec![0; graph.node_count()];
    for (circle, members) in kosaraju_scc(&graph).into_iter().enumerate() {
        members.into_iter().for_each(|member| circles[member.index()] = circle);
    }
    circles
}

/// Fills the consumers' fields, and gives each component its [`Wiring`].
pub(super) fn wire(platform: &Platform, application: &Application, ready: &mut Ready<'_>, findings: &mut Findings) {
    let numbers: HashMap<_, _> = application.workloads.iter().map(|own| own.part.node.as_str()).zip(0..).collect();
    let (circles, components) = (circles(application, &numbers), &mut ready.components);
    // Every value is read before any is written, so the order of the workloads does not count.
    let mut all = Vec::new();
    for (consumer, workload) in application.workloads.iter().enumerate() {
        let mut passings = Vec::new();
        for Connection { element, producer, data } in &workload.connections {
            let Some(&producer) = numbers.get(producer.as_str()) else { continue };
            let is_ordered = circles[producer] != circles[consumer];
            let name = is_ordered.then(|| components[producer].workload.name.clone());
            components[consumer].wiring.after.extend(name);
            let Some((relationship, properties)) = data else { continue };
            let ends = [consumer, producer].map(|end| &components[end].workload);
            let live = (is_ordered && platform.target == Target::Oam).then_some(producer);
            let own = platform.converted(("this connection", relationship), properties).and_then(|properties| {
                platform.passings((element, &properties), ends, live, findings).map_err(|error| vec![error])
            });
            match own {
                Ok(own) => passings.extend(own),
                Err(errors) => errors.into_iter().for_each(|error| findings.add(element.clone(), error)),
            }
        }
        all.push(passings);
    }
    let mut uses = HashMap::<String, usize>::new();
    for (consumer, passings) in all.iter().enumerate().filter(|(_, passings)| !passings.is_empty()) {
        let mut filling = Filling::new(&mut components[consumer].workload.fields);
        let filled: Vec<_> = passings.iter().map(|passing| filling.fill(passing)).collect();
        for (passing, paths) in passings.iter().zip(filled) {
            match (paths, &passing.source) {
                (Err(error), _) => findings.add(passing.element.into(), error),
                (Ok(paths), Some((producer, from))) => {
                    let producer = &mut components[*producer];
                    let output = producer.wiring.outputs.entry(from.clone()).or_insert_with(|| {
                        let last = if from == HOST { "host" } else { from.rsplit('.').next().unwrap_or(from) };
                        let name = label(&format!("{}-{}", producer.workload.name, variable(last)), usize::MAX);
                        // No label has a dot.
                        match *uses.entry_ref(&name).and_modify(|count| *count += 1).or_insert(1) {
                            1 => name,
                            count => format!("{name}.{count}"),
                        }
                    });
                    let output = output.clone();
                    components[consumer].wiring.inputs.entry(output).or_default().extend(paths);
                }
                (Ok(_), None) => {}
            }
        }
    }
}
