//! The summary of a match that was played.

// A game's own tools only relay, so they report on no player.
#![cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only the command reads all of a report"))]

use std::{
    io::{self, Write},
    time::Duration,
};

use anyhow::Result;
use phalanx_engine::{Game, PlayerId, TurnNumber, state::StateHash};
use phalanx_net::{DropReason, Ending, Path, Traffic};
use phalanx_replays::Conclusion;
use phalanx_session::{Line, Session, conclusion_of};
use serde::Serialize;

use super::{
    failure::{Lines, Verdict, verdict_on},
    prediction_report::{PredictionReport, milliseconds},
};

/// A match's report, and whether its files were written.
pub type Played = (MatchReport, Result<()>);

/// Who differed from the agreed state, at which turn, and whether they were healed.
pub type Difference = (Option<PlayerId>, TurnNumber, bool);

#[derive(Serialize)]
pub struct MatchReport {
    turns: TurnNumber,
    final_hash: Option<String>,
    /// Only a player of the RTS knows it.
    pub units_alive: Option<u32>,
    winner: Option<PlayerId>,
    winners: Vec<PlayerId>,
    speed: f64,
    pub desync: Option<DesyncSummary>,
    /// There was a desync, and a referee has put every one right.
    healed: bool,
    result: String,
    /// The error with which the logic of the RTS ended the match.
    logic_fault: Option<String>,
    players: Vec<PlayerReport>,
    #[serde(skip)]
    ending: Ending,
    /// The players whom a desync has cost their place, each with its turn.
    #[serde(skip)]
    dropped: Vec<(PlayerId, TurnNumber)>,
}

#[derive(Serialize)]
pub struct DesyncSummary {
    turn: TurnNumber,
    players: Vec<PlayerId>,
}

#[derive(Serialize)]
pub struct PlayerReport {
    /// A spectator has none.
    pub player: Option<PlayerId>,
    final_hash: Option<String>,
    pub units_alive: Option<u32>,
    commands_sent: u64,
    commands_run: u64,
    commands_refused: u64,
    mean_delay_ms: f64,
    stall_share: f64,
    bytes_up_per_s: f64,
    bytes_down_per_s: f64,
    packets_up_per_s: f64,
    rollbacks: u64,
    prediction: Option<PredictionReport>,
    heals: Vec<TurnNumber>,
    turns_skipped: u32,
    round_trip_ms: Option<f64>,
    jitter_ms: Option<f64>,
    loss: Option<f64>,
    pub forfeit: Option<String>,
    /// `direct` or `forwarded`. A simulated network has none.
    pub path: Option<&'static str>,
    relay_changes: u32,
    #[serde(skip)]
    speed: f64,
    /// The turn for which it was dropped, if its hash was the reason.
    #[serde(skip)]
    dropped_for: Option<TurnNumber>,
}

impl PlayerReport {
    /// `heals` are the turns at which a referee has healed the seat.
    pub fn new<G: Game>(
        session: &mut Session<G, impl Line<G>>,
        heals: Vec<TurnNumber>,
        (up, down): (Traffic, Traffic),
        elapsed: Duration,
    ) -> Self {
        let client = session.client();
        let (player, stats) = (client.player(), client.stats());
        let dropped_for =
            client.ending().filter(|it| matches!(it, Ending::Dropped(_))).and_then(Ending::differing_turn);
        let predicts = client.config().predict > 0 && player.is_some();
        drop(client);
        let per_second = |count: u64| if elapsed.is_zero() { 0.0 } else { count as f64 / elapsed.as_secs_f64() };
        let worse_way = |of: fn(Path) -> f64| stats.up.into_iter().chain(stats.down).map(of).reduce(f64::max);
        Self {
            player,
            final_hash: session.simulation().map(|simulation| simulation.hash().to_string()),
            units_alive: None,
            commands_sent: stats.commands_sent,
            commands_run: stats.commands_run,
            commands_refused: stats.commands_refused,
            mean_delay_ms: milliseconds(stats.mean_delay),
            stall_share: stats.stall_share(),
            bytes_up_per_s: per_second(up.bytes),
            bytes_down_per_s: per_second(down.bytes),
            packets_up_per_s: per_second(up.packets),
            rollbacks: session.prediction_stats().forecast.rollbacks,
            prediction: predicts.then(|| PredictionReport::new(session.prediction_stats(), stats.affordable_turns)),
            turns_skipped: stats.turns_skipped,
            heals,
            round_trip_ms: stats.round_trip.map(milliseconds),
            jitter_ms: worse_way(|path| milliseconds(path.jitter())),
            loss: worse_way(Path::loss),
            forfeit: None,
            path: None,
            relay_changes: stats.relay_changes,
            speed: stats.speed,
            dropped_for,
        }
    }
}

