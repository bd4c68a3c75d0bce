//! Puts the objects that the mappings make together as each target wants them.

use serde_json::{Value as Json, json};

use super::expression::Scope;
use super::fields::{Component, Node, Ready};
use super::mapping::{Field, Made};
use super::path::Step;
use super::{Manifest, Platform, Target, element};
use crate::diagnostic::Diagnostic;
use crate::emit::service::Findings;

const OAM: &str = "core.oam.dev/v1alpha2";
const KUBEVELA: &str = "core.oam.dev/v1beta1";

/// The kinds of which a KubeVela component has one as its main object, which is all that a trait can patch.
const MAIN_KINDS: [&str; 5] = ["Deployment", "StatefulSet", "DaemonSet", "Job", "CronJob"];

/// What the mapping for `target` made of a node.
struct Share<'a> {
    node: &'a Node<'a>,
    target: Target,
    made: Made<'a>,
}

/// An error, and the node that it is about.
type Fault<'a> = (&'a Node<'a>, Diagnostic);

/// The shares of a component, after each patch has gone into the workload's object of its kind.
struct Shares<'a> {
    workload: Share<'a>,
    traits: Vec<Share<'a>>,
    /// What goes into the main object of a KubeVela component, or null.
    patch: Json,
}

fn patch_main(patch: &mut Json, field: &Field, value: Json) -> Result<(), Diagnostic> {
    // A merge patch replaces a list as a whole.
    if !MAIN_KINDS.contains(&field.kind.as_str()) || field.path.0.iter().any(|step| matches!(step, Step::Index(_))) {
        let message = format!("KubeVela cannot set `{}` in the {} of a component", field.path, field.kind);
        return Err(
            Diagnostic::error("unmapped-field", message).help("give the type an `export_as` fact for `kubevela`")
        );
    }
    field.set(patch, value)
}

impl Platform {
    fn share<'a>(&'a self, node: &'a Node<'a>, scope: &Scope<'_>) -> Result<Share<'a>, Fault<'a>> {
        let is_trait = !std::ptr::eq(node, scope.workload);
        let mapping = |target| {
            let own = self.mappings.get(&node.part.node_type, target).filter(|own| is_trait || own.has_objects());
            Some((target, own?))
        };
        let carried = || mapping(Target::Kubernetes).filter(|_| self.target == Target::Kubevela);
        let (target, mapping) = (mapping(self.target).or_else(carried))
            .ok_or_else(|| (node, Diagnostic::error("unmapped-type", "its type has no mapping")))?;
        Ok(Share {
            node,
            target,
            made: mapping.make(target, &Scope { node, ..*scope }).map_err(|error| (node, error))?,
        })
    }

    fn shares<'a>(&'a self, application: &str, component: &'a Component<'a>) -> Result<Shares<'a>, Fault<'a>> {
        let node = &component.workload;
        let scope = Scope { application, node, workload: node, kinds: &[] };
        let kinds = self.mappings.get(&node.part.node_type, Target::Kubernetes).map(|own| own.kinds(&scope));
        let scope = Scope { kinds: &kinds.transpose().map_err(|error| (node, error))?.unwrap_or_default(), ..scope };
        let mut workload = self.share(node, &scope)?;
        if workload.made.objects.is_empty() {
            return Err((node, Diagnostic::error("unmapped-type", "`export_only_with` leaves it no object")));
        }
        let mut traits = component.traits.iter().map(|own| self.share(own, &scope)).collect::<Result<Vec<_>, _>>()?;
        let all = std::iter::once(&mut workload).chain(&mut traits);
        let patches: Vec<_> = all.map(|share| (share.node, std::mem::take(&mut share.made.patches))).collect();
        let mut patch = Json::Null;
        for (node, (field, value)) in
            patches.into_iter().flat_map(|(node, own)| own.into_iter().map(move |own| (node, own)))
        {
            let key = if workload.target == Target::Kubevela { "type" } else { "kind" };
            let set = match workload.made.objects.iter_mut().find(|object| object[key] == field.kind) {
                Some(object) => field.set(object, value),
                None if workload.target == Target::Kubevela && scope.kinds.contains(&field.kind.as_str()) => {
                    patch_main(&mut patch, field, value)
                }
                None => Err(scope.lacks(&field.kind)),
            };
            set.map_err(|error| (node, error))?;
        }
        Ok(Shares { workload, traits, patch })
    }
}

