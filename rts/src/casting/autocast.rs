//! Lets units cast by themselves.

use phalanx_engine::{PlayerId, TurnNumber};

use crate::{
    context::{Budget, Context},
    events::Event,
    orders::{Point, Target},
    rules::{Ability, Effect, TargetKind, Tech, coarse},
    world::{GroupOrder, World, flag},
};

/// Looking at this many neighbours takes a step.
const LOOKS_PER_STEP: u32 = 8;

impl World {
    /// Each unit considers it in the turns in which it looks around, and casts one ability at most.
    pub(super) fn autocast(
        &mut self,
        context: &mut Context,
        budget: &mut Budget,
        turn: TurnNumber,
        events: &mut Vec<Event>,
    ) {
        if !context.rules().abilities.iter().any(|ability| ability.autocast) {
            return;
        }
        let (look_mask, mut techs) = (context.turns_between_looks() - 1, vec![None::<Tech>; self.players.len()]);
        for slot in 0..self.units.slots() {
            let (flags, owner, kind) = (self.units.flags[slot], self.units.owner[slot], self.units.type_of(slot));
            let is_due =
                (turn + u32::from(flags & flag::PHASE)) & look_mask == 0 && flags & (flag::BODY | flag::BUILDING) != 0;
            if !is_due || context.rules()[kind].abilities.is_empty() || !self.is_free_to_cast(context, slot) {
                continue;
            }
            let (rules, mut looks) = (context.rules(), 0);
            let chosen = rules[kind].abilities.iter().find_map(|&id| {
                let ability = &rules[id];
                (ability.autocast && budget.has_room(owner)).then_some(())?;
                self.check_energy_and_cooldown(context, slot, id).ok()?;
                let tech = &mut techs[usize::from(owner)];
                let is_allowed = ability.requires.is_empty()
                    || tech.get_or_insert_with(|| self.tech(rules, PlayerId(owner))).allows(&ability.requires);
                Some((id, is_allowed.then(|| self.choose_cast_target(context, slot, ability, &mut looks))??))
            });
            let steps = chosen.map_or(0, |(id, target)| self.cast(context, slot, id, target, events));
            budget.spend(owner, steps + looks / LOOKS_PER_STEP);
        }
    }

    fn is_free_to_cast(&self, context: &Context, slot: usize) -> bool {
        let aim = self.groups.get(self.units.group[slot]).map(|group| group.aim);
        !matches!(aim, Some(GroupOrder::Move | GroupOrder::Work(_) | GroupOrder::Repair(_) | GroupOrder::Cast(..)))
            && !self.units.has(slot, flag::UNFINISHED)
            && !context.stats_in(&self.units, slot).is_stunned
    }

    /// The nearest unit in sight and in range on which the ability has an effect.
    fn choose_cast_target(
        &self,
        context: &Context,
        caster: usize,
        ability: &Ability,
        looks: &mut u32,
    ) -> Option<Target> {
        let (units, is_fighting) = (&self.units, self.units.has(caster, flag::FIGHTING));
        if ability.is_for_caster() {
            return self.has_effect(context, ability, caster, is_fighting).then_some(Target::None);
        }
        let reach = match ability.target {
            TargetKind::None => coarse(ability.radius),
            _ => coarse(ability.range) + context.stats(units.kind[caster]).radius,
        };
        let (player, team) = (PlayerId(units.owner[caster]), context.team_of(units.owner[caster]));
        let mut best: Option<(i64, u32)> = None;
        // A `for` loop over these nested iterators is several times as slow.
        self.suited_near(context, caster, ability, (units.position(caster), reach)).for_each(|near| {
            let (slot, rank) = (near.slot as usize, (near.distance_squared, near.slot));
            *looks += 1;
            // A friend is worth a status only in a fight, and never worth damage.
            let is_wanted = near.team != team || units.has(slot, flag::FIGHTING) && ability.damage() == 0;
            if best.is_none_or(|best| rank < best)
                && self.has_effect(context, ability, slot, is_wanted)
                && self.can_see(context, player, units.id(slot))
            {
                best = Some(rank);
            }
        });
        best.map(|(_, slot)| match ability.target {
            TargetKind::None => Target::None,
            TargetKind::Point => Target::Point(Point::near(units.position(slot as usize))),
            TargetKind::Unit => Target::Unit(units.id(slot as usize)),
        })
    }

    /// Healing is for the wounded. The other effects are for those on whom they are `wanted`, and a status only once.
    fn has_effect(&self, context: &Context, ability: &Ability, slot: usize, is_wanted: bool) -> bool {
        let statuses =
            ability.effects.iter().filter_map(|it| if let Effect::Status(it) = it { Some(it.status) } else { None });
        if ability.heals() {
            let is_wounded = (self.units.hp[slot] as u32) < context.attributes_in(&self.units, slot).hp;
            return is_wounded && !self.units.has(slot, flag::UNFINISHED);
        }
        let mut statuses = statuses.peekable();
        is_wanted && (statuses.peek().is_none() || statuses.any(|status| !self.statuses_in(slot).contains(status)))
    }
}
