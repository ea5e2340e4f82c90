//! Runs a sync test for the `synctest` command, and prints what it has found.

use anyhow::Result;
use phalanx_engine::{Game, MatchSetup, Moment, Simulation, SyncError, SyncTest, Turn, TurnNumber, Workers};
use serde::Serialize;

use super::{
    failure::Verdict,
    output::{Output, Progress},
};

/// Where the turns of a sync test come from: a replay, made-up commands or bots.
pub trait TurnSource<G: Game> {
    /// How many turns there will probably be.
    fn expected_turns(&self) -> u64;

    /// The next turn of a match that is not over, if there is one.
    fn next_turn(&mut self, simulation: &Simulation<G>) -> Result<Option<Turn<G::Command>>>;

    /// Fills in a wrong guess, which the test runs and then rolls back.
    fn decoy(&mut self, moment: Moment<'_, G>, turn: &mut Turn<G::Command>);

    /// Takes note of the turn that has just come out the same.
    fn observe(&mut self, _turn: &Turn<G::Command>, _simulation: &Simulation<G>) {}
}

#[derive(Serialize)]
struct Tested {
    /// How many turns came out the same, and the hash after them.
    turns: TurnNumber,
    final_hash: String,
    desync: Option<Finding>,
}

#[derive(Serialize)]
struct Finding {
    turn: Option<TurnNumber>,
    run: String,
    path: String,
    values: Vec<Option<String>>,
}

pub fn run_synctest<G: Game>(
    setup: &MatchSetup<G::Setup>,
    source: &mut impl TurnSource<G>,
    workers: &Workers,
    output: Output,
) -> Result<Verdict> {
    let (mut turns, mut hash) = (0, Simulation::<G>::start(setup, workers)?.hash());
    let mut progress = Progress::new("turn", source.expected_turns());
    let failure = match SyncTest::<G>::start(setup, workers) {
        Err(error) => Some(error),
        Ok(mut test) => loop {
            let next = if test.simulation().is_over() { None } else { source.next_turn(test.simulation())? };
            let Some(turn) = next else { break None };
            if let Err(error) = test.step(&turn, |moment, decoy| source.decoy(moment, decoy)) {
                break Some(error);
            }
            source.observe(&turn, test.simulation());
            (turns, hash) = (turn.number + 1, test.simulation().hash());
            progress.set(turns.into());
        },
    };
    drop(progress);

    let summary = failure
        .as_ref()
        .map_or_else(|| format!("{turns} turns came out the same in all five runs"), ToString::to_string);
    let desync = match failure {
        None => None,
        Some(SyncError::Differs { turn, run, field }) => {
            Some(Finding { turn, run: run.to_string(), path: field.path, values: field.values })
        }
        Some(error) => return Err(error.into()),
    };
    let tested = Tested { turns, final_hash: hash.to_string(), desync };
    output.print(&tested, |out| writeln!(out, "{summary}"))?;
    Ok(if tested.desync.is_some() { Verdict::Mismatch } else { Verdict::Fine })
}
