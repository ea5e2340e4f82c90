//! `synctest` for any game.

use std::{path::PathBuf, vec};

use anyhow::Result;
use clap::Args;
use phalanx_engine::{Game, MatchSetup, Moment, Rng, Simulation, Turn};

use super::{
    failure::Verdict,
    output::Output,
    replay_file::{FileReader, expected_turns, in_file, open, warn_if_cut},
    sync_run::{TurnSource, run_synctest},
    terms::TermOptions,
    tuning::Tuning,
};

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
        fill: impl FnMut(Moment<'_, G>, &mut Rng, &mut Turn<G::Command>),
        output: Output,
    ) -> Result<Verdict> {
        let workers = self.tuning.workers()?;
        let replay = self.replay.map(|path| open(&path).map(|reader| (path, reader))).transpose()?;
        let (setup, turns) = match &replay {
            Some((path, reader)) => (in_file(path, reader.setup::<G>())?, expected_turns(path, reader)),
            None => {
                let setup = self.terms.apply::<G>(setup)?;
                let turns = self.terms.turns.unwrap_or(DEFAULT_TURNS.min(setup.terms.turn_limit));
                (setup, turns.into())
            }
        };
        let [real, decoy] = [0, 1].map(|stream| Rng::stream(!setup.seed, stream));
        let mut source = GameTurns { fill, real, decoy, turns, replay, unplayed: Vec::new().into_iter() };
        run_synctest(&setup, &mut source, &workers, output)
    }
}

/// The turns of a replay, or else those that the game makes up.
struct GameTurns<C, F> {
    fill: F,
    real: Rng,
    decoy: Rng,
    turns: u64,
    replay: Option<(PathBuf, FileReader)>,
    /// The rest of the replay's chunk that was read last.
    unplayed: vec::IntoIter<Turn<C>>,
}

impl<G: Game, F: FnMut(Moment<'_, G>, &mut Rng, &mut Turn<G::Command>)> TurnSource<G> for GameTurns<G::Command, F> {
    fn expected_turns(&self) -> u64 {
        self.turns
    }

    fn next_turn(&mut self, simulation: &Simulation<G>) -> Result<Option<Turn<G::Command>>> {
        let Some((path, reader)) = &mut self.replay else {
            let mut turn = Some(Turn::empty(simulation.next_turn())).filter(|turn| u64::from(turn.number) < self.turns);
            if let Some(turn) = &mut turn {
                (self.fill)(simulation.into(), &mut self.real, turn);
            }
            return Ok(turn);
        };
        if self.unplayed.len() == 0 {
            self.unplayed = in_file(path, reader.next_chunk())?.map_or(Vec::new(), |it| it.turns).into_iter();
        }
        if self.unplayed.len() == 0 {
            warn_if_cut(path, reader.summary());
        }
        Ok(self.unplayed.next())
    }

    fn decoy(&mut self, moment: Moment<'_, G>, turn: &mut Turn<G::Command>) {
        (self.fill)(moment, &mut self.decoy, turn);
    }
}
