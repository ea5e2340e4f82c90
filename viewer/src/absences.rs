//! Remembers when each player was out of the match.

use phalanx_engine::{MAX_PLAYERS, Notice, PlayerId, TurnNumber};

use crate::types::Turn;

#[derive(Default)]
pub struct Absences {
    /// The players who were out of a live match when the viewer joined it.
    pub at_start: Vec<PlayerId>,
    /// For each seat, the turns in which its player was dropped (true) or returned (false).
    changes: [Vec<(TurnNumber, bool)>; MAX_PLAYERS as usize],
}

impl Absences {
    pub fn add(&mut self, turn: &Turn) {
        for (player, notice) in turn.notices.iter().filter(|(_, it)| matches!(it, Notice::Dropped | Notice::Returned)) {
            self.changes[player.index()].push((turn.number, *notice == Notice::Dropped));
        }
    }

    /// Whether a player is out of the match once this many turns have run.
    pub fn is_absent(&self, player: PlayerId, played: TurnNumber) -> bool {
        let changes = &self.changes[player.index()];
        let last = changes[..changes.partition_point(|(turn, _)| *turn < played)].last();
        last.map_or(self.at_start.contains(&player), |(_, is_absent)| *is_absent)
    }
}
