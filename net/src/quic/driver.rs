use std::{io, sync::Arc};

use tokio::runtime::{Builder, Handle, Runtime};

/// One thread that does the I/O of any number of servers and connections. It stops when the last of them is dropped.
#[derive(Clone)]
pub struct Driver {
    handle: Handle,
    _owner: Arc<Owner>,
}

struct Owner(Option<Runtime>);

impl Drop for Owner {
    fn drop(&mut self) {
        // A plain drop would wait for a name lookup, and panic inside a caller's own runtime.
        self.0.take().into_iter().for_each(Runtime::shutdown_background);
    }
}

impl Driver {
    /// Starts the thread.
    pub fn start() -> io::Result<Self> {
        let runtime = Builder::new_multi_thread().worker_threads(1).thread_name("phalanx-net").enable_all().build()?;
        Ok(Self { handle: runtime.handle().clone(), _owner: Arc::new(Owner(Some(runtime))) })
    }

    pub(super) fn handle(&self) -> &Handle {
        &self.handle
    }
}
