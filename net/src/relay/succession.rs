//! Tells the clients who would take the match over, and keeps this relay from going on once they may have done so.

use std::net::SocketAddr;

use phalanx_engine::{PlayerId, SetupError};

use super::{
    ConnectionId, Relay,
    components::{
        handover::{Doubt, Handover},
        member::{Member, Stage},
        seat::Seat,
    },
};
use crate::{
    Contact, Ending, MAX_ADDRESSES, Succession,
    handover::{MAX_NOTE_BYTES, Presence, Roster, is_quorum},
    protocol::Message,
    time::{SECOND, micros},
};

/// A relay waits for players whom it may not drop for this many times the silence limit.
const PATIENCE: i64 = 3;

impl Relay {
    /// Lets the match go on at another relay if this one is lost. Call it before anybody connects. A match with a referee
    /// cannot be handed over, since its players would have to trust one of their own.
    pub fn allow_handover(&mut self, succession: Succession) -> Result<(), SetupError> {
        if self.is_refereed() || self.members.has_had_any() {
            return Err(SetupError::new("a handover must be allowed before anybody connects, and without a referee"));
        }
        self.handover.get_or_insert_with(|| Handover::new(succession, 0, Vec::new()));
        Ok(())
    }

    /// Who takes the match over if this relay is lost.
    pub fn succession(&self) -> Option<Succession> {
        self.handover.as_ref().map(|handover| handover.succession)
    }

    /// A number that rises with each handover, and each tie that the arbiter decides.
    pub fn term(&self) -> u32 {
        self.handover.as_ref().map_or(0, |handover| handover.term)
    }

    /// Gives the players up to 4 KiB of the transport's own data, which a successor will need. A longer note is ignored.
    pub fn set_handover_note(&mut self, note: Vec<u8>) {
        if let Some(handover) = self.handover.as_mut().filter(|it| it.note != note && note.len() <= MAX_NOTE_BYTES) {
            handover.note = note;
            handover.revise();
        }
    }

    /// Says where a connection's datagrams come from. It becomes the first address in that player's [`Contact`].
    pub fn set_address(&mut self, connection: ConnectionId, address: SocketAddr) {
        if self.members.get_mut(connection).is_some_and(|member| member.address.replace(address) != Some(address)) {
            self.revise_roster();
        }
    }

    /// Makes an arbiter decide when the players are split evenly, as in a duel. Without one, the host's side goes on.
    pub fn use_arbiter(&mut self) {
        self.handover.iter_mut().for_each(|handover| handover.has_arbiter = true);
    }

    /// The term that this relay needs from the arbiter, if it needs one to go on. An arbiter grants each term once, and to
    /// a successor only if it cannot reach the relay of the last.
    pub fn wanted_term(&self) -> Option<u32> {
        let handover = self.handover.as_ref().filter(|it| self.ending.is_none() && !it.has_won)?;
        let is_tie = self.gathering.as_ref().is_some_and(|it| it.is_tied) || handover.doubt.is_some_and(|it| it.is_tie);
        is_tie.then_some(handover.term.saturating_add(1))
    }

    /// Takes the arbiter's answer to [`wanted_term`](Self::wanted_term). A relay that has lost stops.
    pub fn take_verdict(&mut self, has_won: bool) {
        let (is_gathering, Some(term)) = (self.is_gathering(), self.wanted_term()) else { return };
        match &mut self.handover {
            Some(handover) if has_won => {
                handover.has_won = true;
                // A successor's term begins when the match goes on.
                handover.term = if is_gathering { handover.term } else { term };
                handover.revise();
            }
            _ => self.end(Ending::Outvoted),
        }
    }

    /// Whether a player is on the way back into a match that players can take over. They cannot do so until they are in, so a host
    /// who leaves should let the relay run until then.
    pub fn has_returning_player(&self) -> bool {
        let is_returning = |(player, seat): (PlayerId, &Seat)| {
            let is_out = !self.log.presence().is_present(player, self.log.agreed());
            is_out && seat.holder().is_some() && seat.has_vote() && seat.resigned_on().is_none()
        };
        self.succession() == Some(Succession::Players) && self.seats.taken().any(is_returning)
    }

    /// Whether this is a successor whose match has yet to go on.
    pub fn is_gathering(&self) -> bool {
        self.gathering.as_ref().is_some_and(|gathering| gathering.went_on_at.is_none())
    }

    /// Whether no turn may close, because no player is in the match or it may be going on elsewhere.
    pub(super) fn stands_still(&self) -> bool {
        self.scheduler.is_deserted() || self.handover.as_ref().is_some_and(|handover| handover.doubt.is_some())
    }

    pub(super) fn revise_roster(&mut self) {
        self.handover.iter_mut().for_each(Handover::revise);
    }

