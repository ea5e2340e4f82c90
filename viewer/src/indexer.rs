//! Plays a replay onto a tape, on a thread of its own.

use std::{
    fs::File,
    io::{self, BufReader},
    ops::Range,
    path::Path,
    thread,
    time::{Duration, Instant},
};

use phalanx_engine::Workers;
use phalanx_replays::{Playback, Reader, ReplayError};
use phalanx_rts::World;

use crate::{Desync, Feed, Label, Tape};

/// While the browser loads the page, it gets every core. A short replay is indexed before that.
const PAGE_LOAD: Range<Duration> = Duration::from_millis(100)..Duration::from_millis(1200);
const NAP: Duration = Duration::from_millis(5);

type FileReader = Reader<BufReader<File>>;

pub(crate) fn open(path: &Path) -> Result<FileReader, ReplayError> {
    Reader::open(BufReader::new(phalanx_replays::open_file(path)?))
}

impl Tape {
    /// Returns as soon as the replay's match has started. The tape then grows until the file ends or every clone is dropped.
    /// Anything that is wrong with the turns becomes one of its [`warnings`](Self::warnings).
    pub fn index(path: &Path, title: String, desync: Option<Desync>, workers: &Workers) -> Result<Self, ReplayError> {
        // One core is left for the tabs and the browser.
        let fewer = Workers::new((workers.threads() - 1).max(1), workers.vectors()).map_err(io::Error::other)?;
        let playback = Playback::<World, _>::start(open(path)?, &fewer)?;
        // A pipe can be read only once.
        let length = path.is_file().then(|| open(path).ok()).flatten().map(|mut reader| {
            // The playback will meet the same damage, and report it.
            let _ = reader.skim();
            reader.summary().turns
        });
        let metadata = playback.reader().header().metadata.clone();
        let label = Label { title, metadata, length, is_live: false, desync };
        let (tape, feed) = Self::begin(playback.setup(), playback.simulation(), label, workers)?;
        thread::Builder::new().name("phalanx-index".into()).spawn(move || play_onto(playback, feed))?;
        Ok(tape)
    }
}

fn play_onto(mut playback: Playback<World, BufReader<File>>, mut feed: Feed) {
    let (mut mismatch, mut has_diverged, began) = (None, false, Instant::now());
    let failure = loop {
        while PAGE_LOAD.contains(&began.elapsed()) && feed.is_ahead_of_tabs() {
            thread::sleep(NAP);
        }
        let step = playback.step_regardless(&mut mismatch);
        if let Some(error) = mismatch.as_ref().filter(|_| !has_diverged) {
            has_diverged = true;
            let is_lasting = matches!(error, ReplayError::Diverged { .. });
            feed.warn(format!(
                "{error}{}",
                if is_lasting { ". Later turns may not be what the players saw" } else { "" }
            ));
        }
        match step.map(|turn| turn.map(|turn| feed.add(&turn, playback.simulation()))) {
            Ok(Some(Ok(()))) if feed.is_abandoned() => return,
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
        (Some(cause), _) => feed.warn(format!("{cause}, and plays only that far")),
        (None, None) if is_cut => {
            feed.warn(format!("the replay is cut short after {} turns, and plays only that far", summary.turns))
        }
        _ => {}
    }
    feed.finish(summary.conclusion.map_or("result unknown".into(), |conclusion| conclusion.to_string()));
}
