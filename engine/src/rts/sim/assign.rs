//! Puts units that have got one order into groups, and gives each its place.

use super::{
    Context, World,
    formation::{Marcher, assign_spots},
    groups::{Aim, Group},
    units::flag,
};
use crate::{
    TurnNumber,
    math::{Fx, Vec2},
    rts::{Cell, ground::SizeClass},
};

/// An order, once its target has been looked up.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Errand {
    pub aim: Aim,
    pub point: Vec2,
    /// The radius of what is to be worked on.
    pub radius: Fx,
    pub is_from_rest: bool,
}

impl Errand {
    pub fn to(aim: Aim, point: Vec2) -> Self {
        Self::of_work(aim, point, Fx::ZERO)
    }

    pub fn of_work(aim: Aim, point: Vec2, radius: Fx) -> Self {
        Self { aim, point, radius, is_from_rest: false }
    }
}

/// A unit that takes an order, sorted so that each formation and each group in it is a run.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Recruit {
    /// Its island as the smallest units see it.
    land: Option<u32>,
    class: SizeClass,
    island: Option<u32>,
    slot: u32,
}

impl World {
    /// Gives units of one player an errand, after those that they have.
    pub(super) fn assign(
        &mut self,
        context: &Context,
        now: TurnNumber,
        slots: &[u32],
        errand: Errand,
        hole: &mut usize,
    ) {
        if matches!(errand.aim, Aim::Work(_)) {
            return self.assign_work(context, slots, errand);
        }
        let recruit = |&slot: &u32| {
            let cell = Cell::of(self.units.position(slot as usize));
            let class = context.stats(self.units.kind[slot as usize]).body.class;
            let island = |class: SizeClass| context.terrain.layer(class).island_of(cell);
            Recruit { land: island(SizeClass::SMALLEST), class, island: island(class), slot }
        };
        let mut recruits: Vec<Recruit> = slots.iter().map(recruit).collect();
        recruits.sort_unstable();
        for formation in recruits.chunk_by(|a, b| a.land == b.land) {
            let mut spots = vec![[0, 0]; formation.len()];
            let (room, radius) = self.form_up(context, errand, formation, &mut spots);
            let mut spots = spots.into_iter();
            for members in formation.chunk_by(|a, b| (a.class, a.island) == (b.class, b.island)) {
                let group = self.group_for(context, members[0].slot as usize, errand);
                let count = members.len() as u32;
                let group =
                    Group { members: count, first_members: count, room, radius, waiting_since: Some(now), ..group };
                let index = self.groups.add(group, hole);
                members
                    .iter()
                    .zip(&mut spots)
                    .for_each(|(member, spot)| self.enlist(member.slot as usize, index, spot));
            }
        }
    }

    /// Workers with the same errand share a group, and so a route, whenever each was told. Most need no route at all.
    pub(super) fn assign_work(&mut self, context: &Context, slots: &[u32], errand: Errand) {
        let mut joined: [Option<u32>; SizeClass::COUNT] = Default::default();
        for slot in slots.iter().map(|slot| *slot as usize) {
            let wanted = self.group_for(context, slot, errand);
            let index = *joined[usize::from(wanted.class.0)].get_or_insert_with(|| self.groups.find_or_add(wanted));
            self.groups.join(index);
            self.enlist(slot, index, [0, 0]);
            self.units.flags[slot] |= flag::FRESH;
        }
    }

    /// A group without members, for units like this one.
    fn group_for(&self, context: &Context, slot: usize, errand: Errand) -> Group {
        let point = context.terrain.clamp(errand.point);
        Group {
            owner: self.units.owner[slot],
            class: context.stats(self.units.kind[slot]).body.class,
            aim: errand.aim,
            aimed_at: point,
            goal: point,
            members: 0,
            first_members: 0,
            room: 1,
            radius: errand.radius,
            waiting_since: None,
            route: None,
            was_at_rest: errand.is_from_rest,
            musters_for: 0,
        }
    }

    /// Returns the cells that the formation covers, and its radius. Attackers close in and need no spots.
    fn form_up(&self, context: &Context, errand: Errand, formation: &[Recruit], spots: &mut [[i16; 2]]) -> (u32, Fx) {
        if !errand.aim.is_march() {
            return (1, Fx::ZERO);
        }
        let marcher = |recruit: &Recruit| Marcher {
            position: self.units.position(recruit.slot as usize),
            room: context.stats(self.units.kind[recruit.slot as usize]).room,
        };
        assign_spots(&formation.iter().map(marcher).collect::<Vec<_>>(), context.terrain.clamp(errand.point), spots)
    }
}
