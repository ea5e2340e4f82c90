//! Looks for nondeterminism on one machine, by running each turn in several ways.

use std::{
    collections::VecDeque,
    fmt,
    panic::{AssertUnwindSafe, catch_unwind},
};

use crate::{
    Game, MatchSetup, PlayerId, Rng, Simulation, SimulationError, Turn, TurnNumber, Vectors, Workers,
    state::{self, Difference, Fields},
    wire,
};

/// Rollbacks and detours are from one to this many turns long.
const LONGEST_DETOUR: TurnNumber = 3;
/// Keeps the test's generators apart from the game's.
const FIRST_STREAM: u64 = 1 << 40;

/// Plays `turns` turns, or until the match is over, and checks that each comes out the same however it is reached.
/// Returns how many it played. `commands` makes up a turn's commands, and should cover all that players can do.
///
/// ```
/// # use phalanx_engine::{Game, GameId, MatchSetup, PlayerId, SetupError, Turn, Workers, synctest};
/// #[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
/// struct Bank { gold: i64, #[serde(skip)] interest: i64 }
///
/// impl Game for Bank {
/// #   type Setup = ();
/// #   type Context = ();
/// #   type Command = i32;
/// #   type Event = ();
/// #   const ID: GameId = GameId::new("bank", 1..=1);
/// #   fn start(_: &MatchSetup<()>, _: &Workers) -> Result<(Self, ()), SetupError> { Ok((Bank::default(), ())) }
///     fn step(&mut self, _: &mut (), turn: &Turn<i32>, _: &mut Vec<()>) {
///         self.gold += self.interest + turn.commands.iter().map(|(_, sum)| i64::from(*sum)).sum::<i64>();
///         self.interest += 1;
///     }
///     // ...
/// }
///
/// let setup = MatchSetup::new::<Bank>(1, ());
/// let result = synctest::<Bank>(&setup, 100, |_, rng| vec![(PlayerId(0), rng.between(0, 9))]);
/// assert!(result.unwrap_err().to_string().starts_with("turn 1 differs when restored from bytes into a cold context: gold"));
/// ```
pub fn synctest<G: Game>(
    setup: &MatchSetup<G::Setup>,
    turns: TurnNumber,
    mut commands: impl FnMut(&G, &mut Rng) -> Vec<(PlayerId, G::Command)>,
) -> Result<TurnNumber, SyncError> {
    let mut test = SyncTest::<G>::start(setup, &Workers::single())?;
    let [mut real, mut decoy] = [0, 1].map(|stream| Rng::stream(setup.seed, FIRST_STREAM + stream));
    while test.simulation().next_turn() < turns && !test.simulation().is_over() {
        let turn = Turn::new(test.simulation().next_turn(), commands(test.simulation().state(), &mut real));
        test.step(&turn, |state, _| commands(state, &mut decoy))?;
    }
    Ok(test.simulation().next_turn())
}

/// A way to reach a turn, other than straight.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SyncRun {
    /// Back some turns, and forward again.
    Rollback,
    /// Ahead on different commands, back, and then forward on the true ones.
    Detour,
    /// From the bytes of the state before, with a new context.
    Cold,
    /// On another number of threads, and the other setting of vectors.
    OtherWorkers,
}

impl SyncRun {
    /// What usually causes a difference in this run.
    pub fn suspects(self) -> &'static str {
        match self {
            Self::Rollback => {
                "a static, hash map iteration, state kept in the context, or a `clone_from` that misses a field"
            }
            Self::Detour => "a cache in the context that is not keyed by its content",
            Self::Cold => "a `#[serde(skip)]` field, or a cache whose presence changes a result",
            Self::OtherWorkers => "a static, hash map iteration, or a result that depends on threads or vectors",
        }
    }
}

impl fmt::Display for SyncRun {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Rollback => "when rolled back and run again",
            Self::Detour => "after running ahead on other commands",
            Self::Cold => "when restored from bytes into a cold context",
            Self::OtherWorkers => "in a second run, on other threads and vectors",
        })
    }
}

/// Why a sync test failed. It prints the same way with `{:?}`, so an `unwrap` reads well.
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum SyncError {
    /// The game is not deterministic.
    #[error(
        "{} differs {run}: {field}. Look for {}",
        turn.map_or("the starting state".into(), |turn| format!("turn {turn}")), run.suspects()
    )]
    Differs {
        /// The first turn that differs, or `None` if two starts already do.
        turn: Option<TurnNumber>,
        /// The run that left the straight one.
        run: SyncRun,
        /// The first differing field, with the straight run's value first.
        field: Box<Difference>,
    },
    /// The game's `step` panicked.
    #[error("the game panicked in turn {turn}, whose commands were [{}]", commands.join("; "))]
    Panicked {
        /// The turn.
        turn: TurnNumber,
        /// Each of its commands with its player, in words.
        commands: Vec<String>,
    },
    /// The game could not be run.
    #[error(transparent)]
    Simulation(#[from] SimulationError),
}

