//! Checks statuses, auras and the abilities that are cast.

use phalanx_engine::math::Fx;

use super::{BILLION, Checked, RuleFault, demand, each_entry, each_table, positive_time, within};
use crate::rules::{Ability, Aura, Effect, Rules, Side, Stat, Status, StatusId, TargetKind, TimedStatus, UnitType};

impl UnitType {
    pub(super) fn check_casting(&self, rules: &Rules) -> Checked {
        within("energy", self.energy, 0..=BILLION)?;
        within("energy_start", self.energy_start.unwrap_or(0), 0..=self.energy)?;
        within("energy_regen", self.energy_regen, Fx::ZERO..=Fx::from_int(10_000))?;
        demand(self.energy_regen == Fx::ZERO || self.energy > 0, "energy_regen", "needs `energy`")?;
        let is_passive = self.energy == 0 && self.abilities.is_empty() && self.auras.is_empty();
        demand(is_passive || self.resource().is_none(), "abilities", "is not for deposits")?;
        each_entry("abilities", &self.abilities, |_| Ok(()))?;
        for id in &self.abilities {
            let ability = rules.abilities.get(usize::from(id.0)).ok_or(RuleFault::new("abilities", "is unknown"))?;
            let cause = format!("names {:?}, which takes energy, so this type needs `energy`", ability.name);
            demand(ability.energy == 0 || self.energy > 0, "abilities", &cause)?;
        }
        each_entry("auras", &self.auras, |aura| rules.check_aura(aura))
    }
}

impl Rules {
    pub(super) fn check_statuses_and_abilities(&self) -> Checked {
        each_table("statuses", &self.statuses, |it| &it.name, [].into_iter(), |it| self.check_status(it))?;
        each_table("abilities", &self.abilities, |it| &it.name, [].into_iter(), |it| self.check_ability(it))
    }

    fn known_status(&self, id: StatusId) -> Result<&Status, RuleFault> {
        self.statuses.get(usize::from(id.0)).ok_or_else(|| RuleFault::new("status", "is unknown"))
    }

    fn check_status(&self, status: &Status) -> Checked {
        within("damage", status.damage, 0..=BILLION)?;
        within("shield", status.shield, 0..=BILLION)?;
        each_entry("effects", &status.effects, |modifier| {
            let is_lasting = matches!(modifier.stat, Stat::Hp | Stat::Energy);
            demand(!is_lasting, "stat", "cannot be `hp` or `energy` in a status: a `shield` lends hit points")?;
            self.check_modifier(modifier)
        })
    }

    pub(super) fn check_timed_status(&self, timed: TimedStatus) -> Checked {
        self.known_status(timed.status)?;
        positive_time("time", timed.time)
    }

    fn check_aura(&self, aura: &Aura) -> Checked {
        let status = self.known_status(aura.status)?;
        let cause = format!("names {:?}, but an aura's status can have only `effects` and `cloaks`", status.name);
        demand(!status.stuns && status.damage == 0 && status.shield == 0, "status", &cause)?;
        within("radius", aura.radius, Fx::ZERO..=Fx::from_int(16))
    }

    fn check_ability(&self, ability: &Ability) -> Checked {
        within("range", ability.range, Fx::ZERO..=Fx::from_int(6000))?;
        demand(ability.target != TargetKind::None || ability.range == Fx::ZERO, "range", "needs a `target`")?;
        let is_local = !ability.autocast || ability.range <= Fx::from_int(32);
        demand(is_local, "range", "can be at most 32 with `autocast`")?;
        demand(ability.affects != Side::Passengers, "affects", "can be \"passengers\" only in an aura")?;
        within("radius", ability.radius, Fx::ZERO..=Fx::from_int(16))?;
        within("energy", ability.energy, 0..=BILLION)?;
        within("cooldown", ability.cooldown, Fx::ZERO..=Fx::from_int(10_000))?;
        self.check_list("types", &ability.types, "a unit or a building", |unit| unit.resource().is_none())?;
        self.check_requirements(&ability.requires)?;
        each_entry("effects", &ability.effects, |effect| self.check_effect(*effect))?;
        let needs_units = ability.effects.iter().any(|it| !matches!(it, Effect::Spawn { .. } | Effect::Reveal { .. }));
        let has_units = ability.target != TargetKind::Point || ability.radius > Fx::ZERO;
        demand(has_units || !needs_units, "radius", "must be above 0, or an ability cast at a point affects no unit")
    }

    fn check_effect(&self, effect: Effect) -> Checked {
        match effect {
            Effect::Damage(amount) => within("damage", amount, 1..=BILLION),
            Effect::Heal(amount) => within("heal", amount, 1..=BILLION),
            Effect::Status(timed) => self.check_timed_status(timed),
            Effect::Spawn { unit_type, count, time } => {
                self.check_list("spawn", &[unit_type], "a unit", UnitType::is_unit)?;
                within("count", count, 1..=64)?;
                time.map_or(Ok(()), |time| positive_time("time", time))
            }
            Effect::Reveal { radius, time } => {
                within("reveal", radius, Fx::ZERO..=Fx::from_int(32)).and(positive_time("time", time))
            }
        }
    }
}
