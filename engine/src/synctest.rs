//! Looks for nondeterminism on one machine, by running each turn in several ways.

use std::{
    collections::VecDeque,
    fmt,
    panic::{AssertUnwindSafe, catch_unwind},
};

use crate::{
    Game, MatchSetup, Moment, Notice, PlayerId, Rng, Simulation, SimulationError, Turn, TurnNumber, Vectors, Workers,
    state::{self, Difference, Fields},
    wire::DecodeError,
};

/// Rollbacks and detours are from one to this many turns long.
const LONGEST_DETOUR: TurnNumber = 3;
/// Keeps the test's generators apart from the game's.
const FIRST_STREAM: u64 = 1 << 40;

/// Plays `turns` turns, or until the match is over, and checks that each comes out the same however it is reached.
/// Returns how many it played. `commands` makes up a turn's commands, and should cover all that players can do.
///
/// As in a match, each run decodes its own copy of the setup and of every command from their bytes.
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
    synctest_with(setup, turns, |moment: Moment<'_, G>, rng, turn| turn.commands = commands(moment.state, rng))
}

/// Like [`synctest()`], for a callback that needs the game's context or the turn's number, or that gives notices.
///
/// `fill` gets an empty turn and adds commands and notices in any order. The test then sorts them as a relay does: the
/// commands by seat, and the notices in ascending order.
///
/// ```
/// # use phalanx_engine::{Game, GameId, MatchSetup, Moment, Notice, PlayerId, SetupError, Turn, Workers, synctest_with};
/// # #[derive(Clone, serde::Serialize, serde::Deserialize)]
/// # struct Bank { gold: u32 }
/// # impl Game for Bank {
/// #   type Setup = ();
/// #   type Context = ();
/// #   type Command = u32;
/// #   type Event = ();
/// #   const ID: GameId = GameId::new("bank", 1..=1);
/// #   fn start(_: &MatchSetup<()>, _: &Workers) -> Result<(Self, ()), SetupError> { Ok((Bank { gold: 0 }, ())) }
/// #   fn step(&mut self, _: &mut (), turn: &Turn<u32>, _: &mut Vec<()>) { self.gold += turn.commands[0].1 }
/// # }
/// let setup = MatchSetup::new::<Bank>(2, ());
/// let played = synctest_with(&setup, 100, |moment: Moment<'_, Bank>, rng, turn| {
///     turn.commands.push((PlayerId(0), rng.below(10)));
///     if moment.next_turn == 50 {
///         turn.notices.push((PlayerId(1), Notice::Dropped));
///     }
/// });
/// assert_eq!(played.unwrap(), 100);
/// ```
pub fn synctest_with<G: Game>(
    setup: &MatchSetup<G::Setup>,
    turns: TurnNumber,
    mut fill: impl FnMut(Moment<'_, G>, &mut Rng, &mut Turn<G::Command>),
) -> Result<TurnNumber, SyncError> {
    let mut test = SyncTest::<G>::start(setup, &Workers::single())?;
    let [mut real, mut decoy] = [0, 1].map(|stream| Rng::stream(setup.seed, FIRST_STREAM + stream));
    while test.simulation().next_turn() < turns && !test.simulation().is_over() {
        let turn = make_turn(test.simulation(), |moment, turn| fill(moment, &mut real, turn));
        test.step(&turn, |moment, turn| fill(moment, &mut decoy, turn))?;
    }
    Ok(test.simulation().next_turn())
}

/// Lets `fill` make up the simulation's next turn, and puts that in the order that a relay gives.
fn make_turn<G: Game>(
    simulation: &Simulation<G>,
    fill: impl FnOnce(Moment<'_, G>, &mut Turn<G::Command>),
) -> Turn<G::Command> {
    let mut filled = Turn::empty(simulation.next_turn());
    fill(simulation.into(), &mut filled);
    let mut turn = Turn::new(simulation.next_turn(), filled.commands);
    turn.commands.sort_by_key(|(player, _)| *player);
    turn.notices = filled.notices;
    turn.notices.sort_unstable();
    turn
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
            Self::Cold => {
                "state that serde does not carry, such as a `#[serde(skip)]` field or the free list of a slab or a \
                 slotmap, or for a cache whose presence changes a result"
            }
            Self::OtherWorkers => {
                "hash map iteration, also of a `HashMap` or `HashSet` in the setup or a command, for a static, or for a \
                 result that depends on threads or vectors"
            }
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

/// A turn as a relay sends it.
struct SentTurn {
    number: TurnNumber,
    commands: Vec<(PlayerId, Vec<u8>)>,
    notices: Vec<(PlayerId, Notice)>,
}

impl SentTurn {
    /// It refuses what a client's `submit` would.
    fn of<G: Game>(turn: &Turn<G::Command>) -> Result<Self, SimulationError> {
        let encode = |(player, command): &(PlayerId, _)| state::encode_command(command).map(|bytes| (*player, bytes));
        let commands = turn.commands.iter().map(encode).collect::<Result<_, _>>()?;
        Ok(Self { number: turn.number, commands, notices: turn.notices.clone() })
    }

    fn receive<G: Game>(&self) -> Result<Turn<G::Command>, SimulationError> {
        let mut turn = Turn::empty(self.number);
        for (player, bytes) in &self.commands {
            turn.push_encoded(*player, bytes).map_err(reads_only_sometimes)?;
        }
        turn.notices.clone_from(&self.notices);
        Ok(turn)
    }
}

fn reads_only_sometimes(_: DecodeError) -> SimulationError {
    SimulationError::Unplayable("its setup or a command does not deserialize the same way twice".into())
}

/// Starts from a copy of the setup that has been through its bytes.
fn start_copy<G: Game>(setup: &MatchSetup<G::Setup>, workers: &Workers) -> Result<Simulation<G>, SimulationError> {
    Simulation::start_unchecked(&MatchSetup::decode(&setup.encode()?).map_err(reads_only_sometimes)?, workers)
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
    past: VecDeque<(G, SentTurn)>,
}

impl<'a, G: Game> SyncTest<'a, G> {
    /// The straight run uses `workers`. If that is one thread, the other run has three, and otherwise one.
    pub fn start(setup: &'a MatchSetup<G::Setup>, workers: &Workers) -> Result<Self, SyncError> {
        let vectors = if workers.vectors() == Vectors::Off { Vectors::Auto } else { Vectors::Off };
        // Where no thread can be had, as in a browser, the vectors still differ.
        let others =
            Workers::new(if workers.threads() == 1 { 3 } else { 1 }, vectors).or_else(|_| Workers::new(1, vectors));
        // Not a copy of the setup, since this is what checks that one can be made.
        let first = Simulation::<G>::start_unchecked(setup, workers)?;
        state::check_types::<_, G::Command, G>(&setup.game, Some(first.state())).map_err(SimulationError::from)?;
        let test = Self {
            workers: workers.clone(),
            straight: start_copy(setup, workers)?,
            rollback: start_copy(setup, workers)?,
            detour: start_copy(setup, workers)?,
            other_workers: start_copy(setup, &others.unwrap_or_else(|_| Workers::single()))?,
            setup,
            past: VecDeque::new(),
        };
        test.straight.read_back()?;
        test.compare(&test.other_workers, SyncRun::OtherWorkers).map(|()| test)
    }

    /// The straight run.
    pub fn simulation(&self) -> &Simulation<G> {
        &self.straight
    }

    /// Runs the next turn in every way. `decoy` adds other commands and notices to an empty turn, which one run
    /// plays and then rolls back. They are sorted as in [`synctest_with`].
    pub fn step(
        &mut self,
        turn: &Turn<G::Command>,
        mut decoy: impl FnMut(Moment<'_, G>, &mut Turn<G::Command>),
    ) -> Result<(), SyncError> {
        let (before, length) = (self.straight.state().clone(), 1 + turn.number % LONGEST_DETOUR);
        let (sent, restored) = (SentTurn::of::<G>(turn)?, self.straight.read_back()?);
        step_or_blame(&mut self.straight, &sent.receive::<G>()?)?;
        // The plainest run comes first, so that a fault is blamed on no more than it needs.
        self.other_workers.step(&sent.receive::<G>()?)?;
        self.compare(&self.other_workers, SyncRun::OtherWorkers)?;

        self.rollback.step(&sent.receive::<G>()?)?;
        let [for_detour, for_cold] = [sent.receive::<G>()?, sent.receive::<G>()?];
        self.past.drain(..self.past.len().saturating_sub(LONGEST_DETOUR as usize - 1));
        self.past.push_back((before.clone(), sent));
        let first = self.past.len().saturating_sub(length as usize);
        // The earlier state is copied over another with `clone_from`, as a forecast does it.
        let mut earlier = self.rollback.state().clone();
        earlier.clone_from(&self.past[first].0);
        self.rollback.rewind(earlier, self.past[first].1.number)?;
        for (_, turn) in self.past.range(first..) {
            self.rollback.step(&turn.receive::<G>()?)?;
        }
        self.compare(&self.rollback, SyncRun::Rollback)?;

        for _ in 0..length {
            if !self.detour.is_over() {
                let other = SentTurn::of::<G>(&make_turn(&self.detour, &mut decoy))?;
                step_or_blame(&mut self.detour, &other.receive::<G>()?)?;
            }
        }
        self.detour.rewind(before, turn.number)?;
        self.detour.step(&for_detour)?;
        self.compare(&self.detour, SyncRun::Detour)?;

        let mut cold = start_copy::<G>(self.setup, &self.workers)?;
        cold.rewind(restored, turn.number)?;
        cold.step(&for_cold)?;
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
