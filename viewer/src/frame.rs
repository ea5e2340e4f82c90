//! Answers a tab's request for one turn with a binary frame, which `page/protocol.js` reads.
//!
//! A frame is a length, a head of that many bytes of JSON, 12 bytes for each sprite and each effect, and the fog if the
//! page does not have it yet. Numbers are little-endian, and each part begins at a multiple of 4.

use std::f32::consts::TAU;

use phalanx_engine::{PlayerId, SimulationError, TurnNumber, math::Vec2};
use phalanx_rts::{Fog, Map, UnitId};
use serde::Deserialize;
use serde_json::{Value, json};
use twox_hash::XxHash3_64;

use crate::{
    boards::boards, command_log::recent_commands, draw_list::Sprite, inspect::inspect, playhead::Playhead,
    types::Simulation,
};

const FOG_BLOCK_SIDE: u32 = 8;

#[derive(Deserialize)]
pub struct FrameRequest {
    /// The number of turns that have run in the state to show.
    played: TurnNumber,
    /// Units move from where they were after this many turns. By default that is one turn earlier.
    from: Option<TurnNumber>,
    /// The player through whose fog the match is seen.
    eye: Option<PlayerId>,
    selected: Option<UnitId>,
    /// A click's x, y and radius, in cells. The unit there is selected instead of `selected`.
    pick: Option<[f32; 3]>,
    /// Whether the selected unit's fields are wanted. They cost a walk over the whole state.
    #[serde(default)]
    fields: bool,
    /// Whether the list of commands is to be long enough to scroll through.
    #[serde(default)]
    long_log: bool,
    /// The version of the fog that the page has.
    fog: Option<String>,
}

/// A position is sent as two 16-bit counts of this fraction of a cell.
pub fn steps_per_cell(map: &Map) -> u32 {
    u32::from(u16::MAX) / map.width().max(map.height())
}

/// Seeks to the requested turn, and encodes its frame.
pub fn answer(playhead: &mut Playhead, request: &FrameRequest) -> Result<Vec<u8>, SimulationError> {
    let is_settled = playhead.seek_to(request.from.unwrap_or(request.played), request.played)?;
    let Playhead { index, simulation, animator, .. } = playhead;
    let simulation = &**simulation;
    let (world, map) = (simulation.state(), simulation.context().map());
    let eye = request.eye.filter(|eye| eye.0 < simulation.terms().players);
    let mut draw_list = animator.draw_list(simulation, eye);
    let selected = request.pick.map_or(request.selected, |click| draw_list.pick(simulation, click));
    if let Some(id) = selected {
        draw_list.show_route(simulation, id);
    }
    let differs = |sprite: &Sprite| index.info().desync.as_ref().is_some_and(|it| it.units.contains(&sprite.unit.id));
    let structures = draw_list.sprites.partition_point(|it| !simulation.context().rules()[it.unit.unit_type].is_unit());
    // Marked units are drawn last, so that a crowd does not hide them.
    draw_list.sprites[structures..].sort_by_key(|sprite| differs(sprite) || selected == Some(sprite.unit.id));
    let fog =
        eye.filter(|_| simulation.context().rules().fog).and_then(|eye| world.fog(eye)).map(|it| fog_bytes(it, map));
    let fog_version = fog.as_ref().map(|bytes| format!("{:016x}", XxHash3_64::oneshot(bytes)));

    let (available, is_complete, absent) = {
        let data = index.lock();
        let absent = simulation.terms().seats().filter(|seat| data.absences.is_absent(*seat, simulation.next_turn()));
        (data.available, data.result.is_some(), Vec::from_iter(absent))
    };
    let head = json!({
        "played": simulation.next_turn(), "span": draw_list.span, "hash": simulation.hash().to_string(),
        "available": available, "complete": is_complete, "settled": is_settled,
        "sprites": draw_list.sprites.len(), "effects": draw_list.effects.len(), "fog": fog_version,
        "structures": structures,
        "players": standings(simulation, &absent),
        "board": boards(simulation, eye),
        "log": recent_commands(index, simulation, eye, request.long_log),
        "unit": selected.map(|id| inspect(simulation, id, eye, request.fields)).transpose()?,
    });
    let mut head = head.to_string().into_bytes();
    head.resize(head.len().next_multiple_of(4), b' ');
    let mut bytes = [&(head.len() as u32).to_le_bytes(), &head[..]].concat();

    let steps = steps_per_cell(map) as f32;
    let mut record = |ends: [Vec2; 2], rest: [u8; 4]| {
        bytes.extend(
            ends.into_iter().flat_map(Vec2::to_f32).flat_map(|part| ((part * steps + 0.5) as u16).to_le_bytes()),
        );
        bytes.extend(rest);
    };
    for sprite in &draw_list.sprites {
        record(
            [sprite.from, sprite.unit.position],
            sprite_bytes(sprite, selected == Some(sprite.unit.id), differs(sprite)),
        );
    }
    for effect in &draw_list.effects {
        let age = (simulation.next_turn() - effect.start_turn) as u8;
        record(effect.ends, [effect.kind as u8, effect.player.0 & 15, age, (effect.radius * 16.0) as u8]);
    }
    bytes.extend(fog.filter(|_| fog_version != request.fog).unwrap_or_default());
    Ok(bytes)
}

