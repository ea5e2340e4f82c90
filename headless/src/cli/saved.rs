//! A replay as a saved game.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::match_options::DEFAULT_TURNS;
use crate::{
    engine::{
        Game, MAX_TURNS, MatchSetup, Simulation, Turn, TurnNumber, Workers,
        rts::{Command, Setup, World},
        state::StateHash,
    },
    net::MAX_HISTORY_BYTES,
    replays::Playback,
    tools::{
        output::Progress,
        replay_file::{check_has_turn, in_file, open, warn_if_cut},
    },
};

/// What a turn takes in a relay's history, beyond its commands.
const BYTES_PER_TURN: u64 = 32;

pub struct Saved {
    pub simulation: Simulation<World>,
    pub past: Vec<(Turn<Command>, StateHash)>,
}

impl Saved {
    /// Plays the replay through turn `at`, or to its end. Returns the setup with its new turn limit, and the map's name.
    pub fn load(
        path: &Path,
        at: Option<TurnNumber>,
        turn_limit: Option<TurnNumber>,
        workers: &Workers,
    ) -> Result<(Self, MatchSetup<Setup>, String)> {
        let (mut playback, name) = (in_file(path, Playback::<World, _>::start(open(path)?, workers))?, path.display());
        let (mut past, mut mismatch) = (Vec::new(), None);
        let mut progress =
            Progress::new("saved turn", at.map_or(playback.setup().terms.turn_limit.into(), |at| u64::from(at) + 1));
        while at.is_none_or(|at| playback.simulation().next_turn() <= at)
            && let Some(turn) = in_file(path, playback.step_regardless(&mut mismatch))?
            && mismatch.is_none()
        {
            past.push((turn, playback.simulation().hash()));
            progress.set(past.len() as u64);
            let size = playback.reader().summary().command_bytes + BYTES_PER_TURN * past.len() as u64;
            let (turn, most) = (past.len() - 1, MAX_HISTORY_BYTES >> 20);
            ensure!(
                size <= MAX_HISTORY_BYTES as u64,
                "{name} is too long to resume: a relay keeps {most} MiB of turns, so --at must be below {turn}"
            );
        }
        drop(progress);
        in_file(path, mismatch.map_or(Ok(()), Err))?;
        let turns = playback.simulation().next_turn();
        if at.is_none_or(|at| at >= turns) {
            warn_if_cut(path, playback.reader().summary());
        }
        at.map_or(Ok(()), |at| check_has_turn(path, turns.into(), at))?;
        let is_decided = playback.simulation().state().outcome().is_some();
        ensure!(
            !is_decided,
            "the match in {name} is decided on turn {}: resume it --at an earlier one",
            turns.max(1) - 1
        );

        let mut setup = playback.setup().clone();
        let old_limit = Some(setup.terms.turn_limit).filter(|limit| *limit > turns);
        setup.terms.turn_limit = turn_limit.or(old_limit).unwrap_or((turns + DEFAULT_TURNS).min(MAX_TURNS));
        ensure!(setup.terms.turn_limit > turns, "--turns counts from the match's start, so it must be over {turns}");
        let mut simulation = Simulation::start(&setup, workers).context("--turns")?;
        simulation.rewind(playback.simulation().state().clone(), turns)?;
        Ok((Self { simulation, past }, setup, playback.reader().header().metadata.map.clone()))
    }
}
