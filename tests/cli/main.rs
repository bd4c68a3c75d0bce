//! The `toscalog` binary, run as a user would run it, in a folder of its own.

mod adapt;
mod check;
#[path = "../common/mod.rs"]
mod common;
mod conform;
mod conventions;
mod docs;
mod examples;
mod explain;
mod export;
mod graph;
mod help;
#[cfg(unix)]
mod inert;
mod limits;
mod matching;
mod newcomer;
mod piped;
mod place;
mod plan;
mod profile;
mod query;
mod repl;
mod resolve;
mod roles;
mod rules;
mod run;
mod secrets;
#[cfg(unix)]
mod terminal;
#[cfg(unix)]
mod writing;

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use tempfile::TempDir;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use self::common::{V1_3 as HEADER, shared};

const CATALOG: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/catalog");
/// A rule that never stops finding numbers.
const DIVERGENT: &str = "n(0). n(X + 1) :- n(X).";

struct Folder(TempDir);

/// What one run of the binary gave.
#[derive(Debug, PartialEq)]
struct Run {
    status: Option<i32>,
    out: String,
    err: String,
}

/// A service whose one input is the property of the node type `<name>Type`.
fn service(name: &str) -> String {
    format!(
        "{HEADER}node_types: {{ {name}Type: {{ properties: {{ {name}: {{ type: string }} }} }} }}
topology_template: {{ inputs: {{ {name}: {{ type: string }} }} }}\n"
    )
}

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(TempDir::new().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    fn empty() -> Self {
        Self::with(&[])
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    /// Writes a zip file of these members.
    fn pack(&self, name: &str, members: &[(&str, impl AsRef<str>)]) {
        let mut zip = ZipWriter::new(fs::File::create(self.path(name)).unwrap());
        for (member, text) in members {
            zip.start_file(*member, SimpleFileOptions::default()).unwrap();
            zip.write_all(text.as_ref().as_bytes()).unwrap();
        }
        zip.finish().unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn list(&self, name: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(name)).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_toscalog"));
        command.args(arguments).current_dir(self.0.path()).env("TOSCALOG_HISTORY", self.path("history"));
        for colour in ["NO_COLOR", "CLICOLOR", "CLICOLOR_FORCE"] {
            command.env_remove(colour);
        }
        command
    }

    /// The command, with each standard stream a pipe.
    fn spawn(&self, arguments: &[&str]) -> std::process::Child {
        self.command(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }

    fn pipe(&self, arguments: &[&str], input: &str) -> Run {
        let mut child = self.spawn(arguments);
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        Run::of(child)
    }

    fn run(&self, arguments: &[&str]) -> Run {
        self.pipe(arguments, "")
    }
}

impl Run {
    fn of(child: std::process::Child) -> Self {
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { status: output.status.code(), out: text(output.stdout), err: text(output.stderr) }
    }

    /// The output of a run that had nothing to complain of.
    #[track_caller]
    fn clean(self) -> String {
        assert_eq!((self.status, self.err.as_str()), (Some(0), ""));
        self.out
    }

    /// The output of a run that ended with `status` and said all these things on standard error.
    #[track_caller]
    fn says(self, status: i32, phrases: &[&str]) -> String {
        assert_eq!(self.status, Some(status), "{}", self.err);
        for phrase in phrases {
            assert!(self.err.contains(phrase), "no `{phrase}` in:\n{}", self.err);
        }
        self.out
    }
}
