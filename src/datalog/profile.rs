//! What each rule cost, and its plans in the words of the rule.

use std::time::Duration;

use super::eval::{Meter, Reading};
use super::explain::Wording;
use super::plan::{Action, Lookup, Plan, Source};
use super::rule::{Origin, Place, Var, vars_of};
use super::storage::Version;
use crate::source::Span;

/// What one rule, or a query, has cost since [`Engine::start_profile`](super::Engine::start_profile).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RuleProfile {
    /// Where it is written.
    pub span: Span,
    /// The predicate in its head. A query has none.
    pub predicate: Option<String>,
    /// For planning and running it, without the rules beneath it.
    pub time: Duration,
    /// The rows that it derived. In a recursion that computes values, repeats count.
    pub rows: u64,
    /// The bindings that passed from one of its steps to the next.
    pub bindings: u64,
    /// The steps of each plan that it ran by. Those of a nested plan are indented.
    pub plans: Vec<Vec<String>>,
}

/// The dearest first.
pub(super) fn profiles(meter: Meter, wording: Wording<'_>) -> Vec<RuleProfile> {
    let profile = |(span, Reading { origin, spent, plans, walks }): (Span, Reading)| {
        let mut worded = Vec::new();
        for mut steps in plans.iter().map(|plan| Describer { origin: &origin, wording }.plan(plan)) {
            steps.extend(walks.then(|| "follow the steps so found, in one search from each start".to_owned()));
            if !worded.contains(&steps) {
                worded.push(steps);
            }
        }
        let predicate = origin.predicate.clone();
        RuleProfile { span, predicate, time: spent.time, rows: spent.rows, bindings: spent.bindings, plans: worded }
    };
    let mut all: Vec<_> = meter.readings.into_iter().map(profile).collect();
    all.sort_by_key(|profile| std::cmp::Reverse(profile.time));
    all
}

#[derive(Clone, Copy)]
struct Describer<'a> {
    origin: &'a Origin,
    wording: Wording<'a>,
}

impl Describer<'_> {
    fn text(self, Place(span): Place) -> String {
        self.wording.written(span)
    }

    /// Variables that a rewriting made have no name.
    fn names(self, vars: impl IntoIterator<Item = Var>) -> String {
        let spans = vars.into_iter().filter_map(|var| *self.origin.spelling.first_uses.get(var.0)?);
        spans.map(|span| self.wording.written(span)).collect::<Vec<_>>().join(", ")
    }

    fn lookup(self, verb: &str, lookup: &Lookup) -> String {
        let atom = match lookup.source {
            _ if lookup.place.0 != self.origin.place.0 => self.text(lookup.place),
            Source::Local(..) => "the values that are asked for".to_owned(),
            Source::Node(node) => format!("the rows of `{}`", self.wording.graph.node(node).predicate.name),
        };
        let new = if matches!(lookup.source, Source::Local(_, Version::Recent)) { ", new rows only" } else { "" };
        let demanded = if vars_of(&lookup.demand.1).next().is_some() { ", derived on demand" } else { "" };
        let (keys, constants) = (self.names(vars_of(&lookup.key)), lookup.key.iter().any(|term| term.var().is_none()));
        match (keys.is_empty(), constants) {
            (true, false) => format!("{} {atom}{new}", if verb == "look up" { "scan" } else { verb }),
            (true, true) => format!("{verb} {atom}{new}, in an index on its constants"),
            (false, _) => format!("{verb} {atom}{new}, in an index on {keys}{demanded}"),
        }
    }

    fn nested<'p>(self, title: String, plans: impl IntoIterator<Item = &'p Plan>) -> Vec<String> {
        let steps = plans.into_iter().flat_map(|plan| self.plan(plan)).map(|step| format!("  {step}"));
        [title].into_iter().chain(steps).collect()
    }

    fn plan(self, plan: &Plan) -> Vec<String> {
        let steps = plan.iter().flat_map(|step| match &step.action {
            Action::Join { lookup, also, .. } => {
                let also = also.iter().map(|other| self.lookup("intersect with", other));
                [self.lookup("look up", lookup)].into_iter().chain(also).collect()
            }
            Action::Exists { lookup, wanted } => vec![self.lookup(if *wanted { "require" } else { "exclude" }, lookup)],
            Action::Witness { lookup, test, .. } => {
                vec![format!("{}, until {}", self.lookup("look up", lookup), self.text(test.place))]
            }
            Action::Pair { lookup, .. } => {
                vec![format!("{}, by the value in the next test", self.lookup("index", lookup))]
            }
            Action::Between { lookup, .. } => {
                vec![format!("{}, in the order of the next test", self.lookup("index", lookup))]
            }
            Action::Test(test) => vec![format!("test {}", self.text(test.place))],
            Action::Assign(.., place) | Action::Members(.., place) => vec![format!("compute {}", self.text(*place))],
            Action::Sort { .. } => vec![format!("sort by {}, dropping repeats", self.names(step.keep.iter().copied()))],
            Action::Absent { plan, .. } => self.nested("exclude where this finds something:".to_owned(), [plan]),
            Action::Aggregate { head, plans, .. } => self.nested(format!("compute {}:", self.text(head.place)), plans),
            Action::Contain(all) => {
                let title = format!("find {} by intersecting, rarest first:", self.names(all.binds.iter().copied()));
                self.nested(title, all.conditions.iter().flat_map(|own| [&own.left].into_iter().chain(&own.right)))
            }
        });
        steps.collect()
    }
}
