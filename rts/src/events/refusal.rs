//! The reasons for which an order can be refused.
//!
//! Scripts, bots and JSON know them by these names:
//!
//! | Reason | Meaning |
//! |---|---|
//! | `no-units`, `unable` | none of the units is alive and the player's; none of those can obey |
//! | `unseen`, `not-an-enemy` | the target is in the fog, dead or unknown; it is a friend or a deposit |
//! | `lacks-resource`, `no-supply` | the player cannot afford it |
//! | `lacks-requirement`, `researched` | the player lacks something that it `requires`; the research is finished or in a queue |
//! | `wrong-target`, `no-energy` | the weapon, ability, repair or passenger does not suit the target; the caster has too little energy |
//! | `no-room` | the transport or building is full |
//! | `queue-full`, `nothing-to-cancel` | a building's queue holds 32 and a unit's 64. A player has an equal share of 4,194,304 queued orders, and 4 MiB for commands that wait |
//! | `blocked`, `unexplored` | something is on the site, in the gate that was to shut or where a teleport would end; the team has never seen part of it |
//! | `no-deposit`, `no-depot`, `unreachable` | the worker has nowhere to go; the worker or the caster has no way there |
//! | `not-ready`, `no-ammo` | the ability has yet to reload, or the unit is stunned; the aimed weapon is empty |
//! | `stale-claim`, `future-claim`, `repeated` | an aimed shot's claim is outside its limits; its id has been used |
//! | `match-full` | a match holds 2,000,000 units, in equal shares beyond the starting ones, of which 32,768 can be buildings and deposits |
//! | `declined` | the logic answered its own command with `false` |
//! | `referee` | a referee kept it out of the turns. Only the bot that gave it gets this event |

use std::fmt;

/// Why an order was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Refusal {
    /// None of the units is alive and the player's.
    NoUnits,
    /// None of the player's units in it can obey such an order.
    Unable,
    /// The target is in the fog, dead or unknown. One reason serves all three, so that it gives nothing away.
    Unseen,
    /// The target is a friend or a deposit.
    NotAnEnemy,
    /// The player has too little of the resource with this index.
    Lacks(u8),
    /// The player has too little supply.
    NoSupply,
    /// The units' or the buildings' queues are full, or too many of the player's commands wait for a later turn.
    QueueFull,
    /// There is no such entry to cancel.
    NothingToCancel,
    /// A wall, a building, a deposit or an enemy is on the site, or a friend who could not get off it. A unit is in a
    /// gate that was to shut, or a teleport would end in a wall.
    Blocked,
    /// The team has never seen part of the site.
    Unexplored,
    /// The team knows of no deposit there that these workers gather from.
    NoDeposit,
    /// The player has no finished depot.
    NoDepot,
    /// The ground does not lead to the work.
    Unreachable,
    /// The match has as many units or buildings as it can have.
    MatchFull,
    /// A referee kept it out of the turns. Only a bot's view has this.
    Referee,
    /// The units' ability is not ready again yet.
    NotReady,
    /// The units have fired all their aimed shots.
    NoAmmo,
    /// The shot claims a moment that is too long ago, and its weapon refuses such claims.
    StaleClaim,
    /// The shot claims a moment that has not come, and its weapon refuses such claims.
    FutureClaim,
    /// The player has used the shot's attack id before.
    Repeated,
    /// The player lacks a building, research or faction that it requires.
    LacksRequirement,
    /// The research is finished, or in a queue.
    Researched,
    /// The units cannot strike, enter or repair that target, or the ability cannot be cast at it.
    WrongTarget,
    /// The units have too little energy.
    NoEnergy,
    /// The transport or building has no room for the unit.
    NoRoom,
    /// The logic answered its own command with `false`.
    Declined,
}

impl Refusal {
    /// A name for programs, such as `no-supply`.
    pub fn name(self) -> &'static str {
        self.words().0
    }

    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::NoUnits => ("no-units", "none of the units is alive and the player's"),
            Self::Unable => ("unable", "none of the units can do that"),
            Self::Unseen => ("unseen", "the player cannot see the target"),
            Self::NotAnEnemy => ("not-an-enemy", "the target is not an enemy"),
            Self::Lacks(_) => ("lacks-resource", "the player cannot pay for it"),
            Self::NoSupply => ("no-supply", "the player has too little supply"),
            Self::QueueFull => ("queue-full", "the queue is full"),
            Self::NothingToCancel => ("nothing-to-cancel", "there is nothing to cancel"),
            Self::Blocked => ("blocked", "something is in the way"),
            Self::Unexplored => ("unexplored", "the site is unexplored"),
            Self::NoDeposit => ("no-deposit", "no deposit is known there"),
            Self::NoDepot => ("no-depot", "the player has no finished depot"),
            Self::Unreachable => ("unreachable", "there is no way there"),
            Self::MatchFull => ("match-full", "the match has as many units or buildings as it can have"),
            Self::Referee => ("referee", "the referee refused it"),
            Self::NotReady => ("not-ready", "the units are not ready to do that again"),
            Self::NoAmmo => ("no-ammo", "the units have no shots left"),
            Self::StaleClaim => ("stale-claim", "the moment that was seen is too long ago"),
            Self::FutureClaim => ("future-claim", "the moment that was seen has not come"),
            Self::Repeated => ("repeated", "the attack id has been used"),
            Self::LacksRequirement => ("lacks-requirement", "the player lacks something that it requires"),
            Self::Researched => ("researched", "that research is finished or under way"),
            Self::WrongTarget => ("wrong-target", "that is no target for this order"),
            Self::NoEnergy => ("no-energy", "the units have too little energy"),
            Self::NoRoom => ("no-room", "there is no room inside"),
            Self::Declined => ("declined", "the game's logic declined it"),
        }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.words().1)
    }
}

impl std::error::Error for Refusal {}
