//! Says which players' hashes decide what a turn's true hash is, and whom those players agree is defeated.
//!
//! Without a referee, the relay learns of a defeat from that player, or from more than half of the players.

use phalanx_engine::PlayerId;

use super::{ConnectionId, Relay, components::member::Member};

impl Relay {
    /// The players who are in the match. One who has resigned counts for a turn longer, to say if that ended the game.
    pub(super) fn counted_players(&self) -> impl Iterator<Item = (ConnectionId, PlayerId, &Member)> + Clone {
        self.seats.taken().filter_map(|(player, seat)| {
            let id = seat.holder().filter(|_| seat.resigned_on().is_none_or(|last| self.log.agreed() <= last + 1))?;
            self.members.get(id).filter(|member| member.plays_from().is_some()).map(|member| (id, player, member))
        })
    }

    /// The players whose hashes are compared. One who waits for a snapshot is left out, since they would hold back the
    /// very hash that the snapshot is checked against.
    pub(super) fn voters(&self) -> impl Iterator<Item = (ConnectionId, PlayerId, &Member)> + Clone {
        let has_to_wait = |member: &Member| member.wants_snapshot_since().is_some();
        let do_all_wait = self.counted_players().all(|(.., member)| has_to_wait(member));
        self.counted_players().filter(move |(.., member)| do_all_wait || !has_to_wait(member))
    }

    /// The relay does not run the game. So without a referee it takes the player's own word, or that of most players.
    pub(super) fn is_defeated(&self, player: PlayerId) -> bool {
        if let Some(referee) = &self.referee {
            return referee.is_defeated(player);
        }
        let reporters = self.voters().filter(|(.., member)| member.reports.says_defeated(player));
        2 * reporters.clone().count() > self.voters().count()
            || reporters.into_iter().any(|(_, seat, _)| seat == player)
    }
}
