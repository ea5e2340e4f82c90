//! Writes desync reports on a thread of their own, since each holds a whole state.

use std::{
    io,
    path::{Path, PathBuf},
    thread::{Builder, JoinHandle},
};

use crate::folder::FileFailures;

#[derive(Default)]
pub(super) struct ReportWriter {
    /// It gives the files that it and the threads before it have written, and those that failed.
    thread: Option<JoinHandle<(Vec<PathBuf>, FileFailures)>>,
    written: Vec<PathBuf>,
}

impl ReportWriter {
    /// Runs `write` after the earlier ones, because a report sets an earlier one of its name aside.
    pub fn start(
        &mut self,
        folder: &Path,
        write: impl FnOnce(&Path, &mut FileFailures) -> Vec<PathBuf> + Send + 'static,
    ) -> io::Result<()> {
        let (earlier, folder) = (self.thread.take(), folder.to_owned());
        self.thread = Some(Builder::new().name("phalanx-disk".into()).spawn(move || {
            let (mut written, mut failures) = earlier.and_then(|thread| thread.join().ok()).unwrap_or_default();
            written.extend(write(&folder, &mut failures));
            (written, failures)
        })?);
        Ok(())
    }

    /// Returns whether nothing is left to write, and then passes on what has failed.
    pub fn poll(&mut self, failures: &mut FileFailures) -> bool {
        if let Some(Ok((written, failed))) = self.thread.take_if(|thread| thread.is_finished()).map(JoinHandle::join) {
            self.written.extend(written);
            failures.merge(failed);
        }
        self.thread.is_none()
    }

    pub fn written(&self) -> &[PathBuf] {
        &self.written
    }
}
