//! Turns a value into one cell. A list or a map becomes its canonical JSON text, with rows for what it holds.

use super::Lowering;
use super::shape::members;
use crate::document::{Node, Shape};
use crate::tosca::unit::{Cell, Composer};

/// The functions of the Simple Profile. TOSCA 2.0 writes them with a `$`, which facts leave out.
pub(crate) const FUNCTIONS: [&str; 9] = [
    "get_input",
    "get_property",
    "get_attribute",
    "get_operation_output",
    "get_nodes_of_type",
    "get_artifact",
    "concat",
    "join",
    "token",
];

/// A value that has been lowered, with the node that tells text from JSON.
type Lowered<'d> = (Node<'d>, Cell);

impl Lowering {
    pub(super) fn value(&mut self, node: Node<'_>) -> Cell {
        self.value_with_items(node).0
    }

    /// Also returns the members of a list, so that a call's arguments are lowered only once.
    fn value_with_items<'d>(&mut self, node: Node<'d>) -> (Cell, Vec<Lowered<'d>>) {
        let cell = match node.shape() {
            Shape::Null => self.unit.text("null"),
            Shape::Bool(flag) => Cell::Bool(flag),
            Shape::Int(int) => Cell::Int(int),
            Shape::Float(float) => Cell::Float(float),
            Shape::Text(text) => self.unit.text(unescaped(text, self.unit.is_version_2)),
            Shape::List => return self.list(node),
            Shape::Map => self.map(node),
        };
        (cell, Vec::new())
    }

    fn list<'d>(&mut self, node: Node<'d>) -> (Cell, Vec<Lowered<'d>>) {
        let items: Vec<_> = node.items().map(|item| (item, self.value(item))).collect();
        let is_version_2 = self.unit.is_version_2;
        let list = self.collection(node, "list", |out| {
            out.push("[");
            for (index, &item) in items.iter().enumerate() {
                out.push(if index == 0 { "" } else { "," });
                write_json(out, item, is_version_2);
            }
            out.push("]");
        });
        for (index, &(item, cell)) in (0..).zip(&items) {
            self.unit.add("value_member", &[list, Cell::Int(index), cell], item.span());
        }
        (list, items)
    }

    fn map(&mut self, node: Node<'_>) -> Cell {
        let mut entries = Vec::with_capacity(node.entries().len());
        let mut last_items = Vec::new();
        let is_version_2 = self.unit.is_version_2;
        let function = called_function(node, is_version_2);
        let common = function.filter(|function| FUNCTIONS.contains(function));
        for (key, value) in node.entries() {
            // JSON's keys are text, so a key that is a list goes by its JSON.
            let name = match self.name_or_value(key) {
                Cell::Text(name) if key.spelling().is_none() => self.unit.str(name).to_owned().into(),
                _ => std::borrow::Cow::Borrowed(common.or(key.text()).unwrap_or("null")),
            };
            let cell;
            (cell, last_items) = self.value_with_items(value);
            entries.push((name, key, (value, cell)));
        }
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        let map = self.collection(node, "map", |out| {
            out.push("{");
            for (index, (name, _, value)) in entries.iter().enumerate() {
                out.push(if index == 0 { "" } else { "," });
                write_quoted(out, name);
                out.push(":");
                write_json(out, *value, is_version_2);
            }
            out.push("}");
        });
        for (name, key, (_, cell)) in &entries {
            let name = self.unit.text(name);
            self.unit.add("value_member", &[map, name, *cell], key.span());
        }
        if let [(_, key, (argument, cell))] = &entries[..]
            && let Some(name) = function
        {
            let function = self.unit.text(name);
            self.unit.add("function_call", &[map, function], key.span());
            let lone = members(*argument).take(usize::from(!argument.is_list())).map(|argument| (argument, *cell));
            for (index, (argument, cell)) in (0..).zip(lone.chain(last_items)) {
                self.unit.add("function_argument", &[map, Cell::Int(index), cell], argument.span());
            }
        }
        map
    }

    fn collection(&mut self, node: Node<'_>, kind: &str, write: impl FnOnce(&mut Composer<'_>)) -> Cell {
        let json = Cell::Text(self.unit.compose(write));
        let kind = self.unit.text(kind);
        self.unit.add("value_kind", &[json, kind], node.span());
        json
    }
}

/// The function that a value calls, if it is a call.
pub(crate) fn called_function(node: Node<'_>, is_version_2: bool) -> Option<&str> {
    let name = node.entries().next().filter(|_| node.entries().len() == 1)?.0.text()?;
    if is_version_2 {
        name.strip_prefix('$').filter(|name| !name.starts_with('$') && !name.contains(' '))
    } else {
        FUNCTIONS.contains(&name).then_some(name)
    }
}

/// TOSCA 2.0 doubles a leading `$` that starts no call.
fn unescaped(text: &str, is_version_2: bool) -> &str {
    if is_version_2 && text.starts_with("$$") { &text[1..] } else { text }
}

fn write_json(out: &mut Composer<'_>, (node, cell): Lowered<'_>, is_version_2: bool) {
    match (node.shape(), cell) {
        (Shape::Text(text), _) => write_quoted(out, unescaped(text, is_version_2)),
        (_, Cell::Bool(flag)) => out.print(flag),
        (_, Cell::Text(json)) => out.repeat(json),
        // A number is one only if it prints as it is spelt.
        _ => out.push(node.spelling().unwrap_or_default()),
    }
}

fn write_quoted(out: &mut Composer<'_>, text: &str) {
    if text.bytes().any(|byte| byte < b' ' || byte == b'"' || byte == b'\\') {
        out.print(serde_json::Value::from(text));
    } else {
        out.push("\"");
        out.push(text);
        out.push("\"");
    }
}
