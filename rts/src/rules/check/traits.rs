//! Checks how a type moves, hides, carries and repairs, and finds the keys that an older revision lacks.

use phalanx_engine::math::Fx;

use super::{BILLION, Checked, RuleFault, demand, each_within, within, zero_or_within};
use crate::{
    map::Medium,
    rules::{Layers, Rules, UnitType},
};

/// The most room in one transport or building.
const MAX_ROOM: u32 = 256;

impl UnitType {
    pub(super) fn check_traits(&self, rules: &Rules) -> Checked {
        let is_deposit = self.resource().is_some();
        demand(self.medium == Medium::Land || self.is_unit(), "layer", "and `terrain` are for units")?;
        zero_or_within("turn_rate", self.turn_rate, Fx::ONE..=Fx::from_int(10_000))?;
        demand(!self.cloaked || self.is_unit(), "cloaked", "is for units")?;
        within("detects", self.detects, Fx::ZERO..=Fx::from_int(32))?;
        demand(!self.repairs || self.speed > Fx::ZERO, "repairs", "is for units that move")?;
        each_within("bounty", &self.bounty, if self.bounty.is_empty() { 0 } else { rules.resources.len() }, BILLION)?;
        demand(!self.expendable || self.is_building(), "expendable", "is for buildings")?;
        demand(self.workers == 0 || is_deposit, "workers", "is for deposits")?;
        demand(
            !is_deposit || self.carries == 0 && !self.is_repairable(),
            "carries",
            "and `repairable` are not for deposits",
        )?;
        self.check_cargo(rules)
    }

    fn check_cargo(&self, rules: &Rules) -> Checked {
        within("carries", self.carries, 0..=MAX_ROOM)?;
        within("cargo_size", self.room_as_passenger(), 0..=MAX_ROOM)?;
        let keys = [
            ("passengers", !self.passengers.is_empty()),
            ("passengers_fire", self.passengers_fire),
            ("passengers_survive", self.passengers_survive.is_some()),
        ];
        keys.iter().try_for_each(|(key, is_given)| demand(!is_given || self.carries > 0, key, "needs `carries`"))?;
        rules.check_list("passengers", &self.passengers, "a unit", Self::is_unit)?;
        self.passengers.iter().map(|kind| &rules[*kind]).try_for_each(|unit| {
            let cause = match unit.room_as_passenger() {
                _ if unit.name == self.name => "and a transport cannot be inside itself".into(),
                _ if unit.carries > 0 => "and a transport cannot be inside another".into(),
                size if size == 0 || size > self.carries => format!("whose `cargo_size` of {size} does not let it in"),
                _ => return Ok(()),
            };
            Err(RuleFault::new("passengers", format!("names {:?}, {cause}", unit.name)))
        })
    }

    /// The keys that came after revision 1, each with whether this type uses it. Those that need another are left out.
    fn newer_keys(&self) -> [(&'static str, bool); 24] {
        [
            ("priority", self.priority.is_some()),
            ("defence", self.defence > 0),
            ("regen", self.regen > Fx::ZERO),
            ("energy", self.energy > 0),
            ("energy_start", self.energy_start.is_some()),
            ("requires", !self.requires.is_empty()),
            ("layer", self.medium == Medium::Air),
            ("terrain", self.medium != Medium::Land),
            ("targets", self.targets != Layers::Ground),
            ("min_range", self.min_range > Fx::ZERO),
            ("wind_up", self.wind_up > Fx::ZERO),
            ("friendly_fire", self.friendly_fire),
            ("weapons", !self.weapons.is_empty()),
            ("turn_rate", self.turn_rate > Fx::ZERO),
            ("cloaked", self.cloaked),
            ("detects", self.detects > Fx::ZERO),
            ("carries", self.carries > 0),
            ("cargo_size", self.cargo_size.is_some()),
            ("repairs", self.repairs),
            ("repairable", self.repairable.is_some()),
            ("bounty", !self.bounty.is_empty()),
            ("expendable", self.expendable),
            ("workers", self.workers > 0),
            ("custom", !self.custom.is_empty()),
        ]
    }
}

impl Rules {
    /// Says which key or table the rules use that revision 1 did not have, if any.
    pub(crate) fn newer_key(&self) -> Option<String> {
        let first_used = |keys: &[(&'static str, bool)]| keys.iter().find(|(_, is_used)| *is_used).map(|(key, _)| *key);
        let own = [
            ("repair_cost", self.repair_cost.is_some()),
            ("research", !self.research.is_empty()),
            ("factions", !self.factions.is_empty()),
            ("statuses", !self.statuses.is_empty()),
            ("abilities", !self.abilities.is_empty()),
            ("logic", !self.logic.is_empty()),
        ];
        let of_type =
            |unit: &UnitType| first_used(&unit.newer_keys()).map(|key| format!("{:?} has a `{key}`", unit.name));
        first_used(&own).map(|key| format!("the rules have `{key}`")).or_else(|| self.types.iter().find_map(of_type))
    }
}
