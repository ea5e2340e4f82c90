//! Runs a game turn by turn, hashes each state, and takes and restores snapshots.

#![expect(clippy::disallowed_types, reason = "a `OnceLock` here holds a cache, which any thread fills alike")]

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use crate::{
    Game, MatchId, MatchSetup, SetupError, Terms, Turn, TurnNumber, Workers,
    state::{self, Fields, Hasher, Pass, RoundTripError, StateError, StateHash},
    wire::{self, DecodeError},
};

const SNAPSHOT_FORMAT: u8 = 1;

/// One peer's copy of a match. Live play and playback both feed their turns to this.
pub struct Simulation<G: Game> {
    state: G,
    context: G::Context,
    events: Vec<G::Event>,
    hasher: Hasher,
    /// While `hasher` is behind the state, this stands in for it. It is filled when it is first read.
    late_hasher: Option<OnceLock<Box<Hasher>>>,
    workers: Workers,
    terms: Terms,
    id: MatchId,
    next_turn: TurnNumber,
    /// What is wrong with the state, after a fault was injected.
    damage: Option<String>,
}

/// A clone plays on by itself, for search or for training.
impl<G: Game<Context: Clone>> Clone for Simulation<G> {
    fn clone(&self) -> Self {
        Self {
            state: self.state.clone(),
            context: self.context.clone(),
            events: self.events.clone(),
            hasher: self.hasher.clone(),
            late_hasher: self.late_hasher.clone(),
            workers: self.workers.clone(),
            damage: self.damage.clone(),
            ..*self
        }
    }
}

/// A state to look at, confirmed or predicted.
#[non_exhaustive]
pub struct Moment<'a, G: Game> {
    /// The state.
    pub state: &'a G,
    /// The game's context, which its queries may need.
    pub context: &'a G::Context,
    /// The turn that follows it.
    pub next_turn: TurnNumber,
}

impl<'a, G: Game> Moment<'a, G> {
    /// A moment from its parts, for a game inside another game.
    pub fn new(state: &'a G, context: &'a G::Context, next_turn: TurnNumber) -> Self {
        Self { state, context, next_turn }
    }
}

impl<G: Game> Clone for Moment<'_, G> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<G: Game> Copy for Moment<'_, G> {}

impl<'a, G: Game> From<&'a Simulation<G>> for Moment<'a, G> {
    fn from(simulation: &'a Simulation<G>) -> Self {
        Self::new(&simulation.state, &simulation.context, simulation.next_turn)
    }
}

