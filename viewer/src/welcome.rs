//! What a page is told once about a match, and what it is told about the timeline.

use phalanx_engine::{
    PlayerId,
    rts::{Cell, Map, UnitType},
};
use phalanx_replays::Metadata;
use serde_json::{Value, json};

use crate::{
    Tape,
    effects::Kind,
    frame::steps_per_cell,
    style::{self, Look},
};

pub fn name_of(metadata: &Metadata, seat: PlayerId) -> String {
    metadata.players.get(seat.index()).filter(|name| !name.is_empty()).cloned().unwrap_or(format!("player {seat}"))
}

pub fn welcome(tape: &Tape) -> Value {
    let (setup, label) = (tape.setup(), tape.label());
    let (map, rules) = (&setup.game.map, &setup.game.rules);
    let player = |(seat, team): (PlayerId, u8)| {
        let (colour, is_hollow) = (style::colour_of(seat), style::is_hollow(seat));
        json!({"name": name_of(&label.metadata, seat), "team": team, "colour": colour, "hollow": is_hollow})
    };
    let kind = |kind: &UnitType| json!({"look": Look::of(kind) as u8, "half": style::half_width(kind), "colour": style::resource_colour(kind)});
    let has_economy = setup.game.armies.iter().any(|army| {
        rules.find(&army.unit_type).is_ok_and(|kind| rules[kind].is_worker() || !rules[kind].trains.is_empty())
    });
    json!({"welcome": {
        "title": label.title, "map": label.metadata.map, "live": label.is_live, "desync": label.desync,
        "rate": setup.terms.rate, "width": map.width(), "height": map.height(), "steps": steps_per_cell(map),
        "players": Vec::from_iter(setup.terms.seats().zip(setup.teams()).map(player)),
        "types": Vec::from_iter(rules.types.iter().map(kind)),
        "resources": Vec::from_iter(rules.resources.iter().map(|resource| &resource.name)),
        "economy": has_economy,
        "lives": Kind::ALL.map(|kind| kind.life(setup.terms.rate)),
        "ground": style::GROUND, "wall": style::WALL,
    }})
}

/// A bit for each cell, row by row and from the lowest bit up, which is set for a wall.
pub fn walls(map: &Map) -> Vec<u8> {
    let mut bytes = vec![0; (map.width() * map.height()).div_ceil(8) as usize];
    let cells = (0..map.height() as i32).flat_map(|y| (0..map.width() as i32).map(move |x| Cell::new(x, y)));
    cells.enumerate().for_each(|(index, cell)| bytes[index / 8] |= u8::from(!map.is_walkable(cell)) << (index % 8));
    bytes
}

pub fn timeline(tape: &Tape) -> Value {
    let reel = tape.reel();
    let length = tape.label().length.filter(|_| reel.result.is_none()).unwrap_or(0).max(reel.available);
    json!({"timeline": {
        "first": reel.first, "available": reel.available, "length": length,
        "result": reel.result, "warnings": reel.warnings, "chronicle": reel.chronicle.to_json(),
    }})
}
