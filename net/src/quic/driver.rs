use std::{io, sync::Arc, thread};

use tokio::{
    runtime::{Builder, Handle},
    sync::oneshot,
};

/// One thread that does the I/O of any number of servers and connections. It stops when the last of them is dropped.
#[derive(Clone)]
pub struct Driver {
    handle: Handle,
    _stops_when_dropped: Arc<oneshot::Sender<()>>,
}

impl Driver {
    /// Starts the thread.
    pub fn start() -> io::Result<Self> {
        let (runtime, (stop, stopped)) = (Builder::new_current_thread().enable_all().build()?, oneshot::channel());
        let handle = runtime.handle().clone();
        thread::Builder::new().name("phalanx-net".into()).spawn(move || runtime.block_on(stopped))?;
        Ok(Self { handle, _stops_when_dropped: Arc::new(stop) })
    }

    pub(super) fn handle(&self) -> &Handle {
        &self.handle
    }
}
