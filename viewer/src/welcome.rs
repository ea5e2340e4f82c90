//! Describes a match to a tab that has just connected: its players, types, colours and walls.

use phalanx_engine::{MatchSetup, PlayerId};
use phalanx_rts::{Cell, Map, Setup, UnitType};
use serde_json::{Value, json};

use crate::{
    describe::name_of,
    effects::EffectKind,
    match_info::MatchInfo,
    records::steps_per_cell,
    style::{self, Appearance},
};

pub fn welcome(setup: &MatchSetup<Setup>, info: &MatchInfo) -> Value {
    let (map, rules) = (&setup.game.map, &setup.game.rules);
    let player = |(seat, team): (PlayerId, u8)| {
        let (colour, is_hollow) = (style::colour_of(seat), style::is_hollow(seat));
        let faction = Setup::faction_of(setup, seat).map(|faction| &rules[faction].name);
        json!({"name": name_of(&info.metadata, seat), "faction": faction, "team": team, "colour": colour, "hollow": is_hollow})
    };
    let kind = |kind: &UnitType| {
        let (appearance, half, colour) =
            (Appearance::of(kind) as u8, style::half_width(kind), style::resource_colour(kind));
        json!({"name": kind.name, "look": appearance, "mobile": kind.is_unit(), "half": half, "colour": colour})
    };
    let has_economy = setup.game.armies.iter().any(|army| {
        rules.find(&army.unit_type).is_ok_and(|kind| rules[kind].is_worker() || !rules[kind].trains.is_empty())
    });
    json!({
        "title": info.title, "map": info.metadata.map, "live": info.is_live, "desync": info.desync,
        "rate": setup.terms.rate, "width": map.width(), "height": map.height(), "steps": steps_per_cell(map),
        "players": Vec::from_iter(setup.terms.seats().zip(setup.teams()).map(player)),
        "types": Vec::from_iter(rules.types.iter().map(kind)),
        "resources": Vec::from_iter(rules.resources.iter().map(|resource| &resource.name)),
        "research": Vec::from_iter(rules.research.iter().map(|research| &research.name)),
        "economy": has_economy,
        "lives": EffectKind::ALL.map(|kind| kind.lifetime(setup.terms.rate)),
        "creeps": style::CREEPS, "floors": style::floor_palette(), "wall": style::WALL,
    })
}

/// A bit for each cell, row by row and from the lowest bit up, which is set for a wall. Unless the map is plain, a byte
/// for each cell follows, with the index of its floor's colour.
pub fn walls(map: &Map) -> Vec<u8> {
    let mut bytes = vec![0; (map.width() * map.height()).div_ceil(8) as usize];
    let cells = (0..map.height() as i32).flat_map(|y| (0..map.width() as i32).map(move |x| Cell::new(x, y)));
    for (index, cell) in cells.clone().enumerate() {
        bytes[index / 8] |= u8::from(map.ground(cell).blocked) << (index % 8);
    }
    bytes.extend(cells.take_while(|_| !map.is_plain()).map(|cell| style::floor_of(map.ground(cell))));
    bytes
}
