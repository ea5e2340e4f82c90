//! Sends attackers against the building that shuts their only way.

use phalanx_engine::{PlayerId, TurnNumber, math::Fx};

use crate::{
    context::Context,
    events::Unit,
    map::{Cell, Footprint},
    rules::coarse,
    setup::NEUTRAL,
    world::{Errand, Group, GroupOrder, World},
};

impl World {
    /// If breaking an enemy building would bring a group nearer to where it was sent, this sends its members on
    /// that errand and takes them out of `members`. The unarmed wait near the building. Returns the work in steps.
    pub(super) fn breach(
        &mut self,
        context: &Context,
        index: u32,
        members: &mut Vec<u32>,
        now: TurnNumber,
        first_free_group: &mut usize,
    ) -> u32 {
        let attacks =
            |group: &&Group| matches!(group.aim, GroupOrder::AttackMove | GroupOrder::Patrol | GroupOrder::Attack(_));
        let Some(group) = self
            .groups
            .get(index)
            .filter(attacks)
            .filter(|it| it.errand.is_none() && !it.class.flies() && it.goal != it.aimed_at)
        else {
            return 0;
        };
        let (terrain, rules, from) =
            (context.terrain_of(group.owner), context.rules(), self.units.position(members[0] as usize));
        let is_breakable = |unit: &Unit| unit.player != NEUTRAL && !rules[unit.unit_type].open;
        let buildings: Vec<Unit> = self.remembered(PlayerId(group.owner)).filter(is_breakable).collect();
        let bare = terrain.bare_layer(group.class);
        let Some(island) = bare.island_of(Cell::of(from)).filter(|_| !buildings.is_empty()) else { return 0 };
        let (to, mut steps) = bare.reachable(island, group.aimed_at, from);
        let square = |unit: &Unit| {
            Footprint::around(unit.position, context.stats(unit.unit_type.0).size).grown(group.class.rings())
        };
        let squares: Vec<Footprint> = buildings.iter().map(square).collect();
        let Some(found) = terrain.layer(group.class).square_to_break(&squares, from, to, &mut steps) else {
            return steps;
        };

        let (building, shortfall) =
            (context.stats(buildings[found].unit_type.0), (group.aimed_at - group.goal).length());
        let target = match group.aim {
            GroupOrder::Attack(target) => self.unit(target).map(|unit| context.stats(unit.unit_type.0)),
            _ => None,
        };
        let must_break = |slot: &mut u32| {
            let stats = context.stats(self.units.kind[*slot as usize]);
            let shoots_over = target.is_some_and(|it| stats.shoots_over(it, coarse(shortfall + Fx::ONE) - it.radius));
            stats.can_move() && !shoots_over
        };
        let breakers: Vec<u32> = members.extract_if(.., must_break).collect();
        let errand = Group::new(group.owner, group.class, GroupOrder::AttackMove, buildings[found].position);
        let errand = Group { target_size: building.size, ..errand }.on_errand(
            Errand::Breach(buildings[found].id),
            breakers.len(),
            now,
        );
        if !self.send_on_errand(&breakers, errand, first_free_group) {
            members.extend(breakers);
        }
        steps
    }
}
