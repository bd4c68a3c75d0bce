//! Rewrites the calls that read an abstract node, by its name or along relationships, to read what replaced it.

use std::cell::Cell;

use hashbrown::{HashMap, HashSet};

use super::files::Origin;
use super::links::NodeTypes;
use super::seam::{Seam, Seams};
use super::substitute::Mapped;
use super::topology::{Assignment, Template, Topology};
use super::trees::{Edit, PATH_FUNCTIONS, Syntax, name};
use super::values::refuse_hidden;
use crate::diagnostic::{Diagnostic, Severity};
use crate::document::Tree;

/// How many values may lead one to the next.
const MAX_DEPTH: usize = 100;
/// How many values one call may bring in. Each that reads two others doubles them.
const MAX_READS: usize = 10_000;

/// Where a call stands, and so what the keywords of its path stand for.
#[derive(Clone, Copy, Default)]
struct Context<'c> {
    /// The node that the call stands in.
    this: Option<&'c str>,
    /// The ends of the relationship that it stands in.
    source: Option<&'c str>,
    target: Option<&'c str>,
    /// The inputs of the workflow that it stands in.
    own_inputs: Option<&'c HashSet<String>>,
}

pub(super) struct Paths<'p> {
    syntax: Syntax,
    types: &'p NodeTypes,
    /// The targets of each requirement of each node.
    links: HashMap<(String, String), Vec<String>>,
    /// The source and the target of each use of a relationship template.
    uses: HashMap<String, Vec<[String; 2]>>,
}

fn is_index(step: &Tree) -> bool {
    name(step).parse::<usize>().is_ok()
}

fn path(first: &[&str], rest: &[Tree]) -> Vec<Tree> {
    first.iter().map(|&step| step.into()).chain(rest.iter().cloned()).collect()
}

