//! The types that every file has without importing them, and the names that they go by.
//!
//! There is one set, that of 1.3, whichever version a file declares: a 1.0 service could not match a 1.3 type if
//! each had its own `tosca.nodes.Compute`. Names that 1.3 changed are further names of the same types.

use crate::source::SourceFile;

/// Groups of types whose members' short names may leave the group out.
const OPTIONAL_GROUPS: [&str; 5] = ["network.", "Storage.", "Implementation.", "node.lifecycle.", "relationship."];

/// Names that follow no pattern, each after the full name that it stands for.
const IRREGULAR_NAMES: [(&str, &str); 3] = [
    ("tosca.nodes.Storage.BlockStorage", "tosca.nodes.BlockStorage"),
    ("tosca.nodes.Storage.ObjectStorage", "tosca.nodes.ObjectStorage"),
    ("tosca.nodes.Abstract.Storage", "AbstractStorage"),
];

/// The prefix that marks a name as normative.
pub(super) const PREFIX: &str = "tosca:";

pub(super) fn source() -> SourceFile {
    SourceFile::new("<built-in>", include_str!("normative.yaml"))
}

/// Whether `name` is a primitive type, which no file can redefine.
pub(super) fn is_primitive(name: &str) -> bool {
    matches!(
        name,
        "string" | "integer" | "float" | "boolean" | "timestamp" | "null" | "version" | "range" | "list" | "map"
    ) || matches!(name.strip_prefix("scalar-unit."), Some("size" | "time" | "frequency" | "bitrate"))
}

/// Whether `name` is a primitive type of TOSCA 2.0, which leaves ranges and units to profiles.
pub(super) fn is_primitive_in_2(name: &str) -> bool {
    is_new_in_2(name) || is_primitive(name) && name != "range" && !name.starts_with("scalar-unit.")
}

/// Whether `name` is a primitive type that the Simple Profile does not have.
pub(super) fn is_new_in_2(name: &str) -> bool {
    matches!(name, "bytes" | "nil" | "scalar")
}

/// The short name of the type that Winery's XML rendering of the normative types calls `local`.
pub(super) fn from_xml(local: &str) -> &str {
    match local {
        "ContainerApplication" => "Container.Application",
        "ContainerRuntime" => "Container.Runtime",
        "Image" => "Deployment.Image",
        "VM" => "Deployment.Image.VM",
        _ => local,
    }
}

/// Whether `name` can mean nothing but a type of the Simple Profile, as a short name such as `Compute` can.
pub(super) fn is_unmistakable(name: &str) -> bool {
    name.starts_with(PREFIX) || name.starts_with("tosca.") || is_primitive(name)
}

/// Every name of the built-in type `full`. Each may also follow [`PREFIX`].
pub(super) fn names(full: &str) -> impl Iterator<Item = &str> {
    let short = full.strip_prefix("tosca.").and_then(|rest| Some(rest.split_once('.')?.1));
    let shorter = short.and_then(|short| OPTIONAL_GROUPS.iter().find_map(|group| short.strip_prefix(group)));
    let irregular = IRREGULAR_NAMES.into_iter().filter(move |&(name, _)| name == full).map(|(_, other)| other);
    [full].into_iter().chain(short).chain(shorter).chain(irregular)
}
