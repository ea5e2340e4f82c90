//! Builds the [`MatchIndex`] of a replay, by playing it on a thread of its own.

use std::{
    fs::File,
    io::{self, BufReader},
    ops::Range,
    path::Path,
    thread,
    time::{Duration, Instant},
};

use phalanx_engine::Workers;
use phalanx_replays::{Playback, ReplayError, count_turns, open_replay};
use phalanx_rts::RtsGame;

use crate::{
    index::{IndexWriter, MatchIndex},
    match_info::{DesyncInfo, MatchInfo},
};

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
        let (index, writer) = Self::begin(playback.setup(), playback.simulation(), info, workers)?;
        thread::Builder::new().name("phalanx-index".into()).spawn(move || index_turns(playback, writer))?;
        Ok(index)
    }
}

fn index_turns<G: RtsGame>(mut playback: Playback<G, BufReader<File>>, mut writer: IndexWriter) {
    let (mut mismatch, mut has_diverged, began) = (None, false, Instant::now());
    let failure = loop {
        while PAGE_LOAD.contains(&began.elapsed()) && writer.is_ahead_of_tabs() {
            thread::sleep(PAUSE_STEP);
        }
        let step = playback.step_regardless(&mut mismatch);
        if let Some(error) = mismatch.as_ref().filter(|_| !has_diverged) {
            has_diverged = true;
            let is_lasting = matches!(error, ReplayError::Diverged { .. });
            writer.warn(format!(
                "{error}{}",
                if is_lasting { ". Later turns may not be what the players saw" } else { "" }
            ));
        }
        match step.map(|turn| turn.map(|turn| writer.add(&turn, playback.simulation()))) {
            Ok(Some(Ok(()))) if writer.is_abandoned() => return,
            Ok(Some(Ok(()))) => {}
            Ok(Some(Err(error))) => break Some(error.to_string()),
            Ok(None) => break None,
            Err(error) => break Some(error.to_string()),
        }
    };
    let summary = playback.reader().summary();
    // A match that has diverged may end before its file does.
    let is_cut = !(has_diverged && playback.simulation().is_over());
    match (failure, summary.conclusion) {
        (Some(cause), _) => writer.warn(format!("{cause}, and plays only that far")),
        (None, None) if is_cut => {
            writer.warn(format!("the replay is cut short after {} turns, and plays only that far", summary.turns))
        }
        _ => {}
    }
    writer.finish(summary.conclusion.map_or("result unknown".into(), |conclusion| conclusion.to_string()));
}
