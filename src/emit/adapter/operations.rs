//! The operations of an adapter. Each is a plan of one or more calls across the seam.

use std::collections::{BTreeMap, BTreeSet};

use super::choice::Choices;
use super::design::identifier;
use super::pair::{Asked, Pair};
use crate::catalog::{Feed, Plan, Source};
use crate::emit::names::Names;

#[derive(Clone, PartialEq)]
pub(super) struct Parameter {
    pub name: String,
    pub of_type: String,
    pub is_optional: bool,
}

#[derive(Clone, Default, PartialEq)]
pub(super) struct Signature {
    pub inputs: Vec<Parameter>,
    pub outputs: Vec<Parameter>,
}

/// An operation of the seam.
pub(super) struct Call {
    pub label: String,
    pub interface: String,
    pub name: String,
    pub signature: Signature,
    /// What it runs in the service: `workflow`, `node` or `relationship`, then its name, interface and operation.
    pub runs: [String; 4],
}

/// For each parameter by name, where its value comes from.
pub(super) type Wiring = Vec<(String, Source)>;

pub(super) struct Step {
    /// An index into [`Operations::calls`].
    pub call: usize,
    pub inputs: Wiring,
}

/// An operation of the node type.
pub(super) struct Wanted {
    pub subject: String,
    pub interface: String,
    pub name: String,
    /// The name of the wrapper's workflow or plan for it.
    pub workflow: String,
    pub signature: Signature,
    pub steps: Vec<Step>,
    pub outputs: Wiring,
}

#[derive(Default)]
pub(super) struct Operations {
    pub calls: Vec<Call>,
    pub wanted: Vec<Wanted>,
    /// The index of each call, by its label and the text of its signature.
    known: BTreeMap<(String, String), usize>,
    names: BTreeMap<String, Names>,
}

fn signature(rows: Vec<[String; 3]>, optional: &[String]) -> Signature {
    let mut signature = Signature::default();
    for [direction, name, of_type] in rows {
        let is_input = direction == "input";
        let side = if is_input { &mut signature.inputs } else { &mut signature.outputs };
        side.push(Parameter { is_optional: is_input && optional.contains(&name), name, of_type });
    }
    signature
}

/// The signatures of the service's operation, by their texts. A template that refines its type's gives it two.
fn signatures(pair: &mut Pair<'_>, label: &str) -> Asked<Vec<(String, Signature)>> {
    let optional = pair.list("dispensable_input($S, $0, Name)?", &[label])?;
    let mut found = Vec::new();
    for text in pair.list("offered_operation($S, $0, _, _, _, _, Own)?", &[label])? {
        let query =
            "offered_operation($S, $0, _, _, _, _, _Own), to_text(_Own) = $1, _P in _Own, parameter(_P, D, Name, T)?";
        let rows = pair.rows(query, &[label, &text])?;
        found.push((text, signature(rows, &optional)));
    }
    Ok(found)
}

impl Operations {
    pub fn new(pair: &mut Pair<'_>, choices: &Choices, notes: &mut Vec<String>) -> Asked<Self> {
        let mut operations = Self::default();
        let mut workflows = Names::besides([super::design::INNER, super::design::SURPLUS]);
        for [subject, interface, name] in pair.rows("adapter_operation($S, $N, Subject, Interface, Op, _)?", &[])? {
            let choice = &choices[&("operation".to_owned(), subject.clone())];
            let (steps, outputs) = match &choice.plan {
                Some(plan) => operations.planned(pair, &subject, plan, notes)?,
                None => operations.single(pair, &subject, &choice.label)?,
            };
            // An input stays optional only if every step that takes it can do without.
            let mut optional =
                pair.list("parameter_key($N, $0, $1, input, Name, required, false)?", &[&interface, &name])?;
            for step in &steps {
                let inputs = &operations.calls[step.call].signature.inputs;
                for (input, source) in step.inputs.iter().filter(|(_, source)| source.step.is_none()) {
                    let is_needed = inputs.iter().any(|own| own.name == *input && !own.is_optional);
                    optional.retain(|name| !is_needed || *name != source.name);
                }
            }
            let rows = pair.rows("operation_parameter($N, $0, $1, Direction, Name, Type)?", &[&interface, &name])?;
            let (workflow, signature) = (workflows.fresh(&identifier(&subject)), signature(rows, &optional));
            operations.wanted.push(Wanted { subject, interface, name, workflow, signature, steps, outputs });
        }
        Ok(operations)
    }

