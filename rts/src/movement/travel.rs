//! Walking to a place in a formation or to work, and deciding when that is done.

use phalanx_engine::math::{Fx, Vec2};

use super::actor::{Actor, Intent};
use crate::{
    map::Cell,
    routes::{Flow, Terrain},
    world::{Errand, Group, GroupOrder, LOWEST_PRIORITY, Post, flag, spot_offset, status},
};

/// Within this of the formation's edge, a unit checks on every look whether it can head for its spot.
const NEAR: Fx = Fx::from_int(8);

/// Whether a unit can walk straight to its spot. A spot with a wall between it and the goal is no use. From afar it does not
/// walk straight across slow ground, since a route may go round that.
pub(crate) fn sees_spot(terrain: &Terrain, group: &Group, position: Vec2, offset: Vec2) -> bool {
    let spot = group.goal + offset;
    terrain.line_is_clear(position, spot, group.class)
        && terrain.line_is_clear(group.goal, spot, group.class)
        && !group.avoids_line(position, spot)
        && (terrain.line_is_quick(position, spot, group.class)
            || (group.goal - position).is_within(group.radius + NEAR))
}

/// Of the cell that holds a point and the eight around it, the nearest that is wanted.
pub(crate) fn nearest_around(point: Vec2, is_wanted: impl Fn(Cell) -> bool) -> Option<Cell> {
    Cell::of(point)
        .surroundings()
        .filter(|cell| is_wanted(*cell))
        .min_by_key(|cell| (cell.centre() - point).length_squared_bits())
}