impl<'p> Paths<'p> {
    pub fn new<'n>(
        nodes: impl Iterator<Item = (&'n String, &'n Template)>,
        types: &'p NodeTypes,
        syntax: Syntax,
    ) -> Self {
        let (mut links, mut uses): (HashMap<_, Vec<_>>, HashMap<_, Vec<_>>) = Default::default();
        for (node, template) in nodes {
            for assignment in template.requirements() {
                let Some(target) = assignment.node().filter(|&target| types.contains_key(target)) else { continue };
                links.entry((node.clone(), assignment.name.clone())).or_default().push(target.to_owned());
                if let Some(link) =
                    assignment.keys.child("relationship").and_then(|own| own.spelling().or(own.word("type")))
                {
                    uses.entry(link.to_owned()).or_default().push([node.clone(), target.to_owned()]);
                }
            }
        }
        Self { syntax, types, links, uses }
    }

    fn target(&self, node: &str, requirement: &str, index: usize) -> Option<&str> {
        Some(self.links.get(&(node.to_owned(), requirement.to_owned()))?.get(index)?)
    }

    /// The nearest host that has a value of this name.
    fn host(&self, node: &str, value: &str) -> Option<&str> {
        let hosts = std::iter::successors(self.target(node, "host", 0), |host| self.target(host, "host", 0));
        let has = |own: &str| self.types[own].has_value(value) || self.types[own].has("capability", value);
        hosts.take(MAX_DEPTH).find(|&host| has(host))
    }

    /// The node at which a path starts, and the rest of it.
    fn start<'a>(&'a self, arguments: &'a [Tree], context: Context<'a>) -> Option<(&'a str, &'a [Tree])> {
        let (first, rest) = arguments.split_first()?;
        Some(match (first.spelling()?, rest.first().map(name)) {
            ("SELF", Some("SOURCE")) => (context.source?, &rest[1..]),
            ("SELF", Some("TARGET")) => (context.target?, &rest[1..]),
            ("SELF", _) => (context.this?, rest),
            ("SOURCE", _) => (context.source?, rest),
            ("TARGET", _) => (context.target?, rest),
            ("HOST", value) => (self.host(context.this?, value?)?, rest),
            (node, _) => (self.types.get_key_value(node)?.0, rest),
        })
    }

    /// The node that the path goes on to, if it follows a relationship to a value of its target.
    fn follow<'a>(&'a self, node: &str, rest: &'a [Tree]) -> Option<(&'a str, &'a [Tree])> {
        match rest {
            [index, rest @ ..] if self.syntax.is_version_2 && name(index) == "0" => self.follow(node, rest),
            [keyword, requirement, rest @ ..] if name(keyword) == "RELATIONSHIP" => {
                let index = rest.first().filter(|step| is_index(step));
                let (end, rest) = rest[usize::from(index.is_some())..].split_first()?;
                let index = index.map_or(Some(0), |index| name(index).parse().ok())?;
                Some((self.target(node, name(requirement), index).filter(|_| name(end) == "TARGET")?, rest))
            }
            [requirement, value, ..] if !self.types[node].has_value(name(requirement)) => {
                let target = self.target(node, name(requirement), 0)?;
                self.types[target].has_value(name(value)).then_some((target, &rest[1..]))
            }
            _ => None,
        }
    }

    /// The abstract node that the path ends at, and what it reads there.
    fn landing<'a>(
        &'a self,
        arguments: &'a [Tree],
        context: Context<'a>,
        seams: &Seams,
    ) -> Option<(&'a str, &'a [Tree])> {
        let steps = std::iter::successors(self.start(arguments, context), |&(node, rest)| self.follow(node, rest));
        let (mut last, mut crosses) = (None, false);
        for step in steps {
            (last, crosses) = (Some(step), crosses || seams.contains_key(step.0));
        }
        last.filter(|_| crosses)
    }

    /// Makes the calls in an abstract node's values independent of where they stand, since they are about to move.
    pub fn anchor(&self, node: &str, value: &mut Tree, origin: &Origin) -> Result<(), Diagnostic> {
        self.syntax.rewrite(value, &mut |function, arguments| {
            if !PATH_FUNCTIONS.contains(&function) || !matches!(arguments.first().map(name), Some("SELF" | "HOST")) {
                return Ok(None);
            }
            let message = || format!("no host of `{node}` has the value that this reads");
            let start = self.start(arguments, Context { this: Some(node), ..Context::default() });
            let (node, rest) = start.ok_or_else(|| origin.uncarried(message(), "name the node in place of `HOST`"))?;
            Ok(Some(self.syntax.make(function, path(&[node], rest))))
        })
    }

    /// The same for one of its assignments, where `SOURCE` will be an inner node.
    pub fn anchor_source(&self, node: &str, keys: &mut Tree) -> Result<(), Diagnostic> {
        self.syntax.rewrite(keys, &mut |function, arguments| {
            let is_source =
                arguments.iter().take(2).any(|step| name(step) == "SOURCE") && PATH_FUNCTIONS.contains(&function);
            let start =
                self.start(arguments, Context { source: Some(node), ..Context::default() }).filter(|_| is_source);
            Ok(start.map(|(node, rest)| self.syntax.make(function, path(&[node], rest))))
        })
    }

    /// Rewrites every call of the topology that reads an abstract node.
    pub fn redirect(
        &self,
        topology: &mut Topology,
        seams: &Seams,
        leave_out: &[String],
        findings: &mut Vec<Diagnostic>,
    ) {
        let gone = seams.values().filter(|seam| seam.mirror.is_none());
        let gone = gone.filter_map(|seam| seam.node.body.word("type")).collect();
        let reader = Reader { paths: self, seams, gone, reads: Cell::new(0) };
        let mut read = |tree: &mut Tree, context: Context<'_>, origin: Origin| {
            findings.extend(reader.read(tree, context, &origin, 0).err())
        };
        for (node, template) in &mut topology.nodes {
            for (key, section) in template.body.entries_mut().iter_mut().filter(|(key, _)| name(key) != "node_filter") {
                let key = name(key);
                for (own, value) in section.pairs_mut() {
                    let assignment = (key == "requirements").then(|| Assignment::new("", value));
                    let context = match &assignment {
                        Some(own) => Context {
                            source: Some(node),
                            target: own.node().filter(|&end| self.types.contains_key(end)),
                            ..Context::default()
                        },
                        None => Context { this: Some(node), ..Context::default() },
                    };
                    read(value, context, template.origin.below(&[key, name(own)]));
                }
            }
        }
        let mut conflicts = Vec::new();
        for (link, template) in &mut topology.relationships {
            let mut versions = self.uses.get(link).into_iter().flatten().map(|[source, target]| {
                let mut body = template.body.clone();
                read(
                    &mut body,
                    Context { source: Some(source), target: Some(target), ..Context::default() },
                    template.origin.clone(),
                );
                body
            });
            let first = versions.next();
            if versions.any(|other| Some(other) != first) {
                let message = format!("`{link}` reads its ends, which would now differ from one use to the next");
                conflicts.push(template.origin.uncarried(message, "give each requirement a relationship of its own"));
            }
            template.body = first.unwrap_or_else(|| template.body.clone());
        }
        findings.append(&mut conflicts);
        reader.drop_idle_workflows(topology, leave_out, findings);
        if findings.iter().all(|found| found.severity() == Severity::Warning) {
            for (side, template) in topology.templates_mut() {
                let inputs = template.own_inputs(side);
                let context = Context { own_inputs: Some(&inputs), ..Context::default() };
                findings.extend(reader.read(&mut template.body, context, &template.origin, 0).err());
            }
        }
    }
}

