//! The input of one step: every player's commands, and the notices about their seats.

use std::{borrow::Cow, fmt, io};

use educe::Educe;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{
    received::Received,
    wire::{self, DecodeError},
};

/// Turns count from 0. The state and the hash "of turn N" are taken after turn N has run.
pub type TurnNumber = u32;

/// A seat in a match, counted from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PlayerId(pub u8);

impl PlayerId {
    /// The seat as an index into a list of players.
    #[inline]
    pub fn index(self) -> usize {
        usize::from(self.0)
    }
}

impl fmt::Display for PlayerId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A change in a seat, which every peer sees on the same turn. A game may act on it or ignore it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Notice {
    /// A dropped player is back.
    Returned,
    /// The player paused the match after this turn.
    Paused,
    /// The player gave up, for good. Their commands in this turn are their last.
    Resigned,
    /// The player is gone, and may return.
    Dropped,
    /// From this turn on, the player's shots may be [rewound](crate::rewind) by at most this many turns.
    Allowance(u8),
}

impl Notice {
    /// Whether the player is in the match from now on, if the notice changes that.
    pub fn presence(self) -> Option<bool> {
        match self {
            Self::Returned => Some(true),
            Self::Resigned | Self::Dropped => Some(false),
            Self::Paused | Self::Allowance(_) => None,
        }
    }
}

/// Everything from outside that affects one step of the simulation.
///
/// It remembers the bytes of each command that it has decoded, until that is edited. Replays and hash logs take those,
/// so they are the same on every peer, even if a command holds a `HashSet`.
#[derive(Clone, Educe)]
#[educe(Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Turn<C> {
    /// Which turn this is.
    pub number: TurnNumber,
    /// The commands by seat, and within a seat in the order issued.
    pub commands: Vec<(PlayerId, C)>,
    /// The changes in seats, in ascending order.
    pub notices: Vec<(PlayerId, Notice)>,
    /// The bytes from which each command was decoded, at the command's index.
    #[educe(Debug(ignore), PartialEq(ignore))]
    received: Vec<Option<Received>>,
}

impl<C> Turn<C> {
    /// A turn that runs these commands in this order.
    pub fn new(number: TurnNumber, commands: Vec<(PlayerId, C)>) -> Self {
        Self { number, commands, notices: Vec::new(), received: Vec::new() }
    }

    /// A turn in which nobody gives a command.
    pub fn empty(number: TurnNumber) -> Self {
        Self::new(number, Vec::new())
    }

    /// The same turn with the commands that `pick` returns, for a game inside another game.
    pub fn filter_map<D>(&self, mut pick: impl FnMut(&C) -> Option<D>) -> Turn<D> {
        let commands = self.commands.iter().filter_map(|(player, command)| Some((*player, pick(command)?))).collect();
        Turn { notices: self.notices.clone(), ..Turn::new(self.number, commands) }
    }
}

impl<C: Serialize + DeserializeOwned> Turn<C> {
    /// Decodes a command that fills `bytes`, and adds it to the end of the turn.
    pub fn push_encoded(&mut self, player: PlayerId, bytes: &[u8]) -> Result<(), DecodeError> {
        wire::decode(bytes).map(|command| self.push_received(player, command, bytes))
    }

    /// Decodes the command with which `bytes` begin, and adds it to the end of the turn. Returns the bytes after it.
    pub fn push_first_encoded<'a>(&mut self, player: PlayerId, bytes: &'a [u8]) -> Result<&'a [u8], DecodeError> {
        let (command, rest) = postcard::take_from_bytes(bytes).map_err(|_| DecodeError::Malformed)?;
        self.push_received(player, command, &bytes[..bytes.len() - rest.len()]);
        Ok(rest)
    }

    fn push_received(&mut self, player: PlayerId, command: C, bytes: &[u8]) {
        self.received.resize(self.commands.len(), None);
        self.received.push(Some(Received::new(bytes, &command)));
        self.commands.push((player, command));
    }
}

impl<C: Serialize> Turn<C> {
    /// Each command's player and bytes: those that it was decoded from, or else its own encoding.
    pub fn encoded_commands(&self) -> impl Iterator<Item = io::Result<(PlayerId, Cow<'_, [u8]>)>> {
        self.commands.iter().enumerate().map(|(index, (player, command))| {
            let received = self.received.get(index).and_then(Option::as_ref);
            let bytes = Received::bytes_of(received, || postcard::to_allocvec(command)).map_err(io::Error::other)?;
            Ok((*player, bytes))
        })
    }

    /// Writes the list of commands with those bytes, and then the list of notices. Turns are the same if these bytes
    /// are.
    pub fn write_input(&self, mut out: impl io::Write) -> io::Result<()> {
        postcard::to_io(&self.commands.len(), &mut out).map_err(io::Error::other)?;
        for command in self.encoded_commands() {
            let (player, bytes) = command?;
            out.write_all(&[player.0]).and_then(|()| out.write_all(&bytes))?;
        }
        postcard::to_io(&self.notices, out).map(drop).map_err(io::Error::other)
    }
}
