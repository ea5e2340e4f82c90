//! Closes the matches that were dropped before their end, without holding up a frame.

use std::{
    sync::{Arc, Mutex, PoisonError, Weak, mpsc},
    thread::{self, JoinHandle},
};

use bevy_ecs::prelude::*;
use phalanx::{AnyMatch, Finished, MatchError};

use crate::{BevyGame, MatchClosed};

type Closed = Result<Finished, MatchError>;

/// A drop waits for the threads, which would die with the process. So the app's end leaves every match in good order, by
/// whichever way it comes, and in whichever order its resources go.
#[derive(Default)]
pub(crate) struct Threads(Mutex<Vec<JoinHandle<Option<Closed>>>>);

#[derive(Resource, Default)]
pub(crate) struct Closing(pub Arc<Threads>);

/// Closes the match on a thread, or here if the app is gone or no thread can be had.
pub(crate) fn close<G: BevyGame>(threads: &Weak<Threads>, mut game: AnyMatch<G>) {
    let (sender, receiver) = mpsc::channel::<AnyMatch<G>>();
    let work = move || receiver.recv().ok().map(|mut game| game.close());
    if let Some(threads) = threads.upgrade()
        && let Ok(thread) = thread::Builder::new().name("phalanx-close".into()).spawn(work)
    {
        sender.send(game).ok();
        threads.0.lock().unwrap_or_else(PoisonError::into_inner).push(thread);
    } else {
        log_failure(game.close());
    }
}

/// Nobody is left to read a message.
fn log_failure(closed: Closed) {
    if let Err(error) = closed {
        tracing::error!("the match was not closed in good order: {}", phalanx::error_text(&error));
    }
}

pub(crate) fn report_closed(closing: Res<Closing>, mut closed: MessageWriter<MatchClosed>) {
    let mut threads = closing.0.0.lock().unwrap_or_else(PoisonError::into_inner);
    let done = threads.extract_if(.., |thread| thread.is_finished());
    closed.write_batch(done.filter_map(|thread| thread.join().ok()?).map(MatchClosed));
}

impl Drop for Threads {
    fn drop(&mut self) {
        let threads = self.0.get_mut().unwrap_or_else(PoisonError::into_inner);
        for closed in threads.drain(..).filter_map(|thread| thread.join().ok()?) {
            log_failure(closed);
        }
    }
}
