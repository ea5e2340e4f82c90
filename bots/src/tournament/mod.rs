//! Round robins of bots.
//!
//! ```
//! use phalanx_bots::{Roster, tournament::Tournament};
//! use phalanx_engine::{MatchSetup, Workers};
//! use phalanx_rts::{Map, Rules, Setup, World};
//!
//! let mut setup = MatchSetup::new::<World>(2, Setup::skirmish(Map::generate(64, 0)?, Rules::built_in(), 2)?);
//! setup.terms.turn_limit = 12_000;
//! let roster = Roster::built_in();
//! let tournament = Tournament::new(setup, vec![roster.find("idle")?.clone(), roster.find("rush")?.clone()], 2)?;
//!
//! let results = tournament.run(&Workers::single(), |fixture| tournament.play(fixture, None))?;
//! let best = &tournament.standings(&results)[0];
//! assert_eq!((best.bot.as_str(), best.wins), ("rush", 2));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod standings;

use std::{
    io::{self, Write},
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

use phalanx_engine::{
    MatchSetup, Outcome, PlayerId, SetupError, Simulation, SimulationError, TurnNumber, Workers, state::StateHash,
};
use phalanx_replays::{Conclusion, Metadata, Recorder};
use phalanx_rts::{LogicFault, RtsGame, Setup, World};
use phalanx_session::Stepper;
pub use standings::Standing;

use crate::{Briefing, Entrant, Pilot};

/// The most matches in a tournament.
pub const MAX_MATCHES: u64 = 1_000_000;

/// Every pair of entrants plays the same number of games. Game G has the setup's seed plus G, and the two change sides
/// from one game to the next.
#[non_exhaustive]
pub struct Tournament {
    setup: MatchSetup<Setup>,
    entrants: Vec<Entrant>,
    games: u32,
    is_stopped: AtomicBool,
    /// The turns by which commands are delayed. By default none.
    pub delay: u32,
    /// For each [`Briefing`]. By default 300.
    pub apm: u32,
    /// Likewise. By default a second.
    pub time_limit: Duration,
}

/// One match of a tournament.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fixture {
    /// Its place in the tournament, from 0.
    pub number: u32,
    /// Its seed.
    pub seed: u64,
    /// The index of the entrant that plays each side. Side 0 is seat 0's team.
    pub sides: [usize; 2],
}

/// How a match went.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MatchResult {
    /// Which it was.
    pub fixture: Fixture,
    /// The side that won. A match that reaches its turn limit is a draw.
    pub winner: Option<usize>,
    /// Why each side forfeited, if it did.
    pub forfeits: [Option<String>; 2],
    /// The turns that ran.
    pub turns: TurnNumber,
    /// The hash of the last.
    pub final_hash: StateHash,
}

impl MatchResult {
    /// A result that has come back from another machine.
    pub fn new(
        fixture: Fixture,
        winner: Option<usize>,
        forfeits: [Option<String>; 2],
        turns: TurnNumber,
        final_hash: StateHash,
    ) -> Self {
        Self { fixture, winner, forfeits, turns, final_hash }
    }
}

