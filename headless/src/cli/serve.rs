//! `phalanx serve`

use std::{
    net::SocketAddr,
    path::{Path, PathBuf, absolute},
    sync::{Mutex, PoisonError},
    thread,
    time::Duration,
};

use anyhow::{Result, ensure};
use clap::{Args, value_parser};
use serde_json::json;

use super::{
    arrival_log::ArrivalLog,
    bot_options::{find_bot, lobby_name},
    client_options::ClientOptions,
    commentary::Commentary,
    failure::Verdict,
    interrupt::Interrupt,
    join::start_driver,
    listen::listen_on,
    live::{Live, Played},
    match_options::{MatchOptions, Plan},
    out_dir::{OutDir, check_ticket_file, write_secret},
    output::{Output, note},
    report::MatchReport,
    seat_dir::SeatDir,
    served::Served,
};
use crate::{
    bots::{Entrant, Roster},
    engine::PlayerId,
    net::{
        Identity, Late, RelayConfig, Role, SeatToken,
        quic::{Address, Driver, HostedMatch, Server, Ticket},
    },
};

const MAX_MATCHES: i64 = 10_000;
/// With a bot or a referee, each has a thread and a simulation.
const MAX_SIMULATED_MATCHES: u32 = 64;
const ROUND: Duration = Duration::from_millis(50);

#[derive(Args)]
pub struct Serve {
    /// The address and UDP port to listen on. Port 0 picks a free one; 0.0.0.0 or [::] lets other machines in
    #[arg(long, value_name = "HOST:PORT", default_value = "127.0.0.1:7100")]
    listen: Address,
    /// The address to put in the tickets, where players reach the relay by another [default: --listen]
    #[arg(long, value_name = "HOST:PORT")]
    advertise: Option<Address>,
    /// Write each match's ticket here, one a line [default: to stderr]
    #[arg(long, value_name = "FILE")]
    ticket_file: Option<PathBuf>,
    /// Write the spectators' tickets here likewise
    #[arg(long, value_name = "FILE")]
    spectator_file: Option<PathBuf>,
    /// Take seat 0 with this bot: random, idle, rush, boom, marksman or exec:COMMAND [default: only relay]
    #[arg(long, value_name = "NAME")]
    bot: Option<String>,
    /// Matches to carry at once, up to 10000. Match K has the seed --seed + K
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u32).range(1..=MAX_MATCHES))]
    matches: u32,
    /// Drop a player who is silent, or holds the match up, for this long: 1 to 600
    #[arg(long, value_name = "SECONDS", default_value_t = 10, value_parser = value_parser!(u64).range(1..=600))]
    drop_after: u64,
    /// Hold spectators this far behind the players: up to 3600
    #[arg(long, value_name = "SECONDS", default_value_t = 0, value_parser = value_parser!(u64).range(0..=3600))]
    spectator_delay: u64,
    /// Write match.replay, and with --bot player-0.hashlog, into this folder, or with several matches into DIR/match-K
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Overwrite the files of an earlier match in --out
    #[arg(long, requires = "out")]
    force: bool,
    #[command(flatten)]
    options: MatchOptions,
    #[command(flatten)]
    client: ClientOptions,
}

impl Serve {
    pub fn run(self, roster: &Roster, output: Output) -> Result<Verdict> {
        let bot = self.bot.as_ref().map(|name| find_bot(roster, name)).transpose()?;
        let workers = self.client.tuning.workers()?;
        let (plan, referee) = (self.options.plan(&workers)?, self.options.referee.then_some(&workers));
        self.check(&plan)?;
        let (interrupt, driver) = (Interrupt::catch()?, start_driver()?);
        let mut server = self.bind(&driver)?;
        let (mut matches, mut bots) = (Vec::new(), Vec::new());
        for number in 0..self.matches {
            let hosted = server.host_relay(plan.relay(number, self.relay_config(&plan), referee)?);
            let folder = self.folder(number);
            bots.extend(bot.clone().map(|bot| self.seat_bot(bot, &driver, &hosted, folder.as_deref())).transpose()?);
            let arrivals = ArrivalLog::new(folder.as_deref());
            let dir = folder.filter(|_| self.bot.is_none()).map(|path| OutDir::claim(&path, self.force)).transpose()?;
            dir.iter().try_for_each(OutDir::prepare)?;
            let label = if self.matches > 1 { format!("match {number}: ") } else { String::new() };
            matches.push(Served::new(hosted, label, number, dir, arrivals));
        }
        self.publish(&matches, server.address())?;
        note(format_args!("listening on {}: {}", server.address(), plan.describe()));
        let played = carry(matches, bots, &plan, &interrupt);
        drop(server);
        conclude(played, output)
    }

    /// Refuses what it can before anything is opened.
    fn check(&self, plan: &Plan) -> Result<()> {
        self.client.check()?;
        plan.try_out(&self.client.tuning.workers()?)?;
        ensure!(
            self.bot.is_none() && !self.options.referee || self.matches <= MAX_SIMULATED_MATCHES,
            "with --bot or --referee there can be at most {MAX_SIMULATED_MATCHES} matches"
        );
        ensure!(
            self.advertise.iter().all(|address| !address.as_str().ends_with(":0")),
            "--advertise needs a port other than 0"
        );
        let files =
            [&self.ticket_file, &self.spectator_file].map(|file| file.as_ref().and_then(|file| absolute(file).ok()));
        ensure!(files[0].is_none() || files[0] != files[1], "--ticket-file and --spectator-file must differ");
        self.ticket_file.iter().chain(&self.spectator_file).try_for_each(|path| check_ticket_file(path))?;
        let mut folders = (0..self.matches).filter_map(|number| self.folder(number));
        folders.try_for_each(|path| self.options.check_out(&path).and(OutDir::claim(&path, self.force).map(drop)))
    }

