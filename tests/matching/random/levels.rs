//! The oracle's second half: the four levels, tried pair by pair with no regard for speed.

use std::collections::BTreeSet;

use super::features::{ANY, Action, Features, Need, Offer};
use super::model::{Model, Named, ROOT, Service};

pub const LEVELS: [&str; 4] = ["exact", "plugin", "flexible", "whitebox"];

/// How one service stands to one node type.
pub struct Verdict {
    pub service: String,
    pub node_type: String,
    /// Whether each of [`LEVELS`] holds.
    pub holds: [bool; 4],
    /// The kind and name of each feature that keeps the pair from the loosest level.
    pub obstacles: BTreeSet<String>,
    /// Whether some operation is served by a plan and by nothing else.
    pub planned: bool,
}

struct Reading<'a> {
    model: &'a Model,
    /// The sets of folded names that synonyms link.
    classes: Vec<BTreeSet<String>>,
}

fn fold(name: &str) -> String {
    name.to_lowercase().replace(['_', '-', '.', ' '], "")
}

/// The base of a collection and its entry type.
fn collection(name: &str) -> Option<(&str, &str)> {
    let bare = ["list", "map"].contains(&name).then_some((name, ANY));
    bare.or_else(|| name.strip_suffix('>')?.split_once('<'))
}

pub fn verdicts(model: &Model) -> Vec<Verdict> {
    let mut classes: Vec<BTreeSet<String>> = Vec::new();
    for (left, right) in &model.synonyms {
        let mut class = BTreeSet::from([fold(left), fold(right)]);
        let linked: Vec<_> = classes.extract_if(.., |other| !other.is_disjoint(&class)).collect();
        class.extend(linked.into_iter().flatten());
        classes.push(class);
    }
    let reading = Reading { model, classes };
    let names = model.node_types.keys().map(String::as_str).chain([ROOT]);
    let types: Vec<_> = names.map(|name| (name, model.of_type(name))).collect();
    let mut verdicts = Vec::new();
    for (name, service) in &model.services {
        let (boundary, inside) = (model.boundary(service), model.inside(service));
        for (node_type, wanted) in &types {
            let refused = reading.refused_policies(service, node_type);
            let (unmet, planned) = reading.whitebox_obstacles(&boundary, &inside, wanted);
            let holds = [
                reading.exact(&boundary, wanted),
                reading.plugin(&boundary, wanted),
                reading.flexible(&boundary, wanted),
                unmet.is_empty(),
            ];
            verdicts.push(Verdict {
                service: name.clone(),
                node_type: (*node_type).to_owned(),
                holds: holds.map(|holds| holds && refused.is_empty()),
                obstacles: &unmet | &refused,
                planned,
            });
        }
    }
    verdicts
}

