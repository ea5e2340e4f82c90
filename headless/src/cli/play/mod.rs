//! `phalanx play`

mod files;

use std::{ops::Add, path::PathBuf, time::Duration};

use anyhow::{Context, Result, bail, ensure};
use clap::{Args, ValueEnum};
use files::PlayFiles;
use phalanx_bots::{Entrant, Roster};
use phalanx_engine::{PlayerId, Simulation, SimulationError, Terms};
use phalanx_net::{
    Access, Client, DropReason, Ending, Identity, Late, Relay, Role, SeatToken, Traffic,
    sim::{Direction, Link, Network, Peer},
};
use phalanx_rts::RtsGame;
use phalanx_session::folder::OutDir;

use super::{
    bot_options::{lobby_name, seat_bots},
    client_options::ClientOptions,
    fault::{Fault, parse_fault},
    match_options::{MatchOptions, Plan, check_seat},
    script::Script,
    seat::{Controller, report_match},
};
use crate::{
    Clock, Session,
    tools::{
        failure::{Outside, Verdict},
        output::{Output, Progress, note},
    },
};

/// Longer than a round trip on the slowest link that can be asked for.
const DROP_AFTER: Duration = Duration::from_secs(30);
/// Each player has a simulation of every unit. This many take about 2 GB.
const MAX_SIMULATED_UNITS: u64 = 16_000_000;

#[derive(Args)]
pub struct Play {
    /// A bot for each seat, or one for all: random, idle, rush, boom, veteran, marksman or exec:COMMAND [default: the
    /// scenario's, or random, marksman on the range, or idle with --script]
    #[arg(long, value_name = "A,B,...")]
    bots: Vec<String>,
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
    /// Add one raw unit to a value on one player as a turn ends, such as 1:300:units.hp[7]. It can be repeated
    #[arg(long, value_name = "PLAYER:TURN:PATH", value_parser = parse_fault)]
    inject_desync: Vec<Fault>,
    /// Write match.replay, player-N.hashlog and after a desync player-N.desync into this folder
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

/// A player on the simulated network.
struct Seat<G: RtsGame> {
    player: PlayerId,
    session: Session<G>,
    controller: Controller<G>,
}

impl<G: RtsGame> Peer for Seat<G> {
    type Game = G;
    type Error = anyhow::Error;

    fn client_mut(&mut self) -> &mut Client<G> {
        self.session.line()
    }

