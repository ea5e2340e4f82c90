//! What a cast does.

use phalanx_engine::math::{Fx, Vec2};

use crate::{
    context::{Blow, Context, Hit, MAX_SPLASHED, Summon},
    events::Event,
    neighbours::Neighbour,
    orders::Target,
    rules::{Ability, AbilityId, Effect, coarse, fog_disc},
    world::{Reveal, World, flag},
};

/// The work of a cast, and of each unit that it summons, in steps.
const STEPS_PER_CAST: u32 = 8;
const STEPS_PER_SUMMON: u32 = 32;

impl World {
    /// The units that suit an ability of the unit in a slot, and whose edges are within a coarse `range` of a point.
    pub(super) fn suited_near<'a>(
        &'a self,
        context: &'a Context,
        caster: usize,
        ability: &'a Ability,
        (at, range): (Vec2, i32),
    ) -> impl Iterator<Item = Neighbour> + 'a {
        let buildings =
            (!ability.types.is_empty()).then(|| context.ground.buildings().within(coarse(at.x), coarse(at.y), range));
        let near = context.units_within(at, range).chain(buildings.into_iter().flatten());
        let team = context.team_of(self.units.owner[caster]);
        near.filter(move |it| ability.suits(context.rules(), self.units.type_of(it.slot as usize), it.team == team))
    }

    /// Casts an ability that the unit in a slot is ready for. Returns the work in steps.
    pub(super) fn cast(
        &mut self,
        context: &mut Context,
        slot: usize,
        id: AbilityId,
        target: Target,
        events: &mut Vec<Event>,
    ) -> u32 {
        let (ability, casting) = (&context.rules()[id], self.casting.get_or_insert_default());
        casting.set_energy(slot, casting.energy_of(slot) - ability.energy);
        casting.cooldowns.entry(slot as u32).or_default().push((id, context.turns(ability.cooldown)));
        events.push(Event::Cast { caster: self.units.id(slot), ability: id, target });

        let (at, only) = match target {
            Target::None => (self.units.position(slot), Some(slot)),
            Target::Point(point) => (context.terrain().clamp(point.position()), None),
            Target::Unit(unit) => (self.units.position(unit.slot()), Some(unit.slot())),
        };
        let (mut affected, ability) = (std::mem::take(&mut context.casts.affected), &context.rules()[id]);
        affected.clear();
        if ability.radius > Fx::ZERO {
            let near = self.suited_near(context, slot, ability, (at, coarse(ability.radius)));
            affected.extend(near.map(|it| (it.distance_squared, it.slot)));
        } else {
            affected.extend(only.map(|slot| (0, slot as u32)));
        }
        let mut steps = STEPS_PER_CAST + affected.len() as u32 / 2;
        affected.sort_unstable();
        affected.dedup();
        affected.truncate(MAX_SPLASHED);
        for index in 0..ability.effects.len() {
            steps += self.take_effect(context, slot, (id, index), (at, &affected), events);
        }
        context.casts.affected = affected;
        steps
    }

    /// Returns the work in steps.
    fn take_effect(
        &mut self,
        context: &mut Context,
        caster: usize,
        (id, index): (AbilityId, usize),
        (at, affected): (Vec2, &[(i64, u32)]),
        events: &mut Vec<Event>,
    ) -> u32 {
        let (source, slots) = (self.source(caster), affected.iter().map(|(_, slot)| *slot as usize));
        let effects = &context.rules()[id].effects;
        match effects[index] {
            // The first lands the damage of all.
            Effect::Damage(_) if effects[..index].iter().any(|effect| matches!(effect, Effect::Damage(_))) => {}
            Effect::Damage(_) => {
                let blow = Blow::Cast(self.units.type_of(caster), id);
                for slot in slots {
                    context.hits.push(Hit::new(source, self.units.id(slot), blow));
                }
            }
            Effect::Heal(amount) => {
                for slot in slots {
                    // A site gains its hit points only by being built.
                    self.restore_hp(context, slot, if self.units.has(slot, flag::UNFINISHED) { 0 } else { amount });
                }
            }
            Effect::Status(status) => {
                for slot in slots {
                    self.give_status(context, slot, status, source, events);
                }
            }
            Effect::Spawn { unit_type, count, time } => {
                context.casts.summons.push(Summon { owner: source.owner, unit_type, count, at, time });
                return count * STEPS_PER_SUMMON;
            }
            Effect::Reveal { radius, time } => {
                // It lasts until the fog has been updated at least once.
                let turns_left = context.turns(time).max(context.rate().per_second() / 5);
                let reveal = Reveal { team: context.team_of(source.owner), at, fog_disc: fog_disc(radius), turns_left };
                self.casting.get_or_insert_default().reveal(reveal);
            }
        }
        affected.len() as u32
    }

    /// Ends the summoned units whose time is up, and adds this turn's. One that finds no room does not appear.
    pub(crate) fn summon(&mut self, context: &mut Context, events: &mut Vec<Event>) {
        let Some(casting) = &mut self.casting else { return };
        let expired = casting.summons.extract_if(.., |_, turns_left| {
            *turns_left -= 1;
            *turns_left == 0
        });
        for (slot, _) in Vec::from_iter(expired) {
            self.kill(context, slot as usize, events);
        }
        let mut summons = std::mem::take(&mut context.casts.summons);
        if !summons.is_empty() {
            context.sync_structures(self);
        }
        for Summon { owner, unit_type, count, at, time } in summons.drain(..) {
            for _ in 0..count {
                let Ok(slot) = self.add_unit_near(context, owner, unit_type, at) else { break };
                let lifetime = time.map(|time| (slot as u32, context.turns(time)));
                self.casting.get_or_insert_default().summons.extend(lifetime);
                events.push(Event::Spawned(self.unit_in(slot)));
            }
        }
        context.casts.summons = summons;
    }
}
