//! One type for a local match, an online match and a replay.

mod lobby;

use std::{error::Error, io, path::Path};

pub use lobby::SeatInfo;
use phalanx_engine::{
    EventUpdate, Game, MatchSetup, Moment, PlayerId, SetupError, Simulation, SimulationError, TurnNumber,
};
use phalanx_net::{Phase, RequestError, SubmitError};
use phalanx_replays::{ReplayError, SaveError};

use crate::{Finished, LocalMatch, ReplayMatch};
#[cfg(feature = "quic")]
use crate::{OnlineError, OnlineMatch};

/// A local match, an online match or a replay, for a game or a binding that has one frame loop for all three. Make one with
/// `into`, and match on it for what only one kind can do.
///
/// ```
/// use phalanx_engine::Game;
/// use phalanx_session::{AnyMatch, MatchError};
///
/// fn frame<G: Game>(game: &mut AnyMatch<G>) -> Result<(), MatchError> {
///     while game.step()? {
///         for update in game.events() { /* play a sound */ }
///     }
///     if let Some(shown) = game.shown() { /* draw `shown.state` */ }
///     Ok(())
/// }
/// ```
#[non_exhaustive]
pub enum AnyMatch<G: Game> {
    /// Single player.
    Local(Box<LocalMatch<G>>),
    /// A match over UDP.
    #[cfg(feature = "quic")]
    Online(Box<OnlineMatch<G>>),
    /// A replay.
    Replay(Box<ReplayMatch<G>>),
}

