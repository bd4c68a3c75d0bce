//! Temporary files and folders, which go when they are dropped, and also when a signal ends the program.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// The path of each [`Scrap`], and that of the output for which it is a draft.
type Drafts = Vec<(PathBuf, PathBuf)>;

static DRAFTS: Mutex<Drafts> = Mutex::new(Vec::new());

fn drafts() -> MutexGuard<'static, Drafts> {
    DRAFTS.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) struct Scrap(PathBuf);

impl Scrap {
    /// Has `make` create a file or a folder under a fresh name in `folder`, as a draft of `output`.
    pub fn new<T>(folder: &Path, output: &Path, make: impl FnMut(&Path) -> io::Result<T>) -> io::Result<(Self, T)> {
        let mut drafts = drafts();
        let (made, path) = tempfile::Builder::new().prefix(".toscalog-").make_in(folder, make)?.keep()?;
        drafts.push((path.clone(), output.to_owned()));
        Ok((Self(path), made))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Runs `work`, which changes an output, uses these up, and drops no scrap. A signal waits until it is done.
    pub fn settle<T>(scraps: &[&Scrap], work: impl FnOnce() -> T) -> T {
        let mut drafts = drafts();
        let outcome = work();
        scraps.iter().for_each(|scrap| scrap.discard(&mut drafts));
        outcome
    }

    fn discard(&self, drafts: &mut Drafts) {
        drafts.extract_if(.., |(path, _)| *path == self.0).for_each(|(path, _)| remove(&path));
    }
}

impl Drop for Scrap {
    fn drop(&mut self) {
        self.discard(&mut drafts());
    }
}

fn remove(path: &Path) {
    // After a signal, the main thread may still be filling a folder.
    let is_growing = |cause: io::Error| cause.kind() == io::ErrorKind::DirectoryNotEmpty;
    while fs::remove_file(path).or_else(|_| fs::remove_dir_all(path)).is_err_and(is_growing) {}
}

/// From now on, a signal that ends the program has the drafts removed first. The REPL takes Ctrl-C over later.
#[cfg(unix)]
pub(super) fn watch_signals() {
    use std::io::IsTerminal;

    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};

    // `nohup` takes the terminal away, and its program must go on ignoring a hang-up.
    let watched = [SIGINT, SIGTERM, SIGXFSZ].into_iter().chain(io::stderr().is_terminal().then_some(SIGHUP));
    let Ok(mut signals) = signal_hook::iterator::Signals::new(watched) else { return };
    std::thread::spawn(move || {
        // Once caught, a limit on the size of files is an error of the write that passes it.
        let Some(signal) = signals.forever().find(|&signal| signal != SIGXFSZ) else { return };
        let drafts = drafts();
        let outputs: Vec<_> = drafts.iter().map(|(_, output)| output.to_string_lossy()).collect();
        if !outputs.is_empty() {
            let message = format!("stopped by a signal, without writing {}", crate::diagnostic::listing(&outputs));
            super::Failure::from(crate::diagnostic::Diagnostic::error("interrupted", message)).report();
        }
        drafts.iter().for_each(|(path, _)| remove(path));
        // A shell stops its script only if the signal itself ends the program.
        _ = signal_hook::low_level::emulate_default_handler(signal);
    });
}
