//! Opens a match without holding up a frame.

use std::{
    panic::resume_unwind,
    thread::{self, JoinHandle},
};

use bevy_ecs::prelude::*;
use phalanx::{AnyMatch, MatchError, OnlineError, OnlineMatch, OnlineOptions};

use crate::{BevyGame, Match, MatchEnded};

/// A match that is being opened on a thread. Insert it, and the plugin later replaces it with the [`Match`], or removes it and
/// sends the error as [`MatchEnded`]. To give up, remove it.
#[derive(Resource)]
pub struct Opening<G: BevyGame>(Result<JoinHandle<Result<AnyMatch<G>, MatchError>>, OnlineError>);

impl<G: BevyGame> Opening<G> {
    /// Runs a call that may wait for the hub or the disk, such as `OnlineMatch::host_on_fleet` or `LocalMatch::load_from`.
    pub fn new<M: Into<AnyMatch<G>>, E: Into<MatchError>>(
        open: impl FnOnce() -> Result<M, E> + Send + 'static,
    ) -> Self {
        // The game starts on this thread, which therefore gets as much stack as a main thread may have.
        let thread = thread::Builder::new().name("phalanx-open".into()).stack_size(8 << 20);
        Self(thread.spawn(|| open().map(M::into).map_err(E::into)).map_err(OnlineError::Thread))
    }

    /// Joins a match by its ticket or its code. With the same options as before, it takes the seat back after a crash.
    pub fn join(ticket_or_code: impl Into<String>, options: OnlineOptions) -> Self {
        let text = ticket_or_code.into();
        Self::new(move || OnlineMatch::<G>::join(&text, options))
    }
}

pub(crate) fn finish_opening<G: BevyGame>(world: &mut World) {
    let is_done = |opening: &Opening<G>| opening.0.as_ref().ok().is_none_or(JoinHandle::is_finished);
    if !world.get_resource().is_some_and(is_done) {
        return;
    }
    let Some(Opening(thread)) = world.remove_resource::<Opening<G>>() else { return };
    match thread.map_err(MatchError::from).and_then(|it| it.join().unwrap_or_else(|panic| resume_unwind(panic))) {
        Ok(game) => world.insert_resource(Match::new(game)),
        Err(error) => drop(world.write_message(MatchEnded(Err(error)))),
    }
}
