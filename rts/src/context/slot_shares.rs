//! Which slots belong to which player, so that a player's ids say nothing of what the others have made.
//!
//! The slot of a starting unit stays with its owner. The slots above those are dealt in rounds: 16 to each player, and
//! then one for a deposit.

use std::ops::Range;

use crate::{orders::MAX_UNITS, setup::Army};

const SLOTS_PER_ROUND: u32 = 16;

#[derive(Clone)]
pub(crate) struct SlotShares {
    /// For each player, and last for the deposits: the slots of the starting units, ascending.
    starting: Vec<Vec<Range<u32>>>,
    starting_units: u32,
}

impl SlotShares {
    pub fn new(players: u8, armies: &[Army]) -> Self {
        let mut shares = Self { starting: vec![Vec::new(); usize::from(players) + 1], starting_units: 0 };
        for army in armies {
            let (slots, share) =
                (shares.starting_units..shares.starting_units + army.count, shares.share_of(army.player.0));
            shares.starting_units = slots.end;
            match shares.starting[share].last_mut() {
                Some(last) if last.end == slots.start => last.end = slots.end,
                _ => shares.starting[share].push(slots),
            }
        }
        shares
    }

    pub fn count(&self) -> usize {
        self.starting.len()
    }

    /// The index of an owner's share.
    pub fn share_of(&self, owner: u8) -> usize {
        usize::from(owner).min(self.count() - 1)
    }

    /// One more than the last slot of a share's starting units.
    pub fn starting_end(&self, share: usize) -> u32 {
        self.starting[share].last().map_or(0, |slots| slots.end)
    }

    /// A share's slots from `first` on, as ascending runs.
    pub fn runs_from(&self, share: usize, first: u32) -> impl Iterator<Item = Range<u32>> {
        let (players, first) = (self.count() as u32 - 1, first.min(MAX_UNITS));
        let (round, length) =
            (players * SLOTS_PER_ROUND + 1, if share as u32 == players { 1 } else { SLOTS_PER_ROUND });
        let starting = &self.starting[share][self.starting[share].partition_point(|slots| slots.end <= first)..];
        let rounds_before = first.saturating_sub(self.starting_units) / round;
        let start = self.starting_units + rounds_before * round + share as u32 * SLOTS_PER_ROUND;
        let later = (start..MAX_UNITS).step_by(round as usize).map(move |start| start..MAX_UNITS.min(start + length));
        starting
            .iter()
            .cloned()
            .chain(later)
            .map(move |run| run.start.max(first)..run.end)
            .filter(|run| !run.is_empty())
    }
}

#[cfg(test)]
mod tests {
    use phalanx_engine::{PlayerId, math::Vec2};

    use super::*;

    #[test]
    fn every_slot_belongs_to_one_share() {
        let armies = [(1, 3), (1, 2), (0, 4), (254, 1), (1, 1)]
            .map(|(owner, count)| Army::new(PlayerId(owner), "", count, Vec2::ZERO));
        let shares = SlotShares::new(2, &armies);
        assert_eq!(Vec::from_iter(shares.runs_from(1, 2).take(3)), [2..5, 10..11, 27..43]);
        assert_eq!(Vec::from_iter(shares.runs_from(2, 44).take(2)), [76..77, 109..110]);
        let mut all: Vec<u32> = (0..3).flat_map(|share| shares.runs_from(share, 0)).flatten().collect();
        all.sort_unstable();
        assert!(all.into_iter().eq(0..MAX_UNITS));
    }
}
