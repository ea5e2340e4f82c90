use std::fmt;

use serde::{Deserialize, Serialize};

/// Turns count from 0. The state and the hash "of turn N" are taken after turn N has run.
pub type TurnNumber = u32;

/// A seat in a match, counted from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PlayerId(pub u8);

impl PlayerId {
    /// The seat as an index into a list of players.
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
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Turn<C> {
    /// Which turn this is.
    pub number: TurnNumber,
    /// The commands by seat, and within a seat in the order issued.
    pub commands: Vec<(PlayerId, C)>,
    /// The changes in seats, in ascending order.
    pub notices: Vec<(PlayerId, Notice)>,
}

impl<C> Turn<C> {
    /// A turn that runs these commands in this order.
    pub fn new(number: TurnNumber, commands: Vec<(PlayerId, C)>) -> Self {
        Self { number, commands, notices: Vec::new() }
    }

    /// A turn in which nobody gives a command.
    pub fn empty(number: TurnNumber) -> Self {
        Self::new(number, Vec::new())
    }

    /// The same turn with the commands that `pick` returns, for a game inside another game.
    pub fn filter_map<D>(&self, mut pick: impl FnMut(&C) -> Option<D>) -> Turn<D> {
        let commands = self.commands.iter().filter_map(|(player, command)| Some((*player, pick(command)?))).collect();
        Turn { number: self.number, commands, notices: self.notices.clone() }
    }
}
