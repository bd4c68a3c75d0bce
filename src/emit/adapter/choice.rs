//! Settles what each subject of `rules/adaptation.dl` is bound to: by `--map`, else by the evidence, else not at all.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use super::pair::{Asked, Pair};
use crate::catalog::Plan;
use crate::diagnostic::{Diagnostic, first_few};

/// What `--map` binds a property to whose value is to go nowhere.
pub(super) const NOTHING: &str = "none";

/// How many candidates an error names.
const LISTED: usize = 12;

#[derive(Clone)]
pub(super) struct Choice {
    pub label: String,
    pub plan: Option<Plan>,
}

/// A kind and a name.
type Subject = (String, String);

pub(super) type Choices = BTreeMap<Subject, Choice>;

impl From<String> for Choice {
    fn from(label: String) -> Self {
        Self { label, plan: None }
    }
}

/// Whether `given` is the whole of a dotted name, or its end.
fn abbreviates(given: &str, name: &str) -> bool {
    name.strip_suffix(given).is_some_and(|start| start.is_empty() || start.ends_with('.'))
}

/// The items that `given` names in full, or else those that it abbreviates.
fn meant<'a, T>(given: &str, items: &'a [T], name: impl Fn(&T) -> &str) -> Vec<&'a T> {
    let whole: Vec<_> = items.iter().filter(|item| name(item) == given).collect();
    if whole.is_empty() { items.iter().filter(|item| abbreviates(given, name(item))).collect() } else { whole }
}

