//! Pairs that other people wrote, and what tosca-parser says of the results.

use std::process::Command;

use super::{Folder, shop};
use crate::shared;

const SYSTEM: &str = "corpus/tosca-parser/samples/tests/data/topology_template/system.yaml";
const VNF: &str = "corpus/tacker/samples/practical_vnf_package/Definitions/Node.yaml";

#[track_caller]
fn resolved(template: &str, more: &[&str]) -> Folder {
    let folder = Folder::empty();
    folder.run(&[&["resolve", &shared(template), "-o", "out/flat.yaml"], more].concat()).says(0, &[]);
    folder.run(&["check", "out/flat.yaml"]).says(0, &["0 errors"]);
    folder
}

#[track_caller]
fn assert_has(rows: &[String], wanted: &[&str]) {
    for row in wanted {
        assert!(rows.iter().any(|own| own == row), "no `{row}` in {rows:#?}");
    }
}

#[track_caller]
fn assert_parsed(file: impl AsRef<std::ffi::OsStr>) {
    let venv = std::env::var("TOSCALOG_VENV").expect("TOSCALOG_VENV names a virtual environment with tosca-parser");
    let run = Command::new(format!("{venv}/bin/tosca-parser")).arg("--template-file").arg(file).output().unwrap();
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
}

#[test]
#[ignore = "needs TOSCALOG_SHARED"]
fn the_tutorial_load_balancer_is_hosted_on_the_one_server() {
    let tutorial = "corpus/oasis-community/examples/1.3/tutorial";
    let catalog = shared(&format!("{tutorial}/substitution-mapping.yaml"));
    let folder = resolved(&format!("{tutorial}/substitution-mapping-client.yaml"), &["--catalog", &catalog]);
    assert_eq!(folder.links(), ["loadbalancer_admin host server", "loadbalancer_db host server"]);
}

#[test]
#[ignore = "needs TOSCALOG_SHARED"]
fn the_subsystems_of_tosca_parser_are_joined() {
    let folder = resolved(SYSTEM, &[]);
    let links =
        ["mq_tran_app receiver1 trans1_app", "mq_tran_app receiver2 trans2_app", "trans2_app database dbsys_db_app"];
    assert_has(&folder.links(), &links);
    let receivers = "capability_assignment(_A, \"flat/nodes/trans1_app\", _), property_value(_A, server_ip, V)?";
    assert_eq!(folder.flat(receivers), ["{get_input:mq_server_ip}"]);
}

#[test]
#[ignore = "needs TOSCALOG_SHARED"]
fn a_vnf_becomes_the_flavour_that_is_selected() {
    Folder::empty()
        .run(&["resolve", &shared(VNF), "-o", "flat.yaml"])
        .says(1, &["`df_ha` is undecided", "`df_scalable` is undecided"]);
    for (flavour, machines) in [("ha", 2), ("scalable", 3)] {
        let folder = resolved(VNF, &["--input", &format!("selected_flavour={flavour}")]);
        assert_eq!(folder.flat("node(_, N, \"tosca.nodes.nfv.Vdu.Compute\")?").len(), machines);
        assert_has(&folder.values(), &[&format!("VNF_VNF flavour_id {flavour}"), "VNF_VNF provider Sample"]);
    }
}

#[test]
#[ignore = "needs TOSCALOG_SHARED"]
fn the_cases_bind_as_they_say() {
    let cases = [
        ("node-filter-property", "courier safe vault_b"),
        ("node-filter-capability-units", "indexer host machine_b"),
        ("mandatory-requirement-unassigned", "pump supply battery"),
    ];
    for (case, link) in cases {
        assert_eq!(resolved(&format!("cases/tosca/{case}/service.yaml"), &[]).links(), [link]);
    }
}

#[test]
#[ignore = "needs TOSCALOG_SHARED and TOSCALOG_VENV"]
fn tosca_parser_accepts_the_results_for_the_corpus() {
    for (template, more) in [
        (SYSTEM, &[][..]),
        (VNF, &["--input", "selected_flavour=ha"]),
        (VNF, &["--input", "selected_flavour=scalable"]),
    ] {
        assert_parsed(shared(template));
        assert_parsed(resolved(template, more).path("out/flat.yaml"));
    }
}

#[test]
#[ignore = "needs TOSCALOG_VENV"]
fn venv_tosca_parser_accepts_a_result() {
    let folder = shop(
        "
  inputs: { wanted: { type: integer, default: 3 } }
  node_templates:
    disk: { type: Disk }
    db: { type: Store, directives: [substitute], properties: { size: { get_input: wanted } }, requirements: [disk: disk] }
    app: { type: App, properties: { setting: { get_attribute: [db, url] } }, requirements: [store: db] }
  groups: { all: { type: tosca.groups.Root, members: [db, app] } }
  outputs: { url: { value: { get_attribute: [db, url] } } }",
    );
    // It knows no workflows.
    let engine = folder.read("engine.yaml").replace("interfaces: { Standard: { create: setup } }", "");
    folder.write("engine.yaml", engine.split("  workflows:").next().unwrap());
    folder.resolve(&[]).clean();
    ["main.yaml", "out/flat.yaml"].into_iter().for_each(|file| assert_parsed(folder.path(file)));
}
