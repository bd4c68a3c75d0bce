//! The places at which two values differ.

use hashbrown::HashMap;
use serde_json::Value as Json;

use crate::document::Node;
use crate::emit::values::function;

/// One step into a value.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Turn {
    Key(String),
    /// The entry of a list that has this `name`.
    Named(String),
    Index(usize),
}

pub(super) struct Difference<'v> {
    pub path: Vec<Turn>,
    pub old: Option<&'v Json>,
    pub new: Option<&'v Json>,
}

impl Turn {
    pub fn follow<'d>(&self, node: Node<'d>) -> Option<(Node<'d>, Node<'d>)> {
        let item = match self {
            Turn::Key(key) => return node.entries().find(|(name, _)| name.spelling() == Some(key)),
            Turn::Named(name) => node.items().find(|item| item.get("name").and_then(Node::text) == Some(name))?,
            Turn::Index(index) => node.items().nth(*index)?,
        };
        Some((item, item))
    }
}

/// A path as in `[web].image`.
pub(super) fn spelt(path: &[Turn]) -> String {
    let spell = |turn: &Turn| match turn {
        Turn::Key(key) => format!(".{key}"),
        Turn::Named(name) => format!("[{name}]"),
        Turn::Index(index) => format!("[{index}]"),
    };
    path.iter().map(spell).collect()
}

/// The members of a map, or of a list whose entries each have a `name` of their own.
fn named(value: &Json) -> Option<Vec<(Turn, &Json)>> {
    if let Json::Object(map) = value {
        return function(value)
            .is_none()
            .then(|| map.iter().map(|(key, member)| (Turn::Key(key.clone()), member)).collect());
    }
    let entry = |item| Some((Turn::Named(Json::get(item, "name")?.as_str()?.to_owned()), item));
    let entries: Vec<_> = value.as_array()?.iter().map(entry).collect::<Option<_>>()?;
    (entries.iter().cloned().collect::<HashMap<_, _>>().len() == entries.len()).then_some(entries)
}

fn pairs<'v>(old: &'v Json, new: &'v Json) -> Vec<(Turn, Option<&'v Json>, Option<&'v Json>)> {
    match (named(old).zip(named(new)), old, new) {
        (Some((before, after)), ..) if old.is_array() == new.is_array() => {
            let mut left: HashMap<_, _> = before.iter().cloned().collect();
            let mut pairs: Vec<_> =
                after.into_iter().map(|(turn, member)| (turn.clone(), left.remove(&turn), Some(member))).collect();
            let removed = before.into_iter().filter(|(turn, _)| left.contains_key(turn));
            pairs.extend(removed.map(|(turn, member)| (turn, Some(member), None)));
            pairs
        }
        (_, Json::Array(before), Json::Array(after)) if before.len() == after.len() => before
            .iter()
            .zip(after)
            .enumerate()
            .map(|(at, (old, new))| (Turn::Index(at), Some(old), Some(new)))
            .collect(),
        _ => Vec::new(),
    }
}

/// The innermost differences. A list whose entries were only reordered differs as a whole.
pub(super) fn differences<'v>(old: Option<&'v Json>, new: Option<&'v Json>) -> Vec<Difference<'v>> {
    if old == new {
        return Vec::new();
    }
    let mut found = Vec::new();
    for (turn, old, new) in old.zip(new).map(|(old, new)| pairs(old, new)).unwrap_or_default() {
        for mut inner in differences(old, new) {
            inner.path.insert(0, turn.clone());
            found.push(inner);
        }
    }
    if found.is_empty() {
        found.push(Difference { path: Vec::new(), old, new });
    }
    found
}
