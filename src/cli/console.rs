//! Results go to standard output and diagnostics to standard error. This also says what each outcome exits with.

use std::fmt::Display;
use std::io::{self, BufWriter, StdoutLock, Write};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use super::Outcome;
use super::digest::digest;
use super::screen::Screened;
use crate::catalog::Catalog;
use crate::diagnostic::{Diagnostic, Diagnostics, printable_lines};
use crate::source::Sources;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Status {
    Done = 0,
    /// The job was done, and found something wrong.
    Finding = 1,
    Failed = 2,
}

pub(super) enum Failure {
    Diagnostics(Diagnostics),
    /// Whoever reads the output has had enough, which is no error.
    ClosedPipe,
}

impl Failure {
    pub fn report(self) -> Status {
        match self {
            Failure::Diagnostics(diagnostics) => {
                diagnose(&diagnostics);
                Status::Failed
            }
            Failure::ClosedPipe => Status::Done,
        }
    }
}

impl From<Diagnostics> for Failure {
    fn from(diagnostics: Diagnostics) -> Self {
        Failure::Diagnostics(diagnostics)
    }
}

/// For a diagnostic without a place.
impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Self {
        Diagnostics::new(vec![diagnostic], &Sources::default()).into()
    }
}

/// Set from Ctrl-C in the REPL until its next prompt.
static INTERRUPTED: AtomicBool = AtomicBool::new(false);

pub(super) fn set_interrupted(is_set: bool) {
    INTERRUPTED.store(is_set, Ordering::Relaxed);
}

pub(super) fn is_interrupted() -> bool {
    INTERRUPTED.load(Ordering::Relaxed)
}

/// A writer that fails after Ctrl-C.
pub(super) struct Interruptible<W>(pub W);

impl<W: Write> Write for Interruptible<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if is_interrupted() { Err(io::Error::other("interrupted")) } else { self.0.write(bytes) }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

pub(super) type Stdout = BufWriter<Interruptible<Screened<StdoutLock<'static>>>>;

pub(super) fn print(write: impl FnOnce(&mut Stdout) -> io::Result<()>) -> Outcome<()> {
    print_to(Screened::new(io::stdout().lock()), write)
}

/// Prints a text with colours of our own where they are wanted, and else the same without them.
pub(super) fn print_styled(styled: impl Display, plain: impl Display) -> Outcome<()> {
    print_to(Screened::off(io::stdout().lock()), |out| match anstream::AutoStream::choice(&io::stdout()) {
        anstream::ColorChoice::Never => write!(out, "{plain}"),
        _ => write!(out, "{styled}"),
    })
}

fn print_to(stdout: Screened<StdoutLock<'static>>, write: impl FnOnce(&mut Stdout) -> io::Result<()>) -> Outcome<()> {
    let mut out = BufWriter::with_capacity(1 << 16, Interruptible(stdout));
    write(&mut out).and_then(|()| out.flush()).map_err(|cause| match cause.kind() {
        io::ErrorKind::BrokenPipe => Failure::ClosedPipe,
        _ if is_interrupted() => {
            // Part of a line may be on the screen, or waiting to go there.
            _ = io::stdout().write_all(b"\n");
            Diagnostic::error("interrupted", "the output was interrupted").into()
        }
        _ => Diagnostic::error("unwritable-file", format!("cannot write to standard output: {cause}")).into(),
    })
}

/// For a command whose verdict stands even if nobody reads to the end. Says whether all was `printed`.
pub(super) fn was_read(printed: Outcome<()>) -> Outcome<bool> {
    match printed {
        Err(Failure::ClosedPipe) => Ok(false),
        printed => printed.map(|()| true),
    }
}

/// Prints a report, and gives the status for whether its verdict `is_good`.
pub(super) fn print_verdict(is_good: bool, write: impl FnOnce(&mut Stdout) -> io::Result<()>) -> Outcome {
    was_read(print(write)).map(|_| if is_good { Status::Done } else { Status::Finding })
}

/// Ends a job whose errors have been shown, and says that its `output` is as it was.
pub(super) fn refuse(output: Option<&Path>) -> Status {
    output.iter().for_each(|path| note(&format!("`{}` was not written", path.display())));
    Status::Finding
}

/// A line on standard error.
pub(super) fn note(text: &str) {
    note_styled(&printable_lines(text));
}

/// If standard error is closed, there is nobody left to tell.
fn note_styled(text: &str) {
    _ = anstream::stderr().write_all(format!("{text}\n").as_bytes());
}

pub(super) fn diagnose(diagnostics: &Diagnostics) {
    if !diagnostics.is_empty() {
        note_styled(&format!("{}\n", diagnostics.styled()));
    }
}

/// Says what was wrong with the files of a catalog that has just been loaded.
pub(super) fn report_loading(catalog: &Catalog) -> Status {
    diagnose(&catalog.script().warnings);
    let (shown, rest) = digest(catalog.findings());
    diagnose(&shown);
    rest.iter().for_each(|rest| note(rest));
    match catalog.left_out() {
        0 if catalog.findings().has_errors() => {}
        0 => return Status::Done,
        1 => note("1 file was left out of the answers"),
        count => note(&format!("{count} files were left out of the answers")),
    }
    Status::Finding
}