    fn folder(&self, number: u32) -> Option<PathBuf> {
        self.out.as_ref().map(|out| if self.matches > 1 { out.join(format!("match-{number}")) } else { out.clone() })
    }

    fn bind(&self, driver: &Driver) -> Result<Server> {
        listen_on(&self.listen, |address| Server::bind(driver, address))
    }

    fn relay_config(&self, plan: &Plan) -> RelayConfig {
        let mut config = self.options.relay_config(plan, if self.bot.is_some() { Late::Wait } else { Late::Defer });
        config.drop_after = Duration::from_secs(self.drop_after);
        (config.max_hold, config.spectator_delay) = (config.drop_after, Duration::from_secs(self.spectator_delay));
        config
    }

    /// It has its seat before anybody else can have the ticket.
    fn seat_bot(&self, bot: Entrant, driver: &Driver, hosted: &HostedMatch, folder: Option<&Path>) -> Result<Live> {
        let dir = folder.map(|path| SeatDir::open(path, self.force, &hosted.ticket())).transpose()?;
        let token = dir.as_ref().map_or_else(SeatToken::random, |dir| dir.token);
        let mut identity = Identity::new(Role::Player(token), lobby_name(&bot));
        identity.preferred_seat = Some(PlayerId(0));
        let mut live = Live::connect(driver, hosted.ticket(), identity, bot, &self.client, dir)?;
        live.commentary = (self.matches == 1).then(Commentary::beside_relay);
        live.await_welcome().map(|()| live)
    }

    fn publish(&self, matches: &[Served], bound: SocketAddr) -> Result<()> {
        let name =
            self.listen.as_str().rsplit_once(':').filter(|_| self.listen.as_str().parse::<SocketAddr>().is_err());
        let named = name.map(|(host, _)| format!("{host}:{}", bound.port()).parse()).transpose()?;
        let address = self.advertise.clone().or(named);
        if address.is_none() && bound.ip().is_unspecified() {
            note("warning: the tickets name loopback. For other machines, pass --advertise, or join with --via");
        }
        let lines = |ticket_of: fn(&HostedMatch) -> Ticket| -> String {
            let tickets =
                matches.iter().map(|served| address.iter().cloned().fold(ticket_of(&served.hosted), Ticket::via));
            tickets.map(|ticket| format!("{ticket}\n")).collect()
        };
        // Whoever waits for the players' file then finds the spectators' too.
        self.spectator_file.iter().try_for_each(|path| write_secret(path, &lines(HostedMatch::spectator_ticket)))?;
        match &self.ticket_file {
            Some(path) => write_secret(path, &lines(HostedMatch::ticket))?,
            None => lines(HostedMatch::ticket).lines().for_each(|ticket| note(format_args!("phalanx join {ticket}"))),
        }
        Ok(())
    }
}

/// Runs until every match is over. A match with a bot is reported as the bot saw it.
fn carry(matches: Vec<Served>, bots: Vec<Live>, plan: &Plan, interrupt: &Interrupt) -> Vec<Played> {
    let matches: Vec<_> = matches.into_iter().map(|served| Mutex::new(Some(served))).collect();
    let lock = |number: usize| matches[number].lock().unwrap_or_else(PoisonError::into_inner);
    thread::scope(|scope| {
        let play = |(number, bot): (usize, Live)| {
            // What a host's link carries is the relay's traffic with everybody else.
            let mut last = Default::default();
            scope.spawn(move || {
                bot.play(interrupt, |(own_up, own_down)| {
                    let total = lock(number).as_mut().map(|served| served.hosted.traffic());
                    last = total.map_or(last, |(sent, received)| (sent - own_down, received - own_up));
                    last
                })
            })
        };
        let bots: Vec<_> = bots.into_iter().enumerate().map(play).collect();
        let mut played: Vec<Option<Played>> = matches.iter().map(|_| None).collect();
        while played.iter().any(Option::is_none) {
            thread::sleep(ROUND);
            for (number, result) in played.iter_mut().enumerate().filter(|(_, result)| result.is_none()) {
                let is_over = |served: &mut Served| {
                    served.tend(plan);
                    let is_bot_done = bots.get(number).is_none_or(|bot| bot.is_finished());
                    is_bot_done && (served.hosted.is_finished() || interrupt.is_raised())
                };
                *result = lock(number).take_if(is_over).map(|served| served.finish(plan));
            }
        }
        let mut bots = bots.into_iter().map(|bot| bot.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        let choose = |as_relayed: Played| match bots.next() {
            Some(Ok((as_played, written))) => (as_played.with_desync_of(as_relayed.0), written.and(as_relayed.1)),
            Some(Err(error)) if !interrupt.is_raised() => (as_relayed.0, Err(error)),
            _ => as_relayed,
        };
        played.into_iter().flatten().map(choose).collect()
    })
}

fn conclude(played: Vec<Played>, output: Output) -> Result<Verdict> {
    let (reports, written): (Vec<_>, Vec<_>) = played.into_iter().unzip();
    match &reports[..] {
        [report] => output.print(report, |out| report.describe(out))?,
        _ => output.print(&json!({ "matches": reports }), |out| {
            (0..)
                .zip(&reports)
                .try_for_each(|(number, report)| write!(out, "match {number}: ").and(report.describe(out)))
        })?,
    }
    written.into_iter().collect::<Result<()>>()?;
    if reports.iter().any(MatchReport::is_mismatch) {
        return Ok(Verdict::Mismatch);
    }
    reports.iter().try_fold(Verdict::Fine, |_, report| report.verdict())
}
