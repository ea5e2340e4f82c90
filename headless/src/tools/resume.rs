//! `--resume` and `--at`

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use phalanx_engine::{Game, TurnNumber, Workers};

use super::output::{Progress, note};
use crate::{ResumePoint, SavedMatch};

#[derive(Args)]
pub struct ResumeOptions {
    /// Go on from this replay. Each player gets the seat that had their name
    #[arg(long, value_name = "FILE")]
    pub resume: Option<PathBuf>,
    /// The last turn to keep of that replay [default: its last]
    #[arg(long, value_name = "TURN", requires = "resume")]
    at: Option<TurnNumber>,
}

impl ResumeOptions {
    pub fn load<G: Game>(&self, turn_limit: Option<TurnNumber>, workers: &Workers) -> Result<Option<SavedMatch<G>>> {
        let Some(path) = &self.resume else { return Ok(None) };
        let (mut point, mut progress) = (ResumePoint::default(), Progress::new("saved turn", 0));
        (point.after_turn, point.turn_limit) = (self.at, turn_limit);
        let show = |done: TurnNumber, most: TurnNumber| progress.set_of(done.into(), most.into());
        let saved = SavedMatch::open_with_progress(path, point, workers, show)?;
        drop(progress);
        if saved.is_cut_short() {
            note(format_args!(
                "warning: {} is cut short after {} turns",
                path.display(),
                saved.simulation().next_turn()
            ));
        }
        Ok(Some(saved))
    }
}