/// Why a simulation could not start, step or be restored.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SimulationError {
    /// The setup was refused.
    #[error(transparent)]
    Setup(#[from] SetupError),
    /// The state holds something that cannot be hashed.
    #[error(transparent)]
    State(#[from] StateError),
    /// The setup, a command or the state cannot be read back from its bytes.
    #[error(transparent)]
    RoundTrip(#[from] RoundTripError),
    /// Turns must come in order.
    #[error("turn {expected} is next, not turn {given}")]
    OutOfOrder {
        /// The next turn.
        expected: TurnNumber,
        /// The turn that was passed.
        given: TurnNumber,
    },
    /// The match is decided or has reached its turn limit.
    #[error("the match is over after {0} turns")]
    Over(TurnNumber),
    /// The snapshot was refused, and the simulation is as it was.
    #[error("the snapshot cannot be used: {0}")]
    Snapshot(String),
    /// The game cannot run on a state. If that state was offered to the simulation, it is as it was.
    #[error("the game cannot run on that state: {0}")]
    Unplayable(String),
}

#[derive(Serialize, Deserialize)]
struct SnapshotHeader {
    format: u8,
    id: MatchId,
    next_turn: TurnNumber,
    checksum: StateHash,
}

/// The checksum in a snapshot. It covers the turn as well as the state, since the state's hash alone would pass a
/// damaged turn number.
fn checksum(hash: StateHash, next_turn: TurnNumber) -> StateHash {
    StateHash(hash.0 ^ u64::from(next_turn))
}

impl<G: Game> Simulation<G> {
    /// The match before turn 0. It refuses a game whose setup, commands or state could not be read back from their
    /// bytes.
    pub fn start(setup: &MatchSetup<G::Setup>, workers: &Workers) -> Result<Self, SimulationError> {
        let simulation = Self::start_unchecked(setup, workers)?;
        state::check_types::<_, G::Command, G>(&setup.game, Some(&simulation.state))?;
        simulation.read_back().map(|_| simulation)
    }

    /// Like [`start`](Self::start), without the checks of the round trip. It suits a replay, which needs no snapshot,
    /// and a game that has passed them before.
    pub fn start_unchecked(setup: &MatchSetup<G::Setup>, workers: &Workers) -> Result<Self, SimulationError> {
        setup.terms.check()?;
        G::game_id().check(setup.revision).map_err(SetupError::from)?;
        let (state, context) = G::start(setup, workers)?;
        let mut hasher = Hasher::default();
        hasher.hash_and_name(&state)?;
        Ok(Self {
            state,
            context,
            events: Vec::new(),
            hasher,
            late_hasher: None,
            workers: workers.clone(),
            terms: setup.terms,
            id: setup.id()?,
            next_turn: 0,
            damage: None,
        })
    }

    /// Runs the next turn and hashes the state.
    pub fn step(&mut self, turn: &Turn<G::Command>) -> Result<StateHash, SimulationError> {
        self.step_unhashed(turn)?;
        self.rehash()
    }

    /// Runs the next turn without the hash, which is a quarter of a small match's time. [`hash`](Self::hash) is still right, but then
    /// costs more than [`step`](Self::step) would have. Only `step` reports a state that cannot be hashed.
    pub fn step_unhashed(&mut self, turn: &Turn<G::Command>) -> Result<(), SimulationError> {
        self.check_next(turn.number)?;
        self.events.clear();
        self.state.step(&mut self.context, turn, &mut self.events);
        (self.next_turn, self.late_hasher) = (self.next_turn + 1, Some(OnceLock::new()));
        Ok(())
    }

    pub(crate) fn check_next(&self, turn: TurnNumber) -> Result<(), SimulationError> {
        if turn != self.next_turn {
            return Err(SimulationError::OutOfOrder { expected: self.next_turn, given: turn });
        }
        if self.is_over() {
            return Err(SimulationError::Over(self.next_turn));
        }
        self.damage.clone().map_or(Ok(()), |damage| Err(SimulationError::Unplayable(damage)))
    }

    /// Takes what the next turn has made of a copy of the state, in exchange for the old buffers.
    pub(crate) fn adopt(&mut self, state: &mut G, events: &mut Vec<G::Event>) -> Result<StateHash, SimulationError> {
        std::mem::swap(&mut self.state, state);
        std::mem::swap(&mut self.events, events);
        self.next_turn += 1;
        self.rehash()
    }

    fn rehash(&mut self) -> Result<StateHash, SimulationError> {
        self.late_hasher = None;
        self.state.run_pass(Pass::to_hash(&mut self.hasher, &self.workers))?;
        Ok(self.hasher.total())
    }

    fn hasher(&self) -> &Hasher {
        let Some(late) = &self.late_hasher else { return &self.hasher };
        late.get_or_init(|| {
            let mut hasher = Box::new(self.hasher.clone());
            _ = self.state.run_pass(Pass::to_hash(&mut hasher, &self.workers));
            hasher
        })
    }

    pub(crate) fn context_mut(&mut self) -> &mut G::Context {
        &mut self.context
    }

    /// The present state.
    pub fn state(&self) -> &G {
        &self.state
    }

    /// The game's context, which its queries may need.
    pub fn context(&self) -> &G::Context {
        &self.context
    }

    /// What happened in the last turn.
    pub fn events(&self) -> &[G::Event] {
        &self.events
    }

    /// The hash of the present state.
    pub fn hash(&self) -> StateHash {
        self.hasher().total()
    }

    /// The name and hash of each section of the present state.
    pub fn sections(&self) -> impl Iterator<Item = (&str, StateHash)> {
        self.hasher().sections()
    }

    /// The number of the next turn, which is also how many have run.
    pub fn next_turn(&self) -> TurnNumber {
        self.next_turn
    }

    /// Seats, rate and length.
    pub fn terms(&self) -> Terms {
        self.terms
    }

    /// The hash of the setup.
    pub fn match_id(&self) -> MatchId {
        self.id
    }

    /// Whether the match is decided or has reached its turn limit.
    pub fn is_over(&self) -> bool {
        self.next_turn >= self.terms.turn_limit || self.state.outcome().is_some()
    }

    /// The length of the present state's [bytes](state::encode).
    pub fn state_size(&self) -> usize {
        self.hasher().sizes().iter().sum()
    }

    /// Replaces a buffer's contents with the present state's [bytes](state::encode), using the simulation's threads.
    /// Unlike a [`snapshot`](Self::snapshot), they have no header.
    pub fn encode_state(&self, bytes: &mut Vec<u8>) {
        // Only hashing can fail.
        _ = self.state.run_pass(Pass::to_encode(self.hasher(), &self.workers, bytes));
    }

    /// The present state as bytes that any platform can [`restore`](Self::restore).
    pub fn snapshot(&self) -> Result<Vec<u8>, SimulationError> {
        let checksum = checksum(self.hash(), self.next_turn);
        let header = SnapshotHeader { format: SNAPSHOT_FORMAT, id: self.id, next_turn: self.next_turn, checksum };
        Ok(state::encode(&(header, &self.state))?)
    }

    /// The state that a player who rejoins would read from a snapshot. It is an error if that is not the present one,
    /// or if [`Game::check`] refuses it.
    pub fn read_back(&self) -> Result<G, SimulationError> {
        let mut bytes = Vec::new();
        self.encode_state(&mut bytes);
        let copy = state::read_back(&self.state, &bytes, self.hash())?;
        copy.check(&self.context).map_err(SimulationError::Unplayable).map(|()| copy)
    }

    /// Goes back or forward to a snapshot of the same match.
    pub fn restore(&mut self, snapshot: &[u8]) -> Result<(), SimulationError> {
        let (state, next_turn, _) = self.read_snapshot(snapshot)?;
        self.rewind(state, next_turn)
    }

    /// Like [`restore`](Self::restore), for a snapshot from someone who is not to be trusted. It must have this next
    /// turn and this hash.
    pub fn restore_checked(
        &mut self,
        snapshot: &[u8],
        next_turn: TurnNumber,
        hash: StateHash,
    ) -> Result<(), SimulationError> {
        match self.read_snapshot(snapshot)? {
            (state, its_turn, its_hash) if (its_turn, its_hash) == (next_turn, hash) => self.rewind(state, next_turn),
            _ => Err(SimulationError::Snapshot("it is not the expected state".into())),
        }
    }

    fn read_snapshot(&self, snapshot: &[u8]) -> Result<(G, TurnNumber, StateHash), SimulationError> {
        let refuse = |cause: String| Err(SimulationError::Snapshot(cause));
        let malformed = |error: DecodeError| SimulationError::Snapshot(error.to_string());
        if let Some(format) = snapshot.first().filter(|format| **format != SNAPSHOT_FORMAT) {
            return refuse(format!("it has format {format}, and this build reads format {SNAPSHOT_FORMAT}"));
        }
        let (header, body) =
            postcard::take_from_bytes::<SnapshotHeader>(snapshot).map_err(|_| malformed(DecodeError::Malformed))?;
        if header.id != self.id {
            return refuse(format!("it is of match {}, and this is match {}", header.id, self.id));
        }
        let state: G = wire::decode(body).map_err(malformed)?;
        let hash = state::hash(&state)?;
        if checksum(hash, header.next_turn) != header.checksum || header.next_turn > self.terms.turn_limit {
            return refuse("it is damaged".into());
        }
        Ok((state, header.next_turn, hash))
    }

    /// Goes back or forward to a state of the same match, such as a clone of an earlier one.
    pub fn rewind(&mut self, state: G, next_turn: TurnNumber) -> Result<(), SimulationError> {
        state.check(&self.context).map_err(SimulationError::Unplayable)?;
        (self.state, self.next_turn, self.damage) = (state, next_turn, None);
        self.events.clear();
        self.rehash().map(drop)
    }

    /// Every value of the present state, for a diff.
    pub fn fields(&self) -> Result<Fields, SimulationError> {
        Ok(Fields::of(&self.state)?.with_tables(self.state.tables()))
    }

    /// Adds one raw unit to the number at `path`, such as `units.hp[7]`, to cause a desync on purpose. If the game
    /// cannot run on the result, it can still be hashed and compared, but the next step fails.
    pub fn inject_fault(&mut self, path: &str) -> Result<StateHash, SimulationError> {
        self.state = state::nudge(&self.state, path)?;
        self.damage = self.state.check(&self.context).err();
        self.rehash()
    }

    /// Whether an injected fault has left a state that the game cannot run on.
    pub fn is_damaged(&self) -> bool {
        self.damage.is_some()
    }
}
