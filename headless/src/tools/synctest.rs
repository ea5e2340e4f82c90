//! `synctest` for any game.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::{
    failure::Verdict,
    output::{Output, Progress},
    replay_file::{expected_turns, in_file, open, warn_if_cut},
    sync_result::tell_result,
    terms::TermOptions,
    tuning::Tuning,
};
use crate::engine::{Game, MatchSetup, PlayerId, Rng, Simulation, SyncTest, Turn};

const DEFAULT_TURNS: u32 = 1200;

#[derive(Args)]
#[command(after_help = "Without --turns or --replay it plays at most 1200 turns.")]
pub struct Synctest {
    /// Test the match in this replay, and not made-up commands
    #[arg(long, value_name = "FILE", conflicts_with = "TermOptions")]
    replay: Option<PathBuf>,
    #[command(flatten)]
    tuning: Tuning,
    #[command(flatten)]
    terms: TermOptions,
}

impl Synctest {
    pub fn run<G: Game>(
        self,
        setup: MatchSetup<G::Setup>,
        mut commands: impl FnMut(&G, &mut Rng) -> Vec<(PlayerId, G::Command)>,
        output: Output,
    ) -> Result<Verdict> {
        let workers = self.tuning.workers()?;
        let mut replay = self.replay.as_deref().map(|path| open(path).map(|reader| (path, reader))).transpose()?;
        let (setup, turns) = match &replay {
            Some((path, reader)) => (in_file(path, reader.setup::<G>())?, expected_turns(path, reader)),
            None => {
                let setup = self.terms.apply::<G>(setup)?;
                let turns = self.terms.turns.unwrap_or(DEFAULT_TURNS.min(setup.terms.turn_limit));
                (setup, turns.into())
            }
        };
        let mut last = (0, Simulation::<G>::start(&setup, &workers)?.hash());
        let mut test = match SyncTest::<G>::start(&setup, &workers) {
            Ok(test) => test,
            Err(error) => return tell_result(Err(error), last, output),
        };
        let [mut real, mut decoy] = [0, 1].map(|stream| Rng::stream(!setup.seed, stream));
        let (mut progress, mut recorded, mut tested) = (Progress::new("turn", turns), Vec::new().into_iter(), Ok(()));
        while tested.is_ok() && !test.simulation().is_over() {
            if let Some((path, reader)) = replay.as_mut().filter(|_| recorded.len() == 0) {
                recorded = in_file(path, reader.next_chunk())?.map_or(Vec::new(), |it| it.turns).into_iter();
            }
            let turn = match (recorded.next(), &replay) {
                (Some(turn), _) => turn,
                (None, Some((path, reader))) => {
                    warn_if_cut(path, reader.summary());
                    break;
                }
                (None, None) if u64::from(last.0) == turns => break,
                (None, None) => Turn::new(last.0, commands(test.simulation().state(), &mut real)),
            };
            tested = test.step(&turn, |state, _| commands(state, &mut decoy));
            if tested.is_ok() {
                last = (turn.number + 1, test.simulation().hash());
                progress.set(last.0.into());
            }
        }
        drop(progress);
        tell_result(tested, last, output)
    }
}
