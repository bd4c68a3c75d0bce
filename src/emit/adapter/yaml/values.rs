//! How values get into the service's copy: through the inputs that it has, and new ones for its inner properties.

use super::copy::Copy;
use super::{all_named, named, slot};
use crate::diagnostic::Diagnostic;
use crate::document::{Document, Shape, Tree, plain_shape};
use crate::emit::adapter::design::{Feature, Offer};
use crate::emit::adapter::pair::Asked;

impl Copy<'_, '_> {
    pub fn properties(&mut self) -> Asked<()> {
        let query = "inherited_facet($N, property, Name, required, false), not preset($N, Name, _)?";
        let optional = self.pair.list(query, &[])?;
        for feature in self.design.of_kind("property") {
            let mut is_optional = optional.contains(&feature.name);

            if let Some(offer) = &feature.offer {
                let input = match &feature.input {
                    None if offer.is_inside() => self.lift(feature, offer)?,
                    input => input.clone(),
                };
                if let Some(definition) = input.as_ref().and_then(|input| named(self.topology.get("inputs"), input)) {
                    let default = definition.get("default").filter(|value| !value.is_null());
                    is_optional &=
                        default.is_some() || definition.get("required").and_then(Tree::spelling) == Some("false");
                }
                let mapping = match &input {
                    Some(input) => Some(self.scope.parameter_mapping(input)),
                    None if offer.is_inside() => None,
                    None => named(self.old.get("properties"), &offer.name).cloned(),
                };
                let value =
                    self.demanded(feature, offer)?.unwrap_or_else(|| self.scope.call("get_input", &*feature.name));
                self.handover.values.push((feature.seam.clone(), value));
                let mut definition = self.scope.schema(&feature.of_type);
                if is_optional || mapping.is_none() || definition.entries().is_empty() {
                    *definition.entry("required") = (!is_optional && mapping.is_some()).into();
                }
                match mapping {
                    Some(mapping) => self.expose("properties", &feature.seam, definition, mapping),
                    None => *self.seam.entry("properties").entry(&feature.seam) = definition,
                }
            }
            if is_optional {
                self.handover.optional.insert(feature.name.clone());
            }
        }
        Ok(())
    }

    /// The constant that a property is mapped to. The service is right only for that value, so the wrapper asks for it.
    fn demanded(&mut self, feature: &Feature, offer: &Offer) -> Asked<Option<Tree>> {
        if offer.is_inside() || feature.input.is_some() || self.scope.is_two {
            return Ok(None);
        }
        let known =
            self.pair.answers("mapped_value($S, property, $0, Value), not holds_call(Value, _)?", &[&offer.name])?;
        let value = known.values().first().map(|value| self.scope.constant(value, &feature.of_type));
        let clause = |value: &Tree| (feature.name.clone(), Tree::map([("equal", value.clone())]));
        self.demands.extend(value.iter().map(clause));
        Ok(value)
    }

    /// Has an inner property read a new input, whose default is the value that it had.
    fn lift(&mut self, feature: &Feature, offer: &Offer) -> Asked<Option<String>> {
        let Offer { label, name, of_type, place, holder, via } = offer;
        let at = [&**place, holder, via, name];
        let holder_type = self.pair.list("inner_holder($S, $0, $1, $2, Type)?", &at)?.pop().unwrap_or_default();
        if self.pair.holds("inherited_facet($0, property, $1, value, _)?", &[&holder_type, name])? {
            self.notes
                .push(format!("`{label}` is fixed by its type, so the value of `{}` is not passed on", feature.name));
            return Ok(None);
        }
        let is_computed = self.pair.holds("inner_value($S, $0, $1, $2, $3, _V), holds_call(_V, _)?", &at)?;
        let known = self.pair.answers("inner_value($S, $0, $1, $2, $3, Value)?", &at)?;
        let known = known.values().first().map(|value| self.scope.constant(value, of_type));
        let written =
            self.holders(offer, &holder_type).into_iter().find_map(|own| named(own.get("properties"), name).cloned());
        let earlier = written.filter(|value| !value.is_null()).or(known);
        let mut definition = self.scope.schema(of_type);
        match &earlier {
            _ if is_computed => {
                self.notes.push(format!("`{label}` was computed, and now takes the value of `{}`", feature.name));
            }
            Some(value) => *definition.entry("default") = value.clone(),
            None if self
                .pair
                .holds("inherited_facet($0, property, $1, required, false)?", &[&holder_type, name])? =>
            {
                *definition.entry("required") = false.into();
            }
            None => {}
        }
        let input = self.add("inputs", name, definition);
        let value = self.scope.call("get_input", &*input);
        self.holders(offer, &holder_type)
            .into_iter()
            .for_each(|own| *slot(own.entry("properties"), name) = value.clone());
        // A template that copies the holder keeps the value that it had.
        let query = "template_element(_E, $S, $0, Name), element_facet(_E, copy, $1)?";
        for copier in self.pair.list(query, &at)? {
            let template = slot(self.topology.entry(&format!("{place}_templates")), &copier);
            if let Some(value) = earlier.clone().filter(|_| named(template.get("properties"), name).is_none()) {
                *slot(template.entry("properties"), name) = value;
            }
        }
        Ok(Some(input))
    }

