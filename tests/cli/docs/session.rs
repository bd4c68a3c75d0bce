//! Runs the blocks of each page in order, and compares what is printed with what the page shows.
//!
//! In a `console` block:
//!
//! - A command follows `$ `. Its output is both streams, as on a terminal. A line `...` stands for any lines.
//! - `cd` lasts to the end of the block, and files to the end of the page.
//! - A command that ends with a status above 1 must be followed by `$ echo $?`, so that no failure passes for output.
//! - What follows `toscalog> ` or `     ...> ` is typed into the REPL that the last command started. It is typed
//!   through a pipe, so there is no banner, and nothing is cut to the screen.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use regex::Regex;

use super::{Block, Page, REWRITE, assert_no_faults};
use crate::Folder;
use crate::examples::checkout;

const SHELL: &str = "$ ";
const PROMPT: &str = "toscalog> ";
const CONTINUED: &str = "     ...> ";
/// The REPL refuses this and changes nothing. Its refusals part the output of one statement from that of the next.
const SEPARATOR: &str = ":separator";

/// What is typed at one prompt, with its prompts, and the output that the page shows for it.
#[derive(Default)]
struct Step {
    typed: String,
    shown: String,
}

fn steps(body: &str) -> Vec<Step> {
    let mut steps: Vec<Step> = Vec::new();
    for line in body.split_inclusive('\n') {
        let is_prompt = line.starts_with(SHELL) || line.starts_with(PROMPT);
        if is_prompt || steps.is_empty() {
            steps.push(Step::default());
        }
        let step = steps.last_mut().unwrap();
        let is_typed = is_prompt || line.starts_with(CONTINUED) || step.typed.ends_with("\\\n");
        if is_typed { &mut step.typed } else { &mut step.shown }.push_str(line);
    }
    steps
}

/// Without the spaces that end lines and the blank lines at the end, which an editor may drop.
fn tidy(text: &str) -> String {
    text.trim_end().lines().map(|line| format!("{}\n", line.trim_end())).collect()
}

fn fits(shown: &str, printed: &str) -> bool {
    let line = |line: &str| if line == "..." { "(?:.*\n)*".to_owned() } else { regex::escape(line) + "\n" };
    Regex::new(&format!("^{}$", tidy(shown).lines().map(line).collect::<String>())).unwrap().is_match(printed)
}

struct Shell<'a> {
    home: &'a Folder,
    folder: PathBuf,
    status: i32,
}

impl Shell<'_> {
    fn run(&mut self, line: &str, input: &str) -> String {
        if let Some(folder) = line.strip_prefix("cd ") {
            self.folder.push(folder.trim());
            return String::new();
        }
        let binaries = Path::new(env!("CARGO_BIN_EXE_toscalog")).parent().unwrap();
        let mut child = Command::new("sh")
            .args(["-c", &format!("exec 2>&1; (exit {}); {line}", self.status)])
            .current_dir(&self.folder)
            .env_clear()
            .env("PATH", format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap()))
            .env("HOME", self.home.path(""))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let mut printed = String::new();
        child.stdout.take().unwrap().read_to_string(&mut printed).unwrap();
        self.status = child.wait().unwrap().code().unwrap();
        printed
    }

    /// The output of a command, and then that of each statement which is typed into it.
    fn converse(&mut self, line: &str, statements: &[Step]) -> Vec<String> {
        let lines = statements.iter().flat_map(|step| step.typed.split_inclusive('\n'));
        let typed = |line: &str| match line.strip_prefix(PROMPT) {
            Some(text) => format!("{SEPARATOR}\n{text}"),
            None => line[CONTINUED.len()..].to_owned(),
        };
        let printed = self.run(line, &lines.map(typed).collect::<String>());
        if !statements.is_empty() {
            self.status = 0;
        }
        Regex::new(&format!("error.*{SEPARATOR}.*\n(?:.+\n)*\n")).unwrap().split(&printed).map(tidy).collect()
    }
}

/// The block as it should be.
fn replay(block: &Block, home: &Folder) -> Result<String, String> {
    let (mut shell, mut body) = (Shell { home, folder: home.path(""), status: 0 }, String::new());
    let steps = steps(block.body);
    let mut commands = steps.chunk_by(|_, next| !next.typed.starts_with(SHELL)).peekable();
    while let Some(command) = commands.next() {
        let line = command[0].typed.strip_prefix(SHELL).ok_or("a `console` block starts with `$ `")?;
        let printed = shell.converse(line, &command[1..]);
        let shows_status = commands.peek().is_some_and(|next| next[0].typed == "$ echo $?\n");
        if printed.len() != command.len() || (shell.status > 1 && !shows_status) {
            return Err(format!("this failed: {line}{}", printed.concat()));
        }
        for (step, printed) in command.iter().zip(&printed) {
            body.extend(
                [&step.typed, if fits(&step.shown, printed) { &step.shown } else { printed }].map(String::as_str),
            );
        }
    }
    Ok(body)
}

fn file_name<'a>(block: &Block<'a>) -> Option<&'a str> {
    let name = block.body.lines().next()?;
    let name = name.strip_prefix("# ").or(name.strip_prefix("// "))?;
    (name.contains('.') && !name.contains(' ') && !name.ends_with('.')).then_some(name)
}

fn faults(page: &Page) -> Vec<String> {
    let (home, mut faults, mut stale) = (checkout(), Vec::new(), Vec::new());
    for block in page.blocks() {
        if let Some(name) = file_name(&block) {
            home.write(name, block.body);
        } else if block.kind == "prolog" {
            home.write("block.dl", block.body);
            let run = home.run(&["query", "1 = 1?", "block.dl"]);
            faults.extend((!run.err.is_empty()).then(|| format!("{}: {}", block.place, run.err)));
        } else if block.kind == "console" {
            match replay(&block, &home) {
                Ok(body) => stale.extend((body != block.body).then_some((block, body))),
                Err(fault) => faults.push(format!("{}: {fault}", block.place)),
            }
        }
    }
    let mut text = page.text.clone();
    stale.iter().rev().for_each(|(block, body)| text.replace_range(block.range.clone(), body));
    if !page.rewrite(&text) {
        faults.extend(stale.iter().map(|(block, body)| format!("{}: {REWRITE}=1 would write\n{body}", block.place)));
    }
    faults
}

#[test]
fn every_page_shows_what_its_commands_print() {
    let pages = Page::all();
    let found: Vec<_> = std::thread::scope(|scope| {
        let runs: Vec<_> = pages.iter().map(|page| scope.spawn(|| faults(page))).collect();
        runs.into_iter().flat_map(|run| run.join().unwrap()).collect()
    });
    assert_no_faults(&found);
}

#[test]
fn a_wrong_output_is_put_right_and_a_failure_is_refused() {
    let replay =
        |body: &str| replay(&Block { kind: "console", body, range: 0..0, place: String::new() }, &Folder::empty());
    assert_eq!(
        replay("$ echo a; echo b\n...\nb\n$ echo c\n...\nd\n").unwrap(),
        "$ echo a; echo b\n...\nb\n$ echo c\nc\n"
    );
    let typed = "$ toscalog\ntoscalog> n(1).\ntoscalog> n(1),\n     ...> n(2)?\n";
    assert_eq!(replay(&format!("{typed}true\n")).unwrap(), format!("{typed}false\n"));
    assert!(replay("$ toscalog check absent.yaml\n").unwrap_err().contains("cannot read"));
    assert!(replay("$ toscalog check absent.yaml\n...\n$ echo $?\n0\n").unwrap().ends_with("$?\n2\n"));
}