impl MatchReport {
    pub fn new(ending: Ending, turns: TurnNumber, final_hash: Option<StateHash>, speed: f64) -> Self {
        let conclusion = conclusion_of(Some(&ending));
        let winners: Vec<_> =
            if let Conclusion::Decided(outcome) = conclusion { outcome.winners().collect() } else { Vec::new() };
        Self {
            turns,
            final_hash: final_hash.map(|hash| hash.to_string()),
            units_alive: None,
            winner: winners.first().copied(),
            winners,
            speed,
            desync: if let Ending::Desync(desync) = &ending {
                Some(DesyncSummary { turn: desync.turn, players: desync.players.clone() })
            } else {
                None
            },
            healed: false,
            result: if ending.differing_turn().is_some() { ending.to_string() } else { conclusion.to_string() },
            logic_fault: None,
            players: Vec::new(),
            ending,
            dropped: Vec::new(),
        }
    }

    /// The match as `session` saw it.
    pub fn of<G: Game>(session: &mut Session<G, impl Line<G>>, players: Vec<PlayerReport>) -> Self {
        let ending = session.client().ending().cloned().unwrap_or(Ending::Left);
        let speed = players.iter().map(|player| player.speed).reduce(f64::min).unwrap_or(1.0);
        let simulation = session.simulation();
        let report =
            Self::new(ending, simulation.map_or(0, |it| it.next_turn()), simulation.map(|it| it.hash()), speed);
        let differences = players.iter().flat_map(|report| {
            let healed = report.heals.iter().map(|turn| (report.player, *turn, true));
            healed.chain(report.dropped_for.map(|turn| (report.player, turn, false)))
        });
        let report = report.with_differences(&differences.collect::<Vec<_>>());
        Self { players, ..report }
    }

    pub fn with_differences(self, differences: &[Difference]) -> Self {
        let summary = differences.iter().map(|(_, turn, _)| *turn).min().map(|turn| DesyncSummary {
            turn,
            players: differences.iter().filter(|it| it.1 == turn).filter_map(|(player, ..)| *player).collect(),
        });
        let healed = summary.is_some() && differences.iter().all(|(.., is_healed)| *is_healed);
        let unhealed = differences.iter().filter(|(.., is_healed)| !is_healed);
        let dropped = unhealed.filter_map(|(player, turn, _)| player.zip(Some(*turn))).collect();
        Self { desync: self.desync.or(summary), healed, dropped, ..self }
    }

    pub fn with_logic_fault(self, logic_fault: Option<String>) -> Self {
        let has_ended_it = logic_fault.is_some() && matches!(self.ending, Ending::Completed(..));
        Self { result: if has_ended_it { "the logic failed".into() } else { self.result }, logic_fault, ..self }
    }

    /// Only the relay hears of the desyncs that a referee heals for others.
    pub fn with_desync_of(self, relay: Self) -> Self {
        if relay.desync.is_some() {
            Self { desync: relay.desync, healed: relay.healed, dropped: relay.dropped, ..self }
        } else {
            self
        }
    }

