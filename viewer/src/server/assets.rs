//! The page's files, which are built into the binary.

use axum::{
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};

macro_rules! files {
    ($($kind:literal: $($name:literal)*;)*) => {
        &[$($(($name, concat!($kind, "; charset=utf-8"), include_str!(concat!("../../page/", $name))),)*)*]
    };
}

/// Each file's name, content type and text.
const FILES: &[(&str, &str, &str)] = files! {
    "text/html": "index.html" "list.html" "play.html";
    "text/css": "style.css" "play/play.css" "play/rts.css";
    "image/svg+xml": "icon.svg";
    "text/javascript":
        "address.js" "backend.js" "board.js" "bots.js" "build-order.js" "camera.js" "charts.js" "connection.js" "dom.js"
        "gl.js" "keys.js" "labels.js" "list.js" "main.js" "packet.js" "panels.js" "playback.js" "pointer.js"
        "protocol.js" "renderer.js" "shaders.js" "socket.js" "tabs.js" "take-over.js" "timeline.js"
        "play/actions.js" "play/backend.js" "play/chat.js" "play/client.js" "play/controls.js" "play/game.js"
        "play/lobby.js" "play/main.js" "play/marks.js" "play/menu.js" "play/offers.js" "play/panel.js" "play/result.js"
        "play/wishes.js";
};

/// Responds with the file of this name, or with 404.
pub fn respond(name: &str) -> Response {
    match FILES.iter().find(|(known, ..)| *known == name) {
        Some((_, kind, text)) => ([(header::CONTENT_TYPE, *kind)], *text).into_response(),
        None => StatusCode::NOT_FOUND.into_response(),
    }
}
