//! The units, as one column for each field.

use phalanx_engine::{
    Column,
    math::{Fx, Vec2},
};

use super::{groups::NO_GROUP, order_queues::NO_ENTRY};
use crate::{events::Load, orders::UnitId, revision::revised, rules::UnitTypeId};

/// The owner of an empty slot.
pub(crate) const NOBODY: u8 = u8::MAX;
/// The team of empty slots and deposits.
pub(crate) const NO_TEAM: u8 = u8::MAX;

/// The bits of the `flags` column. An empty slot has none.
pub(crate) mod flag {
    /// The turn of the cycle on which the unit looks around.
    pub const PHASE: u16 = 0x1f;
    pub const HOLDING: u16 = 1 << 5;
    /// It has a clear line to where it is going, and needs no flow field.
    pub const DIRECT: u16 = 1 << 6;
    /// It stood and fought last turn, so friends walk round it.
    pub const FIGHTING: u16 = 1 << 7;
    /// Its order is new, so it looks for a clear line without waiting for its turn.
    pub const FRESH: u16 = 1 << 8;
    pub const OF_ORDER: u16 = HOLDING | DIRECT | FIGHTING | FRESH | ARRIVING;
    /// Its shape, so that choosing units by it needs no other column. A deposit and a passenger have neither.
    pub const BODY: u16 = 1 << 9;
    pub const BUILDING: u16 = 1 << 10;
    pub const UNFINISHED: u16 = 1 << 11;
    /// It is near its spot, or among those who have reached theirs, so it does not shove them.
    pub const ARRIVING: u16 = 1 << 12;
    /// The bits from here up are the resource of its load.
    pub const RESOURCE_SHIFT: u32 = 13;
}

/// The bits of the `status` column. A new order clears them.
pub(crate) mod status {
    /// Its last step brought it within range of where its target then stood.
    pub const CAUGHT_UP: u8 = 1;
    /// Those behind it pushed it towards its target last turn.
    pub const PRESSED: u8 = 1 << 1;
    /// It is at its work with no wall between, or waits at the end of a patrol's leg.
    pub const IN_PLACE: u8 = 1 << 2;
    /// Its `cooldown` is that of a wind-up, at the end of which it strikes.
    pub const WINDING_UP: u8 = 1 << 3;
    /// It stood last turn, and nothing moved it.
    pub const SETTLED: u8 = 1 << 4;
    /// Its heading is what its group's flow field said for the cell that it is still in.
    pub const ON_COURSE: u8 = 1 << 5;
}

/// Where a unit stood before it went after an enemy unasked: `x` and `y` in 16ths of a cell, 16 bits each.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Post(pub u32);

impl Post {
    pub const NONE: Self = Self(u32::MAX);

    #[inline]
    pub fn position(self) -> Option<Vec2> {
        let bits = |part: u32| (part as i32) << 12 | 1 << 11;
        (self != Self::NONE).then(|| Vec2::from_bits(bits(self.0 & 0xffff), bits(self.0 >> 16)))
    }

    /// This post, or one at `position` if there is none.
    #[inline]
    pub fn or_at(self, position: Vec2) -> Self {
        let part = |part: Fx| part.to_bits() as u32 >> 12;
        if self == Self::NONE { Self(part(position.y) << 16 | part(position.x)) } else { self }
    }
}

macro_rules! columns {
    ($($(#[$doc:meta])* $name:ident: $type:ty = $initial:expr,)*) => {
        #[derive(Debug, Default, PartialEq, Eq, educe::Educe)]
        #[educe(Clone)]
        pub(crate) struct Units {
            $($(#[$doc])* pub $name: Column<$type>,)*
        }

        impl Units {
            pub fn grow_to(&mut self, slots: usize) {
                let slots = slots.max(self.slots());
                $(self.$name.resize(slots, $initial);)*
            }

            /// Leaves nothing of the slot's earlier units but their count.
            pub fn clear_slot(&mut self, slot: usize) {
                let generation = self.generation[slot];
                $(self.$name[slot] = $initial;)*
                self.generation[slot] = generation;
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
    flags: u16 = 0,
    group: u32 = NO_GROUP,
    /// The index of its first queued order in the world's `agenda`.
    agenda: u32 = NO_ENTRY,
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
    /// The turns spent on a worker's load, on an unfinished building, or on the first entry in a building's queue. For a
    /// passenger it is the id of its carrier.
    work: u32 = 0,
    /// The amount that a worker carries.
    load: u16 = 0,
    status: u8 = 0,
    /// Its [`Post`].
    post: u32 = Post::NONE.0,
}

revised!(Units {
    x, y, hp, owner, kind, generation, flags, group, agenda, target, cooldown, stalled, heading_x, heading_y, spot_x,
    spot_y, work, load,
} since 2 { status, post } then Units::with_all_columns);

impl Units {
    /// Fills the columns that an older revision does not store.
    fn with_all_columns(mut self) -> Result<Self, std::convert::Infallible> {
        if self.status.is_empty() && self.post.is_empty() {
            self.status.resize(self.owner.len(), 0);
            self.post.resize(self.owner.len(), Post::NONE.0);
        }
        Ok(self)
    }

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

    /// Moves a unit otherwise than by its own steps.
    pub fn put_at(&mut self, slot: usize, position: Vec2) {
        (self.x[slot], self.y[slot]) = (position.x, position.y);
        self.status[slot] &= !(status::SETTLED | status::ON_COURSE);
    }

    /// Where the slot's unit is, if it has one.
    #[inline]
    pub fn place(&self, slot: usize) -> Option<Vec2> {
        self.owner.get(slot).filter(|owner| **owner != NOBODY).map(|_| self.position(slot))
    }

    /// The owner of the unit, if it is alive.
    #[inline]
    pub fn owner_of(&self, id: UnitId) -> Option<u8> {
        living_owner(&self.owner, &self.generation, id)
    }

    #[inline]
    pub fn type_of(&self, slot: usize) -> UnitTypeId {
        UnitTypeId(self.kind[slot])
    }

    #[inline]
    pub fn has(&self, slot: usize, flag: u16) -> bool {
        self.flags[slot] & flag != 0
    }

    #[inline]
    pub fn load_of(&self, slot: usize) -> Option<Load> {
        let load = Load { resource: (self.flags[slot] >> flag::RESOURCE_SHIFT) as u8, amount: self.load[slot] };
        (load.amount > 0).then_some(load)
    }

    pub fn set_load(&mut self, slot: usize, load: Load) {
        let others = self.flags[slot] % (1 << flag::RESOURCE_SHIFT);
        (self.flags[slot], self.load[slot]) = (others | u16::from(load.resource) << flag::RESOURCE_SHIFT, load.amount);
    }
}

#[inline]
pub(crate) fn living_owner(owner: &[u8], generation: &[u16], id: UnitId) -> Option<u8> {
    let slot = id.slot();
    owner.get(slot).copied().filter(|owner| *owner != NOBODY && UnitId::new(slot, generation[slot]) == id)
}

#[inline]
pub(crate) fn spot_offset(x: i16, y: i16) -> Vec2 {
    Vec2::from_bits(i32::from(x) << 12, i32::from(y) << 12)
}
