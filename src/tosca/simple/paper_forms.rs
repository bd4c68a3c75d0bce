//! Reads four forms that the listings of the `dcc` profile's paper have and TOSCA does not. Each has one meaning, and
//! is taken, with a warning, only in a file that uses the profile.

use hashbrown::HashMap;

use super::Lowering;
use super::shape::Entry;
use crate::document::Node;
use crate::source::Span;
use crate::tosca::dcc::{is_mentioned, paper_form};
use crate::tosca::facets::Facets;

impl Lowering {
    /// The key under which the topology has its nodes.
    pub(super) fn nodes_key(&mut self, topology: Node<'_>) -> &'static str {
        if self.unit.mentions_dcc
            && topology.get("node_templates").is_none()
            && let Some((key, _)) = topology.entries().find(|(key, _)| key.text() == Some("node_template"))
        {
            self.unit.diagnostics.push(paper_form("`node_template`", key.span(), "write `node_templates`"));
            return "node_template";
        }
        "node_templates"
    }

    /// Whether a workload's or trait's type lists its properties under `attributes`. No attribute has `required`.
    pub(super) fn holds_properties(&mut self, definition: Entry<'_>, attributes: Entry<'_>) -> bool {
        let mut entries = attributes.value.entries();
        let is_so = self.unit.mentions_dcc
            && is_mentioned(definition.name)
            && definition.value.get("properties").is_none()
            && entries.len() > 0
            && entries.all(|(_, own)| own.get("required").is_some());
        if is_so {
            let what = "a list of properties under `attributes`";
            self.unit.diagnostics.push(paper_form(what, attributes.span(), "write `properties`"));
        }
        is_so
    }

    /// The entries of a template's `requirements`. A `relationship` that stands `beside` one is noted by its place.
    pub(super) fn requirement_entries<'d>(
        &mut self,
        section: Node<'d>,
        beside: &mut HashMap<Span, Entry<'d>>,
    ) -> Vec<Entry<'d>> {
        if !self.unit.mentions_dcc || !section.is_list() {
            return self.sequence(section, "requirements");
        }
        let mut entries = Vec::new();
        for item in section.items().filter(|item| !item.is_null()) {
            if item.entries().len() == 2
                && let [own, relationship @ Entry { name: "relationship", .. }] =
                    self.sequence(item, "requirements")[..]
                && own.value.text().is_some()
            {
                let help = "indent `node: ...` and `relationship: ...` under the requirement's name";
                self.unit.diagnostics.push(paper_form("a `relationship` beside its requirement", item.span(), help));
                beside.insert(own.span(), relationship);
                entries.push(own);
            } else {
                entries.extend(self.sole_entry(item, "requirements"));
            }
        }
        entries
    }

    /// Records the input of an activity `set_new_image: IMAGE`, if this is one.
    pub(super) fn image_activity(&mut self, inputs: Facets, activity: Entry<'_>) -> bool {
        let is_one = self.unit.mentions_dcc && activity.name == "set_new_image";
        if is_one {
            let help = "write `call_operation: {operation: Workload.set_new_image, inputs: {image: ...}}`";
            self.unit.diagnostics.push(paper_form("the activity `set_new_image`", activity.span(), help));
            self.facet(inputs, Entry { name: "image", ..activity });
        }
        is_one
    }
}
