//! The native half of `phalanx.tournament`: a round robin whose matches Python distributes to threads or machines.

use std::io::Write;

use phalanx::{
    engine::state::StateHash,
    tournament::{self, Fixture, MatchResult},
};
use pyo3::prelude::*;

use crate::{
    errors::{failed, invalid},
    scripted::{BotSpec, PendingException},
    setup::Setup,
};

/// The side that won, and why each side forfeited.
type Verdict = (Option<usize>, [Option<String>; 2]);

#[pyclass(frozen, module = "phalanx._native")]
pub struct Tournament {
    inner: tournament::Tournament,
    setup: Setup,
    pending: PendingException,
}

#[derive(IntoPyObject)]
struct Standing {
    bot: String,
    wins: u32,
    losses: u32,
    draws: u32,
    forfeits: u32,
    score: f64,
    interval: (f64, f64),
}

impl Tournament {
    fn find(&self, number: u32) -> PyResult<Fixture> {
        self.inner.fixture(number).ok_or_else(|| invalid(format!("there is no match {number}")))
    }
}

#[pymethods]
impl Tournament {
    #[new]
    fn new(setup: &Setup, seed: u64, bots: Vec<(String, BotSpec)>, games: u32, delay: u32) -> PyResult<Self> {
        let pending = PendingException::default();
        let entrants =
            bots.into_iter().map(|(name, bot)| bot.into_entrant(&name, &pending)).collect::<PyResult<_>>()?;
        let mut inner = tournament::Tournament::new(setup.seeded(seed), entrants, games).map_err(invalid)?;
        inner.delay = delay;
        Ok(Self { inner, setup: setup.clone(), pending })
    }

    /// The seed, and the entrant on each side.
    fn fixture(&self, number: u32) -> PyResult<(u64, [usize; 2])> {
        self.find(number).map(|fixture| (fixture.seed, fixture.sides))
    }

    /// Plays one match. Returns its verdict, its number of turns, its final hash and, if `records` is set, its replay.
    fn play(&self, py: Python<'_>, number: u32, records: bool) -> PyResult<(Verdict, u32, String, Vec<u8>)> {
        let (fixture, mut replay) = (self.find(number)?, Vec::new());
        let result = py.detach(|| {
            let out = records.then(|| (&mut replay as &mut dyn Write, self.setup.metadata(Vec::new())));
            self.inner.play(fixture, out)
        });
        self.pending.raise()?;
        let result = result.map_err(failed)?;
        Ok(((result.winner, result.forfeits), result.turns, result.final_hash.to_string(), replay))
    }

    fn stop(&self) {
        self.inner.stop();
    }

    /// Computes the standings from the verdict of each match, in the order of their numbers.
    fn standings(&self, verdicts: Vec<Verdict>) -> Vec<Standing> {
        let result = |(fixture, (winner, forfeits))| MatchResult::new(fixture, winner, forfeits, 0, StateHash(0));
        let results = Vec::from_iter(self.inner.fixtures().into_iter().zip(verdicts).map(result));
        let row = |it: tournament::Standing| {
            let (score, interval) = (it.score(), it.interval().into());
            Standing {
                bot: it.bot,
                wins: it.wins,
                losses: it.losses,
                draws: it.draws,
                forfeits: it.forfeits,
                score,
                interval,
            }
        };
        self.inner.standings(&results).into_iter().map(row).collect()
    }
}