/// Why a call of an [`AnyMatch`] failed. [`error_text`] gives it with its causes.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum MatchError {
    /// This kind of match cannot do that.
    #[error("{0}")]
    Unsupported(&'static str),
    /// A value was refused.
    #[error(transparent)]
    Setup(#[from] SetupError),
    /// A command was refused. The match is unharmed.
    #[error(transparent)]
    Submit(#[from] SubmitError),
    /// A request was refused. The match is unharmed.
    #[error(transparent)]
    Request(#[from] RequestError),
    /// The game cannot run.
    #[error(transparent)]
    Simulation(#[from] SimulationError),
    /// The online match failed.
    #[cfg(feature = "quic")]
    #[error(transparent)]
    Online(#[from] OnlineError),
    /// The replay cannot be played.
    #[error(transparent)]
    Replay(#[from] ReplayError),
    /// The game cannot be saved or loaded.
    #[error(transparent)]
    Save(#[from] SaveError),
    /// The replay cannot be written.
    #[error("cannot write the replay")]
    WriteReplay(#[source] io::Error),
}

/// An error and its causes as one message, for a host that has only text.
pub fn error_text(error: &dyn Error) -> String {
    let causes = std::iter::successors(error.source(), |&cause| cause.source());
    causes.fold(error.to_string(), |text, cause| format!("{text}: {cause}"))
}

impl<G: Game> From<LocalMatch<G>> for AnyMatch<G> {
    fn from(game: LocalMatch<G>) -> Self {
        Self::Local(game.into())
    }
}

#[cfg(feature = "quic")]
impl<G: Game> From<OnlineMatch<G>> for AnyMatch<G> {
    fn from(game: OnlineMatch<G>) -> Self {
        Self::Online(game.into())
    }
}

impl<G: Game> From<ReplayMatch<G>> for AnyMatch<G> {
    fn from(game: ReplayMatch<G>) -> Self {
        Self::Replay(game.into())
    }
}

/// Matches on the three kinds, of which the online one needs a feature.
macro_rules! by_kind {
    ($any:expr, $game:ident => $local:expr, $online:expr, $replay:expr) => {
        match $any {
            #[allow(unused_variables, reason = "some kinds answer without the match")]
            AnyMatch::Local($game) => $local,
            #[cfg(feature = "quic")]
            #[allow(unused_variables, reason = "some kinds answer without the match")]
            AnyMatch::Online($game) => $online,
            #[allow(unused_variables, reason = "some kinds answer without the match")]
            AnyMatch::Replay($game) => $replay,
        }
    };
    ($any:expr, $game:ident => $all:expr) => {
        by_kind!($any, $game => $all, $all, $all)
    };
}
use by_kind;

const NO_COMMANDS: MatchError = MatchError::Unsupported("a replay takes no commands");

impl<G: Game> AnyMatch<G> {
    /// Gives a command for the first turn that is still open.
    pub fn submit(&mut self, command: &G::Command) -> Result<(), MatchError> {
        by_kind!(self, game => Ok(game.submit(command)?), Ok(game.submit(command)?), Err(NO_COMMANDS))
    }

    /// Gives up, after the commands that were submitted so far.
    pub fn resign(&mut self) -> Result<(), MatchError> {
        by_kind!(self, game => Ok(game.resign()?), Ok(game.resign()?), Err(NO_COMMANDS))
    }

    /// Shows the next turn if it is due. Returns whether it did anything, so call it until it is false.
    pub fn step(&mut self) -> Result<bool, MatchError> {
        by_kind!(self, game => Ok(game.step()?))
    }

    /// Runs the next turn of a local match or a replay now, also in a pause. Returns false if there is none.
    pub fn advance(&mut self) -> Result<bool, MatchError> {
        by_kind!(self, game =>
            if game.is_over() { Ok(game.step()?) } else { Ok(game.advance().map(|()| true)?) },
            Err(MatchError::Unsupported("the relay paces an online match")),
            Ok(game.advance()?))
    }

    /// What to draw. An online match has none until it is loaded.
    pub fn shown(&self) -> Option<Moment<'_, G>> {
        by_kind!(self, game => game.shown(), game.shown(), Some(game.simulation().into()))
    }

    /// The events of the last step.
    pub fn events(&self) -> impl Iterator<Item = EventUpdate<&G::Event>> + Clone {
        let local = if let Self::Local(game) = self { Some(game.events()) } else { None };
        let replay = if let Self::Replay(game) = self { Some(game.events()) } else { None };
        let events = local.into_iter().flatten().chain(replay.into_iter().flatten());
        #[cfg(feature = "quic")]
        let events =
            events.chain(if let Self::Online(game) = self { Some(game.events()) } else { None }.into_iter().flatten());
        events
    }

    /// The confirmed state, with its turn and its hash. With prediction it is behind what is [`shown`](Self::shown).
    pub fn simulation(&self) -> Option<&Simulation<G>> {
        by_kind!(self, game => Some(game.simulation()), game.session().simulation(), Some(game.simulation()))
    }

    /// The match's setup, once it is loaded.
    pub fn setup(&self) -> Option<&MatchSetup<G::Setup>> {
        by_kind!(self, game => Some(game.setup()), game.session().setup(), Some(game.setup()))
    }

    /// This side's seat, if it has one.
    pub fn player(&self) -> Option<PlayerId> {
        by_kind!(self, game => game.player(), game.player(), None)
    }

    /// How far the match has come for this side. It is [`Phase::Ended`] a moment before an online match [is over](Self::is_over).
    pub fn phase(&self) -> Phase {
        let offline = match self.player() {
            _ if self.is_over() => Phase::Ended,
            Some(_) => Phase::Playing,
            None => Phase::Watching,
        };
        by_kind!(self, game => offline, game.session().line_ref().read_client(|client| client.phase()), offline)
    }

    /// The share of the shown turn's time that has passed, from 0 to 1.
    pub fn turn_progress(&self) -> f32 {
        by_kind!(self, game => game.turn_progress())
    }

    /// Pauses or ends a pause. Online it asks the relay to.
    pub fn set_paused(&mut self, is_paused: bool) -> Result<(), MatchError> {
        by_kind!(self, game => game.set_paused(is_paused)?, game.set_paused(is_paused)?, game.set_paused(is_paused));
        Ok(())
    }

    /// Whether a pause holds the next turn back.
    pub fn is_paused(&self) -> bool {
        by_kind!(self, game =>
            game.is_paused(),
            {
                let (now, line) = (game.now(), game.session().line_ref());
                matches!(line.read_client(|client| client.waiting(now)), Some(phalanx_net::Waiting::Paused(_)))
            },
            game.is_paused())
    }

    /// Runs a local match or a replay this many times as fast as its rate, within [`SPEEDS`](crate::SPEEDS).
    pub fn set_speed(&mut self, speed: f64) -> Result<(), MatchError> {
        by_kind!(self, game =>
            Ok(game.set_speed(speed)?),
            Err(MatchError::Unsupported("the relay paces an online match")),
            Ok(game.set_speed(speed)?))
    }

    /// The speed, which is 1 at first.
    pub fn speed(&self) -> f64 {
        by_kind!(self, game => game.speed(), 1.0, game.speed())
    }

    /// Goes to the point of a replay at which `turns` turns have run, or to its end.
    pub fn seek(&mut self, turns: TurnNumber) -> Result<(), MatchError> {
        let Self::Replay(game) = self else { return Err(MatchError::Unsupported("only a replay can seek")) };
        Ok(game.seek(turns)?)
    }

    /// How many turns a replay has.
    pub fn length(&self) -> Option<TurnNumber> {
        if let Self::Replay(game) = self { Some(game.length()) } else { None }
    }

    /// Saves a local match to a file, for [`LocalMatch::load_from`].
    pub fn save_to(&self, path: impl AsRef<Path>) -> Result<(), MatchError> {
        let refusal =
            MatchError::Unsupported("only a local match can be saved: an online one is resumed from its replay");
        if let Self::Local(game) = self { Ok(game.save_to(path)?) } else { Err(refusal) }
    }

    /// Writes a local match's replay so far to a file. It works after the game has failed in a turn, too.
    pub fn save_replay_to(&self, path: impl AsRef<Path>) -> Result<(), MatchError> {
        let refusal = MatchError::Unsupported(
            "only a local match writes its replay on request: an online one has it in its folder",
        );
        let Self::Local(game) = self else { return Err(refusal) };
        game.save_replay_to(path).map_err(MatchError::WriteReplay)
    }

    /// Leaves the match. Go on stepping until it [is over](Self::is_over).
    pub fn leave(&mut self) {
        by_kind!(self, game => game.leave());
    }

    /// Whether the match has ended for this side, with its files complete. A replay is over while it is at its end.
    pub fn is_over(&self) -> bool {
        by_kind!(self, game => game.is_over())
    }

    /// Says how the match ended, and keeps it for a last look. Before the match [is over](Self::is_over) this leaves it, and
    /// online it then waits for the disk and for the others to be told.
    pub fn close(&mut self) -> Result<Finished, MatchError> {
        if !self.is_over() {
            self.leave();
        }
        by_kind!(self, game =>
            Ok(Finished::offline(game.simulation())),
            Ok(game.close()?),
            Ok(Finished::offline(game.simulation())))
    }

    /// The online match, for its ticket, code, statistics and client.
    #[cfg(feature = "quic")]
    pub fn online(&mut self) -> Result<&mut OnlineMatch<G>, MatchError> {
        if let Self::Online(game) = self { Ok(game) } else { Err(MatchError::Unsupported("the match is not online")) }
    }
}
