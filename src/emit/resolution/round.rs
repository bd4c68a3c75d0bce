//! One round: picks substitutes for the new abstract nodes, binds the new open requirements, and rewrites the topology.

use std::rc::Rc;

use hashbrown::{HashMap, HashSet};
use indexmap::IndexMap;

use super::adapters::Adapted;
use super::ask::Asker;
use super::calls::Paths;
use super::choices::Subject;
use super::links::{self, NodeTypes};
use super::report::{Basis, Candidate, Substitution, Verdict};
use super::seam::{Seam, Seams};
use super::substitute::Substitute;
use super::trees::name;
use super::values::Inputs;
use super::{DRAFT, Resolver, Stop, mentions};
use crate::catalog::spelling;
use crate::diagnostic::Diagnostic;
use crate::document::Tree;
use crate::emit::paths::whereabouts;
use crate::tosca::minor_version;

/// Nested substitutes can multiply without end, though none lies within itself.
const MAX_NODES: usize = 500_000;

/// The substitute of each node that is to be replaced.
pub(super) type Picks = IndexMap<String, Rc<Substitute>>;

/// The candidates for each subject, from rows that start with the subject.
pub(super) fn by_subject(rows: Vec<[String; 5]>) -> HashMap<String, Vec<Candidate>> {
    let mut all: HashMap<_, Vec<_>> = HashMap::new();
    rows.into_iter().for_each(|[subject, row @ ..]| Candidate::gather(all.entry(subject).or_default(), row));
    all
}

