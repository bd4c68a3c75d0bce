//! Matching a catalog and checking a template, against PyYAML, tosca-parser and ourselves.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use crate::process::{duel, median, output, peer, toscalog};
use crate::{generate, scratch};

const ALL_PAIRS: &str = "matches(S, N, Level)?";
const ONE_TYPE: &str = r#"matches(S, "Type507", Level)?"#;
const LOAD_YAML: &str = "import pathlib, yaml
for path in pathlib.Path().rglob('*.yaml'): yaml.load(path.read_bytes(), yaml.CSafeLoader)";

fn catalog(services: usize) -> PathBuf {
    let folder = scratch(&format!("catalog{services}"));
    generate::write(&folder, services, services / 10).expect("the folder is writable");
    folder
}

fn all_pairs(folder: &Path) -> Command {
    toscalog(folder, &["query", ALL_PAIRS, ".", "--format", "tsv"])
}

pub fn against_pyyaml() {
    let folder = catalog(10_000);
    let [own, yaml] = duel(all_pairs(&folder), peer("venv/bin/python", &folder, &["-c", LOAD_YAML]), 3);
    let (ours, theirs) = (own.seconds, yaml.seconds);
    println!("All pairs take {ours:.2} s, and PyYAML loads the files in {theirs:.2} s: {:.1} times.", theirs / ours);
}

pub fn scale() {
    let [small, large] = duel(all_pairs(&catalog(10_000)), all_pairs(&catalog(100_000)), 3);
    println!(
        "Ten times the catalog takes {:.1} s and {:.0} MB: {:.1} times the time and {:.1} times the memory.",
        large.seconds,
        large.megabytes,
        large.seconds / small.seconds,
        large.megabytes / small.megabytes
    );
}

pub fn repl() {
    let folder = catalog(10_000);
    let service = output(toscalog(&folder, &["query", r#"matches(S, "Type507", plugin)?"#, ".", "--format", "tsv"]));
    let why = format!(r#":why matches({}, "Type507", plugin)"#, service.lines().next().expect("the type has a match"));
    let synonym = format!("synonym(prop_1, alias_1).\n{ONE_TYPE}");
    let entries = ["", ALL_PAIRS, ONE_TYPE, &why, &synonym];
    let session = |_| {
        let mut command = toscalog(&folder, &[".", "--format", "tsv"]);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("it starts");
        let mut lines = BufReader::new(child.stdout.take().expect("it is piped")).lines().map_while(Result::ok);
        let mut input = child.stdin.take().expect("it is piped");
        let times = entries.map(|entry| {
            let start = Instant::now();
            writeln!(input, "{entry}\nMark = done?").expect("it reads");
            lines.find(|line| line == "done").expect("it answers");
            start.elapsed().as_secs_f64()
        });
        drop(input);
        assert!(child.wait().is_ok_and(|status| status.success()));
        times
    };
    let sessions: Vec<_> = (0..3).map(session).collect();
    let time = |entry: usize| median(sessions.iter().map(|times| times[entry]).collect());
    println!("| in the REPL, after all pairs ({:.2} s) | time | share |\n|---|---|---|", time(1));
    for (entry, name) in [(2, "one type"), (3, "one `:why`"), (4, "one type after a synonym")] {
        println!("| {name} | {:.1} ms | {:.1}% |", 1e3 * time(entry), 100.0 * time(entry) / time(1));
    }
}

fn template(nodes: usize) -> String {
    let pair = |index| {
        format!(
            "    vm{index}:
      type: tosca.nodes.Compute
      capabilities:
        host:
          properties:
            num_cpus: 2
            mem_size: 4 GB
    db{index}:
      type: tosca.nodes.DBMS
      properties:
        port: {}
      requirements:
        - host: vm{index}\n",
            1000 + index
        )
    };
    let pairs: String = (0..nodes / 2).map(pair).collect();
    format!("tosca_definitions_version: tosca_simple_yaml_1_2\ntopology_template:\n  node_templates:\n{pairs}")
}

pub fn against_tosca_parser() {
    println!("| nodes | `check` | tosca-parser | times as fast |\n|---|---|---|---|");
    for (nodes, rounds) in [(2, 11), (1_000, 5), (10_000, 1)] {
        let folder = scratch(&format!("nodes{nodes}"));
        fs::create_dir_all(&folder)
            .and_then(|()| fs::write(folder.join("t.yaml"), template(nodes)))
            .expect("it is writable");
        let theirs = peer("venv/bin/tosca-parser", &folder, &["--template-file", "t.yaml"]);
        let [own, theirs] = duel(toscalog(&folder, &["check", "t.yaml"]), theirs, rounds).map(|cost| cost.seconds);
        println!("| {nodes} | {:.1} ms | {:.0} ms | {:.1} |", 1e3 * own, 1e3 * theirs, theirs / own);
    }
}
