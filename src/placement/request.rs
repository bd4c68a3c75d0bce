//! A request file: a list of subrequests, as in the paper's Listing 6, or one subrequest alone.

use std::path::{Path, PathBuf};

use hashbrown::HashMap;

use super::policy::Policies;
use super::shape::{File, Name, Reading};
use crate::diagnostic::Diagnostic;
use crate::document::Node;
use crate::source::Sources;

struct Subrequest<'d> {
    name: Name<'d>,
    /// Each a policy and one of its rules.
    conditions: Vec<(Name<'d>, Name<'d>)>,
    group: Option<Name<'d>>,
}

pub(super) fn read(
    files: &mut [File<'_, '_>],
    policies: Option<&Policies<'_>>,
    groups: Option<&[String]>,
    sources: &Sources,
) {
    let requests: Vec<_> = files.iter_mut().map(|(root, reading)| subrequests(*root, reading)).collect();
    let file_of = |name: Name<'_>| sources.get(name.span.file()).name();
    let mut homes = HashMap::<_, Vec<&str>>::new();
    requests.iter().flatten().for_each(|own| homes.entry(own.name.text).or_default().push(file_of(own.name)));
    let policy_names: Vec<_> = policies.iter().flat_map(|policies| policies.rules.keys()).collect();
    for ((root, reading), request) in files.iter_mut().zip(&requests) {
        for (index, Subrequest { name, conditions, group }) in (0_i64..).zip(request) {
            let file = file_of(*name);
            let full = match &homes[name.text][..] {
                [_] => name.text.to_owned(),
                homes => format!("{}@{}", name.text, distinct_end(file, homes)),
            };
            reading.facts.add("placement_request", &[(&full).into(), file.into(), index.into()], name.span);
            for &(policy, rule) in conditions {
                reading.facts.add("deploy_condition", &[&full, policy.text, rule.text].map(Into::into), rule.span);
                match policies.map(|policies| policies.rules.get(policy.text)) {
                    Some(None) => {
                        let message = format!("there is no policy `{}`", policy.text);
                        reading.unknown(Diagnostic::error("unknown-policy", message), policy, &policy_names);
                    }
                    Some(Some(rules)) if rules.binary_search(&rule.text).is_err() => {
                        let message = format!("the policy `{}` has no rule `{}`", policy.text, rule.text);
                        reading.unknown(Diagnostic::error("unknown-rule", message), rule, rules);
                    }
                    _ => {}
                }
            }
            let Some(group) = *group else { continue };
            reading.facts.add("placement_group", &[&full, group.text].map(Into::into), group.span);
            if let Some(known) = groups.filter(|known| known.binary_search_by(|own| (**own).cmp(group.text)).is_err()) {
                let message = format!("no topology has a group `{}`", group.text);
                reading.unknown(Diagnostic::error("unknown-group", message), group, known);
            }
        }
        if policies.is_none() && !reading.has_errors() {
            let error = Diagnostic::error("missing-policy", "this request has no sound policy file to be held to");
            reading.diagnostics.push(error.at(root.span()).help("name its policy file too, or mend that"));
        }
    }
}

/// The shortest end of `path` that none of the other `paths` has.
fn distinct_end(path: &str, paths: &[&str]) -> String {
    let parts: Vec<_> = Path::new(path).components().collect();
    let mut ends = (0..parts.len()).rev().map(|start| parts[start..].iter().collect::<PathBuf>());
    let end = ends.find(|end| paths.iter().all(|other| *other == path || !Path::new(other).ends_with(end)));
    end.map_or_else(|| path.to_owned(), |end| end.display().to_string())
}

fn subrequests<'d>(root: Node<'d>, reading: &mut Reading) -> Vec<Subrequest<'d>> {
    let in_braces: Vec<_> = root.entries().map(|(key, _)| key).filter(|key| key.is_map()).collect();
    let listed = if !in_braces.is_empty() {
        let help = "write `[` and `]` in place of the outer `{` and `}`";
        reading.wrong_shape(root, "a request is a list of subrequests, but these stand in braces", help);
        in_braces
    } else if root.is_map() {
        vec![root]
    } else {
        if root.items().len() == 0 {
            let help = r#"write `[{"name": "web", "deployConditions": {"location": "fra"}}]`"#;
            reading.wrong_shape(root, "a request is a list of one or more subrequests", help);
        }
        root.items().collect()
    };
    let mut seen = HashMap::new();
    let mut read = |node| subrequest(node, reading).filter(|own| reading.is_first(&mut seen, own.name, "subrequests"));
    listed.into_iter().filter_map(&mut read).collect()
}

fn subrequest<'d>(node: Node<'d>, reading: &mut Reading) -> Option<Subrequest<'d>> {
    let [name, conditions, resources] =
        reading.fields(node, "a subrequest", ["name", "deployConditions", "resourceRequirement"], 1);
    if let Some(conditions) = conditions.filter(|conditions| !conditions.is_map()) {
        reading.wrong_shape(conditions, "`deployConditions` must be a map", "give each policy's name one of its rules");
    }
    let condition =
        |(policy, rule)| reading.name(policy, "a policy").zip(reading.name(rule, "the rule of a condition"));
    let conditions = conditions.into_iter().flat_map(Node::entries).filter_map(condition).collect();
    let group = resources.and_then(|node| reading.fields(node, "`resourceRequirement`", ["topologyGroup"], 1)[0]);
    let group = group.and_then(|group| reading.name(group, "`topologyGroup`"));
    Some(Subrequest { name: reading.name(name?, "`name`")?, conditions, group })
}