impl Resolver<'_> {
    /// Decides for the nodes of this depth. Returns whether any was replaced.
    pub(super) fn round(&mut self, depth: usize, asker: &mut Asker) -> Result<bool, Stop> {
        self.describe(depth, asker)?;
        let mut types = NodeTypes::new();
        for [node, id] in asker.rows("draft_node(Node, _, Type)")? {
            types.insert(node, asker.node_type(&id)?);
        }
        let reported = self.report.substitutions.len();
        let picks = self.pick_substitutes(&types, asker)?;
        self.bind(&picks, asker)?;
        self.go_on()?;
        if !picks.is_empty() {
            self.replace(&picks, reported, types, asker)?;
            self.go_on()?;
        }
        Ok(!picks.is_empty())
    }

    pub(super) fn describe(&mut self, depth: usize, asker: &mut Asker) -> Result<(), Stop> {
        asker.state("draft", &[DRAFT]);
        self.imported.iter().for_each(|file| asker.state("draft_import", &[file]));
        for (node, template) in &self.topology.nodes {
            for outer in &template.lineage {
                asker.state("draft_within", &[node, &outer.node, &outer.node_type, &outer.service]);
            }
            template.mapped.iter().for_each(|requirement| asker.state("draft_mapped", &[node, requirement]));
            if template.lineage.len() == depth {
                asker.state("draft_new", &[node, template.lineage.last().map_or("", |outer| &outer.node)]);
            }
            if template.origin.file.version().and_then(minor_version).is_some_and(|minor| minor < 3)
                || self.choices.has(node)
            {
                asker.state("draft_presumed", &[node]);
            }
        }
        for [node, requirement] in asker.rows_with("mapped_requirement($S, _, Node, Name)", &[("S", DRAFT)])? {
            asker.state("draft_mapped", &[&node, &requirement]);
        }
        Ok(())
    }

    fn pick_substitutes(&mut self, types: &NodeTypes, asker: &mut Asker) -> Result<Picks, Stop> {
        let abstracts: HashSet<_> = asker.rows("to_substitute(Node)")?.into_iter().map(|[node]| node).collect();
        let mut verdicts = by_subject(asker.rows("substitute_verdict(Node, Impl, Verdict, Clause, Value)")?);
        let files: HashMap<_, _> = asker.rows("service_file(Impl, File)")?.into_iter().map(<(_, _)>::from).collect();
        let (mut picks, mut ready) = (Picks::new(), HashMap::new());
        let mut has_adapted = false;
        for (node, template) in self.topology.nodes.iter().filter(|(node, _)| abstracts.contains(*node)) {
            let mut candidates = verdicts.remove(node).unwrap_or_default();
            let adapted = self.adapters.nodes.get(node).cloned();
            // An adapter and its parts serve only the node that it was built for.
            candidates.retain(|own| match &adapted {
                Some(adapted) => files[&own.name] == adapted.entry,
                None if files[&own.name] == self.template => false,
                None => self
                    .adapters
                    .folder(&files[&own.name])
                    .is_none_or(|own| self.adapters.folder(template.origin.file.source.name()) == Some(own)),
            });
            let declared: HashSet<_> = candidates.iter().map(|own| own.name.clone()).collect();
            let mut levels = HashMap::new();
            if adapted.is_none()
                && (self.choices.has(node) || candidates.iter().all(|own| own.verdict > Verdict::Undecided))
            {
                for (candidate, level) in self.adapters.matching(self.job, &types[node], asker)? {
                    let is_around = template.lineage.iter().any(|outer| outer.service == candidate.name);
                    if !declared.contains(&candidate.name) && files[&candidate.name] != self.template && !is_around {
                        levels.insert(candidate.name.clone(), level);
                        candidates.push(candidate);
                    }
                }
            }
            let is_file = |own: &Candidate, given: &str| {
                adapted.is_some() || whereabouts(files[&own.name].as_ref()) == whereabouts(given.as_ref())
            };
            let meaning = |given: &String| {
                let found = candidates
                    .iter()
                    .find(|own| own.name == *given)
                    .or_else(|| candidates.iter().find(|own| is_file(own, given)));
                let mut namesakes = candidates.iter().filter(|own| spelling(&own.name) == given);
                let found = found.or(namesakes.next().filter(|_| namesakes.next().is_none()));
                found.map_or(given, |own| &own.name).clone()
            };
            let chosen: Vec<_> = self.choices.given(node).iter().map(meaning).collect();
            let node_type = &types[node].spelling;
            let remedy = match candidates.iter().find(|own| own.verdict == Verdict::Cycle) {
                Some(again) => {
                    let circle = template
                        .lineage
                        .iter()
                        .map(|outer| outer.service.as_str())
                        .skip_while(|&own| own != again.name);
                    format!("the cycle is {} -> {}", circle.collect::<Vec<_>>().join(" -> "), again.name)
                }
                None if self.job.level.is_some() => {
                    format!("`toscalog match --type {node_type}` shows what each service lacks")
                }
                None => format!("add a service for the type `{node_type}` with `--catalog`, or try `--level`"),
            };
            let subject =
                Subject { key: node, origin: &template.origin, noun: "substitute", least: 1, most: 1, remedy: &remedy };
            let Some((mut picked, basis)) = subject.pick(&candidates, &chosen, &mut self.report) else { continue };
            let service = picked.remove(0);
            if let Some(level) = levels.remove(&service) {
                let entry = self.adapters.build(self.job, (&service, &files[&service]), &types[node], asker)?;
                self.adapters.nodes.insert(node.clone(), Adapted { service, level, basis, candidates, entry });
                has_adapted = true;
                continue;
            }
            if !ready.contains_key(&service) {
                let mut topology = self.definitions.topology(&self.files.named(&files[&service])?, &mut self.files)?;
                // A wrapper only repeats the policies of the service within it.
                topology.policies.retain(|_| adapted.is_none());
                mentions::drop_service_protocols(&mut topology, &service, asker, &mut self.report.changes)?;
                ready.insert(service.clone(), Rc::new(Substitute::new(&service, topology, asker)?));
            }
            picks.insert(node.clone(), Rc::clone(&ready[&service]));
            let (nodes, operations, new_inputs, hidden_outputs) = Default::default();
            let (node, node_type, file) = (node.clone(), node_type.clone(), files[&service].clone());
            let (service, level, basis, candidates) = match adapted {
                Some(own) => (
                    own.service,
                    Some(own.level),
                    if basis == Basis::Assumed { basis } else { own.basis },
                    own.candidates,
                ),
                None => (service, None, basis, candidates),
            };
            let found = Substitution {
                node,
                node_type,
                service,
                file,
                level,
                basis,
                candidates,
                nodes,
                operations,
                new_inputs,
                hidden_outputs,
            };
            self.report.substitutions.push(found);
        }
        if has_adapted {
            return Err(Stop::Adapted);
        }
        abstracts.iter().for_each(|node| asker.state("draft_replaced", &[node]));
        for (node, substitute) in &picks {
            for (requirement, mapping) in substitute.requirements.iter().filter(|(_, own)| !own.ports.is_empty()) {
                asker.state("draft_carried", &[node, requirement]);
                for (inner, its) in mapping.ports.iter().filter(|_| substitute.mappings_of(requirement).len() == 1) {
                    asker.state("draft_crossing", &[node, requirement, &substitute.service, inner, its]);
                }
            }
        }
        Ok(picks)
    }

    /// `reported` is where the report's entries for `picks` start.
    fn replace(&mut self, picks: &Picks, reported: usize, mut types: NodeTypes, asker: &mut Asker) -> Result<(), Stop> {
        let syntax = self.syntax;
        let added: usize = picks.values().map(|substitute| substitute.topology.nodes.len()).sum();
        if self.topology.nodes.len() + added > MAX_NODES {
            let error =
                Diagnostic::error("too-large", format!("the flat template would have more than {MAX_NODES} nodes"));
            return Err(error
                .at(self.topology.nodes[&picks.keys()[0]].origin.span())
                .help("resolve a part of it")
                .into());
        }
        let mut seams = Seams::new();
        let paths = Paths::new(self.topology.nodes.iter(), &types, syntax);
        for (node, substitute) in picks {
            let mut seam =
                Seam::new(node, self.topology.nodes[node].clone(), Rc::clone(&types[node]), Rc::clone(substitute));
            let origin = seam.node.origin.clone();
            seam.values
                .iter_mut()
                .try_for_each(|(own, value)| paths.anchor(node, value, &origin.below(&["properties", own])))?;
            seam.node.body.entries_mut().iter_mut().try_for_each(|(key, section): &mut (Tree, Tree)| {
                match name(key) {
                    "requirements" => paths.anchor_source(node, section),
                    key => paths.anchor(node, section, &origin.below(&[key])),
                }
            })?;
            seams.insert(node.clone(), seam);
        }
        let Resolver { topology, report, settled, given, job, namer, .. } = self;
        for (seam, entry) in seams.values_mut().zip(&mut report.substitutions[reported..]) {
            let shared = seam.distribute()?;
            let selected = seam.selections(&shared, &types)?;
            let mut inner = seam.instantiate(&selected, namer, syntax);
            let own_types = seam.substitute.types.iter().filter(|(own, _)| !selected.contains_key(*own));
            types.extend(own_types.map(|(own, its)| (seam.flat(own), Rc::clone(its))));
            entry.new_inputs =
                seam.wire_inputs(&mut inner, Inputs { open: &mut topology.inputs, settled, given }, namer, syntax)?;
            seam.carry_values(&mut inner, syntax, &mut report.findings);
            seam.carry_requirements(shared, &mut inner, &types, &mut report.findings);
            topology.extend(inner);
            (entry.nodes, entry.hidden_outputs) = (seam.nodes.clone(), seam.hidden_outputs());
            let operations = seam.substitute.workflows.iter();
            entry.operations = operations
                .map(|((interface, op), own)| (format!("{interface}.{op}"), seam.workflows[own].clone()))
                .collect();
            entry.operations.sort_unstable();
        }
        let paths = Paths::new(topology.nodes.iter(), &types, syntax);
        // Each substitute's nodes stand where the abstract node stood.
        let mut all: HashMap<_, _> = HashMap::new();
        let order: Vec<_> = topology.nodes.keys().cloned().collect();
        all.extend(topology.nodes.drain(..));
        for node in &order {
            let own = seams.get(node).map_or(std::slice::from_ref(node), |seam| &seam.nodes);
            topology.nodes.extend(own.iter().filter_map(|own| all.remove_entry(own)));
        }
        paths.redirect(topology, &seams, &job.leave_out, &mut report.findings);
        for entry in &mut report.substitutions {
            entry.operations.retain(|(_, workflow)| topology.workflows.contains_key(workflow));
        }
        links::redirect(topology, &seams, &types, asker, &mut report.findings)?;
        mentions::release_protocols(topology, &seams, asker, &mut report.changes)?;
        mentions::redirect(topology, &seams, &mut report.findings);
        Ok(())
    }
}
