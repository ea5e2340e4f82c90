//! Ctrl-C, SIGTERM and SIGHUP end a live match in good order: the peers are told, and the files are completed.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use anyhow::{Context, Result};
use signal_hook::consts::{SIGINT, SIGTERM};

#[derive(Clone, Default)]
pub struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    pub fn catch() -> Result<Self> {
        let interrupt = Self::default();
        for signal in [SIGINT, SIGTERM].into_iter().chain(fatal_hangup()) {
            signal_hook::flag::register(signal, interrupt.0.clone()).context("cannot catch Ctrl-C")?;
        }
        Ok(interrupt)
    }

    pub fn wait(&self) {
        while !self.is_raised() {
            std::thread::sleep(std::time::Duration::from_millis(50));
        }
    }

    pub fn is_raised(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// SIGHUP, unless the process was started to ignore it, as by `nohup`.
#[cfg(target_os = "linux")]
fn fatal_hangup() -> Option<i32> {
    use signal_hook::consts::SIGHUP;

    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let ignored =
        u128::from_str_radix(status.lines().find_map(|line| line.strip_prefix("SigIgn:"))?.trim(), 16).ok()?;
    (ignored >> (SIGHUP - 1) & 1 == 0).then_some(SIGHUP)
}

/// Safe code cannot ask other systems whether SIGHUP is ignored, so there it is left as it is.
#[cfg(not(target_os = "linux"))]
fn fatal_hangup() -> Option<i32> {
    None
}
