//! Takes a client from a lost relay to its successor. [`crate::handover`] has the steps.

use std::time::Duration;

use phalanx_engine::{
    Game, PlayerId, TurnNumber,
    wire::{self, Bytes},
};

use super::{Client, News, components::requests::Requests};
use crate::{
    Breach, Contact, Ending, Identity, Succession,
    channel::Channel,
    handover::{Canvass, Charter, Pledge, Progress, Roster},
    pieces::pack_all,
    protocol::{Message, Request, encode},
};

/// What a transport must do for a client that has lost its relay.
///
/// To *canvass* a successor, connect to it and send it the client's [`greeting`](Client::greeting). Give its first message to
/// [`switch_relay`](Client::switch_relay), and if that refuses it, try again a little later.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Move {
    /// Run a relay from the client's [`charter`](Client::charter) where its contact says, and canvass that.
    Stand,
    /// Canvass this player.
    Canvass(PlayerId, Contact),
    /// Find another relay of the fleet, give it the [`charter`](Client::charter) if it has none, and canvass it.
    AskFleet,
    /// The relay is back, so undo all of those.
    Withdraw,
}

impl<G: Game> Client<G> {
    /// Offers to take the match over, at this place, if its relay is lost.
    pub fn set_contact(&mut self, contact: Contact) {
        self.contact = Some(contact);
        self.send_contact();
    }

    pub(super) fn send_contact(&mut self) {
        if let Some(contact) = self.contact.clone().filter(|_| self.archive.is_some() && !self.search.is_pledged()) {
            self.requests.push(&Request::Contact(contact));
        }
    }

    /// The players who would take the match over, best first.
    pub fn successors(&self) -> &[(PlayerId, Contact)] {
        self.roster.as_ref().map_or(&[], |roster| &roster.candidates)
    }

    /// What the relay's transport has [left](crate::Relay::set_handover_note) for its successor.
    pub fn handover_note(&self) -> &[u8] {
        self.roster.as_ref().map_or(&[], |roster| &roster.note)
    }

    /// The [term](crate::Relay::term) of the relay, as far as this client knows.
    pub fn term(&self) -> u32 {
        self.roster.as_ref().map_or(0, |roster| roster.term)
    }

    /// The last term whose relay this player has left for a successor. Keep it with the seat's token, for
    /// [`Identity::left_term`](crate::Identity::left_term).
    pub fn left_term(&self) -> Option<u32> {
        self.identity.left_term
    }

    /// For how long nothing has come from the relay.
    pub fn silence(&self, now: Duration) -> Duration {
        crate::time::duration(self.clock.read(now) - self.channel.last_heard)
    }

    /// How many successors there are to try.
    fn successor_count(&self) -> usize {
        // The setup comes into the archive with the first schedule.
        let is_following = self.archive.as_ref().is_some_and(|archive| !archive.start.is_empty());
        match self.roster.as_ref().filter(|_| self.ending().is_none() && is_following) {
            Some(roster) if roster.succession == Succession::Fleet => 1,
            Some(roster) => roster.candidates.len(),
            None => 0,
        }
    }

    /// Whether this client would look for a successor if it lost its relay now.
    pub fn can_move(&self) -> bool {
        self.successor_count() > 0
    }

    /// Like [`disconnect`](Self::disconnect), but a client that can do so looks for a successor. `is_gone` says that the relay has
    /// surely stopped.
    pub fn lose_relay(&mut self, now: Duration, is_gone: bool) {
        if self.can_move() { self.search.note_closed(self.clock.set(now), is_gone) } else { self.disconnect() }
    }

    /// Makes this a new client for the same lobby at another relay, which asks for the same seat with its newest profile. Returns
    /// false, and changes nothing, once the match has started or the client has ended.
    pub fn reenter_lobby(&mut self, now: Duration) -> bool {
        let identity = Identity { preferred_seat: self.player(), ..self.identity.clone() };
        let is_waiting = !self.has_started() && self.ending().is_none();
        let Some(fresh) = is_waiting.then(|| Self::new(identity, self.config, now).ok()).flatten() else {
            return false;
        };
        let mut old = std::mem::replace(self, fresh);
        while let Some(news) = old.inbox.take_news() {
            self.inbox.add_news(news);
        }
        self.inbox.add_news(News::RelayChanged);
        true
    }

    /// When [`poll_move`](Self::poll_move) next has something, unless the relay is heard first.
    pub fn next_move(&self) -> Option<Duration> {
        let (rank, due) = self.search.next(self.channel.last_heard);
        (rank < self.successor_count()).then(|| self.clock.at(due))
    }

