//! The [`Game`] trait, which a game implements, and the small types in its methods.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{
    Correction, MAX_PLAYERS, MatchSetup, PlayerId, SetupError, Turn, TurnNumber, Workers,
    rewind::Claim,
    state::{self, Fields, Pass, RoundTripError, StateError, Table},
};

/// The state of a game, and the rules that advance it.
///
/// Everything that `Serialize` visits is hashed, saved and diffed. Given the same setup and turns, `start` and `step`
/// must give the same state on every machine: no floats, clocks, global state or hash map iteration.
pub trait Game: Clone + Serialize + DeserializeOwned + Send + Sync {
    /// What is fixed for a match, such as the map and the rules.
    type Setup: Serialize + DeserializeOwned;
    /// Caches and scratch space. A cold context must give the same results as a warm one.
    type Context;
    /// What a player can ask for. Any value can arrive from any player, so `step` checks it. Make it an enum from the
    /// start: a new variant at its end is the only change that old replays allow.
    type Command: Clone + Serialize + DeserializeOwned;
    /// What happened, for sound and pictures. The simulation never reads it.
    type Event: Clone;

    /// The game's name, and the revisions that this build can play. Define this or [`game_id`](Self::game_id).
    const ID: GameId = panic!("a game must define `ID` or `game_id`");

    /// The name and the revisions, which are [`ID`](Self::ID) by default. A game that learns them at run time, such as
    /// one in another language, defines this instead. They must not change while one of its matches exists.
    fn game_id() -> GameId {
        Self::ID
    }

    /// Builds the state before turn 0. `workers` may speed the game up, but must never change a result.
    fn start(setup: &MatchSetup<Self::Setup>, workers: &Workers) -> Result<(Self, Self::Context), SetupError>;

    /// Runs one turn.
    fn step(&mut self, context: &mut Self::Context, turn: &Turn<Self::Command>, events: &mut Vec<Self::Event>);

    /// How the match ended, once it has.
    fn outcome(&self) -> Option<Outcome> {
        None
    }

    /// Whether this player has lost, in a match that may go on without them. They can then neither pause it nor end a
    /// pause, and a resumed match does not wait for them.
    fn is_defeated(&self, _player: PlayerId) -> bool {
        false
    }

    /// Says what is wrong with a state that was read from bytes, if `step` could not run on it.
    fn check(&self, _context: &Self::Context) -> Result<(), String> {
        Ok(())
    }

    /// Hashes or copies the state. Rust compiles this default with each crate that runs the game. To have it compiled once, with
    /// the optimisation of the game's own crate, override it there with the same body, `pass.run(self)`.
    fn run_pass(&self, pass: Pass<'_>) -> Result<(), StateError> {
        pass.run(self)
    }

    /// Whom the rows of the state's columns and lists belong to, so that a desync report can name them.
    fn tables(&self) -> Vec<Table> {
        Vec::new()
    }

    /// A command as a desync report shows it. By default it lists the command's fields.
    fn describe(command: &Self::Command) -> String {
        Fields::describe_command(command)
    }

    /// Guesses another player's command in a turn that has not arrived, from the last one that they gave, if any.
    ///
    /// The default, no command, suits orders. For held buttons, return `Some(last.cloned().unwrap_or_default())`.
    fn predict(_last: Option<&Self::Command>) -> Option<Self::Command> {
        None
    }

    /// What makes an event the same one when its turn runs again, such as its kind and its unit. Events with one key
    /// are paired off in their order. One without a key is never predicted: the game hears of it once its turn is
    /// confirmed.
    fn event_key(_event: &Self::Event) -> Option<u64> {
        None
    }

    /// How far this state is from `shown`, a wrong prediction of the same turn. It serves statistics alone.
    fn correction(&self, _shown: &Self) -> Option<Correction> {
        None
    }

