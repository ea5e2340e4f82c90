//! Limits the moment that a player claims to have seen, and decides at which moment the shot is judged.

use serde::{Deserialize, Serialize};

use super::Time;
use crate::{Rate, TurnNumber, math::Fx};

/// Names the way in which claims are limited and histories sampled. Every [`Ruling`] carries it.
pub const POLICY_VERSION: u8 = 1;

/// What the command of an aimed shot says of itself. None of it is trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Claim {
    /// Tells the shot from the player's others. Count up from [`Ledger::next_attack`](super::Ledger::next_attack).
    pub attack: u32,
    /// The moment that the player saw.
    pub seen: Time,
}

impl Claim {
    /// A claim from its parts.
    pub const fn new(attack: u32, seen: Time) -> Self {
        Self { attack, seen }
    }
}

/// How the history is read between two turns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Sampling {
    /// At the fraction that was claimed. It suits a game that draws between turns.
    #[default]
    Interpolated,
    /// At the nearest start of a turn that is allowed.
    WholeTurns,
}

/// What becomes of a claim that is too old or in the future.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum BadClaims {
    /// The shot is judged at the nearest moment that is allowed.
    #[default]
    Clamp,
    /// The shot is not fired.
    Refuse,
}

impl BadClaims {
    /// A name for programs, such as `clamp`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Clamp => "clamp",
            Self::Refuse => "refuse",
        }
    }
}

/// How one weapon is rewound. The default is not at all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Policy {
    /// The most that it is rewound for anybody, in 256ths of a turn. With 0, claims are ignored.
    pub window: u16,
    /// How the history is read.
    pub sampling: Sampling,
    /// What becomes of a claim outside the limits.
    pub bad_claims: BadClaims,
}

/// How a claim stands to its limits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Standing {
    /// It is within them.
    Fair,
    /// It is older than the window or the allowance.
    TooOld,
    /// It is later than the start of the turn in which the shot ran.
    Future,
    /// The weapon is not rewound.
    Ignored,
}

/// The moment at which a shot is judged, and why.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Ruling {
    /// What the player said that they saw.
    pub claimed: Time,
    /// The turn in which the shot ran. Its start is the present.
    pub ran: TurnNumber,
    /// The player's allowance, in turns.
    pub allowance: u8,
    /// The oldest moment that the window and the allowance leave.
    pub oldest: Time,
    /// How the claim stands.
    pub standing: Standing,
    /// The moment to read, unless the claim is refused.
    pub used: Option<Time>,
    /// How the history is read.
    pub sampling: Sampling,
    /// The [`POLICY_VERSION`].
    pub version: u8,
}

impl Policy {
    /// A quarter of a second.
    pub const DEFAULT_WINDOW: Fx = Fx::ratio(1, 4);

    /// A policy that interpolates and clamps. The window is in seconds, and is cut to 255 turns.
    pub fn new(window: Fx, rate: Rate) -> Self {
        let parts = (i64::from(window.to_bits()) * i64::from(rate.per_second() * Time::PARTS) + (1 << 15)) >> 16;
        Self { window: parts.clamp(0, Time::at(u8::MAX.into()).parts()) as u16, ..Self::default() }
    }

    /// The turns of history that it needs.
    pub fn turns(&self) -> u8 {
        Time::from_parts(self.window.into()).ceil().try_into().unwrap_or(u8::MAX)
    }

    /// Rules on a claim that runs in turn `now`, from a player with this allowance.
    pub fn rule(&self, claimed: Time, now: TurnNumber, allowance: u8) -> Ruling {
        let present = Time::at(now);
        let oldest = Time::from_parts(present.parts() - Time::at(allowance.into()).parts().min(self.window.into()));
        let standing = match claimed {
            _ if self.window == 0 => Standing::Ignored,
            _ if claimed > present => Standing::Future,
            _ if claimed < oldest => Standing::TooOld,
            _ => Standing::Fair,
        };
        let allowed = claimed.clamp(oldest, present);
        let used = match (self.bad_claims, self.sampling) {
            (BadClaims::Refuse, _) if standing.is_bad() => None,
            (_, Sampling::Interpolated) => Some(allowed),
            (_, Sampling::WholeTurns) => {
                Some(Time::at((allowed.turn + u32::from(allowed.fraction >= 128)).max(oldest.ceil())))
            }
        };
        Ruling {
            claimed,
            ran: now,
            allowance,
            oldest,
            standing,
            used,
            sampling: self.sampling,
            version: POLICY_VERSION,
        }
    }
}

impl Sampling {
    /// A name for files and programs.
    pub fn name(self) -> &'static str {
        match self {
            Self::Interpolated => "interpolated",
            Self::WholeTurns => "whole-turns",
        }
    }
}

impl Standing {
    /// A name for programs, such as `too-old`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Fair => "fair",
            Self::TooOld => "too-old",
            Self::Future => "future",
            Self::Ignored => "ignored",
        }
    }

    /// Whether the claim is too old or in the future.
    pub fn is_bad(self) -> bool {
        matches!(self, Self::TooOld | Self::Future)
    }
}

impl Ruling {
    /// Whether a bad claim was moved to a moment that is allowed.
    pub fn is_clamped(&self) -> bool {
        self.standing.is_bad() && self.used.is_some()
    }
}
