//! Where a player's turns come from.

mod local;
mod online;

use std::time::Duration;

pub use local::Local;
pub use online::Online;
use phalanx_engine::{Game, MatchSetup, PlayerId, Simulation};
use phalanx_net::browser::{Action, ChannelId};
use serde_json::Value;

use crate::{
    Screen,
    request::{Control, Download},
    status::Status,
};

pub type Setup<S> = MatchSetup<<<S as Screen>::Game as Game>::Setup>;

/// The text of each error is for the player. Only one of [`step`](Self::step) ends the match.
pub trait Source<S: Screen> {
    /// Runs the next turn if it is due, and returns whether it did anything.
    fn step(&mut self) -> Result<bool, String>;
    /// The match, once there is something of it to show.
    fn shown(&self) -> Option<(&Setup<S>, &Simulation<S::Game>)>;
    fn seat(&self) -> Option<PlayerId>;
    fn names(&self) -> Vec<String>;
    fn submit(&mut self, command: &<S::Game as Game>::Command) -> Result<(), String>;
    fn control(&mut self, control: Control) -> Result<(), String>;
    fn download(&mut self, file: Download) -> Result<Vec<u8>, String>;
    fn status(&mut self) -> Status;
    /// Whether it goes on while the page asks for nothing.
    fn runs_unseen(&self) -> bool;

    fn next_wake(&self) -> Option<Duration> {
        None
    }

    fn poll_notice(&mut self) -> Option<Value> {
        None
    }

    fn receive(&mut self, _channel: ChannelId, _frame: Result<&[u8], &str>) {}

    fn poll_action(&mut self, _has_room: bool) -> Option<Action> {
        None
    }
}

pub fn text(error: impl std::error::Error) -> String {
    phalanx_session::error_text(&error)
}