    /// Lets a referee refuse a command, with a reason for its sender. This is the state before the command's turn.
    ///
    /// Only the referee calls it, so it can change without a new revision. The turn waits for it, so keep it quick.
    fn vet(&self, _context: &Self::Context, _given: &Submission<'_, Self::Command>) -> Result<(), &'static str> {
        Ok(())
    }

    /// Whether this match [rewinds](crate::rewind) shots. Only then does the relay measure and publish allowances.
    fn rewinds(_setup: &Self::Setup) -> bool {
        false
    }

    /// The claim in a command that is an aimed shot, so that the relay of a match that rewinds can log its arrival.
    fn claim(_command: &Self::Command) -> Option<Claim> {
        None
    }
}

impl<S: Serialize> MatchSetup<S> {
    /// A match of the newest revision of `G`, with [`Terms::new`](crate::Terms::new) and seed 0.
    pub fn new<G: Game<Setup = S>>(players: u8, game: S) -> Self {
        Self::of_revision(*G::game_id().revisions.end(), players, game)
    }
}

/// Refuses a match whose setup does not read back, or whose type of command or of state has a part that never could.
pub fn check_game<G: Game>(setup: &MatchSetup<G::Setup>) -> Result<(), RoundTripError> {
    state::check_types::<_, G::Command, G>(&setup.game, None)
}

/// A command that a referee is asked to accept. See [`Game::vet`].
#[derive(Debug)]
#[non_exhaustive]
pub struct Submission<'a, C> {
    /// Who sent it.
    pub player: PlayerId,
    /// The command.
    pub command: &'a C,
    /// The turn in which it would run.
    pub turn: TurnNumber,
    /// How much later that is than the sender asked for. One who does not predict asks for the turn that they see, so
    /// their commands are always a round trip late. A changed client can ask for any turn, so this only holds back
    /// stale input.
    pub turns_late: u32,
    /// How many commands the player has given for this turn before it, accepted or not.
    pub earlier_in_turn: u32,
    /// How many commands the player has given before it in the last second of turns, including this turn.
    pub earlier_in_second: u32,
}

impl<'a, C> Submission<'a, C> {
    /// A player's first command in a second, and on time.
    pub fn new(player: PlayerId, command: &'a C, turn: TurnNumber) -> Self {
        Self { player, command, turn, turns_late: 0, earlier_in_turn: 0, earlier_in_second: 0 }
    }

    /// The same submission of another command, for a game inside another game.
    pub fn with<'b, D>(&self, command: &'b D) -> Submission<'b, D> {
        let Self { player, turn, turns_late, earlier_in_turn, earlier_in_second, .. } = *self;
        Submission { player, command, turn, turns_late, earlier_in_turn, earlier_in_second }
    }
}

/// Names a game. A change in behaviour raises the revision, so that old replays keep their meaning.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct GameId {
    /// The name that replays carry.
    pub name: &'static str,
    /// The revisions that this build can play. New matches use the last.
    pub revisions: RangeInclusive<u32>,
}

impl GameId {
    /// A game's name and playable revisions.
    pub const fn new(name: &'static str, revisions: RangeInclusive<u32>) -> Self {
        Self { name, revisions }
    }

    /// Refuses a revision that this build cannot play.
    pub fn check(&self, revision: u32) -> Result<(), UnknownRevision> {
        if self.revisions.contains(&revision) {
            return Ok(());
        }
        Err(UnknownRevision { game: self.name, found: revision, known: self.revisions.clone() })
    }
}

/// A setup or a replay is of a revision that this build cannot play.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("this build plays revisions {} to {} of {game}, not {found}", known.start(), known.end())]
#[non_exhaustive]
pub struct UnknownRevision {
    /// The game's name.
    pub game: &'static str,
    /// The revision that was asked for.
    pub found: u32,
    /// The revisions that this build can play.
    pub known: RangeInclusive<u32>,
}

impl From<UnknownRevision> for SetupError {
    fn from(error: UnknownRevision) -> Self {
        Self::new(error.to_string())
    }
}

/// How a match was decided.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Outcome {
    /// This player won.
    Winner(PlayerId),
    /// Nobody won.
    Draw,
    /// Two or more players won together. Bit N stands for seat N.
    Team(u16),
}

impl Outcome {
    /// A win for these players, or a draw if there are none.
    pub fn won_by(players: impl IntoIterator<Item = PlayerId>) -> Self {
        match players.into_iter().fold(0, |seats, player| seats | 1u16.checked_shl(player.0.into()).unwrap_or(0)) {
            0 => Self::Draw,
            seats if seats.is_power_of_two() => Self::Winner(PlayerId(seats.ilog2() as u8)),
            seats => Self::Team(seats),
        }
    }

    /// The player who won, or the first seat of the team that did.
    pub fn winner(self) -> Option<PlayerId> {
        if let Self::Winner(player) = self { Some(player) } else { self.winners().next() }
    }

    /// Everyone who won.
    pub fn winners(self) -> impl Iterator<Item = PlayerId> {
        (0..MAX_PLAYERS).map(PlayerId).filter(move |seat| match self {
            Self::Winner(player) => player == *seat,
            Self::Team(seats) => seats >> seat.0 & 1 == 1,
            Self::Draw => false,
        })
    }
}
