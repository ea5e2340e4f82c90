//! A match's result and its last files.

use std::{
    fs,
    path::{Path, PathBuf},
};

use godot::{global::Error, prelude::*};
use phalanx::{Finished, IncompleteFile, folder::write_report, net::Ending, replays::DesyncReport};

use super::{Running, Signals};
use crate::{
    failure::{Failure, Result},
    paths, strings,
};

/// A desync's evidence goes here if the match has no folder. It is too rare and too useful to drop.
const REPORTS: &str = "user://desyncs";

pub fn incomplete(file: IncompleteFile) -> Failure {
    Failure { code: Error::ERR_FILE_CANT_WRITE, message: file.to_string() }
}

/// The result of a match that an error has ended.
pub fn failed_result(text: &str) -> VarDictionary {
    record! {
        "ending": "failed",
        "text": text,
        "winners": PackedInt32Array::new(),
        "turns": 0,
        "hash": "",
        "replay": "",
        "reports": PackedStringArray::new(),
    }
}

fn keep_report(report: &DesyncReport) -> Result<PathBuf> {
    let owner = report.player.map_or("other".into(), |player| format!("player-{player}"));
    let folder = paths::global(&REPORTS.into());
    let path = folder.join(format!("{}-turn-{}-{}-{owner}.desync", report.id, report.state_turn, report.hash));
    // A file of this name has the same state of the same match.
    let written =
        fs::create_dir_all(&folder).and_then(|()| if path.exists() { Ok(()) } else { write_report(report, &path) });
    written.map_err(|error| Failure::of(Error::ERR_FILE_CANT_WRITE, &error).about(path.display()))?;
    Ok(path)
}

fn names(files: &[PathBuf]) -> PackedStringArray {
    strings(files.iter().map(|file| file.to_string_lossy()))
}

impl Running {
    pub(super) fn tell_of_healed_desyncs(&mut self, signals: &mut Signals) -> Result<()> {
        while let Some(divergence) = self.online().and_then(|online| online.poll_divergence()) {
            let reports = [keep_report(&divergence.own)?, keep_report(&divergence.referee)?];
            signals.push("desynced", vslice![divergence.turn, names(&reports)]);
        }
        Ok(())
    }

    /// Leaves the match if it is not over, and completes its files.
    pub fn finish(&mut self) -> Result<Finished> {
        self.has_result = true;
        let mut finished = self.game.close()?;
        if let Some(folder) = self.folder.take() {
            self.game
                .game()
                .save_replay_to(folder.replay())
                .map_err(|it| Failure::from(it).about(folder.path().display()))?;
            finished.replay = Some(folder.replay());
        }
        if let Some(report) = finished.desync.as_ref().filter(|_| finished.reports.is_empty()) {
            finished.reports.push(keep_report(report)?);
        }
        Ok(finished)
    }

    /// Finishes the match, which `cause` may have ended. Returns its result, and what has gone wrong.
    pub fn conclude(&mut self, cause: Option<Failure>, signals: &mut Signals) -> (VarDictionary, Vec<Failure>) {
        let (finished, failure) = self.finish().map_or_else(|failure| (None, Some(failure)), |it| (Some(it), None));
        // A file that could not be written does not change who has won.
        let ending = finished.as_ref().map(|it| it.ending.clone()).or_else(|| match self.online() {
            Some(online) => online.client().ending().cloned(),
            None => Some(self.game.game_mut().close().ok()?.ending),
        });
        let (ending, simulation) = (ending.unwrap_or(Ending::Left), self.game.game().simulation());
        let kind = match ending {
            _ if cause.is_some() => "failed",
            Ending::Completed(..) => "completed",
            Ending::Left => "left",
            _ if ending.differing_turn().is_some() => "desync",
            _ => "failed",
        };
        let winners = if let Ending::Completed(_, Some(outcome)) = ending {
            Vec::from_iter(outcome.winners())
        } else {
            Vec::new()
        };
        let fault = simulation.and_then(|it| it.state().logic_fault()).map(ToString::to_string);
        let text = cause.as_ref().map(|it| it.message.clone()).or(fault).or(finished.as_ref().map(ToString::to_string));
        let (replay, reports) = finished.map(|it| (it.replay, names(&it.reports))).unwrap_or_default();
        if let Some(turn) = ending.differing_turn() {
            signals.push("desynced", vslice![turn, reports]);
        }
        let result = record! {
            "ending": kind,
            "text": text.unwrap_or_else(|| ending.to_string()),
            "winners": PackedInt32Array::from_iter(winners.iter().map(|player| i32::from(player.0))),
            "turns": simulation.map_or(0, |it| it.next_turn()),
            "hash": simulation.map(|it| it.hash().to_string()).unwrap_or_default(),
            "replay": replay.as_deref().map(Path::to_string_lossy).unwrap_or_default().as_ref(),
            "reports": reports,
        };
        (result, cause.into_iter().chain(failure).collect())
    }
}

/// This runs when the node is freed, which a closed window and a reloaded scene both lead to. It waits, because the process
/// may be about to end, or a new node about to ask for the same port and folder.
impl Drop for Running {
    fn drop(&mut self) {
        if !self.has_result
            && let Err(failure) = self.finish()
        {
            godot_error!("Phalanx: {}", failure.message);
        }
    }
}
