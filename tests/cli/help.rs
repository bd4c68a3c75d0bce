//! `--help`, whose examples must work, and the completion scripts.

use crate::Folder;
use crate::examples::{checkout, run_line};

/// The help of this command and of each one below it.
fn pages(command: &str) -> Vec<(String, String)> {
    let help = run_line(&Folder::empty(), &format!("{command} --help")).clean();
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let names = listed.filter_map(|line| line.split_whitespace().next()).filter(|name| *name != "help");
    let below: Vec<_> = names.flat_map(|name| pages(format!("{command} {name}").trim())).collect();
    [(command.to_owned(), help)].into_iter().chain(below).collect()
}

#[test]
fn every_command_has_an_example_that_works() {
    let pages = pages("");
    assert!(pages.iter().any(|(command, _)| command == "rules export"));
    for (command, help) in pages {
        let (_, examples) = help.split_once("\nExample").unwrap_or_else(|| panic!("`{command}` has no example"));
        let examples = examples.split("\n\n").next().unwrap().replace("\\\n", "");
        let lines: Vec<_> = examples.lines().filter_map(|line| Some(line.split_once(" toscalog ")?.1)).collect();
        assert!(!lines.is_empty() && lines.iter().all(|line| line.starts_with(&command)), "{examples}");
        let folder = checkout();
        for line in lines {
            let run = run_line(&folder, line.split(['|', '>']).next().unwrap());
            // An example may show a negative finding, but no fault of its own.
            let is_finding = run.status == Some(1) && ["check", "match", "conform"].contains(&command.as_str());
            assert!(run.status == Some(0) || is_finding, "{line}: {run:?}");
        }
    }
}

#[test]
fn help_leaves_out_the_options_that_do_nothing() {
    let help = |command| run_line(&Folder::empty(), &format!("{command} --help")).clean();
    assert!(help("run").contains("--profile") && help("run").contains("--output-dir"));
    assert!(help("plan").contains("--import-map") && !help("plan").contains("--profile"));
    assert!(!help("query").contains("sarif") && !help("rules export").contains("--max-tuples"));
}

#[test]
fn each_shell_gets_a_script_with_the_commands_and_their_options() {
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        let script = Folder::empty().run(&["completions", shell]).clean();
        assert!(["conform", "leave-unplaced", "import-map"].iter().all(|word| script.contains(word)), "{shell}");
    }
    Folder::empty().run(&["completions", "bsh"]).says(2, &["bash"]);
}

#[test]
#[cfg(target_os = "linux")]
fn bash_completes_commands_options_and_values() {
    let folder = Folder::empty();
    folder.write("script", &folder.run(&["completions", "bash"]).clean());
    for (typed, expected) in [("gra", "graph"), ("graph --vi", "--view"), ("graph --view ma", "matches")] {
        let ask = format!(
            "source ./script; COMP_WORDS=(toscalog {typed}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
             _toscalog toscalog \"${{COMP_WORDS[-1]}}\" \"${{COMP_WORDS[-2]}}\"; echo \"${{COMPREPLY[@]}}\""
        );
        let output = std::process::Command::new("bash").args(["-c", &ask]).current_dir(folder.path("")).output();
        assert_eq!(String::from_utf8(output.unwrap().stdout).unwrap().trim(), expected);
    }
}
