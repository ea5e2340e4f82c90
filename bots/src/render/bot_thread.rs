//! A bot that plays a seat of an online match from the host's process.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread::{self, JoinHandle},
};

use phalanx_engine::PlayerId;
use phalanx_rts::RtsGame;
use phalanx_session::{OnlineError, OnlineMatch, OnlineOptions};

use crate::Entrant;

/// A drop makes the bot leave, and does not wait for that.
pub(super) struct BotThread {
    stays: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl BotThread {
    /// Takes this seat, which may be that of a dropped player, or else the first free one.
    pub fn start<G: RtsGame>(
        host: &mut OnlineMatch<G>,
        bot: &Entrant,
        seat: Option<PlayerId>,
    ) -> Result<(Self, Option<PlayerId>), OnlineError> {
        let mut options = OnlineOptions::new(bot.name());
        // The bot ends with this process, so it never rejoins.
        (options.token_folder, options.required_seat) = (None, seat);
        let mut side = match seat.filter(|seat| host.vacant_seats().contains(seat)) {
            Some(seat) => host.stand_in(seat, options)?,
            None => host.add_player(options)?,
        };
        let (seat, bot, stays) = (side.player().or(seat), bot.clone(), Arc::new(AtomicBool::new(true)));
        let flag = stays.clone();
        // The host's own side hears of whatever ends the bot's.
        let play = move || drop(bot.play_online(&mut side, || flag.load(Ordering::Relaxed)));
        let thread = thread::Builder::new().name("phalanx-bot".into()).spawn(play).map_err(OnlineError::Thread)?;
        Ok((Self { stays, thread: Some(thread) }, seat))
    }

    pub fn stop(&self) {
        self.stays.store(false, Ordering::Relaxed);
    }

    pub fn join(mut self) {
        self.stop();
        self.thread.take().map(JoinHandle::join);
    }
}

impl Drop for BotThread {
    fn drop(&mut self) {
        self.stop();
    }
}
