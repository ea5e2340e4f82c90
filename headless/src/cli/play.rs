//! `phalanx play`

use std::{path::PathBuf, time::Duration};

use anyhow::{Context, Result, bail, ensure};
use clap::{Args, ValueEnum};
use phalanx::{
    BUILD, Session,
    engine::{PlayerId, Terms, TurnNumber},
    net::{
        Ending,
        sim::{Link, Network},
    },
    replays::Metadata,
};

use crate::{
    client_options::ClientOptions,
    failure::{Outside, Verdict},
    match_options::{MatchOptions, Plan},
    out_dir::OutDir,
    output::{Output, Progress, note},
    report::{MatchReport, PlayerReport},
    script::Script,
    seat::{BotName, Seat},
};

/// Each player has a simulation of every unit. This many take about 2 GB.
const MAX_SIMULATED_UNITS: u64 = 16_000_000;

#[derive(Args)]
pub struct Play {
    /// A bot for each seat, or one for all [default: random, or idle with --script]
    #[arg(long, value_name = "A,B,...", value_delimiter = ',', value_parser = parse_bot)]
    bots: Vec<BotName>,
    /// Commands as JSON Lines. Each runs on exactly its turn
    #[arg(long, value_name = "FILE")]
    script: Option<PathBuf>,
    /// The link to the relay: lan, good, poor, awful, shifting, or such as 45ms~10ms,1%. PLAYER=LINK sets one
    /// player's [default: good]
    #[arg(long, value_name = "[PLAYER=]LINK", value_parser = parse_link)]
    link: Vec<(Option<PlayerId>, Link)>,
    /// Where the relay runs
    #[arg(long, value_enum, ignore_case = true, default_value = "host")]
    relay: RelayPlace,
    /// Add one raw unit to a value on one player as a turn ends, such as 1:300:units.hp[7]
    #[arg(long, value_name = "PLAYER:TURN:PATH", value_parser = parse_fault)]
    inject_desync: Option<Fault>,
    /// Write match.replay and player-N.hashlog into this folder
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

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum RelayPlace {
    /// With player 0
    Host,
    /// On its own
    Dedicated,
}

#[derive(Clone)]
struct Fault {
    player: PlayerId,
    turn: TurnNumber,
    path: String,
}

fn parse_bot(text: &str) -> Result<BotName, &'static str> {
    BotName::from_str(text.trim(), true).map_err(|_| "the bots are random and idle")
}

fn parse_link(text: &str) -> Result<(Option<PlayerId>, Link)> {
    let Some((player, link)) = text.split_once('=') else { return Ok((None, text.parse()?)) };
    Ok((Some(PlayerId(player.trim().parse().context("expected a player's number before `=`")?)), link.parse()?))
}

fn parse_fault(text: &str) -> Result<Fault, &'static str> {
    let mut parts = text.splitn(3, ':').map(str::trim);
    let mut read = || {
        let (player, turn) = (PlayerId(parts.next()?.parse().ok()?), parts.next()?.parse().ok()?);
        Some(Fault { player, turn, path: parts.next()?.into() })
    };
    read().ok_or("expected PLAYER:TURN:PATH, such as 1:300:units.hp[7]")
}

fn check_seat(flag: &str, player: PlayerId, terms: Terms) -> Result<()> {
    ensure!(player.0 < terms.players, "{flag} names player {player}, and the players are 0 to {}", terms.players - 1);
    Ok(())
}

impl Play {
    pub fn run(self, output: Output) -> Result<Verdict> {
        let plan = self.options.plan()?;
        let terms = plan.setup.terms;
        let mut network = Network::new(terms, self.links(terms)?, plan.setup.seed)?;
        let out_dir = self.out.as_deref().map(|path| OutDir::claim(path, self.force, terms.seats())).transpose()?;
        let bots = self.bots(terms)?;
        let mut seats = self.seats(&plan, &bots)?;
        if let Some(dir) = &out_dir {
            start_recording(dir, &plan, &bots, &mut seats)?;
        }
        note(format_args!("{} units, players: {}, map: {}", plan.units(), terms.players, plan.map_name));

        let played = play_out(&mut network, &mut seats, terms);
        let report_of = |seat: &Seat| {
            PlayerReport::new(&seat.session, network.traffic(seat.session.client().player()), network.elapsed())
        };
        let report = MatchReport::new(&seats[0].session, seats.iter().map(report_of).collect());
        if let Some(fault) = self.inject_desync.as_ref().filter(|_| played.is_ok() && report.desync.is_none()) {
            note(format_args!("warning: the change at turn {} caused no desync between players", fault.turn));
        }
        let finished: Vec<_> = seats.into_iter().map(|seat| seat.session.finish()).collect();
        played?;
        output.print(&report, |out| report.describe(out))?;
        if let Some(dir) = &out_dir {
            finished
                .into_iter()
                .collect::<Result<(), _>>()
                .with_context(|| Outside(dir.path().display().to_string()))?;
            note(format_args!("wrote {} and a hash log for each player", dir.replay().display()));
        }
        Ok(if report.desync.is_some() { Verdict::Mismatch } else { Verdict::Fine })
    }

