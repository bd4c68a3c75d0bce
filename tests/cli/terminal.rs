//! The REPL and diagnostics on a pseudo-terminal.

use std::process::Command;

use rexpect::session::{PtySession, spawn_command};

use crate::{DIVERGENT, Folder};

const PROMPT: &str = "toscalog> ";
/// Only so that a failure ends.
const PATIENCE_MS: u64 = 120_000;

fn on_terminal(mut command: Command) -> PtySession {
    command.env("TERM", "xterm");
    spawn_command(command, Some(PATIENCE_MS)).unwrap()
}

struct Repl(PtySession);

impl Repl {
    fn start(folder: &Folder, arguments: &[&str]) -> Self {
        let mut terminal = on_terminal(folder.command(arguments));
        terminal.exp_string(PROMPT).unwrap();
        Self(terminal)
    }

    /// Types the keys, and waits for each text in turn.
    fn keys(&mut self, keys: &str, expected: &[&str]) {
        self.0.send(keys).unwrap();
        self.0.flush().unwrap();
        for text in expected {
            self.0.exp_string(text).unwrap();
        }
    }

    /// Enters a line, and waits for its answer and the next prompt.
    fn enter(&mut self, line: &str, answer: &str) {
        self.keys(&format!("{line}\r"), &["\n", answer, PROMPT]);
    }

    fn leave(mut self) {
        self.keys("\x04", &[]);
        self.0.exp_eof().unwrap();
    }
}

#[test]
fn history_keeps_whole_statements_for_the_next_run() {
    let folder = Folder::empty();
    let mut first = Repl::start(&folder, &[]);
    first.keys("X = 6 *\r", &["...> "]);
    first.enter("7?", "42");
    first.leave();
    assert!(folder.read("history").contains("X = 6 *"));
    let mut second = Repl::start(&folder, &[]);
    second.keys("\x1b[A\r", &["42", PROMPT]);
    second.leave();
}

#[test]
fn ctrl_c_stops_a_query_and_keeps_the_state() {
    let folder = Folder::empty();
    let mut repl = Repl::start(&folder, &["--max-rounds", "1000000000"]);
    repl.enter(&format!("{DIVERGENT} kept(6 * 7)."), "");
    repl.keys("1 < 2? n(X)?\r", &["true"]);
    // A signal that comes just before the second query starts has nothing to stop, so it is sent until one does.
    let mut seen = String::new();
    for _ in 0..PATIENCE_MS / 50 {
        repl.keys("\x03", &[]);
        std::thread::sleep(std::time::Duration::from_millis(50));
        seen.extend(std::iter::from_fn(|| repl.0.try_read()));
        if seen.contains("interrupted") {
            break;
        }
    }
    assert!(seen.contains("interrupted"), "{seen}");
    repl.enter("kept(X)?", "42");
    repl.leave();
}

#[test]
fn ctrl_c_drops_an_unfinished_statement() {
    let folder = Folder::empty();
    let mut repl = Repl::start(&folder, &[]);
    repl.keys("p(X) :-\r", &["...> "]);
    repl.keys("\x03", &[PROMPT]);
    repl.enter("X = 6 * 7?", "42");
    repl.leave();
}

#[test]
fn diagnostics_are_coloured_unless_no_color_is_set() {
    let folder = Folder::empty();
    for no_color in ["", "1"] {
        let mut command = folder.command(&["query", "servce(S)?"]);
        command.env("NO_COLOR", no_color);
        let screen = on_terminal(command).exp_eof().unwrap();
        assert!(screen.contains("unknown predicate"), "{screen}");
        assert_eq!(screen.contains('\x1b'), no_color.is_empty(), "{screen}");
    }
}
