//! What each command that writes does when the disk, the output's path or the user gets in its way.

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::os::unix::fs::{FileTypeExt, MetadataExt, PermissionsExt, symlink};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use crate::examples::checkout;
use crate::{Folder, HEADER, Run, service};

const PLAN: &str = "plan examples/placement/wordpress.yaml -o";
const ADAPT: &str = "adapt --service PaaSServer --type Server examples/paper/server --set Release=1 -o";

/// Each lacks only the path of its output.
const FILE_WRITERS: &[&str] = &[
    PLAN,
    "graph examples/placement/wordpress.yaml -o",
    "resolve examples/network/offices.yaml --catalog examples/network -o",
    "export kubernetes examples/wordpress-oam/service.yaml -o",
];
const FOLDER_WRITERS: &[&str] = &[
    "run p.dl -D",
    "rules export",
    ADAPT,
    "export kubernetes examples/wordpress-oam/service.yaml --workflow progressive_delivery -o",
];

/// Commands that only print.
const PRINTERS: &[&str] = &[
    "--help",
    "completions bash",
    "graph examples/placement/wordpress.yaml",
    "query node_type(N)",
    "run p.dl",
    "repl p.dl",
    "check examples/paper/server --format json",
    "match examples/paper/server",
    "explain p(1) p.dl",
    "place --policy examples/placement/policy.json --request examples/placement/scenario-two.json",
    "plan examples/placement/wordpress.yaml",
    "conform examples/conformance/api.yaml examples/conformance/api.yaml",
    "export kubernetes examples/wordpress-oam/service.yaml",
];

fn writers() -> impl Iterator<Item = &'static str> {
    FILE_WRITERS.iter().chain(FOLDER_WRITERS).copied()
}

fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

fn workplace() -> Folder {
    let folder = checkout();
    folder.write("p.dl", "p(1).\n.output p");
    fs::create_dir(folder.path("out")).unwrap();
    folder
}