    fn call(&mut self, pair: &mut Pair<'_>, label: &str, (text, signature): (String, Signature)) -> Asked<usize> {
        if let Some(&known) = self.known.get(&(label.to_owned(), text.clone())) {
            return Ok(known);
        }
        let query =
            "offered_operation($S, $0, _, Holder, I, Op, _), operation_runs($S, $0, Kind, Target, Inner, InnerOp)?";
        let [holder, interface, name, runs @ ..] = pair.rows::<7>(query, &[label])?.pop().unwrap_or_default();
        // The seam inherits the root type's interface, and must not redefine it.
        let interface = match (&*holder, &*interface) {
            (_, "") => "Workflows".to_owned(),
            ("", "Standard") => "ServiceStandard".to_owned(),
            ("", _) => identifier(&interface),
            _ => identifier(&format!("{holder}_{interface}")),
        };
        let name = self.names.entry(interface.clone()).or_default().fresh(&identifier(&name));
        self.known.insert((label.to_owned(), text), self.calls.len());
        self.calls.push(Call { label: label.to_owned(), interface, name, signature, runs });
        Ok(self.calls.len() - 1)
    }

    fn single(&mut self, pair: &mut Pair<'_>, subject: &str, label: &str) -> Asked<(Vec<Step>, Wiring)> {
        let both = "offered_operation($S, $0, _, _, _, _, Own), adapter_operation($S, $N, $1, _, _, _Wanted)";
        let pairs = format!("{both}, serving_parameter(Own, _Wanted, Direction, Name, OwnName)?");
        let pairs = pair.rows::<4>(&pairs, &[label, subject])?;
        let mut own = signatures(pair, label)?;
        // Without parameters there are no pairs, and then it is the empty signature that fits.
        own.retain(|(text, own)| pairs.last().map_or(*own == Signature::default(), |[paired, ..]| paired == text));
        let own = own.pop().unwrap_or_default();
        let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
        for [_, direction, name, own_name] in pairs.into_iter().filter(|[text, ..]| *text == own.0) {
            match &*direction {
                "input" => inputs.push((own_name, Source { step: None, name })),
                _ => outputs.push((name, Source { step: Some(0), name: own_name })),
            }
        }
        Ok((vec![Step { call: self.call(pair, label, own)?, inputs }], outputs))
    }

    fn planned(
        &mut self,
        pair: &mut Pair<'_>,
        subject: &str,
        plan: &Plan,
        notes: &mut Vec<String>,
    ) -> Asked<(Vec<Step>, Wiring)> {
        // Of several values, the latest is what the steps so far have made of the earlier ones.
        let mut wire = |Feed { name, sources }: &Feed| {
            let source = sources.iter().max_by_key(|source| (source.name == *name, source.step))?;
            if sources.len() > 1 {
                let from = source.step.map_or("the caller".into(), |step| format!("`{}`", plan.steps[step].operation));
                notes.push(format!(
                    "in `{subject}`, `{name}` has several sources, and takes `{}` from {from}",
                    source.name
                ));
            }
            Some((name.clone(), source.clone()))
        };
        let inputs: Vec<Wiring> =
            plan.steps.iter().map(|step| step.inputs.iter().filter_map(&mut wire).collect()).collect();
        let outputs: Wiring = plan.outputs.iter().filter_map(&mut wire).collect();
        let mut steps = Vec::new();
        for (index, step) in plan.steps.iter().enumerate() {
            let read = inputs.iter().flatten().chain(&outputs).filter(|(_, source)| source.step == Some(index));
            let read: BTreeSet<_> = read.map(|(_, source)| &source.name).collect();
            let fed: BTreeSet<_> = step.inputs.iter().map(|feed| &feed.name).collect();
            let fits = |(_, own): &(String, Signature)| {
                fed == own.inputs.iter().map(|input| &input.name).collect()
                    && read.is_subset(&own.outputs.iter().map(|output| &output.name).collect())
            };
            let label = step.operation.to_string();
            let own = signatures(pair, &label)?.into_iter().find(fits).unwrap_or_default();
            steps.push(Step { call: self.call(pair, &label, own)?, inputs: inputs[index].clone() });
        }
        Ok((steps, outputs))
    }
}

/// The items in groups, by their keys.
pub(super) fn grouped<'a, T>(items: &'a [T], key: impl Fn(&'a T) -> &'a str) -> BTreeMap<&'a str, Vec<&'a T>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    items.iter().for_each(|item| groups.entry(key(item)).or_default().push(item));
    groups
}
