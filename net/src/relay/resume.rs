//! Builds a relay for a match that goes on from a saved point.

use std::time::Duration;

use phalanx_engine::{Game, MatchSetup, Notice, SetupError, Simulation, Turn, state::StateHash, wire::Bytes};

use super::{Relay, RelayConfig, components::seat::Seat};

impl Relay {
    /// An empty lobby for new players, who go on from the present state of `saved`. `past` is every turn that led to
    /// it, with its hash, for the players' replays. The seats of those who had resigned or were defeated stay closed.
    ///
    /// Call [`with_former_names`](Self::with_former_names) next, so that each player gets their own seat back.
    pub fn resume<G: Game>(
        setup: &MatchSetup<G::Setup>,
        saved: &Simulation<G>,
        past: &[(Turn<G::Command>, StateHash)],
        config: RelayConfig,
        now: Duration,
    ) -> Result<Self, SetupError> {
        let is_whole = past.iter().map(|(turn, _)| turn.number).eq(0..saved.next_turn())
            && past.last().is_none_or(|(_, hash)| *hash == saved.hash());
        if !is_whole || setup.id() != Ok(saved.match_id()) {
            return Err(SetupError::new("the setup, the saved state and the past turns are not of one match"));
        }
        if saved.is_over() {
            return Err(SetupError::new(format!("the match is over after {} turns", saved.next_turn())));
        }
        let snapshot = saved.snapshot().map_err(|error| SetupError::new(error.to_string()))?;
        let mut relay = Self::from_start::<G>(Some((saved.next_turn(), Bytes(&snapshot))), setup, config, now)?;
        for (turn, hash) in past {
            for (player, notice) in &turn.notices {
                relay.log.add_notice(turn.number, *player, *notice);
            }
            for command in turn.encoded_commands() {
                let (player, bytes) = command.map_err(|error| SetupError::new(error.to_string()))?;
                relay.log.add_command(turn.number, player, bytes.into());
            }
            relay.log.close_next();
            relay.log.agree(*hash);
        }
        for player in setup.terms.seats() {
            let notices = past.iter().flat_map(|(turn, _)| &turn.notices).filter(|(whose, _)| *whose == player);
            let mut changes = notices.map(|(_, notice)| *notice).filter(|notice| notice.presence().is_some());
            if saved.state().is_defeated(player) || changes.clone().any(|notice| notice == Notice::Resigned) {
                relay.seats.fill(player, Seat::closed());
            } else if changes.next_back() == Some(Notice::Dropped) {
                relay.log.add_notice(saved.next_turn(), player, Notice::Returned);
            }
        }
        if relay.seats.taken().count() == usize::from(setup.terms.players) {
            return Err(SetupError::new(format!("no player is left in the match after {} turns", saved.next_turn())));
        }
        Ok(relay)
    }

    /// Says whom each seat of a resumed match had, as a replay's metadata does. A player then gets the seat that had
    /// their name. One whose name leaves a doubt is refused, unless they [require](crate::Identity::required_seat) a
    /// seat.
    pub fn with_former_names(mut self, names: &[String]) -> Self {
        self.seats.set_former_names(names);
        self
    }
}
