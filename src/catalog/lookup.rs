//! Finds the node type or the service that a user means by a name.

use std::path::Path;

use super::Catalog;
use crate::diagnostic::{Diagnostic, Diagnostics, listing};

/// A name without the `@path` that tells it from its namesakes.
pub(crate) fn spelling(name: &str) -> &str {
    name.split_once('@').map_or(name, |(spelling, _)| spelling)
}

/// The names that `given` may mean, by the first reading under which there are any: in full, without `@path`, or as
/// the last dotted parts. `Compute` is the short name of `tosca.nodes.Compute`, not of `tosca.nodes.Abstract.Compute`.
fn meanings<'a>(given: &str, names: &'a [String]) -> Vec<&'a str> {
    let (space, short) = given.strip_prefix("tosca:").map_or(("", given), |short| ("tosca.", short));
    let ending = format!(".{short}");
    let readings: [&dyn Fn(&str) -> bool; 3] = [&|name| name == given, &|name| spelling(name) == given, &|name| {
        name.starts_with(space) && spelling(name).ends_with(&ending)
    }];
    let found = readings.map(|fits| names.iter().map(String::as_str).filter(|name| fits(name)).collect::<Vec<_>>());
    let mut found = found.into_iter().find(|found| !found.is_empty()).unwrap_or_default();
    let normative = format!("tosca.nodes.{short}");
    if found.contains(&normative.as_str()) {
        found.retain(|name| *name == normative || !name.starts_with("tosca.nodes."));
    }
    found
}

fn choose(noun: &str, given: &str, names: &[String]) -> Result<String, Diagnostic> {
    match meanings(given, names)[..] {
        [name] => Ok(name.to_owned()),
        [] => {
            let help = match names {
                [] => format!("these paths hold no {noun}"),
                _ => format!("there are {}", listing(names)),
            };
            let spellings = names.iter().map(|name| spelling(name));
            let short = spellings.clone().filter_map(|name| name.rsplit('.').next());
            Err(Diagnostic::error("unknown-name", format!("there is no {noun} `{given}`"))
                .help(help)
                .suggest(given, spellings.chain(short).chain(names.iter().map(String::as_str))))
        }
        ref several => Err(Diagnostic::error("ambiguous-name", format!("`{given}` could be more than one {noun}"))
            .help(format!("write one of {}", listing(several)))),
    }
}

impl Catalog {
    /// The full name of the node type that `name` means. It may be short, as `Compute` is, or lack its `@path`, as
    /// long as only one type fits.
    pub fn find_node_type(&mut self, name: &str) -> Result<String, Diagnostics> {
        let mut names = self.names("node_type(N), not builtin_type(N)?")?;
        names.extend(self.names("node_type(N), builtin_type(N)?")?);
        choose("node type", name, &names).map_err(|error| self.failure(error))
    }

    /// The same for a type of any kind.
    #[cfg(feature = "cli")]
    pub(crate) fn find_type(&mut self, name: &str) -> Result<String, Diagnostics> {
        let mut names = self.names("tosca_type(T, _), not builtin_type(T)?")?;
        names.extend(self.names("builtin_type(T)?")?);
        choose("type", name, &names).map_err(|error| self.failure(error))
    }

    /// The full name of the service that `name` means. It may also be a path to its file.
    pub fn find_service(&mut self, name: &str) -> Result<String, Diagnostics> {
        let names = self.names("service(S)?")?;
        if names.iter().any(|known| known == name) {
            return Ok(name.to_owned());
        }
        let real = Path::new(name).canonicalize().ok();
        let is_named = |file: &str| file == name || (real.is_some() && Path::new(file).canonicalize().ok() == real);
        let files = self.engine.query_library("service_file(S, File)?")?;
        let in_file: Vec<_> = files.rows().filter(|row| row[1].as_text().is_some_and(is_named)).collect();
        match in_file[..] {
            [row] => Ok(row[0].to_string()),
            _ => choose("service", name, &names).map_err(|error| self.failure(error)),
        }
    }

    /// Whether a service or a node type has just this name.
    #[cfg(feature = "cli")]
    pub(crate) fn has_name(&mut self, name: &str) -> Result<bool, Diagnostics> {
        Ok(!self.engine.ask("service($Name) ; node_type($Name)?", &[("Name", name)])?.is_empty())
    }
}
