//! Serves one tab over its WebSocket. The page sends a request and waits for the answer, so nothing queues up behind a
//! slow tab.

use std::{
    fmt::Display,
    sync::{Arc, LazyLock},
    time::{Duration, Instant},
};

use axum::extract::ws::{Message, WebSocket};
use serde_json::{Value, json};
use tokio::time::sleep;

use super::{
    blocking::run_blocking,
    state::{MAX_TABS, ServerState, Source},
};
use crate::{Answer, MatchIndex, Tab};

/// How often a tab that waits for a match checks whether there is one.
const WAIT_INTERVAL: Duration = Duration::from_millis(200);

#[derive(Clone, Copy, PartialEq)]
pub enum Page {
    Watching,
    /// It takes the match over.
    Playing,
}

type Answerer = Box<dyn FnMut(&[u8]) -> Result<Answer, String> + Send>;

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
pub async fn serve(mut socket: WebSocket, server: Arc<ServerState>, replay: Option<String>, page: Page) {
    if let Err(Failure(cause)) = answer_requests(&mut socket, &server, replay, page).await {
        // Sending may fail, because the tab may have closed.
        let _ = socket.send(text(json!({"error": cause}))).await;
        let _ = socket.send(Message::Close(None)).await;
    }
}

async fn answer_requests(
    socket: &mut WebSocket,
    server: &ServerState,
    replay: Option<String>,
    page: Page,
) -> Result<(), Failure> {
    let too_many = |_| format!("the viewer serves at most {MAX_TABS} tabs: close one, and reload this");
    let _permit = server.tabs.try_acquire().map_err(too_many)?;
    let index = wait_for_match(socket, server, replay).await?;
    let mut answerer: Answerer = if page == Page::Playing {
        let Some(Message::Text(request)) = socket.recv().await.transpose()? else { return Ok(()) };
        let mut player = run_blocking(move || index.take_over(request.as_bytes())).await??;
        Box::new(move |request| player.answer(request))
    } else {
        let (mut tab, greeting) = run_blocking(move || Tab::open(index, clock)).await??;
        for answer in greeting {
            socket.send(message_of(answer)).await?;
        }
        Box::new(move |request| tab.answer(request).map_err(|error| error.to_string()))
    };
    while let Some(message) = socket.recv().await {
        let Message::Text(request) = message? else { continue };
        let answer;
        (answer, answerer) = run_blocking(move || (answerer(request.as_bytes()), answerer)).await?;
        socket.send(message_of(answer?)).await?;
    }
    Ok(())
}

fn clock() -> Duration {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed()
}

fn message_of(answer: Answer) -> Message {
    match answer {
        Answer::Text(text) => Message::Text(text.into()),
        Answer::Bytes(bytes) => Message::Binary(bytes.into()),
    }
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
            Source::Failed(cause) => return Err(Failure(cause)),
            Source::Waiting(reason) => socket.send(text(json!({"waiting": reason}))).await?,
        }
        sleep(WAIT_INTERVAL).await;
    }
}
