//! The background thread on which all of QUIC's I/O happens.

use std::{
    io,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    thread,
};

use tokio::{
    runtime::{Builder, Handle},
    sync::oneshot,
    task::AbortHandle,
};
use tracing::Instrument;

use super::goodbyes::{Goodbyes, PendingGoodbye};

/// One thread that does the I/O of any number of servers and connections.
///
/// The thread stops once they and every clone of the driver have been dropped, and their [`Goodbyes`] have left.
#[derive(Clone)]
pub struct Driver {
    handle: Handle,
    goodbyes: Goodbyes,
    _stops_when_dropped: Arc<oneshot::Sender<()>>,
}

/// Keeps the driver's thread alive, and its [`Goodbyes`] not done, until it is dropped.
pub(super) struct KeepAlive {
    _goodbye: PendingGoodbye,
    _driver: Driver,
}

/// A task that ends when this is dropped.
pub(super) struct Task(AbortHandle);

impl Task {
    /// Call it on the driver's thread, or after entering its runtime.
    pub fn spawn(future: impl Future<Output: Send> + Send + 'static) -> Self {
        Self(tokio::spawn(future.in_current_span()).abort_handle())
    }
}

impl Drop for Task {
    fn drop(&mut self) {
        self.0.abort();
    }
}

/// Ignores poisoning. Use it only where a panic under the lock leaves the value fit for use.
pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Driver {
    /// Starts the thread.
    pub fn start() -> io::Result<Self> {
        let (runtime, (stop, stopped)) = (Builder::new_current_thread().enable_all().build()?, oneshot::channel());
        let handle = runtime.handle().clone();
        thread::Builder::new().name("phalanx-net".into()).spawn(move || runtime.block_on(stopped))?;
        Ok(Self { handle, goodbyes: Goodbyes::new(), _stops_when_dropped: Arc::new(stop) })
    }

    /// A handle with which a program that is about to exit can wait until its peers have been told.
    pub fn goodbyes(&self) -> Goodbyes {
        self.goodbyes.clone()
    }

    pub(super) fn keep_alive(&self) -> KeepAlive {
        KeepAlive { _goodbye: self.goodbyes.add(), _driver: self.clone() }
    }

    pub(super) fn handle(&self) -> &Handle {
        &self.handle
    }
}