    fn update(&mut self, now: Duration) -> Result<()> {
        loop {
            self.controller.give_orders(&mut self.session, now)?;
            if !self.session.step(now)? {
                return Ok(());
            }
            self.controller.pass_on_events(&mut self.session);
        }
    }
}

pub(super) fn parse_link(text: &str) -> Result<(Option<PlayerId>, Link)> {
    let Some((player, link)) = text.split_once('=') else { return Ok((None, text.parse()?)) };
    Ok((Some(PlayerId(player.trim().parse().context("expected a player's number before `=`")?)), link.parse()?))
}

impl Play {
    pub fn run<G: RtsGame>(self, roster: &Roster, output: Output) -> Result<Verdict> {
        let plan = self.options.plan::<G>(&self.client.tuning.workers()?)?;
        let terms = plan.setup.terms;
        self.out.iter().try_for_each(|out| plan.check_out(out))?;
        let (mut network, links) = (self.network(&plan)?, self.links(terms)?);
        let out_dir = self.out.as_deref().map(|path| OutDir::claim(path, self.force)).transpose()?;
        let mut seats = self.seats(roster, &plan)?;
        // In a resumed match, the seats of those who were out of it are not free.
        let lobby = network.relay().lobby();
        seats.retain(|seat| lobby[seat.player.index()].is_none());
        for seat in &seats {
            network.add_line(links[seat.player.index()].clone(), Access::Play);
        }
        // With a referee the match outlasts a player who keeps diverging, so another one had better tell of it.
        let is_sound =
            |seat: &Seat<G>| !self.options.referee || self.inject_desync.iter().all(|it| it.player != seat.player);
        let witness = seats.iter().position(is_sound).unwrap_or(0);
        for (index, seat) in seats.iter_mut().enumerate() {
            seat.controller.logs = index == witness;
        }
        let mut files = PlayFiles::open(out_dir, &mut seats, witness)?;
        note(plan.describe());

        fix_allowances(network.relay_mut(), &seats);
        let played = play_out(&mut network, &mut seats, &mut files, terms, witness);
        self.warn_if_slow(&mut seats);
        for seat in &mut seats {
            if let Some(Ending::Dropped(reason @ DropReason::KeptDiverging(_))) = seat.session.line().ending() {
                note(format_args!("the relay dropped player {}: {reason}", seat.player));
            }
        }
        let traffic: Vec<_> = (0..seats.len()).map(|line| self.traffic(&network, &seats, line)).collect();
        let report_of =
            |(seat, traffic): (&mut Seat<G>, _)| seat.controller.finish(&mut seat.session, traffic, network.elapsed());
        let players = seats.iter_mut().zip(traffic).map(report_of).collect();
        let report = report_match(&mut seats[witness].session, players);
        if let Some(fault) = self.inject_desync.first().filter(|_| played.is_ok() && report.desync.is_none()) {
            note(format_args!("warning: the change at turn {} caused no desync between players", fault.turn));
        }
        played.map_err(|error| match error.is::<SimulationError>() && !self.inject_desync.is_empty() {
            true => error.context("--inject-desync"),
            false => error,
        })?;
        let written = files.finish(seats);
        output.print(&report, |out| report.describe(out))?;
        written.and(report.verdict())
    }

    /// All else in a simulated match is the same on every run.
    fn warn_if_slow<G: RtsGame>(&self, seats: &mut [Seat<G>]) {
        let mut stats = seats.iter_mut().map(|seat| seat.session.line().stats());
        let is_held_back = stats.any(|it| it.affordable_turns < self.client.predict && !it.mean_delay.is_zero());
        if is_held_back && self.client.turn_cost.is_none() {
            note(format_args!(
                "note: this machine could not afford to run {} turns again, so the delay, and with it the bots' match, \
                 may depend on its speed. --turn-cost fixes that",
                self.client.predict
            ));
        }
    }

    fn network<G: RtsGame>(&self, plan: &Plan<G>) -> Result<Network> {
        let mut config = self.options.relay_config(plan, Late::Wait)?;
        // A slow match is still a match to measure.
        (config.drop_after, config.max_hold) = (DROP_AFTER, Duration::MAX);
        let referee = self.options.referee.then(|| self.client.tuning.workers()).transpose()?;
        Ok(Network::new(plan.relay(0, config, referee.as_ref())?, self.options.seed.unwrap_or(plan.setup.seed)))
    }

    /// Up and down. What a host's link carries is the relay's traffic with everybody else.
    fn traffic<G: RtsGame>(&self, network: &Network, seats: &[Seat<G>], line: usize) -> (Traffic, Traffic) {
        let of_others = |direction: Direction| {
            (1..seats.len()).map(|other| network.traffic(other, direction)).fold(Traffic::default(), Add::add)
        };
        match (seats[line].player, self.relay) {
            (PlayerId(0), RelayPlace::Host) => (of_others(Direction::Down), of_others(Direction::Up)),
            _ => (network.traffic(line, Direction::Up), network.traffic(line, Direction::Down)),
        }
    }

    fn links(&self, terms: Terms) -> Result<Vec<Link>> {
        let is_host = |seat: PlayerId| self.relay == RelayPlace::Host && seat.0 == 0;
        for player in self.link.iter().filter_map(|(player, _)| *player) {
            check_seat("--link", player, terms)?;
            ensure!(!is_host(player), "player 0 hosts the relay and has no link to it: add --relay dedicated");
        }
        let given = |to: Option<PlayerId>| self.link.iter().rfind(|(player, _)| *player == to).map(|(_, link)| link);
        let common: Link = given(None).cloned().map_or_else(|| "good".parse(), Ok)?;
        let link_of = |seat: PlayerId| given(Some(seat)).unwrap_or(&common).clone();
        Ok(terms.seats().map(|seat| if is_host(seat) { Link::local() } else { link_of(seat) }).collect())
    }

