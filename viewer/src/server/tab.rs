//! Serves one tab over its WebSocket. The page sends a request and waits for the answer, so nothing queues up behind a
//! slow tab.

use std::{fmt::Display, sync::Arc, time::Duration};

use axum::extract::ws::{Message, WebSocket};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::sleep;

use super::{
    blocking::run_blocking,
    state::{MAX_TABS, ServerState, Source},
};
use crate::{
    frame::{self, FrameRequest},
    index::MatchIndex,
    playhead::Playhead,
    welcome::{walls, welcome},
};

pub const MAX_REQUEST_BYTES: usize = 4096;
/// How often a tab that waits for a match checks whether there is one.
const WAIT_INTERVAL: Duration = Duration::from_millis(200);

#[derive(Deserialize)]
#[serde(tag = "ask", rename_all = "lowercase")]
enum Request {
    Frame(FrameRequest),
    Timeline,
}

/// Why the connection ends, as a message for the page.
struct Failure(String);

impl<E: Display> From<E> for Failure {
    fn from(error: E) -> Self {
        Self(error.to_string())
    }
}

fn text(value: Value) -> Message {
    Message::Text(value.to_string().into())
}

/// Serves the tab until it closes or fails. `replay` is the name that it chose, if the viewer shows a folder.
pub async fn serve(mut socket: WebSocket, server: Arc<ServerState>, replay: Option<String>) {
    if let Err(Failure(cause)) = answer_requests(&mut socket, &server, replay).await {
        // Sending may fail, because the tab may have closed.
        let _ = socket.send(text(json!({"error": cause}))).await;
        let _ = socket.send(Message::Close(None)).await;
    }
}

/// Sends the match's description and walls, and then answers each request.
async fn answer_requests(socket: &mut WebSocket, server: &ServerState, replay: Option<String>) -> Result<(), Failure> {
    let too_many = |_| format!("the viewer serves at most {MAX_TABS} tabs: close one, and reload this");
    let _permit = server.tabs.try_acquire().map_err(too_many)?;
    let index = wait_for_match(socket, server, replay).await?;
    socket.send(text(welcome(&index))).await?;
    let (walls, playhead) = run_blocking(move || (walls(&index.setup().game.map), Playhead::new(index))).await?;
    socket.send(Message::Binary(walls.into())).await?;

    let mut playhead = playhead?;
    while let Some(message) = socket.recv().await {
        let Message::Text(request) = message? else { continue };
        let request = serde_json::from_str(&request).map_err(|error| format!("the request is malformed: {error}"))?;
        let answer;
        (answer, playhead) = run_blocking(move || (answer_to(&request, &mut playhead), playhead)).await?;
        socket.send(answer?).await?;
    }
    Ok(())
}

fn answer_to(request: &Request, playhead: &mut Playhead) -> Result<Message, Failure> {
    Ok(match request {
        Request::Frame(request) => Message::Binary(frame::answer(playhead, request)?.into()),
        Request::Timeline => text(timeline(&playhead.index)),
    })
}

fn timeline(index: &MatchIndex) -> Value {
    let data = index.lock();
    let length = index.info().length.filter(|_| data.result.is_none()).unwrap_or(0).max(data.available);
    json!({"timeline": {
        "first": data.first, "available": data.available, "length": length,
        "result": data.result, "warnings": data.warnings, "wait": data.wait, "statistics": data.statistics.to_json(),
    }})
}

/// Waits until the viewer has a match to show, and meanwhile tells the page why it has none.
async fn wait_for_match(
    socket: &mut WebSocket,
    server: &ServerState,
    replay: Option<String>,
) -> Result<MatchIndex, Failure> {
    loop {
        match server.source() {
            Source::Match(index) => return Ok(index),
            Source::Folder(folder) => {
                return Ok(run_blocking(move || folder.open(&replay.unwrap_or_default())).await??);
            }
            Source::Waiting(reason) => socket.send(text(json!({"waiting": reason}))).await?,
        }
        sleep(WAIT_INTERVAL).await;
    }
}
