//! Indexes a replay's file on a thread of its own.

use std::{
    io,
    ops::Range,
    path::Path,
    thread,
    time::{Duration, Instant},
};

use phalanx_engine::Workers;
use phalanx_replays::{Playback, ReplayError, count_turns, open_replay};
use phalanx_rts::RtsGame;

use crate::{DesyncInfo, MatchIndex, MatchInfo, ReplayIndexer};

/// Indexing pauses during this time after its start, unless a tab waits for it, so that the browser has every core to
/// load the page. A short replay is fully indexed before the pause.
const PAGE_LOAD: Range<Duration> = Duration::from_millis(100)..Duration::from_millis(1200);
const PAUSE_STEP: Duration = Duration::from_millis(5);

impl MatchIndex {
    /// Indexes a replay's file on a background thread, and returns as soon as its match has started.
    ///
    /// The index grows until the file ends or every clone is dropped. Anything that is wrong with the turns becomes one
    /// of its [`warnings`](Self::warnings). The page shows `title`, and opens on `desync` if there is one.
    pub fn from_replay<G: RtsGame>(
        path: &Path,
        title: String,
        desync: Option<DesyncInfo>,
        workers: &Workers,
    ) -> Result<Self, ReplayError> {
        // One core is left for the tabs and the browser.
        let fewer = Workers::new((workers.threads() - 1).max(1), workers.vectors()).map_err(io::Error::other)?;
        let playback = Playback::<G, _>::start(open_replay(path)?, &fewer)?;
        // If the file is damaged, the playback reports that when it gets there.
        let length = count_turns(path).map(|count| count.intact);
        let metadata = playback.reader().header().metadata.clone();
        let info = MatchInfo { title, metadata, length, is_live: false, desync };
        let (index, mut indexer) = ReplayIndexer::begin(playback, info, workers)?;
        thread::Builder::new().name("phalanx-index".into()).spawn(move || {
            let began = Instant::now();
            while indexer.step() {
                while PAGE_LOAD.contains(&began.elapsed()) && !indexer.is_awaited() {
                    thread::sleep(PAUSE_STEP);
                }
            }
        })?;
        Ok(index)
    }
}
