//! `toscalog conform`, and `toscalog match --conform`.

use serde_json::{Value, json};

use crate::Folder;

const API: &str = include_str!("../../examples/conformance/api.yaml");
const CANDIDATE: &str = include_str!("../../examples/conformance/api-candidate.yaml");
const QUEUES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/conformance/catalog");
const PAIR: [&str; 3] = ["conform", "old/api.yaml", "new/api.yaml"];

fn pair(options: &[&str]) -> crate::Run {
    Folder::with(&[(PAIR[1], API), (PAIR[2], CANDIDATE)]).run(&[&PAIR, options].concat())
}

#[test]
fn the_chosen_relation_decides() {
    assert!(pair(&[]).clean().contains("full/plugin *"));
    pair(&["--coverage", "partial"]).clean();
    assert!(pair(&["--match", "exact"]).says(1, &[]).contains("full/exact *"));
}

#[test]
fn json_has_four_verdicts_and_steps_only_where_one_fails() {
    let verdicts: Value = serde_json::from_str(&pair(&["--format", "json"]).clean()).unwrap();
    let brief =
        |own: &Value| json!([own["coverage"], own["match"], own["conforms"], own.get("counterexample").is_some()]);
    assert_eq!(
        verdicts.as_array().unwrap().iter().map(brief).collect::<Value>(),
        json!([
            ["full", "exact", false, true],
            ["partial", "exact", false, true],
            ["full", "plugin", true, false],
            ["partial", "plugin", true, false]
        ])
    );
    let sides = [json!({"state": "installed"}), json!({"state": "ready"})];
    let last = json!({"action": "done", "name": "install", "specification": sides[0], "implementation": sides[1]});
    assert_eq!(verdicts[0]["counterexample"][1], last);
    assert_eq!(verdicts[0]["differences"][0]["kind"], "missing_requirement");
}

#[test]
fn a_protocol_in_a_template_is_found_or_named_but_never_guessed() {
    let folder = Folder::with(&[("a#b.yaml", API)]);
    folder.run(&["conform", "a#b.yaml", "./a#b.yaml"]).clean();
    let [types, brittle] = ["types", "brittle"].map(|name| format!("{QUEUES}/{name}.yaml"));
    assert!(folder.run(&["conform", &types, &brittle]).says(1, &[]).contains("lose disk"));
    folder.run(&["conform", &format!("{QUEUES}#brittle"), &format!("{brittle}#life")]).clean();
    folder.run(&["conform", QUEUES, &brittle]).says(2, &["more than one protocol", "`sturdy/policies/life`"]);
    folder.run(&["conform", &format!("{brittle}#lief"), &brittle]).says(2, &["did you mean `life`?"]);
    folder.write("bare.yaml", &format!("{}imports: ['{types}']", crate::HEADER));
    folder
        .run(&["conform", &types, "bare.yaml"])
        .says(2, &["holds no management protocol", "#queues.policies.QueueLife"]);
}

#[test]
fn a_fault_in_either_file_gives_no_verdict() {
    let folder = Folder::with(&[("api.yaml", API), ("bad.yaml", &API.replace("target: failed", "target: faild"))]);
    assert_eq!(folder.run(&["conform", "api.yaml", "bad.yaml"]).says(2, &["did you mean `failed`?"]), "");
    folder.run(&["conform", "none.yaml", "api.yaml"]).says(2, &["cannot read `none.yaml`"]);
    folder.run(&["conform", "api.yaml"]).says(2, &["no implementation"]);
    folder.run(&["check", "bad.yaml"]).says(1, &["2 errors"]);
    let loaded = folder.run(&["query", "management_protocol(P)?", ".", "--format", "tsv"]);
    assert_eq!(loaded.says(1, &["1 file was left out"]), "api\n");
}

#[test]
fn an_adapter_does_not_repeat_a_protocol_under_names_that_it_lacks() {
    let folder = Folder::empty();
    let run = folder.run(&["adapt", "--service", "sturdy", "--type", "Queue", QUEUES, "-o", "out"]);
    assert!(format!("{}{}", run.out, run.err).contains("the management protocol `life` is not carried over"));
    run.says(0, &[]);
    assert!(!folder.read("out/adapter.yaml").contains("initial_state"));
}