/// An argument as a shell needs it.
pub(super) fn argument(text: &str) -> String {
    let is_plain = text.chars().all(|letter| letter.is_alphanumeric() || "_-.:=+/@".contains(letter));
    if is_plain { text.to_owned() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}

fn listing(lines: impl ExactSizeIterator<Item = String>) -> String {
    first_few(lines, LISTED).iter().map(|line| format!("\n  {line}")).collect()
}

struct Chooser<'p, 'c> {
    pair: &'p mut Pair<'c>,
    /// The kind and the name of each feature of the node type.
    features: Vec<[String; 2]>,
    /// The requirements of the service.
    needs: Vec<String>,
}

pub(super) fn choose(pair: &mut Pair<'_>, map: &[(String, String)]) -> Asked<Choices> {
    let subjects = pair.rows("adapter_subject($S, $N, Kind, Subject)?", &[])?;
    let (needs, mut features): (Vec<_>, Vec<_>) = subjects.iter().cloned().partition(|[kind, _]| kind == "requirement");
    features.extend(pair.rows("Kind = requirement, allowed_requirement($N, Name, _, _)?", &[])?);
    let bindings = pair.rows("binding($S, $N, Kind, Subject, Label)?", &[])?;
    let mut choices: Choices = bindings.into_iter().map(|[kind, name, label]| ((kind, name), label.into())).collect();
    let mut chooser = Chooser { pair, features, needs: needs.into_iter().map(|[_, name]| name).collect() };
    let (mut errors, mut given) = (Vec::new(), Choices::new());
    for (feature, target) in map {
        match chooser.mapped(feature, target)? {
            Ok((key, choice)) if given.get(&key).is_some_and(|earlier| earlier.label != choice.label) => {
                let error = Diagnostic::error("bad-map", format!("the {} `{}` is mapped twice", key.0, key.1));
                errors.push(error.help("keep one `--map` for it"));
            }
            Ok((key, choice)) => drop(given.insert(key, choice)),
            Err(error) => errors.push(error),
        }
    }
    if errors.is_empty() {
        choices.extend(given);
        for [kind, subject] in subjects {
            if let Entry::Vacant(open) = choices.entry((kind.clone(), subject.clone())) {
                match chooser.unbound(&kind, &subject)? {
                    Ok(choice) => _ = open.insert(choice),
                    Err(error) => errors.push(error),
                }
            }
        }
        errors.extend(chooser.clashes(&choices));
        errors.extend(chooser.policies()?);
    }
    if errors.is_empty() { Ok(choices) } else { pair.fail(errors) }
}

impl Chooser<'_, '_> {
    /// The minimal plans for an operation, and whether they are all.
    fn plans(&mut self, kind: &str, subject: &str) -> Asked<(Vec<Choice>, bool)> {
        let operations = self.pair.rows("adapter_operation($S, $N, $0, Interface, Op, _)?", &[subject])?;
        let Some([interface, name]) = operations.first().filter(|_| kind == "operation") else {
            return Ok((Vec::new(), true));
        };
        let Pair { catalog, service, node_type } = self.pair;
        let plans = catalog.minimal_plans(service, node_type, interface, name)?;
        let labelled = |plan: Plan| {
            let steps: Vec<_> = plan.steps.iter().map(|step| step.operation.to_string()).collect();
            Choice { label: steps.join("+"), plan: Some(plan) }
        };
        Ok((plans.found.into_iter().map(labelled).collect(), !plans.cut_short))
    }

    /// All that the subject may be bound to.
    fn options(&mut self, kind: &str, subject: &str) -> Asked<Vec<Choice>> {
        let labels = self.pair.list("binding_option($S, $N, $0, $1, Label)?", &[kind, subject])?;
        let mut plans = self.plans(kind, subject)?.0;
        plans.retain(|plan| !labels.contains(&plan.label));
        Ok(labels.into_iter().map(Choice::from).chain(plans).collect())
    }

    /// The option that binds the subject to `label`. The node type's side comes first.
    fn flag(&self, kind: &str, subject: &str, label: &str) -> String {
        let (name, target) = if kind == "requirement" { (label, subject) } else { (subject, label) };
        let is_shared = self.features.iter().filter(|[_, other]| other == name).count() > 1;
        let kind = if is_shared { format!("{kind}:") } else { String::new() };
        format!("--map {}", argument(&format!("{kind}{name}={target}")))
    }

    fn mapped(&mut self, feature: &str, target: &str) -> Asked<Result<(Subject, Choice), Diagnostic>> {
        let bad = |message: String| Diagnostic::error("bad-map", message);
        let (service, node_type) = (self.pair.service.clone(), self.pair.node_type.clone());
        let of_kind = |kind: &str| self.features.iter().filter(|[own, _]| own == kind).cloned().collect::<Vec<_>>();
        let narrowed = feature.split_once(':').map(|(kind, name)| (of_kind(kind), name));
        let (features, name) =
            narrowed.filter(|(found, _)| !found.is_empty()).unwrap_or((self.features.clone(), feature));
        let [kind, name] = match meant(name, &features, |[_, name]| name)[..] {
            [only] => only.clone(),
            [] => {
                let error = bad(format!("the type `{node_type}` has no feature `{feature}`"));
                let error = error.help("write `--map FEATURE=TARGET`, with the node type's feature first");
                return Ok(Err(error.suggest(name, features.iter().map(|[_, name]| name.as_str()))));
            }
            ref several => {
                let names = listing(several.iter().map(|[kind, name]| format!("{kind}:{name}")));
                return Ok(Err(
                    bad(format!("`{feature}` could be more than one feature")).help(format!("write one of{names}"))
                ));
            }
        };
        let options = if kind == "requirement" {
            let needs = self.pair.list("binding_option($S, $N, requirement, Own, $0)?", &[&name])?;
            needs.into_iter().filter(|need| self.needs.contains(need)).map(Choice::from).collect()
        } else {
            let mut options = self.options(&kind, &name)?;
            options.extend((kind == "property").then(|| NOTHING.to_owned().into()));
            options
        };
        let found = meant(target, &options, |choice| &choice.label);
        if let [choice] = found[..] {
            let (subject, choice) =
                if kind == "requirement" { (choice.label.clone(), name.into()) } else { (name, choice.clone()) };
            return Ok(Ok(((kind, subject), choice)));
        }
        let (what, shown) = if found.is_empty() { ("no", options.iter().collect()) } else { ("more than one", found) };
        let error = bad(format!("`{service}` has {what} {kind} `{target}` that fits `{name}`"));
        Ok(Err(match &shown[..] {
            [] => error.help(format!("none of its {kind} features has a fitting type")),
            _ => error.help(format!("these fit:{}", listing(shown.iter().map(|choice| choice.label.clone())))),
        }))
    }

    /// For a subject that the rules leave open: the one plan that its parameters single out, or else what to ask.
    fn unbound(&mut self, kind: &str, subject: &str) -> Asked<Result<Choice, Diagnostic>> {
        let mut candidates = self.pair.list("strongest($S, $N, $0, $1, Label)?", &[kind, subject])?;
        if candidates.is_empty() && kind == "operation" && self.pair.holds("plan_is_evidence($N, $0)?", &[subject])? {
            // As with single operations, the boundary comes before the inside.
            let (mut plans, is_complete) = self.plans(kind, subject)?;
            let inside = |choice: &Choice| {
                choice
                    .plan
                    .iter()
                    .flat_map(|plan| &plan.steps)
                    .filter(|step| step.operation.place != "boundary")
                    .count()
            };
            let least = plans.iter().map(inside).min();
            plans.retain(|plan| Some(inside(plan)) == least);
            if let ([plan], true) = (&plans[..], is_complete) {
                return Ok(Ok(plan.clone()));
            }
            candidates = plans.into_iter().map(|plan| plan.label).collect();
        }
        let is_tie = candidates.len() > 1;
        if candidates.is_empty() {
            candidates = self.options(kind, subject)?.into_iter().map(|choice| choice.label).collect();
        }
        let is_served = is_tie
            || kind == "operation" && !candidates.is_empty()
            || self.pair.holds("evidence($S, $N, $0, $1, _, _)?", &[kind, subject])?;
        candidates.extend((is_served && !is_tie && kind == "property").then(|| NOTHING.to_owned()));
        let (service, node_type) = (self.pair.service.clone(), self.pair.node_type.clone());
        let (owner, other) = if kind == "requirement" { (&service, &node_type) } else { (&node_type, &service) };
        let feature = format!("the {kind} `{subject}` of `{owner}`");
        let error = match (is_tie, is_served) {
            (true, _) => Diagnostic::error("needs-map", format!("`{other}` has more than one candidate for {feature}")),
            (_, true) => {
                Diagnostic::error("needs-map", format!("nothing says what in `{other}` is meant by {feature}"))
            }
            _ => Diagnostic::error("no-match", format!("`{other}` has nothing for {feature}")),
        };
        let flags = listing(candidates.iter().map(|label| self.flag(kind, subject, label)));
        let help = match (is_served, candidates.is_empty()) {
            (true, _) => format!("add one of{flags}"),
            (_, false) => format!("if it only goes by another name, state a `synonym`, or add one of{flags}"),
            _ => "`toscalog match` with the same `--service` and `--type` says why".to_owned(),
        };
        Ok(Err(self.pair.at(owner, error.help(help))))
    }

    /// One property of the service cannot take two values.
    fn clashes(&self, choices: &Choices) -> Vec<Diagnostic> {
        let mut taken = BTreeMap::new();
        let properties = choices.iter().filter(|((kind, _), choice)| kind == "property" && choice.label != NOTHING);
        let clash = |((kind, name), Choice { label, .. }): (&Subject, &Choice)| {
            let first = taken.insert(label.clone(), name.clone())?;
            let message = format!("the properties `{first}` and `{name}` would both set `{label}`");
            let help = format!("map one elsewhere, or pass it nowhere with `{}`", self.flag(kind, name, NOTHING));
            Some(Diagnostic::error("needs-map", message).help(help))
        };
        properties.filter_map(clash).collect()
    }

    fn policies(&mut self) -> Asked<Vec<Diagnostic>> {
        let (service, node_type) = (self.pair.service.clone(), self.pair.node_type.clone());
        let policies = self.pair.list("boundary_policy($S, Policy), not policy_applies(Policy, $N)?", &[])?;
        let refused = |policy: &String| {
            let message = format!("the policy type `{policy}` of `{service}` does not apply to `{node_type}`");
            self.pair.at(policy, Diagnostic::error("no-match", message).help("add the node type to its `targets`"))
        };
        Ok(policies.iter().map(refused).collect())
    }
}
