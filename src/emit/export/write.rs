//! Manifests as the YAML and the JSON that `kubectl` reads.

use rayon::prelude::{IntoParallelRefIterator, ParallelIterator};
use serde_json::{Value as Json, json};

use super::Manifest;
use crate::diagnostic::printable;
use crate::document::Tree;

/// The keys that say what a thing is come before the others, which are in alphabetical order.
const FIRST: [&str; 6] = ["apiVersion", "kind", "metadata", "componentName", "name", "type"];

fn tree(value: &Json) -> Tree {
    match value {
        Json::String(text) => text.as_str().into(),
        Json::Array(items) => Tree::list(items.iter().map(tree)),
        Json::Object(map) => {
            let mut entries: Vec<_> = map.iter().collect();
            entries.sort_by_key(|(key, _)| FIRST.iter().position(|first| first == key).unwrap_or(FIRST.len()));
            Tree::map(entries.into_iter().map(|(key, value)| (key.as_str(), tree(value))))
        }
        // YAML 1.1 takes `1e-7` for text.
        Json::Number(number) if number.is_f64() && number.to_string().contains('e') => {
            let digits = number.as_f64().unwrap_or_default().to_string();
            Tree::Plain(if digits.contains('.') { digits } else { digits + ".0" })
        }
        _ => Tree::Plain(value.to_string()),
    }
}

/// One document for each.
pub(crate) fn to_yaml(manifests: &[Manifest]) -> String {
    manifests.par_iter().map(|manifest| tree(&manifest.body).to_yaml()).collect::<Vec<_>>().join("---\n")
}

/// One object of the kind `List`.
pub(crate) fn to_list(manifests: &[Manifest]) -> Json {
    let mut list = json!({"apiVersion": "v1", "kind": "List"});
    list["items"] = manifests.iter().map(|manifest| manifest.body.clone()).collect();
    list
}

/// A line of comment, for YAML or a shell. YAML 1.1 would also end a line at Unicode's two separators.
pub(crate) fn comment(text: &str) -> String {
    format!("# {}\n", printable(text).replace(['\u{2028}', '\u{2029}'], " "))
}
