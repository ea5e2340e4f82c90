//! What the setup says about the players: their teams, and the conditions on which they lose.

use phalanx_engine::PlayerId;

use crate::world::NO_TEAM;

#[derive(Clone)]
pub(crate) struct Seats {
    teams: [u8; 256],
    team_count: usize,
    has_base: Vec<bool>,
    is_contested: bool,
    creeps: Option<PlayerId>,
}

impl Seats {
    /// `armies` gives the owner of each starting army, and whether it is of vital buildings. `creeps` is the last player, if
    /// there are any.
    pub fn new(team_by_seat: &[u8], creeps: Option<PlayerId>, armies: impl Iterator<Item = (PlayerId, bool)>) -> Self {
        let team_count = team_by_seat.iter().max().map_or(0, |last| usize::from(*last) + 1);
        let mut teams = [NO_TEAM; 256];
        teams[..team_by_seat.len()].copy_from_slice(team_by_seat);
        let (mut has_base, mut teams_with_units) = (vec![false; team_by_seat.len()], 0u32);
        for (player, is_building) in
            armies.filter(|(player, _)| player.index() < team_by_seat.len() && Some(*player) != creeps)
        {
            has_base[player.index()] |= is_building;
            teams_with_units |= 1 << teams[player.index()];
        }
        Self { teams, team_count, has_base, creeps, is_contested: teams_with_units.count_ones() > 1 }
    }

    /// The team for each value of the `owner` column. Deposits and empty slots have [`NO_TEAM`].
    #[inline]
    pub fn teams(&self) -> &[u8; 256] {
        &self.teams
    }

    pub fn player_count(&self) -> usize {
        self.has_base.len()
    }

    /// The players who can win and lose: all but the creeps.
    pub fn seat_count(&self) -> usize {
        self.player_count() - usize::from(self.creeps.is_some())
    }

    pub fn team_count(&self) -> usize {
        self.team_count
    }

    /// Whether the player began with a building, and so loses with their last one.
    pub fn has_base(&self, player: PlayerId) -> bool {
        self.has_base[player.index()]
    }

    /// Whether more than one team began with units. If not, there is nothing to win.
    pub fn is_contested(&self) -> bool {
        self.is_contested
    }
}
#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn allies_and_deposits_make_no_contest() {
        let armies = [(PlayerId(0), true), (PlayerId(1), false), (crate::setup::NEUTRAL, false)];
        let allied = Seats::new(&[0, 0], None, armies.into_iter());
        assert!(!allied.is_contested() && allied.has_base(PlayerId(0)) && !allied.has_base(PlayerId(1)));
        assert_eq!(allied.teams()[crate::setup::NEUTRAL.index()], NO_TEAM);
        assert!(Seats::new(&[0, 1], None, armies.into_iter()).is_contested());
        assert!(!Seats::new(&[0, 1], Some(PlayerId(1)), armies.into_iter()).is_contested());
    }
}
