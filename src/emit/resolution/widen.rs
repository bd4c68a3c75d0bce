//! Lets the definitions that name an abstract type accept the nodes that replaced it.

use super::ask::Asker;
use super::definitions::Definitions;
use super::trees::{Edit, name};
use crate::diagnostic::Diagnostics;
use crate::document::Tree;

fn feature<'t>(definition: &'t mut Tree, section: &str, feature: &str) -> Option<&'t mut Tree> {
    definition.child_mut(section)?.pairs_mut().into_iter().find(|(own, _)| name(own) == feature).map(|(_, own)| own)
}

/// Returns a line on each change. A type that is built in or imported stays as it is, and `check` has the last word.
pub(super) fn widen(definitions: &mut Definitions, asker: &mut Asker) -> Result<Vec<String>, Diagnostics> {
    let mut changes = Vec::new();
    let query = "type_spelling(_Writer, Writer), updated_node(_Writer, Name, Type)";
    for [writer, requirement, new] in asker.rows(query)? {
        let definition =
            definitions.written_mut("node", &writer).and_then(|own| feature(own, "requirements", &requirement));
        let Some(definition) = definition else { continue };
        let old = definition.word("node").unwrap_or_default();
        changes.push(format!("the requirement `{requirement}` of `{writer}` no longer asks for `{old}`"));
        if new.is_empty() {
            definition.remove("node");
        } else {
            *definition.entry("node") = new.into();
        }
    }
    let query = "type_spelling(_Writer, Writer), tosca_type(_Writer, Kind), outdated_list(_Writer, Own, Key, _T), type_spelling(_T, T)";
    for [writer, kind, capability, key, added] in asker.rows(query)? {
        let definition = definitions.written_mut(&kind, &writer);
        let Some(lister) = definition
            .and_then(|own| if capability.is_empty() { Some(own) } else { feature(own, "capabilities", &capability) })
        else {
            continue;
        };
        // TOSCA 2.0 has another word for it.
        let Some(key) =
            [key.clone(), key.replace("_types", "_node_types")].into_iter().find(|key| lister.child(key).is_some())
        else {
            continue;
        };
        lister.append(&key, [added.as_str().into()]);
        changes.push(format!("`{key}` in `{writer}` now lists `{added}`"));
    }
    Ok(changes)
}
