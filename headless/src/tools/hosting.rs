//! Where `serve` listens, and where its tickets and replays go.

use std::{
    fs,
    net::SocketAddr,
    path::{PathBuf, absolute},
    time::Duration,
};

use anyhow::{Result, ensure};
use clap::{Args, value_parser};
use phalanx_engine::Game;
use phalanx_net::{
    RelayConfig,
    quic::{Address, Driver, HostedMatch, Server, Ticket},
};
use phalanx_session::folder::{FolderLock, OutDir, cannot_create};

use super::{
    arrival_log::ArrivalLog,
    listen::listen_on,
    out_file::{LOCK_PATIENCE, check_ticket_file, write_secret},
    output::note,
    served::Served,
};

const MAX_MATCHES: i64 = 10_000;
/// With a bot or a referee, each has a thread and a simulation.
const MAX_SIMULATED_MATCHES: u32 = 64;

#[derive(Args)]
pub struct Hosting {
    /// The address and UDP port to listen on. Port 0 picks a free one; 0.0.0.0 or [::] lets other machines in
    #[arg(long, value_name = "HOST:PORT", default_value = "127.0.0.1:7100")]
    listen: Address,
    /// The address to put in the tickets, where players reach the relay by another [default: --listen]
    #[arg(long, value_name = "HOST:PORT")]
    advertise: Option<Address>,
    /// Write each match's ticket here, one a line [default: to stderr]
    #[arg(long, value_name = "FILE")]
    ticket_file: Option<PathBuf>,
    /// Write the spectators' tickets here likewise [default: the ticket file's name with .spectators added, or to stderr]
    #[arg(long, value_name = "FILE")]
    spectator_file: Option<PathBuf>,
    /// Matches to carry at once, up to 10000. Match K has the seed --seed + K
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u32).range(1..=MAX_MATCHES))]
    pub matches: u32,
    /// Drop a player who is silent, or holds the match up, for this long: 1 to 600
    #[arg(long, value_name = "SECONDS", default_value_t = 10, value_parser = value_parser!(u64).range(1..=600))]
    drop_after: u64,
    /// Hold spectators this far behind the players: up to 3600
    #[arg(long, value_name = "SECONDS", default_value_t = 0, value_parser = value_parser!(u64).range(0..=3600))]
    spectator_delay: u64,
    /// Write match.replay into this folder, or with several matches into DIR/match-K
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Overwrite the files of an earlier match in --out
    #[arg(long, requires = "out")]
    pub force: bool,
}

impl Hosting {
    /// Refuses what it can before anything is opened.
    pub fn check(&self, is_simulated: bool) -> Result<()> {
        ensure!(
            !is_simulated || self.matches <= MAX_SIMULATED_MATCHES,
            "with a bot or a referee there can be at most {MAX_SIMULATED_MATCHES} matches"
        );
        ensure!(
            self.advertise.iter().all(|address| !address.as_str().ends_with(":0")),
            "--advertise needs a port other than 0"
        );
        let files = [self.ticket_file.clone(), self.spectator_file()].map(|file| absolute(file?).ok());
        ensure!(files[0].is_none() || files[0] != files[1], "--ticket-file and --spectator-file must differ");
        self.ticket_file.iter().chain(&self.spectator_file()).try_for_each(|path| check_ticket_file(path))?;
        Ok(self.folders().try_for_each(|path| OutDir::claim(&path, self.force).map(drop))?)
    }

    /// A ticket file that is a pipe or a device has no place for another beside it.
    fn spectator_file(&self) -> Option<PathBuf> {
        let plain = self.ticket_file.as_ref().filter(|file| file.symlink_metadata().ok().is_none_or(|it| it.is_file()));
        self.spectator_file.clone().or(plain.map(|file| file.with_added_extension("spectators")))
    }

