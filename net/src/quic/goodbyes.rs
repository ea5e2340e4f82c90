//! Counts a driver's connections and servers that are open or closing, so that a program can wait for them before it
//! exits.

use std::{
    sync::{Arc, Condvar, Mutex, MutexGuard},
    time::Duration,
};

use super::driver::lock;

/// Says when every connection and server of one [`Driver`](super::Driver) has closed and told its peers.
///
/// Dropping a connection, a server or a hosted match returns at once, and the goodbye to the peers leaves in the
/// background. If the process exits first, the peers learn of it only from a timeout. So wait before exiting:
///
/// ```
/// use std::time::Duration;
/// use phalanx_net::quic::{Driver, Server};
///
/// let driver = Driver::start()?;
/// let (server, goodbyes) = (Server::bind(&driver, "127.0.0.1:0".parse()?)?, driver.goodbyes());
/// assert!(!goodbyes.is_done());
/// drop(server);
/// goodbyes.wait(Duration::from_secs(1));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// This handle does not keep the driver's thread alive.
#[derive(Clone, Debug)]
pub struct Goodbyes(Arc<Count>);

#[derive(Debug, Default)]
struct Count {
    pending: Mutex<usize>,
    reached_zero: Condvar,
}

/// Keeps [`Goodbyes::is_done`] false until it is dropped.
pub(super) struct PendingGoodbye(Goodbyes);

impl Goodbyes {
    pub(super) fn new() -> Self {
        Self(Arc::default())
    }

    pub(super) fn add(&self) -> PendingGoodbye {
        *self.pending() += 1;
        PendingGoodbye(self.clone())
    }

    /// Whether no connection or server of the driver is open or closing any more.
    pub fn is_done(&self) -> bool {
        *self.pending() == 0
    }

    /// Blocks until [`is_done`](Self::is_done), or for `longest`. A goodbye takes at most a quarter of a second, but
    /// this closes nothing itself, so drop the connections and servers first.
    pub fn wait(&self, longest: Duration) {
        drop(self.0.reached_zero.wait_timeout_while(self.pending(), longest, |pending| *pending > 0));
    }

    fn pending(&self) -> MutexGuard<'_, usize> {
        lock(&self.0.pending)
    }
}

impl Drop for PendingGoodbye {
    fn drop(&mut self) {
        let mut pending = self.0.pending();
        *pending -= 1;
        if *pending == 0 {
            self.0.0.reached_zero.notify_all();
        }
    }
}
