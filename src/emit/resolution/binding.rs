//! Binds the open requirements of a round's new nodes.

use hashbrown::{HashMap, HashSet};

use super::ask::Asker;
use super::choices::Subject;
use super::report::{Basis, Binding, Candidate, Verdict};
use super::round::{Picks, by_subject};
use super::topology::Assignment;
use super::trees::{empty_map, name};
use super::{Resolver, Stop};

/// A mandatory requirement that stays open is written out, so that it can be seen, up to this many times.
const MAX_OPEN: usize = 1000;

/// An open assignment, or those that a node lacks.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Want {
    /// Among the node's assignments. It is past them all for those that are lacking.
    index: usize,
    requirement: String,
    least: usize,
    most: usize,
    id: String,
}

/// An assignment for each target. A target that `is_several` nodes takes the whole count.
fn bound(open: &Assignment, targets: &[String], is_several: bool) -> Vec<Assignment> {
    let is_settled =
        |key: &str| key == "node_filter" || !is_several && matches!(key, "count" | "optional" | "occurrences");
    let one = |target: &String| {
        let mut bound = open.clone();
        bound.set_node(target);
        bound.keys.entries_mut().retain(|(key, _)| !is_settled(name(key)));
        bound
    };
    targets.iter().map(one).collect()
}

impl Resolver<'_> {
    pub(super) fn bind(&mut self, picks: &Picks, asker: &mut Asker) -> Result<(), Stop> {
        let mut verdicts = by_subject(asker.rows("target_verdict(Want, Node, Verdict, Clause, Value)")?);
        let mut wants: HashMap<String, Vec<_>> = HashMap::new();
        for [id, node, requirement, index, least, most] in asker.rows("want(Want, Node, Name, Index, Min, Max)")? {
            let [index, least, most] = [index, least, most].map(|number| number.parse().unwrap_or(usize::MAX));
            wants.entry(node).or_default().push(Want { index, requirement, least, most, id });
        }
        let several: HashSet<_> = self
            .topology
            .nodes
            .iter()
            .filter(|(_, own)| own.count_key().is_some())
            .map(|(node, _)| node.clone())
            .collect();
        for position in 0..self.topology.nodes.len() {
            let node = self.topology.nodes.keys()[position].clone();
            let Some(mut wants) = wants.remove(&node) else { continue };
            wants.sort_unstable();
            let mut slots: Vec<_> =
                self.topology.nodes[position].requirements().into_iter().map(|own| vec![own]).collect();
            let written = slots.len();
            for (number, want) in wants.iter().enumerate() {
                let Want { index, requirement, .. } = want;
                let namesakes = |wants: &[Want]| wants.iter().filter(|own| own.requirement == *requirement).count();
                let suffix =
                    if namesakes(&wants) > 1 { format!(".{}", namesakes(&wants[..=number])) } else { String::new() };
                let open = if *index < written {
                    slots[*index][0].clone()
                } else {
                    Assignment::new(requirement, &empty_map())
                };
                let candidates = verdicts.remove(&want.id).unwrap_or_default();
                let mut viable = candidates.iter().filter(|own| own.verdict != Verdict::Rejected).peekable();
                let is_several =
                    *index < written && viable.peek().is_some() && viable.all(|own| several.contains(&own.name));
                let key = format!("{node}.{requirement}{suffix}");
                let Some((targets, basis)) = self.pick_targets((&node, &key), want, &open, &candidates, is_several)
                else {
                    continue;
                };
                match (targets.is_empty(), *index < written) {
                    (true, _) if picks.contains_key(&node) => {
                        self.topology.nodes[position].mapped.push(requirement.clone())
                    }
                    (true, true) => {}
                    (true, false) => slots.push(vec![open; want.least.min(MAX_OPEN)]),
                    (false, true) => slots[*index] = bound(&open, &targets, is_several),
                    (false, false) => slots.push(bound(&open, &targets, false)),
                }
                let (node, requirement) = (node.clone(), requirement.clone());
                self.report.bindings.push(Binding { node, requirement, targets, basis, candidates });
            }
            self.topology.nodes[position].set_requirements(slots.concat());
        }
        for [node, requirement, lacking] in asker.rows("stays_open(Node, Name, Lacking)")? {
            let open = vec![Assignment::new(&requirement, &empty_map()); lacking.parse().unwrap_or(1).min(MAX_OPEN)];
            let template = &mut self.topology.nodes[&node];
            template.set_requirements([template.requirements(), open].concat());
            self.report.bindings.push(Binding {
                node,
                requirement,
                targets: Vec::new(),
                basis: Basis::Only,
                candidates: Vec::new(),
            });
        }
        Ok(())
    }

    /// Nothing if the assignment stays as it is written: after an error, or since it names a target that suits.
    fn pick_targets(
        &mut self,
        (node, key): (&str, &str),
        want: &Want,
        open: &Assignment,
        candidates: &[Candidate],
        is_several: bool,
    ) -> Option<(Vec<String>, Basis)> {
        let origin = self.topology.nodes[node].origin.below(&["requirements", &want.requirement]);
        let is_fixed = open.node().is_some_and(|target| self.topology.nodes.contains_key(target));
        if open.count().is_none() && !is_fixed && !is_several {
            if !self.job.leave_open {
                let message = format!("how many targets `{key}` needs is not known yet");
                self.report
                    .findings
                    .push(origin.uncarried(message, "give the count with `--input`, or pass `--leave-open`"));
            }
            return self.job.leave_open.then_some((Vec::new(), Basis::Only));
        }
        let viable = candidates.iter().filter(|own| own.verdict != Verdict::Rejected).count();
        let (least, most) = if is_several { (want.least.min(1), want.most.min(1)) } else { (want.least, want.most) };
        if self.job.leave_open && !is_fixed && viable < least && !self.choices.has(key) {
            return Some((Vec::new(), Basis::Only));
        }
        let remedy = if is_fixed {
            "bind it to a node that suits the substitute"
        } else {
            "add a node that fits, or pass `--leave-open`"
        };
        let subject = Subject { key, origin: &origin, noun: "target", least, most, remedy };
        subject.pick(candidates, self.choices.given(key), &mut self.report).filter(|_| !is_fixed)
    }
}
