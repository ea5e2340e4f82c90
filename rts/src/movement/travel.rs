//! Walking to a place in a formation or to work, and deciding when that is done.

use phalanx_engine::math::{Fx, Vec2};

use super::actor::{Actor, Intent};
use crate::{
    map::Cell,
    routes::Terrain,
    world::{Group, flag, spot_offset},
};

/// Within this of the formation's edge, a unit checks on every look whether it can head for its spot.
const NEAR: Fx = Fx::from_int(8);

/// Whether a unit can walk straight to its spot. A spot with a wall between it and the goal is no use.
pub(crate) fn sees_spot(terrain: &Terrain, group: &Group, position: Vec2, offset: Vec2) -> bool {
    let spot = group.goal + offset;
    terrain.line_is_clear(position, spot, group.class) && terrain.line_is_clear(group.goal, spot, group.class)
}

impl Actor<'_> {
    #[inline(always)]
    pub(crate) fn travel(&mut self, group: &Group) -> Intent {
        if group.musters_for > 0 {
            return Intent::Stand;
        }
        let field = self.field();
        let offset = spot_offset(self.input.spot_x[self.slot], self.input.spot_y[self.slot]) + field.shift();
        let reach = field.reach().max(group.radius);
        let to_goal = group.goal - self.position;
        let near = to_goal.is_within(reach + NEAR);
        // A unit may stop short only within the part of the formation that has filled.
        let filled = if near { reach * group.share_gone() } else { Fx::ZERO };
        if !near {
            // Time spent queueing on the way is no reason to give up on arrival.
            self.stalled = self.stalled.min(2 * self.input.turns_per_second);
        }
        let rechecks = if self.has(flag::DIRECT) {
            self.stalled > 0 && self.is_check_due(1)
        } else {
            self.is_check_due(if near { 1 } else { 4 })
        };
        if rechecks || self.has(flag::FRESH) {
            // A long line is seldom clear. From the goal's end, all members meet the same wall, which is then in the
            // cache.
            let terrain = self.input.terrain;
            let may_see = !field.is_leg() || terrain.line_is_clear(group.goal, self.position, group.class);
            self.set(flag::DIRECT, may_see && sees_spot(terrain, group, self.position, offset));
        }
        if self.has(flag::DIRECT) {
            if near && field.is_leg() {
                // Only the last leg knows how the formation fits the ground.
                self.ask_for_route(group);
            }
            let to_spot = to_goal + offset;
            self.set(flag::ARRIVING, near && (to_goal.is_within(filled) || to_spot.is_within(NEAR)));
            // A small group that finds its place taken is most likely one of many sent there, and tries less hard.
            let haste = if group.first_members as usize <= SMALL_GROUP { 3 } else { 1 };
            let gives_up =
                near && self.stalled > 0 && self.gives_up(to_spot.length().min(to_goal.length() - filled) / haste);
            return self.head_for(group.goal + offset, gives_up);
        }
        let Some(flow) = field.at(Cell::of(self.position)) else {
            self.ask_for_route(group);
            return Intent::Stand;
        };
        if field.runs_out(&flow) {
            self.ask_for_route(group);
            return flow.direction.map_or(Intent::Stand, Intent::Flow);
        }
        let Some(direction) = flow.direction else {
            return self.head_for(group.goal, offset != Vec2::ZERO || self.gives_up(Fx::ZERO));
        };
        self.set(flag::ARRIVING, near && flow.distance <= filled + Fx::from_int(2));
        // One whose spot a wall cuts off makes for the goal, until it meets those who have arrived.
        if near && self.stalled > 0 && self.gives_up(flow.distance.max(to_goal.length()) - filled) {
            self.finish_order();
            return Intent::Stand;
        }
        Intent::Flow(direction)
    }

    /// Walks until the work is in reach, and reports every turn that it is.
    #[inline]
    pub(crate) fn go_to_work(&mut self, group: &Group) -> Intent {
        let (way, reach) = (group.aimed_at - self.position, group.radius + self.stats.reach);
        if way.is_within(reach) {
            self.effects.workers.push((self.slot as u32, true));
            self.stalled = 0;
            return Intent::Stand;
        }
        let (direction, distance) = way.direction_and_length();
        let gap = distance - reach + Fx::ratio(1, 8);
        if self.has(flag::FRESH) || self.is_check_due(1) && (self.stalled > 0 || !self.has(flag::DIRECT)) {
            let end = self.position + direction * gap;
            self.set(flag::DIRECT, self.input.terrain.line_is_clear(self.position, end, self.stats.body.class));
        }
        if self.has(flag::DIRECT) {
            return Intent::Walk(direction, gap);
        }
        let Some(flow) = self.field().at(Cell::of(self.position)) else {
            self.ask_for_route(group);
            return Intent::Stand;
        };
        let is_at_the_end = flow.direction.is_none() || self.gives_up(flow.distance);
        if is_at_the_end && group.waiting_since.is_none() && !(group.aimed_at - group.goal).is_within(reach) {
            self.effects.workers.push((self.slot as u32, false));
        }
        flow.direction.map_or(Intent::Walk(direction, gap), Intent::Flow)
    }

    #[inline]
    fn head_for(&mut self, place: Vec2, gives_up: bool) -> Intent {
        let mut way = place - self.position;
        if way.is_within(Fx::ONE) {
            let terrain = self.input.terrain;
            way = terrain.clear_of_walls(terrain.clamp(place), self.stats.body) - self.position;
        }
        let (direction, distance) = way.direction_and_length();
        if gives_up || distance <= self.stats.stride * self.stats.strides {
            self.finish_order();
        }
        if gives_up || distance == Fx::ZERO { Intent::Stand } else { Intent::Walk(direction, distance) }
    }

    /// A unit that is stuck a few cells short has arrived. The longer it is stuck, the more cells that holds for.
    #[inline]
    fn gives_up(&self, short_by: Fx) -> bool {
        Fx::ratio(self.stalled.into(), self.input.turns_per_second.into()) >= short_by.max(Fx::from_int(2))
    }
}

/// A group up to this size first checks whether it can do without a route.
pub(crate) const SMALL_GROUP: usize = 16;
