//! The thread pool of a batch of environments, which also works after a `fork`.

use std::{process, sync::OnceLock, thread::available_parallelism};

use phalanx::engine::{MAX_THREADS, Vectors, Workers};
use pyo3::prelude::*;

use crate::errors::failed;

#[derive(Clone)]
pub struct Threads {
    workers: Workers,
    /// The id of the process that started the threads.
    owner: u32,
}

impl Threads {
    /// Starts `wanted` threads, or by default one for each core, but never more than there are jobs.
    pub fn new(wanted: Option<usize>, jobs: usize) -> PyResult<Self> {
        let count = wanted.unwrap_or_else(|| available_parallelism().map_or(1, usize::from).min(MAX_THREADS));
        Ok(Self { workers: Workers::new(count.min(jobs), Vectors::Auto).map_err(failed)?, owner: process::id() })
    }

    pub fn try_for_each<J>(
        &mut self,
        jobs: impl ExactSizeIterator<Item = J> + Send,
        work: impl Fn(J) -> PyResult<()> + Sync,
    ) -> PyResult<()> {
        if self.workers.threads() > 1 && self.owner != process::id() {
            // A forked child has none of the threads, and would wait for them for ever.
            let fresh = Self::new(Some(self.workers.threads()), usize::MAX)?;
            std::mem::forget(std::mem::replace(self, fresh));
        }
        let failure = OnceLock::new();
        self.workers.for_each(jobs, |job| work(job).unwrap_or_else(|error| drop(failure.set(error))));
        failure.into_inner().map_or(Ok(()), Err)
    }
}
