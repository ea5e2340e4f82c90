//! What stands behind a page.

use std::time::Duration;

use phalanx_net::browser::{Action, ChannelId};

/// A file's name, and its bytes.
pub type File = (String, Vec<u8>);

/// A message for the page.
pub enum Answer {
    /// JSON.
    Text(String),
    /// Anything else, such as a frame.
    Bytes(Vec<u8>),
}

/// Answers one page. It has no thread or socket of its own. After an error, whose text is for the user, it is of no more use.
pub trait Backend {
    /// Answers one request of the page.
    fn answer(&mut self, request: &[u8]) -> Result<Answer, String>;

    /// Does for a moment what needs no request. Returns whether it has stopped only for lack of time.
    fn work(&mut self) -> Result<bool, String>;

    /// How soon there is work, or an action, even if nothing arrives.
    fn next_wake(&self) -> Option<Duration> {
        None
    }

    /// Something that the page must hear of without asking.
    fn poll_notice(&mut self) -> Option<Answer> {
        None
    }

    /// Takes a frame from a gateway, or the reason why the channel has closed.
    fn receive(&mut self, _channel: ChannelId, _frame: Result<&[u8], &str>) {}

    /// See [`Guest::poll_action`](phalanx_net::browser::Guest::poll_action).
    fn poll_action(&mut self, _has_room: bool) -> Option<Action> {
        None
    }
}
