//! The examples of the matching paper, each in all three syntaxes.

use crate::adapt;
use crate::model::{Model, SYNTAXES};

#[track_caller]
fn assert_adapts(model: &Model, level: &str, leads: &[&str]) {
    for syntax in SYNTAXES {
        let expected = (level.to_owned(), leads.iter().map(|&lead| lead.to_owned()).collect());
        assert_eq!(adapt(model, syntax), expected, "{syntax:?}");
    }
}

/// The service of Figures 3 and 4.
const S: &[&str] = &[
    "capability c: Sub as C",
    "requirement r: Base as R",
    "property a: string as p1",
    "property b: string as p2",
    "operation a: x -> y as o1",
    "operation b: as o2",
    "operation d: as o4",
];

#[test]
fn example_2_plugs_in_with_a_node_for_the_surplus_requirement() {
    let wanted = [
        "capability C: Base",
        "requirement R: Sub",
        "requirement More: Other",
        "property p1: string",
        "operation o1: x -> y",
        "operation o2:",
    ];
    let leads = ["C n.c", "R n.r", "More nothing", "p1 n.a", "o1 n.a", "o2 n.b"];
    assert_adapts(&Model::new(&wanted, &[("n", S)], &[]), "plugin", &leads);
}

#[test]
fn example_4_renames_a_property() {
    let wanted = ["capability C: Base", "requirement R: Sub", "property pA: string", "operation oA: x -> y"];
    assert_adapts(
        &Model::new(&wanted, &[("n", S)], &[("pA", "p1")]),
        "flexible",
        &["C n.c", "R n.r", "pA n.a", "oA n.a"],
    );
}

#[test]
fn examples_5_and_6_expose_a_property_and_plan_an_operation() {
    let wanted = [
        "capability SWContainer: Base",
        "property DiskSpace: integer",
        "operation Start:",
        "operation InstallPkg: name -> succeeded",
        "operation Shutdown:",
    ];
    let os = [
        "capability software: Base as SWContainer",
        "operation start: as Start",
        "operation shutdown: as Shutdown",
        "operation retrieve: pkgName -> url as Retrieve",
        "operation download: url -> sourcePath as Download",
        "operation install: sourcePath -> installed as Install",
    ];
    let synonyms = [("name", "pkgName"), ("succeeded", "installed"), ("DiskSpace", "DiskSize")];
    let model = Model::new(&wanted, &[("vm", &["property DiskSize: integer"]), ("os", &os)], &synonyms);
    let leads = [
        "SWContainer os.software",
        "DiskSpace vm.DiskSize",
        "Start os.start",
        "Shutdown os.shutdown",
        "InstallPkg os.retrieve",
        "InstallPkg os.download",
        "InstallPkg os.install",
    ];
    assert_adapts(&model, "whitebox", &leads);
}

fn web_environment(more: &[&str]) -> Model {
    let ports = [
        "capability WebAppRuntime: Base",
        "capability MySQLRuntime: Sub",
        "requirement OpSysContainer: Other",
        "requirement Container: Other",
    ];
    let server = [
        "property HostName: string",
        "capability rte: Base as WebAppRTE",
        "requirement os: Other as OSContainer",
        "operation Start: -> TomcatStarted as StartServer",
        "operation Stop: -> TomcatStopped as StopServer",
    ];
    let dbms = [
        "capability rte: Sub as MySQLRTE",
        "requirement os: Other as DBMSContainer",
        "operation Start: -> DBMSStarted as StartDBMS",
        "operation Stop: -> DBMSStopped as StopDBMS",
    ];
    let synonyms = [
        ("WebAppRuntime", "WebAppRTE"),
        ("MySQLRuntime", "MySQLRTE"),
        ("OpSysContainer", "OSContainer"),
        ("Container", "DBMSContainer"),
        ("WebStarted", "TomcatStarted"),
        ("WebStopped", "TomcatStopped"),
        ("MySQLStarted", "DBMSStarted"),
        ("MySQLStopped", "DBMSStopped"),
    ];
    Model::new(&[&ports, more].concat(), &[("server", &server), ("dbms", &dbms)], &synonyms)
}

const PORTS: [&str; 4] =
    ["WebAppRuntime server.rte", "MySQLRuntime dbms.rte", "OpSysContainer server.os", "Container dbms.os"];

#[test]
fn example_7_tells_operations_apart_by_their_outputs() {
    let model = web_environment(&[
        "operation StartWeb: -> WebStarted",
        "operation StopWeb: -> WebStopped",
        "operation StartMySQL: -> MySQLStarted",
        "operation StopMySQL: -> MySQLStopped",
    ]);
    let operations = ["StartWeb server.Start", "StopWeb server.Stop", "StartMySQL dbms.Start", "StopMySQL dbms.Stop"];
    assert_adapts(&model, "flexible", &[PORTS, operations].concat());
}

#[test]
fn example_8_joins_the_operations_of_two_nodes() {
    let model = web_environment(&[
        "property HostName: string",
        "operation Start: -> WebStarted MySQLStarted",
        "operation Stop: -> WebStopped MySQLStopped",
    ]);
    let rest =
        ["HostName server.HostName", "Start server.Start", "Start dbms.Start", "Stop server.Stop", "Stop dbms.Stop"];
    assert_adapts(&model, "whitebox", &[&PORTS[..], &rest].concat());
}
