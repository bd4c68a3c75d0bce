//! Users' text stays text: it drives no terminal, and is no formula to a spreadsheet.

use crate::{Folder, HEADER};

/// Clears the screen twice over, rings, rubs out, and turns the line around.
const HOSTILE: &str = "\x1b[2J\u{9b}2J\x07\x7f\u{202e}\r";
const IN_YAML: &str = r"\e[2J\x9b2J\a\x7f\u202e\r";

/// `@` stands for the text, in a folder whose own name holds it too.
const TYPES: &str = r#"
node_types:
  "T@":
    properties: {"p@": {type: string}}
    interfaces: {"i@": {type: Standard}}
  "Other@": {properties: {"q@": {type: string}}}
  Plain: {properties: {"p@": {type: string}}}
topology_template:
  inputs: {"p@": {type: string, default: "v@"}}
  node_templates:
    "n@": {type: "T@", properties: {"p@": "v@"}}
    "m@": {type: Compute, requirements: [{dependency: "n@"}]}
"#;
const PROTOCOL: &str = r#"{initial_state: "s@", states: {"s@": {offers: ["c@"]}, "t@": {}},
  transitions: [{operation: "o@", source: "s@", target: "t@"}]}"#;

fn hostile_folder() -> Folder {
    let yaml = |text: &str| text.replace('@', IN_YAML);
    let raw = |text: &str| text.replace('@', HOSTILE.trim_end());
    Folder::with(&[
        (&format!("good/{HOSTILE}.yaml"), &yaml(&format!("{HEADER}{TYPES}"))),
        (&format!("bad/{HOSTILE}.yaml"), &yaml(&format!("{HEADER}imports: [\"@\"]\n\"@\": 1"))),
        ("bad/raw.yaml", &raw(&format!("{HEADER}node_types: [ # @"))),
        ("spec.yaml", &yaml(PROTOCOL)),
        ("impl.yaml", &yaml(&PROTOCOL.replace("o@", "other@"))),
        ("policy.json", &yaml(r#"{policyName: "a@", rules: {"r@": ["c@"]}, selectAlgorithm: all}"#)),
        ("request.json", &yaml(r#"[{name: "s@", deployConditions: {"a@": "r@"}}]"#)),
        ("r.dl", &raw("/// @\n.decl p(a)\np(\"@\").\nq(X) :- p(X), X != \"a@\".\nq(\"@\")?\nq(X), S = {X}?")),
        ("v.dl", &raw("violation(error, \"c@\", \"w@\", \"m@\").")),
    ])
}

/// With `?` for the hostile text.
const REPORTS: &[&str] = &[
    "query node(S,N,T) good bad",
    "query service(S) lost?",
    "query --?",
    "run r.dl --profile",
    "repl r.dl",
    "check good bad v.dl",
    "match good",
    "match good --type Other?",
    "explain q(X) r.dl",
    "explain matches(S,\"Plain\",exact) good",
    "explain matches(S,\"tosca.nodes.Compute\",exact) good",
    "adapt good --service ? --type Plain -o adapter?",
    "resolve good/?.yaml -o flat?",
    "plan good/?.yaml",
    "plan good/?.yaml --format dot",
    "place --policy policy.json --request request.json",
    "graph good",
    "graph good --view types --format mermaid",
    "conform spec.yaml impl.yaml",
    "export oam good/?.yaml -o ?",
    "rules export rules?",
];

fn arguments(line: &str) -> Vec<String> {
    line.split(' ').map(|word| word.replace('?', HOSTILE)).collect()
}

#[track_caller]
fn assert_inert(line: &str, shown: &str) {
    assert!(shown.contains("2J"), "`{line}` shows nothing of the text:\n{shown}");
    let found =
        shown.split('\n').find(|own| own.contains(|letter| HOSTILE.contains(letter) && !"[2J".contains(letter)));
    assert_eq!(found, None, "{line}");
}

#[test]
fn text_for_people_is_inert_in_a_log_too() {
    let folder = hostile_folder();
    for line in REPORTS {
        let output = folder.command(&[]).args(arguments(line)).output().unwrap();
        assert_inert(line, &String::from_utf8([output.stdout, output.stderr].concat()).unwrap());
    }
}

#[test]
fn no_format_drives_a_terminal() {
    let folder = hostile_folder();
    for line in [
        "query p(X) r.dl --format csv",
        "query p(X) r.dl --format tsv",
        "query p(X) r.dl --format json",
        "check bad --format sarif",
        "plan good/?.yaml --format bpmn",
        "plan good/?.yaml --format json -o /dev/tty",
        "resolve good/?.yaml -o /dev/stdout",
    ] {
        let mut command = folder.command(&[]);
        command.args(arguments(line)).env("NO_COLOR", "1");
        let shown = rexpect::session::spawn_command(command, None).unwrap().exp_eof().unwrap();
        // It hands over each byte as a character.
        let shown = String::from_utf8(shown.chars().map(|byte| byte as u8).collect()).unwrap();
        assert_inert(line, &shown.replace("\r\n", "\n"));
    }
}

#[test]
fn a_program_gets_the_text_as_it_is() {
    let answer = hostile_folder().run(&["query", "p(X)", "r.dl", "--format", "tsv"]).clean();
    assert_eq!(answer.trim_end(), HOSTILE.trim_end());
}

#[test]
fn a_csv_cell_is_no_formula() {
    for (text, cell) in [
        ("=1+1", "'=1+1"),
        (" @SUM(A1)", "' @SUM(A1)"),
        (r"\n-2", "\"'\n-2\""),
        (r"\t+1", "\"'\t+1\""),
        ("＝1", "'＝1"),
        ("a;=1", "\"a;=1\""),
        ("a-b", "a-b"),
    ] {
        let query = format!("X = \"{text}\", N = -1");
        assert_eq!(Folder::empty().run(&["query", &query, "--format", "csv"]).clean(), format!("X,N\n{cell},-1\n"));
    }
}

#[test]
fn an_output_file_runs_no_formula_and_reads_back_unchanged() {
    for (text, cell) in [
        ("=1+1", r#""'"=1+1"#),
        (r#" +LINK(\"é%\")"#, r#""'"%20+LINK(%22%C3%A9%25%22)"#),
        ("-cmd|x!A0", r#""'"-cmd|x!A0"#),
        (r"a,=1;=2\t=3\n=4", r#""'"a%2C=1%3B=2%09=3%0A=4"#),
        ("--verbose", "--verbose"),
        ("@scope/name", "@scope/name"),
        ("'=1", "'=1"),
        (r#"\"'\"=1"#, r#""""'""=1""#),
    ] {
        let folder = Folder::with(&[("p.dl", &format!("p(\"{text}\", -1).\n.output p")), ("q.dl", ".input q")]);
        folder.run(&["run", "p.dl", "-D", "."]).clean();
        assert_eq!(folder.read("p.csv"), format!("{cell}\t-1\n"));
        folder.write("q.facts", &folder.read("p.csv"));
        assert_eq!(folder.run(&["query", "p(_X, _N), q(_X, _N)", "p.dl", "q.dl"]).clean(), "true\n", "{text}");
    }
}
