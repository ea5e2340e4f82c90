//! Turns commands into groups. A command is checked here, when it runs, so every peer treats a bad one alike.

use super::{
    Context, World,
    formation::assign_spots,
    groups::{Aim, Group, NO_GROUP},
    units::flag,
};
use crate::{
    PlayerId, Turn, TurnNumber,
    math::{Fx, Vec2},
    rts::{
        Cell, Command, Order, UnitId,
        ground::{SizeClass, Terrain},
    },
};

/// A unit that takes an order, sorted so that each formation and each group in it is a run.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Recruit {
    /// Its island as the smallest units see it.
    land: u32,
    class: SizeClass,
    island: u32,
    slot: u32,
}

impl World {
    pub(super) fn apply_commands(&mut self, context: &Context, turn: &Turn<Command>) {
        let mut search_from = 0;
        for (player, command) in &turn.commands {
            self.apply(context, turn.number, *player, command, &mut search_from);
        }
    }

    fn apply(&mut self, context: &Context, now: TurnNumber, player: PlayerId, command: &Command, hole: &mut usize) {
        let errand = match command.order {
            Order::Move(point) => Some((Aim::Move, point.position())),
            Order::AttackMove(point) => Some((Aim::AttackMove, point.position())),
            Order::Attack(target) if self.units.owner_of(target).is_some_and(|owner| owner != player.0) => {
                Some((Aim::Attack(target), self.units.position(target.slot())))
            }
            Order::Attack(_) => return,
            Order::Stop | Order::Hold => None,
        };
        let mut recruits = Vec::new();
        for id in command.units.below_slot(self.units.slots()) {
            if self.units.owner_of(id) != Some(player.0) {
                continue;
            }
            let slot = id.slot();
            self.dismiss(slot);
            self.units.flags[slot] |= if command.order == Order::Hold { flag::HOLDING } else { 0 };
            let stats = context.stats(self.units.kind[slot]);
            if errand.is_some_and(|(aim, _)| stats.can_move() || matches!(aim, Aim::Attack(_))) {
                let (cell, class) = (Cell::of(self.units.position(slot)), stats.body.class);
                let island = |class: SizeClass| context.terrain.layer(class).island_of(cell).unwrap_or_default();
                recruits.push(Recruit {
                    land: island(SizeClass::SMALLEST),
                    class,
                    island: island(class),
                    slot: slot as u32,
                });
            }
        }
        let Some((aim, point)) = errand else { return };
        recruits.sort_unstable();
        for formation in recruits.chunk_by(|a, b| a.land == b.land) {
            let (room, radius) = self.form_up(context, aim, formation);
            for members in formation.chunk_by(|a, b| (a.class, a.island) == (b.class, b.island)) {
                let Recruit { class, island, .. } = members[0];
                let group = Group {
                    owner: player.0,
                    class,
                    aim,
                    aimed_at: point,
                    goal: reachable_goal(&context.terrain, class, island, point),
                    members: members.len() as u32,
                    room,
                    radius,
                    waiting_since: Some(now),
                    route: None,
                };
                let index = self.groups.add(group, hole);
                members.iter().for_each(|member| self.units.group[member.slot as usize] = index);
            }
        }
    }

    /// Returns the cells that the formation covers, and its radius. Attackers close in and need no spots.
    fn form_up(&mut self, context: &Context, aim: Aim, formation: &[Recruit]) -> (u32, Fx) {
        if matches!(aim, Aim::Attack(_)) {
            return (1, Fx::ZERO);
        }
        let slots = formation.iter().map(|recruit| recruit.slot as usize);
        let room: u64 = slots.clone().map(|slot| context.stats(self.units.kind[slot]).room.to_bits() as u64).sum();
        ((room >> 16) as u32, assign_spots(&mut self.units, slots, room))
    }

    /// Ends whatever the unit was doing.
    pub(super) fn dismiss(&mut self, slot: usize) {
        let units = &mut self.units;
        self.groups.leave(std::mem::replace(&mut units.group[slot], NO_GROUP));
        units.flags[slot] &= flag::PHASE;
        units.target[slot] = UnitId::NONE.0;
        (units.stalled[slot], units.spot_x[slot], units.spot_y[slot]) = (0, 0, 0);
    }
}

/// The point, or the middle of the island's nearest cell. No search can then fail, however often it is asked for.
pub(super) fn reachable_goal(terrain: &Terrain, class: SizeClass, island: u32, point: Vec2) -> Vec2 {
    let point = terrain.clamp(point);
    let cell = terrain.layer(class).nearest_on(island, Cell::of(point));
    if cell == Cell::of(point) { point } else { cell.centre() }
}
