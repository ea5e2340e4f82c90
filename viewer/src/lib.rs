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
//! let index = MatchIndex::from_replay::<phalanx_rts::World>("match.replay".as_ref(), "My match".into(), None, &Workers::single())?;
//! let _viewer = Viewer::start(TcpListener::bind("127.0.0.1:7200")?, "localhost", Source::Match(index))?;
//! println!("Open http://127.0.0.1:7200/, and press Enter to stop.");
//! std::io::stdin().read_line(&mut String::new())?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # How the page works
//!
//! One thread fills the index with the commands, a compressed snapshot of every 50th turn, and the charts.
//! `phalanx watch` indexes with one thread fewer than `--threads`. A seek past the indexed part shows the newest turn
//! until the index gets there.
//!
//! A [`Tab`] answers one page's requests. Neither it nor a [`ReplayIndexer`] has a thread, a clock or a file, so in `web` the two
//! run in a browser's worker, behind the same page. Only the page's `backend.js` differs there.
//!
//! The playing page, `play.html`, draws with the same code. Its back end is a client of `phalanx-web` with an [`RtsScreen`].
//!
//! The page keeps the time. It asks for the next frame only when it has shown the last, so a slow tab skips turns and
//! nothing queues up. A frame has 12 bytes for each unit: its previous and present position, type, owner, health and
//! heading. Those bytes go to the GPU unchanged, and the shaders interpolate. The messages are private to one build,
//! and `frame.rs` and `records.rs` have their layout.
//!
//! If the connection is lost, the page says so and keeps its picture. Without WebGL 2 it shows everything but the map.
//!
//! # Limits
//!
//! | What | Limit | Past it |
//! |---|---|---|
//! | Tabs | 16 | the page says so |
//! | A match's snapshots | 320 MiB | every other one goes, and seeks take longer |
//! | A match's commands | 1 GiB | it plays that far, and says so |
//! | A folder | 10,000 replays among 200,000 files, up to three folders down | the list says that it is partial |
//! | Samples in a chart; battles; other marks | 600; 200; 1,000 | samples thin out, battles merge, and later marks are left off |
//!
//! The page lists up to 30 recent commands, and 500 in a pause. A build order has up to 2,000 lines. For a desync it lists the first 200 differing values, and marks the units
//! of the first 100,000. After 40 minutes the charts' samples thin out, and their 20 s averages widen to match. A
//! battle lasts until nobody has died for 5 s. A folder's two last opened replays stay indexed without a tab.
//!
//! # Working on the page
//!
//! The page is plain ES modules in `viewer/page/`, with no build step. Its checks need Node.js 20 and `chromium`, or a
//! browser's path in `CHROMIUM`:
//!
//! ```sh
//! cargo build && cd viewer && npm ci
//! npm run check    # tsc and ESLint
//! npm test         # end to end, in headless Chromium
//! ```

mod absences;
mod boards;
mod build_order;
mod command_log;
mod describe;
mod draw_list;
mod effects;
#[cfg(not(target_family = "wasm"))]
mod folder;
mod frame;
mod index;
mod indexer;
#[cfg(not(target_family = "wasm"))]
mod indexer_thread;
mod inspect;
mod match_info;
#[cfg(not(target_family = "wasm"))]
mod picture;
mod play;
mod playhead;
mod records;
#[cfg(not(target_family = "wasm"))]
mod server;
mod statistics;
mod style;
mod tab;
#[cfg(not(target_family = "wasm"))]
mod take_over;
mod types;
mod welcome;

#[cfg(not(target_family = "wasm"))]
pub use folder::ReplayFolder;
pub use index::{IndexError, IndexWriter, MatchIndex};
pub use indexer::ReplayIndexer;
pub use match_info::{DesyncInfo, MatchInfo};
pub use phalanx_web::Answer;
#[cfg(not(target_family = "wasm"))]
pub use picture::{Area, PICTURE_SIZES, PictureError, PictureOptions, PngRenderer, RgbImage, render_rgb};
pub use play::RtsScreen;
#[cfg(not(target_family = "wasm"))]
pub use server::{Source, Viewer};
pub use tab::{MAX_REQUEST_BYTES, Tab, TabError};
