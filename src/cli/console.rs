//! Results go to standard output and diagnostics to standard error. This also says what each outcome exits with.

use std::io::{self, BufWriter, StdoutLock, Write};

use super::Outcome;
use super::digest::digest;
use crate::catalog::Catalog;
use crate::diagnostic::{Diagnostic, Diagnostics};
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

pub(super) fn print(write: impl FnOnce(&mut BufWriter<StdoutLock<'_>>) -> io::Result<()>) -> Outcome<()> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    write(&mut out).and_then(|()| out.flush()).map_err(|cause| match cause.kind() {
        io::ErrorKind::BrokenPipe => Failure::ClosedPipe,
        _ => Diagnostic::error("unwritable-file", format!("cannot write to standard output: {cause}")).into(),
    })
}

/// The verdict stands even if nobody reads to the end.
pub(super) fn print_verdict(
    found: bool,
    write: impl FnOnce(&mut BufWriter<StdoutLock<'_>>) -> io::Result<()>,
) -> Outcome<bool> {
    match print(write) {
        Ok(()) | Err(Failure::ClosedPipe) => Ok(found),
        Err(failure) => Err(failure),
    }
}

/// A line on standard error. If that is closed, there is nobody left to tell.
pub(super) fn note(text: &str) {
    _ = anstream::stderr().write_all(format!("{text}\n").as_bytes());
}

pub(super) fn diagnose(diagnostics: &Diagnostics) {
    if !diagnostics.is_empty() {
        note(&format!("{}\n", diagnostics.styled()));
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
