//! What goes out on the message lane. Bulk is made as the transport asks for it, so a slow reader costs no memory.

use phalanx_engine::wire::Bytes;

use super::{
    ConnectionId, Relay,
    log::Log,
    member::{Member, Stage, Transfer},
};
use crate::{
    DropReason, Ending,
    pieces::{PIECE_BYTES, pack_all},
    protocol::{Cargo, HistoryPage, Message, encode},
};

impl Relay {
    /// Whether [`poll_message`](Self::poll_message) has something for this connection.
    pub fn has_message(&self, to: ConnectionId) -> bool {
        self.members.get(&to).is_some_and(|member| {
            !member.messages.is_empty()
                || !member.news.is_empty()
                || member.has_stale_lobby
                || member.transfer.is_some()
                || self.is_owed_history(member)
                || self.ending_for(member).is_some()
        })
    }

    /// The next message for this connection. Ask only when the transport has room for it.
    pub fn poll_message(&mut self, to: ConnectionId) -> Option<Vec<u8>> {
        let member = self.members.get(&to)?;
        if member.messages.is_empty() && member.transfer.is_none() {
            if self.is_owed_history(member) {
                self.members.get_mut(&to)?.queue_history(&self.log);
            } else if let Some(ending) = self.ending_for(member) {
                self.dismiss(to, ending.clone(), DropReason::Left);
            }
        }
        let member = self.members.get_mut(&to)?;
        if let Some(message) = member.messages.pop_front() {
            if member.stage == Stage::Leaving {
                self.members.remove(&to);
            }
            return Some(message);
        }
        if std::mem::take(&mut member.has_stale_lobby) {
            return Some(encode(&Message::Lobby(self.lobby())));
        }
        let Some(transfer) = &mut member.transfer else { return member.news.pop_front() };
        transfer.sent += 1;
        match transfer.pieces.get(transfer.sent - 1) {
            Some(piece) => Some(encode(&Message::Piece(Bytes(piece)))),
            None => member.transfer.take().map(|transfer| encode(&Message::Whole(transfer.cargo))),
        }
    }

    /// A returning player gets back into the match first.
    fn is_owed_history(&self, member: &Member) -> bool {
        !member.history.is_empty() && (member.seat.is_none() || member.plays_from.is_some() || self.ending.is_some())
    }

    /// Those who are behind hear of the end once they have run every agreed turn.
    fn ending_for(&self, member: &Member) -> Option<&Ending> {
        let has_caught_up = member.stage == Stage::Following && member.checked >= self.log.agreed();
        self.ending().filter(|ending| {
            has_caught_up || member.is_present() && matches!(ending, Ending::Desync(_) | Ending::RefereeFailed(_))
        })
    }
}

impl Member {
    fn queue_history(&mut self, log: &Log) {
        let (mut page, mut size): (HistoryPage<'_>, usize) = (Vec::new(), 0);
        while size < PIECE_BYTES
            && let Some(turn) = self.history.next()
        {
            let Some(hash) = log.hash(turn) else {
                self.history = 0..0;
                return self.tell(&Message::HistoryLost);
            };
            let record = log.record(turn);
            size += 10 + record.commands.iter().map(|(_, command)| 2 + command.0.len()).sum::<usize>();
            page.push((record, hash));
        }
        self.transfer = Some(Transfer { pieces: pack_all(&encode(&page)).into(), sent: 0, cargo: Cargo::History });
    }
}
