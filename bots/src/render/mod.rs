//! The RTS as a renderer in any language needs it: flat arrays, flat events and the fog, with nothing that the player may not see.
//!
//! ```
//! use phalanx_bots::{Recipe, Roster, render::RtsMatch};
//! use phalanx_rts::World;
//! use phalanx_session::{LocalMatch, LocalOptions};
//!
//! let (setup, _) = Recipe::new("skirmish").prepare()?;
//! let mut game = RtsMatch::new(LocalMatch::<World>::start(&setup, LocalOptions::new("red"))?);
//! game.add_bot(Roster::built_in().find("rush")?, None)?;
//! // In each frame:
//! game.update()?;
//! for event in game.events() { /* play a sound */ }
//! let units = game.units();
//! assert!(units.owners.contains(&0) && !units.owners.contains(&1));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#[cfg(feature = "quic")]
mod bot_thread;
mod controls;
mod events;
mod rts_match;
mod units;
mod view;

pub use controls::{Controls, UnitAction};
pub use events::{EventKind, FlatEvent};
pub use rts_match::{LONGEST_UPDATE, RtsMatch};
pub use units::{UnitArrays, UnitTracker, unit_flags};
pub use view::{MAX_FLAT_EVENTS, RenderView};