fn start(command: &mut Command) -> Child {
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

fn closed_pipe() -> std::io::PipeWriter {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    writer
}

impl Folder {
    /// In the script, `$0` is the binary.
    fn shell(&self, script: &str) -> Run {
        let arguments = ["-c", script, env!("CARGO_BIN_EXE_toscalog")];
        Run::of(start(Command::new("sh").args(arguments).current_dir(self.path("."))))
    }

    fn line(&self, command: &str, output: &str) -> Run {
        self.run(&[&words(command)[..], &[output]].concat())
    }

    /// Everything under `out`, with the text of each file.
    fn outputs(&self) -> BTreeMap<PathBuf, Option<String>> {
        let entries = walkdir::WalkDir::new(self.path("out")).into_iter().map(Result::unwrap);
        let text = |own: &walkdir::DirEntry| own.file_type().is_file().then(|| fs::read_to_string(own.path()).unwrap());
        entries.map(|own| (own.path().to_owned(), text(&own))).collect()
    }

    fn set_mode(&self, name: &str, mode: u32) {
        fs::set_permissions(self.path(name), Permissions::from_mode(mode)).unwrap();
    }
}

#[test]
fn a_disk_without_room_leaves_things_as_they_were() {
    for command in writers() {
        let folder = workplace();
        for _ in ["new", "replaced"] {
            let before = folder.outputs();
            folder.shell(&format!("ulimit -f 0; exec \"$0\" {command} out/a/b")).says(2, &["cannot write `out/a/b"]);
            assert_eq!(folder.outputs(), before, "{command}");
            folder.line(command, "out/a/b").says(0, &[]);
        }
    }
}

#[test]
fn the_rules_are_exported_all_or_none() {
    let folder = Folder::with(&[("out/types.dl/in-the-way", "")]);
    folder.line("rules export", "out").says(2, &["cannot write `out/types.dl`"]);
    assert_eq!(folder.list("out"), ["types.dl"]);
}

#[test]
fn a_protected_folder_or_file_is_left_alone() {
    let folder = workplace();
    folder.shell("cp \"$0\" toscalog && mkdir out/open && echo kept >out/open/kept && chmod -R a+rX .").clean();
    folder.shell("chmod 444 out/open/kept; chmod 777 out/open; chmod 555 out").clean();
    let before = folder.outputs();
    let files = FILE_WRITERS.iter().map(|command| (*command, "out/open/kept"));
    for (line, output) in writers().map(|command| (command, "out/new")).chain(files) {
        let mut command = Command::new(folder.path("toscalog"));
        // Nothing is protected from root.
        if folder.path("p.dl").metadata().unwrap().uid() == 0 {
            command.uid(65534);
        }
        let run = Run::of(start(command.args(words(line)).arg(output).current_dir(folder.path("."))));
        run.says(2, &[&format!("cannot write `{output}"), "Permission denied"]);
        assert_eq!(folder.outputs(), before, "{line}");
    }
    folder.set_mode("out", 0o755);
}

#[test]
fn a_loop_of_links_is_no_output() {
    let folder = workplace();
    symlink("loop", folder.path("out/loop")).unwrap();
    for (command, output) in writers().flat_map(|command| [(command, "out/loop"), (command, "out/loop/x")]) {
        folder.line(command, output).says(2, &["cannot write `out/loop", "symbolic links"]);
        assert!(folder.list("out") == ["loop"] && folder.path("out/loop").is_symlink(), "{command}");
    }
}

#[test]
fn a_loop_of_links_is_no_input() {
    let importer = format!("{HEADER}imports: [all/loop.yaml]");
    let folder = Folder::with(&[("all/a.yaml", &service("a")), ("importer.yaml", &importer)]);
    symlink("..", folder.path("all/up")).unwrap();
    symlink("loop.yaml", folder.path("all/loop.yaml")).unwrap();
    let ask = |path| folder.line("query service(S) --format tsv", path);
    ask("all/loop.yaml").says(2, &["cannot read `all/loop.yaml`", "symbolic links"]);
    assert_eq!(ask(".").says(1, &["loop.yaml`", "symbolic links"]), "a\n");
    ask("importer.yaml").says(1, &["importer.yaml:2:", "symbolic links"]);
}

#[test]
fn a_link_is_followed_and_stays_a_link() {
    for command in writers() {
        let folder = workplace();
        symlink("real", folder.path("out/link")).unwrap();
        for _ in ["dangling", "replaced"] {
            folder.line(command, "out/link").says(0, &[]);
            assert!(folder.list("out") == ["link", "real"] && folder.path("out/link").is_symlink(), "{command}");
        }
    }
}

#[test]
fn an_input_is_safe_behind_a_link_and_behind_a_folder_that_is_yet_to_be_made() {
    let folder = Folder::with(&[(
        "a.yaml",
        &format!("{HEADER}topology_template: {{node_templates: {{a: {{type: Compute}}}}}}"),
    )]);
    symlink("a.yaml", folder.path("link")).unwrap();
    for output in ["link", "later/../a.yaml", "later/../link"] {
        folder.line("plan a.yaml -o", output).says(2, &["is an input"]);
    }
}

#[test]
fn a_replaced_file_keeps_its_mode() {
    let folder = workplace();
    for command in FILE_WRITERS {
        folder.write("out/secret", "");
        folder.set_mode("out/secret", 0o600);
        folder.line(command, "out/secret").says(0, &[]);
        let found = folder.path("out/secret").metadata().unwrap();
        assert_eq!((found.mode() & 0o777, found.len() > 0), (0o600, true), "{command}");
    }
}

#[test]
fn a_pipe_or_an_open_stream_is_written_to_and_not_replaced() {
    let folder = workplace();
    folder.line(PLAN, "out/plan").says(0, &[]);
    let plan = folder.read("out/plan");
    assert_eq!(folder.line(PLAN, "/dev/stdout").says(0, &[]), plan);
    for stream in ["/dev/stdout >>log", "/dev/fd/3 3>>log"] {
        folder.shell(&format!("echo earlier >log; \"$0\" {PLAN} {stream}")).says(0, &[]);
        assert_eq!(folder.read("log"), format!("earlier\n{plan}"));
    }
    assert_eq!(folder.shell(&format!("mkfifo pipe; cat pipe & \"$0\" {PLAN} pipe")).says(0, &[]), plan);
    assert!(folder.path("pipe").metadata().unwrap().file_type().is_fifo());
}

#[test]
fn standard_output_may_be_full_or_unread() {
    let folder = workplace();
    for command in PRINTERS {
        let quoted = words(command).join("' '");
        folder
            .shell(&format!("ulimit -f 0; exec \"$0\" '{quoted}' >full"))
            .says(2, &["cannot write to standard output"]);
        let unread = folder.command(&words(command)).stdout(closed_pipe()).output().unwrap();
        let said = String::from_utf8_lossy(&unread.stderr);
        assert!(unread.status.success() && !said.contains("error"), "{command}: {said}");
    }
}

#[test]
fn outputs_are_written_even_if_nobody_reads_the_answers() {
    let folder = Folder::with(&[("p.dl", "p(1).\np(X)?\n.output p")]);
    let status = folder.command(&words("run p.dl -D out")).stdout(closed_pipe()).status().unwrap();
    assert_eq!((status.code(), folder.read("out/p.csv").as_str()), (Some(0), "1\n"));
}

#[test]
fn the_repl_writes_whole_answers_or_none() {
    let folder = Folder::with(&[("n.dl", "n(0). n(X + 1) :- n(X), X < 9999."), ("out/old.dl", "earlier")]);
    folder.write("save", ":save --force out/old.dl\n");
    folder.shell("ulimit -f 0; exec \"$0\" n.dl <save").says(2, &["cannot write `out/old.dl`"]);
    folder.write("output", ":output out/n.csv\nn(X), X < 2?\nn(X)?\n");
    folder.shell("ulimit -f 1; exec \"$0\" n.dl <output").says(2, &["cannot write `out/n.csv`"]);
    assert_eq!(folder.list("out"), ["n.csv", "old.dl"]);
    assert_eq!([folder.read("out/n.csv"), folder.read("out/old.dl")], ["X\n0\n1\n", "earlier"]);
}

/// Sends the signal once there is a draft in `out`. The command must be one that then waits for ever, on a pipe.
fn interrupt(folder: &Folder, mut child: Child, signal: i32) {
    while !folder.list("out").iter().any(|name| name.starts_with(".toscalog-")) {
        assert!(child.try_wait().unwrap().is_none(), "{:?}", Run::of(child));
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    folder.shell(&format!("kill -{signal} {}", child.id())).clean();
    let ended = child.wait_with_output().unwrap();
    let said = String::from_utf8_lossy(&ended.stderr);
    assert!(
        ended.status.signal() == Some(signal) && said.contains("stopped by a signal, without writing `out"),
        "{said}"
    );
}

#[test]
fn a_signal_takes_the_drafts_away() {
    let (sigint, sigterm) = (2, 15);
    for signal in [sigint, sigterm] {
        let folder = workplace();
        folder.shell("echo earlier >out/schema.dl; mkfifo out/types.dl").clean();
        let before = folder.outputs();
        interrupt(&folder, folder.spawn(&words("rules export --force out")), signal);
        assert_eq!(folder.outputs(), before);

        // An adapter is checked before it is put in its place, and for that the rules are read a second time.
        let folder = workplace();
        folder.shell("\"$0\" rules export rules && mkfifo rules/pipe.dl").says(0, &[]);
        let child = folder.spawn(&words(&format!("{ADAPT} out --rules-dir rules")));
        fs::write(folder.path("rules/pipe.dl"), "").unwrap();
        interrupt(&folder, child, signal);
        assert_eq!(folder.list("out"), [""; 0]);
    }
}

#[test]
fn a_manifest_is_the_same_for_every_release() {
    let folder = workplace();
    folder.line(ADAPT, "out").says(0, &[]);
    folder.shell("rm -r out/*; printf 123456789 >out/a; echo '00000009cbf43926 a' >out/.toscalog-adapter").clean();
    folder.line(ADAPT, "out").says(0, &[]);
    assert!(!folder.path("out/a").exists());
}
