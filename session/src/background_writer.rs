//! Writes a file on a thread of its own, so that a slow disk neither stalls nor changes a match.

use std::{
    io::{self, Write},
    sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError},
    thread,
};

const MAX_BACKLOG_BYTES: usize = 64 << 20;

/// Takes bytes at once, and writes them on a thread of its own. Give a clone to a [`Session`](crate::Session) in the place of a file.
///
/// A failure shows on a later write, in [`check`](Self::check) or in [`drain`](Self::drain). The thread ends once every clone is dropped
/// and all is written. With 64 MiB unwritten, which is hours of a hash log, a write waits for the disk after all.
#[derive(Clone)]
pub struct BackgroundWriter(Arc<Handle>);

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
    fn lock_when(&self, is_ready: impl Fn(&State) -> bool) -> MutexGuard<'_, State> {
        let state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        let woken = self.changed.wait_while(state, |state| !is_ready(state) && state.failure.is_none());
        woken.unwrap_or_else(PoisonError::into_inner)
    }

    fn write_all_to(&self, mut out: impl Write) {
        loop {
            let bytes =
                std::mem::take(&mut self.lock_when(|state| !state.waiting.is_empty() || state.is_closed).waiting);
            if bytes.is_empty() {
                return;
            }
            let write = std::panic::AssertUnwindSafe(|| out.write_all(&bytes).and_then(|()| out.flush()));
            let result =
                std::panic::catch_unwind(write).unwrap_or_else(|_| Err(io::Error::other("the writer panicked")));
            let mut state = self.lock_when(|_| true);
            match result {
                Ok(()) => state.written += bytes.len() as u64,
                Err(error) => (state.failure, state.waiting) = (Some(error.into()), Vec::new()),
            }
            self.changed.notify_all();
        }
    }
}

impl BackgroundWriter {
    /// Starts the thread.
    pub fn new(out: impl Write + Send + 'static) -> io::Result<Self> {
        let shared = Arc::<Shared>::default();
        let for_thread = shared.clone();
        thread::Builder::new().name("phalanx-disk".into()).spawn(move || for_thread.write_all_to(out))?;
        Ok(Self(Arc::new(Handle(shared))))
    }

    /// How many bytes it has been given, and how many of those are written.
    pub fn progress(&self) -> (u64, u64) {
        let state = self.0.0.lock_when(|_| true);
        (state.accepted, state.written)
    }

    /// Whether all that has reached the file so far was written.
    pub fn check(&self) -> io::Result<()> {
        self.0.0.lock_when(|_| true).check()
    }

    /// Whether everything is written, or has failed.
    pub fn is_idle(&self) -> bool {
        let state = self.0.0.lock_when(|_| true);
        state.written == state.accepted || state.failure.is_some()
    }

    /// Waits until everything is written.
    pub fn drain(&self) -> io::Result<()> {
        self.0.0.lock_when(|state| state.written == state.accepted).check()
    }
}

impl Write for BackgroundWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut state = self.0.0.lock_when(|state| state.waiting.len() < MAX_BACKLOG_BYTES);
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
        self.0.lock_when(|_| true).is_closed = true;
        self.0.changed.notify_all();
    }
}