struct Reader<'r> {
    paths: &'r Paths<'r>,
    seams: &'r Seams,
    /// The types of which a node is replaced by none of that type.
    gone: HashSet<&'r str>,
    /// How many values the outermost call has brought in.
    reads: Cell<usize>,
}

/// Whether the text is a scalar somewhere in the tree's values.
fn mentions(tree: &Tree, text: &str) -> bool {
    let mut inside = tree.items().iter().chain(tree.entries().iter().map(|(_, value)| value));
    tree.spelling() == Some(text) || inside.any(|part| mentions(part, text))
}

/// The node, the interface and the operation, if calling that is all that the workflow does.
fn only_call(workflow: &Tree) -> Option<[&str; 3]> {
    let [(_, step)] = workflow.child("steps")?.pairs()[..] else { return None };
    let [activity] = step.child("activities")?.one_or_more() else { return None };
    let call = activity.child("call_operation")?;
    let (interface, operation) = call.spelling().or(call.word("operation"))?.rsplit_once('.')?;
    Some([step.word("target")?, interface, operation])
}

impl Reader<'_> {
    /// A substitute's workflow may read what has no name in a flat template, such as the result of an inlined
    /// workflow. Where nothing runs it, the user may do without it.
    fn drop_idle_workflows(&self, topology: &mut Topology, leave_out: &[String], findings: &mut Vec<Diagnostic>) {
        let is_stuck = |own: &Template| {
            let outcome = self.read(&mut own.body.clone(), Context::default(), &own.origin, 0);
            outcome.is_err_and(|error| error.code() == "not-carried-over")
        };
        let inner = topology.workflows.iter().filter(|(_, own)| !own.lineage.is_empty() && is_stuck(own));
        for workflow in inner.map(|(workflow, _)| workflow.clone()).collect::<Vec<_>>() {
            let policies = topology.policies.iter().map(|(_, policy)| policy);
            let mut users = topology.workflows.values().chain(policies).chain(&topology.mappings);
            if !users.any(|user| mentions(&user.body, &workflow))
                && let Some(dropped) = topology.workflows.shift_remove(&workflow)
                && !leave_out.contains(&workflow)
            {
                let message = format!("the workflow `{workflow}` reads a result that has no name in a flat template");
                let help = format!(
                    "give the outputs of the workflows that it calls a `value` that reads a node, or do without it: \
                     `--leave-out {workflow}`"
                );
                findings.push(dropped.origin.uncarried(message, &help));
            }
        }
    }

    fn read(&self, tree: &mut Tree, context: Context<'_>, origin: &Origin, depth: usize) -> Result<(), Diagnostic> {
        let syntax = self.paths.syntax;
        syntax.rewrite(tree, &mut |function, arguments| {
            if function == "get_nodes_of_type" && arguments.first().is_some_and(|own| self.gone.contains(name(own))) {
                let message =
                    format!("this asks for the nodes of the type `{}`, which are replaced", name(&arguments[0]));
                return Err(origin.uncarried(message, "ask for a type of the substitute's nodes"));
            }
            let landing =
                self.paths.landing(arguments, context, self.seams).filter(|_| PATH_FUNCTIONS.contains(&function));
            let Some((node, rest)) = landing else { return Ok(None) };
            let Some(seam) = self.seams.get(node) else { return Ok(Some(syntax.make(function, path(&[node], rest)))) };
            self.reads.set(if depth == 0 { 0 } else { self.reads.get() + 1 });
            if depth > MAX_DEPTH || self.reads.get() > MAX_READS {
                let message = format!("this value of `{node}` depends on itself, or on too many others");
                return Err(Diagnostic::error("value-cycle", message)
                    .at(origin.span())
                    .help("give one of them a constant"));
            }
            let rest =
                if syntax.is_version_2 && rest.first().is_some_and(|own| name(own) == "0") { &rest[1..] } else { rest };
            let what = || format!("`{}`", rest.iter().map(name).collect::<Vec<_>>().join("."));
            let mut value = self.through(seam, function, rest).ok_or_else(|| seam.lacks(&what(), origin))?;
            self.read(&mut value, Context::default(), origin, depth + 1)?;
            context.own_inputs.map_or(Ok(()), |own| refuse_hidden(&value, own, syntax, origin))?;
            Ok(Some(value))
        })
    }

    /// What a call gives that reads `rest` of the abstract node.
    fn through(&self, seam: &Seam, function: &str, rest: &[Tree]) -> Option<Tree> {
        let syntax = self.paths.syntax;
        let call = |first: &[&str], rest: &[Tree]| Some(syntax.make(function, path(first, rest)));
        let keyword = usize::from(matches!(name(rest.first()?), "CAPABILITY" | "RELATIONSHIP"));
        let (feature, tail) = (name(rest.get(keyword)?), &rest[keyword + 1..]);
        if function == "get_operation_output" {
            // A workflow's output is what its `value` reads, or else that of the one operation that it calls.
            if let Some(workflow) = seam.substitute.workflows.get(&(feature.to_owned(), name(tail.first()?).to_owned()))
            {
                let (body, output) = (&seam.substitute.topology.workflows.get(workflow)?.body, tail.get(1)?);
                let Some(value) = body.child("outputs")?.child(name(output))?.child("value") else {
                    let [node, interface, operation] = only_call(body)?;
                    return call(&[seam.names.get(node)?, interface, operation], &tail[1..]);
                };
                let (function, path) = syntax.call(value)?;
                let node = seam.names.get(name(path.first()?)).filter(|_| PATH_FUNCTIONS.contains(&function))?;
                return Some(syntax.make(function, [&[node.as_str().into()], &path[1..]].concat()));
            }
            let [node, interface, operation] = seam.operation(feature, name(tail.first()?))?;
            return call(&[&node, &interface, &operation], &tail[1..]);
        } else if function == "get_artifact" {
            return call(&[seam.mirror.as_ref()?], rest);
        } else if keyword == 0 && seam.node_type.has_value(feature) {
            return self.value(seam, function, feature, tail);
        }
        let steps: Vec<_> = rest.iter().map(name).collect();
        let paths = seam.substitute.path_mappings("attributes");
        if let Some((own, output)) = paths.iter().find(|(own, _)| function == "get_attribute" && steps.starts_with(own))
        {
            return syntax.part(seam.outputs.get(*output)?, &rest[own.len()..]);
        }
        let is_capability = steps[0] == "CAPABILITY" || keyword == 0 && seam.node_type.has("capability", feature);
        let assigned = || seam.node.assigned(&["capabilities", feature, "properties", name(tail.first()?)]);
        if let Some(value) = assigned().filter(|_| is_capability && function == "get_property") {
            return syntax.part(value, &tail[1..]);
        }
        let (node, inner) = if is_capability { seam.capability(feature) } else { seam.requirement(feature) }?;
        call(&[&[node.as_str()], &steps[..keyword], &[inner.as_str()]].concat(), tail)
    }

    /// A property or an attribute of the abstract node. Every property is an attribute too.
    fn value(&self, seam: &Seam, function: &str, feature: &str, tail: &[Tree]) -> Option<Tree> {
        let syntax = self.paths.syntax;
        let mapped = |mapped: &Mapped| match mapped {
            Mapped::Parameter(output) => syntax.part(seam.outputs.get(output)?, tail),
            Mapped::Constant(value) => syntax.part(value, tail),
            Mapped::Inner(steps) => {
                let first = seam.flat(&steps[0]);
                let steps: Vec<_> = [&first].into_iter().chain(&steps[1..]).map(String::as_str).collect();
                Some(syntax.make(function, path(&steps, tail)))
            }
        };
        if function == "get_attribute" {
            if let Some(own) = seam.substitute.attributes.get(feature) {
                return mapped(own);
            } else if let Some(value) = seam.outputs.get(feature).or(seam.node.assigned(&["attributes", feature])) {
                return syntax.part(value, tail);
            }
        }
        match (seam.values.get(feature), seam.substitute.properties.get(feature)) {
            (Some(value), _) => syntax.part(value, tail),
            (None, Some(own @ (Mapped::Inner(_) | Mapped::Constant(_)))) => mapped(own),
            (None, _) => Some(syntax.make(function, path(&[seam.mirror.as_ref()?, feature], tail))),
        }
    }
}
