//! Phalanx for C and C++. `README.md` is the guide, and `include/phalanx.h` is generated from these files.
//!
//! The comments on public items go into the header, so they speak of C. Every `unsafe` block rests on what the top of the
//! header asks of callers: a pointer is null, or valid for the size that goes with it, and a string ends in a zero.

#![allow(clippy::missing_safety_doc, reason = "the header states one contract for all pointers")]

#[cfg(panic = "abort")]
compile_error!("panics must unwind, so that they can become errors");

mod control;
mod error;
mod events;
mod handles;
mod info;
mod lobby;
mod matches;
mod math;
mod open;
mod options;
mod own;
mod pointers;
mod rts;
