//! Replays, hash logs and desync reports of any [`Game`](phalanx_engine::Game).
//!
//! A replay holds the setup, the commands, and a state hash for each second. It holds no state: a [`Playback`] runs the
//! match again and checks the hashes. A [`Recorder`] writes one, and a [`Reader`] reads one without simulating.
//! A [`Seeker`] goes to any turn. [`bisect()`] finds the first turn on which hash logs differ, and a [`DesyncReport`]
//! holds one peer's state at that turn.
//!
//! ```
//! # use phalanx_engine::{Game, GameId, SetupError};
//! # #[derive(Clone, serde::Serialize, serde::Deserialize)]
//! # struct Tally { total: i64 }
//! # impl Game for Tally {
//! #     type Setup = ();
//! #     type Context = ();
//! #     type Command = i8;
//! #     type Event = ();
//! #     const ID: GameId = GameId::new("tally", 1..=1);
//! #     fn start(_: &MatchSetup<()>, _: &Workers) -> Result<(Self, ()), SetupError> { Ok((Tally { total: 0 }, ())) }
//! #     fn step(&mut self, _: &mut (), turn: &Turn<i8>, _: &mut Vec<()>) {
//! #         self.total += turn.commands.iter().map(|(_, amount)| i64::from(*amount)).sum::<i64>();
//! #     }
//! # }
//! use phalanx_engine::{MatchSetup, PlayerId, Simulation, Turn, Workers};
//! use phalanx_replays::{Conclusion, Metadata, Playback, Reader, Recorder};
//!
//! let setup = MatchSetup::new::<Tally>(2, ());
//! let mut live = Simulation::<Tally>::start(&setup, &Workers::single())?;
//! let mut recorder = Recorder::<Tally, _>::new(Vec::new(), &setup, Metadata::default())?;
//! let turn = Turn::new(0, vec![(PlayerId(1), 5)]);
//! recorder.record(&turn, live.step(&turn)?)?;
//! let file = recorder.finish(Conclusion::Abandoned)?;
//!
//! let mut playback = Playback::<Tally, _>::start(Reader::open(&file[..])?, &Workers::single())?;
//! while playback.step()?.is_some() {}
//! assert_eq!(playback.simulation().hash(), live.hash());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod bisect;
mod chunks;
mod error;
pub mod evidence;
mod file;
mod format;
mod hash_log;
mod log_reader;
mod playback;
mod reader;
mod recorder;
mod report;
mod saved_game;
mod seek;
mod seeker;
mod snapshots;
mod turn_history;

pub use bisect::{BisectError, Bisection, Split, bisect};
pub use chunks::MAX_CHUNK_BYTES;
pub use error::ReplayError;
pub use file::{PlayerLock, TurnCount, count_turns, open_file, open_replay};
pub use format::{Conclusion, Header, Metadata, REPLAY_FORMAT, REPLAY_SIGNATURE, UNKNOWN_HASH};
pub use hash_log::{HASH_LOG_FORMAT, HASH_LOG_SIGNATURE, HashLine, HashLog, INPUT_SECTION};
pub use log_reader::{LogError, LogReader, MAX_LINE_BYTES};
pub use playback::Playback;
pub use reader::{Reader, Summary, TurnChunk};
pub use recorder::Recorder;
pub use report::{
    DesyncReport, MAX_REPORT_BYTES, REPORT_FORMAT, REPORT_SIGNATURE, REPORTED_COMMANDS, ReportError, describe_commands,
};
pub use saved_game::{MAX_SAVE_BYTES, SAVE_FORMAT, SaveError, SavedGame};
pub use seek::{Seekable, seek};
pub use seeker::{DEFAULT_SEEK_BUDGET, Seeker};
pub use snapshots::{CompressedSnapshot, SnapshotIndex};
pub use turn_history::TurnHistory;
