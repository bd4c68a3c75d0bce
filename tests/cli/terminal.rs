//! The REPL, the progress bar and diagnostics on a pseudo-terminal, as a terminal emulator shows them.
//!
//! Each step waits until the screen shows what it expects, so a slow machine only makes a test slower.

use std::fs::File;
use std::io::{Read, Write};
use std::process::Command;
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::time::{Duration, Instant};

use rexpect::process::PtyProcess;
use vt100::Color;

use crate::{CATALOG, DIVERGENT, Folder, HEADER, service};

const PROMPT: &str = "toscalog>";
/// Only so that a failure ends.
const PATIENCE: Duration = Duration::from_secs(120);
/// What programs assume of a terminal that does not tell its size.
const ROWS: u16 = 24;
const COLUMNS: u16 = 80;

const CTRL_C: &str = "\x03";
const UP: &str = "\x1b[A";
const CLEAR_LINE: &str = "\x15";
const CLEAR_SCREEN: &str = "\x0c";

struct Terminal {
    /// A program that prints much is held up until the test reads on.
    output: Receiver<Vec<u8>>,
    _process: PtyProcess,
    keyboard: File,
    emulator: vt100::Parser,
    /// Every byte that the program has sent.
    received: Vec<u8>,
}

impl Terminal {
    fn of(mut command: Command) -> Self {
        command.env("TERM", "xterm");
        let (process, (sender, output)) = (PtyProcess::new(command).unwrap(), sync_channel(0));
        let [keyboard, mut screen] = [(); 2].map(|()| process.get_file_handle().unwrap());
        std::thread::spawn(move || {
            let mut bytes = [0; 4096];
            while let Ok(count @ 1..) = screen.read(&mut bytes) {
                _ = sender.send(bytes[..count].to_vec());
            }
        });
        let emulator = vt100::Parser::new(ROWS.try_into().unwrap(), COLUMNS.try_into().unwrap(), 0);
        Self { output, _process: process, keyboard, emulator, received: Vec::new() }
    }

    fn repl(folder: &Folder, arguments: &[&str]) -> Self {
        let mut terminal = Self::of(folder.command(arguments));
        terminal.line(PROMPT);
        terminal
    }

    fn keys(&mut self, keys: &str) -> &mut Self {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        self
    }

    /// Shows some more of the output, unless the program has ended.
    #[track_caller]
    fn read_on(&mut self, start: Instant) -> bool {
        let bytes = self.output.recv_timeout(PATIENCE.saturating_sub(start.elapsed()));
        let is_late = bytes == Err(RecvTimeoutError::Timeout) || start.elapsed() > PATIENCE;
        assert!(!is_late, "the screen shows:\n{}", self.emulator.screen().contents());
        let Ok(bytes) = bytes else { return false };
        self.emulator.process(&bytes);
        self.received.extend(bytes);
        true
    }

    /// Returns the screen, once it and the cursor's line pass the test.
    #[track_caller]
    fn until(&mut self, test: impl Fn(&str, &str) -> bool) -> String {
        let start = Instant::now();
        loop {
            let screen = self.emulator.screen();
            let (line, contents) = (screen.rows(0, COLUMNS).nth(screen.cursor_position().0.into()), screen.contents());
            if test(&contents, line.unwrap().trim_end()) {
                return contents;
            }
            assert!(self.read_on(start), "the program ended with:\n{contents}");
        }
    }

    /// Returns the screen, once the program has ended.
    #[track_caller]
    fn end(&mut self) -> String {
        let start = Instant::now();
        while self.read_on(start) {}
        self.emulator.screen().contents()
    }

    #[track_caller]
    fn shows(&mut self, text: &str) -> String {
        self.until(|screen, _| screen.contains(text))
    }

    #[track_caller]
    fn line(&mut self, expected: &str) -> String {
        self.until(|_, line| line == expected)
    }

    /// Waits for `text` and the next prompt.
    #[track_caller]
    fn answers(&mut self, text: &str) -> String {
        self.until(|screen, line| screen.contains(text) && line == PROMPT)
    }

    /// Enters a line on an empty screen, and returns that once it has the answer.
    #[track_caller]
    fn enter(&mut self, line: &str, answer: &str) -> String {
        self.keys(CLEAR_SCREEN).until(|screen, _| screen.trim() == PROMPT);
        self.keys(&format!("{line}\r"))
            .until(|screen, line| screen.trim() != PROMPT && screen.contains(answer) && line == PROMPT)
    }

    fn leave(mut self) {
        self.keys("\x04").end();
    }
}

/// A file whose reading lasts until the test writes it.
fn slow_file(folder: &Folder, name: &str) {
    assert!(Command::new("mkfifo").arg(folder.path(name)).status().unwrap().success());
}

