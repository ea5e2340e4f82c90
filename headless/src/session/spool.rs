//! Writes a file on a thread of its own, so that a slow disk neither stalls nor changes a match.

use std::{
    io::{self, Write},
    sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError},
    thread,
};

/// With this much unwritten, the match waits for the disk after all. It is hours of a hash log.
const MAX_BACKLOG_BYTES: usize = 64 << 20;

/// A failure shows on a later write, or in [`drain`](Self::drain). The thread ends once every clone is dropped.
#[derive(Clone)]
pub(crate) struct Spool(Arc<Handle>);

struct Handle(Arc<Shared>);

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    waiting: Vec<u8>,
    accepted: u64,
    written: u64,
    failure: Option<Arc<io::Error>>,
    is_closed: bool,
}

impl State {
    fn check(&self) -> io::Result<()> {
        self.failure.clone().map_or(Ok(()), |error| Err(io::Error::new(error.kind(), error)))
    }
}

impl Shared {
    fn once(&self, is_ready: impl Fn(&State) -> bool) -> MutexGuard<'_, State> {
        let state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        let woken = self.changed.wait_while(state, |state| !is_ready(state) && state.failure.is_none());
        woken.unwrap_or_else(PoisonError::into_inner)
    }

    fn empty_into(&self, mut out: impl Write) {
        loop {
            let bytes = std::mem::take(&mut self.once(|state| !state.waiting.is_empty() || state.is_closed).waiting);
            if bytes.is_empty() {
                return;
            }
            let write = std::panic::AssertUnwindSafe(|| out.write_all(&bytes).and_then(|()| out.flush()));
            let result =
                std::panic::catch_unwind(write).unwrap_or_else(|_| Err(io::Error::other("the writer panicked")));
            let mut state = self.once(|_| true);
            match result {
                Ok(()) => state.written += bytes.len() as u64,
                Err(error) => (state.failure, state.waiting) = (Some(error.into()), Vec::new()),
            }
            self.changed.notify_all();
        }
    }
}

impl Spool {
    pub fn new(out: impl Write + Send + 'static) -> io::Result<Self> {
        let shared = Arc::<Shared>::default();
        let for_thread = shared.clone();
        thread::Builder::new().name("phalanx-disk".into()).spawn(move || for_thread.empty_into(out))?;
        Ok(Self(Arc::new(Handle(shared))))
    }

    /// How many bytes it has been given, and how many of those are written.
    pub fn progress(&self) -> (u64, u64) {
        let state = self.0.0.once(|_| true);
        (state.accepted, state.written)
    }

    /// Whether all that has reached the file so far was written.
    pub fn check(&self) -> io::Result<()> {
        self.0.0.once(|_| true).check()
    }

    /// Waits until everything is written.
    pub fn drain(&self) -> io::Result<()> {
        self.0.0.once(|state| state.written == state.accepted).check()
    }
}

impl Write for Spool {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut state = self.0.0.once(|state| state.waiting.len() < MAX_BACKLOG_BYTES);
        state.check()?;
        state.waiting.extend(bytes);
        state.accepted += bytes.len() as u64;
        self.0.0.changed.notify_all();
        Ok(bytes.len())
    }

    /// The thread flushes after each write of its own.
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        self.0.once(|_| true).is_closed = true;
        self.0.changed.notify_all();
    }
}
