//! Rebuilds a shortest failing sequence of steps from the pairs that `rules/conformance.dl` has derived.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fmt;

use hashbrown::HashMap;

use super::Relation;
use crate::catalog::Catalog;
use crate::datalog::{Answers, Row, Value};
use crate::diagnostic::Diagnostics;

/// Where a component is in its protocol.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Configuration {
    /// In this state.
    State(String),
    /// Running the transition of this number, from 1.
    Running(i64),
    /// It lost a requirement, and had no handler for that.
    Crashed,
}

/// What happens in a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProtocolAction {
    /// An operation is called.
    Call,
    /// It ends.
    Done,
    /// A requirement is lost.
    Lose,
}

/// One step that both protocols take.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ProtocolStep {
    /// What happens.
    pub action: ProtocolAction,
    /// The operation, or the requirement.
    pub name: String,
    /// Where the specification and the implementation then are.
    pub after: [Configuration; 2],
}

/// What the implementation does, and the specification does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DifferenceKind {
    /// It requires more.
    ExtraRequirement,
    /// It requires less.
    MissingRequirement,
    /// It offers more.
    ExtraCapability,
    /// It offers less.
    MissingCapability,
    /// It has another operation.
    ExtraOperation,
    /// It lacks an operation.
    MissingOperation,
    /// It crashes.
    Crashes,
    /// It outlives a fault.
    Survives,
}

/// One reason why two configurations do not fit.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Difference {
    /// Those of the specification and the implementation.
    pub between: [Configuration; 2],
    /// How they differ.
    pub kind: DifferenceKind,
    /// The requirement, capability or operation. It is empty for a crash.
    pub name: String,
}

/// Steps that take one protocol where the other cannot follow.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Counterexample {
    /// Whether it is the specification that gets there, and not the implementation.
    pub specification_leads: bool,
    /// The initial states of the specification and the implementation.
    pub start: [Configuration; 2],
    /// There are none if those differ already. Where the follower has a choice, it ends as near as it can.
    pub steps: Vec<ProtocolStep>,
    /// What is wrong with each configuration in which the follower could end, the nearest first.
    pub differences: Vec<Difference>,
}

impl DifferenceKind {
    const ALL: [(Self, &'static str); 8] = [
        (Self::ExtraRequirement, "extra_requirement"),
        (Self::MissingRequirement, "missing_requirement"),
        (Self::ExtraCapability, "extra_capability"),
        (Self::MissingCapability, "missing_capability"),
        (Self::ExtraOperation, "extra_operation"),
        (Self::MissingOperation, "missing_operation"),
        (Self::Crashes, "crashes"),
        (Self::Survives, "survives"),
    ];

    /// Its name in rules and in JSON.
    pub fn code(self) -> &'static str {
        Self::ALL[self as usize].1
    }
}

impl From<&Value> for Configuration {
    fn from(value: &Value) -> Self {
        match value {
            Value::Text(state) => Self::State(state.clone()),
            Value::Int(number) => Self::Running(*number),
            _ => Self::Crashed,
        }
    }
}

impl fmt::Display for Configuration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::State(name) => f.write_str(name),
            Self::Running(number) => write!(f, "(transition {number})"),
            Self::Crashed => f.write_str("(crashed)"),
        }
    }
}

impl fmt::Display for ProtocolAction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["call", "done", "lose"][*self as usize])
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        use DifferenceKind as Kind;
        let (one, other) = match self.kind {
            Kind::ExtraRequirement | Kind::ExtraCapability | Kind::ExtraOperation | Kind::Crashes => {
                ("implementation", "specification")
            }
            _ => ("specification", "implementation"),
        };
        let does = match self.kind {
            Kind::ExtraRequirement | Kind::MissingRequirement => format!("requires `{}`", self.name),
            Kind::ExtraCapability | Kind::MissingCapability => format!("offers `{}`", self.name),
            Kind::ExtraOperation | Kind::MissingOperation => format!("has the operation `{}`", self.name),
            Kind::Crashes | Kind::Survives => "crashes".to_owned(),
        };
        write!(f, "the {one} {does}, and the {other} does not")
    }
}

// The columns of the answers to `search_step`.
const FROM: usize = 0;
const FROM_SET: usize = 1;
const ACTION: usize = 2;
const NAME: usize = 3;
const TO: usize = 4;
const TO_SET: usize = 5;

fn members(set: &Value) -> impl Iterator<Item = &Value> {
    (if let Value::Set(members) = set { Some(members) } else { None }).into_iter().flatten()
}

/// The rows along a shortest way from the first step, which begins both protocols, to an empty set.
fn shortest(steps: &Answers) -> Option<Vec<Row<'_>>> {
    let rows: Vec<_> = steps.rows().collect();
    let pair = |row: Row<'_>, column| (row.places().nth(column), row.places().nth(column + 1));
    let mut leaving = HashMap::<_, Vec<usize>>::new();
    rows.iter().enumerate().for_each(|(index, &row)| leaving.entry(pair(row, FROM)).or_default().push(index));
    let mut earlier = vec![None; rows.len()];
    let mut queue: VecDeque<_> = (0..rows.len()).filter(|&at| rows[at][ACTION].as_text() == Some("begin")).collect();
    while let Some(at) = queue.pop_front() {
        if members(&rows[at][TO_SET]).next().is_none() {
            let mut path: Vec<_> = std::iter::successors(Some(at), |&at| earlier[at]).map(|at| rows[at]).collect();
            path.reverse();
            return Some(path);
        }
        for next in leaving.remove(&pair(rows[at], TO)).unwrap_or_default() {
            earlier[next] = Some(at);
            queue.push_back(next);
        }
    }
    None
}

