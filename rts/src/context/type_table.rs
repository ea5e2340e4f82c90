//! The rules, and the values that are computed from them once for each unit type.

use std::sync::Arc;

use phalanx_engine::{
    Rate,
    math::{Fx, Vec2},
    rewind::Outline,
};

use crate::{
    map::Medium,
    revision::Behaviour,
    rules::{Attributes, Layers, Rules, Stats, UnitType, UnitTypeId, Weapon},
};

fn outline_of(unit: &UnitType) -> Option<Outline> {
    match unit.size().map(|size| Fx::ratio(size.into(), 2)) {
        Some(half) => (!unit.open).then(|| Outline::rectangle(Vec2::new(half, half))),
        None => (unit.medium != Medium::Air).then(|| Outline::circle(unit.radius())),
    }
}

/// The mechanics that cost a pass over the units, and whether the rules use each.
#[derive(Clone, Copy)]
pub(crate) struct Uses {
    /// Regeneration and auras.
    pub upkeep: bool,
    pub air: bool,
    pub cloaks: bool,
    pub facing: bool,
    pub limited_deposits: bool,
    pub expendable_buildings: bool,
    /// Modifiers, flyers, or weapons of which not every one suits every target.
    pub weapon_choice: bool,
}

impl Uses {
    fn of(rules: &Rules) -> Self {
        let any = |holds: fn(&UnitType) -> bool| rules.types.iter().any(holds);
        Self {
            upkeep: rules.has_modifiers() || rules.has_casters() || any(|unit| unit.regen > Fx::ZERO),
            air: any(|unit| unit.medium == Medium::Air),
            cloaks: any(|unit| unit.cloaked) || rules.statuses.iter().any(|status| status.cloaks),
            facing: any(|unit| unit.turn_rate > Fx::ZERO),
            limited_deposits: any(|unit| unit.workers > 0),
            expendable_buildings: any(|unit| unit.expendable),
            weapon_choice: rules.has_modifiers()
                || any(|unit| unit.medium == Medium::Air || !unit.weapons.is_empty() || unit.targets == Layers::Air),
        }
    }
}

/// The arrays have an entry for each value of a byte, so that looking up a type needs no bounds check.
#[derive(Clone)]
pub(crate) struct TypeTable {
    rate: Rate,
    top_priority: u8,
    rules: Arc<Rules>,
    stats: Arc<[Stats; 256]>,
    attributes: Arc<[Attributes]>,
    weapons: Arc<[Vec<Weapon>]>,
    uses: Uses,
    outlines: Arc<[Option<Outline>; 256]>,
}

impl TypeTable {
    pub fn new(rules: &Rules, rate: Rate, behaviour: Behaviour) -> Self {
        let attributes: Arc<[_]> = rules.types.iter().map(|unit| Attributes::new(unit, [].into_iter())).collect();
        let stats = |kind: usize| {
            rules
                .types
                .get(kind)
                .map_or_else(Stats::default, |unit| Stats::new(unit, &attributes[kind], rate, behaviour))
        };
        Self {
            rate,
            top_priority: rules.types.iter().map(UnitType::target_priority).max().unwrap_or(0),
            rules: Arc::new(rules.clone()),
            stats: Arc::new(std::array::from_fn(stats)),
            uses: Uses::of(rules),
            weapons: rules.types.iter().map(|unit| unit.all_weapons().collect()).collect(),
            attributes,
            outlines: Arc::new(std::array::from_fn(|kind| rules.types.get(kind).and_then(outline_of))),
        }
    }

    #[inline]
    pub fn rate(&self) -> Rate {
        self.rate
    }

    /// The highest priority that any type has as a target.
    pub fn top_priority(&self) -> u8 {
        self.top_priority
    }

    #[inline]
    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    #[inline]
    pub fn stats(&self) -> &[Stats; 256] {
        &self.stats
    }

    /// The stats of a type before any modifier.
    #[inline]
    pub fn attributes(&self, kind: u8) -> &Attributes {
        &self.attributes[usize::from(kind)]
    }

    #[inline]
    pub fn uses(&self) -> Uses {
        self.uses
    }

    /// One of a type's weapons, by its index among all of them.
    #[inline]
    pub fn weapon(&self, kind: UnitTypeId, index: u8) -> &Weapon {
        &self.weapons[usize::from(kind.0)][usize::from(index)]
    }

    /// The shape that each type has for aimed shots. An open gate and what flies have none.
    #[inline]
    pub fn outlines(&self) -> &[Option<Outline>; 256] {
        &self.outlines
    }
}
#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_open_gate_and_an_unknown_type_have_no_outline() {
        let rules = Rules::range();
        let table = TypeTable::new(&rules, Rate::default(), Behaviour::NEWEST);
        assert!(rules.types.iter().any(|unit| unit.open));
        for (unit, outline) in rules.types.iter().zip(table.outlines()) {
            assert_eq!(outline.is_none(), unit.open, "{}", unit.name);
        }
        assert!(table.outlines()[255].is_none() && !table.stats()[255].can_move());
    }
}
