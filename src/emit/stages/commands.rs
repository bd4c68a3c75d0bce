//! The `kubectl` commands that carry a stage out, and those that wait until the cluster has followed.

use std::fmt;

use serde_json::Value as Json;

use super::{CHANGED, RELEASED, State, differing};
use crate::emit::export::{Manifest, bodies};

/// As long as a Deployment may take by default before it counts as failed.
const TIMEOUT: &str = "--timeout=10m";
const PAUSED: &str = "autoscaling.keda.sh/paused";

/// The words of a command line.
pub(crate) struct Command(pub Vec<String>);

/// As a POSIX shell reads it.
impl fmt::Display for Command {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_plain = |word: &str| word.chars().all(|own| own.is_ascii_alphanumeric() || "-_./=:@".contains(own));
        let quoted =
            |word: &String| if is_plain(word) { word.clone() } else { format!("'{}'", word.replace('\'', r"'\''")) };
        out.write_str(&self.0.iter().map(quoted).collect::<Vec<_>>().join(" "))
    }
}

fn kubectl(words: &[&str]) -> Command {
    Command(["kubectl"].iter().chain(words).map(|&word| word.to_owned()).collect())
}

fn about(manifest: &Manifest, verb: [&str; 2]) -> Command {
    let Command(start) = kubectl(&verb);
    Command([start, manifest.identity(), vec![TIMEOUT.to_owned()]].concat())
}

pub(super) fn apply(
    folder: &str,
    [released, changed]: [&[Manifest]; 2],
    before: &State,
    after: &State,
) -> Vec<Command> {
    let kept = bodies(&after.manifests);
    let gone = before.manifests.iter().filter(|own| !kept.contains_key(&own.identity()));
    // `apply` clears what it set last time and no longer finds, which would leave one replica.
    let forget =
        (!released.is_empty()).then(|| kubectl(&["apply", "set-last-applied", "-f", &format!("{folder}/{RELEASED}")]));
    let apply = (!changed.is_empty()).then(|| kubectl(&["apply", "-f", &format!("{folder}/{CHANGED}")]));
    forget.into_iter().chain(apply).chain(gone.map(|own| about(own, ["delete", "--ignore-not-found"]))).collect()
}

fn until(condition: &str, manifest: &Manifest) -> Command {
    about(manifest, ["wait", &format!("--for={condition}")])
}

/// What shows that the object's controller has followed. Nothing does for a kind that has no known status.
fn settled(manifest: &Manifest, was: Option<&Json>) -> Vec<Command> {
    let (name, body) = (manifest.identity(), &manifest.body);
    let is_paused = |body: &Json| body["metadata"]["annotations"][PAUSED] == "true";
    match name[0].split('/').next().unwrap_or_default() {
        "deployment.apps" | "statefulset.apps" | "daemonset.apps" => vec![about(manifest, ["rollout", "status"])],
        "scaledobject.keda.sh" if is_paused(body) => vec![until("condition=Paused", manifest)],
        "scaledobject.keda.sh" if was.is_some_and(is_paused) => vec![until("condition=Paused=false", manifest)],
        "scaledobject.keda.sh" => vec![until("condition=Ready", manifest)],
        "applicationconfiguration.core.oam.dev" => vec![until("condition=Synced", manifest)],
        "application.core.oam.dev" => {
            vec![until("condition=Ready", manifest), until("jsonpath={.status.status}=running", manifest)]
        }
        _ => Vec::new(),
    }
}

/// A runtime passes new images on in its own time, and until then the Deployment looks as if it were done.
fn passed_on(manifest: &Manifest, was: Option<&Json>) -> Vec<Command> {
    let image =
        |body: &Json, at: usize| Some(body["spec"]["template"]["spec"]["containers"][at]["image"].as_str()?.to_owned());
    let images = (0..).map_while(|at| Some((at, image(&manifest.body, at)?)));
    let fresh = images.filter(|(at, own)| was.and_then(|was| image(was, *at)).as_ref() != Some(own));
    let shows =
        |(at, image)| until(&format!("jsonpath={{.spec.template.spec.containers[{at}].image}}={image}"), manifest);
    fresh.map(shows).collect()
}

pub(super) fn wait(changed: &[Manifest], before: &State, after: &State) -> Vec<Command> {
    let earlier = bodies(&before.manifests);
    let mut commands: Vec<_> =
        changed.iter().flat_map(|own| settled(own, earlier.get(&own.identity()).copied())).collect();
    let earlier = bodies(&before.underlying);
    for own in differing(&after.underlying, &before.underlying) {
        let was = earlier.get(&own.identity()).copied();
        let images = passed_on(&own, was);
        if !images.is_empty() {
            commands.extend(images.into_iter().chain(settled(&own, was)));
        }
    }
    commands
}
