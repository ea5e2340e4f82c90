//! Parses the command line, and enters a match in one of three ways: against bots, as the host, or by a ticket.

use std::{error::Error, path::PathBuf, thread, time::Duration};

use clap::{Parser, Subcommand};
use phalanx::{
    OnlineMatch, OnlineOptions, Recipe,
    bots::{FactionPick, Roster},
    engine::{MAX_TURNS, rts::World},
    net::quic::Address,
    read_ticket,
};

pub type Online = OnlineMatch<World>;

const FRAME: Duration = Duration::from_millis(17);

/// A skirmish in a window. Without a command, you play the bot `boom`
#[derive(Parser)]
pub struct Options {
    #[command(subcommand)]
    mode: Option<Mode>,
    /// `skirmish`, `battle` or a TOML file
    #[arg(long, global = true, default_value = "skirmish")]
    scenario: PathBuf,
    /// A Tiled .tmx or a Moving AI .map
    #[arg(long, global = true)]
    map: Option<PathBuf>,
    /// 2 to 16
    #[arg(long, global = true, value_parser = clap::value_parser!(u8).range(2..=16))]
    players: Option<u8>,
    /// The faction to play, if the rules have any
    #[arg(long, global = true)]
    faction: Option<String>,
    /// The name that others see
    #[arg(long, global = true, default_value = "player")]
    name: String,
    /// Write the replay and the hash log here
    #[arg(long, global = true, value_name = "DIR")]
    out: Option<PathBuf>,
}

#[derive(Subcommand)]
enum Mode {
    /// Play built-in bots: rush, boom, random or idle
    Bot { bot: String },
    /// Host a match, and print its ticket
    Host {
        /// For other machines, give this one's address
        #[arg(default_value = "127.0.0.1:7100")]
        listen: String,
        /// The address to put in the ticket, where the others reach you by another
        #[arg(long, value_name = "HOST:PORT")]
        advertise: Option<Address>,
    },
    /// Join the match of another window, or of `phalanx serve`
    Join {
        /// A file that holds the ticket, or the ticket itself
        ticket: PathBuf,
    },
}

impl Options {
    pub fn is_host(&self) -> bool {
        matches!(self.mode, Some(Mode::Host { .. }))
    }

    pub fn connect(&self) -> Result<Online, Box<dyn Error>> {
        let mut options = OnlineOptions::new(&self.name);
        (options.folder, options.client.frame) = (self.out.clone(), FRAME);
        let pick = FactionPick::new(self.faction.as_deref(), &mut options);
        let mut online = self.enter(options)?;
        pick.confirm(&mut online, || true).map_err(|error| format!("--faction: {error}"))?;
        Ok(online)
    }

    fn enter(&self, mut options: OnlineOptions) -> Result<Online, Box<dyn Error>> {
        match &self.mode {
            Some(Mode::Join { ticket }) => Ok(OnlineMatch::join(&read_ticket(ticket)?.to_string(), options)?),
            Some(Mode::Host { listen, advertise }) => {
                options.advertise.clone_from(advertise);
                let (online, _) = self.host(listen, options)?;
                println!("{}", online.ticket());
                Ok(online)
            }
            Some(Mode::Bot { bot }) => self.against(bot, options),
            None => self.against("boom", options),
        }
    }

    /// Also returns the number of seats.
    fn host(&self, listen: &str, mut options: OnlineOptions) -> Result<(Online, u8), Box<dyn Error>> {
        let mut recipe = Recipe::new(&self.scenario);
        (recipe.map, recipe.players, recipe.turns) = (self.map.clone(), self.players, Some(MAX_TURNS));
        recipe.seed = std::process::id().into();
        let (setup, map_name) = recipe.prepare()?;
        options.relay.title = map_name;
        Ok((OnlineMatch::host(listen, &setup, options)?, setup.terms.players))
    }

    /// A bot is a player like any other, on a thread of its own.
    fn against(&self, bot: &str, options: OnlineOptions) -> Result<Online, Box<dyn Error>> {
        let bot = Roster::built_in().find(bot)?.clone();
        let (online, players) = self.host("127.0.0.1:0", options)?;
        for _ in 1..players {
            let mut options = OnlineOptions::new(bot.name());
            options.token_folder = None; // The bot ends with this process, so it never needs to rejoin.
            let mut side = OnlineMatch::<World>::join(&online.ticket().to_string(), options)?;
            let bot = bot.clone();
            thread::spawn(move || bot.play_online(&mut side, || true));
        }
        Ok(online)
    }
}
