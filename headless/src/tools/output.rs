//! Results go to stdout; progress and errors go to stderr.

use std::io::{self, BufWriter, ErrorKind, IsTerminal, Write};

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;

use super::failure::Outside;
use crate::IncompleteFile;

#[derive(Clone, Copy)]
pub struct Output {
    pub json: bool,
}

impl Output {
    /// Prints `value` as JSON, or else what `describe` writes.
    pub fn print<T: Serialize>(self, value: &T, describe: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        to_stdout(|out| {
            if self.json {
                serde_json::to_writer(&mut *out, value)?;
                writeln!(out)
            } else {
                describe(out)
            }
        })
    }
}

/// A reader that has seen enough, such as `head`, is no failure.
pub fn to_stdout(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result.context(Outside("cannot write to stdout".into())),
    }
}

/// Writes a line to stderr. Control characters from users' files are escaped, so they cannot steer the terminal.
pub fn note(message: impl std::fmt::Display) {
    // With stderr gone there is nobody left to tell.
    let _ = writeln!(io::stderr(), "{}", plain(&message.to_string()));
}

/// Names each file that `poll` gives.
pub fn warn_of_files(poll: impl FnMut() -> Option<IncompleteFile>) {
    for file in std::iter::from_fn(poll) {
        note(format_args!("warning: {file}. The match goes on"));
    }
}

pub fn plain(text: &str) -> String {
    text.chars()
        .map(|symbol| if symbol.is_control() { symbol.escape_default().collect() } else { symbol.to_string() })
        .collect()
}

/// A bar on a terminal, and a line for each quarter anywhere else.
pub struct Progress {
    bar: ProgressBar,
    what: &'static str,
    quarters_logged: Option<u64>,
}

impl Progress {
    pub fn new(what: &'static str, total: u64) -> Self {
        let style = ProgressStyle::with_template("{prefix} {pos}/{len} {wide_bar} {eta}").expect("a valid template");
        let bar = ProgressBar::new(total).with_style(style).with_prefix(what).with_finish(ProgressFinish::AndClear);
        Self { bar, what, quarters_logged: (!io::stderr().is_terminal()).then_some(0) }
    }

    /// For a total that is not known from the start.
    pub fn set_of(&mut self, done: u64, total: u64) {
        if self.bar.length() != Some(total) {
            self.bar.set_length(total);
        }
        self.set(done);
    }

    /// Writes a line above the bar.
    #[cfg(feature = "cli")]
    pub fn note(&self, message: &str) {
        if self.bar.position() == 0 { note(message) } else { self.bar.suspend(|| note(message)) }
    }

    pub fn set(&mut self, done: u64) {
        self.bar.set_position(done);
        let total = self.bar.length().unwrap_or(0).max(1);
        if let Some(logged) = self.quarters_logged.as_mut().filter(|logged| done * 4 / total > **logged) {
            *logged = done * 4 / total;
            note(format_args!("{} {done}/{total}", self.what));
        }
    }
}
