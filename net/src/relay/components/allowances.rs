//! A relay's state for rewind: the allowances that the host has fixed, and its own record of when each aimed shot
//! arrived, which no client can alter.

use std::collections::VecDeque;

use phalanx_engine::{
    Game, PlayerId, TurnNumber,
    rewind::{Claim, Time},
    wire,
};
use tracing::debug;

const MAX_UNREAD_ARRIVALS: usize = 1 << 16;

/// An aimed shot that has reached the relay. See [`Game::claim`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ShotArrival {
    /// The player who sent the shot.
    pub player: PlayerId,
    /// What the shot claims that its player saw.
    pub claim: Claim,
    /// When the shot arrived, on the relay's schedule of turns.
    pub arrived: Time,
    /// The turn in which the shot runs. Under [`Late::Defer`](crate::Late::Defer), the first in which it can.
    pub turn: TurnNumber,
}

type ClaimReader = fn(&[u8]) -> Option<Claim>;

pub struct Allowances {
    /// This is `None` in a match that does not rewind.
    claim_of: Option<ClaimReader>,
    arrivals: VecDeque<ShotArrival>,
    /// The allowances that are given and not measured, in the order of their turns.
    fixed: Option<VecDeque<(TurnNumber, PlayerId, u8)>>,
}

impl Allowances {
    pub fn new<G: Game>(setup: &G::Setup) -> Self {
        let claim_of: ClaimReader = |bytes| G::claim(&wire::decode(bytes).ok()?);
        Self { claim_of: G::rewinds(setup).then_some(claim_of), arrivals: VecDeque::new(), fixed: None }
    }

    /// Whether the match rewinds, and the host has not fixed the allowances.
    pub fn are_measured(&self) -> bool {
        self.claim_of.is_some() && self.fixed.is_none()
    }

    pub fn fix(&mut self, allowances: impl Iterator<Item = (TurnNumber, PlayerId, u8)>) {
        let mut fixed: Vec<_> = allowances.collect();
        fixed.sort_by_key(|(turn, ..)| *turn);
        self.fixed = Some(fixed.into());
    }

    /// Removes the next fixed allowance, if its turn is before `end`.
    pub fn take_fixed_before(&mut self, end: TurnNumber) -> Option<(TurnNumber, PlayerId, u8)> {
        self.fixed.as_mut()?.pop_front_if(|(turn, ..)| *turn < end)
    }

    /// Records the arrival of a command if it is an aimed shot, and returns whether it is.
    pub fn note_if_shot(&mut self, player: PlayerId, command: &[u8], arrived: Time, turn: TurnNumber) -> bool {
        let Some(claim) = self.claim_of.and_then(|claim_of| claim_of(command)) else { return false };
        debug!(player = player.0, claim.attack, %claim.seen, %arrived, turn, "shot arrived");
        self.arrivals.drain(..(self.arrivals.len() + 1).saturating_sub(MAX_UNREAD_ARRIVALS));
        self.arrivals.push_back(ShotArrival { player, claim, arrived, turn });
        true
    }

    pub fn take_arrival(&mut self) -> Option<ShotArrival> {
        self.arrivals.pop_front()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::EmptyGame;

    #[test]
    fn fixed_allowances_come_out_in_the_order_of_their_turns() {
        let mut allowances = Allowances::new::<EmptyGame>(&());
        allowances.fix([(9, PlayerId(0), 1), (2, PlayerId(1), 5)].into_iter());
        let taken = [9, 9, 10].map(|end| allowances.take_fixed_before(end));
        assert_eq!(taken, [Some((2, PlayerId(1), 5)), None, Some((9, PlayerId(0), 1))]);
    }
}
