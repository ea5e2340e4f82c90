//! The conversation with one tab. The page asks and gets one answer, so nothing queues, however slow it is.

use std::{fmt::Display, sync::Arc, time::Duration};

use axum::extract::ws::{Message, WebSocket};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::{task::spawn_blocking, time::sleep};

use super::{Site, Source};
use crate::{
    Tape,
    cursor::Cursor,
    frame::{self, FrameRequest},
    welcome::{walls, welcome},
};

/// Each has a simulation.
pub const MAX_TABS: usize = 16;
pub const MAX_REQUEST_BYTES: usize = 4096;
const LOBBY_INTERVAL: Duration = Duration::from_millis(200);

#[derive(Deserialize)]
#[serde(tag = "ask", rename_all = "lowercase")]
enum Request {
    Frame(FrameRequest),
    Timeline,
}

/// Why the conversation ends, in words for the page.
struct Failure(String);

impl<E: Display> From<E> for Failure {
    fn from(error: E) -> Self {
        Self(error.to_string())
    }
}

fn text(value: Value) -> Message {
    Message::Text(value.to_string().into())
}

pub async fn serve(mut socket: WebSocket, site: Arc<Site>, replay: Option<String>) {
    if let Err(Failure(cause)) = converse(&mut socket, &site, replay).await {
        // The tab may be gone.
        let _ = socket.send(text(json!({"error": cause}))).await;
        let _ = socket.send(Message::Close(None)).await;
    }
}

async fn converse(socket: &mut WebSocket, site: &Site, replay: Option<String>) -> Result<(), Failure> {
    let too_many = |_| format!("the viewer serves at most {MAX_TABS} tabs: close one, and reload this");
    let _place = site.tabs.clone().try_acquire_owned().map_err(too_many)?;
    let tape = await_tape(socket, site, replay).await?;
    socket.send(text(welcome(&tape))).await?;
    let (walls, cursor) = spawn_blocking(move || (walls(&tape.setup().game.map), Cursor::new(tape))).await?;
    socket.send(Message::Binary(walls.into())).await?;

    let mut cursor = cursor?;
    while let Some(message) = socket.recv().await {
        let Message::Text(request) = message? else { continue };
        let request = serde_json::from_str(&request).map_err(|error| format!("the request is malformed: {error}"))?;
        let answer;
        (answer, cursor) = spawn_blocking(move || (answer_to(&request, &mut cursor), cursor)).await?;
        socket.send(answer?).await?;
    }
    Ok(())
}

fn answer_to(request: &Request, cursor: &mut Cursor) -> Result<Message, Failure> {
    Ok(match request {
        Request::Frame(request) => Message::Binary(frame::answer(cursor, request)?.into()),
        Request::Timeline => text(timeline(&cursor.tape)),
    })
}

fn timeline(tape: &Tape) -> Value {
    let reel = tape.reel();
    let length = tape.label().length.filter(|_| reel.result.is_none()).unwrap_or(0).max(reel.available);
    json!({"timeline": {
        "first": reel.first, "available": reel.available, "length": length,
        "result": reel.result, "warnings": reel.warnings, "wait": reel.wait, "chronicle": reel.chronicle.to_json(),
    }})
}

async fn await_tape(socket: &mut WebSocket, site: &Site, replay: Option<String>) -> Result<Tape, Failure> {
    loop {
        match site.source() {
            Source::Tape(tape) => return Ok(tape),
            Source::Folder(folder) => {
                return Ok(spawn_blocking(move || folder.open(&replay.unwrap_or_default())).await??);
            }
            Source::Waiting(reason) => socket.send(text(json!({"waiting": reason}))).await?,
        }
        sleep(LOBBY_INTERVAL).await;
    }
}
