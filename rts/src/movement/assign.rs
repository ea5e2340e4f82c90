//! Puts units that have got one order into groups, and gives each its place.

use phalanx_engine::{
    TurnNumber,
    math::{Fx, Vec2},
};

use crate::{
    context::Context,
    map::{Cell, Medium, SizeClass},
    routes::{FormationUnit, Island, assign_spots, keep_shape},
    rules::UnitType,
    world::{Group, GroupOrder, Job, World, flag},
};

/// An order, once its target has been looked up.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Task {
    pub aim: GroupOrder,
    pub point: Vec2,
    /// The radius of what is to be worked on.
    pub radius: Fx,
    /// The side of the square that is to be worked on or attacked, or 0.
    pub size: u8,
    pub is_from_rest: bool,
    /// In formation, the farthest that a unit walks in a turn.
    pub pace: Option<Fx>,
}

impl Task {
    pub fn to(aim: GroupOrder, point: Vec2) -> Self {
        Self { aim, point, radius: Fx::ZERO, size: 0, is_from_rest: false, pace: None }
    }

    /// Work on a building or a deposit of this type at `point`.
    pub fn of_work(job: Job, point: Vec2, unit: &UnitType) -> Self {
        Self { radius: unit.radius(), size: unit.size().unwrap_or(0), ..Self::to(GroupOrder::Work(job), point) }
    }
}

/// A unit that takes an order, sorted so that each formation and each group in it is a run.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Member {
    /// The island on which the smallest units of its medium would be here. Units that share it form one formation.
    smallest_class_island: (Medium, Option<Island>),
    class: SizeClass,
    island: Option<Island>,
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
            return self.assign_work(context, slots, task, first_free_group);
        }
        let member = |&slot: &u32| {
            let cell = Cell::of(self.units.position(slot as usize));
            let class = context.stats(self.units.kind[slot as usize]).body.class;
            let island =
                |class: SizeClass| context.terrain_of(self.units.owner[slot as usize]).layer(class).island_of(cell);
            Member {
                smallest_class_island: (class.medium(), island(class.smallest())),
                class,
                island: island(class),
                slot,
            }
        };
        let mut sorted_members: Vec<Member> = slots.iter().map(member).collect();
        sorted_members.sort_unstable();
        let charges = context.behaviour.charges_at_once && matches!(task.aim, GroupOrder::Attack(_));
        let middle = task.pace.map(|_| self.middle_of(slots));
        for formation in sorted_members.chunk_by(|a, b| a.smallest_class_island == b.smallest_class_island) {
            let mut spots = vec![[0, 0]; formation.len()];
            let (room, radius) = self.assign_formation(context, task, middle, formation, &mut spots);
            let radius = if task.aim.is_march() { radius } else { task.radius };
            // A lone unit goes to the very point, even if a wall is near.
            let room = if formation.len() == 1 && context.behaviour.always_arrives { 1 } else { room };
            let mut spots = spots.into_iter();
            for members in formation.chunk_by(|a, b| (a.class, a.island) == (b.class, b.island)) {
                let group = self.group_for(context, members[0].slot as usize, task);
                let count = members.len() as u32;
                let group =
                    Group { members: count, first_members: count, room, radius, waiting_since: Some(now), ..group };
                let index = self.groups.add(group, first_free_group);
                for (member, spot) in members.iter().zip(&mut spots) {
                    let slot = member.slot as usize;
                    self.start_or_queue_order(slot, index, spot);
                    if charges && self.units.group[slot] == index {
                        self.units.flags[slot] |= flag::FRESH;
                    }
                }
            }
        }
    }

    /// Workers with the same task share a group, and so a route. Most need no route at all.
    pub(crate) fn assign_work(&mut self, context: &Context, slots: &[u32], task: Task, first_free_group: &mut usize) {
        let mut joined: [Option<u32>; SizeClass::COUNT] = Default::default();
        for slot in slots.iter().map(|slot| *slot as usize) {
            let wanted = self.group_for(context, slot, task);
            let index = *joined[wanted.class.index()].get_or_insert_with(|| match context.behaviour.budgets_work {
                // Looking for an earlier group would cost each order as much as there are groups.
                true => self.groups.add(wanted, first_free_group),
                false => self.groups.find_or_add(wanted),
            });
            self.join_work(slot, index);
        }
    }

    pub(crate) fn join_work(&mut self, slot: usize, group: u32) {
        self.groups.join(group);
        self.start_or_queue_order(slot, group, [0, 0]);
        self.units.flags[slot] |= flag::FRESH;
    }

    /// A group without members, for units like this one.
    pub(crate) fn group_for(&self, context: &Context, slot: usize, task: Task) -> Group {
        let (class, behaviour) = (context.stats(self.units.kind[slot]).body.class, context.behaviour);
        let group = Group::new(self.units.owner[slot], class, task.aim, context.terrain().clamp(task.point));
        Group {
            radius: task.radius,
            pace: task.pace,
            was_at_rest: task.is_from_rest,
            leader: if behaviour.separates_players { slot as u32 } else { 0 },
            target_size: if behaviour.walls_stop_reach { task.size } else { 0 },
            last_seen: (behaviour.hides_unseen_ground && matches!(task.aim, GroupOrder::Attack(_)))
                .then_some(group.aimed_at),
            ..group
        }
    }

    fn middle_of(&self, slots: &[u32]) -> Vec2 {
        let mean = |parts: &[Fx]| {
            slots.iter().map(|slot| i64::from(parts[*slot as usize].to_bits())).sum::<i64>() / slots.len().max(1) as i64
        };
        Vec2::from_bits(mean(&self.units.x) as i32, mean(&self.units.y) as i32)
    }

    /// Returns the cells that the formation covers, and its radius. Attackers close in and need no spots. With a `middle`, the
    /// units keep their places around that.
    fn assign_formation(
        &self,
        context: &Context,
        task: Task,
        middle: Option<Vec2>,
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
        let units = Vec::from_iter(formation.iter().map(formation_unit));
        let (room, radius) = assign_spots(&units, context.terrain().clamp(task.point), spots);
        (room, middle.and_then(|middle| keep_shape(&units, middle, radius, spots)).unwrap_or(radius))
    }
}
