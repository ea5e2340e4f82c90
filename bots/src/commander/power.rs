//! How strong an army is. By Lanchester's square law, the one with the larger sum of its units' powers wins.
//!
//! It uses only those operations on floats that give the same result on every platform.

use phalanx_rts::{Rules, Unit, UnitTypeId};

use crate::View;

/// What each cell of range adds to a unit's worth, since more of those can strike at once, and sooner.
const RANGE_BONUS: f64 = 0.12;

pub fn power_of(rules: &Rules, id: UnitTypeId, hp: f64) -> f64 {
    let kind = &rules[id];
    let share = if kind.is_worker() { 0.3 } else { 1.0 };
    share
        * (hp.max(0.0) * f64::from(kind.damage) / f64::from(kind.reload).max(0.05)).sqrt()
        * (1.0 + RANGE_BONUS * f64::from(kind.range))
}

pub fn power<'a>(view: &View, units: impl IntoIterator<Item = &'a Unit>) -> f64 {
    let finished = units.into_iter().filter(|unit| unit.finished);
    finished.map(|unit| power_of(view.rules(), unit.unit_type, unit.hp.into())).sum()
}
