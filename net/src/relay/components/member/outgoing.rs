//! The reliable messages that wait to go to one member.
//!
//! They leave in this order: protocol messages, the state of the lobby, the pieces of a transfer, and news such as
//! chat.

use std::collections::VecDeque;

use phalanx_engine::wire::Bytes;

use crate::{
    pieces::Pieces,
    protocol::{Message, Transfer, encode},
};

/// A member is dropped when this many messages wait for it.
const MAX_UNREAD_MESSAGES: usize = 1024;
/// Others decide how much chat there is, so a slow reader loses the oldest and is not blamed.
const MAX_UNREAD_NEWS: usize = 256;

struct TransferInProgress {
    kind: Transfer,
    pieces: Pieces,
    sent: usize,
}

#[derive(Default)]
pub struct OutgoingMessages {
    messages: VecDeque<Vec<u8>>,
    has_stale_lobby: bool,
    transfer: Option<TransferInProgress>,
    news: VecDeque<Vec<u8>>,
}

impl OutgoingMessages {
    pub fn push_message(&mut self, message: &Message<'_>) {
        self.messages.push_back(encode(message));
    }

    /// Queues a message that may be lost if the member reads too slowly.
    pub fn push_news(&mut self, news: &Message<'_>) {
        self.news.drain(..(self.news.len() + 1).saturating_sub(MAX_UNREAD_NEWS));
        self.news.push_back(encode(news));
    }

    /// Notes that the member needs the state of the lobby. However often that changes, only the newest is sent.
    pub fn refresh_lobby(&mut self) {
        self.has_stale_lobby = true;
    }

    pub fn begin_transfer(&mut self, kind: Transfer, pieces: Pieces) {
        self.transfer = Some(TransferInProgress { kind, pieces, sent: 0 });
    }

    pub fn replace_all_with(&mut self, last: &Message<'_>) {
        *self = Self { messages: [encode(last)].into(), ..Self::default() };
    }

    pub fn has_message(&self) -> bool {
        !self.messages.is_empty()
    }

    pub fn is_transferring(&self) -> bool {
        self.transfer.is_some()
    }

    pub fn is_empty(&self) -> bool {
        !self.has_message() && !self.has_stale_lobby && !self.is_transferring() && self.news.is_empty()
    }

    pub fn is_full(&self) -> bool {
        self.messages.len() >= MAX_UNREAD_MESSAGES
    }

    pub fn pop_message(&mut self) -> Option<Vec<u8>> {
        self.messages.pop_front()
    }

    /// Returns whether the caller must now send the state of the lobby.
    pub fn take_lobby_refresh(&mut self) -> bool {
        std::mem::take(&mut self.has_stale_lobby)
    }

    pub fn pop_piece_or_news(&mut self) -> Option<Vec<u8>> {
        let Some(transfer) = &mut self.transfer else { return self.news.pop_front() };
        transfer.sent += 1;
        match transfer.pieces.get(transfer.sent - 1) {
            Some(piece) => Some(encode(&Message::Piece(Bytes(piece)))),
            None => self.transfer.take().map(|transfer| encode(&Message::TransferEnd(transfer.kind))),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn news_waits_until_a_transfer_has_ended() {
        let mut outgoing = OutgoingMessages::default();
        outgoing.push_news(&Message::PauseRefused);
        outgoing.begin_transfer(Transfer::Setup, [Box::from([7])].into());
        let expected = [Message::Piece(Bytes(&[7])), Message::TransferEnd(Transfer::Setup), Message::PauseRefused];
        assert_eq!(Vec::from_iter(std::iter::from_fn(|| outgoing.pop_piece_or_news())), expected.map(|it| encode(&it)));
        assert!(outgoing.is_empty());
    }
}
