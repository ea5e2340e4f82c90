//! How a client identifies itself to a relay, and how the lobby shows each player.

use std::{fmt, time::Duration};

use phalanx_engine::{PlayerId, SeatSetup, SetupError};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::{MAX_CHOICE_BYTES, MAX_NAME_BYTES};

/// A player's key to their seat: 16 random bytes of their own choosing. Whoever presents it again takes the seat.
///
/// Save it *before* joining, so that no crash can come between taking a seat and being able to take it back.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct SeatToken(pub [u8; 16]);

impl fmt::Debug for SeatToken {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("SeatToken(..)")
    }
}

/// What a relay keeps of a [`SeatToken`]. It can go to other players, who cannot take the seat with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct TokenHash([u8; 32]);

impl SeatToken {
    pub(crate) fn hash(self) -> TokenHash {
        TokenHash(Sha256::digest(self.0).into())
    }
}

/// What a client joins as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Role {
    /// Takes the seat that has this token, or else a free one.
    Player(SeatToken),
    /// Watches without a seat.
    Spectator,
}

/// What a player shows in the lobby. It is fixed once every player is ready.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Profile {
    /// The name that the other players see, of up to [`MAX_NAME_BYTES`]. It is not part of the hashed state.
    pub name: String,
    /// The team and the game's own choice, of up to [`MAX_CHOICE_BYTES`]. They become part of the match's setup.
    pub setup: SeatSetup,
    /// The match starts when every seat is taken and ready.
    pub is_ready: bool,
}

impl Profile {
    pub(crate) fn check(&self) -> Result<(), SetupError> {
        if self.name.len() > MAX_NAME_BYTES {
            return Err(SetupError::new(format!("a name can have at most {MAX_NAME_BYTES} bytes")));
        }
        if self.setup.choice.len() > MAX_CHOICE_BYTES {
            return Err(SetupError::new(format!("a choice can have at most {MAX_CHOICE_BYTES} bytes")));
        }
        Ok(())
    }
}

/// How a client introduces itself.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Identity {
    /// Whether the client plays or watches.
    pub role: Role,
    /// The seat to take if it is free. Otherwise the player gets the first free seat. In a resumed match, the seat that
    /// had the player's name takes precedence.
    pub preferred_seat: Option<PlayerId>,
    /// The only seat that will do. The relay refuses the client if it is not free.
    pub required_seat: Option<PlayerId>,
    /// The name and the first choices.
    pub profile: Profile,
    /// What an earlier client of this seat last gave as its [`left_term`](crate::Client::left_term). With it, a relay that has been
    /// replaced cannot take this player's return as a sign that the match is still its own.
    pub left_term: Option<u32>,
    /// Whether the client could reach another relay if this one were lost, as by default. One that cannot has no vote in a
    /// [handover](crate::Relay::allow_handover), so that the others can go on without it.
    pub can_follow: bool,
}

impl Identity {
    /// Someone with this name who is ready at once.
    pub fn new(role: Role, name: &str) -> Self {
        Self {
            role,
            preferred_seat: None,
            required_seat: None,
            left_term: None,
            can_follow: true,
            profile: Profile { name: name.into(), is_ready: true, ..Profile::default() },
        }
    }
}

/// A taken seat, as the lobby shows it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LobbySeat {
    /// The player's name, choices and ready flag.
    pub profile: Profile,
    /// The round trip between the player and the relay, once it is measured.
    pub round_trip: Option<Duration>,
}

/// The players' choices, as the `seats` of the setup. Default choices at the end are left out, so a match without any
/// choices keeps the setup that the relay was given.
pub(crate) fn choices_in(lobby: &[Option<LobbySeat>]) -> Vec<SeatSetup> {
    let choice_of = |seat: &Option<LobbySeat>| seat.as_ref().map(|seat| seat.profile.setup.clone()).unwrap_or_default();
    let mut choices: Vec<SeatSetup> = lobby.iter().map(choice_of).collect();
    while choices.pop_if(|choice| *choice == SeatSetup::default()).is_some() {}
    choices
}
