//! Finds the protocol that a user means, and copies it to another catalog.

use std::collections::BTreeSet;

use crate::catalog::Catalog;
use crate::diagnostic::{Diagnostic, Diagnostics, listing};

impl Catalog {
    /// The names of the management protocols that are loaded.
    pub fn protocols(&mut self) -> Result<Vec<String>, Diagnostics> {
        self.names("management_protocol(P)?")
    }

    /// The protocol that `name` means: its own name or its policy's, or that of the node, service or type that has it.
    pub fn find_protocol(&mut self, name: &str) -> Result<String, Diagnostics> {
        let best = "protocol_alias(P, _Rank, $Name), _Rank = min { R : protocol_alias(_, R, $Name) }?";
        let found = self.names_with(best, &[("Name", name)])?;
        if found.is_empty() {
            let all = self.names("protocol_alias(P, 0, _)?")?;
            let aliases = self.names("protocol_alias(_, _, Name)?")?;
            let help = if all.is_empty() { "none is loaded".into() } else { format!("there are {}", listing(&all)) };
            let error = Diagnostic::error("unknown-name", format!("there is no management protocol `{name}`"));
            return Err(self.failure(error.help(help).suggest(name, aliases.iter().map(String::as_str))));
        }
        self.one_protocol(found, |several| {
            Diagnostic::error("ambiguous-name", format!("`{name}` could be more than one protocol"))
                .help(format!("write one of {}", listing(several)))
        })
    }

    /// The one of `found`, which must be sound. `otherwise` words the error for any other number.
    fn one_protocol(
        &mut self,
        found: Vec<String>,
        otherwise: impl FnOnce(&[String]) -> Diagnostic,
    ) -> Result<String, Diagnostics> {
        let sound = BTreeSet::from_iter(self.protocols()?);
        match <[String; 1]>::try_from(found) {
            Ok([only]) if sound.contains(&only) => Ok(only),
            Ok([only]) => Err(self.failure(broken(&only))),
            Err(others) => Err(self.failure(otherwise(&others))),
        }
    }
}

pub(super) fn broken(name: &str) -> Diagnostic {
    Diagnostic::error("broken-protocol", format!("the protocol `{name}` was left out for its faults"))
        .help("mend what was reported as it was loaded")
}

#[cfg(feature = "cli")]
impl Catalog {
    /// The only protocol that is written in a file, a CSAR or a folder. What that imports from outside does not count.
    pub(crate) fn sole_protocol(&mut self, path: &std::path::Path) -> Result<String, Diagnostics> {
        use crate::tosca::tidy;

        let mut found =
            self.texts::<3>("protocol_file(P, File), IsDefault = count { 1 : tosca_type(P, policy) }?", &[])?;
        let all: Vec<_> = found.iter().map(|[protocol, ..]| protocol.clone()).collect();
        found.retain(|[_, file, _]| tidy(file.as_ref()).starts_with(tidy(path)));
        // A policy type's default is only what its policies start from.
        if found.iter().any(|[.., is_default]| is_default == "0") {
            found.retain(|[.., is_default]| is_default == "0");
        }
        let path = path.display();
        let choice = |names: &[String]| format!("name one of {}, as in `{path}#{}`", listing(names), names[0]);
        self.one_protocol(found.into_iter().map(|[protocol, ..]| protocol).collect(), |found| {
            if !found.is_empty() {
                let error = Diagnostic::error("ambiguous-name", format!("`{path}` holds more than one protocol"));
                return error.help(choice(found));
            }
            Diagnostic::error("no-protocol", format!("`{path}` holds no management protocol")).help(match all[..] {
                [] => "a protocol has the keys `initial_state` and `states`; docs/conform.md lists its forms".into(),
                _ => format!("for one that it imports, {}", choice(&all)),
            })
        })
    }

    /// Takes over a protocol of another catalog, under a new name. Files that are compared are loaded apart, so that
    /// their names cannot clash and neither is read in the light of the other.
    pub(crate) fn adopt_protocol(&mut self, name: &str, from: &mut Catalog, protocol: &str) -> Result<(), Diagnostics> {
        use crate::datalog::{Facts, Scalar, Value};
        use crate::source::{SourceFile, Span};

        let span = Span::new(self.engine.sources_mut().add(SourceFile::new(name, "")), 0..0);
        let mut facts = Facts::default();
        for (predicate, columns) in crate::protocol::PREDICATES {
            let variables: String = (0..columns).map(|column| format!(", C{column}")).collect();
            let answers = from.engine.ask(&format!("{predicate}($P{variables})?"), &[("P", protocol)])?;
            for row in answers.rows() {
                let columns = row.iter().map(|value| match value {
                    Value::Int(number) => Scalar::Int(*number),
                    other => other.as_text().unwrap_or_default().into(),
                });
                facts.add(predicate, &[name.into()].into_iter().chain(columns).collect::<Vec<_>>(), span);
            }
        }
        self.engine.add_facts([facts])
    }
}
