//! What `serve` does with the other seats: it fills empty ones with bots, lends dropped ones to a bot, and obeys its console.

use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use clap::{Args, value_parser};
use phalanx_bots::{Entrant, Roster};
use phalanx_engine::PlayerId;
use phalanx_net::quic::HostedMatch;
use phalanx_rts::RtsGame;
use phalanx_session::OnlineMatch;

use super::{
    bot_options::{find_bot, lobby_name},
    client_options::ClientOptions,
    console::Console,
    live::Live,
};
use crate::tools::output::note;

#[derive(Args)]
pub struct HouseOptions {
    /// Give this bot the seats that are still empty after --fill-after, or after /fill
    #[arg(long, value_name = "BOT", conflicts_with = "on_fleet")]
    fill: Option<String>,
    /// How long people have to join before that: 0 to 86400
    #[arg(long, value_name = "SECONDS", default_value_t = 30, requires = "fill", value_parser = value_parser!(u64).range(0..=86_400))]
    fill_after: u64,
    /// Let this bot play a dropped player's seat until they return
    #[arg(long, value_name = "BOT", conflicts_with = "on_fleet")]
    stand_in: Option<String>,
    /// Read /remove SEAT and /fill from stdin, for the lobby
    #[arg(long, conflicts_with_all = ["on_fleet", "matches"])]
    console: bool,
}

pub struct HouseBots<'a> {
    filler: Option<Entrant>,
    fills_at: Instant,
    stand_in: Option<Entrant>,
    console: Option<Console>,
    client: &'a ClientOptions,
}

impl HouseOptions {
    pub fn has_bots(&self) -> bool {
        self.fill.is_some() || self.stand_in.is_some()
    }

    pub fn prepare<'a>(&self, roster: &Roster, client: &'a ClientOptions) -> Result<HouseBots<'a>> {
        let [filler, stand_in] =
            [&self.fill, &self.stand_in].map(|name| name.as_ref().map(|name| find_bot(roster, name)).transpose());
        let fills_at = Instant::now() + Duration::from_secs(self.fill_after);
        Ok(HouseBots {
            filler: filler?,
            fills_at,
            stand_in: stand_in?,
            console: self.console.then(Console::open),
            client,
        })
    }
}

impl HouseBots<'_> {
    /// Returns the bots that have just taken a seat.
    pub fn tend<G: RtsGame>(&mut self, hosted: &mut HostedMatch) -> Vec<Live<G>> {
        let warn = |error: &anyhow::Error| note(format_args!("warning: {error:#}"));
        self.obey(hosted).inspect_err(warn).ok();
        let mut seats = Vec::new();
        if let Some(bot) = self.filler.as_ref().filter(|_| Instant::now() >= self.fills_at) {
            seats.extend(vec![(bot, None); hosted.with_relay(|relay| relay.free_seats())]);
        }
        if let Some(bot) = &self.stand_in {
            seats.extend(hosted.with_relay(|relay| relay.vacant_seats()).into_iter().map(|player| (bot, Some(player))));
        }
        seats.into_iter().filter_map(|(bot, lent)| self.seat(bot, lent, hosted).inspect_err(warn).ok()).collect()
    }

    fn seat<G: RtsGame>(&self, bot: &Entrant, lent: Option<PlayerId>, hosted: &mut HostedMatch) -> Result<Live<G>> {
        let mut options = self.client.online(lobby_name(bot))?;
        options.token_folder = None;
        let online = match lent {
            Some(player) => OnlineMatch::stand_in_hosted(hosted, player, options),
            None => OnlineMatch::join_hosted(&hosted.driver(), hosted, options),
        }?;
        Ok(Live::new(online, None, bot.clone(), self.client).unlogged())
    }

    fn obey(&mut self, hosted: &mut HostedMatch) -> Result<()> {
        let line = self.console.as_ref().map(Console::next_line).unwrap_or_default().to_lowercase();
        match Vec::from_iter(line.split_whitespace())[..] {
            [] => {}
            ["/fill"] => {
                ensure!(self.filler.is_some(), "/fill needs --fill, which names the bot");
                self.fills_at = Instant::now();
            }
            ["/remove", seat] => {
                let is_removed =
                    seat.parse().is_ok_and(|seat| hosted.with_relay(|relay| relay.remove_player(PlayerId(seat))));
                ensure!(is_removed, "/remove takes the number of a guest's seat, before the match starts");
            }
            _ => bail!("the requests are /remove SEAT and /fill"),
        }
        Ok(())
    }
}
