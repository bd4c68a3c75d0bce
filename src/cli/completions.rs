//! `toscalog completions`: a script that has a shell complete commands, options and paths.

use std::io::Write;

use clap::{Arg, Command, ValueHint};
use clap_complete::Shell;

use super::console::{Status, print};
use super::{Outcome, args};

/// Print a script that makes a shell complete commands, options and paths
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toscalog completions bash > ~/.local/share/bash-completion/completions/toscalog
  toscalog completions zsh > ~/.zfunc/_toscalog
  toscalog completions fish > ~/.config/fish/completions/toscalog.fish

The folder must exist, and for zsh be in `fpath` before `compinit` runs.")]
pub(super) struct Arguments {
    /// The shell that will read the script
    shell: Shell,
}

/// Without a hint, bash would take a folder that follows an option for a finished word.
fn hinted(argument: Arg) -> Arg {
    match argument.get_value_names().and_then(<[_]>::first).map(|name| name.as_str()) {
        Some("DIR") => argument.value_hint(ValueHint::DirPath),
        _ if argument.get_value_hint() == ValueHint::AnyPath => argument.value_hint(ValueHint::FilePath),
        _ => argument,
    }
}

pub(super) fn run(Arguments { shell }: &Arguments) -> Outcome {
    // Nothing comes before the command here. zsh would take the command for a path of the bare `toscalog PATH...`, and
    // offer the formats of that for every command's `--format`.
    let whole = args::parser();
    let complete = |command: &Command| {
        let is_own = |option: &Arg| command.get_arguments().any(|own| own.get_id() == option.get_id());
        let globals = whole.get_arguments().filter(|option| option.is_global_set() && !is_own(option));
        command.clone().args(globals).mut_args(hinted)
    };
    let mut parser =
        Command::new("toscalog").version(env!("CARGO_PKG_VERSION")).subcommands(whole.get_subcommands().map(complete));
    // The generator panics if it cannot write.
    let mut script = Vec::new();
    clap_complete::generate(*shell, &mut parser, "toscalog", &mut script);
    print(|out| out.write_all(&script)).map(|()| Status::Done)
}
