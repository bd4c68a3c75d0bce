//! One role's view of the manifests: what they have because of the nodes that the role owns.

use hashbrown::{HashMap, HashSet};
use serde_json::{Map, Value as Json};

use super::{Application, Manifest, Platform, Target, bodies};
use crate::diagnostic::Diagnostics;
use crate::emit::service::{Findings, Service};

/// The keys that tell an entry of a list from the others, in the order in which they are tried.
const ENTRY_KEYS: [&str; 3] = ["name", "componentName", "type"];

/// OAM gives this role the ApplicationConfiguration.
const CONFIGURER: &str = "operator";

pub(crate) struct View {
    pub manifests: Vec<Manifest>,
    /// How to treat them, if an object lacks what another role puts in it.
    pub caution: Option<String>,
}

fn entry_name(entry: &Json) -> Option<&str> {
    ENTRY_KEYS.iter().find_map(|key| entry.get(key)?.as_str())
}

/// What `value` has and `base` has not, with the keys that say where it belongs.
fn beyond(value: &Json, base: Option<&Json>) -> Option<Json> {
    match (value, base) {
        _ if Some(value) == base => None,
        (Json::Object(map), Some(Json::Object(base))) => {
            let mut own: Map<_, _> =
                map.iter().filter_map(|(key, inner)| Some((key.clone(), beyond(inner, base.get(key))?))).collect();
            let kept = map.iter().filter(|(key, _)| ENTRY_KEYS.contains(&key.as_str()));
            let is_empty = own.is_empty();
            own.extend(kept.map(|(key, name)| (key.clone(), name.clone())));
            (!is_empty).then(|| own.into())
        }
        (Json::Array(items), Some(Json::Array(base))) if items.iter().all(|item| entry_name(item).is_some()) => {
            let base: HashMap<_, _> = base.iter().map(|item| (entry_name(item), item)).collect();
            let own: Vec<_> =
                items.iter().filter_map(|item| beyond(item, base.get(&entry_name(item)).copied())).collect();
            (!own.is_empty()).then(|| own.into())
        }
        _ => Some(value.clone()),
    }
}

impl Platform {
    /// The role's part of `whole`, which are the application's manifests.
    pub fn view(
        &self,
        service: &mut Service<'_>,
        application: &Application,
        whole: &[Manifest],
        role: &str,
    ) -> Result<View, Diagnostics> {
        let owners = service.texts("role_owns_node(Role, $S, Node)")?.into_iter();
        let owned: HashSet<_> = owners.filter_map(|[owner, node]| (owner == role).then_some(node)).collect();
        let mut reduced = application.clone();
        reduced.workloads.iter_mut().for_each(|own| own.traits.retain(|part| owned.contains(&part.node)));
        let has_traits = reduced.workloads.iter().any(|own| !own.traits.is_empty());
        let with_role = self.manifests(&reduced, &mut Findings::default());
        reduced.workloads.retain(|own| !owned.contains(&own.part.node));
        reduced.workloads.iter_mut().for_each(|own| own.traits.clear());
        let without = self.manifests(&reduced, &mut Findings::default());
        let (without, whole) = (bodies(&without), bodies(whole));
        let share = |manifest: Manifest| {
            let is_configuration = self.target == Target::Oam && manifest.node.is_none();
            if is_configuration && (role == CONFIGURER || !has_traits) {
                return (role == CONFIGURER).then_some(manifest);
            }
            let mut body = beyond(&manifest.body, without.get(&manifest.identity()).copied())?;
            ["apiVersion", "kind"].into_iter().for_each(|key| body[key] = manifest.body[key].clone());
            for key in ["name", "namespace"] {
                manifest.body["metadata"].get(key).into_iter().for_each(|own| body["metadata"][key] = own.clone());
            }
            Some(Manifest { body, ..manifest })
        };
        let manifests: Vec<_> = with_role.into_iter().filter_map(share).collect();
        let is_partial = manifests.iter().any(|own| whole.get(&own.identity()) != Some(&&own.body));
        let advice = match self.target {
            Target::Kubernetes => format!("apply it only with `kubectl apply --server-side --field-manager {role}`"),
            _ => "do not apply it, as that would remove the rest".into(),
        };
        Ok(View {
            manifests,
            caution: is_partial.then(|| format!("this is only the {role}'s part of these objects: {advice}")),
        })
    }
}
