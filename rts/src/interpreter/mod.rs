//! Runs Rhai so that it gives the same result everywhere, within limits. It knows nothing of units or hooks.
//!
//! The engine is a raw one: none of Rhai's packages is loaded, and `basics` holds all that takes their place.
//!
//! A replay must play the same in later releases, and these can change a result:
//!
//! - Rhai's version, whose count of operations decides when the steps run out. `Cargo.toml` pins it. An upgrade must pass
//!   the probe in `program` and the sample replays unchanged, or else come with a new revision.
//! - Rhai's cargo features, which another user of Rhai in the same build can turn on. Most that matter do not compile with
//!   this folder, and the probe refuses the rest.
//! - The limits, the costs and the words of errors, here and in `logic`. A fault is part of the state.
//! - The set of functions. A call to an unknown one is a fault, so a new function needs a new revision too.

mod arguments;
mod basics;
mod engine;
mod errors;
mod meter;
mod operators;
mod program;
mod restrictions;
mod tree;
mod values;

pub(crate) use arguments::{Answer, Arguments, Signature};
pub(crate) use basics::BASICS;
pub(crate) use engine::Native;
pub(crate) use errors::NO_SWITCH;
pub(crate) use meter::{spend, spend_on_effects};
pub(crate) use program::{Function, Program, Script, parse};
pub(crate) use restrictions::REFUSED_FUNCTIONS;
pub(crate) use tree::{call_in, walk};
pub(crate) use values::{GameHandle, Group, Scope, describe, kind_of, load, save};
