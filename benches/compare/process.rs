//! Times whole processes, taking turns so that a slow spell of the machine hits all alike.

use std::ffi::OsStr;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use wait4::Wait4;

/// The medians of the wall time and of the peak memory.
#[derive(Clone, Copy)]
pub struct Cost {
    pub seconds: f64,
    pub megabytes: f64,
}

pub fn command(program: impl AsRef<OsStr>, folder: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(program);
    command.args(arguments).current_dir(folder);
    command
}

pub fn toscalog(folder: &Path, arguments: &[&str]) -> Command {
    command(env!("CARGO_BIN_EXE_toscalog"), folder, arguments)
}

/// A program that `benches/compare/run` has put under `target`.
pub fn peer(path: &str, folder: &Path, arguments: &[&str]) -> Command {
    command(Path::new(env!("CARGO_MANIFEST_DIR")).join("target").join(path), folder, arguments)
}

pub fn output(mut command: Command) -> String {
    let output = command.stderr(Stdio::inherit()).output().expect("`benches/compare/run` installs the peers");
    assert!(output.status.success(), "{command:?} failed");
    String::from_utf8(output.stdout).expect("it prints text")
}

fn run(command: &mut Command) -> Cost {
    let start = Instant::now();
    let used = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().and_then(Wait4::wait4).expect("it starts");
    assert!(used.status.success(), "{command:?} failed");
    Cost { seconds: start.elapsed().as_secs_f64(), megabytes: used.rusage.maxrss as f64 / 1e6 }
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// The cost of each command. A first round is not counted, as it may have to read its files from the disk.
pub fn race(commands: &mut [Command], rounds: usize) -> Vec<Cost> {
    let runs: Vec<Vec<Cost>> = (0..=rounds).map(|_| commands.iter_mut().map(run).collect()).collect();
    let cost = |index: usize| Cost {
        seconds: median(runs[1..].iter().map(|round| round[index].seconds).collect()),
        megabytes: median(runs[1..].iter().map(|round| round[index].megabytes).collect()),
    };
    (0..commands.len()).map(cost).collect()
}

pub fn duel(first: Command, second: Command, rounds: usize) -> [Cost; 2] {
    let costs = race(&mut [first, second], rounds);
    [costs[0], costs[1]]
}
