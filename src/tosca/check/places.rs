//! Turns the `Where` of a violation into a place in a file.
//!
//! Each fact about an element or a type has a path, made of its leading columns. A path that no fact has stands for
//! the nearest one above it.

use hashbrown::{HashMap, HashSet};
use rayon::prelude::{IntoParallelRefIterator, ParallelIterator};

use crate::datalog::{Facts, StatedFact};
use crate::source::Span;

/// The paths of a predicate's rows. A digit stands for that column, and the first is the subject.
const PATHS: &[(&str, &[&str])] = &[
    ("defined_at", &["0"]),
    ("tosca_file", &["0"]),
    ("repository_facet", &["0/repositories/1"]),
    ("derived_from", &["0/derived_from"]),
    ("type_setting", &["0/1", "0/1/2"]),
    ("type_defines", &["0/1/2"]),
    ("type_facet", &["0/1/2/3"]),
    ("capability_facet", &["0/capability/1/2/3"]),
    ("template_type", &["0/type"]),
    ("element_facet", &["0/1", "0/1/2"]),
    ("property_value", &["0/properties/1"]),
    ("attribute_value", &["0/attributes/1"]),
    ("requirement_assignment", &["1/requirement/2"]),
    ("template_interface", &["0/interface/1"]),
    ("operation_def", &["0/interface/1/2"]),
    ("parameter_def", &["0/interface/1/2/3/4"]),
    ("parameter_facet", &[]),
    ("node_filter", &["0/node_filter"]),
    ("filter_capability", &["0/node_filter/1"]),
    ("filter_property", &["0/node_filter/1/2"]),
    ("filter_unread", &[]),
    ("group_member", &["0/members/1"]),
    ("policy_target", &["0/targets/1"]),
    ("element_activity", &["0/activities/1"]),
    ("activity_input", &["0/activities/1/2"]),
    ("substitution_entry", &["0/substitution/1/2"]),
    ("mapped_requirement_entry", &["0/substitution/requirement/1/2"]),
    ("mapped_value", &[]),
    ("mapped_path", &["0/substitution/1/2"]),
    ("mapped_operation", &["0/substitution/interface/1/2"]),
    ("mapped_node_operation", &["0/substitution/interface/1/2"]),
];

/// A longer value is no name, and nothing points to it by a path.
const MAX_STEP_BYTES: usize = 512;

fn patterns(predicate: &str) -> Option<&'static [&'static str]> {
    PATHS.iter().find(|&&(name, _)| name == predicate).map(|&(_, patterns)| patterns)
}

fn path_of(fact: StatedFact<'_>, pattern: &str) -> Option<String> {
    let mut path = String::new();
    for step in pattern.split('/') {
        match step.parse::<usize>() {
            Err(_) => path.push_str(step),
            Ok(column) if column > 0 && fact.text(column).len() > MAX_STEP_BYTES => return None,
            // A path goes by the key that was written.
            Ok(1) if fact.predicate == "element_facet" => path.push_str(written_key(fact.text(1))),
            Ok(column) if fact.text(column).is_empty() => path.push_str(&fact.value(column).to_string()),
            Ok(column) => path.push_str(fact.text(column)),
        }
        path.push('/');
    }
    path.pop();
    Some(path)
}

fn written_key(key: &str) -> &str {
    key.strip_suffix("_template").or_else(|| key.strip_suffix("_type")).unwrap_or(key)
}

/// The places of all paths. They are worked out when the first is asked for, as a valid catalog needs none.
#[derive(Default)]
pub(crate) struct Places {
    facts: Vec<Facts>,
    /// Paths that no TOSCA fact gives.
    pub(super) others: Vec<(String, Span)>,
    #[cfg(feature = "cli")]
    spans: std::sync::OnceLock<HashMap<String, Span>>,
}

impl Places {
    pub(super) fn new(facts: &[Facts]) -> Self {
        let facts = facts.par_iter().map(|facts| facts.excerpt(|predicate| patterns(predicate).is_some())).collect();
        Self { facts, ..Self::default() }
    }

    /// The facts that give a place or a value.
    pub(super) fn stated(&self) -> impl Iterator<Item = StatedFact<'_>> {
        self.facts.iter().flat_map(Facts::stated)
    }

    /// The place of each path that starts with a subject which `is_wanted`, and of some others.
    fn spans(&self, is_wanted: impl Fn(&str) -> bool + Sync) -> HashMap<String, Span> {
        let found = self.facts.par_iter().flat_map_iter(Facts::stated).flat_map_iter(|fact| {
            let subject = move |pattern: &str| fact.text(usize::from(pattern.as_bytes()[0] - b'0'));
            let own = patterns(fact.predicate).into_iter().flatten();
            let own = own.filter(|pattern| subject(pattern).is_empty() || is_wanted(subject(pattern)));
            own.filter_map(|pattern| Some((path_of(fact, pattern)?, fact.span))).collect::<Vec<_>>()
        });
        // The first place of a path counts.
        found.collect::<Vec<_>>().into_iter().chain(self.others.iter().cloned()).rev().collect()
    }

    #[cfg(feature = "cli")]
    pub fn find(&self, path: &str) -> Option<Span> {
        nearest(self.spans.get_or_init(|| self.spans(|_| true)), path)
    }

    /// The place of each of `paths`. Few of the facts have a part in them.
    pub(super) fn find_all(&self, paths: &[String]) -> Vec<Option<Span>> {
        let wanted: HashSet<&str> = paths.iter().flat_map(|path| upwards(path)).collect();
        let spans = self.spans(|subject| wanted.contains(subject));
        paths.iter().map(|path| nearest(&spans, path)).collect()
    }
}

fn upwards(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| Some(path.rsplit_once('/')?.0))
}

fn nearest(spans: &HashMap<String, Span>, path: &str) -> Option<Span> {
    upwards(path).find_map(|path| spans.get(path).copied())
}
