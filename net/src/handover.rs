//! What clients and relays share so that a match can go on at another relay, the *successor*.
//!
//! 1. The relay gives each client a [`Roster`], and each client keeps the turns that it has run.
//! 2. A client that has lost the relay *canvasses* the successors, in the roster's order. That binds it to nothing, and it
//!    withdraws if the relay is heard again.
//! 3. A successor is built from one client's [`Charter`]. Once a [quorum](is_quorum) is canvassing, it calls them over.
//! 4. A client that is called leaves the old relay for good, runs no more turns, and sends its [`Pledge`].
//! 5. The successor fetches the turns of the player who is furthest, and goes on from there. Each client sends its commands
//!    again, and the successor skips those that are in these turns.
//!
//! The old relay drops no player whose loss could give the other side a quorum. So at most one side goes on.

use std::{collections::BTreeSet, net::SocketAddr, ops::Range};

use phalanx_engine::{
    Notice, PlayerId, TurnNumber,
    state::StateHash,
    wire::{Bytes, bounded},
};
use serde::{Deserialize, Serialize};

use crate::{Profile, RelayConfig, lobby::TokenHash, protocol::SeatSet};

/// The most addresses in a ticket or a [`Contact`].
pub const MAX_ADDRESSES: usize = 8;
/// The longest note that a transport can pass on to its successors.
pub(crate) const MAX_NOTE_BYTES: usize = 4096;
/// More of a seat's comings and goings than this cannot lie between the agreed turn and the newest.
const KEPT_CHANGES: usize = 8;

/// Who takes a match over when its relay is lost.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Succession {
    /// One of the players does. They learn each other's [`Contact`]s.
    Players,
    /// Another dedicated relay does, which the transport finds.
    Fleet,
}

/// Where the others can reach a player who takes the match over.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Contact {
    /// What the transport knows the player by, such as a certificate's fingerprint.
    pub key: [u8; 32],
    /// What a hub knows them by, if they have one.
    pub hub_id: Option<[u8; 16]>,
    /// Up to [`MAX_ADDRESSES`] addresses.
    #[serde(deserialize_with = "bounded::<_, _, MAX_ADDRESSES>")]
    pub addresses: Vec<SocketAddr>,
}

/// The newest notices of each seat's drops, returns and resignation.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Presence(BTreeSet<(PlayerId, TurnNumber, Notice)>);

impl Presence {
    pub fn note(&mut self, turn: TurnNumber, player: PlayerId, notice: Notice) {
        if notice.presence().is_some() && self.0.insert((player, turn, notice)) {
            let oldest = self.of(player).rev().nth(KEPT_CHANGES);
            oldest.map(|(turn, notice)| self.0.remove(&(player, turn, notice)));
        }
    }

    /// Adds the other's notices of the turns before `end`.
    pub fn merge(&mut self, other: &Self, end: TurnNumber) {
        for (player, turn, notice) in other.0.iter().filter(|(_, turn, _)| *turn < end) {
            self.note(*turn, *player, *notice);
        }
    }

    fn of(&self, player: PlayerId) -> impl DoubleEndedIterator<Item = (TurnNumber, Notice)> {
        let own = (player, 0, Notice::Returned)..=(player, TurnNumber::MAX, Notice::Dropped);
        self.0.range(own).map(|(_, turn, notice)| (*turn, *notice))
    }

    /// Whether the player is in the match as this turn begins.
    pub fn is_present(&self, player: PlayerId, before: TurnNumber) -> bool {
        self.of(player).rfind(|(turn, _)| *turn < before).is_none_or(|(_, notice)| notice == Notice::Returned)
    }

    /// The last turn on which the player had this notice.
    pub fn last(&self, player: PlayerId, wanted: Notice) -> Option<TurnNumber> {
        self.of(player).rfind(|(_, notice)| *notice == wanted).map(|(turn, _)| turn)
    }