    /// Whether a desync has ended the match, or cost a player their place.
    pub fn is_mismatch(&self) -> bool {
        self.ending.differing_turn().is_some() || self.desync.is_some() && !self.healed
    }

    /// The ending, if it is that this client was dropped for a desync.
    pub fn dropped_for_desync(&self) -> Option<&Ending> {
        Some(&self.ending)
            .filter(|ending| matches!(ending, Ending::Dropped(reason) if reason.differing_turn().is_some()))
    }

    pub fn allows_return(&self) -> bool {
        matches!(
            self.ending,
            Ending::Left
                | Ending::RelaySilent(_)
                | Ending::Dropped(
                    DropReason::Outage
                        | DropReason::TooSlow
                        | DropReason::DivergedAfterSnapshot(_)
                        | DropReason::KeptDiverging(_)
                )
        )
    }

    pub fn verdict(&self) -> Result<Verdict> {
        match &self.logic_fault {
            _ if self.is_mismatch() => Ok(Verdict::Mismatch),
            Some(fault) => Err(Lines(fault.clone()).into()),
            None => verdict_on(&self.ending),
        }
    }

    pub fn describe(&self, out: &mut dyn Write) -> io::Result<()> {
        let Self { turns, result, .. } = self;
        let alive = self.units_alive.map(|units| format!(", {units} units alive")).unwrap_or_default();
        writeln!(out, "{turns} turns at {:.1}% speed{alive}: {result}", self.speed * 100.0)?;
        if !self.players.is_empty() {
            writeln!(out, "player   units  commands  delay ms  stalls  kB/s up  kB/s down")?;
        }
        let or_dash = |number: Option<u32>| number.map_or("-".into(), |number| number.to_string());
        let seat_of = |report: &PlayerReport| or_dash(report.player.map(|player| player.0.into()));
        for report in &self.players {
            let PlayerReport { commands_run, mean_delay_ms, stall_share, .. } = report;
            let (player, units) = (seat_of(report), or_dash(report.units_alive));
            let (stalls, up, down) = (stall_share * 100.0, report.bytes_up_per_s / 1e3, report.bytes_down_per_s / 1e3);
            writeln!(
                out,
                "{player:>6} {units:>7} {commands_run:>9} {mean_delay_ms:>9.0} {stalls:>6.1}% {up:>8.1} {down:>10.1}"
            )?;
        }
        for report in self.players.iter().filter(|_| matches!(self.ending, Ending::Completed(_, None))) {
            let late = report.commands_sent.saturating_sub(report.commands_run + report.commands_refused);
            if late > 0 && report.turns_skipped == 0 {
                writeln!(out, "player {}: {late} commands reached the relay too late to run", seat_of(report))?;
            }
        }
        let predictions = self.players.iter().filter_map(|report| Some((seat_of(report), report.prediction.as_ref()?)));
        for (row, (player, prediction)) in predictions.enumerate() {
            if row == 0 {
                writeln!(out, "player  {}", PredictionReport::HEADING)?;
            }
            writeln!(out, "{player:>6}  {prediction}")?;
        }
        for (player, turn) in &self.dropped {
            writeln!(out, "player {player} was dropped for a desync at turn {turn}")?;
        }
        match (&self.ending, &self.final_hash, &self.desync) {
            (Ending::Completed(..), Some(hash), None) => match self.players.iter().map(|it| it.turns_skipped).sum() {
                0u32 => writeln!(out, "final hash {hash}, and every player agreed on every turn"),
                skipped => writeln!(out, "final hash {hash}, agreed; {skipped} turns were skipped to catch up"),
            },
            (Ending::Completed(..), Some(hash), Some(DesyncSummary { turn, .. })) => {
                let fate = if self.healed { "the referee healed them all" } else { "one cost a player their seat" };
                writeln!(out, "final hash {hash}. The first desync was at turn {turn}, and {fate}")
            }
            _ => Ok(()),
        }
    }
}
