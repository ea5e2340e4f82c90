//! Ctrl-C, SIGTERM, SIGHUP and their like on Windows end a live match in good order: the peers are told, and the files are completed.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use anyhow::{Context, Result};

#[derive(Clone, Default)]
pub struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    pub fn catch() -> Result<Self> {
        let interrupt = Self::default();
        raise_on_signals(&interrupt.0).context("cannot catch Ctrl-C")?;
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

#[cfg(unix)]
fn raise_on_signals(flag: &Arc<AtomicBool>) -> std::io::Result<()> {
    use signal_hook::consts::{SIGINT, SIGTERM};

    let mut signals = [SIGINT, SIGTERM].into_iter().chain(fatal_hangup());
    signals.try_for_each(|signal| signal_hook::flag::register(signal, flag.clone()).map(drop))
}

/// Windows has no SIGTERM. When the console is closed, Tokio's handler holds the system off for the few seconds that it allows.
#[cfg(windows)]
fn raise_on_signals(flag: &Arc<AtomicBool>) -> std::io::Result<()> {
    use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close, ctrl_shutdown};

    let (runtime, flag) = (tokio::runtime::Builder::new_current_thread().enable_io().build()?, flag.clone());
    let entered = runtime.handle().enter();
    let (mut interrupt, mut stop, mut close, mut shutdown) =
        (ctrl_c()?, ctrl_break()?, ctrl_close()?, ctrl_shutdown()?);
    // It goes on listening, or a second Ctrl-C would end the process before its files are complete.
    let listen = async move {
        loop {
            tokio::select! {
                _ = interrupt.recv() => {}
                _ = stop.recv() => {}
                _ = close.recv() => {}
                _ = shutdown.recv() => {}
            }
            flag.store(true, Ordering::Relaxed);
        }
    };
    drop(entered);
    std::thread::Builder::new().name("console".into()).spawn(move || runtime.block_on(listen)).map(drop)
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
#[cfg(all(unix, not(target_os = "linux")))]
fn fatal_hangup() -> Option<i32> {
    None
}
