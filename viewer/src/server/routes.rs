//! Answers HTTP requests: the page's files, a folder's listing and a tab's WebSocket.

use std::sync::Arc;

use axum::{
    extract::{FromRequestParts, Request, State, WebSocketUpgrade},
    http::{Method, StatusCode, header, request::Parts},
    response::{IntoResponse, Response},
};

use super::{
    assets,
    blocking::run_blocking,
    guard,
    state::{ServerState, Source},
    tab::{self, Page},
};

/// Answers any request. Five routes need no `Router`, whose generic code is slow to compile.
pub async fn respond(State(server): State<Arc<ServerState>>, request: Request) -> Response {
    let (request, _) = request.into_parts();
    let mut response = match guard::refusal(&server.hosts, &request.headers) {
        Some(cause) => (StatusCode::FORBIDDEN, cause).into_response(),
        None => route(server, request).await,
    };
    guard::add_security_headers(response.headers_mut());
    response
}

async fn route(server: Arc<ServerState>, request: Parts) -> Response {
    if !matches!(request.method, Method::GET | Method::HEAD) {
        return (StatusCode::METHOD_NOT_ALLOWED, [(header::ALLOW, "GET,HEAD")]).into_response();
    }
    let replay = chosen_replay(&request);
    match request.uri.path() {
        "/" if replay.is_none() && matches!(server.source(), Source::Folder(_)) => assets::respond("list.html"),
        "/" => assets::respond("index.html"),
        "/replays" => list_replays(&server).await,
        "/socket" => open_socket(server, request, replay, Page::Watching).await,
        "/play/socket" => open_socket(server, request, replay, Page::Playing).await,
        path => assets::respond(path.strip_prefix('/').unwrap_or(path)),
    }
}

/// The value of `?replay=NAME`.
fn chosen_replay(request: &Parts) -> Option<String> {
    let mut pairs = form_urlencoded::parse(request.uri.query()?.as_bytes());
    pairs.find(|(key, _)| key == "replay").map(|(_, name)| name.into_owned())
}

async fn list_replays(server: &ServerState) -> Response {
    let Source::Folder(folder) = server.source() else { return StatusCode::NOT_FOUND.into_response() };
    let permit = server.listing.clone().acquire_owned().await;
    let listing = run_blocking(move || {
        // The work goes on even if its request is dropped, so the work holds the permit.
        let _permit = permit;
        folder.list().to_string()
    });
    match listing.await {
        Ok(json) => ([(header::CONTENT_TYPE, "application/json")], json).into_response(),
        Err(_) => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
    }
}

async fn open_socket(server: Arc<ServerState>, mut request: Parts, replay: Option<String>, page: Page) -> Response {
    match WebSocketUpgrade::from_request_parts(&mut request, &()).await {
        Ok(upgrade) => upgrade
            .max_message_size(crate::MAX_REQUEST_BYTES)
            .max_frame_size(crate::MAX_REQUEST_BYTES)
            .on_upgrade(move |socket| tab::serve(socket, server, replay, page)),
        Err(rejection) => rejection.into_response(),
    }
}
