//! Whole runs of the command beside its peers. `benches/compare/run` installs those and starts this.

#![expect(clippy::print_stdout, reason = "the tables are the result")]

mod engines;
#[path = "../catalog/generate.rs"]
mod generate;
mod process;
mod souffle;
mod tosca;
#[path = "../engine/workloads.rs"]
mod workloads;
#[path = "../common/zipf.rs"]
mod zipf;

use std::path::{Path, PathBuf};

use self::workloads::WORKLOADS;

const SECTIONS: [(&str, fn()); 5] = [
    ("engine", engines::compare),
    ("catalog", tosca::against_pyyaml),
    ("repl", tosca::repl),
    ("check", tosca::against_tosca_parser),
    ("scale", tosca::scale),
];

fn scratch(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(name)
}

fn main() {
    let picked: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    // A child's peak memory starts from its parent's, so the inputs are made by another process.
    if picked == ["inputs"] {
        return WORKLOADS.iter().for_each(|workload| workload.write(&scratch(workload.name)).expect("it is writable"));
    }
    for (name, section) in SECTIONS {
        if picked.is_empty() || picked.iter().any(|wanted| wanted == name) {
            section();
            println!();
        }
    }
}
