//! The binary part of a frame: 12 bytes for each sprite and each effect, and then the fog if the page does not have it yet.
//! Numbers are little-endian.

use std::f32::consts::TAU;

use phalanx_engine::{PlayerId, math::Vec2};
use phalanx_rts::{Fog, Map};
use serde_json::{Value, json};
use twox_hash::XxHash3_64;

use crate::{
    draw_list::{DrawList, Sprite},
    types::Simulation,
};

const FOG_BLOCK_SIDE: u32 = 8;

/// The rings around a sprite.
#[derive(Clone, Copy)]
pub struct Marks {
    pub is_selected: bool,
    pub differs: bool,
}

/// A position is sent as two 16-bit counts of this fraction of a cell.
pub fn steps_per_cell(map: &Map) -> u32 {
    u32::from(u16::MAX) / map.width().max(map.height())
}

/// Returns the fields of a frame's head that describe the bytes, and the bytes. `known_fog` is the version that the page has.
pub fn encode(
    simulation: &Simulation,
    mut draw_list: DrawList,
    (eye, known_fog): (Option<PlayerId>, Option<&str>),
    marks: &dyn Fn(&Sprite) -> Marks,
) -> (Value, Vec<u8>) {
    let (rules, map) = (simulation.context().rules(), simulation.context().map());
    let structures = draw_list.sprites.partition_point(|it| !rules[it.unit.unit_type].is_unit());
    // Marked units are drawn last, so that a crowd does not hide them.
    let is_marked = |sprite: &Sprite| marks(sprite).is_selected || marks(sprite).differs;
    let marked = Vec::from_iter(draw_list.sprites.extract_if(structures.., |sprite| is_marked(sprite)));
    let has_rings = !marked.is_empty() || draw_list.sprites[..structures].iter().any(is_marked);
    draw_list.sprites.extend(marked);
    let fog = eye.filter(|_| rules.fog).and_then(|eye| simulation.state().fog(eye)).map(|it| fog_bytes(it, map));
    let fog_version = fog.as_ref().map(|bytes| format!("{:016x}", XxHash3_64::oneshot(bytes)));
    let head = json!({
        "played": simulation.next_turn(), "span": draw_list.span, "hash": simulation.hash().to_string(),
        "sprites": draw_list.sprites.len(), "structures": structures, "effects": draw_list.effects.len(),
        "rings": has_rings, "fog": fog_version,
    });

    let (steps, mut bytes) = (steps_per_cell(map) as f32, Vec::new());
    let mut record = |ends: [Vec2; 2], rest: [u8; 4]| {
        bytes.extend(
            ends.into_iter().flat_map(Vec2::to_f32).flat_map(|part| ((part * steps + 0.5) as u16).to_le_bytes()),
        );
        bytes.extend(rest);
    };
    for sprite in &draw_list.sprites {
        record([sprite.from, sprite.unit.position], sprite_bytes(sprite, marks(sprite)));
    }
    for effect in &draw_list.effects {
        let age = (simulation.next_turn() - effect.start_turn) as u8;
        record(effect.ends, [effect.kind as u8, effect.player.0 & 15, age, (effect.radius * 16.0) as u8]);
    }
    bytes.extend(fog.filter(|_| fog_version.as_deref() != known_fog).unwrap_or_default());
    (head, bytes)
}

/// The fields of both.
pub fn merged(mut head: Value, more: Value) -> Value {
    if let (Value::Object(head), Value::Object(more)) = (&mut head, more) {
        head.extend(more);
    }
    head
}

/// The last four bytes of a sprite: its type, its player with four flags, its health, and its heading in 64ths of a
/// circle with two more flags.
fn sprite_bytes(sprite: &Sprite, Marks { is_selected, differs }: Marks) -> [u8; 4] {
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
