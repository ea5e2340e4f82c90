//! The background thread on which all of QUIC's I/O happens.

use std::{io, sync::Arc, thread};

use tokio::{
    runtime::{Builder, Handle},
    sync::oneshot,
};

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
