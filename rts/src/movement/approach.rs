//! Walks a unit to within reach of a point or of another unit, to cast, get in, unload or repair.

use phalanx_engine::math::{Fx, Vec2};

use super::actor::{Actor, Intent};
use crate::{
    orders::UnitId,
    world::{Group, GroupOrder, flag, living_owner},
};

/// Bodies never quite touch, so every reach is longer by this.
const SLACK: Fx = Fx::ratio(1, 4);
/// A unit that has been stuck for this many seconds gives up.
const PATIENCE: u16 = 8;

impl Actor<'_> {
    /// Walks until the target is within the group's `radius`, and reports in every turn that it is, or that it cannot get there.
    #[inline(never)]
    pub(crate) fn approach_target(&mut self, group: &Group) -> Intent {
        let Some((place, girth, size)) = self.locate(group.aim.followed(), group.aimed_at) else {
            self.finish_order();
            return Intent::Stand;
        };
        let (direction, distance) = (place - self.position).direction_and_length();
        // An unloading unit goes to the very point.
        let own_radius = if group.aim == GroupOrder::Unload { Fx::ZERO } else { Fx::from_bits(self.stats.radius << 8) };
        let gap = (distance - group.radius - girth - own_radius).max(Fx::ZERO);
        let is_by_hand = matches!(group.aim, GroupOrder::Repair(_) | GroupOrder::Enter(_)) && !self.stats.flies;
        let terrain = self.terrain();
        let can_touch = |from: Vec2| !is_by_hand || size.is_none_or(|size| terrain.can_touch(from, place, size));
        let is_there = gap <= SLACK && can_touch(self.position);
        if is_there || !self.stats.can_move() {
            self.report_arrival(group, is_there);
            self.stalled = 0;
            return Intent::Stand;
        }
        if self.stalled > PATIENCE * self.input.turns_per_second {
            self.report_arrival(group, false);
        }
        if self.is_check_due(1) || self.has(flag::FRESH) || gap <= SLACK {
            let end = self.position + direction * gap;
            self.set(flag::DIRECT, gap > SLACK && self.should_walk_to(end, group) && can_touch(end));
        }
        if self.has(flag::DIRECT) {
            return Intent::Walk(direction, gap + girth.min(SLACK));
        }
        let flow = match self.flow(group) {
            Ok(flow) => flow,
            Err(meanwhile) => return meanwhile,
        };
        self.keep_route_on(group, place, flow.distance);
        let Some(direction) = flow.direction else {
            let (direction, distance) = (group.goal - self.position).direction_and_length();
            let is_route_current = group.waiting_since.is_none() && (place - group.aimed_at).is_within(Fx::HALF);
            if distance > SLACK && self.stalled == 0 {
                return Intent::Walk(direction, distance);
            } else if is_route_current {
                self.report_arrival(group, false);
            }
            return Intent::Stand;
        };
        Intent::Flow(direction)
    }

    /// Where the target is, how far its edge is from there, and the side of its square or 0 unless it flies or is a point.
    /// There is nothing for one that has died or got into a transport.
    fn locate(&self, target: Option<UnitId>, point: Vec2) -> Option<(Vec2, Fx, Option<u8>)> {
        let (input, Some(id)) = (self.input, target) else { return Some((point, Fx::ZERO, None)) };
        living_owner(input.owner, input.generation, id).filter(|_| input.hidden.get(id.slot()) != Some(&u16::MAX))?;
        // One that runs away is always a step beyond where its pursuer has just walked.
        let stats = input.stats_of(id.slot());
        Some((
            input.position(id.slot()),
            Fx::from_bits(stats.radius << 8) + stats.step(),
            (!stats.flies).then_some(stats.size),
        ))
    }

    fn report_arrival(&mut self, group: &Group, is_in_reach: bool) {
        let list = if matches!(group.aim, GroupOrder::Cast(..)) {
            &mut self.effects.casters
        } else {
            &mut self.effects.arrivals
        };
        if list.last().is_none_or(|(slot, _)| *slot as usize != self.slot) {
            list.push((self.slot as u32, is_in_reach));
        }
    }

    /// Asks for a new route if a target has strayed from the end of this one, which is `distance` away.
    #[inline]
    pub(crate) fn keep_route_on(&mut self, group: &Group, target: Vec2, distance: Fx) {
        // The whole group checks on one turn, so a fleeing target costs it at most a route a second.
        let phase = if self.input.behaviour.separates_players { group.leader } else { self.group };
        let checks = self.input.turn.wrapping_add(phase).is_multiple_of(self.input.turns_per_second.into());
        if checks && !(target - group.aimed_at).is_within((distance / 4).max(Fx::HALF)) {
            self.ask_for_route(group);
        }
    }
}
