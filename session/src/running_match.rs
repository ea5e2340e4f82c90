//! The calls that a frame loop makes, whether the match is local or online.

use std::error::Error;

use phalanx_engine::{EventUpdate, Game, Moment, PlayerId};
use phalanx_net::{RequestError, SubmitError};

use crate::Finished;

/// The error of either kind of match.
pub type AnyError = Box<dyn Error + Send + Sync>;

/// A [`LocalMatch`](crate::LocalMatch) or an `OnlineMatch`. Both have these methods of their own too, and describe them.
///
/// ```
/// use phalanx_engine::Game;
/// use phalanx_session::{AnyError, RunningMatch};
///
/// /// Returns false once the match is over.
/// fn frame<G: Game>(game: &mut dyn RunningMatch<G>, clicks: &[G::Command]) -> Result<bool, AnyError> {
///     for command in clicks {
///         game.submit(command).ok(); // A click in the lobby or after the end is refused, which does no harm.
///     }
///     while game.step()? {
///         for update in game.events() { /* play a sound */ }
///     }
///     if let Some(shown) = game.shown() { /* draw `shown.state` */ }
///     Ok(!game.is_over())
/// }
/// ```
pub trait RunningMatch<G: Game> {
    /// Gives a command for the first turn that is still open.
    fn submit(&mut self, command: &G::Command) -> Result<(), SubmitError>;

    /// Shows the next turn if it is due. Returns whether it did anything, so call it until it is false.
    fn step(&mut self) -> Result<bool, AnyError>;

    /// What to draw. There is none until the match is loaded.
    fn shown(&self) -> Option<Moment<'_, G>>;

    /// The events of the last step.
    fn events(&self) -> Vec<EventUpdate<&G::Event>>;

    /// This side's seat, once it has one.
    fn player(&self) -> Option<PlayerId>;

    /// The share of the shown turn's time that has passed, from 0 to 1.
    fn turn_progress(&self) -> f32;

    /// Asks for a pause, or ends one.
    fn set_paused(&mut self, is_paused: bool) -> Result<(), RequestError>;

    /// Gives up, after the commands that were submitted so far.
    fn resign(&mut self) -> Result<(), SubmitError>;

    /// Leaves the match. Go on stepping until it [is over](Self::is_over).
    fn leave(&mut self);

    /// Whether the match has ended for this side, and nothing is left to do but [`finish`](Self::finish).
    fn is_over(&self) -> bool;

    /// Says how the match ended.
    fn finish(self: Box<Self>) -> Result<Finished, AnyError>;
}

/// Implements the trait by the type's own methods of the same names.
macro_rules! impl_running_match {
    ($type:ident) => {
        impl<G: Game> crate::RunningMatch<G> for $type<G> {
            fn submit(&mut self, command: &G::Command) -> Result<(), SubmitError> {
                self.submit(command)
            }

            fn step(&mut self) -> Result<bool, crate::AnyError> {
                Ok(self.step()?)
            }

            fn shown(&self) -> Option<Moment<'_, G>> {
                self.shown()
            }

            fn events(&self) -> Vec<EventUpdate<&G::Event>> {
                self.events().collect()
            }

            fn player(&self) -> Option<PlayerId> {
                self.player()
            }

            fn turn_progress(&self) -> f32 {
                self.turn_progress()
            }

            fn set_paused(&mut self, is_paused: bool) -> Result<(), RequestError> {
                self.set_paused(is_paused)
            }

            fn resign(&mut self) -> Result<(), SubmitError> {
                self.resign()
            }

            fn leave(&mut self) {
                self.leave();
            }

            fn is_over(&self) -> bool {
                self.is_over()
            }

            fn finish(self: Box<Self>) -> Result<Finished, crate::AnyError> {
                Ok((*self).finish()?)
            }
        }
    };
}

pub(crate) use impl_running_match;
