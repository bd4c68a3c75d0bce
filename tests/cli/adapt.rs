//! `toscalog adapt`: what it asks, what it copies, and where it will not write.

use std::fs;

use serde_json::{Value, json};

use crate::{Folder, HEADER, Run, shared};

const PAPER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/paper");

const TYPES: &str = "node_types:
  N: { derived_from: tosca.nodes.Root, properties: { port: { type: integer } } }
  Box: { derived_from: tosca.nodes.Root, properties: { port: { type: integer, default: 1 } } }
";

/// A folder with `in/S.yaml`, which has these sections after its types.
fn with(sections: &str) -> Folder {
    Folder::with(&[("in/S.yaml", &format!("{HEADER}{TYPES}{sections}"))])
}

fn adapt(folder: &Folder, more: &[&str]) -> Run {
    folder.run(&[&["adapt", "--service", "S", "--type", "N", "in", "-o", "out"], more].concat())
}

fn ask(folder: &Folder, query: &str) -> String {
    folder.run(&["query", query, "out", "--format", "tsv"]).out
}

/// Takes the adapter away from all else, and checks it there.
#[track_caller]
fn assert_stands_alone(folder: &Folder, node_type: &str) {
    let elsewhere = Folder::empty();
    fs::rename(folder.path("out"), elsewhere.path("out")).unwrap();
    _ = fs::remove_dir_all(folder.path("in"));
    elsewhere.run(&["check", "out"]).says(0, &["0 errors"]);
    let query = format!("node(_A, service, _T), substitution_type(_, _T), best_match(_A, {node_type:?}, Level)?");
    assert_eq!(ask(&elsewhere, &query), "exact\n");
    fs::rename(elsewhere.path("out"), folder.path("out")).unwrap();
}

#[test]
fn the_examples_of_the_paper_adapt() {
    let release: &[&str] = &["--set", "Release=7"];
    let cases = [
        ("server", "PaaSServer", "Server", release, "plugin", "Starting.Start"),
        ("server-2.0", "PaaSServer2", "Server", &[release, &["--map", "HostName=Host"]].concat(), "by --map", "Host\n"),
        ("server-xml", "PaaSServer2", "Server", &["--map", "HostName=Host"], "by --map", "Host\n"),
        ("os", "UbuntuOS", "OS", &[], "whitebox", "U.Retrieve, then U.Download, then U.Install"),
        ("webenv", "WebAppEnvironment", "WebEnv", &[], "flexible", "StartMySQLRuntime   Management.StartDBMS"),
        ("webenv", "WebAppEnvironment", "IntegratedWebEnv", &[], "whitebox", "server.HostName"),
    ];
    for (example, service, node_type, more, level, binding) in cases {
        let (folder, path) = (Folder::empty(), format!("{PAPER}/{example}"));
        let synonyms = format!("{path}/synonyms.dl");
        let synonyms = if fs::exists(&synonyms).unwrap() { &synonyms } else { &path };
        let out = folder
            .run(&[&["adapt", "--service", service, "--type", node_type, &path, synonyms, "-o", "out"], more].concat());
        let out = out.clean();
        assert!(out.contains(&format!("({level})")) && out.contains(binding), "{out}");
        assert_stands_alone(&folder, node_type);
    }
}

