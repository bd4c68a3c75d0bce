//! The progress bar of a long load, on standard error at a terminal.
//!
//! A thread of its own draws it, so that it also appears while one large file keeps the loader from reporting.

use std::io::{self, IsTerminal};
use std::ops::ControlFlow;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::sync::{Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::console::is_interrupted;
use crate::catalog::CatalogBuilder;
use crate::tosca::Progress;

/// A load that ends sooner shows nothing.
const DELAY: Duration = Duration::from_millis(500);
const FRAME: Duration = Duration::from_millis(100);

/// The bar of one load. It is wiped when this is ended.
struct Painter {
    bar: ProgressBar,
    alive: Sender<()>,
    thread: JoinHandle<()>,
}

impl Painter {
    fn start() -> Option<Self> {
        let (bar, (alive, ended)) = (ProgressBar::with_draw_target(None, ProgressDrawTarget::hidden()), channel());
        let shown = bar.clone();
        let thread = thread::Builder::new().spawn(move || paint(&shown, &ended)).ok()?;
        Some(Self { bar, alive, thread })
    }

    fn show(&self, progress: Progress) {
        match progress {
            Progress::Reading { done, total } => self.bar.update(|state| {
                state.set_len(total as u64);
                state.set_pos(state.pos().max(done as u64));
            }),
            Progress::Linking => self.bar.set_message("linking"),
            Progress::Checking => self.bar.set_message("checking"),
            _ => self.bar.set_message("loading"),
        }
    }

    fn end(self) {
        drop(self.alive);
        _ = self.thread.join();
    }
}

fn paint(bar: &ProgressBar, ended: &Receiver<()>) {
    let lasts = |time| ended.recv_timeout(time) == Err(RecvTimeoutError::Timeout);
    if !lasts(DELAY) {
        return;
    }
    bar.set_draw_target(ProgressDrawTarget::stderr());
    loop {
        let template = match bar.length() {
            Some(_) => "{msg:8} [{bar:30}] {human_pos}/{human_len} files, {elapsed}",
            None => "{msg:8} {elapsed}",
        };
        bar.set_style(ProgressStyle::with_template(template).expect("both are valid").progress_chars("=> "));
        bar.force_draw();
        if !lasts(FRAME) {
            return bar.finish_and_clear();
        }
    }
}

/// Shows that `work` goes on, for a load that makes no reports.
pub(super) fn during<T>(work: impl FnOnce() -> T) -> T {
    let painter = io::stderr().is_terminal().then(Painter::start).flatten();
    painter.iter().for_each(|painter| painter.show(Progress::Starting));
    let outcome = work();
    painter.into_iter().for_each(Painter::end);
    outcome
}

/// Gives the builder's loads a bar, and lets the REPL's Ctrl-C end them.
pub(super) fn watched(builder: CatalogBuilder) -> CatalogBuilder {
    let (is_seen, painter) = (io::stderr().is_terminal(), Mutex::new(None::<Painter>));
    builder.on_progress(move |progress| {
        if is_seen {
            let mut painter = painter.lock().unwrap_or_else(PoisonError::into_inner);
            match progress {
                Progress::Starting if painter.is_none() => *painter = Painter::start(),
                Progress::Finished => painter.take().into_iter().for_each(Painter::end),
                _ => {}
            }
            painter.iter().for_each(|painter| painter.show(progress));
        }
        if is_interrupted() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })
}
