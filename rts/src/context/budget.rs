//! Bounds what one player's orders can add to a turn.
//!
//! Work is counted in steps of roughly a tenth of a microsecond, and never in time or in cache misses, so every peer
//! stops at the same point. A job is begun while any budget is left, so the largest one still gets its turn.

use phalanx_engine::MAX_PLAYERS;

use crate::{revision::Behaviour, world::Player};

/// What each player has left for one phase of a turn.
pub(crate) struct Budget([i64; MAX_PLAYERS as usize]);

impl Budget {
    /// For carrying out commands. Ordering one unit about takes a step.
    pub fn for_commands(players: &[Player]) -> Self {
        Self::new(players, 8_192, 3)
    }

    /// For finding routes and building their fields.
    pub fn for_routes(players: &[Player], behaviour: Behaviour) -> Self {
        if behaviour.budgets_work { Self::new(players, 8_192, 2) } else { Self::new(players, 16_384, 4) }
    }

    /// For placing buildings, and for workers who choose where to go next.
    pub fn for_work(players: &[Player]) -> Self {
        Self::new(players, 8_192, 1)
    }

    /// For calling neighbours to a fight, and for finding out who blocks a way.
    pub fn for_looking_round(players: &[Player]) -> Self {
        Self::new(players, 4_096, 1)
    }

    pub fn unlimited() -> Self {
        Self([i64::MAX; _])
    }

    fn new(players: &[Player], steps: i64, steps_per_unit: i64) -> Self {
        Self(std::array::from_fn(|seat| players.get(seat).map_or(0, |it| steps + steps_per_unit * i64::from(it.units))))
    }

    pub fn left(&self, owner: u8) -> u32 {
        self.0[usize::from(owner)].clamp(0, u32::MAX.into()) as u32
    }

    pub fn has_room(&self, owner: u8) -> bool {
        self.left(owner) > 0
    }

    pub fn spend(&mut self, owner: u8, steps: u32) {
        self.0[usize::from(owner)] -= i64::from(steps);
    }
}
