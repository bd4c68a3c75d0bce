//! Turns what an element holds into a value, spelt as the same data would be from YAML.

use serde_json::{Map, Value};

use super::Lowering;
use crate::document::{Element, Shape, plain_shape};
use crate::source::Span;
use crate::tosca::facets::Facets;
use crate::tosca::unit::Cell;

/// XML has only text, so a value is a number or a flag where YAML would take it for one.
pub(super) fn scalar(text: &str) -> Value {
    match plain_shape(text) {
        Shape::Bool(flag) => flag.into(),
        Shape::Int(int) => int.into(),
        Shape::Float(float) => float.into(),
        _ => text.into(),
    }
}

/// An element's text, or else a map of its attributes and children, in which a repeated child is a list.
pub(super) fn content(element: Element<'_>) -> Value {
    let plain = element.attributes().filter(|&(_, is_plain, _)| is_plain);
    let attributes = plain.map(|(name, _, value)| (name, scalar(value.text)));
    let mut map = Map::new();
    for (name, value) in attributes.chain(element.children().map(|child| (child.name(), content(child)))) {
        match map.get_mut(name) {
            Some(Value::Array(earlier)) => earlier.push(value),
            Some(earlier) => *earlier = Value::Array(vec![earlier.take(), value]),
            None => drop(map.insert(name.to_owned(), value)),
        }
    }
    let text = element.text();
    if map.is_empty() {
        return scalar(&text);
    }
    if !text.is_empty() {
        map.insert("#text".to_owned(), scalar(&text));
    }
    map.sort_keys();
    Value::Object(map)
}

/// The elements that each stand for a property. TOSCA wraps them in one element, which Winery may leave out.
pub(super) fn properties<'d>(holder: Element<'d>) -> Vec<Element<'d>> {
    let mut properties = Vec::new();
    for child in holder.children().filter(|child| child.name() != "PropertyMappings") {
        let is_wrapper = child.children().next().is_some() || child.name().to_lowercase().ends_with("properties");
        if is_wrapper { properties.extend(child.children()) } else { properties.push(child) }
    }
    properties
}

impl<'d> Lowering<'d> {
    pub(super) fn value(&mut self, value: &Value, span: Span) -> Cell {
        let (kind, members): (_, Vec<_>) = match value {
            Value::Null => return self.unit.text("null"),
            Value::Bool(flag) => return Cell::Bool(*flag),
            Value::Number(number) => {
                return number.as_i64().map_or_else(|| Cell::Float(number.as_f64().unwrap_or_default()), Cell::Int);
            }
            Value::String(text) => return self.unit.text(text),
            Value::Array(items) => ("list", (0..).map(Cell::Int).zip(items).collect()),
            Value::Object(map) => ("map", map.iter().map(|(key, member)| (self.unit.text(key), member)).collect()),
        };
        let json = Cell::Text(self.unit.compose(|out| out.print(value)));
        self.row("value_kind", &[json], &[kind], span);
        for (key, member) in members {
            let member = self.value(member, span);
            self.unit.add("value_member", &[json, key, member], span);
        }
        json
    }

    /// Records the values under a `Properties` element. Winery writes an empty element for a property that has none.
    pub(super) fn property_values(&mut self, facets: Facets, holder: Element<'d>) {
        let mut values = indexmap::IndexMap::<_, (Span, Vec<_>)>::new();
        for property in properties(holder) {
            let value = Some(content(property)).filter(|value| value != "");
            values.entry(property.name()).or_insert((property.span(), Vec::new())).1.extend(value);
        }
        for (name, (span, mut repeats)) in values {
            let Some(value) = (if repeats.len() > 1 { Some(repeats.into()) } else { repeats.pop() }) else { continue };
            let value = self.value(&value, span);
            self.put(facets, name, value, span);
        }
    }
}