impl fmt::Debug for SyncError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

fn step_or_blame<G: Game>(simulation: &mut Simulation<G>, turn: &Turn<G::Command>) -> Result<(), SyncError> {
    let stepped = catch_unwind(AssertUnwindSafe(|| simulation.step(turn))).map_err(|_| {
        let describe = |(player, command): &(PlayerId, _)| format!("player {player}: {}", G::describe(command));
        SyncError::Panicked { turn: turn.number, commands: turn.commands.iter().map(describe).collect() }
    });
    Ok(stepped?.map(drop)?)
}

/// What [`synctest`] does, turn by turn, for commands from a bot or a replay.
pub struct SyncTest<'a, G: Game> {
    setup: &'a MatchSetup<G::Setup>,
    workers: Workers,
    straight: Simulation<G>,
    rollback: Simulation<G>,
    detour: Simulation<G>,
    other_workers: Simulation<G>,
    /// The last few turns, each with the state before it.
    past: VecDeque<(G, Turn<G::Command>)>,
}

impl<'a, G: Game> SyncTest<'a, G> {
    /// The straight run uses `workers`. If that is one thread, the other run has three, and otherwise one.
    pub fn start(setup: &'a MatchSetup<G::Setup>, workers: &Workers) -> Result<Self, SyncError> {
        let vectors = if workers.vectors() == Vectors::Off { Vectors::Auto } else { Vectors::Off };
        // Where no thread can be had, as in a browser, the vectors still differ.
        let others =
            Workers::new(if workers.threads() == 1 { 3 } else { 1 }, vectors).or_else(|_| Workers::new(1, vectors));
        let start = || Simulation::start(setup, workers);
        let test = Self {
            setup,
            workers: workers.clone(),
            straight: start()?,
            rollback: start()?,
            detour: start()?,
            other_workers: Simulation::start(setup, &others.unwrap_or_else(|_| Workers::single()))?,
            past: VecDeque::new(),
        };
        test.compare(&test.other_workers, SyncRun::OtherWorkers).map(|()| test)
    }

    /// The straight run.
    pub fn simulation(&self) -> &Simulation<G> {
        &self.straight
    }

    /// Runs the next turn in every way. `decoy` makes up other commands for a state and its next turn.
    pub fn step(
        &mut self,
        turn: &Turn<G::Command>,
        mut decoy: impl FnMut(&G, TurnNumber) -> Vec<(PlayerId, G::Command)>,
    ) -> Result<(), SyncError> {
        let (before, length) = (self.straight.state().clone(), 1 + turn.number % LONGEST_DETOUR);
        step_or_blame(&mut self.straight, turn)?;
        // The plainest run comes first, so that a fault is blamed on no more than it needs.
        self.other_workers.step(turn)?;
        self.compare(&self.other_workers, SyncRun::OtherWorkers)?;

        self.past.drain(..self.past.len().saturating_sub(LONGEST_DETOUR as usize - 1));
        self.past.push_back((before.clone(), turn.clone()));
        self.rollback.step(turn)?;
        let first = self.past.len().saturating_sub(length as usize);
        // Over another state, as a forecast copies it.
        let mut earlier = self.rollback.state().clone();
        earlier.clone_from(&self.past[first].0);
        self.rollback.rewind(earlier, self.past[first].1.number)?;
        self.past.range(first..).try_for_each(|(_, turn)| self.rollback.step(turn).map(drop))?;
        self.compare(&self.rollback, SyncRun::Rollback)?;

        for number in turn.number..turn.number + length {
            if !self.detour.is_over() {
                let other = Turn::new(number, decoy(self.detour.state(), number));
                step_or_blame(&mut self.detour, &other)?;
            }
        }
        self.detour.rewind(before.clone(), turn.number)?;
        self.detour.step(turn)?;
        self.compare(&self.detour, SyncRun::Detour)?;

        let bytes = state::encode(&before).map_err(SimulationError::from)?;
        let decoded = wire::decode(&bytes).map_err(|error| SimulationError::Snapshot(error.to_string()))?;
        let mut cold = Simulation::start(self.setup, &self.workers)?;
        cold.rewind(decoded, turn.number)?;
        cold.step(turn)?;
        self.compare(&cold, SyncRun::Cold)
    }

    fn compare(&self, other: &Simulation<G>, run: SyncRun) -> Result<(), SyncError> {
        if other.hash() == self.straight.hash() {
            return Ok(());
        }
        let (ours, theirs) = (self.straight.fields()?, other.fields()?);
        let unstable = || SimulationError::Unplayable("it does not serialize the same way twice".into());
        let field = Fields::compare(&[&ours, &theirs], 1).0.pop().ok_or_else(unstable)?.into();
        Err(SyncError::Differs { turn: self.straight.next_turn().checked_sub(1), run, field })
    }
}
