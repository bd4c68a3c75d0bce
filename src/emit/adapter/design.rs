//! What the documents of an adapter must say, whatever their syntax.

use std::collections::{BTreeMap, BTreeSet};

use super::choice::{self, Choices, NOTHING, argument};
use super::operations::Operations;
use super::pair::{Asked, Pair, spelling};
use super::{AdapterOptions, Binding};
use crate::diagnostic::Diagnostic;
use crate::emit::names::Names;

/// The wrapper's node that the service substitutes for.
pub(super) const INNER: &str = "service";
/// The wrapper's node without behaviour, which holds the requirements that the service does not have.
pub(super) const SURPLUS: &str = "no_behaviour";

/// The features that the new types inherit from the root type.
const INHERITED: [&str; 5] = ["feature", "dependency", "state", "tosca_id", "tosca_name"];

/// A name that needs no quotes in YAML, holds no dot, and is a name in XML.
pub(super) fn identifier(text: &str) -> String {
    let name = text.replace(|letter: char| !letter.is_alphanumeric() && letter != '-', "_");
    if name.starts_with(|first: char| first.is_alphabetic() || first == '_') { name } else { format!("_{name}") }
}

/// A feature of the service. `rules/serving.dl` explains the places.
#[derive(Clone)]
pub(super) struct Offer {
    pub label: String,
    pub name: String,
    pub of_type: String,
    pub place: String,
    pub holder: String,
    pub via: String,
}

impl Offer {
    pub fn is_inside(&self) -> bool {
        self.place != "boundary"
    }
}

/// A capability, a property or an attribute of the node type.
pub(super) struct Feature {
    pub kind: String,
    pub name: String,
    pub of_type: String,
    /// Its name in the seam.
    pub seam: String,
    /// Absent for a property whose value goes nowhere.
    pub offer: Option<Offer>,
    /// The input that the service has for this property already.
    pub input: Option<String>,
}

/// A requirement of the node type.
pub(super) struct Requirement {
    pub name: String,
    pub capability: String,
    /// The node type that it names, or "".
    pub target: String,
    /// The relationship type that it names, or "".
    pub relationship: String,
    /// The upper one may be `unbounded`.
    pub bounds: [String; 2],
    /// Its name in the seam, or on the node without behaviour.
    pub seam: String,
    /// The requirements of the service that it fulfils.
    pub needs: Vec<String>,
}

/// An input of the service that no bound property feeds.
pub(super) struct Setting {
    pub input: String,
    pub of_type: String,
    pub seam: String,
    /// From `--set`. Without one, it takes the node type's property of its name.
    pub value: Option<String>,
}

pub(super) struct Design {
    pub name: String,
    pub seam_type: String,
    pub surplus_type: String,
    pub features: Vec<Feature>,
    pub requirements: Vec<Requirement>,
    pub operations: Operations,
    pub settings: Vec<Setting>,
    pub bindings: Vec<Binding>,
    pub notes: Vec<String>,
}

impl Design {
    pub fn new(pair: &mut Pair<'_>, options: &AdapterOptions) -> Asked<Self> {
        let choices = choice::choose(pair, &options.map)?;
        let short = spelling(&pair.node_type).rsplit('.').next().unwrap_or_default();
        let name = identifier(&format!("{}_as_{short}", spelling(&pair.service)));
        let mut names = Names::besides(INHERITED);
        let mut notes = Vec::new();
        let features = features(pair, &choices, &mut names)?;
        let settings = settings(pair, &features, &options.set, &mut names)?;
        let requirements = requirements(pair, &choices, &mut names)?;
        let operations = Operations::new(pair, &choices, &mut notes)?;

        let binding = |kind: &str, name: &str, targets| Binding { kind: kind.into(), name: name.into(), targets };
        let labels = |feature: &Feature| feature.offer.iter().map(|offer| offer.label.clone()).collect();
        let mut bindings: Vec<_> = features.iter().map(|own| binding(&own.kind, &own.name, labels(own))).collect();
        bindings.extend(requirements.iter().map(|own| binding("requirement", &own.name, own.needs.clone())));
        for operation in &operations.wanted {
            let steps = operation.steps.iter().map(|step| operations.calls[step.call].label.clone());
            bindings.push(binding("operation", &operation.subject, steps.collect()));
        }
        let (seam_type, surplus_type) = (format!("{name}_Service"), format!("{name}_NoBehaviour"));
        Ok(Self { name, seam_type, surplus_type, features, requirements, operations, settings, bindings, notes })
    }

    pub fn of_kind<'d>(&'d self, kind: &'d str) -> impl Iterator<Item = &'d Feature> {
        self.features.iter().filter(move |feature| feature.kind == kind)
    }

    /// The features of a kind that cross the seam, each with what it finds there.
    pub fn bound<'d>(&'d self, kind: &'d str) -> impl Iterator<Item = (&'d Feature, &'d Offer)> {
        self.of_kind(kind).filter_map(|feature| Some((feature, feature.offer.as_ref()?)))
    }

    /// The requirements that the service has, or else those that it has not.
    pub fn needed(&self, is_needed: bool) -> impl Iterator<Item = &Requirement> {
        self.requirements.iter().filter(move |requirement| requirement.needs.is_empty() != is_needed)
    }

    pub fn description(pair: &Pair<'_>) -> String {
        format!("Adapts the service {} to the node type {}.", spelling(&pair.service), spelling(&pair.node_type))
    }
}