impl Actor<'_> {
    #[inline(always)]
    pub(crate) fn travel(&mut self, group: &Group) -> Intent {
        match (self.travel_at_will(group), group.pace) {
            (Intent::Walk(direction, limit), Some(pace)) => Intent::Walk(direction, limit.min(pace)),
            (Intent::Flow(direction), Some(pace)) => Intent::Walk(direction, pace),
            (intent, _) => intent,
        }
    }

    #[inline(always)]
    fn travel_at_will(&mut self, group: &Group) -> Intent {
        if group.musters_for > 0 || self.status & status::IN_PLACE != 0 {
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
            self.stalled = self.stalled.min(self.input.longest_stall_on_the_way());
        }
        let rechecks = if self.has(flag::DIRECT) {
            self.is_check_due(1) && (self.stalled > 0 || self.has_news())
        } else {
            self.is_check_due(if near { 1 } else { 4 })
        };
        if rechecks || self.has(flag::FRESH) {
            // A long line is seldom clear. From the goal's end, all members meet the same wall, which is then in the
            // cache.
            let terrain = self.terrain();
            let may_see = !field.is_leg() || terrain.line_is_clear(group.goal, self.position, group.class);
            self.set(flag::DIRECT, may_see && sees_spot(terrain, group, self.position, offset));
        }
        if near && !self.stats.is_armed && matches!(group.errand, Some(Errand::Breach(_))) {
            return Intent::Stand;
        }
        if let Some(Errand::Approach(distance)) = group.errand
            && to_goal.is_within(distance)
            && (self.has(flag::DIRECT) || group.route.is_some() && !field.is_leg())
        {
            self.finish_order();
            return Intent::Stand;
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
            return self.head_for(group, group.goal + offset, gives_up);
        }
        let flow = match self.flow(group) {
            Ok(flow) => flow,
            Err(meanwhile) => return meanwhile,
        };
        let Some(direction) = flow.direction else {
            return self.head_for(group, group.goal, offset != Vec2::ZERO || self.gives_up(Fx::ZERO));
        };
        self.set(flag::ARRIVING, near && flow.distance <= filled + Fx::from_int(2));
        // One whose spot a wall cuts off makes for the goal, until it meets those who have arrived.
        if near && self.stalled > 0 && self.gives_up(flow.distance.max(to_goal.length()) - filled) {
            self.arrive(group);
            return Intent::Stand;
        }
        self.is_on_course =
            !near && group.pace.is_none() && group.aim != GroupOrder::Patrol && self.stats.turn_step == 0;
        Intent::Flow(direction)
    }

    /// What the group's field says here. If it has nothing more to say, this asks for a route and gives what to do meanwhile.
    #[inline(always)]
    pub(crate) fn flow(&mut self, group: &Group) -> Result<Flow, Intent> {
        let field = self.field();
        let Some(flow) = field.at(Cell::of(self.position)) else { return Err(self.find_the_route(group)) };
        if field.runs_out(&flow) {
            self.ask_for_route(group);
            return Err(flow.direction.map_or(Intent::Stand, Intent::Flow));
        }
        Ok(flow)
    }

    /// What a unit does in a cell that its group's field does not cover.
    #[cold]
    fn find_the_route(&mut self, group: &Group) -> Intent {
        let head_towards = |point: Vec2| {
            let (direction, distance) = (point - self.position).direction_and_length();
            if distance == Fx::ZERO { Intent::Stand } else { Intent::Walk(direction, distance) }
        };
        if group.route.as_ref().is_some_and(|route| route.avoided.contains(&Cell::of(self.position).packed()))
            && let Some(cell) = nearest_around(self.position, |cell| self.field().at(cell).is_some())
        {
            return head_towards(cell.centre());
        }
        let has_waited = group.waiting_since.is_some_and(|since| since <= self.input.turn && since != LOWEST_PRIORITY);
        // An army that stood still until its route was ready would seem deaf.
        let intent =
            if has_waited && self.input.behaviour.budgets_work { head_towards(group.goal) } else { Intent::Stand };
        self.ask_for_route(group);
        intent
    }

    /// Walks until the work is in reach, and reports every turn that it is.
    #[inline]
    pub(crate) fn go_to_work(&mut self, group: &Group) -> Intent {
        let (way, reach) = (group.aimed_at - self.position, group.radius + self.stats.reach);
        let (terrain, heeds_walls) = (self.terrain(), self.input.behaviour.walls_stop_reach);
        let flies = self.stats.flies;
        let can_touch =
            |from: Vec2| !heeds_walls || flies || terrain.can_touch(from, group.aimed_at, group.target_size);
        let is_near = way.is_within(reach);
        if is_near && (self.status & status::IN_PLACE != 0 || can_touch(self.position)) {
            self.effects.workers.push((self.slot as u32, true));
            (self.stalled, self.status) = (0, if heeds_walls { status::IN_PLACE } else { 0 });
            return self.input.at_work(self.flags);
        }
        self.status = 0;
        let (direction, distance) = way.direction_and_length();
        let gap = if is_near { Fx::ZERO } else { distance - reach } + Fx::ratio(1, 8);
        let rechecks = self.is_check_due(1) && (self.stalled > 0 || !self.has(flag::DIRECT) || self.has_news());
        if is_near || rechecks || self.has(flag::FRESH) {
            let end = self.position + direction * gap;
            self.set(flag::DIRECT, !is_near && self.should_walk_to(end, group) && can_touch(end));
        }
        if self.has(flag::DIRECT) {
            return Intent::Walk(direction, gap);
        }
        let flow = match self.flow(group) {
            Ok(flow) => flow,
            Err(meanwhile) => return meanwhile,
        };
        let is_at_the_end = flow.direction.is_none() || self.gives_up(flow.distance);
        let is_goal_in_reach = || (group.aimed_at - group.goal).is_within(reach) && can_touch(group.goal);
        if is_at_the_end && group.waiting_since.is_none() && !is_goal_in_reach() {
            self.effects.workers.push((self.slot as u32, false));
        }
        flow.direction.map_or(Intent::Walk(direction, gap), Intent::Flow)
    }

    /// Whether the straight way to a point is clear, and either short or not slow.
    #[inline]
    pub(crate) fn should_walk_to(&self, point: Vec2, group: &Group) -> bool {
        self.can_walk_to(point, Some(group))
            && (self.terrain().line_is_quick(self.position, point, group.class)
                || (point - self.position).is_within(NEAR))
    }

    /// Walks an idle unit back to where it stood before a chase.
    pub(crate) fn return_to_post(&mut self, post: Vec2) -> Intent {
        let (direction, distance) = (post - self.position).direction_and_length();
        if distance <= self.stats.step() || self.gives_up(distance) {
            (self.post, self.stalled) = (Post::NONE, 0);
            self.set(flag::DIRECT, false);
            return Intent::Stand;
        }
        if self.is_check_due(1) && (self.stalled > 0 || !self.has(flag::DIRECT)) {
            self.set(flag::DIRECT, self.can_walk_to(post, None));
            self.effects.strays.extend((!self.has(flag::DIRECT)).then_some(self.slot as u32));
        }
        self.set(flag::ARRIVING, distance <= NEAR);
        if self.has(flag::DIRECT) { Intent::Walk(direction, distance) } else { Intent::Stand }
    }

    #[inline]
    fn head_for(&mut self, group: &Group, place: Vec2, gives_up: bool) -> Intent {
        let mut way = place - self.position;
        if way.is_within(Fx::ONE) {
            let terrain = self.terrain();
            way = terrain.clear_of_walls(terrain.clamp(place), self.stats.body) - self.position;
        }
        let (direction, distance) = way.direction_and_length();
        if gives_up || distance <= group.pace.unwrap_or(self.stats.step()) {
            self.arrive(group);
        }
        if gives_up || distance == Fx::ZERO { Intent::Stand } else { Intent::Walk(direction, distance) }
    }

    fn arrive(&mut self, group: &Group) {
        if group.errand_target().is_none() {
            self.post = Post::NONE;
        }
        if group.aim == GroupOrder::Patrol && self.input.behaviour.patrols_together {
            (self.status, self.stalled) = (status::IN_PLACE, 0);
        } else {
            self.finish_order();
        }
    }

    /// A unit that is stuck a few cells short has arrived. The longer it is stuck, the more cells that holds for.
    #[inline]
    fn gives_up(&self, short_by: Fx) -> bool {
        Fx::ratio(self.stalled.into(), self.input.turns_per_second.into()) >= short_by.max(Fx::from_int(2))
    }
}

/// A group up to this size first checks whether it can do without a route.
pub(crate) const SMALL_GROUP: usize = 16;
