//! A match of any kind with its renderer's view and its bots.

use std::time::Duration;

use phalanx_engine::{Moment, PlayerId, SetupError, TurnNumber};
use phalanx_net::Phase;
use phalanx_rts::{RtsGame, World};
use phalanx_session::{AnyMatch, Clock, Finished, MatchError};

#[cfg(feature = "quic")]
use super::bot_thread::BotThread;
use super::{FlatEvent, RenderView, UnitArrays};
use crate::{Briefing, Entrant, View};

/// An update begins no further step after this long. So a window still answers while its player catches up on a match.
pub const LONGEST_UPDATE: Duration = Duration::from_millis(50);

/// An [`AnyMatch`] of the RTS that keeps a [`RenderView`] up to date. In each frame call [`update`](Self::update), and then read
/// the [`events`](Self::events) and the [`units`](Self::units).
pub struct RtsMatch<G: RtsGame = World> {
    game: AnyMatch<G>,
    view: Option<RenderView>,
    /// Whose fog one without a seat looks through.
    watched: Option<PlayerId>,
    nothing: UnitArrays,
    clock: Clock,
    last_frame: Duration,
    local_bots: Vec<PlayerId>,
    #[cfg(feature = "quic")]
    online_bots: Vec<BotThread>,
}

impl<G: RtsGame> RtsMatch<G> {
    /// Takes a local match, an online match or a replay.
    pub fn new(game: impl Into<AnyMatch<G>>) -> Self {
        let mut game = Self {
            game: game.into(),
            view: None,
            watched: None,
            nothing: UnitArrays::default(),
            clock: Clock::default(),
            last_frame: Duration::ZERO,
            local_bots: Vec::new(),
            #[cfg(feature = "quic")]
            online_bots: Vec::new(),
        };
        game.follow(false);
        game
    }

    /// The match, for its state, its seats and its result.
    pub fn game(&self) -> &AnyMatch<G> {
        &self.game
    }

    /// The match, for commands, the pace, the lobby and saving. Step and seek through this type, so that the view follows.
    pub fn game_mut(&mut self) -> &mut AnyMatch<G> {
        &mut self.game
    }

    /// The match's phase, except that it is loading for as long as there is nothing to draw.
    pub fn phase(&self) -> Phase {
        match self.game.phase() {
            Phase::Playing | Phase::Watching if self.view.is_none() => Phase::Loading,
            phase => phase,
        }
    }

    /// Takes the steps that are due, for up to [`LONGEST_UPDATE`], and replaces the [`events`](Self::events). Returns whether
    /// anything changed.
    pub fn update(&mut self) -> Result<bool, MatchError> {
        self.clear_events();
        let (began, mut has_changed) = (self.clock.now(), false);
        while self.game.step()? {
            self.follow(true);
            has_changed = true;
            // The other kinds end a frame by themselves.
            let is_online = !matches!(self.game, AnyMatch::Local(_) | AnyMatch::Replay(_));
            if is_online && self.clock.now() - began >= LONGEST_UPDATE {
                break;
            }
        }
        Ok(has_changed)
    }

    /// Like [`update`](Self::update), for exactly one turn of a local match or a replay, whatever the clock says.
    pub fn advance(&mut self) -> Result<bool, MatchError> {
        self.clear_events();
        let has_run = self.game.advance()?;
        if has_run {
            self.follow(true);
        }
        Ok(has_run)
    }

    /// Goes to the point of a replay at which `turns` turns have run, or to its end.
    pub fn seek(&mut self, turns: TurnNumber) -> Result<(), MatchError> {
        let result = self.game.seek(turns);
        // A seek that fails has still moved.
        if let Some(view) = self.view.as_mut().filter(|_| self.game.length().is_some()) {
            view.units.reset();
            view.events.clear();
            self.follow(false);
        }
        result
    }

    /// Lets one who has no seat look through a player's fog, or with `None` see everything, as at first.
    pub fn watch(&mut self, player: Option<PlayerId>) -> Result<(), MatchError> {
        if self.game.player().is_some() {
            return Err(MatchError::Unsupported("a player sees only what their own team does"));
        }
        let seats = self.game.seats().len();
        if let Some(player) = player.filter(|player| player.index() >= seats) {
            return Err(
                SetupError::new(format!("the match has {seats} seats, counted from 0, so no seat {player}")).into()
            );
        }
        self.watched = player;
        self.follow(false);
        Ok(())
    }

