//! The REPL at a terminal: line editing, history and Ctrl-C.

use std::env;
use std::path::PathBuf;

use rustyline::error::ReadlineError;
use rustyline::{Config, DefaultEditor};

use super::Repl;
use crate::cli::Outcome;
use crate::cli::console::{Failure, note};
use crate::diagnostic::Diagnostic;

const HISTORY_ENTRIES: usize = 2000;

fn history_path() -> Option<PathBuf> {
    let folder =
        || env::var_os("XDG_STATE_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".local/state")));
    env::var_os("TOSCALOG_HISTORY").map(PathBuf::from).or_else(|| Some(folder()?.join("toscalog/history")))
}

fn failure(cause: impl std::fmt::Display) -> Failure {
    Diagnostic::error("terminal", format!("cannot use the terminal: {cause}")).into()
}

pub(super) fn run(repl: &mut Repl<'_>) -> Outcome<()> {
    let config = Config::builder().max_history_size(HISTORY_ENTRIES).map_err(failure)?.build();
    let mut editor = DefaultEditor::with_config(config).map_err(failure)?;
    // History is a convenience, so a home folder that cannot be written is no reason to stop.
    let history = history_path();
    if let Some(path) = &history {
        _ = path.parent().map(std::fs::create_dir_all);
        _ = editor.load_history(path);
    }
    let interrupter = repl.state.interrupter.clone();
    ctrlc::set_handler(move || interrupter.interrupt()).map_err(failure)?;
    note(&format!("{}. Type :help for help.", repl.state.summary()));
    while !repl.quit {
        match editor.readline(if repl.entry.is_empty() { "toscalog> " } else { "     ...> " }) {
            Ok(typed) => {
                // A statement of several lines comes back from the history as one entry.
                let whole = format!("{}{typed}", repl.entry);
                typed.split('\n').try_for_each(|line| repl.feed(line))?;
                if repl.entry.is_empty() {
                    _ = editor.add_history_entry(whole);
                    _ = history.as_ref().map(|path| editor.append_history(path));
                }
            }
            Err(ReadlineError::Interrupted) => repl.entry.clear(),
            Err(ReadlineError::Eof) => return repl.submit(),
            Err(cause) => return Err(failure(cause)),
        }
    }
    Ok(())
}