    /// Thousands of waiting matches cannot each keep a folder open. So this locks the one that holds theirs, and each locks its
    /// own as it starts.
    pub fn lock_parent_folder(&self) -> Result<Option<FolderLock>> {
        let Some(out) = self.out.as_ref().filter(|_| self.matches > 1) else { return Ok(None) };
        fs::create_dir_all(out).map_err(cannot_create(out))?;
        Ok(Some(FolderLock::take(out, LOCK_PATIENCE)?))
    }

    pub fn folders(&self) -> impl Iterator<Item = PathBuf> {
        (0..self.matches).filter_map(|number| self.folder(number))
    }

    pub fn folder(&self, number: u32) -> Option<PathBuf> {
        self.out.as_ref().map(|out| if self.matches > 1 { out.join(format!("match-{number}")) } else { out.clone() })
    }

    pub fn bind(&self, driver: &Driver) -> Result<Server> {
        listen_on(&self.listen, |address| Server::bind(driver, address))
    }

    pub fn complete(&self, mut config: RelayConfig) -> RelayConfig {
        config.drop_after = Duration::from_secs(self.drop_after);
        (config.max_hold, config.spectator_delay) = (config.drop_after, Duration::from_secs(self.spectator_delay));
        config
    }

    /// The relay writes the replay, unless a player in this process does.
    pub fn follow<G: Game>(&self, hosted: HostedMatch, number: u32, has_player: bool) -> Result<Served<G>> {
        let folder = self.folder(number);
        let arrivals = ArrivalLog::new(folder.as_deref());
        let mut dir = folder.filter(|_| !has_player).map(|path| OutDir::claim(&path, self.force)).transpose()?;
        dir.iter().try_for_each(OutDir::prepare)?;
        dir.iter_mut().filter(|_| self.matches == 1).try_for_each(|dir| dir.lock(LOCK_PATIENCE))?;
        let label = if self.matches > 1 { format!("match {number}: ") } else { String::new() };
        Ok(Served::new(hosted, label, dir, arrivals))
    }

    /// Without a file, each ticket goes to stderr after a prefix: the first for players, and the second for spectators.
    pub fn publish<G>(&self, matches: &[Served<G>], server: &Server, prefixes: [&str; 2]) -> Result<()> {
        if let Some(warning) = server.small_buffer() {
            note(format_args!("warning: {warning}"));
        }
        let bound = server.address();
        let name =
            self.listen.as_str().rsplit_once(':').filter(|_| self.listen.as_str().parse::<SocketAddr>().is_err());
        let named = name.map(|(host, _)| format!("{host}:{}", bound.port()).parse()).transpose()?;
        let address = self.advertise.clone().or(named);
        if address.is_none() && bound.ip().is_unspecified() {
            note("warning: the tickets name loopback. For other machines, pass --advertise");
        }
        let lines = |ticket_of: fn(&HostedMatch) -> Ticket| -> String {
            let tickets =
                matches.iter().map(|served| address.iter().cloned().fold(ticket_of(&served.hosted), Ticket::via));
            tickets.map(|ticket| format!("{ticket}\n")).collect()
        };
        let (for_players, for_spectators) = (lines(HostedMatch::ticket), lines(HostedMatch::spectator_ticket));
        // Whoever waits for the players' file then finds the spectators' too.
        let spectator_file = self.spectator_file();
        spectator_file.iter().try_for_each(|path| write_secret(path, &for_spectators))?;
        match &self.ticket_file {
            Some(path) => write_secret(path, &for_players)?,
            None => {
                print_tickets(prefixes[0], &for_players);
                note("other users of this machine can see a ticket on a command line, and --ticket-file avoids that");
            }
        }
        match spectator_file {
            Some(path) => {
                note(format_args!("the spectators' ticket, which shows the whole map, is in {}", path.display()))
            }
            None => print_tickets(prefixes[1], &for_spectators),
        }
        Ok(())
    }
}

fn print_tickets(prefix: &str, tickets: &str) {
    for ticket in tickets.lines() {
        note(format_args!("{prefix}{ticket}"));
    }
}
