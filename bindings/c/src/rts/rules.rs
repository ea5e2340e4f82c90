//! What is fixed for a match: the map and the types of unit.

use std::ffi::c_char;

use phalanx::engine::rts::{Cell, Medium};

use crate::{
    error::{Error, PhxStatus},
    handles::{PhxMatch, with_match},
    pointers::{Buffer, Growable, Out},
};

/// The sizes of the map and the rules.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct PhxMap {
    /// sizeof(PhxMap), which the caller sets.
    pub size: u32,
    /// The cells in a row.
    pub width: u32,
    /// The rows.
    pub height: u32,
    /// The types of unit, building and deposit.
    pub type_count: u32,
    /// The resources.
    pub resource_count: u32,
}

/// Only what flies can cross the cell.
pub const PHX_GROUND_BLOCKED: u8 = 1;
/// The cell is water.
pub const PHX_GROUND_WATER: u8 = 2;
/// The cell hides what is behind it.
pub const PHX_GROUND_BLOCKS_SIGHT: u8 = 4;
/// A cell's byte, shifted right by this, is its height from 0 to 15.
pub const PHX_GROUND_HEIGHT_SHIFT: u8 = 4;

/// The type is a building.
pub const PHX_TYPE_BUILDING: u32 = 1;
/// The type is a deposit.
pub const PHX_TYPE_DEPOSIT: u32 = 2;
/// The type gathers.
pub const PHX_TYPE_WORKER: u32 = 4;
/// The type flies.
pub const PHX_TYPE_FLIES: u32 = 8;

/// What a renderer needs of a type. PHX_TEXT_RULES has all the rest.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct PhxType {
    /// sizeof(PhxType), which the caller sets.
    pub size: u32,
    /// Any of the PHX_TYPE_ flags.
    pub flags: u32,
    /// The radius of a unit, or half the side of a building or a deposit, in cells.
    pub radius: f32,
    /// Its full hit points, before any research.
    pub hp: u32,
    /// Its name in the rules.
    pub name: *const c_char,
}

// SAFETY: it begins with its size.
unsafe impl Growable for PhxMap {}
// SAFETY: it begins with its size.
unsafe impl Growable for PhxType {}

/// Gives the sizes of the map and the rules. It returns PHX_NONE before the match is loaded.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_rts_map(r#match: *mut PhxMatch, map: *mut PhxMap) -> PhxStatus {
    with_match(r#match, |it| {
        // SAFETY: the caller passes a struct of the size that it states, or null.
        let out = unsafe { Out::sized(map, "map")? };
        let Some(briefing) = it.rts()?.briefing() else { return Ok(false) };
        out.write(PhxMap {
            size: 0,
            width: briefing.map.width(),
            height: briefing.map.height(),
            type_count: briefing.rules.types.len() as u32,
            resource_count: briefing.rules.resources.len() as u32,
        });
        Ok(true)
    })
}

/// Writes the ground as `phx_rts_fog` writes the fog. Each byte has the PHX_GROUND_ flags and the height.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_rts_ground(
    r#match: *mut PhxMatch,
    buffer: *mut u8,
    capacity: usize,
    length: *mut usize,
) -> PhxStatus {
    with_match(r#match, |it| {
        // SAFETY: the caller passes `capacity` writable bytes and a writable length, or null.
        let mut buffer = unsafe { Buffer::new(buffer, capacity, length)? };
        let Some(briefing) = it.rts()?.briefing() else { return buffer.take(0, 0).map(|_| false) };
        let (width, cells) = (briefing.map.width() as i32, (briefing.map.width() * briefing.map.height()) as usize);
        for (index, byte) in (0..).zip(buffer.take(cells, cells)?) {
            let ground = briefing.map.ground(Cell::new(index % width, index / width));
            *byte = (u8::from(ground.blocked) * PHX_GROUND_BLOCKED)
                | (u8::from(ground.water) * PHX_GROUND_WATER)
                | (u8::from(ground.blocks_sight) * PHX_GROUND_BLOCKS_SIGHT)
                | (ground.height << PHX_GROUND_HEIGHT_SHIFT);
        }
        Ok(true)
    })
}

/// Describes a type, from 0 to `type_count` - 1. It returns PHX_NONE before the match is loaded.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_rts_type(r#match: *mut PhxMatch, index: u32, r#type: *mut PhxType) -> PhxStatus {
    with_match(r#match, |it| {
        // SAFETY: the caller passes a struct of the size that it states, or null.
        let out = unsafe { Out::sized(r#type, "type")? };
        let Some(types) = it.rts()?.briefing().map(|briefing| &briefing.rules.types) else { return Ok(false) };
        let missing =
            || Error::argument(format!("the rules have {} types, counted from 0, so no type {index}", types.len()));
        let kind = types.get(index as usize).ok_or_else(missing)?;
        let flags = (u32::from(kind.is_building()) * PHX_TYPE_BUILDING)
            | (u32::from(kind.resource().is_some()) * PHX_TYPE_DEPOSIT)
            | (u32::from(kind.is_worker()) * PHX_TYPE_WORKER)
            | (u32::from(kind.medium == Medium::Air) * PHX_TYPE_FLIES);
        let (radius, hp, name) = (f64::from(kind.radius()) as f32, kind.hp, kind.name.clone());
        out.write(PhxType { size: 0, flags, radius, hp, name: it.lent.text(0, &name) });
        Ok(true)
    })
}