/// Sets the key unless the list is empty.
fn set_list(object: &mut Json, key: &str, items: impl IntoIterator<Item = Json>) {
    let items: Vec<_> = items.into_iter().collect();
    if !items.is_empty() {
        object[key] = items.into();
    }
}

fn object(api_version: &str, kind: &str, name: &str, (key, value): (&str, Json)) -> Json {
    let mut object = json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}});
    object["spec"][key] = value;
    object
}

fn keyed(key: &str, value: Json) -> Json {
    Json::from_iter([(key, value)])
}

/// A Component, and its entry in the ApplicationConfiguration.
fn oam(component: &Component<'_>, Shares { mut workload, traits, .. }: Shares<'_>) -> (Json, Json) {
    let Component { workload: Node { name, .. }, wiring, .. } = component;
    let mut entry = json!({"componentName": name});
    let output = |(path, name)| json!({"name": name, "fieldPath": path});
    let input = |(name, paths)| json!({"valueFrom": {"dataOutputName": name}, "toFieldPaths": paths});
    set_list(&mut entry, "dataOutputs", wiring.outputs.iter().map(output));
    set_list(&mut entry, "dataInputs", wiring.inputs.iter().map(input));
    set_list(&mut entry, "traits", traits.into_iter().flat_map(|own| own.made.objects).map(|own| keyed("trait", own)));
    (object(OAM, "Component", name, ("workload", workload.made.objects.swap_remove(0))), entry)
}

/// The workload's component, and one more for each trait that is Kubernetes objects.
fn kubevela(component: &Component<'_>, Shares { workload, traits, patch }: Shares<'_>) -> Vec<Json> {
    let as_component = |Share { node, target, mut made }: Share<'_>| {
        let mut own = match target {
            Target::Kubevela => made.objects.swap_remove(0),
            _ => json!({"type": "k8s-objects", "properties": {"objects": made.objects}}),
        };
        own["name"] = node.name.as_str().into();
        own
    };
    let (native, carried): (Vec<_>, Vec<_>) = traits.into_iter().partition(|own| own.target == Target::Kubevela);
    let mut main = as_component(workload);
    set_list(&mut main, "dependsOn", component.wiring.after.iter().map(|name| name.as_str().into()));
    let patch = (!patch.is_null()).then(|| json!({"type": "json-merge-patch", "properties": patch}));
    let stated = main.as_object_mut().and_then(|own| own.remove("traits")?.as_array().cloned()).unwrap_or_default();
    let native = native.into_iter().flat_map(|own| own.made.objects);
    // The patch may replace the containers, so it goes before the traits that add to them.
    set_list(&mut main, "traits", patch.into_iter().chain(stated).chain(native));
    let beside = carried.into_iter().filter(|own| !own.made.objects.is_empty()).map(|share| {
        let mut own = as_component(share);
        own["dependsOn"] = json!([component.workload.name]);
        own
    });
    std::iter::once(main).chain(beside).collect()
}

pub(super) fn manifests(platform: &Platform, ready: &Ready<'_>, findings: &mut Findings) -> Vec<Manifest> {
    let (mut manifests, mut entries) = (Vec::new(), Vec::new());
    let of = |node: &Node<'_>, body| Manifest { node: Some(node.part.node.clone()), body };
    for component in &ready.components {
        match (platform.shares(&ready.name, component), platform.target) {
            (Err((Node { part, .. }, error)), _) => {
                findings.add(element(&part.node), error.within(&format!("`{}`", part.node)));
            }
            (Ok(shares), Target::Oam) => {
                let (own, entry) = oam(component, shares);
                manifests.push(of(&component.workload, own));
                entries.push(entry);
            }
            (Ok(shares), Target::Kubevela) => entries.extend(kubevela(component, shares)),
            (Ok(Shares { workload, traits, .. }), Target::Kubernetes) => {
                for Share { node, made, .. } in std::iter::once(workload).chain(traits) {
                    manifests.extend(made.objects.into_iter().map(|body| of(node, body)));
                }
            }
        }
    }
    let (api_version, kind) = match platform.target {
        Target::Oam => (OAM, "ApplicationConfiguration"),
        Target::Kubevela => (KUBEVELA, "Application"),
        Target::Kubernetes => return manifests,
    };
    manifests
        .push(Manifest { node: None, body: object(api_version, kind, &ready.name, ("components", entries.into())) });
    manifests
}
