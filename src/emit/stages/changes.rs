//! Makes one change of a step to the application.

use serde_json::Value as Json;

use crate::diagnostic::{Diagnostic, listing};
use crate::emit::export::Part;
use crate::emit::values::text;

pub(super) enum Edit {
    Set(Json),
    Clear,
    /// Back to what the template has.
    Restore,
}

/// A key in one entry of a list.
pub(super) struct Entry {
    /// The input that names the entry.
    pub selector: String,
    /// A list with one entry needs none.
    pub name: Option<String>,
    pub key: String,
}

pub(super) struct Change {
    /// The path of the activity.
    pub place: String,
    pub node: String,
    pub property: String,
    pub entry: Option<Entry>,
    pub edit: Edit,
}

impl Change {
    /// The position in `list` of the entry that is meant.
    fn position(&self, Entry { selector, name, .. }: &Entry, list: Option<&Json>) -> Result<usize, Diagnostic> {
        let Self { node, property, .. } = self;
        let entries = list.and_then(Json::as_array).into_iter().flatten();
        let names: Vec<_> = entries.map(|entry| text(&entry["name"]).unwrap_or_default()).collect();
        let help = format!("pass `{selector}` with one of {}", listing(&names));
        let (code, message) = match name {
            None if names.len() == 1 => return Ok(0),
            Some(name) if let Some(position) = names.iter().position(|own| own == name) => return Ok(position),
            _ if names.is_empty() => {
                return Err(Diagnostic::error("unknown-entry", format!("`{node}` has no `{property}`")));
            }
            None => ("ambiguous-entry", format!("`{node}` has {} `{property}`, and this names none", names.len())),
            Some(name) => ("unknown-entry", format!("none of the `{property}` of `{node}` is named `{name}`")),
        };
        Err(Diagnostic::error(code, message).help(help))
    }

    /// Changes the node's `part`, which the template has as `template`.
    pub fn make(&self, part: Option<&mut Part>, template: Option<&Part>) -> Result<(), Diagnostic> {
        let original = || template?.fields.get(&self.property);
        let value = match (&self.edit, &self.entry) {
            (Edit::Set(value), _) => Some(value),
            (Edit::Clear, _) => None,
            (Edit::Restore, None) => original(),
            (Edit::Restore, Some(entry)) => {
                let position = self.position(entry, original())?;
                original().and_then(|list| list[position].get(&entry.key))
            }
        };
        let missing = || Diagnostic::error("unsupported-step", format!("`{}` has no place for this change", self.node));
        let Part { fields, set_by_steps, .. } = part.ok_or_else(missing)?;
        match self.edit {
            Edit::Set(_) => set_by_steps.insert(self.property.clone()),
            Edit::Clear | Edit::Restore => set_by_steps.remove(&self.property),
        };
        if let Some(entry) = &self.entry {
            let position = self.position(entry, fields.get(&self.property))?;
            let own =
                fields.get_mut(&self.property).and_then(|list| list[position].as_object_mut()).ok_or_else(missing)?;
            own.remove(&entry.key);
            own.extend(value.map(|value| (entry.key.clone(), value.clone())));
        } else {
            fields.remove(&self.property);
            fields.extend(value.map(|value| (self.property.clone(), value.clone())));
        }
        Ok(())
    }
}