    fn seats<G: RtsGame>(&self, roster: &Roster, plan: &Plan<G>) -> Result<Vec<Seat<G>>> {
        self.client.check()?;
        let (terms, workers) = (plan.setup.terms, self.client.tuning.workers()?);
        let bots = seat_bots(
            roster,
            &self.bots,
            &if self.script.is_some() { vec!["idle".into()] } else { plan.default_bots() },
            terms,
        )?;
        let scripts =
            self.script.as_deref().map(|path| Script::read(path, &plan.wrapped, plan.first_turn())).transpose()?;
        let start = plan.try_out(&workers)?;
        // A predicted state takes about a third of what a simulation does.
        let simulations =
            u64::from(terms.players) * (1 + u64::from(self.client.predict) / 3) + u64::from(self.options.referee);
        ensure!(
            plan.units() * simulations <= MAX_SIMULATED_UNITS,
            "`play` simulates every unit once for each player, so players times units is at most {MAX_SIMULATED_UNITS}. \
             A referee counts as a player, and so do every three turns of a player's --predict"
        );
        self.inject_desync
            .iter()
            .try_for_each(|fault| {
                fault.check(plan.saved.as_ref().map_or(&start, |saved| saved.simulation()), self.options.referee)
            })
            .context("--inject-desync")?;

        let mut scripts = scripts.into_iter().flatten();
        let seat_of = |(player, bot): (PlayerId, Entrant)| {
            let mut identity = Identity::new(Role::Player(SeatToken([player.0; 16])), lobby_name(&bot));
            identity.required_seat = Some(player);
            let mut session = Session::new(Client::new(identity, self.client.config(), Duration::ZERO)?, &workers);
            session.set_clock(Clock::default());
            self.client.apply_to(&mut session);
            for fault in self.inject_desync.iter().filter(|fault| fault.player == player) {
                session.plan_fault(fault.turn, &fault.path);
            }
            let mut controller = Controller::new(bot, self.client.bot, self.options.seed);
            controller.script = scripts.next().unwrap_or_default();
            Ok(Seat { player, session, controller })
        };
        terms.seats().zip(bots).map(seat_of).collect()
    }
}

/// A script that has any allowances has them all.
fn fix_allowances<G: RtsGame>(relay: &mut Relay, seats: &[Seat<G>]) {
    let scripts = seats.iter().map(|seat| (seat.player, &seat.controller.script.allowances));
    let mut given =
        scripts.flat_map(|(player, list)| list.iter().map(move |(turn, turns)| (*turn, player, *turns))).peekable();
    if given.peek().is_some() {
        relay.fix_allowances(given);
    }
}

fn play_out<G: RtsGame>(
    network: &mut Network,
    seats: &mut [Seat<G>],
    files: &mut PlayFiles,
    terms: Terms,
    witness: usize,
) -> Result<()> {
    let (mut progress, mut goes_on) = (Progress::new("turn", terms.turn_limit.into()), true);
    while goes_on {
        goes_on = network.step(seats)?;
        files.follow(network.relay_mut(), seats);
        progress.set(seats[witness].session.simulation().map_or(0, Simulation::next_turn).into());
        for Seat { player, session, .. } in seats.iter_mut() {
            match session.line().ending() {
                None
                | Some(Ending::Completed(..) | Ending::Desync(_) | Ending::Dropped(DropReason::KeptDiverging(_))) => {}
                Some(failure) => bail!(Outside(format!("the match broke off for player {player}: {failure}"))),
            }
        }
    }
    Ok(())
}
