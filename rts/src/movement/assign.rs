//! Puts units that have got one order into groups, and gives each its place.

use phalanx_engine::{
    TurnNumber,
    math::{Fx, Vec2},
};

use crate::{
    context::{Context, Effects},
    map::{Cell, SizeClass},
    routes::{FormationUnit, assign_spots},
    world::{Group, GroupOrder, NO_ENTRY, QueueEntry, World, flag},
};

/// An order, once its target has been looked up.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Task {
    pub aim: GroupOrder,
    pub point: Vec2,
    /// The radius of what is to be worked on.
    pub radius: Fx,
    pub is_from_rest: bool,
}

impl Task {
    pub fn to(aim: GroupOrder, point: Vec2) -> Self {
        Self::of_work(aim, point, Fx::ZERO)
    }

    pub fn of_work(aim: GroupOrder, point: Vec2, radius: Fx) -> Self {
        Self { aim, point, radius, is_from_rest: false }
    }
}

/// A unit that takes an order, sorted so that each formation and each group in it is a run.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Member {
    /// The island on which the smallest units would be here. Units that share it form one formation.
    smallest_class_island: Option<u32>,
    class: SizeClass,
    island: Option<u32>,
    slot: u32,
}

impl World {
    /// Gives units of one player a task, after those that they have.
    pub(crate) fn assign(
        &mut self,
        context: &Context,
        now: TurnNumber,
        slots: &[u32],
        task: Task,
        first_free_group: &mut usize,
    ) {
        if matches!(task.aim, GroupOrder::Work(_)) {
            return self.assign_work(context, slots, task);
        }
        let member = |&slot: &u32| {
            let cell = Cell::of(self.units.position(slot as usize));
            let class = context.stats(self.units.kind[slot as usize]).body.class;
            let island = |class: SizeClass| context.terrain().layer(class).island_of(cell);
            Member { smallest_class_island: island(SizeClass::SMALLEST), class, island: island(class), slot }
        };
        let mut sorted_members: Vec<Member> = slots.iter().map(member).collect();
        sorted_members.sort_unstable();
        for formation in sorted_members.chunk_by(|a, b| a.smallest_class_island == b.smallest_class_island) {
            let mut spots = vec![[0, 0]; formation.len()];
            let (room, radius) = self.assign_formation(context, task, formation, &mut spots);
            let mut spots = spots.into_iter();
            for members in formation.chunk_by(|a, b| (a.class, a.island) == (b.class, b.island)) {
                let group = self.group_for(context, members[0].slot as usize, task);
                let count = members.len() as u32;
                let group =
                    Group { members: count, first_members: count, room, radius, waiting_since: Some(now), ..group };
                let index = self.groups.add(group, first_free_group);
                for (member, spot) in members.iter().zip(&mut spots) {
                    self.start_or_queue_order(member.slot as usize, index, spot);
                }
            }
        }
    }

    /// Workers with the same task share a group, and so a route, whenever each was told. Most need no route at all.
    pub(crate) fn assign_work(&mut self, context: &Context, slots: &[u32], task: Task) {
        let mut joined: [Option<u32>; SizeClass::COUNT] = Default::default();
        for slot in slots.iter().map(|slot| *slot as usize) {
            let wanted = self.group_for(context, slot, task);
            let index = *joined[usize::from(wanted.class.0)].get_or_insert_with(|| self.groups.find_or_add(wanted));
            self.groups.join(index);
            self.start_or_queue_order(slot, index, [0, 0]);
            self.units.flags[slot] |= flag::FRESH;
        }
    }

    /// A group without members, for units like this one.
    fn group_for(&self, context: &Context, slot: usize, task: Task) -> Group {
        let point = context.terrain().clamp(task.point);
        Group {
            owner: self.units.owner[slot],
            class: context.stats(self.units.kind[slot]).body.class,
            aim: task.aim,
            aimed_at: point,
            goal: point,
            members: 0,
            first_members: 0,
            room: 1,
            radius: task.radius,
            waiting_since: None,
            route: None,
            was_at_rest: task.is_from_rest,
            musters_for: 0,
        }
    }

    /// Returns the cells that the formation covers, and its radius. Attackers close in and need no spots.
    fn assign_formation(
        &self,
        context: &Context,
        task: Task,
        formation: &[Member],
        spots: &mut [[i16; 2]],
    ) -> (u32, Fx) {
        if !task.aim.is_march() {
            return (1, Fx::ZERO);
        }
        let formation_unit = |member: &Member| FormationUnit {
            position: self.units.position(member.slot as usize),
            room: context.stats(self.units.kind[member.slot as usize]).room,
        };
        assign_spots(
            &formation.iter().map(formation_unit).collect::<Vec<_>>(),
            context.terrain().clamp(task.point),
            spots,
        )
    }
}

impl World {
    /// Acts on what units have said of their orders in the sweep.
    pub(crate) fn follow_up_orders(&mut self, effects: &mut [Effects], turn: TurnNumber) {
        for index in effects.iter_mut().flat_map(|batch| batch.reroutes.drain(..)) {
            if let Some(group) = self.groups.get_mut(index) {
                group.ask_for_route(turn);
            }
        }
        for (slot, group) in effects.iter_mut().flat_map(|batch| batch.departures.drain(..)) {
            let slot = slot as usize;
            let patrols = |index: u32| self.groups.get(index).is_some_and(|group| group.aim == GroupOrder::Patrol);
            // A leg of a patrol goes to the back of the queue, until another kind of order is queued.
            let comes_again =
                patrols(group) && self.units.agenda[slot] != NO_ENTRY && self.queued_groups(slot).all(patrols);
            let leg =
                QueueEntry { group, spot_x: self.units.spot_x[slot], spot_y: self.units.spot_y[slot], next: NO_ENTRY };
            self.start_next(slot);
            if comes_again { self.push_entry(slot, leg) } else { self.groups.leave(group) }
        }
    }
}
