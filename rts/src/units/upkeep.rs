//! What happens to units as time passes: statuses begin and run out, auras spread, and hit points and energy come back.

use hashbrown::HashMap;
use phalanx_engine::{TurnNumber, math::Fx};

use crate::{
    context::{Blow, Context, Hit},
    events::Event,
    orders::UnitId,
    rules::{Side, TimedStatus, coarse},
    world::{ActiveStatus, NO_TEAM, Source, World, flag},
};

/// Of a team's sources of one aura in a square of a quarter of its radius, this many count. Others would add next to nothing,
/// and a crowd of them would cost the square of its size.
const SOURCES_PER_SQUARE: u8 = 2;

/// How many sources have counted, by their team, their type, the index of the aura, and the square.
type AuraSources = HashMap<(u8, u8, usize, [i32; 2]), u8>;

impl World {
    pub(crate) fn give_status(
        &mut self,
        context: &Context,
        slot: usize,
        TimedStatus { status, time }: TimedStatus,
        source: Source,
        events: &mut Vec<Event>,
    ) {
        let (turns_left, shield) = (context.turns(time), context.rules()[status].shield);
        if self.statuses.get_or_insert_default().give(slot, ActiveStatus { status, turns_left, age: 0, shield, source })
        {
            events.push(Event::Affected { target: self.units.id(slot), status });
        }
    }

    /// Counts a turn off each timed status, and adds the damage that is due to the turn's hits.
    pub(crate) fn age_statuses(&mut self, context: &mut Context) {
        let Some(statuses) = &mut self.statuses else { return };
        let (rules, second) = (context.types.rules(), context.types.rate().per_second() as u8);
        statuses.timed.retain(|slot, timed| {
            timed.retain_mut(|active| {
                (active.turns_left, active.age) = (active.turns_left - 1, (active.age + 1) % second);
                if active.age == 0 && rules[active.status].damage > 0 {
                    let (target, blow) = (self.units.id(*slot as usize), Blow::Status(active.status));
                    context.hits.push(Hit::new(active.source, target, blow));
                }
                active.turns_left > 0
            });
            !timed.is_empty()
        });
    }

    /// Spreads the auras and regenerates, as often as the fog is updated. No unit may have been added since the sweep.
    pub(crate) fn keep_up(&mut self, context: &Context, turn: TurnNumber) {
        if !context.types.uses().upkeep || !context.refreshes_vision(turn) {
            return;
        }
        if let Some(statuses) = &mut self.statuses {
            statuses.auras.clear();
        }
        let rate = u64::from(context.rate().per_second());
        // The running totals carry the fractions, so that no unit needs to store one.
        let total = |per_second: Fx, turns: u64| (per_second.to_bits() as u64 * turns / rate) >> 16;
        let now = u64::from(turn) + 1;
        let gain = |per_second: Fx| (total(per_second, now) - total(per_second, now - rate / 5)) as u32;
        let mut sources = AuraSources::new();
        for slot in 0..self.units.slots() {
            if context.team_of(self.units.owner[slot]) == NO_TEAM || self.units.has(slot, flag::UNFINISHED) {
                continue;
            }
            let (attributes, hp) = (context.attributes_in(&self.units, slot), self.units.hp[slot] as u32);
            if attributes.regen > Fx::ZERO && hp < attributes.hp {
                self.units.hp[slot] = attributes.hp.min(hp + gain(attributes.regen)) as i32;
            }
            if let Some(casting) = self.casting.as_mut().filter(|_| attributes.energy > 0) {
                let energy = casting.energy_of(slot).saturating_add(gain(attributes.energy_regen));
                casting.set_energy(slot, energy.min(attributes.energy));
            }
            if self.units.has(slot, flag::BODY | flag::BUILDING) {
                self.spread_auras(context, slot, &mut sources);
            }
        }
    }

    fn spread_auras(&mut self, context: &Context, source: usize, sources: &mut AuraSources) {
        let units = &self.units;
        for (index, aura) in context.rules()[units.type_of(source)].auras.iter().enumerate() {
            let auras = &mut self.statuses.get_or_insert_default().auras;
            auras.resize(units.slots(), 0);
            if aura.affects == Side::Passengers {
                for id in self.holds.get(&units.id(source).0).into_iter().flat_map(|hold| hold.passengers.iter()) {
                    auras[UnitId(*id).slot()] |= 1 << aura.status.0;
                }
                continue;
            }
            let (at, team) = (units.position(source), context.team_of(units.owner[source]));
            let square = [at.x, at.y].map(|part| coarse(part) / coarse(aura.radius / 4).max(128));
            let count = sources.entry((team, units.kind[source], index, square)).or_default();
            if *count == SOURCES_PER_SQUARE {
                continue;
            }
            *count += 1;
            let near = context.units_within(at, coarse(aura.radius) + context.stats(units.kind[source]).radius);
            // A `for` loop over these nested iterators is several times as slow.
            near.filter(|it| aura.affects.includes(it.team == team)).map(|it| it.slot as usize).for_each(|slot| {
                // The grid still has those who have died in this turn.
                auras[slot] |= u64::from(units.has(slot, flag::BODY)) << aura.status.0;
            });
        }
    }
}