#[test]
fn two_candidates_are_listed_and_one_is_chosen() {
    let folder =
        with("topology_template: { node_templates: { a: { type: Box }, b: { type: Box, properties: { port: 2 } } } }");
    adapt(&folder, &[]).says(2, &["needs-map", "--map port=a.port\n", "--map port=b.port\n", "S.yaml:3:3"]);
    adapt(&folder, &["--map", "prot=b.port"]).says(2, &["did you mean `port`"]);
    adapt(&folder, &["--map", "port=c.port"]).says(2, &["bad-map", "a.port"]);
    assert_eq!(folder.list(""), ["in"]);
    let report: Value =
        serde_json::from_str(&adapt(&folder, &["--map", "port=b.port", "--format", "json"]).clean()).unwrap();
    assert_eq!(report["bindings"], json!([{"kind": "property", "name": "port", "targets": ["b.port"]}]));
    assert_eq!(report["files"], json!(["adapter.yaml", "service/S.yaml"]));
    assert_eq!(
        ask(&folder, r#"node_property("S", Node, port, Value), function_call(Value, get_input)?"#).lines().count(),
        1
    );
    assert_eq!(ask(&folder, r#"template_element(_I, "S", input, port), element_facet(_I, default, Value)?"#), "2\n");
}

#[test]
fn an_operation_is_not_bound_by_parameters_that_others_share() {
    let service = |parameters: &str| {
        let operations = format!("{{ start: {parameters}, stop: {parameters} }}");
        let types = format!("node_types: {{ N: {{ interfaces: {{ Life: {{ operations: {operations} }} }} }} }}");
        Folder::with(&[(
            "in/S.yaml",
            &format!("{HEADER}{types}\ntopology_template: {{ workflows: {{ Stop: {parameters} }} }}"),
        )])
    };
    for parameters in ["{}", "{ inputs: { force: { type: boolean } } }"] {
        let run = adapt(&service(parameters), &[]);
        assert!(!run.err.contains("Life.stop"), "{}", run.err);
        run.says(2, &["nothing says what in `S` is meant by the operation `Life.start`", "--map Life.start=Stop"]);
    }
}

#[test]
fn a_mandatory_input_is_asked_for_and_its_value_is_checked() {
    let inputs =
        "port: { type: integer }, size: { type: integer, constraints: [ less_than: 9 ] }, tag: { type: string }";
    let folder = with(&format!("topology_template: {{ inputs: {{ {inputs} }} }}"));
    adapt(&folder, &[]).says(2, &["needs-set", "--set size=VALUE", "--set tag=VALUE"]);
    adapt(&folder, &["--set", "size=10", "--set", "tag=x"]).says(2, &["less_than", "nothing was written"]);
    adapt(&folder, &["--set", "port=1"]).says(2, &["takes the property `port`"]);
    assert_eq!(folder.list(""), ["in"]);
    adapt(&folder, &["--set", "size=8", "--set", "tag=on: #1.10"]).clean();
    assert_eq!(ask(&folder, "node_property(_, service, Name, Value), Name != port?"), "size\t8\ntag\ton: #1.10\n");
}

#[test]
fn a_service_that_lacks_a_feature_is_a_finding() {
    let folder = with("topology_template: { inputs: { number: { type: integer } } }");
    adapt(&folder, &[]).says(1, &["no-match", "has nothing for the property `port`", "--map port=number"]);
    assert_eq!(folder.list(""), ["in"]);
}

#[test]
fn filters_and_constants_go_to_the_wrapper() {
    let text = "node_types:
  N: { properties: { Flavour: { type: string }, Port: { type: integer }, owner: { type: string } } }
  D: { properties: { flavour: { type: string }, port: { type: integer }, owner: { type: string } } }
topology_template:
  inputs: { number: { type: integer }, owner: { type: string } }
  node_templates: { d: { type: D, properties: { flavour: x, port: 1, owner: me } } }
  substitution_mappings:
    node_type: D
    substitution_filter: { properties: [ port: { greater_than: 1024 } ] }
    properties: { flavour: small, port: [ number ] }";
    let folder = Folder::with(&[("in/S.yaml", &format!("{HEADER}{text}"))]);
    adapt(&folder, &[]).clean();
    assert_eq!(
        ask(&folder, "filter_property(_, _, Name, Operator, Value)?"),
        "Flavour\tequal\tsmall\nPort\tgreater_than\t1024\n"
    );
    assert_eq!(ask(&folder, "substitutes(S, _, Node)?"), "S\tservice\n");
    assert_eq!(ask(&folder, r#"mapped_input("S", _, Input)?"#), "number\nowner\nowner_2\n");
    assert_stands_alone(&folder, "N");
}

#[test]
fn imports_and_artifacts_come_along_and_nothing_else_does() {
    let node = "{ type: 'lib:Box', artifacts: { key: ../private/key.pem }, \
                interfaces: { Standard: { create: scripts/make.sh } } }";
    let service = format!(
        "# A licence.\n{HEADER}repositories: {{ hub: {{ url: 'https://example.org/hub' }} }}
imports: [ {{ file: types.yaml, repository: hub, namespace_prefix: lib }}, shared.yaml ]
topology_template: {{ node_templates: {{ a: {node} }} }}"
    );
    let folder = Folder::with(&[
        ("in/S.yaml", &service),
        ("in/scripts/make.sh", "make"),
        ("in/notes.txt", "mine"),
        ("private/key.pem", "secret"),
        ("mirror/types.yaml", &format!("{HEADER}{TYPES}")),
        ("root/shared.yaml", &format!("# Kept.\r\n{HEADER}")),
    ]);
    let more = ["--import-map", "https://example.org/hub=mirror", "--import-root", "root", "--format", "json"];
    let report: Value = serde_json::from_str(&adapt(&folder, &more).clean()).unwrap();
    let files = [
        "adapter.yaml",
        "service/in/S.yaml",
        "service/in/scripts/make.sh",
        "service/mirror/types.yaml",
        "service/root/shared.yaml",
    ];
    assert_eq!(report["files"], json!(files));
    assert!(report["notes"][0].as_str().unwrap().contains("`../private/key.pem`"));
    assert_eq!(folder.read("in/S.yaml"), service);
    assert_eq!(folder.read("out/service/root/shared.yaml"), folder.read("root/shared.yaml"));
    assert!(folder.read("out/service/in/S.yaml").starts_with("# A licence.\n"));
    assert_stands_alone(&folder, "N");
}

#[test]
fn the_members_of_a_csar_are_unpacked() {
    let folder = Folder::with(&[("in/.keep", "")]);
    let node = "{ type: Box, interfaces: { Standard: { create: Scripts/make.sh } } }";
    let service =
        format!("{HEADER}imports: [ Types/types.yaml ]\ntopology_template: {{ node_templates: {{ a: {node} }} }}");
    let meta =
        "TOSCA-Meta-File-Version: 1.1\nCSAR-Version: 1.1\nCreated-By: test\nEntry-Definitions: Definitions/S.yaml\n";
    let types = format!("{HEADER}{TYPES}");
    let members = [
        ("TOSCA-Metadata/TOSCA.meta", meta),
        ("Definitions/S.yaml", &service),
        ("Types/types.yaml", &types),
        ("Scripts/make.sh", "make"),
    ];
    folder.pack("in/shop.csar", &members);
    adapt(&folder, &[]).clean();
    assert_eq!(folder.read("out/service/Scripts/make.sh"), "make");
    assert_eq!(ask(&folder, "operation_facet(_, _, create, implementation, Path)?"), "../Scripts/make.sh\n");
    assert_stands_alone(&folder, "N");
}

#[test]
fn a_profile_comes_along_and_counted_requirements_keep_their_turns() {
    let profile = "tosca_definitions_version: tosca_2_0
profile: example.parts:1.0
capability_types: { Link: {} }
node_types:
  N: { requirements: [ UpLink: { capability: Link, count_range: [ 2, 2 ] } ], attributes: { ip: { type: string } } }
  D: { requirements: [ uplink: { capability: Link, count_range: [ 2, 2 ] } ] }
  Box: { requirements: [ out: { capability: Link, count_range: [ 1, 1 ] } ], attributes: { IP: { type: string } } }";
    let service = "tosca_definitions_version: tosca_2_0
imports: [ { profile: 'example.parts:1.0', namespace: p } ]
service_template:
  node_templates: { a: { type: 'p:Box' }, b: { type: 'p:Box' } }
  substitution_mappings: { node_type: 'p:D', requirements: [ uplink: [ b, out ], uplink: [ a, out ] ] }";
    let folder = Folder::with(&[("in/app/S.yaml", service), ("in/parts/profile.yaml", profile)]);
    adapt(&folder, &["--map", "ip=b.IP"]).clean();
    assert_stands_alone(&folder, "N");
    folder.run(&["check", "--strict", "out/adapter.yaml"]).says(0, &[]);
    assert_eq!(ask(&folder, r#"mapped_requirement_entry("S", uplink, Turn, _, Node, _)?"#), "0\tb\n1\ta\n");
    let read =
        r#"template_element(_O, "S", output, _), element_facet(_O, value, _V), function_argument(_V, At, Step)?"#;
    assert_eq!(ask(&folder, read), "0\tb\n1\tIP\n");
}

#[test]
fn the_new_types_keep_the_relationship_of_each_requirement() {
    let service = "tosca_definitions_version: tosca_2_0
capability_types: { Link: {} }
relationship_types: { Cable: {}, Radio: {} }
node_types:
  N: { requirements: [ Up: { capability: Link, relationship: Cable }, spare: { capability: Link, relationship: Radio } ] }
  Box: { requirements: [ up: { capability: Link, relationship: Cable, count_range: [ 1, 1 ] } ] }
service_template: { node_templates: { a: { type: Box } } }";
    let folder = Folder::with(&[("in/S.yaml", service)]);
    adapt(&folder, &[]).clean();
    let query = r#"type_facet(T, requirement, _, relationship, R), starts_with(T, "S_as_N")?"#;
    assert_eq!(ask(&folder, query), "S_as_N_NoBehaviour\tRadio\nS_as_N_Service\tCable\n");
}

#[test]
fn values_and_defaults_reach_the_inner_nodes_when_the_adapter_is_resolved() {
    let properties = |rest| format!("given: {{ type: integer }}, unset: {{ type: integer, required: false }}, {rest}");
    let (wanted, inner) =
        (properties("Preset: { type: integer, default: 3 }"), properties("preset: { type: integer }"));
    let types =
        format!("{HEADER}node_types: {{ N: {{ properties: {{ {wanted} }} }}, Box: {{ properties: {{ {inner} }} }} }}");
    let topology = |node| format!("topology_template: {{ node_templates: {{ {node} }} }}");
    let service = topology("a: { type: Box, properties: { given: 10, unset: 20, preset: 30 } }");
    let client = topology("n: { type: N, directives: [ substitute ], properties: { given: 1 } }");
    let folder = Folder::with(&[
        ("in/types.yaml", &types),
        ("in/S.yaml", &format!("{HEADER}imports: [ types.yaml ]\n{service}")),
        ("client.yaml", &format!("{HEADER}imports: [ in/types.yaml ]\n{client}")),
    ]);
    adapt(&folder, &[]).clean();
    folder.run(&["resolve", "client.yaml", "--catalog", "out", "-o", "flat.yaml"]).clean();
    let values = folder.run(&["query", "node_property(flat, _, Name, Value)?", "flat.yaml", "--format", "tsv"]);
    assert_eq!(values.clean(), "given\t1\npreset\t3\nunset\t20\n");
}

#[test]
fn a_plan_is_resolved_down_to_the_operations_of_the_inner_nodes() {
    let operation = |name, input, output| {
        format!("{name}: {{ inputs: {{ {input}: {{ type: string }} }}, outputs: {{ {output}: {{ type: string }} }} }}")
    };
    let node_type = |operations| format!("{{ interfaces: {{ Ops: {{ operations: {{ {operations} }} }} }} }}");
    let inner = node_type([operation("find", "name", "url"), operation("get", "url", "path")].join(", "));
    let types = format!("{HEADER}node_types: {{ N: {}, Box: {inner} }}", node_type(operation("fetch", "name", "path")));
    let file = |import: &str, node: &str| {
        format!("{HEADER}imports: [ {import} ]\ntopology_template: {{ node_templates: {{ {node} }} }}")
    };
    let folder = Folder::with(&[
        ("in/types.yaml", &types),
        ("in/S.yaml", &file("types.yaml", "a: { type: Box }")),
        ("client.yaml", &file("in/types.yaml", "n: { type: N, directives: [ substitute ] }")),
        (
            "os.yaml",
            &file(&format!("'{PAPER}/os/types.yaml'"), "n: { type: OS, directives: [ substitute ] }")
                .replace("substitute ]", "substitute ], properties: { DiskSpace: 9 GB }"),
        ),
    ]);
    adapt(&folder, &[]).clean();
    folder.run(&["resolve", "client.yaml", "--catalog", "out", "-o", "flat.yaml"]).says(0, &[]);
    let query =
        "activity_input(_, _, url, _V), function_argument(_V, 0, _N), node(_, _N, Type), function_argument(_V, 2, Op)?";
    assert_eq!(folder.run(&["query", query, "flat.yaml", "--format", "tsv"]).clean(), "Box\tfind\n");

    // These workflows are scripts, whose results no flat template can name.
    let (os, synonyms) = (format!("{PAPER}/os"), format!("{PAPER}/os/synonyms.dl"));
    let resolve = ["resolve", "os.yaml", "--level", "whitebox", "-o", "os-flat.yaml", "--catalog", &os, &synonyms];
    folder.run(&resolve).says(1, &["`--leave-out n_M_InstallPkg`"]);
    assert!(!folder.path("os-flat.yaml").exists());
    let run = folder.run(&[&resolve[..], &["--leave-out", "n_M_InstallPkg"]].concat());
    assert!(run.out.contains("M.Start: the workflow") && !run.out.contains("M.InstallPkg"), "{}", run.out);
    run.says(0, &[]);
    // These only call an operation each, whose results are then theirs.
    let (web, synonyms) = (format!("{PAPER}/webenv"), format!("{PAPER}/webenv/synonyms.dl"));
    let node = "n: { type: IntegratedWebEnv, directives: [ substitute ], properties: { HostName: h } }";
    folder.write("web.yaml", &file(&format!("'{web}/types.yaml'"), node));
    let options = ["--level", "whitebox", "--leave-open", "-o", "web-flat.yaml", "--catalog", &web, &synonyms];
    let report = folder.run(&[&["resolve", "web.yaml"], &options[..]].concat()).says(0, &[]);
    assert!(report.contains("Management.Start: the workflow"), "{report}");
    assert!(folder.read("os-flat.yaml").contains("DiskSize: 9 GB"));
}

#[test]
fn types_of_one_name_stay_apart() {
    let defines = |node: &str, size: &str| {
        let data = format!("data_types: {{ Size: {{ derived_from: {size} }} }}");
        format!(
            "{HEADER}{data}\nnode_types: {{ {node}: {{ properties: {{ size: {{ type: Size, required: false }} }} }} }}\n"
        )
    };
    let service = defines("Box", "string") + "topology_template: { inputs: { size: { required: false } } }";
    let folder = Folder::with(&[("in/S.yaml", &service), ("in/n.yaml", &defines("N", "integer"))]);
    adapt(&folder, &[]).clean();
    assert_eq!(ask(&folder, r#"service_input("S_as_N", size, Type)?"#), "Size@n.yaml\n");
    assert_stands_alone(&folder, "N");
}

#[test]
fn only_an_untouched_adapter_is_replaced() {
    let folder = with("topology_template: { node_templates: { a: { type: Box } } }");
    let to = |output: &str| folder.run(&["adapt", "--service", "S", "--type", "N", "in", "-o", output]);
    to("in").says(2, &["output-is-input"]);
    to("absent/../in").says(2, &["output-is-input"]);
    to("in/S.yaml").says(2, &["output-is-input"]);
    folder.write("mine/notes.txt", "mine");
    to("mine").says(2, &["output-exists", "notes.txt"]);
    to("mine/notes.txt").says(2, &["output-exists"]);
    fs::create_dir(folder.path("mine/empty")).unwrap();
    to("mine/empty").clean();
    assert_eq!(folder.list("mine/empty"), [".toscalog-adapter", "adapter.yaml", "service"]);
    to("deep/out").clean();
    let first = folder.read("deep/out/adapter.yaml");
    to("deep/out").clean();
    assert_eq!(folder.read("deep/out/adapter.yaml"), first);
    folder.write("deep/out/adapter.yaml", "edited");
    to("deep/out").says(2, &["output-exists", "adapter.yaml"]);
    assert_eq!([folder.read("deep/out/adapter.yaml"), folder.read("mine/notes.txt")], ["edited", "mine"]);
    assert_eq!([folder.list(""), folder.list("deep")].concat(), ["deep", "in", "mine", "out"]);
}

#[test]
fn the_faults_of_the_service_are_reported_with_its_adapter() {
    let folder = with("topology_template: { node_templates: { a: { type: Box, properties: { colour: red } } } }");
    assert!(adapt(&folder, &[]).says(1, &["errors of their own (1)"]).contains("a.port"));
}

#[test]
#[ignore = "needs TOSCALOG_SHARED"]
fn published_services_adapt_to_the_types_that_they_match() {
    let jmeter = "ServiceTemplate@JMeterMasterOnly/ServiceTemplate.tosca";
    let docker = [
        "--map",
        "name=DockerEngine.name",
        "--map",
        "scalable=DockerEngine.scalable",
        "--map",
        "capability:host=DockerEngine.host",
    ];
    let cases: [(&str, &str, &str, &[&str], &str); 4] = [
        (
            "oasis-community/examples/1.3/tutorial",
            "Substitution Mapping Example",
            "SuperLoadBalancer",
            &[],
            "loadbalancer.algorithm",
        ),
        (
            "tosca-parser/samples/tests/data/topology_template",
            "databasesubsystem",
            "example.DatabaseSubsystem",
            &[],
            "db_app.password",
        ),
        ("tacker", "helloworld3_df_default", "SAMPLE.VNF", &[], "VNF.provider"),
        ("radon-particles", jmeter, "radon.nodes.docker.DockerEngine", &docker, "DockerEngine.name"),
    ];
    for (path, service, node_type, more, binding) in cases {
        let (folder, path) = (Folder::empty(), shared(&format!("corpus/{path}")));
        let run =
            folder.run(&[&["adapt", "--service", service, "--type", node_type, &path, "-o", "out"], more].concat());
        assert!(run.out.contains(binding), "{}{}", run.out, run.err);
        let query = format!("substitutes(_, _A, service), best_match(_A, {node_type:?}, Level)?");
        assert_eq!(ask(&folder, &query), "exact\n", "{service}");
        let messages = |path: &str| {
            let findings: Vec<Value> =
                serde_json::from_str(&folder.run(&["check", path, "--format", "json"]).out).unwrap();
            findings
                .into_iter()
                .filter(|own| own["severity"] == "error")
                .map(|own| own["message"].clone())
                .collect::<Vec<_>>()
        };
        let before = messages(&path);
        assert_eq!(messages("out").into_iter().find(|message| !before.contains(message)), None, "{service}");
    }
}

#[test]
fn a_service_that_only_facts_state_is_refused() {
    let folder = with("");
    folder.write("ghost.dl", "service(ghost).");
    let run = folder.run(&["adapt", "--service", "ghost", "--type", "tosca.nodes.Root", "in", "ghost.dl", "-o", "out"]);
    run.says(2, &["no TOSCA file holds the service `ghost`"]);
}
