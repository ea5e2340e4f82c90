//! The summary of a match that was played.

use std::{
    io::{self, Write},
    time::Duration,
};

use phalanx::{
    Session,
    engine::{Game, Outcome, PlayerId, TurnNumber, rts::World},
    net::{Desync, Ending, sim::Traffic},
    replays::Conclusion,
};
use serde::Serialize;

#[derive(Serialize)]
pub struct MatchReport {
    turns: TurnNumber,
    final_hash: String,
    units_alive: u32,
    winner: Option<PlayerId>,
    speed: f64,
    pub desync: Option<Desync>,
    players: Vec<PlayerReport>,
    #[serde(skip)]
    conclusion: Conclusion,
}

#[derive(Serialize)]
pub struct PlayerReport {
    player: PlayerId,
    final_hash: String,
    units_alive: u32,
    commands_sent: u64,
    commands_run: u64,
    mean_delay_ms: f64,
    stall_share: f64,
    bytes_up_per_s: f64,
    bytes_down_per_s: f64,
    packets_up_per_s: f64,
    rollbacks: u64,
    #[serde(skip)]
    speed: f64,
}

impl PlayerReport {
    pub fn new(session: &Session<World>, (up, down): (Traffic, Traffic), elapsed: Duration) -> Self {
        let (player, stats) = (session.client().player(), session.client().stats());
        let per_second = |count: u64| if elapsed.is_zero() { 0.0 } else { count as f64 / elapsed.as_secs_f64() };
        Self {
            player,
            final_hash: session.simulation().hash().to_string(),
            units_alive: session.simulation().state().units_of(player),
            commands_sent: stats.commands_sent,
            commands_run: stats.commands_run,
            mean_delay_ms: stats.mean_delay.as_micros() as f64 / 1e3,
            stall_share: stats.stall_share(),
            bytes_up_per_s: per_second(up.bytes),
            bytes_down_per_s: per_second(down.bytes),
            packets_up_per_s: per_second(up.packets),
            rollbacks: 0,
            speed: stats.speed,
        }
    }
}

impl MatchReport {
    /// The match as `session` saw it.
    pub fn new(session: &Session<World>, players: Vec<PlayerReport>) -> Self {
        let simulation = session.simulation();
        let desync = match session.client().ending() {
            Some(Ending::Desync(desync)) => Some(desync.clone()),
            _ => None,
        };
        Self {
            turns: simulation.next_turn(),
            final_hash: simulation.hash().to_string(),
            units_alive: simulation.state().units_alive(),
            winner: simulation.state().outcome().and_then(Outcome::winner).filter(|_| desync.is_none()),
            speed: players.iter().map(|player| player.speed).reduce(f64::min).unwrap_or(1.0),
            desync,
            players,
            conclusion: session.conclusion(),
        }
    }

    pub fn describe(&self, out: &mut dyn Write) -> io::Result<()> {
        let Self { turns, units_alive, final_hash, conclusion, .. } = self;
        writeln!(out, "{turns} turns at {:.1}% speed, {units_alive} units alive: {conclusion}", self.speed * 100.0)?;
        writeln!(out, "player   units  commands  delay ms  stalls  kB/s up  kB/s down")?;
        for report in &self.players {
            let PlayerReport { player, units_alive, commands_run, mean_delay_ms, stall_share, .. } = report;
            let (stalls, up, down) = (stall_share * 100.0, report.bytes_up_per_s / 1e3, report.bytes_down_per_s / 1e3);
            writeln!(
                out,
                "{player:>6} {units_alive:>7} {commands_run:>9} {mean_delay_ms:>9.0} {stalls:>6.1}% {up:>8.1} {down:>10.1}"
            )?;
        }
        match &self.desync {
            Some(desync) => writeln!(out, "{}", Ending::Desync(desync.clone())),
            None => writeln!(out, "final hash {final_hash}, and every player agreed on every turn"),
        }
    }
}
