//! Findings that depend on which files are loaded, and on their dialect.

use std::fs;

use tempfile::TempDir;
use toscalog::{Catalog, Diagnostics};

use crate::common::V2;
use crate::{V1_3, check, listed};

const ALIEN: &str = "tosca_definitions_version: alien_dsl_2_0_0\n";

fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    folder
}

/// The findings on one path in `folder`, with places relative to it.
fn check_in(folder: &TempDir, name: &str) -> Vec<String> {
    relative(folder, &Catalog::builder().path(folder.path().join(name)).check().unwrap())
}

fn relative(folder: &TempDir, findings: &Diagnostics) -> Vec<String> {
    let start = folder.path().as_os_str().len() + 1;
    listed(findings).iter().map(|line| line[start..].to_owned()).collect()
}

fn hints(findings: &Diagnostics) -> Vec<&str> {
    findings.iter().filter_map(|finding| finding.hint()).collect()
}

#[test]
fn a_missing_import_is_one_error_for_the_imports_that_lean_on_it_too() {
    let main = format!("{V2}imports: [profile: absent, part.yaml]");
    let part = format!("{V2}node_types: {{Kiln: {{derived_from: Oven}}}}");
    let files = folder(&[("main.yaml", &main), ("part.yaml", &part)]);
    for path in ["main.yaml", ""] {
        assert_eq!(check_in(&files, path), ["main.yaml:2 error missing-import"]);
    }
    let catalog = Catalog::builder().path(files.path()).load().unwrap();
    assert_eq!(
        relative(&files, catalog.findings()),
        ["main.yaml:2 error missing-import", "part.yaml:2 error broken-dependency"]
    );

    // For an importer that lacks nothing, the name is truly unknown.
    fs::write(files.path().join("other.yaml"), format!("{V2}imports: [part.yaml]")).unwrap();
    assert_eq!(check_in(&files, ""), ["main.yaml:2 error missing-import", "part.yaml:2 error unknown-type"]);
}

#[test]
fn a_library_may_lean_on_a_file_beside_it_but_a_template_may_not() {
    let files = folder(&[
        ("oven.yaml", &format!("{V1_3}node_types: {{Oven: {{}}}}")),
        ("kiln.yaml", &format!("{V1_3}node_types: {{Kiln: {{derived_from: Oven}}}}")),
        ("lost.yaml", &format!("{V1_3}node_types: {{Lost: {{derived_from: Gone}}}}")),
        ("kiln-2.yaml", &format!("{V2}node_types: {{Kiln: {{derived_from: Oven}}}}")),
        ("user.yaml", &format!("{V1_3}imports: [kiln.yaml]")),
        ("shop.yaml", &format!("{V1_3}topology_template: {{node_templates: {{oven: {{type: Oven}}}}}}")),
    ]);
    assert_eq!(check_in(&files, "kiln.yaml"), ["kiln.yaml:2 warning unknown-type"]);
    assert!(hints(&Catalog::builder().path(files.path().join("kiln.yaml")).check().unwrap())[0].contains("oven.yaml"));
    assert_eq!(check_in(&files, "user.yaml"), ["kiln.yaml:2 error unknown-type"]);
    for name in ["lost.yaml", "kiln-2.yaml", "shop.yaml"] {
        assert_eq!(check_in(&files, name), [format!("{name}:2 error unknown-type")]);
    }
}

#[test]
fn a_profile_that_another_file_asked_for_is_no_rival_to_a_loaded_type() {
    let own =
        format!("{V1_3}capability_types: {{tosca.capabilities.nfv.Metric: {{properties: {{x: {{type: string}}}}}}}}");
    let user = format!("{V1_3}node_types: {{Gauge: {{capabilities: {{reading: tosca.capabilities.nfv.Metric}}}}}}");
    let profile = "tosca_definitions_version: tosca_simple_profile_for_nfv_1_0\n";
    let builder = Catalog::builder().text("own.yaml", &own).text("user.yaml", &user).text("nfv.yaml", profile);
    assert_eq!(listed(&builder.check().unwrap()), [""; 0]);
    let query = r#"type_capability("Gauge", reading, T), type_property(T, x, _)?"#;
    assert_eq!(builder.load().unwrap().query(query).unwrap().len(), 1);
}

#[test]
fn common_slips_get_their_own_hints() {
    let types = "node_types: {N: {properties: {p: {type: int}}}}";
    let findings = check(&[("a.yaml", &format!("{V1_3}{types}")), ("b.yaml", &format!("{V2}{types}"))]);
    assert_eq!(listed(&findings), ["a.yaml:2 warning unknown-type", "b.yaml:2 error unknown-type"]);
    assert_eq!(hints(&findings), ["did you mean `integer`?"; 2]);

    let text =
        format!("{V1_3}data_types:\n D:\n  properties:\n   p:\n    type: list\n    entry_schema:\n    type: string");
    let findings = check(&[("a.yaml", &text)]);
    assert_eq!(listed(&findings), ["a.yaml:8 error duplicate-key"]);
    assert!(hints(&findings)[0].starts_with("`entry_schema` above it is empty"));

    let nodes = "server: {type: Compute}, app: {type: SoftwareComponent, requirements: [host: sevrer]}";
    let findings = check(&[("a.yaml", &format!("{V1_3}topology_template: {{node_templates: {{{nodes}}}}}"))]);
    assert_eq!(listed(&findings), ["a.yaml:2 error unknown-template"]);
    assert_eq!(hints(&findings), ["did you mean `server`?"]);
}