#[test]
fn a_flat_template_has_no_protocol_for_what_was_replaced() {
    let design = format!(
        "{}imports: ['{QUEUES}/types.yaml']
topology_template:
  node_templates:
    store: {{type: tosca.nodes.Storage.BlockStorage, properties: {{name: a, size: 1 GB}}}}
    jobs: {{type: queues.nodes.Queue, directives: [substitute], requirements: [disk: store]}}
    mail: {{type: queues.nodes.Queue, requirements: [disk: store], interfaces: {{Standard: {{create: run.sh}}}}}}
  policies:
  - one: {{type: queues.policies.QueueLife, targets: [jobs]}}
  - both: {{type: queues.policies.QueueLife, targets: [jobs, mail]}}",
        crate::HEADER
    );
    let folder = Folder::with(&[("design.yaml", &design)]);
    let report = folder.run(&["resolve", "design.yaml", "--catalog", QUEUES, "-o", "flat.yaml"]).clean();
    assert_eq!(report.matches("is left out").count(), 3, "{report}");
    let kept = folder.run(&["query", "node_protocol(_, Node, P)?", "flat.yaml", "--format", "tsv"]);
    assert_eq!(kept.clean(), "mail\tflat/policies/both\n");
}

#[test]
fn another_tools_state_machine_in_a_folder_is_passed_over() {
    let folder = Folder::with(&[("api.yaml", API), ("door.yaml", "states: [shut, operational]\ntransitions: [1]")]);
    assert_eq!(folder.run(&["query", "protocol_file(P, _)?", ".", "--format", "tsv"]).clean(), "api\n");
}

#[test]
fn pictures_mark_the_counterexample() {
    let dot = pair(&["--match", "exact", "--format", "dot"]).says(1, &[]);
    assert_eq!(dot.matches(r#"label="install\nstep 1: call\nstep 2: done", color"#).count(), 2, "{dot}");
    let mermaid = pair(&["--match", "exact", "--format", "mermaid"]).says(1, &[]);
    let arrows: Vec<_> = mermaid.lines().filter(|line| line.contains("->")).collect();
    assert!(
        mermaid.contains("linkStyle 1,10 ") && [1, 10].iter().all(|&at| arrows[at].contains("step 1")),
        "{mermaid}"
    );
    assert!(!pair(&["--format", "dot"]).clean().contains("step 1"));
}

#[test]
fn names_stay_text_in_pictures() {
    let folder = Folder::with(&[("p.yaml", "initial_state: &a '\"]; <b>\\N'\nstates: {*a : }")]);
    assert!(folder.run(&["conform", "p.yaml", "--format", "dot"]).clean().contains(r#"[label="\"]; <b>\\N"];"#));
    assert!(
        folder
            .run(&["conform", "p.yaml", "--format", "mermaid"])
            .clean()
            .contains(r##"("#34;#93;#59; #60;b#62;#92;N")"##)
    );
}

#[test]
fn match_holds_each_match_to_the_types_protocol() {
    let run = |options: &[&str]| Folder::empty().run(&[&["match", "--conform", QUEUES], options].concat());
    assert!(run(&[]).clean().contains("sturdy matches (flexible), and conforms"));
    run(&["--service", "brittle"]).says(1, &[]);
    run(&["--type", "Queue", "--level", "plugin"]).says(1, &[]);
    run(&["--type", "Compute"]).says(2, &["has no management protocol"]);
    let found: Value = serde_json::from_str(&run(&["--type", "Queue", "--format", "json"]).clean()).unwrap();
    assert_eq!(json!([found[0]["service"], found[0]["conforms"]]), json!(["sturdy", true]));
    assert_eq!(json!([found[1]["service"], found[1]["reason"]["code"]]), json!(["brittle", "differs"]));
}

#[test]
fn a_counterexample_says_when_it_is_the_specification_that_leads() {
    let sure =
        "initial_state: a\nstates: {a: , b: {offers: [x]}}\ntransitions:\n- {source: a, target: a, operation: go}\n";
    let unsure = format!("{sure}- {{source: a, target: b, operation: go}}\n");
    let folder = Folder::with(&[("sure.yaml", sure), ("unsure.yaml", &unsure)]);
    let lead = "The specification can get here, and the implementation cannot follow:";
    assert!(folder.run(&["conform", "unsure.yaml", "sure.yaml"]).says(1, &[]).contains(lead));
    assert!(!folder.run(&["conform", "sure.yaml", "unsure.yaml"]).says(1, &[]).contains(lead));
}

#[test]
fn a_broken_protocol_is_reported_as_one() {
    let folder = Folder::with(&[
        ("typo.yaml", "initial_state: a\nstate: {a: }\n"),
        ("all/handlers.yaml", "initial_state: a\nstates: {a: }\nfault_handlers: [{source: a, target: b}]\n"),
        ("all/foreign.yaml", "states: [a]\ntransitions: [{from: a, to: a}]\n"),
    ]);
    folder.run(&["conform", "typo.yaml", "typo.yaml"]).says(2, &["typo.yaml:2:1", "`states`"]);
    let found: Value = serde_json::from_str(&folder.run(&["check", "all", "--format", "json"]).says(1, &[])).unwrap();
    assert_eq!(found.as_array().unwrap().iter().map(|one| &one["code"]).collect::<Vec<_>>(), ["unknown-state"]);
}
