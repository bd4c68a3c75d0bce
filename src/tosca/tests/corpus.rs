//! The loader against files that others wrote. `TOSCALOG_SHARED` names the folder that holds `corpus/`.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use super::{ImportOptions, Outcome, paths, raw, schema, shop};

pub(super) fn corpus() -> PathBuf {
    PathBuf::from(std::env::var_os("TOSCALOG_SHARED").expect("TOSCALOG_SHARED is set")).join("corpus")
}

pub(super) fn open(path: &str) -> Outcome {
    paths(&[&corpus().join(path)], &ImportOptions::default())
}

/// What the types say, without prose, and without the `@path` that marks a differing copy.
fn meaning(outcome: &Outcome, built_in: bool) -> BTreeSet<String> {
    let path = regex::Regex::new(r"@\S+").unwrap();
    let predicates = ["tosca_type", "derived_from", "type_setting", "type_defines", "type_facet", "operation_def"];
    let rows = predicates.into_iter().flat_map(|predicate| outcome.rows_from(built_in, predicate));
    let is_prose = |row: &String| row.contains("description ") || row.contains(" short_name ");
    rows.filter(|row| row.starts_with("tosca.") && !is_prose(row))
        .map(|row| path.replace_all(&row, "").into_owned())
        .collect()
}

const PROFILES: &str = "oasis-community/profiles/org/oasis-open/simple";

/// Rows that the community's 1.3 profile has (`+`) or lacks (`-`) against the specification, by how they start.
const DIFFERENCES: [&str; 8] = [
    // The specification gives neither default.
    "+ tosca.capabilities.Scalable property default_instances default 1",
    "+ tosca.nodes.Storage.BlockStorage property size default 1 MB",
    // One side spells out that a property is required, as it is by default.
    "+ tosca.nodes.Database property name required true",
    "- tosca.capabilities.Endpoint property protocol required true",
    // Section 5.10.1 keeps the interface, although 1.3 took interfaces out of the grammar of groups.
    "- tosca.groups.Root interface Standard",
    // These stand in the tables of sections 5.9.9 and 5.7.5, and not in their YAML.
    "- tosca.nodes.Abstract.Storage property size required false",
    "- tosca.relationships.AttachesTo attribute device",
    // Section 9 is not normative.
    "- tosca.capabilities.Container.Docker ",
];

/// Checks that each of `found` is expected, and each of `expected` is found.
#[track_caller]
fn assert_explained(found: &[String], expected: &[&str], fits: fn(&str, &str) -> bool) {
    let surprises: Vec<_> = found.iter().filter(|row| !expected.iter().any(|known| fits(row, known))).collect();
    let stale: Vec<_> = expected.iter().filter(|known| !found.iter().any(|row| fits(row, known))).collect();
    assert_eq!((surprises, stale), (vec![], vec![]));
}

#[test]
#[ignore = "needs TOSCALOG_SHARED"]
fn the_built_in_types_are_those_of_the_community_profile() {
    let (profile, ours) = (open(&format!("{PROFILES}/1.3/profile.yaml")).clean(), meaning(&raw(&[]), true));
    // A type that is an exact copy of a built-in one has no rows of its own.
    let mut theirs = meaning(&profile, false);
    let subject = |row: &str| row.split(' ').next().unwrap().to_owned();
    let differing: BTreeSet<_> = theirs.iter().map(|row| subject(row)).collect();
    let texts = fs::read_dir(corpus().join(PROFILES).join("1.3")).unwrap();
    let text: String = texts.map(|entry| fs::read_to_string(entry.unwrap().path()).unwrap()).collect();
    let is_copied = |name: String| !differing.contains(&name) && text.contains(&format!("\n  {name}:"));
    theirs.extend(ours.iter().filter(|row| is_copied(subject(row))).cloned());
    let added = theirs.difference(&ours).map(|row| format!("+ {row}"));
    let found: Vec<_> = added.chain(ours.difference(&theirs).map(|row| format!("- {row}"))).collect();
    assert_explained(&found, &DIFFERENCES, |row, known| row.starts_with(known));
}

#[test]
#[ignore = "needs TOSCALOG_SHARED"]
fn every_node_type_of_an_earlier_version_is_known() {
    for version in ["1.0", "1.1", "1.2"] {
        let profile = open(&format!("{PROFILES}/{version}/profile.yaml"));
        let spellings = profile.rows("type_spelling");
        let names =
            spellings.iter().filter_map(|row| row.split(' ').nth(1)).filter(|name| name.starts_with("tosca.nodes."));
        let nodes: Vec<_> = names.map(|name| format!("{name}: {{type: {name}}}")).collect();
        let outcome = shop(&format!("topology_template: {{node_templates: {{{}}}}}", nodes.join(", ")));
        assert!(outcome.rows("node").len() >= 10, "{version}");
    }
}

/// The ends of the paths of files that some parser accepts, and that cannot be loaded alone.
const NOT_LOADED: [&str; 13] = [
    // They import by URL.
    "3.5.7-imports-05-simple-remote.yml",
    "3.5.7-imports-07-repository-remote.yml",
    // They derive from types that only their importers supply.
    "practical_vnf_package/Definitions/etsi_nfv_sol001_vnfd_types.yaml",
    "custom_types/myelasticsearch.yaml",
    "custom_types/myelasticsearch2.yaml",
    "custom_types/myelasticsearch3.yaml",
    // It asks for a capability type that nothing defines.
    "unfurl/docs/examples/tosca-type-example.yaml",
    // A parent is misspelt, or is of another kind.
    "community/open-tosca.yaml",
    "_definition_1_0_0.yaml",
    "topology_template/definitions_1_2.yaml",
    "data/test_capability_without_properties.yaml",
    // A line that lacks its indentation gives a property a second `type`. The other file imports this one.
    "policies/tacker_nfv_defs.yaml",
    "policies/test_tosca_nfv_multiple_policies.yaml",
];

#[test]
#[ignore = "needs TOSCALOG_SHARED"]
fn valid_files_load() {
    let verdicts = fs::read_to_string(corpus().join("verdicts.tsv")).unwrap();
    let valid = verdicts.lines().filter_map(|line| Some(line.split_once("\tvalid\t")?.0));
    let mut loaded = 0;
    let mut failed = Vec::new();
    let is_simple = |path: &&str| !path.ends_with(".tosca") && !path.contains("/tosca_2_0/");
    for path in valid.filter(is_simple).filter(|path| corpus().join(path).is_file()) {
        let outcome = open(path).loaded;
        if outcome.left_out == 0 {
            loaded += 1;
        } else if outcome.diagnostics[0].code() != "unsupported-dialect" {
            failed.push(path.to_owned());
        }
    }
    assert_explained(&failed, &NOT_LOADED, |path, known| path.ends_with(known));
    assert!(loaded >= 300, "{loaded}");
}

#[test]
#[ignore = "needs TOSCALOG_SHARED"]
fn the_whole_corpus_fits_the_schema_and_loads_the_same_twice() {
    let (first, second) = (open(""), open(""));
    assert!(schema::check(&first.loaded.facts).contains("mapped_requirement"));
    assert_eq!(first.loaded.diagnostics, second.loaded.diagnostics);
    assert_eq!(first.rows("defined_at"), second.rows("defined_at"));
}
