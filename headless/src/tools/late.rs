//! `--late`

use anyhow::{Result, bail};
use clap::ValueEnum;
use phalanx_net::Late;

#[derive(Clone, Copy, ValueEnum)]
pub enum LateName {
    /// Its turn waits for it
    Wait,
    /// It runs in the next open turn
    Defer,
}

pub fn choose_late(asked: Option<LateName>, has_referee: bool, otherwise: Late) -> Result<Late> {
    Ok(match asked {
        Some(LateName::Wait) if has_referee => {
            bail!(
                "--referee needs --late defer: it may refuse a command, and under `wait` its sender has already run it"
            )
        }
        Some(LateName::Wait) => Late::Wait,
        None if !has_referee => otherwise,
        _ => Late::Defer,
    })
}
