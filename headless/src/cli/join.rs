//! `phalanx join`

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;

use super::{
    bot_options::{bot_to_suit, find_bot, lobby_name},
    client_options::ClientOptions,
    commentary::Commentary,
    console::Console,
    live::Live,
};
use crate::{
    bots::Roster,
    folder::SeatDir,
    net::{
        Identity, MAX_NAME_BYTES, Role, SeatToken,
        quic::{Address, Ticket},
    },
    tools::{
        failure::Verdict,
        interrupt::Interrupt,
        listen::start_driver,
        output::{Output, note},
    },
};

#[derive(Args)]
pub struct Join {
    /// A line of the file that `serve` wrote
    ticket: String,
    /// Reach the relay here, and not at the ticket's address
    #[arg(long, value_name = "HOST:PORT")]
    via: Option<Address>,
    /// The bot that plays: random, idle, rush, boom, marksman or exec:COMMAND [default: random, or marksman on the range]
    #[arg(long, value_name = "NAME")]
    bot: Option<String>,
    /// Play on this team, unless the match has fixed its teams [default: alone]
    #[arg(long, value_name = "N", conflicts_with = "spectate")]
    team: Option<u8>,
    /// Watch, and take no seat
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
    pub fn run(self, roster: &Roster, output: Output) -> Result<Verdict> {
        // Clap would echo a mangled ticket, and most of its secret with it.
        let ticket: Ticket = self.ticket.parse()?;
        let ticket = self.via.into_iter().fold(ticket, Ticket::via);
        let bot = self.bot.map_or_else(|| Ok(bot_to_suit()), |name| find_bot(roster, &name))?;
        let name =
            self.name.unwrap_or_else(|| if self.spectate { "spectator".into() } else { lobby_name(&bot).into() });
        ensure!(name.len() <= MAX_NAME_BYTES, "--name can have at most {MAX_NAME_BYTES} bytes");
        self.client.check()?;

        let dir = self.out.map(|path| SeatDir::open(&path, self.force, &ticket)).transpose()?;
        let token = dir.as_ref().map_or_else(SeatToken::random, |dir| dir.token);
        let mut identity = Identity::new(if self.spectate { Role::Spectator } else { Role::Player(token) }, &name);
        identity.profile.setup.team = self.team;
        let (interrupt, driver) = (Interrupt::catch()?, start_driver()?);
        let can_return = dir.is_some() && !self.spectate;
        let mut live = Live::connect(&driver, ticket, identity, bot, &self.client, dir)?;
        (live.commentary, live.console) = (Some(Commentary::new()), self.console.then(Console::open));
        let (report, written) = live.play(&interrupt, |own| own)?;
        output.print(&report, |out| report.describe(out))?;
        if can_return && report.allows_return() {
            note("if the match still runs, the same command takes the seat back");
        }
        written.and(report.verdict())
    }
}
