//! The classic workloads, against ascent, datafrog and compiled Soufflé.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

use crate::process::{command, output, peer, race, toscalog};
use crate::workloads::WORKLOADS;
use crate::{scratch, souffle};

/// The number of rows that `command` prints, and a digest that does not depend on their order. The rows are not kept,
/// since a child's peak memory starts from its parent's.
fn digest(mut command: Command) -> (usize, u64) {
    let mut child = command.stdout(Stdio::piped()).spawn().expect("`benches/compare/run` builds the peers");
    let rows = BufReader::new(child.stdout.take().expect("it is piped")).lines().map_while(Result::ok);
    let hashes = rows.map(|row| BuildHasherDefault::<DefaultHasher>::new().hash_one(row));
    let digest = hashes.fold((0, 0), |(count, sum), hash| (count + 1, hash.wrapping_add(sum)));
    assert!(child.wait().is_ok_and(|status| status.success()), "{command:?} failed");
    digest
}

fn geometric_mean(ratios: &[f64]) -> String {
    match ratios.len() {
        0 => "-".to_owned(),
        count => format!("{:.1}", ratios.iter().product::<f64>().powf(1.0 / count as f64)),
    }
}

pub fn compare() {
    output(command(std::env::current_exe().expect("it has a path"), Path::new("."), &["inputs"]));
    println!("| workload | rows | toscalog | ascent | datafrog | ratio | Soufflé | ratio | our memory | ascent's |");
    println!("|---|---|---|---|---|---|---|---|---|---|");
    let (mut ratios, mut to_souffle) = (Vec::new(), Vec::new());
    for workload in WORKLOADS.iter().filter(|workload| !workload.name.ends_with("x10")) {
        let folder = scratch(workload.name);
        let columns = if workload.name == "triangles" { "A, B, C" } else { "A, B" };
        let ours = |query: &str| toscalog(&folder, &["query", query, "program.dl", "--format", "tsv"]);
        let program = workload.program.0;
        let theirs = |arguments: &[&str]| {
            ["ascent", "datafrog"].map(|engine| {
                peer("peers/release/examples/peers", &folder, &[&[engine, program, "."], arguments].concat())
            })
        };
        let rows = digest(ours(&format!("result({columns})")));
        assert_eq!(theirs(&["rows"]).map(digest), [rows; 2], "the answers to {} differ", workload.name);
        let mut runners = vec![ours(&format!("N = count {{ {columns} : result({columns}) }}"))];
        runners.extend(theirs(&[]));
        if souffle::is_installed() {
            let listed = command(souffle::compiled(program, souffle::ROWS), &folder, &[]);
            assert_eq!(digest(listed), rows, "Soufflé's answers to {} differ", workload.name);
            let binary = souffle::compiled(program, souffle::SIZE);
            runners.extend(["--jobs=1", "--jobs=auto"].map(|jobs| command(&binary, &folder, &[jobs])));
        }
        let costs = race(&mut runners, 5);
        let (own, ascent, datafrog) = (costs[0], costs[1], costs[2]);
        let ratio = ascent.seconds.min(datafrog.seconds) / own.seconds;
        ratios.push(ratio);
        let souffle = costs[3..].iter().map(|cost| cost.seconds).reduce(f64::min);
        to_souffle.extend(souffle.map(|seconds| seconds / own.seconds));
        let souffle = souffle.map_or("- | -".to_owned(), |time| format!("{time:.3} s | {:.1}", time / own.seconds));
        println!(
            "| {} | {} | {:.3} s | {:.3} s | {:.3} s | {ratio:.1} | {souffle} | {:.0} MB | {:.0} MB |",
            workload.name, rows.0, own.seconds, ascent.seconds, datafrog.seconds, own.megabytes, ascent.megabytes
        );
    }
    println!("| geometric mean | | | | | {} | | {} | | |", geometric_mean(&ratios), geometric_mean(&to_souffle));
}