    /// The next thing to do about a lost relay. A transport that never asks leaves its matches to end with their relays.
    pub fn poll_move(&mut self, now: Duration) -> Option<Move> {
        let now = self.clock.set(now);
        if self.search.withdraw_if_heard(self.channel.last_heard) {
            return Some(Move::Withdraw);
        }
        let (rank, due) = self.search.next(self.channel.last_heard);
        let roster = self.roster.as_ref().filter(|_| rank < self.successor_count() && due <= now)?;
        let next = match roster.candidates.get(rank).filter(|_| roster.succession == Succession::Players) {
            Some((player, _)) if Some(*player) == self.player() => Move::Stand,
            Some((player, contact)) => Move::Canvass(*player, contact.clone()),
            None => Move::AskFleet,
        };
        self.search.note_tried(now);
        Some(next)
    }

    /// The first message for a successor.
    pub fn greeting(&self) -> Vec<u8> {
        let canvass = Canvass { term: self.term(), is_relay_gone: self.search.is_relay_gone() };
        [Self::hello(&self.identity), encode(&canvass)].concat()
    }

    /// The bytes from which [`Relay::from_charter`](crate::Relay::from_charter) builds a successor. Only a player has them.
    pub fn charter(&self) -> Option<Vec<u8>> {
        let (archive, mut roster, founder) =
            (self.archive.as_ref()?, Roster::clone(self.roster.as_ref()?), self.player()?);
        roster.presence = archive.presence.clone();
        let profiles = self.lobby().iter().flatten().map(|seat| seat.profile.clone()).collect();
        let (config, turns) = (roster.config.clone(), archive.encode_agreed(self.agreed_turns()));
        let progress = Progress { roster, founder, profiles, first_turn: archive.turns().start, turns: Bytes(&turns) };
        Some(encode(&Charter {
            game: G::game_id().name,
            start: Bytes(&archive.start),
            config,
            progress: Some(progress),
        }))
    }

    /// Takes a successor's first message. If this returns true, that connection is the client's only one from now on: close
    /// the old one as [lost](crate::Relay::lose_connection), and stop all other canvassing.
    pub fn switch_relay(&mut self, now: Duration, message: &[u8]) -> bool {
        let is_called =
            matches!(wire::decode(message), Ok(Message::Call)) && self.can_move() && self.search.may_pledge();
        // A snapshot that the game is restoring needs the turns that have come.
        let Some(archive) = self.archive.as_ref().filter(|_| is_called && !self.downloads.is_healing()) else {
            return false;
        };
        let turns = archive.turns();
        self.checked = self.agreed_turns().clamp(turns.start, turns.end);
        self.channel = Channel::default();
        self.channel.last_heard = self.clock.set(now);
        self.channel.pacer.hurry();
        let pledge = Pledge {
            turns,
            checked: self.checked,
            plays_from: self.progress.first_own_turn(),
            presence: archive.presence.clone(),
            repeated: self.outbox.send_again(self.lobby.late(), &mut self.channel),
            missing_history: self.downloads.abandon_transfers(),
        };
        self.requests = Requests::new(encode(&Request::Pledge(pledge)));
        self.turns.forget_waiting();
        self.timing.forget_relay();
        self.search.pledge();
        self.identity.left_term = self.identity.left_term.max(Some(self.term()));
        true
    }

    pub(super) fn take_roster(&mut self, roster: Box<Roster>) -> Result<(), Breach> {
        let players = self.lobby.terms().map_or(0, |terms| terms.players).into();
        let archive =
            self.archive.as_mut().filter(|_| roster.seats.len() == players && roster.candidates.len() <= players);
        archive.ok_or(Breach::Malformed)?.presence.merge(&roster.presence, TurnNumber::MAX);
        self.roster = Some(roster);
        Ok(())
    }

    /// Reads a message from the successor that this client is pledged to.
    pub(super) fn read_from_successor(&mut self, message: Message<'_>) -> Result<(), Breach> {
        let archive = self.archive.as_ref().ok_or(Breach::Malformed)?;
        match message {
            Message::Call => {}
            Message::TurnsWanted(first) => {
                let pieces = pack_all(
                    &archive.encode_from(first).filter(|_| self.requests.is_empty()).ok_or(Breach::Malformed)?,
                );
                for piece in &pieces {
                    self.requests.push(&Request::TurnsPiece { packed: Bytes(piece), is_last: false });
                }
                self.requests.push(&Request::TurnsPiece { packed: Bytes(&crate::pieces::pack(&[])), is_last: true });
            }
            Message::Moved(roster, checked) => {
                self.reports.send_again(checked, archive.hashes_from(checked).ok_or(Breach::Malformed)?);
                self.take_roster(roster)?;
                self.search.finish();
                self.send_contact();
                self.inbox.add_news(News::RelayChanged);
            }
            Message::End(ending @ Ending::Dropped(_)) => self.progress.end(ending),
            // Another successor may yet succeed.
            Message::End(_) => self.search.note_closed(self.clock.now, false),
            _ => return Err(Breach::Malformed),
        }
        Ok(())
    }
}
