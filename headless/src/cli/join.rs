//! `phalanx join`

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use clap::Args;
use phalanx_bots::{FactionPick, Roster};
use phalanx_engine::PlayerId;
use phalanx_net::quic::{Address, Code, CodeError, Ticket};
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
        hub_option::{HubOption, read_text},
        interrupt::Interrupt,
        listen::start_driver,
        output::{Output, note},
    },
};

#[derive(Args)]
pub struct Join {
    /// A code, a ticket, or a file that holds either. Other users of this machine can see all but a file in `ps`
    #[arg(value_name = "CODE|TICKET|FILE", required = true, num_args = 1..=12)]
    ticket: Vec<PathBuf>,
    #[command(flatten)]
    hub: HubOption,
    /// Never take the match over from its host, so that only the host learns this machine's address
    #[arg(long)]
    no_handover: bool,
    /// Reach the relay here, and not at the ticket's address
    #[arg(long, value_name = "HOST:PORT")]
    via: Option<Address>,
    /// The bot that plays: random, idle, rush, boom, veteran, marksman or exec:COMMAND [default: random, or marksman on the range]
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

enum Entrance {
    Ticket(Ticket),
    Code(Code),
}

impl Join {
    /// A code may be typed with spaces, and so come as several arguments.
    fn entrance(&self) -> Result<Entrance> {
        let typed = Vec::from_iter(self.ticket.iter().map(|word| word.to_string_lossy())).join(" ");
        let path = Path::new(&typed);
        let text = if path.is_file() {
            read_text(path).with_context(|| format!("cannot read {typed}"))?
        } else {
            typed.clone()
        };
        let looks_like_code =
            Code::may_be_meant(&text) && !text.contains(['.', '/', '\\']) && (path.is_file() || !path.exists());
        match text.parse::<Code>() {
            Ok(code) => Ok(Entrance::Code(code)),
            Err(error) if looks_like_code && (error == CodeError::Check || self.hub.get()?.is_some()) => {
                let is_name = error != CodeError::Check && !path.exists();
                Err(if is_name { anyhow!("there is no such file, and {error}") } else { error.into() })
            }
            Err(_) if path.is_file() && text.lines().filter(|line| line.parse::<Code>().is_ok()).count() > 1 => {
                bail!("{typed}: these are several codes: pass one line of the file")
            }
            Err(_) => Ok(Entrance::Ticket(read_ticket(path)?)),
        }
    }

    pub fn run<G: RtsGame>(self, roster: &Roster, output: Output) -> Result<Verdict> {
        let entrance = self.entrance()?;
        let bot = self.bot.map_or_else(|| Ok(bot_to_suit()), |name| find_bot(roster, &name))?;
        let usual_name = if self.spectate { "spectator" } else { lobby_name(&bot) };
        self.client.check()?;
        let mut options = self.client.online(self.name.as_deref().unwrap_or(usual_name))?;
        (options.seat.team, options.required_seat, options.spectate) =
            (self.team, self.seat.map(PlayerId), self.spectate);
        (options.folder, options.overwrite) = (self.out.clone(), self.force);
        options.handover = !self.no_handover;

        let ticket = match entrance {
            Entrance::Ticket(ticket) => ticket,
            Entrance::Code(code) => self.hub.require("a code")?.look_up(&start_driver()?, code).wait()?,
        };
        let (ticket, interrupt) = (self.via.into_iter().fold(ticket, Ticket::via), Interrupt::catch()?);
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