/// Where the follower can go: the ends of its moves, by start, action and name.
struct Moves(BTreeMap<[Value; 3], Vec<Value>>);

impl Moves {
    /// Its configurations after the step of `row`. With no move for a lost requirement, it stays put.
    fn after<'a>(&'a self, from: &'a Value, row: Row<'_>) -> &'a [Value] {
        let ends = self.0.get(&[from.clone(), row[ACTION].clone(), row[NAME].clone()]);
        ends.map_or(std::slice::from_ref(from), Vec::as_slice)
    }
}

impl Catalog {
    /// A shortest counterexample for these sides, the specification first, if there is one within the horizon.
    pub(super) fn counterexample(
        &mut self,
        scope: &str,
        sides: [&str; 2],
        relation: Relation,
        horizon: i64,
    ) -> Result<Option<Counterexample>, Diagnostics> {
        let ([spec, own], Relation { coverage, matching }) = (sides, relation);
        let failed = format!(
            "coverage_search({coverage}, Search), search_fails({scope}, $Spec, $Own, {matching}, Search, {horizon})?"
        );
        let mut searches = Vec::new();
        for search in self.names_with(&failed, &[("Spec", spec), ("Own", own)])? {
            let leads = search == "plans";
            let [leader, follower] = if leads { [spec, own] } else { [own, spec] };
            // With the search as a constant, the planner may derive the pairs of all protocols.
            let query = format!(
                "_Search in {{$Search}}, \
                 search_step({scope}, $Leader, $Follower, {matching}, _Search, {horizon}, _, X, Set, Action, Name, Y, Next)?"
            );
            let arguments = [("Search", search.as_str()), ("Leader", leader), ("Follower", follower)];
            searches.push((leads, self.engine.ask(&query, &arguments)?));
        }
        let paths = searches.iter().filter_map(|(leads, steps)| Some((*leads, shortest(steps)?)));
        let Some((leads, path)) = paths.min_by_key(|(_, path)| path.len()) else { return Ok(None) };
        let mut moves = Moves(BTreeMap::new());
        let follower = if leads { own } else { spec };
        for row in self.engine.ask("side_move($Side, X, Action, Name, Y)?", &[("Side", follower)])?.rows() {
            moves.0.entry([0, 1, 2].map(|column| row[column].clone())).or_default().push(row[3].clone());
        }
        let both = |leader: &Value, follower: &Value| {
            (if leads { [leader, follower] } else { [follower, leader] }).map(Configuration::from)
        };

        let last = path[path.len() - 1];
        let ends: BTreeSet<_> = members(&last[FROM_SET]).flat_map(|from| moves.after(from, last)).collect();
        let mut misfits = Vec::new();
        for end in ends {
            let (s, i) = if leads { (&last[TO], end) } else { (end, &last[TO]) };
            let query = format!("side_differs({matching}, $Own, $OwnState, $Spec, $SpecState, Kind, Name)?");
            let arguments = [("Own", &own.into()), ("OwnState", i), ("Spec", &spec.into()), ("SpecState", s)];
            let difference = |row: Row<'_>| {
                let (kind, _) = DifferenceKind::ALL.into_iter().find(|(_, code)| row[0].as_text() == Some(code))?;
                Some(Difference { between: both(&last[TO], end), kind, name: row[1].to_string() })
            };
            misfits.push((end, self.engine.ask(&query, &arguments)?.rows().filter_map(difference).collect::<Vec<_>>()));
        }
        misfits.sort_by_key(|(_, differences)| differences.len());

        // The follower's way is found backwards, from its nearest end.
        let mut at = misfits.first().map_or(&last[TO], |(end, _)| end);
        let mut visits = Vec::new();
        for row in path.iter().rev() {
            visits.push(both(&row[TO], at));
            at = members(&row[FROM_SET]).find(|from| moves.after(from, *row).contains(at)).unwrap_or(at);
        }
        let start = visits.pop().expect("a path has the step that begins it");
        let step = |(rows, after): (&[Row<'_>], _)| {
            let (action, named) = match rows[1][ACTION].as_text() {
                Some("call") => (ProtocolAction::Call, rows[1]),
                Some("done") => (ProtocolAction::Done, rows[0]),
                _ => (ProtocolAction::Lose, rows[1]),
            };
            ProtocolStep { action, name: named[NAME].to_string(), after }
        };
        Ok(Some(Counterexample {
            specification_leads: leads,
            start,
            steps: path.windows(2).zip(visits.into_iter().rev()).map(step).collect(),
            differences: misfits.into_iter().flat_map(|(_, differences)| differences).collect(),
        }))
    }
}
