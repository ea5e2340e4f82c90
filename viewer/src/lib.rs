//! Shows matches of the RTS: in a browser, as `phalanx watch` does, or as a picture of one turn.
//!
//! # A picture
//!
//! [`render_rgb`] draws a simulation's present state on the CPU. A [`PngRenderer`] follows a match up to one turn, and
//! makes a PNG with a caption and the effects of the last few turns.
//!
//! ```
//! use phalanx_engine::{MatchSetup, Simulation, Workers};
//! use phalanx_rts::{Map, Rules, Setup, World};
//! use phalanx_viewer::{PictureOptions, render_rgb};
//!
//! let battle = Setup::battle(Map::open(64, 32)?, Rules::built_in(), 2, 10)?;
//! let simulation = Simulation::<World>::start(&MatchSetup::new::<World>(2, battle), &Workers::single())?;
//!
//! let image = render_rgb(&simulation, PictureOptions { size: 256, area: None, eye: None })?;
//! assert_eq!((image.width, image.height, image.pixels.len()), (256, 128, 256 * 128 * 3));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # The page
//!
//! A [`MatchIndex`] holds a match's commands and snapshots. It grows as a replay is read, or as an [`IndexWriter`] adds
//! the turns of a live match. A [`Viewer`] serves the page, and runs a simulation over the index for each tab.
//!
//! ```no_run
//! use std::net::TcpListener;
//!
//! use phalanx_engine::Workers;
//! use phalanx_viewer::{MatchIndex, Source, Viewer};
//!
//! let index = MatchIndex::from_replay("match.replay".as_ref(), "My match".into(), None, &Workers::single())?;
//! let _viewer = Viewer::start(TcpListener::bind("127.0.0.1:7200")?, "localhost", Source::Match(index))?;
//! println!("Open http://127.0.0.1:7200/, and press Enter to stop.");
//! std::io::stdin().read_line(&mut String::new())?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod command_log;
mod describe;
mod draw_list;
mod effects;
mod folder;
mod frame;
mod index;
mod indexer;
mod inspect;
mod match_info;
mod picture;
mod playhead;
mod server;
mod statistics;
mod style;
mod types;
mod welcome;

pub use folder::ReplayFolder;
pub use index::{IndexError, IndexWriter, MatchIndex};
pub use match_info::{DesyncInfo, MatchInfo};
pub use picture::{Area, PICTURE_SIZES, PictureError, PictureOptions, PngRenderer, RgbImage, render_rgb};
pub use server::{Source, Viewer};
