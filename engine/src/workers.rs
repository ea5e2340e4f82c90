//! The thread pool and the choice of vector instructions that a game may use.

use std::{
    sync::{Arc, atomic::Ordering},
    time::Duration,
};

use rayon::{ThreadPool, ThreadPoolBuilder};

/// The most threads that one simulation uses.
pub const MAX_THREADS: usize = 256;

/// Whether a game may use vector instructions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Vectors {
    /// The best that the CPU has, chosen at run time.
    #[default]
    Auto,
    /// Portable scalar code.
    Off,
}

/// The threads and vector instructions that a game may use. They change its speed and nothing else.
///
/// Clones share their threads.
#[derive(Clone, Debug)]
pub struct Workers {
    /// One thread fewer than was asked for, because the caller works too.
    helpers: Option<Arc<ThreadPool>>,
    vectors: Vectors,
    clock: Option<fn() -> Duration>,
}

/// Why [`Workers`] could not be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum WorkersError {
    /// The count is outside its limits.
    #[error("the number of threads must be from 1 to {MAX_THREADS}, not {0}")]
    Count(usize),
    /// The operating system refused a thread.
    #[error("cannot start the threads: {0}")]
    Spawn(String),
}

impl Workers {
    /// `threads` threads in all, counting the one that steps the simulation.
    pub fn new(threads: usize, vectors: Vectors) -> Result<Self, WorkersError> {
        let helpers = match threads {
            1 => None,
            2..=MAX_THREADS => {
                let pool = ThreadPoolBuilder::new().num_threads(threads - 1).thread_name(|n| format!("phalanx-{n}"));
                Some(Arc::new(pool.build().map_err(|error| WorkersError::Spawn(error.to_string()))?))
            }
            _ => return Err(WorkersError::Count(threads)),
        };
        Ok(Self { helpers, vectors, clock: None })
    }

    /// The calling thread alone, with vectors.
    pub fn single() -> Self {
        Self { helpers: None, vectors: Vectors::Auto, clock: None }
    }

    /// Lends the game a clock, with which it can time the parts of a turn for a benchmark.
    pub fn with_clock(self, clock: fn() -> Duration) -> Self {
        Self { clock: Some(clock), ..self }
    }

    /// The time on [that clock](Self::with_clock), or always zero. Putting it into the state causes a desync.
    pub fn clock(&self) -> Duration {
        self.clock.map_or(Duration::ZERO, |clock| clock())
    }

    /// The number of threads, counting the caller.
    #[inline]
    pub fn threads(&self) -> usize {
        1 + self.helpers.as_ref().map_or(0, |pool| pool.current_num_threads())
    }

    /// Whether vector instructions are allowed.
    #[inline]
    pub fn vectors(&self) -> Vectors {
        self.vectors
    }

    /// Runs `work` on every job, in any order and on any thread. Each job must write only to its own data.
    pub fn for_each<J>(&self, jobs: impl ExactSizeIterator<Item = J> + Send, work: impl Fn(J) + Sync) {
        let wanted = self.threads().min(jobs.len());
        let Some(pool) = self.helpers.as_ref().filter(|_| wanted > 1) else {
            for job in jobs {
                work(job);
            }
            return;
        };
        #[expect(clippy::disallowed_types, reason = "it only hands the jobs out")]
        let jobs = std::sync::Mutex::new(jobs);
        let next = || jobs.lock().ok()?.next();

        // Waking a thread takes longer than the others have left, so all wait for the last before any goes to sleep.
        let (working, lingering) = (Countdown::new(wanted), Countdown::new(wanted));
        let take_part = || {
            while let Some(job) = next() {
                work(job);
            }
            working.leave();
            working.await_all();
            lingering.leave();
        };
        pool.in_place_scope(|scope| {
            for _ in 1..wanted {
                scope.spawn(|_| take_part());
            }
            take_part();
            lingering.await_all();
        });
    }
}

#[expect(clippy::disallowed_types, reason = "it only says when to stop waiting")]
struct Countdown(std::sync::atomic::AtomicUsize);

impl Countdown {
    /// How often a thread yields before it gives up waiting.
    const MAX_YIELDS: u32 = 1000;

    fn new(count: usize) -> Self {
        Self(count.into())
    }

    fn leave(&self) {
        self.0.fetch_sub(1, Ordering::Relaxed);
    }

    fn await_all(&self) {
        for _ in 0..Self::MAX_YIELDS {
            if self.0.load(Ordering::Relaxed) == 0 {
                break;
            }
            std::thread::yield_now();
        }
    }
}