    fn clear_events(&mut self) {
        if let Some(view) = &mut self.view {
            view.events.clear();
        }
    }

    fn follow(&mut self, with_events: bool) {
        let Some((shown, setup)) = self.game.shown().zip(self.game.setup()) else { return };
        let viewer = self.game.player().or(self.watched);
        self.view.take_if(|view| view.viewer() != viewer);
        let view = self.view.get_or_insert_with(|| RenderView::new(&G::world_setup(setup), viewer));
        let events = self.game.events().filter(|_| with_events).filter_map(|update| update.filter_map(G::world_event));
        view.follow(G::world_moment(shown), events);
    }

    /// The units to draw now. There are none until the match is loaded.
    pub fn units(&mut self) -> &UnitArrays {
        let now = self.clock.now();
        let elapsed = now.saturating_sub(std::mem::replace(&mut self.last_frame, now));
        // In a pause, and so after a single turn in one, the last turn is shown whole.
        let is_still = self.game.is_over() || self.game.is_paused();
        let progress = if is_still { 1.0 } else { self.game.turn_progress() };
        self.view.as_mut().map_or(&self.nothing, |view| view.units.frame(elapsed, progress))
    }

    /// The events of the last [`update`](Self::update) that the viewer may know of.
    pub fn events(&self) -> &[FlatEvent] {
        self.view.as_ref().map_or(&[], |view| &view.events)
    }

    /// The view, for the rules, the map and the fog, with the world that it shows. There is none until the match is loaded.
    pub fn view(&self) -> Option<(&RenderView, Moment<'_, World>)> {
        self.view.as_ref().zip(self.game.shown().map(G::world_moment))
    }

    /// The rules, the map and the teams, once the match is loaded.
    pub fn briefing(&self) -> Option<&Briefing> {
        self.view.as_ref().map(RenderView::briefing)
    }

    /// See [`RenderView::details`].
    pub fn details(&mut self) -> Option<&View> {
        self.view.as_mut()?.details(G::world_moment(self.game.shown()?))
    }

    /// Lets a bot play this seat, or else the first free one, and returns the seat. Online only the host can, and the bot runs on
    /// a thread. There it can also stand in for a dropped player, until they return.
    pub fn add_bot(&mut self, bot: &Entrant, seat: Option<PlayerId>) -> Result<PlayerId, MatchError> {
        let full = || MatchError::from(SetupError::new("no seat is free"));
        match &mut self.game {
            AnyMatch::Local(game) => {
                let (setup, own) = (G::world_setup(game.setup()), game.player());
                let is_free = |seat: &PlayerId| Some(*seat) != own && !self.local_bots.contains(seat);
                let seat = seat.or_else(|| setup.terms.seats().find(is_free)).ok_or_else(full)?;
                if Some(seat) == own || seat.0 >= setup.terms.players {
                    return Err(SetupError::new(format!("seat {seat} is the player's, or is not in the match")).into());
                }
                game.set_bot(seat, bot.name(), bot.pilot(Briefing::new(&setup, seat)))?;
                self.local_bots.push(seat);
                Ok(seat)
            }
            #[cfg(feature = "quic")]
            AnyMatch::Online(game) => {
                let (thread, seat) = BotThread::start(game, bot, seat)?;
                self.online_bots.push(thread);
                seat.ok_or_else(full)
            }
            _ => Err(MatchError::Unsupported("a replay takes no bots")),
        }
    }

    /// After a load, gives each seat that had the name of one of the roster's bots back to that bot, with what it remembered.
    pub fn restore_bots(&mut self, roster: &crate::Roster) -> Result<(), MatchError> {
        for (seat, info) in (0..).map(PlayerId).zip(self.game.seats()) {
            let bot = info.and_then(|info| roster.find(&info.name).ok());
            if let Some(bot) = bot.filter(|_| Some(seat) != self.game.player()) {
                self.add_bot(bot, Some(seat))?;
            }
        }
        Ok(())
    }

    /// Like [`AnyMatch::close`]. It also waits for the threads of the bots, as a library must before it is unloaded.
    pub fn close(&mut self) -> Result<Finished, MatchError> {
        #[cfg(feature = "quic")]
        for bot in self.online_bots.iter().filter(|_| !self.game.is_over()) {
            bot.stop();
        }
        let finished = self.game.close();
        #[cfg(feature = "quic")]
        for bot in self.online_bots.drain(..) {
            bot.join();
        }
        finished
    }
}
