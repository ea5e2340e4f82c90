//! What a relay knows of its referee, even while a driver runs that referee on another thread.

use phalanx_engine::PlayerId;

use super::referee::Referee;
use crate::protocol::SeatSet;

pub struct RefereeStatus {
    /// This is `None` while the referee is lent out.
    referee: Option<Referee>,
    /// The last round of the lobby whose setup the referee has loaded.
    loaded_round: u32,
    /// The seats that are defeated in the referee's state.
    defeated: SeatSet,
}

impl RefereeStatus {
    pub fn new(referee: Referee) -> Self {
        Self { referee: Some(referee), loaded_round: 0, defeated: SeatSet::default() }
    }

    pub fn lend(&mut self) -> Option<Referee> {
        self.referee.take()
    }

    pub fn take_back(&mut self, referee: Referee) {
        self.referee = Some(referee);
    }

    pub fn is_lent(&self) -> bool {
        self.referee.is_none()
    }

    pub fn note_loaded(&mut self, round: u32) {
        self.loaded_round = round;
    }

    pub fn has_loaded(&self, round: u32) -> bool {
        self.loaded_round == round
    }

    pub fn set_defeated(&mut self, seats: SeatSet) {
        self.defeated = seats;
    }

    pub fn is_defeated(&self, player: PlayerId) -> bool {
        self.defeated.contains(player)
    }
}

#[cfg(test)]
mod tests {
    use phalanx_engine::Workers;

    use super::*;
    use crate::fixtures::EmptyGame;

    #[test]
    fn the_referee_is_lent_to_one_borrower_at_a_time() {
        let mut status = RefereeStatus::new(Referee::new::<EmptyGame>(&Workers::single(), [].into(), 2));
        let referee = status.lend().unwrap();
        assert!(status.is_lent() && status.lend().is_none());
        status.take_back(referee);
        assert!(!status.is_lent());
    }
}
