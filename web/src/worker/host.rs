//! What the worker's script does for a module.

#![allow(unsafe_code, reason = "it declares a foreign interface")]

use std::time::Duration;

use phalanx_net::browser::{Action, is_datagram};

use crate::Answer;

// SAFETY: the script has these signatures. It only copies the bytes, before it returns, and never calls back.
#[cfg(target_family = "wasm")]
#[link(wasm_import_module = "worker")]
unsafe extern "C" {
    safe fn milliseconds() -> f64;
    safe fn post(start: *const u8, length: usize, is_text: bool);
    safe fn open_channel(channel: u32, start: *const u8, length: usize);
    safe fn send_frame(channel: u32, start: *const u8, length: usize, is_datagram: bool);
    safe fn close_channel(channel: u32);
    pub safe fn has_room() -> bool;
}

/// Elsewhere there is no script. These let a module be checked and tested along with the rest of its workspace.
#[cfg(not(target_family = "wasm"))]
mod outside_a_browser {
    pub fn milliseconds() -> f64 {
        0.0
    }
    pub fn post(_: *const u8, _: usize, _: bool) {}
    pub fn open_channel(_: u32, _: *const u8, _: usize) {}
    pub fn send_frame(_: u32, _: *const u8, _: usize, _: bool) {}
    pub fn close_channel(_: u32) {}
    pub fn has_room() -> bool {
        false
    }
}
#[cfg(not(target_family = "wasm"))]
pub use outside_a_browser::*;

/// The time since the worker began.
pub fn clock() -> Duration {
    Duration::from_secs_f64(milliseconds() / 1000.0)
}

/// Sends a message to the page.
pub fn send(answer: Answer) {
    match answer {
        Answer::Text(text) => post(text.as_ptr(), text.len(), true),
        Answer::Bytes(bytes) => post(bytes.as_ptr(), bytes.len(), false),
    }
}

/// Tells the page that nothing more will come, and why.
pub fn fail(cause: String) {
    send(Answer::Text(serde_json::json!({"error": cause}).to_string()));
}

pub fn carry_out(action: Action) {
    match action {
        Action::Open(channel, line) => open_channel(channel, line.as_ptr(), line.len()),
        Action::Send(channel, frame) => send_frame(channel, frame.as_ptr(), frame.len(), is_datagram(&frame)),
        Action::Close(channel) => close_channel(channel),
    }
}