    pub(super) fn roster_for(&self, member: &Member) -> Option<Box<Roster>> {
        let handover = self.handover.as_ref()?;
        let candidate = |(_, player, member): (ConnectionId, PlayerId, &Member)| {
            let seat = &self.seats[player];
            let contact = member.contact.as_ref().filter(|_| seat.has_vote() && seat.is_active())?;
            let others = contact.addresses.iter().copied().filter(|address| Some(*address) != member.address);
            let addresses = member.address.into_iter().chain(others).take(MAX_ADDRESSES).collect();
            Some((player, Contact { addresses, ..contact.clone() }))
        };
        let is_among_players = handover.succession == Succession::Players;
        let mut presence = Presence::default();
        presence.merge(self.log.presence(), self.log.agreed());
        Some(Box::new(Roster {
            term: handover.term,
            succession: handover.succession,
            config: self.config.clone(),
            seats: self.seats.taken().map(|(_, seat)| seat.for_roster()).collect(),
            candidates: self.counted_players().filter(|_| is_among_players).filter_map(candidate).collect(),
            presence,
            note: if member.seat().is_some() { handover.note.clone() } else { Vec::new() },
        }))
    }

    /// Sends the newest roster to those who lack it, once they have taken their other messages.
    pub(super) fn publish_roster(&mut self) {
        let Some(edition) = self.handover.as_ref().filter(|_| self.ending.is_none()).map(Handover::edition) else {
            return;
        };
        let lacks_it =
            |it: &Member| it.roster_edition != edition && it.stage() == Stage::Following && !it.outgoing.has_message();
        for id in self.members.ids_where(lacks_it) {
            if let Some(roster) = self.roster_for(&self.members[id]) {
                self.members[id].tell(&Message::Roster(roster));
                self.members[id].roster_edition = edition;
            }
        }
    }

    /// Whether the lost players, with those for whom `is_also_lost` holds, are a quorum of any voters that they may know of.
    fn could_go_on_elsewhere(&self, is_also_lost: impl Fn(ConnectionId) -> bool, host_votes: bool) -> bool {
        let presence = self.log.presence();
        presence.changes_from(self.log.agreed()).any(|turn| {
            let voters = self
                .seats
                .taken()
                .filter(|(player, seat)| seat.has_vote_on(turn) && presence.is_present(*player, turn));
            let lost = voters.clone().filter(|(_, seat)| seat.holder().map_or(seat.is_lost(), &is_also_lost));
            is_quorum(lost.count(), voters.count(), host_votes)
        })
    }

    /// Takes a returning player's word on which relay they have left. Returns whether that was this one, and this relay has yet to
    /// go on without them. They then still count as lost.
    pub(super) fn has_just_moved(&mut self, player: PlayerId, left_term: Option<u32>) -> bool {
        let has_left = self.handover.as_ref().is_some_and(|handover| left_term >= Some(handover.first_term));
        let seat = &self.seats[player];
        if let Some(holder) = seat.holder().filter(|_| has_left) {
            self.members[holder].has_moved = true;
        }
        has_left && (seat.holder().is_some() || seat.next_turn() > self.log.agreed())
    }

    /// Whether a silent member can be dropped. If not, the match stands still.
    pub(super) fn may_go_on_without(&mut self, id: ConnectionId) -> bool {
        let is_running = self.scheduler.timetable().is_some() && self.ending.is_none();
        let is_playing = self.members.get(id).is_some_and(|member| member.playing_seat().is_some());
        let Some(handover) = self.handover.as_ref().filter(|_| is_running && is_playing) else { return true };
        let has_host = handover.succession == Succession::Players;
        let is_outvoted = self.could_go_on_elsewhere(|other| other == id, has_host);
        let needs_arbiter = handover.has_arbiter && !handover.has_won;
        let is_tie = !is_outvoted && needs_arbiter && self.could_go_on_elsewhere(|other| other == id, false);
        let since = handover.doubt.map_or(self.clock.now, |doubt| doubt.since);
        let doubt = (is_outvoted || is_tie).then_some(Doubt { since, is_tie });
        if let Some(handover) = &mut self.handover {
            (handover.doubt, handover.has_won) = (doubt, false);
        }
        doubt.is_none()
    }

    /// Ends a doubt whose players are back, or stops the relay if they are not to be expected any more.
    pub(super) fn review_doubt(&mut self) {
        let Some(handover) = self.handover.as_ref().filter(|_| self.ending.is_none()) else { return };
        let (Some(doubt), now) = (handover.doubt, self.clock.now) else { return };
        let has_moved = |id: ConnectionId| self.members[id].has_moved;
        let is_silent = |member: &Member| member.has_moved || now - member.channel.last_answered > SECOND;
        if now - doubt.since > PATIENCE * micros(self.config.drop_after)
            || self.members.all().any(|member| member.has_moved)
                && self.could_go_on_elsewhere(has_moved, handover.succession == Succession::Players)
        {
            self.end(Ending::Outvoted);
        } else if !self.counted_players().any(|(.., member)| is_silent(member)) {
            self.handover.iter_mut().for_each(|handover| (handover.doubt, handover.has_won) = (None, false));
        }
    }
}
