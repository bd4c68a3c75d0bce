//! Minimal plans (Figure 15 of the matching paper): sets of a service's operations that do what a wanted operation
//! does, and from which none can be dropped. `rules/plans.dl` says what can run and what feeds what; this searches.
//!
//! One plan is found by dropping operations while the rest still work. Any other lacks an operation of that one, so
//! the search goes on without each of them in turn. The first such round thus settles whether the plan is the only one.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fmt;

use super::Catalog;
use crate::datalog::{Answers, Value};
use crate::diagnostic::Diagnostics;

/// There can be exponentially many plans, so the search ends at this many,
const MAX_PLANS: usize = 16;
/// or after this many rounds.
const MAX_ROUNDS: usize = 256;

/// An operation of a service.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Operation {
    /// `boundary`, `node` or `workflow`.
    pub place: String,
    /// The name of the node or the workflow. It is empty on the boundary.
    pub holder: String,
    /// Empty for a workflow.
    pub interface: String,
    /// The operation's name, or the workflow's.
    pub name: String,
}

/// `Interface.name`, after `node.` for an inner node's.
impl fmt::Display for Operation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let node = if self.place == "node" { self.holder.as_str() } else { "" };
        [node, &self.interface].iter().filter(|part| !part.is_empty()).try_for_each(|part| write!(f, "{part}."))?;
        f.write_str(&self.name)
    }
}

/// Where a value can come from.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Source {
    /// The index of the step whose output it is, or `None` for an input of the wanted operation.
    pub step: Option<usize>,
    /// The name of that output or input.
    pub name: String,
}

/// An input of a step, or an output of the wanted operation.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Feed {
    /// The parameter's name.
    pub name: String,
    /// All that can feed it by then, earliest first. There is at least one.
    pub sources: Vec<Source>,
}

/// One call in a plan.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Step {
    /// What is called.
    pub operation: Operation,
    /// Its inputs.
    pub inputs: Vec<Feed>,
}

/// Operations that together do what a wanted one does.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Plan {
    /// In an order in which they can run.
    pub steps: Vec<Step>,
    /// The outputs of the wanted operation.
    pub outputs: Vec<Feed>,
}

/// The minimal plans for one operation.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Plans {
    /// Shortest first. If there is only one here, there is no other.
    pub found: Vec<Plan>,
    /// Whether the search was cut short, so that there may be more.
    pub cut_short: bool,
}

/// An operation under one of its signatures. Parameters are indexes into [`Search::names`].
struct Call {
    operation: usize,
    takes: Vec<usize>,
    gives: Vec<usize>,
}

struct Search {
    operations: Vec<Operation>,
    calls: Vec<Call>,
    given: Vec<usize>,
    wanted: Vec<usize>,
    names: Vec<String>,
    /// For each parameter, those that it can feed.
    feeds: Vec<Vec<usize>>,
}

impl Search {
    fn new(goal: &Value, steps: &Answers, parameters: &Answers, feeds: &Answers) -> Self {
        let ids: BTreeMap<&Value, usize> = parameters.rows().filter_map(|row| row.iter().next()).zip(0..).collect();
        let is_input: Vec<bool> = parameters.rows().map(|row| row[1].as_text() == Some("input")).collect();
        let split = |signature: &Value| -> (Vec<usize>, Vec<usize>) {
            let Value::Set(members) = signature else { return Default::default() };
            members.iter().filter_map(|member| ids.get(member)).partition(|&&id| is_input[id])
        };
        let (given, wanted) = split(goal);
        let names: Vec<_> = parameters.rows().map(|row| row[2].to_string()).collect();
        let mut search = Self {
            operations: Vec::new(),
            calls: Vec::new(),
            given,
            wanted,
            feeds: vec![Vec::new(); names.len()],
            names,
        };
        for row in steps.rows() {
            let [place, holder, interface, name] = row.texts();
            let operation = Operation { place, holder, interface, name };
            if search.operations.last() != Some(&operation) {
                search.operations.push(operation);
            }
            let (takes, gives) = split(&row[4]);
            search.calls.push(Call { operation: search.operations.len() - 1, takes, gives });
        }
        for row in feeds.rows() {
            if let (Some(&from), Some(&to)) = (ids.get(&row[0]), ids.get(&row[1])) {
                search.feeds[from].push(to);
            }
        }
        search
    }

    /// Runs each of `calls` as soon as it can run. If that gives every wanted output, this returns the calls that
    /// contributed, in the order in which they ran.
    fn run(&self, calls: impl Iterator<Item = usize>) -> Option<Vec<usize>> {
        let mut waiting = vec![Vec::new(); self.names.len()];
        let mut lacking = vec![0; self.calls.len()];
        let mut ready = VecDeque::from([None]);
        for call in calls {
            let takes = &self.calls[call].takes;
            takes.iter().for_each(|&input| waiting[input].push(call));
            lacking[call] = takes.len();
            ready.extend(takes.is_empty().then_some(Some(call)));
        }
        let mut first_source = vec![None; self.names.len()];
        let mut order = Vec::new();
        while let Some(source) = ready.pop_front() {
            order.extend(source);
            let values = source.map_or(&self.given, |call| &self.calls[call].gives);
            for &need in values.iter().flat_map(|&value| &self.feeds[value]) {
                first_source[need].get_or_insert(source);
                for call in std::mem::take(&mut waiting[need]) {
                    lacking[call] -= 1;
                    ready.extend((lacking[call] == 0).then_some(Some(call)));
                }
            }
        }
        let mut used: BTreeSet<_> = self.wanted.iter().map(|&output| first_source[output]?).collect::<Option<_>>()?;
        for call in order.iter().rev() {
            if used.contains(call) {
                used.extend(self.calls[*call].takes.iter().filter_map(|&input| first_source[input]?));
            }
        }
        order.retain(|call| used.contains(call));
        Some(order)
    }

