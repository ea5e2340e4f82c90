//! What `phalanx watch` and `phalanx replay render` are made of. `docs/viewer.md` describes them.
//! The crate serves the `phalanx` command and the Python package alone, and its API may change in any release.
//!
//! A [`Tape`] holds a match's commands and snapshots, and grows as a replay is indexed or a live match goes on. A [`Viewer`]
//! serves the page, and runs a simulation along the tape for each tab. A [`Painter`] draws one turn without a browser.

#![doc(hidden)]

mod chronicle;
mod cursor;
mod effects;
mod folder;
mod frame;
mod indexer;
mod inspect;
mod picture;
mod scene;
mod server;
mod style;
mod tape;
mod welcome;
mod words;

pub use folder::Folder;
pub use picture::{Area, Framing, PICTURE_SIZES, PaintError, Painter};
pub use server::{Source, Viewer};
pub use tape::{Desync, Feed, Label, Tape, TapeError};

type Simulation = phalanx_engine::Simulation<phalanx_rts::World>;
type Turn = phalanx_engine::Turn<phalanx_rts::Command>;
