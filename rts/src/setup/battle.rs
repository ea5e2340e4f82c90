//! The built-in scenario: equal armies on a ring.

use std::cmp::Reverse;

use phalanx_engine::{
    PlayerId, SetupError, Terms,
    math::{Angle, Fx, Vec2},
};

use super::armies::{Army, Setup};
use crate::{
    map::{Cell, MAX_MAP_SIDE, Map, Medium, SizeClass},
    orders::MAX_UNITS,
    routes::Terrain,
    rules::{Rules, UnitType},
};

impl Setup {
    /// `units` units in all, shared evenly between the players, on a ring around the middle of the map.
    ///
    /// Each army mixes the types by their `share`. Ships, and a type too large for the map's open ground, are left out.
    pub fn battle(map: Map, rules: Rules, players: u8, units: u32) -> Result<Self, SetupError> {
        Terms::new(players).check()?;
        check_count(players, units)?;
        rules.check().map_err(|fault| SetupError::new(fault.to_string()))?;
        let types = rules.types.iter().filter(|unit| unit.share > 0 && unit.medium != Medium::Water);
        let terrain = Terrain::new(&map);
        let mix = fitting_mix(types.collect(), &terrain, units)?;
        let layer = terrain.layer(SizeClass::of(mix[0].radius()));
        let island = layer.largest_island().ok_or_else(|| SetupError::new("the map has no ground for any unit"))?;
        let middle = Vec2::from_ints(map.width() as i32, map.height() as i32) / 2;
        let mut armies = Vec::new();
        for player in Terms::new(players).seats() {
            let bearing = (Angle::fraction(5, 8) + Angle::fraction(player.0.into(), players.into())).direction();
            let outwards = Vec2::new(bearing.x * middle.x, bearing.y * middle.y) * Fx::ratio(7, 10);
            let at = layer.nearest_on(island, Cell::of(middle + outwards)).centre();
            let count = (units + u32::from(players - 1 - player.0)) / u32::from(players);
            armies.extend(army_of(player, &mix, count, at));
        }
        Ok(Self::new(map, rules, armies))
    }

    /// The side of a [generated](Map::generate) map with room for a battle of this many units.
    pub fn battle_map_side(units: u32) -> u32 {
        units.saturating_mul(12).isqrt().next_multiple_of(64).clamp(128, MAX_MAP_SIDE)
    }
}

fn check_count(players: u8, units: u32) -> Result<(), SetupError> {
    if (players.into()..=MAX_UNITS).contains(&units) {
        return Ok(());
    }
    Err(SetupError::new(format!("a battle needs from one unit a player ({players}) to {MAX_UNITS} units, not {units}")))
}

/// The types to use, largest first, so that they get the middle of each army.
fn fitting_mix<'a>(mut mix: Vec<&'a UnitType>, terrain: &Terrain, units: u32) -> Result<Vec<&'a UnitType>, SetupError> {
    mix.sort_by_key(|unit| Reverse(unit.radius()));
    let smallest = mix
        .last()
        .ok_or_else(|| {
            SetupError::new("every unit type in the rules has a `share` of 0, so `battle` has none to field")
        })?
        .radius();
    let shares: u64 = mix.iter().map(|unit| u64::from(unit.share)).sum();
    mix.retain(|unit| {
        let class = SizeClass::of(unit.radius());
        let layer = terrain.layer(class);
        let room = layer.largest_island().map_or(0, |island| island.cells);
        let needed = (u64::from(units) * u64::from(unit.share)).div_ceil(shares) * (class.width() as u64).pow(2);
        class == SizeClass::of(smallest) || u64::from(room) >= 2 * needed
    });
    Ok(mix)
}

fn army_of<'a>(player: PlayerId, mix: &'a [&UnitType], count: u32, at: Vec2) -> impl Iterator<Item = Army> + 'a {
    let shares: u64 = mix.iter().map(|unit| u64::from(unit.share)).sum();
    let (mut shares_so_far, mut placed) = (0, 0);
    mix.iter().filter_map(move |unit| {
        shares_so_far += u64::from(unit.share);
        let due = (u64::from(count) * shares_so_far / shares) as u32 - placed;
        placed += due;
        (due > 0).then(|| Army::new(player, &unit.name, due, at))
    })
}