/// The last four bytes of a sprite: its type, its player with four flags, its health, and its heading in 64ths of a
/// circle with two more flags.
fn sprite_bytes(sprite: &Sprite, is_selected: bool, differs: bool) -> [u8; 4] {
    let flags = [is_selected, differs, sprite.is_remembered, !sprite.unit.finished];
    let flags = flags.into_iter().rev().fold(0, |bits, flag| bits << 1 | u8::from(flag));
    let heading = (sprite.heading / TAU * 64.0).round() as i8 as u8 & 63;
    let health = (sprite.health * 255.0) as u8;
    [
        sprite.unit.unit_type.0,
        sprite.unit.player.0 & 15 | flags << 4,
        health,
        heading | u8::from(sprite.unit.load.is_some()) << 6 | u8::from(sprite.is_cloaked) << 7,
    ]
}

/// For each block of 8 x 8 cells, row by row: the bits of the visible cells, and those of the explored ones.
fn fog_bytes(fog: &Fog, map: &Map) -> Vec<u8> {
    let [across, down] = [map.width(), map.height()].map(|side| side.div_ceil(FOG_BLOCK_SIDE) as usize);
    let mut blocks = vec![[0; 16]; across * down];
    for (corner, visible, explored) in fog.blocks() {
        let [x, y] = [corner.x, corner.y].map(|part| part as usize / FOG_BLOCK_SIDE as usize);
        blocks[y * across + x] = (u128::from(explored) << 64 | u128::from(visible)).to_le_bytes();
    }
    blocks.into_flattened()
}

/// Each player's row in the page's table. The `absent` players are out of the match.
fn standings(simulation: &Simulation, absent: &[PlayerId]) -> Vec<Value> {
    let (world, rules, seats) = (simulation.state(), simulation.context().rules(), simulation.terms().players);
    let mut counts = vec![vec![0; rules.types.len()]; seats.into()];
    for unit in world.units().filter(|unit| unit.player.0 < seats) {
        counts[unit.player.index()][usize::from(unit.unit_type.0)] += 1;
    }
    let standing = |(seat, counts): (PlayerId, Vec<u32>)| {
        let player = world.player(seat)?;
        Some(json!({
            "units": player.units, "stock": player.stock, "supply": [player.supply_used, player.supply_limit(rules)],
            "defeated": player.defeated, "absent": absent.contains(&seat),
            "types": Vec::from_iter(counts.into_iter().enumerate().filter(|(_, count)| *count > 0)),
        }))
    };
    simulation.terms().seats().zip(counts).filter_map(standing).collect()
}
