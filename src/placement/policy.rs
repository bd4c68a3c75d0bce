//! A policy file: one policy, as in the paper's Listing 1, or a policy group, as in its Listing 3.
//!
//! Policies of different names make one group, whatever files they are in. Two groups, or two policies of one name,
//! are alternatives, and neither is chosen.

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::HashMap;

use super::shape::{File, Name, Reading, rivals};
use crate::diagnostic::Diagnostic;
use crate::document::Node;

const SETTINGS: [(&str, [&str; 2]); 2] =
    [("selectAlgorithm", ["random", "all"]), ("evaluateStrategy", ["strict", "easy"])];

/// The claim of a file that speaks for a whole group. No policy has this name.
const GROUP: &str = "";

/// The names that requests and pools may use.
#[derive(Default)]
pub(super) struct Policies<'d> {
    /// The rules of each policy, in order.
    pub rules: BTreeMap<&'d str, Vec<&'d str>>,
    pub contexts: BTreeSet<&'d str>,
}

impl<'d> Policies<'d> {
    /// Nothing, unless there are files and all of them can be used.
    pub fn read(files: &mut [File<'d, '_>]) -> Option<Self> {
        let mut policies = Self::default();
        let claims: Vec<_> = files.iter_mut().map(|(root, reading)| policies.file(*root, reading)).collect();
        for ((_, reading), rival) in files.iter_mut().zip(rivals(&claims)) {
            let Some((name, other)) = rival else { continue };
            let message = match name.text {
                GROUP => "two policy groups are loaded, and neither is used".to_owned(),
                name => format!("two files define the policy `{name}`, and neither is used"),
            };
            let error = Diagnostic::error("rival-policies", message).at(name.span).label(other, "the other one");
            reading.diagnostics.push(error.help("name the one file that you mean, and not a folder that holds both"));
        }
        (!files.is_empty() && files.iter().all(|(_, reading)| !reading.has_errors())).then_some(policies)
    }

    /// Returns what the file claims: to be the group, and the names of its policies.
    fn file(&mut self, root: Node<'d>, reading: &mut Reading) -> Vec<Name<'d>> {
        let [(select, _), (strategy, _)] = SETTINGS;
        let is_group = root.get("policyName").is_none() && root.get("rules").is_none();
        let (members, settings) = if is_group {
            let [group, settings @ ..] = reading.fields(root, "a policy group", ["policyGroup", select, strategy], 1);
            let members: Vec<_> =
                group.map(|group| reading.list(group, "`policyGroup`")).into_iter().flatten().collect();
            let fields = |member| reading.fields(member, "a policy", ["policyName", "rules"], 2);
            (members.into_iter().map(fields).collect(), settings)
        } else {
            let [name, rules, settings @ ..] =
                reading.fields(root, "a policy", ["policyName", "rules", select, strategy], 2);
            (vec![[name, rules]], settings)
        };
        let mut claims = Vec::new();
        if is_group || settings.iter().any(Option::is_some) {
            claims.push(Name { text: GROUP, span: root.span() });
        }
        for ((key, options), value) in SETTINGS.into_iter().zip(settings) {
            let Some(value) = value.and_then(|value| reading.name(value, &format!("`{key}`"))) else { continue };
            if !options.contains(&value.text) {
                let error = Diagnostic::error("unknown-option", format!("there is no `{key}` `{}`", value.text));
                reading.unknown(error, value, &options);
            }
            reading.facts.add("placement_setting", &[key.into(), value.text.into()], value.span);
        }
        let mut seen = HashMap::new();
        for [name, rules] in members {
            let Some(name) = name.and_then(|name| reading.name(name, "`policyName`")) else { continue };
            if let Some(rules) = rules.filter(|_| reading.is_first(&mut seen, name, "policies")) {
                self.policy(name, rules, reading);
                claims.push(name);
            }
        }
        claims
    }

    fn policy(&mut self, policy: Name<'d>, rules: Node<'d>, reading: &mut Reading) {
        if !rules.is_map() {
            reading.wrong_shape(rules, "`rules` must be a map", "give each rule's name a list of contexts");
        }
        let known = self.rules.entry(policy.text).or_default();
        for (rule, contexts) in rules.entries() {
            let Some(rule) = reading.name(rule, "a rule") else { continue };
            known.push(rule.text);
            reading.facts.add("placement_rule", &[policy.text.into(), rule.text.into()], rule.span);
            for context in reading.list(contexts, "the contexts of a rule") {
                let Some(context) = reading.name(context, "a context") else { continue };
                self.contexts.insert(context.text);
                let row = [policy.text, rule.text, context.text].map(Into::into);
                reading.facts.add("placement_allows", &row, context.span);
            }
        }
        known.sort_unstable();
    }
}
