//! The rule library: compiled in, as text and as the build script has parsed it, or read from a user's copy.

use std::path::Path;

use hashbrown::HashSet;

use super::{is_rule_file, read, unreadable};
use crate::datalog::ParsedFile;
use crate::diagnostic::Diagnostics;
use crate::source::SourceFile;

macro_rules! shipped {
    ($($name:literal),*) => {
        /// The name and the text of each file of the shipped rule library.
        pub const SHIPPED_RULES: &[(&str, &str)] = &[$(($name, include_str!(concat!("../../rules/", $name)))),*];

        pub(super) const PARSED_RULES: &[ParsedFile] = &[$(ParsedFile {
            name: concat!("<rules>/", $name),
            text: include_str!(concat!("../../rules/", $name)),
            marks: include_bytes!(concat!(env!("OUT_DIR"), "/", $name)),
        }),*];
    };
}

shipped![
    "schema.dl",
    "types.dl",
    "names.dl",
    "operations.dl",
    "parameters.dl",
    "topology.dl",
    "features.dl",
    "boundary.dl",
    "matching.dl",
    "plans.dl",
    "serving.dl",
    "mismatch.dl",
    "nearness.dl",
    "synonyms.dl",
    "adaptation.dl",
    "known_values.dl",
    "filters.dl",
    "substitution.dl",
    "resolution.dl",
    "demand.dl",
    "placement.dl",
    "provisioning.dl",
    "protocols.dl",
    "conformance.dl",
    "conforming_matches.dl",
    "export.dl",
    "roles.dl",
    "role_changes.dl",
    "stages.dl",
    "pictures.dl",
    "definitions.dl",
    "validation.dl",
    "valid_types.dl",
    "valid_templates.dl",
    "valid_requirements.dl",
    "valid_calls.dl",
    "valid_workflows.dl",
    "valid_filters.dl",
    "valid_cycles.dl",
    "valid_export.dl",
    "valid_protocols.dl",
    "valid_mapped_requirements.dl",
    "valid_mapped_values.dl",
    "valid_substitution.dl"
];

pub(super) fn in_folder(folder: &Path) -> Result<Vec<SourceFile>, Diagnostics> {
    let paths = folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<_> = paths.map_err(|cause| unreadable(folder, &cause))?;
    paths.retain(|path| is_rule_file(path));
    paths.sort();
    if paths.is_empty() {
        return Err(unreadable(
            folder,
            &std::io::Error::other("it has no `.dl` files; `toscalog rules export` writes them"),
        ));
    }
    let mut files = paths.iter().map(|path| read(path)).collect::<Result<Vec<_>, _>>()?;
    files.push(undeclared(&files));
    Ok(files)
}

/// The predicates that the loader fills and `files` do not declare, as in a copy that is older than they are. They are
/// declared without their doc comments, and so stay private.
fn undeclared(files: &[SourceFile]) -> SourceFile {
    let declared = |file| declarations(SourceFile::text(file)).map(|(name, _)| name);
    let known: HashSet<&str> = files.iter().flat_map(declared).collect();
    let heads = declarations(include_str!("../../rules/schema.dl"));
    let missing: Vec<&str> = heads.filter(|(name, _)| !known.contains(name)).map(|(_, line)| line).collect();
    SourceFile::new("<rules>/schema.dl", missing.join("\n"))
}

/// Each name that a line of `text` declares, with that line.
fn declarations(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.lines().filter_map(|line| Some((line.trim_start().strip_prefix(".decl")?.split_once('(')?.0.trim(), line)))
}

#[cfg(test)]
mod tests {
    use crate::catalog::Catalog;

    /// Which rules are awake changes what is forecast of them, and a forecast must not decide for a cross product.
    #[test]
    fn matching_stays_linear_with_the_fewest_rules_awake() {
        let (version, query) = ("tosca_definitions_version: tosca_simple_yaml_1_3", "matches(S, N, Level)?");
        let common = "derived_from: tosca.nodes.Root, requirements: [ host: tosca.capabilities.Compute ]";
        let mut types = format!("{version}\nnode_types:\n  Inner: {{ {common} }}\n");
        let mut builder = Catalog::builder();
        for number in 0..400 {
            let properties = format!("{{ port: {{ type: integer }}, own{number}: {{ type: string }} }}");
            let interfaces = format!("{{ Admin: {{ operations: {{ op{number}: {{}} }} }} }}");
            types += &format!("  Type{number}: {{ {common}, properties: {properties}, interfaces: {interfaces} }}\n");
            let service = format!(
                "{version}\nimports: [ types.yaml ]\ntopology_template:\n  inputs: {properties}\n  \
                 node_templates: {{ inner: {{ type: Inner }} }}\n  workflows: {{ op{number}: {{}} }}\n  \
                 policies: [ keep: {{ type: tosca.policies.Update }} ]"
            );
            builder = builder.text(&format!("a{number}.yaml"), &service).text(&format!("b{number}.yaml"), &service);
        }
        let mut catalog = builder.text("types.yaml", &types).load().unwrap();
        catalog.engine().foresee([query]).unwrap();
        assert!(catalog.query(query).unwrap().len() >= 800 * 3);
        assert!(catalog.engine().last_work() < 1_000_000, "it takes {}", catalog.engine().last_work());
    }
}
