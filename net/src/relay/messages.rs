//! Reads the clients' reliable messages, and writes the relay's.
//!
//! Bulk data is encoded only when the transport asks for it, so a slow reader costs no memory.

use std::time::Duration;

use phalanx_engine::wire;

use super::{
    ConnectionId, Relay,
    components::member::{Member, Stage},
};
use crate::{
    Breach, DropReason, Ending, MAX_MESSAGE_BYTES, MAX_TEXT_BYTES,
    protocol::{Message, Request, encode},
};

impl Relay {
    /// Takes a reliable message from a connection.
    pub fn handle_message(&mut self, now: Duration, from: ConnectionId, message: &[u8]) {
        self.clock.set(now);
        if self.members.get(from).is_some_and(|member| member.stage() != Stage::Leaving)
            && let Err(breach) = self.read_message(from, message)
        {
            self.drop_member(from, DropReason::Breach(breach));
        }
    }

    fn read_message(&mut self, id: ConnectionId, bytes: &[u8]) -> Result<(), Breach> {
        let (now, member) = (self.clock.now, &mut self.members[id]);
        member.channel.last_heard = now;
        if bytes.len() > MAX_MESSAGE_BYTES {
            return Err(Breach::TooMuch);
        }
        if member.stage() == Stage::Greeting {
            return if self.is_canvassing(id) { self.read_from_canvasser(id, bytes) } else { self.greet(id, bytes) };
        }
        let request = wire::decode(bytes).map_err(|_| Breach::Malformed)?;
        if let Request::SnapshotPiece { order, packed, next_turn } = request {
            return self.take_snapshot_piece(id, order, packed.0, next_turn);
        }
        member.limits.count_request(now)?;
        let (seat, playing_seat) = (member.seat(), member.playing_seat());
        match request {
            Request::Profile(profile) => {
                profile.check().map_err(|_| Breach::TooMuch)?;
                if let Some(player) = seat {
                    self.change_profile(player, profile);
                }
            }
            Request::Loaded(round) if round == self.lobby.round() && member.stage() == Stage::Loading => {
                member.enter(Stage::Loaded, now)
            }
            Request::Chat(text) if text.len() > MAX_TEXT_BYTES => return Err(Breach::TooMuch),
            Request::Chat(text) => self.forward_chat(id, text),
            Request::Pause => {
                if let Some(player) = playing_seat {
                    self.pause(player);
                }
            }
            Request::Resume
                if seat.is_some_and(|it| self.seats[it].resigned_on().is_none() && !self.is_defeated(it)) =>
            {
                self.end_pause()
            }
            Request::Defeated(seats) => self.members[id].reports.set_defeated(seats),
            Request::Restored(is_true) => self.take_snapshot_verdict(id, is_true)?,
            Request::CatchUp => self.catch_up(id),
            Request::Contact(contact) => {
                self.members[id].contact = Some(contact);
                self.revise_roster();
            }
            Request::Pledge(_) | Request::TurnsPiece { .. } => return Err(Breach::Malformed),
            // A correct client can send these just before it learns that they no longer apply.
            Request::Loaded(_) | Request::Resume | Request::SnapshotPiece { .. } => {}
        }
        Ok(())
    }

    /// Spectators see every army, so players do not hear them. Players are not heard by spectators who are held behind.
    fn forward_chat(&mut self, id: ConnectionId, text: &str) {
        let (from, name) = (self.members[id].seat(), self.members[id].name().to_owned());
        let is_hidden_from_spectators =
            from.is_some() && self.scheduler.timetable().is_some() && !self.config.spectator_delay.is_zero();
        for member in self.members.present_mut() {
            let may_hear = if member.seat().is_some() { from.is_some() } else { !is_hidden_from_spectators };
            if may_hear {
                member.outgoing.push_news(&Message::Chat { from, name: &name, text });
            }
        }
    }

    /// Whether [`poll_message`](Self::poll_message) has something for this connection.
    pub fn has_message(&self, to: ConnectionId) -> bool {
        self.members.get(to).is_some_and(|member| {
            !member.outgoing.is_empty() || self.is_owed_history(member) || self.ending_for(member).is_some()
        })
    }

    /// The next message for this connection. Ask only when the transport has room for it.
    pub fn poll_message(&mut self, to: ConnectionId) -> Option<Vec<u8>> {
        let member = self.members.get(to)?;
        if !member.outgoing.has_message() && !member.outgoing.is_transferring() {
            if self.is_owed_history(member) {
                self.members[to].send_history(&self.log);
            } else if let Some(ending) = self.ending_for(member) {
                self.dismiss(to, ending.clone(), DropReason::Left);
            }
        }
        let member = self.members.get_mut(to)?;
        if let Some(message) = member.outgoing.pop_message() {
            if member.stage() == Stage::Leaving {
                self.members.remove(to);
            }
            return Some(message);
        }
        if member.outgoing.take_lobby_refresh() {
            return Some(encode(&Message::Lobby(self.lobby())));
        }
        member.outgoing.pop_piece_or_news()
    }

    /// Whether to send the turns from before this member's snapshot now. A returning player gets their seat back first.
    fn is_owed_history(&self, member: &Member) -> bool {
        member.feed.has_history() && (member.seat().is_none() || member.plays_from().is_some() || self.ending.is_some())
    }

    /// The ending, if it is time to tell this member. One that is behind is told once it has run every agreed turn.
    fn ending_for(&self, member: &Member) -> Option<&Ending> {
        let has_caught_up = member.stage() == Stage::Following && member.reports.checked() >= self.log.agreed();
        self.ending().filter(|ending| {
            has_caught_up
                || member.is_present()
                    && matches!(ending, Ending::Desync(_) | Ending::RefereeFailed(_) | Ending::Outvoted)
        })
    }
}