fn features(pair: &mut Pair<'_>, choices: &Choices, names: &mut Names) -> Asked<Vec<Feature>> {
    let mut offers = BTreeMap::new();
    for [kind, label, name, of_type, place, holder, via] in
        pair.rows("offered_feature($S, Kind, Label, Name, Type, Place, Holder, Via)?", &[])?
    {
        offers.insert((kind, label.clone()), Offer { label, name, of_type, place, holder, via });
    }
    let inputs = pair.table("property_input($S, Label, Input)?", &[])?;
    let mut features = Vec::new();
    for [kind, name, of_type] in pair.rows("adapter_feature($S, $N, Kind, Name, Type)?", &[])? {
        let label = &choices[&(kind.clone(), name.clone())].label;
        let offer = offers.get(&(kind.clone(), label.clone())).cloned();
        debug_assert!(offer.is_some() || label == NOTHING);
        let seam = names.fresh(offer.as_ref().map_or(&name, |offer| &offer.name));
        let input = inputs.get(label).filter(|_| kind == "property").cloned();
        features.push(Feature { kind, name, of_type, seam, offer, input });
    }
    // An input takes one value. An inner property that comes too late for it gets an input of its own.
    let mut taken = BTreeSet::new();
    for is_inside in [false, true] {
        for feature in features.iter_mut().filter(|own| own.offer.as_ref().is_some_and(|o| o.is_inside() == is_inside))
        {
            if feature.input.clone().is_none_or(|input| taken.insert(input)) {
                continue;
            }
            let input = feature.input.take().unwrap_or_default();
            if !is_inside {
                let message = format!("the property `{}` and another would both set the input `{input}`", feature.name);
                let flag = argument(&format!("property:{}={NOTHING}", feature.name));
                let help = format!("map one elsewhere, or pass it nowhere with `--map {flag}`");
                return pair.fail(vec![Diagnostic::error("needs-map", message).help(help)]);
            }
        }
    }
    Ok(features)
}

fn requirements(pair: &mut Pair<'_>, choices: &Choices, names: &mut Names) -> Asked<Vec<Requirement>> {
    let query = "adapter_requirement($S, $N, Name, Type, Target), requirement_occurrences($N, Name, Min, Max)?";
    let mut relationships = pair.table("inherited_facet($N, requirement, Name, relationship, Type)?", &[])?;
    let requirement = |[name, capability, target, min, max]: [String; 5]| {
        let fulfilled = choices.iter().filter(|((kind, _), choice)| kind == "requirement" && choice.label == name);
        let needs: Vec<_> = fulfilled.map(|((_, need), _)| need.clone()).collect();
        let seam = names.fresh(needs.first().unwrap_or(&name));
        let relationship = relationships.remove(&name).unwrap_or_default();
        Requirement { name, capability, target, relationship, bounds: [min, max], seam, needs }
    };
    Ok(pair.rows(query, &[])?.into_iter().map(requirement).collect())
}

fn settings(
    pair: &mut Pair<'_>,
    features: &[Feature],
    given: &[(String, String)],
    names: &mut Names,
) -> Asked<Vec<Setting>> {
    let (service, node_type) = (pair.service.clone(), pair.node_type.clone());
    // XML has no inputs, and takes its values through the properties of its boundary.
    let is_xml = pair.holds("closed_boundary($S)?", &[])?;
    let query = if is_xml { "boundary_feature($S, property, Name, Type)?" } else { "service_input($S, Name, Type)?" };
    let inputs = pair.table(query, &[])?;
    let feeder = |input: &String| {
        let is_offer = |feature: &Feature| feature.offer.as_ref().is_some_and(|offer| offer.label == *input);
        let properties = || features.iter().filter(|feature| feature.kind == "property");
        properties().find(|feature| if is_xml { is_offer(feature) } else { feature.input.as_ref() == Some(input) })
    };
    let (mut settings, mut errors) = (Vec::<Setting>::new(), Vec::new());
    for (input, value) in given {
        let bad = |message: String, help: &str| Diagnostic::error("bad-set", message).help(help);
        if let Some(feature) = feeder(input) {
            let flag = argument(&format!("property:{}={NOTHING}", feature.name));
            let message = format!("the input `{input}` takes the property `{}` of `{node_type}`", feature.name);
            errors.push(bad(message, &format!("leave this `--set` out, or add `--map {flag}`")));
        } else if settings.iter().any(|setting| setting.input == *input) {
            errors.push(bad(format!("the input `{input}` is set twice"), "keep one `--set` for it"));
        } else if let Some(of_type) = inputs.get(input).cloned() {
            settings.push(Setting {
                input: input.clone(),
                of_type,
                seam: names.fresh(input),
                value: Some(value.clone()),
            });
        } else {
            let error = bad(format!("`{service}` has no input `{input}`"), "write `--set INPUT=VALUE`");
            errors.push(error.suggest(input, inputs.keys().map(String::as_str)));
        }
    }
    for input in pair.list("namesake_input($S, $N, Name)?", &[])? {
        if feeder(&input).is_none() && given.iter().all(|(name, _)| *name != input) {
            settings.push(Setting { of_type: inputs[&input].clone(), seam: names.fresh(&input), input, value: None });
        }
    }
    for [element, input] in pair.rows("mandatory_input(Input, $S, Name)?", &[])? {
        if feeder(&input).is_none() && settings.iter().all(|setting| setting.input != input) {
            let message = format!("`{service}` needs the input `{input}`, which `{node_type}` cannot supply");
            let of_type = inputs.get(&input).map_or("any", |of_type| spelling(of_type));
            let help =
                format!("add `--set {}`, with a value of the type `{of_type}`", argument(&format!("{input}=VALUE")));
            errors.push(pair.at(&element, Diagnostic::error("needs-set", message).help(help)));
        }
    }
    if errors.is_empty() { Ok(settings) } else { pair.fail(errors) }
}
