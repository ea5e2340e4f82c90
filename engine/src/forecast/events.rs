//! Reports each event once however often its turn is run, and later confirms or cancels it.

use std::collections::VecDeque;

use hashbrown::HashMap;

use crate::{Game, TurnNumber};

/// Names a predicted event until it is confirmed or cancelled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EventId(u64);

impl EventId {
    /// The id as a number, which no other event of its match has.
    pub fn to_bits(self) -> u64 {
        self.0
    }
}

/// How sure an event is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EventStatus {
    /// It is new, and has happened. Nothing more is said of it.
    Certain,
    /// The event is new, and rests on a guess. `Confirmed` or `Cancelled` follows.
    Predicted(EventId),
    /// The predicted event has happened, though perhaps on another turn or with other details.
    Confirmed(EventId),
    /// The predicted event has not happened.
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
    /// An update for an event that has certainly happened, for code that runs turns without a
    /// [`Forecast`](crate::Forecast).
    pub fn certain(turn: TurnNumber, event: E) -> Self {
        Self { turn, status: EventStatus::Certain, event }
    }

    /// Whether the game hears of this event for the first time. Play a sound for these alone.
    pub fn is_new(&self) -> bool {
        matches!(self.status, EventStatus::Certain | EventStatus::Predicted(_))
    }

    /// The same update of the event that `pick` returns, for a game inside another game.
    pub fn filter_map<F>(self, pick: impl FnOnce(E) -> Option<F>) -> Option<EventUpdate<F>> {
        Some(EventUpdate { turn: self.turn, status: self.status, event: pick(self.event)? })
    }

    /// The same update, with a reference to the event.
    pub fn as_ref(&self) -> EventUpdate<&E> {
        EventUpdate { turn: self.turn, status: self.status, event: &self.event }
    }
}

/// An event that the game has heard of, and that has no verdict yet.
struct Announced<E> {
    id: EventId,
    key: u64,
    turn: TurnNumber,
    event: E,
}

/// An announced event whose turn was rolled back. It waits for the new run to give an event with the same key.
struct Unmatched<E> {
    announced: Option<Announced<E>>,
    /// It means something only while a later event with its key is indexed.
    next_with_key: u32,
}

pub(super) struct EventTracker<G: Game> {
    pub updates: Vec<EventUpdate<G::Event>>,
    /// The announced events of the predicted turns, in order.
    announced: VecDeque<Announced<G::Event>>,
    unmatched: Vec<Unmatched<G::Event>>,
    /// How many of the unmatched the new run has come to.
    passed: usize,
    /// Of those that it has passed over, the first and the last with each key.
    with_key: HashMap<u64, [u32; 2]>,
    ids_given: u64,
}

impl<G: Game> EventTracker<G> {
    pub fn new() -> Self {
        let (announced, with_key) = (VecDeque::new(), HashMap::new());
        Self { updates: Vec::new(), announced, unmatched: Vec::new(), passed: 0, with_key, ids_given: 0 }
    }

    /// The turns from this one on will run again.
    pub fn roll_back_to(&mut self, turn: TurnNumber) {
        let first = self.announced.partition_point(|announced| announced.turn < turn);
        self.unmatched.extend(
            self.announced.drain(first..).map(|announced| Unmatched { announced: Some(announced), next_with_key: 0 }),
        );
        self.forget_matched();
    }

    fn forget_matched(&mut self) {
        self.unmatched.retain(|waiting| waiting.announced.is_some());
        self.with_key.clear();
        self.passed = 0;
    }

    /// Events with one key are paired off in their order. A new run mostly gives the same events in the same order, so only those
    /// that it passes over are indexed.
    fn take_unmatched(&mut self, key: u64) -> Option<EventId> {
        if let Some([first, last]) = self.with_key.get_mut(&key) {
            let waiting = &mut self.unmatched[*first as usize];
            if std::mem::replace(first, waiting.next_with_key) == *last {
                self.with_key.remove(&key);
            }
            return waiting.announced.take().map(|announced| announced.id);
        }
        while let Some(Unmatched { announced, .. }) = self.unmatched.get_mut(self.passed) {
            let index = self.passed as u32;
            self.passed += 1;
            if let Some(found) = announced.take_if(|announced| announced.key == key) {
                return Some(found.id);
            }
            let Some(other_key) = announced.as_ref().map(|announced| announced.key) else { continue };
            let [_, last] = self.with_key.entry(other_key).or_insert([index; 2]);
            self.unmatched[std::mem::replace(last, index) as usize].next_with_key = index;
        }
        None
    }

    /// Takes the events of a turn that has just run, after every turn that is already here.
    pub fn add_turn(&mut self, turn: TurnNumber, events: &[G::Event], is_guess: bool) {
        for (key, event) in events.iter().filter_map(|event| Some((G::event_key(event)?, event))) {
            let announce =
                |updates: &mut Vec<_>, status| updates.push(EventUpdate { turn, status, event: event.clone() });
            let id = match (self.take_unmatched(key), is_guess) {
                (known, false) => {
                    announce(&mut self.updates, known.map_or(EventStatus::Certain, EventStatus::Confirmed));
                    continue;
                }
                (Some(id), true) => id,
                (None, true) => {
                    self.ids_given += 1;
                    announce(&mut self.updates, EventStatus::Predicted(EventId(self.ids_given)));
                    EventId(self.ids_given)
                }
            };
            self.announced.push_back(Announced { id, key, turn, event: event.clone() });
        }
    }

    /// Confirms the events of the oldest predicted turn, and reports those without a key for the first time.
    pub fn confirm(&mut self, turn: TurnNumber, events: &[G::Event]) {
        while let Some(Announced { id, event, .. }) = self.announced.pop_front_if(|announced| announced.turn == turn) {
            self.updates.push(EventUpdate { turn, status: EventStatus::Confirmed(id), event });
        }
        let without_key = events.iter().filter(|event| G::event_key(event).is_none());
        self.updates.extend(without_key.map(|event| EventUpdate::certain(turn, event.clone())));
    }

    /// Cancels the unmatched events before `turn`. An event is given up only once its own turn is confirmed. Until then
    /// a later run may bring it back, or a later turn.
    pub fn cancel_before(&mut self, turn: TurnNumber) {
        for waiting in &mut self.unmatched {
            if let Some(Announced { id, turn, event, .. }) =
                waiting.announced.take_if(|announced| announced.turn < turn)
            {
                self.updates.push(EventUpdate { turn, status: EventStatus::Cancelled(id), event });
            }
        }
        if !self.unmatched.is_empty() {
            self.forget_matched();
        }
    }
}
