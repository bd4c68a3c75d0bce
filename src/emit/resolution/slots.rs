//! Finds the names of types and the paths of artifacts in a definition or a template. Values are not searched.

use std::path::{Path, PathBuf};

use super::files::Origin;
use super::trees::{Edit, name};
use crate::diagnostic::Diagnostic;
use crate::document::Tree;
use crate::emit::paths::{relative, whereabouts};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Slot {
    Type,
    /// A requirement's target or relationship, which may be a template.
    TypeOrTemplate,
    Path,
}

/// What is searched: a template assigns values where a type or a parameter defines them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    Definition,
    Template,
}

type Visitor<'v> = &'v mut dyn FnMut(Slot, &mut Tree);

fn values(section: &mut Tree) -> impl Iterator<Item = &mut Tree> {
    section.pairs_mut().into_iter().map(|(_, value)| value)
}

/// Shows each slot of `tree` to `visitor`.
pub(super) fn visit(tree: &mut Tree, side: Side, visitor: Visitor<'_>) {
    let defines = side == Side::Definition;
    let target = if defines { Slot::Type } else { Slot::TypeOrTemplate };
    for (key, value) in tree.pairs_mut() {
        match name(key) {
            "type" | "derived_from" | "capability" | "node_type" | "data_type" | "entry_schema" | "key_schema" => {
                short_or_long(value, Slot::Type, side, visitor);
            }
            "node" | "relationship" => short_or_long(value, target, side, visitor),
            key if defines
                && (key.starts_with("valid_") && key.ends_with("_types") || matches!(key, "members" | "targets")) =>
            {
                value.one_or_more_mut().iter_mut().for_each(|item| visitor(Slot::Type, item));
            }
            "properties" | "attributes" | "inputs" | "outputs" if defines => {
                values(value).for_each(|definition| visit(definition, side, visitor));
            }
            "capabilities" | "requirements" => {
                values(value).for_each(|port| short_or_long(port, target, side, visitor))
            }
            "interfaces" => values(value).for_each(|interface| visit_interface(interface, side, visitor)),
            "artifacts" => values(value).for_each(|artifact| short_or_long(artifact, Slot::Path, side, visitor)),
            "implementation" | "primary" | "dependencies" => {
                value.one_or_more_mut().iter_mut().for_each(|part| short_or_long(part, Slot::Path, side, visitor));
            }
            "node_filter" => {
                let capabilities = value.child_mut("capabilities").map(Tree::pairs_mut).unwrap_or_default();
                capabilities.into_iter().for_each(|(capability, _)| visitor(Slot::Type, capability));
            }
            _ => {}
        }
    }
    if tree.child("repository").is_none()
        && let Some(file) = tree.child_mut("file")
    {
        visitor(Slot::Path, file);
    }
}

/// The same for an interface or an interface type, where any other key is an operation.
pub(super) fn visit_interface(interface: &mut Tree, side: Side, visitor: Visitor<'_>) {
    for (key, value) in interface.pairs_mut() {
        match name(key) {
            "description" | "metadata" | "version" => {}
            "type" | "derived_from" => visitor(Slot::Type, value),
            "inputs" if side == Side::Template => {}
            "inputs" => values(value).for_each(|input| visit(input, side, visitor)),
            "operations" | "notifications" => values(value).for_each(|op| short_or_long(op, Slot::Path, side, visitor)),
            _ => short_or_long(value, Slot::Path, side, visitor),
        }
    }
}

fn short_or_long(tree: &mut Tree, slot: Slot, side: Side, visitor: Visitor<'_>) {
    if tree.spelling().is_some() { visitor(slot, tree) } else { visit(tree, side, visitor) }
}

/// The file on disk that an artifact's path means in the file `home`, if the path is a relative one. What has neither a
/// file nor an extension is taken for the name of an image or the like.
pub(super) fn artifact_file(written: &str, home: &Path, origin: &Origin) -> Result<Option<PathBuf>, Diagnostic> {
    let path = Path::new(written);
    let is_extension =
        |extension: &str| extension.len() <= 5 && extension.starts_with(|first: char| first.is_alphabetic());
    let has_extension = path.extension().and_then(|extension| extension.to_str()).is_some_and(is_extension);
    let looks_like_file = has_extension && !written.contains(char::is_whitespace);
    if written.is_empty() || written.contains(':') || path.is_absolute() {
        return Ok(None);
    }
    if home.ancestors().skip(1).any(Path::is_file) && looks_like_file {
        let message =
            format!("the artifact `{written}` lies in an archive, where the resolved template cannot reach it");
        return Err(origin.uncarried(message, "unpack the CSAR, and name its folder"));
    }
    let mut folders = home.ancestors().skip(1);
    let beside = folders.next().unwrap_or(Path::new("")).join(path);
    let from_root = folders.find(|root| root.join("TOSCA-Metadata").is_dir()).map(|root| root.join(path));
    let existing = [Some(beside.clone()), from_root].into_iter().flatten().find(|file| file.exists());
    Ok(existing.or(looks_like_file.then_some(beside)))
}

/// The way from the `output`, whose whereabouts these are, to `file`. A link to the file itself stays a link.
pub(super) fn from_output(output: &Path, file: &Path) -> String {
    let folder = whereabouts(&Path::new(".").join(file.parent().unwrap_or(file)));
    relative(output, &folder.join(file.file_name().unwrap_or_default()))
}
