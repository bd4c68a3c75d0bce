//! Words the finding for a name that stands for no type, and says how bad it is.

use super::beside::Beside;
use super::files::File;
use super::soundness::{Purpose, finding, list};
use super::unit::{Cell, Kind, Need, Reference, Unit};
use super::xml::split_name;
use crate::diagnostic::{Diagnostic, Severity};

/// A suggestion reads the name of every type, so only the first unknown names get one.
const MAX_SUGGESTIONS: usize = 50;

pub(super) struct Unknown<'f> {
    files: &'f [File],
    purpose: Purpose,
    suggestions_left: usize,
    beside: Beside,
}

impl<'f> Unknown<'f> {
    pub fn new(files: &'f [File], purpose: Purpose) -> Self {
        Self { files, purpose, suggestions_left: MAX_SUGGESTIONS, beside: Beside::default() }
    }

    pub fn finding(&mut self, file: &File, reference: &Reference, is_imported: bool) -> Diagnostic {
        let (unit, name) = (&file.unit, file.unit.str(reference.name));
        let primitive = primitive_for(name).filter(|_| reference.kind == Kind::Data);
        let mut finding = match primitive {
            Some(primitive) => plain(name, reference).help(format!("did you mean `{primitive}`?")),
            None => self.with_suggestion(unit, name, reference),
        };
        if self.purpose == Purpose::Answers {
            return finding;
        }
        // Answers can do without such a type. A valid file may lack only what its users import.
        let is_vague_data = reference.kind == Kind::Data && split_name(name).is_none() && primitive.is_none();
        if unit.is_version_2 || is_vague_data || reference.need == Need::Expected {
            finding.set_severity(Severity::Error);
        }
        // Libraries of the Simple Profile commonly leave it to their users to import the other parts of a set.
        if file.is_named && !is_imported && unit.service.is_none() && !unit.is_version_2 {
            let definers = self.beside.definers(file, reference.kind, name);
            if !definers.is_empty() {
                finding.set_severity(Severity::Warning);
                return finding.help(format!("it is defined in {}, which this file should import", list(&definers)));
            }
        }
        finding
    }

    fn with_suggestion(&mut self, unit: &Unit, name: &str, reference: &Reference) -> Diagnostic {
        let finding = plain(name, reference);
        if self.suggestions_left == 0 {
            return finding;
        }
        self.suggestions_left -= 1;
        let types = self.files.iter().flat_map(|file| {
            file.unit.definitions.iter().map(|definition| (definition.kind, file.unit.str(definition.name)))
        });
        if let Some((other, _)) = types.clone().find(|&(_, other)| other == name) {
            return finding.help(format!("`{name}` is defined under `{}_types`", other.word()));
        }
        let templates = templates(unit, reference.kind).filter(|_| reference.need == Need::TemplateOrType);
        finding.suggest(name, types.filter(|&(kind, _)| kind == reference.kind).map(|(_, name)| name).chain(templates))
    }
}

fn plain(name: &str, reference: &Reference) -> Diagnostic {
    const DEFINE: &str = "define it, or import or load the file that does";
    let kind = reference.kind.word();
    if reference.need != Need::TemplateOrType {
        return finding(reference, "unknown-type", format!("unknown {kind} type `{name}`")).help(DEFINE);
    }
    let message = format!("`{name}` is neither a {kind} template of this topology nor a {kind} type");
    // A requirement's target is nearly always a template, and its relationship a type.
    if reference.kind == Kind::Node && !name.contains(['.', ':']) {
        finding(reference, "unknown-template", message).help("add the node template, or name another")
    } else {
        finding(reference, "unknown-type", message).help(DEFINE)
    }
}

/// The names of the unit's templates of this kind.
fn templates(unit: &Unit, kind: Kind) -> impl Iterator<Item = &str> {
    unit.rows(0..unit.row_count()).filter_map(move |row| match (row.predicate, row.cells) {
        ("template_element", &[_, _, Cell::Text(own), Cell::Text(name)]) if unit.str(own) == kind.word() => {
            Some(unit.str(name))
        }
        _ => None,
    })
}

/// The primitive type that programming languages call `name`.
fn primitive_for(name: &str) -> Option<&'static str> {
    Some(match name {
        "int" | "long" => "integer",
        "bool" => "boolean",
        "str" => "string",
        "double" => "float",
        "dict" => "map",
        "array" => "list",
        _ => return None,
    })
}
