//! The time, as whoever drives a match supplies it.

use std::{fmt, sync::Arc, time::Duration};

/// A steady clock. It tells the time since any fixed moment.
#[derive(Clone)]
pub struct Clock(Arc<dyn Fn() -> Duration + Send + Sync>);

impl Clock {
    /// A clock that asks this function, such as one that calls a browser's `performance.now()` or a game engine's time.
    pub fn new(now: impl Fn() -> Duration + Send + Sync + 'static) -> Self {
        Self(Arc::new(now))
    }

    /// The present time.
    pub fn now(&self) -> Duration {
        self.0()
    }
}

/// The system's clock. In a browser the standard library has none, so there this one stands still.
impl Default for Clock {
    fn default() -> Self {
        if cfg!(all(target_family = "wasm", target_os = "unknown")) {
            return Self::new(Duration::default);
        }
        let origin = std::time::Instant::now();
        Self::new(move || origin.elapsed())
    }
}

impl fmt::Debug for Clock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Clock")
    }
}
