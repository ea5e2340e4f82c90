//! The kinds of order that a player can give, and the points that they name.
//!
//! A point is rounded to a 16th of a cell. A point off the map means the nearest edge, unless it is a building's site.
//!
//! A unit can have 64 queued orders. One that is queued behind `gather` starts after the next delivery. A `patrol`
//! queued behind a patrol adds a point to the round, and any other order ends the patrol after that round.
//!
//! A gate opens or shuts after the turn's other orders. When it opens, its own team's units look for shorter routes.
//! Other units do so only if their goal was out of reach.

use std::fmt;

use phalanx_engine::{
    math::{Fx, Vec2},
    rewind::Claim,
};
use serde::{Deserialize, Serialize};

use super::unit_id::UnitId;
use crate::rules::{AbilityId, LogicCommandId, ResearchId, TargetKind, UnitTypeId};

/// A point in an order, to a 16th of a cell, which keeps commands short. One off the map means the nearest edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Point {
    pub(super) x: u32,
    pub(super) y: u32,
}

impl Point {
    /// The point nearest to `position` that has no negative coordinate.
    pub fn near(position: Vec2) -> Self {
        let sixteenths = |part: Fx| (part.to_bits().max(0).saturating_add(1 << 11) >> 12) as u32;
        Self { x: sixteenths(position.x), y: sixteenths(position.y) }
    }

    /// The point in cells.
    pub fn position(self) -> Vec2 {
        let cells = |sixteenths: u32| Fx::ratio(sixteenths.try_into().unwrap_or(i32::MAX), 16);
        Vec2::new(cells(self.x), cells(self.y))
    }
}

/// What an ability is cast at, or a command of the logic is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Target {
    /// Nothing.
    None,
    /// This point.
    Point(Point),
    /// This unit or building.
    Unit(UnitId),
}

impl Target {
    /// The kind of ability that takes it.
    pub fn kind(self) -> TargetKind {
        match self {
            Self::None => TargetKind::None,
            Self::Point(_) => TargetKind::Point,
            Self::Unit(_) => TargetKind::Unit,
        }
    }
}

/// What units or buildings are told to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Order {
    /// Go there, or as near as the ground allows, and ignore enemies on the way.
    Move(Point),
    /// Go there, and fight every enemy in sight on the way.
    AttackMove(Point),
    /// Follow this enemy and strike it until it dies. If it slips into the fog, attack-move to where it vanished.
    Attack(UnitId),
    /// Stand, but chase enemies in sight and make way for friends.
    Stop,
    /// Stand fast, and strike only what comes into range.
    Hold,
    /// Attack-move there and back, over and over. Queued behind a patrol, it adds a point to the round.
    Patrol(Point),
    /// Carry loads from the known deposit nearest to this point to the nearest depot, over and over.
    Gather(Point),
    /// Build this type here, or work on such a site. It is paid for when the first builder arrives.
    Build(UnitTypeId, Point),
    /// Pay for one unit of this type, and add it to the shortest queue of these buildings.
    Train(UnitTypeId),
    /// Take this entry, or else the last, from each building's queue. An unfinished building goes itself. All is
    /// refunded.
    Cancel(Option<u8>),
    /// Send the units that these buildings train to this point. Workers gather there, if it is on a deposit.
    Rally(Point),
    /// Fire through this point, at the world as it was at the claimed moment. Of the units, the first that is ready
    /// fires.
    AimedShot(Point, Claim),
    /// Jump to this point, or as far towards it as the unit can.
    Teleport(Point),
    /// Turn into this one of the type's `stances`. This is also how a gate opens and shuts.
    Stance(UnitTypeId),
    /// Pay for this research, and add it to the shortest queue of these buildings.
    Research(ResearchId),
    /// Cast this ability. Without a target, all who are ready cast it at once. With one, the nearest who is ready goes
    /// into range and casts it.
    Cast(AbilityId, Target),
    /// Go to this transport or building of the player's, and get in if it has room.
    Enter(UnitId),
    /// Go as near to this point as the ground allows, and let all passengers out. They then walk to it.
    Unload(Point),
    /// Repair this friend until it is whole.
    Repair(UnitId),
    /// One of the logic's own commands, with a number. It needs no units.
    Logic(LogicCommandId, Target, i32),
}

impl Order {
    /// Its name in scripts, such as `attack-move`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Move(_) => "move",
            Self::AttackMove(_) => "attack-move",
            Self::Attack(_) => "attack",
            Self::Stop => "stop",
            Self::Hold => "hold",
            Self::Patrol(_) => "patrol",
            Self::Gather(_) => "gather",
            Self::Build(..) => "build",
            Self::Train(_) => "train",
            Self::Cancel(_) => "cancel",
            Self::Rally(_) => "rally",
            Self::AimedShot(..) => "aimed-shot",
            Self::Teleport(_) => "teleport",
            Self::Stance(_) => "stance",
            Self::Research(_) => "research",
            Self::Cast(..) => "cast",
            Self::Enter(_) => "enter",
            Self::Unload(_) => "unload",
            Self::Repair(_) => "repair",
            Self::Logic(..) => "logic",
        }
    }

    /// The place that it names, if any.
    pub fn point(self) -> Option<Point> {
        match self {
            Self::Move(point)
            | Self::AttackMove(point)
            | Self::Patrol(point)
            | Self::Gather(point)
            | Self::Build(_, point)
            | Self::Rally(point)
            | Self::AimedShot(point, _)
            | Self::Cast(_, Target::Point(point))
            | Self::Logic(_, Target::Point(point), _)
            | Self::Unload(point)
            | Self::Teleport(point) => Some(point),
            _ => None,
        }
    }

    /// The unit that it names, if any.
    pub fn target(self) -> Option<UnitId> {
        match self {
            Self::Attack(id)
            | Self::Cast(_, Target::Unit(id))
            | Self::Enter(id)
            | Self::Repair(id)
            | Self::Logic(_, Target::Unit(id), _) => Some(id),
            _ => None,
        }
    }

    /// The type that it names, if any.
    pub fn unit_type(self) -> Option<UnitTypeId> {
        if let Self::Build(kind, _) | Self::Train(kind) | Self::Stance(kind) = self { Some(kind) } else { None }
    }
}

impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{}, {}]", self.position().x, self.position().y)
    }
}
