//! Compiles the programs in `souffle/`, if Soufflé is on the PATH.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::process::{command, output};
use crate::scratch;

/// What a compiled program prints.
pub const ROWS: (&str, &str) = ("rows", ".output result(filename=\"/dev/stdout\")");
pub const SIZE: (&str, &str) = ("size", ".printsize result");

pub fn is_installed() -> bool {
    Command::new("souffle").arg("--version").output().is_ok()
}

/// A program that can use several cores. It is kept for the next run, as compiling it takes a while.
pub fn compiled(program: &str, (suffix, directive): (&str, &str)) -> PathBuf {
    let rules = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("benches/compare/souffle/{program}.dl"));
    let text = fs::read_to_string(rules).expect("each workload has a program") + directive + "\n";
    let (folder, name) = (scratch("souffle"), format!("{program}_{suffix}"));
    let (binary, source) = (folder.join(&name), format!("{name}.dl"));
    if !binary.exists() || fs::read_to_string(folder.join(&source)).is_ok_and(|earlier| earlier != text) {
        _ = fs::remove_file(&binary);
        fs::create_dir_all(&folder).and_then(|()| fs::write(folder.join(&source), text)).expect("it is writable");
        output(command("souffle", &folder, &["--jobs=auto", "--dl-program", &name, &source]));
    }
    binary
}
