//! A command: an order, the units that get it, and its text in reports.

use std::fmt;

use phalanx_engine::rewind::Claim;

use super::{
    order::{Order, Target},
    selection::Selection,
};

/// An order to some units. Those that are dead, belong to another player or cannot obey it are passed over.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Command {
    /// The units that get the order.
    pub units: Selection,
    /// The order that they get.
    pub order: Order,
    /// Whether it waits for their earlier orders. If not, it replaces them.
    pub queued: bool,
    /// For a move, an attack-move or a patrol: whether the units keep their shape, and the pace of the slowest.
    pub formation: bool,
}

impl Command {
    /// An order that replaces what these units were doing.
    pub fn new(units: Selection, order: Order) -> Self {
        Self { units, order, queued: false, formation: false }
    }

    /// An order that each of these units carries out after those that it has.
    pub fn queued(units: Selection, order: Order) -> Self {
        Self { units, order, queued: true, formation: false }
    }

    /// The same command, for units that keep their shape and the pace of the slowest.
    pub fn in_formation(self) -> Self {
        Self { formation: true, ..self }
    }
}

impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.queued { "then " } else { "" })?;
        match self.order {
            Order::Move(point) => write!(f, "move to {point}"),
            Order::AttackMove(point) => write!(f, "attack-move to {point}"),
            Order::Attack(target) => write!(f, "attack {target}"),
            Order::Stop => f.write_str("stop"),
            Order::Hold => f.write_str("hold"),
            Order::Patrol(point) => write!(f, "patrol to {point}"),
            Order::Gather(point) => write!(f, "gather at {point}"),
            Order::Build(unit_type, point) => write!(f, "build type {} at {point}", unit_type.0),
            Order::Train(unit_type) => write!(f, "train type {}", unit_type.0),
            Order::Cancel(Some(entry)) => write!(f, "cancel entry {entry}"),
            Order::Cancel(None) => f.write_str("cancel"),
            Order::Rally(point) => write!(f, "rally to {point}"),
            Order::AimedShot(point, Claim { attack, seen }) => {
                write!(f, "aimed shot {attack} at {point}, seen at {seen}")
            }
            Order::Teleport(point) => write!(f, "teleport to {point}"),
            Order::Stance(unit_type) => write!(f, "stance type {}", unit_type.0),
            Order::Research(research) => write!(f, "research {}", research.0),
            Order::Cast(ability, Target::None) => write!(f, "cast {}", ability.0),
            Order::Cast(ability, Target::Point(point)) => write!(f, "cast {} at {point}", ability.0),
            Order::Cast(ability, Target::Unit(target)) => write!(f, "cast {} at {target}", ability.0),
            Order::Enter(target) => write!(f, "enter {target}"),
            Order::Unload(point) => write!(f, "unload at {point}"),
            Order::Repair(target) => write!(f, "repair {target}"),
            Order::Logic(id, Target::None, value) => write!(f, "logic command {} with {value}", id.0),
            Order::Logic(id, Target::Point(point), value) => {
                write!(f, "logic command {} with {value} at {point}", id.0)
            }
            Order::Logic(id, Target::Unit(unit), value) => write!(f, "logic command {} with {value} at {unit}", id.0),
        }?;
        f.write_str(if self.formation { " in formation" } else { "" })?;
        write!(f, ", units {}", self.units)
    }
}
