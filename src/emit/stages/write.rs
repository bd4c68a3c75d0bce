//! Stages as JSON, and as the files of a folder.

use serde_json::{Value as Json, json};

use super::commands::Command;
use super::{CHANGED, RELEASED, Stage, Stages, WHOLE};
use crate::emit::export::{comment, to_list, to_yaml};

impl Stage {
    fn to_json(&self) -> Json {
        let words = |commands: &[Command]| commands.iter().map(|own| own.0.clone()).collect::<Json>();
        json!({
            "step": self.step,
            "role": self.role,
            "folder": self.folder,
            "recovers": self.recovers,
            "activities": self.activities,
            "apply": words(&self.apply),
            "wait": words(&self.wait),
        })
    }

    /// Says what the stage is, in lines that a shell takes for comments.
    pub fn title(&self) -> String {
        let case = self.recovers.as_ref().map(|failed| format!(", only if {failed} has failed")).unwrap_or_default();
        let idle = if self.apply.is_empty() { ": changes nothing" } else { "" };
        comment(&format!("{}, by the {}{case}{idle}", self.step, self.role))
    }
}

impl Stages {
    fn json(&self, stage: impl Fn(&Stage) -> Json) -> Json {
        let mut all = json!({"workflow": self.workflow, "target": self.target});
        all["stages"] = self.stages.iter().map(stage).collect();
        all
    }

    /// The stages, without their manifests.
    pub fn to_index(&self) -> Json {
        self.json(Stage::to_json)
    }

    pub fn to_json(&self) -> Json {
        self.json(|stage| {
            let mut own = stage.to_json();
            own["manifests"] = to_list(&stage.manifests)["items"].take();
            own
        })
    }

    /// The path and the text of each file.
    pub fn files(&self) -> impl Iterator<Item = (String, String)> {
        let of_stages = self.stages.iter().flat_map(|stage| {
            let waits = stage.wait.iter().map(|command| comment(&format!("Then wait: {command}")));
            let head = stage.title() + &waits.collect::<String>();
            let files = [(WHOLE, &stage.manifests), (CHANGED, &stage.changed), (RELEASED, &stage.released)].into_iter();
            files.filter(|(_, manifests)| !manifests.is_empty()).map(move |(name, manifests)| {
                (format!("{}/{name}", stage.folder), format!("{head}{}", to_yaml(manifests)))
            })
        });
        of_stages.chain([("stages.json".to_owned(), format!("{:#}\n", self.to_index()))])
    }
}
