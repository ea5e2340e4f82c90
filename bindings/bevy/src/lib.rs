//! Phalanx's matches in a Bevy app. The README is the guide.
//!
//! | To | Use |
//! |---|---|
//! | run any [`Game`] | [`PhalanxPlugin`], and insert a [`Match`] or an [`Opening`] |
//! | give a command, pause, save or seek | `ResMut<Match<G>>` |
//! | hear of what happens | [`GameEvent`] and the other [`messages`] |
//! | have entities follow the game's units | [`Follow`] and [`FollowPlugin`] |
//! | draw the built-in RTS, with its fog | `rts::RtsPlugin`, with the feature `rts` |
//! | leave | remove the resource, or close the app |

mod closing;
mod entities;
mod follow;
pub mod messages;
mod opening;
mod plugin;
mod resource;
#[cfg(feature = "rts")]
pub mod rts;

pub use follow::{Follow, FollowPlugin, Followed, Pose};
#[doc(no_inline)]
pub use messages::*;
pub use opening::Opening;
pub use phalanx;
use phalanx::engine::Game;
pub use plugin::{AfterStep, PhalanxPlugin, PhalanxSystems};
pub use resource::Match;

/// A [`Game`] whose parts Bevy may share between threads. Every such game has this trait by itself.
pub trait BevyGame:
    Game<Setup: Send + Sync, Context: Send + Sync, Command: Send + Sync, Event: Send + Sync> + 'static
{
}

impl<G> BevyGame for G where
    G: Game<Setup: Send + Sync, Context: Send + Sync, Command: Send + Sync, Event: Send + Sync> + 'static
{
}