    /// The templates, or the relationships inside requirement assignments, that hold an inner feature.
    fn holders(&mut self, offer: &Offer, of_type: &str) -> Vec<&mut Tree> {
        let section = if offer.place == "relationship" { "relationship_templates" } else { "node_templates" };
        let template = slot(self.topology.entry(section), &offer.holder);
        if offer.place != "requirement" {
            return vec![template];
        }
        let mut relationships = Vec::new();
        for assignment in all_named(template.entry("requirements"), &offer.via) {
            if assignment.spelling().is_some() {
                *assignment = Tree::map([("node", assignment.clone())]);
            }
            let relationship = assignment.entry("relationship");
            if relationship.get("type").is_none() {
                let written = relationship.spelling().map(Tree::from);
                *relationship.entry("type") = written.unwrap_or_else(|| self.scope.name(of_type));
            }
            relationships.push(relationship);
        }
        relationships
    }

    pub fn settings(&mut self) -> Asked<()> {
        for setting in &self.design.settings {
            let Some(text) = &setting.value else {
                let mut definition = self.scope.schema(&setting.of_type);
                *definition.entry("required") =
                    self.pair.holds("mandatory_input(_, $S, $0)?", &[&setting.input])?.into();
                if setting.of_type == "any" {
                    let own = self.design.of_kind("property").find(|own| own.name == setting.input);
                    definition
                        .entries_mut()
                        .extend(own.into_iter().flat_map(|own| self.scope.schema(&own.of_type).entries().to_vec()));
                }
                self.expose("properties", &setting.seam, definition, self.scope.parameter_mapping(&setting.input));
                self.handover.values.push((setting.seam.clone(), self.scope.call("get_input", &*setting.input)));
                continue;
            };
            let is_text = self.pair.holds("data_base($0, _Base), _Base in {string, version}?", &[&setting.of_type])?;
            let value = match Document::glance(text) {
                _ if is_text => self.scope.text(text),
                Some(document) => document.root().into(),
                None => {
                    let error = Diagnostic::error("bad-set", format!("the value for `{}` is not YAML", setting.input));
                    return self.pair.fail(vec![error.help("write a list as `[a, b]` and a map as `{key: value}`")]);
                }
            };
            // With the input's constraints on the seam, `check` holds the value to them.
            let mut definition =
                self.scope.schema(if setting.of_type == "any" { guessed_type(&value) } else { &setting.of_type });
            let input = named(self.topology.get("inputs"), &setting.input);
            for key in ["constraints", "validation"] {
                input.and_then(|input| input.get(key)).into_iter().for_each(|own| *definition.entry(key) = own.clone());
            }
            self.expose("properties", &setting.seam, definition, self.scope.parameter_mapping(&setting.input));
            self.handover.values.push((setting.seam.clone(), value));
        }
        Ok(())
    }
}

/// A property needs a type, where an input may go without.
fn guessed_type(value: &Tree) -> &'static str {
    match value {
        Tree::List(_) => "list",
        Tree::Map(_) => "map",
        Tree::Text(_) => "string",
        Tree::Plain(text) => match plain_shape(text) {
            Shape::Bool(_) => "boolean",
            Shape::Int(_) => "integer",
            Shape::Float(_) => "float",
            _ => "string",
        },
    }
}
