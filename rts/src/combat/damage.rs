//! Lands the hits of a turn: armour, defence and shields take their share, and strikes leave their statuses.

use phalanx_engine::{PlayerId, math::Fx};

use crate::{
    context::{Blow, Context, Hit},
    events::Event,
    rules::{UnitTypeId, coarse},
    world::{Source, Units, World, flag},
};

impl Context {
    /// The index of the weapon with which the unit in one slot has struck at that in another. Both must still stand where they did.
    #[inline]
    pub(super) fn weapon_between(&self, units: &Units, attacker: usize, target: usize) -> u8 {
        if self.rules()[units.type_of(attacker)].weapons.is_empty() {
            return 0;
        }
        let square = |column: &[Fx]| i64::from(coarse(column[attacker]) - coarse(column[target])).pow(2);
        self.stats_in(units, attacker).choose_weapon(self.stats_in(units, target), square(&units.x) + square(&units.y))
            as u8
    }

    /// The hit points that a strike takes from the unit in a slot, before any shield. A projectile does the damage that its
    /// shooter has when it lands.
    #[inline(always)]
    pub(super) fn strike_damage(
        &self,
        units: &Units,
        attacker: Source,
        (kind, index): (UnitTypeId, u8),
        target: usize,
    ) -> u32 {
        let (weapon, victim) = (self.types.weapon(kind, index), &self.rules()[units.type_of(target)]);
        let Some(defence) = self.modified.attributes_in(target).map(|it| it.defence) else {
            return weapon.after_armour(weapon.damage, victim, victim.defence);
        };
        let is_unchanged = units.owner_of(attacker.id).is_some() && units.type_of(attacker.id.slot()) == kind;
        let attributes = match is_unchanged {
            true => self.modified.attributes_in(attacker.id.slot()),
            false => self.modified.attributes_of(&self.types, attacker.owner, kind.0),
        };
        weapon.after_armour(attributes.map_or(0, |it| it.weapons[usize::from(index)].damage), victim, defence)
    }

    #[inline]
    fn damage_of(&self, units: &Units, hit: &Hit) -> u32 {
        let (rules, target) = (self.rules(), hit.target.slot());
        match hit.blow {
            Blow::Strike(kind, index) => self.strike_damage(units, hit.attacker(), (kind, index), target),
            Blow::Aimed(kind) => {
                let damage = rules[kind].aimed.map_or(0, |weapon| weapon.damage);
                rules.after_armour(damage, kind, units.type_of(target), self.attributes_in(units, target).defence)
            }
            Blow::Cast(_, ability) => rules[ability].damage(),
            Blow::Status(status) => rules[status].damage,
        }
    }
}

impl World {
    pub(crate) fn land_hits(&mut self, context: &mut Context, events: &mut Vec<Event>) {
        let mut alarms = std::mem::take(&mut context.hits.alarms);
        for hit in context.hits.pending() {
            let Some(owner) = self.units.owner_of(hit.target) else { continue };
            if !self.holds.is_empty()
                && self.carrier_of(hit.target.slot()).is_some()
                && !matches!(hit.blow, Blow::Status(_))
            {
                continue;
            }
            let (slot, damage) = (hit.target.slot(), context.damage_of(&self.units, hit));
            // A poison must not tell its victim where the poisoner has gone since.
            if let Blow::Strike(kind, _) | Blow::Aimed(kind) | Blow::Cast(kind, _) = hit.blow
                && context.behaviour.answers_fire
                && context.team_of(owner) != context.team_of(hit.attacker().owner)
            {
                alarms.extend(self.alarm_for(context, slot, hit.attacker().id, context.stats(kind.0)));
            }
            self.wound(context, hit.attacker(), slot, damage, events);
            if let Blow::Strike(kind, index) = hit.blow
                && self.statuses.is_some()
                && let Some(status) =
                    context.types.weapon(kind, index).on_hit.filter(|_| damage > 0 && self.units.has(slot, flag::BODY))
            {
                self.give_status(context, slot, status, hit.attacker(), events);
            }
        }
        context.hits.alarms = alarms;
        context.hits.clear();
    }

    /// Does damage in a unit's name. Shields absorb it first, and a kill earns its bounty.
    #[inline]
    pub(crate) fn wound(&mut self, context: &Context, by: Source, slot: usize, damage: u32, events: &mut Vec<Event>) {
        events.push(Event::Hit { attacker: by.id, target: self.units.id(slot), damage });
        let damage = self.statuses.as_mut().map_or(damage, |statuses| statuses.absorb(slot, damage));
        if damage >= self.units.hp[slot] as u32 {
            self.pay_bounty(context, by.owner, slot, events);
        }
        self.apply_damage(context, slot, damage, events);
    }

    fn pay_bounty(&mut self, context: &Context, owner: u8, victim: usize, events: &mut Vec<Event>) {
        let unit_type = self.units.type_of(victim);
        let (bounty, is_enemy) =
            (&context.rules()[unit_type].bounty, context.team_of(owner) != context.team_of(self.units.owner[victim]));
        if let Some(player) = self.players.get_mut(usize::from(owner)).filter(|_| is_enemy && !bounty.is_empty()) {
            player.receive(bounty);
            events.push(Event::Rewarded { player: PlayerId(owner), unit_type });
        }
    }
}
