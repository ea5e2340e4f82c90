//! Tells each event once, however often its turn is run.

use std::collections::VecDeque;

use hashbrown::HashMap;

use crate::{Game, TurnNumber};

/// Names a predicted event until it is confirmed or cancelled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EventId(u64);

/// How sure an event is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EventStatus {
    /// It is new, and has happened. Nothing more is said of it.
    Certain,
    /// It is new, and rests on a guess. One of the next two follows.
    Predicted(EventId),
    /// The predicted event has happened, though perhaps on another turn or with other details.
    Confirmed(EventId),
    /// It has not.
    Cancelled(EventId),
}

/// An event, or the verdict on one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct EventUpdate<E> {
    /// The turn of the event.
    pub turn: TurnNumber,
    /// How sure it is.
    pub status: EventStatus,
    /// The event, as it was last run.
    pub event: E,
}

impl<E> EventUpdate<E> {
    /// An event of a turn that was never predicted.
    #[doc(hidden)]
    pub fn certain(turn: TurnNumber, event: E) -> Self {
        Self { turn, status: EventStatus::Certain, event }
    }

    /// Whether the game hears of this event for the first time. Play a sound for these alone.
    pub fn is_new(&self) -> bool {
        matches!(self.status, EventStatus::Certain | EventStatus::Predicted(_))
    }

    /// The same update, with the event lent.
    pub fn as_ref(&self) -> EventUpdate<&E> {
        EventUpdate { turn: self.turn, status: self.status, event: &self.event }
    }
}

/// An event that the game has heard of, and that has no verdict yet.
struct Told<E> {
    id: EventId,
    key: u64,
    turn: TurnNumber,
    event: E,
}

/// One whose turn was disproved. It waits for an event with its key.
struct Stray<E> {
    told: Option<Told<E>>,
    next_with_key: Option<u32>,
}

pub(super) struct Ledger<G: Game> {
    pub updates: Vec<EventUpdate<G::Event>>,
    /// Those of the predicted turns, in order.
    told: VecDeque<Told<G::Event>>,
    strays: Vec<Stray<G::Event>>,
    first_with_key: HashMap<u64, Option<u32>>,
    ids_given: u64,
}

impl<G: Game> Ledger<G> {
    pub fn new() -> Self {
        let (told, first_with_key) = (VecDeque::new(), HashMap::new());
        Self { updates: Vec::new(), told, strays: Vec::new(), first_with_key, ids_given: 0 }
    }

    /// The turns from this one on will run again.
    pub fn unsettle(&mut self, turn: TurnNumber) {
        let first = self.told.partition_point(|told| told.turn < turn);
        self.strays.extend(self.told.drain(first..).map(|told| Stray { told: Some(told), next_with_key: None }));
        self.index_strays();
    }

    /// Events with one key are paired off in their order.
    fn index_strays(&mut self) {
        self.strays.retain(|stray| stray.told.is_some());
        self.first_with_key.clear();
        for (index, Stray { told, next_with_key }) in self.strays.iter_mut().enumerate().rev() {
            *next_with_key = told.as_ref().and_then(|told| self.first_with_key.insert(told.key, Some(index as u32))?);
        }
    }

    fn take_stray(&mut self, key: u64) -> Option<EventId> {
        let first = self.first_with_key.get_mut(&key)?;
        let stray = &mut self.strays[(*first)? as usize];
        *first = stray.next_with_key;
        stray.told.take().map(|told| told.id)
    }

    /// Takes the events of a turn that has just run, after every turn that is already here.
    pub fn enter(&mut self, turn: TurnNumber, events: &[G::Event], is_guess: bool) {
        for (key, event) in events.iter().filter_map(|event| Some((G::event_key(event)?, event))) {
            let tell = |updates: &mut Vec<_>, status| updates.push(EventUpdate { turn, status, event: event.clone() });
            let id = match (self.take_stray(key), is_guess) {
                (known, false) => {
                    tell(&mut self.updates, known.map_or(EventStatus::Certain, EventStatus::Confirmed));
                    continue;
                }
                (Some(id), true) => id,
                (None, true) => {
                    self.ids_given += 1;
                    tell(&mut self.updates, EventStatus::Predicted(EventId(self.ids_given)));
                    EventId(self.ids_given)
                }
            };
            self.told.push_back(Told { id, key, turn, event: event.clone() });
        }
    }

    /// The oldest turn is true, and these are its events.
    pub fn confirm(&mut self, turn: TurnNumber, events: &[G::Event]) {
        while let Some(Told { id, event, .. }) = self.told.pop_front_if(|told| told.turn == turn) {
            self.updates.push(EventUpdate { turn, status: EventStatus::Confirmed(id), event });
        }
        let without_key = events.iter().filter(|event| G::event_key(event).is_none());
        self.updates.extend(without_key.map(|event| EventUpdate::certain(turn, event.clone())));
    }

    /// A stray is given up only once its own turn is confirmed. Until then a later run may bring it back, or a later turn.
    pub fn cancel_before(&mut self, turn: TurnNumber) {
        for stray in &mut self.strays {
            if let Some(Told { id, turn, event, .. }) = stray.told.take_if(|told| told.turn < turn) {
                self.updates.push(EventUpdate { turn, status: EventStatus::Cancelled(id), event });
            }
        }
        if !self.strays.is_empty() {
            self.index_strays();
        }
    }
}
