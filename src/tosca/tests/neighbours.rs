//! The dialects that extend the Simple Profile.

use super::folders::folder;
use super::{ImportOptions, paths, raw};

fn dialect(version: &str, body: &str) -> String {
    format!("tosca_definitions_version: {version}\n{body}")
}

fn package(name: &str, version: &str, body: &str) -> String {
    dialect("alien_dsl_2_0_0", &format!("metadata: {{template_name: {name}, template_version: {version}}}\n{body}"))
}

#[test]
fn a_profile_brings_its_types() {
    for (profile, name) in [("nfv_1_0_0", "nfv.VNF"), ("nfv_1_0", "nfv.VduCpd"), ("mec_1_0_0", "mec.MEA")] {
        let body = format!("topology_template: {{node_templates: {{n: {{type: tosca.nodes.{name}}}}}}}");
        let outcome = raw(&[("f", &dialect(&format!("tosca_simple_profile_for_{profile}"), &body))]).clean();
        assert_eq!(
            [outcome.rows("node"), outcome.rows("tosca_file")].concat(),
            [&format!("f n tosca.nodes.{name}"), "f"]
        );
        assert_eq!(raw(&[("f", &dialect("tosca_simple_yaml_1_0", &body))]).findings(), ["f:2 unknown-type"]);
    }
}

#[test]
fn a_profiles_type_has_a_short_name() {
    let outcome = raw(&[(
        "f",
        &dialect("tosca_simple_profile_for_nfv_1_0", "node_types: {A: {derived_from: tosca:VDU.Compute}}"),
    )]);
    assert!(outcome.clean().rows("derived_from").contains(&"A tosca.nodes.nfv.VDU.Compute".to_owned()));
}

#[test]
fn a_profiles_type_yields_to_an_imported_one_and_to_no_other() {
    let own = dialect("tosca_simple_yaml_1_2", "node_types: {tosca.nodes.nfv.VNF: {}}");
    for (imports, origin) in [("[own]", "own"), ("[]", "<nfv-draft-3>")] {
        let body =
            format!("imports: {imports}\ntopology_template: {{node_templates: {{n: {{type: tosca.nodes.nfv.VNF}}}}}}");
        let outcome = raw(&[("f", &dialect("tosca_simple_profile_for_nfv_1_0_0", &body)), ("own", &own)]).clean();
        assert_eq!(outcome.rows("node"), [format!("f n tosca.nodes.nfv.VNF@{origin}")]);
    }
}

#[test]
fn extra_keys_are_warnings() {
    for version in ["alien_dsl_1_4_0", "tosca_simple_unfurl_1_0_0"] {
        let outcome = raw(&[("f", &dialect(version, "node_types: {A: {icon: a.png}}"))]);
        assert_eq!(
            (outcome.findings(), outcome.rows("tosca_type")),
            (vec!["f:2 unknown-key".into()], vec!["A node".into()])
        );
    }
}

#[test]
fn a_package_is_found_by_its_name_and_version() {
    let body = "imports: [db:1.10, tosca-normative-types:1.0.0-ALIEN20]
topology_template: {node_templates: {d: {type: Db}, n: {type: tosca.nodes.Network}}}";
    let app = package("app", "1", body);
    let old = package("db", "1.1", "node_types: {Db: {}}");
    let new = package("db", "1.10", "node_types: {Db: {derived_from: Root}}");
    let outcome = raw(&[("app", &app), ("old", &old), ("new", &new)]).clean();
    assert_eq!(outcome.rows("node"), ["app d Db@new", "app n tosca.nodes.Network"]);

    let other_version = raw(&[("app", &app), ("old", &old)]);
    assert_eq!(other_version.findings(), ["app:3 missing-import"]);
    assert_eq!(other_version.loaded.diagnostics[0].hint(), Some("`old` is `db:1.1`, which is another version"));
    assert_eq!(raw(&[("app", &app), ("a", &new), ("b", &new)]).findings(), ["app:3 ambiguous-import"]);

    let folder = folder(&[("app.yml", &app), ("lib/a/old.yml", &old), ("lib/b/new.yml", &new)]);
    let options = ImportOptions { roots: vec![folder.path().join("lib")], ..ImportOptions::default() };
    assert_eq!(paths(&[&folder.path().join("app.yml")], &options).clean().rows("node")[0], "app d Db");
}

#[test]
fn alien4cloud_names_the_requirement_inside_an_assignment() {
    let body = "topology_template: {node_templates: {vm: {type: Compute},
  app: {type: SoftwareComponent, requirements: [hostedOnVm: {type_requirement: host, node: vm}]}}}";
    let outcome = raw(&[("f", &dialect("alien_dsl_2_0_0", body))]).clean();
    assert_eq!(outcome.rows("requirement_assignment"), ["f/nodes/app/requirements/0 f/nodes/app host 0"]);
}

#[test]
fn onap_maps_a_node_by_its_name_without_spaces() {
    let service = |nodes: &str| {
        let mappings = "substitution_mappings: {capabilities: {c: [web0, host]}}";
        let body = format!("topology_template: {{{mappings}, node_templates: {{{nodes}}}}}");
        raw(&[("f", &dialect("tosca_simple_yaml_1_0", &body))])
    };
    let one = service("Web 0: {type: Compute}");
    assert_eq!([one.findings(), one.rows("mapped_capability")].concat(), ["f:2 inexact-name", "f c Web 0 host"]);
    assert_eq!(service("Web 0: {type: Compute}, web 0: {type: Compute}").findings(), ["f:2 unknown-template"]);
}
