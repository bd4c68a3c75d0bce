//! Lowers an XML schema: each global element and named type becomes a data type, whose properties are the elements
//! and attributes that it holds. Groups are not followed, and facets of simple types are not read.

use hashbrown::HashSet;

use super::{Lowering, XML_SCHEMA, located, values};
use crate::document::{Element, Word};
use crate::tosca::facets::Facets;
use crate::tosca::unit::{Cell, Kind};

fn is_standard(element: &Element<'_>) -> bool {
    element.namespace() == XML_SCHEMA
}

impl<'d> Lowering<'d> {
    pub(super) fn schema(&mut self, schema: Element<'d>) {
        let outer = self.namespace;
        self.namespace = schema.attribute("targetNamespace").map_or(outer, |namespace| namespace.text);
        let types = schema.all("complexType").chain(schema.all("simpleType"));
        let type_names: HashSet<_> = types.filter_map(|named| Some(named.attribute("name")?.text)).collect();
        for child in schema.children().filter(is_standard) {
            match (child.name(), child.attribute("name"), child.attribute("schemaLocation")) {
                ("import" | "include", _, Some(location)) => {
                    self.unit.hints.push(located(location.text, location.span))
                }
                // Elements and types have names of their own, and an element usually shares its name with its type.
                ("element", Some(name), _) if type_names.contains(name.text) => {}
                ("element" | "complexType" | "simpleType", Some(name), _) => {
                    self.define(Kind::Data, (self.namespace, name), child, |lowering, this| {
                        lowering.members(this, child);
                        lowering.base(child)
                    });
                }
                _ => {}
            }
        }
        self.namespace = outer;
    }

    /// The type that a declaration names, extends or restricts.
    fn base(&mut self, declaration: Element<'d>) -> Option<Cell> {
        if let Some(word) = ["type", "base", "ref"].into_iter().find_map(|name| declaration.attribute(name)) {
            return self.data_type(declaration, word);
        }
        let wrappers = ["complexType", "simpleType", "complexContent", "simpleContent", "extension", "restriction"];
        self.base(declaration.children().filter(is_standard).find(|child| wrappers.contains(&child.name()))?)
    }

    fn members(&mut self, this: Cell, holder: Element<'d>) {
        for child in holder.children().filter(is_standard) {
            match child.name() {
                "element" | "attribute" => self.member(this, child),
                "annotation" => {}
                _ => self.members(this, child),
            }
        }
    }

    fn member(&mut self, this: Cell, member: Element<'d>) {
        let Some(name) = member.attribute("name").or(member.attribute("ref")) else { return };
        let local = name.text.rsplit(':').next().unwrap_or(name.text);
        let facets = self.feature(this, "property", Word { text: local, ..name });
        self.member_type(facets, member, name);
        // A template gives only initial values, and TOSCA lets it leave out what the schema requires.
        self.put(facets, "required", Cell::Bool(false), name.span);
        for (attribute, key) in [("default", "default"), ("fixed", "value")] {
            let Some(word) = member.attribute(attribute) else { continue };
            let value = self.value(&values::scalar(word.text), word.span);
            self.put(facets, key, value, word.span);
        }
    }

    fn member_type(&mut self, facets: Facets, member: Element<'d>, name: Word<'d>) {
        let Some(base) = self.base(member) else { return };
        if member.attribute("maxOccurs").is_some_and(|max| !matches!(max.text, "0" | "1")) {
            self.put_text(facets, "type", "list", name.span);
            self.put(facets, "entry_schema", base, name.span);
        } else {
            self.put(facets, "type", base, name.span);
        }
    }
}