    /// A minimal plan that calls none of the `banned` operations.
    fn minimal(&self, banned: &BTreeSet<usize>) -> Option<Vec<usize>> {
        let calls_of = |operations: &BTreeSet<usize>, without: usize| {
            let calls = self.calls.iter().zip(0..);
            let kept = calls.filter(|(call, _)| call.operation != without && operations.contains(&call.operation));
            kept.map(|(_, index)| index).collect::<Vec<_>>()
        };
        let mut plan = self.run((0..self.calls.len()).filter(|&call| !banned.contains(&self.calls[call].operation)))?;
        for operation in self.operations_of(&plan) {
            plan = self.run(calls_of(&self.operations_of(&plan), operation).into_iter()).unwrap_or(plan);
        }
        // An operation may still be called under both of its signatures where one will do.
        for call in plan.clone() {
            plan = self.run(plan.iter().copied().filter(|&other| other != call)).unwrap_or(plan);
        }
        Some(plan)
    }

    fn operations_of(&self, plan: &[usize]) -> BTreeSet<usize> {
        plan.iter().map(|&call| self.calls[call].operation).collect()
    }

    fn all(&self) -> Plans {
        let mut found: Vec<(BTreeSet<usize>, Vec<usize>)> = Vec::new();
        let mut seen = BTreeSet::new();
        let mut bans = VecDeque::from([BTreeSet::new()]);
        let mut rounds = 0;
        while found.len() < MAX_PLANS
            && rounds < MAX_ROUNDS
            && let Some(banned) = bans.pop_front()
        {
            let known = found.iter().position(|(operations, _)| operations.is_disjoint(&banned));
            if known.is_none() {
                let Some(plan) = self.minimal(&banned) else { continue };
                found.push((self.operations_of(&plan), plan));
            }
            rounds += 1;
            let wider = found[known.unwrap_or(found.len() - 1)].0.iter().map(|&next| &banned | &BTreeSet::from([next]));
            bans.extend(wider.filter(|wider| seen.insert(wider.clone())));
        }
        found.sort_by(|a, b| (a.1.len(), &a.0).cmp(&(b.1.len(), &b.0)));
        Plans { found: found.iter().map(|(_, plan)| self.wired(plan)).collect(), cut_short: !bans.is_empty() }
    }

    fn wired(&self, plan: &[usize]) -> Plan {
        let mut sources = vec![Vec::new(); self.names.len()];
        let offer = |sources: &mut [Vec<Source>], step: Option<usize>, values: &[usize]| {
            for &value in values {
                let source = Source { step, name: self.names[value].clone() };
                self.feeds[value].iter().for_each(|&need| sources[need].push(source.clone()));
            }
        };
        let feeds = |sources: &[Vec<Source>], needs: &[usize]| {
            needs.iter().map(|&need| Feed { name: self.names[need].clone(), sources: sources[need].clone() }).collect()
        };
        offer(&mut sources, None, &self.given);
        let mut steps = Vec::new();
        for Call { operation, takes, gives } in plan.iter().map(|&call| &self.calls[call]) {
            steps.push(Step { operation: self.operations[*operation].clone(), inputs: feeds(&sources, takes) });
            offer(&mut sources, Some(steps.len() - 1), gives);
        }
        Plan { steps, outputs: feeds(&sources, &self.wanted) }
    }
}

impl Catalog {
    /// The minimal plans by which `service` can perform an operation of `node_type`.
    ///
    /// ```
    /// let paths = toscalog::Catalog::builder().path("examples/paper/os").path("examples/paper/os/synonyms.dl");
    /// let plans = paths.load()?.minimal_plans("UbuntuOS", "OS", "M", "InstallPkg")?;
    /// let steps: Vec<_> = plans.found[0].steps.iter().map(|step| &step.operation.name).collect();
    /// assert_eq!(steps, ["Retrieve", "Download", "Install"]);
    /// # Ok::<(), toscalog::Diagnostics>(())
    /// ```
    pub fn minimal_plans(
        &mut self,
        service: &str,
        node_type: &str,
        interface: &str,
        operation: &str,
    ) -> Result<Plans, Diagnostics> {
        let wanted = [("S", service), ("N", node_type), ("Interface", interface), ("Op", operation)];
        let goals = self.engine.ask("wanted_operation($N, $Interface, $Op, Goal), has_plan($S, Goal)?", &wanted)?;
        let Some(goal) = goals.values().first() else { return Ok(Plans::default()) };
        let mut ask = |query| self.engine.ask(query, &[("S", &service.into()), ("Goal", goal)]);
        let steps = ask("placed_operation($S, Place, Holder, Interface, Op, Step), runs($S, $Goal, Step)?")?;
        let parameters =
            ask("parameter(P, Direction, Name, _), (P in $Goal ; runs($S, $Goal, _Step), member(_Step, P))?")?;
        let feeds = ask("plan_feed($S, $Goal, P, Need)?")?;
        Ok(Search::new(goal, &steps, &parameters, &feeds).all())
    }
}
