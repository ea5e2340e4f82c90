//! A *fleet* is dedicated relays that have enlisted with a hub. They take the matches that the hub sends them.
//!
//! One who brings a match sends a [`Founding`] where a client would send its ticket's secret. If the relay answers
//! [`Reply::Send`], the match's charter follows in compressed pieces, and then an empty message.

pub(super) mod placing;
mod relay;

pub use placing::PlacedMatch;
pub use relay::{FleetConfig, FleetRelay, FleetStats};
use serde::{Deserialize, Serialize};

use super::{hub::protocol::Permit, note::Note};

#[derive(Serialize, Deserialize)]
pub(super) struct Founding {
    permit: Permit,
    note: Note,
}

#[derive(Serialize, Deserialize)]
enum Reply {
    Send,
    /// The relay runs the match, and the hub knows that.
    Running(super::Code),
    Refused(String),
}
