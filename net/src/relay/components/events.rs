//! The events that a relay keeps for its operator to read.

use std::collections::VecDeque;

use phalanx_engine::{PlayerId, TurnNumber};

use crate::DropReason;

const MAX_UNREAD_EVENTS: usize = 256;

/// Something that a relay's operator may want to know. A seat of `None` is a spectator.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RelayEvent {
    /// Someone with this name joined or came back.
    Joined(Option<PlayerId>, String),
    /// Someone left or was dropped.
    Dropped(Option<PlayerId>, DropReason),
    /// Turn 0 is scheduled.
    Started,
    /// This player paused.
    Paused(PlayerId),
    /// The pause is over.
    Resumed,
    /// Someone's hash of this turn is not the referee's, and they are being healed.
    Diverged(Option<PlayerId>, TurnNumber),
    /// This relay has taken the match over, and goes on with this turn.
    TookOver(TurnNumber),
}

#[derive(Default)]
pub struct Events(VecDeque<RelayEvent>);

impl Events {
    /// Adds an event, and forgets the oldest if too many are unread.
    pub fn push(&mut self, event: RelayEvent) {
        self.0.drain(..(self.0.len() + 1).saturating_sub(MAX_UNREAD_EVENTS));
        self.0.push_back(event);
    }

    pub fn pop(&mut self) -> Option<RelayEvent> {
        self.0.pop_front()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_newest_events_are_kept() {
        let mut events = Events::default();
        for turn in 0..=MAX_UNREAD_EVENTS as TurnNumber {
            events.push(RelayEvent::Diverged(None, turn));
        }
        assert_eq!(events.pop(), Some(RelayEvent::Diverged(None, 1)));
    }
}
