//! Tells what kind of file a text is, and hands it to the reader of its dialect.

use std::path::Path;
use std::sync::Arc;

use super::unit::Unit;
use super::{dcc, neighbours, simple, xml};
use crate::diagnostic::Diagnostic;
use crate::document::{Document, Node};
use crate::source::{FileId, SourceFile, Span};

const VERSION_KEY: &str = "tosca_definitions_version";
pub(crate) const VERSION_2: &str = "tosca_2_0";
const ZIP_SIGNATURE: &str = "PK\u{3}\u{4}";
const ADD_VERSION: &str = "a TOSCA file starts with a line such as `tosca_definitions_version: tosca_simple_yaml_1_3`";
const READABLE: &str = "the versions that can be read are `tosca_simple_yaml_1_0` to `tosca_simple_yaml_1_3`, `tosca_2_0`, \
     and the dialects of NFV, MEC, Alien4Cloud and Unfurl";

/// How sure it is that a file is TOSCA.
pub(super) enum Claim {
    /// It says so.
    Declared,
    /// It holds definitions and no version. That is fine in an imported file, and otherwise this error.
    Unversioned(Box<Diagnostic>),
    /// It is something else. The unit's error applies if the file was asked for.
    Foreign,
    /// It is a document of this kind, which the caller reads. The error applies if it is imported.
    Other(usize, Arc<SourceFile>),
}

/// Whether a folder's file of this name is worth opening.
pub(super) fn has_tosca_extension(path: &Path) -> bool {
    has_extension(path, &["yaml", "yml", "json", "tosca", "xml", "ste"])
}

pub(super) fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension)))
}

/// Whether a folder's file is worth parsing.
pub(super) fn may_be_tosca(text: &str) -> bool {
    [VERSION_KEY, "topology_template", "_types", xml::TOSCA].iter().any(|mark| text.contains(mark))
}

/// Whether `name` stands for a version of the Simple Profile, or for a dialect that extends one.
pub(super) fn is_simple_profile(name: &str) -> bool {
    minor_version(name).is_some()
}

pub(super) fn is_before_1_2(name: &str) -> bool {
    minor_version(name).is_some_and(|minor| minor < 2)
}

/// The `x` of the version 1.x that `name` stands for.
pub(crate) fn minor_version(name: &str) -> Option<usize> {
    let url = name.strip_prefix("http://").or_else(|| name.strip_prefix("https://"));
    let (version, spellings) = match url.and_then(|url| url.strip_prefix("docs.oasis-open.org/tosca/ns/simple/yaml/")) {
        Some(version) => (version.trim_end_matches('/'), ["1.0.0", "1.0", "1.1", "1.2", "1.3"]),
        None => (
            neighbours::extended_version(name).unwrap_or(name).strip_prefix("tosca_simple_yaml_")?,
            ["1_0_0", "1_0", "1_1", "1_2", "1_3"],
        ),
    };
    spellings.iter().position(|&spelling| spelling == version).map(|index| index.saturating_sub(1))
}

/// The finding for a file with bytes that are no text. It is a warning unless `harmful` finds one outside prose.
pub(super) fn malformed_text(
    id: FileId,
    source: &SourceFile,
    harmful: impl FnOnce() -> Option<Span>,
) -> Option<Diagnostic> {
    let first = Span::new(id, source.malformed()?);
    let finding = match harmful() {
        Some(span) => Diagnostic::error("not-utf8", "this holds bytes that are not UTF-8 text").at(span),
        None => {
            Diagnostic::warning("not-utf8", "a description or a comment holds bytes that are not UTF-8 text").at(first)
        }
    };
    Some(finding.help("save the file as UTF-8"))
}

/// Lowers one file. Its topology is read only `as_service`.
pub(super) fn read(id: FileId, source: &SourceFile, as_service: bool) -> (Unit, Claim) {
    let text = source.text();
    let start = Span::new(id, 0..0);
    if text.starts_with(ZIP_SIGNATURE) {
        let error = unsupported(format!("`{}` is an archive", source.name()));
        let help = "a CSAR cannot be imported; to load one, name it, and end its name in `.csar` or `.zip`";
        return (Unit::refused(error.help(help)), Claim::Declared);
    }
    if xml::is_xml(text) {
        return xml::read(id, source, as_service);
    }
    let mut findings = Vec::new();
    let parsed = Document::parse(id, text, &["description", "metadata"], &mut findings)
        .map_err(|error| Diagnostic::malformed_text(id, source).unwrap_or(error));
    let document = match parsed {
        Ok(document) => document,
        Err(error) => {
            return (Unit::refused(error), if looks_like_tosca(text) { Claim::Declared } else { Claim::Foreign });
        }
    };
    let root = document.root();
    findings.extend(malformed_text(id, source, || root.find(char::REPLACEMENT_CHARACTER, &["description"])));
    let claim = match root.entries().find(|(key, _)| key.text() == Some(VERSION_KEY)) {
        Some((_, version)) if version.text().is_some_and(is_simple_profile) => Claim::Declared,
        Some((_, version)) if version.text() == Some(VERSION_2) => Claim::Declared,
        Some((_, version)) => return (Unit::refused(unreadable_version(version)), Claim::Declared),
        None => {
            if !root.entries().any(|(key, value)| value.is_map() && key.text().is_some_and(simple::holds_definitions)) {
                return (Unit::refused(not_tosca(source.name()).at(start)), Claim::Foreign);
            }
            let error = Diagnostic::error("missing-version", format!("this file has no `{VERSION_KEY}`"));
            Claim::Unversioned(Box::new(error.at(start).help(ADD_VERSION)))
        }
    };
    let stem = Path::new(source.name()).file_stem().and_then(|stem| stem.to_str()).unwrap_or("service");
    let mut unit = simple::lower(root, as_service.then_some(stem), dcc::is_mentioned(text));
    unit.dialect = root.get(VERSION_KEY).and_then(|version| Some((unit.keep(version.text()?), version.span())));
    let mut unit = unit.finish(start);
    unit.diagnostics.splice(..0, findings);
    (unit, claim)
}

/// Whether a text has one of TOSCA's keys at its top level, told without parsing it.
pub(super) fn looks_like_tosca(text: &str) -> bool {
    let top_key = |line: &str| {
        let key = line.split(':').next().unwrap_or(line).trim_matches(['"', '\'']);
        key.starts_with(VERSION_KEY) || simple::holds_definitions(key)
    };
    text.lines().any(top_key) || text.trim_start().starts_with('{') && text.contains(VERSION_KEY)
}

pub(super) fn not_tosca(name: &str) -> Diagnostic {
    Diagnostic::error("not-tosca", format!("`{name}` is not a TOSCA file")).help(ADD_VERSION)
}

fn unsupported(message: String) -> Diagnostic {
    Diagnostic::error("unsupported-dialect", message)
}

fn unreadable_version(version: Node<'_>) -> Diagnostic {
    let error = match version.text() {
        Some(name) => unsupported(format!("the dialect `{name}` cannot be read")),
        None => Diagnostic::error("missing-version", format!("`{VERSION_KEY}` does not name a version")),
    };
    error.at(version.span()).help(READABLE)
}
