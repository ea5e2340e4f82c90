//! [`Pending`], the result of something that a driver does in the background.

use std::sync::mpsc::{Receiver, sync_channel};

use super::{Driver, driver::Task};

/// A result that is on its way. Dropping it gives up.
pub struct Pending<T> {
    result: Receiver<T>,
    _task: Task,
}

impl<T: Send + 'static> Pending<T> {
    pub(super) fn start(driver: &Driver, work: impl Future<Output = T> + Send + 'static) -> Self {
        let ((sender, result), keep_alive, _inside) = (sync_channel(1), driver.keep_alive(), driver.handle().enter());
        Self {
            result,
            _task: Task::spawn(async move {
                sender.send(work.await).ok();
                drop(keep_alive);
            }),
        }
    }

    /// The result, once it has come. It is given only once.
    pub fn poll(&mut self) -> Option<T> {
        self.result.try_recv().ok()
    }

    /// Blocks until the result has come.
    ///
    /// # Panics
    ///
    /// If [`poll`](Self::poll) has already given it.
    pub fn wait(self) -> T {
        self.result.recv().expect("the result has not been taken")
    }
}