impl Reading<'_> {
    fn equivalent(&self, left: &str, right: &str) -> bool {
        let (left, right) = (fold(left), fold(right));
        left == right || self.classes.iter().any(|class| class.contains(&left) && class.contains(&right))
    }

    /// `sub ≥ sup`.
    fn extends(&self, sub: &str, sup: &str) -> bool {
        match (collection(sub), collection(sup)) {
            (Some(sub), Some(sup)) => sub.0 == sup.0 && self.extends(sub.1, sup.1),
            _ => sub == ANY || sup == ANY || self.model.lineage(sub).any(|ancestor| ancestor == sup),
        }
    }

    fn refused_policies(&self, service: &Service, node_type: &str) -> BTreeSet<String> {
        let applies = |policy_type: &str| {
            let mut lists = self.model.lineage(policy_type).filter_map(|name| self.model.policy_types.get(name));
            let targets = lists.find(|targets| !targets.is_empty());
            targets.is_none_or(|targets| targets.iter().any(|target| self.extends(node_type, target)))
        };
        let refused = service.policies.iter().filter(|(of_type, target)| target.is_none() && !applies(of_type));
        refused.map(|(of_type, _)| format!("policy {of_type}")).collect()
    }

    fn serves(&self, offer: &Offer, wanted: &Offer) -> bool {
        offer.kind == wanted.kind
            && self.equivalent(&offer.name, &wanted.name)
            && self.extends(&offer.of_type, &wanted.of_type)
    }

    fn allows(&self, declared: &Need, need: &Need) -> bool {
        let aimed = |target: &String| declared.target.as_ref().is_some_and(|declared| self.extends(declared, target));
        self.equivalent(&declared.name, &need.name)
            && self.extends(&declared.capability, &need.capability)
            && need.target.as_ref().is_none_or(aimed)
    }

    fn exact(&self, s: &Features, n: &Features) -> bool {
        let asked = |side: &Features| -> BTreeSet<_> {
            side.needs.iter().map(|need| (need.name.clone(), need.capability.clone())).collect()
        };
        n.offers.is_subset(&s.offers)
            && s.offers.difference(&n.offers).all(Offer::is_like_root)
            && s.actions == n.actions
            && asked(s) == asked(n)
            && self.plugin(s, n)
    }

    fn plugin(&self, s: &Features, n: &Features) -> bool {
        let same = |a: &Action, b: &Action| (&a.name, &a.inputs, &a.outputs) == (&b.name, &b.inputs, &b.outputs);
        n.offers.iter().all(|wanted| s.offers.iter().any(|own| own.name == wanted.name && self.serves(own, wanted)))
            && s.needs.iter().all(|own| n.needs.iter().any(|need| need.name == own.name && self.allows(need, own)))
            && n.actions.iter().all(|wanted| s.actions.iter().any(|own| same(own, wanted)))
    }

    fn flexible(&self, s: &Features, n: &Features) -> bool {
        n.offers.iter().all(|wanted| s.offers.iter().any(|own| self.serves(own, wanted)))
            && s.needs.iter().all(|own| n.needs.iter().any(|need| self.allows(need, own)))
            && n.actions.iter().all(|wanted| s.actions.iter().any(|own| self.performs(own, wanted)))
    }

    /// The unmatched features, and whether a plan was needed.
    fn whitebox_obstacles(&self, s: &Features, inside: &Features, n: &Features) -> (BTreeSet<String>, bool) {
        let actions: Vec<&Action> = s.actions.union(&inside.actions).collect();
        let offers =
            n.offers.iter().filter(|wanted| !s.offers.union(&inside.offers).any(|own| self.serves(own, wanted)));
        let needs = s.needs.iter().filter(|own| !n.needs.iter().any(|need| self.allows(need, own)));
        let (planned, unplanned): (Vec<&Action>, Vec<&Action>) = (n.actions.iter())
            .filter(|wanted| !actions.iter().any(|own| self.performs(own, wanted)))
            .partition(|wanted| self.has_plan(&actions, wanted));
        let offers = offers.map(|offer| format!("{} {}", format!("{:?}", offer.kind).to_lowercase(), offer.name));
        let needs = needs.map(|need| format!("requirement {}", need.name));
        let actions = unplanned.iter().map(|action| format!("operation {}", action.name));
        (offers.chain(needs).chain(actions).collect(), !planned.is_empty())
    }

    fn feeds(&self, given: (&String, &String), taken: (&String, &String)) -> bool {
        self.equivalent(given.0, taken.0) && self.extends(given.1, taken.1)
    }

    /// Each parameter has exactly one partner, as Definition 13 demands.
    fn pair_off(&self, given: &Named<String>, taken: &Named<String>) -> bool {
        given.iter().all(|given| taken.iter().filter(|&taken| self.feeds(given, taken)).count() == 1)
            && taken.iter().all(|taken| given.iter().filter(|&given| self.feeds(given, taken)).count() == 1)
    }

    fn performs(&self, own: &Action, wanted: &Action) -> bool {
        (&own.inputs, &own.outputs) == (&wanted.inputs, &wanted.outputs)
            || self.pair_off(&wanted.inputs, &own.inputs) && self.pair_off(&own.outputs, &wanted.outputs)
    }

    fn has_plan(&self, actions: &[&Action], wanted: &Action) -> bool {
        let mut waiting = actions.to_vec();
        let mut produced = Vec::new();
        while let Some(next) = waiting.iter().position(|step| {
            let available = || wanted.inputs.iter().chain(produced.iter().copied());
            step.inputs.iter().all(|input| available().any(|given| self.feeds(given, input)))
        }) {
            produced.extend(&waiting.swap_remove(next).outputs);
        }
        !wanted.outputs.is_empty()
            && wanted.outputs.iter().all(|output| produced.iter().any(|&given| self.feeds(given, output)))
    }
}