#[test]
fn a_statement_of_several_lines_is_edited_and_remembered_as_one() {
    let folder = Folder::empty();
    let mut first = Terminal::repl(&folder, &[]);
    first.keys("X = 6 *\r7\r").shows("// end a query with ?");
    first.keys(&format!("?{UP}{UP}\x01\x1b[C\x1b[C\x1b[C\x1b[C1\r")).answers("112");
    first.leave();
    let mut second = Terminal::repl(&folder, &[]);
    second.keys(&format!("{UP}\r")).answers("112");
    second.leave();
}

#[test]
fn a_paste_may_hold_commands_and_rules_in_any_order() {
    let folder = Folder::empty();
    let mut repl = Terminal::repl(&folder, &[]);
    let paste = "twice(2 * X) :-\r\n\tbase(X).\r\nbase(21).\r\n:format json\r\ntwice(X)?\r\n";
    let screen = repl.keys(&format!("\x1b[200~{paste}\x1b[201~\r")).answers("42");
    assert!(screen.contains("\"X\"") && screen.contains("added 2 facts or rules"), "{screen}");
    // Without the marks of a paste, no line is lost either.
    repl.keys("thrice(3 * X) :-\r\tbase(X).\rthrice(X)?\r").answers("63");
    repl.enter("synonyms(a, b).", "did you mean `synonym`?");
    repl.enter("late(X) :- bsae(X).", "did you mean `base`?");
    repl.leave();
}

#[test]
fn tab_completes_and_a_hint_names_the_column() {
    let folder = Folder::with(&[("my files/own service.yaml", &service("a"))]);
    let mut repl = Terminal::repl(&folder, &[CATALOG]);
    repl.keys("best\t").line("toscalog> best_match(  // best_match([service], type, level)");
    repl.keys("red\t, ").line("toscalog> best_match(redis,   // best_match(service, [type], level)");
    repl.keys("\"shop.nodes.Cac\t, L)?").line("toscalog> best_match(redis, \"shop.nodes.Cache\", L)?");
    repl.keys("\r").answers("(1 row)");
    repl.keys(":lo\tmy\town\t").line("toscalog> :load my files/own service.yaml");
    repl.keys("\r").answers("node types loaded\n");
    repl.keys("matches(S, N, \t\t").shows("whitebox");
    repl.keys(CTRL_C).line(PROMPT);
    repl.leave();
}

