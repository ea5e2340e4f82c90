//! Answers one page's requests, however they arrive. `page/connection.js` is the other end.

use std::time::Duration;

use phalanx_engine::SimulationError;
use phalanx_web::Answer;
use serde::Deserialize;
use serde_json::json;

use crate::{
    frame::{self, FrameRequest},
    index::MatchIndex,
    playhead::Playhead,
    welcome::{walls, welcome},
};

/// The longest request that a page sends.
pub const MAX_REQUEST_BYTES: usize = 4096;

#[derive(Deserialize)]
#[serde(tag = "ask", rename_all = "lowercase")]
enum Request {
    Frame(FrameRequest),
    Timeline,
}

/// Why a [`Tab`] cannot answer.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TabError {
    /// The request is none that the page sends.
    #[error("the request is malformed: {0}")]
    Malformed(#[from] serde_json::Error),
    /// The match cannot be run to that turn.
    #[error(transparent)]
    Simulation(#[from] SimulationError),
}

/// One page's view of a match, with a simulation of its own.
pub struct Tab(Playhead);

impl Tab {
    /// Returns the tab, and the two messages that its page gets first. `clock` gives the time since any fixed moment, so that
    /// a slow seek can show how far it has come.
    pub fn open(index: MatchIndex, clock: fn() -> Duration) -> Result<(Self, [Answer; 2]), TabError> {
        let greeting = [
            Answer::Text(json!({"welcome": welcome(index.setup(), index.info())}).to_string()),
            Answer::Bytes(walls(&index.setup().game.map)),
        ];
        Ok((Self(Playhead::new(index, clock)?), greeting))
    }

    /// Answers one request of the page.
    pub fn answer(&mut self, request: &[u8]) -> Result<Answer, TabError> {
        Ok(match serde_json::from_slice(request)? {
            Request::Frame(request) => Answer::Bytes(frame::answer(&mut self.0, &request)?),
            Request::Timeline => Answer::Text(timeline(&self.0.index)),
        })
    }
}

fn timeline(index: &MatchIndex) -> String {
    let data = index.lock();
    let length = index.info().length.filter(|_| data.result.is_none()).unwrap_or(0).max(data.available);
    let timeline = json!({"timeline": {
        "first": data.first, "available": data.available, "length": length, "result": data.result,
        "warnings": data.warnings, "wait": data.wait, "statistics": data.statistics.to_json(), "builds": data.builds.lines(),
    }});
    drop(data);
    timeline.to_string()
}
