//! What the worker's script does for this module.

#![allow(unsafe_code, reason = "it declares a foreign interface")]

use std::time::Duration;

use phalanx_viewer::Answer;

// SAFETY: the script has these signatures. It only copies the bytes, before it returns, and never calls back.
#[link(wasm_import_module = "worker")]
unsafe extern "C" {
    safe fn milliseconds() -> f64;
    safe fn post(start: *const u8, length: usize, is_text: bool);
}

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
pub fn fail(cause: impl ToString) {
    send(Answer::Text(serde_json::json!({"error": cause.to_string()}).to_string()));
}
