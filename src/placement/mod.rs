//! Reads placement policies, requests and pools files into the facts of `rules/placement.dl`, and packs hosts into pools.
//!
//! Policies are read first, since the other files use their names. A file gives all of its facts or none.

pub(crate) mod broker;
pub(crate) mod conflict;
mod policy;
mod pools;
mod request;
mod shape;

use self::policy::Policies;
use self::shape::Reading;
use crate::datalog::Facts;
use crate::diagnostic::Diagnostic;
use crate::document::{Document, Node};
use crate::source::{FileId, Sources};

/// The codes of the errors that say that files do not go together, though each may be sound.
pub(crate) const MISMATCHES: [&str; 3] = ["missing-policy", "rival-policies", "rival-pools"];

/// The keys that give a file away, even one that does not parse.
const MARKS: [(&str, Kind); 5] = [
    ("policyGroup", Kind::Policy),
    ("policyName", Kind::Policy),
    ("deployConditions", Kind::Request),
    ("topologyGroup", Kind::Request),
    ("cloudPools", Kind::Pools),
];

/// What a file is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    Policy,
    Request,
    Pools,
}

impl Kind {
    /// What `text` is, by its shape. It is parsed only if it has one of the keys.
    pub fn of(text: &str) -> Option<Self> {
        let is_key = |mark: &str| {
            let follows = |(at, _)| text[at + mark.len()..].trim_start_matches(['"', '\'', ' ']).starts_with(':');
            text.match_indices(mark).any(follows)
        };
        let &(mark, marked) = MARKS.iter().find(|(mark, _)| is_key(mark))?;
        match Document::glance(text) {
            Some(document) => Self::by_shape(document.root()),
            // Other tools' files have a `policyName` too, and are often templates that do not parse.
            None => (mark != "policyName" || is_key("rules")).then_some(marked),
        }
    }

    fn by_shape(root: Node<'_>) -> Option<Self> {
        let has = |node: Node<'_>, key: &str| node.entries().any(|(own, _)| own.text() == Some(key));
        let is_subrequest = |node: Node<'_>| {
            has(node, "deployConditions")
                || node.get("resourceRequirement").is_some_and(|own| has(own, "topologyGroup"))
        };
        if root.get("policyGroup").is_some_and(|group| group.text().is_none())
            || has(root, "policyName") && root.get("rules").is_some_and(Node::is_map)
        {
            Some(Kind::Policy)
        } else if has(root, "cloudPools") {
            Some(Kind::Pools)
        } else {
            // In the paper's Listing 4, the subrequests stand in braces, which makes them the keys of a map.
            let mut subrequests = root.items().chain(root.entries().map(|(key, _)| key)).chain([root]);
            subrequests.any(is_subrequest).then_some(Kind::Request)
        }
    }

    fn noun(self) -> &'static str {
        match self {
            Kind::Policy => "a policy file",
            Kind::Request => "a request",
            Kind::Pools => "a pools file",
        }
    }
}

/// What the files need to know of TOSCA.
pub(crate) struct Surroundings<'a> {
    /// The names of the groups of all topologies, in order, if any topology is loaded.
    pub groups: Option<&'a [String]>,
    /// The bytes of a size such as `4 GB`.
    pub bytes: fn(&str) -> Option<f64>,
}

/// What the files say, and what is wrong with them.
#[derive(Default)]
pub(crate) struct Lowered {
    pub facts: Vec<Facts>,
    pub diagnostics: Vec<Diagnostic>,
    pub left_out: usize,
}

/// Reads each file as what it is said to be.
pub(crate) fn lower(files: &[(Kind, FileId)], sources: &Sources, surroundings: &Surroundings<'_>) -> Lowered {
    let mut lowered = Lowered::default();
    let (mut documents, mut lacks_a_policy) = (Vec::new(), false);
    for &(kind, id) in files {
        let mut reading = Reading::default();
        match parse(kind, id, sources, &mut reading.diagnostics) {
            Ok(document) => documents.push((kind, document, reading)),
            Err(error) => {
                lowered.diagnostics.push(error);
                lowered.left_out += 1;
                lacks_a_policy |= kind == Kind::Policy;
            }
        }
    }
    let mut by_kind = [Vec::new(), Vec::new(), Vec::new()];
    for (kind, document, reading) in &mut documents {
        by_kind[*kind as usize].push((document.root(), reading));
    }
    let [mut policy_files, mut requests, mut pools] = by_kind;
    let policies = Policies::read(&mut policy_files).filter(|_| !lacks_a_policy);
    request::read(&mut requests, policies.as_ref(), surroundings.groups, sources);
    pools::read(&mut pools, policies.as_ref(), surroundings.bytes);
    for (_, _, mut reading) in documents {
        if reading.has_errors() {
            lowered.left_out += 1;
        } else {
            lowered.facts.push(reading.facts);
        }
        reading.diagnostics.sort_by_key(Diagnostic::span);
        lowered.diagnostics.append(&mut reading.diagnostics);
    }
    lowered
}

fn parse<'s>(
    kind: Kind,
    id: FileId,
    sources: &'s Sources,
    findings: &mut Vec<Diagnostic>,
) -> Result<Document<'s>, Diagnostic> {
    let source = sources.get(id);
    if let Some(error) = Diagnostic::malformed_text(id, source) {
        return Err(error);
    }
    let document = Document::parse(id, source.text(), &["description"], findings)?;
    let root = document.root();
    let found = match Kind::by_shape(root) {
        Some(other) if other != kind => other.noun(),
        None if root.get("tosca_definitions_version").is_some() => "a TOSCA file",
        _ => return Ok(document),
    };
    let error = Diagnostic::error("wrong-file", format!("this is {found}, where {} is expected", kind.noun()));
    Err(error.at(root.span()).help("check which file is given to which option"))
}
