//! The match as a resource.

use std::{
    ops::{Deref, DerefMut},
    sync::{
        Weak,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use bevy_ecs::prelude::*;
use phalanx::{AnyMatch, MatchError, SeatInfo, engine::TurnNumber, net::Phase};

use crate::{BevyGame, closing};

/// A local match, an online match or a replay. Insert it, and the plugin steps it in each frame.
///
/// It has the methods of [`AnyMatch`], such as `submit`, `shown`, `set_paused` and `online`. Leave `step` and `close` to the plugin.
/// It counts as changed in each frame in which it has stepped.
///
/// To leave, remove or replace it. It then closes in the background, and sends [`MatchClosed`](crate::MatchClosed). When the app ends,
/// it waits until its files are complete and the others have been told.
#[derive(Resource)]
pub struct Match<G: BevyGame> {
    /// After stepping for this long in a frame, the plugin leaves the rest to the next. So the window still answers while a player
    /// who has rejoined catches up. By default it is 50 ms.
    pub frame_budget: Duration,
    /// Only a drop takes it.
    game: Option<AnyMatch<G>>,
    pub(crate) timeline: Timeline,
    /// How many steps the plugin has taken.
    pub(crate) steps: u64,
    pub(crate) asked_turns: u32,
    pub(crate) told: Told,
    pub(crate) closing: Weak<closing::Threads>,
}

/// Tells whether what is shown follows from what was shown before.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Timeline {
    /// Bevy reports a resource that replaces another as merely changed, so each match has a number.
    pub match_number: u64,
    seeks: u64,
}

/// What the app has last been told.
#[derive(Default)]
pub(crate) struct Told {
    pub phase: Option<Phase>,
    pub seats: Vec<Option<SeatInfo>>,
    pub has_ended: bool,
}

impl<G: BevyGame> Match<G> {
    /// Takes a `LocalMatch`, an `OnlineMatch` or a `ReplayMatch`.
    pub fn new(game: impl Into<AnyMatch<G>>) -> Self {
        static MATCHES: AtomicU64 = AtomicU64::new(0);
        Self {
            frame_budget: Duration::from_millis(50),
            game: Some(game.into()),
            timeline: Timeline { match_number: MATCHES.fetch_add(1, Ordering::Relaxed), seeks: 0 },
            steps: 0,
            asked_turns: 0,
            told: Told::default(),
            closing: Weak::new(),
        }
    }

    /// Goes to the point of a replay at which `turns` turns have run, or to its end. Entities jump there, and no events are sent.
    pub fn seek(&mut self, turns: TurnNumber) -> Result<(), MatchError> {
        if self.length().is_some() {
            self.timeline.seeks += 1;
            self.told.has_ended = false;
        }
        AnyMatch::seek(self, turns)
    }

    /// Runs one more turn of a local match or a replay in the next frame, also in a pause.
    pub fn advance(&mut self) -> Result<(), MatchError> {
        if self.online().is_ok() {
            return Err(MatchError::Unsupported("the relay paces an online match"));
        }
        self.asked_turns = self.asked_turns.saturating_add(1);
        Ok(())
    }

    /// How much of the last turn's move to show.
    pub(crate) fn drawn_progress(&self) -> f32 {
        if self.is_over() || self.is_paused() { 1.0 } else { self.turn_progress() }
    }
}

impl<G: BevyGame> Deref for Match<G> {
    type Target = AnyMatch<G>;

    fn deref(&self) -> &AnyMatch<G> {
        self.game.as_ref().expect("only a drop takes the match")
    }
}

impl<G: BevyGame> DerefMut for Match<G> {
    fn deref_mut(&mut self) -> &mut AnyMatch<G> {
        self.game.as_mut().expect("only a drop takes the match")
    }
}

impl<G: BevyGame> Drop for Match<G> {
    fn drop(&mut self) {
        if let Some(game) = self.game.take().filter(|_| !self.told.has_ended) {
            closing::close(&self.closing, game);
        }
    }
}
