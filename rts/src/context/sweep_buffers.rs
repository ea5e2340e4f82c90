//! The buffers to which units write during the sweep, the phase in which each unit decides and moves.

use phalanx_engine::math::Fx;

use crate::{orders::UnitId, world::Units};

/// What a batch did to the rest of the world. Batches are merged in slot order.
#[derive(Clone, Default)]
pub(crate) struct Effects {
    /// Who struck at whom.
    pub strikes: Vec<(UnitId, UnitId)>,
    /// The slot and the group of each unit that is done with its order.
    pub departures: Vec<(u32, u32)>,
    /// The slot of each worker that has come as near to its work as it can, and whether that is near enough.
    pub workers: Vec<(u32, bool)>,
    /// The same for each unit that is to cast an ability.
    pub casters: Vec<(u32, bool)>,
    /// The same for each that is to get in, unload or repair.
    pub arrivals: Vec<(u32, bool)>,
    /// Groups with a member that their route does not serve.
    pub reroutes: Vec<u32>,
    /// The slot of each unit that has been held up for long.
    pub held_up: Vec<u32>,
    /// The slot of each guard that has no straight way back to its post.
    pub strays: Vec<u32>,
    /// The slots of the units on patrol, in the turns in which patrols may turn round.
    pub patrollers: Vec<u32>,
}

#[derive(Clone, Default)]
pub(crate) struct SweepBuffers {
    /// The new `x` and `y` columns. Units read each other's old positions, so they cannot write to the state's.
    next_positions: [Vec<Fx>; 2],
    effects: Vec<Effects>,
}

impl SweepBuffers {
    /// Returns the new `x` and `y` columns for this many slots, and the effects of this many batches.
    pub fn prepare(&mut self, slots: usize, batches: usize) -> (&mut [Fx], &mut [Fx], &mut [Effects]) {
        let [x, y] = &mut self.next_positions;
        x.resize(slots, Fx::ZERO);
        y.resize(slots, Fx::ZERO);
        self.effects.resize_with(batches, Effects::default);
        (x, y, &mut self.effects)
    }

    /// Makes the new positions the units' own, and keeps the old columns as buffers.
    pub fn commit_positions(&mut self, units: &mut Units) {
        std::mem::swap(&mut *units.x, &mut self.next_positions[0]);
        std::mem::swap(&mut *units.y, &mut self.next_positions[1]);
    }

    /// Takes the effects out, so that they can be applied while the context is borrowed.
    pub fn take_effects(&mut self) -> Vec<Effects> {
        std::mem::take(&mut self.effects)
    }

    /// Takes the drained effects back, so that the next turn uses their allocations.
    pub fn recycle_effects(&mut self, effects: Vec<Effects>) {
        self.effects = effects;
    }
}
#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn units_move_only_when_the_positions_are_committed() {
        let (mut buffers, mut units) = (SweepBuffers::default(), Units::default());
        units.grow_to(2);
        buffers.prepare(2, 1).0[1] = Fx::ONE;
        assert_eq!(units.x[1], Fx::ZERO);
        buffers.commit_positions(&mut units);
        assert_eq!((units.x[1], units.columns_match()), (Fx::ONE, true));
    }
}