#[test]
fn a_loaded_name_cannot_drive_the_terminal() {
    let text = format!("{HEADER}node_types: {{ \"odd\\e]0;title\\a\\x9b1m\": {{}}, odd2: {{}} }}");
    let folder = Folder::with(&[
        ("t.yaml", &text),
        ("odd\x1b]0;title\x07.dl", "p(\"\x1b]0;title\x07\") :- 1 < 2."),
        ("odd.txt", ""),
    ]);
    let mut repl = Terminal::repl(&folder, &["t.yaml", "odd\x1b]0;title\x07.dl"]);
    repl.keys("node_type(odd\t\t").shows(r#""odd\u{1b}]0;title\u{7}\u{9b}1m""#);
    repl.keys("\\\t)?\r").answers("true");
    repl.keys(":load odd\t").line("toscalog> :load odd.txt");
    repl.keys(CLEAR_LINE).enter(":rules p", "]0;title");
    assert!(!repl.received.windows(2).any(|pair| pair == b"\x1b]" || pair == "\u{9b}".as_bytes()));
    repl.leave();
}

#[test]
fn what_is_typed_has_colours_unless_no_color_is_set() {
    let folder = Folder::empty();
    for no_color in ["", "1"] {
        let mut command = folder.command(&[]);
        command.env("NO_COLOR", no_color);
        let mut repl = Terminal::of(command);
        repl.line(PROMPT);
        repl.keys("not X = \"a\" + 1;").line("toscalog> not X = \"a\" + 1;");
        let screen = repl.emulator.screen();
        let colours = [10, 14, 18, 24].map(|column| screen.cell(screen.cursor_position().0, column).unwrap().fgcolor());
        assert_eq!(colours, if no_color.is_empty() { [5, 6, 2, 3].map(Color::Idx) } else { [Color::Default; 4] });
        repl.keys(CLEAR_LINE).enter(":rules best_match", "not matches(");
        assert_eq!(repl.received.windows(4).any(|code| code == b"\x1b[0m"), no_color.is_empty());
        repl.leave();
    }
}

#[test]
fn a_table_is_cut_to_the_screen_and_says_so() {
    let folder = Folder::empty();
    let mut repl = Terminal::repl(&folder, &[]);
    repl.enter("n(1001). n(X + 1) :- n(X), X < 1100.", "added 2");
    let screen = repl.enter("n(X)?", "(100 rows, 17 shown; :all shows everything)");
    assert!(["> n(X)?", "1001", "…", "1100"].iter().all(|text| screen.contains(text)) && !screen.contains("1090"));
    assert!(repl.enter(":all", "(100 rows)").contains("1090"));
    repl.enter(":limit 2", "");
    repl.enter("n(X)?", "1001\n…\n1100\n(100 rows, 2 shown");
    repl.enter(&format!("wide(\"start{}end\", 1).", "漢".repeat(60)), "added");
    let screen = repl.enter("wide(A, B)?", "(1 row; :all shows everything)");
    let row = screen.lines().find(|line| line.starts_with("start")).unwrap();
    assert!(row.contains("漢…漢") && row.split_whitespace().next().unwrap().ends_with("end") && row.ends_with(" 1"));
    let columns: Vec<_> = ('A'..='J').map(|name| format!("{name} = Long")).collect();
    repl.enter(&format!("Long = \"0123456789a\", {}?", columns.join(", ")), "7 of 11 columns");
    repl.enter(":output n.tsv", "as tsv");
    repl.enter("n(X)?", "wrote 100 rows");
    assert_eq!(folder.read("n.tsv").lines().count(), 100);
    repl.leave();
}

#[test]
fn help_fits_a_small_screen() {
    let folder = Folder::empty();
    let mut repl = Terminal::repl(&folder, &[]);
    let help = repl.enter("help", ":quit");
    assert!(help.contains("A query ends") && help.lines().all(|line| line.len() < COLUMNS.into()), "{help}");
    repl.enter("mine(1).\r:predicates", "yours               mine");
    repl.enter(":predicates best", "best_match(service: text, type: text, level: text)\n  ");
    repl.keys("quit\r").end();
}

#[test]
fn ctrl_c_stops_a_query_and_what_follows_it_and_keeps_the_state() {
    let folder = Folder::empty();
    let mut repl = Terminal::repl(&folder, &["--max-rounds", "1000000000"]);
    repl.enter(&format!("{DIVERGENT} kept(6 * 7)."), "added");
    repl.keys("\x1b[200~1 < 2? n(X)?\rkept(43).\x1b[201~\r").shows("true");
    repl.keys(CTRL_C).answers("interrupted");
    repl.enter("kept(X)?", "42\n(1 row)");
    repl.leave();
}

#[test]
fn ctrl_c_stops_printing() {
    let folder = Folder::empty();
    let mut repl = Terminal::repl(&folder, &["--format", "tsv"]);
    repl.enter(&format!("n(1). n(X + 1) :- n(X), X < 200. long({}).", "a".repeat(1000)), "added");
    repl.keys("n(X), n(Y), long(Z)?\r").until(|screen, _| screen.matches('a').count() > 1200);
    repl.keys(CTRL_C).answers("the output was interrupted");
    repl.enter("X = 6 * 7?", "42");
    repl.leave();
}

#[test]
fn ctrl_c_drops_an_unfinished_statement() {
    let folder = Folder::empty();
    let mut repl = Terminal::repl(&folder, &[]);
    repl.keys("p(X) :-\rq").line("q");
    repl.keys(CTRL_C).line(PROMPT);
    repl.enter("X = 6 * 7?", "42");
    repl.leave();
}

#[test]
fn ctrl_c_stops_a_load_and_keeps_the_catalog() {
    let folder = Folder::with(&[("a.yaml", &service("a"))]);
    slow_file(&folder, "slow.yaml");
    let mut repl = Terminal::repl(&folder, &["a.yaml"]);
    // The signal may be handled only after the load has ended. That file has no service, and is then loaded again.
    let stopped = (0..100).any(|_| {
        repl.enter("1 < 2?", "true");
        repl.keys(":load slow.yaml\r").shows(" files, ");
        repl.keys(CTRL_C);
        folder.write("slow.yaml", HEADER);
        repl.line(PROMPT).contains("the load was interrupted")
    });
    assert!(stopped);
    repl.enter("service(a)?", "true");
    repl.leave();
}

#[test]
fn a_long_load_shows_a_bar_and_then_wipes_it() {
    for command in [&["query", "service(S)?"][..], &["check"], &["match"]] {
        let folder = Folder::empty();
        slow_file(&folder, "slow.yaml");
        let mut terminal = Terminal::of(folder.command(&[command, &["slow.yaml"]].concat()));
        terminal.shows("loading  [");
        folder.write("slow.yaml", &service("a"));
        let screen = terminal.end();
        assert!(!screen.contains(" files, "), "{screen}");
    }
}

#[test]
fn diagnostics_are_coloured_unless_no_color_is_set() {
    let folder = Folder::empty();
    for no_color in ["", "1"] {
        let mut command = folder.command(&["query", "servce(S)?"]);
        command.env("NO_COLOR", no_color);
        let mut terminal = Terminal::of(command);
        let screen = terminal.end();
        assert!(screen.contains("unknown predicate"), "{screen}");
        assert_eq!(terminal.received.contains(&0x1b), no_color.is_empty(), "{screen}");
    }
}
