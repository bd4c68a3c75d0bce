//! Lowers what XML defines outside any type or service: artifact and policy templates, and implementations of types.

use super::Lowering;
use super::shape::tosca_name;
use crate::document::{Element, Word};
use crate::tosca::facets::Facets;
use crate::tosca::unit::{Cell, Kind, Need};

impl<'d> Lowering<'d> {
    /// Declares a definition with the type that its `attribute` names, and returns its kind and name.
    fn shared(&mut self, word: &str, name: Word<'d>, element: Element<'d>, typed: (Kind, &str)) -> [Cell; 3] {
        let subject = [Cell::File, self.unit.text(word), self.unit.text(name.text)];
        // Nothing is matched or inherited through these.
        if let Some(type_name) = self.required_type(element, typed.1, typed.0, Need::Tolerated) {
            self.unit.add_joined("shared_definition", &subject, &[type_name], name.span);
        }
        self.other_attributes(Facets::new("shared_facet", &subject), element, &[typed.1]);
        subject
    }

    pub(super) fn shared_template(&mut self, kind: Kind, template: Element<'d>) {
        let Some(id) = self.required(template, "id") else { return };
        let subject = self.shared(kind.word(), id, template, (kind, "type"));
        let facets = Facets::new("shared_facet", &subject);
        for child in template.children() {
            match tosca_name(child) {
                "Properties" => self.property_values(Facets::new("shared_property", &subject), child),
                "ArtifactReferences" => {
                    for reference in self.listed(child, "ArtifactReference") {
                        let Some(file) = self.required(reference, "reference") else { continue };
                        self.put_text(facets, "file", file.text, file.span);
                    }
                }
                "PropertyConstraints" => self.whole(facets, child),
                _ => self.other_child(facets, child, template),
            }
        }
    }

    pub(super) fn implementation(&mut self, kind: Kind, attribute: &str, implementation: Element<'d>) {
        let Some(name) = self.required(implementation, "name") else { return };
        let facets =
            Facets::new("shared_facet", &self.shared("implementation", name, implementation, (kind, attribute)));
        for child in implementation.children() {
            match tosca_name(child) {
                list @ ("ImplementationArtifacts" | "DeploymentArtifacts") => {
                    for artifact in self.listed(child, list.trim_end_matches('s')) {
                        self.whole(facets, artifact);
                    }
                }
                "Tags" | "DerivedFrom" | "RequiredContainerFeatures" => self.whole(facets, child),
                _ => self.other_child(facets, child, implementation),
            }
        }
    }
}
