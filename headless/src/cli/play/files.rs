//! The files that `play` writes for all of its players.

use std::{
    fs::File,
    path::{Path, PathBuf},
};

use anyhow::Result;
use phalanx_engine::PlayerId;
use phalanx_net::Relay;
use phalanx_rts::RtsGame;
use phalanx_session::folder::{FileFailures, OutDir, cannot_create, metadata};

use super::Seat;
use crate::{
    RecordingError,
    cli::desync::ReportFolder,
    tools::{
        arrival_log::ArrivalLog,
        out_file::LOCK_PATIENCE,
        output::{note, warn_of_files},
    },
};

pub struct PlayFiles {
    dir: Option<OutDir>,
    reports: ReportFolder,
    arrivals: ArrivalLog,
    failures: FileFailures,
}

// No frame is waiting on a simulated match, so its sessions write straight to their files.
fn create(path: PathBuf) -> Result<File> {
    Ok(File::create_new(&path).map_err(cannot_create(&path))?)
}

impl PlayFiles {
    /// The replay is the one of the seat at `witness`.
    pub fn open<G: RtsGame>(mut dir: Option<OutDir>, seats: &mut [Seat<G>], witness: usize) -> Result<Self> {
        if let Some(dir) = &mut dir {
            dir.prepare()?;
            dir.lock(LOCK_PATIENCE)?;
            dir.clear().map_err(cannot_create(dir.path()))?;
            seats[witness].session.record_replay(create(dir.replay())?, metadata());
            for seat in seats {
                seat.session.log_hashes(create(dir.hash_log(Some(seat.player)))?);
            }
        }
        let folder = dir.as_ref().map(OutDir::path);
        let (reports, arrivals) = (ReportFolder::ToWrite(folder.map(Path::to_owned)), ArrivalLog::new(folder));
        Ok(Self { dir, reports, arrivals, failures: FileFailures::default() })
    }

    /// Call it after each step of the network.
    pub fn follow<G: RtsGame>(&mut self, relay: &mut Relay, seats: &mut [Seat<G>]) {
        self.arrivals.write(std::iter::from_fn(|| relay.poll_arrival()), &mut self.failures);
        for seat in seats {
            while let Some(divergence) = seat.session.poll_divergence() {
                seat.controller.heals.push(divergence.turn);
                self.reports.leave_divergence(&divergence, &mut self.failures);
            }
            if let Some(error) = seat.session.recording_failure() {
                self.add_failure(seat.player, error);
            }
        }
        warn_of_files(|| self.failures.poll());
    }

    fn add_failure(&mut self, player: PlayerId, error: &RecordingError) {
        if let Some(dir) = &self.dir {
            self.failures.add_recording(error, &dir.replay(), &dir.hash_log(Some(player)));
        }
    }

    pub fn finish<G: RtsGame>(mut self, mut seats: Vec<Seat<G>>) -> Result<()> {
        let reports = seats.iter_mut().filter_map(|seat| seat.session.desync_report().transpose());
        self.reports.leave_reports(&reports.collect::<Result<Vec<_>, _>>()?, &mut self.failures);
        for seat in seats {
            if let Err(error) = seat.session.finish() {
                self.add_failure(seat.player, &error);
            }
        }
        self.failures.result()?;
        if let Some(dir) = &self.dir {
            note(format_args!("wrote {} and a hash log for each player", dir.replay().display()));
        }
        Ok(())
    }
}
