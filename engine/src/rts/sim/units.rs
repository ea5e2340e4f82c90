//! The units, as one column for each field.

use serde::{Deserialize, Serialize};

use super::groups::NO_GROUP;
use crate::{
    Column, PlayerId,
    math::{Fx, Vec2},
    rts::UnitId,
};

/// The owner of an empty slot.
pub(super) const NOBODY: u8 = u8::MAX;

/// The bits of the `flags` column.
pub(super) mod flag {
    /// The turn of the cycle on which the unit looks around. It follows the unit's rank in its own player's forces
    /// and not its id, so mirrored armies look at the same moments.
    pub const PHASE: u8 = 0x1f;
    pub const HOLDING: u8 = 0x20;
    /// It has a clear line to where it is going, and needs no flow field.
    pub const DIRECT: u8 = 0x40;
    /// It stood and fought last turn, so friends walk round it.
    pub const FIGHTING: u8 = 0x80;
}

/// A living unit, as a game or a bot sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unit {
    /// Its id.
    pub id: UnitId,
    /// Its owner.
    pub player: PlayerId,
    /// Its index in [`Rules::types`](crate::rts::Rules::types).
    pub unit_type: usize,
    /// Its centre, in cells.
    pub position: Vec2,
    /// Its hit points.
    pub hp: i32,
    /// The enemy that it strikes or chases.
    pub target: Option<UnitId>,
    /// Whether it is still carrying out a move, attack-move or attack.
    pub has_order: bool,
}

macro_rules! columns {
    ($($(#[$doc:meta])* $name:ident: $type:ty = $initial:expr,)*) => {
        #[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
        pub(super) struct Units {
            $($(#[$doc])* pub $name: Column<$type>,)*
        }

        impl Units {
            pub fn empty_slots(count: usize) -> Self {
                Self { $($name: vec![$initial; count].into(),)* }
            }

            pub fn columns_match(&self) -> bool {
                $(self.$name.len() == self.slots())&&*
            }
        }
    };
}

columns! {
    x: Fx = Fx::ZERO,
    y: Fx = Fx::ZERO,
    hp: i32 = 0,
    owner: u8 = NOBODY,
    kind: u8 = 0,
    /// How many units have died in the slot.
    generation: u16 = 0,
    flags: u8 = 0,
    group: u32 = NO_GROUP,
    target: u32 = UnitId::NONE.0,
    /// Turns until it can strike.
    cooldown: u16 = 0,
    /// Turns for which it has lately made little headway.
    stalled: u16 = 0,
    /// Where it wanted to go last turn, in 127ths, or zero if it stood.
    heading_x: i8 = 0,
    heading_y: i8 = 0,
    /// Its place in the formation, in 16ths of a cell from the group's goal.
    spot_x: i16 = 0,
    spot_y: i16 = 0,
}

impl Units {
    #[inline]
    pub fn slots(&self) -> usize {
        self.owner.len()
    }

    #[inline]
    pub fn id(&self, slot: usize) -> UnitId {
        UnitId::new(slot, self.generation[slot])
    }

    #[inline]
    pub fn position(&self, slot: usize) -> Vec2 {
        Vec2::new(self.x[slot], self.y[slot])
    }

    /// The owner of the unit, if it is alive.
    #[inline]
    pub fn owner_of(&self, id: UnitId) -> Option<u8> {
        living_owner(&self.owner, &self.generation, id)
    }

    pub fn view(&self, slot: usize) -> Option<Unit> {
        let target = UnitId(self.target[slot]);
        (self.owner[slot] != NOBODY).then(|| Unit {
            id: self.id(slot),
            player: PlayerId(self.owner[slot]),
            unit_type: self.kind[slot].into(),
            position: self.position(slot),
            hp: self.hp[slot],
            target: self.owner_of(target).map(|_| target),
            has_order: self.group[slot] != NO_GROUP,
        })
    }
}

#[inline]
pub(super) fn living_owner(owner: &[u8], generation: &[u16], id: UnitId) -> Option<u8> {
    let slot = id.slot();
    owner.get(slot).copied().filter(|owner| *owner != NOBODY && UnitId::new(slot, generation[slot]) == id)
}

#[inline]
pub(super) fn spot_offset(x: i16, y: i16) -> Vec2 {
    Vec2::from_bits(i32::from(x) << 12, i32::from(y) << 12)
}
