//! The browser's client for any game on Phalanx. It runs in a worker, behind the page that `web/build` makes.
//!
//! It has the lobby, chat, pauses and the result. It plays alone against bots, takes over from a replay, or joins a match
//! [through a gateway](phalanx_net::browser) and returns to it after a reload or an outage. A game adds a [`Screen`], which turns its
//! state into something to draw and the page's input into commands, and names that in [`export_player!`].
//!
//! `docs/browser.md` has the steps, and `examples/coins/web` is a whole one.
//!
//! # How it works
//!
//! The page sends a request for each of its frames, with what the player has done since the last. The answer has the status, and a
//! picture if that has changed. An online match also runs on the worker's own timers, so it goes on while its tab is hidden. A match
//! against bots stands still then. The requests and answers are private to one build.

mod backend;
mod player;
mod request;
mod screen;
mod source;
mod start;
mod status;
pub mod worker;

pub use backend::{Answer, Backend, File};
pub use screen::{Choices, NewMatch, Picture, Screen, Seating, Wish};
pub use start::{Recorded, start, take_over};
