//! `--inject-desync`

use anyhow::{Result, ensure};
use phalanx_engine::{PlayerId, Simulation, TurnNumber, state};
use phalanx_rts::RtsGame;

use super::match_options::check_seat;

#[derive(Clone)]
pub struct Fault {
    pub player: PlayerId,
    pub turn: TurnNumber,
    pub path: String,
}

pub fn parse_fault(text: &str) -> Result<Fault, &'static str> {
    let mut parts = text.splitn(3, ':').map(str::trim);
    let mut read = || {
        let (player, turn) = (PlayerId(parts.next()?.parse().ok()?), parts.next()?.parse().ok()?);
        Some(Fault { player, turn, path: parts.next()?.into() })
    };
    read().ok_or("expected PLAYER:TURN:PATH, such as 1:300:units.hp[7]")
}

impl Fault {
    pub fn check<G: RtsGame>(&self, start: &Simulation<G>, has_referee: bool) -> Result<()> {
        let (terms, path) = (start.terms(), &self.path);
        check_seat("it", self.player, terms)?;
        ensure!(
            self.turn < terms.turn_limit,
            "turn {} is past the match's last turn, {}",
            self.turn,
            terms.turn_limit - 1
        );
        ensure!(self.turn >= start.next_turn(), "the match goes on from turn {}", start.next_turn());
        ensure!(terms.players > 1 || has_referee, "a desync needs two players, or a referee");
        // A list that is empty at the start may have the entry by then.
        let lists = [
            "groups",
            "agenda",
            "projectiles",
            "workshops",
            "statuses",
            "casting",
            "holds",
            "hidden",
            "upgrades",
            "logic",
        ];
        if !path.split(['[', '.']).rev().skip(1).any(|part| lists.contains(&part)) {
            state::nudge(start.state(), path)?;
        }
        Ok(())
    }
}