#[test]
fn only_in_alien4cloud_has_compute_a_network() {
    let body = "imports: ['tosca-normative-types:1.0.0']
topology_template:
  node_templates:
    lan: {type: tosca.nodes.Network}
    good: {type: Compute, requirements: [network: lan]}
    bad: {type: Compute, requirements: [network: good]}";
    assert_eq!(listed(&check(&[("a.yaml", &format!("{ALIEN}{body}"))])), ["a.yaml:7 error no-matching-capability"]);
    assert_eq!(
        listed(&check(&[("a.yaml", &format!("{V1_3}{body}"))])),
        ["a.yaml:6 error unknown-requirement", "a.yaml:7 error unknown-requirement"]
    );
}

#[test]
fn a_replaced_requirement_drops_the_inherited_node_and_a_narrowed_one_keeps_it() {
    let findings = |header: &str, parent: &str| {
        let body = format!(
            "capability_types: {{Runs: {{derived_from: {parent}}}}}
node_types:
  Runtime: {{derived_from: SoftwareComponent, capabilities: {{runs: Runs}}}}
  App: {{derived_from: SoftwareComponent, requirements: [host: {{capability: Runs}}]}}
  Shop: {{derived_from: App}}
topology_template: {{node_templates: {{vm: {{type: Runtime}}, shop: {{type: Shop, requirements: [host: vm]}}}}}}"
        );
        listed(&check(&[("a.yaml", &format!("{header}{body}"))]))
    };
    assert_eq!(findings(ALIEN, "Container"), [""; 0]);
    assert_eq!(findings(V1_3, "Container"), ["a.yaml:5 warning incompatible-refinement"]);
    assert_eq!(findings(V1_3, "Compute"), ["a.yaml:7 error wrong-target-node"]);
}

#[test]
fn a_circle_of_parents_is_one_finding() {
    let text = format!(
        "{V1_3}node_types:\n  C: {{derived_from: B}}\n  B: {{derived_from: D}}\n  D: {{derived_from: C}}\n  A: {{derived_from: C}}"
    );
    assert_eq!(listed(&check(&[("a.yaml", &text)])), ["a.yaml:4 error derivation-cycle"]);
}

#[test]
fn a_manifest_states_versions_that_exist() {
    for (versions, expected) in [
        ("TOSCA-Meta-File-Version: 1.1\nCSAR-Version: 1.1", None),
        ("CSAR-Version: 2.0", None),
        ("TOSCA-Meta-File-Version: 1.1\nCSAR-Version: 7.0", Some("TOSCA.meta:2 warning bad-csar")),
        ("CSAR-Version: 1.1", Some("TOSCA.meta:1 warning bad-csar")),
    ] {
        let files = folder(&[("TOSCA.meta", &format!("{versions}\nEntry-Definitions: A.yaml")), ("A.yaml", V1_3)]);
        for path in ["TOSCA.meta", ""] {
            assert_eq!(check_in(&files, path), Vec::from_iter(expected), "{versions}");
        }
        assert!(Catalog::builder().path(files.path()).load().unwrap().findings().is_empty());
    }
}

#[test]
fn a_version_means_the_same_under_its_url() {
    let findings = |version: &str| {
        let text = format!(
            "tosca_definitions_version: {version}
node_types:
  A: {{properties: {{p: {{type: integer}}}}}}
  B: {{derived_from: A, properties: {{p: {{type: string}}}}}}
topology_template: {{substitution_mappings: {{node_type: A}}}}"
        );
        listed(&check(&[("a.yaml", &text)]))
    };
    for (minor, refined, unmapped) in [(0, "warning", "error"), (3, "error", "warning")] {
        let expected =
            [format!("a.yaml:4 {refined} incompatible-refinement"), format!("a.yaml:5 {unmapped} unmapped-property")];
        assert_eq!(findings(&format!("tosca_simple_yaml_1_{minor}")), expected);
        assert_eq!(findings(&format!("http://docs.oasis-open.org/tosca/ns/simple/yaml/1.{minor}")), expected);
    }
}

#[test]
fn an_imported_repository_goes_by_its_namespace() {
    let library = "tosca_definitions_version: tosca_2_0\nrepositories: {shelf: 'https://example.com'}";
    let user = "tosca_definitions_version: tosca_2_0
imports: [{url: library.yaml, namespace: l}]
artifact_types: {File: {}}
node_types: {N: {}}
service_template:
  node_templates:
    a: {type: N, artifacts: {x: {type: File, file: x, repository: 'l:shelf'}}}
    b: {type: N, artifacts: {x: {type: File, file: x, repository: 'l:attic'}}}";
    let findings = check(&[("library.yaml", library), ("user.yaml", user)]);
    assert_eq!(listed(&findings), ["user.yaml:8 error unknown-repository"]);
}

#[test]
fn a_container_may_host_until_1_3() {
    let findings = |minor: u8| {
        let text = format!(
            "tosca_definitions_version: tosca_simple_yaml_1_{minor}
node_types: {{Box: {{derived_from: Compute, capabilities: {{host: Container}}}}}}
topology_template:
  node_templates:
    box: {{type: Box, capabilities: {{host: {{properties: {{num_cpus: 1}}}}}}}}
    app: {{type: SoftwareComponent, requirements: [host: box]}}"
        );
        listed(&check(&[("a.yaml", &text)]))
    };
    (0..3).for_each(|minor| assert_eq!(findings(minor), [""; 0]));
    let expected = ["2 warning incompatible-refinement", "5 error unknown-property", "6 error no-matching-capability"];
    assert_eq!(findings(3), expected.map(|finding| format!("a.yaml:{finding}")));
}
