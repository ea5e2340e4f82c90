//! `phalanx join`

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use phalanx_bots::{FactionPick, Roster};
use phalanx_engine::PlayerId;
use phalanx_net::quic::{Address, Ticket};
use phalanx_rts::RtsGame;

use super::{
    bot_options::{bot_to_suit, find_bot, lobby_name},
    client_options::ClientOptions,
    commentary::Commentary,
    console::Console,
    live::Live,
};
use crate::{
    OnlineMatch, read_ticket,
    tools::{
        failure::Verdict,
        interrupt::Interrupt,
        output::{Output, note},
    },
};

#[derive(Args)]
pub struct Join {
    /// The file that `serve --ticket-file` wrote, or a ticket itself, which other users of this machine can see in `ps`
    #[arg(value_name = "FILE|TICKET")]
    ticket: PathBuf,
    /// Reach the relay here, and not at the ticket's address
    #[arg(long, value_name = "HOST:PORT")]
    via: Option<Address>,
    /// The bot that plays: random, idle, rush, boom, marksman or exec:COMMAND [default: random, or marksman on the range]
    #[arg(long, value_name = "NAME")]
    bot: Option<String>,
    /// Play on this team, unless the match has fixed its teams [default: alone]
    #[arg(long, value_name = "N", conflicts_with = "spectate")]
    team: Option<u8>,
    /// Play this faction of the match's rules [default: the seats take them in turn]
    #[arg(long, value_name = "NAME", conflicts_with = "spectate")]
    faction: Option<String>,
    /// Take exactly this seat, counted from 0 [default: any, or in a resumed match the one that had this --name]
    #[arg(long, value_name = "N", conflicts_with = "spectate")]
    seat: Option<u8>,
    /// Watch, and take no seat. It needs the spectators' ticket
    #[arg(long, conflicts_with = "bot")]
    spectate: bool,
    /// The name that others see, up to 64 bytes [default: the bot's]
    #[arg(long, value_name = "TEXT")]
    name: Option<String>,
    /// Read chat and /pause, /resume, /resign and /leave from stdin
    #[arg(long)]
    console: bool,
    /// Write match.replay, player-N.hashlog and the seat's token into this folder. The same folder takes the seat back
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Overwrite the files of another match in --out
    #[arg(long, requires = "out")]
    force: bool,
    #[command(flatten)]
    client: ClientOptions,
}

impl Join {
    pub fn run<G: RtsGame>(self, roster: &Roster, output: Output) -> Result<Verdict> {
        let ticket = self.via.into_iter().fold(read_ticket(&self.ticket)?, Ticket::via);
        let bot = self.bot.map_or_else(|| Ok(bot_to_suit()), |name| find_bot(roster, &name))?;
        let usual_name = if self.spectate { "spectator" } else { lobby_name(&bot) };
        self.client.check()?;
        let mut options = self.client.online(self.name.as_deref().unwrap_or(usual_name))?;
        (options.seat.team, options.required_seat, options.spectate) =
            (self.team, self.seat.map(PlayerId), self.spectate);
        (options.folder, options.overwrite) = (self.out.clone(), self.force);

        let interrupt = Interrupt::catch()?;
        let pick = FactionPick::new(self.faction.as_deref(), &mut options);
        let mut online = OnlineMatch::<G>::join(&ticket.to_string(), options)?;
        if let Err(error) = pick.confirm(&mut online, || !interrupt.is_raised()) {
            // The seat must be free again when the command is run with another name.
            drop(online.finish());
            return Err(error).context("--faction");
        }
        let can_return = online.keeps_token() && !self.spectate;
        let mut live = Live::new(online, self.out, bot, &self.client);
        (live.commentary, live.console) = (Some(Commentary::new()), self.console.then(Console::open));
        let (report, written) = live.play(&interrupt, |own| own)?;
        output.print(&report, |out| report.describe(out))?;
        if let Some(reason) = report.dropped_for_desync() {
            note(reason);
        }
        if can_return && report.allows_return() {
            note("if the match still runs, the same command takes the seat back");
        }
        written.and(report.verdict())
    }
}
