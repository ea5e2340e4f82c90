//! The rules, and the values that are computed from them once for each unit type.

use std::sync::Arc;

use phalanx_engine::{
    Rate,
    math::{Fx, Vec2},
    rewind::Outline,
};

use crate::{
    revision::Behaviour,
    rules::{Rules, Stats, UnitType},
};

fn outline_of(unit: &UnitType) -> Option<Outline> {
    match unit.size().map(|size| Fx::ratio(size.into(), 2)) {
        Some(half) => (!unit.open).then(|| Outline::rectangle(Vec2::new(half, half))),
        None => Some(Outline::circle(unit.radius())),
    }
}

/// The arrays have an entry for each value of a byte, so that looking up a type needs no bounds check.
#[derive(Clone)]
pub(crate) struct TypeTable {
    rate: Rate,
    top_priority: u8,
    rules: Arc<Rules>,
    stats: Arc<[Stats; 256]>,
    outlines: Arc<[Option<Outline>; 256]>,
}

impl TypeTable {
    pub fn new(rules: &Rules, rate: Rate, behaviour: Behaviour) -> Self {
        let stats =
            |kind: usize| rules.types.get(kind).map_or_else(Stats::default, |unit| Stats::new(unit, rate, behaviour));
        Self {
            rate,
            top_priority: rules.types.iter().map(UnitType::target_priority).max().unwrap_or(0),
            rules: Arc::new(rules.clone()),
            stats: Arc::new(std::array::from_fn(stats)),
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

    /// The shape that each type has for aimed shots. An open gate has none.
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