    /// `first`, and each later turn that begins with other players present.
    pub fn changes_from(&self, first: TurnNumber) -> impl Iterator<Item = TurnNumber> {
        self.0.iter().map(|(_, turn, _)| turn.saturating_add(1)).filter(move |turn| *turn > first).chain([first])
    }
}

/// Whether `count` of the `voters` may go on without the relay. A host who may still be running has a vote too, and so wins a
/// tie.
pub(crate) fn is_quorum(count: usize, voters: usize, host_votes: bool) -> bool {
    2 * count > voters + usize::from(host_votes)
}

/// What a successor needs to know of a seat.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct RosterSeat {
    pub token: Option<TokenHash>,
    pub returns_left: u32,
    pub pauses_used: u32,
    /// A seat in the relay's own process has none.
    pub has_vote: bool,
}

/// What a relay tells its clients once the match has started, and again when any of it changes.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Roster {
    /// It rises with each handover.
    pub term: u32,
    pub succession: Succession,
    pub config: RelayConfig,
    pub seats: Vec<RosterSeat>,
    /// The successors, best first.
    pub candidates: Vec<(PlayerId, Contact)>,
    pub presence: Presence,
    /// The transport's own data. Spectators get none.
    pub note: Vec<u8>,
}

impl Roster {
    /// The seats that have a vote, and are in the match as this turn begins.
    pub fn voters(&self, presence: &Presence, before: TurnNumber) -> SeatSet {
        let seats = (0..).map(PlayerId).zip(&self.seats).filter(|(_, seat)| seat.has_vote);
        seats.map(|(player, _)| player).filter(|player| presence.is_present(*player, before)).collect()
    }
}

/// It follows the [`Hello`](crate::protocol::Hello) of a client that has lost its relay.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Canvass {
    pub term: u32,
    /// Whether the client knows that the relay of that term has stopped.
    pub is_relay_gone: bool,
}

/// Where a client stands, once it has left the old relay.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Pledge {
    /// The turns that it has run, and still holds.
    pub turns: Range<TurnNumber>,
    /// How many of its turns are known to have the agreed hash.
    pub checked: TurnNumber,
    pub plays_from: Option<TurnNumber>,
    pub presence: Presence,
    /// Under `defer`, how many of its first inputs to the successor were sent before.
    pub repeated: u32,
    /// The turns that its replay still lacks.
    pub missing_history: Range<TurnNumber>,
}

/// All that a relay needs to run a match.
#[derive(Serialize, Deserialize)]
pub(crate) struct Charter<'a> {
    pub game: &'a str,
    /// An encoded [`Start`](crate::protocol::Start).
    pub start: Bytes<'a>,
    pub config: RelayConfig,
    #[serde(borrow)]
    pub progress: Option<Progress<'a>>,
}

/// The part of a [`Charter`] that only a running match has.
#[derive(Serialize, Deserialize)]
pub(crate) struct Progress<'a> {
    pub roster: Roster,
    /// The player who wrote the charter.
    pub founder: PlayerId,
    #[serde(deserialize_with = "bounded::<_, _, { phalanx_engine::MAX_PLAYERS as usize }>")]
    pub profiles: Vec<Profile>,
    pub first_turn: TurnNumber,
    /// The agreed turns from `first_turn` on, each an encoded [`AgreedTurn`].
    #[serde(borrow)]
    pub turns: Bytes<'a>,
}

/// A turn in [`Progress::turns`]. The record of one in which nothing happens is empty.
pub(crate) type AgreedTurn<'a> = (Bytes<'a>, StateHash);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_notice_counts_from_the_next_turn_and_only_the_newest_are_kept() {
        let mut presence = Presence::default();
        for turn in 0..100 {
            presence.note(turn, PlayerId(1), [Notice::Dropped, Notice::Returned][turn as usize % 2]);
        }
        assert_eq!([98, 99, 100].map(|turn| presence.is_present(PlayerId(1), turn)), [true, false, true]);
        assert_eq!((presence.0.len(), presence.last(PlayerId(1), Notice::Dropped)), (KEPT_CHANGES, Some(98)));
    }
}