/// Why a match could not be played to its end.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum MatchError {
    /// The setup was refused.
    #[error(transparent)]
    Simulation(#[from] SimulationError),
    /// The replay failed.
    #[error("cannot write the replay")]
    Replay(#[from] io::Error),
    /// The match's logic ended it with an error. Its replay is whole.
    #[error("{0}")]
    Logic(LogicFault),
    /// [`Tournament::stop`] was called.
    #[error("the tournament was stopped")]
    Stopped,
}

impl Tournament {
    /// The setup must have two teams. In a team of several seats, each gets a bot of its own.
    pub fn new(setup: MatchSetup<Setup>, entrants: Vec<Entrant>, games: u32) -> Result<Self, SetupError> {
        let (count, teams) = (entrants.len() as u64, setup.team_count());
        let matches = (count * count.saturating_sub(1) / 2).saturating_mul(games.into());
        let cause = if count < 2 {
            "a tournament needs at least two bots".into()
        } else if teams != 2 {
            format!("a tournament's matches need two players or two teams, not {teams}")
        } else if !(1..=MAX_MATCHES).contains(&matches) {
            format!("a tournament has from 1 to {MAX_MATCHES} matches, not {matches}")
        } else {
            let (is_stopped, time_limit) = (AtomicBool::new(false), crate::DEFAULT_TIME_LIMIT);
            return Ok(Self { setup, entrants, games, is_stopped, delay: 0, apm: crate::DEFAULT_APM, time_limit });
        };
        Err(SetupError::new(cause))
    }

    /// The entrants, as fixtures number them.
    pub fn entrants(&self) -> &[Entrant] {
        &self.entrants
    }

    /// Every match.
    pub fn fixtures(&self) -> Vec<Fixture> {
        (0..).map_while(|number| self.fixture(number)).collect()
    }

    /// The match with this number, for one who shares them out between machines.
    pub fn fixture(&self, number: u32) -> Option<Fixture> {
        let (mut first, mut later, game) = (0, (number / self.games) as usize, number % self.games);
        while later >= self.entrants.len().checked_sub(first + 1)? {
            later -= self.entrants.len() - first - 1;
            first += 1;
        }
        let sides = if game % 2 == 0 { [first, first + 1 + later] } else { [first + 1 + later, first] };
        Some(Fixture { number, seed: self.setup.seed.wrapping_add(game.into()), sides })
    }

    /// Calls `play` for every fixture, one on each of the workers' threads at a time. It stops at the first error.
    ///
    /// The results are in the order of the fixtures. Each match runs on one thread, so their number changes nothing.
    pub fn run<E: Send>(
        &self,
        workers: &Workers,
        play: impl Fn(Fixture) -> Result<MatchResult, E> + Sync,
    ) -> Result<Vec<MatchResult>, E> {
        let (fixtures, has_failed) = (self.fixtures(), AtomicBool::new(false));
        let mut results: Vec<Option<Result<MatchResult, E>>> = fixtures.iter().map(|_| None).collect();
        workers.for_each(fixtures.into_iter().zip(&mut results), |(fixture, result)| {
            if !has_failed.load(Ordering::Relaxed) {
                has_failed.fetch_or(result.insert(play(fixture)).is_err(), Ordering::Relaxed);
            }
        });
        results.into_iter().flatten().collect()
    }

    /// Makes every match, running on any thread or yet to start, fail before its next turn.
    pub fn stop(&self) {
        self.is_stopped.store(true, Ordering::Relaxed);
    }

    /// Plays one match, and writes its replay if given somewhere to. The entrants' names are added to the metadata.
    pub fn play(
        &self,
        fixture: Fixture,
        replay: Option<(&mut dyn Write, Metadata)>,
    ) -> Result<MatchResult, MatchError> {
        self.play_as::<World>(fixture, replay)
    }

    /// Like [`play`](Self::play), for a game that wraps the RTS.
    pub fn play_as<G: RtsGame>(
        &self,
        fixture: Fixture,
        replay: Option<(&mut dyn Write, Metadata)>,
    ) -> Result<MatchResult, MatchError> {
        let mut setup = self.setup.clone();
        setup.seed = fixture.seed;
        let wrapped = G::wrap_setup(&setup);
        let mut game = Stepper::new(Simulation::<G>::start_unchecked(&wrapped, &Workers::single())?);
        game.set_delay(self.delay, G::rewinds(&wrapped.game));
        let teams = setup.teams();
        let side_of = |seat: PlayerId| usize::from(teams[seat.index()]);
        let entrant_of = |seat: PlayerId| &self.entrants[fixture.sides[side_of(seat)]];
        let pilot = |seat: PlayerId| {
            let briefing = Briefing { apm: self.apm, time_limit: self.time_limit, ..Briefing::new(&setup, seat) };
            entrant_of(seat).pilot(briefing)
        };
        let mut pilots: Vec<Pilot> = setup.terms.seats().map(pilot).collect();
        let begin = |(out, mut metadata): (_, Metadata)| {
            metadata.players = setup.terms.seats().map(|seat| entrant_of(seat).name().into()).collect();
            Recorder::<G, _>::new(out, &wrapped, metadata)
        };
        let mut recorder = replay.map(begin).transpose()?;
        while !game.simulation().is_over() {
            if self.is_stopped.load(Ordering::Relaxed) {
                return Err(MatchError::Stopped);
            }
            game.let_act(pilots.iter_mut().map(|pilot| (pilot.player(), pilot)));
            let turn = game.close_turn();
            game.run(&turn, &mut pilots)?;
            recorder.iter_mut().try_for_each(|recorder| recorder.record(&turn, game.simulation().hash()))?;
        }
        let outcome = game.simulation().state().outcome();
        if let Some(recorder) = recorder {
            recorder.finish(outcome.map_or(Conclusion::TurnLimit, Conclusion::Decided))?;
        }
        if let Some(fault) = game.simulation().state().world().logic_fault() {
            return Err(MatchError::Logic(fault.clone()));
        }
        let forfeit = |side: usize| pilots.iter().filter(|it| side_of(it.player()) == side).find_map(Pilot::forfeit);
        Ok(MatchResult {
            fixture,
            winner: outcome.and_then(Outcome::winner).map(side_of),
            forfeits: [0, 1].map(|side| forfeit(side).map(Into::into)),
            turns: game.simulation().next_turn(),
            final_hash: game.simulation().hash(),
        })
    }
}
