//! The options that each player sets for themselves.

use std::time::Duration;

use anyhow::{Result, ensure};
use clap::Args;
use phalanx_net::{ClientConfig, Delay, MAX_NAME_BYTES};
use phalanx_rts::RtsGame;

use super::bot_options::BotOptions;
use crate::{
    DEFAULT_STATE_BUDGET, Line, OnlineOptions, Session,
    tools::{out_file::LOCK_PATIENCE, tuning::Tuning},
};

/// A turn stays open this long for a bot that a rollback or a large army has made late, so that its orders still show at once.
const THINKING_TIME: Duration = Duration::from_millis(15);

#[derive(Args)]
#[command(next_help_heading = "Each player")]
pub struct ClientOptions {
    /// The input delay: `auto` sizes it from the link, or 0 to 600 turns
    #[arg(long, value_name = "auto|TURNS", default_value = "auto", value_parser = parse_delay)]
    delay: Delay,
    /// Show up to this many turns before they arrive, 0 to 128, and roll back after a wrong guess
    #[arg(long, value_name = "TURNS", default_value_t = 0)]
    pub predict: u32,
    /// With `--delay auto`, size the prediction as if a turn took this long: 0 to 10000 [default: as measured]
    #[arg(long, value_name = "MS", value_parser = parse_turn_cost)]
    pub turn_cost: Option<Duration>,
    /// Datagrams a turn, 1 to 8. More cost bandwidth, and lower the delay on a lossy link
    #[arg(long, value_name = "N", default_value_t = 1)]
    copies: u8,
    #[command(flatten)]
    pub bot: BotOptions,
    /// The memory for recent states, from which a desync report takes the differing one
    #[arg(long, value_name = "MIB", default_value_t = (DEFAULT_STATE_BUDGET >> 20) as u16)]
    desync_memory: u16,
    #[command(flatten)]
    pub tuning: Tuning,
}

impl ClientOptions {
    pub fn check(&self) -> Result<()> {
        self.bot.check()?;
        self.tuning.workers()?;
        Ok(self.config().check()?)
    }

    pub fn apply_to<G: RtsGame>(&self, session: &mut Session<G, impl Line<G>>) {
        session.set_state_budget(usize::from(self.desync_memory).saturating_mul(1 << 20));
        if let Some(cost) = self.turn_cost {
            session.assume_turn_cost(cost);
        }
    }

    /// For a player of this name in a real match.
    pub fn online(&self, name: &str) -> Result<OnlineOptions> {
        ensure!(name.len() <= MAX_NAME_BYTES, "--name can have at most {MAX_NAME_BYTES} bytes");
        let mut options = OnlineOptions::new(name);
        (options.client, options.workers) = (self.config(), self.tuning.workers()?);
        options.lock_patience = LOCK_PATIENCE;
        if self.predict > 0 {
            options.client.frame = THINKING_TIME;
        }
        Ok(options)
    }

    pub fn config(&self) -> ClientConfig {
        let mut config = ClientConfig::default();
        (config.delay, config.predict, config.copies) = (self.delay, self.predict, self.copies);
        config
    }
}

pub(super) fn parse_delay(text: &str) -> Result<Delay, &'static str> {
    match text.trim() {
        auto if auto.eq_ignore_ascii_case("auto") => Ok(Delay::Auto),
        turns => turns.parse().map(Delay::Turns).map_err(|_| "expected `auto` or a number of turns"),
    }
}

pub(super) fn parse_turn_cost(text: &str) -> Result<Duration, &'static str> {
    let milliseconds = text.trim().parse::<f64>().ok().filter(|number| (0.0..=10_000.0).contains(number));
    milliseconds.map(|number| Duration::from_secs_f64(number.abs() / 1e3)).ok_or("expected 0 to 10000 milliseconds")
}
