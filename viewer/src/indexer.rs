//! Builds the [`MatchIndex`] of a replay, a turn at a time.

use std::io::Read;

use phalanx_engine::Workers;
use phalanx_replays::{Playback, ReplayError};
use phalanx_rts::RtsGame;

use crate::{
    index::{IndexWriter, MatchIndex},
    match_info::MatchInfo,
};

/// Plays a replay into its index. Anything that is wrong with the turns becomes one of the index's [`warnings`](MatchIndex::warnings).
pub struct ReplayIndexer<G: RtsGame, R> {
    playback: Playback<G, R>,
    /// There is none once the index is finished.
    writer: Option<IndexWriter>,
    mismatch: Option<ReplayError>,
}

impl<G: RtsGame, R: Read> ReplayIndexer<G, R> {
    /// Begins the index of a playback that has run no turn. `workers` run the tabs' simulations.
    pub fn begin(
        playback: Playback<G, R>,
        info: MatchInfo,
        workers: &Workers,
    ) -> Result<(MatchIndex, Self), ReplayError> {
        let (index, writer) = MatchIndex::begin(playback.setup(), playback.simulation(), info, workers)?;
        Ok((index, Self { playback, writer: Some(writer), mismatch: None }))
    }

    /// Whether a tab has asked for a turn that the index has yet to reach.
    pub fn is_awaited(&self) -> bool {
        self.writer.as_ref().is_some_and(|writer| !writer.is_ahead_of_tabs())
    }

    /// Indexes one turn. Returns false once the index is finished, or nobody can read it any more.
    pub fn step(&mut self) -> bool {
        let Some(writer) = self.writer.as_mut().filter(|writer| !writer.is_abandoned()) else { return false };
        let had_diverged = self.mismatch.is_some();
        let step = self.playback.step_regardless(&mut self.mismatch);
        if let Some(error) = self.mismatch.as_ref().filter(|_| !had_diverged) {
            let is_lasting = matches!(error, ReplayError::Diverged { .. });
            writer.warn(format!(
                "{error}{}",
                if is_lasting { ". Later turns may not be what the players saw" } else { "" }
            ));
        }
        let failure = match step.map(|turn| turn.map(|turn| writer.add(&turn, self.playback.simulation()))) {
            Ok(Some(Ok(()))) => return true,
            Ok(Some(Err(error))) => Some(error.to_string()),
            Ok(None) => None,
            Err(error) => Some(error.to_string()),
        };
        self.finish(failure);
        false
    }

    fn finish(&mut self, failure: Option<String>) {
        let (Some(mut writer), summary) = (self.writer.take(), self.playback.reader().summary()) else { return };
        // A match that has diverged may end before its file does.
        let is_cut = !(self.mismatch.is_some() && self.playback.simulation().is_over());
        match (failure, summary.conclusion) {
            (Some(cause), _) => writer.warn(format!("{cause}, and plays only that far")),
            (None, None) if is_cut => {
                writer.warn(format!("the replay is cut short after {} turns, and plays only that far", summary.turns))
            }
            _ => {}
        }
        match summary.conclusion {
            Some(conclusion) => writer.conclude(conclusion),
            None => writer.finish("result unknown".into()),
        }
    }
}
