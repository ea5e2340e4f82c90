//! The relay's own record of when each aimed shot came. No client can alter it.

use std::collections::VecDeque;

use phalanx_engine::{
    Game, PlayerId, TurnNumber,
    rewind::{Claim, Time},
    wire,
};
use tracing::debug;

use super::Relay;

const MAX_UNREAD_ARRIVALS: usize = 1 << 16;

/// An aimed shot that has reached the relay. See [`Game::claim`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ShotArrival {
    /// Who sent it.
    pub player: PlayerId,
    /// What it says of itself.
    pub claim: Claim,
    /// When it came, on the relay's schedule of turns.
    pub arrived: Time,
    /// The turn in which it runs. Under [`Late::Defer`](crate::Late::Defer), the first in which it can.
    pub turn: TurnNumber,
}

pub(super) struct Arrivals {
    claim_of: fn(&[u8]) -> Option<Claim>,
    unread: VecDeque<ShotArrival>,
}

impl Arrivals {
    pub fn of<G: Game>() -> Self {
        Self { claim_of: |bytes| G::claim(&wire::decode(bytes).ok()?), unread: VecDeque::new() }
    }

    /// Returns whether the command is a shot.
    pub fn note(&mut self, player: PlayerId, command: &[u8], arrived: Time, turn: TurnNumber) -> bool {
        let Some(claim) = (self.claim_of)(command) else { return false };
        debug!(player = player.0, claim.attack, %claim.seen, %arrived, turn, "shot arrived");
        self.unread.drain(..(self.unread.len() + 1).saturating_sub(MAX_UNREAD_ARRIVALS));
        self.unread.push_back(ShotArrival { player, claim, arrived, turn });
        true
    }
}

impl Relay {
    /// The oldest arrival that has not been read, in a match that [rewinds](Game::rewinds). The newest 65,536 are kept.
    pub fn poll_arrival(&mut self) -> Option<ShotArrival> {
        self.arrivals.as_mut()?.unread.pop_front()
    }
}
