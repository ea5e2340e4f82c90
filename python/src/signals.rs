//! Lets Ctrl-C end a long call that has released the interpreter.

use std::time::{Duration, Instant};

use pyo3::prelude::*;

const PERIOD: Duration = Duration::from_millis(100);

/// Runs Python's signal handlers, at most once in each `PERIOD`.
pub struct SignalChecker(Instant);

impl SignalChecker {
    pub fn new() -> Self {
        Self(Instant::now())
    }

    /// Fails with the exception that a handler raised, such as `KeyboardInterrupt`.
    pub fn check(&mut self) -> PyResult<()> {
        if self.0.elapsed() < PERIOD {
            return Ok(());
        }
        self.0 = Instant::now();
        Python::attach(|py| py.check_signals())
    }
}
