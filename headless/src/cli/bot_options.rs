//! Naming bots, and the options that go into their briefings.

use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use clap::{Args, value_parser};
use phalanx_bots::{APM_RANGE, Bot, Briefing, DEFAULT_APM, DEFAULT_TIME_LIMIT, Entrant, Marksman, RandomBot, Roster};
use phalanx_engine::{MatchSetup, PlayerId, Terms};
use phalanx_net::MAX_NAME_BYTES;
use phalanx_rts::{Rules, Setup};

use super::exec;

const EXEC: &str = "exec:";

#[derive(Args, Clone, Copy)]
pub struct BotOptions {
    /// A `random` bot's orders a minute, up to 60000
    #[arg(long, value_name = "N", default_value_t = DEFAULT_APM)]
    pub apm: u32,
    /// A bot that is not built in forfeits if one answer takes longer. Its first may take five times as long
    #[arg(long, value_name = "MS", default_value_t = DEFAULT_TIME_LIMIT.as_millis() as u64, value_parser = value_parser!(u64).range(1..=3_600_000))]
    bot_time_limit: u64,
}

impl BotOptions {
    pub fn check(self) -> Result<()> {
        ensure!(APM_RANGE.contains(&self.apm), "--apm is at most {}, not {}", APM_RANGE.end(), self.apm);
        Ok(())
    }

    pub fn time_limit(self) -> Duration {
        Duration::from_millis(self.bot_time_limit)
    }

    pub fn briefing(self, setup: &MatchSetup<Setup>, player: PlayerId) -> Briefing {
        let mut briefing = Briefing::new(setup, player);
        (briefing.apm, briefing.time_limit) = (self.apm, self.time_limit());
        briefing
    }
}

pub fn find_bot(roster: &Roster, name: &str) -> Result<Entrant> {
    match name.trim().split_at_checked(EXEC.len()) {
        Some((prefix, command)) if prefix.eq_ignore_ascii_case(EXEC) => exec::entrant(name.trim(), command),
        _ => roster.find(name).cloned().map_err(|error| anyhow!("{error}, or {EXEC}COMMAND")),
    }
}

/// Where aimed weapons are the only ones, as on the range, `random` would never fire.
pub fn default_bot(rules: &Rules) -> &'static str {
    let is_range =
        rules.types.iter().any(|unit| unit.aimed.is_some()) && rules.types.iter().all(|unit| unit.damage == 0);
    if is_range { "marksman" } else { "random" }
}

/// The same choice, for one who joins and has yet to see the rules.
pub fn bot_to_suit() -> Entrant {
    Entrant::trusted("bot", |briefing| -> Box<dyn Bot> {
        match default_bot(&briefing.rules) {
            "marksman" => Box::new(Marksman::new(briefing)),
            _ => Box::new(RandomBot::new(briefing)),
        }
    })
}

/// Each list is split at its commas, except for those within a command's quotes.
pub fn find_bots(roster: &Roster, lists: &[String]) -> Result<Vec<Entrant>> {
    let names = lists.iter().flat_map(|list| {
        let mut quote = None;
        list.split(move |symbol: char| {
            let is_quote = symbol == '"' || symbol == '\'' && !cfg!(windows);
            if is_quote && quote.take_if(|open| *open == symbol).is_none() {
                quote.get_or_insert(symbol);
            }
            symbol == ',' && quote.is_none()
        })
    });
    names.map(|name| find_bot(roster, name)).collect()
}

/// A bot for each seat, from one for all or one for each.
pub fn seat_bots(roster: &Roster, lists: &[String], otherwise: &[String], terms: Terms) -> Result<Vec<Entrant>> {
    // A scenario is data, so it can name a bot on the roster but cannot start a program.
    let by_default =
        || otherwise.iter().map(|name| Ok(roster.find(name).context("the scenario's `bots`")?.clone())).collect();
    let bots = if lists.is_empty() { by_default() } else { find_bots(roster, lists) }?;
    let (count, players) = (bots.len(), usize::from(terms.players));
    ensure!(
        count == 1 || count == players,
        "--bots names {count} bots: give one for all, or one for each of {players}"
    );
    Ok(bots.into_iter().cycle().take(players).collect())
}

/// What the other players see.
pub fn lobby_name(bot: &Entrant) -> &str {
    &bot.name()[..bot.name().floor_char_boundary(MAX_NAME_BYTES)]
}
