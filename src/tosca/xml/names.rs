//! Qualified names: how they are kept, and how a prefix in an attribute becomes a reference to a type.

use std::path::Path;

use hashbrown::HashSet;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::{Lowering, TOSCA, XML_SCHEMA};
use crate::document::{Element, Word};
use crate::tosca::unit::{Cell, Import, Kind, Need, Unit};

/// What Winery escapes in the name of a folder.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'*');

/// The kinds of definition that have a folder in a Winery repository, as their files are named.
const REPOSITORY_FILES: [(&str, Option<Kind>); 11] = [
    ("NodeType", Some(Kind::Node)),
    ("RelationshipType", Some(Kind::Relationship)),
    ("CapabilityType", Some(Kind::Capability)),
    ("RequirementType", Some(Kind::Requirement)),
    ("ArtifactType", Some(Kind::Artifact)),
    ("PolicyType", Some(Kind::Policy)),
    ("ServiceTemplate", None),
    ("ArtifactTemplate", None),
    ("PolicyTemplate", None),
    ("NodeTypeImplementation", None),
    ("RelationshipTypeImplementation", None),
];

pub(super) fn qualified(namespace: &str, name: &str) -> String {
    format!("{{{namespace}}}{name}")
}

/// The namespace and the rest of a qualified name.
pub(in crate::tosca) fn split_name(name: &str) -> Option<(&str, &str)> {
    name.strip_prefix('{')?.split_once('}')
}

/// A name without its namespace, if it has one.
pub(in crate::tosca) fn local_name(name: &str) -> &str {
    split_name(name).map_or(name, |(_, local)| local)
}

pub(in crate::tosca) fn is_oasis_namespace(namespace: &str) -> bool {
    namespace.starts_with("http://docs.oasis-open.org/tosca/")
}

/// The namespaces in which a unit looks for the types of its properties.
pub(in crate::tosca) fn data_namespaces(unit: &Unit) -> impl Iterator<Item = &str> {
    let data = unit.references.iter().filter(|reference| reference.kind == Kind::Data);
    data.filter_map(|reference| Some(split_name(unit.str(reference.name))?.0))
}

/// A Winery repository has no imports, since a type's name says where its file is: `kinds/namespace/name/Kind.tosca`.
pub(super) fn hint_at_repository(path: &str, unit: &mut Unit) {
    let stem = Path::new(path).file_stem().and_then(|stem| stem.to_str());
    if !REPOSITORY_FILES.iter().any(|&(name, _)| Some(name) == stem) {
        return;
    }
    let mut seen = HashSet::new();
    let mut hints = Vec::new();
    for reference in unit.references.iter().filter(|reference| seen.insert((reference.kind, unit.str(reference.name))))
    {
        let Some((namespace, name)) = split_name(unit.str(reference.name)) else { continue };
        let Some((file, _)) = REPOSITORY_FILES.iter().find(|(_, kind)| *kind == Some(reference.kind)) else { continue };
        let [namespace, name] = [namespace, name].map(|part| utf8_percent_encode(part, ESCAPED));
        let place = format!("{}s/{namespace}/{name}/{file}.tosca", file.to_lowercase());
        // The second is for other repositories, which `--import-root` names.
        hints.extend([format!("../../../{place}"), place].map(|file| Import::of_file(file, reference.span)));
    }
    drop(seen);
    unit.hints.extend(hints);
}

/// The primitive type that holds the values of one of XML Schema's. Files spell those in any letter case.
fn primitive(name: &str) -> Option<&'static str> {
    Some(match name.to_ascii_lowercase().as_str() {
        "string" | "normalizedstring" | "token" | "language" | "name" | "ncname" | "nmtoken" | "id" | "idref"
        | "anyuri" | "qname" | "base64binary" | "hexbinary" | "duration" | "time" => "string",
        "integer" | "int" | "long" | "short" | "byte" | "unsignedint" | "unsignedlong" | "unsignedshort"
        | "unsignedbyte" | "positiveinteger" | "negativeinteger" | "nonnegativeinteger" | "nonpositiveinteger" => {
            "integer"
        }
        "float" | "double" | "decimal" => "float",
        "boolean" => "boolean",
        "datetime" | "date" => "timestamp",
        _ => return None,
    })
}

fn split_prefix(text: &str) -> (Option<&str>, &str) {
    text.split_once(':').map_or((None, text), |(prefix, name)| (Some(prefix), name))
}

impl<'d> Lowering<'d> {
    /// `text` with the namespace that its prefix stands for in `scope`.
    pub(super) fn expand(&self, scope: Element<'d>, text: &str) -> Option<String> {
        if split_name(text).is_some() {
            return Some(text.to_owned());
        }
        let (prefix, name) = split_prefix(text);
        let namespace = match (prefix, scope.resolve(prefix)) {
            // These two define no types of the user's, so the writer can only have meant the file's own namespace.
            (None, None | Some("" | TOSCA | XML_SCHEMA)) => self.namespace,
            (_, namespace) => namespace?,
        };
        Some(qualified(namespace, name))
    }

    /// The type that an attribute of `scope` names.
    pub(super) fn type_name(&mut self, scope: Element<'d>, word: Word<'d>, kind: Kind, need: Need) -> Option<Cell> {
        let Some(name) = self.expand(scope, word.text) else {
            let prefix = split_prefix(word.text).0.unwrap_or_default();
            let help = format!("add `xmlns:{prefix}=\"...\"` to this element or to one around it");
            self.error("unknown-prefix", format!("the prefix `{prefix}` is not declared"), word.span, &help);
            return None;
        };
        // OASIS's requirement types only name the capability type that they ask for, and are not built in.
        let is_normative = split_name(&name).is_some_and(|(namespace, _)| is_oasis_namespace(namespace));
        let other_kind = (kind == Kind::Requirement && is_normative).then_some(Kind::Capability);
        Some(self.unit.reference(&name, word.span, kind, other_kind, need))
    }

    /// The same for an attribute that `scope` must have.
    pub(super) fn required_type(&mut self, scope: Element<'d>, name: &str, kind: Kind, need: Need) -> Option<Cell> {
        let word = self.required(scope, name)?;
        self.type_name(scope, word, kind, need)
    }

    /// The type of a property or a parameter. TOSCA lets that be any text, and Winery does not declare its `xsd`.
    pub(super) fn data_type(&mut self, scope: Element<'d>, word: Word<'_>) -> Option<Cell> {
        let (prefix, name) = split_prefix(word.text);
        let is_standard = match (prefix, scope.resolve(prefix)) {
            (_, Some(XML_SCHEMA)) | (Some("xsd" | "xs"), None) => true,
            (None, _) => scope.namespace() != XML_SCHEMA,
            _ => false,
        };
        if is_standard && matches!(name, "anyType" | "anySimpleType") {
            return None;
        }
        let name = match primitive(name).filter(|_| is_standard) {
            Some(primitive) => primitive.to_owned(),
            None if prefix.is_none() && scope.namespace() != XML_SCHEMA => name.to_owned(),
            None => self.expand(scope, word.text).unwrap_or_else(|| word.text.to_owned()),
        };
        Some(self.unit.reference(&name, word.span, Kind::Data, None, Need::NameOrType))
    }
}
