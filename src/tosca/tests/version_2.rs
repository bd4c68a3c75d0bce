//! TOSCA 2.0 gives the facts of 1.3 wherever it says the same, and finds its imports by profile and namespace.

use super::{Outcome, files, paths, raw};
use crate::tosca::ImportOptions;

const HEADER: &str = "tosca_definitions_version: tosca_2_0\n";

/// A file that gives a row of every predicate that only 2.0 needs.
pub(super) const NOVELTIES: &str = "
functions: {double: {signatures: [{arguments: [integer], result: integer}]}}
capability_types: {Socket: {properties: {volts: {type: integer}}}}
node_types:
  Lamp: {requirements: [power: Socket]}
  Wall: {capabilities: {socket: {type: Socket, properties: {volts: {default: 230}}}}}
service_template:
  inputs: {volts: {type: integer}}
  node_templates:
    lamp: {type: Lamp}
    wall: {type: Wall, node_filter: {$or: [true, false]}}
  substitution_mappings:
    node_type: Lamp
    properties: {[CAPABILITY, socket, volts]: volts}
    requirements: [{power: wall}, {[power, 2]: [lamp, power]}]
";

pub(super) fn version_2(texts: &[(&str, &str)]) -> Outcome {
    let bodies: Vec<_> = texts.iter().map(|(_, body)| format!("{HEADER}{body}")).collect();
    raw(&texts.iter().zip(&bodies).map(|(&(name, _), body)| (name, body.as_str())).collect::<Vec<_>>())
}

#[test]
fn the_same_meaning_gives_the_same_facts() {
    let old = "
capability_types: {Socket: {valid_source_types: [Lamp]}}
relationship_types: {Cord: {valid_target_types: [Socket]}}
node_types: {Lamp: {requirements: [power: {capability: Socket, occurrences: [1, 2]}]}}
topology_template:
  node_templates:
    lamp:
      type: Lamp
      properties: {watts: {get_input: watts}, price: $5}
      node_filter: {properties: [watts: {less_than: 9}], capabilities: [bulb: {properties: [fit: {pattern: E.*}]}]}
";
    let new = "
capability_types: {Socket: {valid_source_node_types: [Lamp]}}
relationship_types: {Cord: {valid_capability_types: [Socket]}}
node_types: {Lamp: {requirements: [power: {capability: Socket, count_range: [1, 2]}]}}
service_template:
  node_templates:
    lamp:
      type: Lamp
      properties: {watts: {$get_input: watts}, price: $$5}
      node_filter:
        $and:
          - $less_than: [$get_property: [SELF, watts], 9]
          - $matches: [$get_property: [SELF, CAPABILITY, bulb, fit], E.*]
";
    let (old, new) = (files(&[("a.yaml", old)]).clean(), version_2(&[("a.yaml", new)]).clean());
    for predicate in ["type_setting", "type_facet", "node", "property_value", "filter_property"] {
        assert!(!old.rows(predicate).is_empty());
        assert_eq!(old.rows(predicate), new.rows(predicate));
    }
    // The filter of 2.0 is made of calls, which have rows as well.
    assert_eq!(old.rows("function_argument"), [r#"{"get_input":"watts"} 0 watts"#]);
    assert!(new.rows("function_argument").contains(&old.rows("function_argument")[0]));
}

#[test]
fn the_new_mappings_and_defaults_are_recorded() {
    let outcome = version_2(&[("a.yaml", NOVELTIES)]).clean();
    assert_eq!(outcome.rows("mapped_selection"), ["a power wall"]);
    assert_eq!(outcome.rows("mapped_requirement"), ["a power lamp power"]);
    assert_eq!(outcome.rows("mapped_count"), [r#"a power 2 ["lamp","power"]"#]);
    assert_eq!(outcome.rows("filter_condition"), [r#"a/nodes/wall {"$or":[true,false]}"#]);
    assert!(outcome.rows("type_facet").contains(&"Lamp requirement power open_occurrences true".to_owned()));
}

#[test]
fn a_name_means_only_what_imports_make_it_mean() {
    let libraries = [
        ("base.yaml", "profile: base:1\nnode_types: {Pod: {}}"),
        ("more.yaml", "imports: [{profile: 'base:1', namespace: k}]"),
    ];
    let findings = |parent: &str| {
        let user =
            format!("imports: [{{url: more.yaml, namespace: m}}]\nnode_types: {{A: {{derived_from: {parent}}}}}");
        version_2(&[libraries[0], libraries[1], ("a.yaml", &user)]).findings()
    };
    assert_eq!(findings("m:k:Pod"), [""; 0]);
    assert_eq!(findings("Pod"), ["a.yaml:3 unknown-type"]);
    assert_eq!(findings("Compute"), ["a.yaml:3 unknown-type"]);
}

#[test]
fn a_profile_is_found_under_a_root_and_never_guessed() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, body: &str| {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, format!("{HEADER}{body}")).unwrap();
        path
    };
    let user = write("app/a.yaml", "imports: [profile: base]\nnode_types: {A: {derived_from: Pod}}");
    write("lib/deep/one.yaml", "profile: base\nnode_types: {Pod: {}}");
    let options = ImportOptions { roots: vec![folder.path().join("lib")], ..ImportOptions::default() };
    assert_eq!(paths(&[&user], &ImportOptions::default()).findings(), ["a.yaml:2 missing-import"]);
    assert_eq!(paths(&[&user], &options).clean().rows("derived_from"), ["A Pod"]);
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("../lib", folder.path().join("app/linked")).unwrap();
        let through_link = paths(&[&folder.path().join("app")], &ImportOptions::default());
        assert_eq!(through_link.clean().rows("derived_from"), ["A Pod"]);
    }
    write("lib/two.yaml", "profile: base\nnode_types: {Pod: {}, Job: {}}");
    assert_eq!(paths(&[&user], &options).findings(), ["a.yaml:2 ambiguous-import"]);
}
