//! The REPL at a terminal: the line editor, its history and Ctrl-C.

use std::cell::RefCell;
use std::env;
use std::path::PathBuf;

use rustyline::error::ReadlineError;
use rustyline::history::DefaultHistory;
use rustyline::{Behavior, Cmd, CompletionType, Config, Editor, KeyCode, KeyEvent, Modifiers};

use super::Repl;
use super::editor::{Assistant, habit};
use crate::cli::Outcome;
use crate::cli::console::{Failure, note, set_interrupted};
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

pub(super) fn run(mut repl: Repl<'_>) -> Outcome<()> {
    let (summary, interrupter) = (repl.state.summary(), repl.state.interrupter.clone());
    let on_ctrl_c = move || {
        set_interrupted(true);
        interrupter.cancel();
    };
    ctrlc::set_handler(on_ctrl_c).map_err(failure)?;
    repl.attempt(|repl| repl.state.perform_script())?;
    note(&format!("{summary}. Type :help for help."));

    let repl = RefCell::new(repl);
    let config = Config::builder().max_history_size(HISTORY_ENTRIES).map_err(failure)?;
    // The prompt stays on the screen, and out of the answers, when those are redirected.
    let config = config.behavior(Behavior::PreferTerm).completion_type(CompletionType::List).build();
    let mut editor = Editor::<_, DefaultHistory>::with_config(config).map_err(failure)?;
    editor.set_helper(Some(Assistant(&repl)));
    editor.bind_sequence(KeyEvent(KeyCode::Enter, Modifiers::ALT), Cmd::Newline);
    // History is a convenience, so a home folder that cannot be written is no reason to stop.
    let history = history_path();
    if let Some(path) = &history {
        _ = path.parent().map(std::fs::create_dir_all);
        _ = editor.load_history(path);
    }
    while !repl.borrow().quit {
        let typed = editor.readline("toscalog> ");
        set_interrupted(false);
        repl.borrow().state.interrupter.reset();
        match typed {
            Ok(typed) => {
                _ = editor.add_history_entry(typed.trim_end());
                _ = history.as_ref().map(|path| editor.append_history(path));
                repl.borrow_mut().enter(habit(&typed).unwrap_or(&typed))?;
            }
            Err(ReadlineError::Interrupted) => {}
            Err(ReadlineError::Eof) => break,
            Err(cause) => return Err(failure(cause)),
        }
    }
    Ok(())
}