    fn links(&self, terms: Terms) -> Result<Vec<Option<Link>>> {
        let is_host = |seat: PlayerId| self.relay == RelayPlace::Host && seat.0 == 0;
        for player in self.link.iter().filter_map(|(player, _)| *player) {
            check_seat("--link", player, terms)?;
            ensure!(!is_host(player), "player 0 hosts the relay and has no link to it: add --relay dedicated");
        }
        let given = |to: Option<PlayerId>| self.link.iter().rfind(|(player, _)| *player == to).map(|(_, link)| link);
        let common: Link = given(None).cloned().map_or_else(|| "good".parse(), Ok)?;
        Ok(terms.seats().map(|seat| (!is_host(seat)).then(|| given(Some(seat)).unwrap_or(&common).clone())).collect())
    }

    fn bots(&self, terms: Terms) -> Result<Vec<BotName>> {
        let players = usize::from(terms.players);
        match self.bots[..] {
            [] => Ok(vec![if self.script.is_some() { BotName::Idle } else { BotName::Random }; players]),
            [bot] => Ok(vec![bot; players]),
            _ if self.bots.len() == players => Ok(self.bots.clone()),
            _ => bail!("--bots names {} bots: give one for all, or one for each of {players}", self.bots.len()),
        }
    }

    fn seats(&self, plan: &Plan, bots: &[BotName]) -> Result<Vec<Seat>> {
        let (setup, workers) = (&plan.setup, self.client.tuning.workers()?);
        let scripts = self.script.as_deref().map(|path| Script::read(path, setup.terms)).transpose()?;
        let mut scripts = scripts.into_iter().flatten();
        let mut seats = Vec::new();
        for (player, bot) in setup.terms.seats().zip(bots) {
            let bot = bot.make(setup, player, self.client.apm)?;
            let session = Session::start(setup, player, self.client.config(), &workers, Duration::ZERO);
            let mut seat = Seat {
                session: session.map_err(|error| plan.locate(error))?,
                bot,
                script: scripts.next().unwrap_or_default(),
            };
            // After the first session, whose errors say more about a scenario that is too large in itself.
            ensure!(
                plan.units() * u64::from(setup.terms.players) <= MAX_SIMULATED_UNITS,
                "`play` simulates every unit once for each player, so players times units is at most {MAX_SIMULATED_UNITS}"
            );
            seat.script.book(seat.session.client_mut(), 0)?;
            seats.push(seat);
        }
        if let Some(Fault { player, turn, path }) = &self.inject_desync {
            check_seat("--inject-desync", *player, setup.terms)?;
            seats[player.index()].session.plan_fault(*turn, path).context("--inject-desync")?;
        }
        Ok(seats)
    }
}

fn start_recording(dir: &OutDir, plan: &Plan, bots: &[BotName], seats: &mut [Seat]) -> Result<()> {
    let in_dir = || Outside(dir.path().display().to_string());
    let mut metadata = Metadata::default();
    metadata.date = Some(jiff::Timestamp::now().as_second());
    (metadata.build, metadata.map) = (BUILD.into(), plan.map_name.clone());
    metadata.players = bots.iter().map(|bot| bot.name()).collect();
    seats[0].session.record_replay(dir.create(&dir.replay())?, &plan.setup, metadata).with_context(in_dir)?;
    for Seat { session, .. } in seats {
        session.log_hashes(dir.create(&dir.hash_log(session.client().player()))?).with_context(in_dir)?;
    }
    Ok(())
}

fn play_out(network: &mut Network, seats: &mut [Seat], terms: Terms) -> Result<()> {
    let mut progress = Progress::new("turn", terms.turn_limit.into());
    while network.step(seats)? {
        progress.set(seats[0].session.simulation().next_turn().into());
    }
    let endings =
        network.relay().ending().into_iter().chain(seats.iter().flat_map(|seat| seat.session.client().ending()));
    match endings.into_iter().find(|ending| !matches!(ending, Ending::Completed(_) | Ending::Desync(_))) {
        Some(failure) => Err(Outside(format!("the match broke off: {failure}")).into()),
        None => Ok(()),
    }
}
