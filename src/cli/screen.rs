//! Keeps users' text from driving a terminal, whatever the format. A pipe or a file gets the bytes as they are.

use std::io::{self, IsTerminal, Write};

use crate::diagnostic::drives_terminal;

/// A writer that spells out control characters, but for line feeds and tabs. Each write must be of whole characters.
pub(super) struct Screened<W> {
    out: W,
    is_on: bool,
}

impl<W: IsTerminal> Screened<W> {
    pub fn new(out: W) -> Self {
        Self { is_on: out.is_terminal(), out }
    }

    /// For text with colours of our own, in which the user's is spelt out already.
    pub fn off(out: W) -> Self {
        Self { is_on: false, out }
    }
}

impl<W: Write> Write for Screened<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if !self.is_on {
            return self.out.write(bytes);
        }
        let mut shown = String::with_capacity(bytes.len());
        for letter in String::from_utf8_lossy(bytes).chars() {
            match drives_terminal(letter) && !matches!(letter, '\n' | '\t') {
                // As JSON spells it, so that JSON still says the same.
                true => shown += &format!("\\u{:04x}", u32::from(letter)),
                false => shown.push(letter),
            }
        }
        self.out.write_all(shown.as_bytes()).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
