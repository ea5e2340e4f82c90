//! Following a move order, and deciding when it is done.

use super::{
    groups::Group,
    sweep::{Actor, Intent},
    units::{flag, spot_offset},
};
use crate::{
    math::{Fx, Vec2},
    rts::{Cell, ground::Terrain},
};

/// Within this of the formation's edge, a unit checks on every look whether it can head for its spot.
const NEAR: Fx = Fx::from_int(8);

/// Whether a unit can walk straight to its spot. A spot with a wall between it and the goal is no use.
pub(super) fn sees_spot(terrain: &Terrain, group: &Group, position: Vec2, offset: Vec2) -> bool {
    let spot = group.goal + offset;
    terrain.line_is_clear(position, spot, group.class) && terrain.line_is_clear(group.goal, spot, group.class)
}

impl Actor<'_> {
    #[inline(always)]
    pub(super) fn travel(&mut self, group: &Group) -> Intent {
        let offset = spot_offset(self.scene.spot_x[self.slot], self.scene.spot_y[self.slot]);
        let reach = self.field().reach().max(group.radius);
        let to_goal = group.goal - self.position;
        let near = to_goal.is_within(reach + NEAR);
        if !near {
            // Time spent queueing on the way is no reason to give up on arrival.
            self.stalled = self.stalled.min(self.scene.turns_per_second);
        }
        let rechecks = if self.has(flag::DIRECT) {
            self.stalled > 0 && self.looks(1)
        } else {
            self.looks(if near { 1 } else { 4 })
        };
        if rechecks {
            self.set(flag::DIRECT, sees_spot(self.scene.terrain, group, self.position, offset));
        }
        if self.has(flag::DIRECT) {
            return self.head_for(group.goal + offset, near && self.gives_up(to_goal.length(), reach));
        }
        let Some(flow) = self.field().at(Cell::of(self.position)) else {
            self.ask_for_route(group);
            return Intent::Stand;
        };
        let Some(direction) = flow.direction else {
            return self.head_for(group.goal, offset != Vec2::ZERO || self.gives_up(Fx::ZERO, reach));
        };
        if near && self.looks(1) {
            // Walls stretch the formation. If one cuts the spot off from the goal, any place as far out will do.
            let distance = flow.distance.max(to_goal.length());
            let makes_do = distance <= offset.length() / group.radius.max(Fx::HALF) * reach
                && !self.scene.terrain.line_is_clear(group.goal, group.goal + offset, group.class);
            if makes_do || self.gives_up(distance, reach) {
                self.finish_order();
                return Intent::Stand;
            }
        }
        Intent::Flow(direction)
    }

    #[inline]
    fn head_for(&mut self, place: Vec2, gives_up: bool) -> Intent {
        let mut way = place - self.position;
        if way.is_within(Fx::ONE) {
            let terrain = self.scene.terrain;
            way = terrain.clear_of_walls(terrain.clamp(place), self.stats.body) - self.position;
        }
        let (direction, distance) = way.direction_and_length();
        if gives_up || distance <= self.stats.stride * self.stats.strides {
            self.finish_order();
        }
        if gives_up || distance == Fx::ZERO { Intent::Stand } else { Intent::Walk(direction, distance) }
    }

    /// A unit that is stuck among its group's places has arrived. The longer it is stuck, the farther out that holds.
    #[inline]
    fn gives_up(&self, distance: Fx, reach: Fx) -> bool {
        let seconds = Fx::ratio(self.stalled.into(), self.scene.turns_per_second.into());
        seconds >= Fx::from_int(2) && distance <= reach + seconds
    }
}
