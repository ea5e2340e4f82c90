//! What is fixed for a match: the seats, the rate, the seed and the game's own part.

use std::{fmt, ops::RangeInclusive};

use educe::Educe;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use twox_hash::XxHash3_64;

use crate::{
    PlayerId, TurnNumber,
    received::Received,
    state::{self, RoundTripError, StateError},
    wire::{self, DecodeError},
};

/// The most seats in a match.
pub const MAX_PLAYERS: u8 = 16;
/// The most turns in a match: over nine days at the highest rate.
pub const MAX_TURNS: TurnNumber = 100_000_000;

/// Turns a second.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "u32", into = "u32")]
pub struct Rate(u32);

impl Rate {
    /// The rates that a match can have.
    pub const ALLOWED: RangeInclusive<u32> = 5..=120;

    /// The rate as a number.
    #[inline]
    pub fn per_second(self) -> u32 {
        self.0
    }
}

impl Default for Rate {
    fn default() -> Self {
        Self(20)
    }
}

impl TryFrom<u32> for Rate {
    type Error = SetupError;

    fn try_from(per_second: u32) -> Result<Self, SetupError> {
        within("the rate", per_second, Self::ALLOWED).map(|()| Self(per_second))
    }
}

impl From<Rate> for u32 {
    fn from(rate: Rate) -> Self {
        rate.0
    }
}

/// The part of a setup that every game has, and all that a relay needs to know.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Terms {
    /// Seats, from 1 to [`MAX_PLAYERS`].
    pub players: u8,
    /// Turns a second.
    pub rate: Rate,
    /// The match ends after this many turns at the latest, from 1 to [`MAX_TURNS`].
    pub turn_limit: TurnNumber,
}

impl Terms {
    /// A match at the default rate that runs until it is decided.
    pub fn new(players: u8) -> Self {
        Self { players, rate: Rate::default(), turn_limit: MAX_TURNS }
    }

    /// Refuses values outside their limits.
    pub fn check(&self) -> Result<(), SetupError> {
        within("the number of players", self.players.into(), 1..=MAX_PLAYERS.into())?;
        within("the number of turns", self.turn_limit, 1..=MAX_TURNS)
    }

    /// Every seat, in order.
    pub fn seats(&self) -> impl Iterator<Item = PlayerId> + Clone + use<> {
        (0..self.players).map(PlayerId)
    }
}

/// What a player chose before the match. The game gives it its meaning, and must accept any value.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SeatSetup {
    /// The player's team, if they joined one.
    pub team: Option<u8>,
    /// Anything else, such as a faction, in the game's own encoding.
    pub choice: Vec<u8>,
}

/// Everything that is fixed for a match. With the turns, it decides every state.
///
/// One that was [decoded](Self::decode) remembers the bytes of its `game`, until that is edited. So all peers give it
/// the same [`id`](Self::id), even if it holds a `HashMap`.
#[derive(Clone, Educe, Serialize, Deserialize)]
#[educe(Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MatchSetup<S> {
    /// The revision of the game's behaviour.
    pub revision: u32,
    /// Seats, rate and length.
    pub terms: Terms,
    /// The seed for the game's [`Rng`](crate::Rng).
    pub seed: u64,
    /// Each player's choices, by seat. Seats past the end of the list made none.
    #[serde(deserialize_with = "wire::bounded::<_, _, { MAX_PLAYERS as usize }>")]
    pub seats: Vec<SeatSetup>,
    /// The game's own part.
    pub game: S,
    #[serde(skip)]
    #[educe(Debug(ignore), PartialEq(ignore))]
    received: Option<Received>,
}

impl<S: Serialize> MatchSetup<S> {
    pub(crate) fn of_revision(revision: u32, players: u8, game: S) -> Self {
        Self { revision, terms: Terms::new(players), seed: 0, seats: Vec::new(), game, received: None }
    }

    /// The same seats, terms and seed with another game's part, for a game inside another game.
    pub fn with_game<T>(&self, game: T) -> MatchSetup<T> {
        let Self { revision, terms, seed, .. } = *self;
        MatchSetup { revision, terms, seed, seats: self.seats.clone(), game, received: None }
    }

    /// The bytes that a relay sends and a replay stores.
    pub fn encode(&self) -> Result<Vec<u8>, StateError> {
        let game = Received::bytes_of(self.received.as_ref(), || state::encode_under("setup", &self.game))?;
        Ok([&state::encode(&self.with_game(()))?, &game[..]].concat())
    }

    /// The hash of the bytes that [`encode`](Self::encode) gives.
    pub fn id(&self) -> Result<MatchId, StateError> {
        Ok(MatchId::of(&self.encode()?))
    }
}

impl<S: Serialize + DeserializeOwned> MatchSetup<S> {
    /// Reads what [`encode`](Self::encode) wrote.
    pub fn decode(bytes: &[u8]) -> Result<Self, DecodeError> {
        let (front, bytes) = postcard::take_from_bytes::<MatchSetup<()>>(bytes).map_err(|_| DecodeError::Malformed)?;
        let game: S = wire::decode(bytes)?;
        Ok(Self { received: Some(Received::new(bytes, &game)), ..front.with_game(game) })
    }
}

/// A game's part of a setup that may fix the teams. Implementing it gives [`MatchSetup::teams`].
pub trait TeamSetup {
    /// A team number for each seat. Seats past the end of the list have the team that they chose in the lobby.
    fn fixed_teams(&self) -> &[u8];
}

impl<S: TeamSetup> MatchSetup<S> {
    /// How many [`teams`](Self::teams) there are.
    pub fn team_count(&self) -> usize {
        self.teams().into_iter().max().map_or(0, |last| usize::from(last) + 1)
    }

    /// Each seat's team, numbered from 0 in the order of their first seats. A seat that joined none has its own.
    pub fn teams(&self) -> Vec<u8> {
        let label = |seat: PlayerId| match self.game.fixed_teams().get(seat.index()) {
            Some(team) => Ok(*team),
            None => self.seats.get(seat.index()).and_then(|seat| seat.team).ok_or(seat),
        };
        let mut labels = Vec::new();
        let number = |label: Result<u8, PlayerId>| {
            labels.iter().position(|known| *known == label).unwrap_or_else(|| {
                labels.push(label);
                labels.len() - 1
            }) as u8
        };
        self.terms.seats().map(label).map(number).collect()
    }
}

/// The hash of a [`MatchSetup`]. It prints as 16 hexadecimal digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MatchId(#[serde(with = "postcard::fixint::le")] pub u64);

impl MatchId {
    /// The id of the setup with these [bytes](MatchSetup::encode).
    pub fn of(setup: &[u8]) -> Self {
        Self(XxHash3_64::oneshot(setup))
    }
}

impl fmt::Display for MatchId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

/// Why a match cannot start.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{cause}")]
pub struct SetupError {
    cause: String,
}

impl SetupError {
    /// An error with this message.
    pub fn new(cause: impl Into<String>) -> Self {
        Self { cause: cause.into() }
    }
}

fn within(what: &str, value: u32, allowed: RangeInclusive<u32>) -> Result<(), SetupError> {
    if allowed.contains(&value) {
        return Ok(());
    }
    Err(SetupError::new(format!("{what} must be from {} to {}, not {value}", allowed.start(), allowed.end())))
}

impl From<RoundTripError> for SetupError {
    fn from(error: RoundTripError) -> Self {
        Self::new(error.to_string())
    }
}
