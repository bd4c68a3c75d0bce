//! The classic workloads, against ascent and datafrog.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

use crate::process::{command, output, peer, race, toscalog};
use crate::scratch;
use crate::workloads::WORKLOADS;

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

pub fn compare() {
    output(command(std::env::current_exe().expect("it has a path"), Path::new("."), &["inputs"]));
    println!("| workload | rows | toscalog | ascent | datafrog | times as fast | our memory | ascent's |");
    println!("|---|---|---|---|---|---|---|---|");
    let mut ratios = Vec::new();
    for workload in WORKLOADS.iter().filter(|workload| !workload.name.ends_with("x10")) {
        let folder = scratch(workload.name);
        let columns = if workload.name == "triangles" { "A, B, C" } else { "A, B" };
        let ours = |query: &str| toscalog(&folder, &["query", query, "program.dl", "--format", "tsv"]);
        let theirs = |arguments: &[&str]| {
            let program = workload.program.0;
            ["ascent", "datafrog"]
                .map(|engine| peer("peers/release/peers", &folder, &[&[engine, program, "."], arguments].concat()))
        };
        let rows = digest(ours(&format!("result({columns})")));
        assert_eq!(theirs(&["rows"]).map(digest), [rows; 2], "the answers to {} differ", workload.name);
        let [ascent, datafrog] = theirs(&[]);
        let [own, ascent, datafrog] =
            race([ours(&format!("N = count {{ {columns} : result({columns}) }}")), ascent, datafrog], 5);
        let ratio = ascent.seconds.min(datafrog.seconds) / own.seconds;
        ratios.push(ratio);
        println!(
            "| {} | {} | {:.3} s | {:.3} s | {:.3} s | {ratio:.1} | {:.0} MB | {:.0} MB |",
            workload.name, rows.0, own.seconds, ascent.seconds, datafrog.seconds, own.megabytes, ascent.megabytes
        );
    }
    let mean = ratios.iter().product::<f64>().powf(1.0 / ratios.len() as f64);
    println!("| geometric mean | | | | | {mean:.1} | | |");
}
